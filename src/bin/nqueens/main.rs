//! The `nqueens` command: a module for each subcommand, and the few things that they share.

#![forbid(unsafe_code)]

mod advice;
mod bench;
mod board;
mod chart;
mod check;
mod checks;
mod compare;
mod count;
mod counting;
mod estimate;
mod failure;
mod input;
mod list;
mod merge;
mod notation;
mod options;
mod record;
mod resume;
mod saved;
mod signals;
mod status;
mod table;

use clap::{CommandFactory, Parser, Subcommand};
use failure::Failure;
use status::Console;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Counts, lists and checks the ways to put N queens on an N×N board so that none attacks another.
#[derive(Parser)]
#[command(
    name = "nqueens",
    version,
    override_usage = "nqueens <N> [OPTIONS]\n       nqueens <COMMAND> [OPTIONS]",
    after_help = "Examples:
  nqueens 18             count; short for `nqueens count 18`
  nqueens table 0..20    reproduce OEIS A000170
  nqueens list 8         print the 92 boards
  nqueens bench          measure how this CPU scales"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print nothing on standard error but errors
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Count the solutions
    Count(count::Args),
    /// Count each size in a range, beside the OEIS
    Table(table::Args),
    /// Say how long a count will take on this machine, and how much memory
    Estimate(estimate::Args),
    /// Print the solutions, in lexicographic order
    List(list::Args),
    /// Check that a list of solutions is valid, distinct and complete
    Check(check::Args),
    /// Measure how the count scales with threads
    Bench(bench::Args),
    /// Set saved results of bench side by side
    Compare(compare::Args),
    /// Add up and check checkpoint files, or show what they still lack
    Merge(merge::Args),
    /// Print shell completions
    #[command(after_help = "Examples:
  nqueens completions bash > ~/.local/share/bash-completion/completions/nqueens
  nqueens completions fish | source")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let Cli { command, quiet } = Cli::parse_from(with_implied_count(std::env::args_os().collect()));
    let console = Console::new(quiet);
    let watching = signals::watch().map_err(|error| Failure::Failed(format!("cannot watch for signals: {error}")));
    let outcome = watching.and_then(|()| match command {
        Command::Count(args) => count::run(&args, console),
        Command::Table(args) => table::run(&args, console),
        Command::Estimate(args) => estimate::run(&args, console),
        Command::List(args) => list::run(&args, console),
        Command::Check(args) => check::run(&args, console),
        Command::Bench(args) => bench::run(&args, console),
        Command::Compare(args) => compare::run(&args, console),
        Command::Merge(args) => merge::run(&args, console),
        Command::Completions { shell } => completions(shell),
    });
    let status = outcome.and_then(|()| Ok(io::stdout().flush()?)).map_or_else(Failure::report, |()| ExitCode::SUCCESS);
    signals::die_if_caught();
    status
}

/// Turns `nqueens 8` and `nqueens -t 2 8` into `count`. A word is left for clap, which suggests what was meant.
fn with_implied_count(mut args: Vec<OsString>) -> Vec<OsString> {
    let first = args.iter().skip(1).map(|arg| arg.to_string_lossy()).find(|arg| !matches!(&**arg, "-q" | "--quiet"));
    let is_for_clap =
        |arg: &str| arg.starts_with(char::is_alphabetic) || matches!(arg, "-h" | "--help" | "-V" | "--version");
    if first.is_some_and(|arg| !is_for_clap(&arg)) {
        args.insert(1, "count".into());
    }
    args
}

fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // `generate` panics if a write fails.
    let mut script = vec![];
    clap_complete::generate(shell, &mut Cli::command(), "nqueens", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
