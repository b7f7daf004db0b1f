//! Finding a device, and connecting to it.

use crate::GpuError;
use cubecl::future::block_on;
use cubecl::wgpu::WgpuSetup;
use wgpu::{
    Adapter, Backends, BufferDescriptor, BufferUsages, DeviceDescriptor, DeviceType, ErrorFilter, Features, Instance,
    InstanceDescriptor, MemoryBudgetThresholds, MemoryHints,
};

/// Memory is plentiful if taking it leaves no more than this percentage of the driver's budget in use.
const PLENTY: u8 = 60;

/// The size of the buffers that try that out: the largest that every device allows.
const TRIAL_BUFFER: u64 = 256 << 20;

/// Connects to the device with this index, or else to the best one that is no software.
pub fn connect(index: Option<usize>) -> Result<WgpuSetup, GpuError> {
    connect_within(index, None)
}

/// Whether a device has so many bytes to spare. wgpu does not tell the size of a card, but it can refuse buffers beyond
/// a budget. That budget would stay in force during a count, so this takes a connection of its own.
pub fn has_plenty_of(bytes: u64, index: Option<usize>) -> bool {
    let Ok(WgpuSetup { device, .. }) = connect_within(index, Some(PLENTY)) else { return false };
    // A refused buffer is an error like any other, and by default those panic.
    device.on_uncaptured_error(std::sync::Arc::new(drop));
    let try_buffer = |_| {
        let (scope, usage) = (device.push_error_scope(ErrorFilter::OutOfMemory), BufferUsages::STORAGE);
        let buffer = device.create_buffer(&BufferDescriptor {
            label: None,
            size: TRIAL_BUFFER,
            usage,
            mapped_at_creation: false,
        });
        block_on(scope.pop()).is_none().then_some(buffer)
    };
    let buffers: Option<Vec<_>> = (0..bytes.div_ceil(TRIAL_BUFFER)).map(try_buffer).collect();
    buffers.is_some()
}

fn connect_within(index: Option<usize>, budget: Option<u8>) -> Result<WgpuSetup, GpuError> {
    let instance = Instance::new(InstanceDescriptor {
        backends: Backends::PRIMARY,
        memory_budget_thresholds: MemoryBudgetThresholds { for_resource_creation: budget, for_device_loss: None },
        ..InstanceDescriptor::new_without_display_handle()
    });
    let mut adapters = block_on(instance.enumerate_adapters(Backends::PRIMARY));
    adapters.sort_by_key(|adapter| kind(adapter).0);
    let is_wanted = |adapter: &&Adapter| index.is_some() || adapter.get_info().device_type != DeviceType::Cpu;
    let Some(adapter) = adapters.get(index.unwrap_or(0)).filter(is_wanted).cloned() else {
        let describe = |it: &Adapter| format!("{} ({}, {})", it.get_info().name, kind(it).1, it.get_info().backend);
        return Err(GpuError::NotFound { index, found: adapters.iter().map(describe).collect() });
    };
    // CubeCL takes the adapter's features to be there.
    let required_features = adapter.features() - Features::all_experimental_mask() - Features::MAPPABLE_PRIMARY_BUFFERS;
    let (required_limits, memory_hints) = (adapter.limits(), MemoryHints::MemoryUsage);
    let wishes = DeviceDescriptor { required_features, required_limits, memory_hints, ..DeviceDescriptor::default() };
    let (device, queue) =
        block_on(adapter.request_device(&wishes)).map_err(|error| GpuError::Failed(error.to_string()))?;
    Ok(WgpuSetup { backend: adapter.get_info().backend, instance, adapter, device, queue })
}

/// The place of an adapter's kind among the others, the best first, and its name.
fn kind(adapter: &Adapter) -> (u8, &'static str) {
    match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => (0, "discrete"),
        DeviceType::IntegratedGpu => (1, "integrated"),
        DeviceType::VirtualGpu => (2, "virtual"),
        DeviceType::Other => (3, "other"),
        DeviceType::Cpu => (4, "software"),
    }
}
