//! The blocks of a `.vue` file, and the directives of its template.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::markup::{Attribute, Braces, MAX_NESTING, Markup, Scanner, Tag, Token, span};
use super::{Component, Origin, Piece, Script};
use crate::extract::Failure;
use crate::extract::facts::Span;

/// The tags that name no component: those of HTML, SVG and MathML, and Vue's own.
static ELEMENTS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "a abbr address area article aside audio b base bdi bdo blockquote body br button canvas caption \
     center cite code col colgroup data datalist dd del details dfn dialog div dl dt em embed fieldset \
     figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input \
     ins kbd label legend li link main map mark menu meta meter nav noscript object ol optgroup option \
     output p param picture pre progress q rp rt ruby s samp script search section select small source \
     span strong style sub summary sup table tbody td textarea tfoot th thead time title tr track u ul \
     var video wbr \
     animate animateMotion animateTransform circle clipPath defs desc ellipse filter foreignObject g \
     image line linearGradient marker mask metadata mpath path pattern polygon polyline radialGradient \
     rect set stop svg switch symbol text textPath tspan use view \
     math mfrac mi mn mo mroot mrow msqrt msub msup mtext \
     component slot template"
        .split(' ')
        .collect()
});
const BUILT_IN_DIRECTIVES: [&str; 15] = [
    "bind", "cloak", "else", "else-if", "for", "html", "if", "memo", "model", "on", "once", "pre",
    "show", "slot", "text",
];

static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^\(?(.*?)\)?\s+(?:in|of)\s+(.+)$").expect("it is a valid regex")
});
static STYLE_BINDING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bv-bind\(\s*(?:'([^']*)'|"([^"]*)"|([\w$.]+))\s*\)"#)
        .expect("it is a valid regex")
});

/// An element whose end tag has not come yet.
struct Open {
    name: Span,
    /// Where it starts, if it declares variables.
    scope_start: Option<u32>,
    /// It has `v-pre`, or lies in one that has.
    is_verbatim: bool,
}

struct Reader<'a> {
    markup: Markup<'a>,
    scanner: Scanner<'a>,
    component: Component,
    /// What names a variable only if there is a `<script setup>`.
    setup_names: Vec<Span>,
}

pub fn scan(text: &str) -> Result<Component, Failure> {
    let mut reader = Reader {
        markup: Markup(text),
        scanner: Scanner::new(text, Braces::Double),
        component: Component::default(),
        setup_names: Vec::new(),
    };
    while let Some(token) = reader.scanner.next() {
        match token {
            Token::Start(tag) => reader.block(&tag)?,
            Token::Comment(comment) => reader.add(Piece::Comment(comment)),
            _ => {}
        }
    }
    let Reader { mut component, setup_names, .. } = reader;
    if component.scripts.iter().any(|script| script.is_instance) {
        component.pieces.extend(setup_names.into_iter().map(Piece::Name));
    }
    Ok(component)
}

impl Reader<'_> {
    fn add(&mut self, piece: Piece) {
        self.component.pieces.push(piece);
    }

    fn block(&mut self, tag: &Tag) -> Result<(), Failure> {
        let markup = self.markup;
        let name = markup.slice(tag.name);
        let is_html = markup.value(tag, "lang").is_none_or(|lang| markup.slice(lang) == "html");
        if name == "template" && is_html && !tag.is_empty {
            let whole = Span { end: self.template(tag)?, ..tag.whole };
            self.component.template = Some(whole);
            self.component.instance.push(whole);
            return Ok(());
        }
        let content = self.scanner.raw_text(tag);
        match name {
            "template" if !tag.is_empty => {
                self.add(Piece::Unread(content));
                self.component.instance.push(content);
            }
            "script" => self.script(tag, content),
            "style" => self.style(content),
            _ => {}
        }
        Ok(())
    }

    fn script(&mut self, tag: &Tag, content: Span) {
        let markup = self.markup;
        let is_instance = markup.attribute(tag, "setup").is_some();
        self.component.scripts.push(Script { span: content, is_instance });
        self.component
            .instance
            .extend(is_instance.then_some(Span { end: content.end, ..tag.whole }));
        self.component.pieces.extend(markup.value(tag, "generic").map(Piece::TypeParameters));
        self.component.pieces.extend(markup.value(tag, "src").map(Piece::Source));
    }

    fn style(&mut self, content: Span) {
        let offset = content.start as usize;
        for found in STYLE_BINDING.captures_iter(self.markup.slice(content)) {
            if let Some(code) = found.iter().skip(1).flatten().next() {
                let code = span(offset + code.start(), offset + code.end());
                self.add(Piece::Expression(code));
                self.component.instance.push(code);
            }
        }
    }

    /// Reads up to the end of the element that `root` starts, and says where that is.
    fn template(&mut self, root: &Tag) -> Result<u32, Failure> {
        let markup = self.markup;
        let mut open = vec![Open { name: root.name, scope_start: None, is_verbatim: false }];
        let mut end = markup.0.len() as u32;
        while let Some(&Open { is_verbatim, .. }) = open.last() {
            match self.scanner.next() {
                None => break,
                Some(Token::Start(_)) if open.len() > MAX_NESTING => return Err(Failure::TooDeep),
                Some(Token::Start(tag)) => open.extend(self.element(&tag, is_verbatim)),
                Some(Token::End { name, whole }) => {
                    let is_closed = |it: &Open| markup.slice(it.name) == markup.slice(name);
                    if let Some(position) = open.iter().rposition(is_closed) {
                        self.close(open.split_off(position), whole.end);
                        end = if position == 0 { whole.end } else { end };
                    }
                }
                Some(Token::Expression { code, .. }) if !is_verbatim => {
                    self.add(Piece::Expression(code));
                }
                Some(Token::Comment(comment)) => self.add(Piece::Comment(comment)),
                Some(_) => {}
            }
        }
        self.close(open, end);
        Ok(end)
    }

    fn close(&mut self, elements: Vec<Open>, end: u32) {
        for start in elements.into_iter().filter_map(|element| element.scope_start) {
            self.add(Piece::Scope(Span { start, end }));
        }
    }

    /// Gives the element, unless it is closed already.
    fn element(&mut self, tag: &Tag, is_in_verbatim: bool) -> Option<Open> {
        let is_verbatim = is_in_verbatim || self.markup.attribute(tag, "v-pre").is_some();
        let known = self.component.pieces.len();
        if !is_verbatim {
            self.tag_name(tag);
            for attribute in &tag.attributes {
                self.attribute(tag, attribute);
            }
        }
        let declares = |piece: &Piece| matches!(piece, Piece::Variables { .. });
        let has_scope = self.component.pieces[known..].iter().any(declares);
        let scope_start = has_scope.then_some(tag.whole.start);
        let element = Open { name: tag.name, scope_start, is_verbatim };
        if matches!(self.markup.slice(tag.name), "script" | "style") {
            self.scanner.raw_text(tag);
        } else if !tag.is_empty {
            return Some(element);
        }
        self.close(vec![element], tag.whole.end);
        None
    }

    fn tag_name(&mut self, tag: &Tag) {
        let markup = self.markup;
        // On a component, `is` is a prop like any other.
        let chosen = markup.value(tag, "is").filter(|_| ELEMENTS.contains(markup.slice(tag.name)));
        let chosen = chosen.map(|is| markup.after(is, "vue:").unwrap_or(is));
        let name = chosen.unwrap_or(tag.name);
        let written = markup.slice(name);
        let is_svg_filter =
            written.strip_prefix("fe").is_some_and(|it| it.starts_with(char::is_uppercase));
        if written.contains('.') && markup.is_path(name) {
            self.add(Piece::Call { callee: name, whole: tag.whole });
        } else if !ELEMENTS.contains(written) && !is_svg_filter && !written.is_empty() {
            self.add(Piece::Tag { name, whole: tag.whole });
        }
    }

    fn attribute(&mut self, tag: &Tag, attribute: &Attribute) {
        let markup = self.markup;
        let value = attribute.value.map(|value| markup.trim(value));
        let Some((directive, argument)) = self.directive(attribute.name) else {
            if markup.slice(attribute.name) == "ref" {
                self.setup_names.extend(value.filter(|&name| markup.is_path(name)));
            }
            return;
        };
        if let Some(computed) = markup.after(argument, "[") {
            self.add(Piece::Expression(markup.before(computed, &[']'])));
        }
        match (directive, value) {
            ("for", Some(value)) => self.repetition(tag, value),
            ("slot", Some(patterns)) => {
                let is_own = markup.slice(attribute.name).ends_with("scope");
                let visible_from = if is_own { tag.whole.start } else { tag.whole.end };
                self.add(Piece::Variables { patterns, visible_from, origin: None });
            }
            ("on", Some(callee)) if argument.start < argument.end && markup.is_path(callee) => {
                self.add(Piece::Call { callee, whole: Span { end: callee.end, ..attribute.name } });
            }
            ("on", Some(code)) => self.add(Piece::Statements(code)),
            (_, Some(code)) => self.add(Piece::Expression(code)),
            // `:user-id` is short for `:user-id="userId"`.
            ("bind", None) => self.add(Piece::Name(markup.before(argument, &['.']))),
            (_, None) => {}
        }
        if !BUILT_IN_DIRECTIVES.contains(&directive) {
            self.setup_names.push(markup.before(attribute.name, &[':', '.']));
        }
    }

    /// The name of a directive without its `v-`, and what follows its colon.
    fn directive(&self, attribute: Span) -> Option<(&'static str, Span)> {
        let markup = self.markup;
        let nothing = Span { start: attribute.end, ..attribute };
        if markup.slice(attribute) == "slot-scope" {
            return Some(("slot", nothing));
        }
        for (sign, name) in [(":", "bind"), (".", "bind"), ("@", "on"), ("#", "slot")] {
            if let Some(argument) = markup.after(attribute, sign) {
                return Some((name, argument));
            }
        }
        let name = markup.before(markup.after(attribute, "v-")?, &[':', '.']);
        let argument = markup.after(Span { start: name.end, ..attribute }, ":");
        let mut known = BUILT_IN_DIRECTIVES.into_iter();
        let name = known.find(|&known| known == markup.slice(name)).unwrap_or("custom");
        Some((name, argument.unwrap_or(nothing)))
    }

    /// `(item, index) in items`
    fn repetition(&mut self, tag: &Tag, value: Span) {
        let markup = self.markup;
        let found = LOOP.captures(markup.slice(value));
        let Some((patterns, items)) = found.and_then(|found| found.get(1).zip(found.get(2))) else {
            return self.add(Piece::Expression(value));
        };
        // In `tab in tab.children`, the second `tab` is that of the element around this one.
        let is_shadowing = items.as_str().split(['.', '?', '[']).next() == Some(patterns.as_str());
        let visible_from = if is_shadowing { value.end } else { tag.whole.start };
        let offset = value.start as usize;
        let patterns = span(offset + patterns.start(), offset + patterns.end());
        let items = span(offset + items.start(), offset + items.end());
        self.add(Piece::Expression(items));
        self.add(Piece::Variables { patterns, visible_from, origin: Some(Origin::ItemOf(items)) });
    }
}
