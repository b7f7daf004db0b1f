//! How much memory a run needs, and how much this process may use.

use crate::Error;
use sysinfo::{MemoryRefreshKind, System};

/// The program itself, and its allocator's reserves.
const BASE: u64 = 24 << 20;

/// A thread's stack, and the allocator's pages that only it may use.
const PER_THREAD: u64 = 1 << 20;

/// The address space of the program's code and libraries, and that of a thread's stack.
const CODE: u64 = 16 << 20;
const STACK: u64 = 9 << 18;

/// mimalloc takes address space in arenas of this size, wherever the limit has room for one.
const ARENA: u64 = 128 << 20;

/// Asking the system for its limits takes longer than a count with this little data does.
const TOO_LITTLE_TO_CHECK: u64 = 1 << 20;

/// A bound on the memory of a run.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The most bytes that its plan and its executors hold at once.
    pub data: u64,
    threads: u64,
}

/// What the process may use, in bytes.
#[derive(Clone, Copy)]
struct Limits {
    resident: u64,
    address_space: u64,
}

impl Footprint {
    pub fn new(data: u64, threads: usize) -> Self {
        Self { data, threads: threads as u64 }
    }

    /// The bytes in memory, for the whole process.
    pub fn resident(self) -> u64 {
        // Over a long run, the allocator holds on to some of what earlier groups freed.
        (BASE + PER_THREAD * self.threads + self.data / 3).saturating_add(self.data)
    }

    /// Refuses a run that cannot fit. Every refusal for memory comes from here.
    pub fn check(self) -> Result<(), Error> {
        if self.data < TOO_LITTLE_TO_CHECK { Ok(()) } else { self.check_against(Limits::of_this_process()) }
    }

    fn check_against(self, limits: Limits) -> Result<(), Error> {
        let arena = if limits.address_space > ARENA { ARENA } else { 1 };
        let heap = self.resident().checked_next_multiple_of(arena).unwrap_or(u64::MAX);
        let address_space = heap.saturating_add(CODE + STACK * self.threads);
        let mut demands = [(self.resident(), limits.resident), (address_space, limits.address_space)];
        demands.sort_by_key(|&(_, limit)| limit);
        let exceeded = demands.into_iter().find(|(needed, limit)| needed > limit);
        exceeded.map_or(Ok(()), |(needed, limit)| Err(Error::Memory { needed, limit }))
    }
}

impl Limits {
    fn of_this_process() -> Self {
        let mut system = System::new();
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let resident = [
            Some(system.total_memory()).filter(|&bytes| bytes > 0),
            #[cfg(target_os = "linux")]
            cgroup_limit("/".as_ref()),
        ];
        let resident = resident.into_iter().flatten().min().unwrap_or(u64::MAX);
        Self { resident, address_space: address_space_limit().unwrap_or(usize::MAX as u64) }
    }
}

/// The lower of `ulimit -v` and `ulimit -d`, which counts what is mapped for writing, used or not.
#[cfg(unix)]
pub fn address_space_limit() -> Option<u64> {
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].map(|resource| resource.get_soft().ok());
    limits.into_iter().flatten().min().filter(|&limit| limit != rlimit::INFINITY)
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}

/// The lowest limit of this process's control group and of those above it, in version 1 or 2.
/// `sysinfo` reads only the top group, which misses the limits that Slurm and systemd set.
#[cfg(target_os = "linux")]
fn cgroup_limit(root: &std::path::Path) -> Option<u64> {
    use std::{fs::read_to_string, path::Path};
    let groups = read_to_string(root.join("proc/self/cgroup")).ok()?;
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, names): (_, &[_]) = match controllers {
            // Past `memory.high` a process is not killed, but throttled until it all but stops.
            "" => ("sys/fs/cgroup", &["memory.max", "memory.high"]),
            "memory" => ("sys/fs/cgroup/memory", &["memory.limit_in_bytes"]),
            _ => return None,
        };
        let folders = Path::new(group).ancestors().map(|group| root.join(mount).join(group));
        let files = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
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
        assert_eq!(limit_with(&[groups, step, ("sys/fs/cgroup/slurm/memory.high", "2048\n")]), Some(2048));
        assert_eq!(limit_with(&[groups, step]), None);
    }

    #[test]
    fn a_version_1_container_sees_its_limit_at_the_top() {
        let groups = ("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n0::/\n");
        assert_eq!(limit_with(&[groups, ("sys/fs/cgroup/memory/memory.limit_in_bytes", "777\n")]), Some(777));
    }
}
