//! What a file tells the preprocessor: its directives, and the words between them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::keywords;
use super::lexer::{self, Class, Lexed, Line, Syntax, Token};

/// What a stretch of code counts as in the size of a file. Its words do not count, so that an edit of
/// them changes no other file's view.
const STRETCH_SIZE: usize = 100;

/// Stands for a word, which may be the name of a macro.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WordKey(#[serde(with = "postcard::fixint::le")] u64);

impl WordKey {
    pub fn of(word: &str) -> Self {
        Self(FxBuildHasher.hash_one(word))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Macro {
    pub name: String,
    /// An object-like macro has none.
    pub parameters: Option<Vec<String>>,
    /// The last parameter takes all further arguments.
    pub is_variadic: bool,
    /// Without comments and line breaks.
    pub body: String,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Directive {
    Define(Macro),
    Undefine(String),
    Include {
        path: String,
        is_system: bool,
    },
    /// `#ifdef X` is `defined X` here.
    If(String),
    /// An `#else` has the condition `1`.
    ElseIf(String),
    EndIf,
    Once,
    /// It says nothing of the code, as `#pragma` and `#error` do.
    Remark,
    /// It is left to the parser.
    Other,
}

/// All that the preprocessor needs of a file in order to follow it. It has no positions.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub directives: Vec<Directive>,
    /// The words before each directive, and then those after the last. Each list is sorted.
    pub words: Vec<Vec<WordKey>>,
    /// The words of the code that a condition tests too, sorted.
    pub tested_words: Vec<WordKey>,
    /// All of it lies in one `#ifndef X` that defines `X`.
    pub has_guard: bool,
    has_pragma_once: bool,
    pub has_code: bool,
    /// About what it costs to follow, in directives.
    pub size: usize,
}

impl Outline {
    pub fn of(text: &str, syntax: Syntax) -> Self {
        Self::of_lexed(&lexer::lex(text, syntax), syntax)
    }

    pub(super) fn of_lexed(lexed: &Lexed, syntax: Syntax) -> Self {
        let outline = Self::without_words(lexed, syntax);
        let words: Vec<_> =
            (0..=lexed.lines.len()).map(|it| word_keys(lexed.stretch(it))).collect();
        let is_condition = |it: &Directive| matches!(it, Directive::If(_) | Directive::ElseIf(_));
        let lines = lexed.lines.iter().zip(&outline.directives);
        let conditions = lines.filter(|(_, directive)| is_condition(directive));
        let tested: FxHashSet<WordKey> =
            conditions.flat_map(|(line, _)| word_keys(&line.tokens[1..])).collect();
        let mut tested_words: Vec<WordKey> =
            words.iter().flatten().copied().filter(|word| tested.contains(word)).collect();
        tested_words.sort_unstable();
        tested_words.dedup();

        let stretches = words.iter().filter(|words| !words.is_empty()).count();
        let size = 1 + outline.directives.len() + STRETCH_SIZE * stretches;
        Self { words, tested_words, has_code: stretches > 0, size, ..outline }
    }

    pub(super) fn without_words(lexed: &Lexed, syntax: Syntax) -> Self {
        let directives = directives(lexed, syntax);
        Self {
            has_guard: has_guard(&directives, lexed),
            has_pragma_once: directives.contains(&Directive::Once),
            directives,
            ..Self::default()
        }
    }

    /// Whether a second `#include` of it adds nothing.
    pub fn is_guarded(&self) -> bool {
        self.has_guard || self.has_pragma_once
    }

    /// Whether the two differ in nothing but words that are not among the sorted `macros`.
    pub fn is_like(&self, other: &Self, macros: &[WordKey]) -> bool {
        let is_macro = |word: &&WordKey| macros.binary_search(word).is_ok();
        let is_alike = |(own, other): (&Vec<WordKey>, &Vec<WordKey>)| {
            own.is_empty() == other.is_empty()
                && own.iter().filter(is_macro).eq(other.iter().filter(is_macro))
        };
        self.directives == other.directives
            && self.tested_words == other.tested_words
            && self.has_guard == other.has_guard
            && self.words.iter().zip(&other.words).all(is_alike)
    }
}

fn word_keys(tokens: &[Token]) -> Vec<WordKey> {
    let words = tokens.iter().filter(|token| token.is_word());
    let distinct: FxHashSet<WordKey> = words.map(|token| WordKey::of(token.text)).collect();
    let mut keys = Vec::from_iter(distinct);
    keys.sort_unstable();
    keys
}

fn has_guard(directives: &[Directive], lexed: &Lexed) -> bool {
    let [Directive::If(condition), inner @ .., Directive::EndIf] = directives else { return false };
    let words = lexer::tokens(condition);
    let words = words.iter().map(|token| token.text).filter(|text| !matches!(*text, "(" | ")"));
    let ["!", "defined", guard] = words.collect::<Vec<_>>()[..] else { return false };
    let mut depth = 0;
    let mut is_defined = false;
    for directive in inner {
        match directive {
            Directive::If(_) => depth += 1,
            Directive::ElseIf(_) | Directive::EndIf if depth == 0 => return false,
            Directive::EndIf => depth -= 1,
            Directive::Define(defined) => is_defined |= depth == 0 && defined.name == guard,
            _ => {}
        }
    }
    let last = &lexed.lines[lexed.lines.len() - 1];
    is_defined && lexed.lines[0].position == 0 && last.position == lexed.code.len()
}

fn directives(lexed: &Lexed, syntax: Syntax) -> Vec<Directive> {
    lexed.lines.iter().map(|line| directive(line, syntax).unwrap_or(Directive::Other)).collect()
}

fn directive(line: &Line, syntax: Syntax) -> Option<Directive> {
    let (keyword, rest) = line.tokens.split_first()?;
    let name = || rest.first().map_or("", |token| token.text);
    Some(match keyword.text {
        "define" => Directive::Define(definition(rest, syntax)?),
        "undef" => Directive::Undefine(name().to_owned()),
        "if" => Directive::If(spelled(rest, syntax)),
        "ifdef" => Directive::If(format!("defined {}", name())),
        "ifndef" => Directive::If(format!("!defined {}", name())),
        "elif" => Directive::ElseIf(spelled(rest, syntax)),
        "elifdef" => Directive::ElseIf(format!("defined {}", name())),
        "elifndef" => Directive::ElseIf(format!("!defined {}", name())),
        "else" => Directive::ElseIf("1".to_owned()),
        "endif" => Directive::EndIf,
        "pragma" if name() == "once" => Directive::Once,
        "pragma" | "error" | "warning" | "line" => Directive::Remark,
        word if word.eq_ignore_ascii_case("include") => {
            let written = spelled(rest, syntax);
            let is_system = written.starts_with('<');
            let path = written.strip_prefix(['"', '\'', '<'])?.split(['"', '\'', '>']).next()?;
            Directive::Include { path: path.to_owned(), is_system }
        }
        _ => return None,
    })
}

fn definition(tokens: &[Token], syntax: Syntax) -> Option<Macro> {
    let (name, rest) = tokens.split_first().filter(|(name, _)| name.is_word())?;
    let mut defined = Macro::object(name.text, "");
    let takes_arguments =
        rest.first().is_some_and(|open| open.text == "(" && open.bytes().start == name.bytes().end);
    let mut body = rest;
    if takes_arguments {
        let close = rest.iter().position(|token| token.text == ")")?;
        let words = rest[..close].iter().filter(|token| token.is_word());
        let mut parameters: Vec<String> = words.map(|token| token.text.to_owned()).collect();
        defined.is_variadic = rest[close - 1].text == "...";
        if defined.is_variadic && !rest[close - 2].is_word() {
            parameters.push("__VA_ARGS__".to_owned());
        }
        defined.parameters = Some(parameters);
        body = &rest[close + 1..];
    }
    defined.body = spelled(body, syntax);
    Some(defined)
}

/// The tokens on one line, with a space where they were apart.
fn spelled(tokens: &[Token], syntax: Syntax) -> String {
    let mut text = String::new();
    let mut end = None;
    for token in tokens {
        let gap = end.map_or(0, |end| token.bytes().start - end);
        if gap > 0 {
            let pastes = syntax.is_fortran() && token.follows_empty_comment;
            text.push_str(if pastes { "##" } else { " " });
        }
        text.extend(token.text.split(['\r', '\n']));
        end = Some(token.bytes().end);
    }
    text
}

impl Macro {
    pub fn object(name: &str, body: &str) -> Self {
        Self { name: name.to_owned(), parameters: None, is_variadic: false, body: body.to_owned() }
    }

    /// From what follows `-D` in a compiler's arguments.
    pub fn of_flag(flag: &str) -> Option<Self> {
        let (head, body) = flag.split_once('=').unwrap_or((flag, "1"));
        definition(&lexer::tokens(&format!("{head} {body}")), Syntax::C)
    }

    pub fn has_parameter(&self, word: &str) -> bool {
        self.parameters.iter().flatten().any(|parameter| parameter == word)
    }

    /// The macros that its body must apply if it is to be a part of a declaration, and no value or
    /// statement. There is no list if it cannot be one.
    pub fn declarative_calls(&self) -> Option<Vec<WordKey>> {
        // Most macros are numbers.
        if self.body.starts_with(|first: char| first.is_ascii_digit() || "(-\"".contains(first)) {
            return None;
        }
        let tokens = lexer::tokens(&self.body);
        let mut calls = Vec::new();
        if tokens.iter().take(2).any(|token| keywords::is_structural(token.text)) {
            return Some(calls);
        }
        let mut depth = 0;
        let mut before = ["", ""];
        for token in &tokens {
            let [earlier, last] = before;
            match token.text {
                "(" if depth == 0 && self.is_applied(last) && earlier != "##" => {
                    calls.push(WordKey::of(last));
                }
                _ if depth > 0 => {}
                "(" | "[" | "*" | "&" | "::" | "<" | ">" | ">>" | "," | "##" => {}
                "{" | "\"C\"" | "\"C++\"" if earlier == "extern" || last == "extern" => {}
                word if token.is_word() && !keywords::is_executable(word) => {}
                _ if token.class == Class::Number && last == "##" => {}
                _ => return None,
            }
            depth += i32::from(matches!(token.text, "(" | "["));
            depth -= i32::from(matches!(token.text, ")" | "]"));
            before = [last, token.text];
        }
        Some(calls)
    }

    /// Whether a bracket after `word` in the body calls a function or a macro of that name.
    fn is_applied(&self, word: &str) -> bool {
        !keywords::is_attribute(word) && !keywords::takes_operand(word) && !self.has_parameter(word)
    }
}
