//! The executor of `stars` on a CPU. Free to change.
//!
//! In each tile the light colour leaves a table for each A and B, and the crowded colour multiplies with those tables.

mod finish;
mod gathering;
mod grow;
mod model;
mod seed;
mod tally;
#[cfg(test)]
mod tests;

pub use gathering::Gatherer;

use super::layout::{ByRole, Layouts, Sides, Star, Tile, even_chunks, sets_in};
use super::tasks::Cells;
use crate::engines::cells::placements::{Placement, Placer};
use crate::run::{Cancel, Cancelled, Executor, Group, Reusable, Task};
use crate::simd::{Backend, vectorize};
use finish::Lanes;
use grow::MOST_IN_CLASS;
use model::BufferSizes;
use seed::{Grower, Lookups, Prepared, Stop};
use std::mem::replace;
use std::sync::Arc;

pub struct Cpu {
    layouts: Arc<Layouts>,
    backend: Backend,
    sizes: BufferSizes,
    workspaces: Reusable<Workspace>,
}

/// The buffers of one thread.
struct Workspace {
    backend: Backend,
    seeds: SeedCounter,
    lookups: ByRole<Option<Arc<Lookups>>>,
    /// The light colour's counts, in order of its sets, then of its seeds, then of C. A light colour has at most eight
    /// queens on each lattice, and 8! × 8! fits 32 bits.
    stored: Vec<u32>,
}

struct SeedCounter {
    placer: Placer,
    patterns: Vec<Placement>,
    grower: Grower,
}

impl Cpu {
    pub fn new(layouts: Arc<Layouts>, backend: Backend) -> Self {
        Self { sizes: BufferSizes::new(&layouts.tasks), layouts, backend, workspaces: Reusable::default() }
    }

    pub fn count(&self, task: Task, cancel: &Cancel) -> Result<u128, Cancelled> {
        self.count_cells(&self.layouts.tasks.cells_of(task), cancel)
    }

    pub fn count_cells(&self, cells: &Cells, cancel: &Cancel) -> Result<u128, Cancelled> {
        let new_workspace = || Workspace::new(self.backend, self.sizes);
        let count = |sides| self.workspaces.with(new_workspace, |workspace| workspace.count(&sides, cancel));
        match self.layouts.sides(cells).map(count) {
            Some(Ok(subtotal)) => Ok(subtotal),
            Some(Err(Stop::Cancelled)) => Err(Cancelled),
            // No board is known on which a single pattern overflows a level, but the count would still be right.
            Some(Err(Stop::Overflow)) | None => {
                cells.count_one_by_one(&self.layouts.tasks.split.colours, &mut Placer::new(self.backend), cancel)
            }
        }
    }
}

/// The subtotal of a small task that belongs to no puzzle. `None` if the task is not small.
#[cfg(feature = "gpu")]
pub fn count_made_up(sides: &Sides) -> Option<u128> {
    let sizes = BufferSizes { level: model::ROOM, sets_c: sides.light.cells.c.len(), stored: 0 };
    Workspace::new(Backend::best(), sizes).count(sides, &Cancel::new()).ok()
}

impl Workspace {
    fn new(backend: Backend, sizes: BufferSizes) -> Self {
        let grower = Grower::new(backend, sizes.level, sizes.sets_c);
        let seeds = SeedCounter { placer: Placer::new(backend), patterns: vec![], grower };
        Self { backend, seeds, lookups: ByRole::default(), stored: Vec::with_capacity(sizes.stored) }
    }

    fn count(&mut self, sides: &Sides, cancel: &Cancel) -> Result<u128, Stop> {
        let (backend, cells, mut total) = (self.backend, sides.light.cells, 0);
        let below = cells.c_below_d();
        self.for_each_table(sides, cancel, &mut |sets, counts| {
            let factors = sides.light.multiplicities(sets.light, sets.crowded);
            for (part, factor) in [0..below, below..cells.c.len()].into_iter().zip(factors) {
                total += u128::from(factor) * dot(backend, &counts.light[part.clone()], &counts.crowded[part]);
            }
        })?;
        Ok(total)
    }

    fn for_each_table(&mut self, sides: &Sides, cancel: &Cancel, visit: &mut VisitTables) -> Result<(), Stop> {
        let prepared = ByRole::from_fn(|role| Prepared::new(&sides[role], &mut self.lookups[role]));
        let pairs = BufferSizes::pairs_of_stars(sides.light.cells.c.len());
        // Each tile grows its seeds' first levels again, and those of the crowded colour cost more.
        let mut tiles = sides.tiles(pairs, (2 * pairs / 3).isqrt());
        tiles.try_for_each(|tile| self.count_tile(&prepared, tile, cancel, visit))
    }

    fn count_tile(
        &mut self,
        prepared: &ByRole<Prepared>,
        tile: Tile,
        cancel: &Cancel,
        visit: &mut VisitTables,
    ) -> Result<(), Stop> {
        let &mut Self { backend, ref mut seeds, ref mut stored, .. } = self;
        let sets = ByRole::from_fn(|role| sets_in(tile[role]).collect::<Vec<_>>());
        let sets_c = prepared.light.side.cells.c.len();
        let table = |light_set: usize, crowded_set: usize| (light_set * sets.crowded.len() + crowded_set) * sets_c;
        stored.clear();
        stored.resize(table(sets.light.len(), 0), 0);
        seeds.count(&prepared.light, tile.light, &sets.crowded, cancel, |set, seed, counts| {
            let stored = &mut stored[table(set, seed)..][..sets_c];
            vectorize!(backend, _simd => stored.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count));
        })?;
        seeds.count(&prepared.crowded, tile.crowded, &sets.light, cancel, |set, seed, crowded| {
            let light = &stored[table(seed, set)..][..sets_c];
            visit(ByRole { light: sets.light[seed], crowded: sets.crowded[set] }, ByRole { light, crowded });
        })
    }
}

/// Takes the index of a set of each colour's query rows, and each colour's count for each C. The crowded colour's counts
/// may come in several parts, which add up.
type VisitTables<'a> = dyn FnMut(ByRole<usize>, ByRole<&[u32]>) + 'a;

impl SeedCounter {
    /// Counts some `stars` with each of some `seeds`. `take` gets the places of a set among those of the stars
    /// and of a seed, with some or all of their count for each C.
    fn count(
        &mut self,
        prepared: &Prepared,
        stars: &[Star],
        seeds: &[usize],
        cancel: &Cancel,
        mut take: impl FnMut(usize, usize, &[u32]),
    ) -> Result<(), Stop> {
        let first_sets: Vec<_> =
            stars.iter().scan(0, |next, star| Some(replace(next, *next + star.lanes.len()))).collect();
        let stars: Vec<_> = stars.iter().map(|star| (star, Lanes::new(star))).collect();
        self.grower.start_colour(prepared);
        for (nth, &seed) in seeds.iter().enumerate() {
            self.patterns.clear();
            self.patterns.extend(prepared.side.patterns(&mut self.placer, seed));
            let mut take = |star: usize, lane: usize, counts: &[u32]| take(first_sets[star] + lane, nth, counts);
            for patterns in even_chunks(&self.patterns, MOST_IN_CLASS) {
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
        self.layouts.most_bytes() + threads as u64 * self.sizes.bytes_per_thread(&self.layouts)
    }

    /// Its groups hold no data, and may have a single task.
    fn open_groups(&self, threads: usize) -> usize {
        2 * threads
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(|_, task, cancel: &Cancel| self.count(task, cancel))
    }
}
