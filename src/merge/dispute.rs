//! Tasks that have more than one subtotal.

use super::{EngineWork, Merged};
use crate::Source;
use crate::checkpoint::Entry;
use std::fmt;

/// A task whose counts differ. Its text names each subtotal, where that is from, and who counted it.
pub struct Dispute {
    /// The task's number.
    pub task: usize,
    claims: Vec<String>,
}

impl Merged {
    /// The tasks of the main engine that have more than one subtotal, in order.
    #[doc(hidden)]
    pub fn disputes(&self) -> Vec<Dispute> {
        self.main().ledger.disputed().into_iter().map(|task| self.main().dispute(task)).collect()
    }
}

impl EngineWork {
    pub(super) fn dispute(&self, task: usize) -> Dispute {
        let claim = |(entry, source): (&Entry, &Source)| {
            let worker = self.ledger.credit(entry).filter(|_| *source != Source::Audit).map(|(worker, _)| worker);
            let worker = worker.map(|worker| format!(" (by nqueens {} on {})", worker.version, worker.device));
            format!("{} {source}{}", entry.subtotal, worker.unwrap_or_default())
        };
        let mut claims: Vec<_> = self.ledger.of_task(task).collect();
        claims.sort_by_key(|&(_, source)| *source == Source::Audit);
        Dispute { task, claims: claims.into_iter().map(claim).collect() }
    }
}

impl fmt::Display for Dispute {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "task {} has the subtotal {}", self.task, self.claims.join(", and "))
    }
}
