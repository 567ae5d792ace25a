//! The state shared by the sweeps that turn marks into facts.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::Fork;
use super::captures::{Part, Role, Syntax};
use super::component::Component;
use super::facts::{
    Def, DefId, Expr, ExprId, Facts, Flags, Form, Kind, List, LiteralKind, LookedUpAs, Mention,
    ScopeId, Span, SymbolIndex, Usage,
};
use super::fortran::Subject;
use super::marks::Mark;
use super::preprocess::Rendered;
use super::strings::{Name, Text};
use super::text::Lines;
use crate::lang::Rules;

/// What has been made of one mark.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The scope that the mark lies in.
    pub scope: ScopeId,
    /// The definition whose body it is.
    pub def: Option<DefId>,
    /// Set once it has been read as an expression, or taken as a name that is not one.
    pub expr: Option<ExprId>,
}

pub struct Builder<'a> {
    pub rules: &'a Rules,
    /// The file as written.
    pub source: Lines<'a>,
    /// The file as parsed, which spans refer to.
    pub text: Lines<'a>,
    /// How a preprocessor has made the one of the other.
    pub rendered: Option<&'a Rendered>,
    /// The parts of the file, if it is a single-file component.
    pub component: Option<&'a Component>,
    /// A template names the members of its component without a receiver.
    pub has_template: bool,
    pub marks: &'a [Mark],
    /// The [`Mark::order`] of each mark, packed closely for searching.
    orders: Vec<u64>,
    pub progress: Vec<Progress>,
    /// The text of each scope that a mark opens, in the order in which they start.
    pub extents: Vec<(Span, ScopeId)>,
    /// The comments and decorators, by where they end.
    pub leaders: Vec<&'a Mark>,
    /// The import groups around the mark that is being read.
    pub groups: Vec<&'a Mark>,
    /// The statements with branches around it.
    pub forks: Vec<Fork>,
    pub facts: Facts,
    /// The first definition of each name in each scope.
    pub declared: FxHashMap<(ScopeId, Name), DefId>,
    /// Names that a scope has declared to belong to an outer one.
    pub outer: FxHashSet<(ScopeId, Name)>,
    /// The qualified name that definitions in a scope start with, if the scope adds to it.
    pub prefixes: FxHashMap<ScopeId, Text>,
    /// Expressions, each with the position of the mark that gives its shape.
    pub unread_shapes: Vec<(ExprId, usize)>,
    pub namesakes: FxHashMap<Text, u32>,
    /// By qualified name and line of the file, a symbol and the variant of the text that has made it.
    pub first_symbols: FxHashMap<(Text, u32), (usize, SymbolIndex)>,
    /// Names that the file exports apart from their definitions.
    pub exported: Vec<Name>,
    /// The object of the name that starts at a byte, where a grammar nests `a::b::c` to the right.
    pub qualifiers: FxHashMap<u32, (ExprId, Span)>,
    /// What the `public` and `private` statements of each scope say.
    pub is_private: FxHashMap<(ScopeId, Subject), bool>,
    /// Where the docs, the imported modules and the listed exports start that are written as strings.
    pub taken_strings: BTreeSet<u32>,
    /// The text that a variable is given, unless it is given something more than once.
    pub only_values: FxHashMap<DefId, Option<Span>>,
    /// The line whose text was last asked for, with that text.
    last_line: (u32, Text),
    known_names: FxHashMap<Box<str>, Name>,
    known_texts: FxHashMap<Box<str>, Text>,
}

/// The expression about which nothing is known.
pub const UNKNOWN: ExprId = ExprId(0);

impl<'a> Builder<'a> {
    pub fn new(rules: &'a Rules, source: &'a str, text: &'a str, marks: &'a [Mark]) -> Self {
        let is_leader = |mark: &&Mark| matches!(mark.role, Role::Comment | Role::Decorator);
        let mut leaders: Vec<&Mark> = marks.iter().filter(is_leader).collect();
        leaders.sort_by_key(|mark| mark.span.end);
        Self {
            rules,
            source: Lines::new(source),
            text: Lines::new(text),
            rendered: None,
            component: None,
            has_template: rules.is_vue()
                || marks.iter().any(|mark| mark.flags.contains(Flags::COMPONENT)),
            marks,
            orders: marks.iter().map(|mark| Mark::order(mark.span, mark.role)).collect(),
            progress: Vec::with_capacity(marks.len()),
            extents: Vec::new(),
            leaders,
            groups: Vec::new(),
            forks: Vec::new(),
            facts: Facts::default(),
            declared: FxHashMap::default(),
            outer: FxHashSet::default(),
            prefixes: FxHashMap::default(),
            unread_shapes: Vec::new(),
            namesakes: FxHashMap::default(),
            first_symbols: FxHashMap::default(),
            exported: Vec::new(),
            qualifiers: FxHashMap::default(),
            is_private: FxHashMap::default(),
            taken_strings: BTreeSet::new(),
            only_values: FxHashMap::default(),
            last_line: (0, Text::default()),
            known_names: FxHashMap::default(),
            known_texts: FxHashMap::default(),
        }
    }

    pub fn build(&mut self) {
        self.facts.lines = self.source.count();
        self.push_expr(Form::Unknown, ScopeId::FILE, 0);
        if let Some(rendered) = self.rendered {
            self.add_conditions(rendered);
        }
        self.nest_scopes();
        self.add_file_symbol();
        if let Some(component) = self.component {
            self.declare_component(component);
        }
        for (index, mark) in self.marks.iter().enumerate() {
            let scope = self.progress[index].scope;
            while self.groups.pop_if(|g| !g.span.covers(mark.span)).is_some() {}
            self.join_branches(mark.span.start);
            match mark.role {
                Role::Def(kind) => self.define(index, kind),
                Role::Branch => self.enter_branch(mark, scope),
                Role::ImportGroup => self.groups.push(mark),
                Role::Import(kind) => self.import(mark, kind, scope),
                Role::Export => self.export(mark, scope),
                Role::Outer => self.declare_outer(mark, scope),
                Role::Return => self.add_return(mark, scope),
                Role::Assign => self.assign(mark, scope),
                Role::Ignore => self.consume(mark.span),
                Role::Expr(syntax) => self.read(index, syntax),
                Role::Main => self.facts.main_blocks.push(mark.span),
                Role::Amend | Role::Scope | Role::Comment | Role::Decorator | Role::Flow(_) => {}
                Role::Use(_) | Role::Text(_) | Role::Lookup(_) => {}
                Role::Implicit | Role::Format(_) | Role::Access(_) => {}
            }
        }
        self.join_branches(u32::MAX);
        self.export_additions();
        self.refine_uses();
        self.add_literals();
        self.mark_kept();
        self.add_values();
        if let Some(component) = self.component {
            self.complete_component(component);
        }
        self.nest_initialisers();
        self.facts.aliases.sort_unstable();
        self.read_doc_types();
        self.read_docblocks();
        self.mark_exports();
        self.mark_type_uses();
        self.apply_access();
        self.add_implicit_calls();
        if let Some(rendered) = self.rendered {
            self.add_directives(rendered);
        }
        self.facts.shrink();
    }

    pub fn name(&mut self, text: &str) -> Name {
        self.facts.names.intern(&mut self.known_names, text)
    }

    pub fn shown(&mut self, text: &str) -> Text {
        self.facts.texts.intern(&mut self.known_texts, text)
    }

    pub fn line_text(&mut self, line: u32) -> Text {
        if self.last_line.0 != line {
            self.last_line = (line, self.shown(self.source.excerpt(line)));
        }
        self.last_line.1
    }

    /// The text of `span` as a name, which is then no use of that name.
    pub fn take_name(&mut self, span: Span) -> Name {
        self.consume(span);
        self.name(self.text.slice(span))
    }

    /// The `@name` of a mark, or the one that its pattern sets.
    pub fn name_of(&mut self, mark: &Mark) -> Option<Name> {
        let written = mark.part(Part::Name).map(|span| self.take_name(span));
        let set = mark.settings.name.as_ref();
        set.map(|name| self.name(name)).or(written)
    }

    /// Keeps the names within `span` from being read as uses.
    pub fn consume(&mut self, span: Span) {
        let first = self
            .orders
            .partition_point(|&order| order < Mark::order(Span::from(span.start), Role::Branch));
        let marks = self.marks[first..].iter().zip(&mut self.progress[first..]);
        for (mark, progress) in marks.take_while(|(mark, _)| mark.span.start < span.end) {
            let is_name =
                matches!(mark.role, Role::Expr(Syntax::Name | Syntax::Member | Syntax::Path));
            if is_name && span.covers(mark.span) {
                progress.expr.get_or_insert(UNKNOWN);
            }
        }
    }

    /// The expression mark that covers exactly `span`.
    pub fn mark_at(&self, span: Span) -> Option<(usize, Syntax)> {
        self.search_mark(span).ok()
    }

    /// The same, or else the position at which it would stand.
    pub fn search_mark(&self, span: Span) -> Result<(usize, Syntax), usize> {
        let index = self.orders.binary_search(&Mark::order(span, Role::Expr(Syntax::Name)))?;
        match self.marks[index].role {
            Role::Expr(syntax) => Ok((index, syntax)),
            _ => Err(index),
        }
    }

    pub fn is_string(&self, span: Span) -> bool {
        let role = Role::Text(LiteralKind::String);
        let found = self.orders.binary_search(&Mark::order(span, role));
        found.is_ok_and(|index| self.marks[index].role == role)
    }

    /// The body of the definition that covers exactly `span`.
    pub fn body_at(&self, span: Span) -> Option<ScopeId> {
        let index = self.orders.binary_search(&Mark::order(span, Role::Amend)).ok()?;
        self.facts[self.progress[index].def?].body
    }

    pub fn push_expr(&mut self, form: Form, scope: ScopeId, at: u32) -> ExprId {
        self.facts.exprs.push(Expr { form, scope, at });
        ExprId(self.facts.exprs.len() as u32 - 1)
    }

    /// An expression in the same place as `inner`.
    pub fn wrap(&mut self, inner: ExprId, form: Form) -> ExprId {
        let Expr { scope, at, .. } = self.facts[inner];
        self.push_expr(form, scope, at)
    }

    pub fn push_mention(&mut self, expr: ExprId, usage: Usage, receiver: Text) {
        let looked_up_as = if usage == Usage::Type { LookedUpAs::Type } else { LookedUpAs::Value };
        self.push_mention_as(expr, usage, looked_up_as, receiver);
    }

    pub fn push_mention_as(
        &mut self,
        expr: ExprId,
        usage: Usage,
        looked_up_as: LookedUpAs,
        receiver: Text,
    ) {
        let line = self.text.line_of(self.facts[expr].at);
        let access = self.usual_access(expr, usage, line);
        self.facts.mentions.push(Mention { expr, usage, looked_up_as, line, receiver, access });
    }

    pub fn push_list(&mut self, items: &[ExprId]) -> List {
        let start = self.facts.lists.len() as u32;
        self.facts.lists.extend_from_slice(items);
        let len = items.len() as u32;
        List { start, len }
    }

    pub fn push_def(&mut self, name: Name, kind: Kind, flags: Flags, scope: ScopeId) -> DefId {
        self.facts.defs.push(Def {
            name,
            kind,
            flags,
            scope,
            visible: Span::EVERYWHERE,
            body: None,
            ty: None,
            value: None,
            owner: None,
            symbol: None,
        });
        DefId(self.facts.defs.len() as u32 - 1)
    }

    /// The kind of the definition whose body `scope` is.
    pub fn kind_of(&self, scope: ScopeId) -> Option<Kind> {
        self.facts[scope].def.map(|def| self.facts[def].kind)
    }

    /// The nearest scope, from `scope` outward, that is the body of a definition of such a kind.
    pub fn nearest(&self, scope: ScopeId, fits: impl Fn(Kind) -> bool) -> Option<ScopeId> {
        let mut scopes = self.facts.outward(scope);
        scopes.find(|&scope| self.kind_of(scope).is_some_and(&fits))
    }

    fn mark_exports(&mut self) {
        for name in std::mem::take(&mut self.exported) {
            let def = self.declared.get(&(ScopeId::FILE, name));
            let symbol: Option<SymbolIndex> = def.and_then(|&def| self.facts[def].symbol);
            if let Some(symbol) = symbol {
                self.facts[symbol].exported = true;
            }
        }
    }
}
