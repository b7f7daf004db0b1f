//! Listing a puzzle in portions: all solutions of a portion are gathered in any order, and then sorted.
//!
//! The first portion is the whole puzzle. A portion with more solutions than there is room for is cut into one for each
//! square of its first row that has a choice.

use crate::engines::gather::{self, Haul};
use crate::run::Outline;
use crate::simd::Backend;
use crate::{Board, Error, Puzzle, bits};
use std::sync::Arc;

/// The most boards of a portion: 33 MiB.
pub const ROOM: usize = 1 << 20;

pub struct Portions {
    /// The portions to come, the next one last.
    left: Vec<Puzzle>,
    /// The last solution that was listed by other means.
    after: Option<Board>,
    backend: Backend,
    threads: usize,
    room: usize,
}

impl Portions {
    /// The puzzle must have constraints.
    pub fn new(puzzle: Puzzle, after: Option<Board>, backend: Backend, threads: usize, room: usize) -> Self {
        Self { left: vec![puzzle], after, backend, threads, room }
    }

    /// The boards of the next portion, in order. `run` does the tasks of an outline, and fails if one of them does.
    pub fn next(&mut self, mut run: impl FnMut(Outline) -> Result<(), Error>) -> Result<Option<Vec<Board>>, Error> {
        while let Some(portion) = self.left.pop() {
            let haul = Arc::new(Haul::new(self.room));
            let outcome = run(gather::outline(&portion, self.backend, self.threads, &haul));
            if let Some(mut boards) = haul.take() {
                outcome?;
                boards.retain(|&board| Some(board) > self.after);
                boards.sort_unstable_by_key(Board::sort_key);
                return Ok(Some(boards));
            }
            self.cut(portion)?;
        }
        Ok(None)
    }

    fn cut(&mut self, portion: Puzzle) -> Result<(), Error> {
        let open = portion.open_squares();
        // A portion with several solutions has a row with a choice.
        let row = open.rows().iter().position(|squares| squares.count_ones() > 1).unwrap_or_default();
        // A column is below 32.
        let mut start: Vec<_> = open.rows()[..=row].iter().map(|squares| squares.trailing_zeros() as u8).collect();
        for column in bits::ones(open.rows()[row]).collect::<Vec<_>>().into_iter().rev() {
            start[row] = column as u8;
            if self.after.is_none_or(|after| after.columns()[..=row] <= start[..]) {
                self.left.push(portion.with_queen((row, column))?);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::gather::each_way;
    use crate::{Cancel, Lister};

    /// Blocks squares at random, more of them on one colour and towards one side. Some are their own mirror image.
    fn puzzle(random: &mut fastrand::Rng) -> Puzzle {
        let (size, side, is_mirrored) = (random.usize(4..=15), random.usize(..4), random.u8(..4) == 0);
        let (by_colour, by_side) = ([0.4 * random.f64(), 0.4 * random.f64()], 0.5 * random.f64());
        let mut puzzle = Puzzle::new(size).unwrap().with_block((0, 0)).unwrap().with_block((0, size - 1)).unwrap();
        for (row, column) in (0..size).flat_map(|row| (0..size).map(move |column| (row, column))) {
            let nearness = [row, column, size - row, size - column][side] as f64 / size as f64;
            if random.f64() < (by_colour[(row + column) % 2] + by_side * nearness) / if is_mirrored { 2.0 } else { 1.0 }
            {
                let image = if is_mirrored { size - 1 - column } else { column };
                puzzle = puzzle.with_block((row, column)).unwrap().with_block((row, image)).unwrap();
            }
        }
        puzzle
    }

    #[test]
    fn both_ways_to_gather_and_portions_of_any_size_give_the_list_of_the_search() {
        let (mut random, cancel, mut all_boards) = (fastrand::Rng::with_seed(26), Cancel::new(), 0);
        for backend in Backend::available().collect::<Vec<_>>().into_iter().cycle().take(120) {
            let puzzle = puzzle(&mut random);
            let expected: Vec<_> = Lister::new(puzzle).solutions().unwrap().collect();
            all_boards += expected.len();
            for gathering in each_way() {
                let haul = Arc::new(Haul::new(ROOM));
                gathering(&puzzle, backend, Arc::clone(&haul)).run_here(&cancel).unwrap();
                let mut boards = haul.take().unwrap();
                boards.sort();
                assert!(boards == expected, "{puzzle:?}");
            }
            let (listed, room) = (random.usize(..=expected.len()), 1 + expected.len() / random.usize(1..20));
            let (mut boards, mut portions) =
                (vec![], Portions::new(puzzle, expected[..listed].last().copied(), backend, 1, room));
            while let Some(portion) = portions.next(|outline| Ok(outline.run_here(&cancel)?)).unwrap() {
                assert!(portion.len() <= room);
                boards.extend(portion);
            }
            assert!(boards == expected[listed..], "{puzzle:?}");
        }
        assert!(all_boards > 50_000, "{all_boards}");
    }
}
