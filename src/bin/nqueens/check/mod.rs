//! `nqueens check`.

mod lexer;
mod reader;

use crate::failure::Failure;
use crate::status::{Console, plural};
use crate::{input, options};
use nqueens::{Board, Lister, Puzzle};
use reader::{Entry, List, Reader};
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ./my-solver 8 | nqueens check
  nqueens check solutions.txt --size 10
  nqueens list 20 --limit 5 | nqueens check --partial

It reads the board, json and columns formats of `nqueens list`, also with comments, captions or Python's quotes.")]
pub struct Args {
    /// The solutions [default: standard input]
    file: Option<PathBuf>,

    /// The board size to expect [default: that of the first solution]
    #[arg(long, value_name = "N", value_parser = options::size, allow_negative_numbers = true)]
    size: Option<usize>,

    /// Accept a list that lacks some solutions
    #[arg(long)]
    partial: bool,
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    let List { mut entries, size, captions } = read(args, console)?;
    if let Some(first) = captions.first() {
        console.note(format_args!("passed over the words on {}, from line {first}", plural(captions.len(), "line")));
    }
    entries.sort_unstable();
    if let Some([first, again]) =
        entries.array_windows().filter(|[one, next]| one.board == next.board).min_by_key(|[_, again]| again.line)
    {
        return Err(Failure::Failed(format!("line {}: this repeats the solution on line {}", again.line, first.line)));
    }
    let valid = plural(entries.len(), "valid, distinct solution");
    let verdict = match size.filter(|_| !(args.partial && entries.is_empty())) {
        None if args.partial && captions.is_empty() => valid,
        None if args.partial => return Err(Failure::Failed("the input has words in it, but no solution".into())),
        None => {
            return Err(Failure::Failed(
                "the input has no solution in it; for a board that has none, give its --size".into(),
            ));
        }
        Some(size) if args.partial => format!("{valid} for n={size}"),
        Some(size) => match first_missing(size, &entries)? {
            None => format!("{valid}: all that there are for n={size}"),
            Some(board) => {
                let (missing, columns) = (board.to_string(), board.columns());
                return Err(Failure::Failed(format!(
                    "the list has {valid} for n={size}, but not all (--partial accepts that). \
                     The first one missing is {columns:?}:\n{}",
                    missing.trim_end()
                )));
            }
        },
    };
    Ok(writeln!(io::stdout(), "ok: {verdict}")?)
}

fn read(args: &Args, console: Console) -> Result<List, Failure> {
    let path = args.file.as_ref().filter(|path| path.as_os_str() != "-");
    let name = path.map_or("standard input".into(), |path| path.display().to_string());
    let unreadable = |error: io::Error| input::unreadable(&name, &error);
    let source: Box<dyn Read> = match path {
        Some(path) => Box::new(File::open(path).map_err(unreadable)?),
        None => Box::new(io::stdin()),
    };
    if path.is_none() && io::stdin().is_terminal() {
        console.note("paste the solutions, then press Ctrl-D (Ctrl-Z and Enter on Windows)");
    }
    let mut source = BufReader::with_capacity(1 << 16, input::decoded(source));
    let (mut reader, mut text) = (Reader::new(args.size), vec![]);
    while source.read_until(b'\n', &mut text).map_err(unreadable)? > 0 {
        let lines = String::from_utf8_lossy(&text);
        lines
            .trim_end_matches(['\n', '\r'])
            .split('\r')
            .try_for_each(|line| reader.line(line))
            .map_err(Failure::Failed)?;
        text.clear();
    }
    reader.finish().map_err(Failure::Failed)
}

/// Walks the true list beside the sorted entries, so it stops after at most as many solutions as were handed in.
fn first_missing(size: usize, sorted: &[Entry]) -> Result<Option<Board>, Failure> {
    let mut given = sorted.iter().map(|entry| entry.board);
    let compare =
        |board| if given.next() == Some(board) { ControlFlow::Continue(()) } else { ControlFlow::Break(board) };
    Ok(Lister::new(Puzzle::new(size)?).for_each(compare)?.break_value())
}
