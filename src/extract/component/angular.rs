//! The bindings, blocks and pipes of an Angular template.

use std::sync::LazyLock;

use regex::Regex;

use super::markup::{Attribute, Braces, MAX_NESTING, Markup, Scanner, Tag, Token, span};
use super::pipes::pipes;
use super::{Origin, Piece};
use crate::extract::Failure;
use crate::extract::facts::Span;

static INTERPOLATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\{\{(.*?)\}\}").expect("it is a valid regex"));
/// One clause of a structural directive or a block: `let pet of pets`, `let i = index`, `user as u`.
static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let declaration = r"let\s+(?<variables>[\w$]+\s*(?:[=,].*)?)";
    let repetition = r"(?:let\s+)?(?<item>[\w$]+)\s+of\s+";
    let binding = r"(?<value>.*?)(?:(?:^|\s)as\s+(?<alias>[\w$]+))?";
    Regex::new(&format!("(?s)^(?:{declaration}|(?:{repetition})?{binding})$"))
        .expect("it is a valid regex")
});
/// What a clause after the first starts with.
static KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\w$]+(?:\s*:\s*|\s+)").expect("it is a valid regex"));

/// An element or a block whose end has not come yet.
struct Open {
    /// A block has none.
    name: Option<Span>,
    /// Where it starts, if it has variables of its own.
    scope_start: Option<u32>,
}

struct Reader<'a> {
    markup: Markup<'a>,
    scanner: Scanner<'a>,
    pieces: Vec<Piece>,
    open: Vec<Open>,
}

/// The pieces of the template that lies in this part of `text`.
pub fn scan(text: &str, template: Span) -> Result<Vec<Piece>, Failure> {
    let text = text.get(..template.end as usize).unwrap_or_default();
    let mut reader = Reader {
        markup: Markup(text),
        scanner: Scanner::new(text, Braces::WithBlocks).starting_at(template.start),
        pieces: vec![Piece::Template(template)],
        open: Vec::new(),
    };
    while let Some(token) = reader.scanner.next() {
        match token {
            _ if reader.open.len() > MAX_NESTING => return Err(Failure::TooDeep),
            Token::Start(tag) => reader.element(&tag),
            Token::End { name, whole } => reader.close(Some(name), whole.end),
            Token::Expression { code, .. } => reader.expression(code),
            Token::Comment(comment) => reader.pieces.push(Piece::Comment(comment)),
            Token::Block { head, whole } => reader.block(head, whole),
            Token::BlockEnd(end) => reader.close(None, end),
        }
    }
    reader.close_from(0, template.end);
    Ok(reader.pieces)
}

impl Reader<'_> {
    fn close(&mut self, closed: Option<Span>, end: u32) {
        let text = |name: Option<Span>| name.map(|name| self.markup.slice(name));
        if let Some(position) = self.open.iter().rposition(|open| text(open.name) == text(closed)) {
            self.close_from(position, end);
        }
    }

    fn close_from(&mut self, position: usize, end: u32) {
        for start in self.open.drain(position..).filter_map(|open| open.scope_start) {
            self.pieces.push(Piece::Scope(Span { start, end }));
        }
    }

    fn expression(&mut self, code: Span) {
        self.pieces.push(Piece::Statements(code));
        self.add_pipes(code);
    }

    fn add_pipes(&mut self, code: Span) {
        let offset = code.start as usize;
        for pipe in pipes(self.markup.slice(code)) {
            let name = span(offset + pipe.name.start, offset + pipe.name.end);
            // The name alone is a placeholder to the parser, and so an expression already.
            self.pieces.push(Piece::Tag { name, whole: Span { start: name.start - 1, ..name } });
        }
    }

    fn declare(&mut self, patterns: Span, visible_from: u32, origin: Option<Origin>) {
        self.pieces.push(Piece::Variables { patterns, visible_from, origin });
    }

    fn element(&mut self, tag: &Tag) {
        let markup = self.markup;
        let name = markup.slice(tag.name);
        if matches!(name, "script" | "style") || markup.attribute(tag, "ngNonBindable").is_some() {
            self.scanner.raw_text(tag);
            return;
        }
        if name.contains('-') {
            self.pieces.push(Piece::Tag { name: tag.name, whole: tag.whole });
        }
        for attribute in &tag.attributes {
            self.attribute(tag, attribute);
        }
        let is_structural = |it: &Attribute| markup.slice(it.name).starts_with('*');
        let has_scope = name == "ng-template" || tag.attributes.iter().any(is_structural);
        // A reference to an `ng-template` is for the code around it.
        let start =
            if name == "ng-template" { self.after_references(tag) } else { tag.whole.start };
        self.open.push(Open { name: Some(tag.name), scope_start: has_scope.then_some(start) });
        if tag.is_empty {
            self.close_from(self.open.len() - 1, tag.whole.end);
        }
    }

    fn after_references(&self, tag: &Tag) -> u32 {
        let is_reference = |it: &&Attribute| self.markup.slice(it.name).starts_with('#');
        tag.attributes.iter().rfind(is_reference).map_or(tag.whole.start, |it| it.name.end)
    }

    fn attribute(&mut self, tag: &Tag, attribute: &Attribute) {
        let markup = self.markup;
        let written = markup.slice(attribute.name);
        if let Some(variable) = markup.after(attribute.name, "#") {
            return self.declare(variable, 0, None);
        }
        if let Some(variable) = markup.after(attribute.name, "let-") {
            return self.declare(variable, tag.whole.end, None);
        }
        let signs = written.len() - written.trim_start_matches(['[', '(', '*']).len();
        let name = Span { start: attribute.name.start + signs as u32, ..attribute.name };
        let name = markup.before(name, &[']', ')']);
        // The attributes of HTML are in lower case, and few have a dash.
        if markup.slice(name).contains(|it: char| it.is_uppercase() || it == '-') {
            self.pieces.push(Piece::Tag { name, whole: attribute.name });
        }
        let Some(value) = attribute.value.map(|value| markup.trim(value)) else { return };
        if written.starts_with('*') {
            self.clauses(value, tag.whole.start);
        } else if signs > 0 || written.starts_with("bind-") {
            self.expression(value);
        } else {
            let offset = value.start as usize;
            for found in INTERPOLATION.captures_iter(markup.slice(value)) {
                if let Some(code) = found.get(1) {
                    self.expression(markup.trim(span(offset + code.start(), offset + code.end())));
                }
            }
        }
    }

    /// `head` is what stands between the `@` and the brace, or the semicolon of a `@let`.
    fn block(&mut self, head: Span, whole: Span) {
        let markup = self.markup;
        if let Some(declaration) = markup.after(head, "let ") {
            self.pieces.push(Piece::Constant(declaration));
            return self.add_pipes(declaration);
        }
        self.open.push(Open { name: None, scope_start: Some(whole.start) });
        let keyword = markup.before(head, &['(']);
        if keyword.end + 1 >= head.end {
            return;
        }
        let parameters = Span { start: keyword.end + 1, end: head.end - 1 };
        match markup.slice(keyword).trim() {
            "placeholder" | "loading" => {}
            "defer" => {
                for trigger in self.split(parameters) {
                    let trigger = markup.after(trigger, "prefetch ").unwrap_or(trigger);
                    if let Some(condition) = markup.after(trigger, "when ") {
                        self.expression(condition);
                    }
                }
            }
            _ => self.clauses(parameters, whole.start),
        }
    }

    fn split(&self, code: Span) -> Vec<Span> {
        let markup = self.markup;
        let ends = markup.top_level(code).filter(|&at| markup.0.as_bytes()[at] == b';');
        let mut start = code.start as usize;
        let mut parts = Vec::new();
        for end in ends.chain([code.end as usize]) {
            parts.push(markup.trim(span(start, end)));
            start = end + 1;
        }
        parts
    }

    fn clauses(&mut self, code: Span, scope_start: u32) {
        let clauses = self.split(code);
        for (position, mut clause) in clauses.iter().copied().enumerate() {
            if let Some(alias) = self.markup.after(clause, "as ") {
                self.declare(alias, clause.end, Some(Origin::Value(clauses[0])));
                continue;
            }
            let written = self.markup.slice(clause);
            let is_keyed = position > 0 && !written.starts_with("let ");
            // In `index as i`, the key is one of the directive's own values.
            if is_keyed && let Some(key) = KEY.find(written) {
                clause.start += key.end() as u32;
            }
            self.clause(clause, scope_start);
        }
    }

    fn clause(&mut self, clause: Span, scope_start: u32) {
        let markup = self.markup;
        let Some(found) = CLAUSE.captures(markup.slice(clause)) else { return };
        let offset = clause.start as usize;
        let part = |name: &str| {
            let part = found.name(name).filter(|part| !part.is_empty())?;
            Some(markup.trim(span(offset + part.start(), offset + part.end())))
        };
        let value = part("value");
        if let Some(value) = value {
            self.expression(value);
        }
        if let Some(item) = part("item") {
            self.declare(item, scope_start, value.map(Origin::ItemOf));
        }
        if let Some(variables) = part("variables") {
            self.declare(variables, scope_start, None);
        }
        if let Some(alias) = part("alias") {
            self.declare(alias, clause.end, value.map(Origin::Value));
        }
    }
}
