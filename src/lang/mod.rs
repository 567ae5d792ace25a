//! The languages: for each a grammar, its file extensions and its folders under `queries/`.

mod data;
mod detect;
mod disguise;
pub mod modules;
mod rules;
mod runtime;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

pub use data::{digest, has_own_queries};
pub use detect::{Detector, FileKind, is_minified};
pub use rules::{Embedded, Exports, Linkage, Prepared, Rules, Statement, Steps};
pub use runtime::{Runtime, fits};

use crate::error::{Error, Result};
use crate::source::path;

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
    pub family: Family,
    extensions: &'static str,
    /// Folders under `queries/`, the most general first. The last one names this entry.
    folders: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    rules: OnceLock<Result<Rules, String>>,
}

macro_rules! languages {
    ($($name:literal, $family:ident, $extensions:literal, $folders:expr, $grammar:expr;)*) => {
        static LANGUAGES: [Language; [$($name),*].len()] = [$(Language {
            name: $name,
            family: Family::$family,
            extensions: $extensions,
            folders: &$folders,
            grammar: || $grammar.into(),
            rules: OnceLock::new(),
        }),*];
    };
}

languages! {
    "python", Python, "py pyi pyw", ["python"], tree_sitter_python::LANGUAGE;
    "rust", Rust, "rs", ["rust"], tree_sitter_rust::LANGUAGE;
    "javascript", JavaScript, "js mjs cjs jsx", ["ecmascript", "jsx", "javascript"],
        tree_sitter_javascript::LANGUAGE;
    "typescript", JavaScript, "ts mts cts", ["ecmascript", "typescript"],
        tree_sitter_typescript::LANGUAGE_TYPESCRIPT;
    "tsx", JavaScript, "tsx", ["ecmascript", "typescript", "jsx", "tsx"],
        tree_sitter_typescript::LANGUAGE_TSX;
    "astro", JavaScript, "astro", ["astro"], tree_sitter_astro_next::LANGUAGE;
    "go", Go, "go", ["go"], tree_sitter_go::LANGUAGE;
    "java", Jvm, "java", ["java"], tree_sitter_java::LANGUAGE;
    "kotlin", Jvm, "kt kts", ["kotlin"], tree_sitter_kotlin_ng::LANGUAGE;
    "csharp", CSharp, "cs", ["csharp"], tree_sitter_c_sharp::LANGUAGE;
    "c", C, "c", ["c"], tree_sitter_c::LANGUAGE;
    "cpp", C, "cc cpp cxx c++ h hh hpp hxx h++ inl ipp tcc tpp cppm ixx cu cuh ino", ["c", "cpp"],
        tree_sitter_cpp::LANGUAGE;
    "fortran", Fortran, "f90 f95 f03 f08", ["fortran"], tree_sitter_fortran::LANGUAGE;
    "fortran", Fortran, "f f77 for ftn", ["fortran", "fortran-fixed"],
        tree_sitter_fortran::LANGUAGE;
    "ruby", Ruby, "rb rake gemspec ru", ["ruby"], tree_sitter_ruby::LANGUAGE;
    "php", Php, "php phtml", ["php"], tree_sitter_php::LANGUAGE_PHP;
    "swift", Swift, "swift", ["swift"], tree_sitter_swift::LANGUAGE;
    "bash", Bash, "sh bash", ["bash"], tree_sitter_bash::LANGUAGE;
    "css", Data, "css", ["css"], tree_sitter_css::LANGUAGE;
    "html", Data, "html htm", ["html"], tree_sitter_html::LANGUAGE;
    "json", Data, "json", ["json"], tree_sitter_json::LANGUAGE;
    "markdown", Data, "md mdx", ["markdown"], tree_sitter_md::LANGUAGE;
    "toml", Data, "toml", ["toml"], tree_sitter_toml_ng::LANGUAGE;
    "yaml", Data, "yaml yml", ["yaml"], tree_sitter_yaml::LANGUAGE;
}

impl Language {
    pub fn all() -> &'static [Language] {
        &LANGUAGES
    }

    /// The language of a file, by its extension in any letter case.
    pub fn of(path: &str) -> Option<&'static Language> {
        static BY_EXTENSION: LazyLock<FxHashMap<&str, &Language>> = LazyLock::new(|| {
            let own = |language: &'static Language| {
                language.extensions.split(' ').map(move |end| (end, language))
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
        match self.name {
            "cpp" => "C++".to_owned(),
            "csharp" => "C#".to_owned(),
            "javascript" => "JavaScript".to_owned(),
            "typescript" | "tsx" => "TypeScript".to_owned(),
            name @ ("css" | "html" | "json" | "php" | "toml") => name.to_uppercase(),
            name => name[..1].to_uppercase() + &name[1..],
        }
    }

    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        let namesakes = LANGUAGES.iter().filter(|other| other.name == self.name);
        namesakes.flat_map(|language| language.extensions.split(' '))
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

    pub fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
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
        self.folders.iter().flat_map(|folder| data::folder(folder))
    }
}
