//! Writing everything to one checkpoint.

use super::Merged;
use crate::checkpoint::{CheckpointFile, Saved};
use crate::{CheckpointError, Error};
use std::path::{Path, PathBuf};

impl Merged {
    /// Writes one checkpoint of the whole count, with every finished task. It can be merged, audited and
    /// resumed like any.
    ///
    /// Nothing is ever overwritten. A checkpoint of the same whole count that is there already, as from an earlier
    /// call, gets the tasks that it lacks. Any other file is refused, and so is one of those that were merged.
    ///
    /// # Errors
    ///
    /// Those of [`Self::include_output`], and [`Error::Checkpoint`] if writing fails.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, entries) = (path.as_ref(), self.finished().cloned());
        let mut file = match self.open_output(path)? {
            Some((mut file, saved)) => {
                saved.entries.values().try_for_each(|entry| self.expect_agreement(entry, path))?;
                file.complete(&saved, entries).map(|()| file)
            }
            None => CheckpointFile::create(path, self.header).and_then(|mut file| file.append(entries).map(|()| file)),
        }?;
        file.sync()
    }

    /// Takes in what an earlier [`Self::write`] left at `path`, so that the total and an audit are of all that the file
    /// will hold. It refuses what that would refuse, which is worth knowing before a long audit.
    ///
    /// # Errors
    ///
    /// [`Error::Checkpoint`] for a file that is foreign, in use, one of those merged, or at odds with them.
    pub fn include_output(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let Some((_, saved)) = self.open_output(path.as_ref())? else { return Ok(()) };
        self.paths.push(path.as_ref().into());
        self.add(saved, self.paths.len() - 1)
    }

    fn open_output(&self, path: &Path) -> Result<Option<(CheckpointFile, Saved)>, Error> {
        // Opening a pipe again would wait for a writer.
        let is_output = |input: &PathBuf| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
        if path.is_file() && self.paths[..self.inputs].iter().any(is_output) {
            return Err(CheckpointError::Occupied("one of those to merge").at(path));
        }
        let Some((file, saved)) = CheckpointFile::open(path)? else { return Ok(None) };
        if saved.header != self.header {
            return Err(CheckpointError::Occupied("a checkpoint of another count, shard or format").at(path));
        }
        Ok(Some((file, saved)))
    }
}
