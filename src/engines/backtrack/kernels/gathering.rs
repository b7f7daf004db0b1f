//! Solutions in any order, from the tasks of a count, which search from the best side of the board.
//!
//! Each node carries, for each column, the number of its queen's row below the root, from 1. The numbers lie on their
//! side, so that adding a queen is an OR. With queens in columns 2, 0 and 3:
//!
//! ```text
//! column    0 1 2 3
//! bit 0     0 0 1 1
//! bit 1     1 0 0 1
//! ```

use super::Searches;
use super::search::{Search, Visitor};
use crate::engines::backtrack::tasks::{TaskPrefix, Tasks};
use crate::engines::gather::{Half, Haul, Products};
use crate::run::{Cancel, Cancelled, Executor, Group, Reusable, Task};
use crate::simd::Backend;
use crate::{Board, Puzzle, bits};
use fearless_simd::prelude::*;
use std::sync::Arc;

/// The bits of the number of a row.
const BITS: usize = 5;

/// Carrying those bits makes a node take about so many times as long as in a count.
const SLOWDOWN: f64 = 2.0;

pub struct Gatherer {
    counting: Searches,
    turn: Orientation,
    searches: Reusable<Search<BITS>>,
    haul: Arc<Haul>,
}

/// How the tasks have turned the puzzle: first transposed, and then upside down.
#[derive(Clone, Copy)]
struct Orientation {
    is_transposed: bool,
    is_upside_down: bool,
}

impl Gatherer {
    pub fn new(puzzle: &Puzzle, tasks: Arc<Tasks>, backend: Backend, haul: Arc<Haul>) -> Self {
        let open = puzzle.open_squares();
        let is_transposed = ![open, open.upside_down()].contains(&tasks.open);
        let turn = Orientation {
            is_transposed,
            is_upside_down: tasks.open != if is_transposed { open.transposed() } else { open },
        };
        Self { counting: Searches::new(tasks, backend), turn, searches: Reusable::default(), haul }
    }
}

impl Executor for Gatherer {
    fn nanoseconds(&self) -> f64 {
        SLOWDOWN * self.counting.nanoseconds()
    }

    fn memory(&self, threads: usize) -> u64 {
        self.counting.memory(0) + (threads * Search::<BITS>::bytes(self.counting.tasks.open.size())) as u64
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(|number: usize, _, cancel: &Cancel| {
            self.haul.announce(0)?;
            let Searches { tasks, backend, .. } = &self.counting;
            let (root, size) = (tasks.roots()[number], tasks.open.size());
            let mut found = Found { root, size, turn: self.turn, boards: vec![], haul: &self.haul };
            let new_search = || Search::new(*backend, tasks.open);
            self.searches.with(new_search, |search| search.run(&[root.prefix], &mut found, cancel))?;
            found.hand_in().map(|()| 0)
        })
    }
}

/// The solutions below one root.
struct Found<'a> {
    root: TaskPrefix,
    size: usize,
    turn: Orientation,
    boards: Vec<Half>,
    haul: &'a Haul,
}

impl Found<'_> {
    fn add(&mut self, numbers: [u32; BITS]) {
        let TaskPrefix { prefix, multiplicity } = self.root;
        let mut columns = prefix.columns;
        for column in bits::ones(prefix.free) {
            let number = numbers.iter().rev().fold(0, |number, bits| number << 1 | (bits >> column & 1) as usize);
            // The queen of the last row has no number. A column is below 32.
            columns[if number == 0 { self.size } else { usize::from(prefix.depth) + number } - 1] = column as u8;
        }
        for _ in 0..multiplicity {
            let mut turned = columns;
            if self.turn.is_upside_down {
                turned[..self.size].reverse();
            }
            let board = Board::found(self.size, turned);
            self.boards.push((if self.turn.is_transposed { board.transposed() } else { board }).padded_columns());
            // The task stands for the mirror image too.
            columns[..self.size].iter_mut().for_each(|column| *column = self.size as u8 - 1 - *column);
        }
        if self.boards.len() >= Haul::AT_ONCE {
            // After an overflow the task runs on, but keeps nothing.
            _ = self.hand_in();
        }
    }

    /// Gives the haul the boards so far, as their product with a half that has no queens.
    fn hand_in(&mut self) -> Result<(), Cancelled> {
        let mut products = Products::default();
        products.add(&mut self.boards, &mut [Half::default()]);
        self.boards.clear();
        self.haul.announce(products.halves.len())?;
        self.haul.add(&mut products)
    }
}

impl Visitor<BITS> for Found<'_> {
    fn root(&self, _: usize) -> [u32; BITS] {
        [0; BITS]
    }

    #[inline(always)]
    fn descend<S: Simd>(&self, mut numbers: [S::u32s; BITS], level: usize, queen: S::u32s) -> [S::u32s; BITS] {
        for (bit, columns) in numbers.iter_mut().enumerate() {
            *columns |= queen & if (level + 1) >> bit & 1 == 1 { u32::MAX } else { 0 };
        }
        numbers
    }

    #[inline(always)]
    fn finish<S: Simd>(&mut self, numbers: [S::u32s; BITS], solved: S::mask32s) {
        // A vector has at most 16 lanes.
        bits::ones(solved.to_bitmask() as u32).for_each(|lane| self.add(numbers.map(|columns| columns[lane])));
    }
}
