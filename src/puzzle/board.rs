//! An answer: one solution.

use crate::{Error, Puzzle, Square};
use std::fmt;

/// A solution: n queens on an n×n board, none attacking another. Boards of one size order lexicographically.
///
/// ```
/// use nqueens::Board;
///
/// let board = Board::new(&[1, 3, 0, 2])?;
/// assert_eq!(board.rows().collect::<Vec<_>>(), [".Q..", "...Q", "Q...", "..Q."]);
/// assert!(Board::new(&[0, 1, 2, 3]).is_err());
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board {
    size: u8,
    /// Zero past `size`.
    columns: [u8; Puzzle::MAX_SIZE],
}

impl Board {
    /// The board with these columns for its rows, from the top.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`], [`Error::OffBoard`] or [`Error::Attack`], unless it is a solution.
    pub fn new(columns: &[u8]) -> Result<Self, Error> {
        let size = Puzzle::new(columns.len())?.size();
        let queens = columns.iter().map(|&column| usize::from(column)).enumerate().map(Square::from);
        if let Some(square) = queens.clone().find(|queen| queen.column >= size) {
            return Err(Error::OffBoard { square, size });
        }
        let taken = queens.clone().fold([0u64; 3], |[columns, rising, falling], Square { row, column }| {
            [columns | 1 << column, rising | 1 << (row + column), falling | 1 << (size + row - column)]
        });
        let peaceful = taken.iter().all(|lines| lines.count_ones() as usize == size);
        if !peaceful && let Some((first, second)) = Square::first_attack(queens) {
            return Err(Error::Attack(first, second));
        }
        let mut padded = [0; Puzzle::MAX_SIZE];
        padded[..size].copy_from_slice(columns);
        Ok(Self::found(size, padded))
    }

    /// A board that a search found, and that needs no check.
    pub(crate) fn found(size: usize, columns: [u8; Puzzle::MAX_SIZE]) -> Self {
        // A size is at most 32.
        Self { size: size as u8, columns }
    }

    /// The n of this n×n board.
    pub fn size(&self) -> usize {
        self.size.into()
    }

    /// The column of the queen in each row, counting from 0.
    pub fn columns(&self) -> &[u8] {
        &self.columns[..self.size()]
    }

    /// Each row as `Q` and `.`.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'static str> {
        const QUEEN_AMID_DOTS: &str = "...............................Q...............................";
        let size = self.size();
        self.columns().iter().map(move |&column| &QUEEN_AMID_DOTS[Puzzle::MAX_SIZE - 1 - usize::from(column)..][..size])
    }

    /// The eight rotations and reflections of this board, itself first. Those of a symmetric board repeat.
    ///
    /// ```
    /// let board = nqueens::Board::new(&[0, 2, 4, 1, 3])?;
    /// assert!(board.images().iter().any(|image| image.columns() == [4, 2, 0, 3, 1]));
    /// assert_eq!(board.images().into_iter().min(), Some(board));
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn images(&self) -> [Self; 8] {
        let transposed = self.transposed();
        std::array::from_fn(|nth| {
            let mut image = if nth & 4 == 0 { *self } else { transposed };
            let columns = &mut image.columns[..self.size()];
            if nth & 2 != 0 {
                columns.reverse();
            }
            if nth & 1 != 0 {
                columns.iter_mut().for_each(|column| *column = self.size - 1 - *column);
            }
            image
        })
    }

    /// Whether no rotation or reflection of this board comes before it. It mostly ends after one column, which makes
    /// it far quicker than [`Self::images`].
    pub(crate) fn is_first_of_its_orbit(&self) -> bool {
        let last = self.size.saturating_sub(1);
        [*self, self.transposed()].iter().all(|image| {
            let (own, rows) = (self.columns().iter().copied(), image.columns().iter().copied());
            own.clone().le(rows.clone())
                && own.clone().le(rows.clone().rev())
                && own.clone().le(rows.clone().map(|column| last - column))
                && own.le(rows.rev().map(|column| last - column))
        })
    }

    /// The columns, and zero for each row past the size.
    pub(crate) fn padded_columns(&self) -> [u8; Puzzle::MAX_SIZE] {
        self.columns
    }

    pub(crate) fn transposed(&self) -> Self {
        let mut columns = [0; Puzzle::MAX_SIZE];
        for (row, &column) in (0..).zip(self.columns()) {
            columns[usize::from(column)] = row;
        }
        Self { columns, ..*self }
    }
}

/// The rows, each followed by a newline.
impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().try_for_each(|row| writeln!(formatter, "{row}"))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Board").field(&self.columns()).finish()
    }
}
