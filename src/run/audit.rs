//! Auditing an executor that is not trusted: a thread of its own counts random finished tasks again.

use super::stopwatch::{Lap, Stopwatch};
use super::{Cancel, Counted, Plan};
use crate::Error;
use std::hash::{BuildHasher, RandomState};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::Scope;
use std::time::Duration;

/// Dropping it stops the audit.
pub struct Audit {
    finished: Option<Sender<Counted>>,
    /// Gets a message for each task that agrees, and closes when the audit ends.
    agreed: Receiver<()>,
    stop: Cancel,
}

impl Audit {
    /// `on_verdict` gets each task that agrees, or the error that ends the audit. It is called on the audit's thread.
    pub fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        plan: &'scope Plan,
        stopwatch: &'scope Stopwatch,
        on_verdict: impl Fn(Result<Counted, Error>) + Send + 'scope,
    ) -> Result<Self, Error> {
        let ((finished, unaudited), (on_agreement, agreed), stop) = (mpsc::channel(), mpsc::channel(), Cancel::new());
        let audit = Self { finished: Some(finished), agreed, stop: stop.clone() };
        let work = move || {
            let on_confirmed = |confirmed| {
                on_verdict(Ok(confirmed));
                _ = on_agreement.send(());
            };
            match count_again(plan, &unaudited, stopwatch, on_confirmed, &stop) {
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

fn count_again(
    plan: &Plan,
    finished: &Receiver<Counted>,
    stopwatch: &Stopwatch,
    on_confirmed: impl Fn(Counted),
    stop: &Cancel,
) -> Result<(), Error> {
    let (mut random, mut unaudited) = (fastrand::Rng::with_seed(RandomState::new().hash_one(())), vec![]);
    loop {
        unaudited.extend(finished.try_iter());
        if unaudited.is_empty() {
            let Ok(next) = finished.recv() else { return Ok(()) };
            unaudited.push(next);
            continue;
        }
        let Counted { task, subtotal, .. } = unaudited.swap_remove(random.usize(..unaudited.len()));
        if let Some(auditor) = plan.executor(task).auditor() {
            let start = stopwatch.start();
            auditor.confirm(plan.in_own_list(task), subtotal, stop)?;
            let Lap { time, effort } = stopwatch.stop_here(&start);
            on_confirmed(Counted { task, subtotal, time, effort, is_audit: true });
        }
    }
}
