//! Why a list does not pass.

use crate::cli::failure::Failure;
use crate::cli::read::input;
use std::fmt::Display;

const ADVICE: &str = "Print every solution in the same way, such as 1 3 0 2 or rows like .Q.., and put // before other \
    lines that look like one. If each solution is printed in two forms, name one with --form.";

pub struct Fault {
    /// If not, the list may well be right.
    pub is_understood: bool,
    pub line: Option<usize>,
    pub problem: String,
    /// What to do about a line that was not understood.
    advice: &'static str,
}

impl Fault {
    pub fn wrong(line: impl Into<Option<usize>>, problem: impl Display) -> Self {
        Self { is_understood: true, line: line.into(), problem: problem.to_string(), advice: ADVICE }
    }

    pub fn unclear(line: impl Into<Option<usize>>, problem: impl Display) -> Self {
        Self { is_understood: false, ..Self::wrong(line, problem) }
    }

    pub fn advising(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    pub fn too_large(line: usize, size: usize) -> Self {
        let problem = format!("this would be a board of {size}, and the limit is {}", crate::Puzzle::MAX_SIZE);
        Self::unclear(line, problem).advising("If it has several solutions, put each on a line of its own.")
    }

    /// Quotes the start of a `text` that was not understood.
    pub fn about(line: usize, text: &str, problem: &str) -> Self {
        match text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
            true => Self::unclear(line, input::unknown_character('\0')),
            false if text.is_empty() => Self::unclear(line, problem),
            false => Self::unclear(line, format!("{problem}: {}", input::shortened(input::printable(text).trim(), 60))),
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::unclear(None, format!("cannot read the list: {error}"))
    }
}

impl From<Fault> for Failure {
    fn from(Fault { is_understood, line, problem, advice }: Fault) -> Self {
        match (is_understood, line) {
            (true, Some(line)) => Self::Failed(format!("line {line}: {problem}")),
            (true, None) => Self::Failed(problem),
            (false, Some(line)) => Self::Usage(format!("line {line} is not understood: {problem}\n{advice}")),
            (false, None) => Self::Usage(problem),
        }
    }
}
