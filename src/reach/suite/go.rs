//! The tests of `go test`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::invocation::quoted;
use super::{Launcher, ProjectView, Runner, Setup, Suite, TestFile, relative, split_command};
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::Family;
use crate::source::path;

/// `Testify` is no test: what follows the prefix must not be a small letter.
fn is_test(name: &str) -> bool {
    let mut rests =
        ["Test", "Fuzz", "Example"].iter().filter_map(|prefix| name.strip_prefix(prefix));
    name != "TestMain" && rests.any(|rest| !rest.starts_with(char::is_lowercase))
}

/// The `go` command passes over these.
fn is_ignored(file: &str) -> bool {
    file.split('/').any(|part| matches!(part, "testdata" | "vendor") || part.starts_with('_'))
}

pub fn discover(project: &ProjectView, suite: &mut Suite) -> Result<()> {
    let code = project.code;
    let mut launchers: BTreeMap<&str, Arc<Launcher>> = BTreeMap::new();
    for id in code.files_in(Family::Go) {
        project.cancel.check()?;
        let file = &code[id];
        if !file.path.ends_with("_test.go") || is_ignored(&file.path) {
            continue;
        }
        let functions =
            file.symbols.iter().copied().filter(|&symbol| code[symbol].kind == Kind::Function);
        let mains = functions.clone().filter(|&function| &*code[function].name == "TestMain");
        suite.hooks.extend(mains);
        let launcher = launchers
            .entry(path::folder(&file.path))
            .or_insert_with(|| launcher(project, &file.path));
        let package = &launcher.everything[0];
        let tests = functions.filter(|&function| is_test(&code[function].name));
        let cases: Vec<_> = tests
            .map(|test| {
                let name = &code[test].name;
                project.case(test, format!("{package} -run=^{name}$"), name.to_string())
            })
            .collect();
        if !cases.is_empty() {
            suite.files.push(TestFile {
                path: file.path.clone(),
                family: Family::Go,
                runner: Runner::Go,
                launcher: launcher.clone(),
                id: package.clone(),
                selectors: cases.iter().map(|case| case.selector.clone()).collect(),
                setup: vec![Setup::Load(id)],
                cases,
            });
        }
    }
    Ok(())
}

fn launcher(project: &ProjectView, file: &str) -> Arc<Launcher> {
    let module = path::ancestors(file).find(|folder| project.has(folder, "go.mod"));
    let module = module.unwrap_or(project.disk.checkouts().of(file));
    let package = format!("./{}", path::folder(relative(module, file)));
    // From outside its module, a package is found only through a workspace.
    let line = if module.is_empty() || project.has("", "go.work") {
        quoted(&format!("./{}", path::folder(file)))
    } else {
        format!("-C {} {}", quoted(module), quoted(&package))
    };
    Arc::new(Launcher {
        folder: module.to_owned(),
        command: [split_command("go test"), vec![package]].concat(),
        everything: vec![line],
        needs_tags: needs_tags(project, path::folder(file)),
        ..Launcher::default()
    })
}

/// Whether build constraints leave a package no file here. `go test ./...` passes over such a one,
/// but to name it is an error.
fn needs_tags(project: &ProjectView, folder: &str) -> bool {
    let code = project.code;
    let files = code.files_under(folder).map(|file| &code[file].path);
    let mut in_package = files.filter(|file| path::folder(file) == folder && file.ends_with(".go"));
    !in_package.any(|file| is_built(file, &project.read("", file).unwrap_or_default()))
}

/// Where the constraint is hard to read, it errs toward yes.
fn is_built(file: &str, text: &str) -> bool {
    let system = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
    let is_set = |tag: &str| {
        tag == system
            || (tag == "unix" && cfg!(unix))
            || tag.starts_with("go1.")
            || matches!(tag, "cgo" | "gc" | "amd64" | "arm64")
    };
    let holds = |term: &str| match term.trim_matches([' ', '(', ')']).strip_prefix('!') {
        Some(negated) => negated != system,
        None => is_set(term.trim_matches([' ', '(', ')'])),
    };
    let mut header = text.lines().take_while(|line| !line.starts_with("package "));
    let constraint = header.find_map(|line| line.strip_prefix("//go:build "));
    let is_foreign =
        |other: &&str| *other != system && file.ends_with(&format!("_{other}_test.go"));
    !["linux", "darwin", "windows"].iter().any(is_foreign)
        && constraint.is_none_or(|whole| {
            whole.contains("!(") || whole.split("||").any(|part| part.split("&&").all(holds))
        })
}
