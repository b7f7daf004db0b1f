//! The options that several subcommands share.

use crate::failure::Failure;
use crate::grid;
use crate::status::{Console, plural};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nqueens::{Engine, Gpu, InstructionSet, MAX_THREADS, Puzzle, Square};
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

pub const ENGINE_HELP: &str = "The method; auto takes the one that is expected to be fastest";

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
        Ok(self.gpu.map(Gpu::open).transpose()?)
    }

    /// The option as it was given.
    pub fn spelled(&self) -> Option<String> {
        self.gpu.map(|index| index.map_or("--gpu".into(), |index| format!("--gpu={index}")))
    }
}

#[derive(clap::Args)]
pub struct Search {
    /// The number of threads [default: the CPUs that this process may use]
    #[arg(short, long, value_name = "T", value_parser = threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,

    #[command(flatten)]
    pub simd: Simd,

    /// Treat rotations and reflections of a solution as the same (OEIS A002562)
    #[arg(long)]
    pub unique: bool,
}

#[derive(clap::Args)]
pub struct PuzzleArgs {
    /// The board size, 0 to 32; may be left out with --board
    #[arg(value_parser = size, allow_negative_numbers = true, required_unless_present = "board")]
    n: Option<usize>,

    /// Place a queen, counting rows and columns from 0; may be repeated
    #[arg(long, value_name = "R,C", allow_hyphen_values = true, help_heading = "Puzzle")]
    queen: Vec<Square>,

    /// Keep queens off a square; may be repeated
    #[arg(long, value_name = "R,C", allow_hyphen_values = true, help_heading = "Puzzle")]
    block: Vec<Square>,

    /// Read a grid: Q for a queen; . _ or - for an empty square; * x or # for a blocked one
    #[arg(long, value_name = "FILE", help_heading = "Puzzle")]
    board: Vec<PathBuf>,
}

impl PuzzleArgs {
    /// The puzzle, with a note on what was understood.
    pub fn read(&self, console: Console) -> Result<Puzzle, Failure> {
        let (mut size, mut queens, mut blocked) = (self.n, self.queen.clone(), self.block.clone());
        for path in &self.board {
            let grid = grid::read(path, size)?;
            size = Some(grid.size());
            queens.extend(grid.queens());
            blocked.extend(grid.blocked());
        }
        let puzzle = Puzzle::new(size.expect("clap requires N or a board"))?;
        let puzzle = queens.into_iter().try_fold(puzzle, Puzzle::with_queen)?;
        let puzzle = blocked.into_iter().try_fold(puzzle, Puzzle::with_block)?;
        if !puzzle.is_plain() || !self.board.is_empty() {
            let (size, queens) = (puzzle.size(), plural(puzzle.queens().count(), "queen"));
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
