//! What a query needs from its caller: the relations that are computed only when they are named.

use std::collections::{BTreeMap, BTreeSet};

use super::library::Saved;
use super::syntax::{Application, Atom, Body, Expr, ParamType, Shape, Span};
use super::{Argument, Library, Query};
use crate::error::Result;
use crate::reach::{Algorithm, ComputedRelation};
use crate::store::Snapshot;

/// The built-in rules whose first column is an input.
const WITH_INPUT: [&str; 4] = ["exceptions", "paths", "similar", "text_match"];

#[derive(Debug, Default)]
pub struct Needs {
    pub relations: BTreeSet<String>,
    /// It may read a row that value flow gives.
    pub has_flow: bool,
    /// A file of the project adds rows to a shared rule that it uses.
    pub has_additions: bool,
    /// It uses the graph of what may run.
    pub has_reach: bool,
    /// The name of such a rule, and a text that it is given.
    pub inputs: BTreeSet<(String, String)>,
}

/// The parameters that hold text.
type Texts = BTreeMap<String, String>;

fn text_of(expr: &Expr, texts: &Texts) -> Option<String> {
    match &expr.shape {
        Shape::Constant(value) => value.as_str().map(str::to_owned),
        Shape::Parameter => texts.get(&expr.span.text()[1..]).cloned(),
        _ => None,
    }
}

impl Query {
    /// A query with such a parameter tends to read only the rows around those symbols.
    pub(crate) fn is_about_symbols(&self) -> bool {
        self.params.iter().any(|param| param.ty == ParamType::Symbol)
    }

    /// Its own needs, and those of the saved queries that it uses.
    pub(crate) fn needs(
        &self,
        library: &Library,
        snapshot: &Snapshot,
        arguments: &[(String, Argument)],
    ) -> Result<Needs> {
        let given = arguments.iter().filter_map(|(name, argument)| match argument {
            Argument::Text(text) => Some((name.clone(), text.clone())),
            Argument::Value(value) => Some((name.clone(), value.as_str()?.to_owned())),
            Argument::Symbols(_) => None,
        });
        let mut needs = Needs::default();
        let mut pending = vec![(self, Texts::from_iter(given))];
        let mut seen = BTreeSet::new();
        while let Some((query, given)) = pending.pop() {
            let defaults = query.params.iter().filter_map(|param| {
                Some((param.name.clone(), param.default.as_ref()?.as_str()?.to_owned()))
            });
            let texts: Texts = defaults.chain(given).collect();
            if !seen.insert((std::ptr::from_ref(query), texts.clone())) {
                continue;
            }
            for (saved, _) in library.additions_to(query, snapshot)? {
                needs.has_additions |= !saved.is_built_in();
                pending.push((saved.query()?, Texts::new()));
            }
            needs.has_flow |= query.definitions.iter().any(|definition| match &definition.body {
                Body::Atom(atom) => reads_flow(atom, &[]),
                Body::Algorithm { inputs, .. } => inputs.iter().any(|input| reads_flow(input, &[])),
                Body::Constant(_) => false,
            });
            needs.has_reach |= query.definitions.iter().any(|definition| {
                matches!(&definition.body, Body::Algorithm { name, .. } if Algorithm::named(name.text()).is_some())
            });
            for atom in query.atoms() {
                if let Atom::Relation { name, .. } = atom {
                    needs.has_reach |= ComputedRelation::named(name.text()).is_some();
                    needs.relations.insert(name.text().to_owned());
                } else if let Atom::Application(application) = atom
                    && let Some(saved) = query.saved_rule(library, application.name.text())
                    && let Ok(used) = saved.query()
                {
                    if saved.is_built_in() {
                        needs.inputs.extend(input_of(application, &texts)?);
                    }
                    pending.push((used, passed_texts(application, &texts)));
                }
            }
        }
        Ok(needs)
    }

    /// The saved query that `name` means here, unless a rule of this query hides it.
    fn saved_rule<'l>(&self, library: &'l Library, name: &str) -> Option<&'l Saved> {
        if self.defines(name) { None } else { library.used_by(self, name) }
    }
}

/// `guarded` are the variables that the conjunction around `atom` keeps from being "flow".
fn reads_flow(atom: &Atom, guarded: &[&str]) -> bool {
    let excludes_flow = |(column, value): &(Span, Expr)| match (column.text(), &value.shape) {
        ("certainty", Shape::Constant(certainty)) => certainty != "flow",
        ("certainty", Shape::Variable) => guarded.contains(&value.span.text()),
        ("callee", Shape::Constant(callee)) => callee.is_null(),
        _ => false,
    };
    match atom {
        Atom::All(parts) => {
            let guarded = Vec::from_iter(parts.iter().filter_map(guarded_variable));
            parts.iter().any(|part| reads_flow(part, &guarded))
        }
        Atom::Any(parts) => parts.iter().any(|part| reads_flow(part, &[])),
        Atom::Not(part) => reads_flow(part, &[]),
        Atom::Relation { name, columns } => match name.text() {
            "flow" | "relay" => true,
            "call_site" => !columns.iter().any(excludes_flow),
            _ => false,
        },
        _ => false,
    }
}

/// The `x` of `x != "flow"`.
fn guarded_variable(atom: &Atom) -> Option<&str> {
    let Atom::Condition(Expr { shape: Shape::Chain { operators, operands }, .. }) = atom else {
        return None;
    };
    match (&operators[..], &operands[..]) {
        ([sign], [variable, Expr { shape: Shape::Constant(value), .. }])
            if sign.text() == "!=" && value == "flow" =>
        {
            Some(variable.span.text())
        }
        _ => None,
    }
}

/// The rule's name and the text that it is given, if it is one that takes an input.
fn input_of(application: &Application, texts: &Texts) -> Result<Option<(String, String)>> {
    let name = application.name.text();
    let Some(first) = application.columns.first().filter(|_| WITH_INPUT.contains(&name)) else {
        return Ok(None);
    };
    match text_of(first, texts) {
        Some(text) => Ok(Some((name.to_owned(), text))),
        None => Err(first.span.error(format!("`{name}` takes a text or a parameter first"))),
    }
}

fn passed_texts(application: &Application, texts: &Texts) -> Texts {
    let arguments = application.arguments.iter();
    arguments
        .filter_map(|(name, value)| Some((name.text().to_owned(), text_of(value, texts)?)))
        .collect()
}
