//! The tasks of `checkerboard`. **Frozen** as checkpoint format 1.
//!
//! A task is a block of A, a block of B, every kept C and a block of D, all of one phase. Its name is the first set
//! of each of the three blocks. A group has the tasks of a span of A and a span of B.

mod symmetry;
mod weight;

use crate::Puzzle;
use crate::engines::cells::choices::{self, Choice, Symmetry};
use crate::engines::cells::colour::Colour;
use crate::engines::cells::lattice::Axis;
use crate::engines::cells::phase::{Phase, Split, Spread};
use crate::engines::cells::placements::Placer;
use crate::run::{Cancelled, Task, TaskList, Visit};
pub use symmetry::multiplicity;
use symmetry::{kept_c, kept_evens};
use weight::Scales;

/// The sets in a block of the crowded colour's query rows. They share the cost of sieving its patterns.
pub const QUERY_BLOCK: usize = 32;

/// The sets in a block of its pattern rows. Smaller, so that the tables of a task take less memory.
pub const PATTERN_BLOCK: usize = 16;

/// The sets in a block of D.
pub const SETS_D: usize = 32;

pub struct Tasks {
    pub split: Split,
}

/// The cells of a task, or of a whole group.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub symmetry: Symmetry,
    pub a: &'a [Choice],
    pub b: &'a [Choice],
    /// The sets that are kept with the last A.
    pub c: &'a [Choice],
    pub d: &'a [Choice],
}

/// Where a task lies.
pub struct Place<'a> {
    pub phase: usize,
    /// The cells of its group, with no sets D.
    pub group: Cells<'a>,
    pub cells: Cells<'a>,
    /// Where its blocks of A and of B start within those of the group.
    pub first_a: usize,
    pub first_b: usize,
}

impl Tasks {
    pub fn new(puzzle: &Puzzle) -> Self {
        Self { split: Split::new(puzzle, |symmetry, k| symmetry::choices(symmetry, puzzle.size(), k)) }
    }

    /// The sets A, and the sets B, in a group. Small boards can afford to keep the queries of them all.
    pub fn span(&self) -> usize {
        if self.split.open.size() <= 20 { 8 * QUERY_BLOCK } else { QUERY_BLOCK }
    }

    pub fn place_of(&self, task: Task) -> Place<'_> {
        let [a, b, d] = choices::from_name(task.name);
        let index = self.split.phase_of(a);
        let (phase, span) = (&self.split.phases[index], self.span());
        let [(all_a, a), (all_b, b), (all_d, d)] =
            [(&phase.choices.a, a), (&phase.choices.b, b), (&phase.choices.d, d)]
                .map(|(lists, set)| choices::find(lists, set));
        let (a_size, b_size) = block_sizes(phase);
        Place {
            phase: index,
            group: self.cells(phase, block(all_a, a - a % span, span), block(all_b, b - b % span, span), &[]),
            cells: self.cells(phase, block(all_a, a, a_size), block(all_b, b, b_size), block(all_d, d, SETS_D)),
            first_a: a % span,
            first_b: b % span,
        }
    }

    /// The number of tasks in a phase, with those that turn out to have no room for the crowded colour.
    pub fn most_tasks_in(&self, phase: &Phase) -> usize {
        let (a_size, b_size) = block_sizes(phase);
        let tasks = |a: &[Choice]| self.blocks(a, &phase.choices.b, b_size) * self.blocks(a, &phase.choices.d, SETS_D);
        phase.choices.a[0].chunks(a_size).map(tasks).sum()
    }

    /// The same for its groups.
    pub fn most_groups_in(&self, phase: &Phase) -> usize {
        phase.choices.a[0].chunks(self.span()).map(|a| self.blocks(a, &phase.choices.b, self.span())).sum()
    }

    /// The mean number of sets C in the tasks of a phase, and of their pairs of A and B that are kept.
    pub fn mean_task_in(&self, phase: &Phase) -> [f64; 2] {
        let (mut sets_c, mut tables) = (0, 0);
        for a in phase.choices.a[0].chunks(1) {
            let own = self.blocks(a, &phase.choices.b, 1) * self.blocks(a, &phase.choices.d, SETS_D);
            (sets_c, tables) = (sets_c + own * kept_c(self.split.symmetry, a[0], &phase.choices.c).len(), tables + own);
        }
        [sets_c as f64 / tables as f64, tables as f64 / self.most_tasks_in(phase) as f64]
    }

    /// How many blocks of B or of D have a set that is kept with one of these A.
    fn blocks(&self, a: &[Choice], lists: &[Vec<Choice>], size: usize) -> usize {
        lists.iter().map(|list| kept_evens(self.split.symmetry, a[a.len() - 1], list).len().div_ceil(size)).sum()
    }

    fn cells<'a>(&self, phase: &'a Phase, a: &'a [Choice], b: &'a [Choice], d: &'a [Choice]) -> Cells<'a> {
        let symmetry = self.split.symmetry;
        Cells { symmetry, a, b, c: kept_c(symmetry, a[a.len() - 1], &phase.choices.c), d }
    }
}

impl TaskList for Tasks {
    fn most_tasks(&self) -> usize {
        self.split.phases.iter().map(|phase| self.most_tasks_in(phase)).sum()
    }

    fn for_each(&self, visit: &mut Visit) -> Result<(), Cancelled> {
        let mut group = 0;
        for phase in &self.split.phases {
            let d_blocks = phase.choices.d.iter().flat_map(|list| list.chunks(SETS_D));
            let d_blocks = d_blocks.map(|d| (d[0], phase.spread(Axis::even(phase.size), d))).collect();
            let cutter = Cutter { phase, scales: Scales::new(&self.split.colours, phase), d_blocks };
            for a in phase.choices.a[0].chunks(self.span()) {
                let c_spread = phase.spread(Axis::odd(phase.size), self.cells(phase, a, &[], &[]).c);
                for b in phase.choices.b.iter().flat_map(|list| list.chunks(self.span())) {
                    cutter.cut(group, self.cells(phase, a, b, &[]), c_spread, visit)?;
                    group += 1;
                }
            }
        }
        Ok(())
    }
}

/// The sizes of the blocks of A and of B in a task.
pub fn block_sizes(phase: &Phase) -> (usize, usize) {
    phase.crowded.orient(QUERY_BLOCK, PATTERN_BLOCK)
}

fn block<T>(list: &[T], start: usize, size: usize) -> &[T] {
    &list[start..list.len().min(start + size)]
}

/// Cuts the groups of one phase into tasks.
struct Cutter<'a> {
    phase: &'a Phase,
    scales: Scales,
    /// The first set and the spread of each block of D.
    d_blocks: Vec<(Choice, Spread)>,
}

impl Cutter<'_> {
    /// Visits the tasks of a group that can hold a solution.
    fn cut(&self, group: u32, cells: Cells, c_spread: Spread, visit: &mut Visit) -> Result<(), Cancelled> {
        let (phase, symmetry, (a_size, b_size)) = (self.phase, cells.symmetry, block_sizes(self.phase));
        for a in cells.a.chunks(a_size) {
            let is_kept = |first: Choice| !kept_evens(symmetry, a[a.len() - 1], &[first]).is_empty();
            for b in cells.b.chunks(b_size).filter(|b| is_kept(b[0])) {
                let tables = |&a: &Choice| kept_evens(symmetry, a, b).len() as f64;
                let entries = |a: &Choice| tables(a) * kept_c(symmetry, *a, cells.c).len() as f64;
                let (tables, entries): (f64, f64) = (a.iter().map(tables).sum(), a.iter().map(entries).sum());
                let a_spread = phase.spread(Axis::odd(phase.size), a);
                let b_spread = phase.spread(Axis::even(phase.size), b);
                for &(d, d_spread) in self.d_blocks.iter().filter(|&&(d, _)| is_kept(d)) {
                    let spreads = [a_spread, b_spread, c_spread, d_spread];
                    if phase.has_room(spreads) {
                        let weight = tables * self.scales.table(entries / tables, spreads);
                        visit(Task::weighing(weight, group, choices::name([a[0], b[0], d])))?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Cells are named by the indices of their four sets.
impl Cells<'_> {
    /// How many sets C are counted with one A and one B.
    pub fn kept_c(&self, a: usize, b: usize) -> usize {
        let is_kept = self.keeps(a, self.b[b]) && self.keeps(a, self.d[0]);
        if is_kept { kept_c(self.symmetry, self.a[a], self.c).len() } else { 0 }
    }

    /// Whether a set B or D is counted with one A.
    pub fn keeps(&self, a: usize, even: Choice) -> bool {
        !kept_evens(self.symmetry, self.a[a], &[even]).is_empty()
    }

    pub fn multiplicity(&self, [a, b, c, d]: [usize; 4]) -> u16 {
        symmetry::multiplicity(self.symmetry, [self.a[a], self.b[b], self.c[c], self.d[d]])
    }

    /// The subtotal by its definition, a cell at a time.
    pub fn count_one_by_one(&self, colours: [&Colour; 2], placer: &mut Placer) -> u128 {
        let pairs = (0..self.a.len()).flat_map(|a| (0..self.b.len()).map(move |b| (a, b)));
        let triples = pairs.flat_map(|(a, b)| (0..self.kept_c(a, b)).map(move |c| (a, b, c)));
        let cells = triples.flat_map(|(a, b, c)| (0..self.d.len()).map(move |d| [a, b, c, d]));
        cells.map(|cell| self.count_one(colours, placer, cell)).sum()
    }

    /// The part of the subtotal that comes from one cell.
    pub fn count_one(&self, colours: [&Colour; 2], placer: &mut Placer, cell @ [a, b, c, d]: [usize; 4]) -> u128 {
        let lines = [self.a[a], self.b[b], self.c[c], self.d[d]].map(|choice| choice.lines);
        u128::from(self.multiplicity(cell)) * Colour::count_both(colours, placer, lines)
    }
}
