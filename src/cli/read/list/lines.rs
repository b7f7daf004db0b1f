//! Cutting the input into lines without their comments. It holds a bounded part of the input at a time, even if all of
//! the input is one line.

use super::Fault;
use crate::cli::read::input;
use crate::text::{Kind, Token, tokens};
use std::collections::HashSet;
use std::io::Read;

/// No solution comes near this many bytes.
const LONGEST: usize = 1 << 16;

const COMMENT_SIGNS: [char; 4] = ['#', '%', '$', '/'];
const BRACKETS: [u8; 6] = *b"[({])}";

/// A line, together with the next ones while an innermost bracket is open. A very long line comes in parts.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub number: usize,
    /// False for all but the last part of a long line.
    pub is_ended: bool,
    /// False for all parts of a long line.
    pub is_whole: bool,
    pub has_comment: bool,
}

/// Returns the number of the last line.
pub fn for_each(mut source: impl Read, mut visit: impl FnMut(Line) -> Result<(), Fault>) -> Result<usize, Fault> {
    // `held` has the lines of a bracket that is still open, from the line with the number `first`.
    let (mut bytes, mut held, mut first, mut number) = (vec![], String::new(), 1, 1);
    let mut line = Line { text: "", number: 1, is_ended: true, is_whole: true, has_comment: false };
    loop {
        source.by_ref().take((LONGEST - bytes.len()) as u64).read_to_end(&mut bytes)?;
        let is_last = bytes.len() < LONGEST;
        // A carriage return at the very end may be half of a line's end.
        let after_last = |ends: &[u8]| Some(1 + bytes[..LONGEST - 1].iter().rposition(|byte| ends.contains(byte))?);
        let len =
            if is_last { Some(bytes.len()) } else { [&b"\n"[..], b"\r", b"])}"].into_iter().find_map(after_last) };
        let block = input::plain_text(&bytes[..len.unwrap_or(LONGEST)]);
        let may_have_comments = COMMENT_SIGNS.iter().any(|&sign| block.contains(sign));
        let may_have_brackets = BRACKETS.iter().any(|bracket| block.as_bytes().contains(bracket));
        for whole in block.split_inclusive('\n') {
            let text = if may_have_comments { without_comment(whole) } else { whole };
            let (is_ended, has_comment) = (is_last || whole.ends_with('\n'), text.len() < whole.len());
            if len.is_none() || held.len() > LONGEST || has_comment && !is_ended {
                return Err(Fault::about(number, whole, "this goes on for over 64 KiB"));
            }
            let last_bracket = may_have_brackets.then(|| text.bytes().rfind(|byte| BRACKETS.contains(byte))).flatten();
            let is_open = last_bracket.map_or(!held.is_empty(), |bracket| BRACKETS[..3].contains(&bracket));
            line = Line { text: "", number, is_ended, is_whole: is_ended && line.is_ended, has_comment };
            if held.is_empty() && !is_open {
                visit(Line { text, ..line })?;
            } else {
                if !text.trim().is_empty() {
                    first = if matches!(&*held, "" | "[ " | "[ [ ") { number } else { first };
                    held.extend([text.trim(), " "]);
                }
                if !is_open {
                    visit(Line { text: &std::mem::take(&mut held), number: first, ..line })?;
                }
            }
            number += usize::from(is_ended);
        }
        if is_last {
            let open = Some(Line { text: &held, number: first, ..line }).filter(|_| !held.is_empty());
            return open.map_or(Ok(()), visit).map(|()| line.number);
        }
        bytes.drain(..len.unwrap_or(0));
    }
}

/// The signs of a comment can also be the marks of a row, as in `#Q##`, or number a solution, as in `#2: 2 4 1 3`.
fn without_comment(line: &str) -> &str {
    let is_digit = |character: char| character.is_ascii_digit();
    let starts_comment = |&(at, sign): &(usize, &str)| {
        let (before, rest) = (&line[..at], &line[at + 1..]);
        let number = rest.strip_prefix(' ').unwrap_or(rest);
        let after = number.trim_start_matches(is_digit);
        let is_close = number.len() == rest.len() || before.trim_end().ends_with(char::is_alphabetic);
        let is_numbering =
            after.len() < number.len() && (after.starts_with(':') || is_close && after.starts_with([' ', '.', ')']));
        match sign {
            "/" => rest.starts_with('/'),
            "#" => !is_numbering,
            _ => !before.ends_with(is_digit),
        }
    };
    let Some((start, sign)) = line.match_indices(COMMENT_SIGNS).find(starts_comment) else { return line };
    let is_marks =
        |token: &Token| token.kind == Kind::Marks && !token.text.contains(|it| matches!(it, '0' | '2'..='9'));
    let (marks, others): (Vec<_>, Vec<_>) = tokens(line).into_iter().filter(Token::is_field).partition(is_marks);
    let squares = || marks.iter().flat_map(|token| token.text.chars());
    // A line that starts as a comment does, and has no second sign, is a row only with that sign as its queen.
    let is_queen = || {
        squares().filter(|&mark| !sign.contains(mark)).collect::<HashSet<_>>().len() == 1
            && !squares().any(|mark| mark == '1')
    };
    let is_row = squares().count() > 2
        && marks.iter().all(|token| token.text.chars().count() == marks[0].text.chars().count())
        && others.len() < 3
        && others.iter().all(|token| token.number().is_some())
        && (!line.starts_with("# ") || line.matches(sign).count() > 1 || is_queen());
    if is_row && sign != "/" { line } else { &line[..start] }
}
