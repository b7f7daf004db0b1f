//! Listing a puzzle in portions: all solutions of a portion are gathered in any order, and then [unfolded](super::unfold).
//!
//! The first portion is the whole puzzle. A portion with more halves than there is room for is cut into one for each
//! square of its first row that has a choice.

use super::unfold::{Branch, Gathered};
use crate::engines::gather::{self, Haul};
use crate::run::Outline;
use crate::simd::Backend;
use crate::{Board, Error, Puzzle, bits};
use std::sync::Arc;

/// The most halves of a portion: 128 MiB.
pub const ROOM: usize = 1 << 22;

/// Until the first solution is out, a portion gets only this part of the room, as filling all of it takes seconds.
const FIRST_PART: usize = 16;

pub struct Portions {
    whole: Puzzle,
    /// The portions to come, the next one last.
    left: Vec<Puzzle>,
    /// Solutions up to this one have been listed already.
    after: Option<Board>,
    backend: Backend,
    threads: usize,
    room: usize,
}

impl Portions {
    /// The puzzle must have constraints, and there must be `room` for at least two halves in the first portion.
    pub fn new(whole: Puzzle, after: Option<Board>, backend: Backend, threads: usize, room: usize) -> Self {
        Self { whole, left: vec![whole], after, backend, threads, room }
    }

    /// The next portion, and the branch with all of its solutions. `run` does the tasks of an outline, and fails if one of
    /// them does.
    pub fn next(
        &mut self,
        mut run: impl FnMut(Outline) -> Result<(), Error>,
    ) -> Result<Option<(Gathered, Branch)>, Error> {
        while let Some(portion) = self.left.pop() {
            let after = self.after;
            let haul = Arc::new(Haul::new(if after.is_none() { self.room / FIRST_PART } else { self.room }));
            let outcome = run(gather::outline(&portion, self.backend, self.threads, &haul));
            let Some(products) = haul.take() else {
                self.cut(portion)?;
                continue;
            };
            outcome?;
            // The cuts that the small room made would only repeat work.
            if after.is_none()
                && !self.left.is_empty()
                && let Some(last) = products.last()
            {
                (self.after, self.left) = (Some(Board::found(portion.size(), last)), vec![self.whole]);
            }
            return Ok(Some(Gathered::new(portion.size(), products, after)));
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
    use crate::list::unfold::Unfolding;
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
                let gathered = Gathered::new(puzzle.size(), haul.take().unwrap(), None);
                let boards: Vec<_> = Unfolding::from(gathered).flatten().collect();
                assert!(boards == expected, "{puzzle:?}");
            }
            let (listed, room) = (
                random.usize(..=expected.len()) * random.usize(..2),
                2 * FIRST_PART + expected.len() / random.usize(1..20),
            );
            let (mut boards, mut portions) =
                (vec![], Portions::new(puzzle, expected[..listed].last().copied(), backend, 1, room));
            while let Some(portion) = portions.next(|outline| Ok(outline.run_here(&cancel)?)).unwrap() {
                assert!(portion.0.halves.len() <= room);
                boards.extend(Unfolding::from(portion).flatten());
            }
            assert!(boards == expected[listed..], "{puzzle:?}");
        }
        assert!(all_boards > 50_000, "{all_boards}");
    }
}
