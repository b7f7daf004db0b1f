//! The machine that a benchmark runs on. Its cores are those that the process may use.

use crate::cli::read::input::printable;
use crate::cli::write::figures::plural;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

/// Stored data: a field that release 0.1.0 did not write is optional.
#[derive(Clone, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub physical_cores: Option<usize>,
    pub logical_cores: usize,
    /// Only in files up to release 0.2.0. Those of 0.1.0 need it, as their cores are those of the whole machine.
    #[serde(skip_serializing)]
    usable_cpus: Option<usize>,
    /// More than the usable ones under an affinity mask or a container's quota.
    pub installed_cpus: Option<usize>,
    pub os: Option<String>,
    pub arch: Option<String>,
}

impl Machine {
    pub fn detect() -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        let whole = Self {
            cpu: printable(&crate::cpu_name()),
            physical_cores: cores_in_affinity_mask().or_else(System::physical_core_count),
            logical_cores: system.cpus().len(),
            usable_cpus: None,
            installed_cpus: None,
            os: Some(System::long_os_version().map_or(std::env::consts::OS.into(), |os| printable(&os))),
            arch: Some(std::env::consts::ARCH.into()),
        };
        whole.cut_to(crate::usable_cpus())
    }

    /// The machine of a stored result, as this release would describe it.
    pub fn up_to_date(self) -> Self {
        let usable = self.usable_cpus.unwrap_or(self.logical_cores);
        self.cut_to(usable)
    }

    fn cut_to(self, usable: usize) -> Self {
        Self {
            physical_cores: self.physical_cores.filter(|&cores| cores > 0).map(|cores| cores.min(usable)),
            logical_cores: usable,
            installed_cpus: self.installed_cpus.or(Some(self.logical_cores.max(usable))),
            ..self
        }
    }

    pub fn is_restricted(&self) -> bool {
        self.installed_cpus > Some(self.logical_cores)
    }

    pub fn default_threads(&self) -> Vec<usize> {
        let most = self.logical_cores.min(crate::MAX_THREADS);
        let mut list: Vec<_> =
            (0..=most.ilog2()).map(|power| 1 << power).chain(self.physical_cores).chain([most]).collect();
        list.retain(|&threads| threads <= most);
        list.sort_unstable();
        list.dedup();
        list
    }
}

/// The CPUs of one core all list the same siblings.
#[cfg(target_os = "linux")]
fn cores_in_affinity_mask() -> Option<usize> {
    use nix::sched::{CpuSet, sched_getaffinity};
    let mask = sched_getaffinity(nix::unistd::Pid::from_raw(0)).ok()?;
    let cpus = (0..CpuSet::count()).filter(|&cpu| mask.is_set(cpu) == Ok(true));
    let siblings = |cpu| std::fs::read(format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")).ok();
    cpus.map(siblings).collect::<Option<std::collections::HashSet<_>>>().map(|cores| cores.len())
}

#[cfg(not(target_os = "linux"))]
fn cores_in_affinity_mask() -> Option<usize> {
    None
}

impl std::fmt::Display for Machine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let physical = self.physical_cores.map_or("unknown".into(), |cores| cores.to_string());
        write!(formatter, "{}, {physical} physical and {}", self.cpu, plural(self.logical_cores, "logical core"))?;
        let installed = self.installed_cpus.filter(|_| self.is_restricted());
        installed.map_or(Ok(()), |cpus| write!(formatter, " usable, of {cpus} CPUs"))
    }
}

#[cfg(test)]
pub mod tests {
    use super::Machine;

    /// Has two logical cores for each physical one.
    pub fn machine(logical_cores: usize, usable_cpus: usize) -> Machine {
        let (cpu, physical_cores) = ("Chip".into(), Some(logical_cores / 2));
        Machine { cpu, physical_cores, logical_cores, usable_cpus: None, installed_cpus: None, os: None, arch: None }
            .cut_to(usable_cpus)
    }

    #[test]
    fn the_default_list_has_the_cores_and_stops_at_the_usable_cpus() {
        assert_eq!(machine(24, 24).default_threads(), [1, 2, 4, 8, 12, 16, 24]);
        assert_eq!(machine(24, 6).default_threads(), [1, 2, 4, 6]);
        assert_eq!(machine(24, 1).default_threads(), [1]);
        assert_eq!(machine(24, 1).to_string(), "Chip, 1 physical and 1 logical core usable, of 24 CPUs");
    }
}
