//! What a checkpoint says about one task: its subtotal and, from format 2, who counted it in how much time.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub task: usize,
    pub subtotal: u128,
    /// Format 1 has none.
    pub credit: Option<Credit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Credit {
    pub worker: Arc<Worker>,
    /// How long the task kept one core busy, or the GPU.
    pub microseconds: u64,
}

/// A release on a kind of device. It names no user and no host, as checkpoints are meant to be published.
#[derive(Debug, PartialEq)]
pub struct Worker {
    /// Comes from the rest, so it is the same in every file.
    pub id: u32,
    pub version: String,
    pub is_gpu: bool,
    /// How many tasks it counted at once.
    pub cores: usize,
    pub device: String,
}

impl Worker {
    /// The texts may be a driver's or a stranger's, and must neither break a line nor drive a terminal.
    pub fn new(version: &str, is_gpu: bool, cores: usize, device: &str) -> Self {
        let plain = |text: &str| text.replace(char::is_control, " ").split_whitespace().collect::<Vec<_>>().join(" ");
        let worker = Self { id: 0, version: plain(version), is_gpu, cores: cores.max(1), device: plain(device) };
        Self { id: crc32fast::hash(worker.to_string().as_bytes()), ..worker }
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
