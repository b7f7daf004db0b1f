//! Automatic files: what they are called, and finding one to resume.
//!
//! The name only says where to look. Whether a file is automatic, and so may be removed, stands in the file.

use super::Places;
use super::earlier::Opened;
use crate::checkpoint::{self, Contents, folder_of};
use crate::{CheckpointError, Engine, Error, Event, Puzzle, Shard, Subject};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXTENSION: &str = ".checkpoint";

#[derive(Clone, Debug)]
pub struct Autosave {
    pub folder: PathBuf,
    pub after: Duration,
}

/// A puzzle, and which of its solutions are counted.
pub type Question = (Puzzle, Subject);

/// How long a share of the count would take with an engine, or why the count cannot go on with that engine.
pub type TimeFor<'a> = dyn Fn(Engine, f64) -> Result<Duration, String> + 'a;

impl Autosave {
    /// The first name to try for a new file.
    pub fn path(&self, size: usize) -> PathBuf {
        self.folder.join(format!("nqueens-{size}{EXTENSION}"))
    }

    /// Opens the file with the least time to go, of those that earlier runs of the whole count have left. It tells
    /// `on_event` about every other file that may hold work on the same puzzle.
    pub(super) fn find(
        &self,
        wanted: Question,
        places: &Places,
        time_for: &TimeFor,
        on_event: &mut dyn FnMut(Event),
    ) -> Option<Opened> {
        let judge = |path: &Path, contents: &Contents| time_left(wanted, places, time_for, path, contents);
        let mut pass_over = |path: &Path, reason: Option<String>| {
            reason
                .iter()
                .for_each(|why| on_event(Event::Note(&format!("note: {} is not used: {why}", path.display()))));
        };
        let is_skipped = |path: &Path| places.skip.iter().any(|skip| checkpoint::is_same_file(skip, path));
        // Reading takes no lock, so looking at a file does not get in the way of the count that wants it.
        let mut candidates = vec![];
        for path in self.files(wanted.0.size()).filter(|path| !is_skipped(path)) {
            let rank = |contents: Contents| Ok((judge(&path, &contents)?, !contents.is_automatic(&path)));
            match checkpoint::read(&path).map_err(reason_of).and_then(rank) {
                Ok(rank) => candidates.push((rank, path)),
                Err(reason) => pass_over(&path, reason),
            }
        }
        candidates.sort();
        let mut found: Option<Opened> = None;
        for (_, path) in candidates {
            // The file may have changed hands before it was locked.
            let open = || Opened::lock_or_read(&path).map_err(reason_of)?.ok_or(None);
            let outcome = match &found {
                Some(best) => Err(Some(format!("{} has no more left to count", best.path.display()))),
                None => open().and_then(|opened| judge(&path, &opened.contents).map(|_| opened)),
            };
            outcome.map_or_else(|reason| pass_over(&path, reason), |opened| found = Some(opened));
        }
        found
    }

    /// The files in the folder that have the name of an automatic one.
    fn files(&self, size: usize) -> impl Iterator<Item = PathBuf> {
        let has_the_name = move |name: &String| {
            let number = name.strip_prefix(&format!("nqueens-{size}")).and_then(|rest| rest.strip_suffix(EXTENSION));
            number.is_some_and(|it| {
                it.is_empty() || it.strip_prefix('-').is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit()))
            })
        };
        let entries = folder_of(&self.path(size)).read_dir().into_iter().flatten();
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        names.filter(has_the_name).map(|name| self.folder.join(name)).filter(|path| path.is_file())
    }
}

/// The time to finish a file, or the reason not to resume it. No reason is due for a file of another puzzle, or for
/// one that the other count of a verification will look at.
fn time_left(
    wanted: Question,
    places: &Places,
    time_for: &TimeFor,
    path: &Path,
    contents: &Contents,
) -> Result<Duration, Option<String>> {
    let section = contents.sections.first().ok_or(None)?;
    let (request, shard) = (section.header.request, section.header.shard);
    let left = 1.0 - section.finished_tasks() as f64 / section.header.tasks.max(1) as f64;
    if (request.puzzle, request.subject) != wanted || places.partner == Some(request.engine) {
        Err(None)
    } else if shard != Shard::WHOLE {
        Err(Some(format!("it is shard {shard}; --skip would leave out its tasks")))
    } else if left == 0.0 && !contents.is_automatic(path) {
        Err(Some("it is finished, and may be someone's record; `nqueens merge` gives its total".into()))
    } else {
        time_for(request.engine, left).map_err(Some)
    }
}

fn reason_of(error: Error) -> Option<String> {
    match error {
        Error::Checkpoint { problem: CheckpointError::NotACheckpoint, .. } => {
            Some("it does not start as a checkpoint does".into())
        }
        Error::Checkpoint { problem: CheckpointError::InUse, .. } => Some("another process is counting into it".into()),
        Error::Checkpoint { problem, .. } => Some(problem.to_string()),
        error => Some(error.to_string()),
    }
}
