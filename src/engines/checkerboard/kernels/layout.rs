//! Where the dense kernel puts each pattern: a byte of a slice holds up to eight patterns of one seed.
//!
//! Each of the 64 seeds owns a byte, the same in every slice. But the fullest seed has two or three times as many
//! patterns as the mean, so the last few slices would be nearly empty. Their bytes are packed into one **shared**
//! slice, whose **routes** are the shuffles that take the count of each byte back to its seed. With four seeds:
//!
//! ```text
//! owner        p q r s          owner        p q r s
//! slice 0      p q r s          slice 0      p q r s
//! slice 1      . q . s    →     shared       q s q .
//! slice 2      . q . .          route 0      3 0 3 1      for each seed, a byte of the shared slice to add
//!                               route 1      3 2 3 3
//! ```

use super::lookup::MAX_WAYS;
use super::patterns::{Patterns, Plane, SLICE, bit_slice, pattern_at};
use super::table::LANES;
use crate::bits::below;
use crate::engines::cells::lattice::Lattice;
use crate::engines::cells::placements::Placement;
use crate::simd::{Backend, Chosen, pack, shared_on_baseline, vectorize};
use fearless_simd::prelude::*;
use fearless_simd::{u8x64, u32x4, u32x8};
use std::array;

/// Two sets of pattern rows, each with every D of a task.
const SEEDS: usize = 2 * LANES;

/// The patterns in a byte, and in a byte of a narrow slice.
const WIDE: u32 = 8;
const NARROW: u32 = 4;

/// The most bytes that one seed has in a shared slice. Each costs a shuffle and an addition.
const ROUTES: usize = 3;

/// A fast shuffle stays within this many bytes. The last of them is left empty, for seeds that have nothing to add.
const SEGMENT: usize = 16;
const SEGMENTS: usize = SEEDS / SEGMENT;

/// The most that one query adds to a seed's count in one pass.
pub const MOST_MATCHES: usize = (MAX_WAYS - 1 + ROUTES) * WIDE as usize;

/// The order in which the sets D of a task should take their lanes. Neighbours in rank have about as many patterns,
/// so they are dealt to different segments, which then fill evenly. The first set stays first.
pub fn dealt<T: Copy>(sets_d: &[T]) -> Vec<T> {
    (0..SEGMENTS).flat_map(|segment| sets_d.iter().skip(segment).step_by(SEGMENTS)).copied().collect()
}

/// Appends the patterns of the first or the second set of rows, each tagged with its seed, in order of the tags.
pub fn add_patterns(list: &mut Patterns, half: usize, placements: impl ExactSizeIterator<Item = Placement> + Clone) {
    let mut places = [0; LANES];
    for placement in placements.clone() {
        places[below::<LANES>(placement.tag.into())] += 1;
    }
    let mut len = 0;
    for place in &mut places {
        (*place, len) = (len, len + *place);
    }
    let mut list = list.writer(len);
    for placement in placements {
        let lane = below::<LANES>(placement.tag.into());
        // A tag is below 64.
        list.set(places[lane], [placement.rising, placement.falling, (half * LANES + lane) as u32]);
        places[lane] += 1;
    }
    list.advance(len);
}

/// How to count a shared slice.
#[derive(Clone, Copy)]
pub struct Sharing {
    routes: [Plane; ROUTES],
    /// Whether its bytes have only their lower four bits in use, which a single shuffle counts.
    pub is_narrow: bool,
}

impl Sharing {
    /// The same routes. A caller that knows `is_narrow` passes a constant, so that its loops need no test.
    #[inline(always)]
    pub fn known_narrow(self, is_narrow: bool) -> Self {
        Self { is_narrow, ..self }
    }

    /// For each seed, the sum of the counts of its bytes.
    #[inline(always)]
    pub fn route<S: Simd>(&self, counts: u8x64<S>) -> u8x64<S> {
        shared_on_baseline(
            counts.simd,
            #[inline(always)]
            || {
                let mut sums = u8x64::splat(counts.simd, 0);
                for route in self.routes.each_ref() {
                    sums += counts.swizzle_dyn_within_blocks(u8x64::load_array_ref(counts.simd, &route.0));
                }
                sums
            },
        )
    }
}

/// Consecutive patterns. No list has 2^32 of them: memory would run out long before.
#[derive(Clone, Copy, Default)]
struct Stretch {
    start: u32,
    len: u32,
}

impl Stretch {
    fn skip(self, patterns: u32) -> Self {
        Self { start: self.start + self.len.min(patterns), len: self.len.saturating_sub(patterns) }
    }

    fn take(self, patterns: u32) -> Self {
        Self { len: self.len.min(patterns), ..self }
    }
}

/// The slices of some patterns that came from [`add_patterns`].
pub struct SliceLayout<'a> {
    backend: Backend,
    patterns: &'a Patterns,
    /// For the owner of each byte, its patterns.
    seeds: [Stretch; SEEDS],
    /// The slices in which every byte is with its owner.
    own_slices: u32,
    /// The patterns in a byte of the shared slice, if there is one.
    shared_width: Option<u32>,
}

impl<'a> SliceLayout<'a> {
    pub fn new(backend: Backend, patterns: &'a Patterns) -> Self {
        let [_, _, tags] = patterns.fields_with_slack();
        let starts = vectorize!(backend, simd => starts_of_tags(simd, tags, patterns.len()));
        let seeds: [Stretch; SEEDS] = array::from_fn(|byte| {
            let tag = byte % 2 * LANES + byte / 2;
            Stretch { start: starts[tag], len: starts[tag + 1] - starts[tag] }
        });
        let fullest = seeds.iter().map(|seed| seed.len).fold(0, u32::max);
        let rest_fits = |own_slices: u32, width: u32| {
            let bytes = |len: u32| len.saturating_sub(own_slices * WIDE).div_ceil(width) as usize;
            let has_room =
                |segment: &[Stretch; SEGMENT]| segment.iter().map(|seed| bytes(seed.len)).sum::<usize>() < SEGMENT;
            bytes(fullest) <= ROUTES && seeds.as_chunks().0.iter().all(has_room)
        };
        // The routes must save a slice, or the work of a popcount that the CPU has no instruction for.
        let unshared = fullest.div_ceil(WIDE);
        let cheapest = (unshared.saturating_sub(ROUTES as u32)..unshared).find_map(|own_slices| {
            if !backend.has_byte_popcount() && rest_fits(own_slices, NARROW) {
                Some((own_slices, Some(NARROW)))
            } else {
                (own_slices + 1 < unshared && rest_fits(own_slices, WIDE)).then_some((own_slices, Some(WIDE)))
            }
        });
        let (own_slices, shared_width) = cheapest.unwrap_or((unshared, None));
        Self { backend, patterns, seeds, own_slices, shared_width }
    }

    pub fn slices(&self) -> usize {
        self.own_slices as usize + usize::from(self.shared_width.is_some())
    }

    /// Gives `planes` the planes of each slice. The shared slice comes last.
    pub fn slice(&self, lattice: &Lattice, planes: &mut Vec<Plane>) -> Option<Sharing> {
        planes.clear();
        for nth in 0..self.own_slices {
            self.add_slice(lattice, &self.seeds.map(|seed| seed.skip(nth * WIDE).take(WIDE)), planes);
        }
        let (bytes, sharing) = self.share(self.shared_width?);
        self.add_slice(lattice, &bytes, planes);
        Some(sharing)
    }

    /// The bytes of the shared slice. Its loops have no branch but their end, as none could be predicted.
    fn share(&self, width: u32) -> ([Stretch; SEEDS], Sharing) {
        let mut bytes = [Stretch::default(); SEEDS];
        let mut routes = [Plane([SEGMENT as u8 - 1; _]); ROUTES];
        let (mut owners, mut len, mut used) = (array::from_fn::<_, SEEDS, _>(|owner| owner), SEEDS, [0; SEGMENTS]);
        for (nth, route) in (0..).zip(&mut routes) {
            let rest = |owner: usize| self.seeds[owner].skip(self.own_slices * WIDE + nth * width);
            for at in 0..std::mem::take(&mut len) {
                owners[len] = owners[at];
                len += usize::from(rest(owners[at]).len > 0);
            }
            for &owner in &owners[..len] {
                let segment = owner / SEGMENT;
                bytes[segment * SEGMENT + usize::from(used[segment])] = rest(owner).take(width);
                route.0[owner] = used[segment];
                used[segment] += 1;
            }
        }
        (bytes, Sharing { routes, is_narrow: width == NARROW })
    }

    fn add_slice(&self, lattice: &Lattice, bytes: &[Stretch; SEEDS], planes: &mut Vec<Plane>) {
        // Each byte takes eight masks whatever its length, and those past its end are then switched off.
        let filled = Plane(bytes.map(|byte| crate::bits::lowest(byte.len as usize) as u8));
        let ([rising, falling, _], mut staged) = (self.patterns.fields_with_slack(), [0; SLICE]);
        for masks in [rising, falling] {
            vectorize!(self.backend, simd => stage(simd, masks, bytes, &mut staged));
            bit_slice(self.backend, &staged, &filled, lattice.diagonals_each_way(), planes);
        }
    }
}

/// For each tag, and for the one after the last, how many of the first `len` are lower. The `tags` ascend.
#[inline(always)]
fn starts_of_tags<S: Simd>(simd: S, tags: &[u32], len: usize) -> [u32; SEEDS + 1] {
    let (lanes, lane) = (S::u32s::LEN, S::u32s::from_fn(simd, |lane| lane as u32));
    // Each end is `index << 8 | tag`, for the last pattern of a tag. 64 seeds have at most 64 × 8! patterns, under 2^24.
    let (mut ends, mut found) = ([[0; 2 * SEEDS]], 0);
    for at in (0..len).step_by(lanes) {
        let (these, next) = (&tags[at..at + lanes], &tags[at + 1..at + 1 + lanes]);
        let (these, next, end) =
            (S::u32s::from_slice(simd, these), S::u32s::from_slice(simd, next), lane + (at + 1) as u32);
        let is_last = these.simd_ne(next) & end.simd_lt(len as u32) | end.simd_eq(len as u32);
        found += pack::<S, 1>(&mut ends, found, [end << 8 | these], Chosen::new(is_last));
    }
    let mut starts = [0; SEEDS + 1];
    for end in &ends[0][..found] {
        starts[below::<SEEDS>(*end as usize & 0xff) + 1] = end >> 8;
    }
    let mut highest = 0;
    for start in &mut starts {
        highest = highest.max(*start);
        *start = highest;
    }
    starts
}

/// Copies the masks of each byte to where [`pattern_at`] says. There the masks of one byte lie far apart, and those of
/// bytes that are a 32-bit word apart lie side by side. So four masks each of four such bytes are transposed.
#[inline(always)]
fn stage<S: Simd>(simd: S, masks: &[u32], bytes: &[Stretch; SEEDS], staged: &mut [u32; SLICE]) {
    for first in (0..SEEDS).step_by(16).flat_map(|four_words| four_words..four_words + 4) {
        let mut nibbles = [[u32x4::splat(simd, 0); 4]; 2];
        for word in 0..4 {
            let masks = &masks[bytes[first + 4 * word].start as usize..][..8];
            (nibbles[0][word], nibbles[1][word]) = u32x8::from_slice(simd, masks).split();
        }
        for (nibble, [p, q, r, s]) in nibbles.into_iter().enumerate() {
            let ((pr_low, pr_high), (qs_low, qs_high)) = (p.interleave(r), q.interleave(s));
            let ((bit_0, bit_1), (bit_2, bit_3)) = (pr_low.interleave(qs_low), pr_high.interleave(qs_high));
            for (bit, masks) in [bit_0, bit_1, bit_2, bit_3].into_iter().enumerate() {
                masks.store_slice(&mut staged[pattern_at(8 * first) + pattern_at(4 * nibble + bit)..][..4]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::cells::lattice::Axis;
    use crate::puzzle::Squares;

    /// How many patterns of each seed leave the diagonal of this plane free, by the slices.
    fn sliced_counts(backend: Backend, planes: &[&Plane], sharing: Option<&Sharing>) -> [u32; SEEDS] {
        let mut sums = [0; SEEDS];
        for (nth, plane) in planes.iter().enumerate() {
            let mut counts = plane.0.map(|byte| byte.count_ones() as u8);
            if let Some(sharing) = sharing.filter(|_| nth + 1 == planes.len()) {
                assert!(!sharing.is_narrow || plane.0.iter().all(|&byte| byte < 16));
                counts = vectorize!(backend, simd => *sharing.route(u8x64::load_array_ref(simd, &counts)));
            }
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += u32::from(count));
        }
        sums
    }

    #[test]
    fn every_pattern_counts_once_and_for_its_own_seed_however_uneven_the_seeds_are() {
        let (mut random, mut widths) = (fastrand::Rng::with_seed(5), std::collections::BTreeSet::new());
        for _ in 0..300 {
            let (size, least, spread, odds) =
                (random.usize(2..=32), random.usize(..20), random.usize(..30), random.u8(..));
            let lattice = Lattice::new(&Squares::none(size), Axis::even(size), Axis::even(size));
            let (mut patterns, mut expected) = (Patterns::default(), [[0; SEEDS]; 64]);
            for tag in 0..SEEDS {
                let len = least + if random.u8(..) < odds { random.usize(..=spread) } else { 0 };
                let masks: Vec<_> = (0..len).map(|_| [random.u32(..), random.u32(..)]).collect();
                for (plane, expected) in expected[..2 * size].iter_mut().enumerate() {
                    let free = masks.iter().filter(|masks| masks[plane / size] >> (plane % size) & 1 == 0);
                    expected[tag % LANES * 2 + tag / LANES] = free.count() as u32;
                }
                patterns.extend(masks.iter().map(|&[rising, falling]| [rising, falling, tag as u32]));
            }
            for backend in Backend::available() {
                let (layout, mut planes) = (SliceLayout::new(backend, &patterns), vec![]);
                let sharing = layout.slice(&lattice, &mut planes);
                assert_eq!(planes.len(), layout.slices() * 2 * size);
                widths.insert(layout.shared_width);
                for (plane, expected) in expected[..2 * size].iter().enumerate() {
                    let planes: Vec<_> = planes.iter().skip(plane).step_by(2 * size).collect();
                    assert_eq!(&sliced_counts(backend, &planes, sharing.as_ref()), expected, "{backend:?}");
                }
            }
        }
        assert_eq!(Vec::from_iter(widths), [None, Some(NARROW), Some(WIDE)]);
    }
}
