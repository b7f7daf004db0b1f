//! Finishing: counting the ways to add the last two queens, for every set of a star at once.
//!
//! A pass takes two vectors of placements of one class, and turns them on their side. Each segment of 16 bytes then
//! stands for eight placements, a bit each. Its bytes are first the diagonals, then the rows of one column, and last
//! the lanes of the star, each with one of its two own rows:
//!
//! ```text
//! diagonals       | d0 | d1 | d2 | d3 | … | d15 |      a bit is set if that placement leaves the diagonal free
//! column x        | r0 | r1 | r2 | r3 | … | r15 |      … if it leaves the square of that row open
//! upper[x]        | r0 | r0 | r1 | …                   for a star whose lanes have the own rows
//! lower[x]        | r1 | r3 | r3 | …                   (0, 1), (0, 3), (1, 3), …
//! ```
//!
//! ```text
//! for each two free columns x and y:
//!     ways = popcount(upper[x] AND lower[y]) + popcount(upper[y] AND lower[x]), byte by byte
//!     clear the lanes whose rows are as far apart as x and y, since those two queens attack each other
//!     add the ways to the tally of the C that the class makes with x and y
//! ```
//!
//! A star of at most eight sets is **doubled**: each set takes a second byte, eight further on, with its own rows
//! swapped. The first popcount then covers both ways round.

use super::grow::Masks;
use super::tally::Tally;
use crate::engines::cells::lattice::{Lattice, Lines, MAX_SIDE};
use crate::engines::stars::layout::{Ending, LANES, OwnRows, Star};
use fearless_simd::prelude::*;
use std::ops::Range;

/// The passes whose ways are summed before they go to the tally.
const MOST_PASSES: usize = 4;

// A pass adds at most 16 to a byte of the tally, which is emptied once its top bit is set. So it cannot wrap.
const _: () = assert!(MOST_PASSES * 16 <= 128);

/// The bit of a mask that stands for a diagonal. It is the one that [`transpose`] sends to the byte of that number.
pub fn bit_of(diagonal: usize) -> usize {
    (diagonal & 3) << 3 | (diagonal & 16) >> 2 | (diagonal & 4) >> 1 | (diagonal & 8) >> 3
}

/// The same 16 bytes for each segment of the widest vector.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Segments([u8; 64]);

impl Segments {
    /// Each byte is an index into a segment, so it is below 16.
    fn shuffle(source: impl Fn(usize) -> usize) -> Self {
        Self::repeat(std::array::from_fn(|at| (source(at) % LANES) as u8))
    }

    fn mask(is_set: impl Fn(usize) -> bool) -> Self {
        Self::repeat(std::array::from_fn(|at| if is_set(at) { u8::MAX } else { 0 }))
    }

    fn repeat(segment: [u8; LANES]) -> Self {
        Self(std::array::from_fn(|at| segment[at % LANES]))
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> S::u8s {
        S::u8s::from_slice(simd, &self.0[..S::u8s::LEN])
    }
}

/// How to get from the diagonals to the rows of each column of a lattice.
pub struct Columns([Column; MAX_SIDE]);

/// A column crosses at most 16 diagonals of a kind. They have consecutive numbers, so no two need the same byte.
struct Column {
    rising: Crossing,
    falling: Crossing,
    open_rows: Segments,
}

/// How a column crosses the diagonals of one kind.
struct Crossing {
    /// The bytes whose diagonal is one of the upper 16.
    is_high: Segments,
    /// The shuffle into the order of the rows.
    to_rows: Segments,
}

impl Columns {
    pub fn new(lattice: &Lattice) -> Self {
        Self(std::array::from_fn(|column| {
            let is_open = |row: usize| lattice.allowed(row).contains(column);
            let diagonals: [_; MAX_SIDE] =
                std::array::from_fn(
                    |row| if is_open(row) { lattice.diagonals(row, column) } else { Default::default() },
                );
            let crossing = |diagonals: [u8; MAX_SIDE]| {
                let crossed = diagonals.iter().fold(0u32, |crossed, diagonal| crossed | 1 << diagonal);
                Crossing {
                    is_high: Segments::mask(|at| crossed >> (LANES + at) & 1 == 1),
                    to_rows: Segments::shuffle(|row| diagonals[row].into()),
                }
            };
            Column {
                rising: crossing(diagonals.map(|it| it.rising)),
                falling: crossing(diagonals.map(|it| it.falling)),
                open_rows: Segments::mask(is_open),
            }
        }))
    }
}

/// A star, as shuffles and masks.
pub struct Lanes {
    /// The shuffles that give each lane its own rows.
    own_rows: OwnRows<Segments>,
    /// For each distance between two columns, the lanes whose own rows are not that far apart.
    at_peace: [Segments; MAX_SIDE],
    pub is_doubled: bool,
}

impl Lanes {
    pub fn new(star: &Star) -> Self {
        let is_doubled = 2 * star.lanes.len() <= LANES;
        let rows = |byte: usize| match byte.checked_sub(LANES / 2).filter(|_| is_doubled) {
            None => star.lanes.get(byte).map(|lane| lane.own_rows),
            Some(lane) => star.lanes.get(lane).map(|it| OwnRows { upper: it.own_rows.lower, lower: it.own_rows.upper }),
        };
        let at_peace =
            |gap| Segments::mask(|lane| rows(lane).is_some_and(|rows| rows.lower.abs_diff(rows.upper) != gap));
        Self {
            own_rows: OwnRows {
                upper: Segments::shuffle(|lane| rows(lane).unwrap_or_default().upper),
                lower: Segments::shuffle(|lane| rows(lane).unwrap_or_default().lower),
            },
            at_peace: std::array::from_fn(at_peace),
            is_doubled,
        }
    }
}

/// The room of one vector in a [`Finisher`].
const VECTOR_BYTES: usize = size_of::<Segments>();

/// The room of one column: its five [`Column`] vectors, the mask for the gap of that number, and two for each pass.
/// One more makes their number odd, so that the same vector of each column falls in another set of the cache.
const COLUMN: usize = (FIRST_PASS + 2 * MOST_PASSES + 1) * VECTOR_BYTES;
const OPEN_ROWS: usize = 4;
const AT_PEACE: usize = 5;
const FIRST_PASS: usize = 6;

/// The endings of every class of a task, as offsets of columns in a [`Finisher`]. Those are below 16,000.
/// They lie in one row in memory, as they are read from front to back.
#[derive(Default)]
pub struct Endings {
    columns: Vec<FreeColumn>,
    rights: Vec<RightColumn>,
    classes: Vec<EndingRanges>,
}

/// Where the [`ClassEndings`] of one class are.
#[derive(Clone)]
struct EndingRanges {
    columns: Range<usize>,
    rights: Range<usize>,
}

/// The column x of some endings. It stays in registers for all of them, which saves a third of the loads.
#[derive(Clone, Copy)]
struct FreeColumn {
    offset: u16,
    rights: u16,
}

/// The column y of an ending, which lies to the right of x.
#[derive(Clone, Copy)]
struct RightColumn {
    offset: u16,
    gap: u16,
    c: u16,
}

impl Endings {
    pub fn add_class(&mut self, endings: &[Ending]) {
        let offset = |column: usize| (column * COLUMN) as u16;
        let columns: Lines = endings.iter().flat_map(|ending| ending.columns).map(usize::from).collect();
        let (first_column, first_right) = (self.columns.len(), self.rights.len());
        for x in columns.iter() {
            let with_x = endings.iter().filter(|ending| usize::from(ending.columns[0]) == x);
            let rights = with_x.map(|ending| (usize::from(ending.columns[1]), ending.c));
            self.columns.push(FreeColumn { offset: offset(x), rights: rights.clone().count() as u16 });
            self.rights.extend(rights.map(|(y, c)| RightColumn { offset: offset(y), gap: offset(y - x), c }));
        }
        self.classes
            .push(EndingRanges { columns: first_column..self.columns.len(), rights: first_right..self.rights.len() });
    }

    #[inline(always)]
    pub fn of(&self, class: usize) -> ClassEndings<'_> {
        let EndingRanges { columns, rights } = self.classes[class].clone();
        ClassEndings { columns: &self.columns[columns], rights: &self.rights[rights] }
    }
}

#[derive(Clone, Copy)]
pub struct ClassEndings<'a> {
    columns: &'a [FreeColumn],
    rights: &'a [RightColumn],
}

/// Finishes the classes of one star. It is as long as an offset can be large, which spares it a bounds check.
#[repr(align(64))]
pub struct Finisher {
    vectors: [u8; u16::MAX as usize + COLUMN],
    own_rows: OwnRows<Segments>,
    is_doubled: bool,
}

impl Finisher {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            vectors: [0; _],
            own_rows: OwnRows { upper: Segments([0; _]), lower: Segments([0; _]) },
            is_doubled: false,
        })
    }

    pub fn start_colour(&mut self, columns: &Columns) {
        for (room, Column { rising, falling, open_rows }) in self.rooms().zip(&columns.0) {
            let fixed = [&rising.is_high, &rising.to_rows, &falling.is_high, &falling.to_rows, open_rows];
            room.iter_mut().zip(fixed).for_each(|(vector, segments)| *vector = segments.0);
        }
    }

    pub fn start_star(&mut self, lanes: &Lanes) {
        (self.own_rows, self.is_doubled) = (lanes.own_rows, lanes.is_doubled);
        self.rooms().zip(&lanes.at_peace).for_each(|(room, at_peace)| room[AT_PEACE] = at_peace.0);
    }

    /// The vectors of each column.
    fn rooms(&mut self) -> impl Iterator<Item = &mut [[u8; VECTOR_BYTES]]> {
        self.vectors.chunks_exact_mut(COLUMN).map(|room| room.as_chunks_mut().0)
    }

    /// Counts the `endings` of the placements in a `span` of `masks`, which start with a vector of dead ones.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &mut self,
        simd: S,
        masks: &Masks,
        mut span: Range<usize>,
        endings: ClassEndings,
        tally: &mut Tally,
    ) {
        while span.start < span.end {
            match span.len().div_ceil(2 * S::u32s::LEN) {
                1 => self.passes::<S, 1>(simd, masks, &mut span, endings, tally),
                2 => self.passes::<S, 2>(simd, masks, &mut span, endings, tally),
                3 => self.passes::<S, 3>(simd, masks, &mut span, endings, tally),
                _ => self.passes::<S, MOST_PASSES>(simd, masks, &mut span, endings, tally),
            }
        }
    }

    /// Takes so many passes from the start of `span`.
    #[inline(always)]
    fn passes<S: Simd, const PASSES: usize>(
        &mut self,
        simd: S,
        masks: &Masks,
        span: &mut Range<usize>,
        endings: ClassEndings,
        tally: &mut Tally,
    ) {
        let (lanes, mut diagonals) = (S::u32s::LEN, [[[S::u8s::splat(simd, 0); 2]; 2]; PASSES]);
        for diagonals in &mut diagonals {
            let starts =
                [span.start, std::hint::select_unpredictable(span.start + lanes < span.end, span.start + lanes, 0)];
            *diagonals = [transpose(simd, &masks.rising, starts), transpose(simd, &masks.falling, starts)];
            span.start += 2 * lanes;
        }
        self.find_open_squares(simd, &diagonals, endings.columns);
        if self.is_doubled {
            self.count::<S, PASSES, true>(simd, endings, tally);
        } else {
            self.count::<S, PASSES, false>(simd, endings, tally);
        }
    }

    #[inline(always)]
    fn find_open_squares<S: Simd>(&mut self, simd: S, passes: &[[[S::u8s; 2]; 2]], columns: &[FreeColumn]) {
        let own_rows = [self.own_rows.upper.load(simd), self.own_rows.lower.load(simd)];
        for &FreeColumn { offset: column, .. } in columns {
            for (pass, diagonals) in passes.iter().enumerate() {
                let mut open = self.load(simd, column, OPEN_ROWS);
                for (kind, &[low, high]) in diagonals.iter().enumerate() {
                    let (is_high, to_rows) = (self.load(simd, column, 2 * kind), self.load(simd, column, 2 * kind + 1));
                    open &= (low ^ (low ^ high) & is_high).swizzle_dyn_within_blocks(to_rows);
                }
                for (which, &rows) in own_rows.iter().enumerate() {
                    let at = usize::from(column) + (FIRST_PASS + 2 * pass + which) * VECTOR_BYTES;
                    open.swizzle_dyn_within_blocks(rows).store_slice(&mut self.vectors[at..at + S::u8s::LEN]);
                }
            }
        }
    }

    #[inline(always)]
    fn count<S: Simd, const PASSES: usize, const IS_DOUBLED: bool>(
        &self,
        simd: S,
        endings: ClassEndings,
        tally: &mut Tally,
    ) {
        let zero = S::u8s::splat(simd, 0);
        let (mut bytes, mut all, mut later_rights) = (tally.bytes(), zero, endings.rights);
        for x in endings.columns {
            let rights = later_rights.split_off(..x.rights.into()).expect("they were counted");
            let mut open_in_x = [[zero; 2]; PASSES];
            for (pass, open) in open_in_x.iter_mut().enumerate() {
                *open = self.open_squares(simd, x.offset, pass);
            }
            for y in rights {
                let mut ways = zero;
                for (pass, &[upper_x, lower_x]) in open_in_x.iter().enumerate() {
                    let [upper_y, lower_y] = self.open_squares(simd, y.offset, pass);
                    ways += (upper_x & lower_y).count_ones();
                    if !IS_DOUBLED {
                        ways += (upper_y & lower_x).count_ones();
                    }
                }
                all |= bytes.add(simd, y.c, ways & self.load(simd, y.gap, AT_PEACE));
            }
        }
        if all.simd_ge(128).any_true() {
            for right in endings.rights {
                tally.carry(simd, right.c.into());
            }
        }
    }

    /// `upper` and `lower` of a column.
    #[inline(always)]
    fn open_squares<S: Simd>(&self, simd: S, column: u16, pass: usize) -> [S::u8s; 2] {
        [self.load(simd, column, FIRST_PASS + 2 * pass), self.load(simd, column, FIRST_PASS + 2 * pass + 1)]
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: u16, vector: usize) -> S::u8s {
        S::u8s::from_slice(simd, &self.vectors[usize::from(column) + vector * VECTOR_BYTES..][..S::u8s::LEN])
    }
}

/// From two vectors of masks to the lower and the upper 16 diagonals. Three rounds each swap one bit of the number of
/// a placement with one bit of the place in a byte.
#[inline(always)]
fn transpose<S: Simd>(simd: S, masks: &[u32], starts: [usize; 2]) -> [S::u8s; 2] {
    #[inline(always)]
    fn swap<S: Simd>((one, other): (S::u32s, S::u32s), by: u32, low: u32) -> (S::u32s, S::u32s) {
        (one & low | (other << by) & !low, (one >> by) & low | other & !low)
    }
    let (one, other) = (&masks[starts[0]..][..S::u32s::LEN], &masks[starts[1]..][..S::u32s::LEN]);
    let (one, other) = swap::<S>((S::u32s::from_slice(simd, one), S::u32s::from_slice(simd, other)), 1, 0x5555_5555);
    let (one, other) = swap::<S>(one.interleave(other), 2, 0x3333_3333);
    let (one, other) = swap::<S>(one.interleave(other), 4, 0x0f0f_0f0f);
    [one.bitcast(), other.bitcast()]
}
