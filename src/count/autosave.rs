//! Automatic files: what they are called, and finding one to resume.

use crate::Shard;
use crate::checkpoint::{CheckpointFile, Saved, folder_of};
use crate::engines::Request;
use std::path::PathBuf;
use std::time::Duration;

const EXTENSION: &str = ".checkpoint";

#[derive(Clone, Debug)]
pub struct Autosave {
    pub folder: PathBuf,
    pub after: Duration,
}

impl Autosave {
    /// The first name to try for a new file.
    pub fn path(&self, size: usize) -> PathBuf {
        self.folder.join(format!("nqueens-{size}{EXTENSION}"))
    }

    /// Locks the file that earlier runs of a whole count left, if there is one. `time_for` says how long a share of
    /// a request would take, if it is welcome at all. Of several files, it takes the one with the least time to go.
    /// Files that are in use or damaged are passed over, and stay as they are.
    pub fn find(
        &self,
        size: usize,
        time_for: impl Fn(&Request, f64) -> Option<Duration>,
    ) -> Option<(CheckpointFile, Saved)> {
        let first = self.path(size);
        let is_automatic = |name: &String| {
            let number = name.strip_prefix(&format!("nqueens-{size}")).and_then(|rest| rest.strip_suffix(EXTENSION));
            number.is_some_and(|it| it.is_empty() || it.strip_prefix('-').is_some_and(|it| it.parse::<u32>().is_ok()))
        };
        let names = folder_of(&first).read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let files = names.filter(is_automatic).filter_map(|name| CheckpointFile::open(&self.folder.join(name)).ok()?);
        let with_time_left = |(file, saved): (CheckpointFile, Saved)| {
            let left = 1.0 - saved.entries.len() as f64 / saved.header.tasks.max(1) as f64;
            let time = time_for(&saved.header.request, left).filter(|_| saved.header.shard == Shard::WHOLE)?;
            Some((time, (file, saved)))
        };
        files.filter_map(with_time_left).min_by_key(|&(time, _)| time).map(|(_, opened)| opened)
    }
}
