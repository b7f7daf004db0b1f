//! A square grid, as people type it or as a spreadsheet saves it.
//!
//! The grid must come out square, which is what makes it safe to pass over titles, blank lines and separators.
//! Where two readings are both square, it asks for N.

use super::{FORMS, expect_size, plain};
use crate::read::input;
use crate::read::notation::{QUEEN, is_separator, normal_mark};
use crate::write::figures::plural;
use nqueens::Puzzle;

const DELIMITERS: [char; 3] = [',', ';', '\t'];

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Queen,
    Empty,
    Blocked,
}

/// The squares on one line of the file.
struct Row {
    line: usize,
    marks: Vec<Mark>,
}

/// `size` is the N that the grid must have, if one is known.
pub fn parse(text: &str, size: Option<usize>) -> Result<Puzzle, String> {
    let is_grid_line = |line: &str| marks(line).is_ok_and(|marks| !marks.is_empty());
    let lines = plain::lines(text, is_grid_line);
    let lines: Vec<_> = lines.iter().map(|(line, text)| (*line, text.as_str())).collect();
    // Without any row, the first line that is not blank is the one to complain of.
    let first = lines.iter().position(|(_, line)| is_grid_line(line)).unwrap_or(0);
    let title = lines[..first].iter().rposition(|(_, line)| marks(line).is_err());
    let body = &lines[title.map_or(0, |title| title + 1)..];

    let mut rows = vec![];
    for &(line, text) in body {
        rows.push(Row { line, marks: marks(text).map_err(|problem| format!("line {line}, {problem}"))? });
    }
    rows.retain(|row| !row.marks.is_empty());
    if body.iter().any(|(_, text)| text.contains(DELIMITERS) && cells(text).any(|cell| cell.is_empty())) {
        rows = read_blank_cells(rows, body, size)?;
    }

    // What looked like a title may be a row with a slip in it.
    if let Some((line, text)) = title.map(|title| lines[title])
        && let Err(problem) = marks(text)
    {
        let characters = || text.chars().filter(|&it| !is_separator(it));
        let is_mostly_marks = 2 * characters().filter(|&it| "Qq._".contains(it)).count() > characters().count();
        let is_missing_row =
            rows.first().is_none_or(|row| (rows.len() + 1..=row.marks.len()).contains(&characters().count()));
        if is_mostly_marks || is_missing_row || (rows.len() == 1 && size.is_none()) {
            return Err(format!("line {line}, {problem}"));
        }
    }
    let (puzzle, has) = (puzzle(&rows, size)?, |mark| rows.iter().any(|row| row.marks.contains(&mark)));
    if has(Mark::Blocked) && !has(Mark::Empty) {
        let advice = "is x, * or # meant as empty? Those are blocked squares; write . for an empty one";
        return Err(format!("no square is empty: {advice}"));
    }
    // One queen amid blanks would be a whole board.
    if !has(Mark::Empty) && size.is_none() && text.trim().trim_matches(['[', ']', '"']).chars().count() > 1 {
        return Err("no square is empty: blanks only separate squares, so write . for an empty one".into());
    }
    Ok(puzzle)
}

fn marks(text: &str) -> Result<Vec<Mark>, String> {
    let mark = |(column, character): (usize, char)| match normal_mark(character) {
        QUEEN => Ok(Mark::Queen),
        '.' | '_' | '-' | '·' => Ok(Mark::Empty),
        '*' | 'x' | 'X' | '#' => Ok(Mark::Blocked),
        _ => Err(format!("column {column}: {}; {FORMS}", input::unknown_character(character))),
    };
    (1..).zip(text.chars()).filter(|&(_, character)| !is_separator(character)).map(mark).collect()
}

fn cells(text: &str) -> impl Iterator<Item = Vec<Mark>> {
    text.split(DELIMITERS).map(|cell| marks(cell).unwrap_or_default())
}

/// A spreadsheet's blank cells are either empty squares, or padding around the grid that `without_blanks` holds.
fn read_blank_cells(
    without_blanks: Vec<Row>,
    lines: &[(usize, &str)],
    size: Option<usize>,
) -> Result<Vec<Row>, String> {
    let row = |&(line, text): &(usize, &str)| Row {
        line,
        marks: cells(text).flat_map(|cell| if cell.is_empty() { vec![Mark::Empty] } else { cell }).collect(),
    };
    let rows: Vec<_> = lines.iter().filter(|(_, text)| !text.trim_matches(' ').is_empty()).map(row).collect();
    let is_square = |rows: &[Row]| puzzle(rows, size).is_ok();
    let is_certain = if without_blanks.iter().any(|row| row.marks.contains(&Mark::Empty)) {
        if !is_square(&rows) {
            return Ok(without_blanks);
        }
        !is_square(&without_blanks)
    } else {
        // Spreadsheets drop blank rows and columns at the end, so marks on both far edges may hide a larger board.
        let is_marked = |mark: &Mark| *mark != Mark::Empty;
        let reaches_right = rows.iter().any(|row| row.marks.last().is_some_and(is_marked));
        let reaches_bottom = rows.last().is_some_and(|row| row.marks.iter().any(is_marked));
        size.map_or(!(reaches_right && reaches_bottom), |_| is_square(&rows))
    };
    let uncertain =
        "blank cells leave the size of this board uncertain; write . in every empty square, or give the right N";
    if is_certain { Ok(rows) } else { Err(uncertain.into()) }
}

fn puzzle(rows: &[Row], size: Option<usize>) -> Result<Puzzle, String> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
        return Err(format!("there is no grid; {FORMS}"));
    };
    let model = rows.iter().find(|row| row.marks.len() == rows.len()).unwrap_or(first);
    let width = model.marks.len();
    if let Some(row) = rows.iter().find(|row| row.marks.len() != width) {
        let (line, squares) = (row.line, plural(row.marks.len(), "square"));
        return Err(format!("line {line} has {squares}, but line {} has {width}; make the rows equal", model.line));
    }
    if rows.len() != width {
        let (height, from, to) = (plural(rows.len(), "row"), first.line, last.line);
        return Err(format!("lines {from} to {to} hold {height} of width {width}; make the board square"));
    }
    expect_size(width, size)?;
    let mut squares =
        rows.iter().enumerate().flat_map(|(at, row)| (0..).map(move |column| (at, column)).zip(&row.marks));
    let puzzle = Puzzle::new(width).and_then(|empty| {
        squares.try_fold(empty, |puzzle, (square, mark)| match mark {
            Mark::Queen => puzzle.with_queen(square),
            Mark::Blocked => puzzle.with_block(square),
            Mark::Empty => Ok(puzzle),
        })
    });
    puzzle.map_err(|error| error.to_string())
}
