//! Auditing an executor that is not trusted: a thread of its own counts random finished tasks again.

use super::{Cancel, Counted, Plan};
use crate::{Error, GpuError};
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
    /// `on_failure` is called on the audit's thread.
    pub fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        plan: &'scope Plan,
        on_failure: impl FnOnce(Error) + Send + 'scope,
    ) -> Result<Self, Error> {
        let ((finished, unaudited), (on_agreement, agreed), stop) = (mpsc::channel(), mpsc::channel(), Cancel::new());
        let audit = Self { finished: Some(finished), agreed, stop: stop.clone() };
        let work = move || match count_again(plan, &unaudited, &on_agreement, &stop) {
            Ok(()) | Err(Error::Cancelled) => {}
            Err(error) => on_failure(error),
        };
        let thread = std::thread::Builder::new().name("nqueens-audit".into()).spawn_scoped(scope, work);
        thread.map(|_| audit).map_err(|error| Error::Spawn { threads: 1, reason: error.to_string() })
    }

    pub fn offer(&self, counted: &[Counted]) {
        // Sending fails only once the audit has failed.
        _ = self.finished.iter().try_for_each(|finished| counted.iter().try_for_each(|&it| finished.send(it)));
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
    on_agreement: &Sender<()>,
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
        let Counted { task, subtotal: on_gpu, .. } = unaudited.swap_remove(random.usize(..unaudited.len()));
        if let Some(auditor) = plan.executor(task).auditor() {
            let own = plan.in_own_list(task);
            let on_cpu = auditor.open(own.1).count(&[own], stop)?[0];
            if on_cpu != on_gpu {
                return Err(GpuError::Disagreement { task, on_gpu, on_cpu }.into());
            }
            _ = on_agreement.send(());
        }
    }
}
