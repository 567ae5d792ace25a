//! A folder that holds one LMDB environment at a time, and notices when that has been damaged.
//!
//! LMDB has no checksums, and a damaged file can crash its reader or give wrong rows. So after each
//! commit the data file gets a [`Seal`].
//!
//! What merely keeps this process from opening the files is an error, and never counts as damage.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::lmdb::{self, DATA_FILE, Environment, LOCK_BYTES, LOCK_FILE};
use super::seal::Seal;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::source;

/// Holds the name of the folder that is in force.
const CURRENT: &str = "current";

#[derive(Debug, Clone)]
pub struct SealedEnv(pub PathBuf);

pub enum State {
    Absent,
    Damaged,
    Sound(Environment),
}

/// The right to change a sealed environment. It ends with its process, so a crash leaves nothing locked.
pub struct WriteLock<'a> {
    sealed: &'a SealedEnv,
    _lock: File,
}

fn seal(folder: &Path) -> Result<()> {
    Seal::OWN.set(folder).map_err(Error::io("write", &folder.join(DATA_FILE)))
}

impl SealedEnv {
    /// Waits only if a writer may be between its commit and its seal.
    pub fn open(&self) -> Result<State> {
        match self.inspect()? {
            State::Damaged => self.lock()?.open(),
            state => Ok(state),
        }
    }

    pub fn lock(&self) -> Result<WriteLock<'_>> {
        Ok(WriteLock { sealed: self, _lock: source::lock(&self.0.join("lock"))? })
    }

    pub fn lock_unless(&self, cancel: &Cancel) -> Result<WriteLock<'_>> {
        Ok(WriteLock { sealed: self, _lock: source::lock_unless(&self.0.join("lock"), cancel)? })
    }

    fn inspect(&self) -> Result<State> {
        match self.current() {
            Err(Error::Store(_)) => Ok(State::Damaged),
            state => state,
        }
    }

    fn current(&self) -> Result<State> {
        let pointer = self.0.join(CURRENT);
        let name = match fs::read(&pointer) {
            Ok(name) => name,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(State::Absent),
            Err(error) => return Err(lmdb::open_error(&pointer, error)),
        };
        let folder = self.0.join(&*String::from_utf8_lossy(&name));
        let metadata =
            |name| folder.join(name).metadata().map_err(|error| lmdb::open_error(&folder, error));
        let has_lock = match metadata(LOCK_FILE) {
            Err(Error::Store(_)) => false,
            lock => lock?.len() >= LOCK_BYTES as u64,
        };
        if !has_lock {
            lmdb::abandon(&folder);
            return Ok(State::Damaged);
        }
        if !Seal::OWN.is_whole(&folder).map_err(|error| lmdb::open_error(&folder, error))? {
            return Ok(State::Damaged);
        }
        let environment = lmdb::open(&folder)?;
        environment.env.read_txn()?;
        Ok(State::Sound(environment))
    }
}

impl WriteLock<'_> {
    pub fn open(&self) -> Result<State> {
        self.sealed.inspect()
    }

    /// A transaction that fails leaves the data whole, so that is sealed too.
    pub fn change(
        &self,
        environment: &Environment,
        write: impl FnOnce(&Environment) -> Result<()>,
    ) -> Result<()> {
        write(environment).and(seal(environment.env.path()))
    }

    /// Fills a new environment beside the old one, which readers keep until the new is whole.
    pub fn replace(&self, fill: impl FnOnce(&Environment) -> Result<()>) -> Result<Environment> {
        let home = &self.sealed.0;
        let folder = tempfile::Builder::new()
            .prefix("tables-")
            .tempdir_in(home)
            .map_err(Error::io("write to", home))?;
        let environment = lmdb::create(folder.path())?;
        self.change(&environment, fill)?;
        let name = folder.path().file_name().unwrap_or_default();
        source::write(&home.join(CURRENT), name.as_encoded_bytes())?;
        let folder = folder.keep();
        let entries = fs::read_dir(home).map_err(Error::io("list", home))?;
        for old in entries.flatten().filter(|entry| entry.path() != folder && entry.path().is_dir())
        {
            // Where a folder in use cannot be removed, the next rebuild tries again.
            fs::remove_dir_all(old.path()).ok();
        }
        Ok(environment)
    }
}
