//! `nqueens compare`.

mod plot;
mod saved;
mod table;

use crate::bench::report::{FEWEST_RUNS, Format, Row};
use crate::chart;
use crate::failure::Failure;
use crate::status::Console;
use saved::Saved;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens bench --label laptop --format json > laptop.json    # on each machine
  nqueens compare laptop.json server.json --plot both.svg

Scores compare if n, the engine and the version are the same.")]
pub struct Args {
    /// Results of `nqueens bench --format json`; the ratios are to the first
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// The form of the comparison
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Also draw the score and the efficiency against the threads
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let all = args.files.iter().map(|path| Saved::read(path)).collect::<Result<Vec<_>, _>>()?;
    args.plot.as_deref().map(chart::check_path).transpose()?;
    let warnings = warnings(&all);
    table::print(&all, &warnings, args.format)?;
    warnings.iter().for_each(|warning| console.note(format_args!("warning: {warning}")));
    args.plot.as_deref().map_or(Ok(()), |path| chart::write(path, plot::draw(&all)))
}

fn warnings(all: &[Saved]) -> Vec<String> {
    let (first, mut warnings) = (&all[0], vec![]);
    for saved in all {
        if saved.work() != first.work() {
            let (file, work) = (&saved.file, saved.work());
            warnings.push(format!(
                "{file} has {work}, but {} has {}, so their scores do not compare",
                first.file,
                first.work()
            ));
        }
        if saved.report.setup.runs < FEWEST_RUNS {
            warnings.push(format!("{} has too few runs to tell a difference from noise", saved.file));
        }
    }
    warnings
}

/// A row against one of the first file.
struct Ratio {
    of_scores: f64,
    /// Whether their ranges from the slowest to the fastest run overlap. `None` if one has too few runs to tell.
    is_within_noise: Option<bool>,
}

impl Ratio {
    fn new((saved, row): (&Saved, &Row), (first, reference): (&Saved, &Row)) -> Self {
        let [[low, high], [reference_low, reference_high]] = [row, reference].map(|row| row.range_of(row.score));
        let has_runs = [saved, first].iter().all(|saved| saved.report.setup.runs >= FEWEST_RUNS);
        let is_within_noise = has_runs.then_some(low <= reference_high && reference_low <= high);
        Self { of_scores: row.score / reference.score, is_within_noise }
    }
}
