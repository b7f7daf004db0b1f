//! Auditing an executor that is not trusted: a thread of its own counts random finished tasks again.
//!
//! A run may be stopped before its audit has finished one task. It then leaves a task **overdue**, which a later run
//! audits first.

use super::stopwatch::{Lap, Stopwatch};
use super::{Cancel, Counted, Plan};
use crate::{Error, GpuError};
use std::hash::{BuildHasher, RandomState};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::Scope;
use std::time::Duration;

/// Dropping it stops the audit.
pub struct Audit {
    finished: Option<Sender<Counted>>,
    /// Gets a message for each task of this run that agrees, and closes when the audit ends.
    agreed: Receiver<()>,
    stop: Cancel,
}

impl Audit {
    /// `on_verdict` gets the new count of each `overdue` task, and then each task of this run that agrees, or the error
    /// that ends the audit. It is called on the audit's thread.
    pub fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        plan: &'scope Plan,
        overdue: &'scope [usize],
        stopwatch: &'scope Stopwatch,
        on_verdict: impl Fn(Result<Counted, Error>) + Send + 'scope,
    ) -> Result<Self, Error> {
        let ((finished, unaudited), (on_agreement, agreed), stop) = (mpsc::channel(), mpsc::channel(), Cancel::new());
        let audit = Self { finished: Some(finished), agreed, stop: stop.clone() };
        let work = move || {
            let recounter = Recounter { plan, stopwatch, stop: &stop };
            let on_confirmed = |confirmed| {
                on_verdict(Ok(confirmed));
                _ = on_agreement.send(());
            };
            let caught_up = overdue.iter().try_for_each(|&task| recounter.count(task).map(|it| on_verdict(Ok(it))));
            match caught_up.and_then(|()| recounter.confirm_some(&unaudited, on_confirmed)) {
                Ok(()) | Err(Error::Cancelled) => {}
                Err(error) => on_verdict(Err(error)),
            }
        };
        let thread = std::thread::Builder::new().name("nqueens-audit".into()).spawn_scoped(scope, work);
        thread.map(|_| audit).map_err(|error| Error::Spawn { threads: 1, reason: error.to_string() })
    }

    pub fn offer(&self, counted: &[Counted]) {
        let mut unaudited = counted.iter().filter(|counted| !counted.is_audit);
        // Sending fails only once the audit has failed.
        _ = self.finished.iter().try_for_each(|finished| unaudited.try_for_each(|&it| finished.send(it)));
    }

    /// Says that no more tasks will come. Returns within `patience` whether one has been audited, or none can be.
    pub fn is_enough(&mut self, patience: Duration) -> bool {
        self.finished = None;
        self.agreed.recv_timeout(patience) != Err(RecvTimeoutError::Timeout)
    }
}

impl Drop for Audit {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

struct Recounter<'a> {
    plan: &'a Plan,
    stopwatch: &'a Stopwatch,
    stop: &'a Cancel,
}

impl Recounter<'_> {
    /// Counts a task on this thread, with an executor that is trusted.
    fn count(&self, task: usize) -> Result<Counted, Error> {
        let (executor, in_own_list) = (self.plan.executor(task), self.plan.in_own_list(task));
        let start = self.stopwatch.start();
        let subtotal = executor.auditor().unwrap_or(executor).open(in_own_list.1).count(&[in_own_list], self.stop)?[0];
        let Lap { time, effort } = self.stopwatch.stop_here(&start);
        Ok(Counted { task, subtotal, time, effort, is_audit: true })
    }

    fn confirm_some(&self, finished: &Receiver<Counted>, on_confirmed: impl Fn(Counted)) -> Result<(), Error> {
        let (mut random, mut unaudited) = (fastrand::Rng::with_seed(RandomState::new().hash_one(())), vec![]);
        loop {
            unaudited.extend(finished.try_iter());
            if unaudited.is_empty() {
                let Ok(next) = finished.recv() else { return Ok(()) };
                unaudited.push(next);
                continue;
            }
            let Counted { task, subtotal: on_gpu, .. } = unaudited.swap_remove(random.usize(..unaudited.len()));
            if self.plan.executor(task).auditor().is_some() {
                let again = self.count(task)?;
                if again.subtotal != on_gpu {
                    return Err(GpuError::Disagreement { task, on_gpu, on_cpu: again.subtotal }.into());
                }
                on_confirmed(again);
            }
        }
    }
}
