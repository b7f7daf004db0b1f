//! The `nqueens` command: it parses, runs a subcommand, and turns a failure into a status.
//!
//! The command is a module so that both the binary and the Python package can start it.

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
use std::sync::OnceLock;
use terminal::{Console, signals};

/// The name that the program was started by, for the commands that it prints.
static PROGRAM: OnceLock<OsString> = OnceLock::new();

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

/// Runs the command with these arguments, of which the first is its own name, and returns its exit status. The command
/// takes over the process: it handles signals, and may die of one.
pub fn main(args: Vec<OsString>) -> u8 {
    PROGRAM.get_or_init(|| args.first().cloned().unwrap_or("nqueens".into()));
    #[cfg(windows)]
    let args = args.into_iter().flat_map(matching_files).collect();
    let args = with_implied_count(args);
    let Cli { command, quiet } = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(error) => match error.use_stderr().then(|| misplaced_option(&args)).flatten() {
            Some(advice) => return Failure::Usage(advice).report(),
            None => error.exit(),
        },
    };
    let watching = signals::watch().map_err(|error| Failure::Failed(format!("cannot watch for signals: {error}")));
    let outcome = watching.and_then(|()| command.run(Console::new(quiet)));
    let status = outcome.and_then(|()| Ok(io::stdout().flush()?)).map_or_else(Failure::report, |()| 0);
    signals::die_if_caught();
    status
}

/// The whole command line, from which completions and man pages are made.
pub fn definition() -> clap::Command {
    Cli::command()
}

/// The shells of Windows leave wildcards to the program. An argument that matches no file stays as it is.
#[cfg(windows)]
fn matching_files(arg: OsString) -> Vec<OsString> {
    let paths = arg.to_str().filter(|arg| arg.contains(['*', '?'])).and_then(|pattern| glob::glob(pattern).ok());
    let files: Vec<_> = paths.into_iter().flatten().flatten().map(Into::into).collect();
    if files.is_empty() { vec![arg] } else { files }
}

/// Names the subcommands that have an option which this one lacks. clap would only suggest an option that looks alike.
fn misplaced_option(args: &[OsString]) -> Option<String> {
    let program = definition();
    let mut words = args.iter().skip(1).filter_map(|arg| arg.to_str()).take_while(|&word| word != "--");
    let chosen = words.find_map(|word| program.find_subcommand(word))?;
    words.filter_map(|word| word.strip_prefix("--")?.split('=').next()).find_map(|option| {
        let has_it = |command: &&clap::Command| command.get_arguments().any(|it| it.get_long() == Some(option));
        let owners: Vec<_> = program.get_subcommands().filter(has_it).map(clap::Command::get_name).collect();
        (!owners.is_empty() && !has_it(&chosen)).then(|| {
            format!("`nqueens {}` has no option --{option}; it belongs to: {}", chosen.get_name(), owners.join(", "))
        })
    })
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
