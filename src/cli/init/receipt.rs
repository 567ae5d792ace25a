//! What a file held before `init` changed it, so that `--remove` can put that back.
//!
//! Receipts lie in the user's data folder. In the project they would be committed, and a clone
//! could bring its own.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::NAME;
use crate::error::warn;
use crate::settings::DATA_HOME;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// There is none if `init` has made the file.
    pub before: Option<String>,
    pub after: String,
    /// How many of the folders around the file `init` has made.
    pub new_folders: usize,
}

impl Receipt {
    /// One that cannot be read is none, as on another machine.
    pub fn of(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(place_for(file)?).ok()?).ok()
    }

    pub fn keep(&self, file: &Path) {
        let place = place_for(file).ok_or_else(|| io::Error::other("there is no data folder"));
        if let Err(why) = place.and_then(|place| self.write(&place)) {
            warn(&format!("`--remove` may not restore {} exactly: {why}", file.display()));
        }
    }

    /// Settings may hold secrets, and only its owner can read a temporary file.
    fn write(&self, place: &Path) -> io::Result<()> {
        let folder = place.parent().unwrap_or(place);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec(self)?)?;
        draft.persist(place)?;
        Ok(())
    }

    pub fn forget(file: &Path) {
        if let Some(place) = place_for(file) {
            // Most files have none.
            fs::remove_file(place).ok();
        }
    }
}

fn place_for(file: &Path) -> Option<PathBuf> {
    let home = DATA_HOME.path().filter(|home| home.is_absolute()).or_else(dirs::data_dir)?;
    let digest = blake3::hash(file.as_os_str().as_encoded_bytes());
    Some(home.join(NAME).join("init").join(format!("{}.json", &digest.to_hex()[..32])))
}
