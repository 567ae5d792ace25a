//! Which of the project's own packages an import can name, as a package manager links them.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::workspaces::{self, DEPENDENCIES, Workspace};
use crate::lang::modules::{Reader, Tree, is_fixture, is_sibling, nearest, versions};
use crate::source::{Checkouts, path};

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
    /// By their top folders.
    workspaces: FxHashMap<&'a str, Workspace>,
    /// For a member's folder, that of its workspace.
    workspace_of: FxHashMap<&'a str, &'a str>,
    checkouts: Checkouts,
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.split_whitespace().any(|built_in| built_in == name)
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
        let mut packages = Self { checkouts: tree.checkouts.clone(), ..Self::default() };
        for &file in tree.named("package.json") {
            let manifest = reader.json(file).unwrap_or_default();
            if let Some(name) = manifest["name"].as_str() {
                let namesakes = packages.folders_by_name.entry(name.to_owned()).or_default();
                namesakes.push(path::folder(file));
            }
            packages.manifests.insert(path::folder(file), manifest);
        }
        packages.workspaces = workspaces::read(tree, &packages.manifests, reader);
        for &folder in packages.manifests.keys().filter(|folder| !folder.is_empty()) {
            let has_it = |top: &&str| {
                let relative = folder[top.len()..].trim_start_matches('/');
                packages.workspaces.get(top).is_some_and(|workspace| workspace.has_member(relative))
            };
            let top = path::ancestors(folder).filter(has_it).last();
            packages.workspace_of.extend(top.map(|top| (folder, top)));
        }
        packages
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
            let manifest = self.manifest(folder);
            let tables =
                [&manifest["overrides"], &manifest["resolutions"], &manifest["pnpm"]["overrides"]];
            let requirement = tables.iter().find_map(|table| table[name].as_str());
            let requirement =
                requirement.or_else(|| self.workspaces.get(folder)?.overridden(name))?;
            self.linked(from, folder, name, requirement)
        })
    }

    /// The folder of the package that `from` knows as `name`, unless that is a library.
    pub fn find(&self, from: &str, name: &str) -> Option<&'a str> {
        let found = self.installed(from, name)?;
        (!is_built_in(name)).then_some(found)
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
        self.required(from, folder, name, requirement).or_else(|| {
            let name = requirement.strip_prefix("npm:").map_or(name, without_range);
            self.in_sibling(from, name)
        })
    }

    /// Another repository's package stands for any version that is asked for.
    fn in_sibling(&self, from: &str, name: &str) -> Option<&'a str> {
        self.namesake(from, name, |other| {
            // A private package further down is an example or a site, whatever its name.
            let is_offered =
                self.checkouts.is_top(other) || self.manifest(other)["private"] != true;
            is_offered && is_sibling(&self.checkouts, from, other)
        })
    }

    /// The package of the project that meets a requirement of the manifest in `folder`.
    fn required(&self, from: &str, folder: &str, name: &str, written: &str) -> Option<&'a str> {
        let top = self.workspace_of.get(folder).copied().unwrap_or(folder);
        let workspace = self.workspaces.get(top);
        let catalogued = workspace.and_then(|workspace| workspace.catalogued(name, written));
        let requirement = catalogued.unwrap_or(written);
        if let Some(linked) = self.linked(from, folder, name, requirement) {
            return Some(linked);
        }
        let member = folder[top.len()..].trim_start_matches('/');
        match workspace.and_then(|workspace| workspace.has_linked(member, name, written)) {
            Some(true) => {
                let name = requirement.strip_prefix("npm:").map_or(name, without_range);
                self.namesake(from, name, |other| self.is_member(from, other))
            }
            Some(false) => None,
            // No one asks a registry for any version at all.
            None if requirement == "*" => self.undeclared(from, name),
            // An address, or an alias of another package in the registry.
            None if requirement.contains([':', '/']) && !requirement.starts_with("catalog:") => {
                None
            }
            None => self.namesake(from, name, |other| {
                let version = self.manifest(other)["version"].as_str().unwrap_or_default();
                self.is_member(from, other) && versions::may_fit(requirement, '=', version)
            }),
        }
    }

    /// The package that a requirement names by its folder, or as a member of the workspace.
    fn linked(&self, from: &str, folder: &str, name: &str, requirement: &str) -> Option<&'a str> {
        let (protocol, rest) = requirement.split_once(':').unwrap_or(("", requirement));
        if matches!(protocol, "file" | "link" | "portal") || super::is_relative(rest) {
            let place = path::follow(folder, rest);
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
            let has_workspace = path::ancestors(from).any(|top| self.workspaces.contains_key(top));
            path::is_within(from, other)
                || self.is_member(from, other)
                || !(has_workspace
                    || is_fixture(other, from)
                    || self.checkouts.are_apart(from, other))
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

/// The name in `name@range`, `@scope/name@range` or `@scope/name`.
fn without_range(alias: &str) -> &str {
    alias.rfind('@').filter(|&at| at > 0).map_or(alias, |at| &alias[..at])
}
