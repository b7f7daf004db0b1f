//! The bitmask DFS, a vector of nodes at a time.
//!
//! A scalar search loses its time to mispredicted branches. This one keeps a small stack of open nodes for each row,
//! and one step gives a whole batch of them their next queen without a branch. All of it stays in the L1 cache.
//!
//! A node is four masks of columns, for the row that gets the next queen. A stack holds an array of each, so that a
//! vector has one node in each lane. After queens in columns 1 and 3 of a board of six, with column 0 on the left:
//!
//! ```text
//! . Q . . . .
//! . . . Q . .
//! 1 0 1 0 1 1   free         no queen in this column
//! 0 0 0 1 1 0   rightwards   attacked from the upper left; moves one column right with each row
//! 0 0 1 0 0 0   leftwards    attacked from the upper right; moves one column left
//! 1 0 0 0 0 1   untried      free, not attacked, and not tried yet
//! ```
//!
//! ```text
//! step(row):
//!     for each vector of the nodes on top of the row's stack:
//!         queen = the lowest untried column
//!         child = the node with that queen, moved down a row
//!         pack the children that have a square in each of the next three rows onto the next row's stack
//!         pack the parents that have untried columns left back onto this one
//!
//! go down a row when it has a full batch, and up when this one has not; at the end, drain the rows from the top
//! ```

use crate::bits::below;
use crate::engines::backtrack::prefix::Prefix;
use crate::puzzle::Squares;
use crate::run::{Cancel, Cancelled};
use crate::simd::{Backend, Chosen, pack, vectorize};
use fearless_simd::prelude::*;

/// The nodes in a step. The search goes down a row when it has this many there.
const BATCH: usize = 192;

/// The further rows that must have a square left for a child to be kept. Testing them is cheaper than storing it.
pub const LOOKAHEAD: usize = 2;

/// A stack never holds two full batches. A power of two, so that a remainder can replace the bounds checks.
const CAPACITY: usize = 512;
const _: () = assert!(2 * BATCH <= CAPACITY);

/// Room for the widest vector to be written at any position.
type Field = [u32; CAPACITY + 16];

/// What to do with solutions. Each node carries `PAYLOAD` numbers for it, from its root down.
pub trait Visitor<const PAYLOAD: usize> {
    /// The payload of the root with this index.
    fn root(&self, index: usize) -> [u32; PAYLOAD];

    /// The payload after a queen goes on the `level`-th row below the roots. `queen` has the bit of its column.
    fn descend<S: Simd>(&self, payload: [S::u32s; PAYLOAD], level: usize, queen: S::u32s) -> [S::u32s; PAYLOAD];

    /// Takes the `solved` lanes: nodes that lack only the last queen, and have a square for it.
    fn finish<S: Simd>(&mut self, payload: [S::u32s; PAYLOAD], solved: S::mask32s);
}

/// The open nodes of one row.
#[derive(Clone)]
#[repr(align(64))]
struct Stack<const PAYLOAD: usize> {
    /// The free columns, the two masks of attacked columns, and the columns still to try.
    masks: [Field; 4],
    payload: [Field; PAYLOAD],
    len: usize,
}

/// The search, with stacks that it reuses.
pub struct Search<const PAYLOAD: usize> {
    backend: Backend,
    open: Squares,
    stacks: Vec<Stack<PAYLOAD>>,
}

impl<const PAYLOAD: usize> Search<PAYLOAD> {
    pub fn new(backend: Backend, open: Squares) -> Self {
        Self { backend, open, stacks: vec![] }
    }

    /// The most memory that it takes, for roots that leave so many rows.
    pub fn bytes(rows: usize) -> usize {
        rows * size_of::<Stack<PAYLOAD>>()
    }

    /// Visits every solution that starts with one of `roots`, in no particular order.
    /// The roots have one depth and leave at least two rows, where the board has that many.
    pub fn run(
        &mut self,
        roots: &[Prefix],
        visitor: &mut impl Visitor<PAYLOAD>,
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        let Some(first) = roots.first() else { return Ok(()) };
        let rows = &self.open.rows()[first.depth.into()..];
        self.stacks.resize_with(rows.len(), || Stack { masks: [[0; _]; _], payload: [[0; _]; _], len: 0 });
        self.stacks.iter_mut().for_each(|stack| stack.len = 0);
        let mut roots = roots.iter().enumerate().map(|(index, root)| (index, root, root.candidates(&self.open)));
        let stacks = &mut self.stacks[..];
        vectorize!(self.backend, simd => {
            if rows.len() < 2 {
                if !rows.contains(&0) {
                    finish_root(simd, visitor);
                }
                return Ok(());
            }
            // The rows above `top` are finished. Row `top` takes a step with however few nodes it has, and the
            // rows below it wait until they have a full batch.
            let (mut top, mut level) = (0, 0);
            while top + 1 < rows.len() {
                if stacks[level].len >= if level == top { 1 } else { BATCH } {
                    cancel.check()?;
                    let (above, below) = stacks.split_at_mut(level + 1);
                    let (stack, next, allowed) = (&mut above[level], &mut below[0], &rows[level + 1..]);
                    if level + 2 == rows.len() {
                        step::<_, _, true>(simd, stack, next, level, allowed, visitor);
                    } else {
                        step::<_, _, false>(simd, stack, next, level, allowed, visitor);
                    }
                    level += usize::from(next.len >= BATCH);
                } else if level > top {
                    level -= 1;
                } else if top > 0 || !stacks[0].refill(&mut roots, visitor) {
                    (top, level) = (top + 1, top + 1);
                }
            }
            Ok(())
        })
    }
}

/// A board with no row or one row needs no search: its one solution goes straight to the visitor.
#[inline(always)]
fn finish_root<S: Simd, const PAYLOAD: usize>(simd: S, visitor: &mut impl Visitor<PAYLOAD>) {
    let payload = visitor.root(0).map(|value| S::u32s::splat(simd, value));
    visitor.finish::<S>(payload, S::mask32s::from_bitmask(simd, 1));
}

impl<const PAYLOAD: usize> Stack<PAYLOAD> {
    /// Takes the next batch of roots, each with its index and its candidates. False if there is none.
    fn refill<'a>(
        &mut self,
        roots: &mut impl Iterator<Item = (usize, &'a Prefix, u32)>,
        visitor: &impl Visitor<PAYLOAD>,
    ) -> bool {
        for (index, root, candidates) in roots.take(BATCH) {
            let values =
                [root.free, root.rightwards, root.leftwards, candidates].into_iter().chain(visitor.root(index));
            self.masks
                .iter_mut()
                .chain(&mut self.payload)
                .zip(values)
                .for_each(|(field, value)| field[self.len] = value);
            self.len += 1;
        }
        self.len > 0
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> ([S::u32s; 4], [S::u32s; PAYLOAD]) {
        (load(simd, &self.masks, at), load(simd, &self.payload, at))
    }

    /// Writes the chosen lanes at `at`, and returns where they end.
    #[inline(always)]
    fn store<S: Simd>(
        &mut self,
        at: usize,
        masks: [S::u32s; 4],
        payload: [S::u32s; PAYLOAD],
        chosen: S::mask32s,
    ) -> usize {
        let chosen = Chosen::new(chosen);
        pack::<S, _>(&mut self.payload, below::<CAPACITY>(at), payload, chosen);
        at + pack::<S, _>(&mut self.masks, below::<CAPACITY>(at), masks, chosen)
    }
}

#[inline(always)]
fn load<S: Simd, const N: usize>(simd: S, fields: &[Field; N], at: usize) -> [S::u32s; N] {
    let mut values = [S::u32s::splat(simd, 0); N];
    for (value, field) in values.iter_mut().zip(fields) {
        *value = S::u32s::from_slice(simd, &field[below::<CAPACITY>(at)..][..S::u32s::LEN]);
    }
    values
}

/// Gives each of the top nodes its lowest candidate. Children with a square left go to the next row, or to the
/// visitor if that is the `LAST`. Parents with candidates left stay.
#[inline(always)]
fn step<S: Simd, const PAYLOAD: usize, const LAST: bool>(
    simd: S,
    stack: &mut Stack<PAYLOAD>,
    next: &mut Stack<PAYLOAD>,
    level: usize,
    allowed: &[u32],
    visitor: &mut impl Visitor<PAYLOAD>,
) {
    let (start, end) = (stack.len.saturating_sub(BATCH), stack.len);
    let (mut parents, mut children) = (start, next.len);
    // Where fewer than `LOOKAHEAD` rows are left to look at, the last row is tested again.
    let (next_allowed, mut ahead) = (allowed[0], [(S::u32s::splat(simd, 0), 0); LOOKAHEAD]);
    for (nth, row) in ahead.iter_mut().enumerate() {
        let distance = (nth + 1).min(allowed.len() - 1);
        // The distance is at most `LOOKAHEAD`.
        *row = (S::u32s::splat(simd, distance as u32), allowed[distance]);
    }
    let [.., untried] = &mut stack.masks;
    // The lanes past the end get no candidates.
    S::u32s::splat(simd, 0).store_slice(&mut untried[below::<CAPACITY>(end)..][..S::u32s::LEN]);
    for at in (start..end).step_by(S::u32s::LEN) {
        let ([free, rightwards, leftwards, untried], payload) = stack.load(simd, at);
        let rest = untried & (untried - 1);
        let queen = untried ^ rest;
        let (still_free, right, left) = (free ^ queen, (rightwards | queen) << 1, (leftwards | queen) >> 1);
        let candidates = still_free & !(right | left) & next_allowed;
        let mut scarcest = candidates.min(untried);
        if !LAST {
            for (distance, allowed) in ahead {
                scarcest = scarcest.min(still_free & !(right << distance | left >> distance) & allowed);
            }
        }
        let alive = scarcest.simd_ne(0);
        let child_payload = visitor.descend::<S>(payload, level, queen);
        if LAST {
            visitor.finish::<S>(child_payload, alive);
        } else {
            children = next.store::<S>(children, [still_free, right, left, candidates], child_payload, alive);
        }
        parents = stack.store::<S>(parents, [free, rightwards, leftwards, rest], payload, rest.simd_ne(0));
    }
    (stack.len, next.len) = (parents, children);
}
