//! One task: the weighted sum of white × black over a block of A, a block of B, every kept C and a block of D.
//!
//! The colour with fewer queens goes first, and leaves a table for each A and B. The crowded colour then either
//! fills tables of its own to multiply with those, or lists its few pairs and looks each one up.

use super::colour::{Colour, Shade};
use super::dense::{self, Dense};
use super::kernel::Kernel;
use super::lattice::Lines;
use super::lookup::Lookup;
use super::patterns::Sieve;
use super::placements::Placer;
use super::queries::{Queries, Run};
use super::sparse::{Sparse, Values};
use super::symmetry::{Choice, MAX_WEIGHT, Symmetry};
use super::table::{self, LANES, Row};
use crate::run::{Cancel, Cancelled};
use crate::simd::Backend;
use std::ops::Range;

/// The cells of a task.
pub struct Tile<'a> {
    pub symmetry: Symmetry,
    pub a: &'a [Choice],
    pub b: &'a [Choice],
    /// The sets that are kept with the last A.
    pub c: &'a [Choice],
    pub d: &'a [Choice],
}

/// A colour, with its list of queries for each of the tile's sets of query rows.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub colour: &'a Colour,
    pub queries: &'a [&'a Queries],
}

/// The buffers of one thread.
pub struct Workspace {
    kernels: Kernels,
    /// The light colour's tables, in order of the crowded colour's pattern rows, then of its query rows.
    stored: Vec<Row>,
    sparse: Sparse,
}

struct Kernels {
    backend: Backend,
    placer: Placer,
    sieve: Sieve,
    lookups: Box<[Lookup]>,
    dense: Dense,
}

impl Workspace {
    /// `most_rows` is the most that any task stores. Growing by steps would fault in fresh memory each time.
    pub fn new(backend: Backend, most_rows: usize) -> Self {
        let (placer, sieve) = (Placer::new(backend), Sieve::new(backend));
        let kernels = Kernels { backend, placer, sieve, lookups: Lookup::ways(), dense: Dense::default() };
        Self { kernels, stored: Vec::with_capacity(most_rows), sparse: Sparse::default() }
    }
}

impl Tile<'_> {
    /// The subtotal, with the `crowded` colour on the given kernel.
    pub fn count(
        &self,
        light: Side,
        (crowded, kernel): (Side, Kernel),
        workspace: &mut Workspace,
        cancel: &Cancel,
    ) -> Result<u128, Cancelled> {
        let Workspace { kernels, stored, sparse } = workspace;
        let (backend, shade) = (kernels.backend, crowded.colour.shade);
        let stored_rows = self.a.len() * self.b.len() * self.c.len();
        if stored.len() < stored_rows {
            stored.resize(stored_rows, Row::default());
        }
        let rows_of = |a, b| {
            let (query_rows, pattern_rows) = shade.orient(a, b);
            let start = (pattern_rows * crowded.queries.len() + query_rows) * self.c.len();
            start..start + self.c.len()
        };

        // A count too large for its table is set to zero there, and its cell is counted in full instead.
        let mut placer = Placer::new(backend);
        let mut too_large = |a, b, cells: Vec<(usize, usize)>| -> u128 {
            let cell = |(c, d)| self.count_cell([light.colour, crowded.colour], &mut placer, [a, b, c, d]);
            cells.into_iter().take_while(|_| !cancel.is_cancelled()).map(cell).sum()
        };

        let mut total = 0;
        self.tally(light, kernels, cancel, |a, b, table| {
            let stored = &mut stored[rows_of(a, b)];
            match kernel {
                Kernel::Dense => {
                    total += too_large(a, b, table::take_from(backend, u16::MAX, table));
                    stored[..table.len()].copy_from_slice(table);
                }
                Kernel::Sparse => {
                    total += too_large(a, b, table::take_from(backend, u16::MAX / MAX_WEIGHT, table));
                    for (rows, weights) in self.weights(a, b) {
                        table::scale(backend, &table[rows.clone()], &weights, &mut stored[rows]);
                    }
                    stored[table.len()..].fill(Row::default());
                }
            }
        })?;
        match kernel {
            Kernel::Dense => self.tally(crowded, kernels, cancel, |a, b, table| {
                let stored = &stored[rows_of(a, b)];
                let mut cells = table::take_from(backend, u16::MAX, table);
                // A zero in the first table is a cell without solutions, or one that is counted already.
                cells.retain(|&(c, d)| stored[c].0[d] > 0);
                total += too_large(a, b, cells);
                for (rows, weights) in self.weights(a, b) {
                    total += u128::from(table::dot(backend, &stored[rows.clone()], &table[rows], &weights));
                }
            })?,
            Kernel::Sparse => total += self.weigh(crowded, kernels, sparse, stored, cancel)?,
        }
        cancel.check().map(|()| total)
    }

    /// The subtotal by its definition, a cell at a time.
    pub fn count_by_cells(&self, colours: [&Colour; 2], backend: Backend) -> u128 {
        let mut placer = Placer::new(backend);
        let pairs = (0..self.a.len()).flat_map(|a| (0..self.b.len()).map(move |b| (a, b)));
        let triples = pairs.flat_map(|(a, b)| (0..self.kept_cells(a, b)).map(move |c| (a, b, c)));
        let cells = triples.flat_map(|(a, b, c)| (0..self.d.len()).map(move |d| [a, b, c, d]));
        cells.map(|cell| self.count_cell(colours, &mut placer, cell)).sum()
    }

    fn count_cell(&self, colours: [&Colour; 2], placer: &mut Placer, [a, b, c, d]: [usize; 4]) -> u128 {
        let cell @ [a, b, c, d] = [self.a[a], self.b[b], self.c[c], self.d[d]];
        let counts = colours.map(|colour| colour.count_cell(placer, cell.map(|choice| choice.lines)));
        u128::from(self.symmetry.weight(a, b, c, d)) * counts[0] * counts[1]
    }

    /// How many sets C are counted with one A and one B.
    fn kept_cells(&self, a: usize, b: usize) -> usize {
        let kept = self.symmetry.keeps(self.a[a], self.b[b]) && self.symmetry.keeps(self.a[a], self.d[0]);
        if kept { self.symmetry.kept_columns(self.a[a], self.c).len() } else { 0 }
    }

    /// The rows of a table in two runs, the C that rank below A and the others, each with the weight of every D.
    fn weights(&self, a: usize, b: usize) -> impl Iterator<Item = (Range<usize>, Row)> {
        let kept = &self.c[..self.kept_cells(a, b)];
        let (a, b) = (self.a[a], self.b[b]);
        let below = kept.partition_point(|c| c.rank < a.rank);
        [0..below, below..kept.len()].into_iter().filter(|rows| !rows.is_empty()).map(move |rows| {
            let mut weights = Row::default();
            for (weight, &d) in weights.0.iter_mut().zip(self.d) {
                *weight = self.symmetry.weight(a, b, kept[rows.start], d);
            }
            (rows, weights)
        })
    }

    /// The sets of rows and the sets of columns of a colour's patterns.
    fn pattern_lines(&self, colour: &Colour) -> (Vec<Lines>, Vec<Lines>) {
        let taken = |axis, choices: &[Choice]| choices.iter().map(|choice| colour.takes(axis, choice.lines)).collect();
        let (_, rows) = colour.shade.orient(self.a, self.b);
        (taken(colour.patterns.rows, rows), taken(colour.patterns.columns, self.d))
    }

    /// Runs the dense kernel, and hands `visit` the index of each A and B with their table.
    fn tally(
        &self,
        side: Side,
        Kernels { backend, placer, sieve, lookups, dense }: &mut Kernels,
        cancel: &Cancel,
        mut visit: impl FnMut(usize, usize, &mut [Row]),
    ) -> Result<(), Cancelled> {
        let (Colour { shade, queries: lattice, .. }, backend) = (side.colour, *backend);
        let (row_sets, column_sets) = self.pattern_lines(side.colour);
        let runs = Run::split(lattice, side.queries);
        for (nth, two_sets) in row_sets.chunks(2).enumerate() {
            let patterns = sieve.restart();
            for (half, &rows) in two_sets.iter().enumerate() {
                dense::add_patterns(patterns, half, placer.fill(&side.colour.patterns, rows, &column_sets));
            }
            let served = |list| (0..two_sets.len()).map(move |half| Shade::orient(*shade, list, 2 * nth + half));
            let cells = |list| served(list).map(|(a, b)| self.kept_cells(a, b)).max().unwrap_or(0);
            for Run { keys, lists } in &runs {
                if lists.iter().any(|&(list, _)| cells(list) > 0) {
                    dense.prepare(backend, lattice, sieve, keys, cancel)?;
                }
                for &(list, queries) in lists {
                    let keys = if cells(list) > 0 { &keys[..] } else { &[] };
                    let tables = dense.tally(backend, lookups, lattice, keys, queries, cells(list), cancel)?;
                    for ((a, b), table) in served(list).zip(tables) {
                        visit(a, b, &mut table[..self.kept_cells(a, b)]);
                    }
                }
            }
        }
        Ok(())
    }

    /// Runs the sparse kernel on tables that already carry their weights.
    fn weigh(
        &self,
        side: Side,
        Kernels { backend, placer, sieve, lookups, .. }: &mut Kernels,
        sparse: &mut Sparse,
        stored: &[Row],
        cancel: &Cancel,
    ) -> Result<u128, Cancelled> {
        let (lattice, values) = (&side.colour.queries, Values { rows: stored, cells: self.c.len() });
        let (row_sets, column_sets) = self.pattern_lines(side.colour);
        let patterns = sieve.restart();
        for (nth, &rows) in row_sets.iter().enumerate() {
            cancel.check()?;
            let first_tag = (nth * side.queries.len() * values.cells * LANES) as u32;
            let placements = placer.fill(&side.colour.patterns, rows, &column_sets);
            patterns.extend(placements.map(|it| [it.rising, it.falling, first_tag + u32::from(it.tag)]));
        }
        let mut total = 0;
        for Run { keys, lists } in Run::split(lattice, side.queries) {
            for (index, key) in keys.iter().enumerate() {
                cancel.check()?;
                if lists.iter().any(|(_, queries)| !queries.batches(index).is_empty()) {
                    let survivors = sieve.survivors(key);
                    total += sparse.weigh(*backend, lookups, lattice, (index, key), &lists, survivors, &values);
                }
            }
        }
        Ok(total)
    }
}
