//! `nqueens count`.

use crate::cli::counting::resume::Command;
use crate::cli::counting::{Counting, Finished};
use crate::cli::failure::Failure;
use crate::cli::options::{CountArgs, PuzzleArgs};
use crate::cli::terminal::Console;
use crate::cli::write::figures::{clock, plural};
use crate::cli::write::record::{Effort, Format, VERSION, device, elapsed, hours, print_json};
use crate::{Puzzle, Run, Shard};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens count 18
  nqueens count 16 --verify --format json
  nqueens count 8 --queen 3,3 --queen 4,1
  nqueens count 24 --symmetric half
  nqueens count 24 --gpu
  nqueens count 23 --checkpoint q23.checkpoint
  nqueens count 25 --checkpoint part-3.checkpoint --shard 3/16
  nqueens count 25 --checkpoint rest-9.checkpoint --shard 9/64 --skip part-3.checkpoint

Without --checkpoint, a count that runs for a minute starts saving to a file in the current folder, and the same \
command resumes from there.")]
pub struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    #[command(flatten)]
    settings: CountArgs,

    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Save finished work to this file, and resume from it; --verify saves its second count to FILE.verify
    #[arg(long, value_name = "FILE", help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,

    /// Do only part I of K, into the checkpoint; `nqueens merge` adds the parts up
    #[arg(long, value_name = "I/K", requires = "checkpoint", conflicts_with = "verify", help_heading = "Long runs")]
    shard: Option<Shard>,

    /// Leave out the tasks that this checkpoint of the same count has finished; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Long runs")]
    skip: Vec<PathBuf>,
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let puzzle = args.puzzle.read(console)?;
    let mut command = Command::counting("count", puzzle.size(), &args.settings, args.format);
    command.puzzle(&puzzle);
    command.option("--shard", args.shard);
    command.files("--skip", args.skip.iter().map(PathBuf::as_path));
    let mut counting = Counting::new(&args.settings, command, console)?;
    (counting.checkpoint, counting.skip) = (args.checkpoint.as_deref(), &args.skip);
    if let Some(shard) = args.shard {
        return run_shard(&counting, puzzle, shard, args.format, console);
    }
    let Finished { record, runs, agreement } = counting.total(puzzle)?;
    record.print(args.format).and_then(|()| counting.release()).map_err(|error| counting.unprinted(&record, error))?;
    console.note(format_args!("{}; {agreement}", summary(&runs, &counting)));
    Ok(())
}

fn run_shard(
    counting: &Counting,
    puzzle: Puzzle,
    shard: Shard,
    format: Format,
    console: Console,
) -> Result<(), Failure> {
    let run = counting.shard(puzzle, shard)?;
    match format {
        Format::Text => writeln!(io::stdout(), "shard {shard} of n={} is finished", puzzle.size())?,
        Format::Json => print_json(&serde_json::json!({
            "n": puzzle.size(),
            "shard": shard.to_string(),
            "seconds": run.elapsed.as_secs_f64(),
            "engine": run.engine.name(),
            "simd": run.instruction_set.name(),
            "threads": run.threads,
            "version": VERSION,
            "device": device(counting.gpu.as_ref().filter(|_| run.used_gpu)),
            "core_hours": hours(run.core_time),
            "gpu_hours": hours(run.gpu_time),
        }))?,
    }
    console.note(format_args!("{}; `nqueens merge` adds up the shards", summary(&[run], counting)));
    Ok(())
}

fn summary(runs: &[Run], counting: &Counting) -> String {
    let engine = runs.iter().map(|run| run.engine.name()).collect::<Vec<_>>().join(" and ");
    let (time, first, files) = (clock(elapsed(runs)), runs[0], counting.files());
    let this_run = match counting.gpu.as_ref().filter(|_| first.used_gpu) {
        _ if runs.iter().all(|run| run.resumed == 1.0) && !files.is_empty() => {
            format!("nothing was left to count: this is from {files}")
        }
        Some(gpu) => format!("{time}, {engine}, {}", gpu.name()),
        None => format!("{time}, {engine}, {}, {}", first.instruction_set, plural(first.threads, "thread")),
    };
    let in_all = Effort::of_runs(runs).text().filter(|_| runs.iter().any(|run| run.resumed > 0.0));
    this_run + &in_all.map_or(String::new(), |in_all| format!("; {in_all} in all runs"))
}
