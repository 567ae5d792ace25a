//! Go's modules. Whether code can be imported from outside is settled folder by folder.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict};
use crate::lang::modules::go::{MODULE_FILE, Manifest};
use crate::source::config::PackageKind;
use crate::source::path;

/// By custom, these hold what an application offers to other modules.
const OFFERED_FOLDERS: [&str; 5] = ["pkg", "api", "apis", "client", "sdk"];
const DEPLOYMENT_FILES: [&str; 2] = ["Dockerfile", "Procfile"];

static PACKAGE_CLAUSE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^package (\w+)").expect("it is a valid regex"));

pub fn read(project: &Project) -> Vec<Package> {
    let package = |file| {
        let manifest = project.reader().parse(file, Manifest::parse)?;
        Some(package(project, file, &manifest))
    };
    project.manifests(MODULE_FILE).filter_map(package).collect()
}

fn package(project: &Project, file: &str, manifest: &Manifest) -> Package {
    let mut package = Package::new(project, file, Ecosystem::Go, manifest.module.as_deref());
    for requirement in &manifest.requirements {
        let is_tool = manifest.tools.iter().any(|it| path::is_within(it, &requirement.module));
        let scope = match (is_tool, requirement.is_indirect) {
            (true, _) => Scope::Build,
            (false, true) => Scope::Indirect,
            (false, false) => Scope::Runtime,
        };
        let dependency = Dependency::new(&requirement.module, scope, file, requirement.line);
        package.dependencies.push(dependency);
    }
    let home = path::folder(file);
    let mut kinds = BTreeMap::new();
    for (folder, sources) in folders(project, home) {
        let main_package = main_package(project, &sources);
        let program = main_package.iter().flatten().find(|(_, text)| text.contains("\nfunc main("));
        let program = program.map(|&(file, _)| file);
        let is_internal = folder[home.len()..].split('/').any(|part| part == "internal");
        let kind = match (program, &main_package) {
            (Some(_), _) => Some(PackageKind::Application),
            // It is a plugin, whose exports some program looks up.
            (None, Some(_)) => Some(PackageKind::Library),
            (None, None) => is_internal.then_some(PackageKind::Application),
        };
        kinds.insert(folder, kind);
        if let Some(main) = program {
            let text = &folder[path::prefix(home).len().min(folder.len())..];
            let entry = Entry::new(EntryKind::Binary, project.folder_name(folder), text, 1);
            package.entries.push(entry.leading_to(Some(main)).running("main"));
        }
    }
    let is_fetchable = package.name.split('/').next().is_some_and(|host| host.contains('.'));
    let is_deployed = DEPLOYMENT_FILES.iter().any(|name| project.has(home, name));
    package.judge(match kinds.get(home) {
        _ if package.entries.is_empty() => Verdict::Library("it has no program"),
        Some(Some(PackageKind::Application)) => {
            Verdict::Application("its top package is a program")
        }
        _ if kinds.values().all(Option::is_some) => {
            Verdict::Application("none of it can be imported")
        }
        _ if !is_fetchable => {
            Verdict::Application("it has a program, and no path to be fetched by")
        }
        None if is_deployed => Verdict::Application("it has a program that is deployed"),
        _ => Verdict::Library("it has packages that can be imported"),
    });
    for (folder, kind) in kinds {
        let mut parts = folder[home.len()..].split('/');
        let is_offered = is_fetchable && parts.any(|part| OFFERED_FOLDERS.contains(&part));
        let usual = if is_offered { PackageKind::Library } else { package.kind };
        package.exceptions.push((folder.to_owned(), kind.unwrap_or(usual)));
    }
    package
}

/// The sources in each folder of a module, without tests and other modules.
fn folders<'p>(project: &Project<'p>, home: &str) -> BTreeMap<&'p str, Vec<&'p str>> {
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let files = project.files_under(home).iter().copied();
    for file in files.filter(|file| file.ends_with(".go") && !file.ends_with("_test.go")) {
        folders.entry(path::folder(file)).or_default().push(file);
    }
    folders.retain(|_, sources| {
        let module = path::ancestors(sources[0]).find(|it| project.layout.go.is_module(it));
        module == Some(home) && project.is_own(sources[0])
    });
    folders
}

/// The sources with their texts, if all are of the package `main`. A library may have a generator among them.
fn main_package<'p>(project: &Project, sources: &[&'p str]) -> Option<Vec<(&'p str, String)>> {
    let of_main = |&file: &&'p str| {
        let text = project.text(file)?;
        let is_main = &PACKAGE_CLAUSE.captures(&text)?[1] == "main";
        is_main.then_some((file, text))
    };
    sources.iter().map(of_main).collect()
}
