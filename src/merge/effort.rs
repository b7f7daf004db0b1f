//! Which releases and devices did the work, in how much time, and how much of it was done twice.

use super::Merged;
use std::collections::BTreeMap;
use std::time::Duration;

/// The tasks that one release counted on one kind of device. It is what the files say, which anyone can forge.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The version of nqueens.
    pub version: String,
    /// The model of the CPU with its instruction set, or that of the GPU.
    pub device: String,
    /// Whether that is a GPU.
    pub is_gpu: bool,
    /// How many tasks it counted. A task that it counted in two runs counts twice.
    pub tasks: usize,
    /// Their time on one core, or on the GPU.
    pub time: Duration,
}

impl Merged {
    /// Who did the work, second counts included. A count of a task that several files have copies of counts once.
    pub fn contributions(&self) -> Vec<Contribution> {
        let mut sums = BTreeMap::<_, (usize, Duration)>::new();
        let ledgers = self.engines.iter().map(|work| &work.ledger);
        for (worker, own) in ledgers.flat_map(|ledger| ledger.entries().filter_map(|entry| ledger.credit(entry))) {
            let (tasks, time) = sums.entry((worker.is_gpu, &worker.version, &worker.device)).or_default();
            (*tasks, *time) = (*tasks + 1, time.saturating_add(own));
        }
        let contribution = |((is_gpu, version, device), (tasks, time)): ((_, &String, &String), _)| Contribution {
            version: version.clone(),
            device: device.clone(),
            is_gpu,
            tasks,
            time,
        };
        sums.into_iter().map(contribution).collect()
    }

    /// The finished tasks that are in no [`Self::contributions`], as those from files of format 1 are not.
    pub fn untimed_tasks(&self) -> usize {
        let ledger = &self.main().ledger;
        let is_untimed = |task| ledger.of_task(task).all(|(entry, _)| ledger.credit(entry).is_none());
        ledger.finished().filter(|entry| is_untimed(entry.task)).count()
    }

    /// How many tasks two separate runs counted alike, audits among them. A copy of a file is no second count.
    pub fn confirmed_tasks(&self) -> usize {
        self.engines.iter().map(|work| work.ledger.confirmed().len()).sum()
    }

    /// How many tasks the whole count has, in all its engines.
    pub fn tasks(&self) -> usize {
        self.engines.iter().map(|work| work.header.tasks).sum()
    }
}
