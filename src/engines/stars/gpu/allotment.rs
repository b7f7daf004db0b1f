//! The cards that this process was given.
//!
//! Slurm and users name them in variables such as `CUDA_VISIBLE_DEVICES`, which Vulkan ignores. Slurm hides the other
//! cards only if it is set up to, so without this every job on a node would take the node's first card.

use crate::GpuError;
use std::collections::{BTreeSet, HashMap};
use wgpu::{AdapterInfo, DeviceType};

/// The PCI numbers of the makers of cards.
pub const NVIDIA: u32 = 0x10de;
pub const AMD: u32 = 0x1002;
pub const INTEL: u32 = 0x8086;

pub struct Allotment {
    pub environment: HashMap<String, String>,
    /// Lists NVIDIA's cards in the order of their PCI addresses, which is how Slurm numbers them. Vulkan's list has
    /// another order, and lacks the cards that are split with MIG.
    pub nvidia_cards: fn() -> Option<Vec<NvidiaCard>>,
}

pub struct NvidiaCard {
    pub model: String,
    pub uuid: String,
    /// As wgpu spells it.
    pub address: String,
}

impl Allotment {
    pub fn of_this_process() -> Self {
        let variables = std::env::vars_os().map(|(name, value)| (name.into_string(), value.into_string()));
        let environment = variables.filter_map(|(name, value)| name.ok().zip(value.ok())).collect();
        Self { environment, nvidia_cards: ask_nvidia_driver }
    }

    /// The `cards` that were given, in the order in which they were named, and any software devices.
    pub fn keep_given<'a>(&self, cards: &[&'a AdapterInfo]) -> Result<Vec<&'a AdapterInfo>, GpuError> {
        let (software, hardware): (Vec<_>, Vec<_>) = cards.iter().partition(|card| card.device_type == DeviceType::Cpu);
        let (mut given, mut refusals) = (vec![], vec![]);
        for maker in hardware.iter().map(|card: &&AdapterInfo| card.vendor).collect::<BTreeSet<_>>() {
            match self.of_one_maker(hardware.iter().copied().filter(|card| card.vendor == maker).collect()) {
                Ok(cards) => given.extend(cards),
                Err(reason) => refusals.push(reason),
            }
        }
        // A count that was meant for a discrete card should not slip onto an integrated one.
        let is_discrete = |card: &&AdapterInfo| card.device_type == DeviceType::DiscreteGpu;
        let lacks_best = given.is_empty() || hardware.iter().any(is_discrete) && !given.iter().any(is_discrete);
        match refusals.into_iter().next().filter(|_| lacks_best) {
            Some(reason) => Err(GpuError::NotGiven(reason)),
            None => Ok([given, software].concat()),
        }
    }

    /// Fails with the reason if it is left with no card.
    fn of_one_maker<'a>(&self, cards: Vec<&'a AdapterInfo>) -> Result<Vec<&'a AdapterInfo>, String> {
        let names: &[_] = match cards[0].vendor {
            NVIDIA => &["CUDA_VISIBLE_DEVICES"],
            AMD => &["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"],
            INTEL => &["ZE_AFFINITY_MASK"],
            _ => return Ok(cards),
        };
        let Some((name, value)) = names.iter().find_map(|&name| self.environment.get_key_value(name)) else {
            let advice = format!("ask for one with --gpus=1, or set {} if the node is all yours", names[0]);
            return if self.is_slurm_job() { Err(format!("Slurm gave this job no GPU; {advice}")) } else { Ok(cards) };
        };
        // As in CUDA, the list ends at the first entry that names no card, such as -1.
        let is_card = |entry: &&str| entry.starts_with("GPU-") || entry.parse::<usize>().is_ok();
        let entries: Vec<_> = value.split(',').map(str::trim).take_while(is_card).collect();
        let numbered = (cards[0].vendor == NVIDIA).then(self.nvidia_cards).flatten();
        let given = match numbered {
            _ if value.starts_with("MIG-") => Err("names a MIG slice, which has no Vulkan; ask for a whole card"),
            _ if entries.is_empty() => Ok(vec![]),
            Some(numbered) => self.look_up(&entries, &numbered, &cards),
            // Either all cards were given, or the others are hidden.
            None if entries.len() >= cards.len() => Ok(cards),
            None => {
                Err("names only some of the cards, and Vulkan numbers them in its own way. If you know which card is \
                 yours, name them all in that variable, and choose with --gpu=INDEX")
            }
        };
        let none = "names no card that Vulkan has; change that variable, or unset it";
        let given = given.and_then(|given| if given.is_empty() { Err(none) } else { Ok(given) });
        given.map_err(|problem| format!("{name}={value} {problem}"))
    }

    fn look_up<'a>(
        &self,
        entries: &[&str],
        numbered: &[NvidiaCard],
        cards: &[&'a AdapterInfo],
    ) -> Result<Vec<&'a AdapterInfo>, &'static str> {
        // By default CUDA numbers the fastest card first, by a rule that NVIDIA does not publish.
        let is_pci_order = self.is_slurm_job()
            || self.environment.get("CUDA_DEVICE_ORDER").is_some_and(|order| order == "PCI_BUS_ID")
            || numbered.iter().all(|card| card.model == numbered[0].model);
        if !is_pci_order && entries.iter().any(|entry| !entry.starts_with("GPU-")) {
            return Err(
                "numbers cards of several models, whose order only CUDA knows; set CUDA_DEVICE_ORDER=PCI_BUS_ID",
            );
        }
        let named = entries.iter().map_while(|entry| match entry.parse::<usize>() {
            Ok(index) => numbered.get(index),
            Err(_) => numbered.iter().find(|card| card.uuid.starts_with(entry)),
        });
        // A machine with a single card needs no address, and wgpu gives none for the first place on a bus.
        let is_single = numbered.len() == 1;
        let in_vulkan =
            |named: &NvidiaCard| cards.iter().find(|card| is_single || card.device_pci_bus_id == named.address);
        Ok(named.filter_map(in_vulkan).copied().collect())
    }

    fn is_slurm_job(&self) -> bool {
        self.environment.contains_key("SLURM_JOB_ID")
    }
}

/// NVML is what `nvidia-smi` and Slurm ask. A card that a control group hides cannot be opened, and Slurm then numbers
/// only the others.
fn ask_nvidia_driver() -> Option<Vec<NvidiaCard>> {
    let nvml = nvml_wrapper::Nvml::init().ok()?;
    let describe = |card: nvml_wrapper::Device| {
        let pci = card.pci_info().ok()?;
        let address = format!("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
        Some(NvidiaCard { model: card.name().ok()?, uuid: card.uuid().ok()?, address })
    };
    (0..nvml.device_count().ok()?).filter_map(|index| nvml.device_by_index(index).ok()).map(describe).collect()
}
