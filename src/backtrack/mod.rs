//! The `backtrack` engine: row prefixes as tasks, each a bitmask DFS, with mirror halving.
//!
//! The prefixes define the tasks, and checkpoints store the tasks' subtotals. Changing them changes that format.

mod half_turn;
mod listing;
mod prefix;
mod search;

pub use half_turn::HalfTurns;
pub use listing::{BatchSearch, Batches};
pub use prefix::Prefix;

use crate::Puzzle;
use crate::run::{Cancel, Cancelled, Plan, Reusable, SingleGroup, Task};
use crate::simd::Backend;
use crate::squares::Squares;
use fearless_simd::prelude::*;
use search::{Search, Visitor};

const NANOSECONDS_PER_NODE: f64 = 0.35;

/// A puzzle as this engine sees it.
pub struct Backtrack {
    open: Squares,
    mirror: bool,
    /// The expected time on one core, in nanoseconds.
    pub cost: f64,
}

impl Backtrack {
    pub fn new(puzzle: &Puzzle) -> Self {
        let open = puzzle.open_squares();
        if puzzle.is_plain() {
            return Self::from_the_top(open);
        }
        // Constraints prune best where the search meets them early, so it starts from the cheapest side.
        let others = [open.upside_down(), open.transposed(), open.transposed().upside_down()].map(Self::from_the_top);
        others
            .into_iter()
            .fold(Self::from_the_top(open), |best, other| if other.cost < best.cost { other } else { best })
    }

    fn from_the_top(open: Squares) -> Self {
        let mirror = open == open.mirrored();
        Self { open, mirror, cost: estimate_nodes(&open) * NANOSECONDS_PER_NODE / if mirror { 2.0 } else { 1.0 } }
    }

    pub fn plan(self, backend: Backend) -> impl Plan {
        let size = self.open.size();
        let enough = match size {
            ..=10 => 2,
            11..=14 => 20,
            15..=18 => 500,
            _ => 15_000,
        };
        let roots = self.split(enough, size.saturating_sub(2));
        let weights: Vec<_> = roots.iter().map(|(prefix, _)| self.room_below(prefix)).collect();
        let per_weight = self.cost / weights.iter().sum::<f64>().max(1.0);
        let tasks = roots.iter().zip(weights).map(|((prefix, _), weight)| task(prefix, weight * per_weight)).collect();
        let searches = Reusable::default();
        SingleGroup::new(tasks, move |task, cancel: &Cancel| -> Result<u128, Cancelled> {
            let ((prefix, weight), mut solutions) = (roots[task], Tally(0));
            searches
                .with(|| Search::new(backend, self.open), |search| search.run(&[prefix], &mut solutions, cancel))?;
            Ok(u128::from(weight) * solutions.0)
        })
    }

    /// Lengthens the prefixes a row at a time, until there are `enough` or they have `most_rows`.
    /// Each comes with the number of prefixes that it stands for.
    fn split(&self, enough: usize, most_rows: usize) -> Vec<(Prefix, u8)> {
        let size = self.open.size();
        let mut roots = vec![(Prefix::empty(size), 1)];
        for _ in 0..most_rows {
            if roots.len() >= enough {
                break;
            }
            let longer = roots.iter().flat_map(|(prefix, _)| prefix.children(&self.open));
            let weighted = longer.map(|prefix| (prefix, if self.mirror { prefix.mirror_weight(size) } else { 1 }));
            roots = weighted.filter(|&(_, weight)| weight > 0).collect();
        }
        roots
    }

    /// The product of the squares that a prefix leaves in each row, which its search roughly grows with.
    fn room_below(&self, prefix: &Prefix) -> f64 {
        let rows = (0..).zip(&self.open.rows()[prefix.depth.into()..]);
        let squares =
            rows.map(|(below, open)| open & prefix.free & !(prefix.rightwards << below | prefix.leftwards >> below));
        squares.map(|squares| f64::from(squares.count_ones())).product()
    }
}

fn task(prefix: &Prefix, cost: f64) -> Task {
    let name = prefix.columns().iter().fold(0u64, |name, &column| name.rotate_left(5) ^ u64::from(column));
    Task { group: 0, name, cost: 1 + cost as u64 }
}

/// Follows an evenly spaced sample of the prefixes down the board, and scales up what it meets.
fn estimate_nodes(open: &Squares) -> f64 {
    let sample_size = if open.size() <= 12 { 8 } else { 256 };
    let (mut sample, mut each_stands_for, mut nodes) = (vec![Prefix::empty(open.size())], 1.0, 0.0);
    for _ in 0..open.size() {
        let children: Vec<_> = sample.iter().flat_map(|prefix| prefix.children(open)).collect();
        nodes += each_stands_for * children.len() as f64;
        let kept = children.len().min(sample_size);
        sample = (0..kept).map(|nth| children[(2 * nth + 1) * children.len() / (2 * kept)]).collect();
        each_stands_for *= children.len() as f64 / kept.max(1) as f64;
    }
    nodes
}

/// Counts solutions, and so needs no payload.
struct Tally(u128);

impl Visitor<0> for Tally {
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
