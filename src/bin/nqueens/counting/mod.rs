//! Running one count for `count` or `table`: its progress, its saving, and the checks on its result.

mod advice;
pub mod resume;
pub mod saved;
pub mod total;

use crate::counting::saved::Saved;
use crate::counting::total::Total;
use crate::failure::Failure;
use crate::options::{CountArgs, Search};
use crate::terminal::{Console, Meter, signals};
use crate::write::figures::{clock, percent};
use crate::write::record::Record;
use nqueens::{CheckpointError, Count, Counter, Engine, Error, Event, Gpu, GpuError, Puzzle, Run, Shard};
use std::path::PathBuf;
use std::time::Duration;

/// A second count that should take longer than this is announced.
const LONG: Duration = Duration::from_secs(10);

pub struct Counting<'a> {
    pub settings: &'a CountArgs,
    pub gpu: Option<&'a Gpu>,
    pub puzzle: Puzzle,
    pub saved: &'a mut Saved,
    pub console: Console,
}

pub struct Finished {
    pub record: Record,
    /// How each engine ran.
    pub runs: Vec<Run>,
    /// What the count was checked against.
    pub agreement: String,
}

impl Counting<'_> {
    pub fn total(&mut self) -> Result<Finished, Failure> {
        let engines = self.settings.verify.then(|| self.announce_both_engines()).transpose()?;
        let first = self.count(engines.map_or(self.settings.engine.0, |([first, _], _)| Some(first)))?;
        let total = self.check(first).map_err(|failure| self.saved.kept(failure))?;
        let (mut record, mut runs, mut agreement) = (Record::new(&total), vec![first.run], total.agreement());
        if let Some(([_, engine], is_long)) = engines {
            runs.push(self.verify(first, engine, is_long)?);
            (record.verified, agreement) = (true, format!("both engines agree; {agreement}"));
        }
        Ok(Finished { record: record.with_runs(&runs, self.gpu), runs, agreement })
    }

    fn check(&self, count: Count) -> Result<Total, Failure> {
        let Search { threads, unique, .. } = self.settings.search;
        let mut total = Total::compared(self.puzzle, unique, count.run.engine, count.solutions)?;
        total.test_past_the_oeis(threads, self.console).map(|()| total)
    }

    fn verify(&mut self, first: Count, engine: Engine, is_long: bool) -> Result<Run, Failure> {
        let so_far = format!("{} has counted {}, not yet verified", first.run.engine, first.solutions);
        if is_long {
            self.console.note(&so_far);
        }
        self.saved.start_verifying();
        let second = self.count(Some(engine)).map_err(|failure| failure.with_first(&so_far))?;
        if second.solutions != first.solutions {
            return Err(self.saved.kept(Failure::Failed(format!(
                "the engines disagree: {} counted {}, and {engine} {}. Suspect the hardware; if it happens again on \
                 another machine, report it as a bug",
                first.run.engine, first.solutions, second.solutions
            ))));
        }
        Ok(second.run)
    }

    pub fn shard(&mut self, shard: Shard) -> Result<Run, Failure> {
        self.watch(self.settings.engine.0, Some(shard), |counter, on_event| counter.run_shard(shard, on_event))
    }

    fn count(&mut self, engine: Option<Engine>) -> Result<Count, Failure> {
        self.watch(engine, None, |counter, on_event| counter.run_with(on_event))
    }

    /// The engine that counts and the one that verifies, and whether they take long. Fails now, rather than after the
    /// first count, if either cannot run.
    fn announce_both_engines(&self) -> Result<([Engine; 2], bool), Failure> {
        let first = self.counter(self.settings.engine.0).chosen_engine();
        // A second count that has begun goes on with its own engine, like a first.
        let begun = self.saved.checkpoint_to_verify().filter(|path| path.is_file());
        let begun = begun.map(|path| Counter::new(self.puzzle).checkpoint(path).chosen_engine());
        let second = begun.filter(|&engine| engine != first).unwrap_or_else(|| first.best_other_for(&self.puzzle));
        let estimate =
            |engine| self.counter(Some(engine)).estimate().map_err(|error| self.explain(error, Some(engine)));
        let (size, time) = (self.puzzle.size(), estimate(first)?.saturating_add(estimate(second)?));
        if time > LONG {
            self.console.note(format_args!(
                "note: counting n={size} with {first} and {second} takes roughly {} in all",
                clock(time)
            ));
        }
        Ok(([first, second], time > LONG))
    }

    fn counter(&self, engine: Option<Engine>) -> Counter {
        let Search { threads, simd, unique } = &self.settings.search;
        // The engine that verifies stays on the CPU.
        let gpu = self.gpu.filter(|_| engine == self.settings.engine.0 || engine == Some(Engine::Stars));
        let counter = Counter::new(self.puzzle).engine(engine).threads(*threads).instruction_set(simd.get());
        let counter = counter.unique(*unique).gpu(gpu.cloned());
        match self.saved.current_checkpoint() {
            Some(path) => counter.checkpoint(path),
            None => counter.autosave("", Duration::from_secs(self.settings.autosave_after)).keep_autosave(true),
        }
    }

    /// Adds to an error what would help.
    fn explain(&self, error: Error, engine: Option<Engine>) -> Failure {
        match error {
            Error::Cancelled | Error::Gpu(GpuError::Failed(_)) => self.saved.after(error.into()),
            Error::Checkpoint { problem: CheckpointError::OtherCount { .. }, .. } => {
                Failure::Usage(format!("{error}; give the options that it was made with, or name another file"))
            }
            Error::Memory { .. } => {
                let (engine, verify) = (self.counter(engine).chosen_engine(), self.settings.verify);
                let is_bound = verify || self.gpu.is_some() || self.saved.checkpoint().is_some_and(|it| it.exists());
                let advice = advice::on_memory(&self.counter(Some(engine)), engine, is_bound);
                Failure::Usage(match verify {
                    true => format!("--verify counts with {engine}, and {error}; {advice}, or count without --verify"),
                    false => format!("{error}; {advice}"),
                })
            }
            error => error.into(),
        }
    }

    fn watch<T>(
        &mut self,
        engine: Option<Engine>,
        shard: Option<Shard>,
        run: impl FnOnce(Counter, &mut dyn FnMut(Event)) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let (counter, label) = (self.counter(engine), shard.map_or(String::new(), |shard| format!(", shard {shard}")));
        let outcome = signals::cancelling(|cancel| {
            let meter = self.console.meter(format!("n={}{label}", self.puzzle.size()));
            let mut watcher = Watcher { meter, saved: self.saved, found: None, has_started: false };
            run(counter.cancel_with(cancel), &mut |event| watcher.tell(event))
        });
        outcome.map_err(|error| self.explain(error, engine))
    }
}

/// Turns the events of one count into notes.
struct Watcher<'a> {
    meter: Meter,
    saved: &'a mut Saved,
    /// The automatic file that the count resumes.
    found: Option<PathBuf>,
    has_started: bool,
}

impl Watcher<'_> {
    fn tell(&mut self, event: Event) {
        match event {
            Event::Progress(progress) => {
                if !std::mem::replace(&mut self.has_started, true) {
                    self.note_resuming(progress.resumed());
                }
                self.meter.show(progress);
            }
            Event::Saving(path) => {
                self.saved.now_saving_to(path);
                if self.has_started {
                    let (path, command) = (path.display(), self.saved.command());
                    self.meter.note(format_args!("saving to {path}; if this stops, resume with:\n  {command}"));
                } else if self.saved.checkpoint().is_none() {
                    self.found = Some(path.into());
                }
            }
            Event::Disturbed(path) => {
                self.saved.disown(path);
                self.meter
                    .note(format_args!("warning: {} was removed or changed, so all is saved again", path.display()));
            }
            Event::AutosaveFailed(error) => {
                self.saved.saving_failed();
                self.meter.note(format_args!("warning: counting on without saving. {error}"));
            }
            _ => {}
        }
    }

    fn note_resuming(&self, share: f64) {
        match &self.found {
            Some(path) => self.meter.note(format_args!("resuming at {}, from {}", percent(share), path.display())),
            None if share > 0.0 && share < 1.0 => self.meter.note(format_args!("resuming at {}", percent(share))),
            None => {}
        }
    }
}
