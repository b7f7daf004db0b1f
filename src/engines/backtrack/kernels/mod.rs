//! The executor of `backtrack`, and the listing that shares its search. Free to change.

mod gathering;
mod listing;
mod prefixes;
mod search;

pub use gathering::Gatherer;
pub use listing::{BatchSearch, Batches};

use super::prefix::{Prefix, sample_nodes};
use super::tasks::{TaskPrefix, Tasks};
use crate::run::{Cancel, Executor, Group, Reusable, Task};
use crate::simd::Backend;
use fearless_simd::prelude::*;
use search::{LOOKAHEAD, Search, Visitor};
use std::sync::Arc;

/// The time to try one square. It is set a little high, as a sample of nodes misses more often than it overshoots.
/// `cargo bench --bench models` shows how far off it is.
const NANOSECONDS_PER_NODE: f64 = 0.55;

/// The time to start and to drain the stacks of one row in one task, from the same command.
const NANOSECONDS_PER_ROW: f64 = 20.0;

pub struct Searches {
    tasks: Arc<Tasks>,
    backend: Backend,
    searches: Reusable<Search<0>>,
}

impl Searches {
    pub fn new(tasks: Arc<Tasks>, backend: Backend) -> Self {
        Self { tasks, backend, searches: Reusable::default() }
    }
}

impl Executor for Searches {
    fn nanoseconds(&self) -> f64 {
        let open = &self.tasks.open;
        let is_kept = |prefix: &Prefix| prefix.squares_below(open).take(1 + LOOKAHEAD).all(|squares| squares != 0);
        let mut nodes = sample_nodes(open, if open.size() <= 12 { 4 } else { 16 }, is_kept);
        if open.complement().iter().next().is_some() {
            // The choice of engine hangs on this, so it is worth a sample that takes about 1% of the search.
            nodes = sample_nodes(open, (nodes / 3e5).clamp(64.0, 1024.0) as usize, is_kept);
        }
        nodes /= if open.is_own_mirror_image() { 2.0 } else { 1.0 };
        // Only large boards have many tasks: about this many, if there are nodes enough.
        let tasks = if open.size() <= 18 { 0.0 } else { nodes.min(30_000.0) };
        NANOSECONDS_PER_NODE * nodes + NANOSECONDS_PER_ROW * tasks * open.size() as f64
    }

    fn memory(&self, threads: usize) -> u64 {
        // A growing list takes up to twice its length.
        let roots = 2 * size_of_val(self.tasks.roots());
        (roots + threads * Search::<0>::bytes(self.tasks.open.size())) as u64
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        Box::new(|number: usize, _, cancel: &Cancel| {
            let (TaskPrefix { prefix, multiplicity }, mut solutions) = (self.tasks.roots()[number], SolutionCount(0));
            let new_search = || Search::new(self.backend, self.tasks.open);
            self.searches.with(new_search, |search| search.run(&[prefix], &mut solutions, cancel))?;
            Ok(u128::from(multiplicity) * solutions.0)
        })
    }
}

/// Counts solutions, and so needs no payload.
struct SolutionCount(u128);

impl Visitor<0> for SolutionCount {
    fn root(&self, _: usize) -> [u32; 0] {
        []
    }

    #[inline(always)]
    fn descend<S: Simd>(&self, payload: [S::u32s; 0], _: usize, _: S::u32s) -> [S::u32s; 0] {
        payload
    }

    #[inline(always)]
    fn finish<S: Simd>(&mut self, _: [S::u32s; 0], solved: S::mask32s) {
        self.0 += u128::from(solved.to_bitmask().count_ones());
    }
}
