//! The lookup table: for two queens of a query, the patterns of a slice that survive both.
//!
//! After its key, a query's rows go in pairs. Each pair has a part of the table, with an entry for every two open
//! columns. Testing a query against 512 patterns is then one load for each pair, and an AND.
//!
//! ```text
//! entry   0      1      2      3      4      5      6 …
//!         x0 y0  x1 y0  x2 y0  x0 y1  x1 y1  x2 y1  the next pair of rows
//!         └ the first row has the open columns x0 to x2, and the second y0 and y1 ┘
//!
//! for each pair of rows, and each open x and y:
//!     entry = the patterns that allow a queen on x, AND those that allow one on y
//! ```

use super::keys::Key;
use super::method::MAX_LOADS;
use super::patterns::{Plane, SLICE};
use crate::bits::below;
use crate::engines::cells::lattice::Lattice;
use crate::engines::cells::placements::RowToFill;
use fearless_simd::prelude::*;
use fearless_simd::u8x64;

/// Where an entry starts in the table, in bytes.
pub type Slot = u16;

/// The most slices that one pass over the queries serves.
pub const MAX_WAYS: usize = 4;

/// How many of the remaining slices the next pass takes. A pass has a fixed cost, so five or six slices go in two
/// passes of about equal size, rather than in a full one and a nearly empty one.
#[inline(always)]
pub fn ways_for(slices: usize) -> usize {
    match slices {
        slices @ ..=MAX_WAYS => slices,
        slices if slices < 2 * MAX_WAYS - 1 => MAX_WAYS - 1,
        _ => MAX_WAYS,
    }
}

const ENTRY: usize = SLICE / 8;

/// The steps that place a query's `rows`, and a base. A placement's code plus that base is the query's slots, side by
/// side in 16 bits each: every queen adds its part of the offset of its pair's entry.
pub fn coding<'a>(key: &'a Key, rows: &'a [usize]) -> (impl Iterator<Item = RowToFill> + 'a, u64) {
    let (mut digits, mut base, mut entries) = ([0; 2 * MAX_LOADS], 0, 0);
    for (load, pair) in rows.chunks(2).enumerate() {
        let unit = (ENTRY as u64) << (16 * load);
        let first_len = key.open[pair[0]].len() as u64;
        (digits[2 * load], digits[2 * load + 1]) = (unit, unit * first_len);
        base += unit * entries;
        entries += first_len * pair.get(1).map_or(1, |&row| key.open[row].len() as u64);
    }
    (rows.iter().zip(digits).map(|(&row, digit)| RowToFill { row, allowed: key.open[row], digit }), base)
}

/// The table of one slice. It is as long as a slot can be large, which spares the scans a bounds check.
///
/// Its 1,024 entries suffice: a query has at most two pairs of 16 × 16 columns, or after a key four of 15 × 15.
/// So no offset loses a bit when it is cast to a [`Slot`].
#[derive(Clone)]
#[repr(align(64))]
pub struct Lookup([u8; Slot::MAX as usize + ENTRY]);

impl Lookup {
    pub fn ways() -> Box<[Self]> {
        vec![Self([0; _]); MAX_WAYS].into()
    }

    /// Fills the tables of `WAYS` slices, whose planes follow each other, in the layout of [`coding`].
    #[inline(always)]
    pub fn build<'a, S: Simd, const WAYS: usize>(
        simd: S,
        lookups: &'a mut [Self],
        planes: &[Plane],
        lattice: &Lattice,
        key: &Key,
        rows: &[usize],
    ) -> &'a [Self; WAYS] {
        let lookups: &mut [Self; WAYS] = lookups.first_chunk_mut().expect("there is a table for each way");
        let mut next = 0;
        for pair in rows.chunks(2) {
            let firsts = next;
            let along = planes_along::<WAYS>(planes, lattice, pair[0]);
            for column in key.open[pair[0]].iter() {
                let safe = survivors(simd, &along, column);
                for (lookup, safe) in lookups.iter_mut().zip(safe) {
                    safe.store_slice(lookup.entry_mut(next));
                }
                next += ENTRY;
            }
            let Some(&row) = pair.get(1) else { break };
            // The entries so far are for the first row alone. The second row's lowest column overwrites them, so
            // its columns go from the highest down.
            let run = next - firsts;
            next = firsts + run * key.open[row].len();
            let (mut columns, mut to) = (key.open[row], next);
            let along = planes_along::<WAYS>(planes, lattice, row);
            while let Some(column) = columns.pop_highest() {
                to -= run;
                let safe = survivors(simd, &along, column);
                let mut offset = 0;
                while offset < run {
                    for (lookup, safe) in lookups.iter_mut().zip(safe) {
                        let both = lookup.entry(simd, below::<{ 1 << Slot::BITS }>(firsts + offset) as Slot) & safe;
                        both.store_slice(lookup.entry_mut(to + offset));
                    }
                    offset += ENTRY;
                }
            }
        }
        lookups
    }

    /// The patterns that are compatible with a query.
    #[inline(always)]
    pub fn matches<S: Simd, const LOADS: usize>(&self, simd: S, query: &[Slot; LOADS]) -> u8x64<S> {
        let mut alive = self.entry(simd, query[0]);
        for &slot in &query[1..] {
            alive &= self.entry(simd, slot);
        }
        alive
    }

    #[inline(always)]
    fn entry<S: Simd>(&self, simd: S, slot: Slot) -> u8x64<S> {
        u8x64::from_slice(simd, &self.0[usize::from(slot)..][..ENTRY])
    }

    #[inline(always)]
    fn entry_mut(&mut self, slot: usize) -> &mut [u8] {
        &mut self.0[below::<{ 1 << Slot::BITS }>(slot)..][..ENTRY]
    }
}

/// For each slice, the planes of the rising and of the falling diagonal through each square of a row.
#[inline(always)]
fn planes_along<'a, const WAYS: usize>(planes: &'a [Plane], lattice: &Lattice, row: usize) -> [[&'a [Plane]; 2]; WAYS] {
    let (first, each_way, len) = (lattice.diagonals(row, 0), lattice.diagonals_each_way(), lattice.columns.len());
    let mut along = [[planes; 2]; WAYS];
    for (way, [rising, falling]) in along.iter_mut().enumerate() {
        *rising = &planes[2 * way * each_way + usize::from(first.rising)..][..len];
        *falling = &planes[(2 * way + 1) * each_way + usize::from(first.falling)..][..len];
    }
    along
}

/// For each slice, the patterns that leave one square of that row unattacked.
#[inline(always)]
fn survivors<S: Simd, const WAYS: usize>(simd: S, along: &[[&[Plane]; 2]; WAYS], column: usize) -> [u8x64<S>; WAYS] {
    let mut safe = [u8x64::splat(simd, 0); WAYS];
    for (safe, [rising, falling]) in safe.iter_mut().zip(along) {
        *safe = u8x64::load_array_ref(simd, &rising[column].0) & u8x64::load_array_ref(simd, &falling[column].0);
    }
    safe
}

/// Evaluates `$body` with a number from 1 to 4 as the constant `$name`, so that loops over it unroll.
macro_rules! unrolled {
    ($name:ident = $value:expr => $body:expr) => {
        match $value {
            1 => {
                const $name: usize = 1;
                $body
            }
            2 => {
                const $name: usize = 2;
                $body
            }
            3 => {
                const $name: usize = 3;
                $body
            }
            4 => {
                const $name: usize = 4;
                $body
            }
            other => unreachable!("{other} is past MAX_LOADS and MAX_WAYS"),
        }
    };
}
pub(super) use unrolled;
