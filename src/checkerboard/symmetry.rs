//! Which cells (A, B, C, D) are counted, and with what weight.
//!
//! The board's symmetries map cells to cells with the same number of solutions. One cell of each orbit is counted,
//! times the size of the orbit. Sets are listed by rank, so the kept ones are always a prefix of their list.

use super::lattice::{Axis, Lines};
use crate::Puzzle;
use std::collections::BTreeSet;

/// No cell weighs more.
pub const MAX_WEIGHT: u16 = 8;

/// The lines of one axis that the white queens take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub lines: Lines,
    pub rank: u32,
    /// Whether a symmetry maps this set to a different one of the same rank.
    has_twin: bool,
}

impl Choice {
    #[cfg(test)]
    pub fn unranked(lines: Lines) -> Self {
        Self { lines, rank: 0, has_twin: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// Queens or blocked squares break the symmetries: every cell counts once.
    None,
    /// The symmetries permute A, reverse(B), C and reverse(D), and may complement them all.
    EvenBoard,
    /// The symmetries reverse A and B, reverse C and D, or swap the rows with the columns.
    OddBoard,
}

/// The sets for one k, each list by ascending rank. B and D may have two lists, which no block mixes.
pub struct Choices {
    /// Odd rows.
    pub a: Vec<Choice>,
    /// Even rows.
    pub b: Vec<Vec<Choice>>,
    /// Odd columns.
    pub c: Vec<Choice>,
    /// Even columns.
    pub d: Vec<Vec<Choice>>,
}

impl Symmetry {
    pub fn of(puzzle: &Puzzle) -> Self {
        match puzzle.size() {
            size if size == 0 || !puzzle.is_plain() => Self::None,
            size if size % 2 == 0 => Self::EvenBoard,
            _ => Self::OddBoard,
        }
    }

    /// The largest k to count: on an even board, a mirror image has n/2 − k where the board has k.
    pub fn last_k(self, size: usize) -> usize {
        if self == Self::EvenBoard { size / 4 } else { size / 2 }
    }

    /// The sets with `k` white queens on odd lines.
    pub fn choices(self, size: usize, k: usize) -> Choices {
        let (odd, even) = (Axis::odd(size), Axis::even(size));
        let (odds, evens) = (ranked(odd, k), || ranked(even, k + size % 2));
        match self {
            Self::None => Choices { a: odds.clone(), b: vec![evens()], c: odds, d: vec![evens()] },
            Self::OddBoard => {
                let (a, twins) = one_of_each_pair(&odds, |lines| odd.reverse(lines));
                let (d, _) = one_of_each_pair(&evens(), |lines| even.reverse(lines));
                Choices { c: by_rank(&a, &twins), a, b: vec![evens()], d: vec![d] }
            }
            Self::EvenBoard => {
                let complement = |lines| if 2 * k == odd.len() { odd.complement(lines) } else { lines };
                let (a, twins) = one_of_each_pair(&odds, complement);
                let mirror = |choice: &Choice| Choice { lines: odd.reverse(choice.lines), ..*choice };
                let b = [&a, &twins].map(|list| list.iter().map(mirror).collect()).to_vec();
                Choices { c: by_rank(&a, &twins), a, d: b.clone(), b }
            }
        }
    }

    /// Whether any cell with this A, and with `even` as its B or its D, is counted.
    pub fn keeps(self, a: Choice, even: Choice) -> bool {
        self != Self::EvenBoard || even.rank <= a.rank
    }

    /// The sets C that are counted with this A.
    pub fn kept_columns(self, a: Choice, c: &[Choice]) -> &[Choice] {
        if self == Self::None { c } else { &c[..c.partition_point(|c| c.rank <= a.rank)] }
    }

    /// The weight of a cell whose B and C are kept. Of C, it matters only whether it has the rank of A.
    pub fn weight(self, a: Choice, b: Choice, c: Choice, d: Choice) -> u16 {
        match self {
            Self::None => 1,
            Self::OddBoard => 1 << (u8::from(a.has_twin) + u8::from(d.has_twin) + u8::from(c.rank != a.rank)),
            Self::EvenBoard if d.rank > a.rank => 0,
            Self::EvenBoard => match [b, c, d].map(|other| other.rank == a.rank) {
                [false, false, false] | [false, true, true] => 8,
                [true, false, false] | [false, true, false] | [false, false, true] => 4,
                [true, true, false] | [true, false, true] => 0,
                [true, true, true] => 2,
            },
        }
    }
}

/// The sets of `len` lines, in the order of binary numbers whose highest digit is the line nearest the middle.
/// Neighbours in this order share their middle lines, and so the rows of their keys.
fn ranked(axis: Axis, len: usize) -> Vec<Choice> {
    let mut digits = axis.middle_first();
    digits.reverse();
    let numbers = (0..1u32 << axis.len()).filter(|number| number.count_ones() as usize == len);
    let sets = numbers.map(|number| crate::bits::ones(number).map(|digit| digits[digit]).collect());
    sets.zip(0..).map(|(lines, rank)| Choice { lines, rank, has_twin: false }).collect()
}

/// Splits a list into the first of each pair of images and the second, which takes the rank of the first.
fn one_of_each_pair(choices: &[Choice], image: impl Fn(Lines) -> Lines) -> (Vec<Choice>, Vec<Choice>) {
    let (mut firsts, mut twins, mut seen) = (vec![], vec![], BTreeSet::new());
    for &choice in choices {
        if !seen.contains(&choice.lines) {
            let twin = image(choice.lines);
            let first = Choice { has_twin: twin != choice.lines, ..choice };
            firsts.push(first);
            if first.has_twin {
                twins.push(Choice { lines: twin, ..first });
                seen.insert(twin);
            }
        }
    }
    (firsts, twins)
}

fn by_rank(firsts: &[Choice], twins: &[Choice]) -> Vec<Choice> {
    let mut all = [firsts, twins].concat();
    all.sort_by_key(|choice| choice.rank);
    all
}
