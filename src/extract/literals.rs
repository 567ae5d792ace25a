//! Text that is not code but may name some: strings, examples in docs, and computed names.

use std::sync::LazyLock;

use regex::Regex;

use super::builder::Builder;
use super::captures::{Hints, Part, Role, Syntax};
use super::exprs::Position;
use super::facts::{DefId, Form, Literal, LiteralKind, Lookup, LookupKind, ScopeId, Span};
use super::marks::Mark;
use super::preprocess::Hidden;
use crate::source::clipped;

/// A longer literal is data, and only its start is kept.
const MAX_LITERAL_CHARS: usize = 20_000;
/// The pattern of a name about which nothing is known.
const ANY_NAME: &str = "*";

/// The holes of a format string or a template: `%s`, `{}`, `${x}`, `#{x}` and `$x`.
static HOLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%(\(\w+\))?[sdrv]|[$#]?\{[^}]*\}|\$\w+").expect("it is a valid regex")
});

/// A string without its quotes and the letters before them, or a Ruby symbol without its colon.
pub fn contents(written: &str) -> &str {
    let quotes = ['"', '\'', '`'];
    let is_prefix = |c: char| c.is_ascii_alphanumeric() || "#@$:".contains(c);
    let quoted = written.trim_start_matches(is_prefix);
    match quoted.chars().next().filter(|first| quotes.contains(first)) {
        Some(quote) => quoted.trim_end_matches('#').trim_matches(quote),
        None => written.trim_start_matches(':'),
    }
}

impl<'a> Builder<'a> {
    /// Runs after the definitions and imports, whose docs and modules are no literals.
    pub fn add_literals(&mut self) {
        for (index, mark) in self.marks.iter().enumerate() {
            let scope = self.progress[index].scope;
            match mark.role {
                Role::Text(kind) => self.add_literal(mark, kind, scope),
                Role::Lookup(kind) => self.add_lookup(mark, kind, scope),
                _ => {}
            }
        }
    }

    fn add_literal(&mut self, mark: &Mark, kind: LiteralKind, scope: ScopeId) {
        let is_taken = self.taken_strings.range(mark.span.start..mark.span.end).next().is_some();
        let is_annotation = matches!(self.mark_at(mark.span), Some((_, Syntax::Same)));
        let written = self.text.slice(mark.span);
        match kind {
            LiteralKind::String if is_taken || is_annotation => {}
            LiteralKind::String => self.push_literal(kind, contents(written), scope, mark.span),
            _ => self.push_literal(kind, written, scope, mark.span),
        }
    }

    /// Keeps the words of a part of the source that the parser was not shown.
    pub fn add_unread_tokens(&mut self, hidden: &Hidden) {
        let at = self.byte_at(hidden.lines.start, hidden.column);
        let span = Span { start: at, end: at };
        self.push_literal(LiteralKind::Tokens, &hidden.words, self.scope_at(at), span);
    }

    /// Keeps the lines of a definition's documentation if a test runner could run some of them.
    pub fn add_example(&mut self, lines: &[&str], scope: ScopeId, span: Span) {
        let starts_example =
            |line: &&str| [">>> ", "```"].iter().any(|sign| line.trim_start().starts_with(sign));
        if !self.rules.outline && lines.iter().any(starts_example) {
            self.push_literal(LiteralKind::Example, &lines.join("\n"), scope, span);
        }
    }

    fn push_literal(&mut self, kind: LiteralKind, text: &str, scope: ScopeId, span: Span) {
        if text.contains(char::is_alphabetic) {
            let text = self.shown(clipped(text, MAX_LITERAL_CHARS));
            let line = self.text.line_of(span.start);
            self.facts.literals.push(Literal { kind, text, scope, at: span.start, line });
        }
    }

    fn add_lookup(&mut self, mark: &Mark, kind: LookupKind, scope: ScopeId) {
        let pattern = match mark.part(Part::Value) {
            Some(name) => self.pattern_of(name, scope),
            None => ANY_NAME.to_owned(),
        };
        // A member that is spelled out is a string like any other.
        if kind == LookupKind::Member && !pattern.contains('*') {
            return;
        }
        let at = mark.span.start;
        let object = match self.part(mark, Part::Object, Position::Value) {
            None if mark.hints.contains(Hints::ON_THIS) => {
                Some(self.push_expr(Form::This, scope, at))
            }
            None if mark.hints.contains(Hints::THIS_FILE) => {
                Some(self.push_expr(Form::Def(DefId::FILE), scope, at))
            }
            written => written,
        };
        let lookup = Lookup {
            kind,
            object,
            needs_holder: mark.hints.contains(Hints::NEEDS_HOLDER) && pattern == ANY_NAME,
            pattern: self.shown(&pattern),
            scope,
            at,
            line: self.text.line_of(at),
        };
        self.facts.lookups.push(lookup);
    }

    /// What the text at `span` may come to, with `*` for each part that is computed.
    fn pattern_of(&mut self, span: Span, scope: ScopeId) -> String {
        let span = self.only_value(span, scope).unwrap_or(span);
        let written = self.text.slice(span);
        if written.starts_with(|c: char| c.is_ascii_digit()) {
            return written.to_owned();
        }
        let strings = self.strings_within(span);
        let template = |string: Span| HOLE.replace_all(contents(self.text.slice(string)), ANY_NAME);
        let mut pattern = ANY_NAME.to_owned();
        if let Some(&first) = strings.first().filter(|first| first.start == span.start) {
            let rest = self.text.between(first.end, span.end).trim_start();
            if rest.is_empty() || rest.starts_with('%') || rest.starts_with(".format") {
                return template(first).into_owned();
            }
            if rest.starts_with(['+', '.']) {
                pattern.insert_str(0, &template(first));
            }
        }
        if let Some(&last) = strings.last().filter(|last| last.end == span.end)
            && self.text.between(span.start, last.start).trim_end().ends_with(['+', '.'])
        {
            pattern.push_str(&template(last));
        }
        pattern
    }

    /// What the local variable at `span` is given, if it is given something just once.
    fn only_value(&mut self, span: Span, scope: ScopeId) -> Option<Span> {
        self.mark_at(span).filter(|&(_, syntax)| syntax == Syntax::Name)?;
        let name = self.name(self.text.slice(span));
        *self.only_values.get(&self.visible_def(scope, name)?)?
    }

    fn strings_within(&self, span: Span) -> Vec<Span> {
        let first = self.marks.partition_point(|mark| mark.span.start < span.start);
        let inside = self.marks[first..].iter().take_while(|mark| mark.span.start < span.end);
        let strings = inside.filter(|mark| mark.role == Role::Text(LiteralKind::String));
        strings.map(|mark| mark.span).filter(|&string| span.covers(string)).collect()
    }
}
