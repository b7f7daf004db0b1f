//! What a checkpoint says about one count of a task: the subtotal, who counted it, and in how much time.

use std::collections::BTreeMap;
use std::fmt;

/// Equal entries are copies of one count of the task. Entries that differ come from separate counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub task: usize,
    pub subtotal: u128,
    /// Format 1 has none.
    pub credit: Option<Credit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Credit {
    pub worker: WorkerId,
    /// How long the task kept one core busy, or the GPU.
    pub microseconds: u64,
}

/// A random number for each run and device. In format 2, runs on the same kind of device share a number.
pub type WorkerId = u64;

pub type Workers = BTreeMap<WorkerId, Worker>;

/// A release on a kind of device. It names no user and no host, as checkpoints are meant to be published.
#[derive(Clone, Debug, PartialEq)]
pub struct Worker {
    pub version: String,
    pub is_gpu: bool,
    /// How many tasks the worker counted at once.
    pub cores: usize,
    pub device: String,
}

impl Worker {
    /// The texts may be a driver's or a stranger's, and must neither break a line nor drive a terminal.
    pub fn new(version: &str, is_gpu: bool, cores: usize, device: &str) -> Self {
        let plain = |text: &str| text.replace(char::is_control, " ").split_whitespace().collect::<Vec<_>>().join(" ");
        Self { version: plain(version), is_gpu, cores: cores.max(1), device: plain(device) }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.splitn(4, ' ');
        let (version, kind, cores) = (words.next()?, words.next()?, words.next()?.parse().ok()?);
        Some(Self::new(version, kind == "gpu", cores, words.next().unwrap_or_default()))
    }
}

/// As in its line: "0.2.0 cpu 16 AMD EPYC, avx512".
impl fmt::Display for Worker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_gpu { "gpu" } else { "cpu" };
        formatter.write_str(format!("{} {kind} {} {}", self.version, self.cores, self.device).trim_end())
    }
}
