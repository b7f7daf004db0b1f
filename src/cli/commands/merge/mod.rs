//! `nqueens merge`.

mod audit;
mod report;

use crate::cli::counting::resume::Command;
use crate::cli::counting::total::{Check, Total};
use crate::cli::failure::Failure;
use crate::cli::options;
use crate::cli::terminal::Console;
use crate::cli::write::figures::plural;
use crate::cli::write::record::Format;
use crate::{CheckpointError, Engine, Error, Merged};
use report::Report;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens merge part-*.checkpoint
  nqueens merge part-*.checkpoint --output q26.checkpoint
  nqueens merge q26.checkpoint --audit 1 --seed 7
  nqueens merge part-3.checkpoint --partial --audit 5
  nqueens merge part-*.checkpoint --recount 3,17 --output mended.checkpoint

The files may still be being written, so this also shows how far a count has come.")]
pub struct Args {
    /// Checkpoint files of one count, in any order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Write one checkpoint with the tasks of all the files, or add them to an earlier output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Exit with 0 even if the count is incomplete; it still prints no total
    #[arg(long)]
    partial: bool,

    /// Work out the count up to rotation and reflection (OEIS A002562) from the files of an ordinary count
    #[arg(long)]
    unique: bool,

    /// The threads of an audit, and of the search for symmetric solutions [default: the CPUs that this process may use]
    #[arg(short, long, value_name = "T", value_parser = options::threads, allow_negative_numbers = true)]
    threads: Option<usize>,

    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten, next_help_heading = "Audit")]
    audit: audit::Args,
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let mut merged = read(args, console)?;
    if !args.audit.recount.is_empty() {
        recount(args, &mut merged, console)?;
    }
    let audit = args.audit.choose(&merged);
    if let Some(audit) = &audit {
        // The bad tasks that an audit has found matter more than that it was interrupted.
        let outcome = audit::count_again(&mut merged, &audit.tasks, console);
        expect_no_disputes(args, &merged, &[])?;
        if let (Err(Error::Cancelled), Some(path)) = (&outcome, &args.output) {
            merged.write(path)?;
            return Err(Failure::Interrupted(format!("; {} has the tasks that were audited so far", path.display())));
        }
        outcome?;
        console.note(audit.passed(merged.engine()));
    }
    let total = merged.total().map_err(explain)?.map(|count| check(args, &merged, count, console)).transpose()?;

    let mut checks = vec![Check::Checksums, Check::Fingerprint];
    checks.extend(audit.iter().map(|_| Check::Audit));
    checks.extend(total.iter().flat_map(|total| [&[Check::Coverage], &total.checks[..]].concat()));
    if let Some(path) = &args.output {
        merged.write(path)?;
        console.note(format_args!("wrote {}", path.display()));
    }
    let report = Report { merged: &merged, checks, audit, format: args.format, console };
    match total {
        Some(total) => report.complete(&total),
        None => report.incomplete(args.partial),
    }
}

/// Refuses all that is quick to refuse, as an audit may take hours.
fn read(args: &Args, console: Console) -> Result<Merged, Failure> {
    if let Some(path) = args.output.iter().find(|path| !args.audit.recount.is_empty() && path.exists()) {
        return Err(Failure::Usage(format!("{} is there already, and --recount needs a new file", path.display())));
    }
    let mut merged = Merged::gather(&args.files).map_err(explain)?.threads(args.threads);
    args.output.iter().try_for_each(|path| merged.include_output(path))?;
    merged.warnings().iter().for_each(|warning| console.note(warning));
    if args.unique && !merged.puzzle().is_plain() {
        return Err(Error::UniqueWithConstraints.into());
    }
    if args.unique && merged.subject().turn().is_some() {
        return Err(Failure::Usage("--unique needs all solutions, and these files count only symmetric ones".into()));
    }
    expect_no_disputes(args, &merged, &args.audit.recount)?;
    merged.expect_engines_to_fit().map_err(|error| explain_engines(&error, &merged))?;
    args.audit.equip(merged)
}

fn recount(args: &Args, merged: &mut Merged, console: Console) -> Result<(), Failure> {
    let mut tasks = Vec::from_iter(BTreeSet::from_iter(args.audit.recount.iter().copied()));
    // Settling one engine may bring the disputes of another to light.
    while !tasks.is_empty() {
        audit::count_again(merged, &tasks, console)?;
        let (engine, settled) = (merged.engine(), merged.settle(&tasks));
        console.note(format_args!(
            "counted {} of {engine} again, and replaced {}",
            plural(tasks.len(), "task"),
            settled.len()
        ));
        settled.iter().for_each(|dispute| console.note(format_args!("  {dispute}")));
        tasks = merged.disputes().iter().map(|dispute| dispute.task).collect();
    }
    Ok(())
}

/// Fails, naming every task with two subtotals, unless all are among those that are about to be `recounted`.
fn expect_no_disputes(args: &Args, merged: &Merged, recounted: &[usize]) -> Result<(), Failure> {
    let disputes = merged.disputes();
    if disputes.iter().all(|dispute| recounted.contains(&dispute.task)) {
        return Ok(());
    }
    let tasks: BTreeSet<_> = disputes.iter().map(|dispute| dispute.task).chain(recounted.iter().copied()).collect();
    let names = (1..).map(|nth| PathBuf::from(format!("mended-{nth}.checkpoint")));
    let earlier_output = args.output.iter().filter(|path| path.exists());
    let mut command = Command::of("merge", args.files.iter().chain(earlier_output).map(PathBuf::as_path));
    command.option("--recount", [audit::joined(&Vec::from_iter(tasks), ",")]);
    command.files("--output", names.take(1000).find(|name| !name.exists()).as_deref());
    command.flag("--partial", merged.done() < 1.0);
    let lines: String = disputes.iter().map(|dispute| format!("\n  {dispute}")).collect();
    Err(Failure::Failed(format!(
        "the counts of {} disagree:{lines}\nTo settle that, run this on a machine that you trust, and use its output \
         in place of these files:\n  {}",
        plural(disputes.len(), "task"),
        command.text(None)
    )))
}

fn check(args: &Args, merged: &Merged, count: u128, console: Console) -> Result<Total, Failure> {
    let mut total = Total::compared(merged.puzzle(), merged.subject(), merged.engine(), count)?;
    if args.unique && !merged.unique() {
        return total.into_unique(args.threads, console);
    }
    total.test_past_the_oeis(args.threads, console).map(|()| total)
}

fn explain(error: Error) -> Failure {
    match error {
        Error::Checkpoint { problem: CheckpointError::OtherCount { .. }, .. } => {
            Failure::Usage(format!("{error}, which the files before it are for; leave it out"))
        }
        Error::EnginesDisagree(..) => Failure::Failed(format!(
            "{error}\nTo find the bad tasks, merge the files of each engine alone, with --audit"
        )),
        error => error.into(),
    }
}

fn explain_engines(error: &Error, merged: &Merged) -> Failure {
    let has_stars = merged.engine() == Engine::Stars || merged.other_engines().iter().any(|it| it.0 == Engine::Stars);
    let advice = match has_stars {
        true => "--engine stars, which is the one that --gpu always takes".into(),
        false => format!("--engine {}", merged.engine()),
    };
    Failure::Usage(format!(
        "{error}. Each engine has its own tasks, so all shards need the same one. Count the other shards again, into \
         new files, with {advice}. To see how far one engine is, merge only its files"
    ))
}
