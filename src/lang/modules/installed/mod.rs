//! How each ecosystem gets from an import to a file of an installed library.
//!
//! Nothing is listed ahead of time. All that is read goes through the [`Observer`], so that the index
//! can tell later whether it is still so.

mod bodies;
mod cargo;
mod descriptions;
mod go;
mod node;
mod python;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use vocabulary::Vocabulary;

use super::Style;
use crate::lang::Family;
use crate::source::{Memo, Observer, Root, path};

/// A file of a library.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LibraryFile {
    /// Its package, or the folder that its package is installed in. No path leads out of this.
    top: Arc<Path>,
    /// From `top`. A Python package may lack the file that stands for it.
    pub path: String,
    /// What its definitions are named after: its package, or in Python its module.
    pub module: String,
    /// The folder of the project whose manifest picks the versions of what it imports, if any does.
    home: String,
}

#[derive(Clone, Copy)]
pub enum Importer<'a> {
    /// A file of the project, by the folder of its package.
    Project(&'a str),
    Library(&'a LibraryFile),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Wanted {
    /// The text of an import, or the name of a crate.
    Module(String, Style),
    /// The file of Rust's `mod name;`, inside the inline modules `inline`.
    Child { inline: Vec<String>, name: String, attribute: Option<String> },
}

/// The libraries that are installed for one root.
pub struct Installed {
    root: Root,
    /// The project's roots that lie outside that one.
    outside: Vec<Root>,
    pub observer: Observer,
    package_jsons: Memo<PathBuf, Arc<serde_json::Value>>,
    cargo_tomls: Memo<PathBuf, Option<Arc<toml::Table>>>,
    go_mods: Memo<String, Option<Arc<super::go::Manifest>>>,
    environments: Memo<PathBuf, Arc<super::packages::locks::Descriptions>>,
    vocabularies: Memo<PathBuf, Option<Arc<Vocabulary>>>,
}

impl Installed {
    pub fn new(root: &Root) -> Self {
        let root = root.original().unwrap_or(root);
        Self {
            root: root.clone(),
            outside: root.outside(),
            observer: Observer::default(),
            package_jsons: Memo::default(),
            cargo_tomls: Memo::default(),
            go_mods: Memo::default(),
            environments: Memo::default(),
            vocabularies: Memo::default(),
        }
    }

    pub fn supports(family: Family) -> bool {
        matches!(family, Family::JavaScript | Family::Python | Family::Rust | Family::Go)
    }

    /// Whether the package in the folder `home` has a place that libraries are installed in.
    pub fn has_any(&self, family: Family, home: &str) -> bool {
        match family {
            Family::JavaScript => node::has_any(self, home),
            Family::Python => python::site_packages(self, home).is_some(),
            Family::Rust => cargo::has_any(self, home),
            Family::Go => go::has_any(self, home),
            _ => false,
        }
    }

    pub fn locate(&self, family: Family, from: Importer, wanted: &Wanted) -> Option<LibraryFile> {
        match (wanted, from) {
            (Wanted::Module(module, style), _) => match family {
                Family::JavaScript => node::locate(self, from, module, *style),
                Family::Python => python::locate(self, from, module),
                Family::Rust => cargo::locate(self, from, module),
                Family::Go => go::locate(self, from, module),
                _ => None,
            },
            (Wanted::Child { inline, name, attribute }, Importer::Library(parent)) => {
                cargo::child_module(self, parent, inline, name, attribute.as_deref())
            }
            (Wanted::Child { .. }, Importer::Project(_)) => None,
        }
    }

    /// All the files of the Go package that has `file`.
    pub fn go_package(&self, file: &LibraryFile) -> Vec<LibraryFile> {
        go::package_of(self, file)
    }

    pub fn exists(&self, file: &LibraryFile) -> bool {
        self.observer.has_file(&file.top, &file.path)
    }

    /// What is parsed of a file.
    pub fn text(&self, file: &LibraryFile) -> Option<String> {
        let text = self.exists(file).then(|| self.observer.text(&file.top.join(&file.path)))??;
        let declares_all_types = matches!(path::extension(&file.path), "rs" | "go");
        Some(if declares_all_types { bodies::without_bodies(&text) } else { text })
    }

    /// The words in the code of the package that has `file`, if all of that code can be read.
    pub fn vocabulary(&self, family: Family, file: &LibraryFile) -> Option<Arc<Vocabulary>> {
        let (folder, extensions) = match family {
            Family::JavaScript => (node::code_of(file)?, node::CODE_EXTENSIONS.as_slice()),
            Family::Python => (python::code_of(file)?, ["py"].as_slice()),
            _ => return None,
        };
        let read = || Vocabulary::read(&self.observer, &file.top, folder, extensions).map(Arc::new);
        self.vocabularies.get(file.top.join(folder).as_path(), read)
    }

    /// The folders from the project's `home` up to the root.
    fn outward(&self, home: &str) -> Vec<PathBuf> {
        self.within_root(&self.root.file(home)).map(Path::to_owned).collect()
    }

    fn within_root<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        folder.ancestors().take_while(|folder| self.within_roots(folder).is_some())
    }

    /// A folder of the project. A link in a cloned repository must not lead elsewhere.
    fn own_folder(&self, place: &Path) -> Option<PathBuf> {
        self.observer.real_folder(place).filter(|real| self.within_roots(real).is_some())
    }

    /// The rest of a path after that of the root which holds it.
    fn within_roots<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let mut roots = std::iter::once(&self.root).chain(&self.outside);
        roots.find_map(|root| path.strip_prefix(root.path()).ok())
    }

    /// The folder that a variable names, or else one in the user's home.
    fn user_folder(&self, variable: &'static str, in_home: &str) -> Option<PathBuf> {
        let observer = &self.observer;
        let usual = || {
            let home = observer.variable("HOME").or_else(|| observer.variable("USERPROFILE"))?;
            Some(Path::new(&home).join(in_home))
        };
        let folder = observer.variable(variable).map(PathBuf::from).or_else(usual);
        folder.filter(|folder| folder.is_absolute())
    }
}

impl LibraryFile {
    /// Another file of the same package.
    fn sibling(&self, path: String) -> Self {
        Self { path, ..self.clone() }
    }
}
