//! Which releases and devices did the work, and in how much time.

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
    /// How many tasks they are.
    pub tasks: usize,
    /// Their time on one core, or on the GPU.
    pub time: Duration,
}

impl Merged {
    /// Who did the work. A task that several files have counts once.
    pub fn contributions(&self) -> Vec<Contribution> {
        let mut sums = BTreeMap::<_, (usize, Duration)>::new();
        for credit in self.finished().filter_map(|entry| entry.credit.as_ref()) {
            let (tasks, time) =
                sums.entry((credit.worker.is_gpu, &credit.worker.version, &credit.worker.device)).or_default();
            (*tasks, *time) = (*tasks + 1, time.saturating_add(Duration::from_micros(credit.microseconds)));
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
        self.finished().filter(|entry| entry.credit.is_none()).count()
    }
}
