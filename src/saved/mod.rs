//! Saved work: which files a count resumes, where it saves, and which files are removed afterwards.
//!
//! | step | module |
//! |---|---|
//! | open the files that were named, or find an automatic one | [`earlier`], [`automatic`] |
//! | save tasks as they finish | [`crew`], [`saver`] |
//! | hold the files until the result is safe, and remove the automatic ones | this one |

mod automatic;
mod crew;
mod earlier;
mod saver;

pub(crate) use automatic::Autosave;
pub(crate) use crew::Crew;
pub(crate) use earlier::Earlier;

use crate::Engine;
use crate::checkpoint::{self, CheckpointFile};
use crate::run::lock;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fmt, io};

/// The owner of the files of one or more counts. Its clones are the same owner.
///
/// A count removes its [automatic file](crate::Counter::autosave) as it ends. With
/// [`Counter::keep_with`](crate::Counter::keep_with), this object holds the file instead, until the caller has put the
/// result somewhere safe and calls [`Self::release`]. If that never happens, the file stays, and gives its total again.
///
/// ```
/// use nqueens::{Counter, Puzzle, SavedWork};
/// use std::{fs::File, io::Write, time::Duration};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// let (saved, mut output) = (SavedWork::new(), File::create(folder.join("counts.txt"))?);
/// for size in 12..=14 {
///     let counter = Counter::new(Puzzle::new(size)?).autosave(folder, Duration::ZERO).keep_with(&saved);
///     writeln!(output, "{size} {}", counter.run()?.solutions)?;
/// }
/// assert_eq!(saved.paths().len(), 3);
/// saved.release(Some(&output))?;
/// assert_eq!(folder.read_dir()?.count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct SavedWork(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The file that was named, or the one that had to take its place.
    checkpoint: Option<PathBuf>,
    /// The files of the counts that have ended.
    paths: Vec<PathBuf>,
    /// The files among those that nobody named, still locked.
    held: Vec<CheckpointFile>,
    /// Whether a count has ended with work that it could not save.
    is_behind: bool,
}

/// Where one count reads and saves its work.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    pub checkpoint: Option<PathBuf>,
    pub autosave: Option<Autosave>,
    pub skip: Vec<PathBuf>,
    /// The engine of the other count, if this count is one of two that verify each other.
    pub partner: Option<Engine>,
    /// Whether this count is the second of those two, which saves beside the first.
    pub is_second: bool,
}

impl SavedWork {
    /// An owner with no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The files that hold the work of the counts that have ended, however they ended.
    pub fn paths(&self) -> Vec<PathBuf> {
        lock(&self.0).paths.clone()
    }

    /// The file to name in order to resume: the [`Counter::checkpoint`](crate::Counter::checkpoint), or the file that
    /// had to take its place. `None` until a count saves to such a file.
    pub fn checkpoint(&self) -> Option<PathBuf> {
        lock(&self.0).checkpoint.clone()
    }

    /// Whether a count has ended with work that it tried to save, and could not.
    pub fn is_behind(&self) -> bool {
        lock(&self.0).is_behind
    }

    /// Removes the automatic files, and lets go of all others. If the results went to `output`, that file is synced
    /// first. Returns a note on each file that a count found by itself and that stays.
    ///
    /// # Errors
    ///
    /// That of syncing `output`. Nothing is removed then.
    pub fn release(&self, output: Option<&File>) -> io::Result<Vec<String>> {
        let mut state = lock(&self.0);
        if let Some(output) = output.filter(|_| !state.held.is_empty())
            && output.metadata().is_ok_and(|metadata| metadata.is_file())
        {
            checkpoint::sync(output)?;
        }
        let note_if_kept = |file: CheckpointFile| {
            let (path, is_there) = (file.path().to_owned(), file.is_undisturbed());
            let note = || format!("note: {} stays; delete it yourself if you do not need it", path.display());
            (!file.remove_if_automatic() && is_there).then(note)
        };
        Ok(state.held.drain(..).filter_map(note_if_kept).collect())
    }

    /// The file that was named for a count. The name of a second count's file is no match for `*.checkpoint`.
    fn named(&self, places: &Places) -> Option<PathBuf> {
        let path = places.checkpoint.clone()?;
        Some(if places.is_second { self.checkpoint().unwrap_or(path).with_added_extension("verify") } else { path })
    }

    /// The engine of the files that were named for a count, if one of them has begun.
    pub(crate) fn begun_engine(&self, places: &Places) -> Option<Engine> {
        self.named(places).iter().chain(&places.skip).find_map(|path| engine_of(path))
    }
}

/// The engine that a file has begun with. A pipe is not asked, as that would leave nothing for the count to read.
pub(crate) fn engine_of(path: &Path) -> Option<Engine> {
    Some(path.is_file().then(|| checkpoint::read(path))?.ok()?.sections.first()?.header.request.engine)
}

impl fmt::Debug for SavedWork {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("SavedWork").field(&self.paths()).finish()
    }
}
