//! The four lattices of a board, and the sets of rows and columns that queens take on them.

use crate::Puzzle;
use crate::puzzle::Squares;
use std::cmp::Reverse;

/// The most rows or columns that a lattice has.
pub const MAX_SIDE: usize = Puzzle::MAX_SIZE / 2;

/// The even or the odd lines of a board, as rows or as columns. Its line `i` is the board's `2i + parity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    size: usize,
    parity: usize,
}

/// Some lines of an [`Axis`]: bit `i` is line `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lines(pub u16);

impl Lines {
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn contains(self, line: usize) -> bool {
        self.0 >> line & 1 == 1
    }

    pub fn without(self, line: usize) -> Self {
        Self(self.0 & !(1 << line))
    }

    /// Every two of the lines, the lower number first.
    pub fn pairs(self) -> impl Iterator<Item = [usize; 2]> {
        self.iter().flat_map(move |one| self.iter().filter(move |&other| other > one).map(move |other| [one, other]))
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        crate::bits::ones(self.0.into())
    }
}

impl FromIterator<usize> for Lines {
    fn from_iter<I: IntoIterator<Item = usize>>(lines: I) -> Self {
        Self(lines.into_iter().fold(0, |bits, line| bits | 1 << line))
    }
}

impl Axis {
    pub fn even(size: usize) -> Self {
        Self { size, parity: 0 }
    }

    pub fn odd(size: usize) -> Self {
        Self { size, parity: 1 }
    }

    pub fn len(self) -> usize {
        (self.size + 1 - self.parity) / 2
    }

    pub fn on_board(self, line: usize) -> usize {
        2 * line + self.parity
    }

    pub fn all(self) -> Lines {
        // An axis has at most 16 lines.
        Lines(crate::bits::lowest(self.len()) as u16)
    }

    pub fn complement(self, lines: Lines) -> Lines {
        Lines(self.all().0 ^ lines.0)
    }

    pub fn reverse(self, lines: Lines) -> Lines {
        lines.iter().map(|line| self.len() - 1 - line).collect()
    }

    /// Twice the distance of a line from the middle of the board.
    fn offset(self, line: usize) -> usize {
        (2 * self.on_board(line) + 1).abs_diff(self.size)
    }

    /// The sum of the squared offsets.
    pub fn spread(self, lines: Lines) -> usize {
        lines.iter().map(|line| self.offset(line).pow(2)).sum()
    }

    /// All lines, from the middle of the board outwards.
    pub fn middle_first(self) -> Vec<usize> {
        let mut lines: Vec<_> = (0..self.len()).collect();
        lines.sort_by_key(|&line| (self.offset(line), Reverse(line)));
        lines
    }
}

/// The squares whose row is on one axis and whose column is on another: a quarter of the board.
#[derive(Clone, Debug)]
pub struct Lattice {
    pub rows: Axis,
    pub columns: Axis,
    /// For each row, the columns where the puzzle allows a queen.
    allowed: [Lines; MAX_SIDE],
    middle_first: Vec<usize>,
}

impl Lattice {
    pub fn new(open: &Squares, rows: Axis, columns: Axis) -> Self {
        let mut allowed = [Lines::default(); MAX_SIDE];
        for (row, allowed) in allowed.iter_mut().enumerate().take(rows.len()) {
            let is_open = |&column: &usize| open.contains(rows.on_board(row), columns.on_board(column));
            *allowed = (0..columns.len()).filter(is_open).collect();
        }
        Self { rows, columns, allowed, middle_first: rows.middle_first() }
    }

    /// The n of the whole board.
    pub fn board_size(&self) -> usize {
        self.rows.size
    }

    pub fn allowed(&self, row: usize) -> Lines {
        self.allowed[row]
    }

    /// Whether a row has the only open square in its row of the board. Every solution then has a queen there.
    pub fn is_forced(&self, open: &Squares, row: usize) -> bool {
        self.allowed[row].len() == 1 && open.rows()[self.rows.on_board(row)].count_ones() == 1
    }

    /// The order in which queens go on `rows`. Middle rows come first, as their queens attack the most.
    pub fn placing_order(&self, rows: Lines) -> Vec<usize> {
        self.middle_first.iter().copied().filter(|&row| rows.contains(row)).collect()
    }

    /// A colour has at most this many diagonals in each direction.
    pub fn diagonals_each_way(&self) -> usize {
        self.rows.size
    }

    pub fn diagonals(&self, row: usize, column: usize) -> Diagonals {
        let (row, column) = (self.rows.on_board(row), self.columns.on_board(column));
        // Both numbers are below the size of the board.
        Diagonals { rising: ((row + column) / 2) as u8, falling: ((column + self.rows.size - 1 - row) / 2) as u8 }
    }
}

/// The two diagonals through a square. Both lattices of a colour number their diagonals alike,
/// and along a row both numbers grow by one with each column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagonals {
    pub rising: u8,
    pub falling: u8,
}
