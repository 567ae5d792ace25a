//! What installed libraries say of themselves: their commands, their modules and what they need.

use std::path::Path;
use std::sync::Arc;

use super::{Installed, python};
use crate::lang::modules::packages::locks::{self, Description, Descriptions};
use crate::lang::modules::packages::{Ecosystem, Package, normalized};
use crate::source::path;

/// The groups of entry points that only install commands.
const COMMAND_GROUPS: [&str; 2] = ["[console_scripts]", "[gui_scripts]"];

impl Installed {
    /// In npm those that a package declares, and in Python all of its environment.
    pub fn descriptions(&self, package: &Package) -> Arc<Descriptions> {
        match package.ecosystem {
            Ecosystem::Npm => {
                let names = package.dependencies.iter().map(|dependency| &dependency.name);
                let described =
                    |name: &String| Some((name.clone(), self.node_module(package, name)?));
                Arc::new(names.filter_map(described).collect())
            }
            Ecosystem::Pypi if let Some(top) = python::site_packages(self, &package.folder) => {
                self.environments.get(top.as_path(), || Arc::new(self.distributions(&top)))
            }
            _ => Arc::default(),
        }
    }

    fn node_module(&self, package: &Package, name: &str) -> Option<Description> {
        let relative = path::join("node_modules", name)?;
        let homes = self.outward(&package.folder);
        let folder = homes.iter().find_map(|home| self.own_folder(&home.join(&relative)))?;
        let manifest = serde_json::from_str(&self.text_in(&folder, "package.json")?).ok()?;
        Some(Description::of_package_json(name, &manifest))
    }

    fn distributions(&self, top: &Path) -> Descriptions {
        let mut all = Descriptions::default();
        for folder in self.observer.entries(top).keys().filter(|it| it.ends_with(".dist-info")) {
            let text = |name| self.text_in(top, &path::child(folder, name));
            let Some(record) = text("RECORD") else { continue };
            let files = Vec::from_iter(record.lines().filter_map(|line| line.split(',').next()));
            let entry_points = text("entry_points.txt").unwrap_or_default();
            let mut groups = entry_points.lines().filter(|line| line.starts_with('['));
            let commands = files.iter().filter(|file| file.starts_with("../"));
            let description = Description {
                needs: text("METADATA").map(|metadata| required(&metadata)),
                commands: Some(commands.map(|file| path::stem(file).to_owned()).collect()),
                modules: Some(modules(&files)),
                is_plugin: groups.any(|group| !COMMAND_GROUPS.contains(&group.trim()))
                    || files.iter().any(|file| file.ends_with(".pth")),
                ..Description::default()
            };
            all.insert(normalized(folder.split('-').next().unwrap_or(folder)), description);
        }
        all
    }

    fn text_in(&self, top: &Path, relative: &str) -> Option<String> {
        self.observer.has_file(top, relative).then(|| self.observer.text(&top.join(relative)))?
    }
}

fn required(metadata: &str) -> Vec<String> {
    let lines = metadata.lines().filter_map(|line| line.strip_prefix("Requires-Dist: "));
    let is_for_users = |line: &&str| {
        let extra = line.split_once("extra == ").map(|(_, rest)| rest.trim_matches(['"', '\'']));
        extra.is_none_or(locks::is_for_users)
    };
    lines.filter(is_for_users).map(|line| normalized(locks::leading_name(line))).collect()
}

/// The outermost packages among a distribution's files, and the modules that lie in none. A folder
/// without `__init__.py`, such as `google`, is shared with other distributions.
fn modules(files: &[&str]) -> Vec<String> {
    let is_module = |file: &&&str| matches!(path::extension(file), "py" | "so" | "pyd");
    let initialisers = files.iter().filter(|file| path::file_name(file) == "__init__.py");
    let packages = rustc_hash::FxHashSet::from_iter(initialisers.map(|file| path::folder(file)));
    let mut names = Vec::new();
    for file in files.iter().filter(is_module).filter(|file| !file.starts_with("../")) {
        let outermost = path::ancestors(file).filter(|folder| packages.contains(folder)).last();
        names.push(outermost.or(file.split('.').next()).unwrap_or_default().replace('/', "."));
    }
    names.sort_unstable();
    names.dedup();
    names
}
