//! Splits a text into the tokens and the directive lines that a preprocessor sees.

use std::ops::Range;

use crate::lang::{Family, Language};

/// The signs of several characters that conditions and macros tell apart.
const LONG_SIGNS: [&str; 12] =
    ["...", "::", "##", "->", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"];
/// In fixed form, any mark in this column continues the line above.
const CONTINUATION_COLUMN: usize = 5;

/// How comments and strings are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    C,
    FreeForm,
    FixedForm,
}

impl Syntax {
    /// There is none for a language without a preprocessor.
    pub fn of(language: &Language) -> Option<Self> {
        match language.family {
            Family::C => Some(Self::C),
            Family::Fortran if language.id() == language.name => Some(Self::FreeForm),
            Family::Fortran => Some(Self::FixedForm),
            _ => None,
        }
    }

    pub fn is_fortran(self) -> bool {
        self != Self::C
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    Number,
    String,
    Sign,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: u32,
    /// Counted from 0.
    pub row: u32,
    /// The traditional preprocessor, which compilers of Fortran use, pastes `a/**/b` into one word.
    pub follows_empty_comment: bool,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.class == Class::Word
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.text.len()
    }
}

/// A directive with its continuation lines, or Fortran's `include` line.
pub struct Line<'a> {
    /// Without the last line break.
    pub bytes: Range<usize>,
    pub rows: Range<u32>,
    /// Those after the `#`.
    pub tokens: Vec<Token<'a>>,
    /// How many tokens of code come before it.
    pub position: usize,
}

#[derive(Default)]
pub struct Lexed<'a> {
    pub code: Vec<Token<'a>>,
    pub lines: Vec<Line<'a>>,
    /// The comments of C in Fortran, which only the preprocessor takes for comments.
    pub foreign_comments: Vec<Range<usize>>,
}

impl<'a> Lexed<'a> {
    /// The code that comes after this many directives, up to the next.
    pub fn stretch(&self, number: usize) -> &[Token<'a>] {
        let start = number.checked_sub(1).map_or(0, |before| self.lines[before].position);
        &self.code[start..self.lines.get(number).map_or(self.code.len(), |line| line.position)]
    }
}

pub fn lex(text: &str, syntax: Syntax) -> Lexed<'_> {
    let mut lexer = Lexer::new(text, syntax);
    let mut lexed = Lexed::default();
    while lexer.at < text.len() {
        lexer.read_line(&mut lexed);
    }
    lexed
}

/// The tokens of a condition, or of the body of a macro.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    // It has no comments left, so `//` is Fortran's operator.
    Lexer::new(text, Syntax::FreeForm).read_rest(Syntax::C, &mut tokens);
    tokens
}

/// The position of the bracket that closes the first of `texts`, within `limit` tokens.
pub fn closing<'t>(texts: impl Iterator<Item = &'t str>, limit: usize) -> Option<usize> {
    let mut depth = 0;
    texts.take(limit).position(|text| {
        depth += i32::from(matches!(text, "(" | "[")) - i32::from(matches!(text, ")" | "]"));
        depth <= 0
    })
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

struct Lexer<'a> {
    text: &'a str,
    syntax: Syntax,
    at: usize,
    row: u32,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str, syntax: Syntax) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { text, syntax, at, row: 0 }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn advance(&mut self, length: usize) {
        let passed = &self.rest()[..length.min(self.rest().len())];
        self.row += memchr::memchr_iter(b'\n', passed).count() as u32;
        self.at += passed.len();
    }

    fn read_line(&mut self, lexed: &mut Lexed<'a>) {
        let line_start = self.at;
        if self.syntax == Syntax::FixedForm && b"cC*".contains(&self.rest()[0]) {
            self.skip_to_line_end();
        }
        self.skip_space(self.syntax);
        let start = self.at;
        let row = self.row;
        let position = lexed.code.len();
        let is_mark = self.syntax == Syntax::FixedForm && start - line_start == CONTINUATION_COLUMN;
        let mut tokens = Vec::new();
        if self.rest().starts_with(b"#") && !is_mark {
            self.at += 1;
            self.read_rest(Syntax::C, &mut tokens);
        } else if self.syntax.is_fortran() && self.rest().starts_with(b"/*") && !is_mark {
            self.skip_block_comment();
            lexed.foreign_comments.push(start..self.at);
            self.read_rest(self.syntax, &mut lexed.code);
        } else {
            self.read_rest(self.syntax, &mut lexed.code);
            if self.syntax.is_fortran() && is_include(&lexed.code[position..]) {
                tokens = lexed.code.split_off(position);
            }
        }
        if !tokens.is_empty() {
            let rows = row..self.row + 1;
            lexed.lines.push(Line { bytes: start..self.at, rows, tokens, position });
        }
        self.advance(1);
    }

    /// Reads up to the next line break that is neither escaped nor in a comment.
    fn read_rest(&mut self, syntax: Syntax, tokens: &mut Vec<Token<'a>>) {
        loop {
            self.skip_space(syntax);
            let (class, length) = match self.rest() {
                [] | [b'\n', ..] => return,
                rest => measure(rest, syntax),
            };
            let text = &self.text[self.at..self.at + length];
            let follows_empty_comment = self.text[..self.at].ends_with("/**/");
            let start = self.at as u32;
            tokens.push(Token { class, text, start, row: self.row, follows_empty_comment });
            match class {
                Class::String => self.advance(length),
                _ => self.at += length,
            }
        }
    }

    fn skip_space(&mut self, syntax: Syntax) {
        let is_c = syntax == Syntax::C;
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => self.at += 1,
                [b'\\', b'\n', ..] if is_c => self.advance(2),
                [b'\\', b'\r', b'\n', ..] if is_c => self.advance(3),
                [b'/', b'*', ..] if is_c => self.skip_block_comment(),
                // In the macros of Fortran, `//` joins strings.
                [b'/', b'/', ..] if self.syntax == Syntax::C => self.skip_to_line_end(),
                [b'!', ..] if !is_c => self.skip_to_line_end(),
                _ => return,
            }
        }
    }

    fn skip_to_line_end(&mut self) {
        self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    fn skip_block_comment(&mut self) {
        let end = memchr::memmem::find(&self.rest()[2..], b"*/");
        self.advance(end.map_or(usize::MAX, |end| end + 4));
    }
}

fn is_include(line: &[Token]) -> bool {
    matches!(line, [word, path]
        if word.text.eq_ignore_ascii_case("include") && path.class == Class::String)
}

/// The class and the length of the token that `rest` starts with.
fn measure(rest: &[u8], syntax: Syntax) -> (Class, usize) {
    match rest[0] {
        b'0'..=b'9' => (Class::Number, number_length(rest, syntax)),
        b'"' | b'\'' => match string_length(rest, syntax) {
            Some(length) => (Class::String, length),
            None => (Class::Sign, 1),
        },
        first if is_word_byte(first) => {
            let length = rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len());
            let is_raw = syntax == Syntax::C
                && rest.get(length) == Some(&b'"')
                && matches!(&rest[..length], b"R" | b"LR" | b"uR" | b"UR" | b"u8R");
            match is_raw {
                true => (Class::String, length + raw_string_length(&rest[length..])),
                false => (Class::Word, length),
            }
        }
        b'(' | b')' | b',' | b';' => (Class::Sign, 1),
        _ => {
            let long = LONG_SIGNS.iter().find(|sign| rest.starts_with(sign.as_bytes()));
            (Class::Sign, long.map_or(1, |sign| sign.len()))
        }
    }
}

fn number_length(rest: &[u8], syntax: Syntax) -> usize {
    let is_separator = |at: usize| {
        syntax == Syntax::C
            && rest[at] == b'\''
            && rest.get(at + 1).is_some_and(u8::is_ascii_hexdigit)
    };
    (0..rest.len()).find(|&at| !is_word_byte(rest[at]) && !is_separator(at)).unwrap_or(rest.len())
}

/// There is none if its line does not close it, as with an apostrophe in prose under `#if 0`.
fn string_length(rest: &[u8], syntax: Syntax) -> Option<usize> {
    let mut at = 1;
    loop {
        match rest.get(at..)? {
            [b'\\', b'\r', b'\n', ..] if syntax == Syntax::C => at += 3,
            [b'\\', ..] if syntax == Syntax::C => at += 2,
            // A string of Fortran may go on in the next line.
            [b'\n', ..] if syntax.is_fortran() => return Some(at),
            [] | [b'\n', ..] => return None,
            [byte, ..] if *byte == rest[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// `rest` starts at the quote of `R"mark(text)mark"`.
fn raw_string_length(rest: &[u8]) -> usize {
    let Some(open) = memchr::memchr(b'(', rest) else { return rest.len() };
    let end = [b")", &rest[1..open], b"\""].concat();
    memchr::memmem::find(&rest[open..], &end).map_or(rest.len(), |at| open + at + end.len())
}
