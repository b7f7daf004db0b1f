//! Text into puzzles and solutions.

pub mod board;
pub mod input;
pub mod list;
mod param;
