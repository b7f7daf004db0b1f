//! Where a running count puts its subtotals: in the file that was asked for, in one of its own, or nowhere.

use super::event::Event;
use super::ledger::Ledger;
use crate::checkpoint::{CheckpointFile, Entry};
use crate::{Error, GpuError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How often it looks whether its file is still there, while it has nothing to write.
const LOOK_EVERY: Duration = Duration::from_secs(2);

/// Whose file it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// Failing to save stops the count.
    Caller,
    /// The count goes on if saving fails. The file goes when the count ends, unless it is to be kept.
    Autosave { keep: bool },
}

pub struct Saver {
    owner: Owner,
    /// Gone once saving has failed, as a line after a failed write would turn a torn line into a damaged one.
    file: Option<CheckpointFile>,
    /// When to start an automatic file, and near which path.
    due: Option<(Instant, PathBuf)>,
    /// An automatic file whose saving failed.
    abandoned: Option<PathBuf>,
    last_look: Instant,
}

impl Saver {
    pub fn new(
        owner: Owner,
        file: Option<CheckpointFile>,
        due: Option<(Instant, PathBuf)>,
        on_event: &mut dyn FnMut(Event),
    ) -> Self {
        file.iter().for_each(|file| on_event(Event::Saving(file.path())));
        Self { owner, due: due.filter(|_| file.is_none()), file, abandoned: None, last_look: Instant::now() }
    }

    /// Saves the last so many tasks of the ledger, which are `new`.
    pub fn save(&mut self, ledger: &Ledger, new: usize, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let counted = ledger.counted.len();
        let (all, last) = (|| ledger.entries_up_to(counted), ledger.entries_from(counted - new));
        let saved = match self.due.take_if(|(due, _)| Instant::now() >= *due) {
            Some((_, path)) => CheckpointFile::create_near(&path, ledger.header()).and_then(|file| {
                on_event(Event::Saving(file.path()));
                self.append(file, all(), all(), on_event)
            }),
            None if new == 0 && self.last_look.elapsed() < LOOK_EVERY => Ok(()),
            None => self.file.take().map_or(Ok(()), |file| self.append(file, all(), last, on_event)),
        };
        self.tolerate(saved, on_event)
    }

    /// Passes on the outcome of the count, once the file is safe or no longer needed.
    pub fn finish(
        mut self,
        outcome: Result<(), Error>,
        ledger: &Ledger,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let is_suspect = matches!(outcome, Err(Error::Gpu(GpuError::Disagreement { .. })));
        let good = ledger.entries_up_to(if is_suspect { 0 } else { ledger.counted.len() });
        let saved = self.file.take().map_or(Ok(()), |file| self.append(file, good, std::iter::empty(), on_event));
        let is_automatic = self.owner != Owner::Caller;
        let is_needless = outcome.is_ok() && self.owner == Owner::Autosave { keep: false };
        let saved = saved.and_then(|()| match self.file.take() {
            Some(file) if is_needless || is_automatic && is_suspect && ledger.resumed.is_empty() => {
                file.remove();
                Ok(())
            }
            Some(file) if is_suspect => file.take_back(ledger.entries_from(0)),
            Some(mut file) => file.sync(),
            None => Ok(()),
        });
        if let Some(path) = self.abandoned.as_ref().filter(|_| is_automatic && (is_needless || is_suspect)) {
            _ = std::fs::remove_file(path);
        }
        self.tolerate(saved, on_event).and(outcome)
    }

    /// Adds the `new` entries, or writes `all` again if the file has gone. It keeps the file if that succeeds.
    fn append(
        &mut self,
        mut file: CheckpointFile,
        all: impl Iterator<Item = Entry>,
        new: impl Iterator<Item = Entry>,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        (self.last_look, self.abandoned) = (Instant::now(), None);
        if file.is_undisturbed() {
            file.append(new).inspect_err(|_| self.abandoned = Some(file.path().to_owned()))?;
        } else {
            let old = file.path().to_owned();
            file = file.write_again(all)?;
            on_event(Event::Disturbed(&old));
            on_event(Event::Saving(file.path()));
        }
        self.file = Some(file);
        Ok(())
    }

    fn tolerate(&self, saved: Result<(), Error>, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        match saved {
            Err(error) if self.owner != Owner::Caller => on_event(Event::AutosaveFailed(&error)),
            saved => saved?,
        }
        Ok(())
    }
}
