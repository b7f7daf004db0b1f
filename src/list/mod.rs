//! Listing: every solution, in lexicographic order of its columns.

mod patience;
mod portions;
mod unfold;

use crate::engines::{BatchSearch, Batches, Prefix};
use crate::run::{self, Outline, Reusable};
use crate::simd::Backend;
use crate::{Board, Cancel, Counter, Error, InstructionSet, Progress, Puzzle, Shard};
use patience::{Patience, Yield};
use portions::Portions;
use std::cell::RefCell;
use std::iter::FusedIterator;
use std::ops::ControlFlow;
use unfold::Unfolding;

/// A listing and its settings. The order is the same on any number of threads, and memory stays bounded.
///
/// ```
/// use nqueens::{Lister, Puzzle};
/// use std::ops::ControlFlow;
///
/// let in_the_corner = Lister::new(Puzzle::new(12)?).threads(2).for_each(|board| {
///     if board.columns()[11] == 0 { ControlFlow::Break(board) } else { ControlFlow::Continue(()) }
/// })?;
/// assert_eq!(in_the_corner.break_value().map(|board| board.columns()[0]), Some(1));
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Lister {
    puzzle: Puzzle,
    unique: bool,
    threads: Option<usize>,
    instruction_set: InstructionSet,
    cancel: Cancel,
}

/// Boards up to this size are listed sooner than a thread pool starts.
const BRIEF_SIZE: usize = 10;

impl Lister {
    /// A listing of all solutions, with the best instruction set and every CPU.
    pub fn new(puzzle: Puzzle) -> Self {
        Self { puzzle, unique: false, threads: None, instruction_set: InstructionSet::best(), cancel: Cancel::new() }
    }

    /// Lists only the first solution of each orbit under rotation and reflection. The puzzle must be an empty board.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Sets the number of threads. `None` takes the CPUs that the process may use.
    pub fn threads(self, threads: impl Into<Option<usize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Sets the instruction set. One that the CPU lacks makes the listing fail.
    pub fn instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    /// Lets `cancel` stop the listing between two batches of boards, or while it searches. [`Self::for_each`] then
    /// fails with [`Error::Cancelled`]. The iterator of [`Self::solutions`] just ends, so ask `cancel` whether it
    /// was complete.
    pub fn cancel_with(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// A lazy iterator that searches on the thread that calls it.
    ///
    /// # Errors
    ///
    /// [`Error::MissingInstructionSet`] and [`Error::UniqueWithConstraints`].
    pub fn solutions(&self) -> Result<Solutions, Error> {
        let backend = self.backend()?;
        Ok(Solutions {
            lister: self.clone(),
            backend,
            batches: Batches::new(&self.puzzle, self.unique),
            parts: vec![],
            search: BatchSearch::new(&self.puzzle, self.unique, backend),
            patience: Patience::new(&self.puzzle, self.counter(), 1),
            portions: None,
            unfolding: None,
            boards: vec![].into_iter(),
        })
    }

    /// Searches in parallel, and calls `visit` in order on the calling thread until it breaks.
    ///
    /// # Errors
    ///
    /// Those of [`Self::solutions`], [`Error::Threads`], [`Error::Spawn`] and [`Error::Cancelled`].
    pub fn for_each<Stop>(
        &self,
        mut visit: impl FnMut(Board) -> ControlFlow<Stop>,
    ) -> Result<ControlFlow<Stop>, Error> {
        self.for_each_batch(|boards| boards, |boards| boards.into_iter().try_for_each(&mut visit))
    }

    /// Like [`Self::for_each`], for work on the boards that should be parallel too: `prepare` gets consecutive
    /// boards, about 1.5 million squares of them at most and possibly none, on a worker. `visit` gets its
    /// results in order.
    ///
    /// # Errors
    ///
    /// Those of [`Self::for_each`].
    pub fn for_each_batch<Batch: Send, Stop>(
        &self,
        prepare: impl Fn(Vec<Board>) -> Batch + Sync,
        visit: impl FnMut(Batch) -> ControlFlow<Stop>,
    ) -> Result<ControlFlow<Stop>, Error> {
        self.for_each_batch_with(prepare, visit, |_| {})
    }

    /// Like [`Self::for_each_batch`], and tells `on_silence` while the search finds nothing. That gets a rough share of
    /// the search that is done, from 0 to 1, many times a second.
    ///
    /// # Errors
    ///
    /// Those of [`Self::for_each`].
    pub fn for_each_batch_with<Batch: Send, Stop>(
        &self,
        prepare: impl Fn(Vec<Board>) -> Batch + Sync,
        mut visit: impl FnMut(Batch) -> ControlFlow<Stop>,
        mut on_silence: impl FnMut(f64),
    ) -> Result<ControlFlow<Stop>, Error> {
        let (threads, backend) = (run::thread_count(self.threads)?, self.backend()?);
        if self.puzzle.size() <= BRIEF_SIZE {
            let boards = self.solutions()?.collect();
            self.cancel.check()?;
            return Ok(visit(prepare(boards)));
        }
        let searches = Reusable::default();
        let new_search = || BatchSearch::new(&self.puzzle, self.unique, backend);
        let work = |roots: Vec<_>, cancel: &Cancel| {
            let outcome = searches.with(new_search, |search| search.boards(&roots, cancel))?;
            Ok(outcome.map(|boards| (Yield::of(&boards), prepare(boards))))
        };
        let (batches, mut patience) = (
            RefCell::new(Batches::new(&self.puzzle, self.unique)),
            Patience::new(&self.puzzle, self.counter(), threads),
        );
        let consume = |(found, batch): (Yield, Batch)| {
            let done = batches.borrow().done();
            patience.add(found, done);
            visit(batch).map_break(Some)?;
            if found.boards == 0 {
                on_silence(done);
            }
            patience.resume();
            if patience.estimate_and_judge() { ControlFlow::Break(None) } else { ControlFlow::Continue(()) }
        };
        let jobs = std::iter::from_fn(|| batches.borrow_mut().next());
        match run::map_in_order(threads, &self.cancel, jobs, work, consume)? {
            ControlFlow::Continue(()) => return Ok(ControlFlow::Continue(())),
            ControlFlow::Break(Some(stop)) => return Ok(ControlFlow::Break(stop)),
            ControlFlow::Break(None) => {}
        }

        let searched = batches.borrow().done();
        let mut portions = Portions::new(self.puzzle, patience.last, backend, threads, portions::ROOM);
        let mut gather = |outline| self.gather(outline, threads, |gathered| on_silence(gathered.max(searched)));
        while let Some((gathered, whole)) = portions.next(&mut gather)? {
            let jobs = std::iter::once(whole);
            let work = |branch, _: &Cancel| Ok(gathered.unfold(branch).map(&prepare));
            if let stopped @ ControlFlow::Break(_) = run::map_in_order(threads, &self.cancel, jobs, work, &mut visit)? {
                return Ok(stopped);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Does the tasks of an outline on the pool, and tells `on_progress` the share that is done.
    fn gather(&self, outline: Outline, threads: usize, mut on_progress: impl FnMut(f64)) -> Result<(), Error> {
        let plan = outline.plan(&self.cancel)?;
        let tasks = Shard::WHOLE.tasks(&plan.tasks);
        let mut progress = Progress::of(&plan, &tasks, &tasks, threads);
        run::run(&plan, &tasks, threads, &self.cancel, |new| {
            progress.add(&plan, new);
            on_progress(progress.done());
            Ok(())
        })
    }

    fn counter(&self) -> Counter {
        Counter::new(self.puzzle).instruction_set(self.instruction_set).cancel_with(&self.cancel)
    }

    fn backend(&self) -> Result<Backend, Error> {
        self.puzzle.check_unique(self.unique)?;
        Backend::new(self.instruction_set)
    }
}

/// The solutions of a puzzle, in lexicographic order, found as they are needed.
#[must_use]
pub struct Solutions {
    lister: Lister,
    backend: Backend,
    batches: Batches,
    /// What is left of a batch that was split, the next part last.
    parts: Vec<Vec<Prefix>>,
    search: BatchSearch,
    patience: Patience,
    /// What gives the rest, once the search has been given up.
    portions: Option<Portions>,
    unfolding: Option<Unfolding>,
    boards: std::vec::IntoIter<Board>,
}

impl Solutions {
    /// The next boards, of which there may be none yet. `None` at the end, or after a cancel.
    fn next_boards(&mut self) -> Option<Vec<Board>> {
        let Lister { puzzle, cancel, .. } = &self.lister;
        cancel.check().ok()?;
        if let Some(portions) = &mut self.portions {
            if let boards @ Some(_) = self.unfolding.as_mut().and_then(Unfolding::next) {
                return boards;
            }
            // The old portion goes before the next is gathered.
            self.unfolding = None;
            self.unfolding = Some(portions.next(|outline| Ok(outline.run_here(cancel)?)).ok()??.into());
            return Some(vec![]);
        }
        self.patience.resume();
        let roots = self.parts.pop().or_else(|| self.batches.next())?;
        let boards = self.search.boards(&roots, cancel).ok()?.or_stack(&mut self.parts).unwrap_or_default();
        self.patience.add(Yield::of(&boards), self.batches.done());
        if self.patience.estimate_and_judge() {
            self.portions = Some(Portions::new(*puzzle, self.patience.last, self.backend, 1, portions::ROOM));
        }
        Some(boards)
    }
}

impl Iterator for Solutions {
    type Item = Board;

    fn next(&mut self) -> Option<Board> {
        while self.boards.len() == 0 {
            self.boards = self.next_boards()?.into_iter();
        }
        self.boards.next()
    }
}

impl FusedIterator for Solutions {}
