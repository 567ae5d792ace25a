//! Why each dependency is needed, or may be. One without any such sign is unused.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Packages;
use super::imports::{LibraryImport, typings_of};
use super::known::Known;
use super::libraries::{Libraries, Library, key};
use super::texts::tokens;
use crate::error::Result;
use crate::lang::modules::packages::{Ecosystem, Scope};
use crate::lang::modules::split_specifier;
use crate::lang::{fits, is_listed};
use crate::source::path;

/// No string longer than this is a name, a URL or a command line.
const MAX_STRING_BYTES: usize = 300;
/// These tools let a config leave the start of a plugin's name out, up to one of the words below.
const SHORTENING_TOOLS: [&str; 6] = ["eslint", "babel", "jest", "stylelint", "graphql", "karma"];
const ROLE_WORDS: [&str; 4] = ["plugin", "preset", "config", "environment"];
/// `pip freeze` lists these, which people seldom ask for.
const TRANSITIVE: [&str; 8] = [
    "certifi",
    "idna",
    "six",
    "markupsafe",
    "asgiref",
    "sqlparse",
    "charset-normalizer",
    "sniffio",
];
/// A component's styles and the language of its blocks are no part of its code.
const COMPONENTS: &str = "*.vue *.svelte *.astro";
const STYLE_SIGNS: [&str; 7] =
    ["@import", "@use", "@plugin", "url(", "lang=", "src=", "<reference"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Import,
    Config,
    String,
    Peer,
    Tool,
    Feature,
    Unknown,
}

impl Sign {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Import => "import",
            Self::Config => "config",
            Self::String => "string",
            Self::Peer => "peer",
            Self::Tool => "tool",
            Self::Feature => "feature",
            Self::Unknown => "unknown",
        }
    }
}

/// For a library's position and a sign, the first file or library that gives it.
pub type Signs = BTreeMap<(usize, Sign), String>;

struct Search<'s, 'p> {
    packages: &'s Packages<'p>,
    libraries: &'s Libraries<'p>,
    /// The positions of the libraries that a word may name.
    by_word: FxHashMap<String, BTreeMap<Ecosystem, Vec<usize>>>,
    signs: Signs,
}

pub fn signs<'p>(
    packages: &Packages<'p>,
    libraries: &Libraries<'p>,
    imports: &[LibraryImport<'p>],
) -> Result<Signs> {
    let mut by_word: FxHashMap<String, BTreeMap<Ecosystem, Vec<usize>>> = FxHashMap::default();
    for (position, library) in libraries.all.iter().enumerate() {
        for word in words_for(library) {
            let namesakes = by_word.entry(word).or_default();
            namesakes.entry(library.package.ecosystem).or_default().push(position);
        }
    }
    let mut search = Search { packages, libraries, by_word, signs: Signs::new() };
    for import in imports {
        for &position in &import.libraries {
            search.add(position, Sign::Import, &import.source.path);
        }
    }
    search.in_rust()?;
    search.in_files()?;
    search.in_strings()?;
    search.by_nature(imports);
    search.among_libraries(imports);
    search.beside_hidden_peers();
    Ok(search.signs)
}

/// The words by which a config, a command or a string may name a library.
fn words_for(library: &Library) -> Vec<String> {
    let ecosystem = library.package.ecosystem;
    let name = library.dependency.name.as_str();
    let known = Known::of(ecosystem).words.get(name).into_iter().flat_map(|words| words.iter());
    let commands = library.description.commands.iter().flatten().map(String::as_str);
    let mut words = Vec::from_iter(known.chain(commands).chain([name]).map(str::to_owned));
    match ecosystem {
        Ecosystem::Npm => words.extend(short_names(name, library.description.commands.is_none())),
        Ecosystem::Pypi => words.extend(library.modules.iter().cloned()),
        _ => words.clear(),
    }
    words.into_iter().map(|word| squeezed(&word)).collect()
}

/// The short names of a plugin, and what a tool's command may be.
fn short_names(name: &str, may_have_command: bool) -> Vec<String> {
    let parts = Vec::from_iter(name.trim_start_matches('@').split(['/', '-']));
    let mut names = Vec::new();
    if let [tool @ .., "cli"] = &parts[..] {
        names.push(tool.join("-"));
    }
    if let Some(role) = parts.iter().position(|part| ROLE_WORDS.contains(part))
        && parts.iter().any(|part| SHORTENING_TOOLS.contains(part))
    {
        let rest = &parts[role + 1..];
        names.push(rest.join("-"));
        if name.starts_with('@') {
            names
                .push(format!("@{}/{}", parts[0], rest.join("-")).trim_end_matches('/').to_owned());
        }
    }
    if name.starts_with('@') && may_have_command && !name.starts_with("@types/") {
        names.extend([parts.join("-"), path::file_name(name).to_owned()]);
    }
    names.retain(|name| !matches!(name.as_str(), "core" | "cli" | "client" | "node" | "test"));
    names
}

/// An extension keeps its dot, so that it is no word.
fn squeezed(word: &str) -> String {
    let dot = if word.starts_with('.') { "." } else { "" };
    format!("{dot}{}", key(Ecosystem::Pypi, word))
}

/// The names of libraries that a token may start with or hold.
fn names_in(token: &str) -> impl Iterator<Item = &str> {
    let installed = token.rsplit("node_modules/").next().unwrap_or(token);
    let (package, _) = split_specifier(installed.trim_start_matches(".bin/"));
    let unversioned = package.rsplit_once('@').map_or(package, |(name, _)| name);
    let prefixes = package.match_indices('.').map(|(at, _)| &package[..at]);
    let parts = package.split('.').skip(1).chain(package.split('/').take(1));
    [package, unversioned].into_iter().chain(prefixes).chain(parts).filter(|name| !name.is_empty())
}

impl<'p> Search<'_, 'p> {
    fn add(&mut self, position: usize, sign: Sign, giver: &str) {
        let first = self.signs.entry((position, sign)).or_insert_with(|| giver.to_owned());
        if giver < first.as_str() {
            *first = giver.to_owned();
        }
    }

    fn is_used(&self, position: usize) -> bool {
        self.signs.range((position, Sign::Import)..=(position, Sign::Unknown)).next().is_some()
    }

    /// The libraries that some words in a file name. A file speaks for the packages around it, and
    /// one at the top of a workspace for its members too.
    fn named<'w>(&self, file: &'p str, names: impl Iterator<Item = &'w str>) -> Vec<usize> {
        let words = FxHashSet::from_iter(names).into_iter().map(squeezed);
        let mut found = Vec::new();
        for (&ecosystem, positions) in words.filter_map(|word| self.by_word.get(&word)).flatten() {
            let mut around = self.packages.around(file).filter(|it| it.ecosystem == ecosystem);
            let nearest = around.next().map_or("", |package| &package.folder);
            found.extend(self.libraries.under(positions, nearest));
            found.extend(around.flat_map(|outer| self.libraries.of_package(positions, outer)));
        }
        found
    }

    /// Rust needs no import, and a macro's tokens or a doc test may name a crate too.
    fn in_rust(&mut self) -> Result<()> {
        let Self { packages, libraries, .. } = *self;
        let sources =
            packages.sources.par_iter().filter(|it| it.ecosystem == Some(Ecosystem::Cargo));
        let named = sources.map(|source| {
            packages.cancel.check()?;
            let text = packages.text(&source.path);
            let names = FxHashSet::from_iter(crate_names(&text)).into_iter();
            let owner = packages.owner(source);
            let offers = names.map(|name| libraries.offering(Ecosystem::Cargo, name));
            let own = offers.flat_map(|it| owner.map_or(it, |own| libraries.of_package(it, own)));
            Ok((source, Vec::from_iter(own.copied())))
        });
        for (source, positions) in named.collect::<Result<Vec<_>>>()? {
            for position in positions {
                self.add(position, Sign::Import, &source.path);
            }
        }
        Ok(())
    }

    fn in_files(&mut self) -> Result<()> {
        let packages = self.packages;
        let in_texts = packages.texts()?.par_iter().map(|text| {
            // `.prettierrc` and `jest.config.js` name their tools.
            let tool = path::file_name(&text.file).trim_start_matches('.').split('.').next();
            let tools = tool.into_iter().flat_map(|tool| [tool, tool.trim_end_matches("rc")]);
            (
                text.file.as_str(),
                self.named(&text.file, tokens(&text.content).flat_map(names_in).chain(tools)),
            )
        });
        let mut found: Vec<(&str, Vec<usize>)> = in_texts.collect();
        let mut kinds = FxHashSet::default();
        for file in packages.files {
            packages.cancel.check()?;
            let extension = format!(".{}", path::extension(file));
            let home = packages.around(file).next().map(|package| &package.folder);
            if kinds.insert((home, path::extension(file))) {
                found.push((file, self.named(file, std::iter::once(extension.as_str()))));
            }
            if is_listed(COMPONENTS, file) || file.ends_with(".d.ts") {
                let text = packages.text(file);
                let lines =
                    text.lines().filter(|it| STYLE_SIGNS.iter().any(|sign| it.contains(sign)));
                let lines = lines.map(|line| line.trim_start_matches([' ', '/']));
                found.push((file, self.named(file, lines.flat_map(tokens).flat_map(names_in))));
            }
        }
        for (file, positions) in found {
            for position in positions {
                self.add(position, Sign::Config, file);
            }
        }
        Ok(())
    }

    /// A string may be a module to load, a URL that names a driver, or a command line.
    fn in_strings(&mut self) -> Result<()> {
        let packages = self.packages;
        let mut by_file: FxHashMap<&str, FxHashSet<String>> = FxHashMap::default();
        let known = [("kind", "string".into())];
        packages.snapshot.scan("literal", &known, ["file", "text"], |[file, text]| {
            let text = text.text();
            if let Some(source) =
                packages.source(file.text()).filter(|_| text.len() <= MAX_STRING_BYTES)
            {
                let head = text.split(' ').find(|word| !matches!(*word, "npx" | "python" | "-m"));
                let names = head.into_iter().flat_map(tokens).flat_map(names_in);
                by_file.entry(&source.path).or_default().extend(names.map(str::to_owned));
            }
        })?;
        for (file, names) in by_file {
            let ecosystem = packages.source(file).and_then(|source| source.ecosystem);
            for position in self.named(file, names.iter().map(String::as_str)) {
                if ecosystem == Some(self.libraries.all[position].package.ecosystem) {
                    self.add(position, Sign::String, file);
                }
            }
        }
        Ok(())
    }

    /// The signs that lie in what a library is, or in what cannot be known of it.
    fn by_nature(&mut self, imports: &[LibraryImport<'p>]) {
        let Self { packages, libraries, .. } = *self;
        let strays = imports.iter().filter(|it| it.libraries.is_empty() && it.name.is_none());
        let strays = strays.flat_map(|import| packages.around(&import.source.path));
        let with_strays = FxHashSet::from_iter(strays.map(|package| &package.manifest));
        let mut transitive: FxHashMap<&str, usize> = FxHashMap::default();
        for dependency in libraries.all.iter().map(|library| library.dependency) {
            if dependency.file.ends_with(".txt") && TRANSITIVE.contains(&dependency.name.as_str()) {
                *transitive.entry(&dependency.file).or_default() += 1;
            }
        }
        for (position, library) in libraries.all.iter().enumerate() {
            let Library { package, dependency, .. } = library;
            let is_frozen =
                transitive.get(dependency.file.as_str()).is_some_and(|&count| count > 1);
            if is_tool(library) {
                self.add(position, Sign::Tool, "");
            } else if package.ecosystem == Ecosystem::Cargo && self.sets_features(library) {
                self.add(position, Sign::Feature, &package.manifest);
            } else if is_frozen
                || (!library.has_known_modules && with_strays.contains(&package.manifest))
            {
                self.add(position, Sign::Unknown, "");
            }
        }
    }

    /// A crate may be listed only to turn on a feature for another's use of it, or to link a library.
    fn sets_features(&self, library: &Library) -> bool {
        let Library { package, dependency, .. } = library;
        let own = dependency.alias.as_ref().unwrap_or(&dependency.name);
        let manifest = self.packages.text(&package.manifest);
        !dependency.features.is_empty()
            || dependency.name.ends_with("-sys")
            || dependency.name.ends_with("-hack")
            || [format!("\"{own}/"), format!("\"{own}?/")].iter().any(|it| manifest.contains(it))
    }

    /// What a library in use needs is in use too. A workspace may install it anywhere.
    fn among_libraries(&mut self, imports: &[LibraryImport<'p>]) {
        let libraries = self.libraries;
        let all = &libraries.all;
        let mut unused: BTreeMap<(Ecosystem, String), Vec<usize>> = BTreeMap::new();
        let mut pending = Vec::new();
        for (position, library) in all.iter().enumerate() {
            if self.is_used(position) {
                pending.push(Host::of(library));
            } else {
                let name = spelled(library.package.ecosystem, &library.dependency.name);
                unused.entry((library.package.ecosystem, name)).or_default().push(position);
            }
        }
        for import in imports.iter().filter(|import| import.libraries.is_empty()) {
            if let (Some(ecosystem), Some(name)) = (import.source.ecosystem, &import.name) {
                pending.push(Host { ecosystem, name, library: None });
            }
        }
        let mut seen = FxHashSet::default();
        let mut walked = FxHashSet::default();
        pending.sort_by_key(|host| (host.needs().is_some(), host.name));
        while let Some(host) = pending.pop() {
            if !seen.insert((host.ecosystem, host.name)) {
                continue;
            }
            let indirect = host.library.map(|it| indirect_needs(libraries, it, &mut walked));
            for pattern in host.needed().into_iter().chain(indirect.into_iter().flatten()) {
                let names = match pattern.contains('*') {
                    true => Vec::from_iter(
                        unused.keys().filter(|it| fits(&pattern, &it.1)).map(|it| it.1.clone()),
                    ),
                    false => vec![pattern],
                };
                for position in names
                    .into_iter()
                    .filter_map(|it| unused.remove(&(host.ecosystem, it)))
                    .flatten()
                {
                    self.add(position, Sign::Peer, host.name);
                    pending.push(Host::of(&all[position]));
                }
            }
        }
    }

    /// Where a library in use does not tell its peers, any other may be one.
    fn beside_hidden_peers(&mut self) {
        let Self { packages, libraries, .. } = *self;
        let mut hosts: FxHashMap<&str, &str> = FxHashMap::default();
        for (position, library) in libraries.all.iter().enumerate() {
            if library.description.hides_peers && self.is_used(position) {
                for package in packages.around(&library.package.manifest) {
                    hosts.entry(&package.manifest).or_insert(&library.dependency.name);
                }
            }
        }
        for (position, Library { package, .. }) in libraries.all.iter().enumerate() {
            let is_open = package.ecosystem == Ecosystem::Npm && !self.is_used(position);
            if let Some(host) = hosts.get(package.manifest.as_str()).filter(|_| is_open) {
                self.add(position, Sign::Unknown, host);
            }
        }
    }
}

/// What the libraries that an npm library brings along ask of the project: their required peers,
/// and their typings, which may declare globals. Those in `walked` have been asked before.
fn indirect_needs<'l>(
    libraries: &'l Libraries,
    host: &'l Library,
    walked: &mut FxHashSet<&'l str>,
) -> Vec<String> {
    let mut needs = Vec::new();
    let mut pending = vec![&host.description];
    while let Some(description) = pending.pop() {
        needs.extend(description.required_peers.iter().cloned());
        for name in description.dependencies.iter().chain(&description.required_peers) {
            if walked.insert(name.as_str()) {
                needs.push(typings_of(name));
                pending.extend(libraries.description(host.package, name));
            }
        }
    }
    needs
}

/// A library that is in use.
struct Host<'h> {
    ecosystem: Ecosystem,
    name: &'h str,
    /// Absent if it is imported without being declared.
    library: Option<&'h Library<'h>>,
}

impl<'h> Host<'h> {
    fn of(library: &'h Library<'h>) -> Self {
        let name = &library.dependency.name;
        Self { ecosystem: library.package.ecosystem, name, library: Some(library) }
    }

    fn needs(&self) -> Option<&'h Vec<String>> {
        self.library?.description.needs.as_ref()
    }

    /// Patterns for the names of the libraries that it may load.
    fn needed(&self) -> Vec<String> {
        let known = Known::of(self.ecosystem).needs.get(&spelled(self.ecosystem, self.name));
        let mut names =
            Vec::from_iter(known.into_iter().flat_map(|it| it.iter()).map(str::to_owned));
        match self.needs() {
            Some(needs) => names.extend(needs.iter().map(|name| spelled(self.ecosystem, name))),
            None => names.extend(names_within(self.name)),
        }
        if self.ecosystem == Ecosystem::Npm {
            names.push(typings_of(self.name));
            // A shared config names the plugins of its tool.
            if self.name.contains("eslint-config") {
                names.push("*eslint*".to_owned());
            }
        }
        names
    }
}

/// Cargo takes `-` and `_` for the same.
fn spelled(ecosystem: Ecosystem, name: &str) -> String {
    if ecosystem == Ecosystem::Cargo { name.replace('_', "-") } else { name.to_owned() }
}

/// A plugin or an adapter has in its own name that of the library which it serves.
fn names_within(name: &str) -> Vec<String> {
    let parts = Vec::from_iter(name.trim_start_matches('@').split(['/', '-']));
    let ranges =
        (0..parts.len()).flat_map(|start| (start + 1..=parts.len()).map(move |end| start..end));
    let mut names = Vec::from_iter(ranges.map(|range| parts[range].join("-")));
    names.retain(|other| other != name);
    if name.starts_with('@') {
        names.push(format!("@{}/core", parts[0]));
    }
    names
}

/// A developer runs a Python tool by hand, and nothing but an installation shows that it is none.
fn is_tool(library: &Library) -> bool {
    let Library { package, dependency, description, .. } = library;
    let may_be_run = match &description.commands {
        Some(commands) => !commands.is_empty(),
        None => !library.has_known_modules,
    };
    let is_for_developers =
        package.ecosystem == Ecosystem::Pypi && dependency.scope == Scope::Development;
    description.is_plugin
        || (is_for_developers && may_be_run)
        || Known::of(package.ecosystem).tools.has(&dependency.name)
}

/// The words that start a path, or follow `use` or `crate`, or stand in a list of a `use`.
fn crate_names(text: &str) -> impl Iterator<Item = &str> {
    let is_apart = |sign: char| !sign.is_alphanumeric() && sign != '_';
    let starts =
        text.match_indices("::").filter_map(move |(at, _)| text[..at].rsplit(is_apart).next());
    let is_import =
        |line: &&str| line.contains("use ") || line.contains("crate") || line.contains("#[");
    starts.chain(text.lines().filter(is_import).flat_map(move |line| line.split(is_apart)))
}
