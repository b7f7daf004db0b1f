//! Covers: few stars that hold every set of a block between them.
//!
//! A star costs about the same however many sets it has, so the cover decides the speed of the whole engine. The
//! [search](super::search) chooses keys, and this module deals the sets to them.

use super::tree::KeyTree;
use crate::engines::cells::lattice::Lines;
use std::collections::BTreeMap;

/// The most sets in a star.
pub const LANES: usize = 16;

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

/// The index of a key, and the sets that it was dealt.
struct Hand {
    key: usize,
    sets: Vec<usize>,
}

pub struct Candidate {
    pub rows: Lines,
    /// The sets that contain these rows.
    pub sets: Vec<usize>,
}

/// Some sets of rows to cover, and the keys that could serve them.
pub struct Problem<'a> {
    sets: &'a [Lines],
    pub keys: Vec<Candidate>,
    /// For each set, the keys that it contains.
    pub keys_of: Vec<Vec<usize>>,
}

impl<'a> Problem<'a> {
    /// The `sets` have equally many rows, and at least two.
    pub fn new(sets: &'a [Lines]) -> Self {
        let mut served = BTreeMap::<Lines, Vec<usize>>::new();
        for (index, set) in sets.iter().enumerate() {
            for [one, other] in set.pairs() {
                served.entry(set.without(one).without(other)).or_default().push(index);
            }
        }
        let keys: Vec<_> = served.into_iter().map(|(rows, sets)| Candidate { rows, sets }).collect();
        let mut keys_of = vec![vec![]; sets.len()];
        for (index, key) in keys.iter().enumerate() {
            key.sets.iter().for_each(|&set| keys_of[set].push(index));
        }
        Self { sets, keys, keys_of }
    }

    /// The one of some `keys` that has the most worth for what it would add to the cost of the `tree`.
    pub fn best_buy(
        &self,
        keys: impl Iterator<Item = usize>,
        worth: impl Fn(usize) -> u32,
        tree: &KeyTree,
    ) -> Option<usize> {
        let (mut best, mut lowest_price) = (None, f32::INFINITY);
        for key in keys {
            let worth = worth(key) as f32;
            if let Some(cost) = tree.cost_below(self.keys[key].rows, lowest_price * worth) {
                (best, lowest_price) = (Some(key), cost / worth);
            }
        }
        best
    }

    /// Deals every set to one of the `chosen` keys of the `tree`, and returns the stars and their cost. Where those keys
    /// are full, it starts more stars.
    pub fn deal(&self, chosen: &[usize], tree: &mut KeyTree) -> (Vec<Star>, f64) {
        let (mut hands, mut hands_of) = (vec![], vec![vec![]; self.sets.len()]);
        let (mut new_keys, mut left) = (chosen.to_vec(), Vec::from_iter(0..self.sets.len()));
        while !left.is_empty() {
            for key in new_keys.drain(..) {
                self.keys[key].sets.iter().for_each(|&set| hands_of[set].push(hands.len()));
                hands.push(Hand { key, sets: vec![] });
            }
            left.retain(|&set| !seat(set, &hands_of, &mut vec![false; hands.len()], &mut hands));
            // A set has at most 120 keys.
            let room = |key: usize| self.keys[key].sets.len().min(LANES) as u32;
            let keys = left.first().into_iter().flat_map(|&set| &self.keys_of[set]).copied();
            new_keys.extend(self.best_buy(keys, room, tree).inspect(|&key| tree.use_node(self.keys[key].rows)));
        }
        let stars = hands.iter().filter(|hand| !hand.sets.is_empty()).map(|hand| self.star(hand, tree)).collect();
        let cost = tree.cost;
        hands[chosen.len()..].iter().for_each(|hand| tree.release(self.keys[hand.key].rows));
        (stars, cost)
    }

    fn star(&self, hand: &Hand, tree: &KeyTree) -> Star {
        let key = self.keys[hand.key].rows;
        let lane = |&set: &usize| {
            let [upper, lower] = Lines(self.sets[set].0 ^ key.0).pairs().next().expect("a key lacks two rows");
            Lane { set, own_rows: OwnRows { upper, lower } }
        };
        Star { key: tree.path(key), lanes: hand.sets.iter().map(lane).collect() }
    }
}

/// Finds `set` a lane, moving other sets on to other hands if need be, but not to the hands already `tried`.
fn seat(set: usize, hands_of: &[Vec<usize>], tried: &mut [bool], hands: &mut [Hand]) -> bool {
    if let Some(&hand) = hands_of[set].iter().find(|&&hand| hands[hand].sets.len() < LANES) {
        hands[hand].sets.push(set);
        return true;
    }
    for &hand in &hands_of[set] {
        if !std::mem::replace(&mut tried[hand], true)
            && let Some(lane) = (0..LANES).find(|&lane| seat(hands[hand].sets[lane], hands_of, tried, hands))
        {
            hands[hand].sets[lane] = set;
            return true;
        }
    }
    false
}
