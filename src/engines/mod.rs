//! The engines, and the choice between them. docs/algorithms.md explains them, and docs/glossary.md has the words.
//!
//! Each has a `tasks` module, which is frozen, and `kernels`, which are free to change.

mod backtrack;
mod cells;
mod checkerboard;
pub(crate) mod gather;
mod gpu;
mod half_turn;
mod request;
mod stars;
#[cfg(test)]
mod tests;

pub(crate) use backtrack::{BatchSearch, Batches, Prefix};
pub use gpu::Gpu;
pub(crate) use half_turn::outline as symmetric_terms;
pub(crate) use request::Request;

use crate::run::Outline;
use crate::simd::Backend;
use crate::{Error, Puzzle};
use std::fmt;
use std::str::FromStr;

/// A way to count. Each has kernels of its own, so they check each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Row prefixes as tasks, each a vectorised bitmask DFS with mirror halving.
    Backtrack,
    /// Counts the placements on each colour of the board in bulk, and multiplies. Far faster on large boards.
    Checkerboard,
    /// The same sum, with a dozen sets of rows sharing their work. Faster from n=23, in far less memory.
    Stars,
}

/// The smallest empty board that `checkerboard` counts faster than `backtrack`.
const CHECKERBOARD_FROM: usize = 14;

/// The smallest that `stars` counts faster than `checkerboard`.
const STARS_FROM: usize = 23;

impl Engine {
    /// Every engine. Later releases may have more.
    pub const ALL: &[Self] = &[Self::Backtrack, Self::Checkerboard, Self::Stars];

    /// The engine that is expected to be fastest. It depends on the puzzle alone, so every machine agrees.
    pub fn best_for(puzzle: &Puzzle) -> Self {
        match puzzle.size() {
            ..CHECKERBOARD_FROM => Self::Backtrack,
            ..STARS_FROM if puzzle.is_plain() => Self::Checkerboard,
            _ if puzzle.is_plain() => Self::Stars,
            _ if Self::Backtrack.nanoseconds(puzzle) < nanoseconds_to_compare(puzzle) => Self::Backtrack,
            _ => Self::fastest(Self::ALL.iter().copied(), puzzle),
        }
    }

    /// The other engine that is expected to be fastest, to verify this one's count.
    pub fn best_other_for(self, puzzle: &Puzzle) -> Self {
        Self::fastest(Self::ALL.iter().copied().filter(|&other| other != self), puzzle)
    }

    /// The name on the command line, in output and in checkpoints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Backtrack => "backtrack",
            Self::Checkerboard => "checkerboard",
            Self::Stars => "stars",
        }
    }

    pub(crate) fn outline(self, puzzle: &Puzzle, backend: Backend) -> Outline {
        match self {
            Self::Backtrack => backtrack::outline(puzzle, backend),
            Self::Checkerboard => checkerboard::outline(puzzle, backend),
            Self::Stars => stars::outline(puzzle, backend),
        }
    }

    fn fastest(engines: impl Iterator<Item = Self>, puzzle: &Puzzle) -> Self {
        let times = engines.map(|engine| (engine, engine.nanoseconds(puzzle)));
        times.min_by(|(_, one), (_, other)| one.total_cmp(other)).map_or(Self::Backtrack, |(engine, _)| engine)
    }

    /// The models of time ignore the instruction set, and use only arithmetic that rounds alike on every machine.
    fn nanoseconds(self, puzzle: &Puzzle) -> f64 {
        self.outline(puzzle, Backend::best()).nanoseconds()
    }
}

/// About how long it takes to ask the engines of the colour split for their times, as they list sets of rows to answer.
fn nanoseconds_to_compare(puzzle: &Puzzle) -> f64 {
    1e6 + 200.0 * f64::from(1 << (puzzle.size() / 2))
}

/// From its [`Engine::name`].
impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|engine| engine.name() == text).ok_or(Error::UnknownEngine)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
