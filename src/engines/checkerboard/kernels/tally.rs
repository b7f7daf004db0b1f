//! The counts of the dense kernel while it adds to them. They are bytes, which stay in the L1 cache, and move to the
//! 16-bit tables only before they could wrap, and at the end.

use super::patterns::Plane;
use super::table::Counts;
use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32};

/// The most that may be added to a byte at once. It is emptied as soon as its top bit is set, so it cannot wrap.
pub const MOST_ADDED: usize = 128;

#[derive(Default)]
pub struct Tally {
    /// For each C, a byte for each seed. Even bytes are of the first set of pattern rows, and odd ones of the second.
    pub bytes: Vec<Plane>,
    pub tables: Tables,
}

/// A table for each of the two sets of pattern rows.
#[derive(Default)]
pub struct Tables {
    pub counts: [Vec<Counts>; 2],
    /// Whether any count has passed 127. Until one does, or the tally is finished, `counts` is stale: most tallies
    /// never need it cleared.
    pub has_large_counts: bool,
}

impl Tally {
    pub fn restart(&mut self, sets_c: usize) {
        self.bytes.resize(sets_c, Plane([0; _]));
        self.bytes.iter_mut().for_each(|bytes| bytes.0.fill(0));
        self.tables.counts.iter_mut().for_each(|table| table.resize(sets_c, Counts::default()));
        self.tables.has_large_counts = false;
    }

    /// Moves what is left in the bytes to the tables.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S) {
        let Tables { counts: [first, second], has_large_counts } = &mut self.tables;
        for ((bytes, first), second) in self.bytes.iter().zip(first).zip(second) {
            widen(u8x64::load_array_ref(simd, &bytes.0), [first, second], *has_large_counts);
        }
    }
}

impl Tables {
    /// Stores the `sums` of one C in its `bytes`, or moves them to the tables if one has its top bit set.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, c: usize, bytes: &mut Plane, sums: u8x64<S>) {
        bytes.0 = *sums;
        if sums.cast_signed().simd_lt(0).any_true() {
            bytes.0 = [0; _];
            let [first, second] = &mut self.counts;
            if !std::mem::replace(&mut self.has_large_counts, true) {
                first.fill(Counts::default());
                second.fill(Counts::default());
            }
            widen(sums, [&mut first[c], &mut second[c]], true);
        }
    }
}

/// Adds the even bytes to the first counts and the odd ones to the second, or overwrites those.
#[inline(always)]
fn widen<S: Simd>(bytes: u8x64<S>, to: [&mut Counts; 2], adds: bool) {
    let pairs: u16x32<S> = bytes.bitcast();
    for (to, counts) in to.into_iter().zip([pairs & 0xff, pairs >> 8]) {
        to.0 = if adds { *counts.saturating_add(u16x32::load_array_ref(bytes.simd, &to.0)) } else { *counts };
    }
}
