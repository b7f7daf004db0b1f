//! Which card is taken, and with which buffers, on made-up machines.

use crate::engines::stars::gpu::adapters::{choose, sizes};
use crate::engines::stars::gpu::allotment::{AMD, Allotment, INTEL, NVIDIA, NvidiaCard};
use wgpu::DeviceType::{self, Cpu, DiscreteGpu, IntegratedGpu};
use wgpu::{AdapterInfo, Backend};

fn card(name: &str, vendor: u32, kind: DeviceType, bus: &str) -> AdapterInfo {
    let device_pci_bus_id = if bus.is_empty() { String::new() } else { format!("0000:{bus}:00.0") };
    AdapterInfo { name: name.into(), vendor, device_pci_bus_id, ..AdapterInfo::new(kind, Backend::Vulkan) }
}

fn numbered(models: [&str; 3]) -> Option<Vec<NvidiaCard>> {
    let card = |(model, bus): (&str, _)| NvidiaCard {
        model: model.into(),
        uuid: format!("GPU-{bus}ab"),
        address: format!("0000:{bus}:00.0"),
    };
    Some(models.into_iter().zip(["01", "02", "03"]).map(card).collect())
}

/// The name of the card that is taken, or the error.
fn taken(
    all: &[AdapterInfo],
    nvidia_cards: fn() -> Option<Vec<NvidiaCard>>,
    variables: &str,
    index: Option<usize>,
) -> String {
    let environment = variables.split(' ').filter_map(|variable| variable.split_once('='));
    let allotment =
        Allotment { environment: environment.map(|(name, value)| (name.into(), value.into())).collect(), nvidia_cards };
    choose(all, &allotment, index).map_or_else(|error| error.to_string(), |chosen| all[chosen].name.clone())
}

#[test]
fn a_count_keeps_to_the_nvidia_cards_that_it_was_given() {
    // Vulkan lacks the first card, lists the others backwards, and has two drivers for one.
    let all = [
        card("software", 0, Cpu, ""),
        card("integrated", INTEL, IntegratedGpu, "00"),
        card("third", NVIDIA, DiscreteGpu, "03"),
        card("third again", NVIDIA, DiscreteGpu, "03"),
        card("second", NVIDIA, DiscreteGpu, "02"),
    ];
    for (variables, index, expected) in [
        ("", None, "third"),
        ("", Some(1), "second"),
        ("", Some(3), "software"),
        ("CUDA_VISIBLE_DEVICES=1", None, "second"),
        ("CUDA_VISIBLE_DEVICES=1", Some(1), "integrated"),
        ("CUDA_VISIBLE_DEVICES=1,2", Some(1), "third"),
        ("CUDA_VISIBLE_DEVICES=GPU-02", None, "second"),
        ("CUDA_VISIBLE_DEVICES=2 SLURM_JOB_ID=7", None, "third"),
        ("CUDA_VISIBLE_DEVICES=2,-1,1 SLURM_JOB_ID=7", Some(2), "there is no GPU 2"),
        ("CUDA_VISIBLE_DEVICES=0", None, "CUDA_VISIBLE_DEVICES=0 names no card that Vulkan has"),
        ("CUDA_VISIBLE_DEVICES=", None, "CUDA_VISIBLE_DEVICES= names no card"),
        ("CUDA_VISIBLE_DEVICES=MIG-1", None, "CUDA_VISIBLE_DEVICES=MIG-1 names a MIG slice"),
        ("SLURM_JOB_ID=7", None, "Slurm gave this job no GPU; ask for one with --gpus=1, or set CUDA_VISIBLE_DEVICES"),
    ] {
        let taken = taken(&all, || numbered(["H100"; 3]), variables, index);
        assert!(taken == expected || expected.contains(' ') && taken.starts_with(expected), "{variables}: {taken}");
    }
    let of_two_models = |variables| taken(&all, || numbered(["T4", "H100", "H100"]), variables, None);
    assert!(of_two_models("CUDA_VISIBLE_DEVICES=1").ends_with("set CUDA_DEVICE_ORDER=PCI_BUS_ID"));
    assert_eq!(of_two_models("CUDA_VISIBLE_DEVICES=1 CUDA_DEVICE_ORDER=PCI_BUS_ID"), "second");
}

#[test]
fn cards_that_cannot_be_told_apart_are_refused_unless_all_were_given() {
    for (maker, name) in [(AMD, "ROCR_VISIBLE_DEVICES"), (INTEL, "ZE_AFFINITY_MASK"), (NVIDIA, "CUDA_VISIBLE_DEVICES")]
    {
        let all = [card("one", maker, DiscreteGpu, "01"), card("other", maker, DiscreteGpu, "02")];
        assert!(taken(&all, || None, &format!("{name}=1"), None).contains("names only some of the cards"));
        assert_eq!(taken(&all, || None, &format!("{name}=0,1"), Some(1)), "other");
        assert_eq!(taken(&all[1..], || None, &format!("{name}=0 SLURM_JOB_ID=7"), None), "other");
    }
}

#[test]
fn large_buffers_need_a_card_that_is_known_to_have_the_room() {
    let mebibytes = |kind, free: Option<u64>| sizes(kind, free.map(|gibibytes| gibibytes << 30))[0].bytes() >> 20;
    assert_eq!(
        [Some(6), Some(5), Some(3), Some(2), None].map(|free| mebibytes(DiscreteGpu, free)),
        [4432, 2304, 2304, 288, 288]
    );
    assert_eq!(mebibytes(IntegratedGpu, Some(64)), 288);
}
