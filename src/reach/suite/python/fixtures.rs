//! pytest's fixtures and hooks, and the set-up methods of all three runners.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::lang::Family;
use crate::reach::code::{Code, SymbolId};
use crate::reach::suite::{ProjectView, Suite};
use crate::store::Cell;

/// The fixtures of pytest and of common plugins that ask for none of the project's.
const SELF_CONTAINED: &str = "request cache pytestconfig monkeypatch recwarn caplog capsys capsysbinary capfd \
    capfdbinary capteesys tmp_path tmp_path_factory tmpdir tmpdir_factory doctest_namespace pytester testdir \
    record_property subtests mocker benchmark snapshot";
const HOOK_PREFIXES: [&str; 8] = [
    "setUp",
    "tearDown",
    "asyncSetUp",
    "asyncTearDown",
    "setup_",
    "teardown_",
    "pytest_",
    "load_tests",
];

fn is_hook(name: &str) -> bool {
    matches!(name, "setup" | "teardown")
        || HOOK_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_fixture(code: &Code, symbol: SymbolId) -> bool {
    code[symbol].decorator(|name| name.ends_with("fixture")).is_some()
}

/// Runs after the tests have been found.
pub fn discover(project: &ProjectView, suite: &mut Suite) -> Result<()> {
    let code = project.code;
    let functions = code.files_in(Family::Python).flat_map(|file| &code[file].symbols);
    let functions: Vec<SymbolId> =
        functions.copied().filter(|&symbol| code[symbol].is_function()).collect();
    let tested: FxHashSet<&str> = suite.files.iter().map(|file| &*file.path).collect();
    suite.hooks.extend(functions.iter().filter(|&&function| {
        let is_test_code = code[function].is_test || tested.contains(&*code.file_of(function).path);
        (is_test_code && is_hook(&code[function].name))
            || code[function].name.starts_with("pytest_")
    }));
    let fixtures: Vec<SymbolId> =
        functions.into_iter().filter(|&function| is_fixture(code, function)).collect();
    if !fixtures.is_empty() {
        add_fixtures(project, suite, &fixtures)?;
        add_requests(project, suite, &fixtures)?;
    }
    Ok(())
}

fn add_fixtures(project: &ProjectView, suite: &mut Suite, fixtures: &[SymbolId]) -> Result<()> {
    let code = project.code;
    let names = arguments_by_site(project, "name")?;
    let autouse = arguments_by_site(project, "autouse")?;
    for &fixture in fixtures {
        let mut sites = code[fixture].decorators.iter().filter_map(|decorator| decorator.site);
        let renamed = sites.clone().find_map(|site| names.get(&site));
        let name =
            renamed.map_or(&*code[fixture].name, |written| written.trim_matches(['"', '\'']));
        suite.fixtures.entry(name.to_owned()).or_default().push(fixture);
        if sites.any(|site| autouse.get(&site).is_some_and(|value| value != "False")) {
            suite.hooks.push(fixture);
        }
    }
    Ok(())
}

/// The text that each call passes for a keyword.
fn arguments_by_site(project: &ProjectView, keyword: &str) -> Result<FxHashMap<i64, String>> {
    let mut texts = FxHashMap::default();
    let is_wanted = |own: Cell| own.as_text() == Some(keyword);
    project.blocks.scan_where(
        "argument",
        "keyword",
        is_wanted,
        ["site", "text"],
        |[site, text]| {
            texts.insert(site.number(), text.text().to_owned());
        },
    )?;
    Ok(texts)
}

fn add_requests(project: &ProjectView, suite: &mut Suite, fixtures: &[SymbolId]) -> Result<()> {
    let code = project.code;
    let cases = suite.files.iter().flat_map(|file| &file.cases).map(|case| case.symbol);
    let requesters: FxHashSet<SymbolId> = cases.chain(fixtures.iter().copied()).collect();
    let mut requested = FxHashSet::default();
    let columns = ["symbol", "name", "kind"];
    project.blocks.scan("parameter", columns, |[symbol, name, kind]| {
        let Some(requester) = code.at(symbol).filter(|symbol| requesters.contains(symbol)) else {
            return;
        };
        let name = name.text();
        if suite.fixtures.contains_key(name) {
            requested.insert(name.to_owned());
            suite.requests.push((requester, Some(name.to_owned())));
        } else if matches!(kind.text(), "positional" | "keyword_only")
            && !SELF_CONTAINED.split_ascii_whitespace().any(|known| known == name)
            && !is_given_arguments(code, requester)
        {
            suite.requests.push((requester, None));
        }
    })?;
    // A fixture that no parameter asks for may be there for a plugin, as `django_db_setup` is.
    for (name, definitions) in &suite.fixtures {
        if !requested.contains(name) {
            suite.hooks.extend(definitions);
        }
    }
    Ok(())
}

/// Whether a decorator may supply parameters, which are then no fixtures of a library.
fn is_given_arguments(code: &Code, function: SymbolId) -> bool {
    let supplies =
        |name: &str| matches!(name, "parametrize" | "given" | "patch" | "object" | "expand");
    code.outward(function).any(|outer| code[outer].decorator(supplies).is_some())
}
