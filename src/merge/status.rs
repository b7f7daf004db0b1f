//! How far the shards of a count have come, and how long they have to go.

use super::{EngineWork, Merged};
use crate::Shard;
use crate::checkpoint::Section;
use std::collections::BTreeSet;
use std::time::Duration;

/// A shard that has tasks left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShardStatus {
    /// The shard.
    pub shard: Shard,
    /// The share of its work that is done, from 0 to 1.
    pub done: f64,
    /// Whether one of the files is this shard's.
    pub has_file: bool,
    /// The wall-clock time to go at its recent pace. `None` until it has a task with a recorded time.
    pub time_left: Option<Duration>,
    /// How many tasks it [skipped](crate::Counter::skip) that none of the files has. Its share that is done lacks them,
    /// and its time to go is not known.
    pub skipped_elsewhere: usize,
    /// Whether it has nothing left to count itself, so that only those skipped tasks are lacking.
    pub has_ended: bool,
}

/// What the fullest file of a shard says about that shard.
#[derive(Clone, Copy, Default)]
pub(super) struct ShardFile {
    finished: usize,
    skipped: usize,
    /// Wall-clock seconds for a unit of weight.
    pace: Option<f64>,
}

impl Merged {
    /// The share of the whole work that is done, from 0 to 1.
    pub fn done(&self) -> f64 {
        self.main().done()
    }

    /// The shards that have tasks left, in the order of work.
    ///
    /// The files may divide the count in several ways. A task that is left then belongs to the smallest shard that has
    /// a file, unless that shard was split: another file is of a part of it. Any other task belongs to a missing shard
    /// of the finest division.
    pub fn unfinished(&self) -> Vec<ShardStatus> {
        self.main().unfinished()
    }
}

impl EngineWork {
    pub(super) fn note_shard(&mut self, section: &Section) {
        // The pace goes by the later half of the file, as the count may have moved to another machine.
        let (mut seconds, mut weight, mut seen) = (0.0, 0.0, BTreeSet::new());
        let first_counts: Vec<_> = section.entries.iter().filter(|entry| seen.insert(entry.task)).collect();
        for entry in &first_counts[first_counts.len() / 2..] {
            if let Some((worker, time)) = self.ledger.credit(entry) {
                seconds += time.as_secs_f64() / worker.cores as f64;
                weight += self.plan.tasks[entry.task].weight as f64;
            }
        }
        let file = ShardFile {
            finished: seen.len(),
            skipped: section.skipped,
            pace: (weight > 0.0).then(|| seconds / weight),
        };
        let known = self.shards.entry(section.header.shard).or_insert(file);
        if file.finished + file.skipped > known.finished + known.skipped {
            *known = file;
        }
    }

    pub(super) fn done(&self) -> f64 {
        let done = self.plan.weight(self.ledger.finished().map(|entry| entry.task)) as f64;
        // Rounding must not make the last few tasks of a huge count vanish.
        let share = (done / self.plan.weight(0..self.header.tasks) as f64).min(1.0f64.next_down());
        if self.is_complete() { 1.0 } else { share }
    }

    fn unfinished(&self) -> Vec<ShardStatus> {
        let divisions: BTreeSet<_> = self.shards.keys().map(|shard| shard.count()).collect();
        let parents =
            |shard: Shard| divisions.range(..shard.count()).filter_map(move |&count| shard.within_one_of(count));
        let split: BTreeSet<_> = self.shards.keys().flat_map(|&shard| parents(shard)).collect();
        let is_at_work = |shard: &Shard| self.shards.contains_key(shard) && !split.contains(shard);
        // Each division is gone through for the shards at work, the finest first, and then the finest for the rest.
        let passes =
            divisions.iter().rev().map(|&count| (count, true)).chain(divisions.last().map(|&count| (count, false)));
        let (mut is_settled, mut unfinished): (Vec<_>, _) =
            ((0..self.header.tasks).map(|task| self.ledger.has(task)).collect(), vec![]);
        for (count, wants_file) in passes {
            let dealt: Vec<_> = Shard::deal(&self.plan.tasks, count).collect();
            for own in dealt.chunk_by(|one, next| one.0 == next.0).filter(|own| is_at_work(&own[0].0) == wants_file) {
                let tasks: Vec<_> = own.iter().map(|&(_, task)| task).collect();
                if tasks.iter().filter(|&&task| !std::mem::replace(&mut is_settled[task], true)).count() > 0 {
                    unfinished.push(self.status_of(own[0].0, &tasks));
                }
            }
        }
        let start = |status: &ShardStatus| f64::from(status.shard.index() - 1) / f64::from(status.shard.count());
        unfinished.sort_by(|one, other| start(one).total_cmp(&start(other)));
        unfinished
    }

    fn status_of(&self, shard: Shard, tasks: &[usize]) -> ShardStatus {
        let (done, left): (Vec<_>, Vec<_>) = tasks.iter().partition(|&&task| self.ledger.has(task));
        let [done_weight, left_weight] = [&done, &left].map(|tasks| self.plan.weight(tasks.iter().copied()) as f64);
        let ShardFile { finished, skipped, pace } = self.shards.get(&shard).copied().unwrap_or_default();
        let skipped_elsewhere = (finished + skipped).saturating_sub(done.len()).min(skipped);
        let pace = pace.filter(|_| skipped_elsewhere == 0);
        ShardStatus {
            shard,
            done: done_weight / (done_weight + left_weight),
            has_file: self.shards.contains_key(&shard),
            time_left: pace.and_then(|pace| Duration::try_from_secs_f64(pace * left_weight).ok()),
            skipped_elsewhere,
            has_ended: skipped_elsewhere >= left.len(),
        }
    }
}
