//! The `backtrack` engine: row prefixes as tasks, each a bitmask DFS, with mirror halving.

mod kernels;
mod prefix;
mod tasks;

pub use kernels::{BatchSearch, Batches};
pub use prefix::Prefix;
pub use tasks::{TaskPrefix, split};

use super::gather::Haul;
use crate::Puzzle;
use crate::run::Outline;
use crate::simd::Backend;
use std::sync::Arc;

pub fn outline(puzzle: &Puzzle, backend: Backend) -> Outline {
    let tasks = Arc::new(tasks::Tasks::new(puzzle));
    Outline::new(tasks.clone(), kernels::Searches::new(tasks, backend))
}

pub fn gathering(puzzle: &Puzzle, backend: Backend, haul: Arc<Haul>) -> Outline {
    let tasks = Arc::new(tasks::Tasks::new(puzzle));
    Outline::new(tasks.clone(), kernels::Gatherer::new(puzzle, tasks, backend, haul))
}
