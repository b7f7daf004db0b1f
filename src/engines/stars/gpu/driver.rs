//! The two calls for which wgpu demands `unsafe`.

#![allow(unsafe_code)]

use wgpu::{Adapter, Device, ShaderModule, ShaderModuleDescriptor, ShaderRuntimeChecks, ShaderSource};

/// Compiles one of the kernels, without bounds checks. They stay inside their buffers because:
/// - `grow` writes placements only to room that it has reserved within the level, and bounds only of such room;
/// - a [`Program`](super::program::Program) cuts its batches and its tiles to the [`Sizes`](super::program::Sizes);
/// - a launch has just the classes that are needed, and the parents of those classes are needed too;
/// - all else is read at offsets that [`Words::put`](super::table::Words::put) returned.
///
/// The tests run the kernels with a check on every index.
pub fn compile_kernel(device: &Device, wgsl: String) -> ShaderModule {
    let shader = ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(wgsl.into()) };
    // SAFETY: the kernels stay in bounds, as above. Their loops end with their lists.
    unsafe { device.create_shader_module_trusted(shader, ShaderRuntimeChecks::unchecked()) }
}

/// The bytes that the card's own memory has free, or its whole size if the driver keeps no budget. An
/// allocation that succeeds shows nothing, as most drivers page to the host's memory.
#[cfg(not(target_vendor = "apple"))]
pub fn free_memory(adapter: &Adapter) -> Option<u64> {
    use ash::vk;
    // SAFETY: the handle is only read, while `adapter` keeps it alive.
    let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let (instance, capabilities) = (vulkan.shared_instance(), vulkan.physical_device_capabilities());
    if instance.instance_api_version().min(capabilities.properties().api_version) < vk::API_VERSION_1_1 {
        return None;
    }
    let has_budget = capabilities.supports_extension(ash::ext::memory_budget::NAME);
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceMemoryProperties2::default();
    if has_budget {
        properties = properties.push_next(&mut budget);
    }
    // SAFETY: Vulkan 1.1 has this function, and the card has the extension of any structure in the chain.
    unsafe {
        instance.raw_instance().get_physical_device_memory_properties2(vulkan.raw_physical_device(), &mut properties);
    }
    let memory = properties.memory_properties;
    let own_heaps = memory.memory_heaps_as_slice().iter().enumerate();
    let own_heaps = own_heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let (index, heap) = own_heaps.max_by_key(|(_, heap)| heap.size)?;
    Some(if has_budget { budget.heap_budget[index].saturating_sub(budget.heap_usage[index]) } else { heap.size })
}

/// Metal does not tell.
#[cfg(target_vendor = "apple")]
pub fn free_memory(_: &Adapter) -> Option<u64> {
    None
}
