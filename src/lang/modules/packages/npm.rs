//! The packages of `package.json` files.

use serde_json::Value;

use super::lines::Lines;
use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict, operands};
use crate::lang::Language;
use crate::lang::modules::node::exports::strings;
use crate::source::path;

const SECTIONS: [(&str, Scope); 4] = [
    ("dependencies", Scope::Runtime),
    ("devDependencies", Scope::Development),
    ("optionalDependencies", Scope::Optional),
    ("peerDependencies", Scope::Peer),
];
const MAIN_FIELDS: [&str; 7] =
    ["source", "main", "module", "browser", "svelte", "types", "typings"];
/// Only a package that is made to be imported has a reason for these.
const LIBRARY_FIELDS: [&str; 6] =
    ["exports", "module", "types", "typings", "peerDependencies", "publishConfig"];
const STARTING_SCRIPTS: [&str; 3] = ["start", "dev", "serve"];
/// These take a module without its extension.
const INTERPRETERS: [&str; 7] =
    ["node", "nodemon", "tsx", "ts-node", "ts-node-dev", "babel-node", "bun"];

struct Manifest<'m> {
    project: &'m Project<'m>,
    file: &'m str,
    value: &'m Value,
    lines: Lines,
}

pub fn read(project: &Project) -> Vec<Package> {
    let mut packages = Vec::new();
    for file in project.manifests("package.json") {
        let value = project.layout.node.packages.manifest(path::folder(file));
        // One with no more than `type` or `main` only says how a folder is loaded.
        let fields = ["name", "dependencies", "devDependencies", "scripts", "workspaces"];
        if fields.iter().any(|field| value.get(field).is_some()) {
            let lines = Lines::of_json(&project.text(file).unwrap_or_default());
            packages.push(Manifest { project, file, value, lines }.package());
        }
    }
    packages
}

impl Manifest<'_> {
    fn package(&self) -> Package {
        let name = self.value["name"].as_str();
        let mut package = Package::new(self.project, self.file, Ecosystem::Npm, name);
        package.is_internal = self.is_private();
        package.judge(self.verdict());
        package.dependencies = self.dependencies();
        package.entries = [self.binaries(), self.mains(), self.scripts()].concat();
        package
    }

    fn is_private(&self) -> bool {
        self.value["private"] == true || self.value["private"] == "true"
    }

    fn verdict(&self) -> Verdict {
        let has = |field: &&str| self.value.get(field).is_some();
        let is_started = STARTING_SCRIPTS.iter().any(|it| self.value["scripts"].get(it).is_some());
        // `npm init` names this file, whether or not there is one.
        let is_named = |field: &&str| has(field) && self.value[field] != "index.js";
        let has_main = MAIN_FIELDS.iter().any(is_named) || self.source("index").is_some();
        if LIBRARY_FIELDS.iter().any(has) || (has(&"files") && has_main) {
            // A private one may be published from the folder that it is built to.
            Verdict::Library("it says what others import of it")
        } else if self.is_private() && (is_started || !has_main) {
            Verdict::Application("it is private")
        } else if self.value["scripts"].get("start").is_some() {
            Verdict::Application("it has a script that starts it")
        } else if has_main {
            Verdict::Library("it has a main module")
        } else if has(&"bin") {
            Verdict::Application("it offers only programs")
        } else if is_started {
            Verdict::Application("it has a script that starts it")
        } else {
            Verdict::Library("nothing shows that it is run")
        }
    }

    fn table(&self, key: &str) -> impl Iterator<Item = (&String, &Value)> + use<'_> {
        self.value[key].as_object().into_iter().flatten()
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let mut dependencies = Vec::new();
        for (section, scope) in SECTIONS {
            for (name, _) in self.table(section) {
                let home = self.project.layout.node.packages.find(self.file, name);
                let provider = home.map(|folder| path::child(folder, "package.json"));
                let line = self.lines.of(&[section, name]);
                dependencies
                    .push(Dependency { provider, ..Dependency::new(name, scope, self.file, line) });
            }
        }
        dependencies
    }

    /// The file at a path from the package's folder, or the one from which it is built.
    fn source(&self, target: &str) -> Option<&str> {
        let layout = self.project.layout;
        let found = layout.node.named_by(&layout.tree, self.file, target)?;
        Some(layout.tree.paths[found])
    }

    fn entry(&self, kind: EntryKind, name: &str, target: &str, keys: &[&str]) -> Entry {
        Entry::new(kind, name, target, self.lines.of(keys)).leading_to(self.source(target))
    }

    fn binaries(&self) -> Vec<Entry> {
        let own_name = path::file_name(self.value["name"].as_str().unwrap_or_default());
        let only = self.value["bin"].as_str().map(|target| (own_name, target));
        let named = self.table("bin").filter_map(|(name, it)| Some((name.as_str(), it.as_str()?)));
        let binary = |(name, target)| self.entry(EntryKind::Binary, name, target, &["bin", name]);
        only.into_iter().chain(named).map(binary).collect()
    }

    fn mains(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for field in MAIN_FIELDS {
            let target = self.value[field].as_str();
            entries.extend(target.map(|it| self.entry(EntryKind::Main, ".", it, &[field])));
        }
        let exports = &self.value["exports"];
        let subpaths = self.table("exports").filter(|(key, _)| key.starts_with('.'));
        let mut subpaths = Vec::from_iter(subpaths.map(|(key, value)| (key.as_str(), value)));
        if subpaths.is_empty() {
            subpaths.push((".", exports));
        }
        for (subpath, targets) in subpaths {
            for target in strings(targets).into_iter().filter(|it| !it.ends_with(".json")) {
                entries.push(self.entry(EntryKind::Main, subpath, target, &["exports", subpath]));
            }
        }
        entries
    }

    fn scripts(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (name, command) in self.table("scripts") {
            let Some(command) = command.as_str() else { continue };
            let entry =
                Entry::new(EntryKind::Script, name, command, self.lines.of(&["scripts", name]));
            entries.extend(entry.for_each_of(self.run_by(command).into_iter()));
        }
        entries
    }

    /// A folder that is given to a linter is not run, though it has an index.
    fn run_by(&self, command: &str) -> Vec<&str> {
        let mut files = Vec::new();
        let mut previous = "";
        for word in operands(command) {
            let is_code = Language::of(word).is_some_and(Language::is_code);
            if is_code || INTERPRETERS.contains(&previous) {
                files.extend(self.source(word).filter(|file| !files.contains(file)));
            }
            previous = word;
        }
        files
    }
}
