//! Finding a device, and the settings that suit it.

use super::allotment::Allotment;
use super::device::Settings;
use super::driver;
use super::kernels::THREADS;
use super::program::Sizes;
use super::shaders::Kernel;
use crate::GpuError;
use cubecl::future::block_on;
use std::collections::HashSet;
use wgpu::{Adapter, AdapterInfo, Backends, DeviceType, Features, Instance, InstanceDescriptor};

/// For a card with plenty of memory. These take 4.3 GiB, and are about a tenth faster at n=28 than the next.
const LARGE: Sizes = Sizes { level: 229 << 20, ..AMPLE };

/// For a card with memory of its own. These take 2.25 GiB, which leaves room on a card of 4 GB.
const AMPLE: Sizes = Sizes { level: 96 << 20, bounds: 32 << 20, tally: 64 << 20 };

/// For a card that has little memory free, or that shares the host's. Smaller buffers also make shorter launches.
const MODEST: Sizes = Sizes { level: 12 << 20, bounds: 4 << 20, tally: 8 << 20 };

/// The device with this index, or else the best one that is no software.
pub fn find(index: Option<usize>) -> Result<Adapter, GpuError> {
    // With a second back end, each card would be listed twice.
    let backends = if cfg!(target_vendor = "apple") { Backends::METAL } else { Backends::VULKAN };
    let instance = Instance::new(InstanceDescriptor { backends, ..InstanceDescriptor::new_without_display_handle() });
    let adapters = block_on(instance.enumerate_adapters(backends));
    let all: Vec<_> = adapters.iter().map(Adapter::get_info).collect();
    choose(&all, &Allotment::of_this_process(), index).map(|chosen| adapters[chosen].clone())
}

/// The place among `all` of the device that [`find`] takes.
pub fn choose(all: &[AdapterInfo], allotment: &Allotment, index: Option<usize>) -> Result<usize, GpuError> {
    // A card with two drivers is listed by each.
    let mut addresses = HashSet::new();
    let is_new =
        |card: &&AdapterInfo| card.device_pci_bus_id.is_empty() || addresses.insert(card.device_pci_bus_id.clone());
    let cards: Vec<_> = all.iter().filter(is_new).collect();
    let mut given = allotment.keep_given(&cards)?;
    given.sort_by_key(|card| kind(card).0);
    match given.get(index.unwrap_or(0)).filter(|card| index.is_some() || card.device_type != DeviceType::Cpu) {
        Some(&chosen) => Ok(all.element_offset(chosen).expect("the chosen card is one of all")),
        None => {
            let describe = |card: &&AdapterInfo| format!("{} ({}, {})", card.name, kind(card).1, card.backend);
            Err(GpuError::NotFound { index, found: given.iter().map(describe).collect() })
        }
    }
}

pub fn settings(adapter: &Adapter) -> Settings {
    let info = adapter.get_info();
    // Apple's GPUs have subgroups of 32, although wgpu reports a range for them.
    let is_wide = info.subgroup_min_size >= THREADS || cfg!(all(target_vendor = "apple", target_arch = "aarch64"));
    Settings {
        sizes: sizes(info.device_type, driver::free_memory(adapter)),
        in_step: is_wide && adapter.features().contains(Features::SUBGROUP),
        translate: Kernel::wgsl,
    }
}

/// The sizes to try. The large ones leave a quarter of the `free` bytes for the patterns of the tasks under way.
pub fn sizes(kind: DeviceType, free: Option<u64>) -> Vec<Sizes> {
    let fits = |sizes: &Sizes| kind == DeviceType::DiscreteGpu && Some(sizes.bytes() / 3 * 4) <= free;
    let modest = (kind != DeviceType::Cpu).then_some(MODEST);
    [LARGE, AMPLE].into_iter().filter(fits).chain(modest).chain([Sizes::LEAST]).collect()
}

/// The place of a device's kind among the others, the best first, and its name.
fn kind(card: &AdapterInfo) -> (u8, &'static str) {
    match card.device_type {
        DeviceType::DiscreteGpu => (0, "discrete"),
        DeviceType::IntegratedGpu => (1, "integrated"),
        DeviceType::VirtualGpu => (2, "virtual"),
        DeviceType::Other => (3, "other"),
        DeviceType::Cpu => (4, "software"),
    }
}
