//! Reading the placements of a class.
//!
//! A placement is two masks, of the rising and of the falling diagonals that its queens take. Each class of the level
//! before has written a **piece** for each column, and 17 bounds that say where those 16 start and end. A class's list
//! is one piece from each of its parents:
//!
//! ```text
//! written by {1}:  | … | column 4: p q r | column 5: … |
//! written by {4}:  | column 0: … | column 1: s t | … |
//! read by {1,4}:   s t p q r
//! ```

use super::threads::{Exchange, Team};
use cubecl::prelude::*;

/// A value for each kind of diagonal, such as the masks of a placement. A device loads both at once.
pub type Masks = Vector<u32, Const<2>>;
pub const RISING: usize = 0;
pub const FALLING: usize = 1;

#[cube]
pub fn masks(rising: u32, falling: u32) -> Masks {
    let mut both = Masks::new(rising);
    both.insert(FALLING, falling);
    both
}

arguments! {
    /// Where a launch finds its classes and their placements.
    pub struct OldLevel {
        /// In the table of classes: where the parents start. A parent is the index of a bound.
        pub parents: u32,
        pub parents_per_class: u32,
        /// The first bound of the level before, and how many bounds that level has for each root of each node.
        pub first_bound: u32,
        pub bounds_per_root: u32,
        pub roots: u32,
        /// How many sets C the task has.
        pub sets_c: u32,
        /// Where this colour's stretch of the status starts.
        pub status: u32,
    }
}

/// Where a piece lies in its level.
#[derive(CubeType, CubeTypeMut)]
pub struct Piece {
    start: u32,
    end: u32,
}

/// The index of the bound where this thread's piece starts, for the first root of the `old_node`.
#[cube]
pub fn first_bound(classes: &[u32], source: &OldLevel, old_node: u32) -> u32 {
    let mut bound = source.first_bound + old_node * source.roots * source.bounds_per_root;
    if UNIT_POS < source.parents_per_class {
        bound += classes[(source.parents + CUBE_POS_X * source.parents_per_class + UNIT_POS) as usize];
    }
    bound
}

/// This thread's piece for one root. It is empty if there is no such parent or root.
#[cube]
pub fn piece_of(bounds: &[u32], source: &OldLevel, first_bound: u32, root: u32) -> Piece {
    let mut start = 0u32;
    let mut end = 0u32;
    if (UNIT_POS < source.parents_per_class) & (root < source.roots) {
        let at = (first_bound + root * source.bounds_per_root) as usize;
        start = bounds[at];
        end = bounds[at + 1];
    }
    Piece { start, end }
}

/// A piece as a part of its list: where it ends in the list, and how much further on it lies in the level.
type Joined = Vector<u32, Const<2>>;
const END: usize = 0;
const OFFSET: usize = 1;

/// Reads the list of one class and root, from front to back.
#[derive(CubeType)]
pub struct ListReader {
    pieces: Shared<[Joined]>,
    /// The index of the piece that this thread has come to. It is an array so that CubeCL can change it in place.
    cursor: Array<u32>,
}

#[cube]
impl ListReader {
    pub fn new(#[comptime] team: Team) -> ListReader {
        ListReader { pieces: Shared::<[Joined]>::new_slice(comptime!(team.threads)), cursor: Array::<u32>::new(1usize) }
    }

    /// Strings the threads' pieces together, and returns the length of the list.
    pub fn join(&mut self, piece: &Piece, exchange: &mut Exchange) -> u32 {
        let end = exchange.running_sum(piece.end - piece.start);
        let mut joined = Joined::new(end);
        joined.insert(OFFSET, piece.end - end);
        sync_cube();
        self.pieces[UNIT_POS as usize] = joined;
        sync_cube();
        self.pieces[15].extract(END)
    }

    pub fn rewind(&mut self) {
        self.cursor[0] = 0u32;
    }

    /// The placement `at` this place of the list, or past its end a dead one, which takes every diagonal.
    pub fn load(&mut self, level: &[Masks], at: u32, len: u32) -> Masks {
        let mut placement = Masks::new(u32::MAX);
        if at < len {
            while at >= self.pieces[self.cursor[0] as usize].extract(END) {
                self.cursor[0] += 1;
            }
            placement = level[(at + self.pieces[self.cursor[0] as usize].extract(OFFSET)) as usize];
        }
        placement
    }
}
