//! The executor of `checkerboard`. Free to change: no choice made here changes a subtotal.
//!
//! | step | modules |
//! |---|---|
//! | choose a kernel and a key length | [`method`] |
//! | prepare both lattices of a colour | [`keys`], [`queries`], [`patterns`], [`lookup`] |
//! | find their compatible pairs | [`side`], with [`layout`], [`dense`], [`tally`]; or [`sparse`] |
//! | multiply the colours and add up | [`table`], [`multiplicities`], [`subtotal`] |
//! | or list the solutions themselves | [`gathering`] |
//! | say how long that takes, and how much memory | [`model`] |

mod dense;
mod gathering;
mod keys;
mod layout;
mod lookup;
mod method;
mod model;
mod multiplicities;
mod patterns;
mod queries;
mod side;
mod sparse;
mod subtotal;
mod table;
mod tally;
#[cfg(test)]
mod tests;

pub use gathering::Gatherer;

use super::tasks::{Place, Tasks};
use crate::engines::cells::choices::Choice;
use crate::engines::cells::colour::Shade;
use crate::engines::cells::phase::Phase;
use crate::engines::cells::placements::Placer;
use crate::run::{Cancel, Cancelled, Executor, Group, Reusable, Shared, Task, TaskList, open_groups_to_feed};
use crate::simd::Backend;
use method::Method;
use model::Model;
use queries::{IndexOfC, Queries};
use side::Side;
use std::sync::Arc;
use subtotal::Workspace;

pub struct Cpu {
    tasks: Arc<Tasks>,
    backend: Backend,
    /// By phase, and then by [`Shade`].
    methods: Vec<[Method; 2]>,
    workspaces: Reusable<Workspace>,
}

impl Cpu {
    pub fn new(tasks: Arc<Tasks>, backend: Backend) -> Self {
        Self::with_methods(tasks, backend, Method::choose)
    }

    fn with_methods(tasks: Arc<Tasks>, backend: Backend, choose: impl Fn(&Phase) -> [Method; 2]) -> Self {
        let methods = tasks.split.phases.iter().map(choose).collect();
        Self { tasks, backend, methods, workspaces: Reusable::default() }
    }

    fn models(&self) -> impl Iterator<Item = Model<'_>> {
        self.tasks
            .split
            .phases
            .iter()
            .zip(&self.methods)
            .map(|(phase, &methods)| Model::new(&self.tasks, phase, methods))
    }

    /// Room for the queries of a group: white's for each A, then black's for each B.
    fn lists_of_group(&self, member: Task) -> Shared<Queries> {
        let group = self.tasks.place_of(member).group;
        Shared::new(group.a.len() + group.b.len())
    }

    fn count(&self, task: Task, lists: &Shared<Queries>, cancel: &Cancel) -> Result<u128, Cancelled> {
        let (place, split) = (self.tasks.place_of(task), &self.tasks.split);
        let subtotal = self.with_sides(&place, lists, cancel, |[light, crowded], workspace| {
            let kernel = self.methods[place.phase][crowded.colour.shade as usize].kernel;
            subtotal::count(&place.cells, light, (crowded, kernel), workspace, cancel)
        })?;
        Ok(subtotal
            .unwrap_or_else(|| place.cells.count_one_by_one(split.colours.each_ref(), &mut Placer::new(self.backend))))
    }

    /// Does some `work` with the light and the crowded colour of a task. `None` if a query lattice has no queens, and so
    /// no queries to list. Only the tiniest boards have room for that.
    fn with_sides<T>(
        &self,
        place: &Place,
        lists: &Shared<Queries>,
        cancel: &Cancel,
        work: impl FnOnce([Side; 2], &mut Workspace) -> Result<T, Cancelled>,
    ) -> Result<Option<T>, Cancelled> {
        let (split, &Place { first_a, first_b, cells, .. }) = (&self.tasks.split, place);
        let phase = &split.phases[place.phase];
        if phase.queens.iter().any(|queens| queens.in_query == 0) {
            return Ok(None);
        }
        let lists = lists.get(|list| self.list_queries(place, list, cancel))?;
        let (white, black) = lists.split_at(place.group.a.len());
        let queries = [&white[first_a..][..cells.a.len()], &black[first_b..][..cells.b.len()]];
        let side = |shade: Shade| Side { colour: &split.colours[shade as usize], queries: queries[shade as usize] };
        let sides = [phase.crowded.other(), phase.crowded].map(side);
        self.workspaces.with(|| self.new_workspace(), |workspace| work(sides, workspace)).map(Some)
    }

    fn new_workspace(&self) -> Workspace {
        let counts = self.tasks.split.phases.iter().map(model::stored_counts).max();
        Workspace::new(
            self.backend,
            counts.unwrap_or(0),
            self.models().map(|model| model.kept_planes()).max().unwrap_or(0),
        )
    }

    fn list_queries(&self, place: &Place, list: usize, cancel: &Cancel) -> Result<Queries, Cancelled> {
        let (shade, rows) = match list.checked_sub(place.group.a.len()) {
            None => (Shade::White, place.group.a[list]),
            Some(list) => (Shade::Black, place.group.b[list]),
        };
        let (colour, method) = (&self.tasks.split.colours[shade as usize], self.methods[place.phase][shade as usize]);
        let lattice = &colour.queries;
        let index = IndexOfC::new(lattice, place.group.c.iter().map(|c| colour.takes(lattice.columns, c.lines)));
        Queries::new(self.backend, lattice, colour.takes(lattice.rows, rows.lines), &index, method, cancel)
    }
}

impl Executor for Cpu {
    fn nanoseconds(&self) -> f64 {
        self.models().map(|model| model.nanoseconds()).sum()
    }

    fn memory(&self, threads: usize) -> u64 {
        // The phases share out the sets of each of the four axes.
        let sets = (4 * size_of::<Choice>() as u64) << self.tasks.split.open.size().div_ceil(2);
        model::bytes(self.models(), self.open_groups(threads), threads).saturating_add(sets)
    }

    fn open_groups(&self, threads: usize) -> usize {
        let groups = self.tasks.split.phases.iter().map(|phase| self.tasks.most_groups_in(phase)).sum();
        open_groups_to_feed(threads, groups, self.tasks.most_tasks()).min(threads)
    }

    fn shares_data(&self) -> bool {
        true
    }

    fn open(&self, member: Task) -> Box<dyn Group + '_> {
        let lists = self.lists_of_group(member);
        Box::new(move |_, task, cancel: &Cancel| self.count(task, &lists, cancel))
    }
}
