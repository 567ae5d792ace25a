//! Linux and macOS.

use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Identity, Links, Status};

/// The absolute path, with symbolic links resolved.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn status(path: &Path, links: Links) -> io::Result<Status> {
    let metadata = match links {
        Links::Followed => path.metadata()?,
        Links::Kept => path.symlink_metadata()?,
    };
    Ok(Status { identity: identity(&metadata), metadata })
}

fn identity(metadata: &Metadata) -> Option<Identity> {
    let seconds = u64::try_from(metadata.ctime()).ok()?;
    let nanos = u32::try_from(metadata.ctime_nsec()).ok()?;
    Some(Identity { inode: metadata.ino(), changed: Duration::new(seconds, nanos) })
}

pub fn lock(file: &File) -> io::Result<()> {
    file.lock()
}

pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::rename(from, to)
}

/// Whether only this machine writes to a folder. No event tells of what others write, as over a network.
#[cfg(target_os = "linux")]
pub fn is_local(folder: &Path) -> bool {
    // ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS.
    const LOCAL: [u32; 7] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010];
    file_system(folder).is_some_and(|system| LOCAL.contains(&(system.f_type as u32)))
}

#[cfg(target_os = "macos")]
pub fn is_local(folder: &Path) -> bool {
    file_system(folder).is_some_and(|system| system.f_flags & libc::MNT_LOCAL as u32 != 0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_local(_: &Path) -> bool {
    false
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn file_system(folder: &Path) -> Option<libc::statfs> {
    let path = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()).ok()?;
    // SAFETY: all zeros are a valid `statfs`, and both pointers outlive the call.
    unsafe {
        let mut system: libc::statfs = std::mem::zeroed();
        (libc::statfs(path.as_ptr(), &mut system) == 0).then_some(system)
    }
}

/// What tells the volume of a folder from the others.
#[cfg(not(target_os = "linux"))]
pub fn volume(folder: &Path) -> Option<u64> {
    Some(folder.metadata().ok()?.dev())
}
