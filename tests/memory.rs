//! The bound behind the memory refusal, against what counts really allocate. It has a process to itself.

#[path = "library/kinds.rs"]
mod kinds;

use nqueens::{Counter, Engine, Puzzle, probe};
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// A pool of threads and the like, which the bound on the whole process covers.
const RUNNER: usize = 300_000;

fn check(puzzle: Puzzle, engine: Engine, threads: usize) {
    let bound = probe::most_allocated(&puzzle, engine, threads);
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    Counter::new(puzzle).engine(engine).threads(threads).run().unwrap();
    let peak = ALLOCATOR.peak_usage() - before;
    assert!(peak <= bound as usize + RUNNER, "{engine} on {threads} threads took {peak} of {bound}: {puzzle:?}");
    // On more threads the peak depends on how their tasks overlap.
    let is_loose = engine == Engine::Checkerboard && threads == 1 && bound as usize > 10 * (peak + RUNNER);
    assert!(!is_loose, "{engine} took only {peak} of {bound}: {puzzle:?}");
}

#[test]
fn no_count_allocates_more_than_its_bound_nor_checkerboard_under_a_tenth() {
    let fourteen_queens = [(2, 10), (6, 18), (7, 13), (9, 9), (11, 5), (15, 29), (18, 22)]
        .into_iter()
        .chain([(19, 11), (23, 3), (24, 14), (26, 8), (28, 4), (29, 7), (30, 26)])
        .try_fold(Puzzle::new(32).unwrap(), Puzzle::with_queen);
    let mut random = fastrand::Rng::with_seed(10);
    for &engine in Engine::ALL {
        check(fourteen_queens.as_ref().copied().unwrap(), engine, 2);
        for (size, threads) in [(8, 1), (15, 9), (if engine == Engine::Backtrack { 16 } else { 18 }, 3)] {
            check(Puzzle::new(size).unwrap(), engine, threads);
        }
        for (kind, size) in kinds::KINDS.into_iter().zip([32, 29, 26, 23, 18, 19, 20, 27]) {
            let puzzle = kinds::puzzle(&mut random, kind, size, &[engine], Duration::from_millis(200));
            check(puzzle, engine, random.usize(2..=4));
            if engine == Engine::Checkerboard {
                check(puzzle, engine, 1);
            }
        }
    }
}
