//! The cache folder: where it is, and how it is kept within its size.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Result, tell};
use crate::settings;
use crate::store::Scratch;

const DEFAULT_MAX_BYTES: u64 = 4 << 30;
/// Each process that uses an index holds a shared lock on this file, and its time is the last use.
pub const IN_USE: &str = "in-use";
pub const FACTS: &str = "facts";

#[derive(Debug)]
pub struct Home {
    pub path: PathBuf,
    /// It goes when the process ends.
    _temporary: Option<Scratch>,
}

impl Home {
    pub fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), _temporary: None }
    }

    /// The user's cache folder, or a temporary one if that is turned off or cannot be written.
    pub fn usual() -> Result<Self> {
        let chosen =
            settings::CACHE_DIR.path().or_else(|| Some(dirs::cache_dir()?.join("codalog")));
        let why = match chosen {
            _ if settings::CACHE_DISABLED.is_on() => {
                format!("{} is set", settings::CACHE_DISABLED.name())
            }
            None => "there is no home folder".to_owned(),
            Some(path) => {
                match fs::create_dir_all(&path).and_then(|()| tempfile::tempfile_in(&path)) {
                    Ok(_) => return Ok(Self::at(&std::path::absolute(&path).unwrap_or(path))),
                    Err(error) if error.kind() == std::io::ErrorKind::StorageFull => {
                        return Ok(Self::at(&path));
                    }
                    Err(error) => format!("{} cannot be written ({error})", path.display()),
                }
            }
        };
        tell("note", &format!("{why}, so the index lasts only as long as this process"));
        let folder = Scratch::new()?;
        Ok(Self { path: folder.path().to_owned(), _temporary: Some(folder) })
    }

    /// The folders that builds of codalog have here, each named by a digest.
    pub fn builds(&self) -> impl Iterator<Item = PathBuf> {
        digest_folders(&self.path)
    }

    /// Removes the indexes that were used longest ago until the cache fits, and says whether it does.
    pub fn evict(&self) -> Result<bool> {
        let limit = settings::CACHE_MAX_BYTES.parse()?.unwrap_or(DEFAULT_MAX_BYTES);
        let mut size: u64 = self.builds().map(|build| size_of(&build)).sum();
        let mut indexes: Vec<PathBuf> =
            self.builds().flat_map(|build| digest_folders(&build)).collect();
        indexes.sort_by_cached_key(|index| {
            index.join(IN_USE).metadata().and_then(|metadata| metadata.modified()).ok()
        });
        for index in indexes {
            let claim = (size > limit).then(|| open_claim(&index).ok()).flatten();
            if claim.as_ref().is_some_and(|file| file.try_lock().is_ok()) {
                // The facts of a build go with its last index.
                let build = index.parent().filter(|build| digest_folders(build).count() == 1);
                let doomed = build.unwrap_or(&index);
                let bytes = size_of(doomed);
                size = size.saturating_sub(fs::remove_dir_all(doomed).map_or(0, |()| bytes));
            }
        }
        Ok(size <= limit)
    }
}

/// Keeps the index in `folder` from being evicted while the file is open.
pub fn claim(folder: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = open_claim(folder)?;
    file.lock_shared()?;
    file.set_modified(SystemTime::now()).map(|()| file)
}

/// Windows locks no file that is opened only to append.
fn open_claim(folder: &Path) -> std::io::Result<File> {
    File::options().create(true).append(true).read(true).open(folder.join(IN_USE))
}

/// Only folders that codalog names this way are ever removed, whatever else the user keeps here.
fn digest_folders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_digest =
        |name: &str| name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_str().is_some_and(is_digest))
        .map(|entry| entry.path())
}

fn size_of(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
}
