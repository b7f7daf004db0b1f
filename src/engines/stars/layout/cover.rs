//! Covers: few stars that hold every set of a block between them.
//!
//! A star costs about the same however many sets it has, so the cover decides the speed of the whole engine. Finding
//! the cheapest is a weighted set cover problem. A local search leaves stars about a fifth fuller than a greedy one:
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

use crate::engines::cells::lattice::{Axis, Lines};
use fastrand::Rng;
use std::collections::BTreeMap;

/// The most sets in a star.
pub const LANES: usize = 16;

/// How much more a key costs for a row at the edge than for one in the middle. From 0 to 1 it makes little difference.
const OUTER_ROW_COST: f32 = 0.35;

/// Sets of query rows that have all rows but two in common.
#[derive(Clone, Debug)]
pub struct Star {
    /// The common rows, in the order in which they get their queens.
    pub key: Vec<usize>,
    pub lanes: Vec<Lane>,
}

/// One set of a star.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    /// Its index in its block.
    pub set: usize,
    pub own_rows: OwnRows<usize>,
}

/// Something for each of the two rows that a set has beside the key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OwnRows<T> {
    pub upper: T,
    pub lower: T,
}

/// Covers `sets`, which have equally many rows and at least two. The search takes so many `steps`.
pub fn cover(axis: Axis, sets: &[Lines], steps: usize) -> Vec<Star> {
    let problem = Problem::new(axis, sets);
    let mut dealt = CoverSearch::new(&problem).run(steps);
    let mut stars = vec![];
    order(axis, &problem, &mut dealt, &mut vec![], &mut |key, members| {
        let lane = |&set: &usize| {
            let mut own = sets[set].iter().filter(|row| !key.contains(row));
            let mut next = || own.next().expect("a key lacks two rows");
            Lane { set, own_rows: OwnRows { upper: next(), lower: next() } }
        };
        stars.push(Star { key: key.to_vec(), lanes: members.iter().map(lane).collect() });
    });
    stars
}

/// A key, and the sets that it was dealt.
type Hand = (usize, Vec<usize>);

/// Visits the stars in an order, and with their keys in an order, in which neighbours start with the same rows and so
/// share those levels. The next row is always the one that most keys have, and among those the nearest to the middle.
fn order(
    axis: Axis,
    problem: &Problem,
    hands: &mut [Hand],
    start: &mut Vec<usize>,
    visit: &mut dyn FnMut(&[usize], &[usize]),
) {
    let mut hands = hands;
    while let Some(&(first, _)) = hands.first() {
        if problem.keys[first].rows.len() == start.len() {
            return hands.iter().for_each(|(_, members)| visit(start, members));
        }
        let has = |row: usize, hand: &Hand| problem.keys[hand.0].rows.contains(row);
        let rows = axis.middle_first().into_iter().rev().filter(|row| !start.contains(row));
        let shared = rows.map(|row| (row, hands.iter().filter(|hand| has(row, hand)).count()));
        let (row, sharers) = shared.max_by_key(|&(_, sharers)| sharers).expect("a key has more rows");
        hands.sort_by_key(|hand| !has(row, hand));
        let with_row;
        (with_row, hands) = hands.split_at_mut(sharers);
        start.push(row);
        order(axis, problem, with_row, start, visit);
        start.pop();
    }
}

struct Candidate {
    rows: Lines,
    /// The sets that contain these rows.
    sets: Vec<usize>,
    cost: f32,
}

struct Problem {
    keys: Vec<Candidate>,
    /// For each set, the keys that it contains.
    keys_of: Vec<Vec<usize>>,
}

impl Problem {
    fn new(axis: Axis, sets: &[Lines]) -> Self {
        let mut served = BTreeMap::<Lines, Vec<usize>>::new();
        for (index, set) in sets.iter().enumerate() {
            for [one, other] in set.pairs() {
                served.entry(Lines(set.0 ^ 1 << one ^ 1 << other)).or_default().push(index);
            }
        }
        // A queen on an outer row attacks less, and leaves more placements alive.
        let widest = (2 * axis.len()).pow(2) as f32;
        let row_cost = |row: usize| 1.0 + OUTER_ROW_COST * axis.spread(Lines(1 << row)) as f32 / widest;
        let key = |(rows, sets): (Lines, _)| Candidate { rows, sets, cost: rows.iter().map(row_cost).product() };
        let (keys, mut keys_of): (Vec<_>, _) = (served.into_iter().map(key).collect(), vec![vec![]; sets.len()]);
        for (index, key) in keys.iter().enumerate() {
            key.sets.iter().for_each(|&set| keys_of[set].push(index));
        }
        Self { keys, keys_of }
    }

    /// Deals every set to one of the `chosen` keys. If those are full, it starts a star with its key of the most sets.
    fn deal(&self, chosen: &[usize]) -> Vec<Hand> {
        let mut hands: Vec<Hand> = chosen.iter().map(|&key| (key, vec![])).collect();
        let mut left: Vec<_> = (0..self.keys_of.len()).collect();
        loop {
            let mut hands_of = vec![vec![]; self.keys_of.len()];
            for (hand, &(key, _)) in hands.iter().enumerate() {
                self.keys[key].sets.iter().for_each(|&set| hands_of[set].push(hand));
            }
            left.retain(|&set| !seat(set, &hands_of, &mut vec![false; hands.len()], &mut hands));
            let Some(&set) = left.first() else { return hands };
            hands.push((
                self.keys_of[set].iter().copied().max_by_key(|&key| self.keys[key].sets.len()).unwrap_or(0),
                vec![],
            ));
        }
    }

    fn cost(&self, keys: impl Iterator<Item = usize>) -> f32 {
        keys.map(|key| self.keys[key].cost).sum()
    }
}

/// Finds `set` a lane, moving other sets on to other hands if need be, but not to those already `tried`.
fn seat(set: usize, hands_of: &[Vec<usize>], tried: &mut [bool], hands: &mut [Hand]) -> bool {
    if let Some(&hand) = hands_of[set].iter().find(|&&hand| hands[hand].1.len() < LANES) {
        hands[hand].1.push(set);
        return true;
    }
    for &hand in &hands_of[set] {
        if !std::mem::replace(&mut tried[hand], true)
            && let Some(lane) = (0..LANES).find(|&lane| seat(hands[hand].1[lane], hands_of, tried, hands))
        {
            hands[hand].1[lane] = set;
            return true;
        }
    }
    false
}

struct CoverSearch<'a> {
    problem: &'a Problem,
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
    fn new(problem: &'a Problem) -> Self {
        let sets = problem.keys_of.len();
        Self {
            problem,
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

    fn run(mut self, steps: usize) -> Vec<Hand> {
        let (problem, mut random) = (self.problem, Rng::with_seed(1));
        let (mut best, mut best_cost, mut goal) = (vec![], f32::INFINITY, f32::INFINITY);
        // Steps are counted from 3, so that no key counts as just moved at the start.
        for step in 3.. {
            if self.unserved.is_empty() {
                goal = problem.cost(self.chosen.iter().copied()) - 0.01;
                let hands = problem.deal(&self.chosen);
                let cost = problem.cost(hands.iter().map(|&(key, _)| key));
                if cost < best_cost {
                    (best, best_cost) = (hands, cost);
                }
            } else {
                let set = self.unserved[random.usize(..self.unserved.len())];
                let key = self.pick(&problem.keys_of[set], step, 1.0);
                self.add(key, step);
            }
            while problem.cost(self.chosen.iter().copied()) > goal && !self.chosen.is_empty() {
                self.drop(self.pick(&self.chosen, step, -1.0), step);
            }
            if goal.is_finite() {
                if step > steps {
                    break;
                }
                self.make_unserved_more_urgent();
            }
        }
        best.retain(|(_, members)| !members.is_empty());
        best
    }

    /// The key with the most worth for its cost, or with `sign` −1 the least. Keys that just moved come last, or the
    /// search would undo its own steps, and among equals the one that has stayed longest comes first.
    fn pick(&self, keys: &[usize], step: usize, sign: f32) -> usize {
        let rank = |key: usize| {
            let worth = sign * self.worth[key] as f32 / self.problem.keys[key].cost;
            (self.moved[key] + 2 < step, worth, step - self.moved[key])
        };
        let ranked = keys.iter().map(|&key| (rank(key), key));
        ranked.reduce(|best, other| if other.0 > best.0 { other } else { best }).map_or(0, |(_, key)| key)
    }

    fn add(&mut self, key: usize, step: usize) {
        self.chosen.push(key);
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
