//! The dense kernel: counts the compatible pairs of every cell, for a colour that has many.
//!
//! It serves 64 seeds at once: two sets of pattern rows, each with the 32 sets D of a task. In the [`Layout`], each
//! seed has its own byte of a slice. So one bytewise popcount of a query's matches is that query's count for all 64,
//! ready to add to the [`Tally`] of its C.
//!
//! ```text
//! a slice:  | D0 | D0 | D1 | D1 | … | D31 | D31 |      a byte each, for the first set of rows and for the second
//! ```
//!
//! ```text
//! for each key:
//!     for each slice of the patterns that survive it:
//!         build the lookup table
//!         for each query with that key:
//!             matches = the AND of the entries in its slots
//!             tally[its C] += the popcount of each byte of matches, along the routes if the slice is shared
//! ```

use super::keys::Key;
use super::layout::{Layout, MOST_MATCHES, Sharing};
use super::lookup::{self, Lookup, Slot, unrolled};
use super::patterns::{Plane, Sieve};
use super::queries::Queries;
use super::tally::{MOST_ADDED, Tables, Tally};
use crate::engines::cells::lattice::Lattice;
use crate::run::{Cancel, Cancelled};
use crate::simd::{Backend, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use std::ops::Range;

#[derive(Default)]
pub struct Dense {
    /// The slices of the first keys, which every list with those keys shares. This never grows, which bounds the
    /// memory: the slices of any further keys are made again for each list.
    kept: Vec<Plane>,
    kept_keys: Vec<KeptKey>,
    /// The slices of a key that was not kept.
    spare: Vec<Plane>,
    tally: Tally,
}

/// The slices of a key in [`Dense::kept`].
pub struct KeptKey {
    planes: Range<usize>,
    sharing: Option<Sharing>,
}

impl Dense {
    pub fn new(kept_planes: usize) -> Self {
        Self { kept: Vec::with_capacity(kept_planes), ..Self::default() }
    }

    /// Bit-slices the survivors of each key, while there is room.
    pub fn prepare(
        &mut self,
        backend: Backend,
        lattice: &Lattice,
        sieve: &mut Sieve,
        keys: &[Key],
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        self.kept.clear();
        self.kept_keys.clear();
        for key in keys {
            cancel.check()?;
            let (layout, start) = (Layout::new(backend, sieve.survivors(key)), self.kept.len());
            if start + layout.slices() * 2 * lattice.diagonals_each_way() > self.kept.capacity() {
                break;
            }
            let sharing = layout.slice(lattice, &mut self.kept);
            self.kept_keys.push(KeptKey { planes: start..self.kept.len(), sharing });
        }
        Ok(())
    }

    /// The tables of both sets of pattern rows, for the first `sets_c` sets C.
    #[expect(clippy::too_many_arguments, reason = "the kernel's inputs have different lifetimes")]
    pub fn tally(
        &mut self,
        backend: Backend,
        lookups: &mut [Lookup],
        lattice: &Lattice,
        (sieve, keys): (&mut Sieve, &[Key]),
        queries: &Queries,
        sets_c: usize,
        cancel: &Cancel,
    ) -> Result<&mut Tables, Cancelled> {
        let (tally, per_slice) = (&mut self.tally, 2 * lattice.diagonals_each_way());
        tally.restart(sets_c);
        for (index, key) in keys.iter().enumerate() {
            cancel.check()?;
            let batches = queries.batches(index);
            let (mut planes, sharing) = match self.kept_keys.get(index) {
                _ if batches.is_empty() => continue,
                Some(kept) => (&self.kept[kept.planes.clone()], &kept.sharing),
                None => {
                    self.spare.clear();
                    let sharing = Layout::new(backend, sieve.survivors(key)).slice(lattice, &mut self.spare);
                    (&self.spare[..], &{ sharing })
                }
            };
            while !planes.is_empty() {
                let ways = lookup::ways_for(planes.len() / per_slice);
                let (pass, rest) = planes.split_at(ways * per_slice);
                let (sharing, rows) = (sharing.as_ref().filter(|_| rest.is_empty()), queries.other_rows());
                unrolled!(N = ways => {
                    let lookups = vectorize!(backend, simd => {
                        Lookup::build::<_, N>(simd, lookups, pass, lattice, key, rows)
                    });
                    unrolled!(LOADS = queries.loads() => {
                        scan::<N, LOADS, 2>(backend, lookups, sharing, batches.couples, tally);
                        scan::<N, LOADS, 1>(backend, lookups, sharing, batches.singles, tally);
                    });
                });
                planes = rest;
            }
        }
        vectorize!(backend, simd => tally.finish(simd));
        Ok(&mut tally.tables)
    }
}

/// Adds the matches of batches of `BATCH` queries. `sharing` is that of the last slice.
fn scan<const WAYS: usize, const LOADS: usize, const BATCH: usize>(
    backend: Backend,
    lookups: &[Lookup; WAYS],
    sharing: Option<&Sharing>,
    batches: &[u16],
    Tally { bytes, tables }: &mut Tally,
) {
    const { assert!(BATCH * MOST_MATCHES <= MOST_ADDED) };
    vectorize!(backend, simd => {
        let (bytes, is_narrow) = (&mut bytes[..], sharing.is_some_and(|sharing| sharing.is_narrow));
        for batch in batches.chunks_exact(1 + BATCH * LOADS) {
            let (c, queries) = (usize::from(batch[0]), batch[1..].as_chunks::<LOADS>().0);
            let Some(bytes) = bytes.get_mut(c) else { break };
            let mut sums = u8x64::load_array_ref(simd, &bytes.0);
            for lookup in &lookups[..WAYS - 1] {
                sums += count_matches(simd, lookup, queries, false);
            }
            let last = count_matches(simd, &lookups[WAYS - 1], queries, is_narrow);
            sums += match sharing {
                Some(sharing) => sharing.route(last),
                None => last,
            };
            tables.store(c, bytes, sums);
        }
    });
}

/// For each byte of a slice, the matches of all `queries`.
#[inline(always)]
fn count_matches<S: Simd, const LOADS: usize>(
    simd: S,
    lookup: &Lookup,
    queries: &[[Slot; LOADS]],
    is_narrow: bool,
) -> u8x64<S> {
    let mut counts = u8x64::splat(simd, 0);
    if is_narrow {
        let ones_of_nibbles = u8x64::from_fn(simd, |lane| (lane % 16).count_ones() as u8);
        for query in queries {
            counts += ones_of_nibbles.swizzle_dyn_within_blocks(lookup.matches(simd, query));
        }
    } else {
        for query in queries {
            counts += lookup.matches(simd, query).count_ones();
        }
    }
    counts
}
