//! The `checkerboard` engine: the [colour split](super::cells), with 512 pairs of placements tested at once.

mod kernels;
mod tasks;

use super::gather::Haul;
use crate::Puzzle;
use crate::run::Outline;
use crate::simd::Backend;
use std::sync::Arc;

pub fn outline(puzzle: &Puzzle, backend: Backend) -> Outline {
    let tasks = Arc::new(tasks::Tasks::new(puzzle));
    Outline::new(tasks.clone(), kernels::Cpu::new(tasks, backend))
}

pub fn gathering(puzzle: &Puzzle, backend: Backend, haul: Arc<Haul>) -> Outline {
    let tasks = Arc::new(tasks::Tasks::new(puzzle));
    Outline::new(tasks.clone(), kernels::Gatherer::new(tasks, backend, haul))
}
