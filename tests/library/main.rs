//! Tests of the library, through its public API.

mod checkpoints;
mod counting;
mod estimates;
mod kinds;
mod listing;
mod puzzles;
mod reference;
mod text;

fn plain(size: usize) -> nqueens::Puzzle {
    nqueens::Puzzle::new(size).unwrap()
}
