//! The layout of a list: how each of its solutions is written. Every item at the start of the input that is a solution
//! in some layout votes for that layout.

use super::{Fault, Form, Item, NO_COLUMN, gather};
use crate::{Board, Puzzle};

const ENOUGH_VOTES: usize = 64;

#[derive(Clone, PartialEq)]
pub struct Layout {
    pub form: Form,
    pub size: usize,
    /// As in an [`Item`].
    pub words: String,
    pub queen: Option<char>,
    /// Whether columns count from 0 or from 1, and whether each list starts with its own number.
    pub base: i64,
    pub is_numbered: bool,
}

/// The layout with the most valid solutions in `start`, or else the most permutations, and whether it has a valid one.
/// The `size` and the `form` that the user gave come first.
pub fn settle(start: &[u8], size: Option<usize>, form: Option<Form>) -> Result<Option<(Layout, bool)>, Fault> {
    let mut votes: Vec<(Layout, bool)> = vec![];
    let is_possible = |(layout, is_valid): &(Layout, bool)| {
        // A small board is more often a misreading, and digits after words are more often a statistic.
        let is_doubtful = layout.size < 3 || layout.form == Form::Digits && !is_valid && !layout.words.is_empty();
        form.is_none_or(|form| form == layout.form) && (!is_doubtful || size == Some(layout.size))
    };
    let outcome = gather::for_each(start, size, &mut |item| {
        votes.extend(readings(item).filter(is_possible));
        if votes.len() < ENOUGH_VOTES { Ok(()) } else { Err(Fault::wrong(None, "enough")) }
    });
    let rank = |layout: &Layout| {
        let own = votes.iter().filter(|(other, _)| other == layout);
        let valid = own.clone().filter(|(_, is_valid)| *is_valid).count();
        (size == Some(layout.size), valid > 0 && layout.form != Form::Digits, valid, own.count(), !layout.is_numbered)
    };
    // One faulty permutation after words, such as `Nodes: 213`, is no list.
    let is_stray = |layout: &Layout| {
        layout.form == Form::Digits && !layout.words.is_empty() && matches!(rank(layout), (_, _, 0, 1, _))
    };
    let best = votes
        .iter()
        .rev()
        .filter(|(layout, _)| !is_stray(layout))
        .map(|(layout, _)| (rank(layout), layout))
        .max_by_key(|&(rank, _)| rank);
    let best = best.map(|((_, _, valid, ..), layout)| (layout.clone(), valid > 0));
    // A valid solution is a safe guide even if the start also has a fault, which reading the list will meet again.
    if votes.len() < ENOUGH_VOTES && !matches!(best, Some((_, true))) { outcome.map(|()| best) } else { Ok(best) }
}

/// The layouts in which an item has the full shape of a solution, each with whether the item is then valid.
pub fn readings(Item { form, numbers, queen, words, .. }: Item) -> impl Iterator<Item = (Layout, bool)> {
    let numbered = numbers.get(1..).filter(|rest| form == Some(Form::Columns) && rest.len() > 3);
    [numbers].into_iter().chain(numbered).filter_map(move |columns| {
        let is_grid = queen == Some('Q') || queen.is_some() && !columns.contains(&NO_COLUMN);
        let base = if is_grid { 0 } else { base_of_permutation(columns)? };
        let is_numbered = columns.len() < numbers.len();
        Some((
            Layout { form: form?, size: columns.len(), words: words.into(), queen, base, is_numbered },
            is_solution(columns),
        ))
    })
}

/// 0 or 1, if the numbers are those from there on in some order.
pub fn base_of_permutation(numbers: &[i64]) -> Option<i64> {
    let base = i64::from(!numbers.contains(&0));
    (numbers.len() <= Puzzle::MAX_SIZE && (base..base + numbers.len() as i64).all(|number| numbers.contains(&number)))
        .then_some(base)
}

pub fn is_solution(columns: &[i64]) -> bool {
    base_of_permutation(columns)
        .is_some_and(|base| Board::new(&Vec::from_iter(columns.iter().map(|column| (column - base) as u8))).is_ok())
}
