//! Launching the kernels. CubeCL needs `unsafe` for two things: the lengths of buffers, and unchecked launches.
//!
//! A buffer is passed with a length that CubeCL takes on trust. [`Buffer`] keeps the length that it was made with.
//!
//! The kernels run without bounds checks. They stay inside their buffers because:
//! - `grow` writes placements only to room that it has reserved within [`Sizes::level`], and bounds only of such room;
//! - a [`Program`](super::program::Program) cuts its batches to [`Sizes::bounds`] and its tiles to [`Sizes::tally`];
//! - a launch has just the classes that are needed, and the parents of those are needed too;
//! - all else is read at offsets that [`Words::put`](super::table::Words::put) returned.

#![allow(unsafe_code)]

use super::kernels::finish::{self, FinishingLaunch, Shape};
use super::kernels::grow::{self, BOUNDS, GrowingLaunch};
use super::kernels::turn::{self, TurningLaunch};
use super::kernels::{LevelLaunch, MANY_THREADS, PARTS, THREADS, Team, WORDS_PER_COLOUR};
use super::program::{Batch, CROWDED, LIGHT, Sizes, Turn};
use super::table::ClassTable;
use crate::engines::stars::layout::Side;
use cubecl::client::Client;
use cubecl::prelude::*;
use cubecl::server::Handle;

/// A launch has about this many workgroups, if it has the work for them.
const WORKGROUPS: u32 = 100_000;

/// A level with fewer lists than this would leave the device idle, and gets [`MANY_THREADS`] for each.
const FEW_LISTS: u32 = 4000;

/// Words on the device.
#[derive(Clone)]
pub struct Buffer {
    pub handle: Handle,
    words: usize,
}

impl Buffer {
    /// With anything in it.
    pub fn new(client: &Client, words: usize) -> Self {
        Self { handle: client.empty(words * size_of::<u32>()), words }
    }

    /// A buffer cannot be empty, so it has at least a placement of zeros.
    pub fn upload(client: &Client, words: &[u32]) -> Self {
        let words = if words.is_empty() { &[0; 2] } else { words };
        Self { handle: client.create_from_slice(u32::as_bytes(words)), words: words.len() }
    }

    pub fn clear(&self, client: &Client) {
        // A buffer has fewer than 2^29 words.
        let len = self.words as u32;
        let count = CubeCount::new_1d(len.div_ceil(turn::THREADS).min(1024));
        // SAFETY: see the top of the module.
        unsafe { turn::clear::launch_unchecked(client, count, CubeDim::new_1d(turn::THREADS), self.words(), len) };
    }

    fn words(&self) -> BufferArg {
        // SAFETY: this is the length of the allocation.
        unsafe { BufferArg::from_raw_parts(self.handle.clone(), self.words) }
    }

    fn placements(&self) -> BufferArg {
        // SAFETY: a placement has two words.
        unsafe { BufferArg::from_raw_parts(self.handle.clone(), self.words / 2) }
    }
}

/// The buffers that all tasks work in.
pub struct Scratch {
    pub sizes: Sizes,
    /// Placements and their bounds. The levels of a batch take turns with the two.
    levels: [[Buffer; 2]; 2],
    pub tally: Buffer,
    turned: Buffer,
}

impl Scratch {
    pub fn new(client: &Client, sizes: Sizes) -> Self {
        let levels = [(); 2].map(|()| [2 * sizes.level, sizes.bounds].map(|words| Buffer::new(client, words)));
        Self { sizes, levels, tally: Buffer::new(client, sizes.tally), turned: Buffer::new(client, sizes.tally) }
    }
}

/// Launches the steps of one task. The numbers that it casts are sizes of buffers, or smaller.
pub struct Launcher<'a> {
    pub client: &'a Client,
    pub in_step: bool,
    pub scratch: &'a Scratch,
    pub sides: &'a [Side<'a>; 2],
    /// The table of classes of each side, here and on the device.
    pub tables: [&'a (ClassTable, Buffer); 2],
    pub program: Buffer,
    pub patterns: Buffer,
    pub status: Buffer,
    /// For each side, the set of counters for its next level.
    pub counters: [u32; 2],
}

impl Launcher<'_> {
    pub fn count(&mut self, batch: &Batch) {
        let (side, (table, classes)) = (&self.sides[batch.side], self.tables[batch.side]);
        let sets_c = side.cells.c.len();
        let needed = |depth: usize| side.classes.levels[depth].needed(sets_c) as u32;
        let workgroups = |depth: usize, nodes: u32| {
            CubeCount::new_3d(needed(depth), WORKGROUPS.div_ceil(needed(depth) * nodes).min(batch.roots), nodes)
        };
        let status = batch.side as u32 * WORDS_PER_COLOUR;
        // The first level reads the patterns, whose bounds are in the program.
        let level = |depth: usize| {
            let (first_bound, per_root) =
                if depth == 0 { (batch.bounds_of_roots, 2) } else { (0, needed(depth - 1) * BOUNDS) };
            LevelLaunch::new(
                table.parents[depth],
                depth.max(1) as u32,
                first_bound,
                per_root,
                batch.roots,
                sets_c as u32,
                status,
            )
        };
        let usual_team = Team { threads: THREADS as usize, in_step: self.in_step };
        let (mut old, mut old_bounds) = (&self.patterns, &self.program);

        for (depth, nodes) in batch.nodes.iter().enumerate() {
            let [new, new_bounds] = &self.scratch.levels[depth % 2];
            let room_per_part = self.scratch.sizes.level as u32 / PARTS;
            let growing =
                GrowingLaunch::new(table.first_c[depth], nodes.start, room_per_part, self.counters[batch.side]);
            let has_few_lists = needed(depth) * nodes.len * batch.roots < FEW_LISTS;
            let team = if has_few_lists { Team { threads: MANY_THREADS as usize, in_step: false } } else { usual_team };
            // SAFETY: see the top of the module.
            unsafe {
                grow::grow::launch_unchecked(
                    self.client,
                    workgroups(depth, nodes.len),
                    CubeDim::new_1d(team.threads as u32),
                    classes.words(),
                    self.program.words(),
                    old.placements(),
                    old_bounds.words(),
                    new.placements(),
                    new_bounds.words(),
                    self.status.words(),
                    level(depth),
                    growing,
                    team,
                );
            }
            (old, old_bounds) = (new, new_bounds);
            self.counters[batch.side] ^= 1;
        }

        let (depth, first) = (batch.nodes.len(), side.colour.queries.diagonals(0, 0));
        let (rising, falling) = (first.rising.into(), first.falling.into());
        // SAFETY: see the top of the module.
        unsafe {
            finish::finish::launch_unchecked(
                self.client,
                workgroups(depth, batch.stars.len),
                CubeDim::new_1d(THREADS),
                classes.words(),
                self.program.words(),
                old.placements(),
                old_bounds.words(),
                self.scratch.tally.words(),
                self.scratch.turned.words(),
                self.status.words(),
                level(depth),
                FinishingLaunch::new(
                    table.endings,
                    batch.stars.start,
                    batch.seeds_of_roots,
                    batch.seeds,
                    rising,
                    falling,
                ),
                Shape { free: table.free, is_crowded: batch.side == CROWDED, team: usual_team },
            );
        }
    }

    pub fn turn(&self, &Turn { stars, sets, multiplicities }: &Turn) {
        let cells = self.sides[LIGHT].cells;
        let (sets_c, below) = (cells.c.len() as u32, cells.c_below_d() as u32);
        let [light, crowded] = stars;
        // SAFETY: see the top of the module.
        unsafe {
            turn::turn::launch_unchecked(
                self.client,
                CubeCount::new_3d(sets_c.div_ceil(16), light.len, crowded.len),
                CubeDim::new_1d(turn::THREADS),
                self.program.words(),
                self.scratch.tally.words(),
                self.scratch.turned.words(),
                self.status.words(),
                TurningLaunch::new(
                    light.start,
                    crowded.start,
                    multiplicities,
                    sets[LIGHT],
                    sets[CROWDED],
                    sets_c,
                    below,
                ),
            );
        }
    }
}
