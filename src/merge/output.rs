//! Writing everything to one checkpoint.

use super::Merged;
use crate::checkpoint::{CheckpointFile, Contents, Section, disagreement, is_same_file};
use crate::{CheckpointError, Error, Shard, Source};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

impl Merged {
    /// Writes one checkpoint of the whole count, with every count of every task. It can be merged, audited and
    /// resumed like any.
    ///
    /// Nothing is ever overwritten. A checkpoint of the same whole count that is there already, as from an earlier
    /// call, gets the tasks that it lacks. Any other file is refused, and so is one of those that were merged.
    ///
    /// # Errors
    ///
    /// [`Error::Checkpoint`] for a file that is foreign, in use, one of those merged or at odds with them, and if
    /// writing fails.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let (mut file, earlier) = match self.open_output(path)? {
            Some(opened) => opened,
            None => (CheckpointFile::create(path, self.main().header)?, Contents::default()),
        };
        for work in &self.engines {
            let sections = earlier.sections.iter().filter(|section| section.header == work.header);
            let there: BTreeSet<_> = sections.flat_map(|section| &section.entries).collect();
            for &old in &there {
                if let Some(new) = work.ledger.of_task(old.task).find(|(new, _)| new.subtotal != old.subtotal) {
                    return Err(disagreement((old, &Source::File(path.into())), new));
                }
            }
            file.add(
                work.header,
                work.ledger.entries().filter(|new| !there.contains(new)).copied(),
                &work.ledger.workers,
            );
        }
        file.claim(&earlier)?;
        file.sync()
    }

    /// Takes in what an earlier [`Self::write`] left at `path`, so that the total and an audit are of all that the file
    /// will hold. It refuses what that would refuse, which is worth knowing before a long audit.
    #[doc(hidden)]
    pub fn include_output(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let Some((_, earlier)) = self.open_output(path.as_ref())? else {
            // A file beside the output shows whether the folder can take one.
            let trial = path.as_ref().with_added_extension(std::process::id().to_string());
            let tried = File::create_new(&trial).and_then(|_| fs::remove_file(&trial));
            return tried.or_else(|error| {
                if path.as_ref().exists() { Ok(()) } else { Err(CheckpointError::Open(error).at(path.as_ref())) }
            });
        };
        self.add(path.as_ref(), &earlier).map(|()| self.choose_main())
    }

    fn open_output(&self, path: &Path) -> Result<Option<(CheckpointFile, Contents)>, Error> {
        if path.is_file() && self.inputs.iter().any(|input| is_same_file(input, path)) {
            return Err(CheckpointError::Occupied("one of those to merge").at(path));
        }
        let Some((file, earlier)) = CheckpointFile::open(path)? else { return Ok(None) };
        let is_record = |Section { header, .. }: &Section| {
            (header.request.puzzle, header.request.subject, header.shard)
                == (self.puzzle(), self.subject(), Shard::WHOLE)
        };
        if !earlier.sections.iter().all(is_record) {
            return Err(CheckpointError::Occupied("a checkpoint of another count, or of a shard").at(path));
        }
        Ok(Some((file, earlier)))
    }
}
