//! Values that are dear to compute, kept under a hash of their input for all roots together.

use std::io::ErrorKind;
use std::iter::Peekable;
use std::path::Path;

use super::lmdb::Environment;
use super::sealed::{SealedEnv, State};
use crate::error::{Error, Result};

const BATCH_BYTES: usize = 16 << 20;

/// A cache that is absent or damaged is empty. One that cannot be opened is too, and is left alone.
pub struct Cache {
    sealed: SealedEnv,
    environment: Option<Environment>,
}

impl Cache {
    pub fn open(folder: &Path) -> Result<Self> {
        let sealed = SealedEnv(folder.to_owned());
        let environment = match sealed.open() {
            Ok(State::Sound(environment)) => Some(environment),
            Ok(State::Absent | State::Damaged) | Err(_) => None,
        };
        Ok(Self { sealed, environment })
    }

    /// What `decode` makes of the value under `key`, if there was one when the cache was opened.
    pub fn get<T>(
        &self,
        key: &blake3::Hash,
        decode: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(Environment { env, map }) = &self.environment else { return Ok(None) };
        let transaction = env.read_txn()?;
        Ok(map.get(&transaction, key.as_bytes())?.and_then(decode))
    }

    /// An entry without a value is removed. With `starts_anew`, so are all that are not given.
    pub fn put(
        &self,
        entries: impl Iterator<Item = (blake3::Hash, Option<Vec<u8>>)>,
        starts_anew: bool,
    ) -> Result<()> {
        let mut entries = entries.peekable();
        if entries.peek().is_none() {
            return Ok(());
        }
        let write = |environment: &Environment| write_in_batches(environment, entries);
        let lock = self.sealed.lock()?;
        let written = match lock.open() {
            Err(_) => return Ok(()),
            Ok(State::Sound(environment)) if !starts_anew => lock.change(&environment, write),
            Ok(_) => lock.replace(write).map(drop),
        };
        match written {
            // Under a limit on address space, what does not fit is computed again next time.
            Err(Error::Io { source, .. }) if source.kind() == ErrorKind::OutOfMemory => Ok(()),
            written => written,
        }
    }
}

/// A transaction keeps all that it writes in memory.
fn write_in_batches(
    Environment { env, map }: &Environment,
    mut entries: Peekable<impl Iterator<Item = (blake3::Hash, Option<Vec<u8>>)>>,
) -> Result<()> {
    env.clear_stale_readers()?;
    while entries.peek().is_some() {
        let mut transaction = env.write_txn()?;
        let mut size = 0;
        while size < BATCH_BYTES
            && let Some((key, value)) = entries.next()
        {
            if let Some(value) = value {
                map.put(&mut transaction, key.as_bytes(), &value)?;
                size += value.len();
            } else {
                map.delete(&mut transaction, key.as_bytes())?;
            }
        }
        transaction.commit()?;
    }
    Ok(())
}
