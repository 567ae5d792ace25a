//! Go's packages: an import path is a module's path, then a folder.

use rustc_hash::FxHashMap;

use super::{Reader, Tree};
use crate::source::path;

pub const MODULE_FILE: &str = "go.mod";
const WORKSPACE_FILE: &str = "go.work";
pub const MANIFESTS: [&str; 2] = [MODULE_FILE, WORKSPACE_FILE];

/// What a `go.mod` or a `go.work` says.
#[derive(Default)]
pub struct Manifest {
    pub module: Option<String>,
    pub requirements: Vec<Requirement>,
    /// The packages that `go tool` runs.
    pub tools: Vec<String>,
    /// Versions, by the module's path.
    required: FxHashMap<String, String>,
    /// By the module's path and version, which is empty for all: a folder, or `path@version`.
    replaced: FxHashMap<(String, String), String>,
    used: Vec<String>,
}

pub struct Requirement {
    pub module: String,
    pub line: u32,
    pub is_indirect: bool,
}

/// Where the code of a module comes from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Folder(&'a str),
    Elsewhere,
}

/// For the modules that are built together, the origin of each module that they name.
type BuildList<'a> = FxHashMap<String, Origin<'a>>;

#[derive(Default)]
pub struct Modules<'a> {
    lists: Vec<BuildList<'a>>,
    /// By the folder of a `go.mod`, the position of its list.
    list_of: FxHashMap<&'a str, usize>,
    /// The folders of the modules that have each path.
    by_path: FxHashMap<String, Vec<&'a str>>,
}

impl<'a> Modules<'a> {
    pub fn new(tree: &Tree<'a>, reader: &mut Reader) -> Self {
        let mut modules = Self::default();
        let mut manifests = FxHashMap::default();
        // A `go.work` is often ignored by git, so it is looked for where the go command looks.
        let mut workspaces: FxHashMap<&str, Option<Manifest>> = FxHashMap::default();
        for &file in tree.named(MODULE_FILE) {
            let manifest = reader.parse(file, Manifest::parse).unwrap_or_default();
            if let Some(name) = &manifest.module {
                modules.by_path.entry(name.clone()).or_default().push(path::folder(file));
            }
            manifests.insert(path::folder(file), manifest);
            for folder in path::ancestors(file) {
                workspaces.entry(folder).or_insert_with(|| {
                    reader.parse(&path::child(folder, WORKSPACE_FILE), Manifest::parse)
                });
            }
        }
        for (&folder, workspace) in &workspaces {
            let Some(workspace) = workspace else { continue };
            let used = workspace.used.iter().filter_map(|member| tree.folder(folder, member));
            let mut members: Vec<(&'a str, &Manifest)> =
                used.filter_map(|member| Some((member, manifests.get(member)?))).collect();
            let is_nearest = |member: &str| {
                let file = path::child(member, MODULE_FILE);
                let holder = path::ancestors(&file).find(|above| workspaces[*above].is_some());
                holder == Some(folder)
            };
            for &(member, _) in members.iter().filter(|(member, _)| is_nearest(member)) {
                modules.list_of.insert(member, modules.lists.len());
            }
            members.push((folder, workspace));
            modules.lists.push(build_list(tree, &members));
        }
        for (&folder, manifest) in &manifests {
            modules.list_of.entry(folder).or_insert_with(|| {
                modules.lists.push(build_list(tree, &[(folder, manifest)]));
                modules.lists.len() - 1
            });
        }
        modules
    }

    pub fn is_module(&self, folder: &str) -> bool {
        self.list_of.contains_key(folder)
    }

    pub fn locate(&self, tree: &Tree<'a>, from: &str, import: &str) -> Option<&'a str> {
        self.in_module(tree, from, import).or_else(|| {
            let relative = format!("vendor/{import}");
            path::ancestors(from).find_map(|folder| tree.folder(folder, &relative))
        })
    }

    /// The module with the longest path that has the package provides it.
    fn in_module(&self, tree: &Tree<'a>, from: &str, import: &str) -> Option<&'a str> {
        let list = path::ancestors(from).find_map(|folder| self.list_of.get(folder));
        let list = list.map(|&position| &self.lists[position]);
        for module in std::iter::once(import).chain(path::ancestors(import)) {
            let home = match list.and_then(|list| list.get(module)) {
                Some(&Origin::Folder(folder)) => Some(folder),
                Some(Origin::Elsewhere) => self.in_sibling(tree, from, module),
                None => self.unlisted(from, module),
            };
            let package = home.and_then(|home| self.package(tree, home, &import[module.len()..]));
            if package.is_some() {
                return package;
            }
        }
        None
    }

    /// Another repository's module stands for any version that is required.
    fn in_sibling(&self, tree: &Tree, from: &str, module: &str) -> Option<&'a str> {
        let folders = self.by_path.get(module)?.iter();
        let folders = folders.filter(|folder| super::is_sibling(&tree.checkouts, from, folder));
        super::nearest(from, folders.map(|&folder| (folder, ()))).map(|(folder, ())| folder)
    }

    /// A module that nothing requires can only come from a workspace that is not checked in. A path
    /// without a dot is the standard library's.
    fn unlisted(&self, from: &str, module: &str) -> Option<&'a str> {
        let folders = self.by_path.get(module).filter(|_| module.contains(['.', '/']))?;
        let folders = folders.iter().filter(|folder| !super::is_fixture(folder, from));
        super::nearest(from, folders.map(|&folder| (folder, ()))).map(|(folder, ())| folder)
    }

    /// A folder of the module at `home`, unless it belongs to another module within that one.
    fn package(&self, tree: &Tree<'a>, home: &str, relative: &str) -> Option<&'a str> {
        let package = tree.folder(home, relative)?;
        let outward = std::iter::once(package).chain(path::ancestors(package));
        let mut between = outward.take_while(|&folder| folder != home);
        between.all(|folder| !self.list_of.contains_key(folder)).then_some(package)
    }
}

/// Of two manifests that replace a module, the later one holds. Their own modules are never replaced.
fn build_list<'a>(tree: &Tree<'a>, manifests: &[(&'a str, &Manifest)]) -> BuildList<'a> {
    let mut list = BuildList::default();
    for (_, manifest) in manifests {
        list.extend(manifest.required.keys().map(|module| (module.clone(), Origin::Elsewhere)));
    }
    for (folder, manifest) in manifests {
        let mut replaced: Vec<_> = manifest.replaced.iter().collect();
        // A line for one version comes after the line for all, and so overrides it.
        replaced.sort_unstable();
        for ((module, version), target) in replaced {
            let mut required = manifests.iter().filter_map(|(_, other)| other.required.get(module));
            if version.is_empty() || required.any(|required| required == version) {
                let local = tree.folder(folder, target).filter(|_| target.starts_with('.'));
                list.insert(module.clone(), local.map_or(Origin::Elsewhere, Origin::Folder));
            }
        }
    }
    for &(folder, manifest) in manifests {
        list.extend(manifest.module.clone().map(|module| (module, Origin::Folder(folder))));
    }
    list
}

impl Manifest {
    pub fn has_requirements(&self) -> bool {
        !self.required.is_empty()
    }

    /// The `path@version` that is downloaded for a required module, unless a folder replaces it.
    pub fn download_of(&self, module: &str) -> Option<String> {
        let version = self.required.get(module)?;
        let replaced = |version: &str| self.replaced.get(&(module.to_owned(), version.to_owned()));
        match replaced(version).or_else(|| replaced("")) {
            Some(target) => (!target.starts_with(['.', '/'])).then(|| target.clone()),
            None => Some(format!("{module}@{version}")),
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let mut manifest = Self::default();
        let mut block = None;
        for (number, line) in (1..).zip(text.lines()) {
            let outcome = match (block, &words(line)[..]) {
                (_, []) | (None, [_, "(", ")"]) => Ok(()),
                (None, &[directive, "("]) => {
                    block = Some(directive);
                    Ok(())
                }
                (Some(_), [")"]) => {
                    block = None;
                    Ok(())
                }
                (Some(directive), arguments) => manifest.add(directive, arguments, number, line),
                (None, [directive, arguments @ ..]) => {
                    manifest.add(directive, arguments, number, line)
                }
            };
            outcome.map_err(|why| format!("{why} on line {number}"))?;
        }
        match block {
            Some(directive) => Err(format!("the block of `{directive}` is not closed")),
            None => Ok(manifest),
        }
    }

    fn add(
        &mut self,
        directive: &str,
        arguments: &[&str],
        number: u32,
        line: &str,
    ) -> Result<(), String> {
        let mut replace = |module: &str, version: &str, target: &[&str]| {
            self.replaced.insert((module.to_owned(), version.to_owned()), target.join("@"));
        };
        match (directive, arguments) {
            ("module", &[module]) => self.module = Some(module.to_owned()),
            ("use", &[folder]) => self.used.push(folder.to_owned()),
            ("require", &[module, version]) if !module.starts_with(['<', '>']) => {
                self.required.insert(module.to_owned(), version.to_owned());
                let is_indirect = line.contains("// indirect");
                self.requirements.push(Requirement {
                    module: module.to_owned(),
                    line: number,
                    is_indirect,
                });
            }
            ("tool", &[package]) => self.tools.push(package.to_owned()),
            ("replace", &[module, "=>", _, ..]) => replace(module, "", &arguments[2..]),
            ("replace", &[module, version, "=>", _, ..]) => {
                replace(module, version, &arguments[3..])
            }
            ("go" | "toolchain" | "godebug" | "ignore", [_]) => {}
            ("exclude", [_, _]) | ("retract", [_, ..]) => {}
            _ => return Err(format!("`{directive} {}` is no directive", arguments.join(" "))),
        }
        Ok(())
    }
}

/// The words and round brackets of a line, without quotes or its comment.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let (word, after) = match first {
            '"' | '`' => rest[1..].split_once(first).unwrap_or((rest, "")),
            '(' | ')' => rest.split_at(1),
            _ => {
                let is_end = |c: char| c.is_whitespace() || c == '(' || c == ')';
                let word = &rest[..rest.find(is_end).unwrap_or(rest.len())];
                rest.split_at(word.find("//").unwrap_or(word.len()))
            }
        };
        words.push(word);
        rest = after.trim_start();
    }
    words
}
