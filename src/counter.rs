//! Counting: from a puzzle and its settings, through tasks, to a total.

use crate::checkpoint::{CheckpointFile, Header, Saver};
use crate::engine::Job;
use crate::run::{self, Subtotal};
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, Event, InstructionSet, Progress, Puzzle, Shard};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A count and its settings.
///
/// ```
/// use nqueens::{Counter, Engine, Event, Puzzle};
///
/// let mut done = 0.0;
/// let count = Counter::new(Puzzle::new(14)?).threads(2).engine(Engine::Backtrack).run_with(|event| {
///     if let Event::Progress(progress) = event {
///         done = progress.done();
///     }
/// })?;
/// assert_eq!((count.solutions, done), (365_596, 1.0));
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Counter {
    puzzle: Puzzle,
    unique: bool,
    engine: Option<Engine>,
    threads: Option<usize>,
    instruction_set: InstructionSet,
    cancel: Cancel,
    checkpoint: Option<PathBuf>,
    autosave: Option<(PathBuf, Duration)>,
}

/// A finished count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The number of solutions, or of their classes after [`Counter::unique`].
    pub solutions: u128,
    /// How it was counted.
    pub run: Run,
}

/// How a count or a shard was done.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The engine.
    pub engine: Engine,
    /// The instruction set.
    pub instruction_set: InstructionSet,
    /// The threads that it could use. A count of microseconds stays on the calling thread.
    pub threads: usize,
    /// The wall-clock time of this call, from planning to the last subtotal.
    pub elapsed: Duration,
    /// The share of the work that came from a checkpoint, from 0 to 1.
    pub resumed: f64,
}

impl Counter {
    /// A count of all solutions, with the faster engine, the best instruction set and every CPU.
    pub fn new(puzzle: Puzzle) -> Self {
        Self {
            puzzle,
            unique: false,
            engine: None,
            threads: None,
            instruction_set: InstructionSet::best(),
            cancel: Cancel::new(),
            checkpoint: None,
            autosave: None,
        }
    }

    /// Counts solutions up to rotation and reflection. The puzzle must be an empty board.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Sets the engine. `None` takes that of the checkpoint, or else [`Engine::best_for`] the puzzle.
    pub fn engine(self, engine: impl Into<Option<Engine>>) -> Self {
        Self { engine: engine.into(), ..self }
    }

    /// Sets the number of threads. `None` takes the CPUs that the process may use.
    pub fn threads(self, threads: impl Into<Option<usize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Sets the instruction set. One that the CPU lacks makes the count fail.
    pub fn instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    /// Lets `cancel` stop the count.
    ///
    /// ```
    /// use nqueens::{Cancel, Counter, Error, Puzzle};
    ///
    /// let cancel = Cancel::new();
    /// let result = Counter::new(Puzzle::new(22)?).cancel_with(&cancel).run_with(|_| cancel.cancel());
    /// assert!(matches!(result, Err(Error::Cancelled)));
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn cancel_with(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Saves finished work to `file`, and resumes from it if it exists. The file stays when the count ends.
    pub fn checkpoint(self, file: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(file.into()), ..self }
    }

    /// Without a [`Self::checkpoint`], starts saving to a new file in `folder` once the count has run for `after`.
    /// The file is removed when the count finishes.
    pub fn autosave(self, folder: impl Into<PathBuf>, after: Duration) -> Self {
        Self { autosave: Some((folder.into(), after)), ..self }
    }

    /// Counts.
    pub fn run(&self) -> Result<Count, Error> {
        self.run_with(|_| {})
    }

    /// Counts, and tells `on_event` how it goes.
    pub fn run_with(&self, mut on_event: impl FnMut(Event)) -> Result<Count, Error> {
        let (job, subtotals, run) = self.count(Shard::WHOLE, &mut on_event)?;
        Ok(Count { solutions: job.total(subtotals.into_iter().map(|(_, subtotal)| subtotal))?, run })
    }

    /// Does one shard of the count. Its result goes only to the [`Self::checkpoint`], for [`Merged`](crate::Merged).
    pub fn run_shard(&self, shard: Shard, mut on_event: impl FnMut(Event)) -> Result<Run, Error> {
        if self.checkpoint.is_none() {
            return Err(Error::ShardWithoutCheckpoint);
        }
        self.count(shard, &mut on_event).map(|(.., run)| run)
    }

    /// A rough guess at the wall-clock time, from the size of the tasks and the pace of one current CPU with AVX-512.
    /// Fails where the count would be refused.
    pub fn estimate(&self) -> Result<Duration, Error> {
        let (threads, backend) = self.check_settings()?;
        let job = self.job(None);
        job.check_fits()?;
        let nanoseconds: f64 = job.plan(backend).tasks().iter().map(|task| task.cost as f64).sum();
        let threads = threads.min(run::thread_count(None)?) as f64;
        Ok(Duration::try_from_secs_f64(nanoseconds / 1e9 / threads).unwrap_or(Duration::MAX))
    }

    fn check_settings(&self) -> Result<(usize, Backend), Error> {
        self.puzzle.check_unique(self.unique)?;
        Ok((run::thread_count(self.threads)?, Backend::new(self.instruction_set)?))
    }

    fn job(&self, saved_engine: Option<Engine>) -> Job {
        let engine = self.engine.or(saved_engine).unwrap_or_else(|| Engine::best_for(&self.puzzle));
        Job { puzzle: self.puzzle, unique: self.unique, engine }
    }

    fn count(&self, shard: Shard, on_event: &mut dyn FnMut(Event)) -> Result<(Job, Vec<Subtotal>, Run), Error> {
        let start = Instant::now();
        let (threads, backend) = self.check_settings()?;
        let opened = self.checkpoint.as_deref().map(CheckpointFile::open).transpose()?.flatten();
        let job = self.job(opened.as_ref().map(|(_, saved)| saved.header.job.engine));
        match &opened {
            Some((file, saved)) => saved.header.expect_count(job, shard).map_err(|problem| problem.at(file.path()))?,
            None => job.check_fits()?,
        }
        let plan = job.plan(backend);
        let (tasks, share) = (plan.tasks(), shard.tasks(plan.tasks()));
        let header = || Header::new(job, shard, tasks);

        let (mut subtotals, mut pending, mut file) = (vec![], share.clone(), None);
        if let Some((mut resumed, saved)) = opened {
            header().expect(&saved.header).map_err(|problem| problem.at(resumed.path()))?;
            pending.retain(|task| !saved.subtotals.contains_key(task));
            if !pending.is_empty() {
                resumed.resume(&saved)?;
            }
            (subtotals, file) = (saved.subtotals.into_iter().collect(), Some(resumed));
        } else if let Some(path) = &self.checkpoint {
            run::check_fits(run::memory_needed(&*plan, threads.min(share.len())))?;
            file = Some(CheckpointFile::create(path, header())?);
        }
        let mut saver = Saver::new(file, self.autosave.as_ref(), start, on_event);

        let mut progress = Progress::of(tasks, &share, &pending);
        on_event(Event::Progress(progress));
        let outcome = run::run(&*plan, &pending, threads, &self.cancel, |new| {
            subtotals.extend_from_slice(new);
            saver.save(&subtotals, new, header, on_event)?;
            progress.add(tasks, new);
            on_event(Event::Progress(progress));
            Ok(())
        });
        saver.finish(outcome)?;
        let (engine, instruction_set) = (job.engine, self.instruction_set);
        Ok((
            job,
            subtotals,
            Run { engine, instruction_set, threads, elapsed: start.elapsed(), resumed: progress.resumed() },
        ))
    }
}
