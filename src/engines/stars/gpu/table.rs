//! The table of classes: one colour's [`Classes`] as the kernels read them.

use super::kernels::grow::BOUNDS;
use crate::engines::cells::lattice::{Lattice, Lines, MAX_SIDE};
use crate::engines::stars::layout::{Classes, NO_QUEEN, Parent};

/// In place of the index of a C: there is none.
const NO_C: u16 = u16::MAX;

/// Numbers for the kernels. There are always far fewer than 2^32, and each is an index into a buffer or smaller.
#[derive(Default)]
pub struct Words(pub Vec<u32>);

impl Words {
    /// Appends some numbers, and returns where they start.
    pub fn put(&mut self, words: impl IntoIterator<Item = usize>) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(words.into_iter().map(|word| word as u32));
        start
    }
}

pub struct ClassTable {
    pub words: Words,
    /// For each level, where its parents start.
    pub parents: Vec<u32>,
    /// For each level but the last, where the first C of each class and column starts.
    pub first_c: Vec<u32>,
    pub endings: u32,
}

impl ClassTable {
    pub fn new(lattice: &Lattice, classes: &Classes) -> Self {
        let (mut words, all_c) = (Words::default(), usize::from(NO_C));
        let bound =
            |parent: &Parent| usize::from(parent.class) * BOUNDS as usize + usize::from(parent.column % NO_QUEEN);
        let parents = classes.levels.iter().map(|level| words.put(level.parents(all_c).0.iter().map(bound))).collect();

        let first_c = classes.levels.array_windows().map(|[old, new]| {
            let (mut first_c, (parents, each)) = (vec![NO_C; old.classes.len() * MAX_SIDE], new.parents(all_c));
            for (nth, parent) in parents.iter().enumerate() {
                first_c[usize::from(parent.class) * MAX_SIDE + usize::from(parent.column)] = new.first_c[nth / each];
            }
            words.put(first_c.into_iter().map(usize::from))
        });
        let first_c = first_c.collect();

        let open_rows =
            |column: usize| (0..lattice.rows.len()).filter(|&row| lattice.allowed(row).contains(column)).collect();
        let columns: Vec<_> = (0..MAX_SIDE).map(|column| (open_rows(column), column)).collect();
        let last_level = classes.levels[classes.depth()].classes.iter().zip(&classes.endings);
        let endings = words.put(last_level.flat_map(|(class, endings)| {
            let free = Lines(classes.columns.0 ^ class.0);
            let mut c_of = [[NO_C; MAX_SIDE]; MAX_SIDE];
            endings.iter().for_each(|it| c_of[usize::from(it.columns[0])][usize::from(it.columns[1])] = it.c);
            let free_columns =
                free.iter().map(|column| columns[column]).map(|(rows, it): (Lines, _)| usize::from(rows.0) << 16 | it);
            free_columns.chain(free.pairs().map(move |[x, y]| (y - x) << 16 | usize::from(c_of[x][y])))
        }));
        Self { words, parents, first_c, endings }
    }
}
