//! The pattern side of a colour: placements as masks of diagonals, sieved by key, then bit-sliced.
//!
//! Bit-slicing turns 512 patterns on their side. Each pattern is a mask of the diagonals that it takes, and each plane
//! is a mask of the patterns that leave one diagonal free. The patterns that allow a queen on some square are then the
//! AND of two planes. With three patterns and four diagonals:
//!
//! ```text
//!             diagonal 0 1 2 3                    pattern p q r
//! pattern p            1 0 0 1        plane 0             0 1 1
//! pattern q            0 1 0 1   →    plane 1             1 0 0
//! pattern r            0 1 1 0        plane 2             1 1 0
//!                                     plane 3             0 0 1
//! ```

use super::keys::Key;
use crate::engines::cells::lattice::Diagonals;
use crate::simd::{Backend, Records, vectorize};
use fearless_simd::prelude::*;

const _: () = assert!(cfg!(target_endian = "little"), "planes are read both as bytes and as 32-bit words");

/// The patterns in a [`Plane`], one bit each.
pub const SLICE: usize = 512;

/// For each pattern of a slice, whether it leaves one diagonal free, or one square.
/// The planes of a slice's diagonals are those of the rising ones, and then those of the falling ones.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Plane(pub [u8; SLICE / 8]);

/// The fields are the rising diagonals, the falling diagonals and a tag.
pub type Patterns = Records<3>;

/// A list of patterns, and what is left of it after each queen of the latest key.
pub struct Sieve {
    backend: Backend,
    lists: Vec<Patterns>,
    key: Vec<Diagonals>,
}

impl Sieve {
    pub fn new(backend: Backend) -> Self {
        Self { backend, lists: vec![Patterns::default()], key: vec![] }
    }

    /// Empties the list, for the caller to fill.
    pub fn restart(&mut self) -> &mut Patterns {
        self.key.clear();
        self.lists[0].clear();
        &mut self.lists[0]
    }

    /// The patterns that no queen of `key` attacks. Keys in lexicographic order share most of the work.
    pub fn survivors(&mut self, key: &Key) -> &Patterns {
        let shared = self.key.iter().zip(key.queens()).take_while(|(old, new)| old == new).count();
        self.key.truncate(shared);
        for &queen in &key.queens()[shared..] {
            self.key.push(queen);
            let depth = self.key.len();
            if self.lists.len() == depth {
                self.lists.push(Patterns::default());
            }
            let (coarse, fine) = self.lists.split_at_mut(depth);
            vectorize!(self.backend, simd => keep_unattacked(simd, &coarse[depth - 1], queen, &mut fine[0]));
        }
        &self.lists[self.key.len()]
    }
}

#[inline(always)]
fn keep_unattacked<S: Simd>(simd: S, patterns: &Patterns, queen: Diagonals, kept: &mut Patterns) {
    kept.clear();
    let mut kept = kept.writer(patterns.len());
    patterns.for_each_vector(
        simd,
        #[inline(always)]
        |pattern @ [rising, falling, _], inside| {
            let shared = rising & (1 << queen.rising) | falling & (1 << queen.falling);
            kept.push::<S, _>(pattern, shared.simd_eq(0) & inside);
        },
    );
}

/// The index of the pattern that [`bit_slice`] puts at this bit of a plane. Each 32-bit word of a plane has every
/// sixteenth pattern.
pub const fn pattern_at(bit: usize) -> usize {
    bit % 32 * 16 + bit / 32
}

/// Appends one plane for each of the first `diagonals` bits of `masks`. Only the patterns in `filled` can match.
pub fn bit_slice(backend: Backend, masks: &[u32; SLICE], filled: &Plane, diagonals: usize, planes: &mut Vec<Plane>) {
    let start = planes.len();
    vectorize!(backend, simd => {
        planes.extend(std::iter::repeat_n(*filled, diagonals));
        clear_taken(simd, masks, &mut planes[start..]);
    });
}

/// Clears the bit of each pattern in the planes of the diagonals that it takes.
///
/// Each 32-bit word of a plane comes from a 32×32 matrix of bits, with a mask in each row. Its bytes are transposed
/// first, and then the bits of those that are wanted. Either step fits the registers.
#[inline(always)]
fn clear_taken<S: Simd>(simd: S, masks: &[u32; SLICE], planes: &mut [Plane]) {
    let zero = S::u32s::splat(simd, 0);
    for word in (0..SLICE / 32).step_by(S::u32s::LEN) {
        let bytes = 4 * word..4 * word + S::u8s::LEN;
        let mut by_byte = [[zero; 8]; 4];
        for bit in 0..8 {
            let mut rows = [zero; 4];
            for (byte, row) in rows.iter_mut().enumerate() {
                *row = S::u32s::from_slice(simd, &masks[word + pattern_at(8 * byte + bit)..][..S::u32s::LEN]);
            }
            swap_corners::<S, _>(&mut rows, 2, 16);
            swap_corners::<S, _>(&mut rows, 1, 8);
            for (to, row) in by_byte.iter_mut().zip(rows) {
                to[bit] = row;
            }
        }
        for (planes, &(mut rows)) in planes.chunks_mut(8).zip(&by_byte) {
            swap_corners::<S, _>(&mut rows, 4, 4);
            swap_corners::<S, _>(&mut rows, 2, 2);
            swap_corners::<S, _>(&mut rows, 1, 1);
            for (plane, row) in planes.iter_mut().zip(rows) {
                let part = &mut plane.0[bytes.clone()];
                (S::u8s::from_slice(simd, part) & !row.to_bytes()).store_slice(part);
            }
        }
    }
}

/// Swaps the two off-diagonal corners, of `height` rows and `width` bits, of each rectangle of twice that size.
#[inline(always)]
fn swap_corners<S: Simd, const ROWS: usize>(rows: &mut [S::u32s; ROWS], height: usize, width: u32) {
    let low = u32::MAX / ((1 << width) + 1);
    for pair in 0..ROWS / 2 {
        let row = pair / height * 2 * height + pair % height;
        let changes = (rows[row] >> width ^ rows[row + height]) & low;
        rows[row] ^= changes << width;
        rows[row + height] ^= changes;
    }
}
