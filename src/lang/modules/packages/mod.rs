//! What each ecosystem's manifests declare: packages, their dependencies, and the ways into them.
//!
//! No manifest is run. Of one that is a program, only what it spells out counts.

mod cargo;
mod composer;
mod dotnet;
mod go;
mod gradle;
mod kinds;
mod lines;
pub mod locks;
mod maven;
mod npm;
pub(super) mod python;
mod ruby;
mod setup_script;

use rustc_hash::FxHashMap;

pub use self::python::normalized;
use super::{Layout, ReadManifest, Reader, samples};
use crate::lang::Family;
use crate::source::config::PackageKind;
use crate::source::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ecosystem {
    Cargo,
    Composer,
    Go,
    Maven,
    Nuget,
    Pypi,
    Rubygems,
    Npm,
}

impl Ecosystem {
    pub fn of(family: Family) -> Option<Self> {
        Some(match family {
            Family::Rust => Self::Cargo,
            Family::Php => Self::Composer,
            Family::Go => Self::Go,
            Family::Jvm => Self::Maven,
            Family::CSharp => Self::Nuget,
            Family::Python => Self::Pypi,
            Family::Ruby => Self::Rubygems,
            Family::JavaScript => Self::Npm,
            _ => return None,
        })
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Cargo => "cargo",
            Self::Composer => "composer",
            Self::Go => "go",
            Self::Maven => "maven",
            Self::Nuget => "nuget",
            Self::Pypi => "pypi",
            Self::Rubygems => "rubygems",
            Self::Npm => "npm",
        }
    }
}

pub struct Package {
    pub manifest: String,
    pub folder: String,
    pub name: String,
    pub ecosystem: Ecosystem,
    pub kind: PackageKind,
    /// Why it is of that kind, as a clause.
    pub reason: String,
    /// Nothing shows that it is published, so its kind is that of the project's packages which use it.
    is_internal: bool,
    /// The files and folders in it that are of the other kind, as Go's `internal` is in a library.
    pub exceptions: Vec<(String, PackageKind)>,
    pub dependencies: Vec<Dependency>,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Runtime,
    Development,
    Optional,
    Peer,
    Build,
    /// It is listed only to pin what another dependency needs.
    Indirect,
}

impl Scope {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Runtime => "runtime",
            Self::Development => "development",
            Self::Optional => "optional",
            Self::Peer => "peer",
            Self::Build => "build",
            Self::Indirect => "indirect",
        }
    }
}

pub struct Dependency {
    pub name: String,
    pub scope: Scope,
    pub file: String,
    pub line: u32,
    /// What the code calls it, if the manifest renames it.
    pub alias: Option<String>,
    /// The features or extras that it is asked for with.
    pub features: Vec<String>,
    /// The manifest of the project's own package that it is.
    pub provider: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Binary,
    Script,
    Main,
    Plugin,
    Build,
    Example,
}

impl EntryKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Script => "script",
            Self::Main => "main",
            Self::Plugin => "plugin",
            Self::Build => "build",
            Self::Example => "example",
        }
    }
}

/// What a manifest names to be run or imported.
#[derive(Clone)]
pub struct Entry {
    pub kind: EntryKind,
    pub name: String,
    pub text: String,
    pub line: u32,
    pub file: Option<String>,
    /// The name of a definition in that file.
    pub definition: Option<String>,
}

impl Package {
    /// Without a declared name it has that of its folder.
    fn new(project: &Project, manifest: &str, ecosystem: Ecosystem, name: Option<&str>) -> Self {
        Self {
            manifest: manifest.to_owned(),
            folder: path::folder(manifest).to_owned(),
            name: name.unwrap_or(project.folder_name(path::folder(manifest))).to_owned(),
            ecosystem,
            kind: PackageKind::Library,
            reason: String::new(),
            is_internal: false,
            exceptions: Vec::new(),
            dependencies: Vec::new(),
            entries: Vec::new(),
        }
    }

    fn judge(&mut self, verdict: Verdict) {
        let (kind, reason) = match verdict {
            Verdict::Application(reason) => (PackageKind::Application, reason),
            Verdict::Library(reason) => (PackageKind::Library, reason),
        };
        self.kind = kind;
        self.reason = reason.to_owned();
    }
}

/// The kind of a package by its own manifest, and the reason.
enum Verdict {
    Application(&'static str),
    Library(&'static str),
}

impl Dependency {
    fn new(name: &str, scope: Scope, file: &str, line: u32) -> Self {
        Self {
            name: name.to_owned(),
            scope,
            file: file.to_owned(),
            line,
            alias: None,
            features: Vec::new(),
            provider: None,
        }
    }
}

impl Entry {
    fn new(kind: EntryKind, name: &str, text: &str, line: u32) -> Self {
        let name = name.to_owned();
        Self { kind, name, text: text.to_owned(), line, file: None, definition: None }
    }

    fn leading_to(self, file: Option<&str>) -> Self {
        Self { file: file.map(str::to_owned), ..self }
    }

    fn running(self, definition: &str) -> Self {
        Self { definition: Some(definition.to_owned()), ..self }
    }

    /// A script once for each file that it runs, or once without a file.
    fn for_each_of<'f>(self, files: impl Iterator<Item = &'f str>) -> Vec<Self> {
        let entries = Vec::from_iter(files.map(|file| self.clone().leading_to(Some(file))));
        if entries.is_empty() { vec![self] } else { entries }
    }
}

/// What the readers of manifests look at.
struct Project<'p> {
    root_name: &'p str,
    layout: &'p Layout<'p>,
    /// The files of any type, sorted.
    files: Vec<&'p str>,
    by_name: FxHashMap<&'p str, Vec<&'p str>>,
    read: ReadManifest<'p>,
}

impl<'p> Project<'p> {
    /// The manifests with a file name, but for those that are the data of tests.
    fn manifests(&self, name: &str) -> impl Iterator<Item = &'p str> + use<'_, 'p> {
        self.by_name.get(name).into_iter().flatten().copied().filter(|file| self.is_own(file))
    }

    fn manifests_with(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&'p str> {
        self.files.iter().copied().filter(|file| is_wanted(file) && self.is_own(file)).collect()
    }

    fn folder_name<'f>(&'f self, folder: &'f str) -> &'f str {
        if folder.is_empty() { self.root_name } else { path::file_name(folder) }
    }

    fn is_own(&self, manifest: &str) -> bool {
        !samples::is_test_input(&self.layout.tree, manifest)
            && !samples::is_template(manifest, "")
            && !path::folder(manifest).split('/').any(|folder| folder == "vendor")
    }

    fn file(&self, folder: &str, relative: &str) -> Option<&'p str> {
        let place = path::join(folder, relative)?;
        self.files.binary_search(&place.as_str()).ok().map(|position| self.files[position])
    }

    fn has(&self, folder: &str, relative: &str) -> bool {
        self.file(folder, relative).is_some()
    }

    fn files_under(&self, folder: &str) -> &[&'p str] {
        let prefix = path::prefix(folder);
        let rest = &self.files[self.files.partition_point(|file| *file < prefix.as_str())..];
        &rest[..rest.partition_point(|file| file.starts_with(&prefix))]
    }

    /// The index has reported the manifests that are broken, so its problems are not asked for.
    fn reader(&self) -> Reader<'p> {
        Reader::new(self.read)
    }

    fn text(&self, file: &str) -> Option<String> {
        (self.read)(file)
    }

    /// The source in a folder of a class that is named with its package, as the JVM has it.
    fn class_file(&self, folder: &str, class: &str) -> Option<&'p str> {
        let (package, name) = class.rsplit_once('.').unwrap_or(("", class));
        let names = [format!("{name}.java"), format!("{}.kt", name.trim_end_matches("Kt"))];
        let namesakes = names.iter().filter_map(|name| self.by_name.get(name.as_str())).flatten();
        let within = namesakes.copied().filter(|file| path::is_within(file, folder));
        within.max_by_key(|file| path::folder(file).ends_with(&package.replace('.', "/")))
    }
}

/// The packages among `files`, which are of any type, sorted by their manifests. `configured` gives
/// the kind that the user has set for a folder.
pub fn read<'p>(
    root_name: &'p str,
    layout: &'p Layout<'p>,
    mut files: Vec<&'p str>,
    read: ReadManifest<'p>,
    configured: &dyn Fn(&str) -> Option<PackageKind>,
) -> Vec<Package> {
    files.sort_unstable();
    let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &file in &files {
        by_name.entry(path::file_name(file)).or_default().push(file);
    }
    let project = Project { root_name, layout, files, by_name, read };
    let readers = [
        cargo::read,
        composer::read,
        dotnet::read,
        go::read,
        gradle::read,
        maven::read,
        npm::read,
        python::read,
        ruby::read,
    ];
    let mut packages = Vec::from_iter(readers.iter().flat_map(|read| read(&project)));
    packages.sort_by(|a, b| a.manifest.cmp(&b.manifest));
    kinds::link_by_name(&mut packages);
    kinds::settle(&mut packages, configured);
    packages
}

/// The words of a command line that may be paths, without quotes and the names of options.
fn operands(command: &str) -> impl Iterator<Item = &str> {
    let is_separator = |sign: char| sign.is_whitespace() || "\"'\\;&|()=<>".contains(sign);
    command.split(is_separator).filter(|word| !word.is_empty() && !word.starts_with('-'))
}
