//! The placements of one colour in some cells, as halves of solutions.
//!
//! Cells that differ only in C share one search, over all of their columns. That search shares the first queens among
//! the cells, and each placement that it finds is filed by the columns that it took.

use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::colour::Colour;
use crate::engines::cells::lattice::{Axis, Lattice, Lines, MAX_SIDE};
use crate::engines::cells::phase::Split;
use crate::engines::cells::placements::{Placement, Placer, RowToFill};
use crate::engines::gather::Half;
use crate::engines::stars::tasks::Cells;
use crate::run::Cancelled;
use crate::simd::Backend;
use std::mem::take;

/// A search over many columns takes about as long as the searches of this many single cells.
const FEWEST_TO_SHARE: usize = 8;

/// The most placements that a level of a shared search may be expected to have, which bounds the memory.
const MOST_IN_SEARCH: f64 = (1 << 20) as f64;

/// The most patterns that a search starts from.
const PATTERNS_AT_ONCE: usize = 256;

/// In [`HalfLister::cell_of`], columns that belong to no cell of the search.
const NO_CELL: u16 = u16::MAX;

/// Is told now and then how many more halves have been listed, and may stop the search.
pub type OnListed<'a> = dyn Fn(usize) -> Result<(), Cancelled> + 'a;

/// Lists the placements of one colour in the cells of one task.
pub struct HalfLister<'a> {
    colour: &'a Colour,
    cells: &'a Cells<'a>,
    placer: Placer,
    /// How many patterns a shared search may start from.
    most_shared: usize,
    /// The seed of the last search, which the next often has too, and its patterns.
    seed: Option<usize>,
    patterns: Vec<(Placement, Half)>,
    coding: Coding,
    /// For the columns that a query takes, the place of its cell in the search.
    cell_of: Vec<u16>,
    halves: Vec<Vec<Half>>,
}

impl<'a> HalfLister<'a> {
    pub fn new(split: &Split, colour: &'a Colour, cells: &'a Cells, backend: Backend) -> Self {
        let ColourCensus { queries, query_queens, .. } =
            ColourCensus::new(split, &split.phases[cells.phase], colour.shade);
        let widest = (0..=query_queens).map(|rows| queries.most_on_rows(0..rows, query_queens)).fold(1.0, f64::max);
        Self {
            colour,
            cells,
            placer: Placer::new(backend),
            most_shared: ((MOST_IN_SEARCH / widest) as usize).min(PATTERNS_AT_ONCE),
            seed: None,
            patterns: vec![],
            coding: Coding::new(&colour.queries),
            cell_of: vec![NO_CELL; 1 << colour.queries.columns.len()],
            halves: vec![],
        }
    }

    /// How many of so many `cells` should share a search.
    pub fn at_once(&self, cells: usize) -> usize {
        if cells >= FEWEST_TO_SHARE && self.most_shared > 0 { cells } else { 1 }
    }

    /// The halves for each of some sets C, with one set of query rows and one seed. All are given by their indices.
    pub fn list(
        &mut self,
        set: usize,
        seed: usize,
        sets_c: &[usize],
        on_listed: &OnListed,
    ) -> Result<&mut [Vec<Half>], Cancelled> {
        if self.seed.replace(seed) != Some(seed) {
            self.list_patterns(seed);
        }
        let (colour @ Colour { shade, queries: lattice, .. }, cells) = (self.colour, self.cells);
        let rows = colour.takes(lattice.rows, cells.rows.of_queries(*shade)[set].lines);
        let all_columns = sets_c.iter().map(|&c| colour.takes(lattice.columns, cells.c[c].lines));
        let free_columns = Lines(all_columns.clone().fold(0, |union, columns| union | columns.0));
        all_columns.clone().zip(0..).for_each(|(columns, cell)| self.cell_of[usize::from(columns.0)] = cell);
        self.halves.resize_with(self.halves.len().max(sets_c.len()), Vec::new);
        let (halves, mut listed) = (&mut self.halves[..sets_c.len()], 0);
        halves.iter_mut().for_each(Vec::clear);

        let steps = steps(lattice, rows);
        for patterns in self.patterns.chunks(if sets_c.len() > 1 { self.most_shared } else { PATTERNS_AT_ONCE }) {
            let starts = patterns.iter().zip(0..u16::MAX).map(|(&(it, _), tag)| Placement { free_columns, tag, ..it });
            self.placer.extend(lattice, steps.iter().copied(), starts);
            for both in self.placer.placements() {
                let cell = self.cell_of[usize::from(free_columns.0 ^ both.free_columns.0)];
                if let Some(halves) = halves.get_mut(usize::from(cell)) {
                    halves.push(patterns[usize::from(both.tag)].1);
                    halves.last_mut().into_iter().for_each(|half| self.coding.decode(&steps, both.code, half));
                    listed += 1;
                }
            }
            on_listed(take(&mut listed))?;
        }
        all_columns.for_each(|columns| self.cell_of[usize::from(columns.0)] = NO_CELL);
        Ok(halves)
    }

    fn list_patterns(&mut self, seed: usize) {
        let colour @ Colour { shade, patterns: lattice, .. } = self.colour;
        let steps = steps(lattice, colour.takes(lattice.rows, self.cells.rows.of_patterns(*shade)[seed].lines));
        self.placer.place(lattice, steps.iter().copied(), colour.takes(lattice.columns, self.cells.d.lines));
        let coding = Coding::new(lattice);
        let with_half = |pattern: Placement| {
            let mut half = Half::default();
            coding.decode(&steps, pattern.code, &mut half);
            (pattern, half)
        };
        self.patterns = self.placer.placements().map(with_half).collect();
    }
}

/// The steps that fill `rows`, the narrowest first. They give a code with four bits for each row of the lattice.
fn steps(lattice: &Lattice, rows: Lines) -> Vec<RowToFill> {
    let step = |row| RowToFill { row, allowed: lattice.allowed(row), digit: 1 << (4 * row) };
    let mut steps: Vec<_> = lattice.placing_order(rows).into_iter().map(step).collect();
    steps.sort_by_key(|step| step.allowed.len());
    steps
}

/// What the codes of [`steps`] stand for on the board.
struct Coding {
    rows: Axis,
    /// For each row of the lattice and each value of its four bits, the column.
    columns: [[u8; MAX_SIDE]; MAX_SIDE],
}

impl Coding {
    fn new(lattice: &Lattice) -> Self {
        let mut columns = [[0; _]; _];
        for (row, columns) in columns.iter_mut().enumerate() {
            // A column is below 32.
            let allowed = lattice.allowed(row).iter().map(|column| lattice.columns.on_board(column) as u8);
            columns.iter_mut().zip(allowed).for_each(|(place, column)| *place = column);
        }
        Self { rows: lattice.rows, columns }
    }

    fn decode(&self, steps: &[RowToFill], code: u64, half: &mut Half) {
        for &RowToFill { row, .. } in steps {
            half[self.rows.on_board(row)] = self.columns[row][(code >> (4 * row) & 15) as usize];
        }
    }
}
