//! Times every task of a count on one thread, then replays the runner's schedule for many. The result is simulated:
//! it knows nothing of shared caches, memory bandwidth or clock speed.
//!
//! `cargo bench --bench schedule -- [sampled] ENGINE N THREADS...`
//!
//! With `sampled` it times only one task of each group, and takes the others to go at that pace for their weight.

use nqueens::probe::Probe;
use nqueens::{Counter, Engine, InstructionSet, Puzzle};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A group of `checkerboard` builds this many lists of queries, one thread to a list.
const LISTS: usize = 64;

/// In seconds.
struct Group {
    set_up: f64,
    tasks: Vec<f64>,
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const USAGE: &str = "usage: schedule [sampled] ENGINE N THREADS...";
    let args: Vec<_> = std::env::args().skip(1).collect();
    let engine = Engine::ALL.iter().copied().find(|engine| args.contains(&engine.name().into())).ok_or(USAGE)?;
    let numbers: Vec<usize> = args.iter().filter_map(|arg| arg.parse().ok()).collect();
    let (&size, thread_counts) = numbers.split_first().ok_or(USAGE)?;

    let is_sampled = args.contains(&"sampled".into());

    let start = Instant::now();
    let probe = Probe::new(Puzzle::new(size)?, engine, InstructionSet::best())?;
    let (order, planning) = (probe.groups(), start.elapsed().as_secs_f64());
    let record = |tasks: &Vec<usize>| {
        let count = probe.open(tasks[0]);
        let with_set_up = seconds(|| count(tasks[0]));
        // Only the groups of `checkerboard` have anything to build.
        let first = if engine == Engine::Checkerboard { seconds(|| count(tasks[0])) } else { with_set_up };
        let pace = first / probe.weight(tasks[0]) as f64;
        let time = |&task| if is_sampled { pace * probe.weight(task) as f64 } else { seconds(|| count(task)) };
        let tasks = std::iter::once(first).chain(tasks[1..].iter().map(time)).collect();
        Group { set_up: (with_set_up - first).max(0.0), tasks }
    };
    let groups: Vec<_> = order.iter().map(record).collect();

    let one_thread = planning + replay(&groups, 1, 1);
    println!("{engine} at n={size}: {} tasks, {one_thread:.2} s on one thread", order.concat().len());
    for &threads in thread_counts {
        // A real pool of this size, with next to nothing to do.
        let pool = Counter::new(Puzzle::new(13)?).engine(Engine::Backtrack);
        let start_up = seconds(|| pool.clone().threads(threads).run()) - seconds(|| pool.threads(2).run());
        let wall = planning + start_up.max(0.0) + replay(&groups, threads, probe.open_groups(threads));
        println!(
            "{threads} threads, simulated: {wall:.3} s, {:.1}% efficient",
            100.0 * one_thread / wall / threads as f64
        );
    }
    Ok(())
}

/// Each job goes to the thread that is free first. A group opens when there is room for it, and its tasks start
/// when all its lists are built.
fn replay(groups: &[Group], threads: usize, max_open: usize) -> f64 {
    let (mut free_at, mut closing_times) = (vec![0.0f64; threads], Vec::<f64>::new());
    let mut run = |earliest: f64, time: f64| {
        let thread = free_at.iter_mut().min_by(|one, other| one.total_cmp(other)).expect("there is a thread");
        *thread = thread.max(earliest) + time;
        *thread
    };
    for group in groups {
        closing_times.sort_by(|one, other| other.total_cmp(one));
        let opens = closing_times.get(max_open - 1).copied().unwrap_or(0.0);
        let ready = (0..LISTS).map(|_| run(opens, group.set_up / LISTS as f64)).fold(0.0, f64::max);
        closing_times.push(group.tasks.iter().map(|&time| run(ready, time)).fold(0.0, f64::max));
    }
    closing_times.into_iter().fold(0.0, f64::max)
}
