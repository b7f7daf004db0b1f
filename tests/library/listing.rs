use crate::{plain, reference};
use nqueens::{Board, Counter, Error, InstructionSet, Lister, Puzzle, Square};
use std::ops::ControlFlow;

/// The first queens of n=32, placed so that they attack little of the last twelve rows.
const RICH_START: [usize; 17] = [15, 19, 16, 13, 17, 12, 18, 23, 29, 3, 9, 31, 1, 30, 0, 7, 25];

pub fn visited(lister: &Lister) -> Vec<Vec<u8>> {
    let mut boards = vec![];
    let keep = |board: Board| {
        boards.push(board.columns().to_vec());
        ControlFlow::<()>::Continue(())
    };
    assert!(lister.for_each(keep).unwrap().is_continue());
    boards
}

#[test]
fn the_list_is_that_of_the_reference_on_every_instruction_set_and_thread_count() {
    for size in 0..=11 {
        let all = reference::solutions(&plain(size));
        let firsts: Vec<_> =
            all.iter().filter(|&solution| *solution == reference::first_of_class(solution)).cloned().collect();
        for (set, threads) in InstructionSet::available().flat_map(|set| [1, 3].map(|threads| (set, threads))) {
            let lister = Lister::new(plain(size)).instruction_set(set).threads(threads);
            assert_eq!(visited(&lister), all, "{lister:?}");
            assert_eq!(visited(&lister.unique(true)), firsts, "n={size}");
        }
    }
}

#[test]
fn a_part_of_a_large_board_that_is_rich_in_solutions_comes_in_small_batches_in_order_and_complete() {
    let puzzle = RICH_START.into_iter().enumerate().try_fold(plain(32), Puzzle::with_queen).unwrap();
    let (lister, mut largest) = (Lister::new(puzzle), 0);
    let note = |len: usize| {
        largest = largest.max(len);
        ControlFlow::<()>::Continue(())
    };
    assert!(lister.for_each_batch(|boards| boards.len(), note).unwrap().is_continue());
    let boards: Vec<_> = lister.solutions().unwrap().collect();
    assert!(largest <= 1536 && boards.len() > 50_000, "{largest} of {}", boards.len());
    assert_eq!(boards.len() as u128, Counter::new(puzzle).run().unwrap().solutions);
    assert!(boards.is_sorted_by(|one, next| one < next));
    assert!(boards.iter().all(|board| Board::new(board.columns()).unwrap() == *board));
    assert!(visited(&lister.threads(17)).iter().eq(boards.iter().map(Board::columns)));
}

#[test]
fn the_first_solutions_are_a141843() {
    let published: [&[u8]; 10] = [
        &[1],
        &[2, 4, 1, 3],
        &[1, 3, 5, 2, 4],
        &[2, 4, 6, 1, 3, 5],
        &[1, 3, 5, 7, 2, 4, 6],
        &[1, 5, 8, 6, 3, 7, 2, 4],
        &[1, 3, 6, 8, 2, 4, 9, 7, 5],
        &[1, 3, 6, 8, 10, 5, 9, 2, 4, 7],
        &[1, 3, 5, 7, 9, 11, 2, 4, 6, 8, 10],
        &[1, 3, 5, 8, 10, 12, 6, 11, 2, 7, 9, 4],
    ];
    for one_based in published {
        let first = nqueens::solutions(one_based.len()).unwrap().next().unwrap();
        assert!(first.columns().iter().map(|column| column + 1).eq(one_based.iter().copied()), "{first:?}");
    }
}

#[test]
fn a_break_ends_an_endless_listing() {
    let first = Lister::new(plain(27)).for_each(ControlFlow::Break).unwrap().break_value();
    assert_eq!(first, nqueens::solutions(27).unwrap().next());
}

#[test]
fn a_board_can_only_be_built_valid() {
    let square = |row, column| Square { row, column };
    assert!(
        matches!(Board::new(&[1, 3, 2, 0]), Err(Error::Attack(one, other)) if (one, other) == (square(1, 3), square(2, 2)))
    );
    assert!(matches!(Board::new(&[1, 3, 0, 4]), Err(Error::OffBoard { size: 4, .. })));
    assert!(matches!(Board::new(&[0; 33]), Err(Error::TooLarge(33))));
}

#[test]
fn a_listing_can_be_cancelled_before_it_starts_and_between_its_boards() {
    for size in [8, 30] {
        let cancel = nqueens::Cancel::new();
        let lister = Lister::new(plain(size)).cancel_with(&cancel);
        cancel.cancel();
        assert!(matches!(lister.for_each(ControlFlow::Break), Err(nqueens::Error::Cancelled)));
        assert_eq!(lister.solutions().unwrap().count(), 0);
    }
    let cancel = nqueens::Cancel::new();
    let cancel_at_the_first = |_| {
        cancel.cancel();
        ControlFlow::<()>::Continue(())
    };
    let outcome = Lister::new(plain(22)).cancel_with(&cancel).for_each(cancel_at_the_first);
    assert!(matches!(outcome, Err(nqueens::Error::Cancelled)));
}
