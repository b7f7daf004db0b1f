//! Running the counts of `count` and `table`: their progress, the checks on their results, and advice if they fail.

mod advice;
pub mod resume;
pub mod total;

use crate::cli::failure::Failure;
use crate::cli::options::{CountArgs, Search};
use crate::cli::terminal::{Console, signals};
use crate::cli::write::figures::clock;
use crate::cli::write::record::Record;
use crate::{CheckpointError, Count, Counter, Error, Event, Gpu, GpuError, Puzzle, Run, SavedWork, Shard};
use resume::Command;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;
use total::Total;

/// A second count that should take longer than this is announced.
const LONG: Duration = Duration::from_secs(10);

/// The automatic files stay until every result has reached the user. So the same command resumes a `table` or a
/// `--verify`, and finds the counts that it had finished.
pub struct Counting<'a> {
    args: &'a CountArgs,
    pub gpu: Option<Gpu>,
    pub checkpoint: Option<&'a Path>,
    pub skip: &'a [PathBuf],
    saved: SavedWork,
    command: Command,
    console: Console,
}

pub struct Finished {
    pub record: Record,
    /// How each engine ran.
    pub runs: Vec<Run>,
    /// What the count was checked against.
    pub agreement: String,
}

impl<'a> Counting<'a> {
    /// `command` is the one that resumes, less its checkpoint.
    pub fn new(args: &'a CountArgs, command: Command, console: Console) -> Result<Self, Failure> {
        Ok(Self { args, gpu: args.gpu.open()?, checkpoint: None, skip: &[], saved: SavedWork::new(), command, console })
    }

    pub fn total(&self, puzzle: Puzzle) -> Result<Finished, Failure> {
        let (counter, verifier) = match self.args.verify.then(|| self.counter(puzzle).with_verifier()) {
            Some([first, second]) => (first, Some(second)),
            None => (self.counter(puzzle), None),
        };
        let is_long = verifier.as_ref().map_or(Ok(false), |verifier| self.announce(puzzle, [&counter, verifier]))?;
        let first = self.count(puzzle, &counter)?;
        let total = self.check(puzzle, first).map_err(|failure| self.with_files(failure))?;
        let (mut record, mut runs, mut agreement) = (Record::new(&total), vec![first.run], total.agreement());
        if let Some(verifier) = verifier {
            let so_far = format!("{} has counted {}, not yet verified", first.run.engine, first.solutions);
            if is_long {
                self.console.note(&so_far);
            }
            let second = self.count(puzzle, &verifier).map_err(|failure| failure.with_first(&so_far))?;
            if second.solutions != first.solutions {
                let [first, second] = [first, second].map(|count| (count.run.engine, count.solutions));
                return Err(self.with_files(Error::EnginesDisagree(first, second).into()));
            }
            runs.push(second.run);
            (record.verified, agreement) = (true, format!("both engines agree; {agreement}"));
        }
        Ok(Finished { record: record.with_runs(&runs, self.gpu.as_ref()), runs, agreement })
    }

    pub fn shard(&self, puzzle: Puzzle, shard: Shard) -> Result<Run, Failure> {
        let label = format!("n={}, shard {shard}", puzzle.size());
        self.watch(label, &self.counter(puzzle), |counter, on_event| counter.run_shard(shard, on_event))
    }

    /// Lets go of the saved work, now that the results are printed.
    pub fn release(&self) -> io::Result<()> {
        let output = same_file::Handle::stdout().ok();
        let notes = self.saved.release(output.as_ref().map(same_file::Handle::as_file))?;
        notes.iter().for_each(|note| self.console.note(note));
        Ok(())
    }

    /// A count may have taken days, so it goes into the message if it cannot be printed. A closed pipe is quiet only
    /// where little is lost: after a brief count, or with a checkpoint that stays.
    pub fn unprinted(&self, record: &Record, error: io::Error) -> Failure {
        let is_long = self.checkpoint.is_none() && (!self.saved.paths().is_empty() || self.saved.is_behind());
        let failure = match error.kind() {
            ErrorKind::BrokenPipe if is_long => Failure::Failed("the output was closed before the result came".into()),
            _ => error.into(),
        };
        self.with_resume_command(failure.keeping(format_args!("the count for n={} is {}", record.n, record.count)))
    }

    /// The files that the work is in, as in "a and b".
    pub fn files(&self) -> String {
        let paths = self.saved.paths().into_iter().chain(self.skip.iter().cloned());
        paths.map(|path| path.display().to_string()).collect::<Vec<_>>().join(" and ")
    }

    fn counter(&self, puzzle: Puzzle) -> Counter {
        let Search { threads, simd, .. } = &self.args.search;
        let counter = Counter::new(puzzle).engine(self.args.engine.0).threads(*threads).instruction_set(simd.get());
        let counter = counter.subject(self.args.subject()).gpu(self.gpu.clone()).keep_with(&self.saved);
        let counter = self.skip.iter().fold(counter, Counter::skip);
        match self.checkpoint {
            Some(path) => counter.checkpoint(path),
            None => counter.autosave("", Duration::from_secs(self.args.autosave_after)),
        }
    }

    /// Says so if a count and its verification take long, and returns whether they do. Fails now, rather than after
    /// the first count, if either cannot run.
    fn announce(&self, puzzle: Puzzle, [first, second]: [&Counter; 2]) -> Result<bool, Failure> {
        let estimate = |counter: &Counter| counter.estimate().map_err(|error| self.explain(error, counter));
        let time = estimate(first)?.saturating_add(estimate(second)?);
        if time > LONG {
            let (size, first, second, time) =
                (puzzle.size(), first.chosen_engine(), second.chosen_engine(), clock(time));
            self.console
                .note(format_args!("note: counting n={size} with {first} and {second} takes roughly {time} in all"));
        }
        Ok(time > LONG)
    }

    fn count(&self, puzzle: Puzzle, counter: &Counter) -> Result<Count, Failure> {
        self.watch(format!("n={}", puzzle.size()), counter, |counter, on_event| counter.run_with(on_event))
    }

    fn check(&self, puzzle: Puzzle, count: Count) -> Result<Total, Failure> {
        let mut total = Total::compared(puzzle, self.args.subject(), count.run.engine, count.solutions)?;
        total.test_past_the_oeis(self.args.search.threads, self.console).map(|()| total)
    }

    /// Runs a count so that a signal stops it, and shows its events.
    fn watch<T>(
        &self,
        label: String,
        counter: &Counter,
        run: impl FnOnce(Counter, &mut dyn FnMut(Event)) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let outcome = signals::cancelling(|cancel| {
            let (mut meter, mut is_counting) = (self.console.meter(label), false);
            run(counter.clone().cancel_with(cancel), &mut |event| {
                is_counting |= matches!(event, Event::Progress(_));
                match event {
                    // The user knows of a file that was there from the start.
                    Event::Saving(path) if is_counting => {
                        let (path, command) = (path.display(), self.resume_command());
                        meter.note(format_args!("saving to {path}; if this stops, resume with:\n  {command}"));
                    }
                    event => meter.tell(&event),
                }
            })
        });
        outcome.map_err(|error| self.explain(error, counter))
    }

    /// Adds to an error what would help.
    fn explain(&self, error: Error, counter: &Counter) -> Failure {
        match error {
            Error::Cancelled | Error::Gpu(GpuError::Failed(_)) => self.with_resume_command(error.into()),
            Error::Checkpoint { problem: CheckpointError::OtherCount { .. }, .. } => {
                Failure::Usage(format!("{error}; give the options that it was made with, or name another file"))
            }
            Error::Memory { .. } => {
                let (engine, verify) = (counter.chosen_engine(), self.args.verify);
                let is_bound = verify || self.gpu.is_some() || counter.begun_engine().is_some();
                let advice = advice::on_memory(&counter.clone().engine(engine), engine, is_bound);
                Failure::Usage(match verify {
                    true => format!("--verify counts with {engine}, and {error}; {advice}, or count without --verify"),
                    false => format!("{error}; {advice}"),
                })
            }
            error => error.into(),
        }
    }

    fn resume_command(&self) -> String {
        self.command.text(self.saved.checkpoint().as_deref().or(self.checkpoint))
    }

    /// Adds how to go on to a failure that leaves the files good.
    fn with_resume_command(&self, failure: Failure) -> Failure {
        let saved = match self.saved.is_behind() {
            true => "only the work from before saving failed is kept",
            false => "the work is saved",
        };
        let advice = format!("{saved}. Resume with:\n  {}", self.resume_command());
        match failure {
            _ if self.saved.paths().is_empty() => failure,
            Failure::Interrupted(notes) => Failure::Interrupted(format!("{notes}; {advice}")),
            failure => failure.keeping(format_args!("{advice}")),
        }
    }

    /// Adds where the work is to a failure of its result.
    fn with_files(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Interrupted(_) => self.with_resume_command(failure),
            _ if self.files().is_empty() => failure,
            _ => failure.keeping(format_args!("the work is kept in {}", self.files())),
        }
    }
}
