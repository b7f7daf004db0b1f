//! Growing: adding the queen of one row to every placement of a class that has room for it.
//!
//! It pushes: a class reads its placements, and writes a piece for each column. Pulling from the parents, as the CPU
//! does, would read each placement about nine times. A thread has one placement at a time, and shifts its masks so that
//! they line up with the columns of the row:
//!
//! ```text
//! rising >> shift    0 1 0 0 1 0      column 0 on the left
//! falling >> shift   0 0 0 1 1 0
//! wanted             1 1 0 1 1 1      open, not in the class, and leading to a C of the task
//! open               1 0 0 0 0 1
//! ```
//!
//! ```text
//! for each root:
//!     for each placement, and each of its open columns: count one for that column
//!     reserve room for them all, and write the bounds of the pieces
//!     for each placement, and each of its open columns: write it to that piece, with the queen added
//! ```

use super::lists::{FALLING, ListReader, Masks, OldLevel, RISING, first_bound, masks, piece_of};
use super::status::{COUNTER_SPACING, FIRST_COUNTER, FULLEST, OVERFLOWED, PARTS, report_end};
use super::threads::{Exchange, Team};
use cubecl::prelude::*;

/// The bounds that a class writes.
pub const BOUNDS: u32 = 17;

/// In place of a start: there is no room.
const NO_ROOM: u32 = u32::MAX;

arguments! {
    pub struct Growing {
        /// In the table of classes: for each class and each of 16 columns, the first C that they lead to.
        pub first_c: u32,
        /// In the program: for each node, its node in the level before, then its row as
        /// `open columns << 16 | falling shift << 8 | rising shift`.
        pub nodes: u32,
        /// The placements in one part of the new level.
        pub room_per_part: u32,
        /// Which set of counters this launch uses. It clears the other for the next.
        pub counters: u32,
    }
}

#[cube]
pub fn grow(
    classes: &[u32],
    program: &[u32],
    old: &[Masks],
    old_bounds: &[u32],
    new: &mut [Masks],
    new_bounds: &mut [u32],
    status: &mut [Atomic<u32>],
    source: &OldLevel,
    growing: &Growing,
    #[comptime] team: Team,
) {
    let mut exchange = Exchange::new(team);
    if (CUBE_POS == 0) & (UNIT_POS < PARTS) {
        let counter = counter_at(source, 1 - growing.counters, UNIT_POS);
        status[(source.status + FULLEST) as usize].fetch_max(status[counter].load());
        status[counter].store(0u32);
    }
    let threads = comptime!(team.threads as u32);
    let node = (growing.nodes + 2 * CUBE_POS_Z) as usize;
    let first_bound = first_bound(classes, source, program[node]);
    let row = program[node + 1];
    let shifts = masks(row & 31, row >> 8 & 31);
    let leads_on = classes[(growing.first_c + 16 * CUBE_POS_X + UNIT_POS % 16) as usize] < source.sets_c;
    let leading_on = exchange.running_sum(u32::cast_from(leads_on) << (UNIT_POS % 16));
    let wanted = exchange.fetch(leading_on, 15u32) & row >> 16;

    let mut list = ListReader::new(team);
    let ends = Shared::<[Atomic<u32>]>::new_slice(comptime!(team.threads));
    // Loads are started a turn ahead of their use, here and below, to hide the wait for memory.
    let mut piece = piece_of(old_bounds, source, first_bound, CUBE_POS_Y);
    for root in range_stepped(CUBE_POS_Y, source.roots, CUBE_COUNT_Y) {
        ends[UNIT_POS as usize].store(0u32);
        let mut len = list.join(&piece, &mut exchange);
        piece = piece_of(old_bounds, source, first_bound, root + CUBE_COUNT_Y);

        list.rewind();
        let first = list.load(old, UNIT_POS, len);
        let mut next = first;
        for at in range_stepped(UNIT_POS, len, threads) {
            let mut open = open_columns(next, shifts, wanted);
            next = list.load(old, at + threads, len);
            while open != 0 {
                let column = 31 - open.leading_zeros();
                open ^= 1u32 << column;
                ends[column as usize].fetch_add(1);
            }
        }
        sync_cube();

        // Thread i has column i, and thread 16 the end of the last piece. Without room, the pieces are empty.
        let own_len = ends[UNIT_POS as usize].load();
        let through = exchange.running_sum(own_len);
        let all = exchange.fetch(through, 15u32);
        let reserved = reserve(status, source, growing, (CUBE_POS_X + CUBE_POS_Z + root) % PARTS, all, &mut exchange);
        let start = select(reserved == NO_ROOM, 0u32, reserved + select(UNIT_POS < 16, through - own_len, all));
        len = select(reserved == NO_ROOM, 0u32, len);
        ends[UNIT_POS as usize].store(start);
        if UNIT_POS < BOUNDS {
            let class = (CUBE_POS_Z * source.roots + root) * CUBE_COUNT_X + CUBE_POS_X;
            new_bounds[(class * BOUNDS + UNIT_POS) as usize] = start;
        }
        sync_cube();

        list.rewind();
        next = first;
        for at in range_stepped(UNIT_POS, len, threads) {
            let placement = next;
            next = list.load(old, at + threads, len);
            let mut open = open_columns(placement, shifts, wanted);
            while open != 0 {
                let column = 31 - open.leading_zeros();
                open ^= 1u32 << column;
                new[ends[column as usize].fetch_add(1) as usize] = placement | Masks::new(1u32 << column) << shifts;
            }
        }
        sync_cube();
    }
    report_end(status);
}

#[cube]
fn open_columns(placement: Masks, shifts: Masks, wanted: u32) -> u32 {
    let attacked = placement >> shifts;
    wanted & !(attacked.extract(RISING) | attacked.extract(FALLING))
}

#[cube]
fn counter_at(source: &OldLevel, set: u32, part: u32) -> usize {
    (source.status + FIRST_COUNTER + (set * PARTS + part) * COUNTER_SPACING) as usize
}

/// Where `len` placements can go in one part of the level. The counter goes on past the room, and might wrap. By then
/// the batch is flagged as overflowed, and any place that this gives is still within the part.
#[cube]
fn reserve(
    status: &mut [Atomic<u32>],
    source: &OldLevel,
    growing: &Growing,
    part: u32,
    len: u32,
    exchange: &mut Exchange,
) -> u32 {
    let mut start = NO_ROOM.runtime();
    if (UNIT_POS == 0) & (len > 0) {
        let used = status[counter_at(source, growing.counters, part)].fetch_add(len);
        if (used <= growing.room_per_part) & (used + len <= growing.room_per_part) {
            start = part * growing.room_per_part + used;
        } else {
            status[(source.status + OVERFLOWED) as usize].store(1u32);
        }
    }
    exchange.fetch(start, 0u32)
}
