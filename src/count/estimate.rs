//! What a count would cost: quickly from a model, or from a sample of its tasks on this machine.

use super::Counter;
use crate::run::{FEW_DRAWS, Outline, Sample, thread_count};
use crate::{Engine, Error, checkpoint};
use std::time::{Duration, Instant};

/// The pace of a machine over a long count differs by about this share from its pace during a sample.
const DRIFT: f64 = 0.15;

/// The range of an estimate from the model alone, as a factor either way. The model is of one CPU, and of one GPU.
const MODEL_RANGE: f64 = 4.0;

/// How long a sample may outlast its budget, to finish its first tasks.
const GRACE: Duration = Duration::from_mins(1);

/// A sample favours the heavy tasks, which take about so many times as long as the model's mean one.
const SAMPLED_OVER_MEAN: f64 = 4.0;

/// What a count would cost on this machine.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The engine that would count.
    pub engine: Engine,
    /// The threads that it could use.
    pub threads: usize,
    /// The wall-clock time.
    pub time: Duration,
    /// The low end of its range, which is two standard errors of the sample, and 15% for a machine's drift. It is at
    /// least four times either way for a puzzle with constraints, if only a few groups of its tasks were timed.
    pub low: Duration,
    /// The high end.
    pub high: Duration,
    /// The time of all tasks on one core, or on the GPU.
    pub device_time: Duration,
    /// A bound on the peak memory of the process, in bytes.
    pub memory: u64,
    /// Whether the process may use that much. If not, the time is what it would be with more memory.
    pub fits: bool,
    /// The number of tasks. If none were sampled, it is an upper bound.
    pub tasks: usize,
    /// How many tasks were timed. It is 0 if the times are from a model, with a range of four times either way: where
    /// not even one thread fits in memory, or one task outlasts the sample's budget by more than a minute.
    pub sampled_tasks: usize,
    /// About the size of the finished checkpoint.
    pub checkpoint_bytes: u64,
}

impl Estimate {
    /// How many shards it takes for each to end within `limit` on a machine like this, at the high end of the range.
    /// It is at most the number of tasks, so if those are longer than `limit`, the shards are too.
    pub fn shards_within(&self, limit: Duration) -> u64 {
        // The cast saturates.
        (self.high.div_duration_f64(limit).ceil() as u64).min(self.tasks as u64).max(1)
    }
}

/// What a sample or a model says. Times are in seconds.
struct Forecast {
    device_time: f64,
    /// The high end of the range over the time, and the time over the low end.
    range: f64,
    planning: f64,
    longest_task: f64,
    tasks: usize,
    sampled_tasks: usize,
    mean_subtotal: f64,
}

impl Counter {
    /// A rough guess at the wall-clock time, from a model of one current CPU with AVX-512, or of an H200. It is quick
    /// for any board. [`Self::estimate_by_sampling`] measures instead.
    ///
    /// # Errors
    ///
    /// Those with which [`Self::run`] would refuse its settings, or its memory.
    pub fn estimate(&self) -> Result<Duration, Error> {
        let (_, outline) = self.outline_anew()?;
        let threads = outline.threads(self.threads)?;
        Ok(duration(outline.nanoseconds() / 1e9 / outline.cores(threads) as f64))
    }

    /// Times a weighted sample of tasks, on the threads or the GPU that the count would use. That takes about `budget`,
    /// and up to a minute more where one task does. Past that, or if not even one thread fits in memory, it answers
    /// from the model. It reads and writes no checkpoint.
    ///
    /// ```
    /// use nqueens::{Counter, Puzzle};
    /// use std::time::Duration;
    ///
    /// let estimate = Counter::new(Puzzle::new(22)?).estimate_by_sampling(Duration::from_millis(300))?;
    /// println!("{:?} to {:?}, in {} bytes", estimate.low, estimate.high, estimate.memory);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Self::run`], except for memory and checkpoints.
    pub fn estimate_by_sampling(&self, budget: Duration) -> Result<Estimate, Error> {
        let (start, (request, outline)) = (Instant::now(), self.outline_anew()?);
        let threads = outline.threads(self.threads).or_else(|_| thread_count(self.threads))?;
        let (footprint, cores) = (outline.footprint(threads), outline.cores(threads));
        let (memory, fits, model) = (footprint.resident(), footprint.check().is_ok(), self.by_model(&outline));
        // Threads beyond the cores would only make each task take longer.
        let most_threads = if self.gpu.is_some() { outline.useful_threads(threads) } else { cores };
        let fitting = outline.fitting_threads(most_threads.max(1)).ok();
        // A GPU counts its sample twice.
        let rounds = if self.gpu.is_some() { 2.0 } else { 1.0 };
        let can_finish_a_task =
            duration(rounds * SAMPLED_OVER_MEAN * model.longest_task) <= budget.saturating_add(GRACE);
        let forecast = match fitting.filter(|_| can_finish_a_task) {
            Some(threads) => self.by_sample(outline, threads, budget, start)?.unwrap_or(model),
            None => model,
        };
        let Forecast { device_time, range, planning, longest_task, tasks, sampled_tasks, mean_subtotal } = forecast;
        let time = planning + longest_task.max(device_time / cores as f64);
        Ok(Estimate {
            engine: request.engine,
            threads,
            time: duration(time),
            low: duration(time / range),
            high: duration(time * range),
            device_time: duration(device_time),
            memory,
            fits,
            tasks,
            sampled_tasks,
            checkpoint_bytes: checkpoint::file_bytes(tasks, mean_subtotal, device_time / tasks.max(1) as f64),
        })
    }

    fn by_model(&self, outline: &Outline) -> Forecast {
        let (device_time, tasks) = (outline.nanoseconds() / 1e9, outline.most_tasks());
        // An empty board has about 30 × (0.143 n)^n solutions near n=27. Only their digits matter here.
        let (size, share) = (self.puzzle.size() as f64, 1.0 / tasks.max(1) as f64);
        // The model knows only the mean task, which stands in for the longest.
        let (longest_task, mean_subtotal) = (share * device_time, share * 30.0 * (0.143 * size).powf(size));
        Forecast {
            device_time,
            range: MODEL_RANGE,
            planning: 0.0,
            longest_task,
            tasks,
            sampled_tasks: 0,
            mean_subtotal,
        }
    }

    fn by_sample(
        &self,
        outline: Outline,
        threads: usize,
        budget: Duration,
        start: Instant,
    ) -> Result<Option<Forecast>, Error> {
        let (plan, planning) = (outline.plan(&self.cancel)?, start.elapsed());
        let sample = Sample::take(&plan, threads, [budget, GRACE.saturating_sub(planning)], &self.cancel)?;
        // With constraints, weights say little, and the paces of groups can differ a hundredfold.
        let is_uneven = !self.puzzle.is_plain();
        let is_shaky =
            |sample: &Sample| is_uneven && sample.draws < FEW_DRAWS && sample.counted.len() < plan.tasks.len();
        let least_range = if sample.as_ref().is_some_and(is_shaky) { MODEL_RANGE } else { 1.0 };
        Ok(sample.map(|Sample { seconds, error, counted, .. }| Forecast {
            device_time: seconds,
            range: (1.0 + DRIFT.hypot(2.0 * error)).max(least_range),
            planning: planning.as_secs_f64(),
            longest_task: counted.iter().map(|it| it.time.as_secs_f64()).fold(0.0, f64::max),
            tasks: plan.tasks.len(),
            sampled_tasks: counted.len(),
            mean_subtotal: counted.iter().map(|it| it.subtotal as f64).sum::<f64>() / counted.len().max(1) as f64,
        }))
    }
}

pub fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
