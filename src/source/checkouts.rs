//! The repositories of a project besides the root's own.

use serde::{Deserialize, Serialize};

use super::path;

/// Their top folders, sorted. One that lies outside the root starts with `../`.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkouts(Vec<String>);

impl Checkouts {
    pub fn new(mut folders: Vec<String>) -> Self {
        folders.sort_unstable();
        folders.dedup();
        Self(folders)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether a folder is the top of one of them, or the root.
    pub fn is_top(&self, folder: &str) -> bool {
        folder.is_empty() || self.0.binary_search_by(|top| top.as_str().cmp(folder)).is_ok()
    }

    /// The top of the innermost one that holds a file or a folder, or else the root.
    pub fn of<'p>(&self, place: &'p str) -> &'p str {
        if self.is_empty() {
            return "";
        }
        let mut outward = std::iter::once(place).chain(path::ancestors(place));
        outward.find(|folder| self.is_top(folder)).unwrap_or("")
    }

    pub fn are_apart(&self, a: &str, b: &str) -> bool {
        self.of(a) != self.of(b)
    }
}
