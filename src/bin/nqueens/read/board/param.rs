//! The `.param` files of CSPLib, in the language Essence':
//!
//! ```text
//! letting n = 8
//! letting init = [[1, 4], [5, 6]]      problem 79: placed queens, counting from 0
//! letting blocks = [[1, 2], [4, 4]]    problem 80: blocked squares, counting from 1
//! ```

use super::FORMS;
use crate::read::input::{printable, shortened};
use nqueens::{Puzzle, Square};

pub fn is_one(text: &str) -> bool {
    words(text).any(|(_, word)| word == "letting")
}

/// Each with its line. `$` starts a comment.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with("language"));
    lines.flat_map(|(number, line)| {
        let words =
            line.split('$').take(1).flat_map(|code| code.split(|it: char| it.is_whitespace() || "=,[]".contains(it)));
        words.filter(|word| !word.is_empty() && *word != "be").map(move |word| (number, word))
    })
}

pub fn parse(text: &str) -> Result<Puzzle, String> {
    let (words, mut size, mut squares) = (words(text).collect::<Vec<_>>(), None, vec![]);
    let unknown = |&(line, word): &(usize, &str)| {
        format!("line {line}: {} is not understood; {FORMS}", shortened(&printable(word), 40))
    };
    for statement in words.chunk_by(|_, next| next.1 != "letting") {
        let [(line, "letting"), name, values @ ..] = statement else { return Err(unknown(&statement[0])) };
        let numbers = values
            .iter()
            .map(|value| value.1.parse().map_err(|_| unknown(value)))
            .collect::<Result<Vec<usize>, _>>()?;
        match (name.1, &numbers[..], numbers.as_chunks()) {
            ("n", &[n], _) if size.is_none() => size = Some(n),
            ("init" | "blocks", _, (pairs, [])) => {
                squares.extend(pairs.iter().map(|&pair| (*line, name.1 == "init", pair)))
            }
            _ => return Err(unknown(name)),
        }
    }
    let empty = Puzzle::new(size.ok_or("there is no `letting n = …`")?).map_err(|error| error.to_string())?;
    squares.into_iter().try_fold(empty, |puzzle, (line, is_queen, [row, column])| {
        let (base, size) = (usize::from(!is_queen), puzzle.size());
        if [row, column].iter().any(|number| !(base..size + base).contains(number)) {
            return Err(format!("line {line}: [{row}, {column}] is off the {size}×{size} board, counting from {base}"));
        }
        let square = Square { row: row - base, column: column - base };
        if is_queen { puzzle.with_queen(square) } else { puzzle.with_block(square) }
            .map_err(|error| format!("line {line}: {error}"))
    })
}
