//! Which of the project's own packages an import can name, as a package manager links them.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::exports::strings;
use crate::lang::modules::{Reader, Tree, is_fixture, nearest, versions};
use crate::source::path;

const DEPENDENCIES: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
/// Node's own modules, which no package can hide.
const BUILT_IN: &str = "assert async_hooks buffer child_process cluster console constants crypto \
    dgram diagnostics_channel dns domain events fs http http2 https inspector module net os path \
    perf_hooks process punycode querystring readline repl stream string_decoder timers tls \
    trace_events tty url util v8 vm wasi worker_threads zlib";

#[derive(Default)]
pub struct Packages<'a> {
    /// Each `package.json`, by its folder.
    manifests: FxHashMap<&'a str, Value>,
    folders_by_name: FxHashMap<String, Vec<&'a str>>,
    /// The top folders of workspaces.
    workspaces: FxHashSet<&'a str>,
    /// For a member's folder, that of its workspace.
    workspace_of: FxHashMap<&'a str, &'a str>,
}

/// The name of the package that a specifier starts with, and the path within it.
pub fn split_specifier(specifier: &str) -> (&str, &str) {
    let scope_parts = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(scope_parts) {
        Some((at, _)) => (&specifier[..at], &specifier[at + 1..]),
        None => (specifier, ""),
    }
}

impl<'a> Packages<'a> {
    pub fn new(tree: &Tree<'a>, reader: &mut Reader) -> Self {
        let mut packages = Self::default();
        for &file in tree.named("package.json") {
            let manifest = reader.json(file).unwrap_or_default();
            if let Some(name) = manifest["name"].as_str() {
                let namesakes = packages.folders_by_name.entry(name.to_owned()).or_default();
                namesakes.push(path::folder(file));
            }
            packages.manifests.insert(path::folder(file), manifest);
        }
        let mut workspaces = FxHashMap::default();
        for (folder, patterns) in packages.member_patterns(tree, reader) {
            workspaces.insert(folder, Members::new(&patterns));
        }
        for &folder in packages.manifests.keys().filter(|folder| !folder.is_empty()) {
            let has_it = |top: &&str| {
                let relative = folder[top.len()..].trim_start_matches('/');
                workspaces.get(top).is_some_and(|members: &Members| members.has(relative))
            };
            let top = path::ancestors(folder).filter(has_it).last();
            packages.workspace_of.extend(top.map(|top| (folder, top)));
        }
        packages.workspaces = workspaces.into_keys().collect();
        packages
    }

    /// What npm, Yarn, pnpm, Lerna and Rush say of the members of each workspace.
    fn member_patterns(
        &self,
        tree: &Tree<'a>,
        reader: &mut Reader,
    ) -> FxHashMap<&'a str, Vec<String>> {
        let mut patterns: FxHashMap<&str, Vec<String>> = FxHashMap::default();
        let mut add = |folder: &'a str, found: Vec<&str>| {
            for pattern in found {
                patterns.entry(folder).or_default().push(pattern.to_owned());
            }
        };
        for (&folder, manifest) in &self.manifests {
            let workspaces = &manifest["workspaces"];
            add(folder, strings(workspaces.get("packages").unwrap_or(workspaces)));
        }
        for &file in tree.named("pnpm-workspace.yaml") {
            let documents = reader.parse(file, YamlLoader::load_from_str).unwrap_or_default();
            let listed = documents.first().and_then(|top| top["packages"].as_vec());
            add(
                path::folder(file),
                listed.into_iter().flatten().filter_map(Yaml::as_str).collect(),
            );
        }
        for &file in tree.named("lerna.json") {
            let lerna = reader.json(file).unwrap_or_default();
            add(path::folder(file), lerna.get("packages").map_or(vec!["packages/*"], strings));
        }
        for &file in tree.named("rush.json") {
            let rush = reader.json(file).unwrap_or_default();
            let projects = rush["projects"].as_array().into_iter().flatten();
            add(path::folder(file), projects.filter_map(|p| p["projectFolder"].as_str()).collect());
        }
        patterns
    }

    /// It is null if the folder has none.
    pub fn manifest(&self, folder: &str) -> &Value {
        self.manifests.get(folder).unwrap_or(&Value::Null)
    }

    /// The folder of the package that holds a file.
    pub fn around(&self, file: &str) -> Option<&'a str> {
        let package = path::ancestors(file).find_map(|folder| self.manifests.get_key_value(folder));
        package.map(|(&folder, _)| folder)
    }

    pub fn is_dependency(&self, from: &str, name: &str) -> bool {
        self.requirement(from, name).is_some()
    }

    /// What the nearest manifest that depends on `name` asks for, and that manifest's folder.
    fn requirement(&self, from: &str, name: &str) -> Option<(&'a str, &str)> {
        path::ancestors(from).find_map(|folder| {
            let (&folder, manifest) = self.manifests.get_key_value(folder)?;
            let mut sections = DEPENDENCIES.iter();
            Some((folder, sections.find_map(|section| manifest[section][name].as_str())?))
        })
    }

    /// A package of the project that the top of an installation puts in the place of `name`.
    fn overriding(&self, from: &str, name: &str) -> Option<&'a str> {
        path::ancestors(from).find_map(|folder| {
            let manifest = self.manifests.get(folder)?;
            let tables =
                [&manifest["overrides"], &manifest["resolutions"], &manifest["pnpm"]["overrides"]];
            let requirement = tables.iter().find_map(|table| table[name].as_str())?;
            self.linked(from, folder, name, requirement)
        })
    }

    /// The folder of the package that `from` knows as `name`, unless that is a library.
    pub fn find(&self, from: &str, name: &str) -> Option<&'a str> {
        let found = self.installed(from, name)?;
        BUILT_IN.split_whitespace().all(|built_in| built_in != name).then_some(found)
    }

    fn installed(&self, from: &str, name: &str) -> Option<&'a str> {
        if let Some(own) = self.around(from)
            && self.manifest(own)["name"] == name
            && !self.manifest(own)["exports"].is_null()
        {
            return Some(own);
        }
        if let Some(folder) = self.overriding(from, name) {
            return Some(folder);
        }
        let Some((folder, requirement)) = self.requirement(from, name) else {
            return self.undeclared(from, name);
        };
        if let Some(linked) = self.linked(from, folder, name, requirement) {
            return Some(linked);
        }
        // No one asks a registry for any version at all.
        if requirement == "*" {
            return self.undeclared(from, name);
        }
        // An address, or an alias of another package in the registry.
        if requirement.contains([':', '/']) && !requirement.starts_with("catalog:") {
            return None;
        }
        self.namesake(from, name, |member| {
            let version = self.manifest(member)["version"].as_str().unwrap_or_default();
            self.is_member(from, member) && versions::may_fit(requirement, '=', version)
        })
    }

    /// The package that a requirement names by its folder, or as a member of the workspace.
    fn linked(&self, from: &str, folder: &str, name: &str, requirement: &str) -> Option<&'a str> {
        let (protocol, rest) = requirement.split_once(':').unwrap_or(("", requirement));
        if matches!(protocol, "file" | "link" | "portal") || super::is_relative(rest) {
            let place = path::join(folder, rest)?;
            return self.manifests.get_key_value(place.as_str()).map(|(&folder, _)| folder);
        }
        if protocol != "workspace" {
            return None;
        }
        // `workspace:other@*` is an alias.
        let name = rest.rsplit_once('@').map_or(name, |(other, _)| other);
        // The workspace's top may lie above the root.
        self.namesake(from, name, |other| self.is_member(from, other))
            .or_else(|| self.namesake(from, name, |other| !is_fixture(other, from)))
    }

    /// Members are linked at the top of their workspace, where all its files see them. Without a
    /// workspace, something that is not read must link the package, and only the name can tell.
    fn undeclared(&self, from: &str, name: &str) -> Option<&'a str> {
        self.namesake(from, name, |other| {
            let has_workspace = path::ancestors(from).any(|top| self.workspaces.contains(top));
            path::is_within(from, other)
                || self.is_member(from, other)
                || !(has_workspace || is_fixture(other, from))
        })
    }

    fn is_member(&self, from: &str, package: &str) -> bool {
        self.workspace_of.get(package).is_some_and(|top| path::is_within(from, top))
    }

    fn namesake(&self, from: &str, name: &str, fits: impl Fn(&str) -> bool) -> Option<&'a str> {
        let folders = self.folders_by_name.get(name)?.iter().filter(|folder| fits(folder));
        nearest(from, folders.map(|&folder| (folder, ()))).map(|(folder, ())| folder)
    }
}

/// The folders that a workspace lists, from its top.
struct Members {
    included: GlobSet,
    excluded: GlobSet,
}

impl Members {
    fn new(patterns: &[String]) -> Self {
        let mut included = GlobSetBuilder::new();
        let mut excluded = GlobSetBuilder::new();
        for pattern in patterns {
            let set = if pattern.starts_with('!') { &mut excluded } else { &mut included };
            let Some(pattern) = path::join("", pattern.trim_start_matches('!')) else { continue };
            // `a/**` is also `a` itself.
            for pattern in [pattern.as_str(), pattern.trim_end_matches("/**")] {
                if let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() {
                    set.add(glob);
                }
            }
        }
        Self {
            included: included.build().unwrap_or_default(),
            excluded: excluded.build().unwrap_or_default(),
        }
    }

    fn has(&self, folder: &str) -> bool {
        self.included.is_match(folder) && !self.excluded.is_match(folder)
    }
}
