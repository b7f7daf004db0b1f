//! The two colours of a board. Each is a pair of lattices whose queens meet only on diagonals.
//!
//! **Frozen**, as it decides which tasks exist: a phase or a task is dropped if its lines are closer together than
//! [`Colour::least_spread`].

use super::lattice::{Axis, Lattice, Lines};
use super::placements::Placer;
use crate::puzzle::Squares;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shade {
    /// Row plus column is even. Queries on (A, C), patterns on (B, D).
    White,
    /// Row plus column is odd. Queries on the complements of (B, C), patterns on those of (A, D).
    Black,
}

impl Shade {
    pub const BOTH: [Self; 2] = [Self::White, Self::Black];

    pub fn other(self) -> Self {
        if self == Self::White { Self::Black } else { Self::White }
    }

    /// Turns what belongs to A and to B into what belongs to the query rows and to the pattern rows, or back.
    pub fn orient<T>(self, first: T, second: T) -> (T, T) {
        if self == Self::White { (first, second) } else { (second, first) }
    }
}

/// How many queens a colour has on each of its lattices.
#[derive(Clone, Copy)]
pub struct Queens {
    pub in_query: usize,
    pub in_pattern: usize,
}

impl Queens {
    pub fn total(self) -> usize {
        self.in_query + self.in_pattern
    }
}

pub struct Colour {
    pub shade: Shade,
    /// The lattice on the odd columns.
    pub queries: Lattice,
    /// The lattice on the even columns.
    pub patterns: Lattice,
    size: usize,
}

impl Colour {
    pub fn new(open: &Squares, shade: Shade) -> Self {
        let size = open.size();
        let (odd, even) = (Axis::odd(size), Axis::even(size));
        let (query_rows, pattern_rows) = shade.orient(odd, even);
        Self {
            shade,
            queries: Lattice::new(open, query_rows, odd),
            patterns: Lattice::new(open, pattern_rows, even),
            size,
        }
    }

    /// The lines of `axis` that this colour takes when white takes `white`.
    pub fn takes(&self, axis: Axis, white: Lines) -> Lines {
        if self.shade == Shade::White { white } else { axis.complement(white) }
    }

    /// The queens of this colour, when white has `k` on odd rows.
    pub fn queens(&self, k: usize) -> Queens {
        match self.shade {
            Shade::White => Queens { in_query: k, in_pattern: k + self.size % 2 },
            Shade::Black => Queens { in_query: self.size / 2 - k, in_pattern: self.size / 2 - k },
        }
    }

    /// The least total [`Axis::spread`] of the rows and columns of this many queens, if they fit at all.
    ///
    /// Measured from the middle, (r + c)² + (r − c)² = 2r² + 2c². Queens need distinct diagonals, so the left side
    /// has a minimum, and rows and columns that huddle closer than that hold no placement.
    pub fn least_spread(&self, queens: usize) -> Option<usize> {
        let parity = usize::from(self.shade == Shade::Black);
        let innermost = |parity: usize| {
            let offsets = (parity..self.size).step_by(2).flat_map(|offset| vec![offset; 1 + usize::from(offset > 0)]);
            let squares: Vec<_> = offsets.take(queens).map(|offset| offset * offset).collect();
            (squares.len() == queens).then(|| squares.iter().sum::<usize>())
        };
        Some(2 * (innermost(parity)? + innermost((parity + self.size + 1) % 2)?))
    }

    /// The solutions in one cell. The colour with fewer queens goes first, since often it has no placement at all.
    pub fn count_both(colours: [&Self; 2], placer: &mut Placer, cell: [Lines; 4]) -> u128 {
        let [one, other] = colours;
        let queens = |colour: &Self| colour.queens(cell[0].len()).in_query;
        let [light, crowded] = if queens(one) <= queens(other) { [one, other] } else { [other, one] };
        match light.count_cell(placer, cell) {
            0 => 0,
            count => count * crowded.count_cell(placer, cell),
        }
    }

    /// The placements of this colour in one cell, by testing every pair. This is the definition that the kernels
    /// reproduce, and what counts a cell that is too large for their tables.
    pub fn count_cell(&self, placer: &mut Placer, [a, b, c, d]: [Lines; 4]) -> u128 {
        let (query_rows, pattern_rows) = self.shade.orient(a, b);
        let mut place = |lattice: &Lattice, rows, columns| -> Vec<_> {
            placer.fill(lattice, self.takes(lattice.rows, rows), &[self.takes(lattice.columns, columns)]).collect()
        };
        let (queries, patterns) = (place(&self.queries, query_rows, c), place(&self.patterns, pattern_rows, d));
        queries.iter().map(|query| patterns.iter().filter(|it| it.is_compatible_with(query)).count() as u128).sum()
    }
}
