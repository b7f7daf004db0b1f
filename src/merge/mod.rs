//! Adding up the checkpoints of one count.

mod audit;
mod dispute;
mod effort;
mod output;
mod status;

pub use dispute::Dispute;
pub use effort::Contribution;
pub use status::ShardStatus;

use crate::checkpoint::{self, Contents, Header, Ledger};
use crate::engines::Request;
use crate::run::Plan;
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, Gpu, InstructionSet, Puzzle, Shard, Source, Subject};
use status::ShardFile;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The checkpoints of one count, taken together. They may be unfinished, and still being written.
///
/// Each engine has its own tasks, so the files of different engines do not add up. But once those of one engine are
/// complete, those of another are a second count, which verifies the total.
///
/// ```
/// use nqueens::{Counter, Merged, Puzzle, Shard};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let files = ["1.checkpoint", "2.checkpoint"].map(|name| folder.path().join(name));
/// for (index, file) in (1..).zip(&files) {
///     Counter::new(Puzzle::new(12)?).checkpoint(file).run_shard(Shard::new(index, 2)?, |_| {})?;
/// }
/// assert_eq!(Merged::read(&files)?.total()?, Some(14_200));
/// # Ok::<(), nqueens::Error>(())
/// ```
pub struct Merged {
    /// The work of each engine. The first is the main one, which the total, the shards and audits are about.
    engines: Vec<EngineWork>,
    /// The files that were given, also those that hold no count yet.
    inputs: Vec<PathBuf>,
    warnings: Vec<String>,
    /// The threads, the instruction set and the GPU that an audit uses.
    threads: Option<usize>,
    instruction_set: InstructionSet,
    gpu: Option<Gpu>,
}

/// What the files have from one engine.
struct EngineWork {
    /// The header of the whole count.
    header: Header,
    plan: Plan,
    ledger: Ledger,
    shards: BTreeMap<Shard, ShardFile>,
    first_file: PathBuf,
}

impl Merged {
    /// Reads the files, in any order. Damaged lines are left out, and [`Self::warnings`] names them.
    ///
    /// # Errors
    ///
    /// [`Error::Checkpoint`] if a file cannot be read, is of another count, or disagrees with another on a task, or if
    /// the files are of several engines and none of those is complete. [`Error::NothingToMerge`] if no file holds a
    /// count yet.
    pub fn read(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let merged = Self::gather(paths)?;
        merged.expect_agreement()?;
        merged.expect_engines_to_fit().map(|()| merged)
    }

    /// Like [`Self::read`], but it keeps [`Self::disputes`], and the files of any engines.
    #[doc(hidden)]
    pub fn gather(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let inputs: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
        let mut merged = Self {
            engines: vec![],
            inputs: inputs.clone(),
            warnings: vec![],
            threads: None,
            instruction_set: InstructionSet::best(),
            gpu: None,
        };
        inputs.iter().try_for_each(|path| merged.add(path, &checkpoint::read(path)?))?;
        merged.choose_main();
        if merged.engines.is_empty() { Err(Error::NothingToMerge) } else { Ok(merged) }
    }

    fn add(&mut self, path: &Path, contents: &Contents) -> Result<(), Error> {
        self.warnings.extend(contents.warning(path));
        for section in &contents.sections {
            let work = self.work_of(&section.header, path)?;
            work.header.expect_tasks(&section.header).map_err(|problem| problem.at(path))?;
            work.ledger.add(&section.entries, Source::File(path.into()));
            let credits = section.entries.iter().filter_map(|entry| entry.credit);
            let mut ids: Vec<_> = credits.map(|credit| credit.worker).collect();
            ids.dedup();
            work.ledger.workers.extend(ids.into_iter().filter_map(|id| Some((id, contents.workers.get(&id)?.clone()))));
            work.note_shard(section);
        }
        Ok(())
    }

    /// The work of this header's engine, which is started if the header is its first.
    fn work_of(&mut self, header: &Header, path: &Path) -> Result<&mut EngineWork, Error> {
        let request = header.request;
        if let Some(first) = self.engines.first() {
            let expected = Request { engine: request.engine, ..first.header.request };
            let named = if request == expected { request } else { first.header.request };
            header.expect_count(named, header.shard).map_err(|problem| problem.at(path))?;
        }
        let index = self.engines.iter().position(|work| work.header.request == request).unwrap_or(self.engines.len());
        if index == self.engines.len() {
            let plan = request.outline(Backend::best()).plan(&Cancel::new())?;
            let header = Header::new(request, Shard::WHOLE, &plan.tasks);
            let (ledger, shards) = Default::default();
            self.engines.push(EngineWork { header, plan, ledger, shards, first_file: path.into() });
        }
        Ok(&mut self.engines[index])
    }

    /// Disputes have to be settled first. After that, the main engine is one that is complete.
    fn choose_main(&mut self) {
        self.engines.sort_by_cached_key(|work| (work.ledger.disputed().is_empty(), !work.is_complete()));
    }

    fn main(&self) -> &EngineWork {
        &self.engines[0]
    }

    fn expect_agreement(&self) -> Result<(), Error> {
        self.engines.iter().try_for_each(|work| work.ledger.expect_agreement())
    }

    /// Fails if the files are of several engines, none of which is complete.
    #[doc(hidden)]
    pub fn expect_engines_to_fit(&self) -> Result<(), Error> {
        let Some(other) = self.engines.get(1).filter(|_| !self.engines.iter().any(EngineWork::is_complete)) else {
            return Ok(());
        };
        let verdict = other.header.expect_count(self.main().header.request, Shard::WHOLE);
        verdict.map_err(|problem| problem.at(&other.first_file))
    }

    /// What a user should be told about the files: which lines are damaged.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The puzzle that the files are for.
    pub fn puzzle(&self) -> Puzzle {
        self.main().header.request.puzzle
    }

    /// Whether they count up to rotation and reflection.
    pub fn unique(&self) -> bool {
        self.subject() == Subject::Unique
    }

    /// Which solutions they count.
    pub fn subject(&self) -> Subject {
        self.main().header.request.subject
    }

    /// The engine that wrote them. Of several, the first that is complete.
    pub fn engine(&self) -> Engine {
        self.main().header.request.engine
    }

    /// The other engines that the files have, each with the share of its work that is done. One whose share is 1
    /// verifies the [`Self::total`].
    pub fn other_engines(&self) -> Vec<(Engine, f64)> {
        self.engines[1..].iter().map(|work| (work.header.request.engine, work.done())).collect()
    }

    /// The count, if every task is covered.
    ///
    /// # Errors
    ///
    /// [`Error::ImpossibleTotal`] if the subtotals add up to what no count can be, and [`Error::EnginesDisagree`] if
    /// two complete counts differ.
    pub fn total(&self) -> Result<Option<u128>, Error> {
        self.expect_agreement()?;
        let mut first: Option<(Engine, u128)> = None;
        for EngineWork { header, ledger, .. } in self.engines.iter().filter(|work| work.is_complete()) {
            let total = header.request.total(ledger.finished().map(|entry| entry.subtotal))?;
            let first = *first.get_or_insert((header.request.engine, total));
            if first.1 != total {
                return Err(Error::EnginesDisagree(first, (header.request.engine, total)));
            }
        }
        Ok(first.map(|(_, total)| total))
    }
}

impl EngineWork {
    fn is_complete(&self) -> bool {
        self.ledger.finished().count() == self.header.tasks
    }
}

#[cfg(test)]
mod tests;
