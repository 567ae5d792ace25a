//! Rust's crates, from `Cargo.toml`, and the files of its modules.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use toml::Value;

use super::{Reader, Tree, versions};
use crate::source::path;

const DEFAULT_REGISTRY: &str = "crates-io";
const DEPENDENCIES: [&str; 3] = ["dev_dependencies", "dev-dependencies", "dependencies"];
const BUILD_DEPENDENCIES: [&str; 2] = ["build_dependencies", "build-dependencies"];

/// A kind of target that a package can have many of.
struct TargetKind {
    section: &'static str,
    /// Cargo finds these by itself, unless `switch` is false.
    folder: &'static str,
    switch: &'static str,
}

const TARGET_KINDS: [TargetKind; 4] = [
    TargetKind { section: "bin", folder: "src/bin", switch: "autobins" },
    TargetKind { section: "test", folder: "tests", switch: "autotests" },
    TargetKind { section: "example", folder: "examples", switch: "autoexamples" },
    TargetKind { section: "bench", folder: "benches", switch: "autobenches" },
];

/// The root files of the project's libraries, by the names that some code has for them.
type Externs = FxHashMap<String, usize>;

struct Package {
    externs: Externs,
    build_script: Option<String>,
    build_externs: Externs,
}

#[derive(Default)]
pub struct Crates<'a> {
    /// By the manifest's folder.
    packages: FxHashMap<&'a str, Package>,
    /// The folders of targets that lie outside their packages, each with the package's folder.
    outposts: FxHashMap<&'a str, &'a str>,
    /// The root files of all targets.
    roots: FxHashSet<&'a str>,
    /// Each library's folder and root file, by its own name.
    libraries: FxHashMap<String, Vec<(&'a str, usize)>>,
}

impl<'a> Crates<'a> {
    pub fn new(tree: &Tree<'a>, reader: &mut Reader) -> Self {
        let manifests = Manifests::read(tree, reader);
        let mut crates = Self::default();
        for (&folder, manifest) in &manifests.by_folder {
            if manifest.get("package").is_none() {
                continue;
            }
            let mut externs = manifests.externs(folder, &DEPENDENCIES);
            if let Some((name, root)) = manifests.library(folder) {
                externs.entry(name.clone()).or_insert(root);
                crates.libraries.entry(name).or_default().push((folder, root));
            }
            for root in declared_roots(manifest).filter_map(|root| tree.file(folder, &root)) {
                let root = tree.paths[root];
                crates.roots.insert(root);
                if !path::is_within(root, folder) {
                    crates.outposts.entry(path::folder(root)).or_insert(folder);
                }
            }
            let package = Package {
                externs,
                build_script: path::join(folder, build_script(manifest)),
                build_externs: manifests.externs(folder, &BUILD_DEPENDENCIES),
            };
            crates.packages.insert(folder, package);
        }
        let sources = tree.paths.iter().copied().filter(|file| file.ends_with(".rs"));
        crates.roots.extend(sources.filter(|file| manifests.discovers(file)));
        crates
    }

    pub fn library(&self, from: &str, name: &str) -> Option<usize> {
        let package = path::ancestors(from).find_map(|folder| {
            self.packages.get(folder).or_else(|| self.packages.get(self.outposts.get(folder)?))
        });
        let Some(package) = package else {
            // Something other than Cargo builds this file, so only the name can tell.
            let namesakes = self.libraries.get(name)?.iter().copied();
            return super::nearest(from, namesakes).map(|(_, root)| root);
        };
        if package.build_script.as_deref() == Some(from) {
            return package.build_externs.get(name).copied();
        }
        // The file may be a module of the build script.
        package.externs.get(name).or_else(|| package.build_externs.get(name)).copied()
    }

    pub fn child_module(
        &self,
        tree: &Tree,
        from: &str,
        inline: &[&str],
        name: &str,
        path_attribute: Option<&str>,
    ) -> Option<usize> {
        let beside = path::folder(from);
        let below = path::join(beside, path::stem(from))?;
        let is_in_package = path::ancestors(from).any(|folder| self.packages.contains_key(folder));
        // A crate's root keeps its children beside it, as `mod.rs` does. So does a file that
        // `#[path]` names, and a root may also be another root's module: hence the second tries.
        let folders = match path::stem(from) {
            "mod" => vec![beside],
            _ if path_attribute.is_some() && inline.is_empty() => vec![beside],
            _ if self.roots.contains(from) => vec![beside, &below],
            "lib" | "main" if !is_in_package => vec![beside],
            _ => vec![&below, beside],
        };
        let names = match path_attribute {
            Some(path) => vec![path.to_owned()],
            None => vec![format!("{name}.rs"), format!("{name}/mod.rs")],
        };
        folders.into_iter().find_map(|folder| {
            let folder = path::join(folder, &inline.join("/"))?;
            names.iter().find_map(|name| tree.file(&folder, name))
        })
    }
}

pub struct Manifests<'t, 'a> {
    tree: &'t Tree<'a>,
    pub by_folder: BTreeMap<&'a str, Value>,
    /// The folders of the packages that are no fixtures.
    by_name: FxHashMap<String, Vec<&'a str>>,
    /// Each `.cargo/config.toml`, by the folder that holds `.cargo`.
    configs: FxHashMap<&'a str, Option<Value>>,
}

impl<'t, 'a> Manifests<'t, 'a> {
    pub fn read(tree: &'t Tree<'a>, reader: &mut Reader) -> Self {
        let mut by_folder = BTreeMap::new();
        let mut configs = FxHashMap::default();
        for &file in tree.named("Cargo.toml") {
            by_folder.extend(reader.toml(file).map(|manifest| (path::folder(file), manifest)));
            for folder in path::ancestors(file) {
                configs
                    .entry(folder)
                    .or_insert_with(|| reader.toml(&path::child(folder, ".cargo/config.toml")));
            }
        }
        let mut by_name: FxHashMap<String, Vec<&str>> = FxHashMap::default();
        for (&folder, manifest) in &by_folder {
            let name = text(manifest, "package", "name").filter(|_| !super::is_fixture(folder, ""));
            if let Some(name) = name {
                by_name.entry(name.to_owned()).or_default().push(folder);
            }
        }
        Self { tree, by_folder, by_name, configs }
    }

    /// The name and the root file of the library of the package in `folder`.
    fn library(&self, folder: &str) -> Option<(String, usize)> {
        let manifest = self.by_folder.get(folder)?;
        let name = text(manifest, "lib", "name").or(text(manifest, "package", "name"))?;
        Some((identifier(name), self.tree.file(folder, library_root(manifest))?))
    }

    /// Whether Cargo takes the file for a target because of where it lies.
    fn discovers(&self, file: &str) -> bool {
        let package = path::ancestors(file).find_map(|dir| self.by_folder.get_key_value(dir));
        let Some((folder, manifest)) = package else { return false };
        let relative = file[folder.len()..].trim_start_matches('/');
        let holder = path::folder(relative);
        let is_main = path::file_name(relative) == "main.rs";
        TARGET_KINDS.iter().any(|kind| {
            let switch = manifest.get("package").and_then(|package| package.get(kind.switch));
            switch.and_then(Value::as_bool) != Some(false)
                && (holder == kind.folder || (is_main && path::folder(holder) == kind.folder))
        })
    }

    /// The folder of the workspace that a package is in, which may be its own.
    pub fn workspace(&self, folder: &'a str) -> &'a str {
        let named = text(&self.by_folder[folder], "package", "workspace");
        let named = named.and_then(|relative| self.tree.folder(folder, relative));
        let holds = |root: &&str| {
            let workspace = self.by_folder.get(*root).and_then(|root| root.get("workspace"));
            workspace.is_some_and(|workspace| {
                let excluded = list(workspace, "exclude").filter_map(Value::as_str);
                let mut excluded = excluded.filter_map(|place| path::join(root, place));
                !excluded.any(|place| path::is_within(folder, &place))
            })
        };
        let mut outward = named.into_iter().chain([folder]).chain(path::ancestors(folder));
        outward.find(holds).unwrap_or(folder)
    }

    /// The dependencies in some sections, for any platform, that are the project's own.
    fn externs(&self, folder: &'a str, sections: &[&str]) -> Externs {
        let manifest = &self.by_folder[folder];
        let workspace = self.workspace(folder);
        let platforms = entries(manifest, "target").map(|(_, platform)| platform);
        let mut externs = Externs::default();
        for holder in platforms.chain([manifest]) {
            for (key, entry) in sections.iter().flat_map(|section| entries(holder, section)) {
                externs.extend(self.dependency(folder, workspace, key, entry));
            }
        }
        externs
    }

    /// The name that code has for a dependency, and its root file.
    fn dependency(
        &self,
        folder: &str,
        workspace: &'a str,
        key: &str,
        entry: &Value,
    ) -> Option<(String, usize)> {
        let (base, entry) = if entry.get("workspace").is_some() {
            let Some(shared) = self.by_folder[workspace].get("workspace") else {
                // The workspace's top lies above the root, so only the name can tell.
                return self.library(self.by_name.get(key)?.last()?);
            };
            (workspace, shared.get("dependencies")?.get(key)?)
        } else {
            (folder, entry)
        };
        let renamed = string(entry, "package");
        let package = renamed.unwrap_or(key);
        let home = match string(entry, "path") {
            Some(relative) => self.tree.follow(base, relative),
            None => self
                .patch(workspace, package, entry)
                .or_else(|| self.in_sibling(folder, package))?,
        };
        let (own_name, root) = self.library(&home)?;
        Some((if renamed.is_some() { identifier(key) } else { own_name }, root))
    }

    /// Another repository's package stands for any version that is asked for.
    fn in_sibling(&self, from: &str, package: &str) -> Option<String> {
        let namesakes = self.by_name.get(package)?.iter();
        let siblings = namesakes.filter(|it| super::is_sibling(&self.tree.checkouts, from, it));
        super::nearest(from, siblings.map(|&folder| (folder, ()))).map(|(folder, ())| folder.into())
    }

    /// The folder that stands in for a package from a registry or from git.
    fn patch(&self, workspace: &'a str, package: &str, entry: &Value) -> Option<String> {
        let source = string(entry, "git").or(string(entry, "registry"));
        let source = canonical(source.unwrap_or(DEFAULT_REGISTRY));
        let requirement = entry.as_str().or(string(entry, "version")).unwrap_or_default();
        let fits = |home: &String| {
            let manifest = self.by_folder.get(home.as_str());
            let version = manifest.and_then(|manifest| text(manifest, "package", "version"));
            versions::may_fit(requirement, '^', version.unwrap_or_default())
        };
        let configs = std::iter::once(workspace)
            .chain(path::ancestors(workspace))
            .filter_map(|folder| Some((folder, self.configs.get(folder)?.as_ref()?)));
        for (base, holder) in configs.chain([(workspace, &self.by_folder[workspace])]) {
            let patches = entries(holder, "patch")
                .filter(|(patched, _)| canonical(patched) == source)
                .filter_map(|(_, patches)| patches.as_table())
                .flatten()
                .filter(|(key, patch)| string(patch, "package").unwrap_or(key) == package);
            let replacements = entries(holder, "replace")
                .filter(|(spec, _)| spec.split([':', '@']).next() == Some(package));
            let home = patches
                .chain(replacements)
                .filter_map(|(_, patch)| Some(self.tree.follow(base, string(patch, "path")?)))
                .find(fits);
            if home.is_some() {
                return home;
            }
        }
        None
    }
}

/// The paths that the targets have which the manifest lists or implies.
fn declared_roots(manifest: &Value) -> impl Iterator<Item = String> {
    let mut roots = Vec::new();
    for root in [library_root(manifest), build_script(manifest), "src/main.rs"] {
        roots.push(root.to_owned());
    }
    for kind in &TARGET_KINDS {
        for target in list(manifest, kind.section) {
            if let Some(path) = string(target, "path") {
                roots.push(path.to_owned());
            } else if let Some(name) = string(target, "name") {
                roots.push(format!("{}/{name}.rs", kind.folder));
                roots.push(format!("{}/{name}/main.rs", kind.folder));
            }
        }
    }
    roots.into_iter()
}

pub fn library_root(manifest: &Value) -> &str {
    text(manifest, "lib", "path").unwrap_or("src/lib.rs")
}

pub fn build_script(manifest: &Value) -> &str {
    text(manifest, "package", "build").unwrap_or("build.rs")
}

fn identifier(package: &str) -> String {
    package.replace('-', "_")
}

/// Cargo takes a repository's address to be the same with these endings.
fn canonical(source: &str) -> &str {
    source.trim_end_matches('/').trim_end_matches(".git")
}

pub fn string<'v>(table: &'v Value, key: &str) -> Option<&'v str> {
    table.get(key)?.as_str()
}

pub fn text<'v>(manifest: &'v Value, section: &str, key: &str) -> Option<&'v str> {
    string(manifest.get(section)?, key)
}

pub fn list<'v>(table: &'v Value, key: &str) -> impl Iterator<Item = &'v Value> + use<'v> {
    table.get(key).and_then(Value::as_array).into_iter().flatten()
}

pub fn entries<'v>(
    table: &'v Value,
    key: &str,
) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
    table.get(key).and_then(Value::as_table).into_iter().flatten()
}
