//! The solutions that were read. It takes them in any form, and stops at one that is wrong or repeated.

use super::Fault;
use crate::write::figures::plural;
use nqueens::{Board, Error, Puzzle, Square};
use std::fmt::Display;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Grid,
    Columns,
    Pairs,
    Chess,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Up to symmetry, it is the first of its class.
    pub board: Board,
    /// Where it starts.
    pub line: usize,
}

pub struct List {
    pub size: Option<usize>,
    is_size_given: bool,
    unique: bool,
    entries: Vec<Entry>,
    /// The form of the last solution, and whether its numbers counted from 0 or from 1.
    last: Option<(Form, usize)>,
    /// The number of the first list of columns, if each starts with its own.
    first_number: Option<usize>,
}

impl List {
    pub fn new(size: Option<usize>, unique: bool) -> Self {
        Self { size, is_size_given: size.is_some(), unique, entries: vec![], last: None, first_number: None }
    }

    /// In order, after [`Self::sort`].
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn form(&self) -> Option<Form> {
        self.last.map(|(form, _)| form)
    }

    pub fn is_solution(columns: &[usize]) -> bool {
        Self::new(None, false).add_unnumbered(columns, 0).is_ok()
    }

    /// Whether these could start a numbered list: 0 or 1, and then a solution.
    pub fn is_numbered_solution(numbers: &[usize]) -> bool {
        matches!(numbers, [0 | 1, rest @ ..] if rest.len() > 3 && Self::is_solution(rest))
    }

    /// The `numbers` are the columns of a solution, which may follow its number in the list.
    pub fn add_columns(&mut self, numbers: &[usize], line: usize) -> Result<(), Fault> {
        let [number, rest @ ..] = numbers else { return self.add_unnumbered(numbers, line) };
        let is_one_more = || self.size.map_or_else(|| !is_permutation(numbers), |size| size == rest.len());
        if self.is_empty() && *number <= 1 && rest.len() > 3 && is_permutation(rest) && is_one_more() {
            self.first_number = Some(*number);
        }
        if self.first_number.is_some_and(|first| *number == first + self.len()) {
            return self.add_unnumbered(rest, line);
        }
        self.add_unnumbered(numbers, line).map_err(|fault| {
            // The number 0 before columns from 1 looks like columns from 0. That shows on the first line or the second.
            if !self.is_size_given && *number == self.len() && !rest.contains(&0) && Self::is_numbered_solution(numbers)
            {
                Fault::new(false, line, "this may be a faulty solution, or a right one after its number; give --size")
            } else {
                fault
            }
        })
    }

    fn add_unnumbered(&mut self, columns: &[usize], line: usize) -> Result<(), Fault> {
        let base = self.settle(Form::Columns, columns.iter().copied(), columns.len(), line)?;
        let mut from_0 = [0; Puzzle::MAX_SIZE];
        from_0.iter_mut().zip(columns).for_each(|(to, column)| *to = (column - base) as u8);
        self.add(Form::Columns, base, &from_0[..columns.len()], line)
    }

    /// Pairs are a row and a column. Chess squares are a file from 0 and a rank from 1, which counts from the bottom.
    pub fn add_squares(&mut self, form: Form, squares: &[(usize, usize)], line: usize) -> Result<(), Fault> {
        let size = squares.len();
        let numbers = squares.iter().flat_map(|&(one, other)| [one + usize::from(form == Form::Chess), other]);
        let (base, mut columns) = (self.settle(form, numbers, size, line)?, vec![None; size]);
        for &(one, other) in squares {
            let (row, column) = if form == Form::Chess { (size - other, one) } else { (one - base, other - base) };
            if let Some(taken) = columns[row].replace(column) {
                return Err(self.attack(
                    size,
                    line,
                    Error::Attack(Square { row, column: taken }, Square { row, column }),
                ));
            }
        }
        let columns: Vec<_> = columns.into_iter().flatten().map(|column| column as u8).collect();
        self.add(form, base, &columns, line)
    }

    /// Whether the `numbers` of so many `queens` count from 0 or from 1. Fails unless they are all on the board.
    fn settle(
        &self,
        form: Form,
        numbers: impl Iterator<Item = usize> + Clone,
        queens: usize,
        line: usize,
    ) -> Result<usize, Fault> {
        let (lowest, highest) = (numbers.clone().min().unwrap_or(0), numbers.max().unwrap_or(0));
        let base = self.last.filter(|&(last, _)| last == form).map_or(lowest.min(1), |(_, base)| base);
        let is_on_board = queens == 0 || lowest >= base && highest < queens + base;
        // Numbers that reach only half as far are more likely several solutions, or pairs that were run together.
        if queens <= Puzzle::MAX_SIZE && is_on_board && (self.size == Some(queens) || 2 * (highest + 1 - base) > queens)
        {
            return Ok(base);
        }
        let stray = if lowest < base { lowest } else { highest };
        Err(match self.size {
            Some(size) if size != queens => self.misshapen(form, line, other_size(queens, size)),
            Some(size) if stray < 2 * size => {
                self.wrong(size, line, format!("{stray} is off the board, counting from {base}"))
            }
            _ => self.misshapen(form, line, format!("these numbers do not fit a board of {}", plural(queens, "queen"))),
        })
    }

    /// The `columns` count from 0, though they were written in `form` and from `base`.
    pub fn add(&mut self, form: Form, base: usize, columns: &[u8], line: usize) -> Result<(), Fault> {
        let size = *self.size.get_or_insert(columns.len());
        if columns.len() != size {
            return Err(self.wrong(columns.len().min(size), line, other_size(columns.len(), size)));
        }
        let board = Board::new(columns).map_err(|error| self.attack(size, line, error))?;
        let board = if self.unique { board.images().into_iter().min().unwrap_or(board) } else { board };
        self.entries.push(Entry { board, line });
        self.last = Some((form, base));
        // Looking at each doubling finds a repeat soon, and needs no memory beside the list.
        if self.len().is_power_of_two() { self.sort() } else { Ok(()) }
    }

    /// Fails if a solution is repeated.
    pub fn sort(&mut self) -> Result<(), Fault> {
        self.entries.sort_unstable();
        let repeats = self.entries.array_windows().filter(|[one, next]| one.board == next.board);
        let Some([first, again]) = repeats.min_by_key(|[_, again]| again.line) else { return Ok(()) };
        let images = if self.unique { ", or a rotation or reflection of it" } else { "" };
        Err(self.wrong(
            first.board.size(),
            again.line,
            format!("this repeats the solution on line {}{images}", first.line),
        ))
    }

    fn attack(&self, size: usize, line: usize, error: Error) -> Fault {
        self.wrong(size, line, format!("{error} (row,column, from 0 at the top left)"))
    }

    /// For what has the shape of a solution of this size. A board of one or two squares is more often a misreading.
    pub fn wrong(&self, size: usize, line: usize, problem: impl Display) -> Fault {
        Fault::new(size > 2 || self.is_size_given && self.size == Some(size), line, problem)
    }

    /// For what lacks that shape. It counts as understood only after a solution in the same form.
    pub fn misshapen(&self, form: Form, line: usize, problem: impl Display) -> Fault {
        Fault::new(self.form() == Some(form), line, problem)
    }
}

fn other_size(queens: usize, size: usize) -> String {
    format!("this solution has {}, but n is {size}", plural(queens, "queen"))
}

/// Of the numbers from 0, or of those from 1.
pub fn is_permutation(numbers: &[usize]) -> bool {
    let base = usize::from(!numbers.contains(&0));
    numbers.len() <= Puzzle::MAX_SIZE && (base..base + numbers.len()).all(|number| numbers.contains(&number))
}
