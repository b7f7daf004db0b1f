//! The `nqueens` command: it parses, runs one of the [`commands`], and turns a failure into a status.

#![forbid(unsafe_code)]

mod benchmark;
mod commands;
mod counting;
mod failure;
mod options;
mod read;
mod terminal;
mod write;

use clap::{CommandFactory, Parser};
use commands::Command;
use failure::Failure;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use terminal::{Console, signals};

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

fn main() -> ExitCode {
    let Cli { command, quiet } = Cli::parse_from(with_implied_count(std::env::args_os().collect()));
    let console = Console::new(quiet);
    let watching = signals::watch().map_err(|error| Failure::Failed(format!("cannot watch for signals: {error}")));
    let outcome = watching.and_then(|()| command.run(console, Cli::command));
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
