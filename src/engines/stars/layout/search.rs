//! The search for a cheap cover: a weighted set cover problem, in which a key costs less beside keys that share its
//! levels. A local search leaves stars about a fifth fuller than a greedy one:
//!
//! ```text
//! repeat:
//!     drop the keys that lose the least, until the cover is cheaper than the best so far
//!     for a random set that no key serves: add the key of it that gains the most
//!     make the sets that are still unserved more urgent, which raises those gains and losses
//!     if every set is served: deal the sets to their keys, at most 16 each, and keep the result if it is the best
//! ```
//!
//! Urgencies are from the row weighting local search of Gao, Yao, Weise and Li (2015).

use super::cover::{Problem, Star};
use super::tree::KeyTree;
use fastrand::Rng;

/// A key that was added or dropped stays so for this many steps, or the search would undo its own moves.
const REST: usize = 2;

pub struct CoverSearch<'a> {
    problem: &'a Problem<'a>,
    tree: KeyTree,
    chosen: Vec<usize>,
    /// For each set, how many chosen keys serve it, and how urgent it is.
    servers: Vec<u32>,
    urgency: Vec<u32>,
    unserved: Vec<usize>,
    /// For a chosen key, the urgency of the sets that only it serves. For another, that of the unserved sets it has.
    worth: Vec<u32>,
    /// For each set, the XOR of the chosen keys that serve it: that is the key itself where there is only one.
    server: Vec<usize>,
    /// The step in which each key was last added or dropped.
    moved: Vec<usize>,
}

impl<'a> CoverSearch<'a> {
    pub fn new(problem: &'a Problem, tree: KeyTree) -> Self {
        let sets = problem.keys_of.len();
        Self {
            problem,
            tree,
            chosen: vec![],
            servers: vec![0; sets],
            urgency: vec![1; sets],
            unserved: (0..sets).collect(),
            // A key has at most 120 sets.
            worth: problem.keys.iter().map(|key| key.sets.len() as u32).collect(),
            server: vec![0; sets],
            moved: vec![0; problem.keys.len()],
        }
    }

    /// The cheapest cover that so many `steps` find. Neighbours among its stars share their first levels.
    pub fn run(mut self, steps: usize) -> Vec<Star> {
        let (problem, mut random) = (self.problem, Rng::with_seed(1));
        let (mut best, mut best_cost, mut goal) = (vec![], f64::INFINITY, f64::INFINITY);
        for step in REST + 1.. {
            if self.unserved.is_empty() {
                goal = 0.9999 * self.tree.cost;
                let (stars, cost) = problem.deal(&self.chosen, &mut self.tree);
                if cost < best_cost {
                    (best, best_cost) = (stars, cost);
                }
            } else {
                let keys = &problem.keys_of[self.unserved[random.usize(..self.unserved.len())]];
                let rested = keys.iter().copied().filter(|&key| self.moved[key] + REST < step);
                let key = problem.best_buy(rested, |key| self.worth[key], &self.tree);
                self.add(key.unwrap_or(keys[0]), step);
                self.tree.rehang(problem.keys[self.chosen[random.usize(..self.chosen.len())]].rows);
            }
            while self.tree.cost > goal
                && let Some(key) = self.least_loss(step)
            {
                self.drop(key, step);
            }
            if goal.is_finite() {
                if step > steps {
                    break;
                }
                self.make_unserved_more_urgent();
            }
        }
        best.sort_by(|one: &Star, other| one.key.cmp(&other.key));
        best
    }

    /// The chosen key with the least worth for what dropping it saves. Among equals, the oldest comes first.
    fn least_loss(&self, step: usize) -> Option<usize> {
        let rank = |key: usize| {
            let loss = self.worth[key] as f32 / self.tree.refund(self.problem.keys[key].rows);
            (self.moved[key] + REST >= step, loss, self.moved[key], key)
        };
        let least =
            self.chosen.iter().copied().map(rank).reduce(|least, other| if other < least { other } else { least });
        least.map(|(.., key)| key)
    }

    fn add(&mut self, key: usize, step: usize) {
        self.chosen.push(key);
        self.tree.use_node(self.problem.keys[key].rows);
        self.moved[key] = step;
        for &set in &self.problem.keys[key].sets {
            match self.servers[set] {
                0 => self.others(set, key).for_each(|other| self.worth[other] -= self.urgency[set]),
                1 => self.worth[self.server[set]] -= self.urgency[set],
                _ => {}
            }
            (self.servers[set], self.server[set]) = (self.servers[set] + 1, self.server[set] ^ key);
        }
        self.unserved.retain(|&set| self.servers[set] == 0);
    }

    fn drop(&mut self, key: usize, step: usize) {
        self.chosen.retain(|&other| other != key);
        self.tree.release(self.problem.keys[key].rows);
        self.moved[key] = step;
        for &set in &self.problem.keys[key].sets {
            (self.servers[set], self.server[set]) = (self.servers[set] - 1, self.server[set] ^ key);
            match self.servers[set] {
                0 => {
                    self.others(set, key).for_each(|other| self.worth[other] += self.urgency[set]);
                    self.unserved.push(set);
                }
                1 => self.worth[self.server[set]] += self.urgency[set],
                _ => {}
            }
        }
    }

    fn make_unserved_more_urgent(&mut self) {
        for &set in &self.unserved {
            self.urgency[set] += 1;
            self.problem.keys_of[set].iter().for_each(|&key| self.worth[key] += 1);
        }
    }

    /// The keys of a set but one.
    fn others(&self, set: usize, key: usize) -> impl Iterator<Item = usize> + use<'a> {
        self.problem.keys_of[set].iter().copied().filter(move |&other| other != key)
    }
}
