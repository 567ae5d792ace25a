//! Finds the namespaces of C++ by their braces, so that the parser need not see them.
//!
//! One namespace spans a whole file. If the parser had it, a syntax error anywhere within could take
//! all definitions out of it.

use std::ops::Range;

use super::lexer::{self, Syntax, Token};
use crate::extract::facts::Span;

pub struct Namespace {
    pub whole: Span,
    pub name: Span,
    pub body: Span,
    pub is_inline: bool,
}

/// The named namespaces that lie in no other block, and the text without their heads and ends. There
/// are none if the braces do not match.
pub fn lift(text: &str) -> Option<(Vec<Namespace>, String)> {
    memchr::memmem::find(text.as_bytes(), b"namespace")?;
    let code = lexer::lex(text, Syntax::C).code;
    let mut namespaces = Vec::new();
    let mut open: Vec<Option<Range<usize>>> = Vec::new();
    let mut shown = text.as_bytes().to_vec();
    for (position, token) in code.iter().enumerate() {
        match token.text {
            "{" if open.last().is_none_or(Option::is_some) => open.push(head(&code[..=position])),
            "{" => open.push(None),
            "}" => {
                let Some(head) = open.pop()? else { continue };
                let head = &code[head];
                for blanked in head.iter().chain([token]) {
                    shown[blanked.bytes()].fill(b' ');
                }
                namespaces.push(namespace(head, token));
            }
            _ => {}
        }
    }
    let shown = String::from_utf8(shown).ok().filter(|_| open.is_empty())?;
    Some((namespaces, shown))
}

/// The tokens of `inline namespace a::b {`, if `code` ends so.
fn head(code: &[Token]) -> Option<Range<usize>> {
    let mut name = code.len().checked_sub(2)?;
    while code[name].is_word() && code[name.checked_sub(1)?].text == "::" {
        name = name.checked_sub(2)?;
    }
    let keyword =
        name.checked_sub(1).filter(|&it| code[it].text == "namespace" && code[name].is_word())?;
    let is_inline = code[..keyword].last().is_some_and(|token| token.text == "inline");
    Some(keyword - usize::from(is_inline)..code.len())
}

fn namespace(head: &[Token], close: &Token) -> Namespace {
    let span =
        |first: &Token, last: &Token| Span { start: first.start, end: last.bytes().end as u32 };
    let is_inline = head[0].text == "inline";
    let brace = head.len() - 1;
    Namespace {
        whole: span(&head[0], close),
        name: span(&head[1 + usize::from(is_inline)], &head[brace - 1]),
        body: span(&head[brace], close),
        is_inline,
    }
}
