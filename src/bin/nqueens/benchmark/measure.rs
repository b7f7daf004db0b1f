//! Timing the runs of a benchmark.

use super::report::Runs;
use crate::counting::total::Total;
use crate::failure::Failure;
use crate::terminal::Console;
use nqueens::{Cancel, Counter, Puzzle};
use std::time::{Duration, Instant};

/// In a shorter run, starting the threads and the scheduler's whims show in the figures. In seconds.
const SHORTEST_RUN: f64 = 0.5;

/// A run that was too short is tried again for this many times the least, so that the next ones are long enough too.
const MARGIN: f64 = 1.3;

/// This many counts are enough even if they take no time, as on a board with no task.
const MOST_REPEATS: usize = 100_000;

/// One thread count, and its runs so far.
pub struct Turn {
    pub runs: Runs,
    counter: Counter,
    /// The seconds that a run is expected to take.
    expected: f64,
}

impl Turn {
    /// One count is `expected` to take so many seconds.
    pub fn new(threads: usize, expected: f64, counter: Counter) -> Self {
        let runs = Runs { threads, repeats: 1, times: vec![] };
        Self { runs, counter, expected: expected.max(MARGIN * SHORTEST_RUN) }
    }

    /// Returns the solutions, and the seconds of one count.
    fn run(&mut self, puzzle: Puzzle, cancel: &Cancel) -> Result<(u128, f64), Failure> {
        let (counter, repeats) = (self.counter.clone().cancel_with(cancel), &mut self.runs.repeats);
        loop {
            let count = counter.run_repeatedly(*repeats)?;
            Total::compared(puzzle, false, count.run.engine, count.solutions)?;
            let each = count.run.elapsed.as_secs_f64() / *repeats as f64;
            if each * *repeats as f64 >= SHORTEST_RUN || *repeats == MOST_REPEATS {
                return Ok((count.solutions, each));
            }
            *repeats = ((MARGIN * SHORTEST_RUN / each).ceil() as usize).min(MOST_REPEATS);
        }
    }
}

/// The indices of the turns: the last as a warm-up, then all of them in each round, so that drift hits them alike.
fn order(turns: usize, runs: usize) -> impl Iterator<Item = usize> {
    [turns - 1].into_iter().chain((0..runs).flat_map(move |_| 0..turns))
}

pub fn expected_seconds(turns: &[Turn], runs: usize) -> f64 {
    order(turns.len(), runs).map(|turn| turns[turn].expected).sum()
}

/// Times so many `runs` of each turn, and returns the solutions. Progress is drawn only between runs.
pub fn measure(
    puzzle: Puzzle,
    turns: &mut [Turn],
    runs: usize,
    cancel: &Cancel,
    console: Console,
) -> Result<u128, Failure> {
    let mut meter = console.meter("bench".into());
    let (start, total, mut done, mut warm_up) = (Instant::now(), expected_seconds(turns, runs), 0.0, None);
    for turn in order(turns.len(), runs) {
        let (solutions, seconds) = turns[turn].run(puzzle, cancel)?;
        match warm_up.replace(solutions) {
            None => {}
            Some(before) if before == solutions => turns[turn].runs.times.push(seconds),
            Some(before) => {
                return Err(Failure::Failed(format!(
                    "one run counted {before}, another {solutions}; suspect the hardware"
                )));
            }
        }
        done += turns[turn].expected;
        let left = Duration::try_from_secs_f64(start.elapsed().as_secs_f64() * (total / done - 1.0));
        meter.show_share(done / total, left.ok());
    }
    Ok(warm_up.unwrap_or(0))
}
