//! Traces the values of a variable back, through any number of rules, to where they come from.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparisons::{Comparison, Side, Test, Values};
use crate::query::plan::link::Linker;
use crate::query::plan::lower::conjunctions;
use crate::query::syntax::{Atom, Body, Definition, ENTRY, Expr, HeadItem, Shape, Span};
use crate::store::schema::{self, Column, Relation};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Stored(&'static Relation, &'static Column),
    /// A `Symbol` parameter, or an algorithm that gives symbols.
    Symbols,
    Literal(Literal<'a>),
    /// Any other text.
    Text,
    Rule(RuleColumn<'a>),
    Unknown,
}

/// A text that the user has spelled out, in the query or as a parameter's value.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub text: &'a str,
    pub span: &'a Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RuleColumn<'a> {
    instance: usize,
    rule: &'a str,
    position: usize,
}

pub struct Sources<'a> {
    pub linker: &'a Linker<'a>,
    /// The sources of each column that has been asked for, one step back.
    known: FxHashMap<RuleColumn<'a>, Vec<Source<'a>>>,
}

impl<'a> Sources<'a> {
    pub fn new(linker: &'a Linker<'a>) -> Self {
        Self { linker, known: FxHashMap::default() }
    }

    /// What `side` is joined with. No source in the result is a rule.
    pub fn values(&mut self, side: &Side<'a>, comparisons: &[Comparison<'a>]) -> Vec<Values<'a>> {
        side.joined(comparisons).into_iter().map(|values| self.traced(values)).collect()
    }

    fn traced(&mut self, values: &Values<'a>) -> Values<'a> {
        let mut all = values.sources.clone();
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&source) = all.get(next) {
            if let Source::Rule(column) = source
                && seen.insert(column)
            {
                if !self.known.contains_key(&column) {
                    self.known.insert(column, self.of_rule(column));
                }
                all.extend_from_slice(&self.known[&column]);
            }
            next += 1;
        }
        all.retain(|source| !matches!(source, Source::Rule(_)));
        Values { span: values.span, sources: all }
    }

    /// The column that the expression at `position` of a relation or an application stands in.
    pub fn of_column(&self, instance: usize, atom: &'a Atom, position: usize) -> Source<'a> {
        match atom {
            Atom::Relation { name, columns } => {
                stored(name, &columns[position].0).unwrap_or(Source::Unknown)
            }
            Atom::Application(application) => {
                let name = &application.name;
                Source::Rule(match self.linker.instances[instance].applied(name) {
                    Some(saved) => RuleColumn { instance: saved, rule: ENTRY, position },
                    None => RuleColumn { instance, rule: name.text(), position },
                })
            }
            _ => Source::Unknown,
        }
    }

    fn of_rule(&self, column: RuleColumn<'a>) -> Vec<Source<'a>> {
        let definitions = self.linker.instances[column.instance].query.definitions.iter();
        let own = definitions.filter(|definition| definition.name.text() == column.rule);
        own.flat_map(|definition| self.of_definition(definition, column)).collect()
    }

    fn of_definition(&self, definition: &'a Definition, column: RuleColumn<'a>) -> Vec<Source<'a>> {
        let RuleColumn { instance, position, .. } = column;
        match (&definition.body, definition.head.get(position)) {
            (Body::Atom(body), Some(item)) if keeps_values(item) => {
                self.of_variable(body, item.variable.text(), column)
            }
            (Body::Constant(Expr { shape: Shape::List(rows), .. }), _) => {
                let of_row = |row: &'a Expr| match &row.shape {
                    Shape::List(cells) if position < cells.len() => {
                        self.of_expr(instance, &cells[position])
                    }
                    _ => vec![Source::Unknown],
                };
                rows.iter().flat_map(of_row).collect()
            }
            (Body::Algorithm { name, inputs, .. }, _) => match (name.text(), position, &inputs[..])
            {
                ("Live", 0, _) | ("MayRun", 0 | 1, _) | ("TestsOf", 6, _) => vec![Source::Symbols],
                (name, 0, [edges, ..]) if has_nodes_first(name) => {
                    vec![self.of_input(instance, edges, 0), self.of_input(instance, edges, 1)]
                }
                _ => vec![Source::Unknown],
            },
            _ => vec![Source::Unknown],
        }
    }

    /// A variable has only values that all its joins have, so the most telling one speaks for it.
    fn of_variable(&self, body: &'a Atom, name: &'a str, own: RuleColumn<'a>) -> Vec<Source<'a>> {
        let vagueness = |source: &Source| match source {
            Source::Stored(..) => 0,
            Source::Symbols | Source::Literal(_) | Source::Text => 1,
            Source::Rule(column) if *column != own => 2,
            Source::Rule(_) => 3,
            Source::Unknown => 4,
        };
        let variable = Side::Variable(name);
        let mut sources = Vec::new();
        for conjunction in conjunctions(body, true).unwrap_or_default() {
            let comparisons = self.comparisons(own.instance, &conjunction);
            let joined = variable.joined(&comparisons).into_iter();
            match joined.min_by_key(|values| values.sources.iter().map(vagueness).max()) {
                Some(values) => sources.extend_from_slice(&values.sources),
                None => sources.push(Source::Unknown),
            }
        }
        sources
    }

    /// What an algorithm needs of its inputs. The later ones of a graph's list nodes of the first.
    pub fn of_inputs(
        &self,
        instance: usize,
        algorithm: &'a Span,
        inputs: &'a [Atom],
    ) -> Vec<Comparison<'a>> {
        let [first, later @ ..] = inputs else { return Vec::new() };
        let needs = |wanted, input, position| Comparison {
            left: Side::of(algorithm, wanted),
            right: Side::of(algorithm, self.of_input(instance, input, position)),
            test: Test::Equality,
        };
        match algorithm.text() {
            "Live" | "MayRun" => vec![needs(Source::Symbols, first, 0)],
            "TestsOf" => vec![needs(Source::Symbols, first, 1)],
            "Chains" => Vec::new(),
            _ => {
                let nodes = self.of_input(instance, first, 0);
                later.iter().map(|input| needs(nodes, input, 0)).collect()
            }
        }
    }

    /// An algorithm sees the columns that have variables, or all of a rule that is given none.
    fn of_input(&self, instance: usize, input: &'a Atom, position: usize) -> Source<'a> {
        let columns = input.exprs();
        let mut seen =
            (0..columns.len()).filter(|&at| matches!(columns[at].shape, Shape::Variable));
        match seen.nth(position) {
            Some(position) => self.of_column(instance, input, position),
            None if columns.is_empty() && matches!(input, Atom::Application(_)) => {
                self.of_column(instance, input, position)
            }
            None => Source::Unknown,
        }
    }
}

fn stored(relation: &Span, column: &Span) -> Option<Source<'static>> {
    let relation = schema::find(relation.text())?;
    Some(Source::Stored(relation, &relation.columns[relation.find(column.text())?]))
}

/// Whether the column has values of its variable, and not something computed from them.
fn keeps_values(item: &HeadItem) -> bool {
    let aggregate = item.aggregate.as_ref().map(|(name, _)| name.text());
    matches!(aggregate, None | Some("min" | "max" | "choice" | "choice_rand"))
}

/// Whether the first column of an algorithm's result is a node of its graph.
fn has_nodes_first(algorithm: &str) -> bool {
    !matches!(
        algorithm,
        "Chains"
            | "CommunityDetectionLouvain"
            | "LabelPropagation"
            | "RandomWalk"
            | "ReorderSort"
            | "TestsOf"
            | "TopSort"
    )
}
