//! When a listing should give up the search from the top row down.
//!
//! That search gives solutions in order as it finds them, and on most puzzles keeps pace with printing them. But a count
//! may start from any side or split the colours, and can be a million times as fast. So the search gets as long as a
//! count should take, and what [portions](super::portions) would have taken for the solutions so far. After that, portions
//! give the rest.

use crate::{Board, Counter, Puzzle};
use std::time::{Duration, Instant};

/// Even asking how long the count would take is not worth it before this.
const MOMENT: Duration = Duration::from_millis(50);

/// What portions take for each solution on one thread, on the puzzles where the search can compete with them.
const NANOSECONDS_PER_BOARD: usize = 500;

/// The portions of a whole puzzle also repeat the work of about this many counts. The search earns its share of that time.
const COUNTS: f64 = 16.0;

pub struct Patience {
    /// `None` for an empty board, where the search never stalls.
    counter: Option<Counter>,
    count_takes: Option<Duration>,
    threads: usize,
    /// The time that the search has taken, and the time that its solutions have earned it.
    spent: Duration,
    earned: Duration,
    searching_since: Instant,
    /// The last solution so far, and the share of the search that was done with it.
    pub last: Option<Board>,
    share_listed: f64,
}

/// What a batch of the search has found.
#[derive(Clone, Copy)]
pub struct Yield {
    pub boards: usize,
    last: Option<Board>,
}

impl Yield {
    pub fn of(boards: &[Board]) -> Self {
        Self { boards: boards.len(), last: boards.last().copied() }
    }
}

impl Patience {
    pub fn new(puzzle: &Puzzle, counter: Counter, threads: usize) -> Self {
        let counter = Some(counter.threads(threads)).filter(|_| !puzzle.is_plain());
        Self {
            counter,
            count_takes: None,
            threads,
            spent: Duration::ZERO,
            earned: MOMENT,
            searching_since: Instant::now(),
            last: None,
            share_listed: 0.0,
        }
    }

    /// Starts the clock again, after the caller has had the last batch.
    pub fn resume(&mut self) {
        self.searching_since = Instant::now();
    }

    /// Stops the clock, and takes note of a batch and of the share of the search that is `done`.
    pub fn add(&mut self, Yield { boards, last }: Yield, done: f64) {
        self.spent += self.searching_since.elapsed();
        self.earned += Duration::from_nanos((NANOSECONDS_PER_BOARD * boards / self.threads) as u64);
        if last.is_some() {
            (self.last, self.share_listed) = (last, done);
        }
    }

    /// Whether to give up the search. The first time that it is behind, this works out how long a count would take.
    pub fn estimate_and_judge(&mut self) -> bool {
        let Some((counter, behind)) = self.counter.as_ref().zip(self.spent.checked_sub(self.earned)) else {
            return false;
        };
        let count_takes = self.count_takes.get_or_insert_with(|| counter.estimate().unwrap_or(Duration::MAX));
        behind.as_secs_f64() > count_takes.as_secs_f64() * (1.0 + COUNTS * self.share_listed)
    }
}
