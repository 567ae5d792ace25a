//! What cannot be derived again, as lines of JSON under `.codalog/state/` that are only appended.
//!
//! Each line has the format's version and its time. A line that a crash has torn is passed over.

pub mod learning;
mod phase;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use phase::{Confidence, Intent, Phase};

use crate::error::{Error, Result};
use crate::source::{self, Root};

pub const FOLDER: &str = ".codalog/state";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Line<T> {
    #[serde(rename = "v")]
    version: u32,
    /// Seconds since 1970.
    pub at: i64,
    #[serde(flatten)]
    pub record: T,
}

/// The lines of one file. A file that does not exist has none.
pub fn read<T: DeserializeOwned>(root: &Root, name: &str) -> Result<Vec<Line<T>>> {
    let path = root.inside(&format!("{FOLDER}/{name}"))?;
    let text = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        bytes => source::decode(&bytes.map_err(Error::io("read", &path))?),
    };
    let mut lines = Vec::new();
    for line in text.lines() {
        let Ok(Line { version, at, record }) = serde_json::from_str::<Line<Value>>(line) else {
            continue;
        };
        if version != VERSION {
            return Err(Error::Argument(format!(
                "{} has a line of version {version}, and this codalog reads version {VERSION}",
                path.display()
            )));
        }
        if let Ok(record) = serde_json::from_value(record) {
            lines.push(Line { version, at, record });
        }
    }
    Ok(lines)
}

/// A file that no one else appends to while this is held.
pub struct Appender {
    file: File,
    path: PathBuf,
}

impl Appender {
    pub fn open(root: &Root, name: &str) -> Result<Self> {
        let ignore = root.inside(&format!("{FOLDER}/.gitignore"))?;
        if !ignore.exists() {
            source::write(&ignore, b"*\n")?;
        }
        let path = root.inside(&format!("{FOLDER}/{name}"))?;
        Ok(Self { file: source::lock(&path)?, path })
    }

    pub fn append(&mut self, record: impl Serialize) -> Result<()> {
        let line = Line { version: VERSION, at: Timestamp::now().as_second(), record };
        self.write(&line).map_err(Error::io("write", &self.path))
    }

    fn write(&mut self, line: &impl Serialize) -> io::Result<()> {
        let lead = if self.ends_in_torn_line()? { "\n" } else { "" };
        let text = format!("{lead}{}\n", serde_json::to_string(line)?);
        self.file.write_all(text.as_bytes())?;
        self.file.sync_data()
    }

    /// Leaves the position at the end of the file.
    fn ends_in_torn_line(&mut self) -> io::Result<bool> {
        let is_empty = self.file.seek(SeekFrom::End(-1)).is_err();
        if is_empty {
            return Ok(false);
        }
        let mut last = [0];
        self.file.read_exact(&mut last)?;
        Ok(&last != b"\n")
    }
}
