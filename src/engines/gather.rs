//! Gathering: finding the solutions of a puzzle in any order, by the tasks that count them and nearly as fast.

use super::{backtrack, checkerboard, nanoseconds_to_compare, stars};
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
    found: Vec<Products>,
}

impl Haul {
    /// A task hands its halves in once it has so many.
    pub const AT_ONCE: usize = 1 << 10;

    pub fn new(room: usize) -> Self {
        Self { state: Mutex::new(Some(Filling::default())), room }
    }

    /// A bound on the memory: each half, a copy of it on the way here, and its share of the products and the cells.
    pub fn most_bytes(&self) -> u64 {
        (self.room * 3 * size_of::<Half>()) as u64
    }

    /// Takes room for some `halves`, before a task holds many of them. Once the haul has overflowed, this stops the task.
    pub fn announce(&self, halves: usize) -> Result<(), Cancelled> {
        let mut state = lock(&self.state);
        state.iter_mut().for_each(|filling| filling.announced += halves);
        state.take_if(|filling| filling.announced > self.room);
        state.as_ref().map(drop).ok_or(Cancelled)
    }

    /// Empties `products`, whose halves the task must announce before it ends. Once the haul has overflowed, this stops
    /// the task.
    pub fn add(&self, Products { halves, products }: &mut Products) -> Result<(), Cancelled> {
        // The copy takes no more memory than it needs, and the task keeps its buffers.
        let copy = Products { halves: halves.to_vec(), products: products.to_vec() };
        halves.clear();
        products.clear();
        let copy = Some(copy).filter(|copy| !copy.halves.is_empty());
        lock(&self.state).as_mut().map(|filling| filling.found.extend(copy)).ok_or(Cancelled)
    }

    /// `None` if the haul has overflowed.
    pub fn take(&self) -> Option<Vec<Products>> {
        lock(&self.state).take().map(|filling| filling.found)
    }
}

/// Makes tasks that put every solution of a puzzle with constraints in a haul. Their subtotals mean nothing.
type Gathering = fn(&Puzzle, Backend, Arc<Haul>) -> Outline;

/// One for each engine. That of `backtrack` comes first.
pub const GATHERINGS: [Gathering; 3] = [backtrack::gathering, checkerboard::gathering, stars::gathering];

/// The gathering that should be fastest, of those that fit in memory.
pub fn outline(puzzle: &Puzzle, backend: Backend, threads: usize, haul: &Arc<Haul>) -> Outline {
    let mut outlines = GATHERINGS.iter().map(|gathering| gathering(puzzle, backend, Arc::clone(haul)));
    let by_rows = outlines.next().expect("there are three engines");
    if by_rows.nanoseconds() < nanoseconds_to_compare(puzzle) {
        return by_rows;
    }
    let fitting = outlines.filter(|outline| outline.footprint(threads).check().is_ok());
    fitting.fold(by_rows, |best, other| if other.nanoseconds() < best.nanoseconds() { other } else { best })
}
