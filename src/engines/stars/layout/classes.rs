//! Classes: the sets of columns that the queens of a key can take.
//!
//! Placements are filed by class, since the class and the columns of the last two queens tell the C that they
//! count for.

use crate::engines::cells::lattice::{Lines, MAX_SIDE};

/// In place of a column: the step that adds no queen.
pub const NO_QUEEN: u8 = MAX_SIDE as u8;

/// One way to reach a class: a class with one column less, and that column.
#[derive(Clone, Copy)]
pub struct Parent {
    pub class: u16,
    pub column: u8,
}

/// One way to complete a class: two more columns, the left one first, and the index of the C that they make.
#[derive(Clone, Copy)]
pub struct Ending {
    pub columns: [u8; 2],
    pub c: u16,
}

/// The classes of one size, in order of the first C that each leads to.
pub struct LevelClasses {
    pub classes: Vec<Lines>,
    pub first_c: Vec<u16>,
    /// The same number for each class.
    parents: Vec<Parent>,
}

pub struct Classes {
    /// From no columns to as many as a key has.
    pub levels: Vec<LevelClasses>,
    /// For each class of the last level, in order of C.
    pub endings: Vec<Vec<Ending>>,
    /// The columns that any C has.
    #[cfg(feature = "gpu")]
    pub columns: Lines,
}

impl Classes {
    /// `sets_c` are the columns that the query lattice takes with each C. They are equally many, and at least two.
    pub fn new(sets_c: &[Lines]) -> Self {
        // For a C, its index. For a class, first the lowest index of a C that contains it, and later its own index.
        // There are at most 12,870 sets of one size.
        let mut index = vec![u16::MAX; 1 << MAX_SIDE];
        sets_c.iter().zip(0..).for_each(|(set, c)| index[usize::from(set.0)] = c);

        let (mut larger, mut levels) = (sets_c.to_vec(), vec![]);
        for _ in 0..sets_c[0].len() {
            let (mut classes, mut first_c) = (vec![], vec![]);
            for (set, class) in larger.iter().flat_map(|&set| set.iter().map(move |it| (set, set.without(it)))) {
                if index[usize::from(class.0)] == u16::MAX {
                    index[usize::from(class.0)] = index[usize::from(set.0)];
                    classes.push(class);
                    first_c.push(index[usize::from(set.0)]);
                }
            }
            larger.clone_from(&classes);
            levels.push(LevelClasses { classes, first_c, parents: vec![] });
        }
        levels.reverse();
        levels.pop();

        for level in &mut levels {
            level.classes.iter().zip(0..).for_each(|(class, own)| index[usize::from(class.0)] = own);
            let parent = |class, column| Parent {
                class: index[usize::from(Lines::without(class, column).0)],
                column: column as u8,
            };
            level.parents.extend(level.classes.iter().flat_map(|&class| class.iter().map(move |it| parent(class, it))));
        }
        levels[0].parents.push(Parent { class: 0, column: NO_QUEEN });

        let mut endings = vec![vec![]; levels[levels.len() - 1].classes.len()];
        for (&set, c) in sets_c.iter().zip(0..) {
            for [left, right] in set.pairs() {
                let class = index[usize::from(set.without(left).without(right).0)];
                endings[usize::from(class)].push(Ending { columns: [left as u8, right as u8], c });
            }
        }
        Self {
            levels,
            endings,
            #[cfg(feature = "gpu")]
            columns: sets_c.iter().flat_map(|set| set.iter()).collect(),
        }
    }

    /// The queens in a key.
    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    /// How many columns a class of the last level leaves for its endings.
    #[cfg(feature = "gpu")]
    pub fn free_columns(&self) -> usize {
        self.columns.len() - self.depth()
    }
}

impl LevelClasses {
    /// How many classes lead to one of the first `sets_c` sets C.
    pub fn needed(&self, sets_c: usize) -> usize {
        self.first_c.partition_point(|&c| usize::from(c) < sets_c)
    }

    /// The parents of the classes that are [`Self::needed`], and how many each has.
    pub fn parents(&self, sets_c: usize) -> (&[Parent], usize) {
        let each = self.parents.len() / self.classes.len();
        (&self.parents[..each * self.needed(sets_c)], each)
    }
}
