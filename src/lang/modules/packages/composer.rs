//! The packages of `composer.json` files.

use serde_json::Value;

use super::lines::Lines;
use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict, operands};
use crate::lang::modules::node::exports::strings;
use crate::source::path;

const SECTIONS: [(&str, Scope); 2] =
    [("require", Scope::Runtime), ("require-dev", Scope::Development)];

pub fn read(project: &Project) -> Vec<Package> {
    project.manifests("composer.json").filter_map(|file| package(project, file)).collect()
}

fn package(project: &Project, file: &str) -> Option<Package> {
    let manifest = project.reader().json(file)?;
    let lines = Lines::of_json(&project.text(file)?);
    let name = manifest["name"].as_str();
    let mut package = Package::new(project, file, Ecosystem::Composer, name);
    package.judge(match name {
        _ if manifest["type"] == "project" => Verdict::Application("its type is project"),
        None => Verdict::Application("it has no name to be required by"),
        Some(_) => Verdict::Library("it can be required"),
    });
    for (section, scope) in SECTIONS {
        // A name without a vendor is PHP itself, or one of its extensions.
        for (name, _) in table(&manifest[section]).filter(|(name, _)| name.contains('/')) {
            package.dependencies.push(Dependency::new(
                name,
                scope,
                file,
                lines.of(&[section, name]),
            ));
        }
    }
    let source = |place: &str| project.file(path::folder(file), place);
    for place in strings(&manifest["bin"]) {
        let line = lines.of(&["bin", place]);
        let entry = Entry::new(EntryKind::Binary, path::file_name(place), place, line);
        package.entries.push(entry.leading_to(source(place)));
    }
    for place in strings(&manifest["autoload"]["files"]) {
        let line = lines.of(&["autoload", "files", place]);
        let entry = Entry::new(EntryKind::Main, "autoload", place, line);
        package.entries.push(entry.leading_to(source(place)));
    }
    for (name, commands) in table(&manifest["scripts"]) {
        for command in strings(commands) {
            let line = lines.of(&["scripts", name, command]);
            let entry = Entry::new(EntryKind::Script, name, command, line);
            package.entries.extend(entry.for_each_of(operands(command).filter_map(source)));
        }
    }
    Some(package)
}

fn table(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
