//! Finishing: counting the ways to add the last two queens, for every set of a star at once.
//!
//! A pass takes 32 placements, one in each thread, and turns them into a word for each diagonal and from those into a
//! word for each square, with a bit for each placement that leaves it open. Then a thread stands for one lane of the
//! star, with its own rows in one of their two orders:
//!
//! ```text
//! thread           0        1       …   16       17
//! its rows         (0, 1)   (0, 3)  …   (1, 0)   (3, 0)
//! its sums[0]      | ways with the second pair of columns: 16 bits | with the first pair: 16 bits |
//! ```
//!
//! ```text
//! for each root:
//!     for each pass, and each two free columns x < y:
//!         sums[x, y] += popcount(open[first row, x] AND open[second row, y])
//!     for each two free columns, unless they are as far apart as the lane's rows:
//!         ways = the sums of both orders
//!         light colour:    tally[seed, C, lane] += ways
//!         crowded colour:  subtotal += ways × tally[seed, C, lane]
//! ```

use super::lists::{FALLING, ListReader, Masks, OldLevel, RISING, first_bound, piece_of};
use super::status::{FIRST_DIGIT, OVERFLOWED, PLACES, report_end};
use super::threads::{Exchange, Team};
use cubecl::prelude::*;

/// A placement has at most two ways for a pair of columns, so the sums of a shorter list fit their 16 bits.
const TOO_LONG: u32 = 1 << 15;

/// The most roots in a batch. A thread then adds fewer than 2^16 products of at most 48 bits, which fit its 64.
pub const MOST_ROOTS: usize = 1024;

/// The words that describe a star: its node, its index in its tile, and for each lane
/// `rows apart << 8 | lower row << 4 | upper row`, which is 0 if it has no set.
pub const STAR_WORDS: u32 = 18;

arguments! {
    pub struct Finishing {
        /// In the table of classes: for each class, its free columns as `open rows << 16 | column`, and then each two
        /// such columns as `columns apart << 16 | C`.
        pub endings: u32,
        /// In the program: the stars, and for each root the index of its seed in the tile.
        pub stars: u32,
        pub seeds_of_roots: u32,
        /// The seeds in the tile.
        pub seeds: u32,
        /// The diagonals of the query lattice's first square.
        pub rising: u32,
        pub falling: u32,
    }
}

/// What a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The free columns of a class.
    pub free: usize,
    pub is_crowded: bool,
    pub team: Team,
}

/// The own rows of a thread's lane, in the order in which the thread puts queens on them.
#[derive(CubeType)]
struct Rows {
    first: u32,
    second: u32,
}

/// The places of the two digits of a thread's subtotal.
const LOW: usize = 0;
const HIGH: usize = 1;

/// The light colour adds to `tally`, and the crowded colour reads `turned`. Both are in order of stars, seeds, C and
/// lanes. A light colour has at most eight queens on each lattice, and 8! × 8! fits 32 bits.
#[cube]
pub fn finish(
    classes: &[u32],
    program: &[u32],
    old: &[Masks],
    old_bounds: &[u32],
    tally: &mut [Atomic<u32>],
    turned: &[u32],
    status: &mut [Atomic<u32>],
    source: &OldLevel,
    finishing: &Finishing,
    #[comptime] shape: Shape,
) {
    let mut exchange = Exchange::new(comptime!(shape.team));
    let free = comptime!(shape.free);
    let pairs = comptime!(free * (free - 1) / 2);
    let lane = UNIT_POS % 16;
    let half = UNIT_POS / 16;
    let star = (finishing.stars + STAR_WORDS * CUBE_POS_Z) as usize;
    let first_bound = first_bound(classes, source, program[star]);
    let own = program[star + 2 + lane as usize];
    let rows = Rows { first: own >> (4 * half) & 15, second: own >> (4 - 4 * half) & 15 };
    let rows_apart = own >> 8;
    let first_table = program[star + 1] * finishing.seeds;
    let mut piece = piece_of(old_bounds, source, first_bound, CUBE_POS_Y);

    // With an odd number of pairs, the second half of the workgroup reads one more, which is in no task.
    let words = comptime!(free + pairs);
    let mut endings = Shared::<[u32]>::new_slice(comptime!((words + 1).next_multiple_of(32)));
    #[unroll]
    for round in 0..comptime!((words + 1).div_ceil(32)) {
        let at = 32 * round + UNIT_POS as usize;
        endings[at] = u32::MAX;
        if at < words {
            endings[at] = classes[finishing.endings as usize + CUBE_POS_X as usize * words + at];
        }
    }
    sync_cube();

    // In each round of a pass this thread looks up one square: that of the row `lane`, in one of two columns.
    let mut squares = Array::<u32>::new(comptime!(free.div_ceil(2)));
    #[unroll]
    for round in 0..comptime!(free.div_ceil(2)) {
        let ending = endings[2 * round + half as usize];
        let rising = finishing.rising + ending % 16 + lane;
        let falling = finishing.falling + ending % 16 - lane;
        squares[round] = (ending >> (16 + lane) & 1) << 31 | (falling % 32) << 8 | (rising % 32);
    }

    let mut list = ListReader::new(comptime!(shape.team));
    let mut open = Shared::<[u32]>::new_slice(comptime!(32 * free.div_ceil(2)));
    let mut sums = Array::<u32>::new(comptime!(pairs.div_ceil(2)));
    let mut subtotal = Array::<u32>::new(2usize);
    subtotal[LOW] = 0u32;
    subtotal[HIGH] = 0u32;
    for root in range_stepped(CUBE_POS_Y, source.roots, CUBE_COUNT_Y) {
        let len = list.join(&piece, &mut exchange);
        piece = piece_of(old_bounds, source, first_bound, root + CUBE_COUNT_Y);
        if len >= TOO_LONG {
            status[(source.status + OVERFLOWED) as usize].store(1u32);
        } else if len > 0 {
            let table = (first_table + program[(finishing.seeds_of_roots + root) as usize]) * source.sets_c;
            #[unroll]
            for two in 0..comptime!(pairs.div_ceil(2)) {
                sums[two] = 0u32;
            }
            list.rewind();
            let mut next = list.load(old, UNIT_POS, len);
            for at in range_stepped(0, len, 32) {
                let placement = next;
                next = list.load(old, at + 32 + UNIT_POS, len);
                pass(placement, &squares, &rows, &mut open, &mut sums, &mut exchange, free);
            }

            // Each half of the workgroup takes one of the two pairs in a word. The loads all start before any is used.
            let mut factors = Array::<u32>::new(comptime!(pairs.div_ceil(2)));
            #[unroll]
            for two in 0..comptime!(pairs.div_ceil(2)) {
                let ways = (sums[two] + exchange.fetch(sums[two], UNIT_POS ^ 16)) >> (16 * half) & 0xffff;
                let ending = endings[free + 2 * two + half as usize];
                sums[two] = ways;
                factors[two] = 0u32;
                if (ways != 0) & (rows_apart != 0) & (ending >> 16 != rows_apart) & ((ending & 0xffff) < source.sets_c)
                {
                    let at = ((table + (ending & 0xffff)) * 16 + lane) as usize;
                    if comptime!(shape.is_crowded) {
                        factors[two] = turned[at];
                    } else {
                        tally[at].fetch_add(ways);
                    }
                }
            }
            if comptime!(shape.is_crowded) {
                add_products(&sums, &factors, &mut subtotal, comptime!(pairs.div_ceil(2)));
            }
        }
    }
    if comptime!(shape.is_crowded) {
        hand_in(status, subtotal[LOW], subtotal[HIGH]);
    }
    report_end(status);
}

/// Adds the ways to put the last two queens on 32 placements. `squares` are
/// `is open << 31 | falling diagonal << 8 | rising diagonal`.
#[cube]
fn pass(
    placement: Masks,
    squares: &Array<u32>,
    rows: &Rows,
    open: &mut Shared<[u32]>,
    sums: &mut Array<u32>,
    exchange: &mut Exchange,
    #[comptime] free: usize,
) {
    let rising = exchange.transpose(placement.extract(RISING));
    let falling = exchange.transpose(placement.extract(FALLING));
    #[unroll]
    for round in 0..comptime!(free.div_ceil(2)) {
        let square = squares[round];
        let taken = exchange.fetch(rising, square % 32) | exchange.fetch(falling, (square >> 8) % 32);
        open[32 * round + UNIT_POS as usize] = !taken & (0u32 - (square >> 31));
    }
    sync_cube();
    let mut seconds = Array::<u32>::new(free);
    #[unroll]
    for y in 1..free {
        seconds[y] = open[16 * y + rows.second as usize];
    }
    #[unroll]
    for x in 0..comptime!(free - 1) {
        let first = open[16 * x + rows.first as usize];
        #[unroll]
        for y in comptime!(x + 1)..free {
            let nth = comptime!(x * (2 * free - x - 1) / 2 + y - x - 1);
            sums[comptime!(nth / 2)] += (first & seconds[y]).count_ones() * comptime!(1u32 << (16 * (nth % 2)));
        }
    }
    sync_cube();
}

/// Adds `ways` of 16 bits times `factors` of 32 to a subtotal of two digits. Few factors have an upper half.
#[cube]
fn add_products(ways: &Array<u32>, factors: &Array<u32>, subtotal: &mut Array<u32>, #[comptime] len: usize) {
    let mut all_factors = 0u32;
    #[unroll]
    for nth in 0..len {
        add(subtotal, ways[nth] * (factors[nth] & 0xffff), 0u32);
        all_factors |= factors[nth];
    }
    if all_factors > 0xffff {
        #[unroll]
        for nth in 0..len {
            let product = ways[nth] * (factors[nth] >> 16);
            add(subtotal, product << 16, product >> 16);
        }
    }
}

#[cube]
fn add(subtotal: &mut Array<u32>, low: u32, high: u32) {
    subtotal[LOW] += low;
    subtotal[HIGH] += high + u32::cast_from(subtotal[LOW] < low);
}

/// Adds a thread's subtotal to one place of the status. On a device sums wrap, and whoever wraps a digit
/// carries the one.
#[cube]
fn hand_in(status: &mut [Atomic<u32>], low: u32, high: u32) {
    let place = FIRST_DIGIT + (CUBE_POS as u32 * 32 + UNIT_POS) % PLACES;
    let mut carried = high;
    if low != 0 {
        let sum = status[place as usize].fetch_add(low) + low;
        carried += u32::cast_from(sum < low);
    }
    if carried != 0 {
        let sum = status[(place + PLACES) as usize].fetch_add(carried) + carried;
        if sum < carried {
            status[(place + 2 * PLACES) as usize].fetch_add(1);
        }
    }
}
