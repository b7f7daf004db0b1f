//! The subcommands. Each takes its options, calls the library, and prints.

mod bench;
mod check;
mod compare;
mod completions;
mod count;
mod estimate;
mod list;
mod merge;
mod table;

use crate::cli::failure::Failure;
use crate::cli::terminal::Console;

#[derive(clap::Subcommand)]
pub enum Command {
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
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, console: Console) -> Result<(), Failure> {
        match self {
            Self::Count(args) => count::run(&args, console),
            Self::Table(args) => table::run(&args, console),
            Self::Estimate(args) => estimate::run(&args, console),
            Self::List(args) => list::run(&args, console),
            Self::Check(args) => check::run(&args, console),
            Self::Bench(args) => bench::run(&args, console),
            Self::Compare(args) => compare::run(&args, console),
            Self::Merge(args) => merge::run(&args, console),
            Self::Completions(args) => completions::run(&args, super::definition()),
        }
    }
}
