//! The runner: puts tasks on a rayon pool and reports their subtotals. It knows nothing of queens.
//!
//! Workers take tasks from one queue, in a fixed order. The calling thread collects the subtotals, so progress and
//! checkpoints need no locks and never hold a worker up.

mod cancel;
mod memory;
mod ordered;
mod plan;
mod shard;
mod sharing;
mod threads;

pub use cancel::Cancel;
pub(crate) use cancel::Cancelled;
pub(crate) use memory::{Memory, check_fits};
pub(crate) use ordered::{Outcome, map_in_order};
pub(crate) use plan::{Chain, Group, Plan, SingleGroup, Task};
pub use shard::Shard;
pub(crate) use sharing::{Reusable, Shared};
pub use threads::MAX_THREADS;
pub(crate) use threads::thread_count;

use crate::Error;
use sharing::lock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

/// How often the calling thread reports, and looks whether to stop.
const TICK: Duration = Duration::from_millis(50);

/// Work that should take less than this stays on the calling thread: a pool takes about as long to start.
const BRIEF: Duration = Duration::from_micros(300);

/// The index of a task, and its subtotal.
pub(crate) type Subtotal = (usize, u128);

/// Counts the `pending` tasks. `report` gets the new subtotals at every tick, and the last ones even after a cancel.
pub(crate) fn run(
    plan: &dyn Plan,
    pending: &[usize],
    threads: usize,
    cancel: &Cancel,
    mut report: impl FnMut(&[Subtotal]) -> Result<(), Error>,
) -> Result<(), Error> {
    let (threads, max_open) = (threads.min(pending.len()), max_open_groups(plan, threads));
    let queue = Mutex::new(Queue { plan, pending, current: None, open: vec![], max_open });
    let finished = Mutex::new(vec![]);
    let count_one = |cancel: &Cancel| -> Option<()> {
        let (group, task) = lock(&queue).next(cancel)?;
        let subtotal = group.count(task, cancel).ok()?;
        lock(&finished).push((task, subtotal));
        Some(())
    };
    let mut reported = 0;
    let mut report_new = || {
        let new = std::mem::take(&mut *lock(&finished));
        reported += new.len();
        report(&new)
    };

    if pending.iter().map(|&task| u128::from(plan.tasks()[task].cost)).sum::<u128>() < BRIEF.as_nanos() {
        // The estimate may be wrong, so the clock has the last word.
        let start = Instant::now();
        while start.elapsed() < 10 * BRIEF && count_one(cancel).is_some() {}
    }
    if !lock(&queue).pending.is_empty() && !cancel.is_cancelled() {
        check_fits(memory_needed(plan, threads))?;
        let stop = Cancel::new();
        threads::pool(threads)?.in_place_scope(|scope| {
            let _stop_workers = stop.on_drop();
            // Nothing is sent: the channel closes when the last worker ends.
            let (working, all_ended) = mpsc::channel::<()>();
            for working in std::iter::repeat_n(working, threads) {
                scope.spawn(|_| {
                    let _working = working;
                    while count_one(&stop).is_some() {}
                });
            }
            while all_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) && !cancel.is_cancelled() {
                report_new()?;
            }
            Ok::<_, Error>(())
        })?;
    }
    report_new()?;
    if reported == pending.len() { Ok(()) } else { Err(Error::Cancelled) }
}

/// Enough groups that every thread finds a task, and no more, as each holds its data in memory.
pub(crate) fn max_open_groups(plan: &dyn Plan, threads: usize) -> usize {
    let groups = plan.tasks().chunk_by(|one, other| one.group == other.group).count();
    (1 + (2 * threads * groups).div_ceil(plan.tasks().len().max(1))).min(groups).min(threads)
}

pub(crate) fn memory_needed(plan: &dyn Plan, threads: usize) -> u64 {
    plan.memory().total(max_open_groups(plan, threads), threads, plan.tasks().len())
}

struct Queue<'a> {
    plan: &'a dyn Plan,
    pending: &'a [usize],
    /// The group of the next task, once it is open.
    current: Option<Arc<dyn Group + 'a>>,
    /// A group's data goes when its last task ends.
    open: Vec<Weak<dyn Group + 'a>>,
    max_open: usize,
}

impl<'a> Queue<'a> {
    fn next(&mut self, cancel: &Cancel) -> Option<(Arc<dyn Group + 'a>, usize)> {
        cancel.check().ok()?;
        let &task = self.pending.first()?;
        let group_of = |task: &usize| self.plan.tasks()[*task].group;
        let (number, next_number) = (group_of(&task), self.pending.get(1).map(group_of));
        let group = self.current.take().or_else(|| self.open(number, cancel))?;
        self.current = (next_number == Some(number)).then(|| Arc::clone(&group));
        self.pending = &self.pending[1..];
        Some((group, task))
    }

    fn open(&mut self, number: u32, cancel: &Cancel) -> Option<Arc<dyn Group + 'a>> {
        loop {
            self.open.retain(|group| group.strong_count() > 0);
            if self.open.len() < self.max_open {
                let group = Arc::from(self.plan.open(number));
                self.open.push(Arc::downgrade(&group));
                return Some(group);
            }
            cancel.check().ok()?;
            std::thread::sleep(Duration::from_micros(100));
        }
    }
}
