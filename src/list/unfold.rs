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
    /// As the tasks have handed them in.
    parts: Vec<Vec<Half>>,
    /// The last solution that was listed by other means.
    after: Option<Board>,
}

/// Solutions that have the same queens above some row.
pub struct Branch {
    row: usize,
    /// Each with the index of the part that has its halves.
    products: Vec<(u32, Product)>,
}

impl Gathered {
    /// `row` is the first in which the solutions may differ.
    pub fn new(size: usize, found: Vec<Products>, row: usize, after: Option<Board>) -> (Self, Branch) {
        let mut all = Vec::with_capacity(found.iter().map(|part| part.products.len()).sum());
        let mut take_products = |(Products { halves, products }, part)| {
            all.extend(products.into_iter().map(|product| (part, product)));
            halves
        };
        let parts = found.into_iter().zip(0..).map(&mut take_products).collect();
        (Self { size, parts, after }, Branch { row, products: all })
    }

    pub fn halves(&self) -> usize {
        self.parts.iter().map(Vec::len).sum()
    }

    /// The boards of a branch in order, or if they are too many for a batch, its branches in order.
    pub fn unfold(&self, Branch { row, products }: Branch) -> Outcome<Branch, Vec<Board>> {
        let solutions: u64 = products.iter().map(|(_, it)| it.firsts.len() as u64 * it.seconds.len() as u64).sum();
        // The unit tests have small batches, so that they reach many splits.
        if solutions <= if cfg!(test) { 20 } else { BatchSearch::most_boards(self.size) as u64 } {
            return Outcome::Done(self.boards(&products));
        }
        let mut by_column = [const { vec![] }; Puzzle::MAX_SIZE];
        for &(part, ref product) in self.fetched(&products) {
            for (first_column, firsts) in self.runs(part, &product.firsts, row) {
                for (second_column, seconds) in self.runs(part, &product.seconds, row) {
                    by_column[usize::from(first_column | second_column)]
                        .push((part, Product { firsts: firsts.clone(), seconds }));
                }
            }
        }
        let branches = by_column.into_iter().filter(|products| !products.is_empty());
        Outcome::Split(branches.map(|products| Branch { row: row + 1, products }).collect())
    }

    /// The `products`, with the halves of the next few already in the cache. The loads of a loop without branches
    /// overlap, which saves over a quarter of the time.
    fn fetched<'a>(&self, products: &'a [(u32, Product)]) -> impl Iterator<Item = &'a (u32, Product)> {
        let touch =
            |(part, it): &(u32, Product)| self.range(*part, &it.firsts)[0][0] | self.range(*part, &it.seconds)[0][0];
        products.chunks(64).inspect(move |few| _ = std::hint::black_box(few.iter().map(touch).max())).flatten()
    }

    fn boards(&self, products: &[(u32, Product)]) -> Vec<Board> {
        let mut keys = vec![];
        for (part, Product { firsts, seconds }) in self.fetched(products) {
            for [upper, lower] in self.range(*part, firsts).iter().map(sort_key) {
                let seconds = self.range(*part, seconds).iter().map(sort_key);
                keys.extend(seconds.map(|second| [upper | second[0], lower | second[1]]));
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

    /// Cuts a range of halves where the column of their `row` changes, and gives that column with each piece.
    fn runs(&self, part: u32, range: &Range<u32>, row: usize) -> impl Iterator<Item = (u8, Range<u32>)> {
        let mut rest = range.clone();
        std::iter::from_fn(move || {
            let halves = self.range(part, &rest);
            let column = halves.first()?[row];
            // A piece is no longer than its range.
            let (start, len) = (rest.start, halves.partition_point(|half| half[row] == column) as u32);
            rest.start += len;
            Some((column, start..rest.start))
        })
    }

    fn range(&self, part: u32, range: &Range<u32>) -> &[Half] {
        &self.parts[part as usize][range.start as usize..range.end as usize]
    }
}

/// Unfolds a portion on the calling thread, a batch at a time. A batch may be empty.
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
        Some(self.gathered.unfold(self.branches.pop()?).or_stack(&mut self.branches).unwrap_or_default())
    }
}
