//! The time and the memory of `stars` on a CPU. `cargo bench --bench models` compares the time with
//! the clock, and tests/memory.rs the memory with what counts allocate.

use super::grow::{MOST_IN_CLASS, MOST_IN_LEVEL, SPARE_BYTES};
use super::tally::Tally;
use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::choices::longest;
use crate::engines::cells::colour::Shade;
use crate::engines::cells::phase::Phase;
use crate::engines::cells::placements::Placement;
use crate::engines::stars::layout::{LANES, Layouts, StepCost, level_sizes};
use crate::engines::stars::tasks::{ByRows, Tasks};

/// Nanoseconds for a task, and for listing a pattern.
const PER_TASK: f64 = 30_000.0;
const PER_PATTERN: f64 = 25.0;

/// The share of the stars that grow a level for themselves, except for the last two levels, which nearly all do.
const UNSHARED: f64 = 0.4;

/// How much longer a star takes if its levels fill their room, as they leave the cache and its seeds are split.
const OUT_OF_CACHE: f64 = 1.0;

/// The most counts that a tile stores: 64 MiB. Larger tiles are no faster.
const MOST_STORED: usize = 16 << 20;

/// The most pairs of a light and a crowded star in a tile.
const MOST_PAIRS: usize = 48;

/// The most placements in a level: 8 MiB. Beyond that the patterns of a seed are split, which also suits the caches.
pub const ROOM: usize = 1 << 20;
const _: () = assert!(ROOM <= MOST_IN_LEVEL);

/// A thread's buffers of fixed size, and what a cover needs while it is searched for.
const FIXED_BYTES: usize = 4 << 20;

/// The sizes of a thread's buffers.
#[derive(Clone, Copy)]
pub struct BufferSizes {
    /// The placements in a level.
    pub level: usize,
    pub sets_c: usize,
    /// The counts in a tile.
    pub stored: usize,
}

impl BufferSizes {
    pub fn new(tasks: &Tasks) -> Self {
        let phases = tasks.split.phases.iter().zip(&tasks.blocks);
        let stored = phases.map(|(phase, ByRows { a, b })| {
            (longest(a) * longest(b)).min(MOST_PAIRS * LANES * LANES) * phase.choices.c.len()
        });
        let sets_c = tasks.split.phases.iter().map(|phase| phase.choices.c.len());
        Self { level: ROOM, sets_c: sets_c.max().unwrap_or(0), stored: stored.max().unwrap_or(0).min(MOST_STORED) }
    }

    /// The most pairs of a light and a crowded star in a tile. There are at least five, even at n=32.
    pub fn pairs_of_stars(sets_c: usize) -> usize {
        (MOST_STORED / (LANES * LANES * sets_c)).min(MOST_PAIRS)
    }

    pub fn bytes_per_thread(&self, layouts: &Layouts) -> u64 {
        let (tasks, mut levels) = (&layouts.tasks, [0.0f64; LANES]);
        let (mut patterns, mut endings) = (0.0f64, 0);
        for (phase, colour) in tasks
            .split
            .phases
            .iter()
            .flat_map(|it| Shade::BOTH.map(|shade| (it, ColourCensus::new(&tasks.split, it, shade))))
        {
            let most = colour.most_patterns();
            // The last level is never whole, and each class may have a vector of dead placements.
            for (depth, bytes) in levels.iter_mut().enumerate().take(colour.query_queens.saturating_sub(1)) {
                let grown = colour.queries.most_on_rows(0..depth, colour.query_queens) * most.min(MOST_IN_CLASS as f64);
                let padded = grown + 16.0 * (1u32 << (phase.size / 2)) as f64;
                *bytes = bytes.max(9.0 * padded.min(self.level as f64) + 2.3 * SPARE_BYTES as f64);
            }
            // The search for the patterns has two levels of five fields.
            patterns = patterns.max(50.0 * colour.widest_search() + most * (2 * size_of::<Placement>()) as f64);
            endings = endings.max(2 * layouts.class_bytes(phase, colour.query_queens));
        }
        let tables = self.stored * size_of::<u32>() + self.sets_c * Tally::BYTES_PER_C;
        (levels.iter().sum::<f64>() + patterns) as u64 + (FIXED_BYTES + tables + endings) as u64
    }
}

/// The time of one star with one seed.
fn star_nanoseconds(colour: &ColourCensus, sets_c: usize) -> f64 {
    let (patterns, steps) = (colour.mean_patterns(), StepCost::of_levels(colour, sets_c));
    let from_the_last = steps.iter().rev().enumerate();
    let time: f64 =
        from_the_last.map(|(nth, step)| step.nanoseconds(1.0) * if nth <= 2 { 1.0 } else { UNSHARED }).sum();
    let stored = level_sizes(colour).take(steps.len() - 1);
    let longest_level = patterns * stored.map(|level| level.placements_per_pattern).fold(0.0, f64::max);
    time * (1.0 + OUT_OF_CACHE * (longest_level / ROOM as f64).min(1.0))
}

/// The time of all tasks, on one thread.
pub fn nanoseconds(tasks: &Tasks) -> f64 {
    let phase_time = |(index, phase): (usize, &Phase)| {
        let colours = Shade::BOTH.map(|shade| {
            let census = ColourCensus::new(&tasks.split, phase, shade);
            (shade, star_nanoseconds(&census, phase.choices.c.len()), census.mean_patterns())
        });
        let box_time = |(blocks, all_d): (ByRows<usize>, &[_])| {
            let Some(&d) = all_d.get(all_d.len() / 2) else { return 0.0 };
            let cells = tasks.cells(index, blocks, d);
            let colour_time = |&(shade, per_star, patterns): &(Shade, f64, f64)| {
                let (sets, seeds) = (cells.rows.of_queries(shade), cells.rows.of_patterns(shade));
                // Small blocks make small stars, and so do sets that have few rows left to choose.
                let stars = 1.0 + sets.len() as f64 / 12.0 + (sets.len() as f64).sqrt() / 8.0;
                let listing = PER_PATTERN * patterns * (1.0 + stars / 6.0);
                seeds.len() as f64 * (listing + stars * per_star)
            };
            all_d.len() as f64 * (PER_TASK + colours.iter().map(colour_time).sum::<f64>())
        };
        tasks.boxes(index).map(box_time).sum::<f64>()
    };
    tasks.split.phases.iter().enumerate().map(phase_time).sum()
}
