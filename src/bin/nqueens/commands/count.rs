//! `nqueens count`.

use crate::counting::resume::Command;
use crate::counting::saved::Saved;
use crate::counting::{Counting, Finished};
use crate::failure::Failure;
use crate::options::{CountArgs, PuzzleArgs};
use crate::terminal::Console;
use crate::write::figures::{clock, plural};
use crate::write::record::{Format, VERSION, device, elapsed, print_json};
use nqueens::{Gpu, Run, Shard};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens count 18
  nqueens count 16 --verify --format json
  nqueens count 8 --queen 3,3 --queen 4,1
  nqueens count 24 --gpu
  nqueens count 23 --checkpoint q23.checkpoint
  nqueens count 25 --checkpoint part-3.checkpoint --shard 3/16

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
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let (puzzle, gpu) = (args.puzzle.read(console)?, args.settings.gpu.open()?);
    let mut command = Command::new("count", puzzle.size(), &args.settings, args.format);
    command.puzzle(&puzzle);
    command.option("--shard", args.shard);
    let (gpu, mut saved) = (gpu.as_ref(), Saved::new(command, args.checkpoint.as_deref()));
    let mut counting = Counting { settings: &args.settings, gpu, puzzle, saved: &mut saved, console };
    let Some(shard) = args.shard else {
        let Finished { record, runs, agreement } = counting.total()?;
        record.print(args.format).map_err(|error| saved.unprinted(&record, error))?;
        console.note(format_args!("{}; {agreement}", summary(&runs, gpu, saved.checkpoint())));
        saved.delivered();
        return Ok(());
    };
    let run = counting.shard(shard)?;
    match args.format {
        Format::Text => writeln!(io::stdout(), "shard {shard} of n={} is finished", puzzle.size())?,
        Format::Json => print_json(&serde_json::json!({
            "n": puzzle.size(),
            "shard": shard.to_string(),
            "seconds": run.elapsed.as_secs_f64(),
            "engine": run.engine.name(),
            "simd": run.instruction_set.name(),
            "threads": run.threads,
            "version": VERSION,
            "device": device(gpu),
        }))?,
    }
    console.note(format_args!("{}; `nqueens merge` adds up the shards", summary(&[run], gpu, saved.checkpoint())));
    Ok(())
}

fn summary(runs: &[Run], gpu: Option<&Gpu>, checkpoint: Option<&Path>) -> String {
    let engine = runs.iter().map(|run| run.engine.name()).collect::<Vec<_>>().join(" and ");
    let (time, run) = (clock(elapsed(runs)), runs[0]);
    match (checkpoint, gpu) {
        (Some(path), _) if runs.iter().all(|run| run.resumed == 1.0) => {
            format!("nothing was left to count: this is from {}", path.display())
        }
        (_, Some(gpu)) => format!("{time}, {engine}, {}", gpu.name()),
        (_, None) => format!("{time}, {engine}, {}, {}", run.instruction_set, plural(run.threads, "thread")),
    }
}
