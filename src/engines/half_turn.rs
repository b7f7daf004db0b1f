//! The solutions that a turn fixes: by themselves, or as the terms that Burnside's lemma adds to all solutions.
//!
//! The number of unique solutions is the mean, over the eight symmetries, of the solutions that each one fixes. A solution
//! that a quarter turn fixes is fixed by the half turn too, and no reflection fixes any for n > 1. So one small
//! search finds all seven terms: it places the queens of the top half, each with its image under the half turn.

use super::backtrack::{TaskPrefix, split};
use crate::run::{Cancel, Cancelled, Executor, Group, Outline, Task, TaskList, Visit};
use crate::{Puzzle, Subject, bits};
use std::sync::Arc;

/// Tasks whose subtotals add up to the solutions that a turn fixes, or for [`Subject::Unique`] to the seven terms.
/// The board has no constraints.
pub fn outline(puzzle: &Puzzle, subject: Subject) -> Outline {
    let tasks = Arc::new(Tasks::new(puzzle));
    Outline::new(tasks.clone(), Searches { tasks, subject })
}

/// A task for each prefix. **Frozen** as checkpoint format 1, every constant and rounding included.
struct Tasks {
    size: usize,
    roots: Vec<TaskPrefix>,
}

impl Tasks {
    fn new(puzzle: &Puzzle) -> Self {
        let size = puzzle.size();
        Self { size, roots: split(&puzzle.open_squares(), if size < 25 { 100 } else { 2_000 }, size / 2) }
    }
}

impl TaskList for Tasks {
    fn most_tasks(&self) -> usize {
        self.roots.len()
    }

    fn for_each(&self, visit: &mut Visit) -> Result<(), Cancelled> {
        let weight = (0..self.size).fold(0.005, |weight, _| weight * 3.0) / self.roots.len().max(1) as f64;
        self.roots.iter().try_for_each(|root| visit(root.task(weight)))
    }
}

struct Searches {
    tasks: Arc<Tasks>,
    subject: Subject,
}

impl Executor for Searches {
    /// The search takes about 2 ms at n = 18, and three times as long for each step of n. For a quarter turn it places
    /// half as many queens, and takes as long as for a half turn on a board of about two thirds of the size.
    fn nanoseconds(&self) -> f64 {
        let size = self.tasks.size as f64 * if self.subject == Subject::QuarterTurn { 2.0 / 3.0 } else { 1.0 };
        2e6 * 3f64.powf(size - 18.0)
    }

    fn memory(&self, _: usize) -> u64 {
        2 * size_of_val(&self.tasks.roots[..]) as u64
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(|number: usize, _, cancel: &Cancel| {
            let (size, TaskPrefix { prefix, multiplicity }) = (self.tasks.size, self.tasks.roots[number]);
            // A queen on a main diagonal would attack its image, and the middle column has only the centre queen.
            let main_diagonal = 1 << size.saturating_sub(1);
            let middle = u32::from(size % 2 == 1) << (size / 2);
            let taken = Taken { columns: middle, rising: main_diagonal, falling: main_diagonal };
            let mut search = HalfTurnSearch { size, subject: self.subject, columns: [size / 2; _] };
            Ok(u128::from(multiplicity) * search.terms(0, taken, prefix.columns(), cancel)?)
        })
    }
}

/// The columns and the diagonals that some queens and their images take.
#[derive(Clone, Copy)]
struct Taken {
    columns: u32,
    /// Bit row + column.
    rising: u64,
    /// Bit column − row + n − 1.
    falling: u64,
}

struct HalfTurnSearch {
    size: usize,
    subject: Subject,
    columns: [usize; Puzzle::MAX_SIZE],
}

impl HalfTurnSearch {
    fn terms(&mut self, depth: usize, taken: Taken, prefix: &[u8], cancel: &Cancel) -> Result<u128, Cancelled> {
        if depth == self.size / 2 {
            return Ok(if self.subject == Subject::Unique { self.symmetries_that_fix_it() } else { 1 });
        }
        cancel.check()?;
        // After the prefix it goes from the middle outwards: a queen there attacks the most.
        let row = depth.checked_sub(prefix.len()).map_or(depth, |later| self.size / 2 - 1 - later);
        let last = self.size - 1;
        let allowed = prefix.get(row).map_or(bits::lowest(self.size), |&column| 1 << column);
        let is_quarter_turn = self.subject == Subject::QuarterTurn;
        // A quarter turn sends each column to the row of that number, so an earlier queen has an image in this row.
        if is_quarter_turn && taken.columns >> row & 1 == 1 {
            let is_allowed = allowed >> self.columns[row] & 1 == 1;
            return if is_allowed { self.terms(depth + 1, taken, prefix, cancel) } else { Ok(0) };
        }
        // The casts drop only diagonals that miss this row.
        let attacked = taken.columns | (taken.rising >> row) as u32 | (taken.falling >> (last - row)) as u32;
        let with_image = |diagonal: usize| 1 << diagonal | 1 << (2 * last - diagonal);
        let mut terms = 0;
        for column in bits::ones(allowed & !attacked) {
            (self.columns[row], self.columns[last - row]) = (column, last - column);
            let mut taken = Taken {
                columns: taken.columns | 1 << column | 1 << (last - column),
                rising: taken.rising | with_image(row + column),
                falling: taken.falling | with_image(column + last - row),
            };
            if is_quarter_turn {
                (self.columns[column], self.columns[last - column]) = (last - row, row);
                // The turn also swaps the two kinds of diagonal.
                let both = taken.rising | taken.falling;
                taken = Taken { columns: taken.columns | 1 << row | 1 << (last - row), rising: both, falling: both };
            }
            terms += self.terms(depth + 1, taken, prefix, cancel)?;
        }
        Ok(terms)
    }

    /// How many of the seven symmetries besides the identity fix the solution in `columns`.
    fn symmetries_that_fix_it(&self) -> u128 {
        let quarter_turn = (0..self.size).all(|row| self.columns[self.columns[row]] == self.size - 1 - row);
        1 + 2 * u128::from(quarter_turn) + 4 * u128::from(self.size <= 1)
    }
}
