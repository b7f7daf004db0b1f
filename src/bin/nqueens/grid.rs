//! `--board` files: a square grid, as people type it or as a spreadsheet saves it.
//!
//! The grid must come out square. That is what makes it safe to pass over titles, blank lines and separators:
//! dropping a real row or square always ends in an error, never in another puzzle.

use crate::failure::Failure;
use crate::input;
use nqueens::Puzzle;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;
const DELIMITERS: [char; 3] = [',', ';', '\t'];
const LEGEND: &str = "write Q for a queen, . _ or - for an empty square, and * x or # for a blocked one";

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
pub fn read(path: &Path, size: Option<usize>) -> Result<Puzzle, Failure> {
    let mut bytes = vec![];
    let read = File::open(path).and_then(|file| input::decoded(file).take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let parsed = match read.map_err(|error| input::unreadable(path.display(), &error))? as u64 {
        ..=MAX_BYTES => parse(&String::from_utf8_lossy(&bytes), size),
        _ => Err("this is over 1 MiB, too large for a board; is it the right file?".into()),
    };
    parsed.map_err(|problem| Failure::Usage(format!("{}: {problem}", path.display())))
}

fn parse(text: &str, size: Option<usize>) -> Result<Puzzle, String> {
    let text = text.replace("\r\n", "\n");
    let lines: Vec<_> = (1..).zip(text.split(['\n', '\r'])).collect();
    let is_grid_line = |line: &str| marks(line).is_ok_and(|marks| !marks.is_empty());
    let first = lines.iter().position(|(_, line)| is_grid_line(line)).unwrap_or(lines.len());
    let title = lines[..first].iter().rposition(|(_, line)| marks(line).is_err());
    let body = &lines[title.map_or(0, |title| title + 1)..];

    let mut rows = vec![];
    for &(line, text) in body {
        rows.push(Row { line, marks: marks(text).map_err(|problem| format!("line {line}, {problem}"))? });
    }
    let has_dots = rows.iter().any(|row| row.marks.contains(&Mark::Empty));
    if !has_dots && body.iter().any(|(_, text)| text.contains(DELIMITERS) && cells(text).any(|cell| cell.is_empty())) {
        rows = with_blank_cells(body, size)?;
    }
    rows.retain(|row| !row.marks.is_empty());

    // What looked like a title is more likely the first row, with a slip in it.
    if rows.first().is_none_or(|row| row.marks.len() > rows.len())
        && let Some((line, text)) = title.map(|title| lines[title])
        && rows.first().is_none_or(|row| text.chars().filter(|&it| !is_filler(it)).count() <= row.marks.len())
        && let Err(problem) = marks(text)
    {
        return Err(format!("line {line}, {problem}"));
    }
    puzzle(&rows, size)
}

fn is_filler(character: char) -> bool {
    character.is_whitespace() || matches!(character, '"' | '`') || DELIMITERS.contains(&character)
}

fn marks(text: &str) -> Result<Vec<Mark>, String> {
    let mark = |(column, character): (usize, char)| match character {
        'Q' | 'q' => Ok(Mark::Queen),
        '.' | '_' | '-' => Ok(Mark::Empty),
        '*' | 'x' | 'X' | '#' => Ok(Mark::Blocked),
        _ => Err(format!("column {column}: {}; {LEGEND}", input::unknown_character(character))),
    };
    (1..).zip(text.chars()).filter(|&(_, character)| !is_filler(character)).map(mark).collect()
}

fn cells(text: &str) -> impl Iterator<Item = Vec<Mark>> {
    text.split(DELIMITERS).map(|cell| marks(cell).unwrap_or_default())
}

/// Reads a spreadsheet whose empty squares are empty cells.
fn with_blank_cells(lines: &[(usize, &str)], size: Option<usize>) -> Result<Vec<Row>, String> {
    let row = |&(line, text): &(usize, &str)| Row {
        line,
        marks: cells(text).flat_map(|cell| if cell.is_empty() { vec![Mark::Empty] } else { cell }).collect(),
    };
    let rows: Vec<_> = lines.iter().filter(|(_, text)| !text.trim_matches(' ').is_empty()).map(row).collect();
    let is_marked = |mark: &Mark| *mark != Mark::Empty;
    let reaches_right = rows.iter().any(|row| row.marks.last().is_some_and(is_marked));
    let reaches_bottom = rows.last().is_some_and(|row| row.marks.iter().any(is_marked));
    if size.is_none() && reaches_right && reaches_bottom {
        return Err("empty squares are blank cells here, and spreadsheets drop blank rows and columns at the end, \
                    so the size is uncertain; give N as well, or write . in the empty squares"
            .into());
    }
    Ok(rows)
}

fn puzzle(rows: &[Row], size: Option<usize>) -> Result<Puzzle, String> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
        return Err(format!("there is no grid; {LEGEND}"));
    };
    let model = rows.iter().find(|row| row.marks.len() == rows.len()).unwrap_or(first);
    let width = model.marks.len();
    if let Some(row) = rows.iter().find(|row| row.marks.len() != width) {
        let (line, squares) = (row.line, row.marks.len());
        return Err(format!(
            "line {line} has {squares} squares, but line {} has {width}; make the rows equal",
            model.line
        ));
    }
    if rows.len() != width {
        let (height, from, to) = (rows.len(), first.line, last.line);
        return Err(format!("lines {from} to {to} hold {height} rows of {width} squares; make the board square"));
    }
    if let Some(size) = size.filter(|&size| size != width) {
        return Err(format!("the grid is {width}×{width}, but N is {size}; leave N out, or correct it"));
    }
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
