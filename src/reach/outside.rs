//! The code that files outside the index name: templates, config, manifests and Sphinx's directives.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, File, SymbolId};
use super::disk::Disk;
use super::paths::Paths;
use super::words;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::lang::{Family, fits};
use crate::source::path::{self, module_path};

/// A larger file is a dump or a lock file, and wires nothing together.
const MAX_CONFIG_BYTES: usize = 200_000;

/// Files that are code throughout, in a language that is not indexed.
const COMPONENTS: &str = "mdx cshtml razor jsp xaml axaml fxml storyboard xib qml pug haml slim";
const TEMPLATES: &str = "html htm xhtml jinja jinja2 j2 njk twig hbs handlebars mustache liquid erb ejs tmpl tpl gotmpl gohtml ftl vm mako";
const CONFIGS: &str = "toml cfg ini conf yaml yml json xml properties factories imports";
/// Files of command lines.
const COMMAND_FILES: [&str; 6] =
    ["Procfile*", "Makefile", "*Dockerfile*", "justfile", "*.service", "crontab"];
const MIGRATION_FOLDERS: [&str; 6] =
    ["migrations", "migration", "migrate", "alembic", "seeds", "seeders"];
/// The paths of code whose definitions are a tool's hooks or commands.
const TOOL_FILES: [&str; 8] = [
    "*/conf.py",
    "*.conf.py",
    "*_conf.py",
    "*/noxfile.py",
    "*/fabfile.py",
    "*/locustfile.py",
    "*/hatch_build.py",
    "*/management/commands/*.py",
];

/// The parts of a template that are code: its scripts, what its delimiters hold, and its bound attributes.
static EMBEDDED: LazyLock<Regex> = LazyLock::new(|| {
    let attribute = r#"\s(?:[(\[*:@]|on|v-|ng-|x-|th:)[^\s=]*=(?:"[^"]*"|'[^']*')"#;
    let script = r"<script\b.*?</script>";
    let pattern =
        format!(r"(?s){script}|\{{\{{.*?\}}\}}|\{{%.*?%\}}|<%.*?%>|[$#]\{{.*?\}}|{attribute}");
    Regex::new(&pattern).expect("it is a valid regex")
});
static DOTTED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z_][A-Za-z0-9_]*(?:[.:$\\]+[A-Za-z_][A-Za-z0-9_]*)+")
        .expect("it is a valid regex")
});
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^ *(?:\.\. [a-z:]+::|:::) +[A-Za-z0-9_.]+").expect("it is a valid regex")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseKind {
    Template,
    Config,
    /// A program that a manifest installs.
    Script,
    /// An entry point that a manifest offers to whoever asks for its group.
    Plugin,
    /// What sets the database up, as may be done for any test.
    Migration,
    Docs,
}

impl UseKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Template => "template",
            Self::Config => "config",
            Self::Script => "script",
            Self::Plugin => "plugin",
            Self::Migration => "migration",
            Self::Docs => "docs",
        }
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutsideUse {
    pub symbol: SymbolId,
    pub kind: UseKind,
    pub file: String,
    /// The first word of a plugin's name.
    pub key: Option<String>,
}

pub struct TextFile {
    pub path: String,
    pub text: String,
}

pub struct Outside {
    pub templates: Vec<TextFile>,
    /// Sorted, with one file for each symbol and kind. Those in docs are not among them.
    pub uses: Vec<OutsideUse>,
}

fn has_extension(file: &str, listed: &str) -> bool {
    let extension = path::extension(file);
    listed.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(extension))
}

pub fn is_component(file: &str) -> bool {
    has_extension(file, COMPONENTS)
}

pub fn is_template(file: &str) -> bool {
    // These are code in the index, even in a folder of templates.
    if has_extension(file, "vue svelte") {
        return false;
    }
    let in_folder = path::folder(file).split('/').any(|folder| folder == "templates");
    is_component(file) || has_extension(file, TEMPLATES) || in_folder
}

fn is_command_file(file: &str) -> bool {
    COMMAND_FILES.iter().any(|pattern| fits(pattern, path::file_name(file)))
}

pub fn is_config(file: &str) -> bool {
    let is_for_docs = file.starts_with("docs/") || path::stem(file) == "mkdocs";
    (has_extension(file, CONFIGS) && !is_for_docs)
        || is_command_file(file)
        || path::folder(file).ends_with("META-INF/services")
}

/// What `take` makes of each wanted file that can be read, in the order of their paths.
fn read_all<T: Send>(
    disk: &Disk,
    is_wanted: fn(&str) -> bool,
    cancel: &Cancel,
    take: impl Fn(&str, String) -> T + Sync,
) -> Result<Vec<T>> {
    let read = |file: &String| {
        cancel.check()?;
        Ok(disk.read_listed(file).map(|text| take(file, text)))
    };
    let wanted = disk.files().par_iter().filter(|file| is_wanted(file));
    wanted.map(read).filter_map(Result::transpose).collect()
}

fn tidy(mut uses: Vec<OutsideUse>) -> Vec<OutsideUse> {
    uses.sort_unstable();
    uses.dedup_by_key(|found| (found.symbol, found.kind));
    uses
}

fn uses_of(symbols: impl Iterator<Item = SymbolId>, kind: UseKind, file: &str) -> Vec<OutsideUse> {
    symbols.map(|symbol| OutsideUse { symbol, kind, file: file.to_owned(), key: None }).collect()
}

impl Outside {
    #[tracing::instrument(name = "outside", level = "debug", skip_all)]
    pub fn read(disk: &Disk, code: &Code, paths: &Paths, cancel: &Cancel) -> Result<Self> {
        let keep = |file: &str, text| TextFile { path: file.to_owned(), text };
        let templates = read_all(disk, is_template, cancel, keep)?;
        let mut uses = in_templates(code, &templates, cancel)?;
        uses.extend(by_convention(code));
        let in_configs = read_all(disk, is_config, cancel, |file, text| {
            if path::file_name(file) == "package.json" {
                in_package(code, paths, file, &text)
            } else if text.len() <= MAX_CONFIG_BYTES {
                in_config(code, file, &text)
            } else {
                Vec::new()
            }
        });
        uses.extend(in_configs?.into_iter().flatten());
        Ok(Self { templates, uses: tidy(uses) })
    }

    /// Docs run nothing, so they are read only for those who ask.
    #[tracing::instrument(level = "debug", skip_all)]
    pub fn documented(disk: &Disk, code: &Code, cancel: &Cancel) -> Result<Vec<OutsideUse>> {
        let is_docs = |file: &str| has_extension(file, "rst txt md");
        let in_docs = read_all(disk, is_docs, cancel, |file, text| {
            let names = directives(&text).filter_map(|dotted| dotted.rsplit('.').next());
            uses_of(names.flat_map(|name| code.symbols_named(name)), UseKind::Docs, file)
        });
        Ok(tidy(in_docs?.into_iter().flatten().collect()))
    }

    /// The components, by their file names.
    pub fn components(&self) -> FxHashMap<&str, Vec<&TextFile>> {
        let mut components: FxHashMap<&str, Vec<&TextFile>> = FxHashMap::default();
        for template in self.templates.iter().filter(|template| is_component(&template.path)) {
            components.entry(path::file_name(&template.path)).or_default().push(template);
        }
        components
    }

    pub fn file_naming(&self, symbol: SymbolId, kind: UseKind) -> Option<&str> {
        let found =
            self.uses.binary_search_by_key(&(symbol, kind), |found| (found.symbol, found.kind));
        found.ok().map(|position| &*self.uses[position].file)
    }
}

/// The dotted names that the directives of Sphinx and mkdocstrings have.
fn directives(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| line.trim_start_matches(' ').starts_with(['.', ':']));
    lines.filter_map(|line| DIRECTIVE.find(line)?.as_str().rsplit(' ').next())
}

fn in_templates(code: &Code, templates: &[TextFile], cancel: &Cancel) -> Result<Vec<OutsideUse>> {
    let mut seen = FxHashSet::default();
    let mut uses = Vec::new();
    for TextFile { path, text } in templates {
        cancel.check()?;
        // The index has the uses in the template of an Angular class.
        let indexed = code.file(path).map(|file| &code[file]);
        if indexed.is_some_and(|file| file.rules.is_angular() && file.is_imported_by_product) {
            continue;
        }
        let is_component = is_component(path);
        let embedded: Vec<&str> = if is_component {
            vec![text]
        } else {
            EMBEDDED.find_iter(text).map(|found| found.as_str()).collect()
        };
        let names = embedded.into_iter().flat_map(words::all);
        let names = names.filter(|&name| seen.insert((name, is_component)));
        // Only a component can import a function. Any other template is handed objects, and sees
        // the globals of the scripts that its page loads.
        let is_visible = |&symbol: &SymbolId| {
            let file = code.file_of(symbol);
            let is_script = file.family() == Family::JavaScript && !file.is_imported_by_product;
            is_component || code.class_of(symbol).is_some() || is_script
        };
        let symbols = names.flat_map(|name| code.symbols_named(name)).filter(is_visible);
        uses.extend(uses_of(symbols, UseKind::Template, path));
    }
    Ok(uses)
}

/// The definitions in files that nothing imports, and that a tool finds by their place or their name.
fn by_convention(code: &Code) -> Vec<OutsideUse> {
    let mut uses = Vec::new();
    let files = code.file_ids().map(|file| &code[file]);
    let is_unimported =
        |file: &&File| file.runtime().reflects && !file.is_imported_by_product && !file.is_test;
    for file in files.filter(is_unimported) {
        let is_migration = path::folder(&file.path)
            .split('/')
            .any(|folder| MIGRATION_FOLDERS.iter().any(|known| known.eq_ignore_ascii_case(folder)));
        let rooted = format!("/{}", file.path);
        if is_migration || TOOL_FILES.iter().any(|pattern| fits(pattern, &rooted)) {
            let top_level =
                file.symbols.iter().copied().filter(|&symbol| code.is_top_level(symbol));
            let kind = if is_migration { UseKind::Migration } else { UseKind::Script };
            uses.extend(uses_of(top_level, kind, &file.path));
        }
    }
    uses
}

/// Finds the dotted names of definitions, as in `shop.cli:main` or `com.shop.Mailer`.
fn in_config(code: &Code, file: &str, text: &str) -> Vec<OutsideUse> {
    let mut uses = Vec::new();
    let has_commands = is_command_file(file);
    let mut kind = if has_commands { UseKind::Script } else { UseKind::Config };
    for line in text.lines() {
        if !has_commands && (line.starts_with('[') || line.trim_end().ends_with('=')) {
            kind = match line {
                _ if line.contains("scripts") => UseKind::Script,
                _ if line.contains("entry-points") && !line.contains("pytest11") => UseKind::Plugin,
                _ => UseKind::Config,
            };
        }
        let key = words::all(line).next().filter(|_| kind == UseKind::Plugin);
        for dotted in DOTTED_NAME.find_iter(&line.replace(" import ", ":")) {
            for symbol in definitions(code, dotted.as_str()) {
                if !code.file_of(symbol).is_native() {
                    let key = key.map(str::to_owned);
                    uses.push(OutsideUse { symbol, kind, file: file.to_owned(), key });
                }
            }
        }
    }
    uses
}

/// The definitions whose own name, and that of their module, class or package, end a dotted name.
pub fn definitions(code: &Code, dotted: &str) -> Vec<SymbolId> {
    let parts: Vec<&str> = words::all(dotted).collect();
    let [.., holder, name] = parts[..] else { return Vec::new() };
    let fits = |&symbol: &SymbolId| {
        let file = &code.file_of(symbol).path;
        let outer = code[symbol].qualified.rsplit('.').nth(1);
        let places = [module_path(file), path::folder(file)].map(path::file_name);
        let is_held = outer.map_or(places.contains(&holder), |outer| outer == holder);
        is_held && (dotted.contains(':') || !code[symbol].kind.is_variable())
    };
    code.symbols_named(name).filter(fits).collect()
}

/// The programs under `bin`. One that is built stands for the source of the same name.
fn in_package(code: &Code, paths: &Paths, file: &str, text: &str) -> Vec<OutsideUse> {
    let manifest: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let programs = match &manifest["bin"] {
        serde_json::Value::Object(named) => named.values().collect(),
        serde_json::Value::Null => return Vec::new(),
        only => vec![only],
    };
    let mut sources = Vec::new();
    for program in programs.into_iter().filter_map(|program| program.as_str()) {
        let folder = path::folder(file);
        if let Some(exact) = path::join(folder, program).and_then(|whole| code.file(&whole)) {
            sources.push(exact);
        } else {
            let namesakes = paths.named(path::file_name(module_path(program)));
            sources.extend(namesakes.filter(|&other| path::is_within(&code[other].path, folder)));
        }
    }
    uses_of(sources.into_iter().map(|source| code[source].module), UseKind::Script, file)
}
