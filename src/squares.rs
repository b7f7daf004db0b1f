//! A set of squares of one board, as a bit mask of columns for each row.

use crate::{Puzzle, bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Squares {
    size: usize,
    rows: [u32; Puzzle::MAX_SIZE],
}

impl Squares {
    pub fn none(size: usize) -> Self {
        Self { size, rows: [0; _] }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows[..self.size]
    }

    pub fn contains(&self, row: usize, column: usize) -> bool {
        self.rows[row] >> column & 1 == 1
    }

    pub fn insert(&mut self, row: usize, column: usize) {
        self.rows[row] |= 1 << column;
    }

    /// The squares as (row, column), in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows().iter().enumerate().flat_map(|(row, &columns)| bits::ones(columns).map(move |column| (row, column)))
    }

    pub fn complement(&self) -> Self {
        self.map_rows(|row| !self.rows[row] & bits::lowest(self.size))
    }

    pub fn transposed(&self) -> Self {
        let mut transposed = Self::none(self.size);
        self.iter().for_each(|(row, column)| transposed.insert(column, row));
        transposed
    }

    pub fn upside_down(&self) -> Self {
        self.map_rows(|row| self.rows[self.size - 1 - row])
    }

    pub fn mirrored(&self) -> Self {
        self.map_rows(|row| self.rows[row].reverse_bits() >> (32 - self.size))
    }

    /// Without the other squares that a queen on this one attacks.
    pub fn after_queen(&self, row: usize, column: usize) -> Self {
        self.map_rows(|other| self.rows[other] & !attacked(row, column, other))
    }

    /// Without the squares where a queen would leave some row or column no square at all, repeatedly.
    /// A puzzle that this shows to have no solution ends up with no squares.
    pub fn pruned(mut self) -> Self {
        loop {
            let pruned = self.viable_for_rows().transposed().viable_for_rows().transposed();
            if pruned == self {
                return self;
            }
            self = pruned;
        }
    }

    fn viable_for_rows(&self) -> Self {
        let mut viable = Self::none(self.size);
        for (row, column) in self.iter().filter(|&(row, column)| !self.after_queen(row, column).rows().contains(&0)) {
            viable.insert(row, column);
        }
        viable
    }

    fn map_rows(&self, row: impl Fn(usize) -> u32) -> Self {
        Self { size: self.size, rows: std::array::from_fn(|index| if index < self.size { row(index) } else { 0 }) }
    }
}

/// The columns of `other_row` that a queen attacks.
fn attacked(row: usize, column: usize, other_row: usize) -> u32 {
    let (queen, distance) = (1 << column, row.abs_diff(other_row));
    if distance == 0 { !queen } else { queen | queen << distance | queen >> distance }
}
