//! Puzzles, boards and engines as text, and the images of a board.

use crate::{plain, reference};
use nqueens::{Board, Engine, Error, Puzzle};
use std::collections::BTreeSet;

#[test]
fn what_is_printed_parses_again() {
    for puzzle in [plain(0), plain(1), plain(32).with_queen((31, 0)).unwrap().with_block((2, 31)).unwrap()] {
        assert_eq!(puzzle.to_string().parse::<Puzzle>().unwrap(), puzzle);
    }
    for board in (0..=6).flat_map(|size| nqueens::solutions(size).unwrap()) {
        assert_eq!(board.to_string().parse::<Board>().unwrap(), board);
    }
    assert!(Engine::ALL.iter().all(|engine| engine.to_string().parse::<Engine>().unwrap() == *engine));
}

#[test]
fn other_text_is_an_error_that_names_its_row() {
    assert!(matches!("... .. ...".parse::<Puzzle>(), Err(Error::Row(1))));
    assert!(matches!("... ... ♛".parse::<Puzzle>(), Err(Error::Row(2))));
    assert!(matches!(". ".repeat(33).parse::<Puzzle>(), Err(Error::TooLarge(33))));
    assert!(matches!(".Q.. ...Q .... ..Q.".parse::<Board>(), Err(Error::NoQueen(2))));
    assert!(matches!("QQ ..".parse::<Board>(), Err(Error::Attack(..))));
    assert!(matches!("auto".parse::<Engine>(), Err(Error::UnknownEngine)));
}

#[test]
fn the_images_of_a_board_are_its_class() {
    let mut sizes_of_classes = BTreeSet::new();
    for board in (0..=8).flat_map(|size| nqueens::solutions(size).unwrap()) {
        let images = BTreeSet::from(board.images());
        assert_eq!(images.first().unwrap().columns(), reference::first_of_class(board.columns()));
        assert!(board.images()[0] == board && images.iter().all(|image| Board::new(image.columns()).is_ok()));
        sizes_of_classes.insert(images.len());
    }
    assert_eq!(sizes_of_classes, [1, 2, 4, 8].into());
}
