//! Which uses of macros are expanded for the parser.
//!
//! A macro is a symbol, and one that stands for a value or a statement reads well as a name or a call.
//! So C expands only those that make a part of a declaration: attributes, specifiers, namespaces and
//! computed names. In Fortran, where a statement must start with a keyword, all are expanded.

use rustc_hash::FxHashMap;

use super::directives::Macro;
use super::expansion::{self, Binding, Macros, Origin, Piece};
use super::keywords;
use super::lexer::{self, Class, Syntax, Token};

/// Longer arguments are code, which is better read as it stands.
const MAX_ARGUMENT_TOKENS: usize = 256;
/// An attribute with one of these words may keep its function alive, or name another.
const TELLING_ATTRIBUTES: [&str; 7] =
    ["alias", "cleanup", "constructor", "destructor", "ifunc", "section", "used"];

/// The macros that hold for a stretch of code.
#[derive(Default)]
pub struct InForce<'a>(pub FxHashMap<&'a str, &'a Macro>);

impl<'a> Macros<'a> for InForce<'a> {
    fn binding(&mut self, name: &str) -> Binding<'a> {
        Binding { definition: self.0.get(name).copied(), is_sure: true }
    }
}

pub struct Expansion {
    /// How many tokens it replaces.
    pub length: usize,
    /// It has as many lines as those.
    pub text: String,
    /// It has other names than are written, and under other macros it may have others still.
    pub changes_names: bool,
}

/// The code around a use of a macro.
pub struct Surroundings<'t, 'a> {
    pub before: &'t [Token<'a>],
    /// From the name of the macro to the next directive.
    pub rest: &'t [Token<'a>],
}

pub fn expansion<'a>(
    place: &Surroundings<'_, 'a>,
    macros: &mut InForce<'a>,
    syntax: Syntax,
) -> Option<Expansion> {
    let defined = *macros.0.get(place.rest[0].text)?;
    let length = match defined.parameters {
        None => 1,
        Some(_) if place.rest.get(1)?.text != "(" => return None,
        Some(_) => {
            2 + lexer::closing(place.rest[1..].iter().map(|it| it.text), MAX_ARGUMENT_TOKENS)?
        }
    };
    let (written, after) = place.rest.split_at(length);
    let mut pieces = expansion::expand(expansion::written(written), macros)?;
    if syntax.is_fortran() {
        // A line break among the arguments would need its `&` kept.
        if written[0].row != written[length - 1].row {
            return None;
        }
    } else {
        let had_attribute = drop_attributes(&mut pieces);
        let used =
            Use { defined, written, pieces: &pieces, had_attribute, before: place.before, after };
        if !used.is_part_of_declaration() {
            return None;
        }
    }
    let names = |texts: &mut dyn Iterator<Item = &str>| texts.filter(|it| is_name(it)).count();
    let is_kept = |piece: &&Piece| matches!(piece.origin, Origin::Written(_));
    let kept = names(&mut pieces.iter().filter(is_kept).map(|piece| &*piece.text));
    let changes_names = names(&mut pieces.iter().map(|piece| &*piece.text)) > kept
        || names(&mut written[1..].iter().map(|token| token.text)) > kept;
    Some(Expansion { length, text: spelled(&pieces, written), changes_names })
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !keywords::is_specifier(word)
        && !keywords::is_builtin_type(word)
        && !keywords::is_structural(word)
        && !keywords::is_executable(word)
}

/// Says whether there were any.
fn drop_attributes(pieces: &mut Vec<Piece>) -> bool {
    let mut had_attribute = false;
    let mut at = 0;
    while at < pieces.len() {
        let texts = |from: usize| pieces[from..].iter().map(|piece| &*piece.text);
        let length = match &*pieces[at].text {
            word if keywords::is_extension(word) => Some(1),
            word if keywords::is_attribute(word) => {
                lexer::closing(texts(at + 1), usize::MAX).map(|close| close + 2)
            }
            "[" if texts(at).nth(1) == Some("[") => {
                lexer::closing(texts(at), usize::MAX).map(|close| close + 1)
            }
            _ => None,
        };
        had_attribute |= length.is_some();
        let length = length.unwrap_or(0);
        if length == 0
            || texts(at).take(length).any(|it| TELLING_ATTRIBUTES.contains(&it.trim_matches('_')))
        {
            at += length.max(1);
        } else {
            pieces.drain(at..at + length);
        }
    }
    had_attribute
}

/// An argument stays in its own line.
fn spelled(pieces: &[Piece], written: &[Token]) -> String {
    let mut text = String::new();
    let mut row = written[0].row;
    let mut move_to = |text: &mut String, later: u32| {
        text.extend((row..later).map(|_| '\n'));
        row = row.max(later);
    };
    let mut follows_word = false;
    for piece in pieces {
        if let Origin::Written(own) = piece.origin {
            move_to(&mut text, own);
        }
        let is_word = matches!(piece.class, Class::Word | Class::Number);
        if !text.is_empty() && (piece.has_space_before || (is_word && follows_word)) {
            text.push(' ');
        }
        text.extend(piece.text.split('\n'));
        follows_word = is_word;
    }
    move_to(&mut text, written[written.len() - 1].row);
    text
}

/// A use of a macro of C, and what it comes to without its attributes.
struct Use<'t, 'a> {
    defined: &'a Macro,
    written: &'t [Token<'a>],
    pieces: &'t [Piece<'a>],
    had_attribute: bool,
    before: &'t [Token<'a>],
    after: &'t [Token<'a>],
}

impl Use<'_, '_> {
    fn is_part_of_declaration(&self) -> bool {
        let own = || self.pieces.iter().filter(|it| !matches!(it.origin, Origin::Written(_)));
        let is_structural = own().take(2).any(|piece| keywords::is_structural(&piece.text));
        let specifies = self.had_attribute || own().any(|it| keywords::is_specifier(&it.text));
        if self.pieces.is_empty() {
            return self.defined.parameters.is_none() || self.is_empty_attribute();
        }
        if self.loses_call() && !self.had_attribute {
            return false;
        }
        is_structural || specifies || self.is_computed_name()
    }

    fn previous(&self) -> &str {
        self.before.last().map_or(";", |token| token.text)
    }

    fn next(&self) -> &str {
        self.after.first().map_or("", |token| token.text)
    }

    /// `TRACE(x);` is a statement that is empty only in this build, and stays a call.
    fn is_empty_attribute(&self) -> bool {
        let ends_declarator = match self.previous() {
            ")" => !self.follows_condition(),
            previous => previous == "]" || is_name(previous) || keywords::is_specifier(previous),
        };
        let precedes_head = self.after.first().is_some_and(Token::is_word) && !self.loses_call();
        ends_declarator || precedes_head || (self.had_attribute && self.next() != ";")
    }

    /// Whether the bracket before it is that of an `if` or a loop.
    fn follows_condition(&self) -> bool {
        let mirrored = self.before.iter().rev().map(|token| match token.text {
            "(" => ")",
            ")" => "(",
            _ => "",
        });
        let open = lexer::closing(mirrored, MAX_ARGUMENT_TOKENS);
        let word = open.and_then(|open| self.before.iter().rev().nth(open + 1));
        word.is_none_or(|word| !is_name(word.text))
    }

    fn loses_call(&self) -> bool {
        let mut pairs = self.written[1..].windows(2);
        pairs.any(|pair| {
            is_name(pair[0].text)
                && pair[1].text == "("
                && self.pieces.iter().all(|piece| piece.text != pair[0].text)
        })
    }

    /// Whether it spells a type, or the name of what is defined or called.
    fn is_computed_name(&self) -> bool {
        let starts_more = self.after.first().is_some_and(Token::is_word)
            || matches!(self.next(), "(" | "::" | "{" | "*" | "&");
        if self.defined.parameters.is_some() {
            let is_pasted = self.pieces.iter().any(|piece| piece.origin == Origin::Pasted);
            return is_pasted || starts_more || is_name(self.previous());
        }
        // A name in lower case is the one that people know, as `deflate` is for `z_deflate`.
        let is_placeholder = !self.defined.name.contains(char::is_lowercase);
        let has_name = self.pieces.iter().any(|piece| is_name(&piece.text));
        is_placeholder && has_name && (starts_more || self.previous() == "namespace")
    }
}
