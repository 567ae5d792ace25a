//! `tsconfig.json` and its kin: what each inherits and says, and which one compiles a file.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::files::{is_javascript, is_typescript};
use super::packages::{Packages, split_specifier};
use super::patterns::{self, FilePattern};
use super::{Erasure, exports};
use crate::lang::modules::{ProblemKind, Reader, Tree};
use crate::source::path;

/// Bounds the stack on a chain of `extends`.
const MAX_BASES: usize = 64;
const CONFIG_DIR: &str = "${configDir}";

/// A value, and the folder of the file that gives it, from which its paths start.
struct Setting {
    value: Value,
    folder: String,
}

/// The compiler's options, with `files`, `include` and `exclude`.
type Settings = FxHashMap<String, Arc<Setting>>;

/// How a config is known. Of two in one folder that both include a file, the greater has it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// Only a command such as `tsc -p tsconfig.build.json` can name it.
    Loose,
    /// By its name, as an editor finds it.
    Named,
    /// As for an editor, the one that is listed first goes first.
    Referenced(Reverse<usize>),
}

pub struct Config {
    pub folder: String,
    settings: Settings,
    standing: Standing,
    /// The folders of the configs that refer to it.
    referrers: Vec<String>,
    allows_javascript: bool,
    files: FxHashSet<String>,
    included: Vec<FilePattern>,
    excluded: Vec<FilePattern>,
    pub base_url: Option<String>,
    pub root_dirs: Vec<String>,
    pub suffixes: Vec<String>,
    pub conditions: Vec<String>,
}

/// Where an entry of `paths` sends an import.
pub struct Mapping {
    pub places: Vec<String>,
    /// The entry is not one such as `*`, which any library's name would fit.
    pub is_specific: bool,
}

#[derive(Default)]
pub struct Configs<'a> {
    all: Vec<Config>,
    by_folder: FxHashMap<String, Vec<usize>>,
    by_output: FxHashMap<String, Vec<usize>>,
    by_file: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Configs<'a> {
    pub fn new(tree: &Tree<'a>, packages: &Packages, reader: &mut Reader) -> Self {
        let mut loader = Loader {
            packages,
            reader,
            settings: FxHashMap::default(),
            open: Vec::new(),
            bases: FxHashSet::default(),
        };
        let mut configs = Self { all: loader.load_all(tree), ..Self::default() };
        // Only the configs that name a folder above a file can include it.
        let mut by_scope: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (position, config) in configs.all.iter().enumerate() {
            configs.by_folder.entry(config.folder.clone()).or_default().push(position);
            for output in config.outputs() {
                configs.by_output.entry(output).or_default().push(position);
            }
            let scopes = config.included.iter().map(FilePattern::scope);
            for scope in scopes.chain(config.files.iter().map(String::as_str)) {
                by_scope.entry(scope).or_default().push(position);
            }
        }
        for &file in &tree.paths {
            if is_typescript(file) || is_javascript(file) {
                let scopes = std::iter::once(file).chain(path::ancestors(file));
                let candidates = scopes.filter_map(|scope| by_scope.get(scope)).flatten();
                let chosen = configs.choose(file, candidates.copied());
                configs.by_file.insert(file, chosen);
            }
        }
        configs
    }

    /// The config that includes a file, and then those of a nearer folder that leave it out: a test
    /// runner or an import may bring it in all the same.
    fn choose(&self, file: &str, candidates: impl Iterator<Item = usize>) -> Vec<usize> {
        let rank = |&position: &usize| {
            let config = &self.all[position];
            let takes_kind = config.allows_javascript || is_typescript(file);
            (config.nearness(file), takes_kind, config.standing, Reverse(position))
        };
        let own = candidates.filter(|&position| self.all[position].includes(file)).max_by_key(rank);
        let own_nearness = own.and_then(|position| self.all[position].nearness(file));
        let mut nearest = self.nearest(file).to_vec();
        nearest.retain(|&other| self.all[other].nearness(file) > own_nearness);
        nearest.retain(|&other| Some(other) != own);
        nearest.sort_by_key(|&other| Reverse(self.all[other].longest_scope(file)));
        own.into_iter().chain(nearest).collect()
    }

    fn nearest(&self, file: &str) -> &[usize] {
        let configs = path::ancestors(file).find_map(|folder| self.by_folder.get(folder));
        configs.map_or(&[], Vec::as_slice)
    }

    /// The configs that may compile a file, the likeliest first.
    pub fn of(&self, file: &str) -> impl Iterator<Item = &Config> + use<'_, 'a> {
        let chosen = self.by_file.get(file).map_or_else(|| self.nearest(file), Vec::as_slice);
        chosen.iter().map(|&position| &self.all[position])
    }

    /// The places of the sources that some config may compile to `built`.
    pub fn sources_of<'s>(&'s self, built: &'s str) -> impl Iterator<Item = String> + use<'s, 'a> {
        let outward = std::iter::once(built).chain(path::ancestors(built));
        outward.flat_map(move |output| {
            let positions = self.by_output.get(output).into_iter().flatten();
            let roots = positions.flat_map(|&position| self.all[position].source_roots());
            roots.filter_map(move |root| path::join(&root, &built[output.len()..]))
        })
    }
}

impl Config {
    fn new(file: &str, settings: Settings, standing: Standing) -> Self {
        let mut config = Self {
            folder: path::folder(file).to_owned(),
            settings,
            standing,
            referrers: Vec::new(),
            allows_javascript: path::file_name(file) == "jsconfig.json",
            files: FxHashSet::default(),
            included: Vec::new(),
            excluded: Vec::new(),
            base_url: None,
            root_dirs: Vec::new(),
            suffixes: Vec::new(),
            conditions: Vec::new(),
        };
        config.allows_javascript |= config.is_on("allowJs") || config.is_on("checkJs");
        config.files = config.places("files").into_iter().collect();
        let mut included = config.places("include");
        if !config.settings.contains_key("include") && !config.settings.contains_key("files") {
            included.push(path::child(&config.folder, "**/*"));
        }
        config.included = included.iter().map(|text| FilePattern::included(text)).collect();
        let excluded = config.places("exclude");
        config.excluded = excluded.iter().map(|text| FilePattern::excluded(text)).collect();
        config.base_url = config.places("baseUrl").pop();
        config.root_dirs = config.places("rootDirs");
        config.suffixes = config.texts("moduleSuffixes").map(str::to_owned).collect();
        config.conditions = config.texts("customConditions").map(str::to_owned).collect();
        config
    }

    fn is_on(&self, option: &str) -> bool {
        self.settings.get(option).is_some_and(|setting| setting.value == true)
    }

    fn texts(&self, option: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.settings.get(option).into_iter().flat_map(|setting| exports::strings(&setting.value))
    }

    /// Whether an option has one of some values, in any letter case.
    pub fn is_any(&self, option: &str, values: &[&str]) -> bool {
        self.texts(option).any(|text| values.iter().any(|value| value.eq_ignore_ascii_case(text)))
    }

    /// The paths that an option gives, from the root.
    fn places(&self, option: &str) -> Vec<String> {
        let Some(setting) = self.settings.get(option) else { return Vec::new() };
        self.texts(option).filter_map(|text| self.place(&setting.folder, text)).collect()
    }

    fn place(&self, base: &str, written: &str) -> Option<String> {
        let written = written.replace('\\', "/");
        match written.strip_prefix(CONFIG_DIR) {
            Some(rest) => path::join(&self.folder, rest),
            None if written.starts_with('/') => None,
            None => Some(path::follow(base, &written)),
        }
    }

    fn includes(&self, file: &str) -> bool {
        let fits = |patterns: &[FilePattern]| patterns.iter().any(|pattern| pattern.fits(file));
        self.files.contains(file) || (fits(&self.included) && !fits(&self.excluded))
    }

    /// The length of the folder above `file` from which an editor would come to this config.
    fn nearness(&self, file: &str) -> Option<usize> {
        if path::is_within(file, &self.folder) {
            return Some(self.folder.len());
        }
        self.referrers.iter().filter(|folder| path::is_within(file, folder)).map(String::len).max()
    }

    fn longest_scope(&self, file: &str) -> Option<usize> {
        let scopes = self.included.iter().map(FilePattern::scope);
        scopes.filter(|scope| path::is_within(file, scope)).map(str::len).max()
    }

    pub fn mapping(&self, module: &str) -> Option<Mapping> {
        let paths = self.settings.get("paths")?;
        let entry = patterns::entry(paths.value.as_object()?, module, patterns::Tie::First)?;
        let base = self.base_url.as_ref().unwrap_or(&paths.folder);
        let targets = exports::strings(entry.value).into_iter();
        Some(Mapping {
            places: targets.filter_map(|target| self.place(base, &entry.fill(target))).collect(),
            is_specific: entry.key.split_once('*').is_none_or(|(start, _)| start.ends_with('/')),
        })
    }

    /// The folders that it writes to, but for its own, where nothing tells output from source.
    fn outputs(&self) -> impl Iterator<Item = String> {
        let outputs = ["outDir", "declarationDir"].into_iter().flat_map(|key| self.places(key));
        outputs.filter(|output| !path::is_within(&self.folder, output))
    }

    /// Without `rootDir`, tsc starts from the folder that all sources share.
    fn source_roots(&self) -> Vec<String> {
        let mut roots = self.places("rootDir");
        if roots.is_empty() {
            roots.extend(self.included.iter().map(|pattern| pattern.scope().to_owned()));
            roots.push(self.folder.clone());
        }
        roots
    }

    pub fn erasure(&self) -> Erasure {
        let is_verbatim = self.is_on("verbatimModuleSyntax")
            || self.is_on("preserveValueImports")
            || self.is_any("importsNotUsedAsValues", &["preserve", "error"]);
        if is_verbatim {
            Erasure::Verbatim
        } else if self.is_on("emitDecoratorMetadata") || self.is_on(UNKNOWN_BASE) {
            Erasure::Types
        } else {
            Erasure::TypeUses
        }
    }
}

/// Not an option of tsc's: it marks a config that inherits from a file which is not there.
const UNKNOWN_BASE: &str = "unknown base";

/// How the `references` of other configs name one.
struct Referral {
    /// How many were named before it.
    order: usize,
    folders: Vec<String>,
}

struct Loader<'l, 'r> {
    packages: &'l Packages<'l>,
    reader: &'l mut Reader<'r>,
    /// By file, with all that it inherits.
    settings: FxHashMap<String, Settings>,
    /// The files whose bases are being read.
    open: Vec<String>,
    /// The files that another extends.
    bases: FxHashSet<String>,
}

impl Loader<'_, '_> {
    fn load_all(&mut self, tree: &Tree) -> Vec<Config> {
        let mut files: Vec<String> = Vec::new();
        for name in ["tsconfig.json", "jsconfig.json"] {
            files.extend(tree.named(name).iter().map(|&file| file.to_owned()));
        }
        let mut known: FxHashSet<String> = files.iter().cloned().collect();
        let mut referrals: FxHashMap<String, Referral> = FxHashMap::default();
        let mut next = 0;
        while let Some(file) = files.get(next).cloned() {
            for referred in self.references(&file) {
                let first = Referral { order: referrals.len(), folders: Vec::new() };
                let referral = referrals.entry(referred.clone()).or_insert(first);
                referral.folders.push(path::folder(&file).to_owned());
                if known.insert(referred.clone()) {
                    files.push(referred);
                }
            }
            next += 1;
        }
        let mut configs = Vec::new();
        for file in &files {
            let mut config = Config::new(file, self.load(file), Standing::Named);
            if let Some(referral) = referrals.remove(file) {
                config.standing = Standing::Referenced(Reverse(referral.order));
                config.referrers = referral.folders;
            }
            configs.push(config);
        }
        let is_loose = |file: &&str| {
            let name = path::file_name(file);
            name.starts_with("tsconfig.") && name.ends_with(".json") && !known.contains(*file)
        };
        let loose = tree.paths.iter().copied().filter(is_loose);
        let loose: Vec<_> = loose.map(|file| (file, self.load(file))).collect();
        for (file, settings) in loose {
            if !self.bases.contains(file) {
                configs.push(Config::new(file, settings, Standing::Loose));
            }
        }
        configs
    }

    fn references(&mut self, file: &str) -> Vec<String> {
        let value = self.reader.json(file).unwrap_or_default();
        let mut found = Vec::new();
        for reference in value["references"].as_array().into_iter().flatten() {
            let Some(written) = reference["path"].as_str() else { continue };
            // A project outside the root compiles none of its files.
            let Some(mut place) = path::join(path::folder(file), written) else { continue };
            if !place.ends_with(".json") {
                place = path::child(&place, "tsconfig.json");
            }
            if self.exists(&place) {
                found.push(place);
            } else {
                let message = format!("it refers to {written}, which is not there");
                self.reader.report(file, ProblemKind::MissingBase, message);
            }
        }
        found
    }

    fn exists(&self, file: &str) -> bool {
        self.settings.contains_key(file) || self.reader.text(file).is_some()
    }

    /// A file's own settings win, then those of its last base.
    fn load(&mut self, file: &str) -> Settings {
        if let Some(known) = self.settings.get(file) {
            return known.clone();
        }
        let mut settings = Settings::default();
        if self.open.iter().any(|open| open == file) || self.open.len() == MAX_BASES {
            let message = "its chain of `extends` does not end".to_owned();
            self.reader.report(file, ProblemKind::Broken, message);
            return settings;
        }
        let value = self.reader.json(file).unwrap_or_default();
        let setting = |value: &Value| {
            Arc::new(Setting { value: value.clone(), folder: path::folder(file).to_owned() })
        };
        self.open.push(file.to_owned());
        for written in exports::strings(&value["extends"]) {
            if let Some(base) = self.base(file, written) {
                settings.extend(self.load(&base));
                self.bases.insert(base);
            } else {
                settings.insert(UNKNOWN_BASE.to_owned(), setting(&Value::Bool(true)));
            }
        }
        self.open.pop();
        let options = value["compilerOptions"].as_object().into_iter().flat_map(Map::iter);
        settings.extend(options.map(|(option, value)| (option.clone(), setting(value))));
        for key in ["files", "include", "exclude"] {
            settings.extend(value.get(key).map(|value| (key.to_owned(), setting(value))));
        }
        self.settings.insert(file.to_owned(), settings.clone());
        settings
    }

    /// The file that `extends` names.
    fn base(&mut self, file: &str, written: &str) -> Option<String> {
        let written = written.replace('\\', "/");
        if !super::is_relative(&written) {
            // A package that is not installed is no fault of the project's.
            return self.in_package(file, &written);
        }
        let place = path::join(path::folder(file), &written);
        let found = place.as_ref().and_then(|place| self.config_at(place));
        if found.is_none() {
            let why = if place.is_some() { "is not there" } else { "lies outside the root" };
            let message = format!("it extends {written}, which {why}");
            self.reader.report(file, ProblemKind::MissingBase, message);
        }
        found
    }

    fn config_at(&self, place: &str) -> Option<String> {
        let spellings =
            [place.to_owned(), format!("{place}.json"), path::child(place, "tsconfig.json")];
        spellings.into_iter().find(|file| file.ends_with(".json") && self.exists(file))
    }

    fn in_package(&self, file: &str, specifier: &str) -> Option<String> {
        let (name, subpath) = split_specifier(specifier);
        if let Some(folder) = self.packages.find(file, name) {
            let manifest = self.packages.manifest(folder);
            let conditions = |condition: &str| ["node", "require", "types"].contains(&condition);
            let mut targets = exports::exported(&manifest["exports"], subpath, &conditions)?;
            let named = manifest["tsconfig"].as_str().filter(|_| subpath.is_empty());
            targets.extend(named.map(str::to_owned));
            targets.push(subpath.to_owned());
            return targets.iter().find_map(|target| self.config_at(&path::join(folder, target)?));
        }
        path::ancestors(file).find_map(|folder| {
            self.config_at(&path::join(folder, &format!("node_modules/{specifier}"))?)
        })
    }
}
