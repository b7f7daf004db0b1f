//! The tasks of `backtrack`: a prefix each. **Frozen** as checkpoint format 1, every constant and rounding included.

use super::prefix::{Prefix, sample_nodes};
use crate::Puzzle;
use crate::puzzle::Squares;
use crate::run::{Cancelled, Task, TaskList, Visit};
use std::sync::OnceLock;

const WEIGHT_PER_NODE: f64 = 0.35;

/// The prefix of a task.
#[derive(Clone, Copy)]
pub struct TaskPrefix {
    pub prefix: Prefix,
    /// How many prefixes it stands for: 2 if its mirror image is left out.
    pub multiplicity: u8,
}

impl TaskPrefix {
    pub fn task(&self, estimate: f64) -> Task {
        let name = self.prefix.columns().iter().fold(0u64, |name, &column| name.rotate_left(5) ^ u64::from(column));
        Task::weighing(estimate, 0, name)
    }
}

pub struct Tasks {
    /// The open squares, turned so that the search starts from the top.
    pub open: Squares,
    /// The weight of all tasks together.
    weight: f64,
    roots: OnceLock<Vec<TaskPrefix>>,
}

impl Tasks {
    pub fn new(puzzle: &Puzzle) -> Self {
        let open = puzzle.open_squares();
        if puzzle.is_plain() {
            return Self::from_the_top(open);
        }
        // Constraints prune best where the search meets them early, so it starts from the lightest side.
        let others = [open.upside_down(), open.transposed(), open.transposed().upside_down()].map(Self::from_the_top);
        let lighter = |best: Self, other: Self| if other.weight < best.weight { other } else { best };
        others.into_iter().fold(Self::from_the_top(open), lighter)
    }

    fn from_the_top(open: Squares) -> Self {
        let nodes = sample_nodes(&open, if open.size() <= 12 { 8 } else { 256 }, |_| true);
        let weight = nodes * WEIGHT_PER_NODE / if open.is_own_mirror_image() { 2.0 } else { 1.0 };
        Self { open, weight, roots: OnceLock::new() }
    }

    /// The root of each task.
    pub fn roots(&self) -> &[TaskPrefix] {
        let size = self.open.size();
        let enough = match size {
            ..=10 => 2,
            11..=14 => 20,
            15..=18 => 500,
            _ => 15_000,
        };
        self.roots.get_or_init(|| split(&self.open, enough, size.saturating_sub(2)))
    }

    /// The product of the squares that a prefix leaves in each row, which its search roughly grows with.
    fn room_below(&self, prefix: &Prefix) -> f64 {
        prefix.squares_below(&self.open).map(|squares| f64::from(squares.count_ones())).product()
    }
}

impl TaskList for Tasks {
    fn most_tasks(&self) -> usize {
        self.roots().len()
    }

    fn for_each(&self, visit: &mut Visit) -> Result<(), Cancelled> {
        let rooms: Vec<_> = self.roots().iter().map(|root| self.room_below(&root.prefix)).collect();
        let weight_per_room = self.weight / rooms.iter().sum::<f64>().max(1.0);
        self.roots().iter().zip(rooms).try_for_each(|(root, room)| visit(root.task(room * weight_per_room)))
    }
}

/// Lengthens the prefixes a row at a time, until there are `enough` or they have `most_rows`.
pub fn split(open: &Squares, enough: usize, most_rows: usize) -> Vec<TaskPrefix> {
    let (size, halve) = (open.size(), open.is_own_mirror_image());
    let root =
        |prefix: Prefix| TaskPrefix { prefix, multiplicity: if halve { prefix.mirror_multiplicity(size) } else { 1 } };
    let mut roots = vec![root(Prefix::empty(size))];
    for _ in 0..most_rows {
        if roots.len() >= enough {
            break;
        }
        let longer = roots.iter().flat_map(|shorter| shorter.prefix.children(open)).map(root);
        roots = longer.filter(|root| root.multiplicity > 0).collect();
    }
    roots
}
