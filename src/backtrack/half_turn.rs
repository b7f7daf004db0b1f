//! The terms that Burnside's lemma adds to the number of solutions, to count them up to symmetry.
//!
//! The number of classes is the mean, over the eight symmetries, of the solutions that each one fixes. A solution
//! that a quarter turn fixes is fixed by the half turn too, and no reflection fixes any for n > 1. So one small
//! search finds all seven terms: it places the queens of the top half, each with its image under the half turn.

use super::{Backtrack, task};
use crate::run::{Cancel, Cancelled, Plan, SingleGroup};
use crate::{Puzzle, bits};

/// The columns and the diagonals that some queens and their images take.
#[derive(Clone, Copy)]
struct Taken {
    columns: u32,
    /// Bit row + column.
    rising: u64,
    /// Bit column − row + n − 1.
    falling: u64,
}

pub struct HalfTurns {
    size: usize,
    columns: [usize; Puzzle::MAX_SIZE],
}

impl HalfTurns {
    /// Tasks whose subtotals add up to the seven terms, for a board without constraints.
    pub fn plan(puzzle: &Puzzle) -> impl Plan + use<> {
        let size = puzzle.size();
        let roots = Backtrack::new(puzzle).split(if size < 25 { 100 } else { 2_000 }, size / 2);
        // The search takes about 2 ms at n = 18, and three times as long for each step of n.
        let cost = (0..size).fold(0.005, |cost, _| cost * 3.0) / roots.len().max(1) as f64;
        SingleGroup::new(roots.iter().map(|(prefix, _)| task(prefix, cost)).collect(), move |task, cancel: &Cancel| {
            let (prefix, weight) = &roots[task];
            // A queen on a main diagonal would attack its image, and the middle column has only the centre queen.
            let main_diagonal = 1 << size.saturating_sub(1);
            let middle = ((size % 2) as u32) << (size / 2);
            let taken = Taken { columns: middle, rising: main_diagonal, falling: main_diagonal };
            let mut search = Self { size, columns: [size / 2; _] };
            Ok(u128::from(*weight) * search.terms(0, taken, prefix.columns(), cancel)?)
        })
    }

    fn terms(&mut self, row: usize, taken: Taken, prefix: &[u8], cancel: &Cancel) -> Result<u128, Cancelled> {
        if row == self.size / 2 {
            return Ok(self.symmetries_that_fix_it());
        }
        cancel.check()?;
        let last = self.size - 1;
        let allowed = prefix.get(row).map_or(bits::lowest(self.size), |&column| 1 << column);
        let attacked = taken.columns | (taken.rising >> row) as u32 | (taken.falling >> (last - row)) as u32;
        let with_image = |diagonal: usize| 1 << diagonal | 1 << (2 * last - diagonal);
        let mut terms = 0;
        for column in bits::ones(allowed & !attacked) {
            (self.columns[row], self.columns[last - row]) = (column, last - column);
            let taken = Taken {
                columns: taken.columns | 1 << column | 1 << (last - column),
                rising: taken.rising | with_image(row + column),
                falling: taken.falling | with_image(column + last - row),
            };
            terms += self.terms(row + 1, taken, prefix, cancel)?;
        }
        Ok(terms)
    }

    /// How many of the seven symmetries besides the identity fix the solution in `columns`.
    fn symmetries_that_fix_it(&self) -> u128 {
        let quarter_turn = (0..self.size).all(|row| self.columns[self.columns[row]] == self.size - 1 - row);
        1 + 2 * u128::from(quarter_turn) + 4 * u128::from(self.size <= 1)
    }
}
