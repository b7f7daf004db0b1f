//! What a running count tells its caller.

use crate::{Error, Progress};
use std::path::Path;

/// News from a count. It arrives on the calling thread.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Comes at the start, then about twenty times a second, and at the end.
    Progress(Progress),
    /// The count goes on from saved work. This comes before the first [`Self::Progress`].
    Resuming {
        /// The share of the work that was done already, from 0 to 1.
        done: f64,
        /// The file, if the count found it by itself.
        found: Option<&'a Path>,
    },
    /// Work is saved to this file from now on. Given as [`Counter::checkpoint`](crate::Counter::checkpoint),
    /// it resumes the count.
    Saving(&'a Path),
    /// This file was removed, replaced or changed while the count ran. All work is saved again, to the file that
    /// [`Self::Saving`] names next. That is another one if this path now holds something else.
    Disturbed(&'a Path),
    /// [`Counter::autosave`](crate::Counter::autosave) failed. The count goes on, and keeps trying to save.
    AutosaveFailed(&'a Error),
    /// Anything else that a user should be told, in words: that saved work is not used and why, for example.
    Note(&'a str),
}

/// Says so if a run has fewer `threads` than it `wanted`.
pub(crate) fn note_threads(threads: usize, wanted: usize, on_event: &mut dyn FnMut(Event)) {
    if threads < wanted {
        on_event(Event::Note(&format!(
            "note: counting on {threads} of {wanted} CPUs, as more threads would not fit in memory"
        )));
    }
}
