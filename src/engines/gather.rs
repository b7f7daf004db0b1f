//! Gathering: finding the solutions of a puzzle in any order, by the tasks that count them and nearly as fast.

use super::{backtrack, nanoseconds_to_compare, stars};
use crate::run::{Cancelled, Outline, lock};
use crate::simd::Backend;
use crate::{Board, Puzzle};
use std::sync::{Arc, Mutex};

/// The solutions that the tasks of a gathering have found.
pub struct Haul {
    /// `None` once there are more than there is room for.
    boards: Mutex<Option<Vec<Board>>>,
    pub room: usize,
}

impl Haul {
    /// A task hands its boards in once it has so many.
    pub const AT_ONCE: usize = 1 << 10;

    pub fn new(room: usize) -> Self {
        Self { boards: Mutex::new(Some(vec![])), room }
    }

    /// Takes all of `found`. Once the haul has overflowed, this stops the task.
    pub fn add(&self, found: &mut Vec<Board>) -> Result<(), Cancelled> {
        if let Some(boards) = &mut *lock(&self.boards) {
            boards.append(found);
        }
        found.clear();
        self.expect_room(0)
    }

    /// Stops the task if the haul has overflowed, or if `certain` more boards would make it.
    pub fn expect_room(&self, certain: usize) -> Result<(), Cancelled> {
        let mut boards = lock(&self.boards);
        boards.take_if(|boards| boards.len() + certain > self.room);
        boards.as_ref().map(drop).ok_or(Cancelled)
    }

    /// `None` if the haul has overflowed.
    pub fn take(&self) -> Option<Vec<Board>> {
        lock(&self.boards).take()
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
