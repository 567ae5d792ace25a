//! How one tree of files differs from the one that the store was made of.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::consulted::Consulted;
use super::links;
use super::load::Loader;
use super::manifest::{Content, Entry};
use crate::error::Result;
use crate::lang::Family;
use crate::resolve::{Changes, Edit, FileKey, Files};

/// A file that is not there has inert content.
pub struct FileChange {
    pub path: String,
    pub old: Content,
    pub new: Content,
}

/// What must be remembered of the old entries, which an update changes in place.
pub struct Baseline {
    families: BTreeSet<Family>,
    originals: BTreeMap<String, String>,
}

pub struct Difference {
    pub files: Vec<FileChange>,
    /// The links whose content is the same, but which have another original, or none any more.
    relinked: Vec<String>,
    /// The families of languages that had no file.
    new_families: Vec<Family>,
    pub has_new_layout: bool,
    pub has_new_libraries: bool,
}

impl Baseline {
    pub fn of(entries: &[Entry]) -> Self {
        Self { families: families(entries), originals: links::originals(entries) }
    }
}

fn families(entries: &[Entry]) -> BTreeSet<Family> {
    let mut families = BTreeSet::new();
    let mut last = None;
    for language in entries.iter().filter_map(|entry| entry.content.language()) {
        if last.replace(language.family) != Some(language.family) {
            families.insert(language.family);
        }
    }
    families
}

impl FileChange {
    /// Makes one of the changes that follow each other in a file, and drops it if they undo each other.
    pub fn joined(mut changes: Vec<Self>) -> Vec<Self> {
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes.dedup_by(|later, earlier| {
            let is_same = later.path == earlier.path;
            if is_same {
                earlier.new = later.new;
            }
            is_same
        });
        changes.retain(|change| change.old != change.new);
        changes
    }

    pub fn alters_layout(&self, consulted: &Consulted) -> bool {
        let role =
            |content: Content| (content.language().map(|it| it.id()), content.may_be_manifest());
        role(self.old) != role(self.new) || consulted.has_listed(&self.path)
    }
}

impl Difference {
    /// `entries` are the new ones, and `consulted` is what the old layout was made from.
    pub fn new(
        old: &Baseline,
        entries: &[Entry],
        files: Vec<FileChange>,
        consulted: &Consulted,
    ) -> Self {
        let originals = links::originals(entries);
        let links: BTreeSet<&String> = originals.keys().chain(old.originals.keys()).collect();
        let relinked =
            links.into_iter().filter(|&link| originals.get(link) != old.originals.get(link));
        Self {
            relinked: relinked.cloned().collect(),
            new_families: families(entries).difference(&old.families).copied().collect(),
            has_new_layout: files.iter().any(|change| change.alters_layout(consulted)),
            has_new_libraries: false,
            files,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.relinked.is_empty()
            && !self.has_new_layout
            && !self.has_new_libraries
    }

    /// The same in the terms of resolution, for the new list of files.
    pub fn changes(&self, files: &Files, loader: &Loader) -> Result<Changes> {
        let edit = |FileChange { path, old, new }: &FileChange| {
            let file = files.find(FileKey::of(path))?;
            let is_comparable = old.language().map(|it| it.id())
                == new.language().map(|it| it.id())
                && self.relinked.binary_search(path).is_err();
            let former = if is_comparable { loader.cached(path, *old) } else { Ok(None) };
            Some(former.map(|former| Edit { file, former }))
        };
        let mut edited: Vec<Edit> =
            self.files.par_iter().filter_map(edit).collect::<Result<_>>()?;
        let relinked = self.relinked.iter().filter_map(|path| files.find(FileKey::of(path)));
        let preludes = self.new_families.iter().flat_map(|&family| files.preludes(family)).copied();
        edited.extend(relinked.chain(preludes).map(|file| Edit { file, former: None }));

        let is_gone = |it: &&FileChange| it.old.language().is_some() && it.new.language().is_none();
        let removed = self.files.iter().filter(is_gone).map(|it| FileKey::of(&it.path)).collect();
        Ok(Changes {
            edited,
            removed,
            has_new_layout: self.has_new_layout,
            has_new_libraries: self.has_new_libraries,
        })
    }
}
