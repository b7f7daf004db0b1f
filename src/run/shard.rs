//! The order of work, and its division into shards. **Frozen**: every release must deal a task to the same shard.
//!
//! Groups are shuffled, and so are the tasks within each. Any stretch of that order is then a fair sample of the
//! work: errors of the weights cancel, both in the time left and in the balance of the shards.

use super::Task;
use crate::Error;
use std::fmt;
use std::str::FromStr;

/// Part I of K of a count. Every machine agrees on the tasks in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The most shards of one count.
    pub const MAX_COUNT: u32 = 1_000_000;

    pub(crate) const WHOLE: Self = Self { index: 1, count: 1 };

    /// Part `index` of `count`.
    ///
    /// # Errors
    ///
    /// [`Error::Shard`] unless 1 ≤ `index` ≤ `count` ≤ [`Self::MAX_COUNT`].
    pub fn new(index: u32, count: u32) -> Result<Self, Error> {
        if (1..=count).contains(&index) && count <= Self::MAX_COUNT {
            Ok(Self { index, count })
        } else {
            Err(Error::Shard)
        }
    }

    /// I, from 1 to K.
    pub fn index(self) -> u32 {
        self.index
    }

    /// K.
    pub fn count(self) -> u32 {
        self.count
    }

    /// The one of `count` shards that has all of this shard's stretch of the work, if one has.
    pub(crate) fn within_one_of(self, count: u32) -> Option<Self> {
        let [start, end] = [self.index - 1, self.index].map(|bound| u64::from(bound) * u64::from(count));
        let index = end.div_ceil(self.count.into());
        (start >= (index - 1) * u64::from(self.count)).then_some(Self { index: index as u32, count })
    }

    /// The numbers of this shard's tasks, in the order of work.
    pub(crate) fn tasks(self, tasks: &[Task]) -> Vec<usize> {
        deal(tasks, self.count).filter(|&(shard, _)| shard == self).map(|(_, task)| task).collect()
    }

    /// Every task in the order of work, with its shard among `count`.
    pub(crate) fn deal(tasks: &[Task], count: u32) -> impl Iterator<Item = (Self, usize)> {
        deal(tasks, count)
    }
}

/// Cuts the order of work into stretches of equal weight. A task goes where its middle falls.
fn deal(tasks: &[Task], count: u32) -> impl Iterator<Item = (Shard, usize)> {
    let mut groups: Vec<_> = tasks
        .chunk_by(|one, other| one.group == other.group)
        .scan(0, |end, group| Some(std::mem::replace(end, *end + group.len())..*end))
        .collect();
    groups.sort_by_key(|group| shuffle_key(tasks[group.start].group as usize));
    let order = groups.into_iter().flat_map(|group| {
        let mut order: Vec<_> = group.collect();
        order.sort_unstable_by_key(|&task| shuffle_key(task));
        order
    });
    let total: u128 = tasks.iter().map(|task| u128::from(task.weight)).sum();
    order.scan(0, move |before, task| {
        let weight = u128::from(tasks[task].weight);
        // No weight is 0, so the middle lies before the total, and the quotient is below `count`.
        let index = 1 + ((*before + weight / 2) * u128::from(count) / total) as u32;
        *before += weight;
        Some((Shard { index, count }, task))
    })
}

/// The fractional part of the index times the golden ratio. Any range of these keys samples the indices evenly.
fn shuffle_key(index: usize) -> u64 {
    (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// `I/K`.
impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        numbers.map_or(Err(Error::Shard), |(index, count)| Self::new(index, count))
    }
}
