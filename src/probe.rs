//! A view of single tasks, for the programs in benches/. It is no part of the API.

use crate::engine::Job;
use crate::run::{self, Plan};
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, InstructionSet, Puzzle, Shard};

/// The tasks of one count.
pub struct Probe(Box<dyn Plan>);

impl Probe {
    pub fn new(puzzle: Puzzle, engine: Engine, set: InstructionSet) -> Result<Self, Error> {
        Ok(Self(Job { puzzle, unique: false, engine }.plan(Backend::new(set)?)))
    }

    /// The tasks of each group, in the order of work.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let order = Shard::WHOLE.tasks(self.0.tasks());
        order.chunk_by(|&one, &other| self.group(one) == self.group(other)).map(Vec::from).collect()
    }

    /// A task's fixed cost estimate, in nanoseconds.
    pub fn cost(&self, task: usize) -> u64 {
        self.0.tasks()[task].cost
    }

    /// Opens the group of `task`, and returns what counts its tasks. The first call builds the group's data.
    pub fn open(&self, task: usize) -> impl Fn(usize) -> Option<u128> {
        let group = self.0.open(self.group(task));
        move |task| group.count(task, &Cancel::new()).ok()
    }

    pub fn max_open_groups(&self, threads: usize) -> usize {
        run::max_open_groups(&*self.0, threads)
    }

    /// The estimate behind the memory refusal, in bytes.
    pub fn memory(&self, threads: usize) -> u64 {
        run::memory_needed(&*self.0, threads)
    }

    fn group(&self, task: usize) -> u32 {
        self.0.tasks()[task].group
    }
}
