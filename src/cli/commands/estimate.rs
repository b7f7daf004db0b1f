//! `nqueens estimate`.

use crate::cli::failure::Failure;
use crate::cli::options::{self, GpuArgs, OrAuto, PuzzleArgs, Search};
use crate::cli::terminal::Console;
use crate::cli::write::figures::{clock, device_time, plural};
use crate::cli::write::record::{self, Format, VERSION, print_json};
use crate::{Counter, Engine, Estimate, Gpu};
use bytesize::ByteSize;
use std::io::{self, Write};
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens estimate 26
  nqueens estimate 28 --seconds 120 --time-limit 24
  nqueens estimate 27 --gpu --format json

It times a sample of the count's tasks here, so run it on a machine that is otherwise idle.")]
pub struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    #[command(flatten)]
    search: Search,

    #[arg(long, default_value = "auto", value_parser = options::engine(), help = options::ENGINE_HELP)]
    engine: OrAuto<Engine>,

    #[command(flatten)]
    gpu: GpuArgs,

    /// The time to spend on the sample; it takes up to a minute more where one task does
    #[arg(long, value_name = "S", default_value = "10", value_parser = options::time_in(1.0))]
    #[arg(allow_negative_numbers = true)]
    seconds: Duration,

    /// Say how many shards it takes for each to end within so many hours
    #[arg(long, value_name = "HOURS", default_value = "4", value_parser = options::time_in(3600.0))]
    #[arg(allow_negative_numbers = true)]
    time_limit: Duration,

    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let (puzzle, gpu, Search { threads, simd, unique }) = (args.puzzle.read(console)?, args.gpu.open()?, &args.search);
    let counter = Counter::new(puzzle).engine(args.engine.0).threads(*threads).instruction_set(simd.get());
    let (counter, size) = (counter.unique(*unique).gpu(gpu.clone()), puzzle.size());
    if counter.estimate().is_ok_and(|time| time > args.seconds) {
        console.note(format_args!("this takes up to {}, or a minute more if tasks are long", clock(args.seconds)));
    }
    let estimate = counter.estimate_by_sampling(args.seconds)?;
    match args.format {
        Format::Text => write!(io::stdout(), "{}", text(args, size, &estimate, gpu.as_ref()))?,
        Format::Json => print_json(&serde_json::json!({
            "n": size,
            "engine": estimate.engine.name(),
            "simd": simd.get().name(),
            "threads": estimate.threads,
            "device": record::device(gpu.as_ref()),
            "version": VERSION,
            "seconds": estimate.time.as_secs_f64(),
            "low_seconds": estimate.low.as_secs_f64(),
            "high_seconds": estimate.high.as_secs_f64(),
            if gpu.is_some() { "gpu_hours" } else { "core_hours" }: record::hours(estimate.device_time),
            "memory_bytes": estimate.memory,
            "fits": estimate.fits,
            "tasks": estimate.tasks,
            "sampled_tasks": estimate.sampled_tasks,
            "checkpoint_bytes": estimate.checkpoint_bytes,
            "shards": estimate.shards_within(args.time_limit),
        }))?,
    }
    Ok(())
}

fn text(args: &Args, size: usize, estimate: &Estimate, gpu: Option<&Gpu>) -> String {
    let device = match gpu {
        Some(gpu) => gpu.name().into(),
        None => format!("{}, {}", args.search.simd.get(), plural(estimate.threads, "thread")),
    };
    let [time, low, high, limit] = [estimate.time, estimate.low, estimate.high, args.time_limit].map(clock);
    let too_much = if estimate.fits { "" } else { ", which is more than this process may use" };
    let basis = match (estimate.sampled_tasks, estimate.tasks) {
        (_, 0) => "there is no task to count".into(),
        (0, tasks) => {
            format!("a model alone: timing one of its up to {tasks} tasks takes more --seconds, or more memory")
        }
        (sampled, tasks) => format!("timing {sampled} of {}", plural(tasks, "task")),
    };
    let shards = match estimate.shards_within(args.time_limit) {
        shards if estimate.high.div_duration_f64(args.time_limit) > shards as f64 => {
            format!("{shards}, one for each task; even so, they may take over {limit} here")
        }
        shards => format!("{shards}, for each to take under {limit} here"),
    };
    [
        ("count", format!("n={size}, {}, {device}", estimate.engine)),
        ("time", format!("{time}; likely between {low} and {high}")),
        ("work", device_time(estimate.device_time, gpu.is_some())),
        ("memory", format!("at most {}{too_much}", ByteSize(estimate.memory))),
        ("checkpoint", format!("about {}", ByteSize(estimate.checkpoint_bytes))),
        ("shards", shards),
        ("based on", basis),
    ]
    .map(|(name, value)| format!("{name:12}{value}\n"))
    .concat()
}
