//! The executor of `stars` on a CPU. Free to change.
//!
//! A task is counted in **tiles**: a stretch of each colour's stars, with the sets of the one as the seeds of the
//! other. The light colour leaves a table for each A and B of the tile, and the crowded colour multiplies with those.

mod finish;
mod grow;
mod model;
mod seed;
mod tally;
#[cfg(test)]
mod tests;

#[cfg(feature = "gpu")]
pub use model::levels;

use super::layout::{Layouts, Side, Star, sets_in};
use super::tasks::Cells;
use crate::engines::cells::placements::{Placement, Placer};
use crate::run::{Cancel, Cancelled, Executor, Group, Reusable, Task};
use crate::simd::{Backend, vectorize};
use finish::Lanes;
use grow::MOST_IN_CLASS;
use model::Limits;
use seed::{Grower, Prepared, Stop};
use std::mem::replace;
use std::sync::Arc;

pub struct Cpu {
    layouts: Arc<Layouts>,
    backend: Backend,
    limits: Limits,
    workspaces: Reusable<Workspace>,
}

/// The buffers of one thread.
struct Workspace {
    seeds: Seeds,
    /// The light colour's counts, in order of its sets, then of its seeds, then of C. A light colour has at most eight
    /// queens on each lattice, and 8! × 8! fits 32 bits.
    stored: Vec<u32>,
}

struct Seeds {
    placer: Placer,
    patterns: Vec<Placement>,
    grower: Grower,
}

impl Cpu {
    pub fn new(layouts: Arc<Layouts>, backend: Backend) -> Self {
        Self { limits: Limits::new(&layouts.tasks), layouts, backend, workspaces: Reusable::default() }
    }

    pub fn count(&self, task: Task, cancel: &Cancel) -> Result<u128, Cancelled> {
        self.count_cells(&self.layouts.tasks.cells_of(task), cancel)
    }

    pub fn count_cells(&self, cells: &Cells, cancel: &Cancel) -> Result<u128, Cancelled> {
        match self.layouts.sides(cells).map(|sides| self.count_tiles(&sides, cancel)) {
            Some(Ok(subtotal)) => Ok(subtotal),
            Some(Err(Stop::Cancelled)) => Err(Cancelled),
            // No board is known on which a single pattern overflows a level, but the count would still be right.
            Some(Err(Stop::Overflow)) | None => {
                cells.count_one_by_one(&self.layouts.tasks.split.colours, &mut Placer::new(self.backend), cancel)
            }
        }
    }

    fn count_tiles(&self, sides: &[Side; 2], cancel: &Cancel) -> Result<u128, Stop> {
        let [light, crowded] = sides.each_ref().map(Prepared::new);
        let [light_sets, crowded_sets] = self.limits.tile(light.side.cells.c.len());
        let count = |workspace: &mut Workspace| {
            let mut total = 0;
            for light_stars in light.side.stretches(light_sets) {
                for crowded_stars in crowded.side.stretches(crowded_sets) {
                    total += self.count_tile([(&light, light_stars), (&crowded, crowded_stars)], workspace, cancel)?;
                }
            }
            Ok(total)
        };
        self.workspaces.with(|| self.new_workspace(), count)
    }

    fn new_workspace(&self) -> Workspace {
        let grower = Grower::new(self.backend, self.limits.level, self.limits.sets_c);
        let seeds = Seeds { placer: Placer::new(self.backend), patterns: vec![], grower };
        Workspace { seeds, stored: Vec::with_capacity(self.limits.stored) }
    }

    fn count_tile(
        &self,
        [light, crowded]: [(&Prepared, &[Star]); 2],
        Workspace { seeds, stored }: &mut Workspace,
        cancel: &Cancel,
    ) -> Result<u128, Stop> {
        let [light_sets, crowded_sets] = [light.1, crowded.1].map(|stars| sets_in(stars).collect::<Vec<_>>());
        let (side, sets_c) = (crowded.0.side, crowded.0.side.cells.c.len());
        let table = |light_set: usize, crowded_set: usize| (light_set * crowded_sets.len() + crowded_set) * sets_c;
        stored.clear();
        stored.resize(table(light_sets.len(), 0), 0);
        seeds.count(light, &crowded_sets, cancel, |set, seed, counts| {
            let stored = &mut stored[table(set, seed)..][..sets_c];
            vectorize!(self.backend, _simd => stored.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count));
        })?;
        let (mut total, below) = (0, side.cells.c_below_d());
        seeds.count(crowded, &light_sets, cancel, |set, seed, counts| {
            let (stored, factors) =
                (&stored[table(seed, set)..], side.multiplicities(crowded_sets[set], light_sets[seed]));
            for (part, factor) in [0..below, below..sets_c].into_iter().zip(factors) {
                total += u128::from(factor) * dot(self.backend, &stored[part.clone()], &counts[part]);
            }
        })?;
        Ok(total)
    }
}

impl Seeds {
    /// Counts a stretch of stars with each of some `seeds`. `take` gets the places of a set among those of the stars
    /// and of a seed, with some or all of their count for each C.
    fn count(
        &mut self,
        (prepared, stars): (&Prepared, &[Star]),
        seeds: &[usize],
        cancel: &Cancel,
        mut take: impl FnMut(usize, usize, &[u32]),
    ) -> Result<(), Stop> {
        let first_sets: Vec<_> =
            stars.iter().scan(0, |next, star| Some(replace(next, *next + star.lanes.len()))).collect();
        let stars: Vec<_> = stars.iter().map(|star| (star, Lanes::new(star))).collect();
        for (nth, &seed) in seeds.iter().enumerate() {
            self.patterns.clear();
            self.patterns.extend(prepared.side.patterns(&mut self.placer, seed));
            let mut take = |star: usize, lane: usize, counts: &[u32]| take(first_sets[star] + lane, nth, counts);
            let parts = self.patterns.len().div_ceil(MOST_IN_CLASS).max(1);
            for patterns in self.patterns.chunks(self.patterns.len().div_ceil(parts).max(1)) {
                self.grower.count(prepared, (&stars, 0), patterns, cancel, &mut take)?;
            }
        }
        Ok(())
    }
}

/// The sum of the products. Their halves are summed apart, so that fewer than 2^32 of them cannot wrap.
fn dot(backend: Backend, one: &[u32], other: &[u32]) -> u128 {
    let (low, high) = vectorize!(backend, _simd => {
        let products = one.iter().zip(other).map(|(&one, &other)| u64::from(one) * u64::from(other));
        products.fold((0, 0), |(low, high), product| (low + (product & u64::from(u32::MAX)), high + (product >> 32)))
    });
    u128::from(low) + (u128::from(high) << 32)
}

impl Executor for Cpu {
    fn nanoseconds(&self) -> f64 {
        model::nanoseconds(&self.layouts.tasks)
    }

    fn memory(&self, threads: usize) -> u64 {
        self.layouts.most_bytes() + threads as u64 * self.limits.bytes_per_thread(&self.layouts)
    }

    /// Its groups hold no data, and may have a single task.
    fn open_groups(&self, threads: usize) -> usize {
        2 * threads
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(|_, task, cancel: &Cancel| self.count(task, cancel))
    }
}
