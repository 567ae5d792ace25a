//! The dependencies whose use can be judged, each with the names by which code and config know it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Packages;
use super::known::Known;
use crate::lang::modules::installed::Installed;
use crate::lang::modules::packages::locks::{self, Description, Descriptions};
use crate::lang::modules::packages::{Dependency, Ecosystem, EntryKind, Package, Scope};
use crate::source::path;

/// In the others a library is put to use with no import, or its imports do not tell its name.
const JUDGED: [Ecosystem; 4] = [Ecosystem::Npm, Ecosystem::Pypi, Ecosystem::Cargo, Ecosystem::Go];
/// What a distribution's name often has besides that of its module.
const PREFIXES: [&str; 5] = ["python-", "py-", "py", "django-", "rust-"];
const SUFFIXES: [&str; 8] = ["-python", "-py", "py", "-binary", "-client", "-sdk", "-rs", "-lib"];

/// A dependency of one package.
pub struct Library<'p> {
    pub package: &'p Package,
    pub dependency: &'p Dependency,
    pub description: Description,
    /// The names by which it is imported, as [`key`] spells them.
    pub modules: Vec<String>,
    /// Those are certain, and not guessed from its name.
    pub has_known_modules: bool,
}

pub struct Libraries<'p> {
    /// In the order of their packages' manifests.
    pub all: Vec<Library<'p>>,
    /// Positions in `all`.
    by_module: FxHashMap<(Ecosystem, String), Vec<usize>>,
    /// By a package's manifest: what its lock file pins, and what is installed for it.
    environments: FxHashMap<&'p str, [Arc<Descriptions>; 2]>,
}

pub fn is_judged(ecosystem: Ecosystem) -> bool {
    JUDGED.contains(&ecosystem)
}

/// Python's and Rust's names are compared without their case and their separators.
pub fn key(ecosystem: Ecosystem, name: &str) -> String {
    match ecosystem {
        Ecosystem::Pypi | Ecosystem::Cargo => name.replace(['-', '_', '.'], "").to_lowercase(),
        _ => name.to_owned(),
    }
}

impl<'p> Libraries<'p> {
    pub fn read(packages: &Packages<'p>) -> Self {
        let installed = Installed::new(packages.root);
        let mut locks: FxHashMap<String, Arc<Descriptions>> = FxHashMap::default();
        let mut libraries = Self {
            all: Vec::new(),
            by_module: FxHashMap::default(),
            environments: FxHashMap::default(),
        };
        for package in packages.all.iter().filter(|package| is_judged(package.ecosystem)) {
            let locked = lock_file(packages, package).map(|file| {
                let parse = |file: &String| {
                    let text = packages.root.read_listed(file).unwrap_or_default();
                    Arc::new(locks::parse_lock(file, &text))
                };
                locks.entry(file).or_insert_with_key(parse).clone()
            });
            let environment = [installed.descriptions(package), locked.unwrap_or_default()];
            libraries.environments.insert(&package.manifest, environment);
            for dependency in &package.dependencies {
                libraries.add(packages, package, dependency);
            }
        }
        libraries
    }

    fn add(&mut self, packages: &Packages, package: &'p Package, dependency: &'p Dependency) {
        let description =
            match dependency.provider.as_ref().and_then(|it| packages.with_manifest(it)) {
                Some(provider) => description_of(provider),
                None => self.description(package, &dependency.name).cloned().unwrap_or_default(),
            };
        let known = known_modules(package.ecosystem, dependency, &description);
        let has_known_modules = known.is_some();
        let modules = known.unwrap_or_else(|| likely_modules(package, &dependency.name));
        let modules = Vec::from_iter(modules.iter().map(|name| key(package.ecosystem, name)));
        for module in &modules {
            let namesakes = self.by_module.entry((package.ecosystem, module.clone())).or_default();
            namesakes.push(self.all.len());
        }
        self.all.push(Library { package, dependency, description, modules, has_known_modules });
    }

    pub fn description(&self, package: &Package, name: &str) -> Option<&Description> {
        self.environments.get(package.manifest.as_str())?.iter().find_map(|it| it.get(name))
    }

    /// Those among some positions, in ascending order, that a package declares.
    pub fn of_package<'s>(&self, positions: &'s [usize], package: &Package) -> &'s [usize] {
        self.run_of(positions, &package.manifest, |manifest| manifest == package.manifest)
    }

    /// The same for all packages in and below a folder.
    pub fn under<'s>(&self, positions: &'s [usize], folder: &str) -> &'s [usize] {
        let prefix = path::prefix(folder);
        self.run_of(positions, &prefix, |manifest| manifest.starts_with(&prefix))
    }

    fn run_of<'s>(
        &self,
        positions: &'s [usize],
        first: &str,
        is_in: impl Fn(&str) -> bool,
    ) -> &'s [usize] {
        let manifest = |&position: &usize| self.all[position].package.manifest.as_str();
        let rest = &positions[positions.partition_point(|it| manifest(it) < first)..];
        &rest[..rest.partition_point(|it| is_in(manifest(it)))]
    }

    /// What is installed for a package.
    pub fn installed(&self, package: &Package) -> impl Iterator<Item = (&String, &Description)> {
        self.environments.get(package.manifest.as_str()).into_iter().flat_map(|it| it[0].iter())
    }

    /// The positions of those that are imported by a name, in any package.
    pub fn offering(&self, ecosystem: Ecosystem, module: &str) -> &[usize] {
        self.by_module.get(&(ecosystem, key(ecosystem, module))).map_or(&[], Vec::as_slice)
    }
}

fn description_of(own: &Package) -> Description {
    let peers = own.dependencies.iter().filter(|dependency| dependency.scope == Scope::Peer);
    let binaries = own.entries.iter().filter(|entry| entry.kind == EntryKind::Binary);
    Description {
        needs: Some(peers.map(|peer| peer.name.clone()).collect()),
        commands: Some(binaries.map(|binary| binary.name.clone()).collect()),
        ..Description::default()
    }
}

fn lock_file(packages: &Packages, package: &Package) -> Option<String> {
    path::ancestors(&package.manifest).find_map(|folder| {
        let mut files = package.ecosystem.lock_files().iter().map(|name| path::child(folder, name));
        files.find(|file| packages.root.path().join(file).is_file())
    })
}

fn known_modules(
    ecosystem: Ecosystem,
    dependency: &Dependency,
    description: &Description,
) -> Option<Vec<String>> {
    let known = Known::of(ecosystem);
    let name = &dependency.name;
    let listed = || Some(known.modules.get(name)?.iter().map(str::to_owned).collect());
    let is_plain = matches!(ecosystem, Ecosystem::Npm | Ecosystem::Go) || known.plain.has(name);
    let renamed = dependency.alias.clone().map(|alias| vec![alias]);
    let told = renamed.or_else(|| description.modules.clone()).or_else(listed);
    told.or_else(|| is_plain.then(|| vec![name.clone()]))
}

fn likely_modules(package: &Package, name: &str) -> Vec<String> {
    let mut names = vec![name, name.trim_end_matches(|sign: char| sign.is_ascii_digit())];
    names.extend(PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix)));
    names.extend(SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix)));
    // A fork of a crate keeps the library's name, and adds a word to the package's.
    if package.ecosystem == Ecosystem::Cargo {
        let is_declared = |part: &&str| package.dependencies.iter().any(|it| it.name == *part);
        let rests = [name.split_once('-').map(|it| it.1), name.rsplit_once('-').map(|it| it.0)];
        names.extend(rests.into_iter().flatten().filter(|rest| !is_declared(rest)));
    }
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}
