//! A graphics card to count on. The type is there without the `gpu` feature too, so that callers need no `cfg`.

use crate::run::Outline;
use crate::simd::Backend;
use crate::{Error, Puzzle};
use std::fmt;

/// An open GPU, for [`Counter::gpu`](crate::Counter::gpu). Its clones are the same device, and dropping the last
/// one gives the device's memory back.
///
/// ```no_run
/// use nqueens::{Counter, Gpu, Puzzle};
///
/// let count = Counter::new(Puzzle::new(24)?).gpu(Gpu::open(None)?).run()?;
/// # Ok::<(), nqueens::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu(Device);

#[cfg(feature = "gpu")]
type Device = std::sync::Arc<super::stars::gpu::Card>;

#[cfg(not(feature = "gpu"))]
type Device = std::convert::Infallible;

#[cfg(feature = "gpu")]
impl Gpu {
    /// Opens the device with this index, or else the best one, and checks it on a small count. A software device is
    /// taken only by its index. If there is no such device, the error lists those that there are. Only the cards that
    /// Slurm or a variable such as `CUDA_VISIBLE_DEVICES` gives the process have an index.
    ///
    /// # Errors
    ///
    /// [`Error::Gpu`] if this build has no `gpu` feature, there is no such device, or it fails or counts wrong.
    pub fn open(index: Option<usize>) -> Result<Self, Error> {
        super::stars::gpu::Card::open(index).map(Self::from_card)
    }

    pub(crate) fn from_card(card: super::stars::gpu::Card) -> Self {
        Self(card.into())
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &str {
        &self.0.device.name
    }

    pub(crate) fn outline(&self, puzzle: &Puzzle, backend: Backend) -> Outline {
        super::stars::gpu::outline(puzzle, backend, Device::clone(&self.0))
    }
}

#[cfg(not(feature = "gpu"))]
impl Gpu {
    /// Fails, as this build lacks the `gpu` feature.
    ///
    /// # Errors
    ///
    /// [`Error::Gpu`] if this build has no `gpu` feature, there is no such device, or it fails or counts wrong.
    pub fn open(_index: Option<usize>) -> Result<Self, Error> {
        Err(crate::GpuError::NotBuilt.into())
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &str {
        match self.0 {}
    }

    pub(crate) fn outline(&self, _: &Puzzle, _: Backend) -> Outline {
        match self.0 {}
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
