//! The weight of a task. **Frozen** as checkpoint format 1, every constant and the order of every operation included.
//!
//! The formulas have the shape of a model of time, but nothing is estimated from them: that is for
//! `kernels/model.rs`, which may be fitted again. They only have to keep the shards roughly even.

use super::SETS_D;
use crate::engines::cells::colour::Colour;
use crate::engines::cells::lattice::Lattice;
use crate::engines::cells::phase::{Phase, Spread};

/// Weighs the tasks of one phase.
pub struct Scales {
    per_cell: f64,
    sets_c: f64,
    mean_spread: f64,
    is_very_crowded: bool,
}

impl Scales {
    pub fn new(colours: &[Colour; 2], phase: &Phase) -> Self {
        let lists = colours.iter().zip(phase.queens).flat_map(|(colour, queens)| {
            [list_length(&colour.queries, queens.in_query), list_length(&colour.patterns, queens.in_pattern)]
        });
        let (size, crowded) = (phase.size, phase.queens_of(phase.crowded));
        Self {
            per_cell: 0.3 + 0.034 * lists.sum::<f64>(),
            sets_c: phase.choices.c.len() as f64,
            mean_spread: (2 * crowded * (size * size).saturating_sub(1)) as f64 / 3.0,
            is_very_crowded: 5 * crowded > 3 * size,
        }
    }

    /// The weight of one A and one B of a task, with so many sets C.
    pub fn table(&self, kept_c: f64, spreads: [Spread; 4]) -> f64 {
        // Lines far from the middle leave more patterns alive and more pairs, the more so the fewer there are.
        let spread: f64 = spreads.iter().map(|spread| spread.sum as f64 / spread.sets.max(1) as f64).sum();
        let width = (1.0 + spread) / (1.0 + self.mean_spread);
        let effect = width * width * if self.is_very_crowded { 0.8 * width * width * width } else { 1.0 };
        (0.7 * kept_c + 0.3 * self.sets_c) * SETS_D as f64 * self.per_cell * effect
    }
}

/// About how many placements a cell has on one lattice: the permutations, times the chance that every square is
/// allowed and that no two share a diagonal, less a term for crowding.
fn list_length(lattice: &Lattice, queens: usize) -> f64 {
    let squares = (lattice.rows.len() * lattice.columns.len()).max(1) as f64;
    let allowed = (0..lattice.rows.len()).map(|row| lattice.allowed(row).len()).sum::<usize>() as f64 / squares;
    let size = lattice.board_size().max(4) as f64;
    let (mut placements, mut peaceful) = (1.0, 1.0);
    for placed in (0..queens).map(|placed| placed as f64) {
        let crowding = 7.5 * placed * (placed - 1.0) * (placed - 2.0) / (size * size * size);
        placements *= (placed + 1.0) * allowed * peaceful / (1.0 + crowding);
        peaceful *= 1.0 - 3.0 / size;
    }
    placements
}
