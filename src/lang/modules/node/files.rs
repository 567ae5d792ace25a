//! From a path without its extension, or with that of the built file, to a source file.

use crate::lang::modules::Tree;
use crate::source::path;

/// The extensions that an import may leave out, in the order in which tsc tries them. Only bundlers
/// try those after `jsx`.
const FROM_TYPESCRIPT: &[&str] = &["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];
/// The same for Node, which stops after `json`.
const FROM_JAVASCRIPT: &[&str] = &["js", "json", "mjs", "jsx", "ts", "tsx", "mts", "cts", "cjs"];
const TYPINGS: &[&str] = &["d.ts", "d.mts", "d.cts"];

/// A call reaches code, so typings are looked for apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Code,
    Typings,
}

/// Looks for files on behalf of one import.
pub struct Finder<'s> {
    pub tree: &'s Tree<'s>,
    pub wanted: Wanted,
    pub is_from_typescript: bool,
    /// tsconfig's `moduleSuffixes`.
    pub suffixes: &'s [String],
}

pub fn is_typescript(file: &str) -> bool {
    matches!(path::extension(file), "ts" | "tsx" | "mts" | "cts")
}

pub fn is_javascript(file: &str) -> bool {
    matches!(path::extension(file), "js" | "jsx" | "mjs" | "cjs")
}

pub fn is_typings(file: &str) -> bool {
    is_typescript(file) && path::stem(file).ends_with(".d")
}

pub fn without_extension(file: &str) -> &str {
    let mut extensions = TYPINGS.iter().chain(FROM_TYPESCRIPT);
    let bare = extensions.find_map(|extension| file.strip_suffix(extension)?.strip_suffix('.'));
    bare.unwrap_or(file)
}

/// The extensions of the files that a file with this one may be built from, or declared by.
fn twins(extension: &str) -> &'static [&'static str] {
    match extension {
        "js" => &["ts", "tsx", "js", "jsx", "d.ts"],
        "jsx" => &["tsx", "ts", "jsx", "js", "d.ts"],
        "mjs" => &["mts", "mjs", "d.mts"],
        "cjs" => &["cts", "cjs", "d.cts"],
        _ => &[],
    }
}

impl Finder<'_> {
    /// `place` is a path from the root.
    pub fn file(&self, place: &str) -> Option<usize> {
        let extension = path::extension(place);
        let twins = twins(extension);
        let prefers_twin = self.is_from_typescript && (!twins.is_empty() || extension.is_empty());
        if !prefers_twin && let Some(file) = self.exactly(place) {
            return Some(file);
        }
        let implied: &[&str] = match self.wanted {
            // `./a.d` is a way to write `./a.d.ts`.
            Wanted::Typings => &["d.ts", "ts"],
            Wanted::Code if self.is_from_typescript => FROM_TYPESCRIPT,
            Wanted::Code => FROM_JAVASCRIPT,
        };
        self.with_any(without_extension(place), twins)
            .or_else(|| self.with_any(place, implied))
            // Vue CLI and Nuxt let an import leave this out too.
            .or_else(|| self.with_any(place, &["vue"]))
    }

    pub fn index(&self, folder: &str) -> Option<usize> {
        self.tree.folders.get(folder)?;
        self.file(&path::child(folder, "index"))
    }

    fn with_any(&self, bare: &str, extensions: &[&str]) -> Option<usize> {
        for extension in extensions {
            let with = |suffix: &str| self.exactly(&format!("{bare}{suffix}.{extension}"));
            let found = match self.suffixes {
                [] => with(""),
                suffixes => suffixes.iter().find_map(|suffix| with(suffix)),
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn exactly(&self, file: &str) -> Option<usize> {
        let found = self.tree.files.get(file).copied();
        found.filter(|_| is_typings(file) == (self.wanted == Wanted::Typings))
    }
}
