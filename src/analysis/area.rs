//! The part of a project that a question is narrowed to.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::lang;
use crate::source::{Place, git};

/// The files at a place, or only those of them that have changed.
pub struct Area {
    pub place: Place,
    changed: Option<BTreeSet<String>>,
}

impl Area {
    pub fn new(place: Place, changed_since: Option<&str>) -> Result<Self> {
        let Some(git_ref) = changed_since.filter(|git_ref| !git_ref.is_empty()) else {
            return Ok(Self { place, changed: None });
        };
        let changed = git::changed(&place.home, git_ref, &lang::is_code)?;
        let changed = changed.into_iter().map(|file| file.path);
        Ok(Self { changed: Some(changed.collect()), place })
    }

    pub fn holds(&self, file: &str) -> bool {
        self.place.holds(file) && self.changed.as_ref().is_none_or(|changed| changed.contains(file))
    }
}
