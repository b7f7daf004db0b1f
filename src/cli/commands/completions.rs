//! `nqueens completions`.

use crate::cli::failure::Failure;
use std::io::{self, Write};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens completions bash > ~/.local/share/bash-completion/completions/nqueens
  nqueens completions fish | source")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut program: clap::Command) -> Result<(), Failure> {
    // `generate` panics if a write fails.
    let mut script = vec![];
    clap_complete::generate(args.shell, &mut program, "nqueens", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
