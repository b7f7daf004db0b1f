//! The question: a board size, with any queens already placed and any squares blocked.

mod board;
mod squares;
mod text;

pub use board::Board;
pub(crate) use squares::Squares;

use crate::Error;
use std::fmt;
use std::str::FromStr;

/// A square of a board. Rows and columns count from 0, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Square {
    /// The row.
    pub row: usize,
    /// The column.
    pub column: usize,
}

impl Square {
    /// The first two of `queens` that share a row, a column or a diagonal.
    pub(crate) fn first_attack(queens: impl Iterator<Item = Self> + Clone) -> Option<(Self, Self)> {
        queens.clone().enumerate().find_map(|(earlier, second)| {
            queens.clone().take(earlier).find(|first| first.attacks(second)).map(|first| (first, second))
        })
    }

    fn attacks(self, other: Self) -> bool {
        let (rows, columns) = (self.row.abs_diff(other.row), self.column.abs_diff(other.column));
        rows == 0 || columns == 0 || rows == columns
    }
}

impl From<(usize, usize)> for Square {
    fn from((row, column): (usize, usize)) -> Self {
        Self { row, column }
    }
}

/// From `row,column`.
impl FromStr for Square {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers =
            text.split_once(',').and_then(|(row, column)| row.trim().parse().ok().zip(column.trim().parse().ok()));
        numbers.map(Self::from).ok_or(Error::Square)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{}", self.row, self.column)
    }
}

/// An n×n board to complete to n queens.
///
/// ```
/// use nqueens::{Counter, Puzzle};
///
/// let nauck = Puzzle::new(8)?.with_queen((3, 3))?.with_queen((4, 1))?;
/// assert_eq!(Counter::new(nauck).run()?.solutions, 2);
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Puzzle {
    queens: Squares,
    blocked: Squares,
}

impl Puzzle {
    /// The largest n.
    pub const MAX_SIZE: usize = 32;

    /// An empty board.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if `size` is above [`Self::MAX_SIZE`].
    pub fn new(size: usize) -> Result<Self, Error> {
        if size > Self::MAX_SIZE {
            return Err(Error::TooLarge(size));
        }
        Ok(Self { queens: Squares::none(size), blocked: Squares::none(size) })
    }

    /// Places a queen. Queens may attack each other; the puzzle then has no solution.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`], or [`Error::QueenOnBlock`] if the square is blocked.
    pub fn with_queen(mut self, square: impl Into<Square>) -> Result<Self, Error> {
        mark(square.into(), &mut self.queens, &self.blocked)?;
        Ok(self)
    }

    /// Keeps queens off a square; it does not stop their attacks.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`], or [`Error::QueenOnBlock`] if the square has a queen.
    pub fn with_block(mut self, square: impl Into<Square>) -> Result<Self, Error> {
        mark(square.into(), &mut self.blocked, &self.queens)?;
        Ok(self)
    }

    /// The n of this n×n board.
    pub fn size(&self) -> usize {
        self.queens.size()
    }

    /// The queens already placed, in reading order.
    pub fn queens(&self) -> impl Iterator<Item = Square> {
        self.queens.iter().map(Square::from)
    }

    /// The blocked squares, in reading order.
    pub fn blocked(&self) -> impl Iterator<Item = Square> {
        self.blocked.iter().map(Square::from)
    }

    /// Whether the board is empty: no queens and no blocked squares.
    pub fn is_plain(&self) -> bool {
        self.queens().chain(self.blocked()).next().is_none()
    }

    /// Two placed queens that attack each other, if there are any.
    pub fn attacking_queens(&self) -> Option<(Square, Square)> {
        Square::first_attack(self.queens().collect::<Vec<_>>().into_iter())
    }

    pub(crate) fn check_unique(&self, unique: bool) -> Result<(), Error> {
        if unique && !self.is_plain() { Err(Error::UniqueWithConstraints) } else { Ok(()) }
    }

    /// The squares that a solution may use. The engines see a puzzle only through this, so it is
    /// **frozen**: every task list depends on it.
    pub(crate) fn open_squares(&self) -> Squares {
        let open =
            self.queens().fold(self.blocked.complement(), |open, queen| open.after_queen(queen.row, queen.column));
        if self.is_plain() { open } else { open.pruned() }
    }
}

fn mark(square: Square, marked: &mut Squares, taken: &Squares) -> Result<(), Error> {
    if square.row.max(square.column) >= marked.size() {
        return Err(Error::OffBoard { square, size: marked.size() });
    }
    if taken.contains(square.row, square.column) {
        return Err(Error::QueenOnBlock(square));
    }
    marked.insert(square.row, square.column);
    Ok(())
}
