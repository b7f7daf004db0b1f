//! Seeded random puzzles: the engines, the list and the reference must agree.

use crate::listing::visited;
use crate::{kinds, plain, reference};
use fastrand::Rng;
use nqueens::{Counter, Engine, InstructionSet, Lister, Puzzle};
use std::time::Duration;

fn squares(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |row| (0..size).map(move |column| (row, column)))
}

fn random_puzzle(random: &mut Rng, size: usize) -> Puzzle {
    let (density, is_mirrored) = (random.f64().powi(2) * 0.6, random.usize(..4) == 0);
    let mut puzzle = plain(size);
    for (row, column) in squares(size).filter(|_| random.f64() < density) {
        let image = if is_mirrored { size - 1 - column } else { column };
        puzzle = puzzle.with_block((row, column)).unwrap().with_block((row, image)).unwrap();
    }
    for _ in 0..random.usize(..3) {
        let column = if is_mirrored { size / 2 } else { random.usize(..size) };
        puzzle = puzzle.with_queen((random.usize(..size), column)).unwrap_or(puzzle);
    }
    puzzle
}

/// Returns the number of solutions.
fn check(puzzle: Puzzle, engines: &[Engine], set: InstructionSet) -> usize {
    let expected = reference::solutions(&puzzle);
    for &engine in engines {
        let count = Counter::new(puzzle).engine(engine).instruction_set(set).run().unwrap();
        assert_eq!(count.solutions, expected.len() as u128, "{engine}, {set}, {puzzle:?}");
    }
    assert_eq!(visited(&Lister::new(puzzle).instruction_set(set)), expected, "{set}, {puzzle:?}");
    expected.len()
}

#[test]
fn small_random_puzzles_agree_with_the_reference() {
    let (mut random, mut solvable) = (Rng::with_seed(8), 0);
    for set in InstructionSet::available().collect::<Vec<_>>().into_iter().cycle().take(600) {
        let size = random.usize(1..=11);
        solvable += usize::from(check(random_puzzle(&mut random, size), Engine::ALL, set) > 0);
    }
    assert!(solvable > 150, "{solvable}");
}

fn agreed_count(puzzle: Puzzle) -> u128 {
    let counts: Vec<_> =
        Engine::ALL.iter().map(|&it| Counter::new(puzzle).engine(it).run().unwrap().solutions).collect();
    assert!(counts.iter().all(|&count| count == counts[0]), "{counts:?} {puzzle:?}");
    counts[0]
}

/// From n=24 a key has four queens or more.
#[test]
fn the_engines_agree_on_large_boards_with_constraints() {
    let mut random = Rng::with_seed(24);
    let with_queens = [kinds::Kind::Queens, kinds::Kind::QueensAndBlocks, kinds::Kind::QueensOfOneColour];
    let lightly_constrained = [18, 17].into_iter().chain(std::iter::repeat(16)).zip(kinds::KINDS);
    for (size, kind) in (24..=32).zip(with_queens.into_iter().cycle()).chain(lightly_constrained) {
        let puzzle = kinds::puzzle(&mut random, kind, size, &[Engine::Checkerboard], Duration::from_millis(300));
        assert!(agreed_count(puzzle) > 0);
    }
}

#[test]
fn the_engines_agree_on_larger_random_puzzles() {
    let mut random = Rng::with_seed(15);
    for size in [13, 14, 15, 16].repeat(4) {
        let puzzle = random_puzzle(&mut random, size);
        agreed_count(puzzle);
    }
}

#[test]
fn heavily_constrained_wide_boards_agree_with_the_reference() {
    let mut random = Rng::with_seed(32);
    for size in 24..=32 {
        // Knight's moves, in the textbook's two patterns, plant one solution on an even board.
        let (even, half) = (size - size % 2, size / 2);
        let planted = |row: usize| match (row, even % 6) {
            _ if row == even => even,
            (_, 2) if row < half => (2 * row + half - 1) % even,
            (_, 2) => even - 1 - (2 * (even - 1 - row) + half - 1) % even,
            _ => (2 * row + usize::from(row < half)) % even,
        };
        let blocked = squares(size).filter(|&(row, column)| column != planted(row) && random.usize(..size) > 2);
        let puzzle = blocked.into_iter().try_fold(plain(size), Puzzle::with_block).unwrap();
        for set in InstructionSet::available() {
            assert!(check(puzzle, &[Engine::Backtrack], set) > 0, "n={size}");
        }
        assert_eq!(Engine::best_for(&puzzle), Engine::Backtrack);
    }
}

#[test]
fn a_dead_end_at_the_bottom_of_a_huge_board_is_seen_at_once() {
    let last_row_blocked = (0..32).map(|column| (31, column)).try_fold(plain(32), Puzzle::with_block).unwrap();
    let attacking = plain(32).with_queen((30, 5)).unwrap().with_queen((31, 6)).unwrap();
    for puzzle in [last_row_blocked, attacking] {
        assert_eq!(agreed_count(puzzle), 0);
        assert_eq!(Lister::new(puzzle).solutions().unwrap().next(), None);
    }
}

#[test]
fn auto_takes_checkerboard_for_light_constraints_on_a_large_board() {
    assert_eq!(Engine::best_for(&plain(20).with_queen((3, 7)).unwrap()), Engine::Checkerboard);
    assert_eq!(Engine::best_for(&plain(18).with_block((0, 0)).unwrap()), Engine::Checkerboard);
}

#[test]
fn auto_takes_backtrack_where_queens_of_one_colour_leave_little_to_search() {
    let queens = [(1, 15), (8, 10), (9, 5), (11, 27), (12, 0), (13, 23), (14, 14), (16, 8), (17, 3), (18, 22)];
    let queens = queens.into_iter().chain([(25, 9), (27, 21), (29, 1), (30, 12)]);
    assert_eq!(
        Engine::best_for(&queens.into_iter().try_fold(plain(32), Puzzle::with_queen).unwrap()),
        Engine::Backtrack
    );
}

fn blocked(size: usize, is_blocked: impl Fn(usize, usize) -> bool) -> Puzzle {
    squares(size).filter(|&(row, column)| is_blocked(row, column)).try_fold(plain(size), Puzzle::with_block).unwrap()
}

/// The search from the top row down finds nothing here in a minute.
#[test]
fn a_board_that_narrows_towards_its_last_row_is_listed_whole_and_in_order() {
    let funnel = blocked(25, |row, column| row >= 13 && !(6..19).contains(&column));
    let boards: Vec<_> = Lister::new(funnel).solutions().unwrap().collect();
    assert_eq!([boards.len() as u128, Counter::new(funnel).run().unwrap().solutions], [24_476; 2]);
    assert!(boards.is_sorted_by(|one, next| one < next));
    assert!(boards.iter().all(|board| board.columns()[13..].iter().all(|column| (6..19).contains(column))));
    assert!(visited(&Lister::new(funnel).threads(3)).iter().eq(boards.iter().map(|board| board.columns())));
}

/// Searched from the top row down, each of these would take days or longer.
#[test]
fn a_listing_ends_where_a_count_or_a_shortage_of_columns_shows_that_there_is_no_solution() {
    let parity = blocked(30, |row, column| row % 2 == 0 && column % 2 == 0);
    let hole = blocked(32, |row, column| (7..25).contains(&row) && (7..25).contains(&column));
    for puzzle in [parity, hole] {
        assert_eq!(Lister::new(puzzle).solutions().unwrap().next(), None);
        assert!(visited(&Lister::new(puzzle)).is_empty());
    }
    let mut silences = vec![];
    let ended = Lister::new(parity)
        .for_each_batch_with(drop, std::ops::ControlFlow::<()>::Continue, |done| silences.push(done));
    assert!(ended.unwrap().is_continue() && silences.is_sorted() && (0.0..1.0).contains(&silences[0]));
}

#[test]
#[cfg(feature = "gpu")]
fn a_gpu_agrees_with_the_cpu_on_seeded_puzzles() {
    let (mut random, gpu) = (Rng::with_seed(13), nqueens::Gpu::open(Some(0)).unwrap());
    let mut puzzles =
        [9, 10, 11, 12, 13, 14].repeat(3).into_iter().map(|size| random_puzzle(&mut random, size)).collect::<Vec<_>>();
    for (kind, size) in [(kinds::Kind::QueensAndBlocks, 21), (kinds::Kind::Queens, 27), (kinds::Kind::Queens, 32)] {
        puzzles.push(kinds::puzzle(&mut random, kind, size, &[Engine::Stars], Duration::from_millis(10)));
    }
    for puzzle in puzzles {
        assert_eq!(Counter::new(puzzle).gpu(gpu.clone()).run().unwrap().solutions, agreed_count(puzzle), "{puzzle:?}");
    }
}
