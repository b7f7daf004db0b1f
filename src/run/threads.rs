//! Thread counts and thread pools. Every run has a pool of its own, so runs of any size can overlap.

use crate::Error;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::LazyLock;
use sysinfo::{CpuRefreshKind, System};

/// The most threads that a run may ask for.
pub const MAX_THREADS: usize = 4096;

/// An idle rayon worker looks for work at every other one, so a pool takes about this long to start, times the square
/// of its threads: 2.7 s for a thousand, on two cores.
const NANOSECONDS_PER_PAIR: f64 = 2700.0;

/// The CPUs that this process may use, which is the default number of threads.
pub fn usable_cpus() -> usize {
    // Cached, because on Linux it reads several files.
    static CPUS: LazyLock<usize> = LazyLock::new(|| {
        let cpus = std::thread::available_parallelism().map_or(1, usize::from);
        #[cfg(windows)]
        let cpus = cpus.max(super::windows::cpus_in_all_groups());
        cpus
    });
    *CPUS
}

/// The model of this machine's CPU, as its maker names it.
pub fn cpu_name() -> String {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let name = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|name| !name.is_empty());
    name.unwrap_or("unknown CPU").into()
}

/// Far more threads than CPUs are started only if the work is expected to take ten times as long as starting them.
pub fn worth_starting(threads: usize, nanoseconds: f64) -> usize {
    let affordable = (nanoseconds / usable_cpus() as f64 / (10.0 * NANOSECONDS_PER_PAIR)).sqrt() as usize;
    threads.min(affordable.max(64).max(4 * usable_cpus()))
}

/// The thread count that was asked for, or else the CPUs that the process may use.
pub fn thread_count(asked: Option<usize>) -> Result<usize, Error> {
    match asked {
        None => Ok(MAX_THREADS.min(usable_cpus())),
        Some(threads @ 1..=MAX_THREADS) => Ok(threads),
        Some(threads) => Err(Error::Threads(threads)),
    }
}

pub fn pool(threads: usize) -> Result<ThreadPool, Error> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if super::memory::address_space_limit().is_some() {
        super::glibc::share_heaps();
    }
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("nqueens-{index}"));
    builder.build().map_err(|error| Error::Spawn { threads, reason: error.to_string() })
}

#[cfg(test)]
mod tests {
    use super::{MAX_THREADS, usable_cpus, worth_starting};

    #[test]
    fn a_crowd_of_threads_starts_only_for_long_work() {
        assert_eq!(worth_starting(MAX_THREADS, 1e6), (4 * usable_cpus()).clamp(64, MAX_THREADS));
        assert_eq!([worth_starting(17, 0.0), worth_starting(MAX_THREADS, 1e17)], [17, MAX_THREADS]);
    }
}
