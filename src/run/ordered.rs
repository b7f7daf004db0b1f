//! A parallel map whose results arrive in order, with bounded memory however slow their consumer is.

use super::threads::{pool, worth_starting};
use super::{Cancel, Cancelled};
use crate::Error;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Jobs under way for each thread: enough that one slow job does not idle the others.
const JOBS_PER_THREAD: usize = 3;

/// How often it looks whether to stop, while it waits for a job.
const TICK: Duration = Duration::from_millis(50);

pub enum Outcome<Job, Output> {
    Done(Output),
    /// The output would be too large to hold. These jobs take the place of the one.
    Split(Vec<Job>),
}

impl<Job, Output> Outcome<Job, Output> {
    pub fn map<Other>(self, change: impl FnOnce(Output) -> Other) -> Outcome<Job, Other> {
        match self {
            Self::Done(output) => Outcome::Done(change(output)),
            Self::Split(jobs) => Outcome::Split(jobs),
        }
    }

    /// The output, or else none, as the smaller jobs go on a `stack` that has the next job last.
    pub fn or_stack(self, stack: &mut Vec<Job>) -> Option<Output> {
        match self {
            Self::Done(output) => return Some(output),
            Self::Split(jobs) => stack.extend(jobs.into_iter().rev()),
        }
        None
    }
}

enum Queued<Job, Output> {
    Waiting(Job),
    Started(mpsc::Receiver<Result<Outcome<Job, Output>, Cancelled>>),
}

/// Runs `work` on the pool, and `consume` on the calling thread.
pub fn map_in_order<Job: Send, Output: Send, Stop>(
    threads: usize,
    cancel: &Cancel,
    mut jobs: impl Iterator<Item = Job>,
    work: impl Fn(Job, &Cancel) -> Result<Outcome<Job, Output>, Cancelled> + Sync,
    mut consume: impl FnMut(Output) -> ControlFlow<Stop>,
) -> Result<ControlFlow<Stop>, Error> {
    // It may be stopped at any time, so no length of the work is known.
    let threads = worth_starting(threads, 0.0);
    let (stop, work, window) = (&Cancel::new(), &work, JOBS_PER_THREAD * threads);
    pool(threads)?.in_place_scope_fifo(|scope| {
        let _stop_workers = stop.on_drop();
        let mut queue = VecDeque::new();
        loop {
            for place in 0..window {
                if place == queue.len() {
                    let Some(job) = jobs.next() else { break };
                    queue.push_back(Queued::Waiting(job));
                }
                if let Queued::Waiting(_) = queue[place] {
                    let (sender, receiver) = mpsc::sync_channel(1);
                    if let Queued::Waiting(job) = std::mem::replace(&mut queue[place], Queued::Started(receiver)) {
                        // Sending fails only once the consumer has stopped.
                        scope.spawn_fifo(move |_| drop(sender.send(work(job, stop))));
                    }
                }
            }
            let Some(Queued::Started(first)) = queue.pop_front() else { return Ok(ControlFlow::Continue(())) };
            let outcome = loop {
                cancel.check()?;
                match first.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) => {}
                    // A missing result means a panic, which the scope passes on.
                    received => break received.unwrap_or(Err(Cancelled))?,
                }
            };
            match outcome {
                Outcome::Split(parts) => parts.into_iter().rev().for_each(|job| queue.push_front(Queued::Waiting(job))),
                Outcome::Done(output) => {
                    if let stopped @ ControlFlow::Break(_) = consume(output) {
                        return Ok(stopped);
                    }
                }
            }
        }
    })
}
