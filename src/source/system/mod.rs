//! The calls to the file system that differ between Unix and Windows.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::Metadata;
use std::path::Path;
use std::time::Duration;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

use super::path;

/// Whether a call is about what a link leads to, or about the link.
#[derive(Clone, Copy)]
pub enum Links {
    Followed,
    Kept,
}

pub struct Status {
    pub metadata: Metadata,
    /// A file system such as FAT has none.
    pub identity: Option<Identity>,
}

/// What an editor or a copy cannot keep as it was, unlike the size and the time of modification.
#[derive(Clone, Copy)]
pub struct Identity {
    pub inode: u64,
    /// When the content or the metadata last changed, since 1970.
    pub changed: Duration,
}

/// `file`, which lies in the real `folder`, as the disk spells it. Where the file system ignores case
/// or Unicode's forms, git keeps the name under which the file was added.
pub fn as_on_disk(folder: &Path, file: &str) -> String {
    let respelled = || {
        let given = folder.join(file);
        let mut below = given.ancestors().take_while(|above| *above != folder);
        if below.any(Path::is_symlink) {
            return None;
        }
        Some(path::spelled(real_path(&given).ok()?.strip_prefix(folder).ok()?))
    };
    cfg!(any(windows, target_os = "macos")).then(respelled).flatten().unwrap_or(file.to_owned())
}
