//! Tables of pair counts: for one A and one B, the [`Counts`] of each C, with a lane for each D of a task.

use crate::engines::checkerboard::tasks::SETS_D;
use crate::simd::{Backend, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16, u64x8};

/// A lane for each D of a task.
pub const LANES: usize = SETS_D;

/// A count that reaches `u16::MAX` stays there; [`take_from`] finds it.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Counts(pub [u16; LANES]);

pub struct Table<'a> {
    pub counts: &'a mut [Counts],
    /// Whether any count may be above 127.
    pub has_large_counts: bool,
}

/// Sets the counts of `limit` or more to zero, and returns the indices of their C and D.
pub fn take_from(backend: Backend, limit: u16, table: &mut Table) -> Vec<(usize, usize)> {
    let Table { counts: table, has_large_counts } = table;
    let any = *has_large_counts
        && vectorize!(backend, simd => {
            let mut largest = u16x32::splat(simd, 0);
            for counts in table.iter() {
                largest = largest.max(u16x32::load_array_ref(simd, &counts.0));
            }
            largest.simd_ge(limit).any_true()
        });
    let mut taken = vec![];
    if any {
        for (index, counts) in table.iter_mut().enumerate() {
            for (lane, count) in counts.0.iter_mut().enumerate().filter(|(_, count)| **count >= limit) {
                *count = 0;
                taken.push((index, lane));
            }
        }
    }
    taken
}

/// Writes `from`, each lane times its multiplicity. The caller sees to it that the products fit.
pub fn scale(backend: Backend, from: &[Counts], multiplicities: &Counts, to: &mut [Counts]) {
    vectorize!(backend, simd => for (from, to) in from.iter().zip(to) {
        to.0 = *(u16x32::load_array_ref(simd, &from.0) * u16x32::load_array_ref(simd, &multiplicities.0));
    });
}

/// The first table of a [`dot`] product has only counts below this. They are multiplied as signed numbers.
pub const FACTOR_LIMIT: u16 = 1 << 15;

/// The sum of the products of two tables, each lane times its multiplicity. The second is taken a byte at a time.
///
/// A count of the first has 15 bits, a byte has 8, and a multiplicity is at most 8. So 32 bits hold the products of two
/// lanes and 32 sets C. There are under 2^14 sets C and 2^5 lanes, so 64 bits hold the total.
pub fn dot(backend: Backend, first: &[Counts], second: &[Counts], has_large_counts: bool, factors: &Counts) -> u64 {
    vectorize!(backend, simd => {
        let (factors, mut total) = (u16x32::load_array_ref(simd, &factors.0), 0);
        for shift in (0..=8 * u32::from(has_large_counts)).step_by(8) {
            let mut sums = u64x8::splat(simd, 0);
            for (first, second) in first.chunks(32).zip(second.chunks(32)) {
                let mut products = u32x16::splat(simd, 0);
                for (first, second) in first.iter().zip(second) {
                    let byte = u16x32::load_array_ref(simd, &second.0) >> shift & 0xff;
                    let first = u16x32::load_array_ref(simd, &first.0).cast_signed();
                    products += first.pairwise_dot_product((byte * factors).cast_signed()).cast_unsigned();
                }
                sums += products.pairwise_widening_add();
            }
            total += sums.reduce_sum() << shift;
        }
        total
    })
}
