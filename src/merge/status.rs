//! How far the shards of a count have come, and how long they have to go.

use super::Merged;
use crate::Shard;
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
}

impl Merged {
    /// The share of the whole work that is done, from 0 to 1.
    pub fn done(&self) -> f64 {
        self.unfinished_of(Shard::WHOLE).first().map_or(1.0, |whole| whole.done)
    }

    /// The shards that have tasks left. If the files divide the count in several ways, those of the finest.
    pub fn unfinished(&self) -> Vec<ShardStatus> {
        self.unfinished_of(self.shards.iter().copied().max_by_key(|shard| shard.count()).unwrap_or(Shard::WHOLE))
    }

    fn unfinished_of(&self, sibling: Shard) -> Vec<ShardStatus> {
        let dealt: Vec<_> = sibling.with_siblings(&self.plan.tasks).collect();
        let status = |own: &[(Shard, usize)]| {
            let (shard, tasks) = (own[0].0, own.iter().map(|&(_, task)| task));
            let (done, left): (Vec<_>, Vec<_>) = tasks.partition(|&task| self.entries[task].is_some());
            let [done_weight, left_weight] = [&done, &left].map(|it| self.plan.weight(it.iter().copied()) as f64);
            (!left.is_empty()).then(|| ShardStatus {
                shard,
                done: done_weight / (done_weight + left_weight),
                has_file: self.shards.contains(&shard),
                time_left: Duration::try_from_secs_f64(self.recent_pace(&done) * left_weight).ok(),
            })
        };
        dealt.chunk_by(|one, next| one.0 == next.0).filter_map(status).collect()
    }

    /// Wall-clock seconds for a unit of weight, or NaN. It goes by the later half of the tasks that are `done`, as the
    /// count may have moved to another machine.
    fn recent_pace(&self, done: &[usize]) -> f64 {
        let credits = done[done.len() / 2..].iter().filter_map(|&task| {
            let credit = self.entries[task].as_ref()?.0.credit.as_ref()?;
            Some((credit.microseconds as f64 / 1e6 / credit.worker.cores as f64, self.plan.tasks[task].weight as f64))
        });
        let (seconds, weight) = credits.fold((0.0, 0.0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
        seconds / weight
    }
}
