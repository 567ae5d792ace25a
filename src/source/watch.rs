//! Knows what has changed in some folders, without looking at their files.
//!
//! Linux queues an event before the call that causes it returns. So a queue that has been emptied
//! has told of every earlier write, and no marker file or thread is needed. Other systems deliver
//! events later, and there the files are always looked at.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What has come of asking for a folder to be watched.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub enum Watch {
    Started,
    /// It was watched already, under the same path.
    Continued,
    Failed,
}

#[cfg(target_os = "linux")]
pub struct Watcher {
    queue: inotify::Inotify,
    /// From the root.
    folders: rustc_hash::FxHashMap<inotify::WatchDescriptor, PathBuf>,
}

#[cfg(target_os = "linux")]
impl Watcher {
    pub fn new() -> Option<Self> {
        Some(Self { queue: inotify::Inotify::init().ok()?, folders: Default::default() })
    }

    pub fn watch(&mut self, root: &Path, folder: &Path) -> Watch {
        use inotify::WatchMask as Mask;
        let changes = Mask::MODIFY
            | Mask::ATTRIB
            | Mask::CLOSE_WRITE
            | Mask::CREATE
            | Mask::DELETE
            | Mask::MOVE
            | Mask::DELETE_SELF
            | Mask::MOVE_SELF;
        let path = root.join(folder);
        let added = is_local(&path).then(|| self.queue.watches().add(&path, changes));
        let Some(Ok(descriptor)) = added else { return Watch::Failed };
        match self.folders.insert(descriptor, folder.to_owned()) {
            Some(known) if known == folder => Watch::Continued,
            _ => Watch::Started,
        }
    }

    /// The files that something has happened to since the last call, by their paths from the root.
    /// There is no such list if something has happened to a folder, or the queue has overflowed.
    pub fn changed_paths(&mut self) -> Option<BTreeSet<PathBuf>> {
        use inotify::EventMask;
        let mut buffer = [0; 16_384];
        let mut paths = BTreeSet::new();
        let mut is_complete = true;
        loop {
            let events = match self.queue.read_events(&mut buffer) {
                Ok(events) => events,
                Err(error) => {
                    let is_drained = error.kind() == std::io::ErrorKind::WouldBlock;
                    return (is_drained && is_complete).then_some(paths);
                }
            };
            for event in events {
                let file = event.name.filter(|_| !event.mask.contains(EventMask::ISDIR));
                match self.folders.get(&event.wd).zip(file) {
                    Some((folder, file)) => _ = paths.insert(folder.join(file)),
                    None => is_complete = false,
                }
                if event.mask.contains(EventMask::IGNORED) {
                    self.folders.remove(&event.wd);
                }
            }
        }
    }
}

/// A file system that others can write to, as over a network, sends no events for that.
#[cfg(target_os = "linux")]
fn is_local(folder: &Path) -> bool {
    // ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS.
    const LOCAL: [u32; 7] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010];
    let Ok(path) = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()) else {
        return false;
    };
    // SAFETY: all zeros are a valid `statfs`, and both pointers outlive the call.
    unsafe {
        let mut system: libc::statfs = std::mem::zeroed();
        libc::statfs(path.as_ptr(), &mut system) == 0 && LOCAL.contains(&(system.f_type as u32))
    }
}

#[cfg(not(target_os = "linux"))]
pub struct Watcher;

#[cfg(not(target_os = "linux"))]
impl Watcher {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn watch(&mut self, _: &Path, _: &Path) -> Watch {
        Watch::Failed
    }

    pub fn changed_paths(&mut self) -> Option<BTreeSet<PathBuf>> {
        None
    }
}
