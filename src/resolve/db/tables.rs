//! The tables that lead from a name to the definitions of it in all files.
//!
//! Each job gives its file's *entries*. A table's key leads to the files that have entries under it,
//! so that an edit which only moves definitions leaves all but its own record alone.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{OnceLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::files::{FileKey, Files};
use super::inputs::Input;
use super::names::Identity;
use super::namespaces::NamespaceId;
use super::records::{Record, RecordKey, Records};
use super::refs::{FileId, Key, mix};
use crate::extract::facts::DefId;
use crate::lang::Family;

/// The stages of resolution, in order. A job sees the tables of the earlier stages only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// What a file declares, which takes no other file.
    Declarations,
    /// The later parts of partial classes, the names of Go's imports, and what lies behind barrels
    /// and umbrella headers.
    Parts,
    /// Classes that are written apart from their owner. A method may belong to such a class.
    NestedClasses,
    /// Methods, extensions and `impl` blocks that are written apart from their type.
    Members,
    /// The interfaces that Go's types may implement.
    Interfaces,
    Edges,
}

impl Stage {
    pub const WITH_TABLES: [Self; 5] =
        [Self::Declarations, Self::Parts, Self::NestedClasses, Self::Members, Self::Interfaces];
}

/// Stands for something that members can be attached to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct OwnerKey(pub u64);

/// Stands for a scope across the edits of its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeKey(pub(super) FileKey, pub(super) Identity);

/// A table, with a key in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Table {
    /// The methods, or else the other callable symbols and the classes, that have one name.
    Namesakes {
        family: Family,
        name: Key,
        are_methods: bool,
    },
    ExtensionMethods(Family, Key),
    /// Each opening of a class in Ruby, by the digest of its qualified name.
    Openings(Family, u64),
    /// The files that declare the namespace with this key, or one within it.
    Namespace(u64),
    /// The files that declare names directly in a namespace, or all those of a package.
    NamespaceFiles(NamespaceId),
    NamespaceMembers(NamespaceId, Key),
    /// The functions and variables that only their own file sees. They are not in the table above,
    /// since every file may have one of the same name.
    PrivateMembers(NamespaceId, Key),
    /// The namespace blocks in headers that import other namespaces wholesale.
    Directives(NamespaceId),
    /// The Go files of a folder, by its digest. A command or an external test is no library.
    Packages {
        folder: u64,
        are_libraries: bool,
    },
    /// The files with imports that hold for their whole project.
    GlobalImports(Family),
    /// The Rust modules that declare a file as their child.
    Parents(FileKey),
    /// What a name in the config's `types` may mean, by its digest.
    Configured {
        name: u64,
        are_classes: bool,
    },
    /// The numbers of the includes that paste in one variant of a file.
    Includers(FileKey, u32),
    /// The files that use a module of Fortran only under an `#if`.
    ConditionalUses(Key),
    /// Has an entry if any of the next three tables has.
    HasAutoImports,
    /// The files from which Nuxt may import a name by itself.
    AutoImports(Key),
    /// Those of them that pass on all the names of another.
    AutoImportedBarrels,
    /// The constants that generated typings declare in place of an import.
    GlobalConstants(Key),
    /// The components that Nuxt finds by itself, by the digest of their name.
    Tags(u64),
    /// The components, and the properties of all instances, that are registered with Vue.
    Registered(Key),
    /// The classes of Angular that name a file as their template.
    TemplateOwners(FileKey),
    /// Those that a template knows by a tag, an attribute or the name of a pipe.
    Selectors(Key),
    /// The later parts of a class.
    Parts(OwnerKey),
    /// The imports of a Go file that bind a name.
    PackageImports(FileKey, Key),
    /// Has an entry if the next three tables list the scope's wildcard imports.
    Barrel(ScopeKey),
    /// The wildcards that lead to a module with this name, to which no other leads.
    Wildcards(ScopeKey, Key),
    /// The first of several that lead to the same module with this name.
    SharedWildcards(ScopeKey, Key),
    /// The wildcards that may lead to any name.
    OpenWildcards(ScopeKey),
    /// Has an entry if the next table lists what the header pastes in.
    Umbrella(FileKey),
    /// Has an entry if the first file pastes in the second.
    Pasted(FileKey, FileKey),
    /// The files that attach anything to an owner in one stage.
    Attaching(Stage, OwnerKey),
    AttachedMembers(Stage, OwnerKey, Key),
    AttachedMethods(OwnerKey),
    AttachedBlocks(OwnerKey),
    /// The files with a block that gives a library's type a method of this name.
    LibraryExtensions(Family, Key),
    /// The interfaces that are implemented implicitly, by the name of one of their methods.
    Interfaces(Family, Key),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TableKey(#[serde(with = "postcard::fixint::le")] pub(super) u64);

impl Table {
    /// The one whose jobs fill it.
    pub fn stage(self) -> Stage {
        match self {
            Self::Parts(_) | Self::PackageImports(..) => Stage::Parts,
            Self::Barrel(_) | Self::OpenWildcards(_) => Stage::Parts,
            Self::Wildcards(..) | Self::SharedWildcards(..) => Stage::Parts,
            Self::Umbrella(_) | Self::Pasted(..) => Stage::Parts,
            Self::Attaching(stage, _) | Self::AttachedMembers(stage, ..) => stage,
            Self::AttachedMethods(_) | Self::AttachedBlocks(_) => Stage::Members,
            Self::LibraryExtensions(..) => Stage::Members,
            Self::Interfaces(..) => Stage::Interfaces,
            _ => Stage::Declarations,
        }
    }

    pub fn key(self) -> TableKey {
        TableKey(mix(self))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub key: TableKey,
    pub def: DefId,
    /// Tells whether it is the same entry after an edit. For a package, it is the package's key,
    /// and in a table of numbers the number.
    #[serde(with = "postcard::fixint::le")]
    pub identity: Identity,
}

type FileList = SmallVec<[FileId; 2]>;

/// What is stored, and over it what the present update has changed.
pub struct Tables<'a> {
    files: &'a Files,
    records: Records<'a>,
    changed_lists: FxHashMap<TableKey, FileList>,
    stored_lists: RwLock<FxHashMap<TableKey, FileList>>,
    /// By stage, then by file. Each is sorted by key.
    entries: [Vec<OnceLock<Box<[Entry]>>>; Stage::WITH_TABLES.len()],
}

impl<'a> Tables<'a> {
    pub fn new(files: &'a Files, records: Records<'a>) -> Self {
        Self {
            files,
            records,
            changed_lists: FxHashMap::default(),
            stored_lists: RwLock::default(),
            entries: Stage::WITH_TABLES.map(|_| vec![OnceLock::new(); files.count()]),
        }
    }

    /// The files that have entries under a key, in order.
    pub(super) fn files(&self, key: TableKey) -> Cow<'_, [FileId]> {
        match self.changed_lists.get(&key) {
            Some(files) => files.as_slice().into(),
            None => self.with_stored(key, |files| files.to_vec()).into(),
        }
    }

    pub(super) fn has(&self, key: TableKey) -> bool {
        match self.changed_lists.get(&key) {
            Some(files) => !files.is_empty(),
            None => self.with_stored(key, |files| !files.is_empty()),
        }
    }

    pub(super) fn entries(&self, stage: Stage, file: FileId, key: TableKey) -> &[Entry] {
        under(self.all_entries(stage, file), key)
    }

    fn all_entries(&self, stage: Stage, file: FileId) -> &[Entry] {
        let load = || self.stored_entries(stage, self.files.source(file).key);
        self.entries[stage as usize][file.index()].get_or_init(load)
    }

    fn stored_entries(&self, stage: Stage, file: FileKey) -> Box<[Entry]> {
        self.records.get(RecordKey::Entries(stage, file))
    }

    fn with_stored<T>(&self, key: TableKey, read: impl FnOnce(&[FileId]) -> T) -> T {
        if self.records.is_empty() {
            return read(&[]);
        }
        let known = self.stored_lists.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(files) = known.get(&key) {
            return read(files);
        }
        drop(known);
        // Files that are gone drop out here.
        let keys: Vec<FileKey> = self.records.get(RecordKey::Table(key));
        let files = keys.into_iter().filter_map(|key| self.files.find(key)).collect();
        let mut known = self.stored_lists.write().unwrap_or_else(PoisonError::into_inner);
        read(known.entry(key).or_insert(files))
    }

    /// Takes the result of a job, and adds what it alters to `changed`. The numbers of definitions
    /// mean the same before and after unless the file `is_edited`. Says whether anything differs.
    pub fn replace(
        &mut self,
        stage: Stage,
        file: FileId,
        is_edited: bool,
        mut new: Vec<Entry>,
        changed: &mut FxHashSet<Input>,
    ) -> bool {
        new.sort_by_key(|entry| entry.key);
        new.dedup();
        let old = self.all_entries(stage, file).to_vec();
        if old == new {
            return false;
        }
        let keys: BTreeSet<TableKey> = old.iter().chain(&new).map(|entry| entry.key).collect();
        for key in keys {
            let before = under(&old, key);
            let after = under(&new, key);
            let is_same = |(a, b): (&Entry, &Entry)| {
                a.identity == b.identity && (is_edited || a.def == b.def)
            };
            if before.len() == after.len() && before.iter().zip(after).all(is_same) {
                continue;
            }
            let was_present = self.has(key);
            if before.is_empty() != after.is_empty() {
                self.set_listed(key, file, !after.is_empty());
            }
            // A first build has no readers to tell.
            if !self.records.is_empty() {
                changed.insert(Input::entries(key));
                changed.extend((was_present != self.has(key)).then(|| Input::presence(key)));
            }
        }
        self.entries[stage as usize][file.index()] = OnceLock::from(new.into_boxed_slice());
        true
    }

    /// Takes out a file that is gone, and adds what that alters to `changed`.
    pub fn remove(&mut self, file: FileKey, changed: &mut FxHashSet<Input>) {
        for stage in Stage::WITH_TABLES {
            for Entry { key, .. } in self.stored_entries(stage, file) {
                changed.insert(Input::entries(key));
                if self.list_mut(key).is_empty() {
                    changed.insert(Input::presence(key));
                }
            }
        }
    }

    fn set_listed(&mut self, key: TableKey, file: FileId, is_listed: bool) {
        let files = self.list_mut(key);
        match files.binary_search(&file) {
            Err(place) if is_listed => files.insert(place, file),
            Ok(place) if !is_listed => _ = files.remove(place),
            _ => {}
        }
    }

    fn list_mut(&mut self, key: TableKey) -> &mut FileList {
        if !self.changed_lists.contains_key(&key) {
            let stored = self.with_stored(key, FileList::from_slice);
            self.changed_lists.insert(key, stored);
        }
        self.changed_lists.entry(key).or_default()
    }

    /// The record of a job's entries, as they are now.
    pub fn record_of(&self, stage: Stage, file: FileId) -> Record {
        let key = RecordKey::Entries(stage, self.files.source(file).key);
        key.with(self.all_entries(stage, file))
    }

    /// The records of the keys whose files have changed.
    pub fn changed_records(&self) -> impl Iterator<Item = Record> {
        self.changed_lists.iter().map(|(&key, files)| {
            let keys = files.iter().map(|&file| self.files.source(file).key);
            RecordKey::Table(key).with(&keys.collect::<SmallVec<[FileKey; 4]>>())
        })
    }
}

fn under(entries: &[Entry], key: TableKey) -> &[Entry] {
    let rest = &entries[entries.partition_point(|entry| entry.key < key)..];
    &rest[..rest.partition_point(|entry| entry.key == key)]
}
