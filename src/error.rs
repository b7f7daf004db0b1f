//! Everything that can go wrong.

use crate::{CheckpointError, Engine, InstructionSet, MAX_THREADS, Puzzle, Shard, Square};
use bytesize::ByteSize;
use std::path::PathBuf;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The board size is above [`Puzzle::MAX_SIZE`].
    #[error("a board of size {0} is too large; the size is 0 to {max}", max = Puzzle::MAX_SIZE)]
    TooLarge(usize),

    /// Text is not a [`Square`].
    #[error("a square is ROW,COLUMN, counting from 0, as in 0,3")]
    Square,

    /// This row of a text is not one of a [`Puzzle`].
    #[error("row {0}, counting from 0, must have one of Q . or x for each row that there is")]
    Row(usize),

    /// This row of a would-be solution has no queen.
    #[error("row {0}, counting from 0, has no queen")]
    NoQueen(usize),

    /// Text is not the name of an [`Engine`].
    #[error("there is no such engine; choose one of {}", Engine::ALL.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "))]
    UnknownEngine,

    /// A square is not on the board.
    #[error("square {square} is off the {size}×{size} board; rows and columns count from 0")]
    OffBoard {
        /// The square.
        square: Square,
        /// The n of the board.
        size: usize,
    },

    /// A square has a queen and is blocked too.
    #[error("square {0} has a queen and is blocked; drop one of the two")]
    QueenOnBlock(Square),

    /// Two queens of a would-be solution attack each other.
    #[error("the queens at {0} and {1} attack each other")]
    Attack(Square, Square),

    /// Orbits under rotation and reflection were asked of a puzzle with constraints.
    #[error(
        "unique solutions need an empty board: turning or reflecting a solution moves it off the placed queens \
         and onto blocked squares; ask for all solutions instead"
    )]
    UniqueWithConstraints,

    /// Symmetric solutions were asked of a puzzle with constraints, of a GPU, or of an engine other than `backtrack`.
    #[error("symmetric solutions are counted only on an empty board, by the backtrack engine on a CPU")]
    Symmetric,

    /// The thread count is 0 or above [`MAX_THREADS`].
    #[error("cannot use {0} threads; choose 1 to {MAX_THREADS}")]
    Threads(usize),

    /// The system would not start the threads.
    #[error("cannot start {threads} threads: {reason}; try fewer")]
    Spawn {
        /// How many were asked for.
        threads: usize,
        /// What the system said.
        reason: String,
    },

    /// The CPU lacks the instruction set.
    #[error(
        "this CPU has no {0}; choose one of {available}",
        available = InstructionSet::available().map(InstructionSet::name).collect::<Vec<_>>().join(", ")
    )]
    MissingInstructionSet(InstructionSet),

    /// The count cannot fit in memory.
    #[error("this count needs {} of memory, and the process may use {}", ByteSize(*needed), ByteSize(*limit))]
    Memory {
        /// An upper bound, in bytes. Against a limit on address space, it includes what threads reserve.
        needed: u64,
        /// The lowest of the machine's memory, the control group's limit and the resource limits, in bytes.
        limit: u64,
    },

    /// A shard is not I/K with 1 ≤ I ≤ K.
    #[error("a shard is I/K, with I from 1 to K and K at most {}, as in 3/16", Shard::MAX_COUNT)]
    Shard,

    /// A shard was to be counted with no file to keep its result.
    #[error("a shard needs a checkpoint file to keep its result; name one")]
    ShardWithoutCheckpoint,

    /// A checkpoint file cannot be used.
    #[error("{}: {problem}", path.display())]
    Checkpoint {
        /// The file.
        path: PathBuf,
        /// What is the matter with it.
        problem: CheckpointError,
    },

    /// None of the files to merge holds a count yet.
    #[error("no count has started in these files; try again when one has")]
    NothingToMerge,

    /// The subtotals add up to something that no count can be.
    #[error("the subtotals do not add up to a possible count, so one of them is wrong; count again")]
    ImpossibleTotal,

    /// Two complete counts differ. Each is an engine with its total.
    #[error(
        "the engines disagree: {} counted {}, and {} {}. Suspect the hardware; if it happens again on another machine, \
         report it as a bug", .0.0, .0.1, .1.0, .1.1
    )]
    EnginesDisagree((Engine, u128), (Engine, u128)),

    /// A total fails the test of [`Counter::unique_from_total`](crate::Counter::unique_from_total).
    #[error(
        "{total} cannot be the count: by Burnside's lemma, it and the {terms} from the symmetric solutions must add up \
         to a multiple of 8"
    )]
    Burnside {
        /// The total.
        total: u128,
        /// The solutions that a half turn fixes, and twice those that a quarter turn fixes.
        terms: u128,
    },

    /// Two counts of the task with this number differ, in a benchmark.
    #[error("two counts of task {0} differ; suspect the hardware")]
    Unrepeatable(usize),

    /// A task to audit is in none of the files.
    #[error("none of the files has task {task}; the count has {tasks} tasks, numbered from 0")]
    NoSuchTask {
        /// Its number.
        task: usize,
        /// The tasks of the whole count.
        tasks: usize,
    },

    /// A GPU cannot be used.
    #[error(transparent)]
    Gpu(#[from] GpuError),

    /// [`Cancel::cancel`](crate::Cancel::cancel) was called.
    #[error("the count was cancelled")]
    Cancelled,
}

impl Error {
    /// Whether the input or the settings were refused. Any other error is of work that went wrong, or was cancelled.
    pub fn is_refusal(&self) -> bool {
        !matches!(
            self,
            Self::Checkpoint { problem: CheckpointError::Write(_) | CheckpointError::Disagreement { .. }, .. }
                | Self::Gpu(GpuError::Failed(_) | GpuError::FailedCheck(_) | GpuError::Disagreement { .. })
                | Self::Spawn { .. }
                | Self::NothingToMerge
                | Self::Unrepeatable(_)
                | Self::EnginesDisagree(..)
                | Self::Burnside { .. }
                | Self::ImpossibleTotal
                | Self::Cancelled
        )
    }
}

/// Why a GPU cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// This build lacks the `gpu` feature.
    #[error(
        "this build cannot use a GPU; take the command from an archive, or build it with: cargo install --path . --features gpu"
    )]
    NotBuilt,

    /// There is no device with that index, or without an index none but software.
    #[error("{}", not_found(*index, found))]
    NotFound {
        /// The index that was asked for.
        index: Option<usize>,
        /// The devices that there are, by index.
        found: Vec<String>,
    },

    /// Slurm or a variable such as `CUDA_VISIBLE_DEVICES` gave the process no card, or none that can be told apart from
    /// the cards of others. The text says which, and what to do.
    #[error("{0}")]
    NotGiven(String),

    /// Only [`Engine::Stars`] runs on a GPU, and this engine was set or wrote the checkpoint.
    #[error(
        "only the stars engine runs on a GPU, and this count is with {0}; count it without the GPU, or start anew with stars"
    )]
    OtherEngine(Engine),

    /// The device was lost, left work undone, or lacks the memory. What it had finished is good.
    #[error("the GPU failed: {0}")]
    Failed(String),

    /// The device with this name got a small count wrong.
    #[error("{0} got a small count wrong, so it is not used; suspect the card or its driver")]
    FailedCheck(String),

    /// The CPU counted a task of the GPU's again, and got another subtotal. Nothing that this run counted is kept.
    #[error(
        "task {task} has the subtotal {on_gpu} on the GPU, but {on_cpu} on the CPU, so all that this run counted is \
         dropped. Suspect the card, and audit any earlier work of it on a CPU"
    )]
    Disagreement {
        /// The task's number.
        task: usize,
        /// Its subtotal on the GPU.
        on_gpu: u128,
        /// Its subtotal on the CPU.
        on_cpu: u128,
    },
}

fn not_found(index: Option<usize>, found: &[String]) -> String {
    const CAUSES: &str = "\
It needs a driver for Vulkan, or on a Mac for Metal. Where nvidia-smi works and `vulkaninfo --summary` does not:
  - install the Vulkan loader (libvulkan1 or vulkan-loader), and the driver's graphics libraries
  - in a container, start it with NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics
  - on a MIG slice, which has no Vulkan, ask for a whole card";
    let list: String = found.iter().enumerate().map(|(index, device)| format!("\n  {index}: {device}")).collect();
    match index {
        _ if found.is_empty() => format!("no GPU was found. {CAUSES}"),
        Some(index) => format!("there is no GPU {index}; these were found:{list}"),
        None => {
            format!("no GPU was found. {CAUSES}\nThese software devices are slow, and taken only by their index:{list}")
        }
    }
}

impl From<crate::run::Cancelled> for Error {
    fn from(_: crate::run::Cancelled) -> Self {
        Self::Cancelled
    }
}
