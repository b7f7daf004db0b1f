//! The executor of `stars` on a GPU. It has the CPU's tasks, stars and classes, and gives the same subtotals.
//!
//! | step | modules |
//! |---|---|
//! | find a device | [`adapters`], [`allotment`] |
//! | open it, and try its kernels | [`card`], [`trial`] |
//! | write a task down as launches | [`table`], [`program`], [`growth`], [`launch`] |
//! | send them, and read what came of them | [`device`], [`encoder`], [`connection`], [`outcome`] |
//! | what runs on the device | [`kernels`], compiled by [`shaders`] and the [`driver`] |

mod adapters;
mod allotment;
mod card;
mod connection;
mod device;
mod driver;
mod encoder;
mod growth;
mod kernels;
mod launch;
mod outcome;
mod program;
mod shaders;
mod table;
#[cfg(test)]
mod tests;
mod trial;

pub use card::Card;

use super::kernels::Cpu;
use super::layout::{ByRole, Layouts, Role, level_sizes};
use super::tasks::{Cells, GROUP, Tasks};
use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::choices::longest;
use crate::engines::cells::colour::Shade;
use crate::engines::cells::placements::Placer;
use crate::run::{Cancel, Executor, Group, Outline, Task, lock};
use crate::simd::Backend;
use crate::{Error, Puzzle};
use device::Job;
use growth::Growth;
use launch::{FEW_LISTS, UploadedClasses};
use program::Program;
use std::sync::{Arc, Mutex, OnceLock};

/// The threads that write programs and send them. That keeps the device busy, and more would only take memory.
const FEEDERS: usize = 4;

/// An H200 counts about this many times as fast as one thread of the CPU's model, at n=24 to 28.
const SPEED_UP: f64 = 67.0;

pub fn outline(puzzle: &Puzzle, backend: Backend, card: Arc<Card>) -> Outline {
    let executor = OnGpu::new(puzzle, backend, card);
    Outline::new(executor.layouts.tasks.clone(), executor)
}

struct OnGpu {
    layouts: Arc<Layouts>,
    backend: Backend,
    /// Audits the device, and counts the few tasks that have no stars.
    cpu: Cpu,
    phases: Vec<PhaseOnGpu>,
    /// This comes last, so that the buffers of the phases are gone when it closes.
    card: Arc<Card>,
}

struct PhaseOnGpu {
    classes: OnceLock<ByRole<UploadedClasses>>,
    growth: Mutex<ByRole<Growth>>,
}

impl OnGpu {
    fn new(puzzle: &Puzzle, backend: Backend, card: Arc<Card>) -> Self {
        let layouts = Arc::new(Layouts::new(Arc::new(Tasks::new(puzzle))));
        let split = &layouts.tasks.split;
        let phases = split.phases.iter().enumerate().map(|(index, phase)| {
            let growth = |role| {
                let census = ColourCensus::new(split, phase, layouts.colour(index, role).shade);
                Growth::expecting(level_sizes(&census).map(|level| level.placements_per_pattern).fold(1.0, f64::max))
            };
            PhaseOnGpu { classes: OnceLock::new(), growth: Mutex::new(ByRole::from_fn(growth)) }
        });
        Self { card, backend, cpu: Cpu::new(Arc::clone(&layouts), backend), phases: phases.collect(), layouts }
    }

    /// Tries the kernels of all phases, so that a count never fails for a kernel that it needs only later.
    fn try_kernels(&self, cancel: &Cancel) -> Result<(), Error> {
        let free = |phase| ByRole::from_fn(|role| self.layouts.layout(phase, role).classes.free_columns());
        let mut with_stars = (0..self.phases.len()).filter(|&phase| self.layouts.has_stars(phase));
        with_stars.try_for_each(|phase| self.card.try_finishing(free(phase), cancel))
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
        let (device, phase) = (&self.card.device, &self.phases[cells.phase]);
        let (sizes, growth) = (device.scratch.sizes, *lock(&phase.growth));
        let most_in_batch = ByRole::from_fn(|role| growth[role].most_in_batch(sizes.level));
        // The CPU takes over if even one pattern with one star does not fit, which is not known to happen.
        let Some(sides) = &self.layouts.sides(cells).filter(|_| most_in_batch.light.min(most_in_batch.crowded) > 0)
        else {
            return Ok(Box::new(move || Ok(Some(self.cpu.count_cells(cells, cancel)?))));
        };
        let classes = match phase.classes.get() {
            Some(classes) => classes,
            None => device.upload_classes(sides).map(|classes| phase.classes.get_or_init(|| classes))?,
        };
        let program = &Program::new(sides, sizes, most_in_batch, &mut Placer::new(self.backend), cancel)?;
        let pending = device.send(Job { program, sides, classes, few_lists: FEW_LISTS }, || cancel.is_cancelled())?;
        let largest_batch = program.largest_batch;
        Ok(Box::new(move || {
            let outcome = pending.wait(cancel)?;
            for role in [Role::Light, Role::Crowded] {
                lock(&phase.growth)[role].learn(
                    outcome.fills[role],
                    largest_batch[role],
                    most_in_batch[role],
                    sizes.level,
                );
            }
            Ok(outcome.subtotal)
        }))
    }
}

/// Waits for the subtotal of a task. `None` if it did not fit, and has to start again in smaller batches.
type Started<'a> = Box<dyn FnOnce() -> Result<Option<u128>, Error> + 'a>;

impl Group for &OnGpu {
    fn count(&self, batch: &[(usize, Task)], cancel: &Cancel) -> Result<Vec<u128>, Error> {
        self.try_kernels(cancel)?;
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
            let seeds = |shade: Shade| longest(blocks.of_patterns(shade)) as f64;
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
    fn batch_size(&self) -> Option<usize> {
        Some(match self.layouts.tasks.split.open.size() {
            ..=23 => GROUP,
            24..=28 => 2,
            _ => 1,
        })
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(self)
    }

    fn auditor(&self) -> Option<&dyn Executor> {
        Some(&self.cpu)
    }
}
