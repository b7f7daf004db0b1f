//! The `.param` files of CSPLib, in the language Essence'. `$` starts a comment.
//!
//! ```text
//! letting n = 8
//! letting init = [[1, 4], [5, 6]]      problem 79: placed queens, counting from 0
//! letting blocks = [[1, 2], [4, 4]]    problem 80: blocked squares, counting from 1
//! ```

use super::input::{printable, shortened};
use crate::Puzzle;
use crate::text::{Token, tokens};

/// `None` if the text is no such file.
pub fn parse(text: &str) -> Option<Result<Puzzle, String>> {
    let code = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with("language"));
    let fields =
        code.flat_map(|(number, line)| line.split('$').take(1).flat_map(tokens).map(move |token| (number, token)));
    let fields: Vec<_> = fields.filter(|(_, token)| token.is_field() && token.text != "be").collect();
    let has = |word: &str| fields.iter().any(|(_, token)| token.text == word);
    if has("diags") {
        return Some(Err(
            "excluded diagonals are not read; only placed queens (init) and blocked squares (blocks) are".into(),
        ));
    }
    has("letting").then(|| puzzle(&fields))
}

fn puzzle(fields: &[(usize, Token)]) -> Result<Puzzle, String> {
    let (mut size, mut squares) = (None, vec![]);
    let unknown = |(line, token): &(usize, Token)| {
        let word = shortened(&printable(token.text), 40);
        format!("line {line}: {word} is not understood; only n, init and blocks are read, each after `letting`")
    };
    for statement in fields.chunk_by(|_, next| next.1.text != "letting") {
        let [(line, Token { text: "letting", .. }), name, values @ ..] = statement else {
            return Err(unknown(&statement[0]));
        };
        let number = |value: &(_, Token)| value.1.text.parse().ok();
        let numbers = values
            .iter()
            .map(|value| number(value).ok_or_else(|| unknown(value)))
            .collect::<Result<Vec<usize>, _>>()?;
        match (name.1.text, &numbers[..], numbers.as_chunks()) {
            ("n", &[n], _) if size.is_none() => size = Some(n),
            (name @ ("init" | "blocks"), _, (pairs, [])) => {
                squares.extend(pairs.iter().map(|&pair| (line, name == "init", pair)))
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
        let add = if is_queen { Puzzle::with_queen } else { Puzzle::with_block };
        add(puzzle, (row - base, column - base)).map_err(|error| format!("line {line}: {error}"))
    })
}
