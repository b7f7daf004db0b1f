//! Counting: from a puzzle and its settings, through tasks, to a total.

mod burnside;
mod estimate;
mod repeat;
mod work;

pub use estimate::Estimate;

use crate::engines::Request;
use crate::run::{self, Outline};
use crate::saved::{Autosave, Places, engine_of};
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, Event, Gpu, InstructionSet, Puzzle, SavedWork, Shard, Subject};
use std::path::PathBuf;
use std::time::Duration;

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
    subject: Subject,
    engine: Option<Engine>,
    threads: Option<usize>,
    instruction_set: InstructionSet,
    gpu: Option<Gpu>,
    cancel: Cancel,
    places: Places,
    owner: Option<SavedWork>,
}

/// A finished count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The number of solutions that belong to the [`Counter::subject`].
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
    /// The time that the tasks have kept cores busy, in this run and in those that it resumed.
    pub core_time: Duration,
    /// The same for GPUs.
    pub gpu_time: Duration,
    /// Whether the [`Counter::gpu`] counted any task in this run.
    pub used_gpu: bool,
}

impl Counter {
    /// A count of all solutions, with the fastest engine, the best instruction set and every CPU.
    pub fn new(puzzle: Puzzle) -> Self {
        Self {
            puzzle,
            subject: Subject::All,
            engine: None,
            threads: None,
            instruction_set: InstructionSet::best(),
            gpu: None,
            cancel: Cancel::new(),
            places: Places::default(),
            owner: None,
        }
    }

    /// Counts solutions up to rotation and reflection. The puzzle must be an empty board.
    pub fn unique(self, unique: bool) -> Self {
        self.subject(if unique { Subject::Unique } else { Subject::All })
    }

    /// Sets which solutions are counted. It replaces what [`Self::unique`] has set.
    pub fn subject(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    /// Sets the engine. `None` takes that of the checkpoint, or else [`Engine::best_for`] the puzzle.
    pub fn engine(self, engine: impl Into<Option<Engine>>) -> Self {
        Self { engine: engine.into(), ..self }
    }

    /// Sets the number of threads. `None` takes the CPUs that the process may use, or as many as fit in memory.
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
    pub fn checkpoint(mut self, file: impl Into<PathBuf>) -> Self {
        self.places.checkpoint = Some(file.into());
        self
    }

    /// Leaves out the tasks that `file`, a checkpoint of any shard of the same count, has finished. Each call adds a
    /// file. The file gains nothing. Its subtotals go into the total, but not into this count's own checkpoint.
    pub fn skip(mut self, file: impl Into<PathBuf>) -> Self {
        self.places.skip.push(file.into());
        self
    }

    /// Without a [`Self::checkpoint`], starts saving to a new file in `folder` once the count has run for `after`.
    /// If an earlier run of this count left such a file, it resumes that. The file is removed when the count finishes,
    /// unless it may be somebody's own: a name proves nothing, so the file itself must say that it is automatic.
    pub fn autosave(mut self, folder: impl Into<PathBuf>, after: Duration) -> Self {
        self.places.autosave = Some(Autosave { folder: folder.into(), after });
        self
    }

    /// Hands the count's file to `owner`, which removes an automatic one only when the caller says so.
    pub fn keep_with(self, owner: &SavedWork) -> Self {
        Self { owner: Some(owner.clone()), ..self }
    }

    /// Counts.
    ///
    /// # Errors
    ///
    /// Before it counts: [`Error::Threads`], [`Error::MissingInstructionSet`], [`Error::UniqueWithConstraints`] or
    /// [`Error::Symmetric`] for its settings, [`Error::Memory`] if it cannot fit, and [`Error::Checkpoint`] for a file
    /// that it cannot use.
    /// Later: [`Error::Cancelled`], [`Error::Checkpoint`] if saving to a [`Self::checkpoint`] fails for a minute or at
    /// the end, [`Error::Spawn`] and [`Error::Gpu`].
    pub fn run(&self) -> Result<Count, Error> {
        self.run_with(|_| {})
    }

    /// Counts, and tells `on_event` how it goes.
    ///
    /// # Errors
    ///
    /// Those of [`Self::run`].
    pub fn run_with(&self, mut on_event: impl FnMut(Event)) -> Result<Count, Error> {
        let owner = self.owner.clone().unwrap_or_default();
        let (subtotals, run) = self.count(Shard::WHOLE, &owner, &mut on_event)?;
        let solutions = self.request(Some(run.engine)).total(subtotals)?;
        if self.owner.is_none() {
            owner.release(None).iter().flatten().for_each(|note| on_event(Event::Note(note)));
        }
        Ok(Count { solutions, run })
    }

    /// Does one shard of the count. Its result goes only to the [`Self::checkpoint`], for [`Merged`](crate::Merged).
    ///
    /// # Errors
    ///
    /// Those of [`Self::run`], and [`Error::ShardWithoutCheckpoint`].
    pub fn run_shard(&self, shard: Shard, mut on_event: impl FnMut(Event)) -> Result<Run, Error> {
        if self.places.checkpoint.is_none() {
            return Err(Error::ShardWithoutCheckpoint);
        }
        self.count(shard, &self.owner.clone().unwrap_or_default(), &mut on_event).map(|(_, run)| run)
    }

    /// The engine that would count: the one that was set, or that of the checkpoint, or the best for the puzzle.
    #[doc(hidden)]
    pub fn chosen_engine(&self) -> Engine {
        self.request(self.begun_engine()).engine
    }

    /// The engine of the files that were named, if one of them has begun.
    #[doc(hidden)]
    pub fn begun_engine(&self) -> Option<Engine> {
        self.owner.clone().unwrap_or_default().begun_engine(&self.places)
    }

    /// This count, and a second one by another engine to verify it. Each skips the files of its own engine. The
    /// second saves to a file of its own, and stays on the CPU unless it is by `stars`.
    #[doc(hidden)]
    pub fn with_verifier(&self) -> [Self; 2] {
        let (mut first, mut second) = (self.clone().engine(self.chosen_engine()), self.clone());
        let is_for_first = |file: &PathBuf| engine_of(file).is_none_or(|engine| Some(engine) == first.engine);
        (first.places.skip, second.places.skip) = self.places.skip.iter().cloned().partition(is_for_first);
        second.places = Places { is_second: true, partner: first.engine, ..second.places };
        // A second count that has begun goes on with its own engine, like a first.
        let begun = second.begun_engine().filter(|&engine| Some(engine) != first.engine);
        second.engine = begun.or_else(|| first.engine.map(|engine| engine.best_other_for(&self.puzzle)));
        second.gpu.take_if(|_| second.engine != Some(Engine::Stars));
        first.places.partner = second.engine;
        [first, second]
    }

    fn check_settings(&self) -> Result<Backend, Error> {
        self.puzzle.check_unique(self.subject == Subject::Unique)?;
        let is_backtrack = self.gpu.is_none() && self.engine.is_none_or(|engine| engine == Engine::Backtrack);
        if self.subject.turn().is_some() && !(is_backtrack && self.puzzle.is_plain()) {
            return Err(Error::Symmetric);
        }
        run::thread_count(self.threads)?;
        Backend::new(self.instruction_set)
    }

    /// The request and the outline of a count that resumes nothing.
    fn outline_anew(&self) -> Result<(Request, Outline), Error> {
        let (backend, request) = (self.check_settings()?, self.request(None));
        Ok((request, request.outline_on(self.gpu.as_ref(), backend)?))
    }

    fn request(&self, saved_engine: Option<Engine>) -> Request {
        let engine = self
            .engine
            .or(self.subject.turn().map(|_| Engine::Backtrack))
            .or(saved_engine)
            .or(self.gpu.as_ref().map(|_| Engine::Stars))
            .unwrap_or_else(|| Engine::best_for(&self.puzzle));
        Request { puzzle: self.puzzle, subject: self.subject, engine }
    }
}
