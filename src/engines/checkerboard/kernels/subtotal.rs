//! One task: the sum of multiplicity × white × black over a block of A, a block of B, every kept C and a block of D.
//!
//! The task goes strip by strip. In each, the light colour leaves a table for each A and B. The crowded colour then
//! either fills tables of its own to multiply with those, or lists its few pairs and looks each one up.

use super::dense::Seeds;
use super::layout;
use super::method::Kernel;
use super::multiplicities::Multiplicities;
use super::side::{self, CommonBuffers, DenseSide, MOST_PAIRS_OF_SETS, Side};
use super::table::{self, Counts, FACTOR_LIMIT};
use crate::engines::cells::choices::MAX_MULTIPLICITY;
use crate::engines::cells::placements::Placer;
use crate::engines::checkerboard::tasks::Cells;
use crate::run::{Cancel, Cancelled};
use crate::simd::Backend;
use std::slice::from_mut;

/// The most slices of 64 seeds of a colour without keys. Such a seed has at most five queens, and so 120 patterns.
pub const SLICES_WITHOUT_KEYS: usize = 16;

/// The buffers of one thread.
pub struct Workspace {
    pub backend: Backend,
    pub common: CommonBuffers,
    /// The light colour's seeds for each two of its sets of pattern rows, if they serve several strips.
    light_seeds: Vec<Seeds>,
    pub seeds: Seeds,
    /// The light colour's tables of a strip, in order of the crowded colour's pattern rows, then of its query rows.
    stored: Vec<Counts>,
}

impl Workspace {
    /// `most_counts` is the most that any task stores. Growing by steps would fault in fresh memory each time.
    pub fn new(backend: Backend, most_counts: usize, kept_planes: usize) -> Self {
        Self {
            backend,
            common: CommonBuffers::new(backend),
            light_seeds: vec![],
            seeds: Seeds::new(backend, kept_planes),
            stored: Vec::with_capacity(most_counts),
        }
    }
}

/// The sets in a strip. The tables of a short strip stay in the cache, but every strip needs the light colour's slices.
/// Only a colour without keys has so few that all can be kept.
fn strip_len(light: Side, crowded_kernel: Kernel) -> usize {
    match crowded_kernel {
        _ if !light.queries[0].key_rows().is_empty() => light.queries.len(),
        Kernel::Dense => 2,
        // The sparse kernel needs several sets to fill its slices.
        Kernel::Sparse => 8,
    }
}

/// The subtotal, with the `crowded` colour on the given kernel.
pub fn count(
    cells: &Cells,
    light: Side,
    (crowded, kernel): (Side, Kernel),
    &mut Workspace { backend, ref mut common, ref mut light_seeds, ref mut seeds, ref mut stored }: &mut Workspace,
    cancel: &Cancel,
) -> Result<u128, Cancelled> {
    let cells = &Cells { d: &layout::dealt(cells.d), ..*cells };
    let strip_len = strip_len(light, kernel).min(light.queries.len());
    let has_several_strips = strip_len < light.queries.len();
    if has_several_strips {
        let planes = SLICES_WITHOUT_KEYS * light.colour.queries.board_size().div_ceil(2).pow(2);
        light_seeds.resize_with(MOST_PAIRS_OF_SETS, || Seeds::new(backend, planes));
    }
    stored.resize(stored.len().max(strip_len * crowded.queries.len() * cells.c.len()), Counts::default());
    let range_of = |a, b| {
        let (query_rows, pattern_rows) = crowded.colour.shade.orient(a, b);
        let start = (pattern_rows % strip_len * crowded.queries.len() + query_rows) * cells.c.len();
        start..start + cells.c.len()
    };

    // A count too large for its table is set to zero there, and its cell is counted in full instead.
    let mut placer = Placer::new(backend);
    let mut too_large = |a, b, taken: Vec<(usize, usize)>| -> u128 {
        let cell = |(c, d)| cells.count_one([light.colour, crowded.colour], &mut placer, [a, b, c, d]);
        taken.into_iter().take_while(|_| !cancel.is_cancelled()).map(cell).sum()
    };

    let multiplicities = Multiplicities::new(cells);
    let (mut total, all_sets) = (0, 0..crowded.queries.len());
    let mut light_side = DenseSide::new(cells, light, &multiplicities);
    let mut crowded_side = (kernel == Kernel::Dense).then(|| DenseSide::new(cells, crowded, &multiplicities));
    for first in (0..light.queries.len()).step_by(strip_len) {
        let strip = first..light.queries.len().min(first + strip_len);
        let own_seeds = if has_several_strips { &mut light_seeds[..] } else { from_mut(seeds) };
        light_side.for_each_table(
            strip.clone(),
            all_sets.clone(),
            own_seeds,
            common,
            cancel,
            |[a, b], mut table| {
                let stored = &mut stored[range_of(a, b)];
                match kernel {
                    Kernel::Dense => {
                        total += too_large(a, b, table::take_from(backend, FACTOR_LIMIT, &mut table));
                        stored[..table.counts.len()].copy_from_slice(table.counts);
                    }
                    Kernel::Sparse => {
                        total += too_large(a, b, table::take_from(backend, u16::MAX / MAX_MULTIPLICITY, &mut table));
                        for (range, factors) in multiplicities.parts(a, b, table.counts.len()) {
                            table::scale(backend, &table.counts[range.clone()], factors, &mut stored[range]);
                        }
                        stored[table.counts.len()..].fill(Counts::default());
                    }
                }
            },
        )?;
        let Some(crowded_side) = &mut crowded_side else {
            total += side::sum_values(cells, crowded, &multiplicities, strip, common, stored, cancel)?;
            continue;
        };
        crowded_side.for_each_table(
            all_sets.clone(),
            strip,
            from_mut(seeds),
            common,
            cancel,
            |[a, b], mut table| {
                let stored = &stored[range_of(a, b)];
                let mut taken = table::take_from(backend, u16::MAX, &mut table);
                // A zero in the first table is a cell without solutions, or one that is counted already.
                taken.retain(|&(c, d)| stored[c].0[d] > 0);
                total += too_large(a, b, taken);
                for (range, factors) in multiplicities.parts(a, b, table.counts.len()) {
                    let (light, crowded) = (&stored[range.clone()], &table.counts[range]);
                    total += u128::from(table::dot(backend, light, crowded, table.has_large_counts, factors));
                }
            },
        )?;
    }
    cancel.check().map(|()| total)
}
