//! What an engine hands the runner: tasks whose subtotals add up to the answer, in groups that share prepared data.

use super::{Cancel, Cancelled, Memory};

#[derive(Clone, Copy, Debug)]
pub struct Task {
    /// The tasks of a group are consecutive.
    pub group: u32,
    /// Says which piece of the sum this is, for the fingerprint of the plan.
    pub name: u64,
    /// A fixed estimate, in nanoseconds on one core. It weights the progress and balances the shards.
    pub cost: u64,
}

pub trait Plan: Sync {
    fn tasks(&self) -> &[Task];

    fn memory(&self) -> Memory {
        Memory::default()
    }

    /// Makes room for a group's data. This is quick: the tasks build the data, and dropping the group frees it.
    fn open(&self, group: u32) -> Box<dyn Group + '_>;
}

pub trait Group: Send + Sync {
    /// The subtotal of the task with this index in the plan.
    fn count(&self, task: usize, cancel: &Cancel) -> Result<u128, Cancelled>;
}

impl<F: Fn(usize, &Cancel) -> Result<u128, Cancelled> + Send + Sync> Group for F {
    fn count(&self, task: usize, cancel: &Cancel) -> Result<u128, Cancelled> {
        self(task, cancel)
    }
}

/// A plan whose tasks need no prepared data.
pub struct SingleGroup<F> {
    tasks: Vec<Task>,
    count: F,
}

impl<F: Fn(usize, &Cancel) -> Result<u128, Cancelled> + Sync> SingleGroup<F> {
    pub fn new(tasks: Vec<Task>, count: F) -> Self {
        Self { tasks, count }
    }
}

impl<F: Fn(usize, &Cancel) -> Result<u128, Cancelled> + Sync> Plan for SingleGroup<F> {
    fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    fn open(&self, _: u32) -> Box<dyn Group + '_> {
        Box::new(&self.count)
    }
}

/// The tasks of one plan, then those of another.
pub struct Chain {
    first: Box<dyn Plan>,
    second: Box<dyn Plan>,
    first_groups: u32,
    tasks: Vec<Task>,
}

impl Chain {
    pub fn new(first: Box<dyn Plan>, second: Box<dyn Plan>) -> Self {
        let first_groups = first.tasks().last().map_or(0, |task| task.group + 1);
        let renumbered = second.tasks().iter().map(|&task| Task { group: first_groups + task.group, ..task });
        let tasks = first.tasks().iter().copied().chain(renumbered).collect();
        Self { first, second, first_groups, tasks }
    }
}

impl Plan for Chain {
    fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    fn memory(&self) -> Memory {
        self.first.memory().max(self.second.memory())
    }

    fn open(&self, group: u32) -> Box<dyn Group + '_> {
        let Some(group) = group.checked_sub(self.first_groups) else { return self.first.open(group) };
        let (group, offset) = (self.second.open(group), self.first.tasks().len());
        Box::new(move |task, cancel: &Cancel| group.count(task - offset, cancel))
    }
}
