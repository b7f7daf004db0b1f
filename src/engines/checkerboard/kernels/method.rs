//! Which kernel counts a colour, and with how long a key. Both rules are measured; neither changes a result.

use crate::engines::cells::colour::Shade;
use crate::engines::cells::phase::Phase;

/// The most pairs of rows in a query, after its key.
pub const MAX_LOADS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Dense,
    Sparse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    pub kernel: Kernel,
    /// The queens in a key.
    pub depth: usize,
}

impl Method {
    /// For white and for black.
    pub fn choose(phase: &Phase) -> [Self; 2] {
        // With more than three fifths of the queens on one colour, its cells hold about one pair or fewer.
        let is_sparse = |shade| 5 * phase.queens_of(shade) > 3 * phase.size;
        Self::on_kernels(phase, |shade| if is_sparse(shade) { Kernel::Sparse } else { Kernel::Dense })
    }

    pub fn on_kernels(phase: &Phase, kernel: impl Fn(Shade) -> Kernel) -> [Self; 2] {
        Shade::BOTH.map(|shade| {
            // A key saves work until its queries are too few to pay for their lookup table.
            let (queens, longest_useful) = (phase.queens[shade as usize].in_query, (phase.size / 4).saturating_sub(2));
            Self::new(kernel(shade), queens, queens.saturating_sub(4).min(longest_useful))
        })
    }

    /// For queries of so many `queens`. The key is longer than `depth` if the kernel could not take the other rows.
    pub fn new(kernel: Kernel, queens: usize, depth: usize) -> Self {
        let most_loads = if kernel == Kernel::Dense { 2 } else { MAX_LOADS };
        Self { kernel, depth: depth.max(queens.saturating_sub(2 * most_loads)) }
    }

    /// The slots in a query of so many queens.
    pub fn loads(self, queens: usize) -> usize {
        (queens - self.depth).div_ceil(2)
    }
}
