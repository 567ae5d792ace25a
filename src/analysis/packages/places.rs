//! The places from which tools and frameworks load files, from `places.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::known::Words;
use super::{Packages, Source};
use crate::lang::fits;
use crate::lang::modules::packages::Package;
use crate::source::path;

/// The key of the places that hold whatever a package depends on.
const ANY_TOOL: &str = "a tool";

/// By ecosystem, and then by a pattern for the library that loads them.
static PLACES: LazyLock<FxHashMap<String, BTreeMap<String, Words>>> =
    LazyLock::new(|| toml::from_str(include_str!("places.toml")).expect("it is valid TOML"));

pub struct Places<'s, 'p> {
    packages: &'s Packages<'p>,
    /// By a package's manifest, each tool that it has, with the places of that.
    tools: FxHashMap<&'p str, Vec<(&'p str, &'static Words)>>,
}

impl<'s, 'p> Places<'s, 'p> {
    pub fn new(packages: &'s Packages<'p>) -> Self {
        let tools = |package: &'p Package| (package.manifest.as_str(), tools_of(packages, package));
        Self { packages, tools: packages.all.iter().map(tools).collect() }
    }

    pub fn tool_for(&self, source: &'p Source) -> Option<&'p str> {
        let package = self.packages.owner(source);
        let folder = package.map_or("", |package| &package.folder);
        let place = format!("/{}", &source.path[path::prefix(folder).len()..]);
        let is_there = |pattern: &str| match pattern.strip_prefix('^') {
            Some(name) => !place[1..].contains('/') && fits(name, &place[1..]),
            None if pattern.contains('/') => fits(pattern, &place),
            None => fits(pattern, path::file_name(&place)),
        };
        let own = package.into_iter().flat_map(|package| &self.tools[package.manifest.as_str()]);
        let common = PLACES.get(source.ecosystem?.as_str())?.get(ANY_TOOL);
        let mut tools = own.copied().chain(common.map(|places| (ANY_TOOL, places)));
        tools.find(|(_, places)| places.iter().any(is_there)).map(|(tool, _)| tool)
    }
}

/// A workspace may declare a framework once for all its members.
fn tools_of<'p>(packages: &Packages<'p>, package: &'p Package) -> Vec<(&'p str, &'static Words)> {
    let Some(places) = PLACES.get(package.ecosystem.as_str()) else { return Vec::new() };
    let declared = packages.around(&package.manifest).flat_map(|outer| &outer.dependencies);
    let declared = FxHashSet::from_iter(declared.map(|dependency| dependency.name.as_str()));
    let mut tools = Vec::new();
    for (libraries, places) in places.iter().filter(|(key, _)| *key != ANY_TOOL) {
        let is_one = |name: &&&str| libraries.split(' ').any(|pattern| fits(pattern, name));
        tools.extend(declared.iter().filter(is_one).min().map(|&name| (name, places)));
    }
    tools
}
