//! Putting the pieces of the input together into solutions. docs/input.md has the rules.

use super::Fault;
use super::entries::{Form, List, is_permutation};
use super::meaning::{Meaning, has_caption, meaning, split_caption};
use super::pieces::{End, Piece};
use super::rows::Rows;
use crate::read::notation::{fields, is_number, normal_mark};
use nqueens::Puzzle;

/// So many numbers are kept until it is known how long a solution is.
const MOST_DOUBTFUL: usize = 16;

/// A run of digits that may turn out to be a faulty solution.
struct Doubt {
    line: usize,
    digits: String,
    /// The letters of its caption, if it has one.
    caption: Option<String>,
}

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
    doubtful: Vec<Doubt>,
    /// The letters of the caption that joined digits follow in this list.
    caption_of_digits: Option<String>,
    last_line_with_words: usize,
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
            caption_of_digits: None,
            last_line_with_words: 0,
            has_seen_number: false,
        }
    }

    pub fn add(&mut self, piece: Piece) -> Result<(), Fault> {
        let Piece { mut text, line, end, .. } = piece;
        if self.add_common(piece)? {
            return Ok(());
        }
        if self.rows.are_like_last(text.chars().map(normal_mark)) && text.chars().all(char::is_alphabetic) {
            return self.add_rows(vec![text.chars().map(normal_mark).collect()], piece).map(drop);
        }
        // A caption goes on within and after round brackets, as in `solution(s)` and `Total (8x8): 92`.
        let goes_on =
            self.last_line_with_words == line && (matches!(text, "s" | "es") || text.starts_with(':') || is_size(text));
        let has_words = has_caption(text);
        self.last_line_with_words = if has_words { line } else { self.last_line_with_words };
        if end == End::Open {
            // The name of a fact, as in `q(1,2)`.
            text = text.trim_end_matches(|it: char| it.is_ascii_alphabetic() && it != 'Q');
        }
        let unclear = |problem| Fault::unclear(line, piece.text, problem);
        let is_captioned = goes_on || has_words && has_caption(text);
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
            Meaning::Numbers(numbers) => self.add_numbers(&numbers, piece),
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

    /// Takes a piece if it is in one of the commonest forms, and says so. That is several times as fast as the general
    /// rules, and such lists have millions of solutions.
    fn add_common(&mut self, piece: Piece) -> Result<bool, Fault> {
        let Piece { text, line, end, .. } = piece;
        let Some(size) = self.list.size.filter(|&size| size > 2 && self.labels.is_none() && self.squares.is_empty())
        else {
            return Ok(false);
        };
        let is_row =
            |row: &[u8]| row.len() == size && row.iter().fold(true, |all, byte| all & matches!(byte, b'.' | b'Q'));
        let quoted = || text.as_bytes().chunks(size + 3);
        let is_quoted_row =
            |item: &[u8]| matches!(item, [b'"', row @ .., b'"', b','] | [b'"', row @ .., b'"'] if is_row(row));
        if end == End::Line && is_row(text.as_bytes()) {
            self.rows.add(text.bytes().map(char::from), line, &mut self.list)?;
        } else if let Some(row) = self.rows.plain_row(text.as_bytes().trim_ascii()).filter(|_| end == End::Line) {
            self.rows.add(row, line, &mut self.list)?;
        } else if end == End::Close && quoted().len() == size && quoted().all(is_quoted_row) {
            quoted().try_for_each(|item| {
                self.rows.add(item[1..=size].iter().copied().map(char::from), line, &mut self.list)
            })?;
            self.rows.end(&mut self.list)?;
        } else if let Some(columns) = listed_columns(text, size).filter(|_| end == End::Line) {
            self.add_numbers(&columns[..size], piece)?;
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
        for Doubt { line, digits, caption } in std::mem::take(&mut self.doubtful) {
            let may_fit = size.is_none_or(|size| size == digits.len());
            if caption.is_none() && may_fit || caption.is_some() && caption == self.caption_of_digits {
                self.list.add_columns(&columns(&digits), line)?;
            } else if may_fit && self.list.is_empty() {
                return Err(Fault::unclear(line, &digits, "this number may be a faulty solution"));
            }
        }
        Ok(())
    }

    /// A long number at its end may be a solution, as in `Solution 1: 246135`, or may not, as in `Total: 14200`. It is
    /// one if it is a permutation of the right length, or follows the same words as one that was.
    fn add_caption(&mut self, caption: &str, line: usize) -> Result<(), Fault> {
        self.captions.0 += 1;
        self.captions.1.get_or_insert_with(|| (line, caption.into()));
        let all = caption.split([':', '=']).flat_map(fields).map(|field| field.trim_end_matches('.'));
        let last = all.clone().last().filter(|_| !caption.trim_end().ends_with([':', '=']));
        for digits in all.filter(|field| is_number(field) && (3..=10).contains(&field.len())) {
            let (columns, letters) = (columns(digits), caption.matches(char::is_alphabetic).collect::<String>());
            let (size, is_last) = (self.list.size, last.is_some_and(|last| std::ptr::eq(last, digits)));
            let is_solution = size.is_none_or(|size| size == columns.len()) && List::is_solution(&columns);
            let is_like_one = size == Some(columns.len()) && is_permutation(&columns);
            if is_last && (is_solution || is_like_one || self.caption_of_digits.as_ref() == Some(&letters)) {
                self.caption_of_digits = Some(letters);
                self.end_solution().and_then(|()| self.list.add_columns(&columns, line))?;
            } else if is_solution {
                return Err(Fault::unclear(line, caption, "words are mixed with what may be a solution"));
            } else if is_last && self.list.is_empty() && columns.iter().all(|&column| column <= columns.len() + 1) {
                self.doubt(Doubt { line, digits: digits.into(), caption: Some(letters) });
            }
        }
        Ok(())
    }

    fn doubt(&mut self, doubt: Doubt) {
        if self.doubtful.len() < MOST_DOUBTFUL {
            self.doubtful.push(doubt);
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

    fn add_numbers(&mut self, numbers: &[usize], piece: Piece) -> Result<bool, Fault> {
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
        if self.list.is_empty() {
            self.drop_header(numbers)?;
        }
        self.end_solution()?;
        if counts_up {
            self.labels = Some((piece.line, numbers.into()));
            return Ok(false);
        }
        self.list.add_columns(numbers, piece.line).map(|()| false)
    }

    /// Labels above the `first` list of columns are the header of a table, if that list has a number and they have
    /// none. Above a list of their own length, they may as well be a faulty solution.
    fn drop_header(&mut self, first: &[usize]) -> Result<(), Fault> {
        let Some((line, labels)) = &self.labels else { return Ok(()) };
        if first.len() == labels.len() + 1 && List::is_numbered_solution(first) {
            self.list.size.get_or_insert(labels.len());
            self.labels = None;
        } else if first.len() == labels.len() && List::is_solution(first) {
            return Err(Fault::new(false, *line, "this may be a faulty solution, or a header that should be removed"));
        }
        Ok(())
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
            } else if size.is_none() && columns.iter().all(|&column| column <= columns.len()) {
                self.doubt(Doubt { line: piece.line, digits: digits.into(), caption: None });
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
        if self.squares.len() > 2 * Puzzle::MAX_SIZE { self.end_squares() } else { Ok(()) }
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

/// The numbers, if the text is `size` of them, each of one or two digits, with a space between.
fn listed_columns(text: &str, size: usize) -> Option<[usize; Puzzle::MAX_SIZE]> {
    let (mut columns, mut numbers) = ([0; _], text.as_bytes().split(|&byte| byte == b' '));
    for column in &mut columns[..size] {
        *column = usize::from(match *numbers.next()? {
            [ones @ b'0'..=b'9'] => ones - b'0',
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => 10 * (tens - b'0') + (ones - b'0'),
            _ => return None,
        });
    }
    numbers.next().is_none().then_some(columns)
}

fn is_size(text: &str) -> bool {
    text.split_once(['x', '×']).is_some_and(|(rows, columns)| is_number(rows.trim()) && is_number(columns.trim()))
}

fn columns(digits: &str) -> Vec<usize> {
    digits.bytes().map(|digit| usize::from(digit - b'0')).collect()
}
