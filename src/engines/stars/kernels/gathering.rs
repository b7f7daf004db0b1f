//! Solutions in any order, from the tasks of a count.
//!
//! The kernels tell which cells of a task are **live**: they have placements of both colours. Only those cells are then
//! [listed](crate::engines::cells::halves).

use super::{Cpu, Stop, Workspace};
use crate::engines::cells::halves::{CellLister, CellsOverC, SLOWDOWN};
use crate::engines::cells::lattice::Lines;
use crate::engines::gather::Haul;
use crate::engines::stars::layout::{ByRole, Role};
use crate::engines::stars::tasks::Cells;
use crate::run::{Cancel, Cancelled, Executor, Group, Task};
use std::collections::BTreeMap;
use std::sync::Arc;

/// For the index of a set of each colour's query rows, the sets C that make live cells.
type LiveCells = BTreeMap<ByRole<usize>, Vec<Lines>>;

pub struct Gatherer {
    pub cpu: Cpu,
    pub haul: Arc<Haul>,
}

impl Gatherer {
    fn gather(&self, cells: &Cells, cancel: &Cancel) -> Result<(), Cancelled> {
        let Cpu { layouts, backend, .. } = &self.cpu;
        let live = match self.live_cells(cells, cancel) {
            Ok(live) if live.is_empty() => return Ok(()),
            Ok(live) => Some(live),
            Err(Stop::Overflow) => None,
            Err(Stop::Cancelled) => return Err(Cancelled),
        };
        let (split, light) = (&layouts.tasks.split, layouts.colour(cells.phase, Role::Light).shade);
        let mut lister = CellLister::new(split, &split.phases[cells.phase], *backend, &self.haul);
        let mut list = |(a, b): (usize, usize), sets_c: &[Lines]| {
            let [a, b, d] = [cells.rows.a[a], cells.rows.b[b], cells.d].map(|choice| choice.lines);
            lister.list(CellsOverC { a, b, sets_c, d }, cancel)
        };
        if let Some(live) = live {
            live.iter().try_for_each(|(sets, sets_c)| list(light.orient(sets.light, sets.crowded), sets_c))?;
        } else {
            let every_c: Vec<_> = cells.c.iter().map(|c| c.lines).collect();
            (0..cells.rows.a.len())
                .try_for_each(|a| (0..cells.rows.b.len()).try_for_each(|b| list((a, b), &every_c)))?;
        }
        lister.finish()
    }

    /// A task that has no stars overflows too: any of its cells may be live.
    fn live_cells(&self, cells: &Cells, cancel: &Cancel) -> Result<LiveCells, Stop> {
        let Cpu { layouts, backend, sizes, workspaces } = &self.cpu;
        let (sides, mut live) = (layouts.sides(cells).ok_or(Stop::Overflow)?, LiveCells::new());
        let mut halves = 0;
        let mut note = |sets, counts: ByRole<&[u32]>| {
            let least = counts.light.iter().zip(counts.crowded).map(|(&light, &crowded)| light.min(crowded));
            // The first test is a quick one for the many tables that have no live cell.
            if least.clone().fold(0, u32::max) > 0 && halves <= self.haul.room {
                let sets_c: &mut Vec<_> = live.entry(sets).or_default();
                for (_, c) in least.zip(0..).filter(|&(least, _)| least > 0) {
                    halves += counts.crowded[c] as usize;
                    sets_c.push(cells.c[c].lines);
                }
                // The crowded colour's counts may come in several parts.
                sets_c.sort_unstable();
                sets_c.dedup();
            }
        };
        workspaces.with(|| Workspace::new(*backend, *sizes), |it| it.for_each_table(&sides, cancel, &mut note))?;
        // With more halves of one colour than there is room for, the notes are incomplete, and the haul overflows.
        self.haul.announce(if halves > self.haul.room { halves } else { 0 })?;
        Ok(live)
    }
}

impl Executor for Gatherer {
    fn nanoseconds(&self) -> f64 {
        SLOWDOWN * self.cpu.nanoseconds()
    }

    fn memory(&self, threads: usize) -> u64 {
        self.cpu.memory(threads) + self.haul.most_bytes()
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
