//! Timing the runs of a benchmark.

use super::report::{Runs, Timing};
use crate::cli::counting::total::Total;
use crate::cli::failure::Failure;
use crate::cli::terminal::Console;
use crate::{Cancel, Counter, Puzzle, Subject};
use std::time::{Duration, Instant};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// In a shorter run, starting the threads and the scheduler's whims show in the figures. In seconds.
const SHORTEST_RUN: f64 = 0.5;

/// A run that was too short is tried again for this many times the least, so that the next ones are long enough too.
const MARGIN: f64 = 1.3;

/// This many counts are enough even if they take no time, as on a board with no task.
const MOST_REPEATS: usize = 100_000;

/// One thread count, and its runs so far.
pub struct Contender {
    pub runs: Runs,
    counter: Counter,
    /// The seconds that a run is expected to take.
    expected: f64,
}

impl Contender {
    /// One count is `expected` to take so many seconds.
    pub fn new(threads: usize, expected: f64, counter: Counter) -> Self {
        let runs = Runs { threads, repeats: 1, times: vec![] };
        Self { runs, counter, expected: expected.max(MARGIN * SHORTEST_RUN) }
    }

    /// Returns the solutions, and the time of one count.
    fn run(&mut self, puzzle: Puzzle, cancel: &Cancel) -> Result<(u128, Timing), Failure> {
        let (counter, repeats) = (self.counter.clone().cancel_with(cancel), &mut self.runs.repeats);
        loop {
            let cpu_before = cpu_seconds();
            let count = counter.run_repeatedly(*repeats)?;
            let cpu = (cpu_seconds() - cpu_before) / *repeats as f64;
            Total::compared(puzzle, Subject::All, count.run.engine, count.solutions)?;
            let each = count.run.elapsed.as_secs_f64() / *repeats as f64;
            if each * *repeats as f64 >= SHORTEST_RUN || *repeats == MOST_REPEATS {
                return Ok((count.solutions, Timing { wall_clock: each, cpu }));
            }
            *repeats = ((MARGIN * SHORTEST_RUN / each).ceil() as usize).min(MOST_REPEATS);
        }
    }
}

/// The CPU time of this process so far.
fn cpu_seconds() -> f64 {
    let (mut system, own) = (System::new(), Pid::from_u32(std::process::id()));
    let only_cpu = ProcessRefreshKind::nothing().without_tasks().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, only_cpu);
    system.process(own).map_or(0.0, |process| process.accumulated_cpu_time() as f64 / 1000.0)
}

/// Drops the runs of an unfinished round, so that drift has hit all rows alike, and returns how many rounds are left.
fn keep_whole_rounds(contenders: &mut [Contender]) -> usize {
    let rounds = contenders.iter().map(|contender| contender.runs.times.len()).min().unwrap_or(0);
    contenders.iter_mut().for_each(|contender| contender.runs.times.truncate(rounds));
    rounds
}

/// The indices of the contenders: the last as a warm-up, then all of them in each round, so that drift hits them alike.
fn order(contenders: usize, runs: usize) -> impl Iterator<Item = usize> {
    [contenders - 1].into_iter().chain((0..runs).flat_map(move |_| 0..contenders))
}

pub fn expected_seconds(contenders: &[Contender], runs: usize) -> f64 {
    order(contenders.len(), runs).map(|contender| contenders[contender].expected).sum()
}

/// Times so many `runs` of each contender, and returns the solutions. Progress is drawn only between runs.
/// After a signal, the rounds that have finished are kept.
pub fn measure(
    puzzle: Puzzle,
    contenders: &mut [Contender],
    runs: usize,
    cancel: &Cancel,
    console: Console,
) -> Result<u128, Failure> {
    let mut meter = console.meter("bench".into());
    let (start, total, mut done, mut warm_up) = (Instant::now(), expected_seconds(contenders, runs), 0.0, None);
    for contender in order(contenders.len(), runs) {
        let (solutions, timing) = match contenders[contender].run(puzzle, cancel) {
            Err(Failure::Interrupted(_)) if keep_whole_rounds(contenders) > 0 => break,
            outcome => outcome?,
        };
        match warm_up.replace(solutions) {
            None => {}
            Some(before) if before == solutions => contenders[contender].runs.times.push(timing),
            Some(before) => {
                return Err(Failure::Failed(format!(
                    "one run counted {before}, another {solutions}; suspect the hardware"
                )));
            }
        }
        done += contenders[contender].expected;
        let left = Duration::try_from_secs_f64(start.elapsed().as_secs_f64() * (total / done - 1.0));
        meter.show_share(done / total, left.ok());
    }
    Ok(warm_up.unwrap_or(0))
}
