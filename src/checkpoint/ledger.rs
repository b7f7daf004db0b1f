//! The entries of one request, from any number of files. Each count of a task stands in it once, however many copies
//! of that count the files have.

use super::entry::{Entry, Worker, Workers};
use super::{CheckpointError, Source};
use crate::Error;
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Default)]
pub struct Ledger {
    /// Each entry, with the index of the first source that had it.
    entries: BTreeMap<Entry, usize>,
    sources: Vec<Source>,
    pub workers: Workers,
}

impl Ledger {
    pub fn add(&mut self, entries: &[Entry], source: Source) {
        for &entry in entries {
            self.entries.entry(entry).or_insert(self.sources.len());
        }
        self.sources.push(source);
    }

    pub fn remove(&mut self, entry: &Entry) {
        self.entries.remove(entry);
    }

    /// All entries, in order of their tasks.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.keys()
    }

    /// The entries of one task, in order of their subtotals.
    pub fn of_task(&self, task: usize) -> impl Iterator<Item = (&Entry, &Source)> + Clone {
        let from_task = self.entries.range(Entry { task, subtotal: 0, credit: None }..);
        from_task
            .take_while(move |(entry, _)| entry.task == task)
            .map(|(entry, &source)| (entry, &self.sources[source]))
    }

    pub fn has(&self, task: usize) -> bool {
        self.of_task(task).next().is_some()
    }

    /// One entry for each finished task, in order.
    pub fn finished(&self) -> impl Iterator<Item = &Entry> {
        let mut last = None;
        self.entries().filter(move |entry| last.replace(entry.task) != Some(entry.task))
    }

    /// The tasks that separate counts gave the same subtotal.
    pub fn confirmed(&self) -> Vec<usize> {
        self.tasks_counted_twice(|one, other| one == other)
    }

    /// One entry for each run on a GPU that has some of these `tasks`, but none that a second count has confirmed. It is
    /// the entry with the largest subtotal, where a faulty card has had the most chances to err.
    pub fn unaudited(&self, tasks: &[usize]) -> Vec<(&Entry, &Source)> {
        let gpu_of = |entry: &Entry| {
            entry.credit.map(|it| it.worker).filter(|id| self.workers.get(id).is_some_and(|it| it.is_gpu))
        };
        let mut largest = BTreeMap::new();
        for (entry, source) in tasks.iter().flat_map(|&task| self.of_task(task)) {
            if let Some(gpu) = gpu_of(entry) {
                let so_far = largest.entry(gpu).or_insert((entry, source));
                *so_far = std::cmp::max_by_key(*so_far, (entry, source), |(entry, _)| entry.subtotal);
            }
        }
        let confirmed = self.confirmed().into_iter().flat_map(|task| self.of_task(task));
        confirmed.filter_map(|(entry, _)| gpu_of(entry)).for_each(|gpu| _ = largest.remove(&gpu));
        largest.into_values().collect()
    }

    /// The tasks that have more than one subtotal.
    pub fn disputed(&self) -> Vec<usize> {
        self.tasks_counted_twice(|one, other| one != other)
    }

    fn tasks_counted_twice(&self, subtotals_are: impl Fn(u128, u128) -> bool) -> Vec<usize> {
        let neighbours = self.entries().zip(self.entries().skip(1));
        let found =
            neighbours.filter(|(one, next)| one.task == next.task && subtotals_are(one.subtotal, next.subtotal));
        let mut tasks: Vec<_> = found.map(|(entry, _)| entry.task).collect();
        tasks.dedup();
        tasks
    }

    /// Fails on the first task that has more than one subtotal.
    pub fn expect_agreement(&self) -> Result<(), Error> {
        let Some(&task) = self.disputed().first() else { return Ok(()) };
        let mut claims: Vec<_> = self.of_task(task).collect();
        claims.sort_by_key(|(entry, _)| self.entries[entry]);
        let (first, source) = claims[0];
        let differs = |(entry, _): &&(&Entry, _)| entry.subtotal != first.subtotal;
        claims.iter().find(differs).map_or(Ok(()), |&later| Err(disagreement(later, (first, source))))
    }

    /// Who counted an entry, and in how much time. Neither is known in format 1, or if the worker's line was lost.
    pub fn credit(&self, entry: &Entry) -> Option<(&Worker, Duration)> {
        let credit = entry.credit?;
        Some((self.workers.get(&credit.worker)?, Duration::from_micros(credit.microseconds)))
    }
}

/// The error for two entries of one task. It is about the file of the `later` one, unless that comes from an audit.
pub fn disagreement(later: (&Entry, &Source), earlier: (&Entry, &Source)) -> Error {
    let (Source::File(path), here) = (later.1, later.0.subtotal) else { return disagreement(earlier, later) };
    let source_of_other = if earlier.1 == later.1 { Source::EarlierLine } else { earlier.1.clone() };
    CheckpointError::Disagreement { task: later.0.task, here, elsewhere: earlier.0.subtotal, source_of_other }.at(path)
}
