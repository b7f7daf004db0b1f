//! `nqueens bench`.

use crate::cli::benchmark::machine::Machine;
use crate::cli::benchmark::measure::{self, Contender};
use crate::cli::benchmark::report::{Format, Report, Setup};
use crate::cli::benchmark::stored::Stored;
use crate::cli::failure::Failure;
use crate::cli::options::{self, OrAuto, Simd};
use crate::cli::read::input;
use crate::cli::terminal::{Console, signals};
use crate::cli::write::figures::{clock, plural};
use crate::cli::write::file::OutputFile;
use crate::cli::write::speed_up_plot;
use crate::{Counter, Engine, Puzzle};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens bench
  nqueens bench 18 --threads 1,8,64 --runs 9 --plot scaling.svg
  nqueens bench 21 --engine checkerboard --threads 1..8 --format csv
  nqueens bench --label laptop --save laptop.json    # for `nqueens compare`

Ctrl-C reports and saves the rounds that have finished.")]
pub struct Args {
    /// The board size
    #[arg(default_value_t = 17, value_parser = options::size, allow_negative_numbers = true)]
    n: usize,

    /// The thread counts, as in 1,2,4 or 1..8 [default: the powers of two, the physical cores and all CPUs]
    #[arg(short, long, value_name = "LIST", value_parser = thread_list, allow_negative_numbers = true)]
    threads: Option<ThreadList>,

    /// The timed runs for each thread count
    #[arg(long, value_name = "R", default_value_t = 5, value_parser = runs, allow_negative_numbers = true)]
    runs: usize,

    #[arg(long, default_value = "backtrack", value_parser = options::engine(), help = options::ENGINE_HELP)]
    engine: OrAuto<Engine>,

    #[command(flatten)]
    simd: Simd,

    /// Name this machine in saved results
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,

    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also write the result as JSON, to a new file or over an earlier result
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Also draw the speed-up against the ideal line
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// Distinct thread counts, in ascending order.
#[derive(Clone)]
struct ThreadList(Vec<usize>);

fn thread_list(text: &str) -> Result<ThreadList, String> {
    let range = |item: &str| {
        let (first, last) = options::ends_of_range(item).unwrap_or((item, item));
        let (first, last) = (options::threads(first)?, options::threads(last)?);
        if first <= last { Ok(first..=last) } else { Err(format!("{item} runs backwards")) }
    };
    let ranges: Result<Vec<_>, String> = text.split(',').map(range).collect();
    let ranges = ranges.map_err(|problem| format!("{problem}; write a list such as 1,2,4 or 1..8"))?;
    let mut list: Vec<_> = ranges.into_iter().flatten().collect();
    list.sort_unstable();
    match list.array_windows().find(|[one, next]| one == next) {
        Some([repeated, _]) => Err(format!("{repeated} is in the list twice; --runs sets the repetitions")),
        None => Ok(ThreadList(list)),
    }
}

fn runs(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|runs| (1..=10_000).contains(runs)).ok_or("the runs are a whole number from 1 to 10000")
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let (puzzle, simd, machine) = (Puzzle::new(args.n)?, args.simd.get(), Machine::detect());
    let plot_file = args.plot.as_deref().map(OutputFile::plot).transpose()?;
    let json_file = args.save.as_deref().map(|path| file_to_save_in(path, args)).transpose()?;
    let engine = args.engine.0.unwrap_or_else(|| Engine::best_for(&puzzle));
    let threads = args.threads.clone().map_or_else(|| machine.default_threads(), |list| list.0);
    let counter = |puzzle, threads: usize| Counter::new(puzzle).engine(engine).instruction_set(simd).threads(threads);

    // A short count shows how this machine's pace compares with the estimates.
    let sample = counter(Puzzle::new(args.n.min(15))?, 1);
    let pace = sample.run()?.run.elapsed.div_duration_f64(sample.estimate()?.max(Duration::from_micros(20)));
    let mut contenders = vec![];
    for &threads in &threads {
        let counter = counter(puzzle, threads);
        contenders.push(Contender::new(threads, counter.estimate()?.as_secs_f64() * pace, counter));
    }
    let expected =
        Duration::try_from_secs_f64(measure::expected_seconds(&contenders, args.runs)).unwrap_or(Duration::MAX);
    console.note(format_args!(
        "{engine} at n={}: a warm-up, then {} on each of {threads:?} threads; this will take about {}",
        args.n,
        plural(args.runs, "run"),
        clock(expected)
    ));

    let solutions =
        signals::cancelling(|cancel| measure::measure(puzzle, &mut contenders, args.runs, cancel, console))?;
    let runs: Vec<_> = contenders.into_iter().map(|contender| contender.runs).collect();
    let setup = Setup::new(args.n, engine, simd, args.label.as_deref().map(input::printable), &runs);
    let report = Report::new(Setup { incomplete: setup.runs < args.runs, ..setup }, machine, solutions, runs);
    // The result took long to get, so each form is tried even if another fails.
    let saved = json_file.map_or(Ok(()), |file| file.write(serde_json::to_string(&report).map(|json| json + "\n")));
    let plotted = plot_file.map_or(Ok(()), |file| file.write(speed_up_plot::draw(&report)));
    let printed = report.print(args.format);
    report.warnings.iter().for_each(|warning| console.note(format_args!("warning: {warning}")));
    saved.and(plotted).and(printed.map_err(Failure::from))
}

/// A slip of the hand must not replace a file that is no result of `bench`.
fn file_to_save_in<'a>(path: &'a Path, args: &Args) -> Result<OutputFile<'a>, Failure> {
    let has_contents = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    if input::is_standard(path) {
        Err(Failure::Usage("--save takes a file; for standard output, use --format json".into()))
    } else if args.plot.as_deref() == Some(path) {
        Err(Failure::Usage("--save and --plot need a file each".into()))
    } else if has_contents && !Stored::is_result(path) {
        let name = input::name(path);
        Err(Failure::Usage(format!("{name} is there already, and is no result of bench; choose another name")))
    } else {
        OutputFile::new(path, "the result")
    }
}
