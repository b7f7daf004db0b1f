//! The ways in which a command ends early, and their exit statuses.

use crate::Error;
use std::io::{self, Write};

#[derive(Debug)]
pub enum Failure {
    /// Bad usage or input: status 2.
    Usage(String),
    /// A failure, a wrong count, or an invalid or incomplete list or merge: status 1.
    Failed(String),
    /// A signal came, which the program will die of. The text says what became of the work.
    Interrupted(String),
    /// The reader of standard output has all it wants.
    ClosedPipe,
}

impl Failure {
    /// Adds a result that would be lost otherwise.
    pub fn keeping(self, result: std::fmt::Arguments) -> Self {
        match self {
            Self::Failed(message) => Self::Failed(format!("{message}\n{result}")),
            other => other,
        }
    }

    /// The same, but so that the last line stays the last: it may be a command to copy.
    pub fn with_first(self, result: &str) -> Self {
        match self {
            Self::Failed(message) => Self::Failed(format!("{result}\n{message}")),
            Self::Interrupted(notes) => Self::Interrupted(format!("; {result}{notes}")),
            other => other,
        }
    }

    pub fn report(self) -> u8 {
        let (message, status) = match self {
            Self::Usage(message) => (format!("error: {message}"), 2),
            Self::Failed(message) => (format!("error: {message}"), 1),
            Self::Interrupted(notes) => (format!("interrupted{notes}"), 1),
            Self::ClosedPipe => return 0,
        };
        _ = writeln!(io::stderr(), "{message}");
        status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Cancelled => Self::Interrupted(String::new()),
            _ if error.is_refusal() => Self::Usage(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// For standard output. An error of any other file needs that file's name.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(format!("cannot write the output: {error}; send it somewhere else")),
        }
    }
}
