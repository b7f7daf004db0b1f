//! Turning the light colour's tally, so that the crowded colour can read it in whole cache lines.
//!
//! Each colour's lanes are the other's seeds. A workgroup takes a star of each colour and 16 sets C at a time, and
//! swaps lanes with seeds through shared memory. Reading lane by lane instead takes over ten times as long.
//!
//! ```text
//! tally[light star][crowded set][C][light lane]  →  turned[crowded star][light set][C][crowded lane]
//! ```
//!
//! On the way it multiplies each count by the multiplicity of its cell, and leaves the tally at zero.

use super::status::{LIGHT, OVERFLOWED, report_end};
use cubecl::prelude::*;

/// The threads in a workgroup: one for each lane of each of 16 sets C.
pub const THREADS: u32 = 256;

/// A count below this fits 32 bits with any multiplicity. A larger one is flagged like an overflow. Smaller batches do
/// not cure it, so its phase ends up on the CPU.
const TOO_LARGE: u32 = 1 << 29;

/// The words that describe a star: the place of its first set in the tile, how many it has, and two bits for the kind
/// of each. Sets of one kind have the same multiplicities.
pub const STAR_WORDS: u32 = 3;

arguments! {
    pub struct Turning {
        /// In the program: the stars of both colours.
        pub light_stars: u32,
        pub crowded_stars: u32,
        /// In the program: for each kind of light set and each kind of crowded set, the multiplicities as
        /// `where C ties with D << 16 | where it ranks below`.
        pub multiplicities: u32,
        /// The sets in the tile.
        pub light_sets: u32,
        pub crowded_sets: u32,
        pub sets_c: u32,
        pub c_below_d: u32,
    }
}

/// Workgroup X has some of the sets C, Y the light star and Z the crowded star.
#[cube]
pub fn turn(program: &[u32], tally: &mut [u32], turned: &mut [u32], status: &mut [Atomic<u32>], turning: &Turning) {
    let lane = UNIT_POS % 16;
    let c = 16 * CUBE_POS_X + UNIT_POS / 16;
    let light = (turning.light_stars + STAR_WORDS * CUBE_POS_Y) as usize;
    let crowded = (turning.crowded_stars + STAR_WORDS * CUBE_POS_Z) as usize;
    let first_read = ((CUBE_POS_Y * turning.crowded_sets + program[crowded]) * turning.sets_c + c) * 16 + lane;
    let first_written = ((CUBE_POS_Z * turning.light_sets + program[light]) * turning.sets_c + c) * 16 + lane;
    let is_kept = c < turning.sets_c;
    let stride = 16 * turning.sets_c;

    let mut counts = Array::<u32>::new(16usize);
    #[unroll]
    for set in 0..16u32 {
        counts[set as usize] = 0u32;
        if is_kept & (set < program[crowded + 1]) {
            counts[set as usize] = tally[(first_read + set * stride) as usize];
        }
    }
    let mut staged = Shared::<[u32]>::new_slice(comptime!(16 * THREADS as usize));
    #[unroll]
    for set in 0..16u32 {
        staged[staged_at(set, UNIT_POS)] = counts[set as usize];
        if counts[set as usize] != 0 {
            tally[(first_read + set * stride) as usize] = 0u32;
        }
        if counts[set as usize] >= TOO_LARGE {
            status[(LIGHT + OVERFLOWED) as usize].store(1u32);
        }
    }
    sync_cube();

    let crowded_kind = program[crowded + 2] >> (2 * lane) & 3;
    let shift = select(c < turning.c_below_d, 0u32, 16u32);
    #[unroll]
    for set in 0..16u32 {
        if is_kept & (set < program[light + 1]) {
            let kinds = 4 * (program[light + 2] >> (2 * set) & 3) + crowded_kind;
            let multiplicity = program[(turning.multiplicities + kinds) as usize] >> shift & 0xffff;
            turned[(first_written + set * stride) as usize] =
                staged[staged_at(lane, UNIT_POS - lane + set)] * multiplicity;
        }
    }
    report_end(status);
}

/// Where a thread's count for a crowded set is in shared memory. Each set is rotated by its number, which spreads the
/// reads over the banks. Padding would do that too, but the counts alone take all 16 KiB that Vulkan guarantees.
#[cube]
fn staged_at(set: u32, thread: u32) -> usize {
    (THREADS * set + (thread + set) % THREADS) as usize
}
