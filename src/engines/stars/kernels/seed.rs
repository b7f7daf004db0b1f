//! One seed through some stars: growing their keys, and finishing each.

use super::finish::{Columns, Endings, Finisher, Lanes};
use super::grow::{Lists, MOST_IN_CLASS, RowSquares, Steps};
use super::tally::Tally;
use crate::engines::cells::placements::Placement;
use crate::engines::stars::layout::{Side, Star};
use crate::run::{Cancel, Cancelled};
use crate::simd::{Backend, vectorize};
use std::sync::Arc;

/// One colour of a task, with what the kernels look up.
pub struct Prepared<'a> {
    pub side: &'a Side<'a>,
    lookups: Arc<Lookups>,
}

/// What the kernels look up for one colour. Making this takes longer than a small task does, so the next task may share it.
pub struct Lookups {
    /// The phase, and the number of sets C.
    made_for: [usize; 2],
    columns: Columns,
    /// Each row of the query lattice, and last one with no queen.
    rows: Vec<RowSquares>,
    /// The endings that make one of the task's sets C.
    endings: Endings,
}

impl<'a> Prepared<'a> {
    /// `last` has the lookups of the same role in the last task, and gets those of this one.
    pub fn new(side: &'a Side, last: &mut Option<Arc<Lookups>>) -> Self {
        last.take_if(|lookups| lookups.made_for != [side.cells.phase, side.cells.c.len()]);
        Self { side, lookups: Arc::clone(last.get_or_insert_with(|| Arc::new(Lookups::new(side)))) }
    }
}

impl Lookups {
    fn new(side: &Side) -> Self {
        let (lattice, sets_c) = (&side.colour.queries, side.cells.c.len());
        let mut endings = Endings::default();
        for all in &side.classes.endings {
            endings.add_class(&all[..all.partition_point(|ending| usize::from(ending.c) < sets_c)]);
        }
        let rows = (0..lattice.rows.len()).map(Some).chain([None]).map(|row| RowSquares::new(lattice, row)).collect();
        Self { made_for: [side.cells.phase, sets_c], columns: Columns::new(lattice), rows, endings }
    }
}

/// The buffers for counting seeds.
pub struct Grower {
    backend: Backend,
    /// The most placements in a level.
    room: usize,
    /// The patterns, and the levels that grew from them for the rows in `key`.
    levels: Vec<Lists>,
    key: Vec<usize>,
    /// A level for all rows of a key is not stored: its classes are finished a few at a time, from here.
    last_level: Lists,
    steps: Box<Steps>,
    finisher: Box<Finisher>,
    tally: Tally,
}

/// Why the kernels gave up.
pub enum Stop {
    Cancelled,
    /// A level would take more memory than it may.
    Overflow,
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// Takes the index of a star in its tile, one of its lanes, and that lane's count for each C. The counts may come
/// in several parts, which add up.
pub type TakeCounts<'a> = dyn FnMut(usize, usize, &[u32]) + 'a;

impl Grower {
    pub fn new(backend: Backend, room: usize, sets_c: usize) -> Self {
        Self {
            backend,
            room,
            levels: vec![],
            key: vec![],
            last_level: Lists::new(),
            steps: Steps::new(),
            finisher: Finisher::new(),
            tally: Tally::new(sets_c),
        }
    }

    /// Must come before the seeds of a colour are counted, and again after those of another colour.
    pub fn start_colour(&mut self, prepared: &Prepared) {
        self.levels.resize_with(self.levels.len().max(prepared.side.classes.levels.len()), Lists::new);
        self.finisher.start_colour(&prepared.lookups.columns);
    }

    /// Counts at most [`MOST_IN_CLASS`] patterns with the `stars` from the index `first` on. If a level overflows, it
    /// goes on from that star with half of the patterns at a time.
    pub fn count(
        &mut self,
        prepared: &Prepared,
        (stars, first): (&[(&Star, Lanes)], usize),
        patterns: &[Placement],
        cancel: &Cancel,
        take: &mut TakeCounts,
    ) -> Result<(), Stop> {
        vectorize!(self.backend, simd => self.levels[0].plant(simd, patterns));
        self.key.clear();
        for (index, (star, lanes)) in stars.iter().enumerate().skip(first) {
            cancel.check()?;
            if let Err(overflow) = self.grow(prepared, star) {
                if patterns.len() == 1 {
                    return Err(overflow);
                }
                let mut halves = patterns.chunks(patterns.len().div_ceil(2));
                return halves.try_for_each(|half| self.count(prepared, (stars, index), half, cancel, take));
            }
            self.finish(prepared, star, lanes);
            let (tally, sets_c) = (&mut self.tally, prepared.side.cells.c.len());
            vectorize!(self.backend, simd => tally.move_to_table(simd, sets_c, lanes.is_doubled));
            (0..star.lanes.len()).for_each(|lane| take(index, lane, tally.table(lane, sets_c)));
        }
        Ok(())
    }

    /// Makes the levels for all rows of the key but the last, beyond those that the star before it shared.
    #[inline(never)]
    fn grow(&mut self, prepared: &Prepared, star: &Star) -> Result<(), Stop> {
        let (Side { classes, cells, .. }, stored_rows) = (prepared.side, &star.key[..star.key.len().saturating_sub(1)]);
        self.key.truncate(self.key.iter().zip(stored_rows).take_while(|(old, new)| old == new).count());
        for &row in &stored_rows[self.key.len()..] {
            let depth = self.key.len() + 1;
            let (old, new) = self.levels.split_at_mut(depth);
            let (old, new, steps) = (&old[depth - 1], &mut new[0], &mut self.steps);
            let (parents, each) = classes.levels[depth].parents(cells.c.len());
            new.clear();
            vectorize!(self.backend, simd => {
                for parents in parents.chunks(each * Steps::classes_at_once(old, each)) {
                    new.grow(simd, old, &prepared.lookups.rows[row], parents, each, steps);
                    if new.len > self.room || new.longest > MOST_IN_CLASS {
                        return Err(Stop::Overflow);
                    }
                }
                Ok(())
            })?;
            self.key.push(row);
        }
        Ok(())
    }

    #[inline(never)]
    fn finish(&mut self, prepared: &Prepared, star: &Star, lanes: &Lanes) {
        let (Side { classes, cells, .. }, old) = (prepared.side, &self.levels[self.key.len()]);
        let row = &prepared.lookups.rows[star.key.last().copied().unwrap_or(prepared.lookups.rows.len() - 1)];
        let (parents, each) = classes.levels[classes.depth()].parents(cells.c.len());
        let Self { last_level, steps, finisher, tally, .. } = self;
        finisher.start_star(lanes);
        let at_once = Steps::classes_at_once(old, each);
        for (batch, parents) in parents.chunks(each * at_once).enumerate() {
            last_level.clear();
            vectorize!(self.backend, simd => last_level.grow(simd, old, row, parents, each, steps));
            vectorize!(self.backend, simd => for (span, class) in last_level.spans(simd).zip(batch * at_once..) {
                finisher.finish(simd, &last_level.masks, span, prepared.lookups.endings.of(class), tally);
            });
        }
    }
}
