//! Listing a puzzle in portions: all solutions of a portion are gathered in any order, and then [unfolded](super::unfold).
//!
//! A portion is a puzzle of its own: some queens in the first rows, and a range of columns in the next. Each portion costs
//! about as much as a count of the whole puzzle, so the portions should be few, and yet fit their room. The halves of one
//! portion tell how large the next may be.

use super::unfold::{Branch, Gathered};
use crate::engines::gather::{self, Haul};
use crate::run::Outline;
use crate::simd::Backend;
use crate::{Board, Error, Puzzle, bits};
use std::sync::Arc;

/// The most halves of a portion: 128 MiB.
pub const ROOM: usize = 1 << 22;

/// Until one portion has had a solution, each gets only this part of the room, as filling all of it takes seconds.
const FIRST_PART: usize = 16;

/// The part of the room that a portion is meant to fill. The rest is for portions that are denser than the last.
const FILL: f64 = 0.7;

/// A portion shows that one up to so many times as large will fit. It may have been empty by chance.
const MOST_GROWTH: f64 = 8.0;

/// A portion that overflows is tried again in so many parts.
const PARTS_AFTER_OVERFLOW: f64 = 8.0;

pub struct Portions {
    /// The solutions to come, the next ones last.
    left: Vec<Portion>,
    /// The largest share that is expected to fit the room.
    fitting_share: f64,
    /// Solutions up to this one have been listed already.
    after: Option<Board>,
    has_found: bool,
    backend: Backend,
    threads: usize,
    room: usize,
}

#[derive(Clone, Copy)]
struct Portion {
    puzzle: Puzzle,
    /// Its share of the whole puzzle, if all squares of a row had equally many solutions.
    share: f64,
}

impl Portions {
    /// The puzzle must have constraints, and there must be `room` for at least two halves in the first portion.
    pub fn new(puzzle: Puzzle, after: Option<Board>, backend: Backend, threads: usize, room: usize) -> Self {
        let left = vec![Portion { puzzle, share: 1.0 }];
        Self { left, fitting_share: 1.0, after, has_found: false, backend, threads, room }
    }

    /// The next portion, and the branch with all of its solutions. `run` does the tasks of an outline, and fails if one of
    /// them does.
    pub fn next(
        &mut self,
        mut run: impl FnMut(Outline) -> Result<(), Error>,
    ) -> Result<Option<(Gathered, Branch)>, Error> {
        while let Some(portion) = self.left.pop() {
            if portion.ends_before(self.after) {
                continue;
            }
            if let Some([first, rest]) = portion.cut_towards(self.fitting_share)? {
                self.left.extend([rest, first]);
                continue;
            }
            let haul = Arc::new(Haul::new(if self.has_found { self.room } else { self.room / FIRST_PART }));
            let outcome = run(gather::outline(&portion.puzzle, self.backend, self.threads, &haul));
            let Some(found) = haul.take() else {
                self.fitting_share = portion.share / PARTS_AFTER_OVERFLOW;
                self.left.push(portion);
                continue;
            };
            outcome?;
            let row = portion.first_choice().map_or(0, |(row, _)| row);
            let (gathered, whole) = Gathered::new(portion.puzzle.size(), found, row, self.after);
            self.has_found |= gathered.halves() > 0;
            let fitting = portion.share * FILL * self.room as f64 / gathered.halves() as f64;
            self.fitting_share = fitting.min(self.fitting_share.max(MOST_GROWTH * portion.share));
            return Ok(Some((gathered, whole)));
        }
        Ok(None)
    }
}

impl Portion {
    /// Whether its open squares show that the portion has no solution from `board` on.
    fn ends_before(&self, board: Option<Board>) -> bool {
        let open = self.puzzle.open_squares();
        let last_columns = open.rows().iter().map(|squares| squares.checked_ilog2());
        board.is_some_and(|board| last_columns.lt(board.columns().iter().map(|&column| Some(column.into()))))
    }

    /// The first row with several open squares, and their columns.
    fn first_choice(&self) -> Option<(usize, Vec<usize>)> {
        let open = self.puzzle.open_squares();
        let row = open.rows().iter().position(|squares| squares.count_ones() > 1)?;
        Some((row, bits::ones(open.rows()[row]).collect()))
    }

    /// Cuts the first row that has a choice, so that the first part has at most the `share`, or else a single square.
    /// `None` if the portion is small enough, or has no choice.
    fn cut_towards(&self, share: f64) -> Result<Option<[Self; 2]>, Error> {
        let parts = (self.share / share).ceil() as usize;
        let Some((row, columns)) = self.first_choice().filter(|_| parts > 1) else { return Ok(None) };
        let without = |closed: &[usize]| -> Result<_, Error> {
            let puzzle = closed.iter().try_fold(self.puzzle, |puzzle, &column| puzzle.with_block((row, column)))?;
            Ok(Self { puzzle, share: self.share * (columns.len() - closed.len()) as f64 / columns.len() as f64 })
        };
        let (first, rest) = columns.split_at((columns.len() / parts).max(1));
        Ok(Some([without(rest)?, without(first)?]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::list::unfold::Unfolding;
    use crate::{Cancel, Counter, Lister};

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
    fn all_gatherings_and_portions_of_any_size_give_the_list_of_the_search() {
        let (mut random, cancel, mut all_boards) = (fastrand::Rng::with_seed(26), Cancel::new(), 0);
        for backend in Backend::available().collect::<Vec<_>>().into_iter().cycle().take(120) {
            let puzzle = puzzle(&mut random);
            let expected: Vec<_> = Lister::new(puzzle).solutions().unwrap().collect();
            all_boards += expected.len();
            for gathering in gather::GATHERINGS {
                let haul = Arc::new(Haul::new(ROOM));
                gathering(&puzzle, backend, Arc::clone(&haul)).run_here(&cancel).unwrap();
                let gathered = Gathered::new(puzzle.size(), haul.take().unwrap(), 0, None);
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
                assert!(portion.0.halves() <= room);
                boards.extend(Unfolding::from(portion).flatten());
            }
            assert!(boards == expected[listed..], "{puzzle:?}");
        }
        assert!(all_boards > 50_000, "{all_boards}");
    }

    /// Holds most rows and columns to the colour that they have in one solution, which leaves few cells.
    fn coloured(size: usize, random: &mut fastrand::Rng) -> Puzzle {
        let solution = Lister::new(Puzzle::new(size).unwrap()).solutions().unwrap().next().unwrap();
        let mut puzzle = Puzzle::new(size).unwrap();
        for (row, column) in solution.columns().iter().map(|&column| usize::from(column)).enumerate() {
            let others = |line: usize| (0..size).filter(move |other| other % 2 != line % 2);
            let in_row = others(column).map(|other| (row, other));
            for square in in_row.chain(others(row).map(|other| (other, column))).filter(|_| row >= 7) {
                puzzle = puzzle.with_block(square).unwrap();
            }
            for other in (0..size).filter(|&other| other != column && random.u8(..16) == 0) {
                puzzle = puzzle.with_block((row, other)).unwrap();
            }
        }
        puzzle
    }

    #[test]
    fn both_engines_of_the_colour_split_gather_what_is_counted_where_queries_have_keys() {
        let (mut random, cancel) = (fastrand::Rng::with_seed(7), Cancel::new());
        for size in [21, 24] {
            let puzzle = coloured(size, &mut random);
            let [by_checkerboard, by_stars] = [gather::GATHERINGS[1], gather::GATHERINGS[2]].map(|gathering| {
                let haul = Arc::new(Haul::new(ROOM));
                gathering(&puzzle, Backend::best(), Arc::clone(&haul)).run_here(&cancel).unwrap();
                Vec::from_iter(Unfolding::from(Gathered::new(size, haul.take().unwrap(), 0, None)).flatten())
            });
            assert!(by_checkerboard == by_stars && by_stars.is_sorted_by(|one, other| one < other), "{puzzle:?}");
            assert!(by_stars.iter().all(|board| Board::new(board.columns()).is_ok()));
            assert_eq!(by_stars.len() as u128, Counter::new(puzzle).run().unwrap().solutions);
            assert!(by_stars.len() > 1000, "{}", by_stars.len());
        }
    }

    /// Each portion costs about a count. One for each square of the first two rows would be over a hundred here.
    #[test]
    fn portions_fill_much_of_their_room() {
        let (puzzle, room, cancel) = (Puzzle::new(13).unwrap().with_block((6, 6)).unwrap(), 5000, Cancel::new());
        let (mut portions, mut gatherings, mut halves) = (Portions::new(puzzle, None, Backend::best(), 1, room), 0, 0);
        let mut gather = |outline: Outline| {
            gatherings += 1;
            Ok(outline.run_here(&cancel)?)
        };
        while let Some((gathered, _)) = portions.next(&mut gather).unwrap() {
            halves += gathered.halves();
        }
        assert!(halves > 10 * room && gatherings < 3 * halves / room, "{halves} halves in {gatherings} gatherings");
    }
}
