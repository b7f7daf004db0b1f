//! What a running count tells its caller.

use crate::Error;
use crate::run::{Subtotal, Task};
use std::path::Path;
use std::time::Duration;

/// News from a count. It arrives on the calling thread.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Comes at the start, then about twenty times a second, and at the end.
    Progress(Progress),
    /// Work is saved to this file from now on. Given as [`Counter::checkpoint`](crate::Counter::checkpoint),
    /// it resumes the count.
    Saving(&'a Path),
    /// [`Counter::autosave`](crate::Counter::autosave) failed. The count goes on.
    AutosaveFailed(&'a Error),
}

/// How far a count has come. Tasks are weighted by their expected cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    total: u128,
    done: u128,
    resumed: u128,
}

impl Progress {
    pub(crate) fn of(tasks: &[Task], all: &[usize], pending: &[usize]) -> Self {
        let cost = |indices: &[usize]| indices.iter().map(|&task| u128::from(tasks[task].cost)).sum::<u128>();
        let (total, left) = (cost(all), cost(pending));
        Self { total, done: total - left, resumed: total - left }
    }

    pub(crate) fn add(&mut self, tasks: &[Task], finished: &[Subtotal]) {
        self.done += finished.iter().map(|&(task, _)| u128::from(tasks[task].cost)).sum::<u128>();
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn done(&self) -> f64 {
        self.share(self.done)
    }

    /// The share that a checkpoint held at the start.
    pub fn resumed(&self) -> f64 {
        self.share(self.resumed)
    }

    /// The time to go at the mean pace so far, once a task has finished.
    pub fn time_left(&self, elapsed: Duration) -> Option<Duration> {
        let (left, counted) = ((self.total - self.done) as f64, (self.done - self.resumed) as f64);
        Duration::try_from_secs_f64(elapsed.as_secs_f64() * left / counted).ok()
    }

    fn share(&self, cost: u128) -> f64 {
        if cost == self.total { 1.0 } else { cost as f64 / self.total as f64 }
    }
}
