//! `nqueens table`.

use crate::cli::counting::resume::Command;
use crate::cli::counting::{Counting, Finished};
use crate::cli::failure::Failure;
use crate::cli::options::{self, CountArgs};
use crate::cli::terminal::Console;
use crate::cli::write::figures::clock;
use crate::cli::write::page::{Markup, Page};
use crate::cli::write::record::{self, Record};
use crate::{Puzzle, Run};
use std::io::{self, Write};
use std::ops::RangeInclusive;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens table 0..20
  nqueens table 1..18 --unique --format bfile
  nqueens table 1..24 --symmetric half --format markdown
  nqueens table 8..16 --verify --format csv")]
pub struct Args {
    /// The board sizes, both ends included
    #[arg(value_name = "A..B", value_parser = sizes, allow_hyphen_values = true)]
    sizes: RangeInclusive<usize>,

    #[command(flatten)]
    settings: CountArgs,

    /// The form of the table; bfile is that of the OEIS
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Csv,
    Json,
    Markdown,
    Bfile,
}

fn sizes(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = options::ends_of_range(text).ok_or("write the sizes as A..B, as in 0..18")?;
    let (first, last) = (options::size(first)?, options::size(last)?);
    if first > last { Err(format!("the range runs backwards; write {last}..{first}")) } else { Ok(first..=last) }
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let sizes = format_args!("{}..{}", args.sizes.start(), args.sizes.end());
    let counting =
        Counting::new(&args.settings, Command::counting("table", sizes, &args.settings, args.format), console)?;
    for size in args.sizes.clone() {
        let Finished { record, runs, .. } = counting.total(Puzzle::new(size)?)?;
        let release_at_the_end = |()| if size == *args.sizes.end() { counting.release() } else { Ok(()) };
        print_row(args, &record, &runs)
            .and_then(release_at_the_end)
            .map_err(|error| counting.unprinted(&record, error))?;
    }
    Ok(())
}

fn print_row(args: &Args, record: &Record, runs: &[Run]) -> io::Result<()> {
    let (is_first, is_last) = (record.n == *args.sizes.start(), record.n == *args.sizes.end());
    let (mut out, sequence) = (io::stdout(), args.settings.subject().sequence());
    match args.format {
        Format::Text | Format::Markdown => {
            let mut page = Page::new(if args.format == Format::Text { Markup::Text } else { Markup::Markdown });
            // The counts past the published ones are about ten times longer for each step.
            let width = sequence
                .get(*args.sizes.end())
                .map_or_else(|| args.sizes.end().saturating_sub(8), |count| count.to_string().len())
                .max(7);
            let widths = [2, width, width, 11, 0];
            if is_first {
                page.titles(&["n", "count", sequence.id, "time", "engine"], &widths);
            }
            let (published, engine) =
                (record.oeis.as_deref().unwrap_or("-"), if record.verified { "both" } else { record.engine });
            let (n, time) = (record.n.to_string(), clock(record::elapsed(runs)));
            page.row(&[n.as_str(), &record.count, published, &time, engine], &widths);
            out.write_all(page.text.as_bytes())
        }
        Format::Csv => out.write_all(&record::csv([record], is_first)?),
        Format::Json => {
            let (before, after) = (if is_first { '[' } else { ' ' }, if is_last { ']' } else { ',' });
            writeln!(out, "{before}{}{after}", serde_json::to_string(record)?)
        }
        Format::Bfile if record.n < sequence.first => Ok(()),
        Format::Bfile => writeln!(out, "{} {}", record.n, record.count),
    }
}
