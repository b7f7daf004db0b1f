//! The kernels against the definition of a task, and the narrow counters against cells that overflow them.

use super::Cpu;
use super::method::{Kernel, Method};
use super::queries::{IndexOfC, Queries};
use super::side::Side;
use super::subtotal::{self, Workspace};
use crate::engines::cells::choices::{Choice, Symmetry};
use crate::engines::cells::colour::{Colour, Shade};
use crate::engines::cells::lattice::{Axis, Lines};
use crate::engines::cells::placements::Placer;
use crate::engines::checkerboard::tasks::{Cells, Tasks};
use crate::engines::tests::{listed, subtotal_of};
use crate::puzzle::Squares;
use crate::simd::Backend;
use crate::{Cancel, Puzzle};
use std::sync::Arc;

/// The crowded colour goes on `kernel`. Keys have `depth` queens, where a query can spare them.
fn subtotals(puzzle: &Puzzle, backend: Backend, kernel: Kernel, depth: usize) -> Vec<u128> {
    let tasks = Arc::new(Tasks::new(puzzle));
    let mut executor = Cpu::new(Arc::clone(&tasks), backend);
    for (phase, methods) in tasks.split.phases.iter().zip(&mut executor.methods) {
        for (shade, queens) in Shade::BOTH.into_iter().zip(phase.queens) {
            let kernel = if shade == phase.crowded { kernel } else { Kernel::Dense };
            methods[shade as usize] =
                Method::new(kernel, queens.in_query, depth.min(queens.in_query.saturating_sub(1)));
        }
    }
    listed(&*tasks).into_iter().map(|task| subtotal_of(&executor, task)).collect()
}

#[test]
fn every_kernel_gives_each_task_the_subtotal_of_its_definition() {
    let constrained = Puzzle::new(11).unwrap().with_queen((3, 5)).unwrap().with_block((0, 0)).unwrap();
    for puzzle in (0..=12).map(|size| Puzzle::new(size).unwrap()).chain([constrained]) {
        let (tasks, placer) = (Tasks::new(&puzzle), &mut Placer::new(Backend::best()));
        let by_cells = |task| tasks.place_of(task).cells.count_one_by_one(tasks.split.colours.each_ref(), placer);
        let defined: Vec<_> = listed(&tasks).into_iter().map(by_cells).collect();
        for backend in Backend::available() {
            for (kernel, depth) in (0..4).flat_map(|depth| [(Kernel::Dense, depth), (Kernel::Sparse, depth)]) {
                assert_eq!(
                    subtotals(&puzzle, backend, kernel, depth),
                    defined,
                    "{puzzle:?} {backend:?} {kernel:?} {depth}"
                );
            }
        }
    }
}

#[test]
fn the_dense_and_sparse_kernels_agree_task_by_task_across_blocks() {
    for size in [15, 16, 17] {
        let puzzle = Puzzle::new(size).unwrap();
        let dense = subtotals(&puzzle, Backend::best(), Kernel::Dense, 0);
        assert!(dense.len() > 10);
        assert_eq!(Some(dense.iter().sum()), crate::oeis::ALL.get(size));
        assert_eq!(subtotals(&puzzle, Backend::best(), Kernel::Sparse, 0), dense);
        assert_eq!(subtotals(&puzzle, Backend::best(), Kernel::Sparse, 2), dense);
    }
}

/// Gives the kernels the white colour of a large cell of n=32 twice, each time with the left half of so many top rows
/// closed. They must find the product of the two counts, which are returned.
fn check_large_cell(thinned_rows: [usize; 2], kernel: Kernel) -> [u128; 2] {
    let (a, c) = (Lines(0xe247), Lines(0xd926));
    let cell = [a, Axis::odd(32).reverse(a), c, Axis::odd(32).reverse(c)];
    let colours = thinned_rows.map(|thinned| {
        let mut open = Squares::none(32);
        let squares = (0..32).flat_map(|row| (0..32).map(move |column| (row, column)));
        // Closing the other odd columns keeps the list of queries to this one cell.
        let squares = squares.filter(|&(_, column)| column % 2 == 0 || c.contains(column / 2));
        squares
            .filter(|&(row, column)| row >= thinned || column > 15)
            .for_each(|(row, column)| open.insert(row, column));
        Colour::new(&open, Shade::White)
    });
    let counts = colours.each_ref().map(|colour| colour.count_cell(&mut Placer::new(Backend::best()), cell));

    let queries = [(&colours[0], Kernel::Dense), (&colours[1], kernel)].map(|(colour, kernel)| {
        let (index, method) = (IndexOfC::new(&colour.queries, [c].into_iter()), Method::new(kernel, a.len(), 1));
        Queries::new(Backend::best(), &colour.queries, a, &index, method, &Cancel::new()).unwrap()
    });
    let lists = queries.each_ref().map(|list| [list]);
    let [first, second] = [0, 1].map(|side| Side { colour: &colours[side], queries: &lists[side] });
    let [a, b, c, d] = cell.map(|lines| [Choice::unranked(lines)]);
    let cells = Cells { symmetry: Symmetry::None, a: &a, b: &b, c: &c, d: &d };
    let subtotal = subtotal::count(
        &cells,
        first,
        (second, kernel),
        &mut Workspace::new(Backend::best(), 1, 10_000),
        &Cancel::new(),
    );
    assert_eq!(subtotal, Ok(counts[0] * counts[1]), "{counts:?}");
    counts
}

#[test]
fn counts_past_16_bits_come_out_exact_in_either_table_and_with_either_kernel() {
    for kernel in [Kernel::Dense, Kernel::Sparse] {
        for thinned_rows in [[0, 0], [0, 2], [2, 0], [2, 2]] {
            for (count, thinned) in check_large_cell(thinned_rows, kernel).into_iter().zip(thinned_rows) {
                // The smaller count fits a table, but not once the sparse kernel's largest multiplicity is on it.
                let expected = if thinned == 0 { 1 << 16..1 << 32 } else { 1 << 13..1 << 16 };
                assert!(expected.contains(&count), "{count}");
            }
        }
    }
}

/// Gathering puts even the most crowded colour on the dense kernel, whose keys are the longest.
#[test]
fn every_key_of_the_dense_kernel_has_room() {
    let phases = (0..=Puzzle::MAX_SIZE).flat_map(|size| Tasks::new(&Puzzle::new(size).unwrap()).split.phases);
    let depths = phases.flat_map(|phase| Method::on_kernels(&phase, |_| Kernel::Dense)).map(|method| method.depth);
    assert_eq!(depths.max(), Some(super::keys::MAX_DEPTH));
}
