//! The packages of `Cargo.toml` files.

use toml::Value;

use super::lines::Lines;
use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict};
use crate::lang::modules::cargo::{
    Manifests, build_script, entries, library_root, list, string, text,
};
use crate::source::config::PackageKind;
use crate::source::path;

const SECTIONS: [(&str, Scope); 3] = [
    ("dependencies", Scope::Runtime),
    ("dev-dependencies", Scope::Development),
    ("build-dependencies", Scope::Build),
];
/// Each with its section, and the folder in which Cargo finds such targets by itself.
const PROGRAMS: [(EntryKind, &str, &str); 2] =
    [(EntryKind::Binary, "bin", "src/bin"), (EntryKind::Example, "example", "examples")];
/// A library of these types is loaded by code in another language.
const FOREIGN_TYPES: [&str; 3] = ["cdylib", "staticlib", "dylib"];

struct Manifest<'m> {
    project: &'m Project<'m>,
    file: &'m str,
    value: &'m Value,
    /// The table `workspace` from which it inherits.
    workspace: Option<&'m Value>,
    lines: Lines,
}

pub fn read(project: &Project) -> Vec<Package> {
    let manifests = Manifests::read(&project.layout.tree, &mut project.reader());
    let mut packages = Vec::new();
    for file in project.manifests("Cargo.toml") {
        let Some((&folder, value)) = manifests.by_folder.get_key_value(path::folder(file)) else {
            continue;
        };
        if value.get("package").is_some() {
            let workspace = manifests.by_folder[manifests.workspace(folder)].get("workspace");
            let lines = Lines::of_toml(&project.text(file).unwrap_or_default());
            packages.push(Manifest { project, file, value, workspace, lines }.package());
        }
    }
    packages
}

impl Manifest<'_> {
    fn package(&self) -> Package {
        let name = text(self.value, "package", "name");
        let mut package = Package::new(self.project, self.file, Ecosystem::Cargo, name);
        package.dependencies = self.dependencies();
        package.entries = self.entries(&package.name);
        let has = |kind| package.entries.iter().any(|entry| entry.kind == kind);
        let is_withheld = self.is_withheld();
        let verdict = match (has(EntryKind::Main), has(EntryKind::Binary)) {
            (false, true) => Verdict::Application("it has only binaries"),
            (true, true) if is_withheld => {
                Verdict::Application("it has a binary and is not published")
            }
            _ => Verdict::Library("it has a library"),
        };
        package.judge(verdict);
        package.is_internal = is_withheld;
        if package.kind == PackageKind::Library {
            let programs = ["src/main.rs", "src/bin"].map(|it| path::child(&package.folder, it));
            package.exceptions = programs.map(|place| (place, PackageKind::Application)).into();
        }
        package
    }

    /// crates.io takes no package without a description.
    fn is_withheld(&self) -> bool {
        let package = &self.value["package"];
        let inherited = || self.workspace?.get("package")?.get("publish");
        let publish = package.get("publish");
        let publish = publish.and_then(|own| if own.is_table() { inherited() } else { Some(own) });
        let types = self.value.get("lib").into_iter().flat_map(|lib| list(lib, "crate-type"));
        let is_foreign = types.filter_map(Value::as_str).any(|it| FOREIGN_TYPES.contains(&it));
        let is_refused = match publish {
            Some(Value::Boolean(allowed)) => !allowed,
            Some(Value::Array(registries)) => registries.is_empty(),
            _ => package.get("description").is_none(),
        };
        is_refused && !is_foreign
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let platforms = entries(self.value, "target");
        let platforms = platforms.map(|(name, holder)| (vec!["target", name.as_str()], holder));
        let mut dependencies = Vec::new();
        for (above, holder) in [(Vec::new(), self.value)].into_iter().chain(platforms) {
            for (section, scope) in SECTIONS {
                for (key, entry) in entries(holder, section) {
                    let line = self.lines.of(&[&above[..], &[section, key.as_str()]].concat());
                    dependencies.push(self.dependency(key, entry, scope, line));
                }
            }
        }
        dependencies
    }

    fn dependency(&self, key: &str, entry: &Value, scope: Scope, line: u32) -> Dependency {
        let inherited = || self.workspace?.get("dependencies")?.get(key);
        let layers = [Some(entry), entry.get("workspace").and_then(|_| inherited())];
        let layers = layers.into_iter().flatten();
        let renamed = layers.clone().find_map(|layer| string(layer, "package"));
        let features = layers.flat_map(|layer| list(layer, "features")).filter_map(Value::as_str);
        let is_optional = entry.get("optional").and_then(Value::as_bool) == Some(true);
        let scope = if is_optional { Scope::Optional } else { scope };
        Dependency {
            alias: renamed.map(|_| key.to_owned()),
            features: features.map(str::to_owned).collect(),
            ..Dependency::new(renamed.unwrap_or(key), scope, self.file, line)
        }
    }

    fn entries(&self, own_name: &str) -> Vec<Entry> {
        let library = text(self.value, "lib", "name").unwrap_or(own_name);
        let mut found = Vec::new();
        found.extend(self.target(EntryKind::Main, library, library_root(self.value), &["lib"]));
        found.extend(self.target(
            EntryKind::Build,
            "build",
            build_script(self.value),
            &["package"],
        ));
        for (kind, section, _) in PROGRAMS {
            for (position, target) in list(self.value, section).enumerate() {
                if let (Some(name), Some(place)) = (string(target, "name"), string(target, "path"))
                {
                    found.extend(self.target(kind, name, place, &[section, &position.to_string()]));
                }
            }
        }
        let declared = Vec::from_iter(found.iter().map(|entry| entry.file.clone()));
        let implied = self.implied_programs(own_name).into_iter();
        found.extend(implied.filter(|entry| !declared.contains(&entry.file)));
        found
    }

    fn implied_programs(&self, own_name: &str) -> Vec<Entry> {
        let home = path::folder(self.file);
        let mut found = Vec::new();
        found.extend(self.target(EntryKind::Binary, own_name, "src/main.rs", &["package"]));
        for (kind, _, folder) in PROGRAMS {
            for file in self.project.files_under(&path::child(home, folder)) {
                let place = &file[path::prefix(home).len()..];
                let within = &place[folder.len() + 1..];
                let name = within.strip_suffix("/main.rs").or(within.strip_suffix(".rs"));
                if let Some(name) = name.filter(|name| !name.contains('/')) {
                    found.extend(self.target(kind, name, place, &["package"]));
                }
            }
        }
        found
    }

    fn target(&self, kind: EntryKind, name: &str, place: &str, keys: &[&str]) -> Option<Entry> {
        let file = self.project.file(path::folder(self.file), place)?;
        let entry = Entry::new(kind, name, place, self.lines.of(keys)).leading_to(Some(file));
        Some(if kind == EntryKind::Main { entry } else { entry.running("main") })
    }
}
