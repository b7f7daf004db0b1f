//! The times of a task. Neither includes waiting, nor the time for which the process was stopped or the machine asleep.

use super::sharing::lock;
use super::{Executor, usable_cpus};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A run reads its stopwatch many times a second, so a longer gap between readings means that the process stood still.
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub struct Stopwatch {
    /// Above 1 if there are more threads than CPUs.
    threads_per_cpu: f64,
    /// When the stopwatch was last read, and what it showed.
    last_reading: Mutex<(Instant, Duration)>,
    /// The reading at which a device that takes batches in turn last finished one.
    device_free_since: Mutex<Duration>,
}

/// The clocks at the start of a batch.
pub struct Start {
    reading: Duration,
    cpu_time: Option<Duration>,
}

/// The times of a batch, as [`Counted`](super::Counted) has them for a task.
pub struct Lap {
    pub time: Duration,
    pub effort: Duration,
}

impl Stopwatch {
    pub fn new(threads: usize) -> Self {
        Self {
            threads_per_cpu: if threads > 1 { (threads as f64 / usable_cpus() as f64).max(1.0) } else { 1.0 },
            last_reading: Mutex::new((Instant::now(), Duration::ZERO)),
            device_free_since: Mutex::default(),
        }
    }

    /// The time for which the process has been awake since the stopwatch was made.
    pub fn read(&self) -> Duration {
        let (last, awake) = &mut *lock(&self.last_reading);
        let before = std::mem::replace(last, Instant::now());
        *awake += (*last - before).min(LONGEST_GAP);
        *awake
    }

    pub fn start(&self) -> Start {
        Start { reading: self.read(), cpu_time: cpu_time_of_thread() }
    }

    /// For a batch that this thread has counted itself.
    pub fn stop_here(&self, start: &Start) -> Lap {
        let time = (self.read() - start.reading).div_f64(self.threads_per_cpu);
        let cpu_time = cpu_time_of_thread().zip(start.cpu_time).map(|(now, before)| now.saturating_sub(before));
        Lap { time, effort: cpu_time.unwrap_or(time) }
    }

    /// For a batch that `executor` has just finished.
    pub fn stop(&self, executor: &dyn Executor, start: &Start) -> Lap {
        if !executor.takes_turns() {
            return self.stop_here(start);
        }
        let mut free_since = lock(&self.device_free_since);
        let turn = start.reading.max(*free_since);
        *free_since = self.read();
        Lap { time: *free_since - turn, effort: *free_since - turn }
    }
}

#[cfg(unix)]
fn cpu_time_of_thread() -> Option<Duration> {
    nix::time::ClockId::CLOCK_THREAD_CPUTIME_ID.now().ok().map(Into::into)
}

#[cfg(not(unix))]
fn cpu_time_of_thread() -> Option<Duration> {
    None
}

#[test]
fn a_process_that_stood_still_is_not_charged_for_it() {
    let stopwatch = Stopwatch::new(1);
    let start = stopwatch.start();
    std::thread::sleep(2 * LONGEST_GAP);
    let Lap { time, effort } = stopwatch.stop_here(&start);
    assert_eq!(time, LONGEST_GAP);
    assert!(cfg!(not(unix)) || effort < time, "{effort:?}");
}
