//! Tells whether anything has happened in a tree whose events come late, but in order.
//!
//! It makes a file in the tree, and removes it at once. When the event for that marker comes, so have
//! those for all earlier writes. Markers lie in `.git`, where neither git nor a build takes note of them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const PREFIX: &str = "codalog-marker-";
/// Beyond this, to look at the stamps is likely to be faster than to wait.
const PATIENCE: Duration = Duration::from_millis(250);
/// After this many markers in a row have failed, no more are made.
const MAX_MISSES: u32 = 3;

pub struct Markers {
    inbox: Arc<Inbox>,
    patience: Duration,
    made: u64,
    misses: u32,
}

/// Takes the tree's events, on any thread.
pub struct Inbox {
    /// The one that holds the markers.
    folder: PathBuf,
    news: Mutex<News>,
    arrival: Condvar,
}

#[derive(Default)]
struct News {
    has_change: bool,
    /// The name of the marker whose event has yet to come.
    awaited: Option<String>,
}

impl Markers {
    /// There are none for a root without a folder `.git` of its own, such as a worktree.
    pub fn under(root: &Path) -> Option<Self> {
        let folder = root.join(".git");
        folder.symlink_metadata().ok().filter(|own| own.is_dir())?;
        remove_leftovers(&folder);
        let inbox = Inbox { folder, news: Mutex::default(), arrival: Condvar::new() };
        Some(Self { inbox: inbox.into(), patience: PATIENCE, made: 0, misses: 0 })
    }

    pub fn inbox(&self) -> Arc<Inbox> {
        self.inbox.clone()
    }

    /// Whether it is certain that nothing has happened since the last call.
    pub fn is_quiet(&mut self) -> bool {
        if self.misses >= MAX_MISSES {
            return false;
        }
        self.made += 1;
        let name = format!("{PREFIX}{}-{}", std::process::id(), self.made);
        let path = self.inbox.folder.join(&name);
        self.inbox.news().awaited = Some(name);
        let is_made = File::create_new(&path).map(drop).and_then(|()| fs::remove_file(&path));
        let news = self.inbox.take(if is_made.is_ok() { self.patience } else { Duration::ZERO });
        let has_come = is_made.is_ok() && news.awaited.is_none();
        if has_come {
            self.misses = 0;
        } else if !news.has_change {
            self.misses += 1;
        }
        has_come && !news.has_change
    }
}

impl Inbox {
    /// An event without a path says that some were lost.
    pub fn receive(&self, paths: &[PathBuf]) {
        let mut news = self.news();
        news.has_change |= paths.is_empty();
        for path in paths {
            let name = path.file_name().unwrap_or_default();
            if path.parent() == Some(&self.folder) && is_marker(name) {
                news.awaited.take_if(|awaited| name == awaited.as_str());
            } else {
                // Windows reports a new file as a change of its folder too.
                news.has_change |= *path != self.folder;
            }
        }
        self.arrival.notify_one();
    }

    /// Waits for the marker, unless a change has made that needless.
    fn take(&self, patience: Duration) -> News {
        let is_open = |news: &mut News| news.awaited.is_some() && !news.has_change;
        let waited = self.arrival.wait_timeout_while(self.news(), patience, is_open);
        let (mut news, _) = waited.unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *news)
    }

    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_marker(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// A process may be killed between the making of a marker and its removal.
fn remove_leftovers(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if is_marker(&entry.file_name()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use inotify::{Inotify, WatchMask};
    use tempfile::TempDir;

    use super::*;

    fn repository() -> TempDir {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join(".git")).unwrap();
        root
    }

    /// Markers whose inbox gets the real events, each of them late.
    fn with_late_events(root: &Path) -> Markers {
        let markers =
            Markers { patience: Duration::from_secs(60), ..Markers::under(root).unwrap() };
        let inbox = markers.inbox();
        let mut queue = Inotify::init().unwrap();
        let mask = WatchMask::CREATE | WatchMask::MODIFY | WatchMask::DELETE;
        let folders = [root.to_owned(), root.join(".git")]
            .map(|folder| (queue.watches().add(&folder, mask).unwrap(), folder));
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(events) = queue.read_events_blocking(&mut buffer) {
                for event in events {
                    let Some(name) = event.name else { return };
                    let (_, folder) = folders.iter().find(|(own, _)| *own == event.wd).unwrap();
                    std::thread::sleep(Duration::from_millis(2));
                    inbox.receive(&[folder.join(name)]);
                }
            }
        });
        markers
    }

    fn marker_files(root: &Path) -> usize {
        root.join(".git").read_dir().unwrap().count()
    }

    #[test]
    fn each_write_is_known_at_the_next_call_though_its_event_is_late() {
        let root = repository();
        let mut markers = with_late_events(root.path());
        for round in 0..20 {
            // One write may have two events.
            assert!((0..3).any(|_| markers.is_quiet()));
            fs::write(root.path().join("a.py"), round.to_string()).unwrap();
            assert!(!markers.is_quiet());
        }
        assert_eq!(marker_files(root.path()), 0);
    }

    #[test]
    fn lost_events_count_as_a_change() {
        let root = repository();
        let mut markers = with_late_events(root.path());
        markers.inbox().receive(&[]);
        assert!(!markers.is_quiet());
        assert!(markers.is_quiet());
    }

    #[test]
    fn the_markers_of_another_process_are_no_change() {
        let root = repository();
        let mut markers = with_late_events(root.path());
        fs::write(root.path().join(format!(".git/{PREFIX}0-1")), "").unwrap();
        assert!(markers.is_quiet());
    }

    #[test]
    fn without_events_nothing_is_certain_and_the_markers_end() {
        let root = repository();
        let mut markers =
            Markers { patience: Duration::ZERO, ..Markers::under(root.path()).unwrap() };
        assert!((0..10).all(|_| !markers.is_quiet()));
        assert_eq!(markers.made, u64::from(MAX_MISSES));
        assert_eq!(marker_files(root.path()), 0);
    }

    #[test]
    fn nothing_is_certain_where_no_marker_can_be_made() {
        let root = repository();
        let mut markers = Markers::under(root.path()).unwrap();
        fs::remove_dir(root.path().join(".git")).unwrap();
        assert!(!markers.is_quiet());
        fs::write(root.path().join(".git"), "gitdir: elsewhere").unwrap();
        assert!(Markers::under(root.path()).is_none());
    }

    #[test]
    fn a_marker_that_a_killed_process_has_left_is_removed() {
        let root = repository();
        fs::write(root.path().join(format!(".git/{PREFIX}0-1")), "").unwrap();
        Markers::under(root.path()).unwrap();
        assert_eq!(marker_files(root.path()), 0);
    }
}
