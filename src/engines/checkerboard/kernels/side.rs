//! One colour of a task: listing its patterns, and taking them through either kernel.

use super::dense::Seeds;
use super::layout;
use super::lookup::Lookup;
use super::multiplicities::Multiplicities;
use super::patterns::Sieve;
use super::queries::{Family, Queries};
use super::sparse::{ENOUGH_PATTERNS, Sparse, Values};
use super::table::{Counts, LANES, Table};
use super::tally::Tally;
use crate::engines::cells::choices::Choice;
use crate::engines::cells::colour::Colour;
use crate::engines::cells::lattice::Lines;
use crate::engines::cells::placements::{Placement, Placer};
use crate::engines::checkerboard::tasks::Cells;
use crate::run::{Cancel, Cancelled};
use crate::simd::Backend;
use std::ops::Range;

/// A block has at most 32 sets of rows, and the dense kernel takes two at a time.
pub const MOST_PAIRS_OF_SETS: usize = 16;

/// The sparse kernel sorts the keys of this many families together, as keys that start alike share the work of the sieve.
pub const FAMILIES_AT_ONCE: usize = 4;

/// A colour, with its list of queries for each of the task's sets of query rows.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub colour: &'a Colour,
    pub queries: &'a [&'a Queries],
}

/// The buffers that both colours use in turn.
pub struct CommonBuffers {
    backend: Backend,
    placer: Placer,
    lookups: Box<[Lookup]>,
    tally: Tally,
    sieve: Sieve,
    sparse: Sparse,
}

impl CommonBuffers {
    pub fn new(backend: Backend) -> Self {
        let (placer, lookups, sieve) = (Placer::new(backend), Lookup::ways(), Sieve::new(backend));
        Self { backend, placer, lookups, tally: Tally::default(), sieve, sparse: Sparse::default() }
    }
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

/// A colour of a task, on the dense kernel.
pub struct DenseSide<'a> {
    cells: &'a Cells<'a>,
    colour: &'a Colour,
    multiplicities: &'a Multiplicities<'a>,
    families: Vec<Family<'a>>,
    /// For each two sets of pattern rows that have been listed, the family that their seeds were last prepared for.
    prepared: [Option<usize>; MOST_PAIRS_OF_SETS],
}

impl<'a> DenseSide<'a> {
    pub fn new(cells: &'a Cells, Side { colour, queries }: Side<'a>, multiplicities: &'a Multiplicities) -> Self {
        let families = Family::split(&colour.queries, queries).collect();
        Self { cells, colour, multiplicities, families, prepared: [None; _] }
    }

    /// Hands `visit` the index of each A and B, and their table, for some `lists` of queries and some sets of pattern
    /// rows. If later calls come back to the same `row_sets`, there must be `seeds` for each two of them.
    pub fn for_each_table(
        &mut self,
        lists: Range<usize>,
        row_sets: Range<usize>,
        seeds: &mut [Seeds],
        CommonBuffers { backend, placer, lookups, tally, .. }: &mut CommonBuffers,
        cancel: &Cancel,
        mut visit: impl FnMut([usize; 2], Table),
    ) -> Result<(), Cancelled> {
        let Colour { shade, queries: lattice, .. } = self.colour;
        for first in row_sets.clone().step_by(2) {
            let two_sets = first..row_sets.end.min(first + 2);
            let (seeds, prepared) = (&mut seeds[first / 2 % seeds.len()], &mut self.prepared[first / 2]);
            let served = |list| two_sets.clone().map(move |nth| shade.orient(list, nth));
            for (family, Family { keys, lists: members }) in self.families.iter().enumerate() {
                for &(list, queries) in members.iter().filter(|(list, _)| lists.contains(list)) {
                    let sets_c = served(list).map(|(a, b)| self.multiplicities.kept_c(a, b)).max().unwrap_or(0);
                    tally.start(sets_c);
                    if sets_c > 0 {
                        if prepared.is_none() {
                            let patterns = seeds.restart();
                            for nth in two_sets.clone() {
                                let placements = list_patterns(self.cells, self.colour, nth, placer);
                                layout::add_patterns(patterns, nth - first, placements);
                            }
                        }
                        if prepared.replace(family) != Some(family) {
                            seeds.prepare(lattice, keys, cancel)?;
                        }
                        // The tally must be left empty, even if the count is cancelled.
                        let counted = seeds.count_pairs(lattice, keys, queries, lookups, tally, cancel);
                        counted.inspect_err(|_| _ = tally.finish(*backend))?;
                    }
                    for ((a, b), table) in served(list).zip(tally.finish(*backend)) {
                        let kept = &mut table.counts[..self.multiplicities.kept_c(a, b)];
                        visit([a, b], Table { counts: kept, ..table });
                    }
                }
            }
        }
        Ok(())
    }
}

/// Runs the sparse kernel on the tables of a strip, which already carry their multiplicities.
pub fn sum_values(
    cells: &Cells,
    side: Side,
    multiplicities: &Multiplicities,
    strip: Range<usize>,
    CommonBuffers { backend, placer, lookups, sieve, sparse, .. }: &mut CommonBuffers,
    stored: &[Counts],
    cancel: &Cancel,
) -> Result<u128, Cancelled> {
    let (Colour { shade, queries: lattice, .. }, lists) = (side.colour, side.queries.len());
    let mut most_kept = vec![0; strip.len() * lists];
    for at in 0..most_kept.len() {
        let (a, b) = shade.orient(at % lists, strip.start + at / lists);
        most_kept[at] = multiplicities.kept_c(a, b).max(at.checked_sub(lists).map_or(0, |before| most_kept[before]));
    }
    let values = Values { counts: stored, lists, sets_c: cells.c.len(), most_kept };
    let (mut row_sets, mut total) = (strip.clone().peekable(), 0);
    while row_sets.peek().is_some() {
        let patterns = sieve.restart();
        while let Some(nth) = row_sets.next_if(|_| patterns.len() < ENOUGH_PATTERNS) {
            cancel.check()?;
            // A task stores at most 32 × 16 × 12,870 × 32 counts, which is below 2^28.
            let first_tag = ((nth - strip.start) * lists * values.sets_c * LANES) as u32;
            let placements = list_patterns(cells, side.colour, nth, placer);
            patterns.extend(placements.map(|it| [it.rising, it.falling, first_tag + u32::from(it.tag)]));
        }
        let mut families = Family::split(lattice, side.queries).peekable();
        while families.peek().is_some() {
            let some_families: Vec<_> = families.by_ref().take(FAMILIES_AT_ONCE).collect();
            let keys = some_families.iter().flat_map(|it| it.keys.iter().enumerate().map(|key| (key, &it.lists)));
            let mut keys: Vec<_> = keys.collect();
            keys.sort_by_key(|((_, key), _)| key.queens());
            for ((index, key), lists) in keys {
                cancel.check()?;
                if lists.iter().any(|&(list, queries)| values.is_needed(list) && !queries.batches(index).is_empty()) {
                    let survivors = sieve.survivors(key);
                    total += sparse.sum_values(*backend, lookups, lattice, (index, key), lists, survivors, &values);
                }
            }
        }
    }
    Ok(total)
}
