//! What a command has saved, and what it tells the user about that.

use crate::counting::resume::Command;
use crate::failure::Failure;
use crate::write::record::Record;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The automatic files stay until every result has reached the user. So the same command resumes a `table` or a
/// `--verify`, and finds the counts that it had finished.
pub struct Saved {
    command: Command,
    /// The file that was asked for, or the one that had to take its place.
    checkpoint: Option<PathBuf>,
    /// The same for the second count of `--verify`, once that has begun.
    second_checkpoint: Option<PathBuf>,
    automatic: Vec<PathBuf>,
    has_started: bool,
    has_failed: bool,
}

impl Saved {
    pub fn new(command: Command, checkpoint: Option<&Path>) -> Self {
        Self {
            command,
            checkpoint: checkpoint.map(Into::into),
            second_checkpoint: None,
            automatic: vec![],
            has_started: false,
            has_failed: false,
        }
    }

    pub fn checkpoint(&self) -> Option<&Path> {
        self.checkpoint.as_deref()
    }

    /// The file of the count that is under way, unless it saves to automatic ones.
    pub fn current_checkpoint(&self) -> Option<&Path> {
        self.second_checkpoint.as_deref().or(self.checkpoint())
    }

    /// Where the second count of `--verify` saves. Its name is no match for a pattern like `*.checkpoint`.
    pub fn checkpoint_to_verify(&self) -> Option<PathBuf> {
        self.checkpoint().map(|first| first.with_added_extension("verify"))
    }

    pub fn start_verifying(&mut self) {
        self.second_checkpoint = self.checkpoint_to_verify();
    }

    pub fn command(&self) -> String {
        self.command.text(self.checkpoint())
    }

    pub fn now_saving_to(&mut self, path: &Path) {
        self.has_started = true;
        match self.second_checkpoint.as_mut().or(self.checkpoint.as_mut()) {
            Some(checkpoint) => *checkpoint = path.into(),
            None => self.automatic.push(path.into()),
        }
    }

    /// What is at this path now is no longer the count's to remove.
    pub fn disown(&mut self, path: &Path) {
        self.automatic.retain(|own| own != path);
    }

    pub fn saving_failed(&mut self) {
        self.has_failed = true;
    }

    /// Adds how to go on to a failure that leaves the files good.
    pub fn after(&self, failure: Failure) -> Failure {
        let saved =
            if self.has_failed { "only the work from before saving failed is kept" } else { "the work is saved" };
        let advice = format!("{saved}. Resume with:\n  {}", self.command());
        match failure {
            Failure::Interrupted(notes) if self.has_started => Failure::Interrupted(format!("{notes}; {advice}")),
            Failure::Failed(message) if self.has_started => Failure::Failed(format!("{message}\n{advice}")),
            failure => failure,
        }
    }

    /// Adds where the work is to a failure of its result.
    pub fn kept(&self, failure: Failure) -> Failure {
        let files = self.checkpoint.iter().chain(&self.second_checkpoint).chain(&self.automatic);
        let files: Vec<_> = files.map(|path| path.display().to_string()).collect();
        match failure {
            Failure::Interrupted(_) => self.after(failure),
            _ if files.is_empty() => failure,
            _ => failure.keeping(format_args!("the work is kept in {}", files.join(" and "))),
        }
    }

    /// A count may have taken days, so it goes into the message if it cannot be printed. A closed pipe is quiet only
    /// where little is lost: after a brief count, or with a checkpoint that stays.
    pub fn unprinted(&self, record: &Record, error: io::Error) -> Failure {
        let is_long = !self.automatic.is_empty() || self.has_failed;
        let failure = match error.kind() {
            ErrorKind::BrokenPipe if is_long => Failure::Failed("the output was closed before the result came".into()),
            _ => error.into(),
        };
        self.after(failure.keeping(format_args!("the count for n={} is {}", record.n, record.count)))
    }

    /// Removes the automatic files, if the system lets it. One left behind does no harm.
    pub fn delivered(self) {
        self.automatic.into_iter().for_each(|path| _ = std::fs::remove_file(path));
    }
}
