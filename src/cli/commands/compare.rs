//! `nqueens compare`.

use crate::cli::benchmark::report::{FEWEST_RUNS, Format};
use crate::cli::benchmark::stored::Stored;
use crate::cli::failure::Failure;
use crate::cli::terminal::Console;
use crate::cli::write::file::OutputFile;
use crate::cli::write::{comparison, comparison_plot};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens bench --label laptop --save laptop.json    # on each machine
  nqueens compare laptop.json server.json --plot both.svg

Scores compare if n, the engine and the version are the same.")]
pub struct Args {
    /// Results of `nqueens bench --save`; the ratios are to the first, and a single one shows its whole table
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
    let all = args.files.iter().map(|path| Stored::read(path)).collect::<Result<Vec<_>, _>>()?;
    let plot_file = args.plot.as_deref().map(OutputFile::plot).transpose()?;
    let warnings = warnings(&all);
    comparison::print(&all, &warnings, args.format)?;
    warnings.iter().for_each(|warning| console.note(format_args!("warning: {warning}")));
    plot_file.map_or(Ok(()), |file| file.write(comparison_plot::draw(&all)))
}

fn warnings(all: &[Stored]) -> Vec<String> {
    let (first, mut warnings) = (&all[0], vec![]);
    for stored in all {
        if stored.work() != first.work() {
            let (file, work) = (&stored.file, stored.work());
            warnings.push(format!(
                "{file} has {work}, but {} has {}, so their scores do not compare",
                first.file,
                first.work()
            ));
        }
        if stored.report.setup.runs < FEWEST_RUNS {
            warnings.push(format!("{} has too few runs to tell a difference from noise", stored.file));
        }
        warnings.extend(stored.report.warnings.iter().map(|warning| format!("{}: {warning}", stored.file)));
    }
    warnings
}
