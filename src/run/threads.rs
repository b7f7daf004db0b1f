//! Thread counts and thread pools. Every run has a pool of its own, so runs of any size can overlap.

use crate::Error;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::LazyLock;

/// The most threads that a run may ask for.
pub const MAX_THREADS: usize = 4096;

/// The thread count that was asked for, or else the CPUs that the process may use.
pub fn thread_count(asked: Option<usize>) -> Result<usize, Error> {
    // Cached, because on Linux it reads several files.
    static CPUS: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    match asked {
        None => Ok(MAX_THREADS.min(*CPUS)),
        Some(threads @ 1..=MAX_THREADS) => Ok(threads),
        Some(threads) => Err(Error::Threads(threads)),
    }
}

pub fn pool(threads: usize) -> Result<ThreadPool, Error> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("nqueens-{index}"));
    builder.build().map_err(|error| Error::Spawn { threads, reason: error.to_string() })
}
