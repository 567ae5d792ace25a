//! The text of a config that is a program, as tokens nested by their brackets.

use std::sync::LazyLock;

use regex::Regex;

/// No config nests deeper, and this bounds the stack of all that reads the tokens.
const MAX_DEPTH: usize = 64;

/// A comment, a string, a word or a sign. Whatever is not closed ends with its line or the text.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\z)";
    let string = r#""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\(?s:.))*`?"#;
    Regex::new(&format!(r"{comment}|{string}|[\w$]+|=>|\.\.\.|[=!]=+|\S"))
        .expect("it is a valid regex")
});
static REGEX_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^/((?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*)/?\w*")
        .expect("it is a valid regex")
});

#[derive(PartialEq, Eq)]
pub enum Token<'t> {
    Word(&'t str),
    Sign(&'t str),
    /// These three hold what stands between their delimiters.
    Text(&'t str),
    Template(&'t str),
    Regex(&'t str),
    /// The opening bracket, and what it encloses.
    Group(char, Vec<Token<'t>>),
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut open: Vec<(char, Vec<Token>)> = Vec::new();
    let mut current = Vec::new();
    let mut position = 0;
    while let Some(found) = TOKEN.find_at(text, position) {
        position = found.end();
        let written = found.as_str();
        let first = written.chars().next().unwrap_or_default();
        let inner = || written[1..].strip_suffix(first).unwrap_or_default();
        match first {
            '/' if written.len() > 1 => {}
            '/' if matches!(
                current.last(),
                None | Some(Token::Sign(_) | Token::Word("return"))
            ) && let Some(literal) = REGEX_LITERAL.captures(&text[found.start()..]) =>
            {
                position = found.start() + literal[0].len();
                current.push(Token::Regex(literal.get(1).map_or("", |source| source.as_str())));
            }
            '"' | '\'' => current.push(Token::Text(inner())),
            '`' => current.push(Token::Template(inner())),
            '(' | '[' | '{' if open.len() == MAX_DEPTH => break,
            '(' | '[' | '{' => open.push((first, std::mem::take(&mut current))),
            ')' | ']' | '}' => close(&mut open, &mut current),
            _ if first.is_alphanumeric() || "_$".contains(first) => {
                current.push(Token::Word(written));
            }
            _ => current.push(Token::Sign(written)),
        }
    }
    while !open.is_empty() {
        close(&mut open, &mut current);
    }
    current
}

fn close<'t>(open: &mut Vec<(char, Vec<Token<'t>>)>, current: &mut Vec<Token<'t>>) {
    if let Some((bracket, outer)) = open.pop() {
        let inner = std::mem::replace(current, outer);
        current.push(Token::Group(bracket, inner));
    }
}

/// What stands between the commas of a group.
pub fn items<'s, 't>(tokens: &'s [Token<'t>]) -> impl Iterator<Item = &'s [Token<'t>]> {
    tokens.split(|token| *token == Token::Sign(",")).filter(|item| !item.is_empty())
}
