//! Standard error: notes, and progress as a bar on a terminal or as a line now and then in a log.

use crate::cli::write::figures::{clock, percent};
use crate::{Event, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// A run that ends sooner than this shows no bar.
const MOMENT: Duration = Duration::from_millis(100);
/// The same for a listing that has printed nothing for a while.
const SILENCE: Duration = Duration::from_millis(500);
/// The least time between two drawings of a bar.
const FRAME: Duration = Duration::from_millis(40);
const LOG_EVERY: Duration = Duration::from_secs(30);
const BAR_STEPS: f64 = 1000.0;

#[derive(Clone, Copy)]
pub struct Console {
    quiet: bool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    pub fn note(self, note: impl Display) {
        if !self.quiet {
            // A note is not worth failing for, and the terminal may be gone.
            _ = writeln!(io::stderr(), "{note}");
        }
    }

    pub fn meter(self, label: String) -> Meter {
        Meter { console: self, label, start: Instant::now(), next_log: LOG_EVERY, last_drawn: None, bar: None }
    }
}

/// The progress of one piece of work. It draws only when it is told of news, and goes when it is dropped.
pub struct Meter {
    console: Console,
    label: String,
    start: Instant,
    next_log: Duration,
    last_drawn: Option<Duration>,
    bar: Option<ProgressBar>,
}

impl Meter {
    pub fn show(&mut self, progress: Progress) {
        self.show_share(progress.done(), progress.time_left(self.start.elapsed()));
    }

    /// Shows the progress in an event, or says its news.
    pub fn tell(&mut self, event: &Event) {
        match *event {
            Event::Progress(progress) => self.show(progress),
            Event::Resuming { done, found } => {
                let from = found.map_or(String::new(), |path| format!(", from {}", path.display()));
                self.note(format_args!("resuming at {}{from}", percent(done)));
            }
            Event::Disturbed(path) => {
                self.note(format_args!("warning: {} was removed or changed, so all is saved again", path.display()));
            }
            Event::AutosaveFailed(error) => {
                self.note(format_args!("warning: counting on without saving, until saving works again. {error}"));
            }
            Event::Note(note) => self.note(note),
            _ => {}
        }
    }

    pub fn show_share(&mut self, done: f64, left: Option<Duration>) {
        self.draw(done, MOMENT, |elapsed| {
            let left = left.map_or("estimating".into(), |left| format!("{} left", clock(left)));
            format!("{}, {} gone, {left}", percent(done), clock(elapsed))
        });
    }

    /// For a search that may end at any time, and so has no time left to show.
    pub fn show_search(&mut self, done: f64) {
        self.draw(done, SILENCE, |elapsed| format!("about {} of the board, {} gone", percent(done), clock(elapsed)));
    }

    fn draw(&mut self, done: f64, after: Duration, text: impl FnOnce(Duration) -> String) {
        let elapsed = self.start.elapsed();
        if self.console.quiet || elapsed < after || self.last_drawn.is_some_and(|last| elapsed < last + FRAME) {
            return;
        }
        self.last_drawn = Some(elapsed);
        let text = text(elapsed);
        if io::stderr().is_terminal() && !self.bar().is_hidden() {
            self.bar().set_position((done * BAR_STEPS) as u64);
            self.bar().set_message(text);
            // From the end of the line, the ^C that a terminal echoes would wrap, and leave the bar behind.
            _ = io::stderr().write_all(b"\r");
        } else if elapsed >= self.next_log {
            self.next_log = elapsed + LOG_EVERY;
            self.console.note(format_args!("{}: {text}", self.label));
        }
    }

    pub fn note(&self, note: impl Display) {
        match &self.bar {
            Some(bar) => bar.suspend(|| self.console.note(note)),
            None => self.console.note(note),
        }
    }

    fn bar(&mut self) -> &ProgressBar {
        self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{prefix} {wide_bar} {msg}").expect("the template is valid");
            ProgressBar::new(BAR_STEPS as u64).with_style(style).with_prefix(self.label.clone())
        })
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
