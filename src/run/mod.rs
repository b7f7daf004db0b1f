//! The runner: puts tasks on rayon and reports their subtotals. It knows nothing of queens.
//!
//! An engine supplies two things. Its [`TaskList`] says what the tasks are, and is frozen. Its [`Executor`] counts
//! them, and is free to change. Together they are an [`Outline`], which knows its size. Listing its tasks makes a
//! [`Plan`], which [`run`] counts.

mod audit;
mod cancel;
mod executor;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc;
mod jobs;
mod memory;
mod ordered;
mod plan;
mod progress;
mod sample;
mod shard;
mod sharing;
mod stopwatch;
mod tasks;
mod threads;
#[cfg(windows)]
mod windows;

pub(crate) use cancel::Cancelled;
pub use cancel::{Cancel, CancelOnDrop};
pub(crate) use executor::{Counted, Executor, Group, open_groups_to_feed};
pub(crate) use jobs::{run, run_and_audit};
pub(crate) use memory::Footprint;
pub(crate) use ordered::{Outcome, map_in_order};
pub(crate) use plan::{Outline, Plan};
pub use progress::Progress;
pub(crate) use sample::{FEW_DRAWS, Sample};
pub use shard::Shard;
pub(crate) use sharing::{Reusable, Shared, lock};
pub(crate) use tasks::{Task, TaskList, Visit};
pub(crate) use threads::thread_count;
pub use threads::{MAX_THREADS, cpu_name, usable_cpus};
