//! `--board` files: a grid, or the parameters of a CSPLib problem.

mod grid;
mod param;
mod plain;

use crate::failure::Failure;
use crate::read::{input, notation};
use nqueens::Puzzle;
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

const FORMS: &str = "a board is a square grid of Q for a queen, . _ or - for an empty square and * x or # for a blocked \
    one; a grid of 0 and 1; or a .param file of CSPLib problem 79 or 80";

/// `size` is the N that the board must have, if one is known.
pub fn read(path: &Path, size: Option<usize>) -> Result<Puzzle, Failure> {
    let bytes = input::read_at_most(path, MAX_BYTES + 1)?;
    let parsed = match bytes.len() as u64 {
        ..=MAX_BYTES => parse(&notation::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"), size),
        _ => Err("this is over 1 MiB, too large for a board; is it the right file?".into()),
    };
    parsed.map_err(|problem| Failure::Usage(format!("{}: {problem}", input::name(path))))
}

fn parse(text: &str, size: Option<usize>) -> Result<Puzzle, String> {
    if param::is_one(text) {
        param::parse(text).and_then(|puzzle| expect_size(puzzle.size(), size).map(|()| puzzle))
    } else {
        grid::parse(text, size)
    }
}

fn expect_size(own: usize, size: Option<usize>) -> Result<(), String> {
    let other = size.filter(|&size| size != own);
    other.map_or(Ok(()), |size| Err(format!("the board is {own}×{own}, but N is {size}; leave N out, or correct it")))
}
