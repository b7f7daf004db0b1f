//! The executor of `stars` on a GPU. It has the CPU's tasks, stars and classes, and gives the same subtotals.
//!
//! | step | modules |
//! |---|---|
//! | find and open a device | [`adapters`], [`device`], [`throttle`] |
//! | write a task down as launches | [`table`], [`program`], [`growth`] |
//! | run them | [`launch`], [`kernels`] |

mod adapters;
mod device;
mod growth;
mod kernels;
mod launch;
mod program;
mod table;
#[cfg(test)]
mod tests;
mod throttle;

pub use device::Device;

use super::kernels::{Cpu, levels};
use super::layout::{Layouts, Side};
use super::tasks::{Cells, GROUP, Tasks};
use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::choices::longest;
use crate::engines::cells::colour::Shade;
use crate::engines::cells::placements::Placer;
use crate::run::{Auditor, Cancel, Executor, Group, Outline, Task, TaskList, lock};
use crate::simd::Backend;
use crate::{Error, GpuError, Puzzle};
use growth::Growth;
use launch::Buffer;
use program::{CROWDED, LIGHT, Program};
use std::sync::{Arc, Mutex, OnceLock};
use table::ClassTable;

/// The threads that write programs and send them. That keeps the device busy, and more would only take memory.
const FEEDERS: usize = 4;

/// An H200 counts about this many times as fast as one thread of the CPU's model, at n=24 to 28.
const SPEED_UP: f64 = 67.0;

/// The board of the count that checks a device: the smallest on which keys have two rows.
const CHECK_SIZE: usize = 12;

pub fn outline(puzzle: &Puzzle, backend: Backend, device: Arc<Device>) -> Outline {
    let executor = OnGpu::new(puzzle, backend, device);
    Outline::new(executor.layouts.tasks.clone(), executor)
}

/// Counts one phase of a small board, the most crowded that has stars, on the device and on the CPU.
pub fn check(device: &Arc<Device>) -> Result<(), Error> {
    let (executor, cancel) =
        (OnGpu::new(&Puzzle::new(CHECK_SIZE)?, Backend::best(), Arc::clone(device)), Cancel::new());
    let (tasks, mut all) = (&executor.layouts.tasks, vec![]);
    let mut keep = |task| {
        all.push(tasks.cells_of(task));
        Ok(())
    };
    tasks.for_each(&mut keep)?;
    let phase = all.iter().find(|cells| executor.layouts.sides(cells).is_some()).map(|cells| cells.phase);
    all.retain(|cells| Some(cells.phase) == phase);
    let on_cpu: Result<Vec<_>, _> = all.iter().map(|cells| executor.cpu.count_cells(cells, &cancel)).collect();
    if executor.count_all(&all, &cancel)? == on_cpu? {
        Ok(())
    } else {
        Err(GpuError::FailedCheck(device.name.clone()).into())
    }
}

struct OnGpu {
    device: Arc<Device>,
    layouts: Arc<Layouts>,
    backend: Backend,
    /// Audits the device, and counts the few tasks that have no stars.
    cpu: Cpu,
    phases: Vec<PhaseOnGpu>,
}

/// Everything in it is for the light colour, then for the crowded one.
struct PhaseOnGpu {
    tables: [OnceLock<(ClassTable, Buffer)>; 2],
    growth: Mutex<[Growth; 2]>,
}

impl OnGpu {
    fn new(puzzle: &Puzzle, backend: Backend, device: Arc<Device>) -> Self {
        let layouts = Arc::new(Layouts::new(Arc::new(Tasks::new(puzzle))));
        let phases = layouts.tasks.split.phases.iter().map(|phase| {
            let growth = |shade| {
                let census = ColourCensus::new(&layouts.tasks.split, phase, shade);
                Growth::expecting(levels(&census).map(|(_, placements)| placements).fold(1.0, f64::max))
            };
            PhaseOnGpu {
                tables: Default::default(),
                growth: Mutex::new([phase.crowded.other(), phase.crowded].map(growth)),
            }
        });
        Self { device, backend, cpu: Cpu::new(Arc::clone(&layouts), backend), phases: phases.collect(), layouts }
    }

    /// Sends all the tasks before it waits for any, so that the device counts one while the next is written.
    fn count_all(&self, tasks: &[Cells], cancel: &Cancel) -> Result<Vec<u128>, Error> {
        let started: Result<Vec<_>, _> = tasks.iter().map(|cells| self.start(cells, cancel)).collect();
        let finish = |(mut subtotal, cells): (Started, &Cells)| loop {
            match subtotal()? {
                Some(subtotal) => return Ok(subtotal),
                None => subtotal = self.start(cells, cancel)?,
            }
        };
        started?.into_iter().zip(tasks).map(finish).collect()
    }

    fn start<'a>(&'a self, cells: &'a Cells, cancel: &'a Cancel) -> Result<Started<'a>, Error> {
        let (phase, level) = (&self.phases[cells.phase], self.device.sizes.level);
        let most_in_batch = lock(&phase.growth).map(|growth| growth.most_in_batch(level));
        // The CPU takes over if even one pattern with one star does not fit, which is not known to happen.
        let Some(sides) = self.layouts.sides(cells).filter(|_| !most_in_batch.contains(&0)) else {
            return Ok(Box::new(move || Ok(Some(self.cpu.count_cells(cells, cancel)?))));
        };
        let program = Program::new(&sides, self.device.sizes, most_in_batch, &mut Placer::new(self.backend), cancel)?;
        let tables = [self.table(phase, &sides, LIGHT)?, self.table(phase, &sides, CROWDED)?];
        let (outcome, largest_batch) =
            (self.device.send(&program, &sides, tables, || cancel.is_cancelled())?, program.largest_batch);
        Ok(Box::new(move || {
            let outcome = outcome.wait()?;
            #[cfg(test)]
            let outcome = device::Outcome { subtotal: outcome.subtotal + self.device.planted_error, ..outcome };
            for (side, growth) in lock(&phase.growth).iter_mut().enumerate() {
                growth.learn(outcome.fills[side], [largest_batch[side], most_in_batch[side]], level);
            }
            Ok(outcome.fills.iter().all(|fill| !fill.has_overflowed).then_some(outcome.subtotal))
        }))
    }

    fn table<'a>(
        &self,
        phase: &'a PhaseOnGpu,
        sides: &[Side; 2],
        side: usize,
    ) -> Result<&'a (ClassTable, Buffer), Error> {
        if let Some(table) = phase.tables[side].get() {
            return Ok(table);
        }
        let table = ClassTable::new(&sides[side].colour.queries, sides[side].classes);
        let buffer = self.device.upload(&table.words.0)?;
        Ok(phase.tables[side].get_or_init(|| (table, buffer)))
    }
}

/// Waits for the subtotal of a task. `None` if it did not fit, and has to start again in smaller batches.
type Started<'a> = Box<dyn FnOnce() -> Result<Option<u128>, Error> + 'a>;

impl Group for &OnGpu {
    fn count(&self, batch: &[(usize, Task)], cancel: &Cancel) -> Result<Vec<u128>, Error> {
        self.count_all(&batch.iter().map(|&(_, task)| self.layouts.tasks.cells_of(task)).collect::<Vec<_>>(), cancel)
    }
}

impl Executor for OnGpu {
    fn nanoseconds(&self) -> f64 {
        self.cpu.nanoseconds() / SPEED_UP
    }

    /// The host's memory. Patterns count three times: twice for a list that may have doubled, and once for the upload.
    fn memory(&self, threads: usize) -> u64 {
        let tasks = &self.layouts.tasks;
        let patterns = tasks.split.phases.iter().zip(&tasks.blocks).map(|(phase, blocks)| {
            let seeds = |shade: Shade| longest(&blocks[shade.other() as usize]) as f64;
            let patterns = |shade| seeds(shade) * ColourCensus::new(&tasks.split, phase, shade).most_patterns();
            Shade::BOTH.map(patterns).iter().sum()
        });
        let programs = threads as f64 * 3.0 * 8.0 * patterns.fold(0.0, f64::max);
        self.cpu.memory(2) + programs as u64
    }

    fn takes_turns(&self) -> bool {
        true
    }

    /// The device first compiles its kernels and learns the size of its batches.
    fn needs_warm_up(&self) -> bool {
        true
    }

    fn most_threads(&self) -> usize {
        FEEDERS
    }

    fn open_groups(&self, threads: usize) -> usize {
        2 * threads
    }

    /// On large boards a task or two keep the device busy for long enough, and less is lost when it is stopped.
    fn batch_size(&self) -> usize {
        match self.layouts.tasks.split.open.size() {
            ..=23 => GROUP,
            24..=28 => 2,
            _ => 1,
        }
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(self)
    }

    fn auditor(&self) -> Option<&dyn Auditor> {
        Some(self)
    }
}

impl Auditor for OnGpu {
    fn confirm(&self, (number, task): (usize, Task), on_gpu: u128, cancel: &Cancel) -> Result<(), Error> {
        let on_cpu = self.cpu.count_cells(&self.layouts.tasks.cells_of(task), cancel)?;
        if on_cpu == on_gpu { Ok(()) } else { Err(GpuError::Disagreement { task: number, on_gpu, on_cpu }.into()) }
    }
}
