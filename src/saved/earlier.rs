//! The work that a count starts from: its own file, and the files whose tasks it skips.

use super::automatic::{Question, TimeFor};
use super::{Places, SavedWork};
use crate::checkpoint::{self, CheckpointFile, Contents, Header, Ledger};
use crate::engines::Request;
use crate::{CheckpointError, Engine, Error, Event, Shard, Source};
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::path::{Path, PathBuf};

/// A file that a count would go on with.
pub(super) struct Opened {
    pub path: PathBuf,
    pub contents: Contents,
    /// The locked file, or the reason why it can only be read.
    pub file: Result<CheckpointFile, Error>,
}

impl Opened {
    /// `None` if there is no file, or no whole header in it.
    pub fn lock_or_read(path: &Path) -> Result<Option<Self>, Error> {
        let (file, contents) = match CheckpointFile::open(path) {
            Ok(None) => return Ok(None),
            Ok(Some((file, contents))) => (Ok(file), contents),
            Err(error) if is_read_only(&error) => (Err(error), checkpoint::read(path)?),
            Err(error) => return Err(error),
        };
        Ok((!contents.sections.is_empty()).then(|| Self { path: path.into(), contents, file }))
    }
}

fn is_read_only(error: &Error) -> bool {
    let Error::Checkpoint { problem: CheckpointError::Open(error), .. } = error else { return false };
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem)
}

pub struct Earlier {
    pub(super) owner: SavedWork,
    pub(super) places: Places,
    /// The file that was named for this count.
    pub(super) named: Option<PathBuf>,
    pub(super) own: Option<Opened>,
    skipped: Vec<(PathBuf, Contents)>,
}

impl Earlier {
    /// Reads the files that were named, and locks the count's own.
    pub fn open(owner: &SavedWork, places: &Places) -> Result<Self, Error> {
        let named = owner.named(places);
        let own = named.as_deref().map(Opened::lock_or_read).transpose()?.flatten();
        let read = |path: &PathBuf| checkpoint::read(path).map(|contents| (path.clone(), contents));
        let skipped = places.skip.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Self { owner: owner.clone(), places: places.clone(), named, own, skipped })
    }

    /// Looks for a file of the `wanted` puzzle among the automatic ones, unless a file was named.
    pub fn find_automatic(&mut self, wanted: Question, time_for: &TimeFor, on_event: &mut dyn FnMut(Event)) {
        if let (None, Some(autosave)) = (&self.named, &self.places.autosave) {
            self.own = autosave.find(wanted, &self.places, time_for, on_event);
        }
    }

    /// The engine of the first file that has begun.
    pub fn engine(&self) -> Option<Engine> {
        self.files().find_map(|(_, contents)| Some(contents.sections.first()?.header.request.engine))
    }

    /// The file that the count found by itself.
    pub fn found(&self) -> Option<&Path> {
        self.own.as_ref().filter(|_| self.named.is_none()).map(|own| &*own.path)
    }

    fn files(&self) -> impl Iterator<Item = (&PathBuf, &Contents)> {
        let own = self.own.iter().map(|own| (&own.path, &own.contents));
        own.chain(self.skipped.iter().map(|(path, contents)| (path, contents)))
    }

    /// Refuses the files of other counts, which needs no plan. Every other file that was named is the caller's from
    /// now on.
    pub fn accept(&mut self, request: Request, shard: Shard) -> Result<(), Error> {
        let expect = |path: &Path, contents: &Contents, shard: Option<Shard>| {
            let headers = contents.sections.iter().map(|section| section.header);
            let mut verdicts = headers.map(|header| header.expect_count(request, shard.unwrap_or(header.shard)));
            verdicts.clone().find(Result::is_ok).or(verdicts.next()).unwrap_or(Ok(())).map_err(|it| it.at(path))
        };
        self.own.iter().try_for_each(|own| expect(&own.path, &own.contents, Some(shard)))?;
        self.skipped.iter().try_for_each(|(path, contents)| expect(path, contents, None))?;
        let automatic = self.skipped.iter().filter(|(path, contents)| contents.is_automatic(path));
        automatic.for_each(|(path, _)| checkpoint::claim_unlocked(path));
        match (&self.named, &mut self.own) {
            (Some(_), Some(Opened { file: Ok(file), contents, .. })) => file.claim(contents),
            _ => Ok(()),
        }
    }

    /// What all the files have for the tasks of this header. It warns of damaged lines, and fails on a task with
    /// two subtotals.
    pub fn ledger(&self, header: &Header, on_event: &mut dyn FnMut(Event)) -> Result<Ledger, Error> {
        let mut ledger = Ledger::default();
        for (path, contents) in self.files() {
            contents.warning(path).iter().for_each(|warning| on_event(Event::Note(warning)));
            if contents.sections.is_empty() {
                on_event(Event::Note(&format!("note: no count has started in {}", path.display())));
            }
            ledger.workers.extend(contents.workers.clone());
            for section in contents.sections_of(header.request) {
                header.expect_tasks(&section.header).map_err(|problem| problem.at(path))?;
                ledger.add(&section.entries, Source::File(path.clone()));
            }
        }
        ledger.expect_agreement().map(|()| ledger)
    }
}
