//! Adding up the checkpoints of one count.

mod audit;
mod effort;
mod output;
mod status;

pub use effort::Contribution;
pub use status::ShardStatus;

use crate::checkpoint::{self, CheckpointError, Entry, Header, Saved};
use crate::run::Plan;
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, Puzzle, Shard, Source};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The checkpoints of one count, taken together. They may be unfinished, and still being written.
///
/// ```
/// use nqueens::{Counter, Merged, Puzzle, Shard, Source};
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
    header: Header,
    plan: Plan,
    /// Every file that was given, also those that hold no count yet.
    paths: Vec<PathBuf>,
    /// How many of those are not an earlier output.
    inputs: usize,
    /// For each task, its entry and the index of the file that it is from.
    entries: Vec<Option<(Entry, usize)>>,
    shards: BTreeSet<Shard>,
    /// Those of an audit.
    threads: Option<usize>,
}

impl Merged {
    /// Reads the files, in any order.
    ///
    /// # Errors
    ///
    /// [`Error::Checkpoint`] if a file cannot be read, is of another count, or disagrees with another on a task, and
    /// [`Error::NothingToMerge`] if none holds a count yet.
    pub fn read(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let (paths, mut merged): (Vec<PathBuf>, _) = (paths.into_iter().map(|it| it.as_ref().into()).collect(), None);
        for (file, path) in paths.iter().enumerate() {
            let Some(saved) = checkpoint::read(path)? else { continue };
            let merged: &mut Self = match &mut merged {
                Some(merged) => merged,
                None => merged.insert(Self::of(&saved.header, paths.clone())?),
            };
            let mut expected = merged.header;
            expected.shard = saved.header.shard;
            expected.expect(&saved.header).map_err(|problem| problem.at(path))?;
            merged.shards.insert(saved.header.shard);
            merged.add(saved, file)?;
        }
        merged.ok_or(Error::NothingToMerge)
    }

    fn of(first: &Header, paths: Vec<PathBuf>) -> Result<Self, Error> {
        let plan = first.request.outline(Backend::best()).plan(&Cancel::new())?;
        let (header, entries) = (Header::new(first.request, Shard::WHOLE, &plan.tasks), vec![None; plan.tasks.len()]);
        Ok(Self { header, plan, inputs: paths.len(), paths, entries, shards: BTreeSet::new(), threads: None })
    }

    fn add(&mut self, saved: Saved, file: usize) -> Result<(), Error> {
        for entry in saved.entries.into_values() {
            self.expect_agreement(&entry, &self.paths[file])?;
            let known = &mut self.entries[entry.task];
            if known.as_ref().is_none_or(|(known, _)| known.credit.is_none()) {
                *known = Some((entry, file));
            }
        }
        Ok(())
    }

    /// Fails if an entry of the file at `path` has another subtotal than is known for its task.
    fn expect_agreement(&self, &Entry { task, subtotal: here, .. }: &Entry, path: &Path) -> Result<(), Error> {
        match self.entries[task] {
            Some((Entry { subtotal: elsewhere, .. }, file)) if elsewhere != here => {
                let source_of_other = Source::File(self.paths[file].clone());
                Err(CheckpointError::Disagreement { task, here, elsewhere, source_of_other }.at(path))
            }
            _ => Ok(()),
        }
    }

    /// The entries that the files have, in order of their tasks.
    fn finished(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().flatten().map(|(entry, _)| entry)
    }

    /// The puzzle that the files are for.
    pub fn puzzle(&self) -> Puzzle {
        self.header.request.puzzle
    }

    /// Whether they count up to rotation and reflection.
    pub fn unique(&self) -> bool {
        self.header.request.unique
    }

    /// The engine that wrote them.
    pub fn engine(&self) -> Engine {
        self.header.request.engine
    }

    /// The count, if every task is covered.
    ///
    /// # Errors
    ///
    /// [`Error::ImpossibleTotal`] if the subtotals add up to what no count can be.
    pub fn total(&self) -> Result<Option<u128>, Error> {
        let is_covered = self.entries.iter().all(Option::is_some);
        is_covered.then(|| self.header.request.total(self.finished().map(|entry| entry.subtotal))).transpose()
    }
}

#[cfg(test)]
mod tests;
