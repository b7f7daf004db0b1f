//! A parallel map whose results arrive in order, with bounded memory however slow their consumer is.

use super::threads::pool;
use super::{Cancel, Cancelled};
use crate::Error;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::mpsc;

/// Jobs under way for each thread: enough that one slow job does not idle the others.
const JOBS_PER_THREAD: usize = 4;

/// Runs `work` on the pool, and `consume` on the calling thread.
pub fn map_in_order<Job: Send, Output: Send, Stop>(
    threads: usize,
    mut jobs: impl Iterator<Item = Job>,
    work: impl Fn(Job, &Cancel) -> Result<Output, Cancelled> + Sync,
    mut consume: impl FnMut(Output) -> ControlFlow<Stop>,
) -> Result<ControlFlow<Stop>, Error> {
    let (stop, work) = (&Cancel::new(), &work);
    pool(threads)?.in_place_scope_fifo(|scope| {
        let _stop_workers = stop.on_drop();
        let mut under_way = VecDeque::new();
        loop {
            for job in jobs.by_ref().take(JOBS_PER_THREAD * threads - under_way.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                // Sending fails only once the consumer has stopped.
                scope.spawn_fifo(move |_| drop(sender.send(work(job, stop))));
                under_way.push_back(receiver);
            }
            // A missing result means a panic, which the scope passes on.
            let Some(Ok(output)) = under_way.pop_front().map(|next| next.recv()) else {
                return Ok(ControlFlow::Continue(()));
            };
            if let stopped @ ControlFlow::Break(_) = consume(output?) {
                return Ok(stopped);
            }
        }
    })
}
