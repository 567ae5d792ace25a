//! What one file says, in terms that are the same for every language.
//!
//! Facts depend on the text, and in a language with a preprocessor on its view of other files. They
//! depend on nothing else, so they are cached by the digests of the two.

mod conditions;
mod details;
mod flags;
mod kind;
mod values;

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

pub use conditions::{Activity, Condition, Preprocessed, Test};
pub use details::{
    Access, AccessMode, Argument, ArgumentKind, Decorator, Literal, LiteralKind, LookedUpAs,
    Lookup, LookupKind, Mention, Parameter, Site, Usage,
};
pub use flags::Flags;
pub use kind::Kind;
pub use values::{Shape, Store, Values};

use super::gaps::GapLines;
use super::strings::{Name, Strings, Text, shrink};

macro_rules! ids {
    ($($id:ident => $field:ident: $item:ty,)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl Index<$id> for Facts {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Facts {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

ids! {
    ScopeId => scopes: Scope,
    DefId => defs: Def,
    ExprId => exprs: Expr,
    ImportId => imports: Import,
    SymbolIndex => symbols: Symbol,
}

impl ScopeId {
    pub const FILE: Self = Self(0);
}

impl DefId {
    pub const FILE: Self = Self(0);
}

impl SymbolIndex {
    pub const FILE: Self = Self(0);
}

/// How much is known of a file's list of names for wildcard imports. The greatest one holds.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Listing {
    #[default]
    Absent,
    Whole,
    /// Some of it is computed.
    Partial,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub lines: u32,
    /// The grammar could not read all of the text.
    pub has_errors: bool,
    /// Some of the file's bytes are not UTF-8.
    pub has_invalid_bytes: bool,
    pub gaps: Vec<GapLines>,
    pub preprocessed: Preprocessed,
    pub names: Strings<Name>,
    pub texts: Strings<Text>,
    pub scopes: Vec<Scope>,
    pub defs: Vec<Def>,
    pub symbols: Vec<Symbol>,
    pub exprs: Vec<Expr>,
    /// How many of those, at the end, only make up implicit calls.
    pub implicit_exprs: u32,
    pub lists: Vec<ExprId>,
    pub imports: Vec<Import>,
    /// The names that the file offers to a wildcard import, if it lists them.
    pub listed: Vec<Name>,
    pub listing: Listing,
    pub sites: Vec<Site>,
    pub mentions: Vec<Mention>,
    /// In the order of their sites.
    pub arguments: Vec<Argument>,
    pub parameters: Vec<Parameter>,
    pub decorators: Vec<Decorator>,
    pub literals: Vec<Literal>,
    pub lookups: Vec<Lookup>,
    pub values: Values,
    /// In the order in which they start.
    pub initialisers: Vec<Initialiser>,
    /// Code that runs only when the file is run as a program.
    pub main_blocks: Vec<Span>,
    /// The bytes at which a name stands only to be exported or imported, in order.
    pub aliases: Vec<u32>,
    /// Where the results go of the calls that may have no other source for their type arguments.
    pub targets: std::collections::BTreeMap<ExprId, Context>,
}

impl Facts {
    /// The facts of all files are in memory at once.
    pub(super) fn shrink(&mut self) {
        self.names.shrink();
        self.texts.shrink();
        shrink(&mut self.scopes);
        shrink(&mut self.defs);
        shrink(&mut self.symbols);
        shrink(&mut self.exprs);
        shrink(&mut self.lists);
        shrink(&mut self.imports);
        shrink(&mut self.sites);
        shrink(&mut self.mentions);
        shrink(&mut self.arguments);
        shrink(&mut self.parameters);
        shrink(&mut self.literals);
    }

    /// Moves everything to the lines that `moved` gives, for a text that was cut out of a file.
    pub(super) fn renumber(&mut self, moved: impl Fn(u32) -> u32) {
        let mut lines: Vec<&mut u32> = Vec::new();
        for Symbol { line, start_line, end_line, .. } in &mut self.symbols {
            lines.extend([line, start_line, end_line]);
        }
        let sites = self.sites.iter_mut().chain(&mut self.values.nameless_calls);
        lines.extend(sites.flat_map(|it| [&mut it.line, &mut it.end_line]));
        lines.extend(self.decorators.iter_mut().flat_map(|it| [&mut it.line, &mut it.end_line]));
        lines.extend(self.gaps.iter_mut().flat_map(|it| [&mut it.start_line, &mut it.end_line]));
        lines.extend(self.imports.iter_mut().map(|it| &mut it.line));
        lines.extend(self.mentions.iter_mut().map(|it| &mut it.line));
        lines.extend(self.literals.iter_mut().map(|it| &mut it.line));
        lines.extend(self.lookups.iter_mut().map(|it| &mut it.line));
        for line in lines {
            *line = moved(*line);
        }
    }

    pub fn each_def(&self) -> impl Iterator<Item = (DefId, &Def)> {
        (0..).map(DefId).zip(&self.defs)
    }

    pub fn list(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }

    /// `scope` and the scopes around it, innermost first.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The start of a chain of members and calls, if only the surroundings tell its type.
    pub fn expectant(&self, expr: ExprId) -> Option<ExprId> {
        match self[expr].form {
            Form::Expected(_) => Some(expr),
            Form::Call { callee: inner, .. }
            | Form::Member { object: inner, .. }
            | Form::Keyword { value: inner, .. } => self.expectant(inner),
            _ => None,
        }
    }

    /// The innermost module that holds a scope.
    pub fn module_around(&self, scope: ScopeId) -> Option<DefId> {
        let mut defs = self.outward(scope).filter_map(|scope| self[scope].def);
        defs.find(|&def| self[def].kind == Kind::Module)
    }

    /// The nearest named definition around `scope`.
    pub fn enclosing_symbol(&self, scope: ScopeId) -> SymbolIndex {
        let mut defs = self.outward(scope).filter_map(|scope| self[scope].def);
        let symbol = defs.find_map(|def| self[def].symbol);
        symbol.unwrap_or(SymbolIndex::FILE)
    }

    /// The definition that the code at a byte belongs to: the variable that it initialises, or else
    /// the nearest one around it.
    pub fn owner(&self, scope: ScopeId, at: u32) -> SymbolIndex {
        let around = self.enclosing_symbol(scope);
        let started = self.initialisers.partition_point(|known| known.span.start <= at);
        let last = started.checked_sub(1).map(|position| &self.initialisers[position]);
        let mut outward = std::iter::successors(last, |inner| {
            inner.outer.map(|position| &self.initialisers[position as usize])
        });
        let own = outward.find(|known| at < known.span.end && known.around == around);
        own.map_or(around, |known| known.variable)
    }

    /// When the code at a byte runs, as seen from its owner.
    pub fn timing(&self, scope: ScopeId, at: u32) -> Timing {
        let defs = self.outward(scope).filter_map(|scope| self[scope].def);
        let mut nameless = defs.take_while(|&def| self[def].symbol.is_none());
        let is_top_level = || self.enclosing_symbol(scope) == SymbolIndex::FILE;
        if self.aliases.binary_search(&at).is_ok() {
            Timing::Alias
        } else if self.main_blocks.iter().any(|block| block.has(at)) && is_top_level() {
            Timing::Main
        } else if nameless.any(|def| self[def].kind == Kind::Lambda) {
            Timing::Lambda
        } else {
            Timing::Direct
        }
    }

    /// The expressions that stand before the dot of a member.
    pub fn member_objects(&self) -> impl Iterator<Item = ExprId> {
        let written = &self.exprs[..self.exprs.len() - self.implicit_exprs as usize];
        written.iter().filter_map(|expr| match expr.form {
            Form::Member { object, .. } => Some(object),
            _ => None,
        })
    }

    /// Whether the language makes this call, which the text does not spell out.
    pub fn is_implicit(&self, site: &Site) -> bool {
        matches!(self[site.call].form, Form::Call { style: CallStyle::Implicit, .. })
    }
}

/// A range of bytes in the parsed text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const EVERYWHERE: Self = Self::from(0);

    pub const fn from(start: u32) -> Self {
        Self { start, end: u32::MAX }
    }

    pub fn has(self, at: u32) -> bool {
        (self.start..self.end).contains(&at)
    }

    pub fn covers(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

/// A region in which names are declared.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The definition whose body this is. A plain block has none.
    pub def: Option<DefId>,
    pub parameters: Vec<DefId>,
    pub type_parameters: Vec<DefId>,
    pub bases: Vec<ExprId>,
    pub returns: Vec<ExprId>,
    /// For a lambda, where the types of its parameters can be learned.
    pub context: Option<Context>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Context {
    Argument { call: ExprId, position: u32 },
    Declared(ExprId),
}

/// Anything that gives a name a meaning, from a class to one assignment of a local variable.
#[derive(Debug, Serialize, Deserialize)]
pub struct Def {
    pub name: Name,
    pub kind: Kind,
    pub flags: Flags,
    /// Where the name is declared.
    pub scope: ScopeId,
    /// Where in that scope the name has this meaning.
    pub visible: Span,
    pub body: Option<ScopeId>,
    /// A variable's type, a function's result, an alias's target or a type parameter's bound.
    pub ty: Option<ExprId>,
    pub value: Option<ExprId>,
    /// The type that this belongs to, when it is written outside of that type.
    pub owner: Option<ExprId>,
    /// Locals, parameters and imports are no symbols.
    pub symbol: Option<SymbolIndex>,
}

/// What users see of a definition.
#[derive(Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub def: DefId,
    pub qualified: Text,
    /// How many earlier symbols of the file have the same qualified name.
    pub ordinal: u32,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub signature: Text,
    pub doc: Text,
    pub exported: bool,
    pub is_restricted: bool,
    pub is_test: bool,
}

/// An expression or a type, reduced to what decides its type.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Expr {
    pub form: Form,
    pub scope: ScopeId,
    /// The byte at which names in it are looked up.
    pub at: u32,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct List {
    pub start: u32,
    pub len: u32,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Form {
    Unknown,
    Null,
    /// Has the type that its surroundings expect, as `new()` and `out var x` do.
    Expected(Option<Context>),
    /// The outermost namespace.
    Root,
    Name(Name),
    /// A name in the language's own words, which only the prelude can define.
    Builtin(Name),
    /// `object.name`, or `object::name` if `is_path`, where the object is a type or a module.
    Member { object: ExprId, name: Name, is_path: bool },
    Call { callee: ExprId, arguments: List, style: CallStyle },
    Keyword { name: Name, value: ExprId },
    Spread,
    /// The receiver, or as a type the receiver's type.
    This,
    Super,
    Cast(ExprId),
    /// An instance of a prelude's class, whose type arguments are the types of `items`.
    Literal { class: Name, items: List },
    Either(List),
    Tuple(List),
    Item { tuple: ExprId, position: u32 },
    /// `object[position]`, which is `any` unless the object is a tuple.
    Indexed { object: ExprId, position: u32, any: ExprId },
    /// What a pattern takes out of `value` by matching it against `variant`.
    Payload { variant: ExprId, value: ExprId, position: u32 },
    /// What calling `method` on `object` gives, where the syntax implies that call.
    Via { object: ExprId, method: Name, optional: bool },
    Generic { base: ExprId, arguments: List },
    Signature { parameters: List, result: Option<ExprId> },
    /// As a type: the class itself, not an instance of it.
    ClassOf(ExprId),
    /// A type from a comment, where a name that nothing defines need not be a library's.
    Documented(ExprId),
    /// As a type: the type of this value.
    TypeOf(ExprId),
    /// A lambda, an object literal or a class written in place.
    Def(DefId),
    Import(ImportId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CallStyle {
    Plain,
    New,
    Macro,
    /// A tag in a template of Vue or Angular, or what XAML names.
    Tag,
    /// The language makes the call, as for an operator or a loop. Its callee is a `Member`.
    Implicit,
}

/// The name under which CommonJS's `module.exports = value` is exported.
pub const WHOLE_EXPORT: &str = "export=";

#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    pub kind: ImportKind,
    pub flags: Flags,
    pub scope: ScopeId,
    pub module: Name,
    /// The name taken from the module, if it is not the module itself that is bound.
    pub name: Option<Name>,
    /// The `b` of `import a as b`.
    pub alias: Option<Name>,
    /// The leading part of `module` that is bound, as `a` is by Python's `import a.b`.
    pub bound_prefix: Option<Name>,
    /// It is erasable, and its name stands only in types.
    pub is_used_as_type: bool,
    pub at: u32,
    pub line: u32,
}

impl Import {
    /// Its module and its name as users see them.
    pub fn shown<'f>(&self, facts: &'f Facts) -> (&'f str, Option<&'f str>) {
        let module = &facts.names[self.module];
        let name = self.name.map(|name| &facts.names[name]);
        match (self.kind, name) {
            (ImportKind::All, _) => (module, Some("*")),
            (_, Some(name)) if module.is_empty() || self.kind == ImportKind::Child => (name, None),
            _ => (module, name),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImportKind {
    Named,
    /// Brings in every name.
    All,
    /// Names a file and binds nothing.
    File,
    /// Declares that another file is a module inside this one.
    Child,
}

/// The text that gives a variable or a field its value.
#[derive(Debug, Serialize, Deserialize)]
pub struct Initialiser {
    pub span: Span,
    pub variable: SymbolIndex,
    /// The module or class in which it is declared.
    pub around: SymbolIndex,
    /// The position of the initialiser that holds this one.
    pub outer: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    Direct,
    /// Inside a function without a name.
    Lambda,
    /// Only when the file is run as a program.
    Main,
    /// Never: an export or a `require` only gives the name another.
    Alias,
}

impl Timing {
    const ALL: [Self; 4] = [Self::Direct, Self::Lambda, Self::Main, Self::Alias];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Lambda => "lambda",
            Self::Main => "main",
            Self::Alias => "alias",
        }
    }

    pub fn parse(text: &str) -> Self {
        Self::ALL.into_iter().find(|timing| timing.as_str() == text).unwrap_or(Self::Direct)
    }
}
