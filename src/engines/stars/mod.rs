//! The `stars` engine: the [colour split](super::cells), with a dozen sets of rows sharing most of their work.
//!
//! | module | job |
//! |---|---|
//! | [`tasks`] | what a task is; frozen |
//! | [`layout`] | how a task is laid out for counting on any device: stars, classes and tiles |
//! | [`kernels`] | counting it on a CPU, or gathering its solutions |
//! | `gpu` | counting it on a GPU, with the feature of that name |

#[cfg(feature = "gpu")]
pub mod gpu;
mod kernels;
mod layout;
mod tasks;
#[cfg(test)]
mod tests;

use super::gather::Haul;
use crate::Puzzle;
use crate::run::Outline;
use crate::simd::Backend;
use std::sync::Arc;

pub fn outline(puzzle: &Puzzle, backend: Backend) -> Outline {
    let tasks = Arc::new(tasks::Tasks::new(puzzle));
    Outline::new(tasks.clone(), kernels::Cpu::new(Arc::new(layout::Layouts::new(tasks)), backend))
}

pub fn gathering(puzzle: &Puzzle, backend: Backend, haul: Arc<Haul>) -> Outline {
    let tasks = Arc::new(tasks::Tasks::new(puzzle));
    let cpu = kernels::Cpu::new(Arc::new(layout::Layouts::new(Arc::clone(&tasks))), backend);
    Outline::new(tasks, kernels::Gatherer { cpu, haul })
}
