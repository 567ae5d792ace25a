//! The files of installed libraries, which get their ids as imports lead to them.
//!
//! They are in no table, and their ids depend on the order of the work. So what the tables say of the
//! project's files is worked out here from the files around, and no result may go by an id.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::files::{FileKey, FileOrigin, Files, Host, Source};
use super::refs::{DefRef, FileId, Key, digest};
use super::unit::Unit;
use crate::extract::facts::{DefId, ExprId, Form};
use crate::extract::{Facts, Name};
use crate::lang::modules::installed::{Importer, Installed, LibraryFile, Wanted};
use crate::lang::{Family, Language};
use crate::source::{Memo, Root, intern};

pub struct Libraries {
    pub installed: Installed,
    /// The id of the first file.
    start: usize,
    files: boxcar::Vec<InstalledFile>,
    /// By the file and the Rust module that declares it.
    ids: Memo<(LibraryFile, Option<DefRef>), FileId>,
    answers: Memo<(Asker, Wanted), Option<FileId>>,
}

/// Where an import stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Asker {
    /// In a file of the project's package in this folder.
    Project(Family, &'static str),
    /// In this module of a library.
    Library(DefRef),
}

pub struct InstalledFile {
    pub source: Source,
    pub place: LibraryFile,
    /// The Rust module that declares it.
    pub parent: Option<DefRef>,
    loaded: OnceLock<Loaded>,
    go_package: OnceLock<Vec<FileId>>,
}

pub struct Loaded {
    pub unit: Unit,
    pub bytes: usize,
    /// Stands for its text and its name.
    pub digest: u64,
    /// What is written apart from a type, by the last name of that type.
    pub detached: FxHashMap<Key, Vec<DefId>>,
}

impl Libraries {
    pub fn new(root: &Root, start: usize) -> Self {
        Self {
            installed: Installed::new(root),
            start,
            files: boxcar::Vec::new(),
            ids: Memo::default(),
            answers: Memo::default(),
        }
    }

    pub fn get(&self, file: FileId) -> Option<&InstalledFile> {
        self.files.get(file.index().checked_sub(self.start)?)
    }

    pub fn locate(&self, asker: Asker, wanted: Wanted) -> Option<FileId> {
        let question = (asker, wanted);
        self.answers.get(&question, || {
            let (family, from, module) = match asker {
                Asker::Project(family, home) => (family, Importer::Project(home), None),
                Asker::Library(module) => {
                    let file = self.get(module.file)?;
                    (file.source.language.family, Importer::Library(&file.place), Some(module))
                }
            };
            let place = self.installed.locate(family, from, &question.1)?;
            let parent = module.filter(|_| matches!(question.1, Wanted::Child { .. }));
            self.register(place, parent)
        })
    }

    /// The files of the Go package that has `file`, in the order of their names.
    pub fn go_package<'l>(&'l self, file: &'l InstalledFile) -> &'l [FileId] {
        file.go_package.get_or_init(|| {
            let places = self.installed.go_package(&file.place).into_iter();
            places.filter_map(|place| self.register(place, None)).collect()
        })
    }

    fn register(&self, place: LibraryFile, parent: Option<DefRef>) -> Option<FileId> {
        let source = Source {
            path: intern(&place.path),
            key: FileKey(digest(&place)),
            language: Language::of(&place.path)?,
            origin: FileOrigin::Installed,
        };
        let add = || {
            let file = InstalledFile {
                source,
                place: place.clone(),
                parent,
                loaded: OnceLock::new(),
                go_package: OnceLock::new(),
            };
            FileId((self.start + self.files.push(file)) as u32)
        };
        Some(self.ids.get(&(place.clone(), parent), add))
    }
}

impl InstalledFile {
    /// A file that cannot be read or parsed declares nothing.
    pub fn load(&self, id: FileId, files: &Files, host: &dyn Host) -> &Loaded {
        self.loaded.get_or_init(|| {
            let text = files.libraries.installed.text(&self.place).unwrap_or_default();
            let facts: Option<Arc<Facts>> = host.installed_facts(&self.source, &text);
            let unit = Unit::of(id, facts.unwrap_or_else(|| host.facts(&self.source)), files, host);
            Loaded {
                bytes: text.len(),
                digest: digest((&self.place.module, &self.place.path, text)),
                detached: detached(&unit),
                unit,
            }
        })
    }
}

fn detached(unit: &Unit) -> FxHashMap<Key, Vec<DefId>> {
    let mut by_owner: FxHashMap<Key, Vec<DefId>> = FxHashMap::default();
    for (id, def) in unit.facts.each_def() {
        if let Some(name) = def.owner.and_then(|owner| last_name(&unit.facts, owner)) {
            by_owner.entry(unit.word(name).key).or_default().push(id);
        }
    }
    by_owner
}

fn last_name(facts: &Facts, ty: ExprId) -> Option<Name> {
    match facts[ty].form {
        Form::Name(name) | Form::Member { name, .. } => Some(name),
        Form::Generic { base, .. } => last_name(facts, base),
        _ => None,
    }
}
