//! Tells from metadata alone that a file or folder is as it was.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::system::{Identity, Links, Status, status};

/// File systems that keep fractions of a second take them from a clock that ticks faster than this.
const FINE_TICK: Duration = Duration::from_millis(20);
/// The tick of file systems that keep whole seconds; FAT's is the longest.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// What the file system said about a path at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stamp {
    Absent,
    /// Written so recently that another write could leave the same times behind.
    Unsettled,
    Settled {
        size: u64,
        inode: u64,
        modified: Duration,
        changed: Duration,
    },
}

impl Stamp {
    /// Stamps `path`, or what it is a link to, whose content is read no earlier than `now`.
    pub fn of(path: &Path, now: SystemTime) -> Self {
        status(path, Links::Followed).map_or(Self::Absent, |status| Self::new(&status, now))
    }

    /// The same stamp, and whether `path` is a link.
    pub fn of_entry(path: &Path, now: SystemTime) -> (Self, bool) {
        match status(path, Links::Kept) {
            Ok(own) if own.metadata.is_symlink() => (Self::of(path, now), true),
            Ok(own) => (Self::new(&own, now), false),
            Err(_) => (Self::Absent, false),
        }
    }

    fn new(Status { metadata, identity }: &Status, now: SystemTime) -> Self {
        let modified = metadata.modified().map_or(Duration::ZERO, since_epoch);
        let Identity { inode, changed } = match identity {
            Some(identity) => *identity,
            // On FAT, a folder's time stays when its entries change.
            None if metadata.is_dir() => return Self::Unsettled,
            None => Identity { inode: 0, changed: modified },
        };
        let tick = match changed.subsec_nanos() {
            0 => COARSE_TICK,
            _ => FINE_TICK,
        };
        if changed + tick > since_epoch(now) && changed < since_epoch(SystemTime::now()) + tick {
            return Self::Unsettled;
        }
        Self::Settled { size: metadata.len(), inode, modified, changed }
    }

    /// The size in bytes, where it is known.
    pub fn size(self) -> Option<u64> {
        match self {
            Self::Settled { size, .. } => Some(size),
            _ => None,
        }
    }

    pub fn inode(self) -> Option<u64> {
        match self {
            Self::Settled { inode, .. } => Some(inode),
            _ => None,
        }
    }

    /// Whether a path stamped `self` earlier and `later` now is certain to be unchanged.
    pub fn vouches_for(self, later: Self) -> bool {
        self == later && self != Self::Unsettled
    }
}

/// What tells a file from another that takes its place, or 0.
pub fn inode(path: &Path) -> u64 {
    status(path, Links::Followed).ok().and_then(|own| own.identity).map_or(0, |own| own.inode)
}

/// Stands for the names and types of a folder's entries, and for which folder or link each is.
pub fn listing_digest(folder: &Path) -> Option<u64> {
    let mut sum = 0_u64;
    for entry in folder.read_dir().ok()? {
        let entry = entry.ok()?;
        let kind = entry.file_type().ok()?;
        let own =
            if kind.is_file() { None } else { status(&entry.path(), Links::Kept).ok()?.identity };
        // A link that has been replaced may get the inode of the old one.
        let own =
            own.map(|Identity { inode, changed }| (inode, kind.is_symlink().then_some(changed)));
        let mut hasher = DefaultHasher::new();
        (entry.file_name(), kind.is_file(), kind.is_dir(), own).hash(&mut hasher);
        sum = sum.wrapping_add(hasher.finish());
    }
    Some(sum)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
