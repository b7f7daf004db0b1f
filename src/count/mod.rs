//! Counting: from a puzzle and its settings, through tasks, to a total.

mod autosave;
mod burnside;
mod estimate;
mod event;
mod ledger;
mod repeat;
mod saver;
mod work;

pub use estimate::Estimate;
pub use event::Event;

use crate::checkpoint::{self, CheckpointFile, Saved};
use crate::engines::Request;
use crate::run::{self, Outline};
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, Gpu, InstructionSet, Puzzle, Shard};
use autosave::Autosave;
use ledger::Ledger;
use saver::{Owner, Saver};
use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use work::Work;

/// An automatic file is not resumed if that should take this many times as long as starting anew.
const MOST_TIMES_SLOWER: f64 = 6.0;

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
    gpu: Option<Gpu>,
    cancel: Cancel,
    checkpoint: Option<PathBuf>,
    autosave: Option<Autosave>,
    keep_autosave: bool,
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
    /// A count of all solutions, with the fastest engine, the best instruction set and every CPU.
    pub fn new(puzzle: Puzzle) -> Self {
        Self {
            puzzle,
            unique: false,
            engine: None,
            threads: None,
            instruction_set: InstructionSet::best(),
            gpu: None,
            cancel: Cancel::new(),
            checkpoint: None,
            autosave: None,
            keep_autosave: false,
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

    /// Counts on a GPU, with [`Engine::Stars`]. The threads feed it, and one more counts random tasks of it again: if
    /// one differs, the count fails and takes back what it has saved.
    pub fn gpu(self, gpu: impl Into<Option<Gpu>>) -> Self {
        Self { gpu: gpu.into(), ..self }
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
    /// If an earlier run of this count left such a file, it resumes that. The file is removed when the count finishes.
    pub fn autosave(self, folder: impl Into<PathBuf>, after: Duration) -> Self {
        Self { autosave: Some(Autosave { folder: folder.into(), after }), ..self }
    }

    /// Leaves the [`Self::autosave`] file for the caller to remove, once the result is safe.
    /// [`Event::Saving`] names it.
    pub fn keep_autosave(self, keep_autosave: bool) -> Self {
        Self { keep_autosave, ..self }
    }

    /// Counts.
    ///
    /// # Errors
    ///
    /// Before it counts: [`Error::Threads`], [`Error::MissingInstructionSet`] or [`Error::UniqueWithConstraints`] for
    /// its settings, [`Error::Memory`] if it cannot fit, and [`Error::Checkpoint`] for a file that it cannot use.
    /// Later: [`Error::Cancelled`], [`Error::Checkpoint`] if saving fails, [`Error::Spawn`] and [`Error::Gpu`].
    pub fn run(&self) -> Result<Count, Error> {
        self.run_with(|_| {})
    }

    /// Counts, and tells `on_event` how it goes.
    ///
    /// # Errors
    ///
    /// Those of [`Self::run`].
    pub fn run_with(&self, mut on_event: impl FnMut(Event)) -> Result<Count, Error> {
        let (ledger, run) = self.count(Shard::WHOLE, &mut on_event)?;
        Ok(Count { solutions: ledger.request.total(ledger.subtotals())?, run })
    }

    /// Does one shard of the count. Its result goes only to the [`Self::checkpoint`], for [`Merged`](crate::Merged).
    ///
    /// # Errors
    ///
    /// Those of [`Self::run`], and [`Error::ShardWithoutCheckpoint`].
    pub fn run_shard(&self, shard: Shard, mut on_event: impl FnMut(Event)) -> Result<Run, Error> {
        if self.checkpoint.is_none() {
            return Err(Error::ShardWithoutCheckpoint);
        }
        self.count(shard, &mut on_event).map(|(_, run)| run)
    }

    /// The engine that would count: the one that was set, or that of the checkpoint, or the best for the puzzle.
    pub fn chosen_engine(&self) -> Engine {
        let saved = self
            .checkpoint
            .as_deref()
            .filter(|path| path.is_file())
            .and_then(|path| checkpoint::read(path).ok().flatten());
        self.request(saved.map(|saved| saved.header.request.engine)).engine
    }

    fn check_settings(&self) -> Result<(usize, Backend), Error> {
        self.puzzle.check_unique(self.unique)?;
        Ok((run::thread_count(self.threads)?, Backend::new(self.instruction_set)?))
    }

    /// The request, the threads and the outline of a count that resumes nothing.
    fn outline_anew(&self) -> Result<(Request, usize, Outline), Error> {
        let ((threads, backend), request) = (self.check_settings()?, self.request(None));
        Ok((request, threads, request.outline_on(self.gpu.as_ref(), backend)?))
    }

    fn request(&self, saved_engine: Option<Engine>) -> Request {
        let engine = self
            .engine
            .or(saved_engine)
            .or(self.gpu.as_ref().map(|_| Engine::Stars))
            .unwrap_or_else(|| Engine::best_for(&self.puzzle));
        Request { puzzle: self.puzzle, unique: self.unique, engine }
    }

    fn count(&self, shard: Shard, on_event: &mut dyn FnMut(Event)) -> Result<(Ledger, Run), Error> {
        let start = Instant::now();
        let (threads, backend) = self.check_settings()?;
        let opened = match &self.checkpoint {
            Some(path) => CheckpointFile::open(path)?,
            None => self.find_autosave(),
        };
        let request = self.request(opened.as_ref().map(|(_, saved)| saved.header.request.engine));
        let outline = request.outline_on(self.gpu.as_ref(), backend)?;
        let mut work = Work::prepare((request, shard), opened, outline, (threads, self.instruction_set), &self.cancel)?;
        let saver = self.saver(&mut work, start, on_event)?;
        let (ledger, resumed) = work.count(saver, &self.cancel, on_event)?;
        let (engine, instruction_set) = (request.engine, self.instruction_set);
        Ok((ledger, Run { engine, instruction_set, threads, elapsed: start.elapsed(), resumed }))
    }

    /// A file of another engine than the best is welcome too, as after an upgrade, unless it is far slower to finish.
    fn find_autosave(&self) -> Option<(CheckpointFile, Saved)> {
        let anew = LazyCell::new(|| self.estimate().unwrap_or(Duration::MAX).as_secs_f64());
        let time_for = |saved: &Request, left: f64| {
            if self.request(Some(saved.engine)) != *saved || self.gpu.is_some() && saved.engine != Engine::Stars {
                return None;
            } else if left == 0.0 {
                return Some(Duration::ZERO);
            }
            let time = self.clone().engine(saved.engine).estimate().ok()?.as_secs_f64() * left;
            Some(estimate::duration(time)).filter(|_| time <= MOST_TIMES_SLOWER * *anew)
        };
        self.autosave.as_ref()?.find(self.puzzle.size(), time_for)
    }

    fn saver(&self, work: &mut Work, start: Instant, on_event: &mut dyn FnMut(Event)) -> Result<Saver, Error> {
        let file = match (work.resumed_file.take(), &self.checkpoint) {
            (None, Some(path)) => Some(CheckpointFile::create(path, work.ledger.header())?),
            (file, _) => file,
        };
        let owner =
            if self.checkpoint.is_some() { Owner::Caller } else { Owner::Autosave { keep: self.keep_autosave } };
        let due =
            self.autosave.as_ref().and_then(|it| Some((start.checked_add(it.after)?, it.path(self.puzzle.size()))));
        Ok(Saver::new(owner, file, due, on_event))
    }
}
