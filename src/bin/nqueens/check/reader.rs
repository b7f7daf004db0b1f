//! Assembles the pieces of a list into boards, and stops at the first that is no solution.
//!
//! A solution is either numbers, up to the end of their line or bracket, or as many rows as a row has squares.

use super::lexer::{self, Token};
use crate::input;
use crate::status::plural;
use nqueens::{Board, Error, Puzzle, Square};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub board: Board,
    /// Where it starts.
    pub line: usize,
}

#[derive(Default)]
pub struct List {
    pub entries: Vec<Entry>,
    pub size: Option<usize>,
    /// The lines that start with words.
    pub captions: Vec<usize>,
}

#[derive(Default)]
pub struct Reader {
    list: List,
    line: usize,
    open_brackets: usize,
    just_opened: bool,
    /// The solution under way: its first line, the columns of its queens, and whether they came as rows.
    start: usize,
    columns: Vec<u8>,
    as_rows: bool,
    /// A row that comes a square at a time, as in `. Q . .`.
    spaced_row: String,
    /// Whether a blank line followed the first row, so that one follows each.
    double_spaced: bool,
    /// If so, a line of dashes is a row without a queen, not a rule between boards.
    dashes_are_squares: bool,
}

impl Reader {
    pub fn new(size: Option<usize>) -> Self {
        Self { list: List { size, ..List::default() }, ..Self::default() }
    }

    pub fn line(&mut self, text: &str) -> Result<(), String> {
        self.line += 1;
        let after_caption = lexer::after_caption(text).filter(|_| self.columns.is_empty());
        self.list.captions.extend(after_caption.map(|_| self.line));
        let mut is_blank = true;
        for token in lexer::tokens(after_caption.unwrap_or(text)) {
            self.token(token)?;
            (is_blank, self.just_opened) = (false, token == Token::Open);
        }
        // Within brackets, lines mean nothing.
        if self.open_brackets > 0 { Ok(()) } else { self.end_line(is_blank) }
    }

    fn end_line(&mut self, is_blank: bool) -> Result<(), String> {
        self.end_spaced_row()?;
        self.double_spaced |= is_blank && self.columns.len() == 1;
        if is_blank && self.list.size == Some(0) && self.list.entries.is_empty() {
            self.add_empty_board()
        } else if !self.as_rows || (is_blank && !self.double_spaced) {
            self.end_solution()
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self) -> Result<List, String> {
        if self.open_brackets > 0 {
            return Err(self.here("the input ends before its last bracket closes; was it cut short?"));
        }
        self.end_solution()?;
        Ok(self.list)
    }

    fn token(&mut self, token: Token) -> Result<(), String> {
        match token {
            Token::Open => self.open_brackets += 1,
            Token::Close => {
                self.open_brackets =
                    self.open_brackets.checked_sub(1).ok_or_else(|| self.here("this bracket closes nothing"))?;
                if self.just_opened && self.open_brackets > 0 {
                    self.add_empty_board()?;
                } else if !self.end_spaced_row()? {
                    self.end_solution()?;
                }
            }
            Token::Squares(square) if square.len() == 1 => self.spaced_row.push_str(square),
            Token::Squares(row) if self.spaced_row.is_empty() => self.add_row(row)?,
            Token::Digits(digits) if self.spaced_row.is_empty() => {
                let too_large =
                    |_| self.here(format!("{digits} is no column; put spaces or commas between the columns"));
                self.add_queen(digits.parse().map_err(too_large)?, false)?;
            }
            Token::Digits(_) if self.spaced_row == "-" => return Err(self.here("a column cannot be negative")),
            Token::Squares(_) | Token::Digits(_) => return Err(self.here(MIXED)),
            Token::Unknown(character) => {
                let problem = input::unknown_character(character);
                return Err(self.here(format!("{problem}; write rows of Q and . or columns counting from 0")));
            }
        }
        Ok(())
    }

    /// Whether there was such a row.
    fn end_spaced_row(&mut self) -> Result<bool, String> {
        let row = std::mem::take(&mut self.spaced_row);
        if row.is_empty() { Ok(false) } else { self.add_row(&row).map(|()| true) }
    }

    fn add_row(&mut self, row: &str) -> Result<(), String> {
        let is_rule = row.len() > 2 && row.bytes().all(|byte| byte == b'-');
        if is_rule && self.columns.is_empty() && !self.dashes_are_squares {
            return Ok(());
        }
        self.dashes_are_squares |= row.as_bytes().contains(&b'-');
        self.expect_size(row.len(), "this row has", "square")?;
        let mut queens = row.bytes().enumerate().filter(|(_, byte)| byte.eq_ignore_ascii_case(&b'Q'));
        let mut queen = || queens.next().map(|(column, _)| Square { row: self.columns.len(), column });
        match (queen(), queen()) {
            (None, _) => return Err(self.here("this row has no queen")),
            (Some(first), Some(second)) => return Err(self.here(Error::Attack(first, second))),
            (Some(only), None) => self.add_queen(only.column as u8, true)?,
        }
        if self.columns.len() == row.len() { self.end_solution() } else { Ok(()) }
    }

    fn add_queen(&mut self, column: u8, as_row: bool) -> Result<(), String> {
        if self.columns.is_empty() {
            (self.start, self.as_rows, self.double_spaced) = (self.line, as_row, false);
        }
        self.columns.push(column);
        if self.as_rows == as_row { Ok(()) } else { Err(self.here(MIXED)) }
    }

    fn add_empty_board(&mut self) -> Result<(), String> {
        self.start = self.line;
        self.add_board()
    }

    fn end_solution(&mut self) -> Result<(), String> {
        if self.columns.is_empty() { Ok(()) } else { self.add_board() }
    }

    fn add_board(&mut self) -> Result<(), String> {
        let (line, size) = (self.start, self.columns.len());
        let last_line = std::mem::replace(&mut self.line, line);
        self.expect_size(size, "this solution has", if self.as_rows { "row" } else { "column" })?;
        let is_one_based = !self.columns.contains(&0) && self.columns.iter().max() == Some(&(size as u8));
        let board = Board::new(&self.columns).map_err(|error| match error {
            _ if is_one_based => {
                self.here("these columns count from 1; subtract 1 from each, so that they count from 0")
            }
            Error::Attack(..) => self.here(format!("{error} (row,column, from 0)")),
            _ => self.here(error),
        })?;
        self.list.entries.push(Entry { board, line });
        self.columns.clear();
        (self.line, self.as_rows) = (last_line, false);
        Ok(())
    }

    /// The first thing that has a size sets it for all.
    fn expect_size(&mut self, found: usize, subject: &str, unit: &str) -> Result<(), String> {
        if found > Puzzle::MAX_SIZE {
            return Err(self.here(Error::TooLarge(found)));
        }
        let size = *self.list.size.get_or_insert(found);
        if found == size {
            Ok(())
        } else {
            Err(self.here(format!("{subject} {}, but n is {size}", plural(found, unit))))
        }
    }

    fn here(&self, problem: impl std::fmt::Display) -> String {
        format!("line {}: {problem}", self.line)
    }
}

const MIXED: &str = "this mixes two notations; write a solution as rows of Q and . or as its columns";
