//! `nqueens list`.

use crate::cli::failure::Failure;
use crate::cli::options::{PuzzleArgs, Search};
use crate::cli::terminal::Console;
use crate::cli::write;
use crate::{Board, Lister, Puzzle};
use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::ControlFlow;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nqueens list 8
  nqueens list 4 --format json
  nqueens list 30 --limit 1 --format columns
  nqueens list 8 --unique --format svg > twelve.svg
  nqueens list --board puzzle.txt")]
pub struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    #[command(flatten)]
    search: Search,

    /// The form of the solutions
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Stop after K solutions
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    limit: Option<u64>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Rows of Q and . with a blank line between boards
    #[default]
    Board,
    /// An array of boards, each an array of rows
    Json,
    /// A line for each solution: the column of each row's queen, from 0
    Columns,
    /// A sheet of chessboards
    Svg,
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let (puzzle, Search { threads, simd, unique }) = (args.puzzle.read(console)?, &args.search);
    let lister = Lister::new(puzzle).threads(*threads).instruction_set(simd.get()).unique(*unique);
    // Bad settings are refused here, before anything is printed.
    _ = lister.solutions()?;
    let limit = args.limit.unwrap_or(u64::MAX);
    let stream = |punctuation, write| stream(&lister, limit, punctuation, write, console);
    let has_printed_any = match args.format {
        Format::Board => stream(Punctuation { between: "\n", ..Punctuation::default() }, write_rows),
        Format::Json => stream(Punctuation { start: "[", between: ",\n ", end: "]\n" }, write_json),
        Format::Columns => stream(Punctuation::default(), write_columns),
        Format::Svg => draw(&lister, &puzzle, limit, console),
    }?;
    if !has_printed_any && limit > 0 {
        console.note("there is no solution");
    }
    Ok(())
}

const SEARCHING: &str = "searching";

/// Prints a sheet, and returns whether it has any solution.
fn draw(lister: &Lister, puzzle: &Puzzle, limit: u64, console: Console) -> Result<bool, Failure> {
    let (mut boards, wanted) = (vec![], limit.min(write::boards::MAX_BOARDS as u64 + 1) as usize);
    let keep = |batch: Vec<Board>| {
        boards.extend(batch.into_iter().take(wanted - boards.len()));
        if boards.len() == wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut meter = console.meter(SEARCHING.into());
    _ = lister.for_each_batch_with(|batch| batch, keep, move |done| meter.show_search(done))?;
    let note = if limit == 0 { "The puzzle" } else { "No solution" };
    io::stdout().write_all(write::boards::sheet(puzzle, &boards, note)?.as_bytes())?;
    Ok(!boards.is_empty())
}

#[derive(Default)]
struct Punctuation {
    start: &'static str,
    between: &'static str,
    end: &'static str,
}

/// Prints the solutions as they come, and returns whether there was any.
///
/// The workers turn boards into text. All boards of one size take equally many bytes, so a batch is easy to cut.
fn stream(
    lister: &Lister,
    limit: u64,
    punctuation: Punctuation,
    write: fn(&Board, &mut Vec<u8>),
    console: Console,
) -> Result<bool, Failure> {
    let to_text = |boards: Vec<Board>| {
        let mut text = vec![];
        for (nth, board) in boards.iter().enumerate() {
            text.extend_from_slice(punctuation.between.as_bytes());
            write(board, &mut text);
            if nth == 0 {
                text.reserve_exact(text.len() * boards.len());
            }
        }
        (boards.len(), text)
    };
    let (mut out, mut left) = (io::stdout().lock(), limit);
    out.write_all(punctuation.start.as_bytes())?;
    let meter = RefCell::new(console.meter(SEARCHING.into()));
    let print = |(boards, text): (usize, Vec<u8>)| {
        let wanted = left.min(boards as u64);
        if wanted > 0 {
            // This clears the bar before boards go to the same terminal, and times the next silence afresh.
            meter.replace(console.meter(SEARCHING.into()));
            let start = if left == limit { punctuation.between.len() } else { 0 };
            if let Err(error) =
                out.write_all(&text[start..text.len() / boards * wanted as usize]).and_then(|()| out.flush())
            {
                return ControlFlow::Break(Err(error));
            }
        }
        left -= wanted;
        if left == 0 { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) }
    };
    let ended = lister.for_each_batch_with(to_text, print, |done| meter.borrow_mut().show_search(done))?;
    drop(meter);
    ended.break_value().transpose()?;
    out.write_all(punctuation.end.as_bytes())?;
    Ok(left < limit)
}

fn write_rows(board: &Board, text: &mut Vec<u8>) {
    let (start, line) = (text.len(), board.size() + 1);
    text.resize(start + board.size() * line, b'.');
    // The empty board is a blank line, so that it differs from no board.
    text.extend((board.size() == 0).then_some(b'\n'));
    for (row, &column) in text[start..].chunks_exact_mut(line).zip(board.columns()) {
        (row[usize::from(column)], row[line - 1]) = (b'Q', b'\n');
    }
}

fn write_json(board: &Board, text: &mut Vec<u8>) {
    text.push(b'[');
    let (start, item) = (text.len(), board.size() + 3);
    text.resize(start + board.size() * item, b'.');
    for (row, &column) in text[start..].chunks_exact_mut(item).zip(board.columns()) {
        (row[0], row[1 + usize::from(column)], row[item - 2], row[item - 1]) = (b'"', b'Q', b'"', b',');
    }
    text.pop_if(|_| board.size() > 0);
    text.push(b']');
}

fn write_columns(board: &Board, text: &mut Vec<u8>) {
    // Without a branch on the number of digits, which no CPU could predict.
    let (mut line, mut len) = ([0; 3 * crate::Puzzle::MAX_SIZE], 0);
    for &column in board.columns() {
        line[len] = b'0' + column / 10;
        len += usize::from(column >= 10);
        (line[len], line[len + 1]) = (b'0' + column % 10, b' ');
        len += 2;
    }
    text.extend_from_slice(&line[..len.saturating_sub(1)]);
    text.push(b'\n');
}
