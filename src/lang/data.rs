//! The files under `queries/`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use crate::source::{decode, path};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/queries");

/// Names a folder that is read in place of the built-in one, to try a query without a build.
const OVERRIDE_VARIABLE: &str = "CODALOG_LANGUAGES_DIR";

static FILES: LazyLock<BTreeMap<String, String>> =
    LazyLock::new(|| match std::env::var_os(OVERRIDE_VARIABLE) {
        Some(folder) => from_disk(Path::new(&folder)),
        None => built_in(),
    });

/// Whether the queries are a folder's, and not the built-in ones.
pub fn has_own_queries() -> bool {
    std::env::var_os(OVERRIDE_VARIABLE).is_some()
}

fn built_in() -> BTreeMap<String, String> {
    let files = BUILT_IN.dirs().flat_map(Dir::files);
    let entry = |file: &include_dir::File| (path::spelled(file.path()), decode(file.contents()));
    files.map(entry).collect()
}

fn from_disk(folder: &Path) -> BTreeMap<String, String> {
    let entry = |entry: ignore::DirEntry| {
        let text = decode(&std::fs::read(entry.path()).ok()?);
        Some((path::spelled(entry.path().strip_prefix(folder).ok()?), text))
    };
    let entries = ignore::Walk::new(folder).flatten();
    entries.filter_map(entry).collect()
}

/// The path and text of each file in one language's folder, by name.
pub fn folder(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = FILES.iter().map(|(path, text)| (&**path, &**text));
    files.filter(move |(path, _)| path::folder(path) == name)
}

/// Changes whenever a query, a rule or a prelude does.
pub fn digest() -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for (path, text) in FILES.iter() {
        hasher.update(path.as_bytes()).update(text.as_bytes());
    }
    hasher.finalize()
}
