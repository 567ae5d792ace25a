//! Replaces a file so that a reader, or a crash, finds either the old content or the new.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use super::system;
use crate::cancel::Cancel;
use crate::error::{Error, Result};

/// Keeps the owner and permissions of a file that exists, and makes the folders of one that does not.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(Error::io("write", path))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Unlike a temporary file's, these permissions are those of any new file.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = &old {
        copy_access(old, draft.as_file())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    let mut draft = draft.into_temp_path();
    system::rename(&draft, path)?;
    draft.disable_cleanup(true);
    Ok(())
}

fn copy_access(from: &fs::Metadata, to: &fs::File) -> io::Result<()> {
    // This needs root, as in a container that works on a user's files.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(to, Some(from.uid()), Some(from.gid())).ok();
    }
    to.set_permissions(from.permissions())
}

/// Waits until no other process or thread holds the lock at `path`. It ends with the file's handle.
pub fn lock(path: &Path) -> Result<fs::File> {
    open_lock(path)
        .and_then(|file| system::lock(&file).map(|()| file))
        .map_err(Error::io("lock", path))
}

/// The same, but a cancellation ends the wait.
pub fn lock_unless(path: &Path, cancel: &Cancel) -> Result<fs::File> {
    const POLL: Duration = Duration::from_millis(5);
    let file = open_lock(path).map_err(Error::io("lock", path))?;
    loop {
        match system::try_lock(&file) {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::WouldBlock) => cancel.check()?,
            Err(fs::TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
        }
        std::thread::sleep(POLL);
    }
}

fn open_lock(path: &Path) -> io::Result<fs::File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::File::options().create(true).append(true).read(true).open(path)
}
