//! The sources that a tool may load though nothing imports them: for their place, or as a file names them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::texts::tokens;
use super::{Packages, Source};
use crate::error::Result;
use crate::lang::is_listed;
use crate::lang::modules::packages::Ecosystem;
use crate::source::config::PackageKind;
use crate::source::path::{self, module_path, without_extension};

/// These name sources to check, to format or to compile them, and run none.
const CHECKERS: &str = "tsconfig* jsconfig* *eslint* *prettier* *stylelint* biome.* tailwind.* *lintstaged* \
    lint-staged.* .editorconfig .pre-commit-config.* *codecov* .coveragerc *ruff.toml .flake8 mypy.ini \
    .pylintrc *labeler* crowdin.* sonar-* components.json";
/// The same goes for the patterns in these, though a path in them may be run.
const SCANNERS: &str = "package.json *.toml *.cfg *.yml *.yaml jest.* vitest.* nodemon.* turbo.json nx.json \
    project.json *.sh *akefile *Dockerfile*";

/// The end of a pattern, as in `.ts`, `.*`, `.{js,ts}`, `{.js,.ts}` or `.@(js|ts)`.
static EXTENSIONS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\.(?:[cm]?[jt]sx?|vue|svelte|\*|[{(@+?][^/]*)?|\{\.[^/]*)$")
        .expect("it is a valid regex")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Place,
    Name,
    Pattern,
}

impl Way {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Place => "place",
            Self::Name => "name",
            Self::Pattern => "pattern",
        }
    }
}

/// For a source and a way, the tool or the first file that leads there.
pub type FileUses<'p> = BTreeMap<(&'p str, Way), &'p str>;

/// The sources of applications.
struct Candidates<'p> {
    all: Vec<&'p Source>,
    /// By the last name of their modules.
    by_name: FxHashMap<&'p str, Vec<&'p Source>>,
}

pub fn find<'p>(packages: &Packages<'p>) -> Result<FileUses<'p>> {
    let is_candidate = |it: &&'p Source| packages.kind_of(it) == PackageKind::Application;
    let candidates = Candidates::new(packages.sources.iter().filter(is_candidate).collect());
    let mut uses = FileUses::new();
    let places = Places::new(packages);
    for &source in &candidates.all {
        uses.extend(places.tool_for(source).map(|tool| ((source.path.as_str(), Way::Place), tool)));
    }
    if candidates.by_name.is_empty() {
        return Ok(uses);
    }
    let texts =
        packages.texts()?.par_iter().filter(|it| !is_listed(CHECKERS, path::file_name(&it.file)));
    let found: Vec<_> = texts
        .map(|text| (text.file.as_str(), candidates.named_in(&text.file, &text.content)))
        .collect();
    let in_code = telling_strings(packages, &candidates)?;
    let in_code = in_code.iter().map(|(file, text)| match text.contains('*') {
        true => (*file, candidates.fitting(file, text)),
        false => (*file, candidates.named_in(file, text)),
    });
    for (file, named) in found.into_iter().chain(in_code) {
        for (source, way) in named.into_iter().filter(|(source, _)| source.path != file) {
            let first = uses.entry((&source.path, way)).or_insert(file);
            *first = file.min(first);
        }
    }
    Ok(uses)
}

/// The patterns in JavaScript, and the handlers that it deploys, each after its file. `reach` follows
/// the strings that are plain paths.
fn telling_strings<'p>(
    packages: &Packages,
    candidates: &Candidates<'p>,
) -> Result<FxHashSet<(&'p str, String)>> {
    let is_handler = |text: &str| {
        text.contains('/') && (text.ends_with(".main") || text.to_lowercase().ends_with("handler"))
    };
    let mut strings = FxHashSet::default();
    let scripts = candidates.all.iter().filter(|source| source.ecosystem == Some(Ecosystem::Npm));
    for source in scripts.filter(|it| !is_listed(CHECKERS, path::file_name(&it.path))) {
        let known = [("file", source.path.as_str().into())];
        packages.snapshot.scan("literal", &known, ["text"], |[text]| {
            let text = text.text();
            if !text.contains(' ') && (text.contains('*') || is_handler(text)) {
                strings.insert((source.path.as_str(), text.to_owned()));
            }
        })?;
    }
    Ok(strings)
}

/// A path without its first parts that are relative, an alias, or the folder that it is built to.
fn tail(written: &str) -> &str {
    let is_unknown = |part: &str| matches!(part, "" | "." | ".." | "@" | "dist" | "build" | "out");
    let mut rest = written;
    while let Some((_, after)) = rest.split_once('/').filter(|(first, _)| is_unknown(first)) {
        rest = after;
    }
    rest
}

/// Whether the last parts of one path are all of the other. A container has the project in a folder.
fn agrees(a: &str, b: &str) -> bool {
    a.rsplit('/').zip(b.rsplit('/')).all(|(a, b)| a == b)
}

impl<'p> Candidates<'p> {
    fn new(all: Vec<&'p Source>) -> Self {
        let mut by_name: FxHashMap<&str, Vec<&Source>> = FxHashMap::default();
        let is_loaded_by_path = |it: &&&Source| {
            use Ecosystem::{Composer, Npm, Pypi, Rubygems};
            matches!(it.ecosystem, Some(Npm | Pypi | Composer | Rubygems))
        };
        for &source in all.iter().filter(is_loaded_by_path) {
            by_name.entry(path::stem(&source.path)).or_default().push(source);
            if path::is_index(&source.path) {
                by_name
                    .entry(path::file_name(path::folder(&source.path)))
                    .or_default()
                    .push(source);
            }
        }
        Self { all, by_name }
    }

    fn named_in(&self, file: &str, text: &str) -> Vec<(&'p Source, Way)> {
        let mut found = Vec::new();
        for token in FxHashSet::from_iter(tokens(text).filter(|it| it.contains(['.', '/']))) {
            if token.contains('*') {
                found.extend(self.fitting(file, token));
                continue;
            }
            // What follows the last dot is an extension, or the name of a handler.
            let written = tail(token);
            let mut named = Vec::from_iter(self.at(without_extension(written), written));
            if written.contains('/') || token.starts_with("./") {
                named.extend(self.at(written, token));
            } else {
                let dotted =
                    self.at_dotted(written).chain(self.at_dotted(without_extension(written)));
                named.extend(dotted);
            }
            found.extend(named.into_iter().map(|source| (source, Way::Name)));
        }
        found
    }

    fn namesakes(&self, module: &str) -> impl Iterator<Item = &'p Source> + use<'_, 'p> {
        self.by_name.get(path::file_name(module)).into_iter().flatten().copied()
    }

    /// The sources at a path without an extension. A bare name must be written as a file's or a handler's.
    fn at(&self, module: &str, written: &str) -> impl Iterator<Item = &'p Source> {
        let is_path =
            written.contains('/') || matches!(path::extension(written), "js" | "mjs" | "handler");
        self.namesakes(module).filter(move |source| {
            let is_exact = path::file_name(written) == path::file_name(&source.path);
            let modules = [without_extension(&source.path), module_path(&source.path)];
            (is_path || is_exact) && modules.iter().any(|own| agrees(own, module))
        })
    }

    fn at_dotted(&self, dotted: &str) -> impl Iterator<Item = &'p Source> + use<'_, 'p> {
        let module = dotted.replace('.', "/");
        self.namesakes(&module).filter(move |source| {
            source.ecosystem == Some(Ecosystem::Pypi)
                && module.contains('/')
                && agrees(module_path(&source.path), &module)
        })
    }

    /// The sources that a pattern in a file picks out. One that only tells an extension picks none.
    fn fitting(&self, file: &str, pattern: &str) -> Vec<(&'p Source, Way)> {
        let Some(glob) = glob(file, pattern) else { return Vec::new() };
        let scripts = self.all.iter().filter(|source| source.ecosystem == Some(Ecosystem::Npm));
        let fitting = scripts.filter(|source| glob.is_match(without_extension(&source.path)));
        fitting.map(|&source| (source, Way::Pattern)).collect()
    }
}

/// It matches paths without their extensions, since a pattern may be for what is built from them.
fn glob(file: &str, pattern: &str) -> Option<GlobMatcher> {
    let bare = &*EXTENSIONS.replace(pattern, "");
    let is_telling =
        |part: &str| part.contains(char::is_alphabetic) && !matches!(part, "src" | "app" | "lib");
    let whole = match path::join(path::folder(file), bare) {
        _ if is_listed(SCANNERS, path::file_name(file)) || !bare.contains('/') => return None,
        Some(beside) if bare.starts_with('.') && !path::folder(file).is_empty() => beside,
        _ if tail(bare).split('/').any(is_telling) => format!("**/{}", tail(bare)),
        _ => return None,
    };
    Some(GlobBuilder::new(&whole).literal_separator(true).build().ok()?.compile_matcher())
}
