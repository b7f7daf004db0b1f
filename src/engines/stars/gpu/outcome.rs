//! What came of a program: the [status](super::kernels::status), as the host reads it.

use super::kernels::status::{CROWDED, FIRST_DIGIT, FULLEST, LIGHT, OVERFLOWED, PARTS, PLACES, WORDS_PER_COLOUR};
use crate::engines::stars::layout::ByRole;
use std::num::Wrapping;

pub struct Readback {
    /// `None` if anything has overflowed.
    pub subtotal: Option<u128>,
    pub fills: ByRole<Fill>,
    /// The workgroups that ran to their end, in this program and in all before it.
    pub ended: Wrapping<u32>,
}

/// How full the levels of one colour got.
#[derive(Clone, Copy, Debug)]
pub struct Fill {
    pub has_overflowed: bool,
    /// How large a level has to be for the fullest of its parts.
    pub needed: usize,
}

impl Readback {
    pub fn of(status: &[u32]) -> Self {
        let fill = |start: u32| {
            let stretch = &status[start as usize..][..WORDS_PER_COLOUR as usize];
            // The counters of the last level have not been cleared, and so are not yet in the fullest.
            let fullest = stretch[FULLEST as usize..].iter().copied().max().unwrap_or(0);
            Fill { has_overflowed: stretch[OVERFLOWED as usize] != 0, needed: fullest as usize * PARTS as usize }
        };
        let fills = ByRole { light: fill(LIGHT), crowded: fill(CROWDED) };
        let digits = status[FIRST_DIGIT as usize..].chunks(PLACES as usize);
        let digit_sums = digits.map(|places| places.iter().copied().map(u128::from).sum::<u128>());
        let subtotal = digit_sums.zip(0..).map(|(sum, digit)| sum << (32 * digit)).sum();
        Self {
            subtotal: (!fills.light.has_overflowed && !fills.crowded.has_overflowed).then_some(subtotal),
            fills,
            ended: status[..PLACES as usize].iter().copied().map(Wrapping).sum(),
        }
    }
}
