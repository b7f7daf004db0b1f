//! The `checkerboard` engine: the colour split, counted in bulk. docs/algorithms.md explains it.
//!
//! Queens on different colours never share a diagonal. So once it is fixed which odd rows A, even rows B,
//! odd columns C and even columns D hold the white queens, the two colours are independent:
//!
//! ```text
//! solutions = Σ over the cells (A, B, C, D) of weight × white placements × black placements
//! ```
//!
//! | step | modules |
//! |---|---|
//! | name the cells, and keep one of each orbit | [`lattice`], [`colour`], [`symmetry`] |
//! | cut them into tasks | [`phase`], [`plan`] |
//! | list the placements of one lattice | [`placements`], [`records`] |
//! | prepare both lattices of a colour | [`keys`], [`queries`], [`patterns`], [`lookup`] |
//! | find their compatible pairs | [`kernel`], [`dense`], [`sparse`] |
//! | multiply the colours and add up | [`table`], [`tile`] |

mod colour;
mod dense;
mod kernel;
mod keys;
mod lattice;
mod lookup;
mod patterns;
mod phase;
mod placements;
mod plan;
mod queries;
mod records;
mod sparse;
mod symmetry;
mod table;
#[cfg(test)]
mod tests;
mod tile;

use crate::Puzzle;
use crate::run::{Memory, Plan};
use crate::simd::Backend;
use colour::{Colour, Shade};
use phase::Phase;
use symmetry::Symmetry;

/// A puzzle as this engine sees it. Cheap to make at any size, unlike its plan.
pub struct Checkerboard {
    size: usize,
    symmetry: Symmetry,
    /// White, then black.
    colours: [Colour; 2],
    phases: Vec<Phase>,
}

impl Checkerboard {
    pub fn new(puzzle: &Puzzle) -> Self {
        let (size, open, symmetry) = (puzzle.size(), puzzle.open_squares(), Symmetry::of(puzzle));
        let colours = [Shade::White, Shade::Black].map(|shade| Colour::new(&open, shade));
        let phases = (0..=symmetry.last_k(size)).filter_map(|k| Phase::new(&open, symmetry, &colours, k)).collect();
        Self { size, symmetry, colours, phases }
    }

    /// The expected time on one core, in nanoseconds, without the savings of symmetry.
    pub fn cost_without_symmetry(&self) -> f64 {
        self.phases.iter().map(|phase| 100_000.0 + phase.cells() * phase.cell_cost()).sum()
    }

    /// The most that any phase needs.
    pub fn memory(&self) -> Memory {
        self.phases.iter().map(Phase::memory).fold(Memory::default(), Memory::max)
    }

    pub fn plan(self, backend: Backend) -> impl Plan {
        plan::Tiling::new(self, backend)
    }
}
