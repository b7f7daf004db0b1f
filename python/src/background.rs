//! Work on a thread of its own. Python sees Ctrl-C only on its main thread, so that thread must stay free to look.

use nqueens::{Cancel, CancelOnDrop};
use pyo3::prelude::*;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const LOOK_FOR_SIGNALS_EVERY: Duration = Duration::from_millis(50);

/// Dropping this cancels the work.
pub struct Background<Message, Output> {
    guard: CancelOnDrop,
    messages: Receiver<Message>,
    thread: JoinHandle<Output>,
}

impl<Message: Send + 'static, Output: Send + 'static> Background<Message, Output> {
    /// `work` may send one message ahead, and then waits until Python has taken that one.
    pub fn start(work: impl FnOnce(&Cancel, SyncSender<Message>) -> Output + Send + 'static) -> PyResult<Self> {
        let (sender, messages) = mpsc::sync_channel(1);
        let cancel = Cancel::new();
        let guard = cancel.on_drop();
        let thread = thread::Builder::new().spawn(move || work(&cancel, sender))?;
        Ok(Self { guard, messages, thread })
    }

    /// Waits for a message, without the GIL. `None` once the work has ended.
    pub fn next(&mut self, py: Python) -> PyResult<Option<Message>> {
        loop {
            py.check_signals()?;
            let messages = &mut self.messages;
            match py.detach(move || messages.recv_timeout(LOOK_FOR_SIGNALS_EVERY)) {
                Err(RecvTimeoutError::Timeout) => {}
                message => return Ok(message.ok()),
            }
        }
    }

    /// Cancels the work unless it has ended, and waits for its output.
    pub fn stop(self, py: Python) -> Output {
        let Self { guard, messages, thread } = self;
        drop((guard, messages));
        py.detach(|| thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
