//! Solutions in any order, from the tasks of a count.
//!
//! The kernels tell which cells of a task have placements of both colours. Only in those **live** cells are the
//! placements then [listed](super::halves), and each of one colour makes a solution with each of the other.

use super::halves::{HalfLister, OnListed};
use super::{Cpu, Stop, Workspace};
use crate::engines::gather::{Haul, Products};
use crate::engines::stars::layout::{ByRole, Role};
use crate::engines::stars::tasks::Cells;
use crate::run::{Cancel, Cancelled, Executor, Group, Task};
use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

/// For the index of a set of each colour's query rows, the indices of the sets C that make live cells, in order.
type LiveCells = BTreeMap<ByRole<usize>, Vec<usize>>;

/// A half, a copy of it on the way to the haul, and its share of a live cell.
const BYTES_PER_HALF: usize = 128;

pub struct Gatherer {
    pub cpu: Cpu,
    pub haul: Arc<Haul>,
}

impl Gatherer {
    fn gather(&self, cells: &Cells, cancel: &Cancel) -> Result<(), Cancelled> {
        let Cpu { layouts, backend, .. } = &self.cpu;
        let (split, mut found) = (&layouts.tasks.split, Products::default());
        let colours = ByRole::from_fn(|role| layouts.colour(cells.phase, role));
        let mut listers = ByRole::from_fn(|role| HalfLister::new(split, colours[role], cells, *backend));
        let mut gather_cells = |sets: ByRole<usize>, sets_c: &[usize], on_listed: &OnListed| {
            let together = listers.light.at_once(sets_c.len()).min(listers.crowded.at_once(sets_c.len()));
            for sets_c in sets_c.chunks(together) {
                let lights = listers.light.list(sets.light, sets.crowded, sets_c, on_listed)?;
                if lights.iter().any(|halves| !halves.is_empty()) {
                    let others = listers.crowded.list(sets.crowded, sets.light, sets_c, on_listed)?;
                    lights.iter_mut().zip(others).for_each(|(light, crowded)| found.add(light, crowded));
                }
                if found.halves.len() >= Haul::AT_ONCE {
                    self.haul.add(take(&mut found))?;
                }
            }
            Ok(())
        };
        match self.live_cells(cells, cancel) {
            Ok(live) => {
                live.into_iter().try_for_each(|(sets, sets_c)| gather_cells(sets, &sets_c, &|_| cancel.check()))?
            }
            Err(Stop::Cancelled) => return Err(Cancelled),
            Err(Stop::Overflow) => {
                let sets = |role: Role| 0..cells.rows.of_queries(colours[role].shade).len();
                let announce = |halves| cancel.check().and_then(|()| self.haul.announce(halves));
                let every_c = Vec::from_iter(0..cells.c.len());
                for light in sets(Role::Light) {
                    sets(Role::Crowded)
                        .try_for_each(|crowded| gather_cells(ByRole { light, crowded }, &every_c, &announce))?;
                }
            }
        }
        self.haul.add(take(&mut found))
    }

    /// The live cells, whose halves this announces. A task that has no stars overflows too: any of its cells may be live.
    fn live_cells(&self, cells: &Cells, cancel: &Cancel) -> Result<LiveCells, Stop> {
        let Cpu { layouts, backend, sizes, workspaces } = &self.cpu;
        let (sides, mut live) = (layouts.sides(cells).ok_or(Stop::Overflow)?, LiveCells::new());
        let mut has_room = Ok(());
        let mut note = |sets, counts: ByRole<&[u32]>| {
            let least = counts.light.iter().zip(counts.crowded).map(|(&light, &crowded)| light.min(crowded));
            // The first test is a quick one for the many tables that have no live cell.
            if least.clone().fold(0, u32::max) > 0 && has_room.is_ok() {
                let sets_c: &mut Vec<_> = live.entry(sets).or_default();
                let (known, mut halves) = (sets_c.len(), 0);
                for (_, c) in least.zip(0..).filter(|&(least, _)| least > 0) {
                    halves += counts.crowded[c] as usize;
                    if sets_c[..known].binary_search(&c).is_err() {
                        halves += counts.light[c] as usize;
                        sets_c.push(c);
                    }
                }
                sets_c.sort();
                has_room = self.haul.announce(halves);
            }
        };
        workspaces.with(|| Workspace::new(*backend, *sizes), |it| it.for_each_table(&sides, cancel, &mut note))?;
        Ok(has_room.map(|()| live)?)
    }
}

impl Executor for Gatherer {
    fn nanoseconds(&self) -> f64 {
        self.cpu.nanoseconds()
    }

    fn memory(&self, threads: usize) -> u64 {
        self.cpu.memory(threads) + (self.haul.room * BYTES_PER_HALF) as u64
    }

    fn open_groups(&self, threads: usize) -> usize {
        self.cpu.open_groups(threads)
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(|_, task, cancel: &Cancel| {
            self.haul.announce(0)?;
            self.gather(&self.cpu.layouts.tasks.cells_of(task), cancel).map(|()| 0)
        })
    }
}
