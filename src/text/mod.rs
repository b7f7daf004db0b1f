//! Boards as people and programs write them. The command reads lists and boards with this module, and so does
//! [`Puzzle::from_str`](crate::Puzzle). It is no part of the API.

mod rows;
mod tokens;

pub use rows::{BLANK, is_rule, puzzle, rows};
pub use tokens::{Kind, Token, chess_squares, plain, tokens};
