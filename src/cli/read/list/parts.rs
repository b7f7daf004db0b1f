//! Solutions that come in parts, and maybe over several lines: the rows of a grid, and lists of squares.

use super::{Fault, Form, Item, NO_COLUMN};
use crate::Puzzle;

#[derive(Clone, Copy)]
pub struct Row {
    pub width: usize,
    pub queen: Option<char>,
    pub column: i64,
}

impl Row {
    /// A mark that is known to be a queen comes first, so that three queens and one dot are no good row.
    pub fn of(marks: &str) -> Self {
        let with = |queen: char| {
            let add = |(width, queens): (usize, u64), mark| (width + 1, queens << 1 | u64::from(mark == queen));
            let (width, queens) = marks.chars().fold((0, 0), add);
            let column =
                if queens.is_power_of_two() { width as i64 - 1 - i64::from(queens.ilog2()) } else { NO_COLUMN };
            Self { width, queen: (queens > 0).then_some(queen), column }
        };
        let known = ['Q', 'q', '1'].into_iter().map(with).find(|row| row.queen.is_some());
        known.unwrap_or_else(|| {
            let mut once = marks.chars().take(Puzzle::MAX_SIZE).map(with).filter(|row| row.column != NO_COLUMN);
            once.next().filter(|_| once.next().is_none()).unwrap_or_else(|| with('Q'))
        })
    }
}

/// The solution under way. Each one that is whole goes to `visit`.
pub struct Parts<'a> {
    pub visit: &'a mut dyn FnMut(Item) -> Result<(), Fault>,
    pub rows: Vec<Row>,
    /// Rows and columns as they are written. A row below [`NO_COLUMN`] counts back from the end, as a rank does.
    pub squares: Vec<[i64; 2]>,
    /// The number and the words of the first line.
    pub start: (usize, String),
    pub is_spread: bool,
}

impl Parts<'_> {
    pub fn add_row(&mut self, row: Row, item: &Item) -> Result<(), Fault> {
        let fits = |first: &Row| {
            first.width == row.width && first.queen.zip(row.queen).is_none_or(|(one, other)| one == other)
        };
        if row.width > Puzzle::MAX_SIZE {
            return Err(Fault::too_large(item.line, row.width));
        } else if !self.rows.first().is_some_and(fits) {
            self.begin(item)?;
        }
        self.rows.push(row);
        if self.rows.len() < row.width {
            return Ok(());
        }
        let queen = self.rows.iter().find_map(|row| row.queen);
        let columns = Vec::from_iter(self.rows.drain(..).map(|row| row.column));
        self.emit(Form::Grid, &columns, queen)
    }

    pub fn add_square(&mut self, square: [i64; 2], item: &Item) -> Result<(), Fault> {
        if self.squares.is_empty() || item.words != self.start.1 {
            self.begin(item)?;
        }
        self.squares.push(square);
        self.is_spread = item.line != self.start.0;
        // An endless list must not be gathered.
        if self.squares.len() > 2 * Puzzle::MAX_SIZE { self.end() } else { Ok(()) }
    }

    /// Ends the solution under way. A grid is not under way once it has all its rows.
    pub fn end(&mut self) -> Result<(), Fault> {
        // Lines such as `#---` that make no grid are comments after all.
        if self.rows.iter().all(|row| (row.queen, row.column) == (Some('#'), 0)) {
            self.rows.clear();
        }
        let Some(Row { width, .. }) = self.rows.first() else { return self.end_squares() };
        Err(Fault::unclear(self.start.0, format!("this has only {} of the {width} rows of a grid", self.rows.len())))
    }

    pub fn end_squares(&mut self) -> Result<(), Fault> {
        if self.squares.is_empty() {
            return Ok(());
        }
        let (size, base) = (self.squares.len() as i64, i64::from(!self.squares.as_flattened().contains(&0)));
        let mut columns = vec![NO_COLUMN; self.squares.len()];
        for [row, column] in self.squares.drain(..) {
            let row = usize::try_from(if row < NO_COLUMN { size + 1 + row } else { row - base });
            row.ok().and_then(|row| columns.get_mut(row)).into_iter().for_each(|slot| *slot = column);
        }
        self.emit(Form::Squares, &columns, None)
    }

    fn begin(&mut self, item: &Item) -> Result<(), Fault> {
        self.end().map(|()| self.start = (item.line, item.words.into()))
    }

    fn emit(&mut self, form: Form, numbers: &[i64], queen: Option<char>) -> Result<(), Fault> {
        (self.visit)(Item {
            form: Some(form),
            numbers,
            queen,
            words: &self.start.1,
            line: self.start.0,
            is_spread: self.is_spread,
            ..Item::default()
        })
    }
}
