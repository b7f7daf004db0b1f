//! How a task is laid out for counting, on any device. Free to change: no choice made here changes a subtotal.
//!
//! For one colour, a **seed** is a set of pattern rows with the task's D. Its patterns start a list of placements. A
//! **star** adds the queens of its key to them, a row at a time, and then counts the ways to add the last two for each
//! of its sets. White has stars over A and a seed for each B, and black has stars over B and a seed for each A.
//!
//! A task is counted in **tiles**: some stars of each colour, with the sets of the one as the seeds of the other.

mod classes;
mod costs;
mod cover;
mod role;
mod search;
mod tree;

pub use classes::{Classes, Ending, NO_QUEEN, Parent};
pub use costs::{StepCost, level_sizes};
#[cfg(feature = "gpu")]
pub use cover::Lane;
pub use cover::{LANES, OwnRows, Star};
pub use role::{ByRole, Role};

use super::tasks::{Block, ByRows, Cells, Tasks};
use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::choices::Choice;
use crate::engines::cells::colour::Colour;
use crate::engines::cells::lattice::{Lattice, Lines};
use crate::engines::cells::phase::Phase;
use crate::engines::cells::placements::{Placement, Placer};
use crate::puzzle::Squares;
use cover::Problem;
use search::CoverSearch;
use std::sync::{Arc, OnceLock};
use tree::KeyTree;

/// A task that keeps only the start of a block takes the cover of the next multiple of this many sets.
const COVER_STEP: usize = 32;

/// The most steps of the search for one cover, which take about half a second.
const MOST_STEPS: usize = 50_000;

/// A lane, and its share of a star that has only two.
const BYTES_PER_COVERED_SET: usize = 96;

/// The layouts of all phases, each made when it is first needed.
pub struct Layouts {
    pub tasks: Arc<Tasks>,
    phases: Vec<ByRole<OnceLock<Layout>>>,
}

impl Layouts {
    pub fn new(tasks: Arc<Tasks>) -> Self {
        Self { phases: tasks.blocks.iter().map(|_| Default::default()).collect(), tasks }
    }

    /// A bound on the memory of all layouts.
    pub fn most_bytes(&self) -> u64 {
        let phases = self.tasks.split.phases.iter().zip(&self.tasks.blocks);
        let bytes = |(phase, blocks): (&Phase, &ByRows<Vec<Block>>)| {
            let covered =
                blocks.a.iter().chain(&blocks.b).map(|block| block.len() * (block.len() / COVER_STEP + 2) / 2);
            BYTES_PER_COVERED_SET * covered.sum::<usize>()
                + phase.queens.iter().map(|it| self.class_bytes(phase, it.in_query)).sum::<usize>()
        };
        phases.map(bytes).sum::<usize>() as u64
    }

    /// A bound on the classes of a colour with so many queens on its query lattice, in lists that may have doubled.
    pub fn class_bytes(&self, phase: &Phase, queens: usize) -> usize {
        let sets_c = phase.choices.c.len();
        let classes = (sets_c << queens).min(1 << (phase.size / 2));
        classes * (8 * queens + 64) + sets_c * queens * queens * size_of::<Ending>()
    }

    /// Whether the tasks of a phase have stars. That takes two queens on each query lattice, which only small boards
    /// can lack.
    pub fn has_stars(&self, phase: usize) -> bool {
        self.tasks.split.phases[phase].queens.iter().all(|queens| queens.in_query >= 2)
    }

    pub fn colour(&self, phase: usize, role: Role) -> &Colour {
        let crowded = self.tasks.split.phases[phase].crowded;
        &self.tasks.split.colours[if role == Role::Crowded { crowded } else { crowded.other() } as usize]
    }

    /// The layout of one colour in a phase that has stars.
    pub fn layout(&self, phase: usize, role: Role) -> &Layout {
        self.phases[phase][role].get_or_init(|| Layout::new(&self.tasks, phase, self.colour(phase, role)))
    }

    /// `None` if the task has no stars.
    pub fn sides<'a>(&'a self, cells: &'a Cells<'a>) -> Option<Sides<'a>> {
        let side = |role| {
            let (layout, colour) = (self.layout(cells.phase, role), self.colour(cells.phase, role));
            Side { colour, cells, classes: &layout.classes, stars: layout.stars(&self.tasks, colour, cells) }
        };
        self.has_stars(cells.phase).then(|| ByRole::from_fn(side))
    }
}

/// What the tasks of a phase share for one colour.
pub struct Layout {
    /// The rows of forced queens, which the stars leave out: they attack no open square.
    forced_rows: Lines,
    pub classes: Classes,
    step_costs: Vec<StepCost>,
    /// For each block, and each multiple of [`COVER_STEP`].
    covers: Vec<Vec<OnceLock<Vec<Star>>>>,
}

impl Layout {
    fn new(tasks: &Tasks, phase_index: usize, colour: &Colour) -> Self {
        let (phase, shade) = (&tasks.split.phases[phase_index], colour.shade);
        let (lattice, queens) = (&colour.queries, phase.queens[shade as usize].in_query);
        let forced_rows: Lines = forced_rows(&tasks.split.open, lattice).take(queens - 2).collect();
        let forced_columns = forced_rows.iter().fold(0, |columns, row| columns | lattice.allowed(row).0);
        let columns = |c: &Choice| Lines(colour.takes(lattice.columns, c.lines).0 & !forced_columns);
        let covers = |block: &Vec<_>| block.chunks(COVER_STEP).map(|_| OnceLock::new()).collect();
        let census = ColourCensus::new(&tasks.split, phase, shade);
        Self {
            forced_rows,
            step_costs: StepCost::of_levels(&census, phase.choices.c.len()),
            classes: Classes::new(&phase.choices.c.iter().map(columns).collect::<Vec<_>>()),
            covers: tasks.blocks[phase_index].of_queries(shade).iter().map(covers).collect(),
        }
    }

    fn stars(&self, tasks: &Tasks, colour: &Colour, cells: &Cells) -> Vec<Star> {
        let block = *tasks.sets_in(cells.phase, cells.blocks).of_queries(colour.shade);
        let kept = cells.rows.of_queries(colour.shade).len();
        let cover = self.covers[*cells.blocks.of_queries(colour.shade)][(kept - 1) / COVER_STEP].get_or_init(|| {
            let rows = |set: &Choice| Lines(colour.takes(colour.queries.rows, set.lines).0 & !self.forced_rows.0);
            let sets: Vec<_> = block.iter().take(kept.next_multiple_of(COVER_STEP)).map(rows).collect();
            // The search pays off where a cover serves many tasks of many cells.
            let steps = (sets.len() * cells.c.len() / 64).min(MOST_STEPS);
            CoverSearch::new(&Problem::new(&sets), KeyTree::new(colour.queries.rows, &self.step_costs)).run(steps)
        });
        let mut stars = cover.clone();
        stars.iter_mut().for_each(|star| star.lanes.retain(|lane| lane.set < kept));
        stars.retain(|star| !star.lanes.is_empty());
        stars
    }
}

fn forced_rows(open: &Squares, lattice: &Lattice) -> impl Iterator<Item = usize> {
    (0..lattice.rows.len()).filter(|&row| lattice.is_forced(open, row))
}

/// One colour of one task.
pub struct Side<'a> {
    pub colour: &'a Colour,
    pub cells: &'a Cells<'a>,
    pub classes: &'a Classes,
    pub stars: Vec<Star>,
}

impl Side<'_> {
    /// The patterns of the seed with this index among the task's sets of pattern rows.
    pub fn patterns(&self, placer: &mut Placer, seed: usize) -> impl ExactSizeIterator<Item = Placement> {
        let (colour, lattice) = (self.colour, &self.colour.patterns);
        let rows = colour.takes(lattice.rows, self.cells.rows.of_patterns(colour.shade)[seed].lines);
        placer.fill(lattice, rows, &[colour.takes(lattice.columns, self.cells.d.lines)])
    }

    /// For one of this colour's sets of query rows and one of its seeds, the multiplicity of the cells whose C ranks
    /// below D, and of the others.
    pub fn multiplicities(&self, set: usize, seed: usize) -> [u16; 2] {
        let (cells, (a, b)) = (self.cells, self.colour.shade.orient(set, seed));
        [cells.c[0], cells.c[cells.c.len() - 1]].map(|c| cells.multiplicity(cells.rows.a[a], cells.rows.b[b], c))
    }
}

pub type Sides<'a> = ByRole<Side<'a>>;

pub type Tile<'a> = ByRole<&'a [Star]>;

impl Sides<'_> {
    /// Cuts a task into about equal tiles. Each has at most so many pairs of a light and a crowded star, and at most
    /// so many light stars.
    pub fn tiles(&self, most_pairs: usize, most_light: usize) -> impl Iterator<Item = Tile<'_>> {
        even_chunks(&self.light.stars, most_light.min(most_pairs)).flat_map(move |light| {
            even_chunks(&self.crowded.stars, most_pairs / light.len()).map(move |crowded| Tile { light, crowded })
        })
    }
}

/// The length that cuts `len` things into as few parts as `most` does, but into about equal ones.
pub fn even_len(len: usize, most: usize) -> usize {
    len.div_ceil(len.div_ceil(most).max(1)).max(1)
}

pub fn even_chunks<T>(list: &[T], most: usize) -> std::slice::Chunks<'_, T> {
    list.chunks(even_len(list.len(), most))
}

/// The indices of the sets in some stars, lane by lane.
pub fn sets_in(stars: &[Star]) -> impl Iterator<Item = usize> + Clone {
    stars.iter().flat_map(|star| &star.lanes).map(|lane| lane.set)
}
