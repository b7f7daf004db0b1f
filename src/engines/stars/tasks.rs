//! The tasks of `stars`. **Frozen** as checkpoint format 1.
//!
//! A task is one D, a block of A, a block of B and every C, all of one phase. Symmetry drops the sets that outrank D,
//! on an odd board only those of B. They are the ends of their lists, so a task is still a plain box of cells. Its name
//! is the first sets of its blocks, and its D. A group has the same blocks, and up to [`GROUP`] consecutive sets D.

use crate::Puzzle;
use crate::engines::cells::choices::{self, Choice, Choices, Symmetry, firsts_and_twins, ranked};
use crate::engines::cells::colour::{Colour, Shade};
use crate::engines::cells::lattice::Axis;
use crate::engines::cells::phase::{Phase, Split};
use crate::engines::cells::placements::Placer;
use crate::run::{Cancel, Cancelled, Task, TaskList, Visit};

/// The most tasks in a group.
pub const GROUP: usize = 8;

/// The most sets in a block of the crowded colour's query rows. The larger a block, the fuller its stars can be.
const CROWDED_BLOCK: usize = 1716;

/// The most sets in a block of the light colour's. From n=28 it has at most the second number over the [`effort`] of
/// the phase, so that the largest tasks of all phases take about equally long. That limit doubles with each step below.
const LIGHT_BLOCK: usize = 252;
const LIGHT_BLOCK_TIMES_EFFORT: usize = 1140;

/// One value for the sets A, and one for the sets B.
#[derive(Clone, Copy)]
pub struct ByRows<T> {
    pub a: T,
    pub b: T,
}

impl<T> ByRows<T> {
    /// The value for the query rows of a colour.
    pub fn of_queries(&self, shade: Shade) -> &T {
        shade.orient(&self.a, &self.b).0
    }

    /// The value for the pattern rows of a colour.
    pub fn of_patterns(&self, shade: Shade) -> &T {
        shade.orient(&self.a, &self.b).1
    }
}

pub type Block = Vec<Choice>;

pub struct Tasks {
    pub split: Split,
    /// For each phase.
    pub blocks: Vec<ByRows<Vec<Block>>>,
}

/// The cells of a task.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub symmetry: Symmetry,
    pub phase: usize,
    /// The indices of its blocks.
    pub blocks: ByRows<usize>,
    /// Its sets of rows, which are the starts of those blocks.
    pub rows: ByRows<&'a [Choice]>,
    pub c: &'a [Choice],
    pub d: Choice,
}

impl Tasks {
    pub fn new(puzzle: &Puzzle) -> Self {
        let size = puzzle.size();
        let split = Split::new(puzzle, |symmetry, k| choices(symmetry, size, k));
        let blocks = |phase: &Phase| {
            let light = (LIGHT_BLOCK_TIMES_EFFORT / effort(phase)) << 28usize.saturating_sub(size).min(8);
            let (most_a, most_b) = phase.crowded.orient(CROWDED_BLOCK, light.min(LIGHT_BLOCK));
            let cut_all = |axis: Axis, lists: &[Vec<Choice>], most| {
                lists.iter().flat_map(|list| cut(list, &axis.middle_first(), most)).collect()
            };
            ByRows {
                a: cut_all(Axis::odd(size), &phase.choices.a, most_a),
                b: cut_all(Axis::even(size), &phase.choices.b, most_b),
            }
        };
        Self { blocks: split.phases.iter().map(blocks).collect(), split }
    }

    pub fn cells_of(&self, task: Task) -> Cells<'_> {
        let [a, b, d] = choices::from_name(task.name);
        let phase = self.split.phase_of(a);
        let named = |blocks: &[Block], first| {
            blocks.iter().position(|block| block[0].lines == first).expect("a task is named after its blocks")
        };
        let blocks = ByRows { a: named(&self.blocks[phase].a, a), b: named(&self.blocks[phase].b, b) };
        let (all_d, d) = choices::find(&self.split.phases[phase].choices.d, d);
        self.cells(phase, blocks, all_d[d])
    }

    /// For each pair of blocks of a phase, the sets D that keep some of both.
    pub fn boxes(&self, phase: usize) -> impl Iterator<Item = (ByRows<usize>, &[Choice])> {
        let (ByRows { a, b }, all_d) = (&self.blocks[phase], &self.split.phases[phase].choices.d[0]);
        (0..a.len()).flat_map(|a| (0..b.len()).map(move |b| ByRows { a, b })).map(move |blocks| {
            let keeps_none = |&d: &Choice| {
                let rows = self.cells(phase, blocks, d).rows;
                rows.a.is_empty() || rows.b.is_empty()
            };
            (blocks, &all_d[all_d.partition_point(keeps_none)..])
        })
    }

    pub fn cells(&self, phase: usize, blocks: ByRows<usize>, d: Choice) -> Cells<'_> {
        let (symmetry, c) = (self.split.symmetry, &self.split.phases[phase].choices.c[..]);
        let ByRows { a, b } = self.sets_in(phase, blocks);
        let [a, b, c] = match symmetry {
            Symmetry::None => [a, b, c],
            Symmetry::OddBoard => [a, choices::up_to(d.rank, b), c],
            Symmetry::EvenBoard => [a, b, c].map(|list| choices::up_to(d.rank, list)),
        };
        Cells { symmetry, phase, blocks, rows: ByRows { a, b }, c, d }
    }

    /// All sets of some blocks.
    pub fn sets_in(&self, phase: usize, blocks: ByRows<usize>) -> ByRows<&[Choice]> {
        ByRows { a: &self.blocks[phase].a[blocks.a], b: &self.blocks[phase].b[blocks.b] }
    }
}

impl TaskList for Tasks {
    fn most_tasks(&self) -> usize {
        (0..self.blocks.len()).flat_map(|phase| self.boxes(phase)).map(|(_, all_d)| all_d.len()).sum()
    }

    fn for_each(&self, visit: &mut Visit) -> Result<(), Cancelled> {
        let mut group = 0;
        for (index, phase) in self.split.phases.iter().enumerate() {
            let (odd, even) = (Axis::odd(phase.size), Axis::even(phase.size));
            let c_spread = phase.spread(odd, &phase.choices.c);
            for (blocks, all_d) in self.boxes(index) {
                let ByRows { a, b } = self.sets_in(index, blocks);
                let (a_spread, b_spread) = (phase.spread(odd, a), phase.spread(even, b));
                for some_d in all_d.chunks(GROUP) {
                    for &d in some_d {
                        if phase.has_room([a_spread, b_spread, c_spread, phase.spread(even, &[d])]) {
                            let weight = weight(phase, &self.cells(index, blocks, d));
                            visit(Task { group, name: choices::name([a[0], b[0], d]), weight })?;
                        }
                    }
                    group += 1;
                }
            }
        }
        Ok(())
    }
}

/// The sets with `k` white queens on odd lines. D always has a single list.
fn choices(symmetry: Symmetry, size: usize, k: usize) -> Choices {
    let (odd, even) = (Axis::odd(size), Axis::even(size));
    let (odds, evens) = (ranked(odd, k), || ranked(even, k + size % 2));
    match symmetry {
        Symmetry::None => Choices { a: vec![odds.clone()], b: vec![evens()], c: odds, d: vec![evens()] },
        Symmetry::OddBoard => {
            let [firsts, _] = firsts_and_twins(&evens(), |lines| even.reverse(lines));
            Choices { a: vec![odds.clone()], b: vec![firsts.clone()], c: odds, d: vec![firsts] }
        }
        Symmetry::EvenBoard => {
            let a = choices::with_complements_as_twins(odd, &odds).to_vec();
            let b: Vec<_> = a.iter().map(|list| choices::reversed(odd, list)).collect();
            Choices { c: choices::by_rank(&a), a, d: b[..1].to_vec(), b }
        }
    }
}

/// Cuts a list into blocks of at most so many sets, where the lines nearest the middle change. Neighbours that fit in
/// one block are joined again.
fn cut(sets: &[Choice], middle_first: &[usize], most: usize) -> Vec<Block> {
    if sets.len() <= most {
        return Some(sets.to_vec()).into_iter().filter(|block| !block.is_empty()).collect();
    }
    let changes = |&line: &usize| sets.iter().position(|set| set.lines.contains(line) != sets[0].lines.contains(line));
    let (before, after) = sets.split_at(middle_first.iter().find_map(changes).expect("the sets differ"));
    let (mut blocks, after) = (cut(before, middle_first, most), cut(after, middle_first, most));
    for block in after {
        match blocks.last_mut() {
            Some(last) if last.len() + block.len() <= most => last.extend(block),
            _ => blocks.push(block),
        }
    }
    blocks
}

/// The more queens the crowded colour has beyond its half, the longer a cell takes.
fn effort(phase: &Phase) -> usize {
    8 + (phase.queens_of(phase.crowded) - phase.size / 2).pow(2)
}

/// The cells of a task, as if half of the sets C that are left out still took time, times the [`effort`].
fn weight(phase: &Phase, cells: &Cells) -> u64 {
    let sets_c = (cells.c.len() + phase.choices.c.len()) as u64;
    sets_c * (cells.rows.a.len() * cells.rows.b.len() * effort(phase)) as u64
}

impl Cells<'_> {
    /// How many cells one stands for.
    pub fn multiplicity(&self, a: Choice, b: Choice, c: Choice) -> u16 {
        let ties = |set: Choice| set.rank == self.d.rank;
        match self.symmetry {
            Symmetry::None => 1,
            Symmetry::OddBoard => 1 << (u8::from(b.has_twin) + u8::from(self.d.has_twin) + u8::from(!ties(b))),
            Symmetry::EvenBoard => choices::even_multiplicity(ties(c), [ties(a), ties(b)]),
        }
    }

    /// How many sets C rank below D. They share one multiplicity, and the rest, which tie with D, share another.
    /// Without the symmetry of an even board, all share one.
    pub fn c_below_d(&self) -> usize {
        if self.symmetry == Symmetry::EvenBoard {
            self.c.partition_point(|c| c.rank < self.d.rank)
        } else {
            self.c.len()
        }
    }

    /// The subtotal by its definition, a cell at a time.
    pub fn count_one_by_one(
        &self,
        colours: &[Colour; 2],
        placer: &mut Placer,
        cancel: &Cancel,
    ) -> Result<u128, Cancelled> {
        let pairs = self.rows.a.iter().flat_map(|&a| self.rows.b.iter().map(move |&b| (a, b)));
        let count = |(a, b, c): (Choice, Choice, Choice)| {
            cancel.check()?;
            let solutions = Colour::count_both(colours.each_ref(), placer, [a, b, c, self.d].map(|set| set.lines));
            Ok(u128::from(self.multiplicity(a, b, c)) * solutions)
        };
        pairs.flat_map(|(a, b)| self.c.iter().map(move |&c| (a, b, c))).map(count).sum()
    }
}
