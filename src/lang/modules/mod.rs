//! How each ecosystem gets from the text of an import to a file.

mod build;
mod cargo;
mod compile_commands;
mod go;
mod include;
pub mod installed;
mod manifests;
mod node;
pub mod packages;
mod platforms;
mod python;
mod samples;
mod versions;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub use build::Build;
pub use compile_commands::Command;
pub use manifests::{Problem, ProblemKind, ReadManifest};
pub use node::{Erasure, Offer, is_built_in, split_specifier, tag_key};
pub use platforms::platforms;

use self::manifests::Reader;
use self::samples::is_fixture;
use super::{Family, Language};
use crate::source::{Checkouts, path};

/// What an import names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Located<'a> {
    /// The file at this position in the list that the layout was made from.
    File(usize),
    Folder(&'a str),
    /// A place in the project that holds no source: the file is generated, or in no known language.
    Missing,
}

/// How an import is written, where that decides what it finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Style {
    Plain,
    /// CommonJS's `require`.
    Require,
    /// C's `#include <name.h>`.
    System,
}

/// Whether a file that is in no language may say where modules are.
pub fn is_manifest(file_name: &str) -> bool {
    let lists: [&[&str]; 3] = [&go::MANIFESTS, &python::MANIFESTS, &include::BUILD_FILES];
    lists.iter().any(|names| names.contains(&file_name))
}

/// The paths of a project and what its manifests say.
pub struct Layout<'a> {
    tree: Tree<'a>,
    python: python::Roots<'a>,
    node: node::Modules<'a>,
    cargo: cargo::Crates<'a>,
    go: go::Modules<'a>,
    include: include::SearchPath<'a>,
    problems: Vec<Problem>,
}

struct Tree<'a> {
    paths: Vec<&'a str>,
    files: FxHashMap<&'a str, usize>,
    folders: FxHashSet<&'a str>,
    /// Those that have code in or below them.
    code_folders: FxHashSet<&'a str>,
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
    checkouts: Checkouts,
    /// How a root beside the project's own spells that one.
    way_back: String,
}

impl<'a> Tree<'a> {
    fn new(paths: Vec<&'a str>, others: &[&'a str]) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &path in paths.iter().chain(others) {
            by_name.entry(path::file_name(path)).or_default().push(path);
        }
        let code = paths.iter().filter(|file| Language::of(file).is_none_or(Language::is_code));
        Self {
            code_folders: code.flat_map(|file| path::ancestors(file)).collect(),
            files: paths.iter().copied().zip(0..).collect(),
            folders: paths.iter().flat_map(|p| path::ancestors(p)).collect(),
            by_name,
            paths,
            checkouts: Checkouts::default(),
            way_back: "..".to_owned(),
        }
    }

    /// Where a relative path leads, which may be in another of the project's roots.
    fn follow(&self, folder: &str, relative: &str) -> String {
        let place = path::follow(folder, relative);
        if !self.checkouts.is_empty() && path::is_within(&place, &self.way_back) {
            return place[self.way_back.len()..].trim_start_matches('/').to_owned();
        }
        place
    }

    fn file(&self, folder: &str, relative: &str) -> Option<usize> {
        self.files.get(&*self.follow(folder, relative)).copied()
    }

    fn folder(&self, folder: &str, relative: &str) -> Option<&'a str> {
        self.folders.get(&*self.follow(folder, relative)).copied()
    }

    fn named(&self, name: &str) -> &[&'a str] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Layout<'a> {
    /// `paths` are the source files, and `others` the manifests that are in no language.
    pub fn new(
        root_name: &'a str,
        paths: Vec<&'a str>,
        others: &[&'a str],
        checkouts: &Checkouts,
        read: ReadManifest,
    ) -> Self {
        let tree = Tree {
            checkouts: checkouts.clone(),
            way_back: format!("../{root_name}"),
            ..Tree::new(paths, others)
        };
        let mut reader = Reader::new(read);
        Self {
            python: python::Roots::new(&tree, root_name, &mut reader),
            node: node::Modules::new(&tree, &mut reader),
            cargo: cargo::Crates::new(&tree, &mut reader),
            go: go::Modules::new(&tree, &mut reader),
            include: include::SearchPath::new(&tree, &mut reader),
            problems: reader.into_problems(&tree),
            tree,
        }
    }

    /// The manifests that could not be followed, sorted and without repeats.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether imports in this family name files, as opposed to namespaces or items.
    pub fn imports_files(family: Family) -> bool {
        use Family::{Bash, C, Data, Go, JavaScript, Python, Ruby};
        matches!(family, Python | JavaScript | Go | C | Ruby | Bash | Data)
    }

    /// What `module` means when the file `from` imports it.
    pub fn locate(
        &self,
        family: Family,
        from: &str,
        module: &str,
        style: Style,
    ) -> Option<Located<'a>> {
        let tree = &self.tree;
        match family {
            Family::Python => self.python.locate(tree, from, module),
            Family::Go => self.go.locate(tree, from, module).map(Located::Folder),
            Family::JavaScript => self.node.locate(tree, from, module, style),
            Family::C | Family::Fortran => {
                self.include.header(tree, from, module, style).map(Located::File)
            }
            Family::Data => self.linked(from, module).map(Located::File),
            _ => include::locate(tree, family, from, module).map(Located::File),
        }
    }

    /// What a page or a stylesheet links to. A bundler applies its aliases to these too.
    fn linked(&self, from: &str, link: &str) -> Option<usize> {
        let is_bundled = matches!(path::extension(from), "css" | "html")
            && self.tree.file(path::folder(from), link).is_none();
        if is_bundled
            && let Some(Located::File(file)) =
                self.node.locate(&self.tree, from, link, Style::Plain)
        {
            return Some(file);
        }
        include::locate(&self.tree, Family::Data, from, link)
    }

    /// The `.d.ts` file that declares the types of `code`, which `from` imports as `module`.
    pub fn typings(&self, from: &str, module: &str, style: Style, code: usize) -> Option<usize> {
        self.node.typings(&self.tree, from, module, style, code)
    }

    /// Which imports of a TypeScript file its compiler leaves out.
    pub fn erasure(&self, file: &str) -> Erasure {
        self.node.erasure(file)
    }

    /// What a file offers to those that Nuxt lets use it without an import.
    pub fn offer(&self, file: &str) -> Offer {
        self.node.nuxt.offer(file)
    }

    /// How near a file's [offer](Self::offer) is to `from`, if that sees it.
    pub fn distance(&self, from: &str, to: &str) -> Option<usize> {
        self.node.nuxt.distance(from, to)
    }

    /// The module `name` of the Python package in `folder`.
    pub fn submodule(&self, folder: &str, name: &str) -> Option<Located<'a>> {
        self.python.submodule(&self.tree, folder, name)
    }

    /// The file of Rust's `mod name;` in `from`, inside the inline modules `inline`.
    pub fn child_module(
        &self,
        from: &str,
        inline: &[&str],
        name: &str,
        path_attribute: Option<&str>,
    ) -> Option<usize> {
        self.cargo.child_module(&self.tree, from, inline, name, path_attribute)
    }

    /// The folder of the package that holds a file, from which its libraries are looked for.
    pub fn home(&self, family: Family, file: &'a str) -> &'a str {
        let manifests: &[&str] = match family {
            Family::JavaScript => &["package.json"],
            Family::Python => &["pyproject.toml", "setup.py"],
            Family::Rust => &["Cargo.toml"],
            _ => &[],
        };
        let is_home = |folder: &&str| match family {
            Family::Go => self.go.is_module(folder),
            // A Python application may have no more than a list of requirements.
            Family::Python if !folder.contains('/') || self.tree.checkouts.is_top(folder) => true,
            _ => manifests.iter().any(|name| self.tree.file(folder, name).is_some()),
        };
        path::ancestors(file).find(is_home).unwrap_or_default()
    }

    /// The root file of the crate that `from` knows as `name`.
    pub fn extern_crate(&self, from: &str, name: &str) -> Option<usize> {
        self.cargo.library(from, name)
    }
}

/// Whether the package in `folder` is one that another repository offers to `from`.
fn is_sibling(checkouts: &Checkouts, from: &str, folder: &str) -> bool {
    let top = checkouts.of(folder);
    top != checkouts.of(from) && !is_fixture(folder[top.len()..].trim_start_matches('/'), "")
}

/// Of several candidates, the first whose path is closest to `from`.
fn nearest<'a, T>(
    from: &str,
    candidates: impl DoubleEndedIterator<Item = (&'a str, T)>,
) -> Option<(&'a str, T)> {
    candidates.rev().max_by_key(|(path, _)| path::closeness(from, path))
}
