//! Finds the macros in the head of a C function that the project does not define, by where they stand.
//!
//! A head has one result type and one list of parameters. So in `void *hint((x)) grab(int size) {`,
//! `hint((x))` must be an attribute.

use std::ops::Range;

use super::keywords;
use super::lexer::{self, Token};

/// A longer statement is no head.
const MAX_HEAD_TOKENS: usize = 256;

/// Tokens that the parser must not be shown.
pub struct Stray {
    pub tokens: Range<usize>,
    /// It stands on lines of its own before the head, and may be a whole definition.
    pub is_gap: bool,
}

/// A word, a word with brackets, or a sign.
struct Item<'t, 'a> {
    start: usize,
    tokens: &'t [Token<'a>],
}

impl Item<'_, '_> {
    fn word(&self) -> &str {
        self.tokens[0].text
    }

    fn is_group(&self) -> bool {
        self.tokens.len() > 1
    }

    fn is_keyword(&self) -> bool {
        let word = self.word();
        keywords::is_specifier(word)
            || keywords::is_builtin_type(word)
            || keywords::is_tag(word)
            || keywords::takes_operand(word)
            || matches!(word, "*" | "&" | "&&")
    }

    fn inner(&self) -> &[Token<'_>] {
        self.tokens.get(2..self.tokens.len() - 1).unwrap_or_default()
    }

    fn has_parameters(&self) -> bool {
        let inner = self.inner();
        let starts_parameter = match inner {
            [] => true,
            [first, ..] if keywords::is_builtin_type(first.text) => true,
            [first, next, ..] => first.is_word() && (next.is_word() || "*&::".contains(next.text)),
            [_] => false,
        };
        self.is_group()
            && starts_parameter
            && !keywords::is_attribute(self.word())
            && !self.is_keyword()
    }

    fn stray(&self, is_gap: bool) -> Stray {
        Stray { tokens: self.start..self.start + self.tokens.len(), is_gap }
    }
}

pub fn strays(code: &[Token], text: &str) -> Vec<Stray> {
    let mut strays = Vec::new();
    for (start, token) in code.iter().enumerate().filter(|(_, token)| token.is_word()) {
        if start > 0 && !matches!(code[start - 1].text, ";" | "{" | "}" | ":") {
            continue;
        }
        if let Some(items) = items(code, start).filter(|items| items.len() > 1) {
            let before = &text[..token.bytes().start];
            add_strays(&items, before.is_empty() || before.ends_with('\n'), &mut strays);
        }
    }
    strays
}

/// The statement at `start`, if it has only what a head can have.
fn items<'t, 'a>(code: &'t [Token<'a>], start: usize) -> Option<Vec<Item<'t, 'a>>> {
    let mut items = Vec::new();
    let mut at = start;
    while !matches!(code.get(at).filter(|_| at < start + MAX_HEAD_TOKENS)?.text, ";" | "{") {
        let token = &code[at];
        let length = match token.text {
            "*" | "&" | "&&" => 1,
            word if !token.is_word() || keywords::is_executable(word) || word == "operator" => {
                return None;
            }
            _ if code.get(at + 1)?.text != "(" => 1,
            _ => {
                let texts = code[at + 1..].iter().map(|token| token.text);
                2 + lexer::closing(texts.take_while(|&text| text != ";"), MAX_HEAD_TOKENS)?
            }
        };
        items.push(Item { start: at, tokens: &code[at..at + length] });
        at += length;
    }
    Some(items)
}

fn add_strays(items: &[Item], is_unindented: bool, strays: &mut Vec<Stray>) {
    let is_lower = |item: &Item| item.word().contains(char::is_lowercase);
    let named = items.iter().rposition(|item| item.has_parameters() && is_lower(item));
    let Some(name) = named.or_else(|| items.iter().rposition(Item::has_parameters)) else { return };
    let (before, after) = (&items[..name], &items[name + 1..]);
    // In a body, `LOCK(a) f(b * c);` is two statements.
    if before.is_empty() || (before[0].is_group() && !is_unindented) {
        return;
    }
    let is_macro = |item: &&Item| !item.is_keyword() && !keywords::is_attribute(item.word());
    let is_type = |item: &Item| {
        !item.is_group() && item.tokens[0].is_word() && !keywords::is_specifier(item.word())
    };
    let has_builtin = before.iter().any(|item| keywords::is_builtin_type(item.word()));
    let is_tagged = before.iter().any(|item| keywords::is_tag(item.word()));
    let wrapper = before.iter().rfind(is_macro).filter(|_| !before.iter().any(is_type));

    let mut is_leading = true;
    let mut follows_pointer = false;
    for (item, next) in before.iter().zip(&items[1..]) {
        is_leading &= item.is_group();
        follows_pointer |= item.word() == "*";
        let last = item.tokens.len() - 1;
        if wrapper.is_some_and(|wrapper| wrapper.start == item.start) {
            unwrap_type(item, strays);
        } else if is_macro(&item)
            && (item.is_group() || follows_pointer || (has_builtin && !is_tagged))
        {
            strays.push(item.stray(is_leading && item.tokens[last].row < next.tokens[0].row));
        } else if follows_pointer && keywords::is_attribute(item.word()) {
            strays.push(item.stray(false));
        }
    }
    // Old C declares its parameters after their list.
    if after.iter().all(|item| item.is_group() || !keywords::is_builtin_type(item.word())) {
        strays.extend(after.iter().filter(is_macro).map(|item| item.stray(false)));
    }
}

/// `API(int) now(void)` has its result in the brackets.
fn unwrap_type(item: &Item, strays: &mut Vec<Stray>) {
    let inner = item.inner();
    if !inner.is_empty() && inner.iter().all(|token| token.is_word() || token.text == "*") {
        let end = item.start + item.tokens.len();
        strays.push(Stray { tokens: item.start..item.start + 2, is_gap: false });
        strays.push(Stray { tokens: end - 1..end, is_gap: false });
    }
}
