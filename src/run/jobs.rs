//! Tasks as rayon jobs.
//!
//! The calling thread spawns a job for each task, or for each batch where an executor takes many. Rayon starts jobs
//! from outside its pool in the order in which they were spawned. Only a few groups have jobs at any time, which
//! bounds the memory: when the last job of a group ends, it wakes the calling thread to spawn those of the next.
//! That thread also hands on the subtotals, so progress and checkpoints need no locks.

use super::audit::Audit;
use super::sharing::lock;
use super::stopwatch::{Lap, Stopwatch};
use super::threads::{pool, worth_starting};
use super::{Cancel, Counted, Group, Plan};
use crate::Error;
use std::cmp::Reverse;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// How often the calling thread reports, and looks whether to stop.
const TICK: Duration = Duration::from_millis(50);

/// Work that should take less than this stays on the calling thread: a pool takes about as long to start.
const BRIEF: Duration = Duration::from_micros(300);

/// A group with more tasks than this is opened several times, so that the waiting jobs take little memory.
const MOST_TASKS_AT_ONCE: usize = 4096;

/// This many jobs for each thread, at the end of a run, start with the heaviest, so that the threads end together.
const LAST_JOBS_PER_THREAD: usize = 8;

/// Counts the `pending` tasks. `report` gets those that are new at every tick, and the last ones even after a failure.
pub fn run(
    plan: &Plan,
    pending: &[usize],
    threads: usize,
    cancel: &Cancel,
    report: impl FnMut(&[Counted]) -> Result<(), Error>,
) -> Result<(), Error> {
    run_and_audit(plan, pending, &[], threads, cancel, report)
}

/// Does what [`run`] does, and does not end before its audit has counted the `overdue` tasks of earlier runs again.
pub fn run_and_audit(
    plan: &Plan,
    pending: &[usize],
    overdue: &[usize],
    threads: usize,
    cancel: &Cancel,
    mut report: impl FnMut(&[Counted]) -> Result<(), Error>,
) -> Result<(), Error> {
    let nanoseconds = plan.outline.nanoseconds();
    let threads = worth_starting(plan.outline.useful_threads(threads).min(pending.len()), nanoseconds);
    let results = Results { counted: Mutex::default(), failure: Mutex::default(), stopwatch: Stopwatch::new(threads) };
    let outcome = std::thread::scope(|scope| {
        let on_verdict = |verdict| match verdict {
            Ok(confirmed) => lock(&results.counted).push(confirmed),
            // What an audit finds outweighs any other failure, as it decides whether the subtotals are kept.
            Err(error) => *lock(&results.failure) = Some(error),
        };
        let start_audit = || Audit::start(scope, plan, overdue, &results.stopwatch, on_verdict);
        let mut audit = (plan.needs_audit() || !overdue.is_empty()).then(start_audit).transpose()?;
        let mut report_new = |audit: &Option<Audit>| {
            // The reading tells the stopwatch that the process is awake.
            results.stopwatch.read();
            let new = results.take_counted();
            audit.iter().for_each(|audit| audit.offer(&new));
            report(&new)
        };
        let counted =
            if nanoseconds < BRIEF.as_nanos() as f64 { count_here(plan, pending, cancel, &results) } else { 0 };
        let pending = &pending[counted..];
        if !pending.is_empty() && results.is_fine() {
            count_on_pool(plan, pending, threads, cancel, &results, &mut || report_new(&audit))?;
        }
        report_new(&audit)?;
        // However short the run, at least one task is audited.
        while results.is_fine() && audit.as_mut().is_some_and(|audit| !audit.is_enough(TICK)) {
            cancel.check()?;
            report_new(&None)?;
        }
        audit.map_or(Ok(()), |_| report_new(&None))
    });
    match lock(&results.failure).take() {
        None | Some(Error::Cancelled) if outcome.is_err() => outcome,
        failure => failure.map_or(Ok(()), Err),
    }
}

/// What the jobs leave for the calling thread.
struct Results {
    counted: Mutex<Vec<Counted>>,
    /// The first one.
    failure: Mutex<Option<Error>>,
    stopwatch: Stopwatch,
}

impl Results {
    fn count(&self, plan: &Plan, group: &dyn Group, batch: &[usize], cancel: &Cancel) {
        let tasks: Vec<_> = batch.iter().map(|&task| plan.in_own_list(task)).collect();
        let start = self.stopwatch.start();
        let subtotals = match cancel.check().map_err(Error::from).and_then(|()| group.count(&tasks, cancel)) {
            Ok(subtotals) => subtotals,
            Err(error) => return self.fail(error),
        };
        let Lap { time, effort } = self.stopwatch.stop(plan.executor(batch[0]), &start);
        let weight = plan.weight(batch.iter().copied());
        let counted = |(&task, subtotal): (&usize, u128)| {
            let share = plan.tasks[task].weight as f64 / weight as f64;
            Counted { task, subtotal, time: time.mul_f64(share), effort: effort.mul_f64(share), is_audit: false }
        };
        lock(&self.counted).extend(batch.iter().zip(subtotals).map(counted));
    }

    fn fail(&self, error: Error) {
        lock(&self.failure).get_or_insert(error);
    }

    fn take_counted(&self) -> Vec<Counted> {
        std::mem::take(&mut lock(&self.counted))
    }

    fn is_fine(&self) -> bool {
        lock(&self.failure).is_none()
    }
}

/// The `pending` tasks in stretches of one group.
fn stretches<'a>(plan: &'a Plan, pending: &'a [usize]) -> impl Iterator<Item = &'a [usize]> {
    let groups = pending.chunk_by(|&one, &other| plan.tasks[one].group == plan.tasks[other].group);
    groups.flat_map(|group| group.chunks(MOST_TASKS_AT_ONCE))
}

/// Opens the group of a stretch, and cuts the stretch into batches.
fn open_group<'a, 'b>(
    plan: &'a Plan,
    stretch: &'b [usize],
) -> (Box<dyn Group + 'a>, impl Iterator<Item = &'b [usize]>) {
    let (executor, (_, first)) = (plan.executor(stretch[0]), plan.in_own_list(stretch[0]));
    (executor.open(first), stretch.chunks(plan.batch_size(stretch[0])))
}

/// Counts on the calling thread for a moment, and returns how many tasks it took.
fn count_here(plan: &Plan, pending: &[usize], cancel: &Cancel, results: &Results) -> usize {
    let (start, mut counted) = (Instant::now(), 0);
    for stretch in stretches(plan, pending) {
        let (group, batches) = open_group(plan, stretch);
        for batch in batches {
            // The estimate may be wrong, so the clock has the last word.
            if start.elapsed() > 10 * BRIEF {
                return counted;
            }
            results.count(plan, &*group, batch, cancel);
            counted += batch.len();
        }
    }
    counted
}

fn count_on_pool(
    plan: &Plan,
    pending: &[usize],
    threads: usize,
    cancel: &Cancel,
    results: &Results,
    report_new: &mut dyn FnMut() -> Result<(), Error>,
) -> Result<(), Error> {
    let mut waiting = stretches(plan, pending).peekable();
    let (stop, most_open) = (&Cancel::new(), plan.open_groups(threads));
    pool(threads)?.in_place_scope_fifo(|scope| {
        let _stop_jobs = stop.on_drop();
        let (on_close, closings) = mpsc::channel();
        let (mut open, mut next_tick) = (0, Instant::now() + TICK);
        loop {
            let mut jobs = vec![];
            for stretch in waiting.by_ref().take(most_open - open) {
                let (group, batches) = open_group(plan, stretch);
                // The last job drops both, in this order, so a group's data is gone before the next group opens.
                let shared = Arc::new((group, OnClose(on_close.clone())));
                jobs.extend(batches.map(|batch| (Arc::clone(&shared), batch)));
                open += 1;
            }
            if waiting.peek().is_none() {
                let last = jobs.len().saturating_sub(LAST_JOBS_PER_THREAD * (threads - 1));
                jobs[last..].sort_by_key(|(_, batch)| Reverse(plan.weight(batch.iter().copied())));
            }
            for (shared, batch) in jobs {
                scope.spawn_fifo(move |_| results.count(plan, &*shared.0, batch, stop));
            }
            if open == 0 || !results.is_fine() {
                return Ok(());
            }
            if cancel.is_cancelled() {
                results.fail(Error::Cancelled);
                return Ok(());
            }
            if closings.recv_timeout(next_tick.saturating_duration_since(Instant::now())).is_ok() {
                open -= 1;
            }
            if Instant::now() >= next_tick {
                report_new()?;
                next_tick = Instant::now() + TICK;
            }
        }
    })
}

/// Wakes the calling thread when it is dropped, even by a panic.
struct OnClose(Sender<()>);

impl Drop for OnClose {
    fn drop(&mut self) {
        // Sending fails only once the run has ended.
        _ = self.0.send(());
    }
}

#[cfg(test)]
mod tests;
