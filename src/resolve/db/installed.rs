//! Installed libraries as one job sees them. It may read only so much of them.
//!
//! A file counts against the limits of each job that reaches it, whoever has loaded it. So what a job
//! finds does not depend on the others.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::inputs::Input;
use super::libraries::{Asker, InstalledFile, Libraries, Loaded};
use super::locating::Question;
use super::program::Program;
use super::refs::{DefRef, FileId, In, ScopeRef};
use crate::extract::facts::{DefId, ImportId, ImportKind};
use crate::lang::Family;
use crate::lang::modules::installed::{Installed, Vocabulary, Wanted};
use crate::lang::modules::{Located, Style};

/// Once a job has reached this many files or bytes, all other files count as not installed.
const MAX_FILES: usize = 1_000;
const MAX_BYTES: usize = 8_000_000;

/// What one job has read of the libraries.
#[derive(Debug, Default)]
pub struct Allowance {
    files: FxHashSet<FileId>,
    bytes: usize,
    /// Stands for all of that. It is 0 if nothing was found.
    pub digest: u64,
}

impl<'a> Program<'a> {
    fn libraries(&self) -> &'a Libraries {
        &self.shared.files.libraries
    }

    fn installed(&self, file: FileId) -> Option<&'a InstalledFile> {
        self.libraries().get(file)
    }

    fn loaded(&self, file: FileId) -> Option<&'a Loaded> {
        Some(self.installed(file)?.load(file, self.shared.files, self.shared.host))
    }

    pub fn is_installed(&self, file: FileId) -> bool {
        self.shared.files.is_installed(file)
    }

    /// Whether an installed file is more than a stand-in for a Python package without `__init__.py`.
    pub fn is_on_disk(&self, file: FileId) -> bool {
        self.installed(file).is_some_and(|file| self.libraries().installed.exists(&file.place))
    }

    /// What the definitions of an installed file are named after.
    pub fn installed_module(&self, file: FileId) -> Option<&'a str> {
        Some(&self.installed(file)?.place.module)
    }

    /// Whether the package of one of the project's files has a place for libraries.
    pub fn may_have_libraries(&self, file: FileId) -> bool {
        let family = self[file].family;
        Installed::supports(family)
            && self.home(file).is_some_and(|home| self.libraries().installed.has_any(family, home))
    }

    fn home(&self, file: FileId) -> Option<&'static str> {
        self.note(Input::libraries());
        match self.ask(Question::Home { of: self.key(file) }).place()? {
            Located::Folder(folder) => Some(folder),
            _ => None,
        }
    }

    /// The file that `from` gets by importing `module`, or by naming that crate.
    pub fn find_installed(&self, from: FileId, module: &str, style: Style) -> Option<FileId> {
        let asker = match self.is_library(from) {
            true => Asker::Library(from.at(DefId::FILE)),
            false => Asker::Project(self[from].family, self.home(from)?),
        };
        self.admit(self.libraries().locate(asker, Wanted::Module(module.to_owned(), style))?)
    }

    /// The file that an import names. In Python, `module` may be the start of its dotted name.
    pub fn installed_import(&self, id: In<ImportId>, module: &str) -> Option<FileId> {
        match self.unit(id.file).module_question(id.id)? {
            Question::Module { style, .. } => self.find_installed(id.file, module, style),
            Question::ChildModule { inline, name, attribute, .. } => {
                let parent = self.module_around(id.with(self[id.file].facts[id.id].scope))?;
                let wanted = Wanted::Child { inline, name, attribute };
                self.admit(self.libraries().locate(Asker::Library(parent), wanted)?)
            }
            _ => None,
        }
    }

    /// The innermost module that holds a scope.
    pub fn module_around(&self, scope: ScopeRef) -> Option<DefRef> {
        self[scope.file].facts.module_around(scope.id).map(|def| scope.with(def))
    }

    /// The Rust module that declares an installed file.
    pub fn installed_parent(&self, file: FileId) -> Option<DefRef> {
        self.installed(file)?.parent
    }

    fn admit(&self, file: FileId) -> Option<FileId> {
        let mut reads = self.reads.borrow_mut();
        let allowance = &mut reads.libraries;
        if allowance.files.contains(&file) {
            return Some(file);
        }
        if allowance.files.len() >= MAX_FILES || allowance.bytes >= MAX_BYTES {
            return None;
        }
        let loaded = self.loaded(file)?;
        allowance.files.insert(file);
        allowance.bytes += loaded.bytes;
        allowance.digest = allowance.digest.wrapping_add(loaded.digest);
        Some(file)
    }

    /// The files of an installed Go package. A generator beside them is a program of its own.
    pub fn installed_package(&self, file: FileId) -> Vec<FileId> {
        let package = self.installed(file).map(|file| self.libraries().go_package(file));
        let files = package.into_iter().flatten().filter_map(|&file| self.admit(file));
        files.filter(|&file| self[file].package_name() != "main").collect()
    }

    /// The methods and the `impl` blocks that are written apart from an installed type.
    pub fn installed_additions(&self, class: DefRef) -> SmallVec<[DefRef; 2]> {
        let name = self.word_of(class).key;
        let files = match self[class.file].family {
            Family::Go => self.installed_package(class.file),
            Family::Rust => self.with_child_modules(class.file),
            _ => Vec::new(),
        };
        let in_file = |file: FileId| {
            let defs = self.loaded(file).and_then(|loaded| loaded.detached.get(&name));
            defs.into_iter().flatten().map(move |&id| file.at(id))
        };
        let additions = files.into_iter().flat_map(in_file);
        additions.filter(|&addition| !self.is_beside_namesake(addition, class)).collect()
    }

    /// A block in a module that has another type of the same name is for that one.
    fn is_beside_namesake(&self, addition: DefRef, class: DefRef) -> bool {
        let scope = addition.with(self[addition].scope);
        let namesakes = self.named(scope, self.word_of(class).key);
        scope != class.with(self[class].scope)
            && namesakes.iter().any(|&id| self[scope.with(id)].kind.is_class_like())
    }

    /// Where the `impl` blocks of a type mostly are. To find all would take the whole crate.
    fn with_child_modules(&self, file: FileId) -> Vec<FileId> {
        let imports = (0..).map(ImportId).zip(&self[file].facts.imports);
        let declarations = imports.filter(|(_, import)| import.kind == ImportKind::Child);
        let children = declarations.filter_map(|(id, _)| self.installed_import(file.at(id), ""));
        std::iter::once(file).chain(children).collect()
    }

    /// The words in the package that has an installed file, if all its code can be read.
    pub fn vocabulary(&self, file: FileId) -> Option<Arc<Vocabulary>> {
        let place = &self.installed(file)?.place;
        let vocabulary = self.libraries().installed.vocabulary(self[file].family, place)?;
        let digest = &mut self.reads.borrow_mut().libraries.digest;
        *digest = digest.wrapping_add(vocabulary.digest);
        Some(vocabulary)
    }
}
