//! The packages of gemspecs and Gemfiles.

use std::sync::LazyLock;

use regex::Regex;

use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict};
use crate::source::path;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is a valid regex")
}

static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r#"\.name\s*=\s*["']([\w.-]+)["']"#));
static ADDED: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^[^#]*\.add_(\w+_)?dependency[\s(]+(?:["']|%q[<({])([\w.-]+)"#));
static GEM: LazyLock<Regex> = LazyLock::new(|| regex(r#"^\s*gem[\s(]+["']([\w.-]+)["']"#));
static BLOCK: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\s*(?:if|unless|case|begin|def)\b|^[^#]*\bdo\b"));
static DEVELOPMENT_GROUP: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^[^#]*\bgroups?\b[^#]*\b(?:development|test)\b"));

pub fn read(project: &Project) -> Vec<Package> {
    let gemspecs = project.manifests_with(|file| path::extension(file) == "gemspec");
    let mut packages = Vec::from_iter(gemspecs.into_iter().map(|file| gem(project, file)));
    for file in project.manifests("Gemfile") {
        let bundled = bundled(file, &project.text(file).unwrap_or_default());
        if let Some(gem) = packages.iter_mut().find(|gem| gem.folder == path::folder(file)) {
            // Those who install the gem get none of these.
            let for_developers = |it| Dependency { scope: Scope::Development, ..it };
            gem.dependencies.extend(bundled.into_iter().map(for_developers));
            continue;
        }
        let mut package = Package::new(project, file, Ecosystem::Rubygems, None);
        package.judge(Verdict::Application("it has a Gemfile and no gemspec"));
        package.dependencies = bundled;
        packages.push(package);
    }
    packages
}

fn gem(project: &Project, file: &str) -> Package {
    let text = project.text(file).unwrap_or_default();
    let declared = NAME.captures(&text).map(|parts| parts.extract::<1>().1[0]);
    let name = declared.unwrap_or(path::stem(file));
    let mut package = Package::new(project, file, Ecosystem::Rubygems, Some(name));
    package.judge(Verdict::Library("it has a gemspec"));
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(parts) = ADDED.captures(line) {
            let is_for_developers = parts.get(1).is_some_and(|it| it.as_str() == "development_");
            let scope = if is_for_developers { Scope::Development } else { Scope::Runtime };
            package.dependencies.push(Dependency::new(&parts[2], scope, file, number));
        }
    }
    // The list of programs is as a rule computed, from the files in `exe`.
    if let Some((number, line)) =
        (1..).zip(text.lines()).find(|(_, it)| it.contains(".executables"))
    {
        let programs = |folder| project.files_under(&path::child(&package.folder, folder));
        let listed = programs("bin").iter().filter(|it| line.contains(path::file_name(it)));
        for &program in programs("exe").iter().chain(listed) {
            let entry = Entry::new(EntryKind::Binary, path::file_name(program), program, number);
            package.entries.push(entry.leading_to(Some(program)));
        }
    }
    package
}

fn bundled(file: &str, text: &str) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    // For each open block, whether its gems are a developer's.
    let mut blocks = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let is_for_developers = DEVELOPMENT_GROUP.is_match(line) || blocks.contains(&true);
        if let Some(parts) = GEM.captures(line) {
            let scope = if is_for_developers { Scope::Development } else { Scope::Runtime };
            dependencies.push(Dependency::new(&parts[1], scope, file, number));
        } else if BLOCK.is_match(line) {
            blocks.push(is_for_developers);
        } else if line.split_whitespace().next() == Some("end") {
            blocks.pop();
        }
    }
    dependencies
}
