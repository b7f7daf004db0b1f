//! How much memory a run needs, and how much this process may use.

use crate::Error;
use sysinfo::{MemoryRefreshKind, System};

/// An upper estimate, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    pub per_group: u64,
    pub per_thread: u64,
}

/// The program itself, and its allocator's reserves.
const BASE: u64 = 24 << 20;

/// A task in its plan, in the order of work and among the subtotals.
const PER_TASK: u64 = 128;

impl Memory {
    pub fn max(self, other: Self) -> Self {
        Self { per_group: self.per_group.max(other.per_group), per_thread: self.per_thread.max(other.per_thread) }
    }

    pub fn total(self, open_groups: usize, threads: usize, tasks: usize) -> u64 {
        let live = self.per_group * open_groups as u64 + self.per_thread * threads as u64 + PER_TASK * tasks as u64;
        // Over a long run, the allocator holds on to some of what earlier groups freed.
        BASE + live + live / 3
    }
}

/// Refuses a run that cannot fit.
pub fn check_fits(needed: u64) -> Result<(), Error> {
    // Asking the system takes longer than a small count does.
    if needed < BASE + (8 << 20) {
        return Ok(());
    }
    match limit() {
        Some(limit) if needed > limit => Err(Error::Memory { needed, limit }),
        _ => Ok(()),
    }
}

fn limit() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let limits = [
        Some(system.total_memory()).filter(|&bytes| bytes > 0),
        Some(usize::MAX as u64),
        #[cfg(unix)]
        rlimit::Resource::AS.get_soft().ok(),
        #[cfg(unix)]
        rlimit::Resource::DATA.get_soft().ok(),
        #[cfg(target_os = "linux")]
        cgroup_limit("/".as_ref()),
    ];
    limits.into_iter().flatten().min()
}

/// The lowest limit of this process's control group and of those above it, in version 1 or 2.
/// `sysinfo` reads only the top group, which misses the limits that Slurm and systemd set.
#[cfg(target_os = "linux")]
fn cgroup_limit(root: &std::path::Path) -> Option<u64> {
    use std::{fs::read_to_string, path::Path};
    let groups = read_to_string(root.join("proc/self/cgroup")).ok()?;
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max"),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let files = Path::new(group).ancestors().map(|group| root.join(mount).join(group).join(file));
        files.filter_map(|file| read_to_string(file).ok()?.trim().parse().ok()).min()
    };
    groups.lines().filter_map(limit).min()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::cgroup_limit;

    fn limit_with(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        cgroup_limit(root.path())
    }

    #[test]
    fn a_parent_group_limits_its_children() {
        let groups = ("proc/self/cgroup", "0::/slurm/job/step\n");
        let step = ("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
        assert_eq!(limit_with(&[groups, step, ("sys/fs/cgroup/slurm/job/memory.max", "4096\n")]), Some(4096));
        assert_eq!(limit_with(&[groups, step]), None);
    }

    #[test]
    fn a_version_1_container_sees_its_limit_at_the_top() {
        let groups = ("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n0::/\n");
        assert_eq!(limit_with(&[groups, ("sys/fs/cgroup/memory/memory.limit_in_bytes", "777\n")]), Some(777));
    }
}
