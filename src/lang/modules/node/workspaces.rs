//! The workspaces of npm, Yarn, pnpm, Lerna and Rush: their members, and how they are linked.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashMap;
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::exports::strings;
use crate::lang::modules::{Reader, Tree};
use crate::source::path;

pub const DEPENDENCIES: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

#[derive(Default)]
pub struct Workspace {
    patterns: Vec<String>,
    included: GlobSet,
    excluded: GlobSet,
    /// Its `pnpm-workspace.yaml`.
    pnpm: Option<Yaml>,
    /// What `pnpm-lock.yaml` has installed for each member.
    importers: Option<Yaml>,
}

/// By their top folders. `manifests` has each `package.json` by its folder.
pub fn read<'a>(
    tree: &Tree<'a>,
    manifests: &FxHashMap<&'a str, Value>,
    reader: &mut Reader,
) -> FxHashMap<&'a str, Workspace> {
    let mut all: FxHashMap<&str, Workspace> = FxHashMap::default();
    for (&folder, manifest) in manifests {
        if let Some(listed) = manifest.get("workspaces") {
            all.entry(folder).or_default().add(strings(listed.get("packages").unwrap_or(listed)));
        }
    }
    for &file in tree.named("pnpm-workspace.yaml") {
        let folder = path::folder(file);
        let documents = reader.parse(file, YamlLoader::load_from_str).unwrap_or_default();
        let Some(settings) = documents.into_iter().next() else { continue };
        let workspace = all.entry(folder).or_default();
        workspace.add(settings["packages"].as_vec().into_iter().flatten().filter_map(Yaml::as_str));
        let lock = tree.file(folder, "pnpm-lock.yaml").and_then(|at| reader.text(tree.paths[at]));
        workspace.importers = lock.as_deref().and_then(importers);
        workspace.pnpm = Some(settings);
    }
    for &file in tree.named("lerna.json") {
        let lerna = reader.json(file).unwrap_or_default();
        let listed = lerna.get("packages").map_or(vec!["packages/*"], strings);
        all.entry(path::folder(file)).or_default().add(listed);
    }
    for &file in tree.named("rush.json") {
        let rush = reader.json(file).unwrap_or_default();
        let projects = rush["projects"].as_array().into_iter().flatten();
        let listed = projects.filter_map(|project| project["projectFolder"].as_str());
        all.entry(path::folder(file)).or_default().add(listed);
    }
    for workspace in all.values_mut() {
        let patterns = workspace.patterns.iter().map(String::as_str);
        workspace.included = globs(patterns.clone().filter(|pattern| !pattern.starts_with('!')));
        workspace.excluded = globs(patterns.filter_map(|pattern| pattern.strip_prefix('!')));
    }
    all
}

/// Parses only that section of a lock file, whose others are far longer. pnpm mends a lock file
/// that does not parse, so that is no problem to report.
fn importers(lock: &str) -> Option<Yaml> {
    let (_, rest) = lock.rsplit_once("\nimporters:\n")?;
    let lines = rest.lines().take_while(|line| line.is_empty() || line.starts_with(' '));
    YamlLoader::load_from_str(&Vec::from_iter(lines).join("\n")).ok()?.pop()
}

fn globs<'p>(patterns: impl Iterator<Item = &'p str>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.filter_map(|pattern| path::join("", pattern)) {
        // `a/**` is also `a` itself.
        for pattern in [pattern.as_str(), pattern.trim_end_matches("/**")] {
            if let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() {
                set.add(glob);
            }
        }
    }
    set.build().unwrap_or_default()
}

impl Workspace {
    fn add<'p>(&mut self, patterns: impl IntoIterator<Item = &'p str>) {
        self.patterns.extend(patterns.into_iter().map(str::to_owned));
    }

    /// `folder` is from its top.
    pub fn has_member(&self, folder: &str) -> bool {
        self.included.is_match(folder) && !self.excluded.is_match(folder)
    }

    /// Whether pnpm has met a requirement of the member in `folder` with a link. That hangs on its
    /// version and on `.npmrc`, which may hold credentials and is not read, so the lock file tells.
    pub fn has_linked(&self, folder: &str, name: &str, requirement: &str) -> Option<bool> {
        let importer = &self.importers.as_ref()?[if folder.is_empty() { "." } else { folder }];
        let mut entries = DEPENDENCIES.iter().map(|&section| &importer[section][name]);
        let entry = entries.find(|entry| entry["specifier"].as_str() == Some(requirement))?;
        Some(entry["version"].as_str()?.starts_with("link:"))
    }

    /// What pnpm installs for `name`, whatever the members ask for.
    pub fn overridden(&self, name: &str) -> Option<&str> {
        self.pnpm.as_ref()?["overrides"][name].as_str()
    }

    /// The requirement that `catalog:` or `catalog:other` stands for.
    pub fn catalogued(&self, name: &str, requirement: &str) -> Option<&str> {
        let settings = self.pnpm.as_ref()?;
        match requirement.strip_prefix("catalog:")? {
            "" | "default" => settings["catalog"][name].as_str(),
            other => settings["catalogs"][other][name].as_str(),
        }
    }
}
