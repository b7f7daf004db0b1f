//! `nqueens check`.

use crate::cli::failure::Failure;
use crate::cli::options::{self, Constraints};
use crate::cli::read::input;
use crate::cli::read::list::{Entry, Fault, Form, Reader};
use crate::cli::terminal::Console;
use crate::cli::write::figures::plural;
use crate::cli::write::record::{Format, print_json};
use crate::{Board, Lister, Puzzle, Square, oeis};
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ./my-solver 8 | nqueens check
  nqueens check solutions.txt --size 10 --format json
  nqueens check lists-and-drawings.txt --form grid
  nqueens list 20 --limit 5 | nqueens check --partial
  nqueens list 8 --queen d4 | nqueens check --queen d4

It reads grids with any marks, lists of columns from 0 or from 1, and lists of squares. The status is 0 if the list \
passes, 1 if it is wrong or incomplete, and 2 if it was not understood.")]
pub struct Args {
    /// The solutions; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// The board size to expect [default: that of the first solution]
    #[arg(long, value_name = "N", value_parser = options::size, allow_negative_numbers = true)]
    size: Option<usize>,

    /// How the solutions are written; those in another form are passed over [default: as at the start of the input]
    #[arg(long, value_enum)]
    form: Option<Form>,

    /// Accept a list that lacks some solutions
    #[arg(long)]
    partial: bool,

    /// Expect exactly one of each solution's rotations and reflections, whichever it is
    #[arg(long, conflicts_with_all = ["queen", "block"])]
    unique: bool,

    /// The form of the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    constraints: Constraints,
}

pub fn run(args: &Args, console: Console) -> Result<(), Failure> {
    if input::is_standard(&args.file) && args.constraints.reads_standard_input() {
        return Err(Failure::Usage("the board and the solutions cannot both come from standard input".into()));
    }
    let (size, boards) = args.constraints.read_boards(args.size)?;
    let lister = |size| {
        let puzzle = args.constraints.puzzle(size, &boards, console)?;
        let lister = Lister::new(puzzle).unique(args.unique);
        lister.solutions().map(|_| (puzzle, lister)).map_err(Failure::from)
    };
    // Bad options are refused before the input is read, if they can be.
    let known = size.map(lister).transpose()?;
    if input::is_standard(&args.file) && io::stdin().is_terminal() {
        console.note("paste the solutions, then press Ctrl-D (Ctrl-Z and Enter on Windows)");
    }
    let mut reader = Reader::new(size, args.form, args.unique);
    let mut verdict = reader.read(input::open(&args.file).map_err(|error| input::unreadable(&args.file, &error))?);
    let (size, mut missing) = (reader.size(), None);
    if verdict.is_ok() {
        let question = known.map(Ok).or_else(|| size.map(lister)).transpose()?;
        verdict = judge(args, &reader, question, &mut missing)?;
    }

    let solutions = reader.entries.len();
    let printed = match (args.format, &verdict) {
        (Format::Text, Err(_)) => Ok(()),
        (Format::Text, Ok(())) => writeln!(io::stdout(), "ok: {}", describe(args, solutions, size)),
        (Format::Json, verdict) => print_json(&serde_json::json!({
            "ok": verdict.is_ok(),
            "understood": verdict.as_ref().err().is_none_or(|fault| fault.is_understood),
            "n": size,
            "solutions": solutions,
            "unique": args.unique,
            "partial": args.partial,
            "line": verdict.as_ref().err().and_then(|fault| fault.line),
            "problem": verdict.as_ref().err().map(|fault| &fault.problem),
            "missing": missing.as_ref().map(Board::columns),
        })),
    };
    verdict?;
    Ok(printed?)
}

/// Compares a list of valid, distinct solutions with the `question`, which is known if n is.
fn judge(
    args: &Args,
    reader: &Reader,
    question: Option<(Puzzle, Lister)>,
    missing: &mut Option<Board>,
) -> Result<Result<(), Fault>, Failure> {
    let entries = &reader.entries;
    let only_text = reader.first_text.filter(|_| entries.is_empty());
    let only_text =
        only_text.map(|line| Fault::unclear(line, "the input has text, but no solution in a form that is read"));
    let Some((puzzle, lister)) = question else {
        let sizeless =
            Fault::wrong(None, "the input has no solution in it; for a board that has none, give its --size");
        return Ok(only_text.or((!args.partial).then_some(sizeless)).map_or(Ok(()), Err));
    };
    let (queens, blocked): (Vec<_>, Vec<_>) = (puzzle.queens().collect(), puzzle.blocked().collect());
    let breaches = entries.iter().filter_map(|entry| Some((entry.line, breach(&queens, &blocked, &entry.board)?)));
    if let Some((line, problem)) = breaches.min() {
        return Ok(Err(Fault::wrong(line, problem)));
    } else if args.partial {
        return Ok(only_text.map_or(Ok(()), Err));
    }
    *missing = first_missing(&lister, entries)?;
    let incomplete = |board: Board| {
        let (valid, size) = (plural(entries.len(), "valid, distinct solution"), puzzle.size());
        let problem = format!(
            "the list has {valid} for n={size}, but not all (--partial accepts that). \
             The first one missing is {:?}:\n{}",
            board.columns(),
            board.to_string().trim_end()
        );
        // Programs that count from 1 often print an unused first element, which then looks like a queen in the corner.
        let is_padded = reader.given_size.is_none()
            && entries.iter().all(|entry| entry.board.columns()[0] == 0)
            && oeis::ALL.get(size - 1) == Some(entries.len() as u128);
        let padded = is_padded.then(|| {
            Fault::unclear(None, "every solution starts with 0, which may be no column; give --size, or leave it out")
        });
        only_text.or(padded).unwrap_or(Fault::wrong(None, problem))
    };
    Ok(missing.map(incomplete).map_or(Ok(()), Err))
}

fn breach(queens: &[Square], blocked: &[Square], board: &Board) -> Option<String> {
    let has = |square: &&Square| usize::from(board.columns()[square.row]) == square.column;
    let lacking = queens.iter().find(|queen| !has(queen)).map(|queen| format!("this lacks the queen at {queen}"));
    lacking.or_else(|| blocked.iter().find(has).map(|square| format!("this has a queen on {square}, which is blocked")))
}

/// Walks the true list beside the sorted entries, so it stops after at most as many solutions as were handed in.
fn first_missing(lister: &Lister, sorted: &[Entry]) -> Result<Option<Board>, Failure> {
    let mut given = sorted.iter().map(|entry| entry.board);
    let compare =
        |board| if given.next() == Some(board) { ControlFlow::Continue(()) } else { ControlFlow::Break(board) };
    Ok(lister.for_each(compare)?.break_value())
}

fn describe(args: &Args, solutions: usize, size: Option<usize>) -> String {
    let valid = plural(solutions, "valid, distinct solution");
    let orbits = if args.unique { ", up to rotation and reflection" } else { "" };
    match size.filter(|_| !(args.partial && solutions == 0)) {
        None => valid,
        Some(size) if args.partial => format!("{valid} for n={size}{orbits}"),
        Some(size) if args.constraints.are_given() => {
            format!("{valid}: all that there are for this puzzle with n={size}")
        }
        Some(size) => format!("{valid}: all that there are for n={size}{orbits}"),
    }
}
