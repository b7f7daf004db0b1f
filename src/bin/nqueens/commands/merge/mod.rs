//! `nqueens merge`.

mod audit;
mod report;

use crate::counting::total::{Check, Total};
use crate::failure::Failure;
use crate::options;
use crate::terminal::Console;
use crate::write::record::Format;
use nqueens::{CheckpointError, Error, Merged};
use report::Report;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens merge part-*.checkpoint
  nqueens merge part-*.checkpoint --output q26.checkpoint
  nqueens merge q26.checkpoint --audit 1 --seed 7
  nqueens merge part-3.checkpoint --partial --audit 5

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
    let mut merged = args.audit.equip(Merged::read(&args.files).map_err(explain)?.threads(args.threads))?;
    // What is quick to refuse comes before what may take hours.
    if args.unique && !merged.puzzle().is_plain() {
        return Err(Error::UniqueWithConstraints.into());
    }
    args.output.iter().try_for_each(|path| merged.include_output(path))?;
    let audit = args.audit.choose(&merged);
    audit.iter().try_for_each(|audit| audit.run(&merged, console))?;
    let total = merged.total()?.map(|count| check(args, &merged, count, console)).transpose()?;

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

fn check(args: &Args, merged: &Merged, count: u128, console: Console) -> Result<Total, Failure> {
    let mut total = Total::compared(merged.puzzle(), merged.unique(), merged.engine(), count)?;
    if args.unique && !merged.unique() {
        return total.into_unique(args.threads, console);
    }
    total.test_past_the_oeis(args.threads, console).map(|()| total)
}

fn explain(error: Error) -> Failure {
    let Error::Checkpoint { problem: CheckpointError::OtherCount { .. }, .. } = error else { return error.into() };
    Failure::Usage(format!(
        "{error}, which the files before it are for. Only the files of one count and one engine add up, as each engine \
         has its own tasks. Leave it out, or count its shard again with the others' options and --engine"
    ))
}
