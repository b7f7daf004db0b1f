//! `nqueens bench`.

mod machine;
mod plot;
mod report;
mod statistics;

use crate::checks::Total;
use crate::failure::Failure;
use crate::options::{self, OrAuto, Simd};
use crate::signals;
use crate::status::{Console, clock, plural};
use machine::Machine;
use nqueens::{Cancel, Counter, Engine, Puzzle};
use report::{Format, Report};
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens bench
  nqueens bench 18 --threads 1,8,64 --runs 9 --plot scaling.svg
  nqueens bench 21 --engine checkerboard --format csv")]
pub struct Args {
    /// The board size
    #[arg(default_value_t = 17, value_parser = options::size, allow_negative_numbers = true)]
    n: usize,

    /// The thread counts, as in 1,2,4 [default: the powers of two, the physical cores and all CPUs]
    #[arg(short, long, value_name = "LIST", value_parser = thread_list, allow_negative_numbers = true)]
    threads: Option<ThreadList>,

    /// The timed runs for each thread count
    #[arg(long, value_name = "R", default_value_t = 5, value_parser = runs, allow_negative_numbers = true)]
    runs: usize,

    /// The method
    #[arg(long, default_value = "backtrack", value_parser = options::engine())]
    engine: OrAuto<Engine>,

    #[command(flatten)]
    simd: Simd,

    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also draw the speed-up against the ideal line
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// Distinct thread counts, in ascending order.
#[derive(Clone)]
struct ThreadList(Vec<usize>);

fn thread_list(text: &str) -> Result<ThreadList, String> {
    let list: Result<Vec<_>, _> = text.split(',').map(options::threads).collect();
    let mut list = list.map_err(|problem| format!("{problem}; write a list such as 1,2,4"))?;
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
    args.plot.as_deref().map(plot::check_path).transpose()?;
    let engine = args.engine.0.unwrap_or_else(|| Engine::best_for(&puzzle));
    let threads = args.threads.clone().map_or_else(|| machine.default_threads(), |list| list.0);
    let counter = |puzzle, threads: usize| Counter::new(puzzle).engine(engine).instruction_set(simd).threads(threads);

    // A short count shows how this machine's pace compares with the estimates.
    let sample = counter(Puzzle::new(args.n.min(15))?, 1);
    let pace = sample.run()?.run.elapsed.div_duration_f64(sample.estimate()?.max(Duration::from_micros(20)));
    let mut schedule = vec![];
    for &threads in &threads {
        let counter = counter(puzzle, threads);
        schedule.push(Turn { expected: counter.estimate()?.as_secs_f64() * pace, counter });
    }
    let expected = Duration::try_from_secs_f64(expected_seconds(&schedule, args.runs)).unwrap_or(Duration::MAX);
    console.note(format_args!(
        "{engine} at n={}: a warm-up, then {} on each of {threads:?} threads; this will take about {}",
        args.n,
        plural(args.runs, "run"),
        clock(expected)
    ));

    let times = signals::cancelling(|cancel| measure(&puzzle, &schedule, args.runs, cancel, console))?;
    let report = Report::new(args.n, engine, simd, machine, &threads, &times);
    report.print(args.format)?;
    report.warnings.iter().for_each(|warning| console.note(format_args!("warning: {warning}")));
    args.plot.as_deref().map_or(Ok(()), |path| plot::write(path, &report))
}

/// One thread count.
struct Turn {
    counter: Counter,
    expected: f64,
}

/// The indices of the turns: the last as a warm-up, then all of them in each round, so that drift hits them alike.
fn order(turns: usize, runs: usize) -> impl Iterator<Item = usize> {
    [turns - 1].into_iter().chain((0..runs).flat_map(move |_| 0..turns))
}

fn expected_seconds(schedule: &[Turn], runs: usize) -> f64 {
    order(schedule.len(), runs).map(|turn| schedule[turn].expected).sum()
}

/// The seconds of each run, for each turn. Progress is drawn only between runs.
fn measure(
    puzzle: &Puzzle,
    schedule: &[Turn],
    runs: usize,
    cancel: &Cancel,
    console: Console,
) -> Result<Vec<Vec<f64>>, Failure> {
    let (mut times, mut first_count) = (vec![vec![]; schedule.len()], None);
    let (mut meter, start) = (console.meter("bench".into()), Instant::now());
    let (total, mut done) = (expected_seconds(schedule, runs), 0.0);
    for turn in order(schedule.len(), runs) {
        let count = schedule[turn].counter.clone().cancel_with(cancel).run()?;
        Total::compared(*puzzle, false, count.run.engine, count.solutions)?;
        match first_count {
            None => first_count = Some(count.solutions),
            Some(first) if first == count.solutions => times[turn].push(count.run.elapsed.as_secs_f64()),
            Some(first) => {
                let second = count.solutions;
                return Err(Failure::Failed(format!(
                    "one run counted {first}, another {second}; suspect the hardware"
                )));
            }
        }
        done += schedule[turn].expected;
        meter.show_share(
            done / total,
            Duration::try_from_secs_f64(start.elapsed().as_secs_f64() * (total / done - 1.0)).ok(),
        );
    }
    Ok(times)
}
