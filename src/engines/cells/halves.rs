//! The solutions in some cells, as products: each placement of one colour makes a solution with each of the other.
//!
//! Cells that differ only in C share one search, over all of their columns. That search shares the first queens among
//! the cells, and each placement that it finds is filed by the columns that it took.

use super::census::ColourCensus;
use super::colour::{Colour, Shade};
use super::lattice::{Axis, Lattice, Lines, MAX_SIDE};
use super::phase::{Phase, Split};
use super::placements::{Placement, Placer, RowToFill};
use crate::engines::gather::{Half, Haul, Products};
use crate::run::{Cancel, Cancelled};
use crate::simd::Backend;
use std::mem::take;

/// Listing the live cells makes a task take about so many times as long as in a count.
pub const SLOWDOWN: f64 = 4.0;

/// A search over many columns takes about as long as the searches of this many single cells.
const FEWEST_TO_SHARE: usize = 8;

/// The most placements that a level of a shared search may be expected to have, which bounds the memory.
const MOST_IN_SEARCH: f64 = (1 << 20) as f64;

/// The most patterns that a search starts from.
const PATTERNS_AT_ONCE: usize = 256;

/// In [`HalfLister::cell_of`], columns that belong to no cell of the search.
const NO_CELL: u16 = u16::MAX;

/// Is told now and then how many more halves have been listed, and may stop the search.
type OnListed<'a> = dyn FnMut(usize) -> Result<(), Cancelled> + 'a;

/// Cells that differ only in C.
#[derive(Clone, Copy)]
pub struct CellsOverC<'a> {
    pub a: Lines,
    pub b: Lines,
    pub sets_c: &'a [Lines],
    pub d: Lines,
}

/// Puts the solutions of cells of one phase in a haul.
pub struct CellLister<'a> {
    light: HalfLister<'a>,
    crowded: HalfLister<'a>,
    found: Products,
    /// The halves that have been listed, but not yet announced.
    unannounced: usize,
    haul: &'a Haul,
}

impl<'a> CellLister<'a> {
    pub fn new(split: &'a Split, phase: &Phase, backend: Backend, haul: &'a Haul) -> Self {
        let [light, crowded] =
            [phase.crowded.other(), phase.crowded].map(|it| HalfLister::new(split, phase, it, backend));
        Self { light, crowded, found: Products::default(), unannounced: 0, haul }
    }

    pub fn list(&mut self, cells: CellsOverC, cancel: &Cancel) -> Result<(), Cancelled> {
        let Self { light, crowded, found, unannounced, haul } = self;
        let mut on_listed = |halves| {
            *unannounced += halves;
            if *unannounced >= Haul::AT_ONCE {
                haul.announce(take(unannounced))?;
            }
            cancel.check()
        };
        let is_shared = cells.sets_c.len() >= FEWEST_TO_SHARE && light.most_shared.min(crowded.most_shared) > 0;
        for sets_c in cells.sets_c.chunks(if is_shared { cells.sets_c.len() } else { 1 }) {
            let firsts = light.list(CellsOverC { sets_c, ..cells }, &mut on_listed)?;
            if firsts.iter().any(|halves| !halves.is_empty()) {
                let seconds = crowded.list(CellsOverC { sets_c, ..cells }, &mut on_listed)?;
                for (firsts, seconds) in firsts.iter_mut().zip(seconds) {
                    found.add(firsts, seconds);
                    if found.halves.len() >= Haul::AT_ONCE {
                        haul.add(found)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Cancelled> {
        self.haul.announce(self.unannounced)?;
        self.haul.add(&mut self.found)
    }
}

/// Lists the placements of one colour.
struct HalfLister<'a> {
    colour: &'a Colour,
    placer: Placer,
    /// How many patterns a shared search may start from.
    most_shared: usize,
    /// The pattern rows and the D of the last search, which the next often has too, and their patterns.
    seed: Option<[Lines; 2]>,
    patterns: Vec<(Placement, Half)>,
    query_coding: Coding,
    pattern_coding: Coding,
    /// For the columns that a query takes, the place of its cell in the search.
    cell_of: Vec<u16>,
    halves: Vec<Vec<Half>>,
}

impl<'a> HalfLister<'a> {
    fn new(split: &'a Split, phase: &Phase, shade: Shade, backend: Backend) -> Self {
        let (colour, ColourCensus { queries, query_queens, .. }) =
            (&split.colours[shade as usize], ColourCensus::new(split, phase, shade));
        let widest = (0..=query_queens).map(|rows| queries.most_on_rows(0..rows, query_queens)).fold(1.0, f64::max);
        Self {
            colour,
            placer: Placer::new(backend),
            most_shared: ((MOST_IN_SEARCH / widest) as usize).min(PATTERNS_AT_ONCE),
            seed: None,
            patterns: vec![],
            query_coding: Coding::new(&colour.queries),
            pattern_coding: Coding::new(&colour.patterns),
            cell_of: vec![NO_CELL; 1 << colour.queries.columns.len()],
            halves: vec![],
        }
    }

    /// The halves of each of some cells.
    fn list(&mut self, cells: CellsOverC, on_listed: &mut OnListed) -> Result<&mut [Vec<Half>], Cancelled> {
        let colour @ Colour { shade, queries: lattice, .. } = self.colour;
        let (query_rows, pattern_rows) = shade.orient(cells.a, cells.b);
        if self.seed.replace([pattern_rows, cells.d]) != Some([pattern_rows, cells.d]) {
            self.list_patterns(pattern_rows, cells.d);
        }
        let all_columns = cells.sets_c.iter().map(|&c| colour.takes(lattice.columns, c));
        let free_columns = Lines(all_columns.clone().fold(0, |union, columns| union | columns.0));
        all_columns.clone().zip(0..).for_each(|(columns, cell)| self.cell_of[usize::from(columns.0)] = cell);
        self.halves.resize_with(self.halves.len().max(cells.sets_c.len()), Vec::new);
        let (halves, mut listed) = (&mut self.halves[..cells.sets_c.len()], 0);
        halves.iter_mut().for_each(Vec::clear);

        let steps = steps(lattice, colour.takes(lattice.rows, query_rows));
        for patterns in self.patterns.chunks(if halves.len() > 1 { self.most_shared } else { PATTERNS_AT_ONCE }) {
            let starts = patterns.iter().zip(0..u16::MAX).map(|(&(it, _), tag)| Placement { free_columns, tag, ..it });
            self.placer.extend(lattice, steps.iter().copied(), starts);
            for both in self.placer.placements() {
                let cell = self.cell_of[usize::from(free_columns.0 ^ both.free_columns.0)];
                if let Some(halves) = halves.get_mut(usize::from(cell)) {
                    halves.push(patterns[usize::from(both.tag)].1);
                    halves.last_mut().into_iter().for_each(|half| self.query_coding.decode(&steps, both.code, half));
                    listed += 1;
                }
            }
            on_listed(take(&mut listed))?;
        }
        all_columns.for_each(|columns| self.cell_of[usize::from(columns.0)] = NO_CELL);
        Ok(halves)
    }

    fn list_patterns(&mut self, rows: Lines, d: Lines) {
        let colour @ Colour { patterns: lattice, .. } = self.colour;
        let steps = steps(lattice, colour.takes(lattice.rows, rows));
        self.placer.place(lattice, steps.iter().copied(), colour.takes(lattice.columns, d));
        self.patterns.clear();
        self.patterns.extend(self.placer.placements().map(|pattern| (pattern, Half::default())));
        self.patterns.iter_mut().for_each(|(pattern, half)| self.pattern_coding.decode(&steps, pattern.code, half));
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
