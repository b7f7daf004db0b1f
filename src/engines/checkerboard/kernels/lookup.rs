//! The lookup table: for two queens of a query, the patterns of a slice that survive both.
//!
//! After its key, a query's rows go in pairs. Each pair has a part of the table, with a plane for every two open
//! columns. Testing a query against 512 patterns is then one load for each pair, and an AND.
//!
//! ```text
//! plane   0      1      2      3      4      5      6 …
//!         x0 y0  x1 y0  x2 y0  x0 y1  x1 y1  x2 y1  the next pair of rows
//!         └ the first row has the open columns x0 to x2, and the second y0 and y1 ┘
//!
//! once for a family, for each square that its key leaves open:
//!     the square's plane = the plane of its rising diagonal AND the plane of its falling one
//! for each list, each pair of its rows, and each open x and y:
//!     the table's plane = the plane of x AND the plane of y
//! ```

use super::keys::Key;
use super::method::MAX_LOADS;
use super::patterns::{Plane, SLICE};
use crate::bits::below;
use crate::engines::cells::lattice::{Diagonals, Lattice};
use crate::engines::cells::placements::RowToFill;
use crate::simd::{Backend, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::u8x64;

/// Where a plane starts in the table, in bytes.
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

const PLANE: usize = SLICE / 8;

/// The steps that place a query's `rows`, and a base. A placement's code plus that base is the query's slots, side by
/// side in 16 bits each: every queen adds its part of the offset of its pair's plane.
pub fn coding<'a>(key: &'a Key, rows: &'a [usize]) -> (impl Iterator<Item = RowToFill> + 'a, u64) {
    let (mut digits, mut base, mut planes) = ([0; 2 * MAX_LOADS], 0, 0);
    for (load, pair) in rows.chunks(2).enumerate() {
        let unit = (PLANE as u64) << (16 * load);
        let first_len = key.open[pair[0]].len() as u64;
        (digits[2 * load], digits[2 * load + 1]) = (unit, unit * first_len);
        base += unit * planes;
        planes += first_len * pair.get(1).map_or(1, |&row| key.open[row].len() as u64);
    }
    (rows.iter().zip(digits).map(|(&row, digit)| RowToFill { row, allowed: key.open[row], digit }), base)
}

/// The table of one slice. It is as long as a slot can be large, which spares the scans a bounds check.
///
/// Its 1,024 planes suffice: a query has at most two pairs of 16 × 16 columns, or after a key four of 15 × 15.
/// So no offset loses a bit when it is cast to a [`Slot`].
#[derive(Clone)]
#[repr(align(64))]
pub struct Lookup([u8; Slot::MAX as usize + PLANE]);

impl Lookup {
    pub fn ways() -> Box<[Self]> {
        vec![Self([0; _]); MAX_WAYS].into()
    }

    /// Fills the tables of a pass from its part of [`add_square_planes`], in the layout of [`coding`]. If the tables are
    /// already of that pass, `built` has their rows, and the planes of the first pairs stay if those are the same.
    #[inline(always)]
    pub fn build<'a, S: Simd, const WAYS: usize>(
        simd: S,
        lookups: &'a mut [Self],
        squares: &[Plane],
        key: &Key,
        rows: &[usize],
        built: &[usize],
    ) -> &'a [Self; WAYS] {
        let lookups: &mut [Self; WAYS] = lookups.first_chunk_mut().expect("there is a table for each way");
        let squares = squares.as_chunks::<WAYS>().0;
        let (mut pairs, mut next) = (rows, 0);
        for old in built.as_chunks::<2>().0 {
            let Some(later) = pairs.strip_prefix(old) else { break };
            (pairs, next) = (later, next + PLANE * key.squares_in(old[0]).len() * key.squares_in(old[1]).len());
        }
        for pair in pairs.chunks(2) {
            let firsts = &squares[key.squares_in(pair[0])];
            // A last row with no partner is paired with one square that every pattern leaves open.
            let no_queen: &[_] = &const { [[Plane([u8::MAX; _]); WAYS]] };
            let seconds = pair.get(1).map_or(no_queen, |&row| &squares[key.squares_in(row)]);
            for second in seconds {
                let mut safe = [u8x64::splat(simd, 0); WAYS];
                for (safe, second) in safe.iter_mut().zip(second) {
                    *safe = u8x64::load_array_ref(simd, &second.0);
                }
                for first in firsts {
                    for ((lookup, first), safe) in lookups.iter_mut().zip(first).zip(safe) {
                        (u8x64::load_array_ref(simd, &first.0) & safe).store_slice(lookup.plane_mut(next));
                    }
                    next += PLANE;
                }
            }
        }
        lookups
    }

    /// The patterns that are compatible with a query.
    #[inline(always)]
    pub fn matches<S: Simd, const LOADS: usize>(&self, simd: S, query: &[Slot; LOADS]) -> u8x64<S> {
        let mut alive = self.plane(simd, query[0]);
        for &slot in &query[1..] {
            alive &= self.plane(simd, slot);
        }
        alive
    }

    #[inline(always)]
    fn plane<S: Simd>(&self, simd: S, slot: Slot) -> u8x64<S> {
        u8x64::from_slice(simd, &self.0[usize::from(slot)..][..PLANE])
    }

    #[inline(always)]
    fn plane_mut(&mut self, slot: usize) -> &mut [u8] {
        &mut self.0[below::<{ 1 << Slot::BITS }>(slot)..][..PLANE]
    }
}

/// Takes the planes of some slices for the `diagonals`, and appends their planes for each open square of a key: the
/// patterns that leave the square unattacked. The planes of a pass stand together, and within them those of a square.
pub fn add_square_planes(
    backend: Backend,
    lattice: &Lattice,
    key: &Key,
    mut diagonals: &[Plane],
    squares: &mut Vec<Plane>,
) {
    let each_way = lattice.diagonals_each_way();
    vectorize!(backend, simd => while !diagonals.is_empty() {
        let pass;
        (pass, diagonals) = diagonals.split_at(2 * each_way * ways_for(diagonals.len() / (2 * each_way)));
        for (row, open) in key.open.iter().enumerate() {
            for column in open.iter() {
                let Diagonals { rising, falling } = lattice.diagonals(row, column);
                for slice in pass.chunks_exact(2 * each_way) {
                    let rising = u8x64::load_array_ref(simd, &slice[usize::from(rising)].0);
                    let falling = u8x64::load_array_ref(simd, &slice[each_way + usize::from(falling)].0);
                    squares.push(Plane(*(rising & falling)));
                }
            }
        }
    });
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
