//! Finds the code in a single-file component of Vue or Svelte, in a template of Angular, and in XAML.
//!
//! A scanner of the markup only says where each piece of code lies and what it is for.
//! `marks` parses the pieces, and `symbol` defines the component itself.

mod angular;
mod markup;
mod pipes;
mod svelte;
mod symbol;
mod vue;
mod xaml;

pub use angular::scan as scan_angular;
pub use pipes::as_typescript;
pub use xaml::{OWN_CLASS, scan as scan_xaml};

use super::Failure;
use super::facts::Span;
use crate::lang::Rules;

/// What a component's file consists of.
#[derive(Default)]
pub struct Component {
    pub scripts: Vec<Script>,
    pub pieces: Vec<Piece>,
    /// The block of Vue's template, which sees the members of the component.
    pub template: Option<Span>,
    /// The markup and the scripts that run for each instance, and not when the file is loaded.
    instance: Vec<Span>,
}

pub struct Script {
    pub span: Span,
    is_instance: bool,
}

/// A part of the markup that is code, or that bears on code.
pub enum Piece {
    Expression(Span),
    /// An expression, or several statements.
    Statements(Span),
    /// A name that is read. It may be in kebab case.
    Name(Span),
    /// A handler, an action or a tag that names what it calls. `whole` is more than `callee`.
    Call {
        callee: Span,
        whole: Span,
    },
    /// A tag of Vue, or a tag, a directive or a pipe of Angular. No scope has its name.
    Tag {
        name: Span,
        whole: Span,
    },
    /// What would follow a `const`.
    Constant(Span),
    /// Variables of the scope around them, written as parameters are.
    Variables {
        patterns: Span,
        visible_from: u32,
        origin: Option<Origin>,
    },
    TypeParameters(Span),
    Snippet {
        name: Span,
        parameters: Span,
        body: Span,
        whole: Span,
    },
    Scope(Span),
    /// All of a template of Angular, which sees the members of its class.
    Template(Span),
    /// The path of a script that has a file of its own.
    Source(Span),
    /// XAML's name for a namespace, or for the class of the code behind.
    Alias {
        name: Span,
        path: Span,
        whole: Span,
    },
    /// An element of XAML, of a class in the namespace with that prefix.
    Element {
        prefix: Span,
        name: Span,
        whole: Span,
    },
    /// A value in XAML that may name a method of the code behind.
    Handler {
        event: Span,
        name: Span,
    },
    Comment(Span),
    /// A template in a language that is not read, such as Pug.
    Unread(Span),
}

/// The expression from which the first of some variables gets its value.
#[derive(Clone, Copy)]
pub enum Origin {
    Value(Span),
    ItemOf(Span),
    Awaited(Span),
}

impl Component {
    /// There is none in any other language.
    pub fn scan(rules: &Rules, text: &str) -> Result<Option<Self>, Failure> {
        if rules.is_vue() {
            vue::scan(text).map(Some)
        } else if rules.is_svelte() {
            svelte::scan(text).map(Some)
        } else {
            Ok(None)
        }
    }
}

impl Piece {
    fn source(&self) -> Option<Span> {
        match *self {
            Self::Source(path) => Some(path),
            _ => None,
        }
    }
}
