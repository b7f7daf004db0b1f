//! The tree of keys: the order in which the rows of each key get their queens.
//!
//! A node is a set of rows, and stands for the level of placements on those rows. The level is grown from that of the
//! node's parent, which has one row less. Keys that hang from the same node share all levels down to that node:
//!
//! ```text
//! {} ── {6} ── {6,7} ─┬─ {6,7,4} ─┬─ {6,7,4,1}      three keys of four rows take seven levels, not twelve
//!                     │           └─ {6,7,4,9}
//!                     └─ {6,7,3} ─── {6,7,3,8}
//! ```

use super::costs::{StepCost, row_factor};
use crate::engines::cells::lattice::{Axis, Lines};

/// A new node tries the parents that lack one of its four outermost rows, as the others have more placements. Each
/// generation above tries one fewer, which bounds the search. Trying every parent finds no better trees.
const PARENTS_TRIED: usize = 4;

pub struct KeyTree {
    /// By the bits of their rows.
    nodes: Vec<Node>,
    outermost_first: Vec<usize>,
    /// The time of growing every node, and of finishing every key.
    pub cost: f64,
}

#[derive(Clone, Copy)]
struct Node {
    /// The time of one step from this level.
    step: f32,
    /// The children, or for a key the stars. A node is in the tree while it has any.
    users: u16,
    /// The row that the parent lacks.
    last_row: u8,
}

impl KeyTree {
    /// A tree without keys. A key has one row less than there are `steps`.
    pub fn new(axis: Axis, steps: &[StepCost]) -> Self {
        // The growth of some rows is the product of their factors.
        let mut growths = vec![1.0];
        for row in 0..axis.len() {
            let factor = row_factor(axis, row);
            growths.extend_from_within(..);
            growths[1 << row..].iter_mut().for_each(|growth| *growth *= factor);
        }
        let node = |(rows, growth)| {
            let step = steps.get(Lines(rows).len()).map_or(0.0, |step| step.nanoseconds(growth) as f32);
            // The root is always in the tree.
            Node { step, users: (rows == 0).into(), last_row: 0 }
        };
        let outermost_first = axis.middle_first().into_iter().rev().collect();
        Self { nodes: (0..=axis.all().0).zip(growths).map(node).collect(), outermost_first, cost: 0.0 }
    }

    /// What [`Self::use_node`] would add to the cost, if that is below `limit`.
    pub fn cost_below(&self, rows: Lines, limit: f32) -> Option<f32> {
        self.cheapest_use(rows, limit, PARENTS_TRIED)
    }

    /// What [`Self::release`] would take off the cost.
    pub fn refund(&self, rows: Lines) -> f32 {
        let Node { step, users, last_row } = self.node(rows);
        if users > 1 { step } else { step + self.refund(rows.without(last_row.into())) }
    }

    /// Adds one step from `rows`, and the nodes that it needs.
    pub fn use_node(&mut self, rows: Lines) {
        if self.node(rows).users == 0 {
            self.hang(rows);
        }
        self.nodes[usize::from(rows.0)].users += 1;
        self.cost += f64::from(self.node(rows).step);
    }

    /// Takes away one step from `rows`, and the nodes that only that step needed.
    pub fn release(&mut self, rows: Lines) {
        self.nodes[usize::from(rows.0)].users -= 1;
        let Node { step, users, last_row } = self.node(rows);
        self.cost -= f64::from(step);
        if users == 0 {
            self.release(rows.without(last_row.into()));
        }
    }

    /// Moves a node, and then each of its ancestors, to the parent that is now the cheapest.
    pub fn rehang(&mut self, mut rows: Lines) {
        while rows.len() > 0 {
            self.release(rows.without(self.node(rows).last_row.into()));
            rows = self.hang(rows);
        }
    }

    /// The rows of a node, in the order in which they get their queens.
    pub fn path(&self, rows: Lines) -> Vec<usize> {
        let last_row = self.node(rows).last_row.into();
        if rows.len() == 0 { vec![] } else { [self.path(rows.without(last_row)), vec![last_row]].concat() }
    }

    /// Returns the parent.
    fn hang(&mut self, rows: Lines) -> Lines {
        let (last_row, _) = self.cheapest_parent(rows, f32::INFINITY, PARENTS_TRIED).expect("costs are finite");
        // A row is below 16.
        self.nodes[usize::from(rows.0)].last_row = last_row as u8;
        self.use_node(rows.without(last_row));
        rows.without(last_row)
    }

    fn cheapest_use(&self, rows: Lines, limit: f32, tries: usize) -> Option<f32> {
        match self.node(rows) {
            Node { step, .. } if step >= limit => None,
            Node { step, users: 1.., .. } => Some(step),
            Node { step, .. } => self.cheapest_parent(rows, limit - step, tries).map(|(_, cost)| step + cost),
        }
    }

    /// The row that the cheapest parent lacks, and the cost of using that parent, if that is below `limit`.
    fn cheapest_parent(&self, rows: Lines, limit: f32, tries: usize) -> Option<(usize, f32)> {
        let last_rows = self.outermost_first.iter().filter(|&&row| rows.contains(row)).take(tries);
        last_rows.fold(None, |best, &row| {
            let limit = best.map_or(limit, |(_, cost)| cost);
            self.cheapest_use(rows.without(row), limit, (tries - 1).max(1)).map(|cost| (row, cost)).or(best)
        })
    }

    fn node(&self, rows: Lines) -> Node {
        self.nodes[usize::from(rows.0)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Puzzle;
    use crate::engines::cells::census::ColourCensus;
    use crate::engines::stars::tasks::Tasks;
    use std::collections::BTreeSet;

    #[test]
    fn the_cost_is_that_of_the_distinct_starts_of_the_keys_and_changes_as_foretold() {
        let split = Tasks::new(&Puzzle::new(26).unwrap()).split;
        let phase = &split.phases[split.phases.len() - 2];
        let steps = StepCost::of_levels(&ColourCensus::new(&split, phase, phase.crowded), phase.choices.c.len());
        let (mut tree, mut keys, mut random) =
            (KeyTree::new(Axis::even(26), &steps), vec![], fastrand::Rng::with_seed(3));
        let mut rows = Vec::from_iter(0..13);
        let is_near = |one: f64, other: f64| (one - other).abs() < 1e-4 * other.max(1.0);
        for _ in 0..500 {
            let before = tree.cost;
            if keys.len() > random.usize(..100) {
                let key = keys.swap_remove(random.usize(..keys.len()));
                let refund = tree.refund(key);
                tree.release(key);
                assert!(is_near(before - tree.cost, refund.into()));
            } else {
                random.shuffle(&mut rows);
                let key: Lines = rows[..steps.len() - 1].iter().copied().collect();
                let most = before + f64::from(tree.cost_below(key, f32::INFINITY).unwrap());
                tree.use_node(key);
                assert!(tree.cost < most || is_near(tree.cost, most));
                keys.push(key);
                tree.rehang(keys[0]);
            }
            let paths: Vec<_> = keys.iter().map(|&key| tree.path(key)).collect();
            let starts: BTreeSet<_> = paths.iter().flat_map(|path| (1..=path.len()).map(|len| &path[..len])).collect();
            let parents = starts.iter().map(|start| start[..start.len() - 1].iter().copied().collect());
            let cost = parents.chain(keys.iter().copied()).map(|rows| f64::from(tree.node(rows).step)).sum();
            assert!(is_near(tree.cost, cost), "{} {cost}", tree.cost);
        }
    }
}
