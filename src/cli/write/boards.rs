//! A sheet of chessboards. The queens are shapes, so they need no font, and no text of the user's goes into it.

use crate::cli::failure::Failure;
use crate::{Board, Puzzle, Square};

pub const MAX_BOARDS: usize = 1000;

/// The drawing's unit is one square; this is its size on a screen.
const PIXELS_PER_SQUARE: usize = 24;

/// A crown with five points, its base, and a ball on each point.
const QUEEN: &str = r#"<g id="queen"><path d="M.27 .72 .14 .33 .33 .54 .31 .24 .44 .51 .5 .2 .56 .51 .69 .24 .67 .54 .86 .33 .73 .72Z
M.25 .76H.75V.86H.25Z"/><circle cx=".14" cy=".31" r=".055"/><circle cx=".31" cy=".22" r=".055"/>
<circle cx=".5" cy=".18" r=".055"/><circle cx=".69" cy=".22" r=".055"/><circle cx=".86" cy=".31" r=".055"/></g>"#;

/// Around a board, for its coordinates and its number.
const MARGIN: usize = 2;

/// With no `boards` it shows the puzzle as it was posed, under the `note`.
pub fn sheet(puzzle: &Puzzle, boards: &[Board], note: &str) -> Result<String, Failure> {
    if boards.len() > MAX_BOARDS {
        return Err(Failure::Usage(format!(
            "there are more than {MAX_BOARDS} solutions, too many to draw; add --limit {MAX_BOARDS} or less"
        )));
    }
    let solved = |(board, number): (&Board, usize)| {
        let queens = board.columns().iter().enumerate().map(|(row, &column)| Square { row, column: column.into() });
        (if boards.len() > 1 { number.to_string() } else { String::new() }, queens.collect::<Vec<_>>())
    };
    let mut drawings: Vec<_> = boards.iter().zip(1..).map(solved).collect();
    drawings.extend(boards.is_empty().then(|| (note.into(), puzzle.queens().collect())));

    let across = (1..).find(|across| across * across >= drawings.len()).unwrap_or(1);
    let (pitch, down) = (puzzle.size() + MARGIN, drawings.len().div_ceil(across));
    // Even the smallest sheet has room for the note.
    let (width, height) = ((across * pitch + 1).max(6), down * pitch + 1);
    let draw = |(nth, (title, queens)): (usize, &(String, Vec<Square>))| {
        let (x, y) = (1 + nth % across * pitch, 1 + nth / across * pitch);
        format!(
            "<g transform=\"translate({x}.3 {y}.4)\"><use xlink:href=\"#board\"/>{}{}</g>\n",
            text((0.0, -0.3), r#"font-size="14" font-weight="bold""#, title),
            queens.iter().map(|&square| queen(square, puzzle)).collect::<String>()
        )
    };
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\">\n<defs>\n{QUEEN}\n{}\n</defs>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
        width * PIXELS_PER_SQUARE,
        height * PIXELS_PER_SQUARE,
        empty_board(puzzle),
        drawings.iter().enumerate().map(draw).collect::<String>(),
    ))
}

/// Text is set in pixels, as viewers round or refuse a font that is smaller than one unit.
fn text((x, y): (f64, f64), style: &str, text: impl std::fmt::Display) -> String {
    format!(
        "<text transform=\"translate({x:.2} {y:.2}) scale({:.4})\" {style}>{text}</text>",
        1.0 / PIXELS_PER_SQUARE as f64
    )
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
    // They count as --queen does: rows on the left, and columns below.
    let coordinates = (0..size).flat_map(|line| {
        let places = [(-0.4, line as f64 + 0.65), (line as f64 + 0.5, size as f64 + 0.55)];
        places.map(|at| text(at, r##"font-size="10" fill="#543" text-anchor="middle""##, line))
    });
    // The frame comes after the squares, which would cover its inner half.
    format!(
        "<g id=\"board\"><rect width=\"{size}\" height=\"{size}\" fill=\"#f0d9b5\"/>\
         <path fill=\"#b58863\" d=\"{}\"/><path stroke=\"#543\" stroke-width=\".08\" d=\"{}\"/>\
         <rect width=\"{size}\" height=\"{size}\" fill=\"none\" stroke=\"#543\" stroke-width=\".08\"/>{}</g>",
        dark.collect::<String>(),
        crosses.collect::<String>(),
        coordinates.collect::<String>(),
    )
}
