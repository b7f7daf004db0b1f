//! Phases: the cells with k white queens on odd rows, less those that cannot hold a solution. **Frozen**.

use super::choices::{Choice, Choices, Symmetry};
use super::colour::{Colour, Queens, Shade};
use super::lattice::{Axis, Lines};
use crate::Puzzle;
use crate::puzzle::Squares;

/// A puzzle, split by colour.
pub struct Split {
    pub open: Squares,
    pub symmetry: Symmetry,
    /// By [`Shade`].
    pub colours: [Colour; 2],
    pub phases: Vec<Phase>,
}

impl Split {
    /// `choices` gives the sets for each k, as the engine uses the symmetry.
    pub fn new(puzzle: &Puzzle, choices: impl Fn(Symmetry, usize) -> Choices) -> Self {
        let (open, symmetry) = (puzzle.open_squares(), Symmetry::of(puzzle));
        let colours = Shade::BOTH.map(|shade| Colour::new(&open, shade));
        let phase = |k| Phase::new(&open, &colours, k, || choices(symmetry, k));
        let phases = (0..=symmetry.last_k(open.size())).filter_map(phase).collect();
        Self { open, symmetry, colours, phases }
    }

    /// The index of the phase that has this set A.
    pub fn phase_of(&self, a: Lines) -> usize {
        self.phases.partition_point(|phase| phase.queens[Shade::White as usize].in_query < a.len())
    }
}

pub struct Phase {
    pub choices: Choices,
    /// By [`Shade`].
    pub queens: [Queens; 2],
    /// The colour with more queens; black, if they have equally many.
    pub crowded: Shade,
    least_spread: usize,
    pub size: usize,
}

/// The [`Axis::spread`] of the crowded colour's lines, over some sets.
#[derive(Clone, Copy)]
pub struct Spread {
    widest: usize,
    pub sum: usize,
    pub sets: usize,
}

impl Phase {
    /// `None` if no solution can have this k.
    fn new(open: &Squares, colours: &[Colour; 2], k: usize, choices: impl FnOnce() -> Choices) -> Option<Self> {
        let (size, queens) = (open.size(), colours.each_ref().map(|colour| colour.queens(k)));
        let [white, black] = queens.map(Queens::total);
        let crowded = if white > black { Shade::White } else { Shade::Black };
        let least_spread = colours[crowded as usize].least_spread(white.max(black))?;

        let (mut choices, transposed) = (choices(), open.transposed());
        let (odd, even) = (Axis::odd(size), Axis::even(size));
        keep_possible(&mut choices.a, odd, open);
        keep_possible(&mut choices.b, even, open);
        keep_possible(std::slice::from_mut(&mut choices.c), odd, &transposed);
        keep_possible(&mut choices.d, even, &transposed);

        let phase = Self { choices, queens, crowded, least_spread, size };
        let Choices { a, b, c, d } = &phase.choices;
        let all = [(odd, &a.concat()), (even, &b.concat()), (odd, c), (even, &d.concat())];
        let spreads = all.map(|(axis, sets)| phase.spread(axis, sets));
        (spreads.iter().all(|spread| spread.sets > 0) && phase.has_room(spreads)).then_some(phase)
    }

    /// The queens of one colour.
    pub fn queens_of(&self, shade: Shade) -> usize {
        self.queens[shade as usize].total()
    }

    pub fn spread(&self, axis: Axis, choices: &[Choice]) -> Spread {
        let all = axis.spread(axis.all());
        let spreads = choices.iter().map(|choice| axis.spread(choice.lines));
        let spreads = spreads.map(|white| if self.crowded == Shade::White { white } else { all - white });
        let (widest, sum) = spreads.fold((0, 0), |(widest, sum), spread| (spread.max(widest), sum + spread));
        Spread { widest, sum, sets: choices.len() }
    }

    /// Whether any cell made of these four lists can hold the crowded colour.
    pub fn has_room(&self, spreads: [Spread; 4]) -> bool {
        spreads.iter().map(|spread| spread.widest).sum::<usize>() >= self.least_spread
    }
}

/// Drops the sets that ask for a white queen in a row with no open white square, or likewise for black.
fn keep_possible(lists: &mut [Vec<Choice>], axis: Axis, open: &Squares) {
    let with_colour = |parity: usize| -> Lines {
        let has_square =
            |row: usize| (0..open.size()).any(|column| (row + column) % 2 == parity && open.contains(row, column));
        (0..axis.len()).filter(|&line| has_square(axis.on_board(line))).collect()
    };
    let (white, black) = (with_colour(0), with_colour(1));
    for list in lists {
        list.retain(|choice| choice.lines.0 & !white.0 == 0 && axis.complement(choice.lines).0 & !black.0 == 0);
    }
}
