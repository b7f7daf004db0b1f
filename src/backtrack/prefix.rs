//! Prefixes: queens on the first rows. Each is the root of an independent search.

use crate::squares::Squares;
use crate::{Puzzle, bits};

/// Queens on the first `depth` rows, and the columns of the next row that they take or attack.
#[derive(Clone, Copy, Debug)]
pub struct Prefix {
    /// Zero past `depth`.
    pub columns: [u8; Puzzle::MAX_SIZE],
    pub depth: u8,
    pub free: u32,
    /// Attacked along the diagonals that run down to the right.
    pub rightwards: u32,
    /// Attacked along the diagonals that run down to the left.
    pub leftwards: u32,
}

impl Prefix {
    pub fn empty(size: usize) -> Self {
        Self { columns: [0; _], depth: 0, free: bits::lowest(size), rightwards: 0, leftwards: 0 }
    }

    pub fn columns(&self) -> &[u8] {
        &self.columns[..self.depth.into()]
    }

    /// Where the next queen may go.
    pub fn candidates(&self, open: &Squares) -> u32 {
        self.free & !(self.rightwards | self.leftwards) & open.rows().get(usize::from(self.depth)).unwrap_or(&0)
    }

    /// The prefixes that are one row longer, in lexicographic order.
    pub fn children(self, open: &Squares) -> impl Iterator<Item = Self> + use<> {
        bits::ones(self.candidates(open)).map(move |column| self.with_queen(column))
    }

    fn with_queen(mut self, column: usize) -> Self {
        let queen = 1 << column;
        self.columns[usize::from(self.depth)] = column as u8;
        self.depth += 1;
        self.free ^= queen;
        self.rightwards = (self.rightwards | queen) << 1;
        self.leftwards = (self.leftwards | queen) >> 1;
        self
    }

    /// With mirror halving, how many prefixes this one stands for: 2 if it comes before its mirror image,
    /// 1 if it is its own, 0 if it comes after.
    pub fn mirror_weight(&self, size: usize) -> u8 {
        let mirrored = self.columns().iter().map(|&column| size as u8 - 1 - column);
        (1 - self.columns().iter().copied().cmp(mirrored) as i8) as u8
    }
}

/// Every prefix of one depth, lazily and in lexicographic order.
pub struct Prefixes {
    open: Squares,
    depth: u8,
    /// The path from the empty prefix, with the columns still to try after each step.
    path: Vec<(Prefix, u32)>,
}

impl Prefixes {
    pub fn new(open: Squares, depth: usize) -> Self {
        let empty = Prefix::empty(open.size());
        Self { open, depth: depth as u8, path: vec![(empty, empty.candidates(&open))] }
    }
}

impl Iterator for Prefixes {
    type Item = Prefix;

    fn next(&mut self) -> Option<Prefix> {
        loop {
            let (prefix, untried) = self.path.last_mut()?;
            if prefix.depth == self.depth {
                return self.path.pop().map(|(prefix, _)| prefix);
            } else if *untried == 0 {
                self.path.pop();
            } else {
                let child = prefix.with_queen(untried.trailing_zeros() as usize);
                *untried &= *untried - 1;
                self.path.push((child, child.candidates(&self.open)));
            }
        }
    }
}
