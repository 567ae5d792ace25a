//! Reads one file as text, or says why it is left out.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Place, Root, keys};
use crate::error::{Error, Result};

/// Larger files are generated or data, and would cost more than the rest of a project.
const MAX_FILE_BYTES: u64 = 10_000_000;
/// Most of a notebook is the output of its cells, pictures included, and a compilation database
/// repeats all flags for each source.
const MAX_BULKY_BYTES: u64 = 200_000_000;
/// A file that is too large to index is still searched for names, as far as this.
const MAX_SEARCHED_BYTES: u64 = 1_000_000_000;
/// Enough for a `#!` line, and to tell text from other data.
const START_BYTES: u64 = 1024;

/// Why a file of a known language is not in the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SkipReason {
    TooLarge,
    Binary,
    Unreadable,
    Symlink,
    Minified,
    TooDeep,
    TimedOut,
}

impl SkipReason {
    pub(super) const ALL: [Self; 7] = [
        Self::TooLarge,
        Self::Binary,
        Self::Unreadable,
        Self::Symlink,
        Self::Minified,
        Self::TooDeep,
        Self::TimedOut,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::TooLarge => "too large",
            Self::Binary => "binary",
            Self::Unreadable => "unreadable",
            Self::Symlink => "symlink",
            Self::Minified => "minified",
            Self::TooDeep => "nested too deeply",
            Self::TimedOut => "timed out",
        }
    }
}

/// The blake3 hash of a file's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentHash(pub [u8; 32]);

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(*blake3::hash(bytes).as_bytes())
    }

    pub fn to_hex(self) -> String {
        blake3::Hash::from_bytes(self.0).to_hex().to_string()
    }
}

/// Bytes as text with `\n` line ends. A byte-order mark picks the encoding, else it is UTF-8.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
    if text.contains('\r') { text.replace(line_end, "\n") } else { text.into_owned() }
}

pub fn has_invalid_bytes(path: &Path) -> bool {
    let Ok(bytes) = read_bytes(path) else { return false };
    let (_, _, had_errors) = encoding_rs::UTF_8.decode(&bytes);
    had_errors
}

/// The bytes of a regular file.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, SkipReason> {
    let is_notebook = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("ipynb"));
    let is_database = path.ends_with("compile_commands.json");
    let limit = if is_notebook || is_database { MAX_BULKY_BYTES } else { MAX_FILE_BYTES };
    match size_of_regular(path)? {
        size if size > limit => Err(SkipReason::TooLarge),
        size => read_up_to(path, size, limit),
    }
}

/// The first characters of a regular file.
pub fn read_start(path: &Path) -> Result<String, SkipReason> {
    read_up_to(path, size_of_regular(path)?, START_BYTES).map(|bytes| decode(&bytes))
}

/// The text of a regular file, even if it is too large for the index or has NUL bytes.
pub fn read_whatever(path: &Path) -> Result<String, SkipReason> {
    read_up_to(path, size_of_regular(path)?, MAX_SEARCHED_BYTES)
        .map(|bytes| without_keys(decode(&bytes)))
}

fn without_keys(text: String) -> String {
    if let Cow::Owned(redacted) = keys::redacted(&text) { redacted } else { text }
}

fn size_of_regular(path: &Path) -> Result<u64, SkipReason> {
    match path.symlink_metadata() {
        Ok(own) if own.is_symlink() => Err(SkipReason::Symlink),
        Ok(own) if own.is_file() => Ok(own.len()),
        // Opening a pipe or a device could block for ever.
        _ => Err(SkipReason::Unreadable),
    }
}

fn read_up_to(path: &Path, size: u64, limit: u64) -> Result<Vec<u8>, SkipReason> {
    let mut bytes = Vec::with_capacity(size.min(limit) as usize);
    File::open(path)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .or(Err(SkipReason::Unreadable))?;
    Ok(bytes)
}

/// The text of a regular file and the hash of its bytes. Private keys in it are blanked out, so
/// that nothing that is made from it can hold one.
pub fn read(path: &Path) -> Result<(String, ContentHash), SkipReason> {
    let bytes = read_bytes(path)?;
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(SkipReason::Binary);
    }
    Ok((without_keys(text), ContentHash::of(&bytes)))
}

impl Root {
    /// The text of a listed file, as `read` gives it. A link is followed as the index follows it.
    pub(crate) fn text_of(&self, file: &str) -> Option<String> {
        let outcome = match read(&self.path().join(file)) {
            Err(SkipReason::Symlink) => read(&self.real_path(file)?),
            outcome => outcome,
        };
        outcome.ok().map(|(text, _)| text)
    }

    /// The other path of a listed file that is a link, or lies under one.
    pub(crate) fn link_target(&self, file: &str) -> Option<String> {
        Some(self.relative(&self.real_path(file)?)).filter(|target| target != file)
    }
}

impl Place {
    pub fn read_bytes(&self) -> Result<Vec<u8>> {
        read_bytes(&self.path).map_err(|reason| self.refusal(reason))
    }

    pub(super) fn refusal(&self, reason: SkipReason) -> Error {
        let why = match reason {
            SkipReason::Unreadable
                if self.path.is_file()
                    && let Err(error) = File::open(&self.path) =>
            {
                return Error::io("read", self.shown().as_ref())(error);
            }
            SkipReason::TooLarge => format!("over {MAX_FILE_BYTES} bytes"),
            SkipReason::Binary => "binary, not UTF-8 text".to_owned(),
            _ => "not a regular file".to_owned(),
        };
        Error::Argument(format!("{} is {why}", self.shown()))
    }
}
