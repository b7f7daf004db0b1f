//! Solutions in any order, from the tasks of a count.
//!
//! The dense kernel tells which cells of a task are **live**: they have placements of both colours. Only those cells are
//! then [listed](crate::engines::cells::halves).

use super::method::{Kernel, Method};
use super::multiplicities::Multiplicities;
use super::queries::Queries;
use super::side::{DenseSide, Side};
use super::subtotal::Workspace;
use super::{Cpu, layout};
use crate::bits;
use crate::engines::cells::halves::{CellLister, CellsOverC, SLOWDOWN};
use crate::engines::checkerboard::tasks::{Cells, Tasks};
use crate::engines::gather::Haul;
use crate::run::{Cancel, Cancelled, Executor, Group, Shared, Task};
use crate::simd::{Backend, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use std::iter::zip;
use std::slice::from_mut;
use std::sync::Arc;

pub struct Gatherer {
    cpu: Cpu,
    haul: Arc<Haul>,
}

impl Gatherer {
    pub fn new(tasks: Arc<Tasks>, backend: Backend, haul: Arc<Haul>) -> Self {
        // The sparse kernel only adds up, and has no count for each cell.
        Self { cpu: Cpu::with_methods(tasks, backend, |phase| Method::on_kernels(phase, |_| Kernel::Dense)), haul }
    }

    fn gather(&self, task: Task, lists: &Shared<Queries>, cancel: &Cancel) -> Result<(), Cancelled> {
        let Cpu { tasks, backend, .. } = &self.cpu;
        let place = tasks.place_of(task);
        let cells = &Cells { d: &layout::dealt(place.cells.d), ..place.cells };
        // For each A, B and C, a bit for each D whose cell may be live.
        let mut live = vec![bits::lowest(cells.d.len()); cells.a.len() * cells.b.len() * cells.c.len()];
        self.cpu.with_sides(&place, lists, cancel, |sides, workspace| {
            sides.into_iter().try_for_each(|side| drop_empty_cells(cells, side, &mut live, workspace, cancel))
        })?;

        let mut lister = CellLister::new(&tasks.split, &tasks.split.phases[place.phase], *backend, &self.haul);
        let (mut tables, mut sets_c) = (live.chunks(cells.c.len()), vec![]);
        for a in cells.a {
            let with_any_c = |table: &[u32]| table.iter().fold(0, |any, lanes| any | lanes);
            let tables: Vec<_> = cells.b.iter().zip(&mut tables).map(|(b, it)| (b, it, with_any_c(it))).collect();
            // With one A and one D, the searches of one colour share their patterns.
            for (lane, d) in cells.d.iter().enumerate() {
                let has_lane = |lanes: u32| lanes >> lane & 1 == 1;
                for &(b, table, _) in tables.iter().filter(|&&(.., any)| has_lane(any)) {
                    sets_c.clear();
                    sets_c.extend(zip(cells.c, table).filter(|&(_, &lanes)| has_lane(lanes)).map(|(c, _)| c.lines));
                    lister.list(CellsOverC { a: a.lines, b: b.lines, sets_c: &sets_c, d: d.lines }, cancel)?;
                }
            }
        }
        lister.finish()
    }
}

/// Clears the bits of the cells in which one colour has no placement.
fn drop_empty_cells(
    cells: &Cells,
    side: Side,
    live: &mut [u32],
    Workspace { backend, seeds, common, .. }: &mut Workspace,
    cancel: &Cancel,
) -> Result<(), Cancelled> {
    let (multiplicities, (lists, row_sets)) =
        (Multiplicities::new(cells), side.colour.shade.orient(0..cells.a.len(), 0..cells.b.len()));
    let mut side = DenseSide::new(cells, side, &multiplicities);
    side.for_each_table(lists, row_sets, from_mut(seeds), common, cancel, |[a, b], table| {
        let live = &mut live[(a * cells.b.len() + b) * cells.c.len()..];
        vectorize!(*backend, simd => for (live, counts) in live.iter_mut().zip(&*table.counts) {
            // The vector has 32 lanes.
            *live &= u16x32::load_array_ref(simd, &counts.0).simd_ne(0).to_bitmask() as u32;
        });
    })
}

impl Executor for Gatherer {
    fn nanoseconds(&self) -> f64 {
        SLOWDOWN * self.cpu.nanoseconds()
    }

    fn memory(&self, threads: usize) -> u64 {
        self.cpu.memory(threads).saturating_add(self.haul.most_bytes())
    }

    fn open_groups(&self, threads: usize) -> usize {
        self.cpu.open_groups(threads)
    }

    fn open(&self, member: Task) -> Box<dyn Group + '_> {
        let lists = self.cpu.lists_of_group(member);
        Box::new(move |_, task, cancel: &Cancel| {
            self.haul.announce(0)?;
            self.gather(task, &lists, cancel).map(|()| 0)
        })
    }
}
