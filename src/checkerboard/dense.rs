//! The dense kernel: counts the compatible pairs of every cell, for a colour that has many.
//!
//! It serves two sets of pattern rows at once. Each of their 2 × 32 cells has its own byte in every slice, so one
//! popcount of a query's matches is that query's count for all 64, ready to add to the row of its C.

use super::keys::Key;
use super::lattice::Lattice;
use super::lookup::{self, Lookup, MAX_WAYS, unrolled};
use super::patterns::{GAP, Patterns, Plane, SLICE, Sieve, bit_slice, pattern_at};
use super::placements::Placement;
use super::queries::Queries;
use super::table::{LANES, Row};
use crate::run::{Cancel, Cancelled};
use crate::simd::{Backend, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u16x32};

/// The queries that one update of a row serves.
pub const BATCH: usize = 2;

/// The patterns of one cell in a slice.
const PER_BYTE: usize = 8;

// A byte is emptied as soon as its top bit is set, so it cannot wrap.
const _: () = assert!(BATCH * MAX_WAYS * PER_BYTE <= 128);

/// Appends the patterns of the first or the second set of rows in order of D, each tagged with its byte.
pub fn add_patterns(list: &mut Patterns, half: usize, placements: impl ExactSizeIterator<Item = Placement> + Clone) {
    let mut places = [0; LANES];
    for placement in placements.clone() {
        places[usize::from(placement.tag) % LANES] += 1;
    }
    let mut len = 0;
    for place in &mut places {
        (*place, len) = (len, len + *place);
    }
    let mut list = list.writer(len);
    for placement in placements {
        let lane = usize::from(placement.tag) % LANES;
        let first_bit = (half * LANES + lane) * PER_BYTE;
        list.set(places[lane], [placement.rising, placement.falling, pattern_at(first_bit) as u32]);
        places[lane] += 1;
    }
    list.advance(len);
}

#[derive(Default)]
pub struct Dense {
    /// For each key, as many slices as its fullest cell needs.
    planes: Vec<Plane>,
    key_starts: Vec<usize>,
    /// The rising and the falling masks of the slices of one key.
    staged: Vec<[[u32; SLICE]; 2]>,
    /// The counts that have not yet been moved to `tables`. At half the size, they stay in the L1 cache.
    bytes: Vec<Plane>,
    tables: [Vec<Row>; 2],
}

impl Dense {
    /// Bit-slices the survivors of each key.
    pub fn prepare(
        &mut self,
        backend: Backend,
        lattice: &Lattice,
        sieve: &mut Sieve,
        keys: &[Key],
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        self.planes.clear();
        self.key_starts.clear();
        self.key_starts.push(0);
        for key in keys {
            cancel.check()?;
            self.stage(sieve.survivors(key));
            for masks in self.staged.as_flattened() {
                bit_slice(backend, masks, lattice.diagonals_each_way(), &mut self.planes);
            }
            self.key_starts.push(self.planes.len());
        }
        Ok(())
    }

    /// Deals the patterns of each cell into its byte of the first slice, then of the second, and so on.
    fn stage(&mut self, patterns: &Patterns) {
        self.staged.clear();
        let [rising, falling, tags] = patterns.fields();
        let (mut last_tag, mut nth) = (u32::MAX, 0);
        for ((&rising, &falling), &tag) in rising.iter().zip(falling).zip(tags) {
            nth = std::hint::select_unpredictable(tag == last_tag, nth + 1, 0);
            last_tag = tag;
            if nth / PER_BYTE >= self.staged.len() {
                self.staged.push([[GAP; SLICE]; 2]);
            }
            let (slice, at) = (&mut self.staged[nth / PER_BYTE], (tag as usize + pattern_at(nth % PER_BYTE)) % SLICE);
            (slice[0][at], slice[1][at]) = (rising, falling);
        }
    }

    /// The tables of both sets of pattern rows, for the first `cells` sets C.
    #[expect(clippy::too_many_arguments, reason = "the kernel's inputs have different lifetimes")]
    pub fn tally(
        &mut self,
        backend: Backend,
        lookups: &mut [Lookup],
        lattice: &Lattice,
        keys: &[Key],
        queries: &Queries,
        cells: usize,
        cancel: &Cancel,
    ) -> Result<&mut [Vec<Row>; 2], Cancelled> {
        self.bytes.clear();
        self.bytes.resize(cells, Plane([0; _]));
        for table in &mut self.tables {
            table.clear();
            table.resize(cells, Row::default());
        }
        let (bytes, tables) = (&mut self.bytes[..], &mut self.tables);
        let per_slice = 2 * lattice.diagonals_each_way();
        vectorize!(backend, simd => {
            for (index, key) in keys.iter().enumerate() {
                cancel.check()?;
                let batches = queries.batches(index);
                let mut planes = &self.planes[self.key_starts[index]..self.key_starts[index + 1]];
                while !planes.is_empty() && !batches.is_empty() {
                    let ways = lookup::ways_for(planes.len() as u32 / per_slice as u32);
                    unrolled!(N = ways => {
                        let lookups = Lookup::build::<_, N>(simd, lookups, planes, lattice, key, queries.other_rows());
                        unrolled!(LOADS = queries.loads() => scan::<_, N, LOADS>(simd, lookups, batches, bytes, tables));
                    });
                    planes = &planes[ways * per_slice..];
                }
            }
            for (cell, counts) in bytes.iter().enumerate() {
                add_to_tables(simd, u8x64::load_array_ref(simd, &counts.0), cell, tables);
            }
            Ok(())
        })?;
        Ok(tables)
    }
}

#[inline(always)]
fn scan<S: Simd, const WAYS: usize, const LOADS: usize>(
    simd: S,
    lookups: &[Lookup; WAYS],
    batches: &[u16],
    bytes: &mut [Plane],
    tables: &mut [Vec<Row>; 2],
) {
    for batch in batches.chunks_exact(1 + BATCH * LOADS) {
        let cell = usize::from(batch[0]);
        let Some(row) = bytes.get_mut(cell) else { break };
        let mut counts = u8x64::splat(simd, 0);
        for query in batch[1..].as_chunks::<LOADS>().0 {
            for lookup in lookups {
                counts += lookup.matches(simd, query).count_ones();
            }
        }
        counts += u8x64::load_array_ref(simd, &row.0);
        row.0 = *counts;
        if counts.cast_signed().simd_lt(0).any_true() {
            row.0 = [0; _];
            add_to_tables(simd, counts, cell, tables);
        }
    }
}

#[inline(always)]
fn add_to_tables<S: Simd>(simd: S, counts: u8x64<S>, cell: usize, tables: &mut [Vec<Row>; 2]) {
    let (first, second) = counts.widen();
    for (table, counts) in tables.iter_mut().zip([first, second]) {
        table[cell].0 = *counts.saturating_add(u16x32::load_array_ref(simd, &table[cell].0));
    }
}
