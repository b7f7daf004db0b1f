//! A request: a puzzle put to one engine.

use super::{Engine, Gpu, half_turn};
use crate::run::Outline;
use crate::simd::Backend;
use crate::{Error, GpuError, Puzzle, Subject};
use std::fmt;

/// Everything that the tasks and their subtotals depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub puzzle: Puzzle,
    pub subject: Subject,
    pub engine: Engine,
}

impl Request {
    pub fn outline(&self, backend: Backend) -> Outline {
        match self.subject.turn() {
            Some(_) => half_turn::outline(&self.puzzle, self.subject),
            None => self.with_symmetric_terms(self.engine.outline(&self.puzzle, backend)),
        }
    }

    /// The same tasks, on a GPU if there is one.
    pub fn outline_on(&self, gpu: Option<&Gpu>, backend: Backend) -> Result<Outline, Error> {
        match gpu {
            None => Ok(self.outline(backend)),
            Some(gpu) if self.engine == Engine::Stars => {
                Ok(self.with_symmetric_terms(gpu.outline(&self.puzzle, backend)))
            }
            Some(_) => Err(GpuError::OtherEngine(self.engine).into()),
        }
    }

    fn with_symmetric_terms(&self, solutions: Outline) -> Outline {
        match self.subject {
            Subject::Unique => solutions.followed_by(half_turn::outline(&self.puzzle, self.subject)),
            _ => solutions,
        }
    }

    /// The answer, from the subtotals of all tasks.
    pub fn total(&self, subtotals: impl IntoIterator<Item = u128>) -> Result<u128, Error> {
        let symmetries = if self.subject == Subject::Unique { 8 } else { 1 };
        let sum = subtotals.into_iter().try_fold(0, u128::checked_add).filter(|sum| sum % symmetries == 0);
        sum.map(|sum| sum / symmetries).ok_or(Error::ImpossibleTotal)
    }
}

/// As in "n=20, unique, checkerboard".
impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "n={}", self.puzzle.size())?;
        for (name, squares) in
            [("queens", self.puzzle.queens().collect::<Vec<_>>()), ("blocked", self.puzzle.blocked().collect())]
        {
            if !squares.is_empty() {
                write!(formatter, ", {name}")?;
                squares.iter().take(4).try_for_each(|square| write!(formatter, " {square}"))?;
                if squares.len() > 4 {
                    write!(formatter, " and {} more", squares.len() - 4)?;
                }
            }
        }
        self.subject.turn().iter().try_for_each(|turn| write!(formatter, ", symmetric {turn}"))?;
        write!(formatter, "{}, {}", if self.subject == Subject::Unique { ", unique" } else { "" }, self.engine)
    }
}
