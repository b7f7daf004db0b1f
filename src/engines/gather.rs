//! Gathering: finding the solutions of a puzzle in any order, by the tasks that count them and nearly as fast.

use super::{backtrack, nanoseconds_to_compare, stars};
use crate::Puzzle;
use crate::run::{Cancelled, Outline, lock};
use crate::simd::Backend;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// Some queens of a solution: the column of each row that has one of them, and 0 for the other rows.
pub type Half = [u8; Puzzle::MAX_SIZE];

/// The solutions that each of some halves makes with each of some others. Both ranges are in lexicographic order.
#[derive(Clone)]
pub struct Product {
    pub firsts: Range<u32>,
    pub seconds: Range<u32>,
}

/// Solutions, stored as products. A cell with a thousand placements of each colour takes only two thousand halves.
#[derive(Default)]
pub struct Products {
    pub halves: Vec<Half>,
    pub products: Vec<Product>,
}

impl Products {
    /// Adds a product, unless it is empty.
    pub fn add(&mut self, firsts: &mut [Half], seconds: &mut [Half]) {
        if firsts.is_empty() || seconds.is_empty() {
            return;
        }
        let [firsts, seconds] = [firsts, seconds].map(|halves| {
            halves.sort_unstable_by_key(sort_key);
            // A haul has room for far fewer than 2^32 halves.
            let start = self.halves.len() as u32;
            self.halves.extend(&*halves);
            start..self.halves.len() as u32
        });
        self.products.push(Product { firsts, seconds });
    }

    /// The solution that comes last in lexicographic order.
    pub fn last(&self) -> Option<Half> {
        let last = |range: &Range<u32>| self.halves[range.end as usize - 1];
        let last_of = |it: &Product| std::array::from_fn(|row| last(&it.firsts)[row] | last(&it.seconds)[row]);
        self.products.iter().map(last_of).max()
    }

    fn append(&mut self, other: Self) {
        let before = self.halves.len() as u32;
        let moved = |range: Range<u32>| before + range.start..before + range.end;
        self.products.extend(
            other.products.into_iter().map(|it| Product { firsts: moved(it.firsts), seconds: moved(it.seconds) }),
        );
        self.halves.extend(other.halves);
    }
}

/// A key in lexicographic order, which compares several times as fast as the bytes.
pub fn sort_key(columns: &Half) -> [u128; 2] {
    let (parts, _) = columns.as_chunks();
    [parts[0], parts[1]].map(u128::from_be_bytes)
}

/// The solutions that the tasks of a gathering have found.
pub struct Haul {
    /// `None` once more halves were announced than there is room for.
    state: Mutex<Option<Filling>>,
    pub room: usize,
}

#[derive(Default)]
struct Filling {
    announced: usize,
    found: Products,
}

impl Haul {
    /// A task hands its halves in once it has so many.
    pub const AT_ONCE: usize = 1 << 10;

    pub fn new(room: usize) -> Self {
        Self { state: Mutex::new(Some(Filling::default())), room }
    }

    /// Takes room for some `halves`, before a task holds many of them. Once the haul has overflowed, this stops the task.
    pub fn announce(&self, halves: usize) -> Result<(), Cancelled> {
        let mut state = lock(&self.state);
        state.iter_mut().for_each(|filling| filling.announced += halves);
        state.take_if(|filling| filling.announced > self.room);
        state.as_ref().map(drop).ok_or(Cancelled)
    }

    /// Takes products whose halves were announced. Once the haul has overflowed, this stops the task.
    pub fn add(&self, products: Products) -> Result<(), Cancelled> {
        lock(&self.state).as_mut().map(|filling| filling.found.append(products)).ok_or(Cancelled)
    }

    /// `None` if the haul has overflowed.
    pub fn take(&self) -> Option<Products> {
        lock(&self.state).take().map(|filling| filling.found)
    }
}

/// Tasks that put every solution of a puzzle with constraints in the `haul`. Their subtotals mean nothing.
pub fn outline(puzzle: &Puzzle, backend: Backend, threads: usize, haul: &Arc<Haul>) -> Outline {
    let by_rows = backtrack::gathering(puzzle, backend, Arc::clone(haul));
    let time_by_rows = by_rows.nanoseconds();
    let by_colours =
        (time_by_rows > nanoseconds_to_compare(puzzle)).then(|| stars::gathering(puzzle, backend, Arc::clone(haul)));
    by_colours.filter(|it| it.nanoseconds() < time_by_rows && it.footprint(threads).check().is_ok()).unwrap_or(by_rows)
}

#[cfg(test)]
#[expect(clippy::type_complexity, reason = "only tests use this")]
pub fn each_way() -> [fn(&Puzzle, Backend, Arc<Haul>) -> Outline; 2] {
    [backtrack::gathering, stars::gathering]
}
