//! Putting the pieces of the input together into solutions. docs/input.md has the rules.

use super::Fault;
use super::list::{Form, List, is_permutation};
use super::meaning::{Meaning, has_caption, meaning, split_caption};
use super::pieces::{End, Piece};
use super::rows::Rows;
use crate::notation::{fields, is_number};

/// So many numbers are kept until it is known how long a solution is.
const MOST_DOUBTFUL: usize = 16;

pub struct Reader {
    pub list: List,
    /// How many pieces had a caption, and the first with its line.
    pub captions: (usize, Option<(usize, String)>),
    rows: Rows,
    /// The squares of the solution under way, their form and first line, and how many of them are on the last line.
    squares: Vec<(usize, usize)>,
    squares_start: (Form, usize),
    squares_in_line: usize,
    /// A line such as `1 2 3 4`, which names the columns if a row follows it.
    labels: Option<(usize, Vec<usize>)>,
    /// Runs of digits that are solutions only if n turns out to be their length.
    doubtful: Vec<(usize, String)>,
    has_seen_number: bool,
}

impl Reader {
    pub fn new(list: List) -> Self {
        Self {
            list,
            captions: (0, None),
            rows: Rows::default(),
            squares: vec![],
            squares_start: (Form::Pairs, 0),
            squares_in_line: 0,
            labels: None,
            doubtful: vec![],
            has_seen_number: false,
        }
    }

    pub fn add(&mut self, piece: Piece) -> Result<(), Fault> {
        let Piece { mut text, line, end, .. } = piece;
        if self.add_as_listed(piece)? {
            return Ok(());
        }
        if end == End::Open {
            // The name of a fact, as in `q(1,2)`.
            text = text.trim_end_matches(|it: char| it.is_ascii_alphabetic() && it != 'Q');
        }
        let unclear = |problem| Fault::unclear(line, piece.text, problem);
        let is_captioned = has_caption(text);
        if is_captioned {
            let (caption, rest) =
                split_caption(text).ok_or_else(|| unclear("words are mixed with what may be a solution"))?;
            self.add_caption(caption, line)?;
            text = rest;
        }
        let is_whole_line = piece.after == End::Line && end == End::Line;
        let ends_solution = match meaning(text).ok_or_else(|| unclear("this is in no known form"))? {
            Meaning::Nothing if is_whole_line => return self.add_gap(!is_captioned, line),
            Meaning::Nothing if end == End::Close && piece.after == End::Open && piece.depth > 1 && !is_captioned => {
                self.list.add_columns(&[], line).map(|()| true)
            }
            Meaning::Nothing => Ok(end == End::Close && piece.after == End::Close && !is_captioned),
            Meaning::Rule(marks) => {
                self.rows.add_rule(marks, line, &mut self.list).and_then(|()| self.end_squares()).map(|()| false)
            }
            Meaning::Rows(rows) => self.add_rows(rows, piece),
            Meaning::Numbers(numbers) => self.add_numbers(numbers, piece),
            Meaning::Digits(runs) => self.add_digits(&runs, piece),
            Meaning::Chess(squares) => {
                let is_list = squares.len() > 1;
                self.add_squares(Form::Chess, squares, line).map(|()| is_list && end == End::Close)
            }
        }?;
        if ends_solution {
            self.end_solution()?;
        }
        // Several squares on a line are a solution. One on each line takes as many lines as n.
        if end == End::Line
            && (std::mem::take(&mut self.squares_in_line) > 1 || Some(self.squares.len()) == self.list.size)
        {
            self.end_squares()?;
        }
        Ok(())
    }

    /// Takes a piece if it is as `list` prints it, and says so. That is several times as fast as the general rules,
    /// and such lists have millions of solutions.
    fn add_as_listed(&mut self, piece: Piece) -> Result<bool, Fault> {
        let Piece { text, line, end, .. } = piece;
        let Some(size) = self.list.size.filter(|&size| size > 2 && self.labels.is_none() && self.squares.is_empty())
        else {
            return Ok(false);
        };
        let is_row = |row: &[u8]| row.len() == size && row.iter().all(|byte| matches!(byte, b'.' | b'Q'));
        let quoted = || text.as_bytes().chunks(size + 3);
        let is_quoted_row =
            |item: &[u8]| matches!(item, [b'"', row @ .., b'"', b','] | [b'"', row @ .., b'"'] if is_row(row));
        if end == End::Line && is_row(text.as_bytes()) {
            self.rows.add(text.bytes().map(char::from), line, &mut self.list)?;
        } else if end == End::Close && quoted().len() == size && quoted().all(is_quoted_row) {
            quoted().try_for_each(|item| {
                self.rows.add(item[1..=size].iter().copied().map(char::from), line, &mut self.list)
            })?;
            self.rows.end(&mut self.list)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `open_bracket` is the last line, if a bracket was still open there.
    pub fn finish(&mut self, open_bracket: Option<usize>) -> Result<(), Fault> {
        if let Some(line) = open_bracket {
            let problem = "the input ends before its last bracket closes; was it cut short?";
            return Err(Fault::new(!self.list.is_empty(), line, problem));
        }
        self.end_solution()?;
        let size = self.list.size;
        for (line, digits) in std::mem::take(&mut self.doubtful) {
            if size.is_none_or(|size| size == digits.len()) {
                self.list.add_columns(&columns(&digits), line)?;
            }
        }
        Ok(())
    }

    /// A long number in it may be a solution, as in `Solution 1: 246135`, or may not, as in `14200 solutions`.
    fn add_caption(&mut self, caption: &str, line: usize) -> Result<(), Fault> {
        self.captions.0 += 1;
        self.captions.1.get_or_insert_with(|| (line, caption.into()));
        let numbers = caption.split([':', '=']).flat_map(fields).map(|field| field.trim_end_matches('.'));
        for digits in numbers.filter(|field| is_number(field) && (3..=10).contains(&field.len())) {
            let columns = columns(digits);
            if columns.iter().any(|&column| column > columns.len()) {
                continue;
            } else if self.list.size.map_or_else(|| List::is_solution(&columns), |size| size == columns.len()) {
                self.end_solution()?;
                self.list.add_columns(&columns, line)?;
            } else {
                self.doubt(digits, line);
            }
        }
        Ok(())
    }

    fn doubt(&mut self, digits: &str, line: usize) {
        if self.list.size.is_none() && self.doubtful.len() < MOST_DOUBTFUL {
            self.doubtful.push((line, digits.into()));
        }
    }

    /// A line that is blank, or has only a caption.
    fn add_gap(&mut self, is_blank: bool, line: usize) -> Result<(), Fault> {
        if is_blank && self.list.size == Some(0) && self.list.is_empty() {
            return self.list.add_columns(&[], line);
        }
        self.end_squares()?;
        if is_blank && self.rows.takes_blank_line() { Ok(()) } else { self.rows.end(&mut self.list) }
    }

    /// This and the next two say whether the solution under way ends with their piece.
    fn add_rows(&mut self, rows: Vec<Vec<char>>, piece: Piece) -> Result<bool, Fault> {
        self.labels = None;
        self.end_squares()?;
        rows.iter().try_for_each(|row| self.rows.add(row.iter().copied(), piece.line, &mut self.list))?;
        Ok(rows.len() > 1 && piece.end == End::Close)
    }

    fn add_numbers(&mut self, numbers: Vec<usize>, piece: Piece) -> Result<bool, Fault> {
        if let [row, column] = numbers[..] {
            return self.add_squares(Form::Pairs, vec![(row, column)], piece.line).map(|()| false);
        } else if numbers.iter().all(|&number| number <= 1) {
            return self.add_rows(vec![numbers.iter().map(|&number| ['0', '1'][number]).collect()], piece);
        }
        let counts_up =
            piece.depth == 0 && numbers[0] <= 1 && numbers.array_windows().all(|[one, next]| one + 1 == *next);
        if counts_up && self.list.form() == Some(Form::Grid) {
            return Ok(false);
        }
        self.end_solution()?;
        if counts_up {
            self.labels = Some((piece.line, numbers));
            return Ok(false);
        }
        self.list.add_columns(&numbers, piece.line).map(|()| false)
    }

    fn add_digits(&mut self, runs: &[&str], piece: Piece) -> Result<bool, Fault> {
        let is_first = !std::mem::replace(&mut self.has_seen_number, true) && self.list.is_empty();
        for &digits in runs {
            let (columns, size) = (columns(digits), self.list.size);
            let is_row = columns.len() > 2 && columns.iter().all(|&digit| digit <= 1);
            if size == Some(columns.len())
                || size.is_none() && columns.len() > 2 && (is_row || is_permutation(&columns))
            {
                if is_row {
                    self.add_rows(vec![digits.chars().collect()], piece)?;
                } else {
                    self.end_solution().and_then(|()| self.list.add_columns(&columns, piece.line))?;
                }
                continue;
            }
            // It may count the solutions so far, number the next, or give n or the total at the start.
            self.end_solution()?;
            if !(is_first
                || digits.parse().is_ok_and(|number| (self.list.len()..=self.list.len() + 1).contains(&number)))
            {
                return Err(Fault::unclear(piece.line, digits, "this number is no solution, and does not count them"));
            } else if columns.iter().all(|&column| column <= columns.len()) {
                self.doubt(digits, piece.line);
            }
        }
        Ok(runs.len() > 1 && piece.end == End::Close)
    }

    fn add_squares(&mut self, form: Form, squares: Vec<(usize, usize)>, line: usize) -> Result<(), Fault> {
        if self.squares.is_empty() || self.squares_start.0 != form {
            self.end_solution()?;
            self.squares_start = (form, line);
        }
        self.squares_in_line += squares.len();
        self.squares.extend(squares);
        // That is too many for any board, and an endless list must not be gathered.
        if self.squares.len() > 2 * nqueens::Puzzle::MAX_SIZE { self.end_squares() } else { Ok(()) }
    }

    fn end_squares(&mut self) -> Result<(), Fault> {
        let (squares, (form, line)) = (std::mem::take(&mut self.squares), self.squares_start);
        if squares.is_empty() { Ok(()) } else { self.list.add_squares(form, &squares, line) }
    }

    fn end_solution(&mut self) -> Result<(), Fault> {
        self.labels.take().map_or(Ok(()), |(line, columns)| self.list.add_columns(&columns, line))?;
        self.end_squares()?;
        self.rows.end(&mut self.list)
    }
}

fn columns(digits: &str) -> Vec<usize> {
    digits.bytes().map(|digit| usize::from(digit - b'0')).collect()
}
