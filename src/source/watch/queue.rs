//! The watcher of Linux. A queue that has been emptied has told of every earlier write, so no marker
//! file or thread is needed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Watch;
use crate::source::system::is_local;

pub struct Watcher {
    queue: inotify::Inotify,
    /// From the root.
    folders: rustc_hash::FxHashMap<inotify::WatchDescriptor, PathBuf>,
}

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
