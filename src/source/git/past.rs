//! What each changed file was at an earlier commit, whatever its type.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::history::{Comparison, Test, comparisons, next_object};
use super::tracked::{SUBMODULE_MODE, tracked};
use crate::error::Result;
use crate::source::{Repositories, Root, decode, repositories};

const LINK_MODE: &str = "120000";

pub enum Was {
    Absent,
    File(Vec<u8>),
    Link(String),
}

/// The files that differ from what they were, by path.
pub type Past = BTreeMap<String, Was>;

/// What the files count as that git does not track.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Untracked {
    Added,
    /// A commit leaves them out.
    Unchanged,
}

/// Looks at the commit where `since` and `HEAD` parted, as [`super::changed`] does.
pub fn past(root: &Root, since: &str, untracked: Untracked, is_code: Test) -> Result<Past> {
    let Repositories { checkouts, unversioned } = repositories(root)?;
    let mut past = Past::new();
    for comparison in comparisons(root, &checkouts, since)? {
        comparison.add_past(untracked, &mut past)?;
    }
    if !checkouts.is_empty() && untracked == Untracked::Added {
        let new = unversioned.into_iter().filter(|file| is_code(file));
        past.extend(new.map(|file| (file, Was::Absent)));
    }
    Ok(past)
}

impl Comparison {
    fn add_past(&self, untracked: Untracked, past: &mut Past) -> Result<()> {
        let entries = tracked(self.git.folder())?;
        let tracked = FxHashSet::from_iter(entries.iter().map(|entry| entry.path.as_str()));
        let mut existed = Vec::new();
        for changed in self.changed()? {
            let file = &changed.path[self.prefix.len()..];
            let difference = &self.differences[file];
            let counts = untracked == Untracked::Added || tracked.contains(file);
            match &difference.old {
                _ if difference.is_elsewhere => {}
                Some(old) if old.mode != SUBMODULE_MODE => existed.push((changed.path, old)),
                _ if counts => _ = past.insert(changed.path, Was::Absent),
                _ => {}
            }
        }
        let request = String::from_iter(existed.iter().map(|(_, old)| format!("{}\n", old.object)));
        let batch = self.objects(&request)?;
        let mut rest = &batch[..];
        for (path, old) in existed {
            let object = next_object(&mut rest).ok_or_else(|| self.lacks(&path, ""))?;
            let was = match old.mode.as_str() {
                LINK_MODE => Was::Link(decode(object)),
                _ => Was::File(object.to_vec()),
            };
            past.insert(path, was);
        }
        Ok(())
    }
}
