//! Small sets as bit masks.

/// The mask of the lowest `count` bits, for a `count` of up to 32.
pub fn lowest(count: usize) -> u32 {
    // So the mask fits 32 bits.
    ((1u64 << count) - 1) as u32
}

/// The positions of the set bits, in ascending order.
pub fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// An `index` that is known to be below `LIMIT`, a power of two. The remainder tells the compiler so, which spares a
/// kernel the branch of a bounds check. A build for tests still checks it.
#[inline(always)]
pub fn below<const LIMIT: usize>(index: usize) -> usize {
    debug_assert!(index < LIMIT);
    index % LIMIT
}
