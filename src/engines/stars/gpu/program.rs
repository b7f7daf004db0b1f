//! A program: the launches that count one task, and the numbers that they read. Making it needs no device.
//!
//! ```text
//! for each tile:
//!     for each batch of the light colour's roots and stars: grow each level, and finish
//!     turn the tally
//!     for each batch of the crowded colour's: grow each level, and finish
//! ```
//!
//! A tile is as large as the tally allows, and a batch as large as the levels allow. Every number that is cast to 32
//! bits here is an index into one of those buffers, which have fewer than 2^29 words, or smaller.

use super::kernels::finish::MOST_ROOTS;
use super::kernels::grow::BOUNDS;
use super::table::Words;
use crate::engines::cells::choices::Choice;
use crate::engines::cells::placements::Placer;
use crate::engines::stars::layout::{ByRole, LANES, Role, Side, Sides, Star, even_chunks, even_len, sets_in};
use crate::run::{Cancel, Cancelled};
use std::ops::Range;

/// A batch has at least this many stars if it can, so that they share their first levels.
const FEWEST_STARS: usize = 4;

/// The sizes of the device's buffers.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The placements in each of two levels, fewer than 2^28.
    pub level: usize,
    /// The bounds in each of those two levels.
    pub bounds: usize,
    /// The counts in the tally, and in the turned tally.
    pub tally: usize,
}

impl Sizes {
    /// The least that any board needs: the bounds of one root, and the tally of two stars, at n=32.
    pub const LEAST: Self = Self { level: 1 << 20, bounds: 1 << 20, tally: 4 << 20 };

    /// These sizes, cut down so that no buffer has more than so many bytes.
    pub fn within(self, most_bytes: u64) -> Self {
        let words = usize::try_from(most_bytes).unwrap_or(usize::MAX) / size_of::<u32>();
        Self { level: self.level.min(words / 2), bounds: self.bounds.min(words), tally: self.tally.min(words) }
    }

    /// There are two of each buffer, and a placement has two words.
    pub fn bytes(self) -> u64 {
        2 * (2 * self.level + self.bounds + self.tally) as u64 * size_of::<u32>() as u64
    }
}

#[derive(Default)]
pub struct Program {
    pub words: Words,
    /// The patterns of both colours, as two masks each.
    pub patterns: Vec<u32>,
    pub steps: Vec<Step>,
    /// The most patterns times stars in a batch.
    pub largest_batch: ByRole<usize>,
}

pub enum Step {
    Count(Batch),
    Turn(Turn),
}

/// The offsets are in the program's words.
pub struct Batch {
    pub role: Role,
    pub roots: u32,
    /// For each root, where its patterns start and end.
    pub bounds_of_roots: u32,
    /// For each root, the place of its seed in the tile.
    pub seeds_of_roots: u32,
    /// How many seeds the tile has.
    pub seeds: u32,
    /// For each row of the keys, the nodes.
    pub nodes: Vec<List>,
    pub stars: List,
}

pub struct Turn {
    pub stars: ByRole<List>,
    /// How many sets the tile has.
    pub sets: ByRole<u32>,
    pub multiplicities: u32,
}

/// Where some things start in the program's words, and how many they are.
#[derive(Clone, Copy)]
pub struct List {
    pub start: u32,
    pub len: u32,
}

/// Some patterns of one seed.
struct Root {
    patterns: Range<usize>,
    /// The place of the seed in the tile.
    seed: usize,
}

impl Program {
    /// `most_in_batch` limits the patterns times the stars of a batch, for each colour.
    pub fn new(
        sides: &Sides,
        sizes: Sizes,
        most_in_batch: ByRole<usize>,
        placer: &mut Placer,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let mut program = Self::default();
        let patterns = ByRole {
            light: program.list_patterns(&sides.light, placer, cancel)?,
            crowded: program.list_patterns(&sides.crowded, placer, cancel)?,
        };
        let multiplicities = program.words.put(multiplicities(sides));

        let pairs_of_stars = sizes.tally / (LANES * LANES * sides.light.cells.c.len());
        for tile in sides.tiles(pairs_of_stars, pairs_of_stars) {
            cancel.check()?;
            let add_batches = |program: &mut Self, role, other_stars| {
                let seeds: Vec<_> = sets_in(other_stars).map(|set| patterns[role][set].clone()).collect();
                program.add_batches(sides, role, tile[role], &seeds, sizes, most_in_batch[role]);
            };
            add_batches(&mut program, Role::Light, tile.crowded);
            let stars = ByRole::from_fn(|role| program.put_stars_to_turn(&sides[role], tile[role]));
            let sets = ByRole::from_fn(|role| sets_in(tile[role]).count() as u32);
            program.steps.push(Step::Turn(Turn { stars, sets, multiplicities }));
            add_batches(&mut program, Role::Crowded, tile.light);
        }
        Ok(program)
    }

    /// Appends the patterns of each seed, and returns where they are.
    fn list_patterns(
        &mut self,
        side: &Side,
        placer: &mut Placer,
        cancel: &Cancel,
    ) -> Result<Vec<Range<usize>>, Cancelled> {
        let list = |seed| {
            let start = self.patterns.len() / 2;
            self.patterns.extend(side.patterns(placer, seed).flat_map(|pattern| [pattern.rising, pattern.falling]));
            cancel.check().map(|()| start..self.patterns.len() / 2)
        };
        (0..side.cells.rows.of_patterns(side.colour.shade).len()).map(list).collect()
    }

    /// Cuts a tile's `stars` and `seeds` of one colour into batches.
    fn add_batches(
        &mut self,
        sides: &Sides,
        role: Role,
        stars: &[Star],
        seeds: &[Range<usize>],
        sizes: Sizes,
        most: usize,
    ) {
        let side = &sides[role];
        let grown = side.classes.levels[..side.classes.depth()].iter();
        let most_lists =
            sizes.bounds / (BOUNDS as usize * grown.map(|it| it.needed(side.cells.c.len())).max().unwrap_or(1));
        let all_patterns: usize = seeds.iter().map(Range::len).sum();
        let at_once =
            (most / all_patterns.max(1)).min(most_lists / seeds.len()).max(FEWEST_STARS).min(most).min(most_lists);

        let mut first_star = 0;
        for stars in even_chunks(stars, at_once) {
            let (nodes, star_list) = self.put_keys(side, stars, first_star);
            let most_patterns = most / stars.len();
            let split = |(seed, patterns): (usize, &Range<usize>)| {
                let (end, len) = (patterns.end, even_len(patterns.len(), most_patterns));
                patterns.clone().step_by(len).map(move |start| Root { patterns: start..end.min(start + len), seed })
            };
            let roots: Vec<_> = seeds.iter().enumerate().flat_map(split).collect();
            // Batches of about equal size leave no small one over.
            let goal = even_len(all_patterns, most_patterns);
            let most_roots = even_len(roots.len(), (most_lists / stars.len()).min(MOST_ROOTS));
            let mut roots = &roots[..];
            while !roots.is_empty() {
                let (mut len, mut patterns) = (0, 0);
                while roots.get(len).is_some_and(|it| {
                    len < most_roots && patterns < goal && patterns + it.patterns.len() <= most_patterns
                }) {
                    (len, patterns) = (len + 1, patterns + roots[len].patterns.len());
                }
                let batch = roots.split_off(..len).unwrap_or_default();
                self.largest_batch[role] = self.largest_batch[role].max(patterns * stars.len());
                self.steps.push(Step::Count(Batch {
                    role,
                    roots: len as u32,
                    bounds_of_roots: self
                        .words
                        .put(batch.iter().flat_map(|root| [root.patterns.start, root.patterns.end])),
                    seeds_of_roots: self.words.put(batch.iter().map(|root| root.seed)),
                    seeds: seeds.len() as u32,
                    nodes: nodes.clone(),
                    stars: star_list,
                }));
            }
            first_star += stars.len();
        }
    }

    /// Describes the nodes of each level for `grow`, and the stars for `finish`.
    fn put_keys(&mut self, side: &Side, stars: &[Star], first_star: usize) -> (Vec<List>, List) {
        let (lattice, mut node_of_star) = (&side.colour.queries, vec![0; stars.len()]);
        let mut put_level = |depth: usize| {
            let mut nodes = vec![];
            for (star, node) in stars.iter().zip(&mut node_of_star) {
                let (row, first) = (star.key[depth], lattice.diagonals(star.key[depth], 0));
                let row = usize::from(lattice.allowed(row).0) << 16
                    | usize::from(first.falling) << 8
                    | usize::from(first.rising);
                if nodes.last() != Some(&[*node, row]) {
                    nodes.push([*node, row]);
                }
                *node = nodes.len() - 1;
            }
            List { start: self.words.put(nodes.concat()), len: nodes.len() as u32 }
        };
        let nodes = (0..side.classes.depth()).map(&mut put_level).collect();
        let describe = |((star, node), index): ((&Star, usize), usize)| {
            let mut words = [node, index].to_vec();
            words.extend(
                star.lanes
                    .iter()
                    .map(|lane| lane.own_rows)
                    .map(|rows| (rows.lower - rows.upper) << 8 | rows.lower << 4 | rows.upper),
            );
            words.resize(2 + LANES, 0);
            words
        };
        let start = self.words.put(stars.iter().zip(node_of_star).zip(first_star..).flat_map(describe));
        (nodes, List { start, len: stars.len() as u32 })
    }

    fn put_stars_to_turn(&mut self, side: &Side, stars: &[Star]) -> List {
        let (sets, mut first_set) = (side.cells.rows.of_queries(side.colour.shade), 0);
        let describe = |star: &Star| {
            let kinds = star.lanes.iter().rev().fold(0, |kinds, lane| kinds << 2 | kind(side, sets[lane.set]));
            first_set += star.lanes.len();
            [first_set - star.lanes.len(), star.lanes.len(), kinds]
        };
        List { start: self.words.put(stars.iter().flat_map(describe)), len: stars.len() as u32 }
    }
}

/// All that a multiplicity depends on, of a set A or B.
fn kind(side: &Side, set: Choice) -> usize {
    2 * usize::from(set.has_twin) + usize::from(set.rank == side.cells.d.rank)
}

/// The multiplicities for each kind of light set and each kind of crowded set, from an example of each.
fn multiplicities(sides: &Sides) -> impl Iterator<Item = usize> {
    let example = |side: &Side, wanted| {
        side.cells.rows.of_queries(side.colour.shade).iter().position(|&set| kind(side, set) == wanted)
    };
    (0..16).map(move |kinds| {
        let examples = example(&sides.light, kinds / 4).zip(example(&sides.crowded, kinds % 4));
        let [below, tied] = examples.map_or([0; 2], |(light, crowded)| sides.light.multiplicities(light, crowded));
        usize::from(tied) << 16 | usize::from(below)
    })
}
