//! How large a batch can be. That depends on how its patterns multiply, which is learnt from the batches that run.

use super::outcome::Fill;

/// The tasks of a phase differ by about this factor in what their levels take.
const HEADROOM: f64 = 1.3;

/// The most room that a level takes for each pattern and star of a batch, for one colour of one phase.
#[derive(Clone, Copy)]
pub struct Growth {
    factor: f64,
    is_measured: bool,
}

impl Growth {
    /// Starts from the mean that the model gives, which wide sets of rows exceed.
    pub fn expecting(mean: f64) -> Self {
        Self { factor: 2.0 * mean, is_measured: false }
    }

    /// The most patterns times stars for a level of this size. 0 if not even one fits.
    pub fn most_in_batch(self, level: usize) -> usize {
        (level as f64 / self.factor) as usize
    }

    /// Learns from a task whose largest `batch` had so many patterns times stars, of the `most` that it could.
    pub fn learn(&mut self, fill: Fill, batch: usize, most: usize, level: usize) {
        let measured = (HEADROOM * fill.needed as f64 / batch.max(1) as f64).max(1.0);
        if fill.has_overflowed {
            // The levels after an overflow are short, so the need may be higher still. Batches shrink by a
            // third at least.
            let shrunk = 1.5 * level as f64 / batch.max(1) as f64;
            *self = Self { factor: self.factor.max(measured).max(shrunk), is_measured: true };
        } else if 2 * batch > most {
            // A small batch fills the parts of a level unevenly, and says little about a large one.
            *self =
                Self { factor: if self.is_measured { self.factor.max(measured) } else { measured }, is_measured: true };
        }
    }
}
