//! Compares the engines' models of time with the clock, on seeded puzzles of many kinds, and shows what `auto` loses.
//! To fit a model again, change its constants until its ratios are near 1.
//!
//! `cargo bench --bench models -- SEED PUZZLES MILLISECONDS` takes puzzles that should need about that long.

#[path = "../tests/library/kinds.rs"]
mod kinds;

use nqueens::{Cancel, Counter, Engine, Event, Puzzle};
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The seconds that a count takes on one thread. Past `patience` they are extrapolated, or else a lower bound.
fn seconds(counter: Counter, patience: Duration) -> f64 {
    let (cancel, start, mut done) = (Cancel::new(), Instant::now(), 0.0);
    let watch = |event: Event| {
        if let Event::Progress(progress) = event {
            done = progress.done();
        }
        if start.elapsed() > patience {
            cancel.cancel();
        }
    };
    let finished = counter.cancel_with(&cancel).run_with(watch).is_ok();
    start.elapsed().as_secs_f64() / if finished { 1.0 } else { done.max(0.01) }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let numbers: Vec<u64> = std::env::args().skip(1).filter_map(|arg| arg.parse().ok()).collect();
    let [seed, puzzles, milliseconds] = numbers[..] else {
        return Err("usage: models SEED PUZZLES MILLISECONDS".into());
    };
    let (mut random, within, mut losses) =
        (fastrand::Rng::with_seed(seed), Duration::from_millis(milliseconds), vec![]);
    for kind in kinds::KINDS.into_iter().cycle().take(puzzles as usize) {
        let size = random.usize(15..=Puzzle::MAX_SIZE).min(random.usize(15..=Puzzle::MAX_SIZE + 6));
        let puzzle = kinds::puzzle(&mut random, kind, size, Engine::ALL, within);
        let (mut line, mut best) = (format!("{:18} n={size}", format!("{kind:?}")), f64::INFINITY);
        let counter = Counter::new(puzzle).threads(1);
        for &engine in Engine::ALL {
            let counter = counter.clone().engine(engine);
            let Ok(model) = counter.estimate() else { continue };
            if model < 1000 * within {
                let clock = seconds(counter, 3 * within);
                line += &format!("  {engine} {clock:8.3} s, {:5.2} × its model", clock / model.as_secs_f64());
                best = best.min(clock);
            }
        }
        losses.push(seconds(counter, 30 * within) / best);
        println!("{line}  auto takes {} and loses {:.2}", Engine::best_for(&puzzle), losses[losses.len() - 1]);
    }
    losses.sort_by(f64::total_cmp);
    println!(
        "auto loses {:.2} times in the median, and at most {:.2}",
        losses[losses.len() / 2],
        losses[losses.len() - 1]
    );
    Ok(())
}
