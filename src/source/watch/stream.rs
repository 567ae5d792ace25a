//! The watcher of Windows and macOS: one stream of events for the whole root.
//!
//! It only tells whether anything has happened. These systems merge events, and may spell a path in
//! another case or by its short name, so after any event all the stamps are looked at.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::Watch;
use super::marker::Markers;
use crate::source::system;

pub struct Watcher {
    /// It starts with the first folder.
    stream: Option<Stream>,
}

struct Stream {
    markers: Markers,
    /// Events of different volumes come in no order.
    volume: u64,
    _events: RecommendedWatcher,
}

impl Watcher {
    pub fn new() -> Option<Self> {
        Some(Self { stream: None })
    }

    pub fn watch(&mut self, root: &Path, folder: &Path) -> Watch {
        let is_new = self.stream.is_none();
        if is_new {
            self.stream = Stream::start(root);
        }
        match &self.stream {
            Some(stream) if !stream.covers(root, folder) => Watch::Failed,
            Some(_) if is_new => Watch::Started,
            Some(_) => Watch::Continued,
            None => Watch::Failed,
        }
    }

    /// An empty list if nothing has happened since the last call, and else none.
    pub fn changed_paths(&mut self) -> Option<BTreeSet<PathBuf>> {
        let is_quiet = self.stream.as_mut()?.markers.is_quiet();
        tracing::debug!(is_quiet, "asked the watcher");
        is_quiet.then(BTreeSet::new)
    }
}

impl Stream {
    fn start(root: &Path) -> Option<Self> {
        if !system::is_local(root) {
            return None;
        }
        let markers = Markers::under(root)?;
        let inbox = markers.inbox();
        let receive = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => inbox.receive(&event.paths),
            _ => inbox.receive(&[]),
        };
        let mut events = notify::recommended_watcher(receive).ok()?;
        events.watch(root, RecursiveMode::Recursive).ok()?;
        Some(Self { markers, volume: system::volume(root)?, _events: events })
    }

    fn covers(&self, root: &Path, folder: &Path) -> bool {
        folder.components().all(|part| matches!(part, Component::Normal(_)))
            && system::volume(&root.join(folder)) == Some(self.volume)
    }
}
