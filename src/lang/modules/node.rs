//! JavaScript's and TypeScript's modules: relative paths, `tsconfig.json` and workspace packages.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::{ProblemKind, Reader, Tree};
use crate::source::path;

const EXTENSIONS: [&str; 9] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "d.ts"];
/// A manifest names built files, whose sources are looked for under `src`.
const BUILD_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "esm", "cjs", "types"];
/// Bounds the files that one `extends` or `references` leads to, and so ends a cycle.
const MAX_LINKED_CONFIGS: usize = 32;

#[derive(Default)]
pub struct Packages<'a> {
    /// Each `package.json`, by its folder.
    manifests: FxHashMap<&'a str, Value>,
    folders_by_name: FxHashMap<String, Vec<&'a str>>,
    /// By folder, its `tsconfig.json` and then the configurations beside it that it refers to.
    configs: FxHashMap<&'a str, Vec<Config>>,
}

#[derive(Default)]
struct Config {
    base_url: Option<String>,
    /// The `paths` table and the folder of the file that has it.
    paths: Option<(Map<String, Value>, String)>,
}

impl<'a> Packages<'a> {
    pub fn new(tree: &Tree<'a>, reader: &mut Reader) -> Self {
        let mut packages = Self::default();
        for &manifest in tree.named("package.json") {
            let folder = path::folder(manifest);
            let value = reader.json(manifest).unwrap_or_default();
            if let Some(name) = value["name"].as_str() {
                let folders = packages.folders_by_name.entry(name.to_owned());
                folders.or_default().push(folder);
            }
            packages.manifests.insert(folder, value);
        }
        for file in [tree.named("jsconfig.json"), tree.named("tsconfig.json")].concat() {
            let folder = path::folder(file);
            let value = reader.json(file).unwrap_or_default();
            let referred = value["references"].as_array().into_iter().flatten();
            let referred = referred.filter_map(|r| tree.file(folder, r["path"].as_str()?));
            let referred = referred.map(|file| tree.paths[file]);
            let beside = referred.filter(|file| path::folder(file) == folder);
            let files = [file].into_iter().chain(beside).take(MAX_LINKED_CONFIGS);
            let configs = files.map(|file| packages.config(tree, reader, file)).collect();
            packages.configs.insert(folder, configs);
        }
        packages
    }

    /// A configuration with what it inherits: its own settings win, then those of its last base.
    fn config(&self, tree: &Tree<'a>, reader: &mut Reader, file: &'a str) -> Config {
        let mut config = Config::default();
        let mut pending = vec![file];
        for _ in 0..MAX_LINKED_CONFIGS {
            let Some(file) = pending.pop() else { break };
            let (value, folder) = (reader.json(file).unwrap_or_default(), path::folder(file));
            let options = &value["compilerOptions"];
            let base_url = options["baseUrl"].as_str();
            let base_url = base_url.and_then(|url| path::join(folder, url));
            let paths = options["paths"].as_object();
            config.base_url = config.base_url.or(base_url);
            config.paths = config.paths.or(paths.map(|p| (p.clone(), folder.to_owned())));
            for base in strings(&value["extends"]) {
                let (folder, base) = self.package_of(file, base).unwrap_or((folder, base));
                let endings = ["", ".json", "/tsconfig.json"];
                let with = |ending: &&str| tree.file(folder, &format!("{base}{ending}"));
                match endings.iter().find_map(with) {
                    Some(found) => pending.push(tree.paths[found]),
                    None if base.starts_with('.') => {
                        let message = format!("it extends {base}, which is not there");
                        reader.report(file, ProblemKind::MissingBase, message);
                    }
                    None => {}
                }
            }
        }
        config
    }

    pub fn locate(&self, tree: &Tree, from: &str, module: &str) -> Option<usize> {
        if module.starts_with('.') {
            let folder = path::folder(from);
            let entry = || self.entry(tree, tree.folder(folder, module)?, "");
            return source_file(tree, folder, module).or_else(entry);
        }
        let configs = path::ancestors(from).find_map(|folder| self.configs.get(folder));
        let mut configs = configs.into_iter().flatten();
        let private = || {
            let mut folders = path::ancestors(from);
            let (folder, manifest) = folders.find_map(|dir| self.manifests.get_key_value(dir))?;
            let targets = mapped(manifest["imports"].as_object()?, module);
            targets.iter().find_map(|t| built_file(tree, folder, t))
        };
        let workspace = || {
            let (folder, subpath) = self.package_of(from, module)?;
            self.entry(tree, folder, subpath)
        };
        let aliased = configs.find_map(|config| config.locate(tree, module));
        aliased.or_else(private).or_else(workspace)
    }

    /// The folder of the workspace package that `module` starts with, and the rest of `module`.
    fn package_of<'m>(&self, from: &str, module: &'m str) -> Option<(&'a str, &'m str)> {
        let scope_parts = usize::from(module.starts_with('@'));
        let end = module.match_indices('/').nth(scope_parts);
        let (name, rest) = module.split_at(end.map_or(module.len(), |(at, _)| at));
        let folders = self.folders_by_name.get(name)?.iter();
        super::nearest(from, folders.map(|&dir| (dir, rest.trim_start_matches('/'))))
    }

    fn entry(&self, tree: &Tree, folder: &str, subpath: &str) -> Option<usize> {
        let manifest = self.manifests.get(folder)?;
        let key = format!("./{subpath}");
        let mut targets = match manifest["exports"].as_object() {
            Some(table) if table.keys().any(|key| key.starts_with('.')) => {
                mapped(table, key.trim_end_matches('/'))
            }
            _ if subpath.is_empty() => owned(strings(&manifest["exports"])),
            _ => Vec::new(),
        };
        if subpath.is_empty() {
            let fields = ["source", "module", "main", "types"];
            targets.extend(fields.iter().flat_map(|f| owned(strings(&manifest[f]))));
        }
        targets.extend([key, format!("src/{subpath}")]);
        targets.iter().find_map(|t| built_file(tree, folder, t))
    }
}

impl Config {
    fn locate(&self, tree: &Tree, module: &str) -> Option<usize> {
        let aliased = self.paths.as_ref().and_then(|(table, folder)| {
            let base = self.base_url.as_ref().unwrap_or(folder);
            let targets = mapped(table, module);
            targets.iter().find_map(|t| source_file(tree, base, t))
        });
        aliased.or_else(|| source_file(tree, self.base_url.as_ref()?, module))
    }
}

/// Every string in `value`, however deep in lists and tables of conditions.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(table) => table.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn owned(texts: Vec<&str>) -> Vec<String> {
    texts.into_iter().map(str::to_owned).collect()
}

/// The targets of `key` in a table whose keys may hold a `*`. The longest prefix wins.
fn mapped(table: &Map<String, Value>, key: &str) -> Vec<String> {
    if let Some(exact) = table.get(key) {
        return owned(strings(exact));
    }
    let fits = table.iter().filter_map(|(pattern, targets)| {
        let (prefix, suffix) = pattern.split_once('*')?;
        let star = key.strip_prefix(prefix)?.strip_suffix(suffix)?;
        Some((prefix.len(), star, targets))
    });
    let best = fits.max_by_key(|&(prefix, ..)| prefix).into_iter();
    best.flat_map(|(_, star, to)| strings(to).into_iter().map(move |t| t.replace('*', star)))
        .collect()
}

fn without_extension(relative: &str) -> &str {
    let mut extensions = EXTENSIONS.iter().rev();
    let bare = extensions.find_map(|e| relative.strip_suffix(e)?.strip_suffix('.'));
    bare.unwrap_or(relative)
}

/// An import may leave out the extension and `/index`, and says `.js` for a `.ts` file.
fn source_file(tree: &Tree, folder: &str, relative: &str) -> Option<usize> {
    let with_extension = |bare: &str| {
        let mut extensions = EXTENSIONS.iter();
        extensions.find_map(|extension| tree.file(folder, &format!("{bare}.{extension}")))
    };
    tree.file(folder, relative)
        .or_else(|| with_extension(without_extension(relative)))
        .or_else(|| with_extension(&format!("{relative}/index")))
}

fn built_file(tree: &Tree, folder: &str, target: &str) -> Option<usize> {
    let parts = target.split('/');
    let inner = parts.skip_while(|part| *part == "." || BUILD_FOLDERS.contains(part));
    let source = format!("src/{}", inner.collect::<Vec<_>>().join("/"));
    source_file(tree, folder, &source).or_else(|| source_file(tree, folder, target))
}
