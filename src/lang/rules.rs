//! The switches in a language's `rules.toml`: where its scoping and typing differ from the others'.

use std::borrow::Cow;
use std::ops::Range;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::Runtime;
use super::disguise::{Disguise, Disguised};
use super::implicit::Implicit;
use super::library::Library;

/// Everything about a language that a tree-sitter query cannot say. A switch is for what several
/// languages share, and is off by default.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Which language's own hooks run.
    dialect: Option<Dialect>,
    /// Who sees a top-level name without importing it.
    pub linkage: Linkage,
    /// Which definitions count as exported.
    pub exports: Exports,
    /// What stands between the parts of an imported path.
    pub separator: String,
    /// The file is data: it gives an outline of bounded size.
    pub outline: bool,

    /// A method names the members of its class without a receiver.
    pub implicit_receiver: bool,
    /// Types and variables share their names, so a variable can stand for a type.
    pub types_are_values: bool,
    /// A variable does not hide a function of the same name.
    pub separate_functions: bool,
    /// Code in the namespace `a.b` sees the names of `a`.
    pub nested_namespaces: bool,
    /// What a module imports, others can import from it.
    pub imports_are_exported: bool,
    /// Assigning to a field of the receiver declares it.
    pub assignment_declares_fields: bool,

    /// In a string in double quotes, `$name` stands for a variable.
    pub names_in_strings: bool,
    /// A variable need not have a type, so value flow also follows instances, classes and modules.
    pub optional_types: bool,
    /// A function that is passed stands for an interface's one method, whatever that is called.
    pub functional_interfaces: bool,

    /// Functions of one name are told apart by their parameters.
    pub overloads: bool,
    /// A method that is inherited from a class goes before one from an interface.
    pub classes_first: bool,
    /// Any instance method can be overridden.
    pub virtual_methods: bool,

    /// A variable hides a function only if its value can be called, and a function hides no variable.
    pub names_by_use: bool,

    /// The prelude's class that wraps the first parameter of a function type, if its lambdas take
    /// that as `this`.
    pub receiver_class: Option<String>,
    /// The method that runs when an instance is called.
    pub call_method: Option<String>,
    /// Leads from a sequence that is taken apart to one of its items.
    pub unpack: Steps,
    /// The prelude's class for a tuple or for a variadic parameter.
    pub list_class: Option<String>,
    /// The prelude's class that wraps what an `async` function returns, and has `__await__`.
    pub promise_class: Option<String>,
    /// The method whose result is any member that a type does not declare.
    pub member_method: Option<String>,
    /// The prelude's class that every class extends.
    pub root_class: Option<String>,
    /// Library types that are never null and that no other type extends.
    pub primitives: FxHashSet<String>,
    /// Library types that all convert to one another, and that an enum converts to.
    pub numbers: FxHashSet<String>,
    /// For each library type, the types that accept it as an argument, the best fit first.
    pub widens: FxHashMap<String, Vec<String>>,

    /// The top-level modules whose names the prelude describes.
    pub standard_modules: FxHashSet<String>,
    /// Names that the language provides, besides those of the prelude.
    pub builtins: FxHashSet<String>,
    /// Any name that the project does not define comes from a library.
    pub ambient_names: bool,
    pub library: Library,

    pub implicit: Implicit,
    pub runtime: Runtime,

    /// The grammar's nodes that `analyze_structure` lists besides definitions.
    pub statements: FxHashMap<String, Statement>,
    /// The grammar's fields that lead from such a node to its name.
    pub naming_fields: Vec<String>,

    /// In a data file, the code that it embeds, and the reason that `gap` gives for it.
    embedded: Vec<(Pattern, Embedded)>,

    /// Before parsing, each group of these patterns is overwritten with spaces. A group with a name
    /// may hold code, and is a gap.
    blank: Vec<Pattern>,
    /// Before parsing, each pattern is replaced. A replacement keeps the number of lines.
    rewrite: Vec<(Pattern, String)>,
    /// After those, what the parser alone sees differently.
    disguise: Vec<Disguise>,
}

/// A language that has rules which no other shares. They are code, mostly in `resolve/lang/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Dialect {
    Angular,
    Astro,
    C,
    Cpp,
    CSharp,
    Fortran,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Php,
    Python,
    Ruby,
    Rust,
    Svelte,
    Swift,
    Vue,
}

impl Rules {
    pub fn is_angular(&self) -> bool {
        self.dialect == Some(Dialect::Angular)
    }

    pub fn is_astro(&self) -> bool {
        self.dialect == Some(Dialect::Astro)
    }

    pub fn is_cpp(&self) -> bool {
        self.dialect == Some(Dialect::Cpp)
    }

    pub fn is_csharp(&self) -> bool {
        self.dialect == Some(Dialect::CSharp)
    }

    pub fn is_fortran(&self) -> bool {
        self.dialect == Some(Dialect::Fortran)
    }

    pub fn is_go(&self) -> bool {
        self.dialect == Some(Dialect::Go)
    }

    pub fn is_java(&self) -> bool {
        self.dialect == Some(Dialect::Java)
    }

    pub fn is_kotlin(&self) -> bool {
        self.dialect == Some(Dialect::Kotlin)
    }

    pub fn is_php(&self) -> bool {
        self.dialect == Some(Dialect::Php)
    }

    pub fn is_python(&self) -> bool {
        self.dialect == Some(Dialect::Python)
    }

    pub fn is_ruby(&self) -> bool {
        self.dialect == Some(Dialect::Ruby)
    }

    pub fn is_rust(&self) -> bool {
        self.dialect == Some(Dialect::Rust)
    }

    pub fn is_swift(&self) -> bool {
        self.dialect == Some(Dialect::Swift)
    }

    pub fn is_svelte(&self) -> bool {
        self.dialect == Some(Dialect::Svelte)
    }

    pub fn is_vue(&self) -> bool {
        self.dialect == Some(Dialect::Vue)
    }

    pub fn is_c_or_cpp(&self) -> bool {
        matches!(self.dialect, Some(Dialect::C | Dialect::Cpp))
    }

    pub fn is_preprocessed(&self) -> bool {
        self.is_c_or_cpp() || self.is_fortran()
    }

    /// JavaScript takes types from JSDoc comments, which TypeScript passes over.
    pub fn has_jsdoc_types(&self) -> bool {
        self.dialect == Some(Dialect::JavaScript)
    }

    /// Whether letter case does not tell names apart.
    pub fn ignores_case(&self) -> bool {
        self.is_fortran()
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Linkage {
    /// Only the file itself.
    #[default]
    File,
    /// The files of the same folder.
    Folder,
    /// Every file, within the namespace that it declares.
    Global,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exports {
    /// Those that a query does not mark `private`.
    #[default]
    UnlessPrivate,
    /// Those that a query marks `exported`.
    Marked,
    /// The marked ones, and their members unless `private`.
    MarkedOrMember,
    Capitalized,
    UnlessUnderscore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    Import,
    Export,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Embedded {
    Script,
    Template,
}

/// Methods to call in turn, written `iter next unwrap?`. This is how loops, `await` and indexing
/// get their types from a prelude.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(from = "String")]
pub struct Steps(pub Vec<Step>);

#[derive(Debug, Clone)]
pub struct Step {
    pub method: String,
    /// A value without the method passes through unchanged.
    pub optional: bool,
}

impl From<String> for Steps {
    fn from(text: String) -> Self {
        let step = |word: &str| Step {
            method: word.trim_end_matches('?').to_owned(),
            optional: word.ends_with('?'),
        };
        Self(text.split_whitespace().map(step).collect())
    }
}

/// A source without what its grammar is known to misread.
pub struct Prepared<'a> {
    /// It has the lines of the source.
    pub text: Cow<'a, str>,
    /// The bytes of the source that are left out, though they may be code.
    pub unread: Vec<Range<usize>>,
}

impl Prepared<'_> {
    /// Keeps the length of the text.
    fn blank(&mut self, pattern: &Regex) {
        let mut groups = Vec::new();
        for found in pattern.captures_iter(&self.text) {
            for (group, name) in found.iter().zip(pattern.capture_names()).skip(1) {
                let Some(group) = group else { continue };
                groups.push(group.range());
                if name.is_some() {
                    self.unread.push(group.range());
                }
            }
        }
        for group in groups {
            let blanked = |byte| if byte == b'\n' { '\n' } else { ' ' };
            let spaces: String = self.text[group.clone()].bytes().map(blanked).collect();
            self.text.to_mut().replace_range(group, &spaces);
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Regex::new(&text).map(Self)
    }
}

impl Rules {
    /// Reads files of rules, of which the later override the earlier. Their disguises add up.
    pub(super) fn parse<'a>(
        layers: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, String> {
        let mut merged = toml::Table::new();
        let mut rules = Self::default();
        for (path, text) in layers {
            let explain = |error: toml::de::Error| format!("queries/{path}: {error}");
            merged.remove("disguise");
            merged.remove("library");
            merged.extend(text.parse::<toml::Table>().map_err(explain)?);
            let Self { disguise: earlier, library, .. } = rules;
            rules = merged.clone().try_into().map_err(explain)?;
            rules.disguise.splice(..0, earlier);
            rules.library.extend(library);
        }
        Ok(rules)
    }

    /// The bytes of the first group of each match of `embedded`.
    pub fn embedded<'a>(
        &'a self,
        source: &'a str,
    ) -> impl Iterator<Item = (Range<usize>, Embedded)> + 'a {
        self.embedded.iter().flat_map(move |(Pattern(pattern), kind)| {
            pattern.captures_iter(source).filter_map(|found| Some((found.get(1)?.range(), *kind)))
        })
    }

    /// What to parse in place of `source`.
    pub fn prepare<'a>(&self, source: &'a str) -> Prepared<'a> {
        let mut prepared = Prepared { text: source.into(), unread: Vec::new() };
        // The second byte of a Shift-JIS character can be a backslash, which escapes nothing.
        if source.contains("\u{fffd}\\") {
            prepared.text = source.replace("\u{fffd}\\", "\u{fffd} ").into();
        }
        for Pattern(pattern) in &self.blank {
            prepared.blank(pattern);
        }
        for (Pattern(pattern), replacement) in &self.rewrite {
            if let Cow::Owned(changed) = pattern.replace_all(&prepared.text, replacement) {
                prepared.text = changed.into();
            }
        }
        prepared
    }

    /// What the parser is shown of the `ranges` of `text`, or of all of it if there are none.
    pub fn disguised<'a>(&self, text: &'a str, ranges: &[tree_sitter::Range]) -> Disguised<'a> {
        Disguised::new(&self.disguise, text, ranges)
    }
}
