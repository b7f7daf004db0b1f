//! The counts of the dense kernel while it adds to them. They are bytes, which stay in the L1 cache, and move to the
//! 16-bit tables only before they could wrap, and at the end.

use super::patterns::Plane;
use super::table::{Counts, Table};
use crate::simd::{Backend, shared_on_baseline, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32};
use std::mem::take;

/// The most that may be added to a byte at once. It is emptied as soon as its top bit is set, so it cannot wrap.
pub const MOST_ADDED: usize = 128;

/// Between two lists of queries, `bytes` and `carried` are all zero.
#[derive(Default)]
pub struct Tally {
    /// For each C, a byte for each seed. Even bytes are of the first set of pattern rows, and odd ones of the second.
    bytes: Vec<Plane>,
    /// What has been moved out of the bytes, for each of the two sets.
    carried: Vec<[Counts; 2]>,
    has_carried: bool,
    /// The finished table of each of the two sets.
    tables: [Vec<Counts>; 2],
    sets_c: usize,
}

/// Adds to a [`Tally`]. Its copies of the pointers stay in registers.
pub struct Adder<'a> {
    bytes: &'a mut [Plane],
    carried: &'a mut [[Counts; 2]],
    has_carried: &'a mut bool,
}

impl Tally {
    pub fn start(&mut self, sets_c: usize) {
        let room = sets_c.max(self.bytes.len());
        self.bytes.resize(room, Plane([0; _]));
        self.carried.resize(room, Default::default());
        self.tables.iter_mut().for_each(|table| table.resize(room, Counts::default()));
        self.sets_c = sets_c;
    }

    #[inline(always)]
    pub fn adder(&mut self) -> Adder<'_> {
        let Self { bytes, carried, has_carried, sets_c, .. } = self;
        Adder { bytes: &mut bytes[..*sets_c], carried: &mut carried[..*sets_c], has_carried }
    }

    /// Moves the counts to a table for each of the two sets of pattern rows.
    pub fn finish(&mut self, backend: Backend) -> [Table<'_>; 2] {
        let (has_large_counts, [first, second]) = (take(&mut self.has_carried), &mut self.tables);
        let rows = self.bytes[..self.sets_c].iter_mut().zip(&mut self.carried).zip(first.iter_mut().zip(second));
        vectorize!(backend, simd => for ((bytes, carried), (first, second)) in rows {
            let mut counts = widen(u8x64::load_array_ref(simd, &bytes.0));
            bytes.0 = [0; _];
            if has_large_counts {
                counts = add(counts, &take(carried));
            }
            (first.0, second.0) = (*counts[0], *counts[1]);
        });
        self.tables.each_mut().map(|table| Table { counts: &mut table[..self.sets_c], has_large_counts })
    }
}

impl Adder<'_> {
    #[inline(always)]
    pub fn sets_c(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, c: usize, matches: u8x64<S>) {
        shared_on_baseline(
            matches.simd,
            #[inline(always)]
            || {
                let bytes = &mut self.bytes[c].0;
                let sums = matches + u8x64::load_array_ref(matches.simd, bytes);
                *bytes = *sums;
                if sums.cast_signed().simd_lt(0).any_true() {
                    rarely();
                    *bytes = [0; _];
                    let [first, second] = add(widen(sums), &self.carried[c]);
                    self.carried[c] = [Counts(*first), Counts(*second)];
                    *self.has_carried = true;
                }
            },
        );
    }
}

/// Tells the compiler that a branch is seldom taken, so that the loop around the branch stays short.
#[cold]
fn rarely() {}

/// The even bytes and the odd ones.
#[inline(always)]
fn widen<S: Simd>(bytes: u8x64<S>) -> [u16x32<S>; 2] {
    let pairs: u16x32<S> = bytes.bitcast();
    [pairs & 0xff, pairs >> 8]
}

#[inline(always)]
fn add<S: Simd>([first, second]: [u16x32<S>; 2], more: &[Counts; 2]) -> [u16x32<S>; 2] {
    [
        first.saturating_add(u16x32::load_array_ref(first.simd, &more[0].0)),
        second.saturating_add(u16x32::load_array_ref(first.simd, &more[1].0)),
    ]
}
