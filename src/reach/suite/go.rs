//! The tests of `go test`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::invocation::quoted;
use super::{Launcher, Project, Runner, Setup, Suite, TestFile, relative, words};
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

pub fn discover(project: &Project, suite: &mut Suite) {
    let code = project.code;
    let mut launchers: BTreeMap<&str, Arc<Launcher>> = BTreeMap::new();
    for file in code.files_in(Family::Go) {
        let own = &code[file];
        if !own.path.ends_with("_test.go") || is_ignored(&own.path) {
            continue;
        }
        let functions =
            own.symbols.iter().copied().filter(|&symbol| code[symbol].kind == Kind::Function);
        suite
            .hooks
            .extend(functions.clone().filter(|&function| &*code[function].name == "TestMain"));
        let launcher = launchers
            .entry(path::folder(&own.path))
            .or_insert_with(|| launcher(project, &own.path));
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
                path: own.path.clone(),
                family: Family::Go,
                runner: Runner::Go,
                launcher: launcher.clone(),
                id: package.clone(),
                selectors: cases.iter().map(|case| case.selector.clone()).collect(),
                setup: vec![Setup::Load(file)],
                cases,
            });
        }
    }
}

fn launcher(project: &Project, file: &str) -> Arc<Launcher> {
    let module = path::ancestors(file).find(|folder| project.has(folder, "go.mod")).unwrap_or("");
    let package = format!("./{}", path::folder(relative(module, file)));
    // From outside its module, a package is found only through a workspace.
    let line = match module.is_empty() || project.has("", "go.work") {
        true => quoted(&format!("./{}", path::folder(file))),
        false => format!("-C {} {}", quoted(module), quoted(&package)),
    };
    Arc::new(Launcher {
        folder: module.to_owned(),
        command: [words("go test"), vec![package]].concat(),
        everything: vec![line],
        ..Launcher::default()
    })
}
