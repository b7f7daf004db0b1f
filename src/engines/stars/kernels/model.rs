//! The time and the memory of `stars` on a CPU. `cargo bench --bench models` compares the time with
//! the clock, and tests/memory.rs the memory with what counts allocate.

use super::grow::{MOST_IN_CLASS, MOST_IN_LEVEL, SPARE_BYTES};
use super::tally::Tally;
use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::choices::longest;
use crate::engines::cells::colour::Shade;
use crate::engines::cells::phase::Phase;
use crate::engines::cells::placements::Placement;
use crate::engines::stars::layout::{LANES, Layouts};
use crate::engines::stars::tasks::Tasks;

/// Nanoseconds for a task, for listing a pattern, and for moving and multiplying one colour's count in one cell.
const PER_TASK: f64 = 30_000.0;
const PER_PATTERN: f64 = 25.0;
const PER_CELL: f64 = 0.7;

/// Nanoseconds for visiting one parent of a class, and for testing a placement against one square.
const PER_PARENT: f64 = 2.5;
const PER_TEST: f64 = 0.06;

/// Nanoseconds for one ending of a class that is not empty, and for each of its placements.
const PER_ENDING: f64 = 1.2;
const PER_ENDED_PLACEMENT: f64 = 0.013;

/// How much longer a star takes if its levels fill their room, as they leave the cache and its seeds are split.
const OUT_OF_CACHE: f64 = 1.0;

/// Each queen of a key pushes the next towards the diagonals that the patterns take, so fewer survive it.
const FADING: f64 = 0.12;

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
        let stored = phases
            .map(|(phase, [a, b])| (longest(a) * longest(b)).min(MOST_PAIRS * LANES * LANES) * phase.choices.c.len());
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

/// For each level of a key, from none of its queens to all: its classes, and the placements for each pattern.
pub fn levels(colour: &ColourCensus) -> impl Iterator<Item = (f64, f64)> {
    let (lattice, survival) = (&colour.queries, colour.survival());
    let depths = 0..=colour.query_queens.saturating_sub(lattice.forced + 2);
    depths.scan((1.0, 1.0), move |(classes, survivors), depth| {
        let level = (*classes, *survivors * lattice.mean_on_rows(depth, depth + lattice.forced + 2));
        *classes *= (lattice.free_columns - depth as f64).max(1.0) / (depth + 1) as f64;
        *survivors *= survival * (1.0 - FADING * (1.0 - survival) * depth as f64).max(0.1);
        Some(level)
    })
}

/// The time of one star with one seed.
fn star_nanoseconds(colour: &ColourCensus) -> f64 {
    let (patterns, levels) = (colour.mean_patterns(), levels(colour).collect::<Vec<_>>());
    let last = levels.len() - 1;
    let level = |(depth, &(classes, placements)): (usize, &(f64, f64))| {
        let (free, placements) = ((colour.queries.free_columns - depth as f64).max(2.0), patterns * placements);
        // Stars share most of the levels before their last two.
        match last - depth {
            0 => free * (free - 1.0) / 2.0 * (PER_ENDING * classes.min(placements) + PER_ENDED_PLACEMENT * placements),
            to_go => free * (PER_PARENT * classes + PER_TEST * placements) * if to_go <= 2 { 1.0 } else { 0.4 },
        }
    };
    let longest_level = patterns * levels[..last].iter().map(|&(_, placements)| placements).fold(0.0, f64::max);
    let slowdown = 1.0 + OUT_OF_CACHE * (longest_level / ROOM as f64).min(1.0);
    slowdown * patterns.min(1.0) * levels.iter().enumerate().map(level).sum::<f64>()
}

/// The time of all tasks, on one thread.
pub fn nanoseconds(tasks: &Tasks) -> f64 {
    let phase_time = |(index, phase): (usize, &Phase)| {
        let colours = Shade::BOTH.map(|shade| {
            let census = ColourCensus::new(&tasks.split, phase, shade);
            (shade, star_nanoseconds(&census), census.mean_patterns())
        });
        let box_time = |(blocks, all_d): ([usize; 2], &[_])| {
            let Some(&d) = all_d.get(all_d.len() / 2) else { return 0.0 };
            let cells = tasks.cells(index, blocks, d);
            let colour_time = |&(shade, per_star, patterns): &(Shade, f64, f64)| {
                let (sets, seeds) = cells.rows_of(shade);
                // Small blocks make small stars, and so do sets that have few rows left to choose.
                let stars = 1.0 + sets.len() as f64 / 12.0 + (sets.len() as f64).sqrt() / 8.0;
                let listing = PER_PATTERN * patterns * (1.0 + stars / 6.0);
                seeds.len() as f64 * (listing + stars * (per_star + PER_CELL * (LANES * cells.c.len()) as f64))
            };
            all_d.len() as f64 * (PER_TASK + colours.iter().map(colour_time).sum::<f64>())
        };
        tasks.boxes(index).map(box_time).sum::<f64>()
    };
    tasks.split.phases.iter().enumerate().map(phase_time).sum()
}
