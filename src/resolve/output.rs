//! What resolving one file gives: its edges, each with how sure it is.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::db::{FileId, In};
use super::flow::code::{Code, Member, Places};
use super::wiring::Wiring;
use crate::extract::facts::{ImportId, Site, SymbolIndex, Timing, Usage};
use crate::extract::{Name, Text};

pub type SymbolRef = In<SymbolIndex>;

/// For each name that has been resolved, by the byte at which it stands.
pub type Targets = FxHashMap<u32, SymbolRef>;

#[derive(Debug, Default)]
pub struct Edges {
    /// The symbols that stand, each with its parent. A prototype gives way to its definition.
    pub symbols: Vec<(SymbolIndex, Option<SymbolRef>)>,
    pub callees: Vec<Callee>,
    pub implicit_calls: Vec<ImplicitCall>,
    pub references: Vec<Reference>,
    pub imports: Vec<ResolvedImport>,
    /// A type and its direct base.
    pub extends: Vec<(SymbolRef, SymbolRef)>,
    /// A method and the nearest that it overrides.
    pub overrides: Vec<(SymbolRef, SymbolRef)>,
    /// A method and one that may run in its place.
    pub dispatches: Vec<(SymbolRef, SymbolRef)>,
    /// A class and one of its constructors.
    pub constructs: Vec<(SymbolRef, SymbolRef)>,
    /// A class and the name of a base that is not the project's.
    pub extends_external: Vec<(SymbolRef, String)>,
    /// A member and the name of the library's trait that its block implements.
    pub overrides_external: Vec<(SymbolRef, String)>,
    /// A class, and a method of it that its installed bases do not call.
    pub not_called_back: Vec<(SymbolRef, SymbolRef)>,
    /// A definition that is written as a value, and the one that holds it.
    pub inline: Vec<(SymbolRef, SymbolRef)>,
    pub exports: Vec<Export>,
    pub lookups: Vec<ResolvedLookup>,
    /// By site, the variable, class or module that its receiver names.
    pub receivers: Vec<Option<SymbolRef>>,
    /// These three follow the lists of the file's facts.
    pub arguments: Vec<ResolvedArgument>,
    pub decorators: Vec<ResolvedDecorator>,
    pub literals: Vec<Origin>,
    /// The variables and fields that hold a string.
    pub constants: Vec<(SymbolIndex, ConstantString)>,
    pub wiring: Wiring,
    pub flow: Flow,
}

/// How values move within a file.
#[derive(Debug, Default)]
pub struct Flow {
    /// It lacks the ids of its entities.
    pub code: Code,
    pub entities: Vec<EntityRef>,
    pub members: Vec<Member<EntityRef>>,
    pub places: Places,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum EntityRef {
    Symbol(SymbolRef),
    /// A definition without a symbol, by its identity.
    Nameless(In<u64>),
}

/// A string, of which some parts may be unknown.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ConstantString {
    /// Each unknown part stands here as its name in braces.
    pub text: String,
    /// The same with a `*` for each, if there is any.
    pub pattern: Option<String>,
    /// Some part is only a default or a first value, which may be replaced.
    pub is_default: bool,
}

impl ConstantString {
    pub fn is_whole(&self) -> bool {
        self.pattern.is_none()
    }

    /// The text with `{?name}` for each unknown part, which tells it from braces that are written.
    pub fn template(&self) -> Cow<'_, str> {
        let Some(pattern) = &self.pattern else { return Cow::Borrowed(&self.text) };
        let mut template = String::new();
        let mut text = self.text.chars();
        for sign in pattern.chars() {
            match text.next() {
                Some('{') if sign == '*' => {
                    template.push_str("{?");
                    template.extend(text.by_ref().take_while(|&next| next != '}'));
                    template.push('}');
                }
                _ => template.push(sign),
            }
        }
        Cow::Owned(template)
    }
}

impl Edges {
    /// Says that `method` may run in place of `base`, and with `is_nearest` that it overrides it.
    pub(super) fn add_override(&mut self, method: SymbolRef, base: SymbolRef, is_nearest: bool) {
        if is_nearest {
            self.overrides.push((method, base));
        }
        self.dispatches.push((base, method));
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// Found by the rules of scope and import.
    Exact,
    /// Found through the type of a receiver.
    Inferred,
    /// Only the name fits.
    Guess,
    External,
    Unresolved,
}

impl Certainty {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Inferred => "inferred",
            Self::Guess => "guess",
            Self::External => "external",
            Self::Unresolved => "unresolved",
        }
    }

    pub fn is_stated(self) -> bool {
        matches!(self, Self::Exact | Self::Inferred)
    }
}

/// The definition that some code belongs to, and when that code runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub symbol: SymbolRef,
    pub timing: Timing,
}

/// One answer to what a site calls. A site has at least one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Callee {
    /// The position in the file's sites.
    pub site: usize,
    pub origin: Origin,
    pub symbol: Option<SymbolRef>,
    pub certainty: Certainty,
    pub is_dynamic: bool,
    /// The library's name for it.
    pub external: Option<String>,
}

/// A call of the project's code that the text does not spell out.
#[derive(Debug, Clone)]
pub struct ImplicitCall {
    pub place: Place,
    pub origin: Origin,
    pub symbol: SymbolRef,
    pub name: String,
    pub certainty: Certainty,
    pub is_dynamic: bool,
}

/// Where an implicit call stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// The position in the file's sites. A mention has none, nor does it share a site's arguments.
    pub site: Option<usize>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub receiver: Text,
    pub text: Text,
}

impl Place {
    pub(super) fn of(position: usize, site: &Site) -> Self {
        let Site { line, column, end_line, receiver, text, .. } = *site;
        Self { site: Some(position), line, column, end_line, receiver, text }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Reference {
    pub origin: Origin,
    pub target: Option<SymbolRef>,
    pub line: u32,
    pub name: Name,
    pub receiver: Text,
    pub receiver_target: Option<SymbolRef>,
    pub certainty: Certainty,
    pub usage: Usage,
}

#[derive(Debug, Clone)]
pub struct ResolvedArgument {
    /// The symbol that it names.
    pub target: Option<SymbolRef>,
    /// The project's class that a library is handed, or is handed an instance of.
    pub class: Option<SymbolRef>,
    pub value: Option<ConstantString>,
}

#[derive(Debug, Clone, Copy)]
pub struct ResolvedDecorator {
    pub target: Option<SymbolRef>,
    /// The position of its call among the file's sites.
    pub site: Option<usize>,
    pub registers: bool,
}

/// A name that a statement offers to other files.
#[derive(Debug, Clone, Copy)]
pub struct Export {
    /// There is none if a whole module's names are passed on.
    pub name: Option<Name>,
    pub symbol: SymbolRef,
}

/// A lookup by a computed name, and the class or module in which it looks.
#[derive(Debug, Clone, Copy)]
pub struct ResolvedLookup {
    /// The position in the file's lookups.
    pub position: usize,
    pub origin: Origin,
    pub holder: Option<SymbolRef>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// As the file that imports is loaded.
    Load,
    Deferred,
    /// Never, since only types are taken.
    TypeOnly,
}

impl When {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Deferred => "deferred",
            Self::TypeOnly => "type_only",
        }
    }
}

/// An import and one file that it leads to. An import has at least one of these.
#[derive(Debug, Clone, Copy)]
pub struct ResolvedImport {
    pub id: ImportId,
    /// There is none outside the project.
    pub file: Option<FileId>,
    pub when: When,
    pub origin: Origin,
}
