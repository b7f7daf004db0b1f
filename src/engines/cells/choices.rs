//! The sets of lines that white can take, in order of rank. **Frozen**: task lists are cut from these.
//!
//! The board's symmetries map cells to cells with the same number of solutions. An engine counts one cell of each
//! orbit, times the size of the orbit, and picks it by comparing the ranks of its four sets.

use super::lattice::{Axis, Lines};
use crate::Puzzle;
use std::collections::BTreeSet;

/// No cell stands for more.
pub const MAX_MULTIPLICITY: u16 = 8;

/// The lines of one axis that the white queens take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub lines: Lines,
    pub rank: u32,
    /// Whether a symmetry maps this set to a different one of the same rank.
    pub has_twin: bool,
}

impl Choice {
    #[cfg(test)]
    pub fn unranked(lines: Lines) -> Self {
        Self { lines, rank: 0, has_twin: false }
    }
}

/// The sets for one k. Each list ascends in rank. Twins may have a list of their own, and no block mixes two lists.
pub struct Choices {
    /// Odd rows.
    pub a: Vec<Vec<Choice>>,
    /// Even rows.
    pub b: Vec<Vec<Choice>>,
    /// Odd columns.
    pub c: Vec<Choice>,
    /// Even columns.
    pub d: Vec<Vec<Choice>>,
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
}

/// The multiplicity of a cell on an even board, if one chosen set has the highest rank. It depends on which others tie
/// with that one: its partner, which is the other set of rows or of columns, and the two across from it.
///
/// Where two sets tie, two images of the cell have the highest rank in the chosen place, and each gets half. Where
/// three tie, three images do, and the one whose partner is the odd one out gets all.
pub fn even_multiplicity(partner_ties: bool, across_tie: [bool; 2]) -> u16 {
    match (partner_ties, across_tie) {
        (false, [false, false] | [true, true]) => 8,
        (false, _) | (true, [false, false]) => 4,
        (true, [true, true]) => 2,
        (true, _) => 0,
    }
}

/// The sets of `len` lines, in the order of binary numbers whose highest digit is the line nearest the middle.
/// Neighbours in this order share their middle lines, and so the rows of their keys.
pub fn ranked(axis: Axis, len: usize) -> Vec<Choice> {
    let mut digits = axis.middle_first();
    digits.reverse();
    let numbers = (0..1u32 << axis.len()).filter(|number| number.count_ones() as usize == len);
    let sets = numbers.map(|number| crate::bits::ones(number).map(|digit| digits[digit]).collect());
    sets.zip(0..).map(|(lines, rank)| Choice { lines, rank, has_twin: false }).collect()
}

/// Splits a list into the first of each pair of images and its twin, which takes the rank of the first.
pub fn firsts_and_twins(choices: &[Choice], image: impl Fn(Lines) -> Lines) -> [Vec<Choice>; 2] {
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
    [firsts, twins]
}

/// The sets of odd lines of an even board. Where a set and its complement are equally large, they are twins.
pub fn with_complements_as_twins(odd: Axis, choices: &[Choice]) -> [Vec<Choice>; 2] {
    firsts_and_twins(choices, |lines| if 2 * lines.len() == odd.len() { odd.complement(lines) } else { lines })
}

/// The sets of even lines that a half turn of an even board makes of these odd ones, with the same ranks.
pub fn reversed(odd: Axis, choices: &[Choice]) -> Vec<Choice> {
    choices.iter().map(|choice| Choice { lines: odd.reverse(choice.lines), ..*choice }).collect()
}

pub fn by_rank(lists: &[Vec<Choice>]) -> Vec<Choice> {
    let mut all = lists.concat();
    all.sort_by_key(|choice| choice.rank);
    all
}

/// The start of a list, up to and including this rank.
pub fn up_to(rank: u32, list: &[Choice]) -> &[Choice] {
    &list[..list.partition_point(|choice| choice.rank <= rank)]
}

/// The name of a task whose blocks start with these sets A, B and D.
pub fn name(firsts: [Choice; 3]) -> u64 {
    firsts.iter().fold(0, |name, set| name << 16 | u64::from(set.lines.0))
}

pub fn from_name(name: u64) -> [Lines; 3] {
    // Each cast takes the 16 bits of one set.
    [32, 16, 0].map(|shift| Lines((name >> shift) as u16))
}

/// The list that has a set from a task's name, and the set's index in it.
pub fn find(lists: &[Vec<Choice>], set: Lines) -> (&[Choice], usize) {
    let found = lists.iter().find_map(|list| Some((&list[..], list.iter().position(|choice| choice.lines == set)?)));
    found.expect("a task is named after sets of its phase")
}

/// The length of the longest list.
pub fn longest(lists: &[Vec<Choice>]) -> usize {
    lists.iter().map(Vec::len).max().unwrap_or(0)
}
