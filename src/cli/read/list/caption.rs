//! Telling a caption, which is passed over, from what may be a solution in another layout.

use super::layout::{Layout, base_of_permutation, is_solution};
use super::{Form, Item};
use crate::text::{Kind, Token};

/// Whether an item that is not in the `layout` may be a solution, or a faulty one. `size` is n, if it is known.
pub fn may_hide_solution(item: Item, layout: Option<&Layout>, size: Option<usize>) -> bool {
    let fields: Vec<_> = item.tokens.iter().copied().filter(Token::is_field).collect();
    let has_words = item.words.contains(char::is_alphabetic) || fields.iter().any(|token| token.kind == Kind::Word);
    let is_heading =
        item.tokens.last().is_some_and(|last| matches!(last.kind, Kind::Colon | Kind::Close) && item.words == ":");
    let is_spelled = |token: &Token| token.number().is_some() && token.text.starts_with(char::is_alphabetic);
    let has_marks = fields.iter().any(|token| token.marks().contains(char::is_alphanumeric) && !is_spelled(token));
    if !has_words && (item.form.is_some() || has_marks && !is_heading)
        || fields.is_empty() && item.numbers.len() > 2
        || layout.is_none() && item.form == Some(Form::Squares)
    {
        return true;
    }
    let is_small = |token: &Token| token.number().is_some_and(|number| number < 100);
    let small = fields.iter().filter(|token| is_small(token)).count();
    let has_numbers =
        small > 2 && (2 * small > fields.len() || fields.array_windows::<3>().any(|run| run.iter().all(is_small)));
    // With no solution to go by, a line such as `row 1, column 2` may be part of one.
    let is_odd = |token: &Token| token.number().is_some_and(|it| it > 0 && Some(it as usize) < size);
    let is_square = layout.is_none() && size.is_some() && small > 1 && fields.iter().any(is_odd);
    let length = |run: &[Token]| run.iter().map(|token| token.text.len()).sum::<usize>();
    let is_row = |run: &[Token]| match run[0].kind {
        Kind::Chess => length(run) > 5,
        Kind::Marks => length(run) > 2 && run.iter().any(|token| token.text.contains('Q')),
        _ => false,
    };
    let is_joined = |&Token { kind, text }: &Token| {
        let mut parts = text.split(['-', '/']).filter(|part| !part.is_empty());
        let digits = || Vec::from_iter(text.bytes().map(|digit| i64::from(digit) - i64::from(b'0')));
        // Letters such as TTFF are a word, unless the queen is one of them.
        let is_lettered = || {
            kind == Kind::Word && layout.and_then(|it| it.queen).is_some_and(|queen| text.matches(queen).count() > 1)
        };
        size == Some(text.len()) && (text.len() > 3 && is_solution(&digits()) || is_lettered())
            || parts.clone().count() > 2 && parts.all(|part| part.len() < 3 && part.parse::<u8>().is_ok())
    };
    let is_on_board = item.numbers.iter().all(|&digit| digit <= item.numbers.len() as i64);
    let may_be_digits =
        base_of_permutation(item.numbers).is_some() || is_on_board && layout.is_none_or(|it| it.form == Form::Digits);
    has_numbers
        || is_square
        || item.form == Some(Form::Digits) && size.is_some() && may_be_digits
        || fields.chunk_by(|one, next| one.kind == next.kind).any(is_row)
        || fields.iter().any(is_joined)
}
