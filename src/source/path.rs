//! Paths as the index spells them: relative to the root, with `/`, and `""` for the root itself.
//! Those in a root outside start with `../`.

/// A relative path of the system, spelled this way.
pub fn spelled(path: &std::path::Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}

/// What the paths within a folder start with.
pub fn prefix(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}

/// The path of `name` in a folder. Unlike `join`, it takes `name` as it is.
pub fn child(folder: &str, name: &str) -> String {
    prefix(folder) + name
}

/// Whether `path` is `outer`, or lies within it.
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer)
        .is_some_and(|rest| outer.is_empty() || rest.is_empty() || rest.starts_with('/'))
}

/// As `rsplit_once` for an ASCII sign, which is several times slower on texts this short.
fn split_last(text: &str, sign: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == sign)?;
    Some((&text[..at], &text[at + 1..]))
}

/// The folder that holds `path`.
pub fn folder(path: &str) -> &str {
    split_last(path, b'/').map_or("", |(folder, _)| folder)
}

/// The last component of `path`.
pub fn file_name(path: &str) -> &str {
    split_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The file name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    split_last(name, b'.').map_or(name, |(stem, _)| stem)
}

/// The text after the last dot of the file name.
pub fn extension(path: &str) -> &str {
    split_last(file_name(path), b'.').map_or("", |(_, ext)| ext)
}

/// `path` without the extension of its file name. A dot in a folder's name starts none.
pub fn without_extension(path: &str) -> &str {
    path.strip_suffix(extension(path)).and_then(|rest| rest.strip_suffix('.')).unwrap_or(path)
}

/// Whether a source file stands for its folder.
pub fn is_index(path: &str) -> bool {
    matches!(stem(path), "__init__" | "index")
}

/// A source file's path without its extension, or the folder that it stands for.
pub fn module_path(path: &str) -> &str {
    if is_index(path) { folder(path) } else { without_extension(path) }
}

/// The folders that hold `path`, innermost first and the root last. The root does not hold what lies
/// outside it, so the manifests there say nothing about that.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |dir| {
        let is_last = dir.is_empty() || (is_outside(dir) && file_name(dir) == "..");
        (!is_last).then(|| folder(dir))
    })
}

pub fn is_outside(path: &str) -> bool {
    path.strip_prefix("..").is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A path in a forged commit could lead out of a folder, or into its repository. This one does not.
pub fn is_plain(path: &str) -> bool {
    std::path::Path::new(path).components().all(
        |part| matches!(part, std::path::Component::Normal(name) if !name.eq_ignore_ascii_case(".git")),
    )
}

/// Follows `relative` from `base`. There is no result if it leaves the root from within.
pub fn join(base: &str, relative: &str) -> Option<String> {
    Some(follow(base, relative)).filter(|joined| !is_outside(joined) || is_outside(base))
}

/// The same wherever it leads, for a path that is only looked for among those of the index.
pub fn follow(base: &str, relative: &str) -> String {
    let mut joined = String::with_capacity(base.len() + 1 + relative.len());
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if !matches!(file_name(&joined), "" | "..") => {
                joined.truncate(folder(&joined).len());
            }
            _ if joined.is_empty() => joined.push_str(part),
            _ => joined.extend(["/", part]),
        }
    }
    joined
}

/// How many leading components two paths share.
pub fn closeness(a: &str, b: &str) -> usize {
    let pairs = a.split('/').zip(b.split('/'));
    pairs.take_while(|(a, b)| a == b).count()
}

/// Whether the path follows a common convention for test files.
pub fn is_test(path: &str) -> bool {
    let has_test_folder = |folders: &str| {
        folders.split('/').any(|name| matches!(name, "tests" | "test" | "__tests__" | "spec"))
    };
    if let Some(above) = above_product_folder(path) {
        return has_test_folder(above);
    }
    let stem = stem(path);
    has_test_folder(folder(path))
        || match extension(path).to_ascii_lowercase().as_str() {
            "py" if stem == "conftest" => true,
            "py" | "rs" => stem.starts_with("test_") || stem.ends_with("_test"),
            "go" | "c" | "cc" | "cpp" => stem.ends_with("_test"),
            "rb" => stem.ends_with("_test") || stem.ends_with("_spec"),
            "java" => stem.starts_with("Test") || stem.ends_with("Test"),
            "kt" | "cs" | "php" | "swift" => stem.ends_with("Test") || stem.ends_with("Tests"),
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => {
                stem.ends_with(".test") || stem.ends_with(".spec")
            }
            _ => false,
        }
}

/// What stands before the folder that makes a file the product's: a JVM's `src/main`, or the routes
/// of SvelteKit or Next.js. Below that, `test` is the name of a package or a part of a URL.
fn above_product_folder(path: &str) -> Option<&str> {
    let marker = match (stem(path), extension(path)) {
        (_, "java" | "kt") => "src/main/",
        _ if path.contains("__tests__/") => return None,
        ("+server" | "+page" | "+page.server" | "+layout" | "+layout.server", _) => "routes/",
        ("route", "ts" | "js") | ("page" | "layout", "tsx" | "jsx") => "app/",
        _ => return None,
    };
    let mut heads = path.rmatch_indices(marker).map(|(start, _)| &path[..start]);
    heads.find(|head| head.is_empty() || head.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn join_stays_inside_the_root() {
        assert_eq!(join("a/b", "../c/./d").as_deref(), Some("a/c/d"));
        assert_eq!(join("a", "../../c"), None);
        assert_eq!(follow("a", "../../../c"), "../../c");
        assert_eq!(join("../a", "../b").as_deref(), Some("../b"));
    }

    #[test]
    fn test_files_are_told_by_folder_or_name() {
        for path in ["tests/a.py", "a/test_b.py", "a_test.go", "ui/a.spec.tsx", "conftest.py"] {
            assert!(is_test(path), "{path}");
        }
        for path in ["contest/a.py", "latest.py", "test_a.go", "tests.py"] {
            assert!(!is_test(path), "{path}");
        }
    }
}
