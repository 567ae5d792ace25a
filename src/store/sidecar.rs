//! A file beside the store that spares other processes some work, and that may be lost.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// There is nothing if the file is missing or damaged.
pub fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    load_starting_with(file, &[])
}

/// Nor is there if the value's first bytes are others. The rest of the file is then not read.
pub fn load_starting_with<T: DeserializeOwned>(file: &Path, start: &[u8]) -> Option<T> {
    let mut file = File::open(file).ok()?;
    let mut checksum = [0; blake3::OUT_LEN];
    file.read_exact(&mut checksum).ok()?;
    let mut content = vec![0; start.len()];
    file.read_exact(&mut content).ok()?;
    if content != start {
        return None;
    }
    file.read_to_end(&mut content).ok()?;
    (blake3::hash(&content) == checksum).then(|| postcard::from_bytes(&content).ok())?
}

/// It does not wait for the disk, since the checksum tells a file that a crash has cut short.
pub fn save(file: &Path, value: &impl Serialize) -> io::Result<()> {
    let content = postcard::to_stdvec(value).map_err(io::Error::other)?;
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(blake3::hash(&content).as_bytes())?;
    draft.write_all(&content)?;
    draft.persist(file)?;
    Ok(())
}
