//! Why a list does not pass.

use crate::failure::Failure;
use crate::read::input;
use std::fmt::Display;

const FORMS: &str = "check reads these forms, with captions, rules and comments between them:
  a grid with one queen in each row     .Q..   0 1 0 0   |   | ♛ |   |   |
  the columns, from 0 or from 1         1 3 0 2   [2, 4, 1, 3]   2413
  the squares                           [[0,1], [1,3], …]   queen(1,2) queen(2,4) …   b4 d3 a2 c1";

pub struct Fault {
    /// If not, the list may well be right.
    pub is_understood: bool,
    pub line: Option<usize>,
    pub problem: String,
}

impl Fault {
    pub fn new(is_understood: bool, line: impl Into<Option<usize>>, problem: impl Display) -> Self {
        Self { is_understood, line: line.into(), problem: problem.to_string() }
    }

    /// Quotes the start of a `text` that was not understood.
    pub fn unclear(line: usize, text: &str, problem: &str) -> Self {
        let problem = match text.chars().find(|it| matches!(it, '\0' | &char::REPLACEMENT_CHARACTER)) {
            Some(character) => input::unknown_character(character),
            None => format!("{problem}: {}", input::shortened(input::printable(text).trim(), 60)),
        };
        Self::new(false, line, problem)
    }
}

impl From<Fault> for Failure {
    fn from(Fault { is_understood, line, problem }: Fault) -> Self {
        match (is_understood, line) {
            (true, Some(line)) => Self::Failed(format!("line {line}: {problem}")),
            (true, None) => Self::Failed(problem),
            (false, Some(line)) => Self::Usage(format!("line {line} is not understood: {problem}\n{FORMS}")),
            (false, None) => Self::Usage(problem),
        }
    }
}
