//! The shaders, as text: what they ask of a device, and whether they stay in bounds.

use super::{ADAPTER, checked, compare_tasks, on_gpu};
use crate::engines::stars::gpu::Card;
use crate::engines::stars::gpu::device::Settings;
use crate::engines::stars::gpu::kernels::finish::Shape;
use crate::engines::stars::gpu::kernels::threads::Team;
use crate::engines::stars::gpu::kernels::{MANY_THREADS, THREADS};
use crate::engines::stars::gpu::shaders::Kernel;
use crate::{Error, GpuError, Puzzle};
use naga::AddressSpace;
use naga::back::msl;
use naga::valid::{Capabilities, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};
use rayon::prelude::*;
use std::collections::HashMap;

/// Puts a check on every index into an array, be that a buffer, shared or a thread's own. An index out of bounds
/// spoils the count of the workgroups that ended. The checks of CubeCL and wgpu would only clamp it, and tell nobody.
pub fn with_checked_indices(wgsl: &str) -> String {
    let (mut lengths, mut status) = (HashMap::new(), "");
    let lines = wgsl.lines().map(|line| {
        let words: Vec<_> = line.split(|sign: char| !sign.is_alphanumeric() && sign != '_').collect();
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["group", _, "binding", binding, "var", "storage", _, name, ..] => {
                status = if binding == "1" { name } else { status };
                lengths.insert(name, format!("arrayLength(&{name})"));
            }
            ["var", _, name, "array", .., length] => _ = lengths.insert(name, format!("{length}u")),
            ["let", pointer, array] if lengths.contains_key(array) => {
                _ = lengths.insert(pointer, lengths[array].clone())
            }
            ["let", element, array, index] if line.contains("&(*") => {
                return format!("let {element} = &(*{array})[checked({index}, {})];", lengths[array]);
            }
            _ => assert!(!line.contains(")["), "CubeCL has a new way to index: {line}"),
        }
        line.into()
    });
    let kernel = lines.collect::<Vec<_>>().join("\n");
    let spoil = format!("atomicOr(&{status}[0], 1u << 31u)");
    format!("{kernel} fn checked(at: u32, len: u32) -> u32 {{ if at < len {{ return at; }} {spoil}; return 0u; }}")
}

#[test]
fn an_index_out_of_bounds_fails_the_checked_kernels() {
    let translate = |kernel: Kernel| with_checked_indices(&kernel.wgsl()).replace(", 4096u)]", ", 4095u)]");
    let opened = Card::open_with(&ADAPTER, &Settings { translate, ..checked() });
    assert!(matches!(opened, Err(Error::Gpu(GpuError::Failed(_)))));
}

/// Makes a subgroup of 32 out of shared memory, as lavapipe has none so wide.
fn with_simulated_subgroup(kernel: Kernel) -> String {
    const SUBGROUP: &str = "
        var<private> lane: u32;
        var<workgroup> lanes: array<u32, 32>;
        fn simulatedShuffle(own: u32, source: u32) -> u32 {
            workgroupBarrier(); lanes[lane] = own; workgroupBarrier(); return lanes[source];
        }
        fn simulatedAdd(own: u32) -> u32 {
            var sum = 0u; for (var at = 0u; at < 32u; at++) { sum += simulatedShuffle(own, at); } return sum;
        }";
    let wgsl = kernel.wgsl();
    let parameter = |builtin: &str| Some(wgsl.split_once(&format!("@builtin({builtin}) "))?.1.split_once(':')?.0);
    let Some((lane, thread)) = parameter("subgroup_invocation_id").zip(parameter("local_invocation_index")) else {
        return wgsl;
    };
    let without_builtin = wgsl.replace(&format!("@builtin(subgroup_invocation_id) {lane}: u32,"), "");
    let with_lane = without_builtin.replacen(") {\n", &format!(") {{ lane = {thread}; let {lane} = lane;"), 1);
    with_lane.replace("subgroup", "simulated") + SUBGROUP
}

#[test]
fn the_variants_that_shuffle_count_right_on_a_simulated_subgroup() {
    let settings = Settings { in_step: true, translate: with_simulated_subgroup, ..checked() };
    let card = Card::open_with(&ADAPTER, &settings).unwrap();
    assert!(card.device.usual_team.in_step);
    assert!(compare_tasks(&on_gpu(Puzzle::new(14).unwrap(), &card.into()), 3) > 0);
}

/// Metal has 31 places for shared arrays, and Vulkan guarantees 16 KiB of them.
#[test]
fn every_variant_translates_for_metal_and_keeps_to_the_limits() {
    let mut kernels = vec![Kernel::Turn, Kernel::Grow(Team { threads: MANY_THREADS as usize, in_step: false })];
    for team in [false, true].map(|in_step| Team { threads: THREADS as usize, in_step }) {
        let shapes = (2..=16).flat_map(|free| [false, true].map(|is_crowded| Shape { free, is_crowded, team }));
        kernels.extend(shapes.map(Kernel::Finish).chain([Kernel::Grow(team)]));
    }
    kernels.par_iter().for_each(|kernel| {
        let module = naga::front::wgsl::parse_str(&kernel.wgsl()).unwrap();
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP);
        validator.subgroup_stages(ShaderStages::COMPUTE).subgroup_operations(SubgroupOperationSet::all());
        let info = validator.validate(&module).unwrap();
        let options = msl::Options { lang_version: (2, 2), ..Default::default() };
        let (metal, translation) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(translation.entry_point_names.iter().all(Result::is_ok) && metal.contains("kernel void"), "{kernel:?}");

        let shared = module.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::WorkGroup);
        let bytes =
            shared.map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()).next_multiple_of(16));
        let bytes: Vec<_> = bytes.collect();
        assert!(bytes.len() <= 31 && bytes.iter().sum::<u32>() <= 16 << 10, "{kernel:?}: {bytes:?}");
    });
}
