//! The aliases of Vite, webpack and the frameworks that are built on them.

use regex::Regex;
use rustc_hash::FxHashMap;

use super::packages::Packages;
use super::script::{Context, ROOT, Script, Value};
use super::{files, is_relative};
use crate::lang::modules::{Reader, Tree};
use crate::source::path;

/// Where a project may keep the configs that are for all of it.
const CONFIG_FOLDERS: [&str; 6] = ["build", "config", "configs", ".config", "scripts", "webpack"];
/// What follows a tool's name in the name of its config, or of a part that its configs share.
const CONFIG_NAMES: [&str; 4] = ["config", "base", "common", "shared"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    /// And all that take aliases as Rollup does.
    Vite,
    Webpack,
    VueCli,
    SvelteKit,
    Nuxt,
}

impl Tool {
    fn of(file: &str) -> Option<Self> {
        if !files::is_javascript(file) && !files::is_typescript(file) {
            return None;
        }
        let (tool, rest) = path::stem(file).split_once('.')?;
        let is_config = rest.split('.').any(|part| CONFIG_NAMES.contains(&part));
        match tool {
            "webpack" | "rspack" => Some(Self::Webpack),
            _ if !is_config => None,
            "vite" | "vitest" | "astro" | "rollup" | "rolldown" | "electron" => Some(Self::Vite),
            "next" | "craco" | "rsbuild" => Some(Self::Webpack),
            "vue" => Some(Self::VueCli),
            "svelte" => Some(Self::SvelteKit),
            "nuxt" => Some(Self::Nuxt),
            _ => None,
        }
    }
}

enum Key {
    /// The name, and any path that starts with it.
    Prefix(String),
    Exact(String),
    Pattern(Regex),
}

struct Alias {
    key: Key,
    /// Each is a package's name, a path from the importing file, or one that starts with [`ROOT`].
    targets: Vec<String>,
}

/// What an alias makes of an import.
pub enum Target {
    /// A path from the root.
    Place(String),
    Package(String),
}

/// What the configs of one folder say.
#[derive(Default)]
pub struct Bundler {
    aliases: Vec<Alias>,
    /// The folders in which a bare name is looked for: webpack's `resolve.modules`.
    pub module_folders: Vec<String>,
    /// Where Vite starts a path that begins with a slash.
    pub web_root: Option<String>,
}

/// By the folder whose files they bundle.
#[derive(Default)]
pub struct Bundlers<'a>(FxHashMap<&'a str, Bundler>);

impl<'a> Bundlers<'a> {
    pub fn new(tree: &Tree<'a>, packages: &Packages<'a>, reader: &Reader) -> Self {
        let mut bundlers = Self::default();
        for &file in &tree.paths {
            let Some(tool) = Tool::of(file) else { continue };
            let project = project_of(file, packages);
            let bundler = bundlers.0.entry(project).or_default();
            let add = |script: &Script| Config { tool, project, script }.add_to(bundler, tree);
            Context::new(tree, reader, project).with_script(file, add);
        }
        bundlers
    }

    /// Those that may bundle a file, each with its folder, the nearest first.
    pub fn around<'s>(&'s self, file: &'s str) -> impl Iterator<Item = (&'s str, &'s Bundler)> {
        path::ancestors(file).filter_map(|folder| Some((folder, self.0.get(folder)?)))
    }
}

fn project_of<'a>(file: &'a str, packages: &Packages) -> &'a str {
    let package = packages.around(file).unwrap_or_default();
    let within = path::ancestors(file).take_while(|folder| folder.len() > package.len());
    let configs = within.filter(|folder| CONFIG_FOLDERS.contains(&path::file_name(folder)));
    path::folder(configs.last().unwrap_or(file))
}

impl Bundler {
    /// The first alias that fits decides. If several builds define it, each has its own folder of
    /// sources, so the one whose target is nearest to the importing file goes first.
    pub fn targets(&self, from: &str, module: &str) -> Vec<Target> {
        let mut fitting = self.aliases.iter().filter(|alias| alias.fits(module));
        let Some(first) = fitting.next() else { return Vec::new() };
        let mut rivals = vec![first];
        rivals.extend(fitting.filter(|alias| alias.key.text() == first.key.text()));
        rivals.sort_by_key(|alias| std::cmp::Reverse(alias.closeness(from)));
        rivals.iter().flat_map(|alias| alias.apply(from, module)).collect()
    }
}

impl Key {
    fn text(&self) -> &str {
        match self {
            Self::Prefix(name) | Self::Exact(name) => name,
            Self::Pattern(pattern) => pattern.as_str(),
        }
    }
}

impl Alias {
    fn fits(&self, module: &str) -> bool {
        match &self.key {
            Key::Prefix(name) => !name.is_empty() && path::is_within(module, name),
            Key::Exact(name) => module == name,
            Key::Pattern(pattern) => pattern.is_match(module),
        }
    }

    fn closeness(&self, from: &str) -> Option<usize> {
        let places = self.targets.iter().filter_map(|target| place(target));
        places.map(|place| path::closeness(from, &place)).max()
    }

    fn apply(&self, from: &str, module: &str) -> Vec<Target> {
        let mut targets = Vec::new();
        for target in &self.targets {
            let whole = match &self.key {
                Key::Prefix(name) | Key::Exact(name) => {
                    format!("{target}{}", &module[name.len()..])
                }
                Key::Pattern(pattern) => replaced(pattern, module, target),
            };
            if whole.starts_with(ROOT) {
                targets.extend(place(&whole).map(Target::Place));
            } else if is_relative(&whole) {
                targets.extend(path::join(path::folder(from), &whole).map(Target::Place));
            } else {
                targets.push(Target::Package(whole));
            }
        }
        targets
    }
}

/// As JavaScript's `replace`, in which only a digit after `$` names a group.
fn replaced(pattern: &Regex, module: &str, replacement: &str) -> String {
    let replace = |found: &regex::Captures| {
        let mut text = replacement.to_owned();
        for (number, group) in found.iter().enumerate().skip(1) {
            text = text.replace(&format!("${number}"), group.map_or("", |group| group.as_str()));
        }
        text
    };
    pattern.replace(module, replace).into_owned()
}

/// The path from the root that an absolute path of a script stands for.
fn place(absolute: &str) -> Option<String> {
    Some(path::follow("", absolute.strip_prefix(ROOT)?))
}

struct Config<'s, 'c> {
    tool: Tool,
    project: &'s str,
    script: &'s Script<'s, 'c>,
}

impl Config<'_, '_> {
    fn add_to(&self, bundler: &mut Bundler, tree: &Tree) {
        let root = self.folder("", "root").filter(|_| self.tool == Tool::Vite);
        let root = root.unwrap_or_else(|| self.absolute("."));
        let settings = ["alias", "entries", "resolveAlias"].map(|key| self.script.settings(key));
        for setting in settings.iter().flatten().filter(|found| found.parent != "resolveLoader") {
            for (key, targets) in entries(&setting.value) {
                bundler.aliases.extend(self.alias(key, targets, &root));
            }
        }
        for (name, target) in self.implied_aliases(tree) {
            bundler
                .aliases
                .push(Alias { key: Key::Prefix(name.to_owned()), targets: vec![target] });
        }
        for setting in self.script.settings("modules").iter().filter(|s| s.parent == "resolve") {
            let folders = setting.value.texts().into_iter();
            bundler.module_folders.extend(folders.filter_map(|f| place(&self.absolute(f))));
        }
        if self.tool == Tool::Vite && bundler.web_root.is_none() {
            bundler.web_root = place(&root);
        }
    }

    fn absolute(&self, written: &str) -> String {
        if written.starts_with(ROOT) {
            return written.to_owned();
        }
        format!("{ROOT}/{}/{written}", self.project)
    }

    /// The folder that a setting names, as an absolute path.
    fn folder(&self, parent: &str, key: &str) -> Option<String> {
        let settings = self.script.settings(key);
        let mut settings = settings.iter().filter(|setting| setting.parent == parent);
        settings.find_map(|setting| Some(self.absolute(setting.value.text()?)))
    }

    fn alias(&self, key: Value, targets: &Value, root: &str) -> Option<Alias> {
        let key = match key {
            Value::Regex(source) => Key::Pattern(Regex::new(&source).ok()?),
            Value::Text(name) if name.contains('*') => {
                let source = regex::escape(&name).replace(r"\*", "(.*)");
                Key::Pattern(Regex::new(&format!("^{source}$")).ok()?)
            }
            Value::Text(name) => match name.strip_suffix('$') {
                Some(exact) if !exact.is_empty() => Key::Exact(exact.to_owned()),
                _ => Key::Prefix(name.trim_end_matches('/').to_owned()),
            },
            _ => return None,
        };
        let targets = targets.texts().into_iter().flat_map(|written| self.targets(written, root));
        let targets: Vec<String> = targets.collect();
        (!targets.is_empty()).then_some(Alias { key, targets })
    }

    fn targets(&self, written: &str, root: &str) -> Vec<String> {
        let written = written.replace('*', "$1");
        match self.tool {
            Tool::SvelteKit => vec![self.absolute(&written)],
            Tool::Vite if written.starts_with('/') => vec![format!("{root}{written}")],
            // Vite and webpack put it into the import as it is. Turbopack and Rsbuild, whose
            // configs are not told from webpack's, start from the project.
            _ if is_relative(&written) => vec![written.clone(), self.absolute(&written)],
            _ => vec![written],
        }
    }

    /// What a framework defines by itself, and would write into a tsconfig that is not checked in.
    fn implied_aliases(&self, tree: &Tree) -> Vec<(&'static str, String)> {
        match self.tool {
            Tool::Vite | Tool::Webpack => Vec::new(),
            Tool::VueCli => vec![("@", self.absolute("src"))],
            Tool::SvelteKit => {
                let library = self.folder("files", "lib");
                vec![("$lib", library.unwrap_or_else(|| self.absolute("src/lib")))]
            }
            Tool::Nuxt => {
                let project = self.absolute(".");
                let declared = self.folder("", "srcDir");
                let mut aliases = vec![("#shared", self.absolute("shared"))];
                aliases.extend(["~~", "@@"].map(|name| (name, project.clone())));
                // Nuxt 4 starts from `app` if there is such a folder, and Nuxt 3 from the project's.
                let app = tree.folder(self.project, "app").map(|_| self.absolute("app"));
                let sources = declared.map_or_else(|| vec![app, Some(project)], |d| vec![Some(d)]);
                for folder in sources.into_iter().flatten() {
                    aliases.extend(["~", "@"].map(|name| (name, folder.clone())));
                }
                aliases
            }
        }
    }
}

/// The keys and targets of an object of aliases, or of Rollup's or webpack's list of them.
fn entries(aliases: &Value) -> Vec<(Value, &Value)> {
    let mut found = Vec::new();
    match aliases {
        Value::Object(table) => {
            found.extend(table.iter().map(|(key, target)| (Value::Text(key.clone()), target)));
        }
        Value::List(items) => {
            for item in items {
                found.push((item.get("find").clone(), item.get("replacement")));
                found.push((item.get("name").clone(), item.get("alias")));
            }
        }
        _ => {}
    }
    found
}
