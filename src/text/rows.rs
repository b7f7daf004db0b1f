//! The rows of a grid.

use super::{Kind, Token};
use crate::{Error, Puzzle};
use std::borrow::Cow;

/// The mark of a square that has nothing between its two bars.
pub const BLANK: char = ' ';

/// The rows in some tokens, without their frame and their numbers. Fields of one mark each are one row, and longer
/// fields are a row each.
pub fn rows<'a>(tokens: &[Token<'a>]) -> Vec<Cow<'a, str>> {
    let inside = inside_frame(tokens);
    if let Some(row) = inside.and_then(row_between_bars) {
        return vec![row.into()];
    }
    let fields = inside.unwrap_or_else(|| without_number(tokens)).iter().filter(|token| token.is_field());
    let fields = fields.map(Token::marks);
    if fields.clone().all(|marks| marks.chars().nth(1).is_none()) {
        fields.clone().next().map(|_| fields.collect()).into_iter().collect()
    } else {
        let mut rows = Vec::with_capacity(tokens.len());
        rows.extend(fields.map(Cow::from));
        rows
    }
}

/// What stands between the first bar and the last, if only a number stands beside them. Bars between digits only
/// separate those.
fn inside_frame<'a, 'b>(tokens: &'b [Token<'a>]) -> Option<&'b [Token<'a>]> {
    let is_bar = |token: &Token| token.kind == Kind::Bar;
    let (first, last) = (tokens.iter().take(2).position(is_bar)?, tokens.iter().rposition(is_bar)?);
    let is_label = |beside: &[Token]| beside.len() < 2 && beside.iter().all(|token| token.number().is_some());
    let inside = tokens.get(first + 1..last).filter(|_| is_label(&tokens[..first]) && is_label(&tokens[last + 1..]))?;
    Some(inside)
        .filter(|_| !inside.split(is_bar).all(|cell| !cell.is_empty() && cell.iter().all(|it| it.number().is_some())))
}

/// The row, if it has a bar between every two squares. Some frames draw their floor in the squares, as in `|_Q_|___|`.
fn row_between_bars(inside: &[Token]) -> Option<String> {
    let mark = |cell: &[Token]| {
        let mut marks = cell.iter().flat_map(|token| token.marks().chars()).filter(|&mark| mark != '_');
        Some(marks.next().unwrap_or(BLANK)).filter(|_| marks.next().is_none())
    };
    let row: String = inside.split(|token| token.kind == Kind::Bar).map(mark).collect::<Option<_>>()?;
    row.chars().nth(1).is_some().then_some(row)
}

/// Drops the number of a row from one side or both. In `1 . . .` it is a queen, as no other mark stands out.
fn without_number<'a, 'b>(tokens: &'b [Token<'a>]) -> &'b [Token<'a>] {
    let inner = match tokens {
        [first, inner @ .., last] if first.number().is_some() && first.text == last.text => inner,
        [number, inner @ ..] | [inner @ .., number] if number.number().is_some() => inner,
        _ => return tokens,
    };
    let marks = || inner.iter().filter(|token| token.is_field()).flat_map(|token| token.marks().chars());
    let is_uniform = marks().all(|mark| Some(mark) == marks().next());
    if is_uniform || marks().any(|mark| mark.is_ascii_digit()) { tokens } else { inner }
}

/// Whether these marks may be a line of a frame, as in `+---+---+`, or name the columns, as in `abcd`. A mark that
/// stands only once may be a queen.
pub fn is_rule(marks: &str) -> bool {
    let is_drawn = marks.chars().all(|mark| ".-+_*#~ ".contains(mark))
        && ".-+_*#~".chars().all(|mark| marks.matches(mark).count() != 1);
    is_drawn || marks.len() > 2 && marks.chars().zip('a'..).all(|(letter, due)| letter.to_ascii_lowercase() == due)
}

/// The puzzle with these rows.
///
/// # Errors
///
/// [`Error::TooLarge`], or [`Error::Row`] for the first row that has a wrong length or an unknown mark.
pub fn puzzle(rows: &[impl AsRef<str>]) -> Result<Puzzle, Error> {
    Puzzle::new(rows.first().map_or(0, |row| row.as_ref().chars().count()))?;
    let mut puzzle = Puzzle::new(rows.len())?;
    for (row, marks) in rows.iter().map(|row| row.as_ref().chars()).enumerate() {
        if marks.clone().count() != rows.len() {
            return Err(Error::Row(row));
        }
        for (column, mark) in marks.enumerate() {
            puzzle = match mark {
                'Q' | 'q' => puzzle.with_queen((row, column))?,
                '*' | 'x' | 'X' | '#' => puzzle.with_block((row, column))?,
                '.' | '_' | '-' | '·' | BLANK => puzzle,
                _ => return Err(Error::Row(row)),
            };
        }
    }
    Ok(puzzle)
}
