//! What to do about a count that does not fit in memory. Each piece of advice is tried before it is given.

use crate::cli::write::figures::clock;
use crate::{Counter, Engine, MAX_THREADS};
use std::time::Duration;

/// An engine that should take longer than this is no help: ten years.
const TOO_LONG: Duration = Duration::from_hours(10 * 365 * 24);

/// `counter` was refused with this engine. One that `is_bound` to it, as by a checkpoint, cannot take another.
pub fn on_memory(counter: &Counter, engine: Engine, is_bound: bool) -> String {
    let mut ways = vec!["give it more memory".to_owned()];
    let all_threads: Vec<_> = (1..=MAX_THREADS).collect();
    let fits = |&threads: &usize| counter.clone().threads(threads).estimate().is_ok();
    if fits(&1) {
        ways.push(format!("use --threads {}", all_threads.partition_point(fits)));
    }
    let others = Engine::ALL.iter().copied().filter(|&other| other != engine && !is_bound);
    let fitting = others.filter_map(|other| Some((counter.clone().engine(other).estimate().ok()?, other)));
    if let Some((time, other)) = fitting.filter(|&(time, _)| time < TOO_LONG).min_by_key(|&(time, _)| time) {
        ways.push(format!("use --engine {other}, which should take {}", clock(time)));
    }
    ways.join(", or ")
}
