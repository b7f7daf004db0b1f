//! The CPU that a benchmark runs on.

use serde::Serialize;
use sysinfo::{CpuRefreshKind, System};

#[derive(Clone, Serialize)]
pub struct Machine {
    pub cpu: String,
    pub physical_cores: Option<usize>,
    pub logical_cores: usize,
    /// Fewer than the logical cores under an affinity mask or a container's quota.
    pub usable_cpus: usize,
}

impl Machine {
    pub fn detect() -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        let usable_cpus = nqueens::usable_cpus();
        Self {
            cpu: nqueens::cpu_name().replace(char::is_control, " "),
            physical_cores: System::physical_core_count().filter(|&cores| cores > 0),
            logical_cores: system.cpus().len().max(usable_cpus),
            usable_cpus,
        }
    }

    pub fn default_threads(&self) -> Vec<usize> {
        let most = self.usable_cpus.min(nqueens::MAX_THREADS);
        let mut list: Vec<_> =
            (0..=most.ilog2()).map(|power| 1 << power).chain(self.physical_cores).chain([most]).collect();
        list.retain(|&threads| threads <= most);
        list.sort_unstable();
        list.dedup();
        list
    }
}

impl std::fmt::Display for Machine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let physical = self.physical_cores.map_or("unknown".into(), |cores| cores.to_string());
        write!(formatter, "{}, {physical} physical and {} logical cores", self.cpu, self.logical_cores)
    }
}

#[cfg(test)]
mod tests {
    use super::Machine;

    #[test]
    fn the_default_list_has_the_cores_and_stops_at_the_usable_cpus() {
        let list = |usable_cpus| {
            Machine { cpu: String::new(), physical_cores: Some(12), logical_cores: 24, usable_cpus }.default_threads()
        };
        assert_eq!(list(24), [1, 2, 4, 8, 12, 16, 24]);
        assert_eq!(list(6), [1, 2, 4, 6]);
        assert_eq!(list(1), [1]);
    }
}
