//! Cutting the input into pieces at brackets and at the ends of lines, without its comments. It holds a bounded part of
//! the input at a time, even if all of it is one line.

use super::Fault;
use super::meaning::has_words;
use crate::read::notation;
use std::cell::LazyCell;
use std::io::{self, BufRead, Read};

/// No piece of a solution comes near this.
const LONGEST: usize = 1 << 16;

/// The bytes that may be a bracket or start a comment. Matching every byte would mispredict a branch at each queen.
const MAY_CUT: [bool; 256] = {
    let (mut may_cut, mut signs) = ([false; _], b"#%$/[({])}".as_slice());
    while let [sign, rest @ ..] = signs {
        (may_cut[*sign as usize], signs) = (true, rest);
    }
    may_cut
};

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Open,
    Close,
    /// Only outside brackets: within them, lines mean nothing.
    Line,
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    /// Where it starts.
    pub line: usize,
    /// The brackets around it.
    pub depth: usize,
    /// How the piece before it ended.
    pub after: End,
    pub end: End,
}

pub struct Cutter<Visit> {
    visit: Visit,
    line: usize,
    depth: usize,
    after: End,
    is_in_comment: bool,
    /// The start of a piece from earlier lines, and the first of those that is not blank.
    held: (String, usize),
}

impl<Visit: FnMut(Piece) -> Result<(), Fault>> Cutter<Visit> {
    pub fn new(visit: Visit) -> Self {
        Self { visit, line: 1, depth: 0, after: End::Line, is_in_comment: false, held: Default::default() }
    }

    /// Returns the line on which the input ends if a bracket is still open there.
    pub fn read(mut self, mut source: impl BufRead) -> io::Result<Result<Option<usize>, Fault>> {
        let mut bytes = vec![];
        while source.by_ref().take((LONGEST - bytes.len()) as u64).read_until(b'\n', &mut bytes)? > 0
            || !bytes.is_empty()
        {
            let is_whole = bytes.len() < LONGEST || bytes.ends_with(b"\n");
            // A carriage return at the very end may be half of a line's end.
            let last_break = || bytes[..LONGEST - 1].iter().rposition(|byte| b"\r])}".contains(byte)).map(|at| at + 1);
            let len = if is_whole { Some(bytes.len()) } else { last_break() };
            let text = notation::decode(&bytes[..len.unwrap_or(LONGEST)]);
            let outcome = if len.is_some() { self.add_lines(&text, is_whole) } else { Err(self.too_long(&text)) };
            if let Err(fault) = outcome {
                return Ok(Err(fault));
            }
            bytes.drain(..len.unwrap_or(0));
        }
        Ok(Ok((self.depth > 0).then_some(self.line - 1)))
    }

    fn add_lines(&mut self, text: &str, is_whole: bool) -> Result<(), Fault> {
        let mut lines = if is_whole { text.trim_end_matches(['\n', '\r']) } else { text }.split('\r').peekable();
        while let Some(line) = lines.next() {
            let rest = if self.is_in_comment { "" } else { self.cut_at_brackets(line)? };
            if !is_whole && lines.peek().is_none() {
                return self.hold(rest);
            }
            if self.depth == 0 { self.emit(rest, End::Line) } else { self.hold(rest) }?;
            (self.line, self.is_in_comment) = (self.line + 1, false);
        }
        Ok(())
    }

    /// Returns what follows the last bracket.
    fn cut_at_brackets<'a>(&mut self, line: &'a str) -> Result<&'a str, Fault> {
        let mut start = 0;
        let may_have_comment = LazyCell::new(|| !is_row_of_signs(line));
        for (at, byte) in line.bytes().enumerate().filter(|&(_, byte)| MAY_CUT[usize::from(byte)]) {
            match byte {
                b'%' if line[..at].ends_with(|it: char| it.is_ascii_digit()) => {}
                b'#' | b'%' | b'$' | b'/' if starts_comment(line.split_at(at)) && *may_have_comment => {
                    self.is_in_comment = true;
                    return Ok(&line[start..at]);
                }
                b'[' | b'(' | b'{' => {
                    self.emit(&line[start..at], End::Open)?;
                    (self.depth, start) = (self.depth + 1, at + 1);
                }
                // Outside brackets it follows a number, as in "1) 2 4 1 3", or is a slip.
                b']' | b')' | b'}' if self.depth > 0 => {
                    self.emit(&line[start..at], End::Close)?;
                    (self.depth, start) = (self.depth - 1, at + 1);
                }
                _ => {}
            }
        }
        Ok(&line[start..])
    }

    fn hold(&mut self, text: &str) -> Result<(), Fault> {
        if !text.trim().is_empty() {
            self.held.1 = if self.held.0.is_empty() { self.line } else { self.held.1 };
            self.held.0.extend([text.trim(), " "]);
        }
        if self.held.0.len() > LONGEST { Err(self.too_long(&self.held.0)) } else { Ok(()) }
    }

    fn emit(&mut self, text: &str, end: End) -> Result<(), Fault> {
        let (text, line) = if self.held.0.is_empty() {
            (text, self.line)
        } else {
            self.held.0.push_str(text);
            (self.held.0.as_str(), self.held.1)
        };
        (self.visit)(Piece { text, line, depth: self.depth, after: std::mem::replace(&mut self.after, end), end })?;
        self.held.0.clear();
        Ok(())
    }

    fn too_long(&self, text: &str) -> Fault {
        Fault::unclear(self.line, text, "this goes on for over 64 KiB")
    }
}

/// The same signs can be the marks of a row, as in `#Q##`, or number a solution, as in `#2: 2 4 1 3`.
fn starts_comment((before, text): (&str, &str)) -> bool {
    let Some(rest) = text.strip_prefix("//").or(text.strip_prefix(['#', '%', '$'])) else { return false };
    // What is near is enough, and keeps a long line of such signs from taking quadratic time.
    let rest = &rest[..rest.floor_char_boundary(200)];
    let is_digit = |it: char| it.is_ascii_digit();
    let number = if has_words(&before[before.floor_char_boundary(before.len().saturating_sub(12))..]) {
        rest.trim_start()
    } else {
        rest
    };
    let is_numbering =
        text.starts_with('#') && number.starts_with(is_digit) && !number.trim_end().chars().all(is_digit);
    let is_rule = before.is_empty() && rest.trim_matches([' ', '-', '=', '*']).is_empty();
    let is_short_row = !rest.starts_with(' ') && (3..9).contains(&rest.len()) || rest.starts_with(" - ");
    text.starts_with("//") || !is_numbering && (rest.contains(is_digit) || has_words(rest) || is_rule && !is_short_row)
}

/// As in `# 1 # #`.
fn is_row_of_signs(line: &str) -> bool {
    let signs = line.matches('#').count();
    signs > 2 && line.chars().filter(|&it| !notation::is_separator(it)).count() == signs + 1
}
