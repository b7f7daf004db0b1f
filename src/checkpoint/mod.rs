//! Checkpoints: a header that names the count, then an append-only log of finished tasks. See docs/long-runs.md.
//!
//! This module reads and writes the files. It plans nothing and counts nothing.

mod contents;
mod entry;
mod file;
mod header;
mod ledger;
mod line;
mod system;

pub(crate) use contents::{Contents, Section};
pub(crate) use entry::{Credit, Entry, Worker, WorkerId, Workers};
pub(crate) use file::{CheckpointFile, claim_unlocked};
#[cfg(test)]
pub(crate) use header::Fingerprint;
pub(crate) use header::Header;
pub(crate) use ledger::{Ledger, disagreement};
pub(crate) use line::{Line, file_bytes};
pub(crate) use system::sync;

use crate::Error;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Reads a file that may still be growing, or a pipe, and takes no lock.
pub(crate) fn read(path: &Path) -> Result<Contents, Error> {
    let read = || match path.is_dir() {
        true => Err(CheckpointError::NotACheckpoint),
        false => Contents::parse(&contents::read_bytes(File::open(path).map_err(CheckpointError::Open)?)?),
    };
    read().map_err(|problem| problem.at(path))
}

/// Whether `input` is a plain file that `path` leads to as well. Opening a pipe again would wait for a writer.
pub(crate) fn is_same_file(input: &Path, path: &Path) -> bool {
    input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

/// A checksum of a file's full path. It tells the file from its copies, without naming a user or a host.
fn place_of(path: &Path) -> Option<u32> {
    let full = folder_of(path).canonicalize().ok()?.join(path.file_name()?);
    Some(crc32fast::hash(full.as_os_str().as_encoded_bytes()))
}

/// Why a checkpoint file cannot be used. Except after [`Self::Write`], the file is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// The file cannot be opened or read.
    #[error("cannot open the checkpoint: {0}; check the path and its permissions")]
    Open(io::Error),

    /// Writing failed, as on a full disk. What was saved before is intact.
    #[error("cannot save: {0}; what was saved before is intact, so {advice} and resume", advice = remedy(.0))]
    Write(io::Error),

    /// Another count is writing to the file.
    #[error("another process is counting into this checkpoint; wait for it, or name another file")]
    InUse,

    /// The file is something else.
    #[error("this is not an nqueens checkpoint; name another file")]
    NotACheckpoint,

    /// The path is a pipe or a device. [`Merged`](crate::Merged) can read one, but a count cannot save to it.
    #[error("a count can only save to an ordinary file, not to a pipe or a device")]
    NotAFile,

    /// A later release wrote the file.
    #[error("this checkpoint has format {0}, and this release reads up to {known}; upgrade nqueens", known = header::FORMAT)]
    NewerFormat(u32),

    /// The header fails its checksum or is cut short.
    #[error("the checkpoint's header is damaged; restore a copy, or start again with another file")]
    DamagedHeader,

    /// The lines end in carriage returns alone.
    #[error("the checkpoint's lines end in carriage returns alone; turn those into line feeds")]
    CarriageReturns,

    /// [`Merged::write`](crate::Merged::write) was to write over a file that is not its own.
    #[error("this file is {0}, and stays as it is; name a new file")]
    Occupied(&'static str),

    /// This line fails its checksum. It is only a warning: the line is left out, and its task is counted again.
    #[error("line {0} is damaged and is left out")]
    DamagedLine(usize),

    /// The file belongs to another puzzle, engine or shard.
    #[error("this checkpoint is for {found}, not for {expected}")]
    OtherCount {
        /// What the file is for.
        found: String,
        /// What was asked for.
        expected: String,
    },

    /// The file's tasks are not those that this release makes for its puzzle.
    #[error("this checkpoint cuts the count into other tasks than this release does; use the release that wrote it")]
    OtherPlan,

    /// Two counts of one task differ.
    #[error(
        "task {task} has the subtotal {here} here, but {elsewhere} {source_of_other}; `nqueens merge` on the same files says how to settle it"
    )]
    Disagreement {
        /// The task's number.
        task: usize,
        /// Its subtotal in this file.
        here: u128,
        /// Its other subtotal.
        elsewhere: u128,
        /// Where that one comes from.
        source_of_other: Source,
    },
}

/// Where the other subtotal of a [`CheckpointError::Disagreement`] comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// An earlier line of the same file.
    EarlierLine,
    /// Another file.
    File(PathBuf),
    /// An audit, which counted the task again.
    Audit,
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EarlierLine => formatter.write_str("on an earlier line"),
            Self::File(path) => write!(formatter, "in {}", path.display()),
            Self::Audit => formatter.write_str("when counted again"),
        }
    }
}

fn remedy(error: &io::Error) -> &'static str {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) { "make room" } else { "check the disk" }
}

impl CheckpointError {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error::Checkpoint { path: path.to_owned(), problem: self }
    }
}
