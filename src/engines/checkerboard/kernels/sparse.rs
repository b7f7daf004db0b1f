//! The sparse kernel: finds the compatible pairs one by one, for a colour that has few.
//!
//! The patterns of all the row sets and all the D of a task fill the slices without gaps. Each pair that matches
//! adds the value of its cell in the other colour's tables. Every step is a loop of its own, so that no branch
//! depends on a single test and the cache misses of the last step overlap.
//!
//! ```text
//! hit:  | the query's part of the index of the counts: 21 bits | the index of the pattern in its pass: 11 bits |
//! tag:  | the pattern's part of that index: 27 bits            | the lane of its D: 5 bits                     |
//! ```
//!
//! ```text
//! for each pass of up to four slices, and each list of queries:
//!     build the lookup tables
//!     flag the queries that match anything, and keep their words of matches that are not zero
//! turn each set bit of those words into a hit
//! for each hit: total += the stored count that the hit and its pattern's tag point to
//! ```

use super::keys::Key;
use super::lookup::{self, Lookup, MAX_WAYS, unrolled};
use super::patterns::{Patterns, Plane, SLICE, bit_slice, pattern_at};
use super::queries::Queries;
use super::table::{Counts, LANES};
use crate::engines::cells::lattice::Lattice;
use crate::simd::{Backend, Records, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use std::mem::replace;

/// Once this many patterns are listed, they are counted before any more are, which bounds the memory.
/// The unit tests have a lower limit, so that they reach it.
pub const ENOUGH_PATTERNS: usize = if cfg!(test) { 1 << 10 } else { 1 << 21 };

/// The same for the words of matches, which then stay within those of one list and this many.
const ENOUGH_WORDS: usize = if cfg!(test) { 1 << 4 } else { 1 << 12 };

/// A mask that takes every diagonal, and so matches no query. It fills the end of the last slice.
const GAP: u32 = u32::MAX;

/// A hit packs two numbers: `(list × sets C + C) << PATTERN_BITS | pattern`. With at most 32 lists and 12,870 sets C,
/// it fits 32 bits.
const PATTERN_BITS: u32 = (MAX_WAYS * SLICE).ilog2();

/// The other colour's tables, times their multiplicities, in order of pattern rows, then of lists, then of C.
pub struct Values<'a> {
    pub counts: &'a [Counts],
    pub lists: usize,
    /// The length of one table.
    pub sets_c: usize,
    /// For each table, the most sets C kept by it or by an earlier table of the same list. Counts past those are zero.
    pub most_kept: Vec<usize>,
}

impl Values<'_> {
    pub fn is_needed(&self, list: usize) -> bool {
        self.most_kept[self.most_kept.len() - self.lists + list] > 0
    }
}

#[derive(Default)]
pub struct Sparse {
    /// The planes of a pass.
    diagonals: Vec<Plane>,
    squares: Vec<Plane>,
    /// The words of matches that are not zero, each with the hit that its lowest bit would stand for.
    words: Records<2>,
    remaining_words: Records<2>,
    hits: Records<1>,
}

impl Sparse {
    /// The sum of the values of all compatible pairs of `patterns` and the queries of one key.
    #[expect(clippy::too_many_arguments, reason = "the kernel's inputs have different lifetimes")]
    pub fn sum_values(
        &mut self,
        backend: Backend,
        lookups: &mut [Lookup],
        lattice: &Lattice,
        (index, key): (usize, &Key),
        lists: &[(usize, &Queries)],
        patterns: &Patterns,
        values: &Values,
    ) -> u128 {
        let [rising, falling, tags] = patterns.fields();
        let (mut total, mut start) = (0, 0);
        while start < tags.len() {
            let ways = lookup::ways_for((tags.len() - start).div_ceil(SLICE));
            let pass = start..tags.len().min(start + ways * SLICE);
            start = pass.end;
            let [rising, falling, tags] = [rising, falling, tags].map(|field| &field[pass.clone()]);
            self.slice(backend, lattice, rising, falling);
            self.squares.clear();
            lookup::add_square_planes(backend, lattice, key, &self.diagonals, &mut self.squares);
            // Patterns ascend by set of rows, so the last one tells how many sets C the pass needs.
            let last_tables = tags[tags.len() - 1] as usize / LANES / values.sets_c;
            let mut built = &[][..];
            for &(list, queries) in lists {
                let (table_start, kept_c) = (list * values.sets_c, values.most_kept[last_tables + list]);
                let (batches, rows) = (queries.batches(index).singles, queries.other_rows());
                if batches.first().is_some_and(|&c| usize::from(c) < kept_c) {
                    unrolled!(N = ways => {
                        let lookups = vectorize!(backend, simd => {
                            Lookup::build::<_, N>(simd, lookups, &self.squares, key, rows, replace(&mut built, rows))
                        });
                        unrolled!(LOADS = queries.loads() => vectorize!(backend, simd => {
                            scan::<_, N, LOADS>(simd, lookups, batches, table_start, kept_c, &mut self.words);
                        }));
                    });
                }
                if self.words.len() >= ENOUGH_WORDS {
                    total += self.take_values(backend, tags, values);
                }
            }
            total += self.take_values(backend, tags, values);
        }
        total
    }

    /// Empties the words of matches, and returns the sum of their values.
    fn take_values(&mut self, backend: Backend, tags: &[u32], values: &Values) -> u128 {
        vectorize!(backend, simd => self.list_hits(simd));
        u128::from(add_values(self.hits.fields()[0], tags, values.counts))
    }

    fn slice(&mut self, backend: Backend, lattice: &Lattice, rising: &[u32], falling: &[u32]) {
        self.diagonals.clear();
        for masks in rising.chunks(SLICE).zip(falling.chunks(SLICE)).flat_map(<[_; 2]>::from) {
            let mut slice = |masks: &[u32; SLICE]| {
                bit_slice(backend, masks, &Plane([u8::MAX; _]), lattice.diagonals_each_way(), &mut self.diagonals)
            };
            if let Some(whole) = masks.as_array() {
                slice(whole);
            } else {
                let mut padded = [GAP; SLICE];
                padded[..masks.len()].copy_from_slice(masks);
                slice(&padded);
            }
        }
    }

    /// Takes the lowest bit of every word, again and again, until none is left.
    #[inline(always)]
    fn list_hits<S: Simd>(&mut self, simd: S) {
        self.hits.clear();
        while self.words.len() > 0 {
            self.remaining_words.clear();
            let mut hits = self.hits.writer(self.words.len());
            let mut remaining = self.remaining_words.writer(self.words.len());
            self.words.for_each_vector(
                simd,
                #[inline(always)]
                |[word, first_hit], inside| {
                    let rest = word & (word - 1);
                    let bit = ((word ^ rest) - 1).count_ones();
                    hits.push::<S, _>([first_hit + bit * pattern_at(1) as u32], inside);
                    remaining.push::<S, _>([rest, first_hit], inside & rest.simd_ne(0));
                },
            );
            drop(remaining);
            std::mem::swap(&mut self.words, &mut self.remaining_words);
        }
    }
}

/// Flags the tests that match anything, a word of flags at a time, then repeats those to keep their matches.
/// It stops at the first query whose C is not among the `kept_c`.
#[inline(always)]
fn scan<S: Simd, const WAYS: usize, const LOADS: usize>(
    simd: S,
    lookups: &[Lookup; WAYS],
    batches: &[u16],
    table_start: usize,
    kept_c: usize,
    words: &mut Records<2>,
) {
    let stride = 1 + LOADS;
    let slots = |query: &[u16]| -> [u16; LOADS] { std::array::from_fn(|load| query[1 + load]) };
    let lane = S::u32s::from_fn(simd, |lane| lane as u32);
    for round in batches.chunks(u64::BITS as usize / MAX_WAYS * stride) {
        if usize::from(round[0]) >= kept_c {
            break;
        }
        let mut flags = 0u64;
        for (nth, query) in round.chunks_exact(stride).take_while(|query| usize::from(query[0]) < kept_c).enumerate() {
            let (slots, mut matched) = (slots(query), 0);
            for lookup in lookups.iter().rev() {
                let any = lookup.matches(simd, &slots).bitcast::<u32x16<S>>().simd_ne(0).any_true();
                matched = 2 * matched + u64::from(any);
            }
            flags |= matched << (nth * MAX_WAYS);
        }
        let mut words = words.writer(u64::BITS as usize * SLICE / 32);
        while flags != 0 {
            let test = flags.trailing_zeros() as usize;
            flags &= flags - 1;
            let (query, way) = (&round[test / MAX_WAYS * stride..][..stride], test % MAX_WAYS);
            let first_hit = (table_start + usize::from(query[0])) << PATTERN_BITS | (way * SLICE);
            let matches = lookups[way].matches(simd, &slots(query));
            for (part, bytes) in matches.as_slice().chunks_exact(S::u8s::LEN).enumerate() {
                let word: S::u32s = S::u8s::from_slice(simd, bytes).bitcast();
                words.push::<S, _>([word, lane + (first_hit + part * S::u32s::LEN) as u32], word.simd_ne(0));
            }
        }
    }
}

/// Each value has 16 bits, and 2^48 hits do not fit in memory, so the sum cannot wrap.
fn add_values(hits: &[u32], tags: &[u32], counts: &[Counts]) -> u64 {
    let value = |&hit: &u32| {
        let tag = tags[hit as usize % (1 << PATTERN_BITS)] as usize;
        u64::from(counts[(hit >> PATTERN_BITS) as usize + tag / LANES].0[tag % LANES])
    };
    hits.iter().map(value).sum()
}
