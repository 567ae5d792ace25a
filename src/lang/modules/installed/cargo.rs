//! The crates that Cargo has unpacked from a registry, at the versions in `Cargo.lock`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::{Table, Value};

use super::{Importer, Installed, LibraryFile};
use crate::lang::modules::versions;
use crate::source::{EntryKind, path};

const MANIFEST: &str = "Cargo.toml";
const LOCK_FILE: &str = "Cargo.lock";
const SECTIONS: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

pub fn has_any(installed: &Installed, home: &str) -> bool {
    workspace(installed, home).is_some() && registries(installed).is_some()
}

/// The root file of the crate that an importer knows as `name`.
pub fn locate(installed: &Installed, from: Importer, name: &str) -> Option<LibraryFile> {
    let (folder, home) = match from {
        Importer::Project(home) => (installed.root.file(home), workspace(installed, home)?),
        Importer::Library(file) => (file.top.to_path_buf(), file.home.as_str()),
    };
    let manifest = table(installed, &folder.join(MANIFEST))?;
    let (key, own_entry) = dependencies(&manifest).find(|(key, _)| identifier(key) == name)?;
    let shared = own_entry.get("workspace").and_then(|_| shared_entry(installed, home, key));
    let entry = shared.as_ref().unwrap_or(own_entry);
    let package = string(entry, "package").unwrap_or(key);
    let requirement = entry.as_str().or(string(entry, "version")).unwrap_or_default();

    let lock = table(installed, &installed.root.file(home).join(LOCK_FILE))?;
    let version = locked_version(&lock, package, requirement)?;
    let top = unpacked(installed, &format!("{package}-{version}"))?;
    let library = table(installed, &top.join(MANIFEST))?;
    let root = library.get("lib").and_then(|target| string(target, "path"));
    let path = path::join("", root.unwrap_or("src/lib.rs"))?;
    let exists = installed.observer.has_file(&top, &path);
    exists.then(|| LibraryFile { top: top.into(), path, module: name.into(), home: home.into() })
}

pub fn child_module(
    installed: &Installed,
    parent: &LibraryFile,
    inline: &[String],
    name: &str,
    path_attribute: Option<&str>,
) -> Option<LibraryFile> {
    let beside = path::folder(&parent.path);
    let below = path::child(beside, path::stem(&parent.path));
    // A crate's root and a file that `#[path]` names keep their children beside them.
    let folders = match path::stem(&parent.path) {
        "mod" | "lib" => vec![beside],
        _ if path_attribute.is_some() && inline.is_empty() => vec![beside],
        _ => vec![&below, beside],
    };
    let names = match path_attribute {
        Some(path) => vec![path.to_owned()],
        None => vec![format!("{name}.rs"), format!("{name}/mod.rs")],
    };
    let folders = folders.into_iter().filter_map(|folder| path::join(folder, &inline.join("/")));
    let mut files =
        folders.flat_map(|folder| names.iter().filter_map(move |name| path::join(&folder, name)));
    let file = files.find(|file| installed.observer.has_file(&parent.top, file))?;
    Some(parent.sibling(file))
}

/// The nearest folder with a lock file.
fn workspace<'h>(installed: &Installed, home: &'h str) -> Option<&'h str> {
    let mut outward = std::iter::once(home).chain(path::ancestors(home));
    outward.find(|folder| table(installed, &installed.root.file(folder).join(LOCK_FILE)).is_some())
}

/// The entries for all platforms, each with its key.
fn dependencies(manifest: &Table) -> impl Iterator<Item = (&String, &Value)> {
    let platforms = manifest.get("target").and_then(Value::as_table).into_iter().flatten();
    let holders = platforms.filter_map(|(_, platform)| platform.as_table());
    let holders = std::iter::once(manifest).chain(holders);
    holders
        .flat_map(|it| SECTIONS.iter().filter_map(|&section| it.get(section)?.as_table()))
        .flatten()
}

fn shared_entry(installed: &Installed, workspace: &str, key: &str) -> Option<Value> {
    let manifest = table(installed, &installed.root.file(workspace).join(MANIFEST))?;
    manifest.get("workspace")?.get("dependencies")?.get(key).cloned()
}

/// Cargo locks one version for each range of compatible ones, so a requirement picks one as a rule.
/// Where it does not, neither is read.
fn locked_version<'l>(lock: &'l Table, package: &str, requirement: &str) -> Option<&'l str> {
    let locked = lock.get("package")?.as_array()?.iter();
    let mut fitting = locked.filter(|entry| {
        string(entry, "name") == Some(package)
            && versions::may_fit(requirement, '^', string(entry, "version").unwrap_or_default())
    });
    let only = fitting.next().filter(|_| fitting.next().is_none())?;
    let source = string(only, "source")?;
    string(only, "version")
        .filter(|_| source.starts_with("registry+") || source.starts_with("sparse+"))
}

/// The folder that has one folder for each registry.
fn registries(installed: &Installed) -> Option<PathBuf> {
    let cargo_home = installed.user_folder("CARGO_HOME", ".cargo")?;
    installed.observer.real_folder(&cargo_home.join("registry/src"))
}

/// Other projects unpack their crates there too, so a registry's folder is not listed.
fn unpacked(installed: &Installed, folder: &str) -> Option<PathBuf> {
    if folder.contains(['/', '\\']) {
        return None;
    }
    let observer = &installed.observer;
    let registries = registries(installed)?;
    let entries = observer.entries(&registries);
    let names = entries.iter().filter(|(_, kind)| **kind == EntryKind::Folder);
    let mut places = names.map(|(registry, _)| registries.join(registry).join(folder));
    places.find(|place| observer.real_folder(place).as_ref() == Some(place))
}

fn table(installed: &Installed, file: &Path) -> Option<Arc<Table>> {
    let parse = || installed.observer.text(file)?.parse().ok().map(Arc::new);
    installed.cargo_tomls.get(file, parse)
}

fn identifier(package: &str) -> String {
    package.replace('-', "_")
}

fn string<'v>(table: &'v Value, key: &str) -> Option<&'v str> {
    table.get(key)?.as_str()
}
