//! The task list and the covers, and the boards that the tests of every executor share.

use super::layout::{LANES, Layouts, sets_in};
use super::tasks::{ByRows, Cells, Tasks};
use crate::Puzzle;
use crate::engines::cells::lattice::{Axis, Lines};
use crate::engines::tests::listed;
use std::sync::Arc;

/// Boards of 32 whose blocked squares leave a single cell, with over 2^16 placements of white and then of black.
pub fn past_16_bits() -> [Puzzle; 2] {
    let (odd, rows, columns) = (Axis::odd(32), Lines(0xe247), Lines(0xd926));
    let is_white = |odds: Lines, line: usize| if line % 2 == 1 { odds } else { odd.reverse(odds) }.contains(line / 2);
    let is_blocked =
        |&(row, column): &_| [is_white(rows, row), is_white(columns, column)] != [(row + column) % 2 == 0; 2];
    let blocked = (0..32).flat_map(|row| (0..32).map(move |column| (row, column))).filter(is_blocked);
    // A mirror swaps the colours.
    [0, 31].map(|mirror: usize| {
        let mut squares = blocked.clone().map(|(row, column)| (row, mirror.abs_diff(column)));
        squares.try_fold(Puzzle::new(32).unwrap(), Puzzle::with_block).unwrap()
    })
}

/// The first few sets of the last task of a phase: two A, two B and at most so many C.
pub fn corner_of(tasks: &Tasks, phase: usize, sets_c: usize) -> Cells<'_> {
    let (blocks, all_d) = tasks.boxes(phase).last().unwrap();
    let mut cells = tasks.cells(phase, blocks, all_d[all_d.len() - 1]);
    cells.rows = ByRows { a: &cells.rows.a[..2], b: &cells.rows.b[..2] };
    cells.c = &cells.c[..sets_c.min(cells.c.len())];
    cells
}

#[test]
fn the_stars_of_a_task_hold_each_of_its_sets_once_and_are_fairly_full() {
    let tasks = Arc::new(Tasks::new(&Puzzle::new(24).unwrap()));
    let (layouts, mut totals) = (Layouts::new(Arc::clone(&tasks)), [0; 2]);
    for task in listed(&*tasks).into_iter().step_by(500) {
        let cells = tasks.cells_of(task);
        let sides = layouts.sides(&cells).unwrap();
        for side in [sides.light, sides.crowded] {
            let sets = cells.rows.of_queries(side.colour.shade);
            let mut held: Vec<_> = sets_in(&side.stars).collect();
            held.sort_unstable();
            assert!(held.into_iter().eq(0..sets.len()) && side.stars.iter().all(|star| star.lanes.len() <= LANES));
            for (star, lane) in side.stars.iter().flat_map(|star| star.lanes.iter().map(move |lane| (star, lane))) {
                let rows: Lines =
                    star.key.iter().chain([&lane.own_rows.upper, &lane.own_rows.lower]).copied().collect();
                assert_eq!(rows, side.colour.takes(side.colour.queries.rows, sets[lane.set].lines));
            }
            totals = [totals[0] + sets.len(), totals[1] + side.stars.len()];
        }
    }
    assert!(totals[0] > 11 * totals[1], "{totals:?}");
}
