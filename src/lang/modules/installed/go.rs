//! The packages in a `vendor` folder, or in Go's module cache at the versions in `go.mod`.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Importer, Installed, LibraryFile};
use crate::lang::modules::go::{MODULE_FILE, Manifest};
use crate::source::{EntryKind, path};

pub fn has_any(installed: &Installed, home: &str) -> bool {
    manifest(installed, home).is_some_and(|manifest| manifest.has_requirements())
        && (vendor(installed, home).is_some() || module_cache(installed).is_some())
}

/// The first file of a package.
pub fn locate(installed: &Installed, from: Importer, import: &str) -> Option<LibraryFile> {
    let home = match from {
        Importer::Project(home) => home,
        Importer::Library(file) => &file.home,
    };
    let first_in = |top: PathBuf, folder: &str| {
        let path = path::join("", folder)?;
        let package =
            LibraryFile { top: top.into(), path, module: import.into(), home: home.into() };
        files_in(installed, &package, &package.path).into_iter().next()
    };
    if let Some(vendor) = vendor(installed, home) {
        return first_in(vendor, import);
    }
    // The module with the longest path that has the package provides it.
    let manifest = manifest(installed, home)?;
    std::iter::once(import).chain(path::ancestors(import)).find_map(|module| {
        let top = downloaded(installed, &manifest.download_of(module)?)?;
        first_in(top, &import[module.len()..])
    })
}

pub fn package_of(installed: &Installed, file: &LibraryFile) -> Vec<LibraryFile> {
    files_in(installed, file, path::folder(&file.path))
}

/// The go command passes over tests, and over names that start with a dot or an underscore.
fn files_in(installed: &Installed, package: &LibraryFile, folder: &str) -> Vec<LibraryFile> {
    let entries = installed.observer.entries_below(&package.top, folder).unwrap_or_default();
    let sources = entries.iter().filter(|&(name, &kind)| {
        kind == EntryKind::File
            && name.ends_with(".go")
            && !name.ends_with("_test.go")
            && !name.starts_with(['.', '_'])
    });
    sources.map(|(name, _)| package.sibling(path::child(folder, name))).collect()
}

fn manifest(installed: &Installed, home: &str) -> Option<Arc<Manifest>> {
    installed.go_mods.get(home, || {
        let text = installed.observer.text(&installed.root.file(home).join(MODULE_FILE))?;
        Manifest::parse(&text).ok().map(Arc::new)
    })
}

fn vendor(installed: &Installed, home: &str) -> Option<PathBuf> {
    let folder = installed.own_folder(&installed.root.file(home).join("vendor"))?;
    installed.observer.has_file(&folder, "modules.txt").then_some(folder)
}

fn module_cache(installed: &Installed) -> Option<PathBuf> {
    let in_workspace = || {
        let workspaces = installed.user_folder("GOPATH", "go")?;
        Some(std::env::split_paths(&workspaces).next()?.join("pkg/mod"))
    };
    let folder = installed.observer.variable("GOMODCACHE").map(PathBuf::from).or_else(in_workspace);
    installed.observer.real_folder(&folder.filter(|folder| folder.is_absolute())?)
}

/// The folder of `path@version`. Other projects download there too, so the cache is not listed.
fn downloaded(installed: &Installed, module: &str) -> Option<PathBuf> {
    if module.contains(['\\', ':']) {
        return None;
    }
    let place = module_cache(installed)?.join(path::join("", &escaped(module))?);
    installed.observer.real_folder(&place).filter(|real| *real == place)
}

/// The cache writes a capital as `!` and the small letter, for file systems that ignore case.
fn escaped(module: &str) -> String {
    let mut escaped = String::new();
    for letter in module.chars() {
        if letter.is_ascii_uppercase() {
            escaped.push('!');
        }
        escaped.push(letter.to_ascii_lowercase());
    }
    escaped
}
