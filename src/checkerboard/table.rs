//! Tables of pair counts: for one A and one B, a row for each C and a lane for each D of a task.

use crate::simd::{Backend, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u64x8};

/// The sets D in a task.
pub const LANES: usize = 32;

/// A count that reaches `u16::MAX` stays there; [`take_from`] finds it.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [u16; LANES]);

/// Sets the counts of `limit` or more to zero, and returns their rows and lanes.
pub fn take_from(backend: Backend, limit: u16, table: &mut [Row]) -> Vec<(usize, usize)> {
    let any = vectorize!(backend, simd => {
        let mut largest = u16x32::splat(simd, 0);
        for row in &*table {
            largest = largest.max(u16x32::load_array_ref(simd, &row.0));
        }
        largest.simd_ge(limit).any_true()
    });
    let mut taken = vec![];
    if any {
        for (index, row) in table.iter_mut().enumerate() {
            for (lane, count) in row.0.iter_mut().enumerate().filter(|(_, count)| **count >= limit) {
                *count = 0;
                taken.push((index, lane));
            }
        }
    }
    taken
}

/// Writes `from`, each lane times its weight. The caller sees to it that the products fit.
pub fn scale(backend: Backend, from: &[Row], weights: &Row, to: &mut [Row]) {
    vectorize!(backend, simd => for (from, to) in from.iter().zip(to) {
        to.0 = *(u16x32::load_array_ref(simd, &from.0) * u16x32::load_array_ref(simd, &weights.0));
    });
}

/// The sum of the products of two tables, each lane times its weight.
/// A product has 32 bits, a weight 4, a lane index 5 and a row index at most 14, so 64 bits hold the sum.
pub fn dot(backend: Backend, first: &[Row], second: &[Row], weights: &Row) -> u64 {
    vectorize!(backend, simd => {
        // Sum i of element e belongs to lane 4e + i.
        let mut sums = [u64x8::splat(simd, 0); 4];
        let quarter = |row: &Row, i: usize| {
            (u16x32::load_array_ref(simd, &row.0).bitcast::<u64x8<_>>() >> (16 * i as u32)) & u64::from(u16::MAX)
        };
        for (first, second) in first.iter().zip(second) {
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum += quarter(first, i) * quarter(second, i);
            }
        }
        let mut total = u64x8::splat(simd, 0);
        for (i, &sum) in sums.iter().enumerate() {
            total += sum * quarter(weights, i);
        }
        total.reduce_sum()
    })
}
