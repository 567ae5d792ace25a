//! The closed set of captures and settings that queries may use, and a query compiled against it.

use regex::Regex;

use super::facts::{AccessMode, Flags, ImportKind, Kind, LiteralKind, LookupKind, Usage};
use super::pattern::Property;
use crate::lang::{Language, Steps};

#[derive(Debug, Clone, Copy)]
pub enum Capture {
    /// Says what a node is.
    Role(Role),
    /// Names a part of the nodes that the same match gives a role.
    Part(Part),
    /// Each named child of the node is such a part.
    Parts(Part),
    /// The node's last named child is the `@value`. An anchor would take the body of a heredoc for it.
    Tail,
    /// A `@name` after one character that is no part of it.
    Symbol,
    /// The node's text is parsed again, as code.
    Inject,
    /// Starts with `_`, and only serves a predicate.
    Helper,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Def(Kind),
    /// Adds to a definition that another pattern finds.
    Amend,
    Scope,
    /// One way through the statement that it is `@within`.
    Branch,
    ImportGroup,
    Import(ImportKind),
    Export,
    /// Declares that a name belongs to an outer scope.
    Outer,
    Return,
    Assign,
    Expr(Syntax),
    Comment,
    Decorator,
    Ignore,
    /// What the expression on the same range names is used in this way.
    Use(Usage),
    Text(LiteralKind),
    Flow(Flow),
    Lookup(LookupKind),
    /// Runs only when the file is run as a program.
    Main,
    /// The language calls methods of the `@object` here.
    Implicit,
    /// The holes of the string at `@value` convert the `@argument`s.
    Format(Holes),
    /// Which accessors the name on the same range runs, if any.
    Access(Option<AccessMode>),
}

/// How a format string writes its holes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holes {
    Braces,
    Percent,
}

impl Role {
    /// Roles of one layer on one range describe one thing. Lower layers enclose higher ones.
    pub fn layer(self) -> u8 {
        match self {
            Self::Branch => 0,
            Self::ImportGroup => 1,
            Self::Scope => 2,
            Self::Def(Kind::Parameter) => 3,
            Self::Def(_) | Self::Amend => 4,
            Self::Import(_) => 5,
            Self::Export => 6,
            Self::Outer => 7,
            Self::Return => 8,
            Self::Assign => 9,
            Self::Comment | Self::Decorator => 10,
            Self::Ignore => 11,
            Self::Use(_) => 12,
            Self::Expr(_) => 13,
            Self::Flow(Flow::Store | Flow::Yield | Flow::Result | Flow::Block) => 21,
            Self::Flow(_) => 20,
            Self::Text(_) => 14,
            Self::Lookup(_) | Self::Main => 15,
            Self::Implicit | Self::Format(_) => 30,
            Self::Access(_) => 31,
        }
    }
}

/// What a value is made of, or how it moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Items,
    Repeat,
    Entry,
    Key,
    Slice,
    Join,
    Template,
    Format,
    Spread,
    Same,
    Store,
    Yield,
    Result,
    Block,
}

/// The shapes of expressions, types and patterns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Name,
    Member,
    Path,
    Call,
    New,
    Keyword,
    Spread,
    Same,
    Cast,
    Literal,
    Null,
    This,
    Super,
    Either,
    Tuple,
    Generic,
    Signature,
    ClassOf,
    TypeOf,
    Lambda,
    Object,
    Class,
    Import,
    Unknown,
    Expected,
    Root,
    Fields,
    Field,
    Variant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Name,
    Pattern,
    Type,
    Value,
    Object,
    Callee,
    Argument,
    TypeArgument,
    Base,
    Owner,
    Body,
    Extent,
    Within,
    Doc,
    Module,
    Alias,
}

impl Capture {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name.split_once('.').unwrap_or((name, "")) {
            _ if name.starts_with('_') => Self::Helper,
            ("inject", "") => Self::Inject,
            ("symbol", "") => Self::Symbol,
            ("tail", "") => Self::Tail,
            ("arguments", "") => Self::Parts(Part::Argument),
            ("type_arguments", "") => Self::Parts(Part::TypeArgument),
            ("bases", "") => Self::Parts(Part::Base),
            (head, tail) => match role(head, tail) {
                Some(role) => Self::Role(role),
                None => Self::Part(part(name)?),
            },
        })
    }
}

fn role(head: &str, tail: &str) -> Option<Role> {
    Some(match (head, tail) {
        ("def", "") => Role::Amend,
        ("def", _) => Role::Def(kind(tail)?),
        ("expr", _) => Role::Expr(syntax(tail)?),
        ("pattern", "fields") => Role::Expr(Syntax::Fields),
        ("pattern", "field") => Role::Expr(Syntax::Field),
        ("pattern", "variant") => Role::Expr(Syntax::Variant),
        ("import", "") => Role::Import(ImportKind::Named),
        ("import", "all") => Role::Import(ImportKind::All),
        ("import", "file") => Role::Import(ImportKind::File),
        ("import", "child") => Role::Import(ImportKind::Child),
        ("import", "group") => Role::ImportGroup,
        ("flow", _) => Role::Flow(flow(tail)?),
        ("branch", "") => Role::Branch,
        ("scope", "") => Role::Scope,
        ("export", "") => Role::Export,
        ("outer", "") => Role::Outer,
        ("return", "") => Role::Return,
        ("assign", "") => Role::Assign,
        ("comment", "") => Role::Comment,
        ("decorator", "") => Role::Decorator,
        ("use", "read") => Role::Use(Usage::Read),
        ("use", "raise") => Role::Use(Usage::Raise),
        ("use", "catch") => Role::Use(Usage::Catch),
        ("use", "pattern") => Role::Use(Usage::Pattern),
        ("text", "string") => Role::Text(LiteralKind::String),
        ("text", "tokens") => Role::Text(LiteralKind::Tokens),
        ("lookup", "member") => Role::Lookup(LookupKind::Member),
        ("lookup", "module") => Role::Lookup(LookupKind::Module),
        ("lookup", "subclass") => Role::Lookup(LookupKind::Subclass),
        ("main", "") => Role::Main,
        ("ignore", "") => Role::Ignore,
        ("implicit", "") => Role::Implicit,
        ("format", "braces") => Role::Format(Holes::Braces),
        ("format", "percent") => Role::Format(Holes::Percent),
        ("access", "update") => Role::Access(Some(AccessMode::Update)),
        ("access", "delete") => Role::Access(Some(AccessMode::Delete)),
        ("access", "call") => Role::Access(Some(AccessMode::Call)),
        ("access", "none") => Role::Access(None),
        _ => return None,
    })
}

fn flow(name: &str) -> Option<Flow> {
    Some(match name {
        "items" => Flow::Items,
        "repeat" => Flow::Repeat,
        "entry" => Flow::Entry,
        "key" => Flow::Key,
        "slice" => Flow::Slice,
        "join" => Flow::Join,
        "template" => Flow::Template,
        "format" => Flow::Format,
        "spread" => Flow::Spread,
        "same" => Flow::Same,
        "store" => Flow::Store,
        "yield" => Flow::Yield,
        "result" => Flow::Result,
        "block" => Flow::Block,
        _ => return None,
    })
}

fn kind(name: &str) -> Option<Kind> {
    Some(match name {
        "module" => Kind::Module,
        "namespace" => Kind::Namespace,
        "class" => Kind::Class,
        "interface" => Kind::Interface,
        "enum" => Kind::Enum,
        "variant" => Kind::Variant,
        "type" => Kind::Alias,
        "extension" => Kind::Extension,
        "function" => Kind::Function,
        "method" => Kind::Method,
        "constructor" => Kind::Constructor,
        "macro" => Kind::Macro,
        "field" => Kind::Field,
        "variable" => Kind::Variable,
        "constant" => Kind::Constant,
        "parameter" => Kind::Parameter,
        "type_parameter" => Kind::TypeParameter,
        "section" => Kind::Section,
        "key" => Kind::Key,
        _ => return None,
    })
}

fn syntax(name: &str) -> Option<Syntax> {
    Some(match name {
        "name" => Syntax::Name,
        "member" => Syntax::Member,
        "path" => Syntax::Path,
        "call" => Syntax::Call,
        "new" => Syntax::New,
        "keyword" => Syntax::Keyword,
        "spread" => Syntax::Spread,
        "same" => Syntax::Same,
        "cast" => Syntax::Cast,
        "literal" => Syntax::Literal,
        "null" => Syntax::Null,
        "this" => Syntax::This,
        "super" => Syntax::Super,
        "either" => Syntax::Either,
        "tuple" => Syntax::Tuple,
        "generic" => Syntax::Generic,
        "signature" => Syntax::Signature,
        "class_of" => Syntax::ClassOf,
        "type_of" => Syntax::TypeOf,
        "lambda" => Syntax::Lambda,
        "object" => Syntax::Object,
        "class" => Syntax::Class,
        "import" => Syntax::Import,
        "unknown" => Syntax::Unknown,
        "expected" => Syntax::Expected,
        "root" => Syntax::Root,
        _ => return None,
    })
}

fn part(name: &str) -> Option<Part> {
    Some(match name {
        "name" => Part::Name,
        "pattern" => Part::Pattern,
        "type" => Part::Type,
        "value" => Part::Value,
        "object" => Part::Object,
        "callee" => Part::Callee,
        "argument" => Part::Argument,
        "type_argument" => Part::TypeArgument,
        "base" => Part::Base,
        "owner" => Part::Owner,
        "body" => Part::Body,
        "extent" => Part::Extent,
        "within" => Part::Within,
        "doc" => Part::Doc,
        "module" => Part::Module,
        "alias" => Part::Alias,
        _ => return None,
    })
}

bitflags::bitflags! {
    /// The flags that say how a mark is read. Unlike [`Flags`], they do not reach the facts.
    #[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
    pub struct Hints: u32 {
        const SILENT = 1 << 0;
        const ADDS = 1 << 24;
        const MACRO = 1 << 1;
        const CONSTANT = 1 << 2;
        const MAY_CALL = 1 << 3;
        const ON_THIS = 1 << 4;
        const THIS_FILE = 1 << 5;
        const FROM_ROOT = 1 << 6;
        const NEEDS_HOLDER = 1 << 7;
        const GAP = 1 << 8;
        const FILE_DOC = 1 << 9;
        const TRAILING_DOC = 1 << 10;
        const OTHERWISE = 1 << 11;
        const EXITS = 1 << 12;
        const REST_OF_FILE = 1 << 13;
        const INTERNAL = 1 << 14;
        const PROTECTED = 1 << 27;
        const LISTED = 1 << 15;
        const BINDINGS = 1 << 16;
        const REMARK = 1 << 17;
        const CALLABLE = 1 << 18;
        /// No query sets this: the name may be in kebab case, and stands for that in camel case.
        const KEBAB = 1 << 29;
        /// No query sets this: the call is a tag. One of Vue goes by its name in Pascal case.
        const TAG = 1 << 30;
    }
}

/// What a pattern says with `#set!`.
#[derive(Debug, Default)]
pub struct Settings {
    pub flags: Flags,
    pub hints: Hints,
    /// Stands in for a `@name` that the text does not have.
    pub name: Option<String>,
    /// Stands in for a `@type`: a class of the prelude.
    pub class: Option<String>,
    pub via: Option<Steps>,
    /// The methods that an `@implicit` calls on its object.
    pub calls: Vec<String>,
    /// Those that it calls on the result of the first.
    pub then: Vec<String>,
    /// Its first group finds, in an import's module, the name that it binds.
    pub binds: Option<Regex>,
    /// The language of an `@inject`, if not the file's own.
    pub language: Option<&'static Language>,
}

impl Settings {
    pub fn parse(properties: &[Property]) -> Result<Self, String> {
        let mut settings = Self::default();
        for Property { key, value } in properties {
            let unknown = || format!("`#set! {key}` is not a setting that takes this value");
            match (&**key, value.as_deref()) {
                ("name", Some(name)) => settings.name = Some(name.to_owned()),
                ("type", Some(class)) => settings.class = Some(class.to_owned()),
                ("via", Some(steps)) => settings.via = Some(steps.to_owned().into()),
                ("calls", Some(names)) => settings.calls = listed(names),
                ("then", Some(names)) => settings.then = listed(names),
                ("binds", Some(regex)) => {
                    settings.binds = Some(Regex::new(regex).map_err(|e| e.to_string())?);
                }
                ("language", Some(id)) => {
                    settings.language = Some(Language::by_id(id).ok_or_else(unknown)?);
                }
                (flag, None) => {
                    let name = flag.to_uppercase();
                    match Hints::from_name(&name) {
                        Some(hint) => settings.hints |= hint,
                        None => settings.flags |= Flags::from_name(&name).ok_or_else(unknown)?,
                    }
                }
                _ => return Err(unknown()),
            }
        }
        Ok(settings)
    }
}

fn listed(names: &str) -> Vec<String> {
    names.split(", ").map(str::to_owned).collect()
}
