//! The tests of the languages whose runners are not known, by the conventions that they share.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Launcher, ProjectView, Runner, Setup, Suite, TestCase, TestFile};
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::lang::Family;
use crate::reach::code::{File, FileId, SymbolId};
use crate::source::path;

const FAMILIES: [Family; 7] = [
    Family::Bash,
    Family::C,
    Family::CSharp,
    Family::Fortran,
    Family::Php,
    Family::Ruby,
    Family::Swift,
];
const TEST_ATTRIBUTES: [&str; 7] =
    ["Test", "TestCase", "TestCaseSource", "TestMethod", "DataTestMethod", "Fact", "Theory"];

pub fn discover(project: &ProjectView, suite: &mut Suite) -> Result<()> {
    let code = project.code;
    let launcher = Arc::new(Launcher::default());
    let files = code.file_ids().filter(|&file| FAMILIES.contains(&code[file].family()));
    let files: Vec<FileId> = files
        .filter(|&file| code[file].symbols.iter().any(|&symbol| code[symbol].is_test))
        .collect();
    if files.is_empty() {
        return Ok(());
    }
    let mut used = FxHashSet::default();
    for (relation, columns) in [("call", ["caller", "callee"]), ("reference", ["source", "target"])]
    {
        let pairs = code.pairs(project.blocks, relation, columns)?.into_iter();
        used.extend(pairs.filter(|(user, target)| user != target).map(|(_, target)| target));
    }
    let mut tests = Vec::new();
    let mut support = Vec::new();
    for file in files {
        project.cancel.check()?;
        match test_file(project, file, &used, &launcher)? {
            Some(test) => tests.push(test),
            // Ruby's helpers load the factories and the support files by a glob, and Pest its own.
            None if code[file].is_test && code[file].runtime().scans_classes => support.push(file),
            None => {}
        }
    }
    support.retain(|&file| !code[file].is_imported);
    let mut by_family = FxHashMap::default();
    for test in &mut tests {
        let shared = by_family.entry(test.family).or_insert_with(|| {
            let helpers = support.iter().filter(|&&file| code[file].family() == test.family);
            Setup::Shared(helpers.map(|&file| Setup::Load(file)).collect())
        });
        test.setup.push(shared.clone());
    }
    suite.files.extend(tests);
    Ok(())
}

fn test_file(
    project: &ProjectView,
    id: FileId,
    used: &FxHashSet<SymbolId>,
    launcher: &Arc<Launcher>,
) -> Result<Option<TestFile>> {
    let code = project.code;
    let file = &code[id];
    let is_routine = |&symbol: &SymbolId| {
        let is_local = code[symbol].parent.is_some_and(|parent| code[parent].is_function());
        code[symbol].is_test
            && matches!(code[symbol].kind, Kind::Function | Kind::Method)
            && !is_local
    };
    let is_marked = |&symbol: &SymbolId| {
        let name = &code[symbol].name;
        // A C++ test is named by the heading of its macro.
        (name.to_lowercase().starts_with("test") && file.is_test)
            || name.contains('(')
            || code[symbol].decorator(|name| TEST_ATTRIBUTES.contains(&name)).is_some()
    };
    let routines = file.symbols.iter().copied().filter(is_routine);
    let (tests, others): (Vec<SymbolId>, Vec<SymbolId>) = routines.partition(is_marked);
    // What else nothing calls is `main`, or is called by the runner to set the tests up.
    let uncalled: Vec<SymbolId> = others
        .into_iter()
        .filter(|routine| !used.contains(routine) && code.class_of(*routine).is_none())
        .collect();
    let is_program = file.is_test
        && !is_helper_script(file)
        && !file.is_imported
        && (!uncalled.is_empty() || !project.top_level_calls(id)?.is_empty());
    if tests.is_empty() && !is_program {
        return Ok(None);
    }
    let case = |test: SymbolId| {
        project.case(test, format!("{}:{}", file.path, code[test].qualified), String::new())
    };
    let mut cases: Vec<TestCase> = tests.into_iter().map(case).collect();
    let mut setup = vec![Setup::Load(id)];
    if file.is_test {
        setup.extend(uncalled.into_iter().map(Setup::Run));
    }
    // A test may be inherited, and then runs with the members of each subclass.
    for case in &mut cases {
        case.classes = code.descent(&case.classes);
    }
    Ok(Some(TestFile {
        path: file.path.clone(),
        family: file.family(),
        runner: Runner::Unknown,
        launcher: launcher.clone(),
        id: file.path.clone(),
        selectors: Vec::new(),
        setup,
        cases,
    }))
}

/// A script is a test only by its name, or if it stands right in a folder of shell tests.
fn is_helper_script(file: &File) -> bool {
    let stem = path::stem(&file.path).to_lowercase();
    let is_named = (stem.contains("test") || stem.contains("spec")) && !stem.contains("helper");
    match file.family() {
        Family::Ruby | Family::Php => !is_named,
        Family::Bash => {
            !is_named && !matches!(path::file_name(path::folder(&file.path)), "test" | "tests")
        }
        _ => false,
    }
}
