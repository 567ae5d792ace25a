//! The relations on disk. Only this module names LMDB.
//!
//! All rows that come from one file are one [`Block`], so that replacing a file is one write.
//! Postings lead from the value of an indexed column to its rows.

mod block;
mod blocks;
mod cache;
mod lmdb;
mod overlay;
mod pending;
pub mod schema;
mod scratch;
mod seal;
mod sealed;
pub mod sidecar;
mod snapshot;
mod tables;
mod values;

use std::path::{Path, PathBuf};

pub use block::{Block, BlockBuilder, BlockKey, Cell, Rows, floats};
pub use blocks::Blocks;
pub use cache::Cache;
pub use lmdb::address_limit;
pub use overlay::{Catalog, MadeBlocks, Overlay, copied_bytes};
pub use pending::Pending;
pub use scratch::Scratch;
pub use snapshot::Snapshot;
pub use tables::{Record, RecordKey, Update};
pub use values::{EXACT_BELOW, Table, Value, as_integer};

use crate::cancel::Cancel;
use crate::error::{Error, Result};
use sealed::{SealedEnv, State, WriteLock};
use tables::Tables;

/// The store of one root. Any number of processes may use it at once.
#[derive(Debug, Clone)]
pub struct Store(SealedEnv);

/// The right to change a store.
pub struct Writer<'a>(WriteLock<'a>);

pub enum Stored {
    Absent,
    Damaged,
    /// The relations as they are now.
    Sound(Snapshot),
}

impl Stored {
    fn of(state: State) -> Result<Self> {
        match state {
            State::Absent => Ok(Self::Absent),
            State::Damaged => Ok(Self::Damaged),
            State::Sound(environment) => match Snapshot::new(Tables(environment)) {
                Err(Error::Store(_)) => Ok(Self::Damaged),
                snapshot => snapshot.map(Self::Sound),
            },
        }
    }
}

impl Store {
    pub fn at(folder: PathBuf) -> Self {
        Self(SealedEnv(folder))
    }

    pub fn folder(&self) -> &Path {
        &self.0.0
    }

    pub fn snapshot(&self) -> Result<Stored> {
        Stored::of(self.0.open()?)
    }

    /// Waits for any other writer to finish.
    pub fn writer(&self) -> Result<Writer<'_>> {
        self.0.lock().map(Writer)
    }

    /// The same, but a cancellation ends the wait.
    pub fn writer_unless(&self, cancel: &Cancel) -> Result<Writer<'_>> {
        self.0.lock_unless(cancel).map(Writer)
    }
}

impl Writer<'_> {
    pub fn snapshot(&self) -> Result<Stored> {
        Stored::of(self.0.open()?)
    }

    /// Replaces the relations with those of `snapshot`, which is of another store.
    pub fn copy(self, snapshot: &Snapshot) -> Result<()> {
        self.0.replace(|environment| snapshot.copy_to(&Tables(environment.clone()))).map(drop)
    }

    /// Changes the relations in one transaction, or with `starts_anew` replaces them all.
    pub fn write(self, update: Update, starts_anew: bool) -> Result<Snapshot> {
        let apply = |environment: &lmdb::Environment| Tables(environment.clone()).apply(update);
        if starts_anew {
            return Snapshot::new(Tables(self.0.replace(apply)?));
        }
        let State::Sound(environment) = self.0.open()? else {
            return Err(Error::Store("it was damaged while it was being updated".to_owned()));
        };
        self.0.change(&environment, apply)?;
        Snapshot::new(Tables(environment))
    }
}
