use crate::{plain, reference};
use nqueens::{Board, Error, InstructionSet, Lister, Square};
use std::ops::ControlFlow;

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
fn batches_of_several_roots_come_valid_in_order_and_complete() {
    let boards: Vec<_> = nqueens::solutions(14).unwrap().collect();
    assert_eq!(boards.len(), 365_596);
    assert!(boards.is_sorted_by(|one, next| one < next));
    assert!(boards.iter().all(|board| Board::new(board.columns()).unwrap() == *board));
    assert!(visited(&Lister::new(plain(14)).threads(17)).iter().eq(boards.iter().map(Board::columns)));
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
