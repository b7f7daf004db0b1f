//! Counts and lists the ways to put n queens on an n×n board so that none attacks another.
//!
//! ```
//! assert_eq!(nqueens::count(8)?, 92);
//!
//! let first = nqueens::solutions(4)?.next().unwrap();
//! assert_eq!(first.to_string(), ".Q..\n...Q\nQ...\n..Q.\n");
//! # Ok::<(), nqueens::Error>(())
//! ```
//!
//! A [`Puzzle`] adds placed queens and blocked squares. [`Counter`] sets threads, engine, progress, cancelling and
//! checkpoints, [`Merged`] adds up shards, and [`Lister`] lists in parallel. The library never prints.
//!
//! Without optimisation it is some 80 times slower. To keep it fast in your debug builds, add to your Cargo.toml:
//!
//! ```toml
//! [profile.dev.package.nqueens-counter]
//! opt-level = 3
//! ```
//!
//! Inside, data flows one way: puzzle → engine → tasks → runner → total. docs/architecture.md maps the modules.

#![warn(clippy::missing_errors_doc)]

mod bits;
mod checkpoint;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod count;
mod engines;
mod error;
mod event;
mod list;
mod merge;
pub mod oeis;
#[doc(hidden)]
pub mod probe;
mod puzzle;
mod run;
mod saved;
mod simd;
mod subject;
#[doc(hidden)]
pub mod text;

pub use checkpoint::{CheckpointError, Source};
pub use count::{Count, Counter, Estimate, Run};
pub use engines::{Engine, Gpu};
pub use error::{Error, GpuError};
pub use event::Event;
pub use list::{Lister, Solutions};
#[doc(hidden)]
pub use merge::Dispute;
pub use merge::{Contribution, Merged, ShardStatus};
pub use puzzle::{Board, Puzzle, Square};
#[doc(hidden)]
pub use run::cpu_name;
pub use run::{Cancel, CancelOnDrop, MAX_THREADS, Progress, Shard, usable_cpus};
pub use saved::SavedWork;
pub use simd::InstructionSet;
pub use subject::Subject;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

/// The number of solutions on an n×n board, counted on every CPU. n=0 has one, the empty board.
///
/// # Errors
///
/// [`Error::TooLarge`] if `n` is above 32, and [`Error::Memory`] if the count cannot fit.
pub fn count(n: usize) -> Result<u128, Error> {
    Ok(Counter::new(Puzzle::new(n)?).run()?.solutions)
}

/// The solutions on an n×n board, in lexicographic order, found as they are needed.
///
/// # Errors
///
/// [`Error::TooLarge`] if `n` is above 32.
pub fn solutions(n: usize) -> Result<Solutions, Error> {
    Lister::new(Puzzle::new(n)?).solutions()
}
