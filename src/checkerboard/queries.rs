//! The query side of a colour: the placements on one set of rows, filed by key and written as lookup slots.

use super::kernel::{Kernel, Method};
use super::keys::Key;
use super::lattice::{Lattice, Lines};
use super::lookup::{self, EMPTY_SLOT};
use super::placements::{Placer, Start};
use super::{dense, sparse};
use crate::run::{Cancel, Cancelled};
use crate::simd::Backend;

/// The sets C that a list of queries covers. Each is a row of the table that a kernel fills or reads.
pub struct Cells {
    /// For each set of columns that a query leaves free, its cell, or `len` if it has none.
    by_free_columns: Vec<u16>,
    len: usize,
}

impl Cells {
    pub fn new(lattice: &Lattice, sets: impl ExactSizeIterator<Item = Lines>) -> Self {
        let len = sets.len();
        let mut by_free_columns = vec![len as u16; 1 << lattice.columns.len()];
        for (cell, columns) in sets.enumerate() {
            by_free_columns[usize::from(lattice.columns.complement(columns).0)] = cell as u16;
        }
        Self { by_free_columns, len }
    }
}

pub struct Queries {
    /// The rows of the key, then the others.
    rows: Vec<usize>,
    depth: usize,
    /// For each key of [`Key::all`], its batches in order of cells. A batch is its cell, then each query's slots;
    /// queries of empty slots fill it up.
    /// One allocation, read from front to back, is faster to scan than one for each key.
    batches: Vec<u16>,
    key_starts: Vec<usize>,
}

impl Queries {
    pub fn new(
        backend: Backend,
        lattice: &Lattice,
        rows: Lines,
        cells: &Cells,
        method: Method,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let mut queries =
            Self { rows: lattice.placing_order(rows), depth: method.depth, batches: vec![], key_starts: vec![0] };
        let (key_rows, other_rows) = queries.rows.split_at(method.depth);
        let loads = other_rows.len().div_ceil(2);
        let mut placer = Placer::new(backend);
        let mut places = vec![0; cells.len + 1];
        for key in Key::all(lattice, key_rows) {
            cancel.check()?;
            let (steps, base) = lookup::coding(&key, other_rows);
            let placements = placer.place(lattice, steps, [Start { columns: key.free_columns, tag: 0 }].into_iter());
            let coded = placements.map(|it| (cells.by_free_columns[usize::from(it.free_columns.0)], base + it.code));
            lookup::unrolled!(LOADS = loads => match method.kernel {
                Kernel::Dense => append::<LOADS, { dense::BATCH }>(coded, &mut places, &mut queries.batches),
                Kernel::Sparse => append::<LOADS, { sparse::BATCH }>(coded, &mut places, &mut queries.batches),
            });
            queries.key_starts.push(queries.batches.len());
        }
        queries.batches.shrink_to_fit();
        Ok(queries)
    }

    fn key_rows(&self) -> &[usize] {
        &self.rows[..self.depth]
    }

    pub fn other_rows(&self) -> &[usize] {
        &self.rows[self.depth..]
    }

    /// The slots in a query.
    pub fn loads(&self) -> usize {
        self.other_rows().len().div_ceil(2)
    }

    pub fn batches(&self, key: usize) -> &[u16] {
        &self.batches[self.key_starts[key]..self.key_starts[key + 1]]
    }
}

/// Sorts queries into batches by counting. `places` has an entry for each cell, and one for the queries to drop.
fn append<const LOADS: usize, const BATCH: usize>(
    queries: impl Iterator<Item = (u16, u64)> + Clone,
    places: &mut [u32],
    batches: &mut Vec<u16>,
) {
    places.fill(0);
    for (cell, _) in queries.clone() {
        places[usize::from(cell)] += 1;
    }
    let mut all = 0;
    for place in places.iter_mut() {
        (*place, all) = (all, all + place.next_multiple_of(BATCH as u32));
    }
    let (start, stride, kept) = (batches.len(), 1 + BATCH * LOADS, places[places.len() - 1]);
    let batch_at = |place: u32| start + place as usize / BATCH * stride;
    batches.resize(batch_at(all), EMPTY_SLOT);
    for (cell, code) in queries {
        let place = &mut places[usize::from(cell)];
        let batch = &mut batches[batch_at(*place)..][..stride];
        batch[0] = cell;
        for load in 0..LOADS {
            batch[1 + *place as usize % BATCH * LOADS + load] = (code >> (16 * load)) as u16;
        }
        *place += 1;
    }
    batches.truncate(batch_at(kept));
}

/// Consecutive lists with the same key rows. They have the same keys, so they share their sieved patterns.
pub struct Run<'a> {
    pub keys: Vec<Key>,
    /// Each list, after its index.
    pub lists: Vec<(usize, &'a Queries)>,
}

impl<'a> Run<'a> {
    pub fn split(lattice: &Lattice, lists: &[&'a Queries]) -> Vec<Self> {
        let numbered: Vec<_> = lists.iter().copied().enumerate().collect();
        let runs = numbered.chunk_by(|(_, one), (_, other)| one.key_rows() == other.key_rows());
        runs.map(|run| Self { keys: Key::all(lattice, run[0].1.key_rows()), lists: run.to_vec() }).collect()
    }
}
