//! A sheet of chessboards. The queens are shapes, so no font is needed, and nothing but numbers goes into it.

use crate::failure::Failure;
use nqueens::{Board, Puzzle, Square};

pub const MAX_BOARDS: usize = 1000;

/// The drawing's unit is one square; this is its size on a screen.
const PIXELS_PER_SQUARE: usize = 24;

/// A crown with five points, its base, and a ball on each point.
const QUEEN: &str = r#"<g id="queen"><path d="M.27 .72 .14 .33 .33 .54 .31 .24 .44 .51 .5 .2 .56 .51 .69 .24 .67 .54 .86 .33 .73 .72Z
M.25 .76H.75V.86H.25Z"/><circle cx=".14" cy=".31" r=".055"/><circle cx=".31" cy=".22" r=".055"/>
<circle cx=".5" cy=".18" r=".055"/><circle cx=".69" cy=".22" r=".055"/><circle cx=".86" cy=".31" r=".055"/></g>"#;

pub fn sheet(puzzle: &Puzzle, boards: &[Board]) -> Result<String, Failure> {
    if boards.len() > MAX_BOARDS {
        return Err(Failure::Usage(format!(
            "there are more than {MAX_BOARDS} solutions, too many to draw; add --limit {MAX_BOARDS} or less"
        )));
    }
    let across = (1..).find(|across| across * across >= boards.len()).unwrap_or(1);
    let (pitch, down) = (puzzle.size() + 1, boards.len().div_ceil(across));
    let (width, height) = (across * pitch + 1, down * pitch + 1);
    let draw = |(nth, board): (usize, &Board)| {
        let (x, y) = (1 + nth % across * pitch, 1 + nth / across * pitch);
        let queens =
            board.columns().iter().enumerate().map(|(row, &column)| queen((row, column.into()).into(), puzzle));
        format!("<g transform=\"translate({x} {y})\"><use xlink:href=\"#board\"/>{}</g>\n", queens.collect::<String>())
    };
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\">\n<defs>\n{QUEEN}\n{}\n</defs>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        width * PIXELS_PER_SQUARE,
        height * PIXELS_PER_SQUARE,
        empty_board(puzzle),
        boards.iter().enumerate().map(draw).collect::<String>(),
    ))
}

/// The puzzle's own queens are red.
fn queen(square: Square, puzzle: &Puzzle) -> String {
    let fill = if puzzle.queens().any(|given| given == square) { " fill=\"#a11\"" } else { "" };
    format!("<use xlink:href=\"#queen\" x=\"{}\" y=\"{}\"{fill}/>", square.column, square.row)
}

fn empty_board(puzzle: &Puzzle) -> String {
    let size = puzzle.size();
    let squares = (0..size).flat_map(|row| (0..size).map(move |column| (row, column)));
    let dark =
        squares.filter(|(row, column)| (row + column) % 2 == 1).map(|(row, column)| format!("M{column} {row}h1v1h-1z"));
    let crosses = puzzle.blocked().map(|Square { row, column }| format!("M{column}.25 {row}.25l.5 .5m0-.5l-.5 .5"));
    format!(
        "<g id=\"board\"><rect width=\"{size}\" height=\"{size}\" fill=\"#f0d9b5\" stroke=\"#543\" stroke-width=\".12\"/>\
         <path fill=\"#b58863\" d=\"{}\"/><path stroke=\"#543\" stroke-width=\".08\" d=\"{}\"/></g>",
        dark.collect::<String>(),
        crosses.collect::<String>(),
    )
}
