//! The header of a checkpoint, which names its count.

use super::CheckpointError;
use crate::engines::Request;
use crate::run::Task;
use crate::{Puzzle, Shard, Square, Subject};

/// The format that this release writes. It reads all earlier ones.
pub const FORMAT: u32 = 3;
pub const MAGIC: &str = "nqueens checkpoint ";
pub const HEADER_LINES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub request: Request,
    pub shard: Shard,
    pub tasks: usize,
    fingerprint: u32,
}

/// The CRC-32 of a task list, which shows that a file's task numbers mean what this release takes them to mean.
#[derive(Default)]
pub struct Fingerprint(crc32fast::Hasher);

impl Fingerprint {
    pub fn add(&mut self, task: Task) {
        // Format 1 records a weight that is too large for 64 bits as 0.
        let weight = if task.weight == u64::MAX { 0 } else { task.weight };
        self.0.update([task.group.into(), task.name, weight].map(u64::to_le_bytes).as_flattened());
    }

    pub fn finish(self) -> u32 {
        self.0.finalize()
    }
}

impl Header {
    pub fn new(request: Request, shard: Shard, tasks: &[Task]) -> Self {
        let mut fingerprint = Fingerprint::default();
        tasks.iter().for_each(|&task| fingerprint.add(task));
        Self { request, shard, tasks: tasks.len(), fingerprint: fingerprint.finish() }
    }

    /// Fails unless a file with the header `found` has the request and the tasks of this header, in any shard.
    pub fn expect_tasks(&self, found: &Self) -> Result<(), CheckpointError> {
        found.expect_count(self.request, found.shard)?;
        if *found == (Self { shard: found.shard, ..*self }) { Ok(()) } else { Err(CheckpointError::OtherPlan) }
    }

    pub fn expect_count(&self, request: Request, shard: Shard) -> Result<(), CheckpointError> {
        let describe = |request, shard| {
            if shard == Shard::WHOLE { format!("{request}") } else { format!("{request}, shard {shard}") }
        };
        if (self.request, self.shard) == (request, shard) {
            return Ok(());
        }
        Err(CheckpointError::OtherCount {
            found: describe(self.request, self.shard),
            expected: describe(request, shard),
        })
    }

    pub fn text(&self, format: u32) -> String {
        format!("{}checksum {:08x}\n", self.fields(format), self.checksum(format))
    }

    pub fn checksum(&self, format: u32) -> u32 {
        checksum(0, &self.fields(format))
    }

    fn fields(&self, format: u32) -> String {
        let Self { request: Request { puzzle, subject, engine }, shard, tasks, fingerprint } = self;
        let list =
            |squares: &mut dyn Iterator<Item = Square>| -> String { squares.map(|it| format!(" {it}")).collect() };
        let (size, queens, blocked) = (puzzle.size(), list(&mut puzzle.queens()), list(&mut puzzle.blocked()));
        let subject = line_of(*subject);
        format!(
            "{MAGIC}{format}\nsize {size}\nqueens{queens}\nblocked{blocked}\n{subject}\nengine {engine}\n\
             shard {shard}\ntasks {tasks}\nfingerprint {fingerprint:08x}\n"
        )
    }

    pub fn parse(lines: &[&str], format: u32) -> Option<Self> {
        let field = |name: &str| lines.iter().find_map(|line| line.strip_prefix(name)).map(str::trim);
        let squares =
            |name| field(name)?.split_whitespace().map(|square| square.parse().ok()).collect::<Option<Vec<Square>>>();
        let puzzle = Puzzle::new(field("size")?.parse().ok()?).ok()?;
        let puzzle = squares("queens")?.into_iter().try_fold(puzzle, Puzzle::with_queen).ok()?;
        let puzzle = squares("blocked")?.into_iter().try_fold(puzzle, Puzzle::with_block).ok()?;
        let engine = field("engine")?.parse().ok()?;
        let subjects = [Subject::All, Subject::Unique, Subject::HalfTurn, Subject::QuarterTurn];
        let subject = subjects.into_iter().find(|&subject| lines.contains(&line_of(subject).as_str()))?;
        let header = Self {
            request: Request { puzzle, subject, engine },
            shard: field("shard")?.parse().ok()?,
            tasks: field("tasks")?.parse().ok()?,
            fingerprint: u32::from_str_radix(field("fingerprint")?, 16).ok()?,
        };
        header.text(format).lines().eq(lines.iter().copied()).then_some(header)
    }
}

fn line_of(subject: Subject) -> String {
    subject.turn().map_or_else(|| format!("unique {}", subject == Subject::Unique), |turn| format!("symmetric {turn}"))
}

pub fn checksum(seed: u32, text: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed);
    hasher.update(text.as_bytes());
    hasher.finalize()
}
