//! From task lists and their executors to a plan: numbered tasks, and what counts each of them.

use super::{Cancel, Cancelled, Executor, Footprint, Task, TaskList, Visit, thread_count, usable_cpus};
use crate::Error;
use std::sync::{Arc, OnceLock};

/// The most bytes for a task: in its plan, in the order of work, among the subtotals and in a checkpoint being read.
const BYTES_PER_TASK: u64 = 256;

/// More than so many tasks, of under so many nanoseconds each, share their jobs: such a task takes less than timing it.
const MANY_TASKS: usize = 10_000;
const TINY_TASK: f64 = 100_000.0;
const TINY_TASKS_AT_ONCE: usize = 16;

/// Lists of tasks, one after the other, each with its executor. It is small and quick to make for any board.
pub struct Outline {
    parts: Vec<Part>,
}

struct Part {
    list: Arc<dyn TaskList>,
    executor: Box<dyn Executor>,
    /// A model may sample its tasks, so it is asked once.
    nanoseconds: OnceLock<f64>,
}

impl Part {
    fn nanoseconds(&self) -> f64 {
        *self.nanoseconds.get_or_init(|| self.executor.nanoseconds())
    }
}

impl Outline {
    pub fn new(list: Arc<dyn TaskList>, executor: impl Executor + 'static) -> Self {
        Self { parts: vec![Part { list, executor: Box::new(executor), nanoseconds: OnceLock::new() }] }
    }

    pub fn followed_by(mut self, other: Self) -> Self {
        self.parts.extend(other.parts);
        self
    }

    /// The time that all tasks are expected to take on one thread.
    pub fn nanoseconds(&self) -> f64 {
        self.parts.iter().map(Part::nanoseconds).sum()
    }

    /// What planning and counting take. With no threads, that is only the plan.
    pub fn footprint(&self, threads: usize) -> Footprint {
        let (tasks, threads) = (self.most_tasks(), self.useful_threads(threads));
        let executors = self.parts.iter().filter(|_| threads > 0).map(|part| part.executor.memory(threads));
        Footprint::new(executors.fold(BYTES_PER_TASK * tasks as u64, u64::saturating_add), threads)
    }

    /// The threads that were `asked` for, or else one for each CPU as far as they fit in memory.
    pub fn threads(&self, asked: Option<usize>) -> Result<usize, Error> {
        let threads = thread_count(asked)?;
        if asked.is_some() { self.footprint(threads).check().map(|()| threads) } else { self.fitting_threads(threads) }
    }

    /// The most threads that fit in memory, up to `most`. The error is that of one thread.
    pub fn fitting_threads(&self, most: usize) -> Result<usize, Error> {
        let fits = |&threads: &usize| self.footprint(threads).check().is_ok();
        if fits(&most) {
            return Ok(most);
        }
        self.footprint(1).check()?;
        Ok(1 + Vec::from_iter(2..most).partition_point(fits))
    }

    /// The first list decides, as it has nearly all the work.
    pub fn useful_threads(&self, threads: usize) -> usize {
        threads.min(self.most_tasks()).min(self.parts[0].executor.most_threads())
    }

    /// How many tasks are really counted at once.
    pub fn cores(&self, threads: usize) -> usize {
        if self.parts[0].executor.takes_turns() { 1 } else { self.useful_threads(threads).clamp(1, usable_cpus()) }
    }

    pub fn most_tasks(&self) -> usize {
        self.parts.iter().map(|part| part.list.most_tasks()).sum()
    }

    /// Visits the tasks of every list, with their groups numbered on from one list to the next.
    /// Returns where each list starts.
    pub fn for_each(&self, visit: &mut Visit) -> Result<Vec<Start>, Cancelled> {
        let (mut starts, mut next) = (vec![], Start { task: 0, group: 0 });
        for part in &self.parts {
            let start = next;
            part.list.for_each(&mut |task| {
                let group = start.group + task.group;
                next = Start { task: next.task + 1, group: group + 1 };
                visit(Task { group, ..task })
            })?;
            starts.push(start);
        }
        Ok(starts)
    }

    /// Does all tasks on the calling thread, for what they do besides counting. Nothing but a cancel can stop that.
    pub fn run_here(&self, cancel: &Cancel) -> Result<(), Cancelled> {
        self.parts.iter().try_for_each(|Part { list, executor, .. }| {
            let mut numbers = 0..;
            list.for_each(&mut |task| {
                let batch = Vec::from_iter(numbers.next().zip(Some(task)));
                executor.open(task).count(&batch, cancel).map(drop).map_err(|_| Cancelled)
            })
        })
    }

    /// Lists the tasks, unless they alone would not fit in memory.
    pub fn plan(self, cancel: &Cancel) -> Result<Plan, Error> {
        self.footprint(0).check()?;
        let mut tasks = Vec::with_capacity(self.most_tasks());
        let starts = self.for_each(&mut |task| cancel.check().map(|()| tasks.push(task)))?;
        Ok(Plan { outline: self, starts, tasks })
    }
}

/// The first task number and the first group number of a list within its plan.
#[derive(Clone, Copy)]
pub struct Start {
    task: usize,
    group: u32,
}

pub struct Plan {
    pub outline: Outline,
    starts: Vec<Start>,
    pub tasks: Vec<Task>,
}

impl Plan {
    /// The executor of a task.
    pub fn executor(&self, number: usize) -> &dyn Executor {
        &*self.outline.parts[self.part_of(number)].executor
    }

    /// The most tasks in one job with this task.
    pub fn batch_size(&self, number: usize) -> usize {
        let (executor, tasks) = (self.executor(number), self.tasks.len());
        let are_tiny = tasks > MANY_TASKS && self.outline.nanoseconds() < TINY_TASK * tasks as f64;
        executor.batch_size().unwrap_or(if are_tiny { TINY_TASKS_AT_ONCE } else { 1 })
    }

    /// A task and its number as they are in its own list, which is how its executor knows them.
    pub fn in_own_list(&self, number: usize) -> (usize, Task) {
        let (start, task) = (self.starts[self.part_of(number)], self.tasks[number]);
        (number - start.task, Task { group: task.group - start.group, ..task })
    }

    /// How many groups may be under way at once. The first list decides, as it has nearly all the work.
    pub fn open_groups(&self, threads: usize) -> usize {
        self.outline.parts[0].executor.open_groups(threads)
    }

    pub fn needs_audit(&self) -> bool {
        self.outline.parts.iter().any(|part| part.executor.auditor().is_some())
    }

    pub fn weight(&self, numbers: impl IntoIterator<Item = usize>) -> u128 {
        numbers.into_iter().map(|number| u128::from(self.tasks[number].weight)).sum()
    }

    fn part_of(&self, number: usize) -> usize {
        self.starts.partition_point(|start| start.task <= number) - 1
    }
}
