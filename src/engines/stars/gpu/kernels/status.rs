//! The status: the words in which the kernels report to the host.
//!
//! ```text
//! | workgroups that ended | light colour | crowded colour | digits of the subtotal |
//!                         | overflowed | fullest | … | two sets of counters |
//! ```
//!
//! All but the first part is cleared for each task.

use cubecl::prelude::*;

/// A sum that all workgroups add to is kept in so many places, as a single place would be too slow.
pub const PLACES: u32 = 2048;

/// A level is cut into so many parts for the same reason. Each part has a counter of the room that is used.
pub const PARTS: u32 = 32;

/// Where the stretch of each colour starts.
pub const LIGHT: u32 = PLACES;
pub const CROWDED: u32 = LIGHT + WORDS_PER_COLOUR;
pub const WORDS_PER_COLOUR: u32 = FIRST_COUNTER + 2 * PARTS * COUNTER_SPACING;

/// In a colour's stretch: a word that is set if anything overflowed.
pub const OVERFLOWED: u32 = 0;

/// In a colour's stretch: the fullest that any part of a level got.
pub const FULLEST: u32 = 1;

/// In a colour's stretch: the counters, which lie a few words apart so that they do not wait for each other.
pub const FIRST_COUNTER: u32 = 32;
pub const COUNTER_SPACING: u32 = 8;

/// Each place of the subtotal has three digits of 32 bits. The lowest digits of all places come first.
pub const FIRST_DIGIT: u32 = CROWDED + WORDS_PER_COLOUR;

pub const WORDS: usize = (FIRST_DIGIT + 3 * PLACES) as usize;

/// The last step of every kernel. Metal reports a launch that failed as complete, so the host counts the workgroups.
#[cube]
pub fn report_end(status: &mut [Atomic<u32>]) {
    if UNIT_POS == 0 {
        status[(CUBE_POS as u32 % PLACES) as usize].fetch_add(1);
    }
}
