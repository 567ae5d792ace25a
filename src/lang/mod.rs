//! The languages: for each a grammar, its file extensions and its folders under `queries/`.

pub mod component;
mod data;
mod detect;
mod disguise;
mod grammar;
mod implicit;
mod library;
pub mod modules;
mod packages;
mod rules;
mod runtime;
mod table;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

pub use data::{digest, has_own_queries};
pub use detect::{Detector, FileKind, is_minified};
pub use library::Effects;
pub use rules::{Embedded, Exports, Linkage, Prepared, Rules, Statement, Steps};
pub use runtime::{Runtime, fits, is_listed};

use crate::error::{Error, Result};
use crate::source::path;
use table::LANGUAGES;

/// Languages of one family can call each other. Names never match across families.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    Bash,
    C,
    CSharp,
    Data,
    Fortran,
    Go,
    JavaScript,
    Jvm,
    Php,
    Python,
    Ruby,
    Rust,
    Swift,
}

impl Family {
    pub fn title(self) -> String {
        match self {
            Self::CSharp => "C#".to_owned(),
            Self::Jvm => "Java and Kotlin".to_owned(),
            Self::Php => "PHP".to_owned(),
            other => format!("{other:?}"),
        }
    }
}

/// One way of reading a file.
#[derive(Debug)]
pub struct Language {
    /// The value of the `language` column.
    pub name: &'static str,
    /// Its name as ctags writes it.
    title: &'static str,
    pub family: Family,
    /// This list and the next two are of words with spaces between them.
    extensions: &'static str,
    /// The names of its files that have no extension.
    file_names: &'static str,
    /// The programs that a `#!` line may name, without their versions.
    interpreters: &'static str,
    /// Folders under `queries/`, the most general first. The last one names this entry.
    folders: &'static [&'static str],
    original_grammar: fn() -> tree_sitter::Language,
    grammar: OnceLock<tree_sitter::Language>,
    rules: OnceLock<Result<Rules, String>>,
}

/// The folder under `queries/` that comes before those of every language.
const COMMON_FOLDER: &str = "common";

impl Language {
    pub fn all() -> &'static [Language] {
        &LANGUAGES
    }

    /// The language of a file, by its extension in any letter case.
    pub fn of(path: &str) -> Option<&'static Language> {
        static BY_EXTENSION: LazyLock<FxHashMap<&str, &Language>> = LazyLock::new(|| {
            let own = |language: &'static Language| {
                language.extensions.split_whitespace().map(move |end| (end, language))
            };
            LANGUAGES.iter().flat_map(own).collect()
        });
        BY_EXTENSION.get(&*path::extension(path).to_ascii_lowercase()).copied()
    }

    /// By a name that is usual for it, or by an extension, in any letter case.
    pub fn named(name: &str) -> Option<&'static Language> {
        if let Some(exact) = LANGUAGES.iter().find(|language| language.name == name) {
            return Some(exact);
        }
        let name = name
            .trim()
            .to_lowercase()
            .replace("c++", "cpp")
            .replace("c#", "csharp")
            .replace('_', "");
        LANGUAGES
            .iter()
            .find(|language| language.name == name)
            .or_else(|| Self::of(&format!(".{name}")))
    }

    /// Its name as ctags writes it.
    pub fn title(&self) -> String {
        self.title.to_owned()
    }

    fn has_file_name(&self, name: &str) -> bool {
        self.file_names.split_whitespace().any(|known| known == name)
    }

    fn has_interpreter(&self, program: &str) -> bool {
        self.interpreters.split_whitespace().any(|known| known == program)
    }

    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        let namesakes = LANGUAGES.iter().filter(|other| other.name == self.name);
        namesakes.flat_map(|language| language.extensions.split_whitespace())
    }

    pub fn is_code(&self) -> bool {
        self.family != Family::Data
    }

    pub fn by_id(id: &str) -> Option<&'static Language> {
        LANGUAGES.iter().find(|language| language.id() == id)
    }

    /// Unlike the name, this tells the two forms of Fortran apart.
    pub fn id(&self) -> &'static str {
        self.folders[self.folders.len() - 1]
    }

    /// The position in [`Language::all`].
    pub fn index(&self) -> usize {
        let others = LANGUAGES.iter();
        others.take_while(|l| !std::ptr::eq(*l, self)).count()
    }

    /// Its comments are anonymous nodes.
    pub fn grammar(&self) -> tree_sitter::Language {
        self.grammar
            .get_or_init(|| grammar::with_anonymous_comments((self.original_grammar)()))
            .clone()
    }

    /// The path and text of each tree-sitter query, in the order in which they override each other.
    pub fn queries(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.files().filter(|(path, _)| path.ends_with(".scm"))
    }

    /// The declarations that describe the standard library, with the language they are written in.
    pub fn preludes(&self) -> impl Iterator<Item = (&'static Language, &'static str)> {
        let preludes = self.files().filter(|(path, _)| path::stem(path) == "prelude");
        preludes.filter_map(|(path, text)| Some((Self::of(path)?, text)))
    }

    pub fn rules(&self) -> Result<&Rules> {
        let layers = self.files().filter(|(path, _)| path.ends_with("rules.toml"));
        let rules = self.rules.get_or_init(|| Rules::parse(layers));
        rules.as_ref().map_err(|why| Error::Language(why.clone()))
    }

    fn files(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        [COMMON_FOLDER].iter().chain(self.folders).flat_map(|folder| data::folder(folder))
    }
}

/// Whether a file is code by its name alone.
pub fn is_code(file: &str) -> bool {
    Language::of(file).is_some_and(Language::is_code)
}
