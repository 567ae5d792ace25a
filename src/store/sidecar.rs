//! A file beside the store that spares other processes some work, and that may be lost.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// There is nothing if the file is missing or damaged.
pub fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    let bytes = fs::read(file).ok()?;
    let (checksum, content) = bytes.split_first_chunk()?;
    (blake3::hash(content) == *checksum).then(|| postcard::from_bytes(content).ok())?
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
