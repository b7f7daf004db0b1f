//! Growing: adding the queen of one row of a key to every placement that has room for it.
//!
//! A placement is two masks, of the rising and of the falling diagonals that its queens leave free. Those of one class
//! stand together, followed by dead ones up to a whole [`stride`]. A class gets its placements from its parents:
//!
//! ```text
//! old level   | † † † † | {1}: p q r † | {4}: s t u v | w † † † | …          † is dead: it leaves nothing free
//! new level   | † † † † | {1,4}: those of {4} that allow column 1, then those of {1} that allow column 4 | …
//! ```
//!
//! Many a parent has only two or three strides, so a loop over them would end in a mispredicted branch that costs more
//! than its work. The steps of several classes are therefore listed first, and each class then takes one loop.
//!
//! ```text
//! for each class, and each of its columns:
//!     list a step for each stride of the class without that column
//! for each class, and each of its steps:
//!     pack the placements that leave both diagonals of the square free, with the queen added
//! ```

use super::finish::bit_of;
use crate::bits::below;
use crate::engines::cells::lattice::Lattice;
use crate::engines::cells::placements::Placement;
use crate::engines::stars::layout::{NO_QUEEN, Parent};
use crate::simd::{Chosen, pack, prefetch};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use std::ops::Range;

/// A mask with no diagonal free.
const DEAD: u32 = 0;

/// The most placements in a stride. A level starts with so many dead ones.
const WIDEST: usize = 16;

/// The placements that a step tests: two vectors where they are narrow, which halves the cost of a step's bookkeeping.
#[inline(always)]
fn stride<S: Simd>() -> usize {
    WIDEST.min(2 * S::u32s::LEN)
}

/// A step packs two numbers: `index of a stride's first placement << COLUMN_BITS | column`.
const COLUMN_BITS: u32 = 8;

#[inline(always)]
fn start_of(step: u32) -> usize {
    (step >> COLUMN_BITS) as usize
}

/// A step can name 2^24 placements. A level may have half as many, and then one more batch of classes.
pub const MOST_IN_LEVEL: usize = 1 << 23;

/// A vector is tested so many vectors before it is packed. Where a store goes depends on the tests before it, so a load
/// that follows the store may have to wait for those. Loading first makes growing a quarter faster on Zen 5.
const AHEAD: usize = 2;

/// The placements of a step are fetched into the cache so many steps before they are tested. From n=27 a level is
/// larger than the L2 cache, and a parent is too short for the CPU to notice it as a stream.
const FAR: usize = 14;

/// No stored class may be longer. A class has at most 14 parents, so neither its placements nor its steps reach 2^16.
pub const MOST_IN_CLASS: usize = 4096;

/// More than the 12,870 classes of a level at n=32. A power of two, for [`below`].
const MOST_CLASSES: usize = 1 << 14;

/// Room that any 16-bit index stays within, with a vector to spare. That saves the inner loops a bounds check.
type Window = [u32; (1 << 16) + WIDEST];

/// The memory that a level takes beside its placements.
pub const SPARE_BYTES: usize = 2 * size_of::<Window>() + MOST_CLASSES * size_of::<Span>();

/// For each column of a row, and for [`NO_QUEEN`], the two diagonals that a queen there needs.
pub struct RowSquares([[u32; 2]; 1 << COLUMN_BITS]);

impl RowSquares {
    /// With `None`, only [`NO_QUEEN`] is open. A closed square needs every diagonal. No placement leaves them all free,
    /// as only phases with at least two queens in a pattern have stars.
    pub fn new(lattice: &Lattice, row: Option<usize>) -> Self {
        let mut squares = [[u32::MAX; 2]; _];
        squares[usize::from(NO_QUEEN)] = [0; 2];
        for (row, column) in row.into_iter().flat_map(|row| lattice.allowed(row).iter().map(move |it| (row, it))) {
            let diagonals = lattice.diagonals(row, column);
            squares[column] = [diagonals.rising, diagonals.falling].map(|it| 1 << bit_of(it.into()));
        }
        Self(squares)
    }
}

/// The placements of some classes of one level. The lists only ever grow, and may be longer than what is in them.
pub struct Lists {
    pub masks: Masks,
    spans: Box<[Span; MOST_CLASSES]>,
    classes: usize,
    /// The placements in it, the dead ones included.
    pub len: usize,
    /// The length of the longest class.
    pub longest: usize,
}

/// For each placement, the diagonals of each kind that its queens leave free. The two lists are equally long.
#[derive(Default)]
pub struct Masks {
    pub rising: Vec<u32>,
    pub falling: Vec<u32>,
}

/// Where a class is, in the form that listing its steps needs.
#[derive(Clone, Copy, Default)]
struct Span {
    /// Its first step, with no column.
    first_step: u32,
    steps: u16,
}

/// The steps of a batch of classes, and where those of each class end.
pub struct Steps {
    steps: Window,
    ends: [u16; Self::MOST_AT_ONCE],
}

/// One vector of placements with a queen added, and those of them that had room for it.
#[derive(Clone, Copy)]
struct Tested<S: Simd> {
    children: [S::u32s; 2],
    has_room: Chosen<S>,
}

impl<S: Simd> Tested<S> {
    /// Tests one `vector` of the stride of a step.
    #[inline(always)]
    fn new(simd: S, [rising, falling]: [&[u32]; 2], row: &RowSquares, step: u32, vector: usize) -> Self {
        let [up, down] = row.0[step as usize % (1 << COLUMN_BITS)];
        let (whole, part) =
            (start_of(step)..start_of(step) + stride::<S>(), vector * S::u32s::LEN..(vector + 1) * S::u32s::LEN);
        let rising = S::u32s::from_slice(simd, &rising[whole.clone()][part.clone()]);
        let falling = S::u32s::from_slice(simd, &falling[whole][part]);
        Self {
            children: [rising ^ up, falling ^ down],
            has_room: Chosen::new((!rising & up | !falling & down).simd_eq(0)),
        }
    }
}

impl Lists {
    pub fn new() -> Self {
        Self { masks: Default::default(), spans: Box::new([Span::default(); _]), classes: 0, len: WIDEST, longest: 0 }
    }

    /// Starts with one class, of at most [`MOST_IN_CLASS`] patterns.
    #[inline(always)]
    pub fn plant<S: Simd>(&mut self, _: S, patterns: &[Placement]) {
        self.clear();
        let free = |taken| !crate::bits::ones(taken).fold(0, |bits, diagonal| bits | 1 << bit_of(diagonal));
        let [rising, falling] = self.windows();
        rising.iter_mut().zip(patterns).for_each(|(mask, pattern)| *mask = free(pattern.rising));
        falling.iter_mut().zip(patterns).for_each(|(mask, pattern)| *mask = free(pattern.falling));
        self.end_class::<S>(patterns.len());
    }

    pub fn clear(&mut self) {
        (self.classes, self.len, self.longest) = (0, WIDEST, 0);
    }

    /// Where the placements of each class are.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, _: S) -> impl Iterator<Item = Range<usize>> {
        let starts = self.spans[..self.classes].iter().map(|span| (start_of(span.first_step), span.steps));
        starts.map(|(start, steps)| start..start + usize::from(steps) * stride::<S>())
    }

    /// Adds a batch of classes, which have these `parents` in the `old` level, so many for `each`.
    #[inline(always)]
    pub fn grow<S: Simd>(
        &mut self,
        simd: S,
        old: &Self,
        row: &RowSquares,
        parents: &[Parent],
        each: usize,
        steps: &mut Steps,
    ) {
        steps.list(simd, old, parents, each);
        // With one length for both, one bounds check serves both.
        let old = [&old.masks.rising[..], &old.masks.falling[..old.masks.rising.len()]];
        let vectors = stride::<S>() / S::u32s::LEN;
        let steps_ahead = AHEAD / vectors;
        let mut tested: [_; AHEAD] = [
            Tested::new(simd, old, row, steps.steps[0], 0),
            Tested::new(simd, old, row, steps.steps[1 / vectors], 1 % vectors),
        ];
        // `tested` runs on from class to class: a class packs its own steps, while it tests the later ones.
        let mut first = steps_ahead;
        for &end in &steps.ends[..parents.len() / each] {
            let (mut new, mut len, last) = (self.windows(), 0u16, usize::from(end) + steps_ahead);
            for (&later_step, &far_step) in steps.steps[first..last].iter().zip(&steps.steps[first + FAR..last + FAR]) {
                old.iter().for_each(|masks| prefetch(simd, masks, start_of(far_step)));
                for vector in 0..vectors {
                    let [due, next] = tested;
                    tested = [next, Tested::new(simd, old, row, later_step, vector)];
                    len += pack::<S, 2>(&mut new, len.into(), due.children, due.has_room) as u16;
                }
            }
            self.end_class::<S>(len.into());
            first = last;
        }
    }

    /// Takes the next `len` placements as a class, and fills up its last stride. A level is shorter than 2^24.
    #[inline(always)]
    fn end_class<S: Simd>(&mut self, len: usize) {
        for window in self.windows() {
            window[len..len + stride::<S>()].fill(DEAD);
        }
        let steps = len.div_ceil(stride::<S>());
        self.spans[below::<MOST_CLASSES>(self.classes)] =
            Span { first_step: (self.len as u32) << COLUMN_BITS, steps: steps as u16 };
        self.classes += 1;
        self.len += steps * stride::<S>();
        self.longest = self.longest.max(steps * stride::<S>());
    }

    /// The room after the last class.
    #[inline(always)]
    fn windows(&mut self) -> [&mut Window; 2] {
        let room = self.len + size_of::<Window>() / size_of::<u32>();
        if self.masks.rising.len() < room {
            self.make_room(room);
        }
        let Masks { rising, falling } = &mut self.masks;
        let window = |masks| <[u32]>::first_chunk_mut(masks).expect("there is room");
        [window(&mut rising[self.len..room]), window(&mut falling[self.len..room])]
    }

    #[cold]
    fn make_room(&mut self, room: usize) {
        for masks in [&mut self.masks.rising, &mut self.masks.falling] {
            masks.reserve_exact(room + room / 8 - masks.len());
            masks.resize(room + room / 8, DEAD);
        }
    }
}

impl Steps {
    const MOST_AT_ONCE: usize = 16;

    pub fn new() -> Box<Self> {
        Box::new(Self { steps: [0; _], ends: [0; _] })
    }

    /// The classes in a batch: few enough that all their parents together have under 2^16 placements.
    pub fn classes_at_once(old: &Lists, each: usize) -> usize {
        (usize::from(u16::MAX) / (each * old.longest).max(1)).min(Self::MOST_AT_ONCE)
    }

    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, old: &Lists, parents: &[Parent], each: usize) {
        const AT_ONCE: usize = 16;
        // A stride is at most 16.
        let between_steps = (stride::<S>() as u32) << COLUMN_BITS;
        let (offsets, mut len) = (u32x16::from_fn(simd, |nth| nth as u32 * between_steps), 0u16);
        for (parents, end) in parents.chunks_exact(each).zip(&mut self.ends) {
            for parent in parents {
                let span = old.spans[below::<MOST_CLASSES>(parent.class.into())];
                let mut steps = offsets + (span.first_step | u32::from(parent.column));
                // Sixteen steps are usually enough. Those that are too many are overwritten.
                steps.store_slice(&mut self.steps[len.into()..][..AT_ONCE]);
                if usize::from(span.steps) > AT_ONCE {
                    for more in (AT_ONCE..span.steps.into()).step_by(AT_ONCE) {
                        steps += AT_ONCE as u32 * between_steps;
                        steps.store_slice(&mut self.steps[usize::from(len) + more..][..AT_ONCE]);
                    }
                }
                len += span.steps;
            }
            *end = len;
        }
        // These are tested, but never packed. They name the dead placements at the start of the level.
        self.steps[len.into()..][..AHEAD].fill(0);
    }
}
