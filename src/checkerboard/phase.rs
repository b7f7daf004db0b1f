//! A phase: the cells with k white queens on odd rows, cut into blocks, and what counting them takes.
//!
//! The blocks define the tasks and the costs define the shards, so both are part of the checkpoint format.

use super::colour::{Colour, Shade};
use super::kernel::{Kernel, Method};
use super::lattice::{Axis, Lines};
use super::symmetry::{Choice, Choices, Symmetry};
use super::table::{LANES, Row};
use crate::run::Memory;
use crate::squares::Squares;

/// The sets in a block of the crowded colour's query rows. They share the cost of sieving its patterns.
const QUERY_BLOCK: usize = 32;

/// The sets in a block of its pattern rows. Smaller, so that the tables of a task take less memory.
const PATTERN_BLOCK: usize = 16;

/// The [`Axis::spread`] of some sets.
#[derive(Clone, Copy)]
pub struct Spread {
    widest: usize,
    mean: f64,
}

pub struct Phase {
    pub choices: Choices,
    /// The colour with more queens; black, if they have equally many.
    pub crowded: Shade,
    /// For white and for black.
    pub methods: [Method; 2],
    /// For white and for black, the placements expected in a cell of the query and of the pattern lattice.
    placements: [[f64; 2]; 2],
    pub query_queens: [usize; 2],
    crowded_queens: usize,
    least_spread: usize,
    size: usize,
}

impl Phase {
    /// `None` if no solution can have this k.
    pub fn new(open: &Squares, symmetry: Symmetry, colours: &[Colour; 2], k: usize) -> Option<Self> {
        let size = open.size();
        let queens = colours.each_ref().map(|colour| colour.queens(k));
        let totals = queens.map(|[queries, patterns]| queries + patterns);
        let crowded = if totals[0] > totals[1] { Shade::White } else { Shade::Black };
        let crowded_queens = totals[crowded as usize];
        let least_spread = colours[crowded as usize].least_spread(crowded_queens)?;

        let mut choices = symmetry.choices(size, k);
        let (odd, even, transposed) = (Axis::odd(size), Axis::even(size), open.transposed());
        keep_possible(&mut choices.a, odd, open);
        keep_possible(&mut choices.b[0], even, open);
        keep_possible(&mut choices.c, odd, &transposed);
        keep_possible(&mut choices.d[0], even, &transposed);

        let phase = Self {
            choices,
            crowded,
            methods: [0, 1].map(|shade| Method::choose(size, totals[shade], queens[shade][0])),
            placements: [0, 1].map(|shade| {
                let (colour, [queries, patterns]) = (&colours[shade], queens[shade]);
                [colour.queries.expected_placements(queries), colour.patterns.expected_placements(patterns)]
            }),
            query_queens: queens.map(|[queries, _]| queries),
            crowded_queens,
            least_spread,
            size,
        };
        let Choices { a, b, c, d } = &phase.choices;
        let spreads = [(odd, a), (even, &b.concat()), (odd, c), (even, &d.concat())];
        (phase.cells() > 0.0 && phase.has_room(spreads.map(|(axis, sets)| phase.spread(axis, sets)))).then_some(phase)
    }

    /// The sizes of the blocks of A and of B in a task.
    pub fn block_sizes(&self) -> (usize, usize) {
        self.crowded.orient(QUERY_BLOCK, PATTERN_BLOCK)
    }

    /// The sets A, and the sets B, whose queries a group of tasks shares. Small boards can afford them all.
    pub fn group_span(&self) -> usize {
        if self.size <= 20 { 8 * QUERY_BLOCK } else { QUERY_BLOCK }
    }

    /// The spreads of the crowded colour's lines over some choices.
    pub fn spread(&self, axis: Axis, choices: &[Choice]) -> Spread {
        let all = axis.spread(axis.all());
        let spreads = choices.iter().map(|choice| axis.spread(choice.lines));
        let spreads = spreads.map(|white| if self.crowded == Shade::White { white } else { all - white });
        let (widest, sum) = spreads.fold((0, 0), |(widest, sum), spread| (spread.max(widest), sum + spread));
        Spread { widest, mean: sum as f64 / choices.len().max(1) as f64 }
    }

    /// Whether any cell made of these four lists can hold the crowded colour.
    pub fn has_room(&self, spreads: [Spread; 4]) -> bool {
        spreads.iter().map(|spread| spread.widest).sum::<usize>() >= self.least_spread
    }

    /// Whether a colour has no queens on its query lattice. That leaves a single cell, on the tiniest boards.
    pub fn lacks_queries(&self) -> bool {
        self.query_queens.contains(&0)
    }

    /// The time that an average cell is expected to take, in nanoseconds: it grows with its four lists.
    pub fn cell_cost(&self) -> f64 {
        0.3 + 0.034 * self.placements.as_flattened().iter().sum::<f64>()
    }

    /// The time of one A and one B of a task, with so many C, in nanoseconds. The model is fitted to n = 20 to 23.
    pub fn table_cost(&self, rows: f64, spreads: [Spread; 4]) -> f64 {
        // Lines far from the middle leave more patterns alive and more pairs, the more so the fewer there are.
        let average = (2 * self.crowded_queens * (self.size * self.size).saturating_sub(1)) as f64 / 3.0;
        let width = (1.0 + spreads.iter().map(|spread| spread.mean).sum::<f64>()) / (1.0 + average);
        let is_very_crowded = 5 * self.crowded_queens > 3 * self.size;
        let effect = width * width * if is_very_crowded { 0.8 * width * width * width } else { 1.0 };
        (0.7 * rows + 0.3 * self.choices.c.len() as f64) * LANES as f64 * self.cell_cost() * effect
    }

    /// The number of cells, before symmetry.
    pub fn cells(&self) -> f64 {
        let Choices { a, b, c, d } = &self.choices;
        let len = |lists: &[Vec<Choice>]| lists.iter().map(Vec::len).sum::<usize>();
        [a.len(), len(b), c.len(), len(d).next_multiple_of(LANES)].iter().map(|&len| len as f64).product()
    }

    /// The most rows in the tables of one task.
    pub fn stored_rows(&self) -> usize {
        QUERY_BLOCK * PATTERN_BLOCK * self.choices.c.len()
    }

    /// An upper estimate. The factors cover rows whose lists are longer than average, and the allocator's slack.
    pub fn memory(&self) -> Memory {
        let cells = self.choices.c.len() as f64;
        let (mut per_group, mut longest_list, mut patterns) = (0.0, 0.0f64, 0.0f64);
        for shade in 0..2 {
            let (method, [queries, pattern_cell]) = (self.methods[shade], self.placements[shade]);
            let loads = (self.query_queens[shade] - method.depth).div_ceil(2);
            let list = 1.5 * cells * queries * (2 * loads + 2) as f64;
            per_group += list * self.group_span() as f64;
            longest_list = longest_list.max(list);
            // Each queen of a key makes some three times as many copies of a pattern, in slices a third full.
            let copies = match method.kernel {
                Kernel::Dense => 2 * 3 * 4usize.pow(method.depth as u32),
                Kernel::Sparse => 4 * PATTERN_BLOCK,
            };
            patterns = patterns.max(pattern_cell * (LANES * (12 * copies + 400)) as f64);
        }
        let tables = (self.stored_rows() * size_of::<Row>()) as f64;
        Memory { per_group: per_group as u64, per_thread: (1.25 * tables + 3.0 * longest_list + patterns) as u64 }
    }
}

/// Drops the sets that ask for a white queen in a row with no open white square, or likewise for black.
fn keep_possible(choices: &mut Vec<Choice>, axis: Axis, open: &Squares) {
    let with_colour = |parity: usize| -> Lines {
        let has_square =
            |row: usize| (0..open.size()).any(|column| (row + column) % 2 == parity && open.contains(row, column));
        (0..axis.len()).filter(|&line| has_square(axis.on_board(line))).collect()
    };
    let (white, black) = (with_colour(0), with_colour(1));
    choices.retain(|choice| choice.lines.0 & !white.0 == 0 && axis.complement(choice.lines).0 & !black.0 == 0);
}
