//! One task: the sum of multiplicity × white × black over a block of A, a block of B, every kept C and a block of D.
//!
//! The colour with fewer queens goes first, and leaves a table for each A and B. The crowded colour then either
//! fills tables of its own to multiply with those, or lists its few pairs and looks each one up.

use super::dense::Dense;
use super::layout;
use super::lookup::Lookup;
use super::method::Kernel;
use super::multiplicities::Multiplicities;
use super::patterns::Sieve;
use super::queries::{Family, Queries};
use super::sparse::{ENOUGH_PATTERNS, Sparse, Values};
use super::table::{self, Counts, LANES};
use crate::engines::cells::choices::{Choice, MAX_MULTIPLICITY};
use crate::engines::cells::colour::Colour;
use crate::engines::cells::lattice::Lines;
use crate::engines::cells::placements::{Placement, Placer};
use crate::engines::checkerboard::tasks::Cells;
use crate::run::{Cancel, Cancelled};
use crate::simd::Backend;

/// A colour, with its list of queries for each of the task's sets of query rows.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub colour: &'a Colour,
    pub queries: &'a [&'a Queries],
}

/// The buffers of one thread.
pub struct Workspace {
    kernels: Kernels,
    /// The light colour's tables, in order of the crowded colour's pattern rows, then of its query rows.
    stored: Vec<Counts>,
    sparse: Sparse,
}

struct Kernels {
    backend: Backend,
    placer: Placer,
    sieve: Sieve,
    lookups: Box<[Lookup]>,
    dense: Dense,
}

impl Workspace {
    /// `most_counts` is the most that any task stores. Growing by steps would fault in fresh memory each time.
    pub fn new(backend: Backend, most_counts: usize, kept_planes: usize) -> Self {
        let (placer, sieve) = (Placer::new(backend), Sieve::new(backend));
        let kernels = Kernels { backend, placer, sieve, lookups: Lookup::ways(), dense: Dense::new(kept_planes) };
        Self { kernels, stored: Vec::with_capacity(most_counts), sparse: Sparse::default() }
    }
}

/// The subtotal, with the `crowded` colour on the given kernel.
pub fn count(
    cells: &Cells,
    light: Side,
    (crowded, kernel): (Side, Kernel),
    workspace: &mut Workspace,
    cancel: &Cancel,
) -> Result<u128, Cancelled> {
    let Workspace { kernels, stored, sparse } = workspace;
    let cells = &Cells { d: &layout::dealt(cells.d), ..*cells };
    let (backend, shade) = (kernels.backend, crowded.colour.shade);
    let stored_len = cells.a.len() * cells.b.len() * cells.c.len();
    if stored.len() < stored_len {
        stored.resize(stored_len, Counts::default());
    }
    let range_of = |a, b| {
        let (query_rows, pattern_rows) = shade.orient(a, b);
        let start = (pattern_rows * crowded.queries.len() + query_rows) * cells.c.len();
        start..start + cells.c.len()
    };

    // A count too large for its table is set to zero there, and its cell is counted in full instead.
    let take_from = |limit, table: &mut [Counts], has_large_counts| {
        if has_large_counts { table::take_from(backend, limit, table) } else { vec![] }
    };
    let mut placer = Placer::new(backend);
    let mut too_large = |a, b, taken: Vec<(usize, usize)>| -> u128 {
        let cell = |(c, d)| cells.count_one([light.colour, crowded.colour], &mut placer, [a, b, c, d]);
        taken.into_iter().take_while(|_| !cancel.is_cancelled()).map(cell).sum()
    };

    let multiplicities = Multiplicities::new(cells);
    let mut total = 0;
    tally(cells, light, kernels, cancel, |[a, b], table, has_large_counts| {
        let stored = &mut stored[range_of(a, b)];
        match kernel {
            Kernel::Dense => {
                total += too_large(a, b, take_from(u16::MAX, table, has_large_counts));
                stored[..table.len()].copy_from_slice(table);
            }
            Kernel::Sparse => {
                total += too_large(a, b, take_from(u16::MAX / MAX_MULTIPLICITY, table, has_large_counts));
                for (range, factors) in multiplicities.parts(a, b, table.len()) {
                    table::scale(backend, &table[range.clone()], factors, &mut stored[range]);
                }
                stored[table.len()..].fill(Counts::default());
            }
        }
    })?;
    match kernel {
        Kernel::Dense => tally(cells, crowded, kernels, cancel, |[a, b], table, has_large_counts| {
            let stored = &stored[range_of(a, b)];
            let mut taken = take_from(u16::MAX, table, has_large_counts);
            // A zero in the first table is a cell without solutions, or one that is counted already.
            taken.retain(|&(c, d)| stored[c].0[d] > 0);
            total += too_large(a, b, taken);
            for (range, factors) in multiplicities.parts(a, b, table.len()) {
                total += u128::from(table::dot(backend, &stored[range.clone()], &table[range], factors));
            }
        })?,
        Kernel::Sparse => total += sum_values(cells, crowded, kernels, sparse, stored, cancel)?,
    }
    cancel.check().map(|()| total)
}

/// The patterns of a colour on its `nth` set of pattern rows, each tagged with the lane of its D. A set D that is not
/// kept with any A of those patterns gets none.
fn list_patterns<'a>(
    cells: &Cells,
    colour: &Colour,
    nth: usize,
    placer: &'a mut Placer,
) -> impl ExactSizeIterator<Item = Placement> + Clone + use<'a> {
    let (lattice, (_, row_sets)) = (&colour.patterns, colour.shade.orient(cells.a, cells.b));
    let (highest_a, _) = colour.shade.orient(cells.a.len() - 1, nth);
    let columns =
        |&d: &Choice| if cells.keeps(highest_a, d) { colour.takes(lattice.columns, d.lines) } else { Lines(0) };
    let column_sets: Vec<_> = cells.d.iter().map(columns).collect();
    placer.fill(lattice, colour.takes(lattice.rows, row_sets[nth].lines), &column_sets)
}

/// Runs the dense kernel, and hands `visit` the index of each A and B, their table, and whether a count in it may
/// be above 127.
fn tally(
    cells: &Cells,
    side: Side,
    Kernels { backend, placer, sieve, lookups, dense }: &mut Kernels,
    cancel: &Cancel,
    mut visit: impl FnMut([usize; 2], &mut [Counts], bool),
) -> Result<(), Cancelled> {
    let (Colour { shade, queries: lattice, .. }, backend) = (side.colour, *backend);
    let (_, row_sets) = shade.orient(cells.a.len(), cells.b.len());
    let families: Vec<_> = Family::split(lattice, side.queries).collect();
    for first in (0..row_sets).step_by(2) {
        let (two_sets, patterns) = (first..row_sets.min(first + 2), sieve.restart());
        for nth in two_sets.clone() {
            layout::add_patterns(patterns, nth - first, list_patterns(cells, side.colour, nth, placer));
        }
        let served = |list| two_sets.clone().map(move |nth| shade.orient(list, nth));
        let most_kept = |list| served(list).map(|(a, b)| cells.kept_c(a, b)).max().unwrap_or(0);
        let sets_c: Vec<_> = (0..side.queries.len()).map(most_kept).collect();
        for Family { keys, lists } in &families {
            if lists.iter().any(|&(list, _)| sets_c[list] > 0) {
                dense.prepare(backend, lattice, sieve, keys, cancel)?;
            }
            for &(list, queries) in lists {
                let keys = if sets_c[list] > 0 { &keys[..] } else { &[] };
                let tables = dense.tally(backend, lookups, lattice, (sieve, keys), queries, sets_c[list], cancel)?;
                for ((a, b), table) in served(list).zip(&mut tables.counts) {
                    visit([a, b], &mut table[..cells.kept_c(a, b)], tables.has_large_counts);
                }
            }
        }
    }
    Ok(())
}

/// Runs the sparse kernel on tables that already carry their multiplicities.
fn sum_values(
    cells: &Cells,
    side: Side,
    Kernels { backend, placer, sieve, lookups, .. }: &mut Kernels,
    sparse: &mut Sparse,
    stored: &[Counts],
    cancel: &Cancel,
) -> Result<u128, Cancelled> {
    let (Colour { shade, queries: lattice, .. }, lists) = (side.colour, side.queries.len());
    let (_, row_sets) = shade.orient(cells.a.len(), cells.b.len());
    let mut most_kept = vec![0; row_sets * lists];
    for at in 0..most_kept.len() {
        let (a, b) = shade.orient(at % lists, at / lists);
        most_kept[at] = cells.kept_c(a, b).max(at.checked_sub(lists).map_or(0, |before| most_kept[before]));
    }
    let values = Values { counts: stored, lists, sets_c: cells.c.len(), most_kept };
    let (mut row_sets, mut total) = ((0..row_sets).peekable(), 0);
    while row_sets.peek().is_some() {
        let patterns = sieve.restart();
        while let Some(nth) = row_sets.next_if(|_| patterns.len() < ENOUGH_PATTERNS) {
            cancel.check()?;
            // A task stores at most 32 × 16 × 12,870 × 32 counts, which is below 2^28.
            let first_tag = (nth * lists * values.sets_c * LANES) as u32;
            let placements = list_patterns(cells, side.colour, nth, placer);
            patterns.extend(placements.map(|it| [it.rising, it.falling, first_tag + u32::from(it.tag)]));
        }
        for Family { keys, lists } in Family::split(lattice, side.queries) {
            for (index, key) in keys.iter().enumerate() {
                cancel.check()?;
                if lists.iter().any(|&(list, queries)| values.is_needed(list) && !queries.batches(index).is_empty()) {
                    let survivors = sieve.survivors(key);
                    total += sparse.sum_values(*backend, lookups, lattice, (index, key), &lists, survivors, &values);
                }
            }
        }
    }
    Ok(total)
}
