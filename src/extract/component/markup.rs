//! Splits markup into its tags, its comments and the expressions in its text.

use crate::extract::facts::Span;

/// No real markup nests deeper. This bounds the search for the element that a tag closes.
pub const MAX_NESTING: usize = 500;

const VOID_ELEMENTS: [&str; 14] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr",
];

const BLOCKS: [&str; 11] = [
    "case",
    "default",
    "defer",
    "else",
    "empty",
    "error",
    "for",
    "if",
    "loading",
    "placeholder",
    "switch",
];

/// How an expression is set off from text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Braces {
    /// `{a}`, which may also stand in a tag.
    Single,
    /// `{{ a }}`.
    Double,
    /// The same, with blocks such as `@if (a) { }`.
    WithBlocks,
    /// The text has no expressions.
    None,
}

pub enum Token {
    Start(Tag),
    End {
        name: Span,
        whole: Span,
    },
    Expression {
        code: Span,
        whole: Span,
    },
    Comment(Span),
    /// `head` is without its `@`. It is empty for any other opening brace.
    Block {
        head: Span,
        whole: Span,
    },
    BlockEnd(u32),
}

pub struct Tag {
    pub name: Span,
    pub whole: Span,
    pub attributes: Vec<Attribute>,
    /// No end tag follows.
    pub is_empty: bool,
}

pub struct Attribute {
    /// It is empty for an expression that stands alone, as `{...props}` does.
    pub name: Span,
    /// Without its quotes.
    pub value: Option<Span>,
    /// Those in single braces.
    pub expressions: Vec<Span>,
}

/// A text that is cut up by spans.
#[derive(Clone, Copy)]
pub struct Markup<'a>(pub &'a str);

pub fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

impl<'a> Markup<'a> {
    pub fn slice(self, span: Span) -> &'a str {
        self.0.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub fn trim(self, whole: Span) -> Span {
        let text = self.slice(whole);
        let start = whole.start + (text.len() - text.trim_start().len()) as u32;
        Span { start, end: start + text.trim().len() as u32 }
    }

    /// What follows `prefix`, without the white space around it.
    pub fn after(self, whole: Span, prefix: &str) -> Option<Span> {
        let rest = Span { start: whole.start + prefix.len() as u32, ..whole };
        self.slice(whole).starts_with(prefix).then(|| self.trim(rest))
    }

    /// What comes before the first of these signs.
    pub fn before(self, whole: Span, signs: &[char]) -> Span {
        let length = self.slice(whole).find(signs);
        length.map_or(whole, |length| Span { end: whole.start + length as u32, ..whole })
    }

    pub fn attribute<'t>(self, tag: &'t Tag, name: &str) -> Option<&'t Attribute> {
        tag.attributes.iter().find(|attribute| self.slice(attribute.name) == name)
    }

    pub fn value(self, tag: &Tag, name: &str) -> Option<Span> {
        self.attribute(tag, name)?.value
    }

    /// Whether some code only names something, as `save` and `form.save` do.
    pub fn is_path(self, code: Span) -> bool {
        let is_name = |part: &str| {
            part.starts_with(|first: char| !first.is_ascii_digit())
                && part.chars().all(|it| it.is_alphanumeric() || "_$".contains(it))
        };
        let code = self.slice(code);
        !matches!(code, "null" | "undefined" | "true" | "false")
            && code.split('.').all(|part| is_name(part.trim_end_matches('?')))
    }

    /// The positions in some code that are in no brackets, string or comment. Those of the outermost
    /// brackets themselves are among them.
    pub fn top_level(self, code: Span) -> impl Iterator<Item = usize> + 'a {
        let bytes = &self.0.as_bytes()[..code.end as usize];
        Signs { bytes, at: code.start as usize, open: Vec::new(), previous: b'(' }
    }
}

/// Steps through JavaScript.
struct Signs<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The brackets that are open, and a backtick for each template.
    open: Vec<u8>,
    /// The last byte of code that is no space, which tells a regex from a division.
    previous: u8,
}

impl Signs<'_> {
    /// Goes past a string or a regex. One that its line does not close is none.
    fn skip_quoted(&mut self, quote: u8) {
        let mut at = self.at;
        let mut is_in_class = false;
        while let Some(&byte) = self.bytes.get(at).filter(|&&byte| byte != b'\n') {
            at += if byte == b'\\' { 2 } else { 1 };
            match byte {
                b'[' | b']' if quote == b'/' => is_in_class = byte == b'[',
                _ if byte == quote && !is_in_class => return self.at = at,
                _ => {}
            }
        }
    }

    /// Whether the slash that was just passed is no division.
    fn starts_regex(&self) -> bool {
        let before = self.bytes[..self.at - 1].trim_ascii_end();
        b"(,=:[!&|?{;>".contains(&self.previous)
            || ["#if", " if", " return"].iter().any(|word| before.ends_with(word.as_bytes()))
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = memchr::memmem::find(&self.bytes[self.at..], end);
        self.at = found.map_or(self.bytes.len(), |length| self.at + length + end.len());
    }

    fn step_in_template(&mut self, byte: u8) {
        match (byte, self.bytes.get(self.at)) {
            (b'\\', _) => self.at += 1,
            (b'`', _) => _ = self.open.pop(),
            (b'$', Some(b'{')) => {
                self.at += 1;
                self.open.push(b'{');
            }
            _ => {}
        }
    }

    /// Says whether the byte is at the top level.
    fn step_in_code(&mut self, byte: u8) -> bool {
        let was_outside = self.open.is_empty();
        match (byte, self.bytes.get(self.at)) {
            (b'/', Some(b'/')) => self.skip_past(b"\n"),
            (b'/', Some(b'*')) => self.skip_past(b"*/"),
            (b'/', _) if self.starts_regex() => self.skip_quoted(byte),
            (b'"' | b'\'', _) => self.skip_quoted(byte),
            (b'(' | b'[' | b'{' | b'`', _) => self.open.push(byte),
            (b')' | b']' | b'}', _) => _ = self.open.pop(),
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            self.previous = byte;
        }
        was_outside || self.open.is_empty()
    }
}

impl Iterator for Signs<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        loop {
            let at = self.at;
            let byte = *self.bytes.get(at)?;
            self.at += 1;
            if self.open.last() == Some(&b'`') {
                self.step_in_template(byte);
            } else if self.step_in_code(byte) {
                return Some(at);
            }
        }
    }
}

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    braces: Braces,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, braces: Braces) -> Self {
        Self { text, at: 0, braces }
    }

    pub fn starting_at(self, at: u32) -> Self {
        Self { at: self.text.len().min(at as usize), ..self }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Goes to the first byte that `stops`, or to the end. Gives what it has passed.
    fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> Span {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| !stops(byte)).count();
        span(start, self.at)
    }

    /// Goes past `end`. Gives what lies before it.
    fn take_past(&mut self, end: &str) -> Span {
        let start = self.at;
        let length = memchr::memmem::find(self.rest(), end.as_bytes());
        self.at = length.map_or(self.text.len(), |length| start + length + end.len());
        span(start, length.map_or(self.at, |length| start + length))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix.as_bytes());
        if is_there {
            self.at += prefix.len();
        }
        is_there
    }

    fn skip_spaces(&mut self) {
        self.take_until(|byte| !byte.is_ascii_whitespace());
    }

    /// The content of an element that holds no markup, such as a script. It goes past the end tag.
    pub fn raw_text(&mut self, tag: &Tag) -> Span {
        if tag.is_empty {
            return span(self.at, self.at);
        }
        let content = self.take_past(&format!("</{}", Markup(self.text).slice(tag.name)));
        self.take_past(">");
        content
    }

    /// The code after a single brace. It goes past the closing one.
    fn braced(&mut self) -> Span {
        let markup = Markup(self.text);
        // The end of a block, as in `{/if}`, starts no regex.
        if self.rest().starts_with(b"/") && self.rest().get(1).is_some_and(u8::is_ascii_lowercase) {
            let word = self.rest()[1..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
            if self.rest()[1 + word..].trim_ascii_start().starts_with(b"}") {
                return markup.trim(self.take_past("}"));
            }
        }
        let start = self.at;
        let bytes = self.text.as_bytes();
        let mut depth = 0;
        let end = markup.top_level(span(start, bytes.len())).find(|&at| {
            depth += i32::from(bytes[at] == b'{') - i32::from(bytes[at] == b'}');
            depth < 0
        });
        self.at = end.map_or(bytes.len(), |end| end + 1);
        markup.trim(span(start, end.unwrap_or(self.at)))
    }

    fn start_tag(&mut self, start: usize) -> Tag {
        let name = self.take_until(ends_name);
        let mut attributes = Vec::new();
        let mut is_empty = VOID_ELEMENTS.contains(&Markup(self.text).slice(name));
        loop {
            self.skip_spaces();
            if self.eat("/>") {
                is_empty = true;
                break;
            }
            if self.eat(">") || self.rest().is_empty() {
                break;
            }
            if !self.eat("/") {
                attributes.push(self.attribute());
            }
        }
        Tag { name, whole: span(start, self.at), attributes, is_empty }
    }

    fn attribute(&mut self) -> Attribute {
        if self.braces == Braces::Single && self.eat("{") {
            let name = span(self.at, self.at);
            return Attribute { name, value: None, expressions: vec![self.braced()] };
        }
        let name = self.take_until(|byte| ends_name(byte) || byte == b'=');
        let mut expressions = Vec::new();
        self.skip_spaces();
        let value = self.eat("=").then(|| self.attribute_value(&mut expressions));
        Attribute { name, value, expressions }
    }

    fn attribute_value(&mut self, expressions: &mut Vec<Span>) -> Span {
        self.skip_spaces();
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote));
        let has_braces = self.braces == Braces::Single;
        let stops = |byte: u8| match quote {
            _ if has_braces && byte == b'{' => true,
            Some(quote) => quote.as_bytes() == [byte],
            None => byte.is_ascii_whitespace() || byte == b'>',
        };
        let start = self.at;
        self.take_until(stops);
        while has_braces && self.eat("{") {
            expressions.push(self.braced());
            if quote.is_some() || !self.rest().starts_with(b"/>") {
                self.take_until(stops);
            }
        }
        let value = span(start, self.at);
        self.eat(quote.unwrap_or_default());
        value
    }

    /// What an `@` or a single brace starts or ends.
    fn block(&mut self) -> Option<Token> {
        let start = self.at;
        if self.eat("}") {
            return Some(Token::BlockEnd(self.at as u32));
        }
        if self.eat("{") {
            return Some(Token::Block { head: span(start, start), whole: span(start, self.at) });
        }
        self.at += 1;
        let markup = Markup(self.text);
        let keyword = markup.slice(self.take_until(|byte| !byte.is_ascii_lowercase()));
        let last = match keyword {
            "let" => b';',
            _ if BLOCKS.contains(&keyword) => b'{',
            _ => return None,
        };
        let mut signs = markup.top_level(span(self.at, self.text.len()));
        let end = signs.find(|&at| self.text.as_bytes()[at] == last).unwrap_or(self.text.len());
        self.at = self.text.len().min(end + 1);
        Some(Token::Block { head: markup.trim(span(start + 1, end)), whole: span(start, self.at) })
    }

    /// The token that starts here, if one does. It goes on in either case.
    fn token(&mut self) -> Option<Token> {
        let start = self.at;
        if self.eat("<!--") {
            self.take_past("-->");
            return Some(Token::Comment(span(start, self.at)));
        }
        if self.eat("</") {
            let name = self.take_until(ends_name);
            self.take_past(">");
            return Some(Token::End { name, whole: span(start, self.at) });
        }
        if self.eat("<") {
            let is_tag = self.rest().first().is_some_and(u8::is_ascii_alphabetic);
            return is_tag.then(|| Token::Start(self.start_tag(start)));
        }
        if self.braces == Braces::WithBlocks && !self.rest().starts_with(b"{{") {
            return self.block();
        }
        self.at += 1;
        let code = if self.braces == Braces::Single {
            self.braced()
        } else if self.eat("{") {
            Markup(self.text).trim(self.take_past("}}"))
        } else {
            return None;
        };
        Some(Token::Expression { code, whole: span(start, self.at) })
    }
}

impl Iterator for Scanner<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        loop {
            self.at += match self.braces {
                Braces::WithBlocks => self.rest().iter().position(|it| b"<{}@".contains(it))?,
                Braces::None => memchr::memchr(b'<', self.rest())?,
                _ => memchr::memchr2(b'<', b'{', self.rest())?,
            };
            if let Some(token) = self.token() {
                return Some(token);
            }
        }
    }
}

fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'/' || byte == b'>'
}
