//! The scripts of a `.svelte` file, and the blocks and directives of its markup.

use super::markup::{Attribute, Braces, MAX_NESTING, Markup, Scanner, Tag, Token, span};
use super::{Component, Origin, Piece, Script};
use crate::extract::Failure;
use crate::extract::facts::Span;

/// How the names of the DOM's events start. Another prop of a component that starts with `on` and
/// has no capital may be plain data, as `online` is.
const EVENTS: &str = "blur cancel change click close confirm contextmenu copy dblclick delete drag \
    drop error focus input key load mouse open paste pointer reset save scroll select submit toggle touch";

/// An element, or a branch of a block, whose end has not come yet.
struct Open {
    start: u32,
    kind: OpenKind,
}

#[derive(Clone, Copy)]
enum OpenKind {
    Element { name: Span, has_scope: bool },
    Branch { awaited: Option<Span> },
    Snippet { name: Span, parameters: Span, body_start: u32 },
}

struct Reader<'a> {
    markup: Markup<'a>,
    scanner: Scanner<'a>,
    component: Component,
    open: Vec<Open>,
}

pub fn scan(text: &str) -> Result<Component, Failure> {
    let mut reader = Reader {
        markup: Markup(text),
        scanner: Scanner::new(text, Braces::Single),
        component: Component::default(),
        open: Vec::new(),
    };
    while let Some(token) = reader.scanner.next() {
        match token {
            _ if reader.open.len() > MAX_NESTING => return Err(Failure::TooDeep),
            Token::Start(tag) => reader.element(&tag),
            Token::End { name, whole } => reader.end_element(name, whole.end),
            Token::Expression { code, whole } => reader.braced(code, whole),
            Token::Comment(comment) => reader.add(Piece::Comment(comment)),
            Token::Block { .. } | Token::BlockEnd(_) => {}
        }
    }
    reader.close_from(0, text.len() as u32);
    let mut component = reader.component;
    component.instance = around_module_scripts(&component.scripts, Markup(text));
    Ok(component)
}

/// All but what runs when the file is loaded.
fn around_module_scripts(scripts: &[Script], markup: Markup) -> Vec<Span> {
    let mut parts = Vec::new();
    let mut start = 0;
    for script in scripts.iter().filter(|script| !script.is_instance) {
        parts.push(Span { start, end: script.span.start });
        start = script.span.end;
    }
    parts.push(Span { start, end: markup.0.len() as u32 });
    // The first part is often no more than the start tag of a module script.
    parts.retain(|&part| markup.slice(part).trim().lines().count() > 1 || part.start == start);
    parts
}

impl Reader<'_> {
    fn add(&mut self, piece: Piece) {
        self.component.pieces.push(piece);
    }

    fn close_from(&mut self, position: usize, end: u32) {
        for Open { start, kind } in self.open.split_off(position) {
            let whole = Span { start, end };
            match kind {
                OpenKind::Element { has_scope: false, .. } => {}
                OpenKind::Element { .. } | OpenKind::Branch { .. } => self.add(Piece::Scope(whole)),
                OpenKind::Snippet { name, parameters, body_start } => {
                    let body = Span { start: body_start, end };
                    self.add(Piece::Snippet { name, parameters, body, whole });
                }
            }
        }
    }

    fn element(&mut self, tag: &Tag) {
        let markup = self.markup;
        let name = markup.slice(tag.name);
        if matches!(name, "script" | "style") {
            let content = self.scanner.raw_text(tag);
            if name == "script" && self.open.is_empty() {
                self.script(tag, content);
            }
            return;
        }
        let is_component = name.starts_with(char::is_uppercase) || name.contains('.');
        let chosen = markup.attribute(tag, "this").filter(|_| name == "svelte:component");
        let chosen = chosen.and_then(|this| this.expressions.first().copied());
        let callee = chosen.or(is_component.then_some(tag.name)).filter(|&it| markup.is_path(it));
        self.component.pieces.extend(callee.map(|callee| Piece::Call { callee, whole: tag.whole }));
        for attribute in &tag.attributes {
            if callee.is_none_or(|callee| attribute.expressions != [callee]) {
                self.attribute(attribute, is_component);
            }
        }
        let declares = |attribute: &Attribute| markup.slice(attribute.name).starts_with("let:");
        // A snippet within a component's tags is a prop of it, and may have a namesake in the next.
        let has_scope = is_component || tag.attributes.iter().any(declares);
        let kind = OpenKind::Element { name: tag.name, has_scope };
        self.open.push(Open { start: tag.whole.start, kind });
        if tag.is_empty {
            self.close_from(self.open.len() - 1, tag.whole.end);
        }
    }

    fn end_element(&mut self, closed: Span, end: u32) {
        let markup = self.markup;
        let names = self.open.iter().rev().map_while(|open| match open.kind {
            OpenKind::Element { name, .. } => Some(markup.slice(name)),
            _ => None,
        });
        if let Some(inner) = { names }.position(|name| name == markup.slice(closed)) {
            self.close_from(self.open.len() - 1 - inner, end);
        }
    }

    fn script(&mut self, tag: &Tag, content: Span) {
        let markup = self.markup;
        let is_module = markup.attribute(tag, "module").is_some()
            || markup.value(tag, "context").is_some_and(|it| markup.slice(it) == "module");
        self.component.scripts.push(Script { span: content, is_instance: !is_module });
        self.component.pieces.extend(markup.value(tag, "generics").map(Piece::TypeParameters));
    }

    fn attribute(&mut self, attribute: &Attribute, is_of_component: bool) {
        let markup = self.markup;
        let prefix = markup.before(attribute.name, &[':']);
        let argument = markup.after(Span { start: prefix.end, ..attribute.name }, ":");
        let argument = argument.map(|argument| markup.before(argument, &['|']));
        let name = markup.slice(prefix);
        let only = attribute.expressions.first().copied();
        match (name, argument, only) {
            ("let", Some(own), renamed) => {
                let patterns = renamed.unwrap_or(own);
                return self.add(Piece::Variables { patterns, visible_from: 0, origin: None });
            }
            ("use" | "transition" | "in" | "out" | "animate", Some(callee), _) => {
                self.add(Piece::Call { callee, whole: attribute.name });
            }
            ("bind" | "class" | "style", Some(own), _) if attribute.value.is_none() => {
                self.add(Piece::Name(own));
            }
            (_, _, Some(callee)) if is_handler(name, is_of_component) && markup.is_path(callee) => {
                let whole = Span { end: callee.end, ..attribute.name };
                return self.add(Piece::Call { callee, whole });
            }
            _ => {}
        }
        for &code in &attribute.expressions {
            let bare = markup.after(code, "...").or(markup.after(code, "@attach"));
            self.add(Piece::Expression(bare.unwrap_or(code)));
        }
    }

    /// Anything in braces outside a tag.
    fn braced(&mut self, code: Span, whole: Span) {
        let markup = self.markup;
        let written = markup.slice(code);
        let length = written.bytes().skip(1).take_while(u8::is_ascii_lowercase).count() + 1;
        let keyword = written.get(..length).unwrap_or_default();
        let rest = markup.after(code, keyword).unwrap_or(code);
        match keyword {
            "#if" | "#key" => {
                self.open_branch(whole, None);
                self.add(Piece::Expression(rest));
            }
            "#each" => self.each(rest, whole),
            "#await" => self.awaiting(rest, whole),
            "#snippet" => self.snippet(rest, whole),
            ":else" | ":then" | ":catch" => self.next_branch(keyword, rest, whole),
            "/if" | "/key" | "/each" | "/await" | "/snippet" => _ = self.close_block(whole.end),
            "@const" => self.add(Piece::Constant(rest)),
            "@html" | "@render" | "@debug" => self.add(Piece::Expression(rest)),
            _ => self.add(Piece::Expression(code)),
        }
    }

    fn open_branch(&mut self, head: Span, awaited: Option<Span>) {
        self.open.push(Open { start: head.start, kind: OpenKind::Branch { awaited } });
    }

    fn close_block(&mut self, end: u32) -> Option<OpenKind> {
        let is_block = |open: &Open| !matches!(open.kind, OpenKind::Element { .. });
        let position = self.open.iter().rposition(is_block)?;
        let kind = self.open[position].kind;
        self.close_from(position, end);
        Some(kind)
    }

    fn next_branch(&mut self, keyword: &str, rest: Span, head: Span) {
        let awaited = match self.close_block(head.start) {
            Some(OpenKind::Branch { awaited }) => awaited,
            _ => None,
        };
        self.open_branch(head, awaited);
        match keyword {
            ":else" => self.add(Piece::Expression(self.markup.after(rest, "if").unwrap_or(rest))),
            ":then" => self.declare(rest, awaited.map(Origin::Awaited)),
            _ => self.declare(rest, None),
        }
    }

    fn declare(&mut self, patterns: Span, origin: Option<Origin>) {
        self.add(Piece::Variables { patterns, visible_from: patterns.end, origin });
    }

    /// What stands before and after the last `word` that is in no brackets.
    fn split(&self, code: Span, word: &str) -> Option<(Span, Span)> {
        let markup = self.markup;
        let bytes = &markup.0.as_bytes()[..code.end as usize];
        let is_word = |&at: &usize| {
            let after = bytes[at + 1..].strip_prefix(word.as_bytes());
            bytes[at].is_ascii_whitespace()
                && after
                    .is_some_and(|after| after.first().is_none_or(|it| b" \t\r\n{[".contains(it)))
        };
        let at = markup.top_level(code).filter(is_word).last()?;
        let after = span(at + 1 + word.len(), code.end as usize);
        Some((markup.trim(span(code.start as usize, at)), markup.trim(after)))
    }

    /// What stands before some brackets at the end of `code`, and what they hold.
    fn split_brackets(&self, code: Span) -> (Span, Span) {
        let markup = self.markup;
        let start = markup.top_level(code).filter(|&at| markup.0.as_bytes()[at] == b'(').last();
        match start.filter(|_| markup.slice(code).ends_with(')')) {
            Some(at) => (span(code.start as usize, at), span(at + 1, code.end as usize - 1)),
            None => (code, Span { start: code.end, ..code }),
        }
    }

    /// `items as item, index (key)`
    fn each(&mut self, rest: Span, head: Span) {
        self.open_branch(head, None);
        let Some((items, declared)) = self.split(rest, "as") else {
            return self.add(Piece::Expression(rest));
        };
        let (patterns, key) = self.split_brackets(declared);
        self.add(Piece::Expression(items));
        self.declare(patterns, Some(Origin::ItemOf(items)));
        self.add(Piece::Expression(key));
    }

    /// `promise`, `promise then value` or `promise catch error`
    fn awaiting(&mut self, rest: Span, head: Span) {
        let then = self.split(rest, "then");
        let parts = then.or_else(|| self.split(rest, "catch"));
        let promise = parts.map_or(rest, |(promise, _)| promise);
        self.open_branch(head, Some(promise));
        self.add(Piece::Expression(promise));
        if let Some((_, patterns)) = parts {
            self.declare(patterns, then.map(|_| Origin::Awaited(promise)));
        }
    }

    /// `name(parameters)`
    fn snippet(&mut self, rest: Span, head: Span) {
        let (before, parameters) = self.split_brackets(rest);
        let name = self.markup.trim(self.markup.before(before, &['<']));
        let kind = OpenKind::Snippet { name, parameters, body_start: rest.end };
        self.open.push(Open { start: head.start, kind });
    }
}

fn is_handler(attribute: &str, is_of_component: bool) -> bool {
    attribute.strip_prefix("on").is_some_and(|event| {
        !is_of_component
            || !event.starts_with(char::is_lowercase)
            || EVENTS.split(' ').any(|known| event.starts_with(known))
    })
}
