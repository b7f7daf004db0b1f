//! A card: an open device, and the variants of the kernels that it has passed a trial with.

use super::adapters;
use super::device::{Device, Settings};
use super::launch::FEW_LISTS;
use super::trial;
use crate::engines::stars::layout::ByRole;
use crate::run::lock;
use crate::{Cancel, Error, GpuError};
use std::collections::BTreeSet;
use std::sync::Mutex;
use wgpu::Adapter;

/// The free columns in the trials that open a card. Few of them make `finish` quick to compile.
const FIRST_TRIAL: ByRole<usize> = ByRole { light: 3, crowded: 3 };

pub struct Card {
    pub device: Device,
    /// The free columns of each trial of `finish` that the device has passed.
    pub passed: Mutex<BTreeSet<ByRole<usize>>>,
}

impl Card {
    pub fn open(index: Option<usize>) -> Result<Self, Error> {
        let adapter = adapters::find(index)?;
        Self::open_with(&adapter, &adapters::settings(&adapter))
    }

    pub fn open_with(adapter: &Adapter, settings: &Settings) -> Result<Self, Error> {
        let open = |settings| {
            let device = Device::new(adapter, settings)?;
            // These give every level the one variant of `grow`, and then the other.
            for few_lists in [0, u32::MAX] {
                trial::run(&device, FIRST_TRIAL, few_lists, &Cancel::new())?;
            }
            Ok(Self { device, passed: Mutex::new([FIRST_TRIAL].into()) })
        };
        match open(settings) {
            // The kernels stop if a driver spreads their threads over its subgroups in another way than they expect.
            Err(Error::Gpu(GpuError::Failed(_))) if settings.in_step => {
                open(&Settings { in_step: false, ..settings.clone() })
            }
            opened => opened,
        }
    }

    /// Runs the trial of `finish` for so many `free` columns, unless the device has passed it.
    pub fn try_finishing(&self, free: ByRole<usize>, cancel: &Cancel) -> Result<(), Error> {
        let mut passed = lock(&self.passed);
        if !passed.contains(&free) {
            trial::run(&self.device, free, FEW_LISTS, cancel)?;
            passed.insert(free);
        }
        Ok(())
    }
}
