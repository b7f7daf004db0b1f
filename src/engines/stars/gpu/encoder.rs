//! Writing launches down as wgpu's commands, and compiling each kernel when it is first launched.

use super::driver;
use super::launch::Launch;
use super::shaders::Kernel;
use std::collections::HashMap;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{
    BindGroupDescriptor, BindGroupEntry, BindGroupLayoutDescriptor, BindGroupLayoutEntry, BindingResource, BindingType,
    Buffer, BufferBindingType, BufferUsages, CommandEncoder, ComputePipeline, ComputePipelineDescriptor, Device,
    PipelineCompilationOptions, PipelineLayoutDescriptor, ShaderStages,
};

/// The room for the arguments of one launch. Every device can bind a buffer from a multiple of this many bytes.
const ARGUMENT_BYTES: usize = 256;

/// Gives the shader of a kernel. The tests plant faults and checks here.
pub type Translate = fn(Kernel) -> String;

pub struct Encoder {
    translate: Translate,
    pipelines: HashMap<Kernel, ComputePipeline>,
}

impl Encoder {
    pub fn new(translate: Translate) -> Self {
        Self { translate, pipelines: HashMap::new() }
    }

    pub fn encode(&mut self, device: &Device, launches: &[Launch], commands: &mut CommandEncoder) {
        let padded = |launch: &Launch| {
            launch.arguments.clone().into_iter().chain(std::iter::repeat(0)).take(ARGUMENT_BYTES / size_of::<u32>())
        };
        let arguments = upload(device, &launches.iter().flat_map(padded).collect::<Vec<_>>());
        let mut pass = commands.begin_compute_pass(&Default::default());
        for (launch, start) in launches.iter().zip((0..).step_by(ARGUMENT_BYTES)) {
            let compile = || pipeline(device, (self.translate)(launch.kernel), launch.buffers.len() as u32);
            let pipeline = self.pipelines.entry(launch.kernel).or_insert_with(compile);
            let own_arguments = arguments.slice(start..start + ARGUMENT_BYTES as u64);
            let slices = launch.buffers.iter().map(|buffer| buffer.slice(..)).chain([own_arguments]);
            let resources = slices.filter_map(|slice| BindingResource::try_from(slice).ok());
            let entries =
                &resources.zip(0..).map(|(resource, binding)| BindGroupEntry { binding, resource }).collect::<Vec<_>>();
            let layout = &pipeline.get_bind_group_layout(0);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries }),
                &[],
            );
            let [x, y, z] = launch.workgroups;
            pass.dispatch_workgroups(x, y, z);
        }
    }
}

/// A buffer that is bound cannot be empty, so it has at least one placement, of zeros.
pub fn upload(device: &Device, words: &[u32]) -> Buffer {
    let contents = bytemuck::cast_slice(if words.is_empty() { &[0; 2] } else { words });
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::STORAGE })
}

/// The layout is spelled out, as wgpu's own would leave out the buffers that a variant does not use.
fn pipeline(device: &Device, wgsl: String, buffers: u32) -> ComputePipeline {
    let entry = |binding| {
        let ty = BufferBindingType::Storage { read_only: binding == buffers };
        let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        BindGroupLayoutEntry { binding, visibility: ShaderStages::COMPUTE, ty, count: None }
    };
    let entries = &(0..=buffers).map(entry).collect::<Vec<_>>();
    let bindings = device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
    let layout = PipelineLayoutDescriptor { bind_group_layouts: &[Some(&bindings)], ..Default::default() };
    device.create_compute_pipeline(&ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        module: &driver::compile_kernel(device, wgsl),
        entry_point: None,
        // The kernels write their shared memory before they read it.
        compilation_options: PipelineCompilationOptions { zero_initialize_workgroup_memory: false, constants: &[] },
        cache: None,
    })
}
