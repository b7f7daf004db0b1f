//! The engine's tasks and their groups.

use super::Checkerboard;
use super::colour::Shade;
use super::lattice::Axis;
use super::phase::{Phase, Spread};
use super::queries::{Cells, Queries};
use super::symmetry::Choice;
use super::table::LANES;
use super::tile::{Side, Tile, Workspace};
use crate::run::{Cancel, Cancelled, Group, Memory, Plan, Reusable, Shared, Task};
use crate::simd::Backend;
use std::ops::Range;

/// Some A and some B of one phase, whose queries are built once for all their tasks.
struct Span {
    phase: usize,
    a: Range<usize>,
    b_list: usize,
    b: Range<usize>,
}

/// Where a task's blocks start: A and B within its span, D within one of its lists.
#[derive(Clone, Copy)]
struct Corner {
    a: u16,
    b: u16,
    d_list: u16,
    d: u16,
}

pub struct Tiling {
    board: Checkerboard,
    backend: Backend,
    spans: Vec<Span>,
    tasks: Vec<Task>,
    corners: Vec<Corner>,
    workspaces: Reusable<Workspace>,
}

/// The ranges that cut `len` things into blocks of `size`.
fn blocks(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

impl Tiling {
    pub fn new(board: Checkerboard, backend: Backend) -> Self {
        let (mut spans, mut tasks, mut corners) = (vec![], vec![], vec![]);
        let even = Axis::even(board.size);
        for (index, phase) in board.phases.iter().enumerate() {
            let d_blocks: Vec<_> = (phase.choices.d.iter().enumerate())
                .flat_map(|(list, d)| blocks(d.len(), LANES).map(move |block| (list, block.start, &d[block])))
                .map(|(list, start, d)| DBlock { list, start, first: d[0], spread: phase.spread(even, d) })
                .collect();
            for a in blocks(phase.choices.a.len(), phase.group_span()) {
                let c = board.symmetry.kept_columns(phase.choices.a[a.end - 1], &phase.choices.c);
                let c_spread = phase.spread(Axis::odd(board.size), c);
                for (b_list, all_b) in phase.choices.b.iter().enumerate() {
                    for b in blocks(all_b.len(), phase.group_span()) {
                        let (a_sets, b_sets) = (&phase.choices.a[a.clone()], &all_b[b.clone()]);
                        cut(&board, phase, [a_sets, b_sets], c_spread, &d_blocks, |corner, name, cost| {
                            tasks.push(Task { group: spans.len() as u32, name, cost });
                            corners.push(corner);
                        });
                        spans.push(Span { phase: index, a: a.clone(), b_list, b });
                    }
                }
            }
        }
        Self { board, backend, spans, tasks, corners, workspaces: Reusable::default() }
    }

    /// The cells of a whole span, but for D.
    fn span_tile(&self, span: &Span) -> Tile<'_> {
        let (choices, symmetry) = (&self.board.phases[span.phase].choices, self.board.symmetry);
        let (a, b) = (&choices.a[span.a.clone()], &choices.b[span.b_list][span.b.clone()]);
        Tile { symmetry, a, b, c: symmetry.kept_columns(a[a.len() - 1], &choices.c), d: &[] }
    }

    pub(super) fn tile(&self, task: usize) -> Tile<'_> {
        let (span, corner) = (&self.spans[self.tasks[task].group as usize], self.corners[task]);
        let (phase, whole) = (&self.board.phases[span.phase], self.span_tile(span));
        let (a_size, b_size) = phase.block_sizes();
        let (a, b) = (block(whole.a, corner.a, a_size), block(whole.b, corner.b, b_size));
        let d = block(&phase.choices.d[usize::from(corner.d_list)], corner.d, LANES);
        Tile { a, b, c: whole.symmetry.kept_columns(a[a.len() - 1], whole.c), d, ..whole }
    }
}

fn block<T>(list: &[T], start: u16, size: usize) -> &[T] {
    let rest = &list[usize::from(start)..];
    &rest[..size.min(rest.len())]
}

struct DBlock {
    list: usize,
    start: usize,
    first: Choice,
    spread: Spread,
}

/// Hands `task` the corner, the name and the cost of each tile of a span that can hold a solution.
fn cut(
    board: &Checkerboard,
    phase: &Phase,
    [a_sets, b_sets]: [&[Choice]; 2],
    c_spread: Spread,
    d_blocks: &[DBlock],
    mut task: impl FnMut(Corner, u64, u64),
) {
    let (symmetry, (a_size, b_size)) = (board.symmetry, phase.block_sizes());
    for a_block in blocks(a_sets.len(), a_size) {
        let (a, last_a) = (&a_sets[a_block.clone()], a_sets[a_block.end - 1]);
        for b_block in blocks(b_sets.len(), b_size).filter(|block| symmetry.keeps(last_a, b_sets[block.start])) {
            let b = &b_sets[b_block.clone()];
            let tables = |&a: &Choice| b.partition_point(|&b| symmetry.keeps(a, b)) as f64;
            let rows = |a: &Choice| tables(a) * symmetry.kept_columns(*a, &phase.choices.c).len() as f64;
            let (tables, rows): (f64, f64) = (a.iter().map(tables).sum(), a.iter().map(rows).sum());
            let (a_spread, b_spread) =
                (phase.spread(Axis::odd(board.size), a), phase.spread(Axis::even(board.size), b));
            for d in d_blocks.iter().filter(|d| symmetry.keeps(last_a, d.first)) {
                let spreads = [a_spread, b_spread, c_spread, d.spread];
                if phase.has_room(spreads) {
                    let cost = tables * phase.table_cost(rows / tables, spreads);
                    let [a_at, b_at, d_list, d_at] =
                        [a_block.start, b_block.start, d.list, d.start].map(|at| at as u16);
                    let name = [a[0], b[0], d.first].iter().fold(0, |name, set| name << 16 | u64::from(set.lines.0));
                    task(Corner { a: a_at, b: b_at, d_list, d: d_at }, name, 1 + cost as u64);
                }
            }
        }
    }
}

impl Plan for Tiling {
    fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    fn memory(&self) -> Memory {
        self.board.memory()
    }

    fn open(&self, group: u32) -> Box<dyn Group + '_> {
        let span = &self.spans[group as usize];
        Box::new(OpenSpan { tiling: self, span, queries: Shared::new(span.a.len() + span.b.len()) })
    }
}

struct OpenSpan<'a> {
    tiling: &'a Tiling,
    span: &'a Span,
    /// White's queries for each A, then black's for each B.
    queries: Shared<Queries>,
}

impl Group for OpenSpan<'_> {
    fn count(&self, task: usize, cancel: &Cancel) -> Result<u128, Cancelled> {
        let Tiling { board, backend, corners, workspaces, .. } = self.tiling;
        let (phase, tile) = (&board.phases[self.span.phase], self.tiling.tile(task));
        if phase.lacks_queries() {
            return Ok(tile.count_by_cells(board.colours.each_ref(), *backend));
        }
        let whole = self.tiling.span_tile(self.span);
        let lists = self.queries.get(|list| {
            let (shade, rows) = match list.checked_sub(whole.a.len()) {
                None => (Shade::White, whole.a[list]),
                Some(list) => (Shade::Black, whole.b[list]),
            };
            let (colour, method) = (&board.colours[shade as usize], phase.methods[shade as usize]);
            let lattice = &colour.queries;
            let cells = Cells::new(lattice, whole.c.iter().map(|c| colour.takes(lattice.columns, c.lines)));
            Queries::new(*backend, lattice, colour.takes(lattice.rows, rows.lines), &cells, method, cancel)
        })?;
        let (white, black) = lists.split_at(whole.a.len());
        let queries = [block(white, corners[task].a, tile.a.len()), block(black, corners[task].b, tile.b.len())];
        let side = |shade: Shade| Side { colour: &board.colours[shade as usize], queries: queries[shade as usize] };
        let crowded = (side(phase.crowded), phase.methods[phase.crowded as usize].kernel);
        workspaces.with(
            || Workspace::new(*backend, board.phases.iter().map(Phase::stored_rows).max().unwrap_or(0)),
            |workspace| tile.count(side(phase.crowded.other()), crowded, workspace, cancel),
        )
    }
}
