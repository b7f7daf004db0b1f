//! Unfolding: from the products of a portion to its boards, in order.
//!
//! A **branch** has the solutions that start with the same queens. A branch with few solutions is multiplied out and
//! sorted. Any other is split by the queen of its next row, which only cuts ranges, as the halves are in order:
//!
//! ```text
//! firsts {2…, 2…, 5…} × seconds   →   column 2: {2…, 2…} × seconds      column 5: {5…} × seconds
//! ```

use crate::engines::BatchSearch;
use crate::engines::gather::{Half, Product, Products, sort_key};
use crate::run::Outcome;
use crate::{Board, Puzzle};
use std::ops::Range;

/// The halves of a portion.
pub struct Gathered {
    size: usize,
    pub halves: Vec<Half>,
    /// The last solution that was listed by other means.
    after: Option<Board>,
}

/// Solutions that have the same queens above some row.
pub struct Branch {
    row: usize,
    products: Vec<Product>,
}

impl Gathered {
    pub fn new(size: usize, Products { halves, products }: Products, after: Option<Board>) -> (Self, Branch) {
        (Self { size, halves, after }, Branch { row: 0, products })
    }

    /// The boards of a branch in order, or if they are too many for a batch, its branches in order.
    pub fn unfold(&self, Branch { row, products }: Branch) -> Outcome<Branch, Vec<Board>> {
        let solutions: u64 = products.iter().map(|it| it.firsts.len() as u64 * it.seconds.len() as u64).sum();
        // The unit tests have small batches, so that they reach many splits.
        if solutions <= if cfg!(test) { 20 } else { BatchSearch::most_boards(self.size) as u64 } {
            return Outcome::Done(self.boards(&products));
        }
        let mut by_column = [const { vec![] }; Puzzle::MAX_SIZE];
        for product in &products {
            for (first_column, firsts) in self.runs(&product.firsts, row) {
                for (second_column, seconds) in self.runs(&product.seconds, row) {
                    by_column[usize::from(first_column | second_column)]
                        .push(Product { firsts: firsts.clone(), seconds });
                }
            }
        }
        let branches = by_column.into_iter().filter(|products| !products.is_empty());
        Outcome::Split(branches.map(|products| Branch { row: row + 1, products }).collect())
    }

    fn boards(&self, products: &[Product]) -> Vec<Board> {
        let mut keys = vec![];
        for Product { firsts, seconds } in products {
            for [upper, lower] in self.halves(firsts).iter().map(sort_key) {
                keys.extend(
                    self.halves(seconds).iter().map(sort_key).map(|second| [upper | second[0], lower | second[1]]),
                );
            }
        }
        keys.sort_unstable();
        let board = |key: [u128; 2]| {
            Board::found(
                self.size,
                *key.map(u128::to_be_bytes).as_flattened().as_array().expect("a key has a byte for each row"),
            )
        };
        let mut boards: Vec<_> = keys.into_iter().map(board).collect();
        boards.drain(..boards.partition_point(|&board| Some(board) <= self.after));
        boards
    }

    /// Cuts a range of halves where the column of their `row` changes, and gives that column with each part.
    fn runs(&self, range: &Range<u32>, row: usize) -> impl Iterator<Item = (u8, Range<u32>)> {
        let mut rest = range.clone();
        std::iter::from_fn(move || {
            let column = self.halves(&rest).first()?[row];
            // A part is no longer than its range.
            let (start, len) = (rest.start, self.halves(&rest).partition_point(|half| half[row] == column) as u32);
            rest.start += len;
            Some((column, start..rest.start))
        })
    }

    fn halves(&self, range: &Range<u32>) -> &[Half] {
        &self.halves[range.start as usize..range.end as usize]
    }
}

/// Unfolds a portion on the calling thread, a batch at a time.
pub struct Unfolding {
    gathered: Gathered,
    /// The next one last.
    branches: Vec<Branch>,
}

impl From<(Gathered, Branch)> for Unfolding {
    fn from((gathered, whole): (Gathered, Branch)) -> Self {
        Self { gathered, branches: vec![whole] }
    }
}

impl Iterator for Unfolding {
    type Item = Vec<Board>;

    fn next(&mut self) -> Option<Vec<Board>> {
        loop {
            match self.gathered.unfold(self.branches.pop()?) {
                Outcome::Done(boards) => return Some(boards),
                Outcome::Split(branches) => self.branches.extend(branches.into_iter().rev()),
            }
        }
    }
}
