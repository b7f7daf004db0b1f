//! `--board` files: the parameters of a CSPLib problem, or a square grid as people type it or a spreadsheet saves it.
//!
//! The grid must come out square, which is what makes it safe to pass over titles, blank lines and separators.
//! Where two readings are both square, it asks for N.

use super::{input, param};
use crate::Puzzle;
use crate::cli::failure::Failure;
use crate::cli::write::figures::plural;
use crate::text::{self, BLANK, Kind};
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;
const DELIMITERS: [char; 3] = [',', ';', '\t'];
const EMPTY: [char; 5] = ['.', '_', '-', '·', BLANK];
const FORMS: &str =
    "a board is a square grid of Q for a queen, . _ or - for an empty square and * x or # for a blocked one";

/// The marks of a row, and the number of its line.
type Row = (usize, String);

/// `size` is the N that the board must have, if one is known.
pub fn read(path: &Path, size: Option<usize>) -> Result<Puzzle, Failure> {
    let bytes = input::read_at_most(path, MAX_BYTES + 1)?;
    let text = input::plain_text(&bytes);
    let parsed = match bytes.len() as u64 {
        ..=MAX_BYTES => param::parse(&text).unwrap_or_else(|| grid(&text, size)),
        _ => Err("this is over 1 MiB, too large for a board; is it the right file?".into()),
    };
    let fitting = parsed.and_then(|puzzle| match (puzzle.size(), size) {
        (own, Some(size)) if own != size => {
            Err(format!("the board is {own}×{own}, but N is {size}; leave N out, or correct it"))
        }
        _ => Ok(puzzle),
    });
    fitting.map_err(|problem| Failure::Usage(format!("{}: {problem}", input::name(path))))
}

fn grid(text: &str, size: Option<usize>) -> Result<Puzzle, String> {
    let mut rows = rows(text);
    let first = rows.iter().position(|(_, marks)| unknown_mark(marks).is_none()).unwrap_or(0);
    let title = rows.drain(..first).next_back();
    rows.iter().try_for_each(expect_known_marks)?;
    let rows = with_blank_cells(rows, text, title.as_ref().map_or(0, |&(line, _)| line), size)?;
    // What looked like a title may be a row with a slip in it.
    if let Some(title @ (_, marks)) = &title {
        let (len, width) = (marks.chars().count(), rows.first().map_or(0, |(_, row)| row.chars().count()));
        let is_mostly_marks = 2 * marks.matches(['Q', 'q', '.', '_']).count() > len;
        if is_mostly_marks || (rows.len() + 1..=width).contains(&len) || rows.len() == 1 && size.is_none() {
            expect_known_marks(title)?;
        }
    }
    let puzzle = square(&rows)?;
    match (rows.iter().any(|(_, marks)| marks.contains(EMPTY)), puzzle.blocked().count()) {
        (false, 1..) => {
            Err("no square is empty: is x, * or # meant as empty? Those are blocked squares; write . for an empty one"
                .into())
        }
        // One queen amid blanks would be a whole board.
        (false, 0) if size.is_none() && text.trim().trim_matches(['[', ']', '"']).len() > 1 => {
            Err("no square is empty: blanks only separate squares, so write . for an empty one".into())
        }
        _ => Ok(puzzle),
    }
}

/// A row for each line that has marks, less the lines of a frame. In an array, a row is a string or an inner array.
fn rows(text: &str) -> Vec<Row> {
    let mut rows = vec![];
    if let Some(start) = text.find('[').filter(|_| ends_as_array(text)) {
        let mut line = 1 + text[..start].matches('\n').count();
        for piece in text[start..].split(['[', ']']) {
            rows.extend(text::rows(&text::tokens(piece)).into_iter().map(|marks| (line, marks.into())));
            line += piece.matches('\n').count();
        }
    } else {
        let is_framed = text.lines().filter(|line| line.contains('|')).count() > 1;
        for (line, text) in (1..).zip(text.lines()) {
            let tokens = text::tokens(text);
            let marks = text::rows(&tokens).concat();
            // Between bars, dashes are empty squares, unless several fill each square as in a table of Markdown.
            let is_drawn = text::is_rule(&marks)
                && (!text.contains('|') || marks.contains('+') || text.replace(':', "-").contains("--|--"));
            let is_frame = is_framed && (is_drawn || tokens.iter().all(|token| matches!(token.kind, Kind::Number(_))));
            // A colon shows a title such as `Q:`.
            let marks = if tokens.iter().any(|token| token.kind == Kind::Colon) { text.trim().into() } else { marks };
            rows.extend(Some((line, marks)).filter(|(_, marks)| !is_frame && !marks.is_empty()));
        }
    }
    // A title may be a number too, so 0 and 1 are marks only where most rows have them.
    let is_binary = |marks: &str| marks.trim_matches(['0', '1']).is_empty();
    if rows.iter().filter(|(_, marks)| is_binary(marks)).count()
        > rows.iter().filter(|(_, marks)| unknown_mark(marks).is_none()).count()
    {
        rows.iter_mut()
            .filter(|(_, marks)| is_binary(marks))
            .for_each(|(_, marks)| *marks = marks.replace('0', ".").replace('1', "Q"));
    }
    rows
}

fn ends_as_array(text: &str) -> bool {
    text.trim_end().trim_end_matches(';').ends_with(']')
}

fn unknown_mark(marks: &str) -> Option<char> {
    marks.chars().find(|&mark| text::puzzle(&[String::from(mark)]).is_err())
}

fn expect_known_marks((line, marks): &Row) -> Result<(), String> {
    unknown_mark(marks).map_or(Ok(()), |mark| Err(format!("line {line}: {}; {FORMS}", input::unknown_character(mark))))
}

/// A spreadsheet's blank cells are either empty squares, or padding around the grid that `without` them holds.
fn with_blank_cells(without: Vec<Row>, text: &str, title_line: usize, size: Option<usize>) -> Result<Vec<Row>, String> {
    let lines = (1..).zip(text.lines()).skip(title_line).filter(|(_, line)| !line.trim_matches(' ').is_empty());
    let marks_of = |cell: &str| text::rows(&text::tokens(cell)).concat();
    let has_blank = |(_, line): (_, &str)| {
        line.contains(DELIMITERS) && line.split(DELIMITERS).any(|cell| marks_of(cell).is_empty())
    };
    if ends_as_array(text) || !lines.clone().any(has_blank) {
        return Ok(without);
    }
    let cell = |cell: &str| match marks_of(cell).as_str() {
        "" | "0" => ".".into(),
        marks => marks.replace('1', "Q"),
    };
    let rows: Vec<Row> = lines.map(|(line, text)| (line, text.split(DELIMITERS).map(cell).collect())).collect();
    let is_square = |rows: &[Row]| square(rows).is_ok_and(|puzzle| size.is_none_or(|size| size == puzzle.size()));
    let is_certain = if without.iter().any(|(_, marks)| marks.contains(EMPTY)) {
        if !is_square(&rows) {
            return Ok(without);
        }
        !is_square(&without)
    } else {
        // Spreadsheets drop blank rows and columns at the end, so marks on both far edges may hide a larger board.
        let reaches_right = rows.iter().any(|(_, marks)| !marks.ends_with('.'));
        let reaches_bottom = rows.last().is_some_and(|(_, marks)| marks.contains(|mark| mark != '.'));
        size.map_or(!(reaches_right && reaches_bottom), |_| is_square(&rows))
    };
    let uncertain =
        "blank cells leave the size of this board uncertain; write . in every empty square, or give the right N";
    if is_certain { Ok(rows) } else { Err(uncertain.into()) }
}

fn square(rows: &[Row]) -> Result<Puzzle, String> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
        return Err(format!("there is no grid; {FORMS}"));
    };
    let width = |(_, marks): &Row| marks.chars().count();
    let model = rows.iter().find(|row| width(row) == rows.len()).unwrap_or(first);
    if let Some(row) = rows.iter().find(|row| width(row) != width(model)) {
        let squares = plural(width(row), "square");
        return Err(format!(
            "line {} has {squares}, but line {} has {}; make the rows equal",
            row.0,
            model.0,
            width(model)
        ));
    } else if rows.len() != width(model) {
        let height = plural(rows.len(), "row");
        return Err(format!(
            "lines {} to {} hold {height} of width {}; make the board square",
            first.0,
            last.0,
            width(model)
        ));
    }
    text::puzzle(&Vec::from_iter(rows.iter().map(|(_, marks)| marks))).map_err(|error| error.to_string())
}
