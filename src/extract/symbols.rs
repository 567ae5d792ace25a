//! What users see of a definition: its qualified name, lines, signature and documentation.

use super::builder::Builder;
use super::captures::{Hints, Part, Role};
use super::facts::{Def, DefId, ExprId, Flags, Form, Kind, ScopeId, Span, Symbol, SymbolIndex};
use super::marks::Mark;
use super::strings::{Name, Text};
use super::text;
use crate::lang::Exports;

/// A data file gives no more symbols than this, so that it cannot drown the code.
const MAX_OUTLINE_SYMBOLS: usize = 300;
/// Bounds the search for the comments and decorators of one definition.
const MAX_LEADERS: usize = 200;

impl<'a> Builder<'a> {
    pub fn add_file_symbol(&mut self) {
        let is_file_doc = |mark: &&&Mark| mark.hints.contains(Hints::FILE_DOC);
        let is_clause = |mark: &&Mark| {
            mark.role == Role::Def(Kind::Namespace) && mark.hints.contains(Hints::FILE_DOC)
        };
        let above_clause = self.marks.iter().find(is_clause).map(|clause| self.leaders_of(clause));
        let docs = self.leaders.iter().filter(is_file_doc).chain(above_clause.iter().flatten());
        let docs: Vec<&Mark> = docs.copied().collect();
        self.taken_strings.extend(docs.iter().map(|mark| mark.span.start));
        let lines: Vec<&str> = docs.iter().flat_map(|mark| self.words_of(mark)).collect();
        self.add_example(&lines, ScopeId::FILE, Span::EVERYWHERE);
        let doc = text::doc(lines.into_iter());
        let symbol = Symbol {
            def: DefId::FILE,
            qualified: Text::default(),
            ordinal: 0,
            line: 1,
            start_line: 1,
            end_line: self.facts.lines.max(1),
            signature: Text::default(),
            doc: self.shown(&doc),
            exported: true,
            is_restricted: false,
            is_test: false,
        };
        self.facts.symbols.push(symbol);
        self.facts[DefId::FILE].symbol = Some(SymbolIndex::FILE);
    }

    pub fn add_symbol(&mut self, def: DefId, mark: &Mark, written: Option<Span>) {
        let Def { name, kind, flags, scope, body, .. } = self.facts[def];
        let is_full = self.rules.outline && self.facts.symbols.len() > MAX_OUTLINE_SYMBOLS;
        // The data of an object literal is no part of a program's outline; its functions are.
        let is_literal = |holder: DefId| {
            let Def { kind, flags, .. } = self.facts[holder];
            kind == Kind::Object && !flags.contains(Flags::TYPE_ONLY)
        };
        let is_data = kind.is_variable() && self.facts[scope].def.is_some_and(is_literal);
        if is_full || is_data || flags.intersects(Flags::HIDDEN | Flags::NARROWING) {
            return;
        }
        let qualified = self.qualified(def);
        self.prefixes.extend(body.map(|body| (body, qualified)));
        if name == Name::EMPTY || kind == Kind::Extension {
            return;
        }
        let line = self.text.line_of(written.unwrap_or(mark.span).start);
        if let Some(earlier) = self.symbol_of_earlier_variant(qualified, line) {
            self.facts[def].symbol = Some(earlier);
            return;
        }
        let namesakes = self.namesakes.entry(qualified).or_default();
        let ordinal = std::mem::replace(namesakes, *namesakes + 1);
        let extent = mark.part(Part::Extent).unwrap_or(mark.span);
        let leaders = self.leaders_of(mark);
        let decorators = leaders.iter().filter(|leader| leader.role == Role::Decorator);
        let start = decorators.clone().map(|d| d.span.start).fold(extent.start, u32::min);
        let header_start = decorators.map(|d| d.span.end).fold(extent.start, u32::max);
        let symbol = Symbol {
            def,
            qualified,
            ordinal,
            line,
            start_line: self.text.line_of(start),
            end_line: self.text.end_line_of(extent),
            signature: self.signature(mark, Span { start: header_start, ..extent }),
            doc: self.doc(mark, &leaders, body.unwrap_or(scope)),
            exported: self.is_exported(def),
            is_restricted: flags.contains(Flags::PRIVATE) || mark.hints.contains(Hints::PROTECTED),
            is_test: flags.contains(Flags::TEST) || self.is_in_test(scope),
        };
        let index = SymbolIndex(self.facts.symbols.len() as u32);
        self.facts[def].symbol = Some(index);
        self.facts.symbols.push(symbol);
        self.add_decorators(index, &leaders);
    }

    pub fn qualified(&mut self, def: DefId) -> Text {
        let Def { name, scope, owner, flags, .. } = self.facts[def];
        let prefix = self.facts.outward(scope).find_map(|s| self.prefixes.get(&s));
        let mut parts = vec![prefix.map_or("", |&prefix| &self.facts.texts[prefix])];
        if let Some(owner) = owner.filter(|_| !flags.contains(Flags::STATIC | Flags::EXTENSION)) {
            self.spell(owner, &mut parts);
        }
        parts.push(&self.facts.names[name]);
        parts.retain(|part| !part.is_empty());
        let qualified = parts.join(".").replace("::", ".").replace('\\', ".");
        self.shown(&qualified)
    }

    /// The names that a type is written with, without its arguments.
    fn spell<'s>(&'s self, ty: ExprId, parts: &mut Vec<&'s str>) {
        match self.facts[ty].form {
            Form::Name(name) | Form::Builtin(name) => parts.push(&self.facts.names[name]),
            Form::Generic { base, .. } => self.spell(base, parts),
            Form::Member { object, name, .. } => {
                // An `impl` names its type by a path, which is no part of the type's name.
                if self.rules.implicit_receiver {
                    self.spell(object, parts);
                }
                parts.push(&self.facts.names[name]);
            }
            _ => {}
        }
    }

    fn is_in_test(&self, scope: ScopeId) -> bool {
        let mut defs = self.facts.outward(scope).filter_map(|s| self.facts[s].def);
        defs.any(|def| self.facts[def].flags.contains(Flags::TEST))
    }

    fn is_exported(&self, def: DefId) -> bool {
        let Def { name, kind, flags, scope, .. } = self.facts[def];
        let name = &self.facts.names[name];
        let is_local = self.kind_of(scope).is_none_or(Kind::is_callable);
        if is_local || flags.contains(Flags::PRIVATE) {
            return false;
        }
        flags.contains(Flags::EXPORTED)
            || match self.rules.exports {
                Exports::UnlessPrivate => true,
                Exports::Capitalized => name.starts_with(char::is_uppercase),
                Exports::UnlessUnderscore => !name.starts_with('_') || name.ends_with("__"),
                Exports::Marked | Exports::MarkedOrMember => {
                    let follows_holder = kind == Kind::Variant
                        || self.kind_of(scope) == Some(Kind::Interface)
                        || (self.rules.exports == Exports::MarkedOrMember
                            && self.kind_of(scope).is_some_and(Kind::is_class_like));
                    let holder = self.facts.enclosing_symbol(scope);
                    follows_holder && holder != SymbolIndex::FILE && self.facts[holder].exported
                }
            }
    }

    /// Where the text of `extent` stops before `end`, without the comments there. Those that open a
    /// body without brackets come before the body's node.
    fn before_comments(&self, extent: Span, mut end: u32) -> u32 {
        while let Some(comment) = self.leaders[..self.leaders_ending_by(end)].last()
            && comment.span.start > extent.start
            && comment.span.start < end
            && self.text.between(comment.span.end, end).trim_start().is_empty()
        {
            end = comment.span.start;
        }
        end
    }

    fn signature(&mut self, mark: &Mark, extent: Span) -> Text {
        let body = mark.part(Part::Body).map(|body| body.start);
        let end = self.before_comments(extent, body.unwrap_or(extent.end));
        let is_whole = body.is_some() || matches!(mark.role, Role::Def(kind) if kind.is_callable());
        self.shown(&text::signature(self.text.between(extent.start, end), is_whole))
    }

    fn doc(&mut self, mark: &Mark, leaders: &[&Mark], scope: ScopeId) -> Text {
        let trailers = self.trailers_of(mark);
        let comments = if trailers.is_empty() { leaders } else { &trailers[..] };
        // Above a variable, a trailing comment is that of the one before.
        let is_variable = matches!(mark.role, Role::Def(kind) if kind.is_variable());
        let is_taken = |c: &&&Mark| {
            is_variable && trailers.is_empty() && c.hints.contains(Hints::TRAILING_DOC)
        };
        let comments = comments.iter().skip_while(is_taken).filter(|c| c.role == Role::Comment);
        let lines: Vec<&str> = match mark.part(Part::Doc) {
            Some(doc) => {
                self.taken_strings.insert(doc.start);
                self.text.slice(doc).lines().collect()
            }
            None => comments.flat_map(|comment| self.words_of(comment)).collect(),
        };
        self.add_example(&lines, scope, mark.span);
        self.shown(&text::doc(lines.into_iter()))
    }

    /// The `trailing_doc` comments right after a definition's header.
    fn trailers_of(&self, mark: &Mark) -> Vec<&'a Mark> {
        let extent = mark.part(Part::Extent).unwrap_or(mark.span);
        let body = mark.part(Part::Body);
        let mut end = body.map_or(extent.end, |body| self.before_comments(extent, body.start));
        let mut trailers = Vec::new();
        for &comment in self.leaders[self.leaders_ending_by(end)..].iter().take(MAX_LEADERS) {
            let gap = self.text.between(end, comment.span.start);
            let is_adjacent = gap.trim_start().is_empty() && gap.lines().count() < 3;
            if !is_adjacent || !comment.hints.contains(Hints::TRAILING_DOC) {
                break;
            }
            trailers.push(comment);
            end = comment.span.end;
        }
        trailers
    }

    fn words_of(&self, comment: &Mark) -> Vec<&'a str> {
        match comment.part(Part::Doc) {
            Some(doc) => self.text.slice(doc).lines().collect(),
            None => text::uncommented(self.text.slice(comment.span)).collect(),
        }
    }

    pub fn decorator_flags(&self, mark: &Mark) -> Flags {
        let leaders = self.leaders_of(mark).into_iter();
        leaders.fold(Flags::empty(), |flags, leader| flags | leader.flags)
    }

    pub fn leaders_ending_by(&self, at: u32) -> usize {
        self.leaders.partition_point(|leader| leader.span.end <= at)
    }

    /// The decorators of a definition and the comments right above it, in the order of the text.
    pub fn leaders_of(&self, mark: &Mark) -> Vec<&'a Mark> {
        let mut start = mark.part(Part::Extent).unwrap_or(mark.span).start;
        let name = mark.part(Part::Name).map_or(start, |name| name.start.max(start));
        let before = &self.leaders[..self.leaders_ending_by(name)];
        let mut found = Vec::new();
        // A comment that documents nothing here may still stand between a decorator and its definition.
        let mut is_past_docs = false;
        for &leader in before.iter().rev().take(MAX_LEADERS) {
            if leader.span.start >= start {
                if leader.role == Role::Decorator {
                    found.push(leader);
                }
                continue;
            }
            // In Python, a decorator's node holds the comment that follows it.
            let holds_comment = leader.role == Role::Decorator && is_past_docs;
            let gap = self.text.between(leader.span.end.min(start), start);
            if (leader.span.end > start && !holds_comment) || !gap.trim_start().is_empty() {
                break;
            }
            let is_doc = !is_past_docs
                && self.text.line_of(start) <= self.text.end_line_of(leader.span) + 1
                && self.text.starts_line(leader.span.start)
                && !leader.hints.contains(Hints::FILE_DOC);
            if !leader.hints.contains(Hints::REMARK) {
                is_past_docs = leader.role != Role::Decorator && !is_doc;
                found.extend((!is_past_docs).then_some(leader));
            }
            start = leader.span.start;
        }
        found.reverse();
        found
    }
}
