//! How far a run has come.

use super::{Counted, Plan};
use std::time::Duration;

/// The tasks of a group take about equally long for their weight, but groups differ fivefold. So the first time left
/// waits for this many groups, if they are a small part of the run.
const SAMPLE_GROUPS: u128 = 8;

/// How far a count has come. Each task counts by its share of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    total: u128,
    done: u128,
    resumed: u128,
    /// The weight that this run must count before its pace says anything.
    enough: u128,
    /// The time of the tasks that this run has finished, and how many it counts at once.
    busy: Duration,
    cores: usize,
}

impl Progress {
    /// At the start of a run over `all` tasks, of which those `pending` are left.
    pub(crate) fn of(plan: &Plan, all: &[usize], pending: &[usize], threads: usize) -> Self {
        let [total, left] = [all, pending].map(|tasks| plan.weight(tasks.iter().copied()));
        let (done, cores) = (total - left, plan.outline.cores(threads));
        // The lightest tasks consist mostly of setting up.
        let two_tasks = 2 * left / pending.len().max(2) as u128;
        let groups = plan.tasks.last().map_or(1, |task| u128::from(task.group) + 1);
        let whole = if all.len() == plan.tasks.len() { total } else { plan.weight(0..plan.tasks.len()) };
        let sample = whole * SAMPLE_GROUPS / groups;
        let enough = if sample <= left / 20 { sample.max(two_tasks) } else { two_tasks };
        Self { total, done, resumed: done, enough, busy: Duration::ZERO, cores }
    }

    pub(crate) fn add(&mut self, plan: &Plan, finished: &[Counted]) {
        let finished = finished.iter().filter(|counted| !counted.is_audit);
        self.done += plan.weight(finished.clone().map(|counted| counted.task));
        self.busy += finished.map(|counted| counted.time).sum();
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn done(&self) -> f64 {
        self.share(self.done)
    }

    /// The share that a checkpoint held at the start.
    pub fn resumed(&self) -> f64 {
        self.share(self.resumed)
    }

    /// The time to go at the mean pace so far, once enough tasks have finished. The tasks come in a shuffled order, so
    /// the pace so far is a fair sample of the whole.
    pub fn time_left(&self, elapsed: Duration) -> Option<Duration> {
        let (left, counted) = ((self.total - self.done) as f64, (self.done - self.resumed) as f64);
        // The rest of the time that has passed went into planning, and into tasks that are still under way.
        let spent = elapsed.as_secs_f64().min(self.busy.as_secs_f64() / self.cores as f64);
        Duration::try_from_secs_f64(spent * left / counted).ok().filter(|_| self.done - self.resumed >= self.enough)
    }

    fn share(&self, weight: u128) -> f64 {
        if weight == self.total { 1.0 } else { weight as f64 / self.total as f64 }
    }
}

#[cfg(test)]
mod tests {
    use super::{Counted, Duration, Progress};
    use crate::simd::Backend;
    use crate::{Cancel, Engine, Puzzle, Shard};

    /// The times are made up: a nanosecond for each unit of weight.
    #[test]
    fn the_first_time_left_goes_neither_by_one_group_nor_by_the_tasks_under_way() {
        let plan = Engine::Stars.outline(&Puzzle::new(26).unwrap(), Backend::best()).plan(&Cancel::new()).unwrap();
        let tasks = Shard::WHOLE.tasks(&plan.tasks);
        let (mut progress, elapsed) = (Progress { cores: 64, ..Progress::of(&plan, &tasks, &tasks, 1) }, Duration::MAX);
        let finished = tasks.iter().position(|&task| {
            progress.add(&plan, &[Counted::taking(task, Duration::from_nanos(plan.tasks[task].weight))]);
            progress.time_left(elapsed).is_some()
        });
        assert!((32..128).contains(&finished.unwrap()), "{finished:?}");
        let ratio = progress.time_left(elapsed).unwrap().as_secs_f64() / (plan.weight(tasks) as f64 / 1e9 / 64.0);
        assert!((0.98..1.0).contains(&ratio), "{ratio}");
    }

    /// A shard is too short to wait for several groups, but its lightest task is still no sample.
    #[test]
    fn one_tiny_task_gives_no_time_left() {
        let plan = Engine::Stars.outline(&Puzzle::new(22).unwrap(), Backend::best()).plan(&Cancel::new()).unwrap();
        let mut tasks = Shard::WHOLE.tasks(&plan.tasks)[..40].to_vec();
        tasks.sort_by_key(|&task| plan.tasks[task].weight);
        let mut progress = Progress::of(&plan, &tasks, &tasks, 1);
        let mut has_time_left = |tasks: &[usize]| {
            tasks.iter().for_each(|&task| progress.add(&plan, &[Counted::taking(task, Duration::from_secs(1))]));
            progress.time_left(Duration::MAX).is_some()
        };
        assert!(!has_time_left(&tasks[..1]));
        assert!(has_time_left(&tasks[38..]));
    }
}
