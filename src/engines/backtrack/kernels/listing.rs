//! Solutions in lexicographic order, a batch at a time.
//!
//! A batch is some consecutive prefixes that leave at most twelve rows. The vector search finds their solutions in
//! any order, each node carrying its root and its columns as a trail, and a sort puts them right.
//!
//! ```text
//! trail:  | index of the root: 32 bits | 0 0, rows 0 to 5: 5 bits each | 0 0, rows 6 to 11 |
//! ```

use super::prefixes::Prefixes;
use super::search::{Search, Visitor};
use crate::engines::backtrack::prefix::Prefix;
use crate::puzzle::Squares;
use crate::run::{Cancel, Cancelled, Outcome};
use crate::simd::Backend;
use crate::{Board, Puzzle, bits};
use fearless_simd::prelude::*;

/// The most rows below a root: as many as a trail can hold.
const ROWS: usize = 12;

/// A batch is split if its boards have more squares than this, as they are about to become text.
const MOST_SQUARES: usize = 3 << 19;

const COLUMN_BITS: usize = 5;

/// A solution as a number that sorts: the index of its root, then its columns but the last, which is the one left.
/// The payload is that number in three parts.
type Trail = u128;
const PAYLOAD: usize = 3;
const ROWS_PER_PART: usize = 6;

/// The roots of each batch, in order.
pub struct Batches {
    prefixes: Prefixes,
    roots: usize,
}

impl Batches {
    pub fn new(puzzle: &Puzzle, unique: bool) -> Self {
        let (size, mut open) = (puzzle.size(), Squares::none(puzzle.size()));
        // No solution that is the first of its orbit starts past the middle.
        let is_wanted = |&(row, column): &(usize, usize)| !unique || row > 0 || 2 * column < size;
        puzzle.open_squares().iter().filter(is_wanted).for_each(|(row, column)| open.insert(row, column));
        Self {
            prefixes: Prefixes::new(open, size.saturating_sub(ROWS).max(usize::from(size > 2))),
            // Larger boards have fewer solutions for each root, on average.
            roots: 1 << (size.saturating_sub(ROWS + 1) / 2),
        }
    }

    /// Roughly the share of the search that the batches so far have covered.
    pub fn done(&self) -> f64 {
        self.prefixes.done()
    }
}

impl Iterator for Batches {
    type Item = Vec<Prefix>;

    fn next(&mut self) -> Option<Vec<Prefix>> {
        self.prefixes.next_few(self.roots)
    }
}

/// Turns the roots of a batch into its boards.
pub struct BatchSearch {
    open: Squares,
    unique: bool,
    search: Search<PAYLOAD>,
    trails: Trails,
}

impl BatchSearch {
    pub fn new(puzzle: &Puzzle, unique: bool, backend: Backend) -> Self {
        let (open, room) = (puzzle.open_squares(), Self::most_boards(puzzle.size()));
        Self { open, unique, search: Search::new(backend, open), trails: Trails { kept: vec![], room, found: 0 } }
    }

    /// The most boards of this size in a batch.
    pub fn most_boards(size: usize) -> usize {
        MOST_SQUARES / size.max(1).pow(2)
    }

    pub fn boards(&mut self, roots: &[Prefix], cancel: &Cancel) -> Result<Outcome<Vec<Prefix>, Vec<Board>>, Cancelled> {
        self.trails.kept.clear();
        self.trails.found = 0;
        self.search.run(roots, &mut self.trails, cancel)?;
        if self.trails.found > self.trails.room {
            let roots = if let [only] = roots { only.children(&self.open).collect() } else { roots.to_vec() };
            let part = (roots.len() * self.trails.room / (2 * self.trails.found)).max(1);
            return Ok(Outcome::Split(roots.chunks(part).map(Vec::from).collect()));
        }
        self.trails.kept.sort_unstable();
        // The casts split a trail into its root and its columns.
        let boards = self.trails.kept.iter().map(|&trail| self.board(&roots[(trail >> 64) as usize], trail as u64));
        let boards = if self.unique { boards.filter(Board::is_first_of_its_orbit).collect() } else { boards.collect() };
        Ok(Outcome::Done(boards))
    }

    fn board(&self, root: &Prefix, trail: u64) -> Board {
        let (mut columns, mut free) = (root.columns, root.free);
        if let Some((last, rows)) = columns[root.depth.into()..self.open.size()].split_last_mut() {
            // A column has five bits.
            for (level, column) in rows.iter_mut().enumerate() {
                let (part, shift) = place(level);
                *column = ((trail >> (32 * (PAYLOAD - 1 - part) + shift)) as u32 & bits::lowest(COLUMN_BITS)) as u8;
                free ^= 1 << *column;
            }
            *last = free.trailing_zeros() as u8;
        }
        Board::found(self.open.size(), columns)
    }
}

/// The part of the payload and the shift for the column of the `level`-th row below the root.
#[inline(always)]
fn place(level: usize) -> (usize, usize) {
    (1 + level / ROWS_PER_PART, COLUMN_BITS * (ROWS_PER_PART - 1 - level % ROWS_PER_PART))
}

/// Keeps the solutions while there is room, and counts them all.
struct Trails {
    kept: Vec<Trail>,
    room: usize,
    found: usize,
}

impl Visitor<PAYLOAD> for Trails {
    fn root(&self, index: usize) -> [u32; PAYLOAD] {
        // A batch has at most 512 roots.
        [index as u32, 0, 0]
    }

    #[inline(always)]
    fn descend<S: Simd>(
        &self,
        [root, upper, lower]: [S::u32s; PAYLOAD],
        level: usize,
        queen: S::u32s,
    ) -> [S::u32s; PAYLOAD] {
        let (part, shift) = place(level);
        // The shift is at most 25.
        let column = (queen - 1).count_ones() << shift as u32;
        if part == 1 { [root, upper | column, lower] } else { [root, upper, lower | column] }
    }

    #[inline(always)]
    fn finish<S: Simd>(&mut self, payload: [S::u32s; PAYLOAD], solved: S::mask32s) {
        // A vector has at most 16 lanes.
        let solved = solved.to_bitmask() as u32;
        self.found += solved.count_ones() as usize;
        if self.found <= self.room {
            for lane in bits::ones(solved) {
                self.kept.push(payload.iter().fold(0, |trail, part| trail << 32 | Trail::from(part[lane])));
            }
        }
    }
}
