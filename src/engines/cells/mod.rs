//! The colour split, which the faster engines share. docs/algorithms.md explains it, with a worked example.
//!
//! Queens on different colours never share a diagonal. So once it is fixed which odd rows A, even rows B,
//! odd columns C and even columns D hold the white queens, the two colours are independent:
//!
//! ```text
//! solutions = Σ over the cells (A, B, C, D) of multiplicity × white placements × black placements
//! ```
//!
//! Task lists are built from [`choices`], [`colour`] and [`phase`], and from the order of lines in [`lattice`]. These
//! four are **frozen**. [`census`], [`placements`] and [`halves`] serve the executors, and are free to change.

pub mod census;
pub mod choices;
pub mod colour;
pub mod halves;
pub mod lattice;
pub mod phase;
pub mod placements;
