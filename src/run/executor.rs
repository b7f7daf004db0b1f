//! Executors: what counts the tasks of a list. Unlike the list, an executor and its models are free to change.

use super::{Cancel, Cancelled, Task};
use crate::Error;
use std::time::Duration;

/// A task that a run has finished.
#[derive(Clone, Copy, Debug)]
pub struct Counted {
    pub task: usize,
    pub subtotal: u128,
    /// The wall-clock time that the task had a core or a device to itself, which gives the pace of the run.
    pub time: Duration,
    /// The time that the core or the device really worked on the task, which goes on record.
    pub effort: Duration,
    /// Whether this is a second count of a finished task, by the run's own audit.
    pub is_audit: bool,
}

#[cfg(test)]
impl Counted {
    pub fn taking(task: usize, time: Duration) -> Self {
        Self { task, subtotal: 0, time, effort: time, is_audit: false }
    }
}

pub trait Executor: Send + Sync {
    /// The time that the whole list is expected to take on one thread.
    fn nanoseconds(&self) -> f64;

    /// A bound on the bytes that it holds at once, with this many threads and [`Self::open_groups`].
    fn memory(&self, threads: usize) -> u64;

    /// The most threads that it has a use for.
    fn most_threads(&self) -> usize {
        usize::MAX
    }

    /// How many groups may be under way at once.
    fn open_groups(&self, _threads: usize) -> usize {
        2
    }

    /// Whether the first tasks of a group build data for the rest, so that one alone says little about their time.
    fn shares_data(&self) -> bool {
        false
    }

    /// Whether the threads only hand batches to one device, which counts them in turn.
    fn takes_turns(&self) -> bool {
        false
    }

    /// Whether the first batches take longer than the rest, so that a sample should not time them.
    fn needs_warm_up(&self) -> bool {
        false
    }

    /// The most tasks in one call of [`Group::count`]. `None` leaves that to the runner.
    fn batch_size(&self) -> Option<usize> {
        None
    }

    /// The executor that counts some tasks again, if this one is not trusted.
    fn auditor(&self) -> Option<&dyn Executor> {
        None
    }

    /// Makes room for the data of the group that has this task. This is quick: the tasks build the data, and
    /// dropping the group frees it.
    fn open(&self, member: Task) -> Box<dyn Group + '_>;
}

pub trait Group: Send + Sync {
    /// The subtotal of each of some tasks of this group, which come with their numbers.
    fn count(&self, batch: &[(usize, Task)], cancel: &Cancel) -> Result<Vec<u128>, Error>;
}

/// A function that counts one task is a group.
impl<F: Fn(usize, Task, &Cancel) -> Result<u128, Cancelled> + Send + Sync> Group for F {
    fn count(&self, batch: &[(usize, Task)], cancel: &Cancel) -> Result<Vec<u128>, Error> {
        batch.iter().map(|&(number, task)| Ok(self(number, task, cancel)?)).collect()
    }
}

/// Enough open groups to have two tasks waiting for each thread, and no more, as each may hold data.
pub fn open_groups_to_feed(threads: usize, groups: usize, tasks: usize) -> usize {
    (1 + (2 * threads * groups).div_ceil(tasks.max(1))).min(groups).max(1)
}
