//! The workers of one run, who sign its entries.

use crate::checkpoint::{Credit, Entry, Worker, WorkerId, Workers};
use crate::run::{Counted, Plan};
use crate::{Gpu, InstructionSet, cpu_name};
use std::hash::{BuildHasher, RandomState};

pub struct Crew {
    /// The random number of the run's CPU. Its GPU has the next one.
    cpu_id: WorkerId,
    instruction_set: InstructionSet,
    gpu: Option<Gpu>,
    cores: usize,
}

impl Crew {
    pub fn new(instruction_set: InstructionSet, gpu: Option<&Gpu>, cores: usize) -> Self {
        // With 48 bits, even a million runs of one count are unlikely to draw a number twice.
        Self { cpu_id: RandomState::new().hash_one(()) >> 16, instruction_set, gpu: gpu.cloned(), cores }
    }

    pub fn ids(&self) -> [WorkerId; 2] {
        [self.cpu_id, self.cpu_id + 1]
    }

    /// A GPU's run leaves its audits, and the search for symmetric solutions, to the CPU.
    pub fn is_on_gpu(plan: &Plan, counted: &Counted) -> bool {
        plan.executor(counted.task).takes_turns() && !counted.is_audit
    }

    pub fn entry(&self, plan: &Plan, counted: &Counted) -> Entry {
        let worker = self.cpu_id + WorkerId::from(Self::is_on_gpu(plan, counted));
        // Reports leave out a time of zero, so even the quickest task is given some.
        let credit = Credit { worker, microseconds: (counted.effort.as_micros() as u64).max(1) };
        Entry { task: counted.task, subtotal: counted.subtotal, credit: Some(credit) }
    }

    /// This asks the system for the name of the CPU, which takes longer than a small count.
    pub fn describe(&self) -> Workers {
        let worker = |is_gpu, device: &str| Worker::new(env!("CARGO_PKG_VERSION"), is_gpu, self.cores, device);
        let cpu = worker(false, &format!("{}, {}", cpu_name(), self.instruction_set));
        self.ids()
            .into_iter()
            .zip([cpu].into_iter().chain(self.gpu.iter().map(|gpu| worker(true, gpu.name()))))
            .collect()
    }
}
