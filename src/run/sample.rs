//! Timing a sample of a plan's tasks, to tell how long all would take.
//!
//! A **draw** is a task, or its whole group if that shares data. Draws are spread evenly over the list, in proportion
//! to weight, so the mean of their time for each unit of weight is that of the whole. They go through the real runner.

use super::{Cancel, Counted, Plan, Shard, run};
use crate::Error;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Multiples of this, less their whole part, fill the range from 0 to 1 evenly however many are taken.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// More tasks than this would not make the answer any better.
const MOST_TASKS: usize = 1 << 16;

/// The paces of the draws of a count differ by about this share of their mean, as a standard deviation. That counts for
/// as much as [`PRIOR_DRAWS`] draws, so that a few which happen to agree do not give a narrow range.
const USUAL_DEVIATION: f64 = 0.35;
const PRIOR_DRAWS: f64 = 3.0;

/// With fewer draws than this, one more can change the answer altogether.
pub const FEW_DRAWS: usize = 5;

pub struct Sample {
    /// The time of all tasks of the plan, on one core or device.
    pub seconds: f64,
    /// The standard error of that, as a share of it.
    pub error: f64,
    /// How many draws those are from.
    pub draws: usize,
    pub counted: Vec<Counted>,
}

impl Sample {
    /// Counts for about `budget`, and then for up to `grace`, until each thread has finished a task.
    /// `None` if not even the first task has.
    pub fn take(
        plan: &Plan,
        threads: usize,
        [budget, grace]: [Duration; 2],
        cancel: &Cancel,
    ) -> Result<Option<Self>, Error> {
        if plan.tasks.is_empty() {
            return Ok(Some(Self { seconds: 0.0, error: 0.0, draws: 0, counted: vec![] }));
        }
        let is_brief = plan.outline.nanoseconds() / 1e9 / (plan.outline.cores(threads) as f64) < budget.as_secs_f64();
        let draws = if is_brief { vec![Shard::WHOLE.tasks(&plan.tasks)] } else { draws(plan) };
        let tasks = draws.concat();
        let counted = if !plan.executor(0).needs_warm_up() {
            count_some(plan, &tasks, threads, [budget, grace], cancel)?
        } else {
            // A long count does not notice the slow start.
            let warm_up = count_some(plan, &tasks, threads, [budget / 2, grace / 2], cancel)?;
            count_some(plan, &tasks[..warm_up.len()], threads, [budget / 2 + grace / 2, Duration::ZERO], cancel)?
        };
        Ok((!counted.is_empty()).then(|| Self::of(plan, &draws, counted)))
    }

    /// `counted` is the start of the `draws`.
    fn of(plan: &Plan, draws: &[Vec<usize>], mut counted: Vec<Counted>) -> Self {
        let weight = |some: &[Counted]| plan.weight(some.iter().map(|it| it.task)) as f64;
        let pace = |some: &[Counted]| some.iter().map(|it| it.time.as_secs_f64()).sum::<f64>() / weight(some);
        let mut rest = &counted[..];
        let mut paces: Vec<_> = draws.iter().map_while(|draw| rest.split_off(..draw.len())).map(pace).collect();
        // A group that was cut short has had all its data built for few tasks, so its pace is too slow. But it is the
        // slow groups that are cut short, and few draws must not hide one.
        if paces.len() < FEW_DRAWS && !rest.is_empty() {
            paces.push(pace(rest));
        }
        let (mean, error) = mean_and_error(&paces);

        counted.sort_unstable_by_key(|it| it.task);
        counted.dedup_by_key(|it| it.task);
        let total = plan.weight(0..plan.tasks.len()) as f64;
        // What was counted is no longer in doubt.
        let error = error * (1.0 - weight(&counted) / total).sqrt();
        Self { seconds: mean * total, error, draws: paces.len(), counted }
    }
}

fn draws(plan: &Plan) -> Vec<Vec<usize>> {
    let sums = plan.tasks.iter().scan(0.0, |sum, task| Some(*sum + task.weight as f64).inspect(|&next| *sum = next));
    let (ends, mut draws, mut tasks): (Vec<f64>, Vec<Vec<_>>, _) = (sums.collect(), vec![], 0);
    while tasks < plan.tasks.len().min(MOST_TASKS) {
        let point = ((draws.len() as f64 + 0.5) * GOLDEN_RATIO).fract() * ends[ends.len() - 1];
        let task = ends.partition_point(|&end| end < point);
        let draw = if plan.executor(task).shares_data() { group_of(plan, task) } else { vec![task] };
        tasks += draw.len();
        draws.push(draw);
    }
    draws
}

/// In a shuffled order, in case it is cut short.
fn group_of(plan: &Plan, task: usize) -> Vec<usize> {
    let group = plan.tasks[task].group;
    let [start, end] = [group, group + 1].map(|group| plan.tasks.partition_point(|task| task.group < group));
    Shard::WHOLE.tasks(&plan.tasks[start..end]).into_iter().map(|nth| start + nth).collect()
}

/// Counts the first of some `tasks`. Any that finish beyond an unfinished one are left out, as those are the
/// quick ones.
fn count_some(
    plan: &Plan,
    tasks: &[usize],
    threads: usize,
    [budget, grace]: [Duration; 2],
    cancel: &Cancel,
) -> Result<Vec<Counted>, Error> {
    let (start, mut finished, mut first) = (Instant::now(), HashMap::new(), vec![]);
    let outcome = run(plan, tasks, threads, cancel, |new| {
        finished.extend(new.iter().filter(|counted| !counted.is_audit).map(|&counted| (counted.task, counted)));
        first.extend(tasks[first.len()..].iter().map_while(|task| finished.get(task).copied()));
        let limit = if first.len() >= threads { budget } else { budget.saturating_add(grace) };
        let is_enough = first.len() == tasks.len() || start.elapsed() >= limit;
        if is_enough { Err(Error::Cancelled) } else { Ok(()) }
    });
    match outcome {
        Err(Error::Cancelled) if !cancel.is_cancelled() => Ok(first),
        outcome => outcome.map(|()| first),
    }
}

/// The error is a share of the mean.
fn mean_and_error(paces: &[f64]) -> (f64, f64) {
    let (draws, mean) = (paces.len() as f64, paces.iter().sum::<f64>() / paces.len() as f64);
    let squares: f64 = paces.iter().map(|pace| ((pace - mean) / mean.max(f64::MIN_POSITIVE)).powi(2)).sum();
    let variance = (squares + PRIOR_DRAWS * USUAL_DEVIATION.powi(2)) / (draws - 1.0 + PRIOR_DRAWS);
    (mean, (variance / draws).sqrt())
}

#[cfg(test)]
mod tests {
    use super::{Counted, Duration, Sample, draws};
    use crate::simd::Backend;
    use crate::{Cancel, Engine, Puzzle};

    #[test]
    fn a_slow_group_that_was_cut_short_counts_among_few_draws() {
        let plan =
            Engine::Checkerboard.outline(&Puzzle::new(23).unwrap(), Backend::best()).plan(&Cancel::new()).unwrap();
        let draws = draws(&plan);
        let timed =
            |pace: u64, &task: &usize| Counted::taking(task, Duration::from_nanos(pace * plan.tasks[task].weight));
        let quick = || draws[0].iter().map(|task| timed(1, task));
        let alone = Sample::of(&plan, &draws, quick().collect());
        let with_slow = Sample::of(&plan, &draws, quick().chain([timed(99, &draws[1][0])]).collect());
        assert!(draws[1].len() > 1 && (with_slow.seconds / alone.seconds - 50.0).abs() < 0.1);
    }

    /// One task of this count takes hours.
    #[test]
    fn a_sample_gives_up_on_tasks_that_outlast_its_grace() {
        let plan = Engine::Backtrack.outline(&Puzzle::new(28).unwrap(), Backend::best()).plan(&Cancel::new()).unwrap();
        assert!(Sample::take(&plan, 2, [Duration::from_millis(20); 2], &Cancel::new()).unwrap().is_none());
    }

    /// The times are made up: a task's pace rises along the list, and heavy tasks go faster.
    #[test]
    fn a_sample_finds_the_time_of_all_tasks_within_an_error_that_shrinks() {
        for &engine in Engine::ALL {
            let plan = engine.outline(&Puzzle::new(23).unwrap(), Backend::best()).plan(&Cancel::new()).unwrap();
            let seconds = |task: usize| {
                (0.5 + task as f64 / plan.tasks.len() as f64) * (plan.tasks[task].weight as f64).powf(0.8) * 1e-7
            };
            let (truth, draws) = ((0..plan.tasks.len()).map(seconds).sum::<f64>(), draws(&plan));
            let [few, many] = [3, 100].map(|len| {
                let counted = |task| Counted::taking(task, Duration::from_secs_f64(seconds(task)));
                Sample::of(&plan, &draws, draws[..len].concat().into_iter().map(counted).collect())
            });
            for Sample { seconds, error, .. } in [&few, &many] {
                assert!((truth / seconds - 1.0).abs() < 2.0 * error, "{engine}: {seconds} ± {error}, not {truth}");
            }
            assert!(few.error > 0.1 && many.error < 0.05, "{engine}: {} {}", few.error, many.error);
        }
    }
}
