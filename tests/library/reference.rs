//! The oracle: columns in an array, every pair of queens compared, and no bit tricks.

use nqueens::{Puzzle, Square};

/// Every solution, in lexicographic order.
pub fn solutions(puzzle: &Puzzle) -> Vec<Vec<u8>> {
    let size = puzzle.size();
    let allowed = |row: usize| -> Vec<usize> {
        let fits = |&column: &usize| {
            puzzle.blocked().all(|blocked| blocked != Square { row, column })
                && puzzle.queens().all(|queen| queen.row != row || queen.column == column)
        };
        (0..size).filter(fits).collect()
    };
    let mut found = vec![];
    extend(&(0..size).map(allowed).collect::<Vec<_>>(), &mut vec![], &mut found);
    found
}

fn extend(allowed: &[Vec<usize>], columns: &mut Vec<usize>, found: &mut Vec<Vec<u8>>) {
    let row = columns.len();
    if row == allowed.len() {
        return found.push(columns.iter().map(|&column| column as u8).collect());
    }
    for &column in &allowed[row] {
        if columns.iter().enumerate().all(|(above, &other)| other != column && other.abs_diff(column) != row - above) {
            columns.push(column);
            extend(allowed, columns, found);
            columns.pop();
        }
    }
}

/// The least of a solution's eight images.
pub fn first_of_class(solution: &[u8]) -> Vec<u8> {
    let size = solution.len();
    let turn = |columns: &Vec<u8>| {
        let mut turned = vec![0; size];
        for (row, &column) in columns.iter().enumerate() {
            turned[usize::from(column)] = (size - 1 - row) as u8;
        }
        Some(turned)
    };
    let turns = std::iter::successors(Some(solution.to_vec()), turn).take(4);
    turns.flat_map(|columns| [columns.iter().rev().copied().collect(), columns]).min().unwrap()
}
