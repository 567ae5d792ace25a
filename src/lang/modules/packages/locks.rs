//! What lock files tell of the libraries that they pin.

use rustc_hash::FxHashMap;
use yaml_rust2::{Yaml, YamlLoader};

use super::{Ecosystem, normalized};
use crate::lang::modules::cargo::{entries, list, string};
use crate::source::path;

/// The extras that serve a library's own developers.
const DEVELOPMENT_EXTRAS: [&str; 5] = ["dev", "test", "doc", "lint", "typ"];

/// What a lock file or an installation tells of a library. A list is absent where it does not tell.
#[derive(Default, Clone)]
pub struct Description {
    /// The libraries that it needs or can use. In npm only its peers, as it gets its own copy of others.
    pub needs: Option<Vec<String>>,
    /// In npm, the libraries of which it gets its own copy.
    pub dependencies: Vec<String>,
    /// In npm, the peers that it cannot do without.
    pub required_peers: Vec<String>,
    /// It is known only from a lock file of Yarn 1, which lists no peers.
    pub hides_peers: bool,
    pub commands: Option<Vec<String>>,
    /// The names by which Python imports it.
    pub modules: Option<Vec<String>>,
    /// To install it is enough for something to load it.
    pub is_plugin: bool,
}

/// By the names of the libraries.
pub type Descriptions = FxHashMap<String, Description>;

impl Ecosystem {
    pub fn lock_files(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &["package-lock.json", "pnpm-lock.yaml", "yarn.lock"],
            Self::Pypi => &["uv.lock", "poetry.lock", "pdm.lock"],
            Self::Cargo => &["Cargo.lock"],
            _ => &[],
        }
    }
}

/// A lock file that does not parse tells nothing.
pub fn parse_lock(file: &str, text: &str) -> Descriptions {
    let parsed = match path::file_name(file) {
        "package-lock.json" => npm(text),
        "pnpm-lock.yaml" => pnpm(text),
        "yarn.lock" => Some(yarn(text)),
        "Cargo.lock" => packages_in_toml(text, str::to_owned),
        _ => packages_in_toml(text, normalized),
    };
    parsed.unwrap_or_default()
}

impl Description {
    /// Of a `package.json`, or of its entry in npm's lock file.
    pub fn of_package_json(name: &str, manifest: &serde_json::Value) -> Self {
        let keys = |field: &str| manifest[field].as_object().into_iter().flat_map(|it| it.keys());
        let only = manifest["bin"].is_string().then(|| path::file_name(name).to_owned());
        let peers = keys("peerDependencies").chain(keys("peerDependenciesMeta"));
        let is_required =
            |peer: &&String| manifest["peerDependenciesMeta"][peer.as_str()]["optional"] != true;
        Self {
            needs: Some(peers.cloned().collect()),
            dependencies: keys("dependencies").cloned().collect(),
            required_peers: keys("peerDependencies").filter(is_required).cloned().collect(),
            commands: Some(keys("bin").cloned().chain(only).collect()),
            ..Self::default()
        }
    }
}

/// Of two copies of a library, the outer one holds.
fn npm(text: &str) -> Option<Descriptions> {
    let lock: serde_json::Value = serde_json::from_str(text).ok()?;
    let mut places = Vec::from_iter(lock["packages"].as_object()?);
    places.sort_by_key(|(place, _)| place.len());
    let mut all = Descriptions::default();
    for (place, entry) in places {
        if let Some((_, name)) = place.rsplit_once("node_modules/") {
            all.entry(name.to_owned()).or_insert_with(|| Description::of_package_json(name, entry));
        }
    }
    Some(all)
}

/// The name in `name@1.0`, `/@scope/name@1.0(peer@2.0)` or `"name@npm:^1", ...`.
fn before_version(key: &str) -> Option<&str> {
    let key = key.trim_start_matches(['/', '"']);
    Some(&key[..1 + key.get(1..)?.find('@')?])
}

fn keys_of(table: &Yaml) -> impl Iterator<Item = String> {
    table.as_hash().into_iter().flat_map(|it| it.keys()).filter_map(Yaml::as_str).map(str::to_owned)
}

fn required_peers(entry: &Yaml) -> impl Iterator<Item = String> {
    keys_of(&entry["peerDependencies"]).filter(|peer| {
        entry["peerDependenciesMeta"][peer.as_str()]["optional"].as_bool() != Some(true)
    })
}

/// pnpm says whether a library has commands, and not which. Since version 9 it lists the
/// dependencies of each under `snapshots`.
fn pnpm(text: &str) -> Option<Descriptions> {
    let (_, rest) = text.rsplit_once("\npackages:\n")?;
    let (section, snapshots) = rest.split_once("\nsnapshots:\n").unwrap_or((rest, ""));
    let packages = YamlLoader::load_from_str(section).ok()?.pop()?;
    let mut all = Descriptions::default();
    for (key, entry) in packages.as_hash()? {
        let Some(name) = key.as_str().and_then(before_version) else { continue };
        let description = all.entry(name.to_owned()).or_default();
        description.needs.get_or_insert_default().extend(keys_of(&entry["peerDependencies"]));
        description.commands = entry["hasBin"].is_badvalue().then(Vec::new);
        description.dependencies.extend(keys_of(&entry["dependencies"]));
        description.required_peers.extend(required_peers(entry));
    }
    let snapshots = YamlLoader::load_from_str(snapshots).unwrap_or_default();
    for (key, entry) in snapshots.iter().filter_map(Yaml::as_hash).flatten() {
        let name = key.as_str().and_then(before_version);
        if let Some(description) = name.and_then(|name| all.get_mut(name)) {
            description.dependencies.extend(keys_of(&entry["dependencies"]));
        }
    }
    Some(all)
}

/// Yarn 1 has only names. Later versions write YAML, with peers and commands.
fn yarn(text: &str) -> Descriptions {
    let documents = text.contains("\n__metadata:").then(|| YamlLoader::load_from_str(text).ok());
    let Some(Yaml::Hash(packages)) = documents.flatten().and_then(|mut it| it.pop()) else {
        let names = text.lines().filter(|line| !line.starts_with([' ', '#']));
        let names = names.filter_map(before_version);
        let description = Description { hides_peers: true, ..Description::default() };
        return names.map(|name| (name.to_owned(), description.clone())).collect();
    };
    let described = packages.iter().filter_map(|(key, entry)| {
        let needs = Some(keys_of(&entry["peerDependencies"]).collect());
        let commands = Some(keys_of(&entry["bin"]).collect());
        let description = Description {
            needs,
            commands,
            dependencies: keys_of(&entry["dependencies"]).collect(),
            required_peers: required_peers(entry).collect(),
            ..Description::default()
        };
        Some((before_version(key.as_str()?)?.to_owned(), description))
    });
    described.collect()
}

/// Cargo, uv, Poetry and PDM all write a list `package`. One of the project's own is left out.
fn packages_in_toml(text: &str, spelled: fn(&str) -> String) -> Option<Descriptions> {
    let lock = toml::Value::Table(text.parse().ok()?);
    let is_cargos = list(&lock, "package").any(|it| string(it, "source").is_some());
    let is_own = |package: &toml::Value| match package.get("source") {
        Some(source) => source.get("editable").or(source.get("virtual")).is_some(),
        None => is_cargos,
    };
    let mut all = Descriptions::default();
    for package in list(&lock, "package").filter(|package| !is_own(package)) {
        let extras = entries(package, "extras").chain(entries(package, "optional-dependencies"));
        let extras = extras.filter(|(name, _)| is_for_users(name));
        let extras = extras.filter_map(|(_, listed)| listed.as_array()).flatten();
        let listed = list(package, "dependencies").chain(extras);
        let listed = listed.filter_map(|it| it.as_str().or(string(it, "name")));
        let needs = listed.chain(entries(package, "dependencies").map(|(name, _)| name.as_str()));
        let description = all.entry(spelled(string(package, "name")?)).or_default();
        description.needs.get_or_insert_default().extend(needs.map(leading_name).map(spelled));
    }
    Some(all)
}

pub fn is_for_users(extra: &str) -> bool {
    !DEVELOPMENT_EXTRAS.iter().any(|start| extra.starts_with(start))
}

/// The name that a requirement starts with.
pub fn leading_name(requirement: &str) -> &str {
    let is_past = |sign: char| !sign.is_alphanumeric() && !"-_.".contains(sign);
    requirement.split(is_past).next().unwrap_or_default()
}
