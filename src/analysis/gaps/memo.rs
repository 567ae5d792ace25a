//! What the notes under every answer read from the index, kept for one revision.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::Gap;
use crate::error::Result;
use crate::lang::Family;

#[derive(Debug, Default)]
pub struct DoubtMemo {
    /// The gaps that can be searched, in the order of files and lines.
    pub searchable: OnceLock<Vec<Gap>>,
    /// The families of the symbols with a name.
    pub families: ByName<BTreeSet<Family>>,
    /// How many calls with a name are only guesses.
    pub guesses: ByName<usize>,
}

#[derive(Debug, Default)]
pub struct ByName<T>(Mutex<FxHashMap<String, T>>);

impl<T: Clone> ByName<T> {
    pub fn get(&self, name: &str, find: impl FnOnce() -> Result<T>) -> Result<T> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(name) {
            return Ok(value.clone());
        }
        let value = find()?;
        known().insert(name.to_owned(), value.clone());
        Ok(value)
    }
}
