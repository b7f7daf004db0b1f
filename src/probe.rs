//! A view of single tasks, for the programs in benches/. It is no part of the API.

use crate::engines::Request;
use crate::run::Plan;
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, InstructionSet, Puzzle, Subject};

/// The tasks of one count.
pub struct Probe(Plan);

impl Probe {
    pub fn new(puzzle: Puzzle, engine: Engine, set: InstructionSet) -> Result<Self, Error> {
        Ok(Self(Request { puzzle, subject: Subject::All, engine }.outline(Backend::new(set)?).plan(&Cancel::new())?))
    }

    pub fn tasks(&self) -> usize {
        self.0.tasks.len()
    }

    /// Opens the group of `task`, and returns what counts its tasks. The first call builds the group's data.
    pub fn open(&self, task: usize) -> impl Fn(usize) -> Result<u128, Error> {
        let group = self.0.executor(task).open(self.0.tasks[task]);
        move |task| Ok(group.count(&[(task, self.0.tasks[task])], &Cancel::new())?[0])
    }

    pub fn open_groups(&self, threads: usize) -> usize {
        self.0.open_groups(threads)
    }
}

/// The bound on what a count allocates, in bytes.
pub fn most_allocated(puzzle: &Puzzle, engine: Engine, threads: usize) -> u64 {
    engine.outline(puzzle, Backend::best()).footprint(threads).data
}
