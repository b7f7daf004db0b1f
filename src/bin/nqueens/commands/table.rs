//! `nqueens table`.

use crate::counting::resume::Command;
use crate::counting::total;
use crate::counting::{Counting, Finished};
use crate::failure::Failure;
use crate::options::{self, CountArgs};
use crate::terminal::Console;
use crate::write::figures::clock;
use crate::write::record::{self, Record};
use nqueens::{Puzzle, Run};
use std::io::{self, Write};
use std::ops::RangeInclusive;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens table 0..20
  nqueens table 1..18 --unique --format bfile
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
    let mut out = io::stdout();
    match args.format {
        Format::Text => {
            let sequence = total::sequence(args.settings.search.unique);
            // The counts past the published ones are about ten times longer for each step.
            let width = sequence
                .get(*args.sizes.end())
                .map_or_else(|| args.sizes.end().saturating_sub(8), |count| count.to_string().len())
                .max(7);
            let mut line = |[n, count, published, time, engine]: [&str; 5]| {
                writeln!(out, "{n:>2}  {count:>width$}  {published:>width$}  {time:>11}  {engine}")
            };
            if is_first {
                line(["n", "count", sequence.id, "time", "engine"])?;
            }
            let (published, engine) =
                (record.oeis.as_deref().unwrap_or("-"), if record.verified { "both" } else { record.engine });
            line([&record.n.to_string(), &record.count, published, &clock(record::elapsed(runs)), engine])
        }
        Format::Csv => out.write_all(&record::csv([record], is_first)?),
        Format::Json => {
            let (before, after) = (if is_first { '[' } else { ' ' }, if is_last { ']' } else { ',' });
            writeln!(out, "{before}{}{after}", serde_json::to_string(record)?)
        }
        Format::Bfile => writeln!(out, "{} {}", record.n, record.count),
    }
}
