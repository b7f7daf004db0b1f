//! Which kernel counts a colour, and with how long a key. Both rules are measured; neither changes a result.

use super::lookup::MAX_LOADS;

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
    /// For a colour with `queens` in all, of which `query_queens` stand on its query lattice.
    pub fn choose(size: usize, queens: usize, query_queens: usize) -> Self {
        // With more than three fifths of the queens on one colour, its cells hold about one pair or fewer.
        let kernel = if 5 * queens > 3 * size { Kernel::Sparse } else { Kernel::Dense };
        // A key saves work until its queries are too few to pay for their lookup table.
        let longest_useful = (size / 4).saturating_sub(2);
        let depth = query_queens.saturating_sub(4).min(longest_useful).max(query_queens.saturating_sub(2 * MAX_LOADS));
        Self { kernel, depth }
    }
}
