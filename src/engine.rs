//! The two engines, the choice between them, and a job: a question put to one of them.

use crate::backtrack::{Backtrack, HalfTurns};
use crate::checkerboard::Checkerboard;
use crate::run::{Chain, Plan, check_fits};
use crate::simd::Backend;
use crate::{Error, Puzzle};
use std::fmt;

/// A way to count. The two share no search code, so each checks the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Row prefixes as tasks, each a vectorised bitmask DFS with mirror halving.
    Backtrack,
    /// Counts the placements on each colour of the board in bulk, and multiplies. Far faster on large boards.
    Checkerboard,
}

/// The smallest empty board that `checkerboard` counts faster.
const CHECKERBOARD_FROM: usize = 14;

impl Engine {
    /// Both engines.
    pub const ALL: [Self; 2] = [Self::Backtrack, Self::Checkerboard];

    /// The engine that is expected to be faster. It depends on the puzzle alone, so every machine agrees.
    pub fn best_for(puzzle: &Puzzle) -> Self {
        let checkerboard = puzzle.size() >= CHECKERBOARD_FROM
            && (puzzle.is_plain() || Checkerboard::new(puzzle).cost_without_symmetry() < Backtrack::new(puzzle).cost);
        if checkerboard { Self::Checkerboard } else { Self::Backtrack }
    }

    /// The name on the command line, in output and in checkpoints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Backtrack => "backtrack",
            Self::Checkerboard => "checkerboard",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Everything that the tasks and their subtotals depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Job {
    pub puzzle: Puzzle,
    pub unique: bool,
    pub engine: Engine,
}

impl Job {
    /// Refuses at once a job that is too large even for one thread, as planning it would take a while.
    pub fn check_fits(&self) -> Result<(), Error> {
        match self.engine {
            Engine::Checkerboard if self.puzzle.size() > 20 => {
                check_fits(Checkerboard::new(&self.puzzle).memory().total(1, 1, 0))
            }
            _ => Ok(()),
        }
    }

    pub fn plan(&self, backend: Backend) -> Box<dyn Plan> {
        let solutions: Box<dyn Plan> = match self.engine {
            Engine::Backtrack => Box::new(Backtrack::new(&self.puzzle).plan(backend)),
            Engine::Checkerboard => Box::new(Checkerboard::new(&self.puzzle).plan(backend)),
        };
        if self.unique { Box::new(Chain::new(solutions, Box::new(HalfTurns::plan(&self.puzzle)))) } else { solutions }
    }

    /// The answer, from the subtotals of all tasks.
    pub fn total(&self, subtotals: impl IntoIterator<Item = u128>) -> Result<u128, Error> {
        let symmetries = if self.unique { 8 } else { 1 };
        let sum = subtotals.into_iter().try_fold(0, u128::checked_add).filter(|sum| sum % symmetries == 0);
        sum.map(|sum| sum / symmetries).ok_or(Error::ImpossibleTotal)
    }
}

/// As in "n=20, unique, checkerboard".
impl fmt::Display for Job {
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
        write!(formatter, "{}, {}", if self.unique { ", unique" } else { "" }, self.engine)
    }
}
