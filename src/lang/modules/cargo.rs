//! Rust's crates, from `Cargo.toml`, and the files of its modules.

use rustc_hash::FxHashMap;
use toml::Value;

use super::{Reader, Tree};
use crate::source::path;

#[derive(Default)]
pub struct Crates<'a> {
    /// By the name that code uses, each library's manifest and root file.
    libraries: FxHashMap<String, Vec<(&'a str, usize)>>,
    /// By a manifest's folder, the packages that it knows under another name.
    renames: FxHashMap<&'a str, FxHashMap<String, String>>,
}

impl<'a> Crates<'a> {
    pub fn new(tree: &Tree<'a>, reader: &mut Reader) -> Self {
        let mut crates = Self::default();
        for &manifest in tree.named("Cargo.toml") {
            let Some(table) = reader.toml(manifest) else {
                continue;
            };
            let folder = path::folder(manifest);
            let text = |section: &str, key: &str| table.get(section)?.get(key)?.as_str();
            let root = tree.file(folder, text("lib", "path").unwrap_or("src/lib.rs"));
            if let Some((name, root)) = text("lib", "name").or(text("package", "name")).zip(root) {
                let namesakes = crates.libraries.entry(identifier(name)).or_default();
                namesakes.push((manifest, root));
            }
            crates.renames.insert(folder, renames(&table));
        }
        crates
    }

    pub fn library(&self, from: &str, name: &str) -> Option<usize> {
        let renamed = path::ancestors(from).find_map(|dir| self.renames.get(dir)?.get(name));
        let namesakes = self.libraries.get(renamed.map_or(name, String::as_str))?;
        super::nearest(from, namesakes.iter().copied()).map(|(_, root)| root)
    }
}

fn identifier(package: &str) -> String {
    package.replace('-', "_")
}

fn renames(manifest: &Value) -> FxHashMap<String, String> {
    let own = ["dependencies", "dev-dependencies", "build-dependencies"].map(|s| manifest.get(s));
    let shared = manifest.get("workspace").and_then(|w| w.get("dependencies"));
    let sections = own.into_iter().chain([shared]).flatten();
    let rename = |(name, entry): (&String, &Value)| {
        Some((identifier(name), identifier(entry.get("package")?.as_str()?)))
    };
    let entries = sections.filter_map(Value::as_table).flatten();
    entries.filter_map(rename).collect()
}

pub fn child_module(
    tree: &Tree,
    from: &str,
    inline: &[&str],
    name: &str,
    path_attribute: Option<&str>,
) -> Option<usize> {
    let beside = path::folder(from);
    let below = path::join(beside, path::stem(from))?;
    // A crate's root file may have any name, and keeps its children beside it as `mod.rs` does.
    let folders = match path::stem(from) {
        "mod" | "lib" | "main" => vec![beside],
        _ if path_attribute.is_some() && inline.is_empty() => vec![beside],
        _ => vec![&below, beside],
    };
    let names = match path_attribute {
        Some(path) => vec![path.to_owned()],
        None => vec![format!("{name}.rs"), format!("{name}/mod.rs")],
    };
    folders.into_iter().find_map(|folder| {
        let folder = path::join(folder, &inline.join("/"))?;
        names.iter().find_map(|name| tree.file(&folder, name))
    })
}
