//! What the steps of one star take with one seed, in nanoseconds on a CPU. The covers are chosen by these costs, and the
//! model of time adds them up. `cargo bench --bench models` compares that sum with the clock.

use super::LANES;
use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::lattice::{Axis, Lines};

/// Nanoseconds for visiting one parent of a class, and for testing a placement against one square.
const PER_PARENT: f64 = 2.5;
const PER_TEST: f64 = 0.06;

/// Nanoseconds for one ending of a class that is not empty, and for each of its placements.
const PER_ENDING: f64 = 1.2;
const PER_ENDED_PLACEMENT: f64 = 0.013;

/// Nanoseconds for moving and multiplying one colour's count in one cell.
const PER_CELL: f64 = 0.7;

/// Each queen of a key pushes the next towards the diagonals that the patterns take, so fewer survive it.
const FADING: f64 = 0.12;

/// A queen on an outer row attacks less, and leaves more placements alive: e^(this × x²) times as many, where x is 0 in
/// the middle of the board and 1 at its edge. A regression on 3,300 keys of n=28 gave from 0.54, for six queens on the
/// lattice, to 1.05 for nine.
const OUTER_ROWS: f64 = 0.85;

/// The mean of x² over the rows of a key.
const USUAL_SPREAD: f64 = 0.3;

/// The expected size of one level.
#[derive(Clone, Copy)]
pub struct LevelSize {
    pub classes: f64,
    pub placements_per_pattern: f64,
}

/// The levels of a key, from none of its queens to all.
pub fn level_sizes(colour: &ColourCensus) -> impl Iterator<Item = LevelSize> {
    let (lattice, survival) = (&colour.queries, colour.survival());
    let depths = 0..=colour.query_queens.saturating_sub(lattice.forced + 2);
    depths.scan((1.0, 1.0), move |(classes, survivors), depth| {
        let placements_per_pattern = *survivors * lattice.mean_on_rows(depth, depth + lattice.forced + 2);
        let level = LevelSize { classes: *classes, placements_per_pattern };
        *classes *= (lattice.free_columns - depth as f64).max(1.0) / (depth + 1) as f64;
        *survivors *= survival * (1.0 - FADING * (1.0 - survival) * depth as f64).max(0.1);
        Some(level)
    })
}

/// The time of a step that starts from some level.
#[derive(Clone, Copy)]
pub struct StepCost {
    for_classes: f64,
    for_placements: f64,
}

impl StepCost {
    /// For each level of a key, the step from there: growing the next level, or from the last, finishing.
    pub fn of_levels(colour: &ColourCensus, sets_c: usize) -> Vec<Self> {
        let levels: Vec<_> = level_sizes(colour).collect();
        let step = |(depth, level): (usize, &LevelSize)| {
            let free = (colour.queries.free_columns - depth as f64).max(2.0);
            let placements = colour.mean_patterns() * level.placements_per_pattern;
            if depth + 1 < levels.len() {
                return Self {
                    for_classes: free * PER_PARENT * level.classes * colour.mean_patterns().min(1.0),
                    for_placements: free * PER_TEST * placements,
                };
            }
            let (endings, cells) = (free * (free - 1.0) / 2.0, (LANES * sets_c) as f64);
            Self {
                for_classes: endings * PER_ENDING * level.classes.min(placements) + PER_CELL * cells,
                for_placements: endings * PER_ENDED_PLACEMENT * placements,
            }
        };
        levels.iter().enumerate().map(step).collect()
    }

    /// The time if the level has `growth` times as many placements as usual.
    pub fn nanoseconds(self, growth: f64) -> f64 {
        self.for_classes + self.for_placements * growth
    }
}

/// How many times the usual number of placements a queen on this row leaves.
pub fn row_factor(axis: Axis, row: usize) -> f64 {
    let spread = axis.spread(Lines(1 << row)) as f64 / (2 * axis.len()).pow(2) as f64;
    (OUTER_ROWS * (spread - USUAL_SPREAD)).exp()
}
