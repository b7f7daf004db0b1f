//! How many placements a lattice holds, without listing them: means for the executors' models of time, and bounds
//! for their models of memory. Free to change.

use super::colour::Shade;
use super::lattice::{Lattice, Lines};
use super::phase::{Phase, Split};
use crate::puzzle::Squares;
use std::cmp::Reverse;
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
        let (colour, queens) = (&split.colours[shade as usize], phase.queens[shade as usize]);
        let (query_queens, pattern_queens) = (queens.in_query, queens.in_pattern);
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

    /// A bound on the partial patterns of any cell, while they are listed.
    pub fn widest_search(&self) -> f64 {
        self.patterns.widest_in_cell(self.pattern_queens)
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
    /// The open squares of each row that is not forced: first the rows that every cell has, then the fullest.
    open_in_rows: Vec<usize>,
    /// The open squares that those rows have in each column, the most first.
    open_in_columns: Vec<usize>,
    /// For each row with an open square, in the order of placing, whether it is forced.
    is_forced: Vec<bool>,
}

impl Census {
    fn new(open: &Squares, lattice: &Lattice) -> Self {
        let rows: Lines = (0..lattice.rows.len()).filter(|&row| lattice.allowed(row).len() > 0).collect();
        let (forced, mut free): (Vec<_>, Vec<_>) = rows.iter().partition(|&row| lattice.is_forced(open, row));
        let free_columns = Lines(free.iter().fold(0, |columns, &row| columns | lattice.allowed(row).0)).len();
        let squares: usize = free.iter().map(|&row| lattice.allowed(row).len()).sum();
        // A row with no open square of the other colour has a queen of this one in every cell.
        let is_optional =
            |row| open.rows()[lattice.rows.on_board(row)].count_ones() as usize > lattice.allowed(row).len();
        free.sort_unstable_by_key(|&row| (is_optional(row), Reverse(lattice.allowed(row).len())));
        let in_column = |column| free.iter().filter(|&&row| lattice.allowed(row).contains(column)).count();
        let mut open_in_columns: Vec<_> = (0..lattice.columns.len()).map(in_column).collect();
        open_in_columns.sort_unstable_by_key(|&open| Reverse(open));
        Self {
            size: open.size().max(4) as f64,
            forced: forced.len(),
            free_columns: free_columns as f64,
            density: squares as f64 / (free.len() * free_columns).max(1) as f64,
            open_in_rows: free.iter().map(|&row| lattice.allowed(row).len()).collect(),
            open_in_columns,
            is_forced: lattice.placing_order(rows).into_iter().map(|row| forced.contains(&row)).collect(),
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

    /// The most forced queens among the first `rows` of so many `queens`, as when the others take the last free rows.
    pub fn most_forced_among(&self, rows: usize, queens: usize) -> usize {
        let mut unused_rows = 0..self.is_forced.len().saturating_sub(queens);
        let taken = self.is_forced.iter().filter(|&&is_forced| is_forced || unused_rows.next().is_none());
        taken.take(rows).filter(|&&is_forced| is_forced).count()
    }

    /// A bound on the ways to go on from `rows.start` queens to `rows.end`, of so many `queens`, with any columns: the
    /// mean for the rows with the most open squares, times the envelope.
    pub fn most_on_rows(&self, rows: Range<usize>, queens: usize) -> f64 {
        // Any of the first rows may be forced, so this many free queens at least stand before the range.
        let before = rows.start.saturating_sub(self.forced);
        let free = rows.len().min(queens.saturating_sub(self.forced + before));
        let ways = |(&open, placed): (&usize, usize)| {
            (self.free_columns - placed as f64).max(1.0) * open as f64 / self.free_columns * self.peace(placed)
        };
        let mean: f64 = self.fullest_rows(queens).iter().zip(before..before + free).map(ways).product();
        mean.max(1.0) * above_mean(ROWS_ABOVE_MEAN, rows.end)
    }

    /// A bound on the placements of so many queens on any given rows and columns.
    fn most_in_cell(&self, queens: usize) -> f64 {
        self.levels_in_cell(queens).last().unwrap_or(1.0).max(1.0)
            * above_mean(CELL_ABOVE_MEAN, queens.saturating_sub(self.forced))
    }

    /// The same for the widest level of the search that lists them. Among few open squares, most ways die out late.
    fn widest_in_cell(&self, queens: usize) -> f64 {
        let levels =
            self.levels_in_cell(queens).zip(1..).map(|(level, placed)| level * above_mean(ROWS_ABOVE_MEAN, placed));
        levels.fold(self.most_in_cell(queens), f64::max)
    }

    /// The mean number of placements after each free queen, on the rows and the columns with the most open squares.
    fn levels_in_cell(&self, queens: usize) -> impl Iterator<Item = f64> {
        let (free, squares) = (queens.saturating_sub(self.forced), self.open_in_rows.iter().sum::<usize>() as f64);
        let fullest = self.fullest_rows(queens).into_iter().zip(&self.open_in_columns).zip(0..free);
        fullest.scan(1.0, move |level, ((row, &column), placed)| {
            let density = ((row * column) as f64 / squares).min(1.0);
            *level *= (free - placed) as f64 * density * self.peace(placed);
            Some(*level)
        })
    }

    /// The open squares of the free rows in the fullest set for so many queens, the most first.
    fn fullest_rows(&self, queens: usize) -> Vec<usize> {
        let mut rows: Vec<_> = self.open_in_rows.iter().copied().take(queens.saturating_sub(self.forced)).collect();
        rows.sort_unstable_by_key(|&open| Reverse(open));
        rows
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
