//! How many placements a lattice holds, without listing them: means for the executors' models of time, and bounds
//! for their models of memory. Free to change.

use super::colour::Shade;
use super::lattice::{Lattice, Lines};
use super::phase::{Phase, Split};
use crate::puzzle::Squares;
use std::ops::Range;

/// The chance that two queens of a lattice share a diagonal, times n.
const CLASH: f64 = 3.0;

/// How much faster than that the room runs out as queens crowd. With [`CLASH`], it gives the mean number of placements
/// in a cell of an empty board. A test below compares the bounds that rest on both with exact counts.
const CROWDING: f64 = 7.5;

/// Lines that lie far apart hold more placements than the mean: at most the first number plus the second for each
/// queen, as a factor. These are envelopes of exact counts up to n=30 and 11 queens, made as in the test below.
const ROWS_ABOVE_MEAN: [f64; 2] = [1.1, 0.15];
const CELL_ABOVE_MEAN: [f64; 2] = [1.5, 0.35];

fn above_mean([base, per_queen]: [f64; 2], queens: usize) -> f64 {
    base + per_queen * queens as f64
}

/// Both lattices of one colour, with their queens in one phase.
pub struct ColourCensus {
    pub queries: Census,
    pub query_queens: usize,
    patterns: Census,
    pattern_queens: usize,
}

impl ColourCensus {
    pub fn new(split: &Split, phase: &Phase, shade: Shade) -> Self {
        let (colour, [query_queens, pattern_queens]) = (&split.colours[shade as usize], phase.queens[shade as usize]);
        let [queries, patterns] = [&colour.queries, &colour.patterns].map(|lattice| Census::new(&split.open, lattice));
        Self { queries, query_queens, patterns, pattern_queens }
    }

    /// The mean number of patterns in a cell.
    pub fn mean_patterns(&self) -> f64 {
        self.patterns.mean_in_cell(self.pattern_queens)
    }

    /// A bound on the patterns in any cell.
    pub fn most_patterns(&self) -> f64 {
        self.patterns.most_in_cell(self.pattern_queens)
    }

    /// The share of the patterns that survive one queen of a query. Forced queens attack no open square.
    pub fn survival(&self) -> f64 {
        let diagonals = (self.queries.size - (self.queries.forced + self.patterns.forced) as f64).max(1.0);
        let free_queens = self.pattern_queens.saturating_sub(self.patterns.forced) as f64;
        let one_way = (1.0 - 1.25 * free_queens / diagonals).max(0.2);
        one_way * one_way
    }
}

/// A lattice, told apart into the queens that the puzzle forces and the rest.
pub struct Census {
    size: f64,
    /// The squares that are the only open one of their row of the board.
    pub forced: usize,
    /// The other columns that have an open square.
    pub free_columns: f64,
    /// The share of open squares among the other rows and columns.
    density: f64,
    columns: usize,
    /// The open squares of each row, the most first.
    open_in_rows: Vec<usize>,
}

impl Census {
    fn new(open: &Squares, lattice: &Lattice) -> Self {
        let rows = (0..lattice.rows.len()).filter(|&row| lattice.allowed(row).len() > 0);
        let (forced, free): (Vec<_>, Vec<_>) = rows.partition(|&row| lattice.is_forced(open, row));
        let free_columns = Lines(free.iter().fold(0, |columns, &row| columns | lattice.allowed(row).0)).len();
        let squares: usize = free.iter().map(|&row| lattice.allowed(row).len()).sum();
        let mut open_in_rows: Vec<_> = free.iter().map(|&row| lattice.allowed(row).len()).collect();
        open_in_rows.sort_unstable_by(|one, other| other.cmp(one));
        Self {
            size: open.size().max(4) as f64,
            forced: forced.len(),
            free_columns: free_columns as f64,
            density: squares as f64 / (free.len() * free_columns).max(1) as f64,
            columns: lattice.columns.len(),
            open_in_rows,
        }
    }

    /// The mean number of placements of so many queens, the forced ones included, on given rows and columns.
    pub fn mean_in_cell(&self, queens: usize) -> f64 {
        let free = queens.saturating_sub(self.forced);
        (0..free).map(|placed| (placed + 1) as f64 * self.density * self.peace(placed)).product()
    }

    /// The mean number of placements on the first `rows` of the rows of so many `queens`, with any columns.
    pub fn mean_on_rows(&self, rows: usize, queens: usize) -> f64 {
        let ways = |placed: usize| (self.free_columns - placed as f64).max(1.0) * self.density * self.peace(placed);
        (0..self.free_among(rows, queens)).map(ways).product()
    }

    /// How many of the first `rows` of so many `queens` are expected to have a choice of squares.
    pub fn free_among(&self, rows: usize, queens: usize) -> usize {
        (rows * queens.saturating_sub(self.forced) + queens / 2) / queens.max(1)
    }

    /// A bound on the ways to go on from `rows.start` queens to `rows.end`, of so many `queens`, with any columns.
    pub fn most_on_rows(&self, rows: Range<usize>, queens: usize) -> f64 {
        // Constraints only take placements away from those of an empty board.
        let mean: f64 = rows.clone().map(|placed| (self.columns - placed) as f64 * self.peace(placed)).product();
        let free = self.open_in_rows.iter().take(rows.len().min(queens.saturating_sub(self.forced))).zip(0..);
        let ways = free.map(|(&open, placed)| (self.free_columns - f64::from(placed)).clamp(1.0, open as f64));
        (mean * above_mean(ROWS_ABOVE_MEAN, rows.end)).min(ways.product())
    }

    /// A bound on the placements of so many queens on any given rows and columns.
    fn most_in_cell(&self, queens: usize) -> f64 {
        let mean: f64 = (0..queens).map(|placed| (placed + 1) as f64 * self.peace(placed)).product();
        let free = queens.saturating_sub(self.forced);
        // By Brègman's theorem a row with r squares adds a factor of at most r!^(1/r), which is at most (r + 1) / 2.
        let rows = self.open_in_rows.iter().take(free).map(|&open| (open.min(free) + 1) as f64 / 2.0);
        (mean * above_mean(CELL_ABOVE_MEAN, queens))
            .min(rows.product())
            .min((1..=free).map(|factor| factor as f64).product())
    }

    /// The chance that a queen shares no diagonal with those already `placed`.
    fn peace(&self, placed: usize) -> f64 {
        let triples = (placed * placed.saturating_sub(1) * placed.saturating_sub(2)) as f64;
        let pairwise: f64 = (0..placed).map(|_| 1.0 - CLASH / self.size).product();
        pairwise / (1.0 + CROWDING * triples / (self.size * self.size * self.size))
    }
}

#[cfg(test)]
mod tests {
    use super::Census;
    use crate::Puzzle;
    use crate::engines::cells::colour::{Colour, Shade};
    use crate::engines::cells::lattice::Lines;
    use crate::engines::cells::placements::Placer;
    use crate::simd::Backend;
    use std::collections::HashMap;

    /// Climbs from random sets of rows to those with the most placements, which are the ones that lie far apart.
    #[test]
    fn the_bounds_hold_for_the_fullest_sets_of_rows_that_a_search_finds() {
        let (mut random, mut placer) = (fastrand::Rng::with_seed(4), Placer::new(Backend::best()));
        for (size, queens) in [(12, 4), (16, 5), (19, 6), (20, 8), (22, 3), (24, 7), (27, 5), (32, 4)] {
            let open = Puzzle::new(size).unwrap().open_squares();
            let lattice = Colour::new(&open, Shade::White).patterns;
            let census = Census::new(&open, &lattice);
            let mut rows: Vec<_> = (0..lattice.rows.len()).collect();
            let mut most = [0; 2];
            for _ in 0..30 {
                let mut tried = rows.clone();
                tried.swap(random.usize(..queens), random.usize(queens..rows.len()));
                let mut cells = HashMap::<u16, usize>::new();
                let taken: Lines = tried[..queens].iter().copied().collect();
                for placement in placer.fill(&lattice, taken, &[lattice.columns.all()]) {
                    *cells.entry(placement.free_columns.0).or_default() += 1;
                }
                let found = [cells.values().sum(), cells.values().copied().max().unwrap_or(0)];
                rows = if found[0] > most[0] { tried } else { rows };
                most = [0, 1].map(|kind| most[kind].max(found[kind]));
            }
            let bounds = [census.most_on_rows(0..queens, queens), census.most_in_cell(queens)];
            for (found, bound) in most.into_iter().zip(bounds) {
                assert!((bound / 3.0..=bound).contains(&(found as f64)), "n={size}, {queens}: {most:?} {bounds:?}");
            }
        }
    }
}
