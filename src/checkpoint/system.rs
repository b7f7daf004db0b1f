//! Locking and syncing a file, which differ between systems and between file systems.

use super::CheckpointError;
use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// Opens a file so that no other count can write to it, while `merge` can still read it.
#[cfg(not(windows))]
pub fn open_locked(path: &Path, options: &mut OpenOptions) -> Result<File, CheckpointError> {
    let file = options.read(true).write(true).open(path).map_err(CheckpointError::Open)?;
    #[cfg(target_os = "linux")]
    if smb::holds(&file) {
        return if smb::is_locked_by_another(&file) { Err(CheckpointError::InUse) } else { Ok(file) };
    }
    // Any other error means a file system without locks. The checksums still keep the total right there.
    if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() { Err(CheckpointError::InUse) } else { Ok(file) }
}

/// A lock on Windows would keep `merge` from reading, so the file is opened to be shared with no other writer.
/// It may still be removed or renamed, as on other systems.
#[cfg(windows)]
pub fn open_locked(path: &Path, options: &mut OpenOptions) -> Result<File, CheckpointError> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    options.read(true).write(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path).map_err(|error| {
        match error.raw_os_error() {
            Some(ERROR_SHARING_VIOLATION) => CheckpointError::InUse,
            _ => CheckpointError::Open(error),
        }
    })
}

/// On an SMB share a lock keeps others from reading the bytes that it covers, and `flock` covers them all: see "CIFS
/// details" in flock(2). So a count there locks one byte that no file reaches.
#[cfg(target_os = "linux")]
mod smb {
    use nix::errno::Errno;
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc;
    use std::fs::File;

    /// `CIFS_SUPER_MAGIC` and `SMB2_SUPER_MAGIC` of statfs(2).
    const KINDS: [u32; 2] = [0xff53_4d42, 0xfe53_4d42];

    pub fn holds(file: &File) -> bool {
        // The kinds have 32 bits, in a type that differs between platforms.
        nix::sys::statfs::fstatfs(file).is_ok_and(|system| KINDS.contains(&(system.filesystem_type().0 as u32)))
    }

    /// Takes the lock, unless another has it.
    pub fn is_locked_by_another(file: &File) -> bool {
        let (l_type, l_whence) = (libc::F_WRLCK as _, libc::SEEK_SET as _);
        let last_byte = libc::flock { l_type, l_whence, l_start: libc::off_t::MAX - 1, l_len: 1, l_pid: 0 };
        matches!(fcntl(file, FcntlArg::F_OFD_SETLK(&last_byte)), Err(Errno::EAGAIN | Errno::EACCES))
    }

    #[test]
    fn the_lock_has_one_holder_at_a_time() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let [first, second] = [(); 2].map(|()| file.reopen().unwrap());
        assert!(!is_locked_by_another(&first) && is_locked_by_another(&second));
    }
}

/// Puts what was written on the disk, as far as the file system can.
pub fn sync(file: &File) -> io::Result<()> {
    // On macOS this asks for `F_FULLFSYNC`, which SMB shares lack, though they have `fsync`.
    let synced = file.sync_data();
    #[cfg(unix)]
    let synced =
        unless_unsupported(synced, || unless_unsupported(nix::unistd::fsync(file).map_err(Into::into), || Ok(())));
    synced
}

#[cfg(unix)]
fn unless_unsupported(outcome: io::Result<()>, instead: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    use nix::errno::Errno;
    let errno = outcome.as_ref().err().and_then(io::Error::raw_os_error).map(Errno::from_raw);
    let unsupported = [Errno::ENOTSUP, Errno::EOPNOTSUPP, Errno::ENOTTY, Errno::EINVAL];
    if errno.is_some_and(|errno| unsupported.contains(&errno)) { instead() } else { outcome }
}

#[cfg(all(test, unix))]
mod tests {
    use nix::errno::Errno;

    #[test]
    fn a_file_that_cannot_be_synced_is_no_failure_but_a_full_disk_is() {
        let device = std::fs::File::create("/dev/null").unwrap();
        assert!(device.sync_data().is_err() && super::sync(&device).is_ok());
        assert!(super::unless_unsupported(Err(Errno::ENOTSUP.into()), || Ok(())).is_ok());
        assert!(super::unless_unsupported(Err(Errno::ENOSPC.into()), || Ok(())).is_err());
    }
}
