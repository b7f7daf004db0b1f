//! The dense kernel: counts the compatible pairs of every cell, for a colour that has many.
//!
//! It serves 64 seeds at once: two sets of pattern rows, each with the 32 sets D of a task. In the [`SliceLayout`], each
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
//!             matches = the AND of the planes in its slots
//!             tally[its C] += the popcount of each byte of matches, along the routes if the slice is shared
//! ```

use super::keys::Key;
use super::layout::{MOST_MATCHES, Sharing, SliceLayout};
use super::lookup::{self, Lookup, Slot, unrolled};
use super::patterns::{Patterns, Plane, Sieve};
use super::queries::{Batches, Queries};
use super::tally::{Adder, MOST_ADDED, Tally};
use crate::engines::cells::lattice::Lattice;
use crate::run::{Cancel, Cancelled};
use crate::simd::{Backend, shared_on_baseline, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use std::ops::Range;

/// The patterns of 64 seeds, and their slices for the keys of one family.
pub struct Seeds {
    backend: Backend,
    sieve: Sieve,
    /// The slices of the first keys, which every list with those keys shares. This list never grows, which bounds the
    /// memory: the slices of any further keys are made again for each list.
    kept: Vec<Plane>,
    kept_keys: Vec<KeptKey>,
    /// The slices of a key that was not kept.
    spare: Vec<Plane>,
    /// The planes of the latest key's diagonals, from which those of its squares are made.
    diagonals: Vec<Plane>,
}

/// The slices of a key in [`Seeds::kept`].
pub struct KeptKey {
    planes: Range<usize>,
    sharing: Option<Sharing>,
}

impl Seeds {
    pub fn new(backend: Backend, kept_planes: usize) -> Self {
        let kept = Vec::with_capacity(kept_planes);
        Self { backend, sieve: Sieve::new(backend), kept, kept_keys: vec![], spare: vec![], diagonals: vec![] }
    }

    /// Empties the list of patterns, for the caller to fill.
    pub fn restart(&mut self) -> &mut Patterns {
        self.sieve.restart()
    }

    /// Bit-slices the survivors of each key, while there is room.
    pub fn prepare(&mut self, lattice: &Lattice, keys: &[Key], cancel: &Cancel) -> Result<(), Cancelled> {
        self.kept.clear();
        self.kept_keys.clear();
        for key in keys {
            cancel.check()?;
            let (layout, start) = (SliceLayout::new(self.backend, self.sieve.survivors(key)), self.kept.len());
            if start + layout.slices() * key.squares() > self.kept.capacity() {
                break;
            }
            let sharing = layout.slice(lattice, &mut self.diagonals);
            lookup::add_square_planes(self.backend, lattice, key, &self.diagonals, &mut self.kept);
            self.kept_keys.push(KeptKey { planes: start..self.kept.len(), sharing });
        }
        Ok(())
    }

    /// Adds the pairs with one list of `queries` to the `tally`. The `keys` are the ones that were prepared.
    pub fn count_pairs(
        &mut self,
        lattice: &Lattice,
        keys: &[Key],
        queries: &Queries,
        lookups: &mut [Lookup],
        tally: &mut Tally,
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        let backend = self.backend;
        for (index, key) in keys.iter().enumerate() {
            cancel.check()?;
            let batches = queries.batches(index);
            let (mut planes, sharing) = match self.kept_keys.get(index) {
                _ if batches.is_empty() => continue,
                Some(kept) => (&self.kept[kept.planes.clone()], &kept.sharing),
                None => {
                    self.spare.clear();
                    let sharing =
                        SliceLayout::new(backend, self.sieve.survivors(key)).slice(lattice, &mut self.diagonals);
                    lookup::add_square_planes(backend, lattice, key, &self.diagonals, &mut self.spare);
                    (&self.spare[..], &{ sharing })
                }
            };
            while !planes.is_empty() {
                let ways = lookup::ways_for(planes.len() / key.squares());
                let (pass, rest) = planes.split_at(ways * key.squares());
                let (sharing, rows) = (sharing.as_ref().filter(|_| rest.is_empty()), queries.other_rows());
                unrolled!(WAYS = ways => {
                    let lookups = vectorize!(backend, simd => {
                        Lookup::build::<_, WAYS>(simd, lookups, pass, key, rows, &[])
                    });
                    match queries.loads() {
                        1 => scan::<WAYS, 1>(backend, lookups, sharing, batches, tally),
                        2 => scan::<WAYS, 2>(backend, lookups, sharing, batches, tally),
                        _ => unreachable!("the key of a dense colour leaves at most four rows"),
                    }
                });
                planes = rest;
            }
        }
        Ok(())
    }
}

/// Adds the matches of the queries of one key. `sharing` is that of the last slice.
fn scan<const WAYS: usize, const LOADS: usize>(
    backend: Backend,
    lookups: &[Lookup; WAYS],
    sharing: Option<&Sharing>,
    batches: Batches,
    tally: &mut Tally,
) {
    // Each arm gets loops of its own, with no test of the kind of slice in them.
    vectorize!(backend, simd => match sharing.copied() {
        None => scan_all::<_, WAYS, LOADS>(simd, lookups, None, batches, tally),
        Some(it) if it.is_narrow => scan_all::<_, WAYS, LOADS>(simd, lookups, Some(it.known_narrow(true)), batches, tally),
        Some(it) => scan_all::<_, WAYS, LOADS>(simd, lookups, Some(it.known_narrow(false)), batches, tally),
    });
}

#[inline(always)]
fn scan_all<S: Simd, const WAYS: usize, const LOADS: usize>(
    simd: S,
    lookups: &[Lookup; WAYS],
    sharing: Option<Sharing>,
    batches: Batches,
    tally: &mut Tally,
) {
    let mut adder = tally.adder();
    scan_batches::<S, WAYS, LOADS, 2>(simd, lookups, sharing.as_ref(), batches.couples, &mut adder);
    scan_batches::<S, WAYS, LOADS, 1>(simd, lookups, sharing.as_ref(), batches.singles, &mut adder);
}

/// Adds the matches of batches of `BATCH` queries, up to the first whose C is not in the tally.
#[inline(always)]
fn scan_batches<S: Simd, const WAYS: usize, const LOADS: usize, const BATCH: usize>(
    simd: S,
    lookups: &[Lookup; WAYS],
    sharing: Option<&Sharing>,
    batches: &[u16],
    adder: &mut Adder,
) {
    const { assert!(BATCH * MOST_MATCHES <= MOST_ADDED) };
    let is_narrow = sharing.is_some_and(|sharing| sharing.is_narrow);
    for batch in batches.chunks_exact(1 + BATCH * LOADS) {
        let (c, queries) = (usize::from(batch[0]), batch[1..].as_chunks::<LOADS>().0);
        if c >= adder.sets_c() {
            break;
        }
        let mut sums = count_matches(simd, &lookups[WAYS - 1], queries, is_narrow);
        if let Some(sharing) = sharing {
            sums = sharing.route(sums);
        }
        for lookup in &lookups[..WAYS - 1] {
            sums += count_matches(simd, lookup, queries, false);
        }
        adder.add(c, sums);
    }
}

/// For each byte of a slice, the matches of all `queries`.
#[inline(always)]
fn count_matches<S: Simd, const LOADS: usize>(
    simd: S,
    lookup: &Lookup,
    queries: &[[Slot; LOADS]],
    is_narrow: bool,
) -> u8x64<S> {
    shared_on_baseline(
        simd,
        #[inline(always)]
        || {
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
        },
    )
}
