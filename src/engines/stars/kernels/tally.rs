//! The tally of one star and one seed: a count for each C and each lane.
//!
//! Ways are first added to a vector of bytes, which has one byte for a lane in each of its segments. Now and then those
//! are carried to 32 bits. That cannot wrap: a placement of the last stored level, which has fewer than 2^29, lacks
//! three queens, and so has at most six ways to end in one C.

use crate::bits::below;
use crate::engines::stars::layout::LANES;
use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u16x16, u32x16};

/// The widest vector.
const ALIGNMENT: usize = 64;

/// More than the 12,870 sets C of n=32. A power of two, for [`below`].
const MOST_C: usize = 1 << 14;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Counts([u32; LANES]);

#[derive(Default)]
pub struct Tally {
    /// All zero between stars, like `carried`.
    bytes: Vec<u8>,
    /// Where the first aligned vector starts.
    skip: usize,
    carried: Vec<Counts>,
    /// For each lane, the count of each C.
    table: Vec<u32>,
}

/// The bytes of a tally.
pub struct Bytes<'a>(&'a mut [u8; MOST_C * ALIGNMENT]);

impl Bytes<'_> {
    /// Returns the sum.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, c: u16, ways: S::u8s) -> S::u8s {
        let at = below::<MOST_C>(c.into()) * S::u8s::LEN;
        let bytes = &mut self.0[at..at + S::u8s::LEN];
        let sum = ways + S::u8s::from_slice(simd, bytes);
        sum.store_slice(bytes);
        sum
    }
}

impl Tally {
    pub const BYTES_PER_C: usize = ALIGNMENT + 2 * size_of::<Counts>();

    pub fn new(sets_c: usize) -> Self {
        let len = sets_c.next_multiple_of(LANES);
        let bytes = vec![0; (MOST_C + 1) * ALIGNMENT];
        let skip = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Self { bytes, skip, carried: vec![Counts::default(); len], table: vec![0; len * LANES] }
    }

    #[inline(always)]
    pub fn bytes(&mut self) -> Bytes<'_> {
        Bytes(self.bytes[self.skip..].first_chunk_mut().expect("there is room for every C"))
    }

    /// Empties the bytes of one C into its 32-bit counts.
    #[inline(always)]
    pub fn carry<S: Simd>(&mut self, simd: S, c: usize) {
        self.carried[c].0 = *self.take_bytes(simd, c);
    }

    /// Clears the bytes of one C, and returns them added to its 32-bit counts.
    #[inline(always)]
    fn take_bytes<S: Simd>(&mut self, simd: S, c: usize) -> u32x16<S> {
        let bytes = &mut self.bytes[self.skip + c * S::u8s::LEN..][..S::u8s::LEN];
        let mut sum = u16x16::splat(simd, 0);
        for segment in bytes.as_chunks::<LANES>().0 {
            let (low, high) = u8x16::load_array_ref(simd, segment).widen();
            sum += low.combine(high);
        }
        bytes.fill(0);
        let (low, high) = sum.widen();
        low.combine(high) + u32x16::load_array_ref(simd, &self.carried[c].0)
    }

    /// Clears the tally, and leaves the first `sets_c` sets C in the table. If the star `is_doubled`, each of the first
    /// eight lanes gets the count of its second byte too.
    #[inline(always)]
    pub fn move_to_table<S: Simd>(&mut self, simd: S, sets_c: usize, is_doubled: bool) {
        let len = self.carried.len();
        for first in (0..sets_c).step_by(LANES) {
            let mut square = [u32x16::splat(simd, 0); LANES];
            for (c, counts) in (first..).zip(&mut square) {
                let (low, high) = self.take_bytes(simd, c).split();
                *counts = if is_doubled { low + high } else { low }.combine(high);
                self.carried[c] = Counts::default();
            }
            // Four perfect shuffles transpose 16 × 16 numbers.
            for (lane, counts) in shuffle(shuffle(shuffle(shuffle(square)))).iter().enumerate() {
                counts.store_slice(&mut self.table[lane * len + first..][..LANES]);
            }
        }
    }

    pub fn table(&self, lane: usize, sets_c: usize) -> &[u32] {
        &self.table[lane * self.carried.len()..][..sets_c]
    }
}

#[inline(always)]
fn shuffle<S: Simd>(square: [u32x16<S>; LANES]) -> [u32x16<S>; LANES] {
    let mut shuffled = square;
    for nth in 0..LANES / 2 {
        (shuffled[2 * nth], shuffled[2 * nth + 1]) = square[nth].interleave(square[nth + LANES / 2]);
    }
    shuffled
}
