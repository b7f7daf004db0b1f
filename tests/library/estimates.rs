//! Estimates. How near they come to the clock is measured, not asserted: see docs/long-runs.md.

use crate::plain;
use nqueens::{Cancel, Counter, Engine, Error};
use std::time::Duration;

#[test]
fn a_small_count_is_timed_whole_and_its_checkpoint_is_about_as_large_as_was_said() {
    for &engine in Engine::ALL {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        let counter = Counter::new(plain(15)).engine(engine).threads(3).checkpoint(&file);
        let estimate = counter.estimate_by_sampling(Duration::from_hours(1)).unwrap();
        assert!(estimate.sampled_tasks == estimate.tasks && estimate.fits && !file.exists(), "{estimate:?}");
        assert!(estimate.low < estimate.time && estimate.time < estimate.high, "{estimate:?}");
        assert_eq!((estimate.engine, estimate.threads), (engine, 3));

        counter.run().unwrap();
        let text = std::fs::read_to_string(&file).unwrap();
        assert_eq!(text.lines().count(), 11 + estimate.tasks);
        assert!((0.8..1.25).contains(&(text.len() as f64 / estimate.checkpoint_bytes as f64)), "{estimate:?}");
    }
}

#[test]
fn a_large_count_is_sampled_for_at_least_a_task_and_has_a_wide_range_then() {
    for (engine, size) in [(Engine::Backtrack, 20), (Engine::Checkerboard, 22), (Engine::Stars, 23)] {
        let estimate =
            Counter::new(plain(size)).engine(engine).threads(1).estimate_by_sampling(Duration::ZERO).unwrap();
        assert!((1..estimate.tasks).contains(&estimate.sampled_tasks), "{estimate:?}");
        assert!(estimate.high.div_duration_f64(estimate.low) > 1.33, "{estimate:?}");
        assert_eq!([estimate.high, estimate.high / 5 * 2].map(|limit| estimate.shards_within(limit)), [1, 3]);
    }
}

#[test]
fn a_count_that_cannot_be_sampled_is_estimated_by_its_model() {
    let huge = plain(32).with_block((0, 0)).unwrap();
    for (engine, fits) in [(Engine::Backtrack, true), (Engine::Checkerboard, false)] {
        let estimate = Counter::new(huge).engine(engine).threads(4096).estimate_by_sampling(Duration::ZERO).unwrap();
        assert!(estimate.sampled_tasks == 0 && estimate.low > Duration::from_hours(24 * 365), "{estimate:?}");
        assert!(fits || !estimate.fits, "{estimate:?}");
        assert_eq!(estimate.shards_within(Duration::from_secs(1)), estimate.tasks as u64);
    }
}

/// A task of these takes minutes.
#[test]
fn the_largest_empty_boards_are_estimated_without_waiting_for_a_task() {
    for size in 30..=32 {
        let estimate = Counter::new(plain(size)).estimate_by_sampling(Duration::from_secs(10)).unwrap();
        assert_eq!(estimate.sampled_tasks, 0, "{estimate:?}");
    }
}

#[test]
fn sampling_can_be_cancelled() {
    let cancel = Cancel::new();
    cancel.cancel();
    let outcome = Counter::new(plain(24)).cancel_with(&cancel).estimate_by_sampling(Duration::MAX);
    assert!(matches!(outcome, Err(Error::Cancelled)));
}
