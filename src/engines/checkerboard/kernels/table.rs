//! Tables of pair counts: for one A and one B, the [`Counts`] of each C, with a lane for each D of a task.

use crate::engines::checkerboard::tasks::SETS_D;
use crate::simd::{Backend, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};

/// A lane for each D of a task.
pub const LANES: usize = SETS_D;

/// A count that reaches `u16::MAX` stays there; [`take_from`] finds it.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Counts(pub [u16; LANES]);

/// Sets the counts of `limit` or more to zero, and returns the indices of their C and D.
pub fn take_from(backend: Backend, limit: u16, table: &mut [Counts]) -> Vec<(usize, usize)> {
    let any = vectorize!(backend, simd => {
        let mut largest = u16x32::splat(simd, 0);
        for counts in &*table {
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

/// The sum of the products of two tables, each lane times its multiplicity.
/// There are under 2^14 sets C, so 32 bits hold the sum of either half of a lane's products. With 4 bits for a
/// multiplicity and 2^5 lanes, 64 bits hold the total.
pub fn dot(backend: Backend, first: &[Counts], second: &[Counts], multiplicities: &Counts) -> u64 {
    // The first table has left the cache. This short loop has many more misses in flight than the long one can.
    std::hint::black_box(first.iter().fold(0, |any, counts| any | counts.0[0]));
    vectorize!(backend, simd => {
        // Each 32-bit element holds two lanes, and each of the two has its own sums: of the products, which wraps, and
        // of their upper halves, which tells how often.
        let (mut wrapped, mut upper) = ([u32x16::splat(simd, 0); 2], [u32x16::splat(simd, 0); 2]);
        for (first, second) in first.iter().zip(second) {
            let (first, second) = (halves(simd, first), halves(simd, second));
            for half in 0..2 {
                let product = first[half] * second[half];
                wrapped[half] += product;
                upper[half] += product >> 16;
            }
        }
        let mut total = 0;
        for (half, multiplicities) in halves(simd, multiplicities).into_iter().enumerate() {
            let (lower, upper) = (wrapped[half] - (upper[half] << 16), upper[half]);
            for lane in 0..LANES / 2 {
                total += ((u64::from(upper[lane]) << 16) + u64::from(lower[lane])) * u64::from(multiplicities[lane]);
            }
        }
        total
    })
}

/// The even lanes and the odd ones.
#[inline(always)]
fn halves<S: Simd>(simd: S, counts: &Counts) -> [u32x16<S>; 2] {
    let pairs: u32x16<S> = u16x32::load_array_ref(simd, &counts.0).bitcast();
    [pairs & 0xffff, pairs >> 16]
}
