//! `resolve` and `extract` keep the shape that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// The files of `extract` that make a syntax tree, or make marks of one.
const TREE_READERS: [&str; 7] =
    ["layout", "marks", "nodes", "parse", "pattern", "recover", "shell"];

/// The text of each file below a folder, by its path there without the extension.
fn files(folder: &str, extension: &str) -> BTreeMap<String, String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut files = BTreeMap::new();
    for entry in ignore::Walk::new(&folder).flatten() {
        if entry.path().extension().is_some_and(|own| own == extension) {
            let name = entry.path().strip_prefix(&folder).unwrap().with_extension("");
            let name = name.to_str().unwrap().replace('\\', "/");
            files.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    files
}

fn captures<'t>(pattern: &str, text: &'t str) -> Vec<&'t str> {
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// For each file of `resolve`, those that it imports. `db` counts as one that imports nothing.
fn resolve_imports() -> BTreeMap<String, BTreeSet<String>> {
    let files = files("src/resolve", "rs");
    let file_of = |path: &str| {
        let mut prefixes = std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0));
        prefixes.find_map(|path| {
            [path.to_owned(), format!("{path}/mod")].into_iter().find(|it| files.contains_key(it))
        })
    };
    let mut imports = BTreeMap::new();
    for (file, source) in files.iter().filter(|(file, _)| !file.starts_with("db/")) {
        let paths = used_paths(file, source);
        imports.insert(file.clone(), paths.iter().filter_map(|path| file_of(path)).collect());
    }
    imports
}

/// What the `use`s of a file name within `resolve`, with slashes.
fn used_paths(file: &str, source: &str) -> Vec<String> {
    let module = file.strip_suffix("/mod").unwrap_or(file);
    let parent = module.rsplit_once('/').map_or(String::new(), |(parent, _)| format!("{parent}/"));
    let mut paths = Vec::new();
    for tree in captures(r"(?m)^(?:pub )?use ([^;]+);", source) {
        let tree = tree.replace("::", "/");
        let tree = match (tree.strip_prefix("crate/resolve/"), tree.strip_prefix("super/")) {
            (Some(rest), _) => rest.to_owned(),
            (_, Some(rest)) => format!("{parent}{rest}"),
            _ if file.ends_with("/mod") && !tree.starts_with("crate/") => {
                format!("{module}/{tree}")
            }
            _ => continue,
        };
        let (stem, items) = tree.split_once('{').unwrap_or(("", &tree));
        paths.extend(items.split([',', '}']).map(|item| format!("{stem}{}", item.trim())));
    }
    paths
}

#[test]
fn the_files_of_resolve_import_each_other_one_way() {
    let mut left = resolve_imports();
    assert!(left["names/lookup"].contains("lang/rust") && left["lang/rust"].contains("resolver"));
    while let Some(leaf) = left
        .iter()
        .find(|(file, used)| used.iter().all(|it| it == *file || !left.contains_key(it)))
        .map(|(file, _)| file.clone())
    {
        left.remove(&leaf);
    }
    assert!(left.is_empty(), "these are in a cycle, or import one: {:?}", left.keys());
}

#[test]
fn nothing_after_the_marks_sees_a_syntax_tree() {
    let sees_tree =
        Regex::new(r"\btree_sitter::\{?(Node|Tree|\{)|\b(Node|Tree)\b|\b(parse|recover)::")
            .unwrap();
    let extract = files("src/extract", "rs");
    assert!(sees_tree.is_match(&extract["marks"]));
    for (file, source) in extract.iter().chain(&files("src/resolve", "rs")) {
        let module = file.split('/').next().unwrap();
        assert!(
            TREE_READERS.contains(&module) || !sees_tree.is_match(source),
            "{file} sees a syntax tree"
        );
    }
}

#[test]
fn each_flag_is_used_by_a_query_and_documented_once() {
    let queries = files("queries", "scm");
    let used: BTreeSet<&str> =
        queries.values().flat_map(|query| captures(r"#set! (\w+)\)", query)).collect();
    let page = include_str!("../../docs/adding-a-language.md");
    let section = page.split_once("\n## Flags\n").unwrap().1;
    let mut documented = captures(r"(?m)^\| `(\w+)` \|", section);
    documented.sort_unstable();
    assert_eq!(Vec::from_iter(used), documented);
}

#[test]
fn a_switch_is_shared_by_several_languages() {
    let mut setters: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let rules = files("queries", "toml");
    for (file, text) in &rules {
        for switch in captures(r"(?m)^(\w+) = true$", text) {
            setters.entry(switch).or_default().push(file);
        }
    }
    assert!(setters.contains_key("overloads"));
    for (switch, files) in setters {
        assert!(files.len() > 1, "only {files:?} sets `{switch}`: make it a hook of that language");
    }
}
