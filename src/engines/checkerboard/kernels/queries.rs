//! The query side of a colour: the placements on one set of rows, filed by key and written as lookup slots.
//!
//! A list is one array of 16-bit numbers. Each key has two stretches of it: **couples**, which are two queries with
//! the same C, and then the **singles**, both in ascending order of C. With two slots to a query:
//!
//! ```text
//! | C | slot slot | slot slot |   | C | slot slot | slot slot |   …   | C | slot slot |   …
//!       a query     a query             a query     a query                 a query
//! ```

use super::keys::Key;
use super::lookup;
use super::method::{Kernel, Method};
use crate::engines::cells::lattice::{Lattice, Lines};
use crate::engines::cells::placements::Placer;
use crate::run::{Cancel, Cancelled};
use crate::simd::Backend;

/// Numbers the sets C that a list of queries covers, as the tables do.
pub struct IndexOfC {
    /// For each set of columns that a query leaves free, the index of its C, or `len` if that is not covered.
    by_free_columns: Vec<u16>,
    len: usize,
}

impl IndexOfC {
    pub fn new(lattice: &Lattice, sets: impl ExactSizeIterator<Item = Lines>) -> Self {
        // An axis has at most 12,870 sets of one size.
        let len = sets.len();
        let mut by_free_columns = vec![len as u16; 1 << lattice.columns.len()];
        for (columns, c) in sets.zip(0..) {
            by_free_columns[usize::from(lattice.columns.complement(columns).0)] = c;
        }
        Self { by_free_columns, len }
    }
}

pub struct Queries {
    /// The rows of the key, then the others.
    rows: Vec<usize>,
    depth: usize,
    /// The batches of each key of [`Key::all`]. One allocation is faster to scan than one for each key.
    batches: Vec<u16>,
    /// Where the couples of each key start, and then its singles.
    starts: Vec<usize>,
}

/// The queries of one key. The sparse kernel has only singles.
#[derive(Clone, Copy)]
pub struct Batches<'a> {
    pub couples: &'a [u16],
    pub singles: &'a [u16],
}

impl Batches<'_> {
    pub fn is_empty(self) -> bool {
        self.couples.is_empty() && self.singles.is_empty()
    }
}

impl Queries {
    pub fn new(
        backend: Backend,
        lattice: &Lattice,
        rows: Lines,
        index: &IndexOfC,
        method: Method,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let mut queries =
            Self { rows: lattice.placing_order(rows), depth: method.depth, batches: vec![], starts: vec![0] };
        let (key_rows, other_rows) = queries.rows.split_at(method.depth);
        let loads = other_rows.len().div_ceil(2);
        let mut placer = Placer::new(backend);
        let mut buckets = vec![Bucket::default(); index.len + 1];
        for key in Key::all(lattice, key_rows, other_rows.iter().copied().collect()) {
            cancel.check()?;
            let (steps, base) = lookup::coding(&key, other_rows);
            placer.place(lattice, steps, key.free_columns);
            let coded =
                placer.placements().map(|it| (index.by_free_columns[usize::from(it.free_columns.0)], base + it.code));
            let (kernel, batches) = (method.kernel, &mut queries.batches);
            queries
                .starts
                .extend(lookup::unrolled!(LOADS = loads => append::<LOADS>(coded, kernel, &mut buckets, batches)));
        }
        queries.batches.shrink_to_fit();
        Ok(queries)
    }

    pub fn key_rows(&self) -> &[usize] {
        &self.rows[..self.depth]
    }

    pub fn other_rows(&self) -> &[usize] {
        &self.rows[self.depth..]
    }

    /// The slots in a query.
    pub fn loads(&self) -> usize {
        self.other_rows().len().div_ceil(2)
    }

    #[inline]
    pub fn batches(&self, key: usize) -> Batches<'_> {
        let [start, middle, end] = *self.starts[2 * key..].first_chunk().expect("each key has its starts");
        Batches { couples: &self.batches[start..middle], singles: &self.batches[middle..end] }
    }
}

/// Where the queries of one C go. One key has fewer than 2^32 queries: at most eight rows, of 15 columns or fewer.
#[derive(Clone, Copy, Default)]
struct Bucket {
    queries: u32,
    /// How many of them go in couples.
    coupled: u32,
    /// The couples and the singles of the sets before it.
    couples_before: u32,
    singles_before: u32,
}

/// Sorts queries into batches by counting, and returns where the couples end and where the singles do. There is
/// a bucket for each C, and one for the queries to drop.
fn append<const LOADS: usize>(
    queries: impl Iterator<Item = (u16, u64)> + Clone,
    kernel: Kernel,
    buckets: &mut [Bucket],
    batches: &mut Vec<u16>,
) -> [usize; 2] {
    buckets.fill(Bucket::default());
    for (c, _) in queries.clone() {
        buckets[usize::from(c)].queries += 1;
    }
    let (dropped, kept) = buckets.split_last_mut().expect("there is a bucket for the queries to drop");
    let [mut couples, mut singles] = [0; 2];
    for bucket in kept {
        bucket.coupled = if kernel == Kernel::Dense { bucket.queries & !1 } else { 0 };
        (bucket.couples_before, bucket.singles_before) = (couples, singles);
        (couples, singles) = (couples + bucket.coupled / 2, singles + bucket.queries - bucket.coupled);
    }
    (dropped.couples_before, dropped.singles_before) = (couples, singles);
    let start = batches.len();
    let couple_at = |nth: u32| start + nth as usize * (1 + 2 * LOADS);
    let single_at = |nth: u32| couple_at(couples) + nth as usize * (1 + LOADS);
    batches.resize(single_at(singles + dropped.queries), 0);
    for (c, code) in queries {
        let Bucket { queries: left, coupled, couples_before, singles_before } = &mut buckets[usize::from(c)];
        *left -= 1;
        let in_couple = (couple_at(*couples_before + *left / 2), *left as usize % 2);
        let alone = (single_at(*singles_before + left.saturating_sub(*coupled)), 0);
        let (batch, nth) = std::hint::select_unpredictable(left < coupled, in_couple, alone);
        batches[batch] = c;
        // Each cast takes the 16 bits of one slot.
        for (load, slot) in batches[batch + 1 + nth * LOADS..][..LOADS].iter_mut().enumerate() {
            *slot = (code >> (16 * load)) as u16;
        }
    }
    batches.truncate(single_at(singles));
    [single_at(0), batches.len()]
}

/// Consecutive lists with the same key rows. They have the same keys, so they share their sieved patterns.
pub struct Family<'a> {
    pub keys: Vec<Key>,
    /// Each list, after its index.
    pub lists: Vec<(usize, &'a Queries)>,
}

impl<'a> Family<'a> {
    pub fn split(lattice: &Lattice, lists: &[&'a Queries]) -> impl Iterator<Item = Self> {
        let families = lists.chunk_by(|one, other| one.key_rows() == other.key_rows());
        families.scan(0, move |first, lists| {
            let numbered = (std::mem::replace(first, *first + lists.len())..).zip(lists.iter().copied());
            let other_rows = lists.iter().flat_map(|list| list.other_rows()).copied().collect();
            Some(Self { keys: Key::all(lattice, lists[0].key_rows(), other_rows), lists: numbered.collect() })
        })
    }
}
