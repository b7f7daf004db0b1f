//! Which solutions a count is of.

use crate::oeis::{self, Sequence};

/// Which solutions to count. All but [`Self::All`] need an empty board.
///
/// ```
/// use nqueens::{Counter, Puzzle, Subject};
///
/// let count = Counter::new(Puzzle::new(12)?).subject(Subject::QuarterTurn).run()?;
/// assert_eq!(count.solutions, 8);
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// Every solution.
    #[default]
    All,
    /// The solutions up to rotation and reflection.
    Unique,
    /// The solutions that a half turn leaves unchanged.
    HalfTurn,
    /// The solutions that a quarter turn leaves unchanged.
    QuarterTurn,
}

impl Subject {
    /// The published counts for empty boards.
    pub fn sequence(self) -> Sequence {
        match self {
            Self::All => oeis::ALL,
            Self::Unique => oeis::UNIQUE,
            Self::HalfTurn => oeis::HALF_TURN,
            Self::QuarterTurn => oeis::QUARTER_TURN,
        }
    }

    /// `half` or `quarter`, for the solutions that such a turn leaves unchanged.
    pub fn turn(self) -> Option<&'static str> {
        match self {
            Self::All | Self::Unique => None,
            Self::HalfTurn => Some("half"),
            Self::QuarterTurn => Some("quarter"),
        }
    }
}
