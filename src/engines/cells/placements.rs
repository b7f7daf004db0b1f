//! All ways to put non-attacking queens on given rows of one lattice.
//!
//! The search goes a row at a time, and extends a vector of partial placements in each step. Along a row, the numbers
//! of both diagonals grow by one with each column. So shifting a mask of diagonals by the number of the row's first
//! square lines it up with the columns:
//!
//! ```text
//! taken diagonals   0 1 0 0 1 0 1 0      bit 0 on the left; this row starts on diagonal 3
//! attacked columns        0 1 0 1 0
//! ```
//!
//! ```text
//! for each row:
//!     for each vector of placements:
//!         open = the free columns that neither kind of diagonal attacks
//!         for as many columns as can be open:
//!             take the lowest of each lane, and pack the longer placements onto the next list
//! ```

use super::lattice::{Diagonals, Lattice, Lines};
use crate::simd::{Backend, Records, vectorize};
use fearless_simd::prelude::*;

/// A row to fill.
#[derive(Clone, Copy)]
pub struct RowToFill {
    pub row: usize,
    pub allowed: Lines,
    /// A queen on the i-th allowed column adds i times this to the placement's code.
    pub digit: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// The diagonals taken, one bit each.
    pub rising: u32,
    pub falling: u32,
    pub free_columns: Lines,
    pub tag: u16,
    pub code: u64,
}

impl Placement {
    pub fn is_compatible_with(&self, other: &Self) -> bool {
        self.rising & other.rising == 0 && self.falling & other.falling == 0
    }
}

/// Five fields: rising diagonals, falling diagonals, `tag << 16 | free columns`, and the low and the high half of the
/// code. The casts in this file take those numbers apart. No digit of a code carries from one half to the other.
type Level = Records<WITH_CODE>;
const WITH_CODE: usize = 5;
const WITHOUT_CODE: usize = 3;

/// The search, with buffers that it reuses.
pub struct Placer {
    backend: Backend,
    level: Level,
    next: Level,
}

impl Placer {
    pub fn new(backend: Backend) -> Self {
        Self { backend, level: Level::default(), next: Level::default() }
    }

    /// The placements on `rows` and any one of `column_sets`, tagged with the index of that set. Their codes
    /// mean nothing.
    pub fn fill<'a>(
        &'a mut self,
        lattice: &Lattice,
        rows: Lines,
        column_sets: &[Lines],
    ) -> impl ExactSizeIterator<Item = Placement> + Clone + use<'a> {
        // An axis has at most 12,870 sets of one size.
        let start = |(tag, &free_columns)| Placement { free_columns, tag: tag as u16, ..Placement::default() };
        let starts = column_sets.iter().enumerate().map(start);
        let steps = rows.iter().map(|row| RowToFill { row, allowed: lattice.allowed(row), digit: 0 });
        self.search::<WITHOUT_CODE>(lattice, steps, starts);
        self.placements()
    }

    /// Finds the placements that take each of `steps`, on any of the `free_columns`.
    pub fn place(&mut self, lattice: &Lattice, steps: impl Iterator<Item = RowToFill>, free_columns: Lines) {
        self.extend(lattice, steps, [Placement { free_columns, ..Placement::default() }].into_iter());
    }

    /// Finds the placements that add each of `steps` to one of the `starts`, and inherit its tag but not its code.
    pub fn extend(
        &mut self,
        lattice: &Lattice,
        steps: impl Iterator<Item = RowToFill>,
        starts: impl ExactSizeIterator<Item = Placement>,
    ) {
        self.search::<WITH_CODE>(lattice, steps, starts);
    }

    fn search<const FIELDS: usize>(
        &mut self,
        lattice: &Lattice,
        steps: impl Iterator<Item = RowToFill>,
        starts: impl ExactSizeIterator<Item = Placement>,
    ) {
        let mut most_free = 0;
        let starts = starts.inspect(|start| most_free = most_free.max(start.free_columns.len()));
        self.level.clear();
        self.level.extend(
            starts.map(|it| [it.rising, it.falling, u32::from(it.tag) << 16 | u32::from(it.free_columns.0), 0, 0]),
        );
        for (placed, step) in steps.enumerate() {
            let (first, most_open) =
                (lattice.diagonals(step.row, 0), most_free.saturating_sub(placed).min(step.allowed.len()));
            let (level, next) = (&self.level, &mut self.next);
            vectorize!(self.backend, simd => add_queen::<_, FIELDS>(simd, level, next, step, first, most_open));
            std::mem::swap(&mut self.level, &mut self.next);
        }
    }

    /// What the last search found.
    pub fn placements(&self) -> impl ExactSizeIterator<Item = Placement> + Clone {
        let [rising, falling, free, code_low, code_high] = self.level.fields();
        (0..self.level.len()).map(move |at| Placement {
            rising: rising[at],
            falling: falling[at],
            free_columns: Lines(free[at] as u16),
            tag: (free[at] >> 16) as u16,
            code: u64::from(code_high[at]) << 32 | u64::from(code_low[at]),
        })
    }
}

/// Fills `next` with every extension of `level` by a queen in one row, whose first square is `first`.
///
/// No placement has more than `most_open` open columns. Stopping sooner would cost a mispredicted branch.
#[inline(always)]
fn add_queen<S: Simd, const FIELDS: usize>(
    simd: S,
    level: &Level,
    next: &mut Level,
    step: RowToFill,
    first: Diagonals,
    most_open: usize,
) {
    let (rising_shift, falling_shift) = (u32::from(first.rising), u32::from(first.falling));
    let allowed = u32::from(step.allowed.0);
    let zero = S::u32s::splat(simd, 0);
    next.clear();
    level.for_each_vector(
        simd,
        #[inline(always)]
        |[rising, falling, free, code_low, code_high], inside| {
            let mut next = next.writer(S::u32s::LEN * most_open);
            let mut open = inside.select(free & allowed & !(rising >> rising_shift | falling >> falling_shift), zero);
            for _ in 0..most_open {
                let queen = open & (zero - open);
                let index = ((queen - 1) & allowed).count_ones();
                let child = [
                    rising | queen << rising_shift,
                    falling | queen << falling_shift,
                    free ^ queen,
                    code_low + index * step.digit as u32,
                    code_high + index * (step.digit >> 32) as u32,
                ];
                next.push::<S, FIELDS>(std::array::from_fn(|field| child[field]), open.simd_ne(zero));
                open ^= queen;
            }
        },
    );
}
