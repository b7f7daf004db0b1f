//! Puzzles and boards as text: a line for each row, with `Q` for a queen, `.` for an empty square and `x` for a
//! blocked one.

use crate::{Board, Error, Puzzle, Square, text};
use std::fmt::{self, Write};
use std::str::FromStr;

/// Rows of `Q`, `.` and `x`, each followed by a newline.
impl fmt::Display for Puzzle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in 0..self.size() {
            for column in 0..self.size() {
                let (is_queen, is_blocked) = (self.queens.contains(row, column), self.blocked.contains(row, column));
                formatter.write_char(if is_queen {
                    'Q'
                } else if is_blocked {
                    'x'
                } else {
                    '.'
                })?;
            }
            formatter.write_char('\n')?;
        }
        Ok(())
    }
}

/// From rows of `Q`, `.` and `x`, with any white space between the rows.
///
/// ```
/// let puzzle: nqueens::Puzzle = ".Q..  ....  ....  x...".parse()?;
/// assert_eq!(puzzle.to_string(), ".Q..\n....\n....\nx...\n");
/// # Ok::<(), nqueens::Error>(())
/// ```
impl FromStr for Puzzle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text::plain(text);
        text::puzzle(&Vec::from_iter(text.lines().flat_map(|line| text::rows(&text::tokens(line)))))
    }
}

/// From rows of `Q` and `.`, as for a [`Puzzle`]. They must be a solution.
///
/// ```
/// let board: nqueens::Board = ".Q..\n...Q\nQ...\n..Q.\n".parse()?;
/// assert_eq!(board.columns(), [1, 3, 0, 2]);
/// # Ok::<(), nqueens::Error>(())
/// ```
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let puzzle: Puzzle = text.parse()?;
        if let Some((first, second)) = puzzle.attacking_queens() {
            return Err(Error::Attack(first, second));
        }
        let queen_in = |row| puzzle.queens().find(|queen| queen.row == row).ok_or(Error::NoQueen(row));
        // A column is below 32.
        let columns = (0..puzzle.size()).map(|row| queen_in(row).map(|Square { column, .. }| column as u8));
        Self::new(&columns.collect::<Result<Vec<_>, _>>()?)
    }
}
