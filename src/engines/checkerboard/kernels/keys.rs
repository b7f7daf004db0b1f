//! Keys: the first few queens of a query.
//!
//! A queen leaves about a third of the other lattice's placements alive. So queries are filed by key, and each file
//! meets only the patterns that survive its key.

use crate::engines::cells::lattice::{Diagonals, Lattice, Lines, MAX_SIDE};
use std::ops::Range;

/// The most queens in a key.
pub const MAX_DEPTH: usize = 8;

/// Queens on the first rows of a query, and what they leave open.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    queens: [Diagonals; MAX_DEPTH],
    depth: usize,
    pub free_columns: Lines,
    /// For each row that a query may go on with, the allowed columns that no queen of the key attacks.
    pub open: [Lines; MAX_SIDE],
    /// For each row, and for the end of the lattice, the open squares in the rows before.
    squares_before: [u16; MAX_SIDE + 1],
}

impl Key {
    /// Every placement on `rows`, in lexicographic order, for queries that go on with some of the `other_rows`.
    pub fn all(lattice: &Lattice, rows: &[usize], other_rows: Lines) -> Vec<Self> {
        let open = std::array::from_fn(|row| lattice.allowed(row));
        let empty = Self {
            queens: Default::default(),
            depth: 0,
            free_columns: lattice.columns.all(),
            open,
            squares_before: [0; _],
        };
        let mut keys = rows.iter().fold(vec![empty], |keys, &row| {
            let longer = keys.iter().flat_map(|key| key.open[row].iter().map(move |column| (key, column)));
            longer.map(|(key, column)| key.with_queen(lattice, row, column)).collect()
        });
        keys.iter_mut().for_each(|key| key.number_squares(other_rows));
        keys
    }

    /// How many squares are open.
    #[inline(always)]
    pub fn squares(&self) -> usize {
        self.squares_before[MAX_SIDE].into()
    }

    /// The places of a row's open squares among all of them.
    #[inline(always)]
    pub fn squares_in(&self, row: usize) -> Range<usize> {
        self.squares_before[row].into()..self.squares_before[row + 1].into()
    }

    pub fn queens(&self) -> &[Diagonals] {
        &self.queens[..self.depth]
    }

    fn number_squares(&mut self, rows: Lines) {
        for (row, open) in self.open.iter_mut().enumerate() {
            *open = if rows.contains(row) { *open } else { Lines(0) };
            // A row has at most 16 squares.
            self.squares_before[row + 1] = self.squares_before[row] + open.len() as u16;
        }
    }

    fn with_queen(mut self, lattice: &Lattice, row: usize, column: usize) -> Self {
        self.queens[self.depth] = lattice.diagonals(row, column);
        self.depth += 1;
        let queen = 1 << column;
        self.free_columns.0 ^= queen;
        for (other_row, open) in self.open.iter_mut().enumerate() {
            let distance = row.abs_diff(other_row);
            open.0 &= !(queen | queen << distance | queen >> distance);
        }
        self
    }
}
