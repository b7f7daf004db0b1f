//! The finished tasks of a run, as entries of a checkpoint.

use crate::checkpoint::{Credit, Entry, Header, Worker};
use crate::engines::Request;
use crate::run::{Counted, Plan};
use crate::{InstructionSet, Shard, cpu_name};
use std::cell::OnceCell;
use std::sync::Arc;

pub struct Ledger {
    pub request: Request,
    pub shard: Shard,
    pub plan: Arc<Plan>,
    pub threads: usize,
    pub instruction_set: InstructionSet,
    /// What a checkpoint had.
    pub resumed: Vec<Entry>,
    pub counted: Vec<Counted>,
    /// For the CPU and for the GPU. Finding the name of a CPU takes longer than a small count.
    pub workers: [OnceCell<Arc<Worker>>; 2],
}

impl Ledger {
    pub fn header(&self) -> Header {
        Header::new(self.request, self.shard, &self.plan.tasks)
    }

    /// Those that were resumed, and the first so many that were counted.
    pub fn entries_up_to(&self, counted: usize) -> impl Iterator<Item = Entry> {
        self.resumed.iter().cloned().chain(self.entries_from(0).take(counted))
    }

    /// Those that were counted, from this one on.
    pub fn entries_from(&self, first: usize) -> impl Iterator<Item = Entry> {
        self.counted[first..].iter().map(|&Counted { task, subtotal, time }| {
            let credit = Credit { worker: self.worker_of(task), microseconds: time.as_micros() as u64 };
            Entry { task, subtotal, credit: Some(credit) }
        })
    }

    pub fn subtotals(&self) -> impl Iterator<Item = u128> {
        self.resumed.iter().map(|entry| entry.subtotal).chain(self.counted.iter().map(|counted| counted.subtotal))
    }

    fn worker_of(&self, task: usize) -> Arc<Worker> {
        let gpu = self.plan.executor(task).gpu();
        Arc::clone(self.workers[usize::from(gpu.is_some())].get_or_init(|| {
            let device = gpu.map_or_else(|| format!("{}, {}", cpu_name(), self.instruction_set), str::to_owned);
            let cores = self.plan.outline.cores(self.threads);
            Arc::new(Worker::new(env!("CARGO_PKG_VERSION"), gpu.is_some(), cores, &device))
        }))
    }
}
