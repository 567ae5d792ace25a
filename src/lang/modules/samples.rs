//! Tells a project's own packages and manifests from those that it keeps as test data or templates.

use std::sync::LazyLock;

use regex::Regex;

use super::Tree;
use crate::source::path;

const TEST_FOLDERS: [&str; 5] = ["test", "tests", "__tests__", "spec", "e2e"];
const FIXTURE_FOLDERS: [&str; 9] = [
    "fixture",
    "fixtures",
    "__fixtures__",
    "test-fixtures",
    "testdata",
    "test-data",
    "test_data",
    "mocks",
    "__mocks__",
];
/// These hold inputs only where they lie among tests.
const DATA_FOLDERS: [&str; 5] = ["cases", "data", "resources", "samples", "templates"];

/// As Jinja, Liquid, Handlebars, EJS and Go write one.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{[^{}\n]*\w[^{}\n]*\}\}|\{%.*%\}|<%.*%>").expect("it is a valid regex")
});
static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s:""".*?"""|'''.*?''')|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(?m:(?:^|\s)(?:#|//).*)"#)
        .expect("it is a valid regex")
});

/// Whether `place` lies among tests or their data, of which `from` is no part.
pub(super) fn is_fixture(place: &str, from: &str) -> bool {
    let mut apart = place.split('/').skip(path::closeness(from, place));
    apart.any(|part| TEST_FOLDERS.contains(&part) || FIXTURE_FOLDERS.contains(&part))
}

/// Whether a manifest is a test's input, which may be broken on purpose.
pub(super) fn is_test_input(tree: &Tree, manifest: &str) -> bool {
    let folder = path::folder(manifest);
    let holds_fixtures = |part: &str| FIXTURE_FOLDERS.contains(&part);
    let mut below_tests = folder.split('/').skip_while(|part| !TEST_FOLDERS.contains(part));
    // Any other JSON file may be a config that one in another folder extends.
    let is_for_folder = !manifest.ends_with(".json") || path::file_name(manifest) == "package.json";
    path::folder(folder).split('/').any(holds_fixtures)
        || below_tests.any(|part| holds_fixtures(part) || DATA_FOLDERS.contains(&part))
        || (is_for_folder && is_fixture(folder, "") && !tree.code_folders.contains(folder))
}

/// Whether a manifest is one only after a generator has filled it in. A placeholder in a string
/// shows nothing, since a real manifest may have it.
pub(super) fn is_template(manifest: &str, text: &str) -> bool {
    PLACEHOLDER.is_match(manifest) || PLACEHOLDER.is_match(&STRING_OR_COMMENT.replace_all(text, ""))
}
