//! Solutions in any order, from the tasks of a count.
//!
//! The kernels tell which cells of a task have placements of both colours. Only in those **live** cells are the
//! placements then listed, and each of one colour makes a solution with each of the other.

use super::{Cpu, Stop, Workspace};
use crate::engines::cells::colour::Colour;
use crate::engines::cells::lattice::{Lattice, Lines};
use crate::engines::cells::placements::{Placement, Placer, RowToFill};
use crate::engines::gather::Haul;
use crate::engines::stars::layout::{ByRole, Role};
use crate::engines::stars::tasks::Cells;
use crate::run::{Cancel, Cancelled, Executor, Group, Task};
use crate::simd::Backend;
use crate::{Board, Puzzle};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The queries of a cell are added to so many patterns at a time, which bounds the memory.
const PATTERNS_AT_ONCE: usize = 256;

/// The column of each row that has a queen, and 0 for the other rows.
type QueenColumns = [u8; Puzzle::MAX_SIZE];

/// The index of a set of each colour's query rows, and that of a C.
type Cell = (ByRole<usize>, usize);

pub struct Gatherer {
    pub cpu: Cpu,
    pub haul: Arc<Haul>,
}

impl Gatherer {
    fn gather(&self, cells: &Cells, cancel: &Cancel) -> Result<(), Cancelled> {
        let colours = ByRole::from_fn(|role| self.cpu.layouts.colour(cells.phase, role));
        let mut listers = ByRole::from_fn(|role| ColourLister::new(colours[role], cells, self.cpu.backend));
        let (mut lights, mut boards) = (vec![], vec![]);
        let mut gather_cell = |(sets, c): Cell| {
            cancel.check()?;
            lights.clear();
            listers.light.for_each(sets.light, sets.crowded, c, |columns| {
                lights.push(columns);
                if lights.len().is_multiple_of(Haul::AT_ONCE) { self.haul.expect_room(lights.len()) } else { Ok(()) }
            })?;
            let join = |crowded: QueenColumns| {
                let size = colours.light.queries.board_size();
                boards.extend(
                    lights.iter().map(|light| Board::found(size, std::array::from_fn(|row| light[row] | crowded[row]))),
                );
                if boards.len() >= Haul::AT_ONCE { self.haul.add(&mut boards) } else { Ok(()) }
            };
            if lights.is_empty() { Ok(()) } else { listers.crowded.for_each(sets.crowded, sets.light, c, join) }
        };
        match self.live_cells(cells, cancel) {
            Ok(live) => live.into_iter().try_for_each(gather_cell)?,
            Err(Stop::Cancelled) => return Err(Cancelled),
            Err(Stop::Overflow) => {
                let sets = |role: Role| 0..cells.rows.of_queries(colours[role].shade).len();
                let pairs = sets(Role::Light)
                    .flat_map(|light| sets(Role::Crowded).map(move |crowded| ByRole { light, crowded }));
                pairs.flat_map(|sets| (0..cells.c.len()).map(move |c| (sets, c))).try_for_each(&mut gather_cell)?;
            }
        }
        self.haul.add(&mut boards)
    }

    /// A task that has no stars overflows too: any of its cells may be live.
    fn live_cells(&self, cells: &Cells, cancel: &Cancel) -> Result<BTreeSet<Cell>, Stop> {
        let Cpu { layouts, backend, sizes, workspaces } = &self.cpu;
        let (sides, mut live) = (layouts.sides(cells).ok_or(Stop::Overflow)?, BTreeSet::new());
        let mut note = |sets, counts: ByRole<&[u32]>| {
            let least = counts.light.iter().zip(counts.crowded).map(|(&light, &crowded)| light.min(crowded));
            // The first test is a quick one for the many tables that have no live cell.
            if least.clone().fold(0, u32::max) > 0 && live.len() <= self.haul.room {
                live.extend(least.zip(0..).filter(|&(least, _)| least > 0).map(|(_, c)| (sets, c)));
            }
        };
        workspaces.with(|| Workspace::new(*backend, *sizes), |it| it.for_each_table(&sides, cancel, &mut note))?;
        Ok(self.haul.expect_room(live.len()).map(|()| live)?)
    }
}

impl Executor for Gatherer {
    fn nanoseconds(&self) -> f64 {
        self.cpu.nanoseconds()
    }

    fn memory(&self, threads: usize) -> u64 {
        // A tree takes up to twice the size of its cells.
        self.cpu.memory(threads)
            + (threads * self.haul.room * (2 * size_of::<Cell>() + size_of::<QueenColumns>())) as u64
    }

    fn open_groups(&self, threads: usize) -> usize {
        self.cpu.open_groups(threads)
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(|_, task, cancel: &Cancel| {
            self.haul.expect_room(0)?;
            self.gather(&self.cpu.layouts.tasks.cells_of(task), cancel).map(|()| 0)
        })
    }
}

/// Lists the placements of one colour in the cells of one task.
struct ColourLister<'a> {
    colour: &'a Colour,
    cells: &'a Cells<'a>,
    placer: Placer,
    /// The seed of the last cell, which the next often has too, and its patterns.
    seed: Option<usize>,
    patterns: Vec<Placement>,
}

impl<'a> ColourLister<'a> {
    fn new(colour: &'a Colour, cells: &'a Cells, backend: Backend) -> Self {
        Self { colour, cells, placer: Placer::new(backend), seed: None, patterns: vec![] }
    }

    fn for_each(
        &mut self,
        set: usize,
        seed: usize,
        c: usize,
        mut visit: impl FnMut(QueenColumns) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        let colour @ Colour { shade, queries, patterns, .. } = self.colour;
        let (sets, seeds) = (self.cells.rows.of_queries(*shade), self.cells.rows.of_patterns(*shade));
        let query_rows = colour.takes(queries.rows, sets[set].lines);
        let pattern_rows = colour.takes(patterns.rows, seeds[seed].lines);
        if self.seed.replace(seed) != Some(seed) {
            self.placer.place(
                patterns,
                steps(patterns, pattern_rows),
                colour.takes(patterns.columns, self.cells.d.lines),
            );
            self.patterns = self.placer.placements().collect();
        }
        let free_columns = colour.takes(queries.columns, self.cells.c[c].lines);
        for some_patterns in self.patterns.chunks(PATTERNS_AT_ONCE) {
            let starts = some_patterns.iter().zip(0..u16::MAX).map(|(&it, tag)| Placement { free_columns, tag, ..it });
            self.placer.extend(queries, steps(queries, query_rows), starts);
            for both in self.placer.placements() {
                let mut columns = QueenColumns::default();
                decode(queries, query_rows, both.code, &mut columns);
                decode(patterns, pattern_rows, some_patterns[usize::from(both.tag)].code, &mut columns);
                visit(columns)?;
            }
        }
        Ok(())
    }
}

/// The steps that fill `rows`. They give a code with four bits for each row of the lattice.
fn steps(lattice: &Lattice, rows: Lines) -> impl Iterator<Item = RowToFill> {
    rows.iter().map(|row| RowToFill { row, allowed: lattice.allowed(row), digit: 1 << (4 * row) })
}

fn decode(lattice: &Lattice, rows: Lines, code: u64, columns: &mut QueenColumns) {
    for row in rows.iter() {
        let column = lattice.allowed(row).iter().nth((code >> (4 * row) & 15) as usize).unwrap_or_default();
        // A column is below 32.
        columns[lattice.rows.on_board(row)] = lattice.columns.on_board(column) as u8;
    }
}
