//! The time of a task, as it is recorded: how long it kept one core busy, or the GPU.

use super::sharing::lock;
use super::{Executor, usable_cpus};
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub struct Stopwatch {
    /// Above 1 if there are more threads than CPUs.
    threads_per_cpu: f64,
    /// When the GPU last finished a batch.
    gpu_free_since: Mutex<Instant>,
}

impl Stopwatch {
    pub fn new(threads: usize) -> Self {
        let threads_per_cpu = if threads > 1 { (threads as f64 / usable_cpus() as f64).max(1.0) } else { 1.0 };
        Self { threads_per_cpu, gpu_free_since: Mutex::new(Instant::now()) }
    }

    /// For a batch that ends now. Waiting for a core, or behind other batches on a GPU, does not count.
    pub fn stop(&self, executor: &dyn Executor, start: Instant) -> Duration {
        if executor.gpu().is_none() {
            return start.elapsed().div_f64(self.threads_per_cpu);
        }
        let mut free_since = lock(&self.gpu_free_since);
        let turn = start.max(*free_since);
        *free_since = Instant::now();
        *free_since - turn
    }
}
