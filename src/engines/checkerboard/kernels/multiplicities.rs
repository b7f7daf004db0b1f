//! The multiplicities of a task's cells, laid out like its tables.

use super::table::Counts;
use crate::engines::cells::choices::Choice;
use crate::engines::checkerboard::tasks::{Cells, multiplicity};
use std::ops::Range;

/// Of B and of C, it matters only whether they **tie**: whether they have the rank of A.
pub struct Multiplicities<'a> {
    cells: &'a Cells<'a>,
    /// For each A, how many sets C rank below it.
    below: Vec<usize>,
    /// For each A, how many sets C are kept with the first B.
    kept: Vec<usize>,
    /// By A, by whether B ties and by whether C does, with a lane for each D.
    factors: Vec<[[Counts; 2]; 2]>,
}

impl<'a> Multiplicities<'a> {
    pub fn new(cells: &'a Cells) -> Self {
        let factors = |&a: &Choice| {
            let untied_and_tied = [Choice { rank: a.rank ^ 1, ..a }, a];
            let lane = |b, c, d| cells.d.get(d).map_or(0, |&d| multiplicity(cells.symmetry, [a, b, c, d]));
            untied_and_tied.map(|b| untied_and_tied.map(|c| Counts(std::array::from_fn(|d| lane(b, c, d)))))
        };
        let below = cells.a.iter().map(|a| cells.c.partition_point(|c| c.rank < a.rank)).collect();
        let kept = (0..cells.a.len()).map(|a| cells.kept_c(a, 0)).collect();
        Self { cells, below, kept, factors: cells.a.iter().map(factors).collect() }
    }

    /// What [`Cells::kept_c`] gives, with no search.
    pub fn kept_c(&self, a: usize, b: usize) -> usize {
        if self.cells.keeps(a, self.cells.b[b]) { self.kept[a] } else { 0 }
    }

    /// A table of `len` sets C in two parts, those that rank below A and the others, each with its multiplicities.
    pub fn parts(&self, a: usize, b: usize, len: usize) -> impl Iterator<Item = (Range<usize>, &Counts)> {
        let (below, b_ties) = (self.below[a].min(len), self.cells.b[b].rank == self.cells.a[a].rank);
        let parts = [0..below, below..len].into_iter().zip(&self.factors[a][usize::from(b_ties)]);
        parts.filter(|(part, _)| !part.is_empty())
    }
}
