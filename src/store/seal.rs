//! The mark that a whole commit leaves. Any other write, or a crash in the middle of one, breaks it.
//!
//! On Unix the data file's time of modification is set to a value that follows from its size. Windows
//! may set that time again when LMDB closes the file. There a file beside it has a digest of its size
//! and its first pages, which each commit changes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::lmdb::DATA_FILE;

const DIGEST_FILE: &str = "seal";
/// LMDB's two pages of metadata, which name the roots of the last two commits.
const HEAD_BYTES: u64 = 8192;

#[derive(Clone, Copy)]
pub enum Seal {
    Time,
    Digest,
}

impl Seal {
    pub const OWN: Self = if cfg!(windows) { Self::Digest } else { Self::Time };

    pub fn set(self, folder: &Path) -> io::Result<()> {
        let data = folder.join(DATA_FILE);
        match self {
            Self::Time => {
                let file = File::options().write(true).open(data)?;
                file.set_modified(time_for(file.metadata()?.len()))
            }
            Self::Digest => fs::write(folder.join(DIGEST_FILE), digest(&data)?),
        }
    }

    pub fn is_whole(self, folder: &Path) -> io::Result<bool> {
        let data = folder.join(DATA_FILE);
        Ok(match self {
            Self::Time => {
                let metadata = data.metadata()?;
                metadata.modified().ok() == Some(time_for(metadata.len()))
            }
            Self::Digest => fs::read(folder.join(DIGEST_FILE))? == digest(&data)?,
        })
    }
}

/// In even seconds between 2001 and 2018, which every file system can keep.
fn time_for(size: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000 + 2 * (size % 268_435_399))
}

fn digest(data: &Path) -> io::Result<[u8; 32]> {
    let file = File::open(data)?;
    let mut hasher = blake3::Hasher::new();
    hasher.update(&file.metadata()?.len().to_le_bytes());
    Ok(hasher.update_reader(file.take(HEAD_BYTES))?.finalize().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_seal_is_broken_by_a_file_that_is_cut_short_or_overwritten() {
        for seal in [Seal::Time, Seal::Digest] {
            for damaged in [vec![1; 10_000], vec![0; 20_000]] {
                let folder = tempfile::tempdir().unwrap();
                let data = folder.path().join(DATA_FILE);
                fs::write(&data, vec![1; 20_000]).unwrap();
                seal.set(folder.path()).unwrap();
                assert!(seal.is_whole(folder.path()).unwrap());
                fs::write(&data, damaged).unwrap();
                assert!(!seal.is_whole(folder.path()).unwrap());
            }
        }
    }
}
