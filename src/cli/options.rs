//! The options that several subcommands share.

use crate::cli::failure::Failure;
use crate::cli::read::{board, input};
use crate::cli::terminal::Console;
use crate::cli::terminal::signals;
use crate::cli::write::figures::plural;
use crate::text::{self, Kind};
use crate::{Engine, Gpu, InstructionSet, MAX_THREADS, Puzzle, Square, Subject};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;
use std::time::Duration;

pub fn size(text: &str) -> Result<usize, String> {
    let size = text.parse().ok().filter(|&size| size <= Puzzle::MAX_SIZE);
    size.ok_or_else(|| format!("the board size is a whole number from 0 to {}", Puzzle::MAX_SIZE))
}

pub fn threads(text: &str) -> Result<usize, String> {
    let threads = text.trim().parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads));
    threads.ok_or_else(|| format!("a thread count is a whole number from 1 to {MAX_THREADS}"))
}

/// The ends of `A..B` or `A..=B`, which both include B. `None` if the text is no range.
pub fn ends_of_range(text: &str) -> Option<(&str, &str)> {
    text.split_once("..").map(|(first, last)| (first, last.strip_prefix('=').unwrap_or(last)))
}

/// A number above 0, of a unit with so many seconds.
pub fn time_in(unit: f64) -> impl Fn(&str) -> Result<Duration, &'static str> + Clone {
    move |text| {
        let time = text.parse().ok().and_then(|number: f64| Duration::try_from_secs_f64(number * unit).ok());
        time.filter(|time| !time.is_zero()).ok_or("give a plain number above 0, as in 10 or 0.5")
    }
}

/// `auto`, or one of several things.
#[derive(Clone, Copy)]
pub struct OrAuto<T>(pub Option<T>);

fn or_auto<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = OrAuto<T>> {
    let names = ["auto"].into_iter().chain(all.iter().copied().map(name));
    PossibleValuesParser::new(names).map(move |text| OrAuto(all.iter().copied().find(|&choice| name(choice) == text)))
}

pub const ENGINE_HELP: &str = "The method. backtrack searches row by row, and is fastest up to n=13. checkerboard \
    counts the queens on white and on black squares apart, and is fastest up to n=22. stars shares that work between \
    similar rows, and is fastest above. auto takes the one that should be fastest for the puzzle";

pub fn engine() -> impl TypedValueParser<Value = OrAuto<Engine>> {
    or_auto(Engine::ALL, Engine::name)
}

#[derive(clap::Args)]
pub struct Simd {
    /// The instruction set; auto takes the best that this CPU has
    #[arg(long, default_value = "auto", value_parser = or_auto(&InstructionSet::ALL, InstructionSet::name))]
    simd: OrAuto<InstructionSet>,
}

impl Simd {
    pub fn asked(&self) -> Option<InstructionSet> {
        self.simd.0
    }

    pub fn get(&self) -> InstructionSet {
        self.simd.0.unwrap_or_else(InstructionSet::best)
    }
}

#[derive(clap::Args)]
pub struct GpuArgs {
    /// Count with stars on the best GPU, or on the one with this index; a wrong index lists them
    #[arg(long, value_name = "INDEX", require_equals = true)]
    gpu: Option<Option<usize>>,
}

impl GpuArgs {
    pub fn open(&self) -> Result<Option<Gpu>, Failure> {
        self.gpu.inspect(|_| signals::die_even_if_stuck());
        Ok(self.gpu.map(Gpu::open).transpose()?)
    }

    /// The option as it was given.
    pub fn spelled(&self) -> Option<String> {
        self.gpu.map(|index| index.map_or("--gpu".into(), |index| format!("--gpu={index}")))
    }
}

#[derive(clap::Args)]
pub struct Search {
    /// The number of threads [default: the CPUs that this process may use, as far as memory allows]
    #[arg(short, long, value_name = "T", value_parser = threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,

    #[command(flatten)]
    pub simd: Simd,

    /// Treat rotations and reflections of a solution as the same (OEIS A002562)
    #[arg(long)]
    pub unique: bool,
}

/// By default, a count without a checkpoint starts to save after this many seconds.
pub const AUTOSAVE_AFTER: u64 = 60;

#[derive(clap::Args)]
pub struct CountArgs {
    #[command(flatten)]
    pub search: Search,

    #[arg(long, default_value = "auto", value_parser = engine(), help = ENGINE_HELP)]
    pub engine: OrAuto<Engine>,

    #[command(flatten)]
    pub gpu: GpuArgs,

    /// Count again with the fastest other engine, and compare
    #[arg(long)]
    pub verify: bool,

    /// Count only the solutions that a half or a quarter turn leaves unchanged (OEIS A032522 and A033148)
    #[arg(long, value_name = "TURN", value_parser = turn(), conflicts_with_all = ["unique", "verify", "gpu"])]
    pub symmetric: Option<Subject>,

    /// Without --checkpoint, start saving to a file in the current folder after so many seconds
    #[arg(long, value_name = "S", default_value_t = AUTOSAVE_AFTER, help_heading = "Long runs")]
    pub autosave_after: u64,
}

fn turn() -> impl TypedValueParser<Value = Subject> {
    const TURNS: [Subject; 2] = [Subject::HalfTurn, Subject::QuarterTurn];
    let subject =
        |name: String| TURNS.into_iter().find(|it| it.turn() == Some(&name)).expect("clap has checked the name");
    PossibleValuesParser::new(TURNS.into_iter().filter_map(Subject::turn)).map(subject)
}

impl CountArgs {
    pub fn subject(&self) -> Subject {
        self.symmetric.unwrap_or(if self.search.unique { Subject::Unique } else { Subject::All })
    }
}

#[derive(clap::Args)]
pub struct PuzzleArgs {
    /// The board size, 0 to 32; may be left out with --board
    #[arg(value_parser = size, allow_negative_numbers = true, required_unless_present = "board")]
    n: Option<usize>,

    #[command(flatten)]
    constraints: Constraints,
}

impl PuzzleArgs {
    pub fn read(&self, console: Console) -> Result<Puzzle, Failure> {
        let (size, boards) = self.constraints.read_boards(self.n)?;
        self.constraints.puzzle(size.expect("clap requires N or a board"), &boards, console)
    }
}

/// A square as it was given. One of chess counts from the bottom, so its row depends on n.
#[derive(Clone)]
enum GivenSquare {
    At(Square),
    Chess { name: String, file: usize, rank: usize },
}

fn square(text: &str) -> Result<GivenSquare, String> {
    let plain = text::plain(text);
    let tokens = text::tokens(&plain);
    let squares = tokens
        .iter()
        .filter(|it| tokens.len() == 1 && it.kind == Kind::Chess)
        .flat_map(|it| text::chess_squares(it.text));
    match Vec::from_iter(squares)[..] {
        [(file, rank)] => Ok(GivenSquare::Chess { name: text.into(), file, rank }),
        _ => text.parse().map(GivenSquare::At).map_err(|error| format!("{error}, or as in chess, d4")),
    }
}

impl GivenSquare {
    fn on(&self, size: usize) -> Result<Square, Failure> {
        match *self {
            Self::At(square) => Ok(square),
            Self::Chess { file, rank, .. } if file < size && rank <= size => {
                Ok(Square { row: size - rank, column: file })
            }
            Self::Chess { ref name, .. } => {
                Err(Failure::Usage(format!("square {name} is off the {size}×{size} board")))
            }
        }
    }
}

#[derive(clap::Args)]
pub struct Constraints {
    /// Place a queen on ROW,COLUMN, from 0 at the top left, or on a chess square such as d4; may be repeated
    #[arg(long, value_name = "R,C", value_parser = square, allow_hyphen_values = true, help_heading = "Puzzle")]
    queen: Vec<GivenSquare>,

    /// Keep queens off a square; may be repeated
    #[arg(long, value_name = "R,C", value_parser = square, allow_hyphen_values = true, help_heading = "Puzzle")]
    block: Vec<GivenSquare>,

    /// Read a grid of Q for a queen, . for an empty square and x for a blocked one, a grid of 0 and 1, or a CSPLib
    /// .param file; - is standard input
    #[arg(long, value_name = "FILE", help_heading = "Puzzle")]
    board: Vec<PathBuf>,
}

impl Constraints {
    pub fn are_given(&self) -> bool {
        self.queen.len() + self.block.len() + self.board.len() > 0
    }

    pub fn reads_standard_input(&self) -> bool {
        self.board.iter().any(|path| input::is_standard(path))
    }

    /// The boards, and their size. That is `size`, if it is known.
    pub fn read_boards(&self, mut size: Option<usize>) -> Result<(Option<usize>, Vec<Puzzle>), Failure> {
        let read = |path: &PathBuf| board::read(path, size).inspect(|board| size = Some(board.size()));
        let boards = self.board.iter().map(read).collect::<Result<_, _>>()?;
        Ok((size, boards))
    }

    /// The puzzle, with a note on what was understood.
    pub fn puzzle(&self, size: usize, boards: &[Puzzle], console: Console) -> Result<Puzzle, Failure> {
        let on_board = |squares: &[GivenSquare]| squares.iter().map(|it| it.on(size)).collect::<Result<Vec<_>, _>>();
        let mut queens = on_board(&self.queen)?.into_iter().chain(boards.iter().flat_map(Puzzle::queens));
        let mut blocked = on_board(&self.block)?.into_iter().chain(boards.iter().flat_map(Puzzle::blocked));
        let puzzle = blocked.try_fold(queens.try_fold(Puzzle::new(size)?, Puzzle::with_queen)?, Puzzle::with_block)?;
        if self.are_given() {
            let queens = plural(puzzle.queens().count(), "queen");
            console.note(format_args!("{size}×{size}, {queens}, {} blocked", puzzle.blocked().count()));
        }
        if let Some((first, second)) = puzzle.attacking_queens() {
            console.note(format_args!(
                "note: the queens at {first} and {second} attack each other, so there is no solution"
            ));
        }
        Ok(puzzle)
    }
}
