//! One text's definitions and statements as they are written, for tools that show a single file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::captures::{Part, Role, Syntax};
use super::facts::{Def, DefId, Flags, Kind, ScopeId, Span, Usage};
use super::marks::Mark;
use super::nodes::{Nodes, StatementNode};
use crate::lang::Statement;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Function,
    Class,
    Statement(Statement),
}

#[derive(Debug, Clone)]
pub struct Item {
    pub sort: Sort,
    /// Empty if it has none.
    pub name: String,
    /// The names of what it stands in, with dots.
    pub scope: String,
    /// The grammar's name for it.
    pub node: String,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    /// The name of each, and all its text.
    pub parameters: Vec<(String, String)>,
    pub result: Option<String>,
    pub bases: Vec<String>,
    /// That of a statement.
    pub text: String,
}

/// A name in code, as opposed to one in a comment or a string.
#[derive(Debug, Clone)]
pub struct Occurrence {
    pub line: u32,
    /// The definition around it, or nothing at the top level.
    pub scope: String,
    pub is_write: bool,
    pub is_read: bool,
}

const STEPS: [&str; 2] = ["++", "--"];
const COMPOUND_ASSIGNMENTS: [&str; 14] =
    ["+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", "**=", "//=", "||=", "??="];

/// For the body of each function, the text of its parameters.
type ParameterSpans = FxHashMap<ScopeId, Vec<Span>>;

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The parts of a mark in which names stand.
fn name_spans(mark: &Mark) -> impl Iterator<Item = Span> {
    let parts = [Part::Name, Part::Pattern, Part::Alias, Part::Module].map(|part| mark.part(part));
    let whole = (mark.role == Role::Expr(Syntax::Name)).then_some(mark.span);
    parts.into_iter().chain([whole]).flatten()
}

impl Builder<'_> {
    /// In the order of the text.
    pub fn items(&self, nodes: Nodes) -> Vec<Item> {
        let parameters = self.parameter_spans();
        let mut items = Vec::new();
        let mut seen = FxHashSet::default();
        for (mark, progress) in self.marks.iter().zip(&self.progress) {
            if let Some(def) = progress.def
                && seen.insert(def)
            {
                items.extend(self.definition(mark, def, &nodes, &parameters));
            }
        }
        items.extend(nodes.statements.into_iter().map(|node| self.statement(node)));
        items.sort_by_key(|item| item.start_line);
        items
    }

    fn parameter_spans(&self) -> ParameterSpans {
        let mut spans = ParameterSpans::default();
        for (mark, progress) in self.marks.iter().zip(&self.progress) {
            if mark.role == Role::Def(Kind::Parameter) {
                spans.entry(progress.scope).or_default().push(mark.span);
            }
        }
        spans
    }

    fn sort_of(&self, def: &Def) -> Option<Sort> {
        let is_prototype = def.flags.contains(Flags::DECLARATION);
        if self.rules.is_c_or_cpp() && (is_prototype || def.kind == Kind::Macro) {
            return None;
        }
        match def.kind {
            Kind::Section | Kind::Key if def.symbol.is_some() => Some(Sort::Function),
            Kind::Class | Kind::Interface | Kind::Enum | Kind::Alias => Some(Sort::Class),
            Kind::Module | Kind::Namespace if self.rules.is_fortran() => Some(Sort::Class),
            kind => kind.is_callable().then_some(Sort::Function),
        }
    }

    fn definition(
        &self,
        mark: &Mark,
        def: DefId,
        nodes: &Nodes,
        parameters: &ParameterSpans,
    ) -> Option<Item> {
        let facts = &self.facts;
        let def = &facts[def];
        let sort = self.sort_of(def)?;
        let value = mark.part(Part::Value).filter(|_| !def.flags.contains(Flags::FORWARD));
        let name = &facts.names[def.name];
        let line = self.text.line_of(mark.span.start);
        let symbol = def.symbol.map(|symbol| &facts[symbol]);
        let nearest = symbol.unwrap_or(&facts[facts.enclosing_symbol(def.scope)]);
        let qualified = &facts.texts[nearest.qualified];
        let scope = qualified.strip_suffix(name).unwrap_or(qualified).trim_end_matches('.');
        let written_type = |span| squeezed(self.text.slice(span).trim_start_matches([':', ' ']));
        Some(Item {
            sort,
            name: name.to_owned(),
            scope: scope.to_owned(),
            node: nodes.kinds.get(&value.unwrap_or(mark.span))?.clone(),
            line: symbol.map_or(line, |symbol| symbol.line),
            start_line: symbol.map_or(line, |symbol| symbol.start_line),
            end_line: symbol.map_or(self.text.end_line_of(mark.span), |symbol| symbol.end_line),
            parameters: self.written_parameters(def, parameters),
            result: mark.part(Part::Type).filter(|_| sort == Sort::Function).map(written_type),
            bases: mark.parts(Part::Base).into_iter().map(written_type).collect(),
            text: String::new(),
        })
    }

    fn written_parameters(&self, function: &Def, spans: &ParameterSpans) -> Vec<(String, String)> {
        let Some(body) = function.body else { return Vec::new() };
        let facts = &self.facts;
        let names = facts[body].parameters.iter().map(|&id| facts.names[facts[id].name].to_owned());
        let spans = spans.get(&body).into_iter().flatten();
        names.zip(spans.map(|&span| squeezed(self.text.slice(span)))).collect()
    }

    fn statement(&self, node: StatementNode) -> Item {
        let line = self.text.line_of(node.span.start);
        let text =
            if node.statement == Statement::Import { self.text.slice(node.span) } else { "" };
        Item {
            sort: Sort::Statement(node.statement),
            name: self.text.slice(node.name).to_owned(),
            scope: String::new(),
            node: node.kind,
            line,
            start_line: line,
            end_line: self.text.end_line_of(node.span),
            parameters: Vec::new(),
            result: None,
            bases: Vec::new(),
            text: text.to_owned(),
        }
    }

    pub fn without_comments(&self) -> String {
        let mut code = String::new();
        let mut end = 0;
        for Mark { span, .. } in self.marks.iter().filter(|mark| mark.role == Role::Comment) {
            code += self.text.between(end, span.start);
            code.extend(self.text.between(span.start.max(end), span.end).matches('\n'));
            end = end.max(span.end);
        }
        code + &self.text.whole()[end as usize..]
    }

    /// Those at the bytes in `starts`, which rise, of a name with `length` bytes.
    pub fn occurrences(&self, starts: &[u32], length: u32) -> Vec<Occurrence> {
        let facts = &self.facts;
        let in_code = facts.mentions.iter().filter(|mention| mention.usage != Usage::String);
        let usages: FxHashMap<u32, Usage> =
            in_code.map(|mention| (facts[mention.expr].at, mention.usage)).collect();
        let mut found: Vec<Option<Occurrence>> = vec![None; starts.len()];
        for (mark, progress) in self.marks.iter().zip(&self.progress) {
            for span in name_spans(mark) {
                let first = starts.partition_point(|&start| start < span.start);
                for slot in (first..starts.len()).take_while(|&n| starts[n] + length <= span.end) {
                    let name = Span { start: starts[slot], end: starts[slot] + length };
                    let usage = usages.get(&name.start).copied();
                    found[slot]
                        .get_or_insert_with(|| self.occurrence(mark, progress.scope, name, usage));
                }
            }
        }
        found.into_iter().flatten().collect()
    }

    fn occurrence(
        &self,
        mark: &Mark,
        scope: ScopeId,
        name: Span,
        usage: Option<Usage>,
    ) -> Occurrence {
        let declares = matches!(mark.role, Role::Def(_))
            && usage.is_none()
            && !mark.flags.contains(Flags::NARROWING);
        let is_variable = matches!(mark.role, Role::Def(kind) if kind.is_variable());
        let is_write = usage == Some(Usage::Write) || (declares && is_variable);
        let around = &self.facts[self.facts.enclosing_symbol(scope)];
        Occurrence {
            line: self.text.line_of(name.start),
            scope: self.facts.texts[around.qualified].to_owned(),
            is_write,
            is_read: !declares && (!is_write || self.is_updated(name, mark)),
        }
    }

    /// Whether a write to `name` also reads it, as `n += 1` does.
    fn is_updated(&self, name: Span, mark: &Mark) -> bool {
        let before = self.text.between(0, name.start);
        let after = self.text.between(name.end, mark.span.end).trim_start();
        STEPS.iter().any(|sign| before.ends_with(sign) || after.starts_with(sign))
            || COMPOUND_ASSIGNMENTS.iter().any(|sign| after.starts_with(sign))
    }
}
