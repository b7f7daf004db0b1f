//! Seeded puzzles of many kinds, each with a solution, and constrained until some engine counts it quickly.

use fastrand::Rng;
use nqueens::{Counter, Engine, Puzzle};
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Queens,
    QueensOfOneColour,
    QueensAtTheTop,
    QueensInTheMiddle,
    Blocks,
    BlocksOfOneColour,
    BlockedRectangles,
    QueensAndBlocks,
}

use Kind::*;

pub const KINDS: [Kind; 8] = [
    Queens,
    QueensOfOneColour,
    QueensAtTheTop,
    QueensInTheMiddle,
    Blocks,
    BlocksOfOneColour,
    BlockedRectangles,
    QueensAndBlocks,
];

/// The first puzzle on the way to a planted solution that one of `engines` should count `within` so long, on
/// one thread.
pub fn puzzle(random: &mut Rng, kind: Kind, size: usize, engines: &[Engine], within: Duration) -> Puzzle {
    let solution = solution(random, size);
    let mut queens: Vec<_> = solution.iter().copied().enumerate().collect();
    let all = (0..size).flat_map(|row| (0..size).map(move |column| (row, column)));
    let mut blocks: Vec<_> = all.filter(|&(row, column)| solution[row] != column).collect();
    random.shuffle(&mut queens);
    random.shuffle(&mut blocks);
    let colour = |&(row, column): &(usize, usize)| (row + column) % 2;
    match kind {
        QueensOfOneColour => queens.sort_by_key(colour),
        QueensAtTheTop => queens.sort(),
        QueensInTheMiddle => queens.sort_by_key(|&(row, column)| row.abs_diff(size / 2).max(column.abs_diff(size / 2))),
        BlocksOfOneColour => blocks.sort_by_cached_key(|square| random.usize(..4) + 2 * colour(square)),
        BlockedRectangles => {
            let tiles: Vec<_> = (0..128).map(|_| random.u32(..)).collect();
            blocks.sort_by_key(|&(row, column)| tiles[row / 3 * 8 + column / 4]);
        }
        Queens | Blocks | QueensAndBlocks => {}
    }
    let (queens_a_step, blocks_a_step) = match kind {
        Blocks | BlocksOfOneColour | BlockedRectangles => (0, size / 2),
        QueensAndBlocks => (1, size),
        _ => (1, 0),
    };
    let (mut queens, mut blocks, mut puzzle) = (queens.into_iter(), blocks.into_iter(), Puzzle::new(size).unwrap());
    loop {
        puzzle = queens.by_ref().take(queens_a_step).try_fold(puzzle, Puzzle::with_queen).unwrap();
        puzzle = blocks.by_ref().take(blocks_a_step).try_fold(puzzle, Puzzle::with_block).unwrap();
        let time = |engine| Counter::new(puzzle).engine(engine).threads(1).estimate();
        if engines.iter().any(|&engine| time(engine).is_ok_and(|time| time < within)) {
            return puzzle;
        }
    }
}

/// Swaps the columns of two rows while that adds no attack, and starts again if it gets stuck.
fn solution(random: &mut Rng, size: usize) -> Vec<usize> {
    let attacks = |columns: &[usize], row: usize| {
        (0..size).filter(|&other| other != row && columns[other].abs_diff(columns[row]) == other.abs_diff(row)).count()
    };
    let mut columns: Vec<_> = (0..size).collect();
    loop {
        random.shuffle(&mut columns);
        for _ in 0..4 * size * size {
            let (one, other) = (random.usize(..size), random.usize(..size));
            let before = attacks(&columns, one) + attacks(&columns, other);
            columns.swap(one, other);
            if attacks(&columns, one) + attacks(&columns, other) > before {
                columns.swap(one, other);
            }
        }
        if (0..size).all(|row| attacks(&columns, row) == 0) {
            return columns;
        }
    }
}
