//! A list of solutions, as some program has printed it. docs/input.md has the rules.
//!
//! The input is cut into [`lines`], and [`gather`] turns those into items. The start of the input settles
//! one [`layout`]. Then the [`reader`] holds all of the input to that layout.

mod caption;
mod fault;
mod gather;
mod layout;
mod lines;
mod lone_numbers;
mod parts;
mod reader;
mod shortcut;

pub use fault::Fault;
pub use reader::{Entry, Reader};

/// The column of a row that has no queen, or more than one.
const NO_COLUMN: i64 = -1;

/// What may be a solution, or else a line of other text.
#[derive(Clone, Copy, Default)]
struct Item<'a> {
    /// `None` for other text.
    form: Option<Form>,
    /// The column of each row's queen, as it is written. For other text, the number that is all of its line.
    numbers: &'a [i64],
    /// The queen of a grid.
    queen: Option<char>,
    /// The letters and colons on the item's line, as in `solution:` for `Solution 17: 1 3 0 2`.
    words: &'a str,
    line: usize,
    /// Whether the item has squares from several lines, so that a stray pair of numbers may be among them.
    is_spread: bool,
    /// The item's line, unless the item is a grid or squares, which may have several.
    text: &'a str,
    tokens: &'a [crate::text::Token<'a>],
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// A row of marks for each row, as in .Q..
    Grid,
    /// The column of each row's queen, as in 1 3 0 2
    Columns,
    /// Columns with nothing between them, as in 2413
    Digits,
    /// Pairs of row and column, or chess squares, as in (0,1) or b4
    Squares,
}
