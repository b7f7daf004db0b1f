//! From the rows of a grid to its columns. The queen is the mark that stands once in each row.

use super::Fault;
use super::entries::{Form, List};
use crate::read::notation::{BLANK, QUEEN};
use crate::write::figures::plural;
use nqueens::{Error, Puzzle, Square};

/// The grid under way.
#[derive(Default)]
pub struct Rows {
    marks: Vec<char>,
    /// The line of each row.
    lines: Vec<usize>,
    /// Whether a blank line followed the first row, so that one may follow each.
    is_double_spaced: bool,
    /// The queen of the grid before it, and that grid's first row.
    last: Option<(char, Vec<char>)>,
    /// The last rule outside a grid, and how many times it has come since a row.
    rule: (Vec<char>, usize),
}

impl Rows {
    pub fn add(&mut self, row: impl Iterator<Item = char>, line: usize, list: &mut List) -> Result<(), Fault> {
        let before = self.marks.len();
        self.rule.1 = 0;
        self.marks.extend(row);
        let (width, rows) = (self.marks.len() - before, self.lines.len());
        if rows == 0 && self.is_whole_grid(list.size) {
            self.lines.resize(width.isqrt(), line);
        } else if rows * width == before && width <= Puzzle::MAX_SIZE {
            self.lines.push(line);
        } else {
            let problem = match before.checked_div(rows) {
                Some(above) => format!("this row has {}, but the one above has {above}", plural(width, "square")),
                None => Error::TooLarge(width).to_string(),
            };
            return Err(list.misshapen(Form::Grid, line, problem));
        }
        if self.marks.len() == self.lines.len().pow(2) { self.complete(list) } else { Ok(()) }
    }

    /// Whether the first row is n rows, run together.
    fn is_whole_grid(&self, size: Option<usize>) -> bool {
        let (len, side) = (self.marks.len(), self.marks.len().isqrt());
        let has_as_many = |&mark: &char| self.marks.iter().filter(|&&it| it == mark).count() == side;
        side * side == len
            && side > 1
            && size.map_or_else(|| side > 3 && self.marks.iter().any(has_as_many), |size| size == side)
    }

    /// One mark over and over is a row, and no rule, if it is as wide as a row and has a mark that rows have.
    pub fn add_rule(&mut self, marks: Vec<char>, line: usize, list: &mut List) -> Result<(), Fault> {
        let is_like = |row: &[char]| row.len() == marks.len() && row.contains(&marks[0]);
        if let Some(width) = self.marks.len().checked_div(self.lines.len()) {
            // A tall frame has blank lines between its rows.
            let is_row = is_like(&self.marks[..width]) && marks[0] != BLANK;
            return if is_row { self.add(marks.into_iter(), line, list) } else { Ok(()) };
        } else if marks.is_empty() {
            return Ok(());
        }
        self.rule = (marks.clone(), if self.rule.0 == marks { self.rule.1 + 1 } else { 1 });
        let is_square = self.rule.1 == marks.len() && list.is_empty();
        if is_square || self.last.as_ref().is_some_and(|(_, row)| is_like(row)) {
            let text = String::from_iter(marks).replace(BLANK, "| ");
            return Err(Fault::unclear(line, &text, "this may be a rule, or a row without a queen"));
        }
        Ok(())
    }

    /// Whether these have the width and the marks of the last grid, even if they look like a word.
    pub fn are_like_last(&self, marks: impl Iterator<Item = char> + Clone) -> bool {
        self.last
            .as_ref()
            .is_some_and(|(_, row)| marks.clone().count() == row.len() && marks.clone().all(|it| row.contains(&it)))
    }

    /// The marks of `text`, if it is a row like those of the last grid: one queen, the same mark on every other square,
    /// and either no spaces or one between each two.
    pub fn plain_row<'a>(&self, text: &'a [u8]) -> Option<impl Iterator<Item = char> + use<'a>> {
        let (queen, last) = self.last.as_ref()?;
        let empty = last.iter().find(|&mark| mark != queen && *mark != BLANK)?;
        let count = |mark: char| text.iter().filter(|&&byte| byte.is_ascii() && char::from(byte) == mark).count();
        let is_spaced = text.len() == 2 * last.len() - 1 && text.iter().skip(1).step_by(2).all(|&byte| byte == b' ');
        let is_plain = (text.len() == last.len() || is_spaced) && count(*queen) == 1 && count(*empty) == last.len() - 1;
        is_plain.then(|| text.iter().step_by(1 + usize::from(is_spaced)).map(|&byte| char::from(byte)))
    }

    pub fn takes_blank_line(&mut self) -> bool {
        self.is_double_spaced |= self.lines.len() == 1;
        self.is_double_spaced
    }

    /// Fails if a grid is under way, as that lacks rows.
    pub fn end(&mut self, list: &mut List) -> Result<(), Fault> {
        let Some(&line) = self.lines.first() else { return Ok(()) };
        let (rows, width) = (plural(self.lines.len(), "row"), self.marks.len() / self.lines.len());
        Err(list.misshapen(Form::Grid, line, format!("this grid has {rows} of {}", plural(width, "square"))))
    }

    fn complete(&mut self, list: &mut List) -> Result<(), Fault> {
        let (size, line) = (self.lines.len(), self.lines[0]);
        if size > Puzzle::MAX_SIZE {
            return Err(list.misshapen(Form::Grid, line, Error::TooLarge(size)));
        }
        let once_in_each_row =
            |&mark: &char| self.marks.chunks(size).all(|row| row.iter().filter(|&&it| it == mark).count() == 1);
        // A mark that is known to be a queen comes first, so that three queens and one dot in each row do not pass.
        let known = [QUEEN].into_iter().chain(self.last.as_ref().map(|&(queen, _)| queen)).chain(['1']);
        let mut candidates = known
            .filter(|mark| self.marks.contains(mark))
            .chain(self.marks[..size].iter().copied().filter(once_in_each_row));
        let queen = candidates
            .next()
            .ok_or_else(|| list.misshapen(Form::Grid, line, "no mark stands once in each row of this grid"))?;
        if queen == '1' && size > 2 && list.is_empty() && once_in_each_row(&'0') {
            return Err(Fault::new(false, line, "the queens of this grid may be its zeros, but 1 is read as a queen"));
        }

        let mut columns = [0; Puzzle::MAX_SIZE];
        for (row, (marks, &line)) in self.marks.chunks(size).zip(&self.lines).enumerate() {
            // A mask has no branch on where the queen is.
            let queens = marks.iter().rev().fold(0u64, |queens, &mark| queens << 1 | u64::from(mark == queen));
            let square = |queens: u64| Square { row, column: queens.trailing_zeros() as usize };
            match (queens, queens & queens.wrapping_sub(1)) {
                (0, _) => return Err(list.wrong(size, line, "this row has no queen")),
                (only, 0) => columns[row] = square(only).column as u8,
                (first, second) => return Err(list.wrong(size, line, Error::Attack(square(first), square(second)))),
            }
        }
        (self.last, self.is_double_spaced) = (Some((queen, self.marks[..size].into())), false);
        self.marks.clear();
        self.lines.clear();
        list.add(Form::Grid, 0, &columns[..size], line)
    }
}
