//! What a query needs from its caller: the relations that are computed only when they are named.

use std::collections::{BTreeMap, BTreeSet};

use super::syntax::{Atom, Expr, Shape};
use super::{Argument, Library, Query};
use crate::error::Result;

/// The built-in rules whose first column is an input.
const WITH_INPUT: [&str; 2] = ["similar", "text_match"];

#[derive(Debug, Default)]
pub struct Needs {
    pub relations: BTreeSet<String>,
    /// The name of such a rule, and a text that it is given.
    pub inputs: BTreeSet<(String, String)>,
}

/// The parameters that hold text.
type Texts = BTreeMap<String, String>;

fn text_of(expr: &Expr, texts: &Texts) -> Option<String> {
    match &expr.shape {
        Shape::Constant(value) => value.as_str().map(str::to_owned),
        Shape::Parameter => texts.get(&expr.place.text()[1..]).cloned(),
        _ => None,
    }
}

impl Query {
    /// Its own needs, and those of the saved queries that it uses.
    pub(crate) fn needs(
        &self,
        library: &Library,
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
            for atom in query.atoms() {
                match atom {
                    Atom::Relation { name, .. } => {
                        needs.relations.insert(name.text().to_owned());
                    }
                    Atom::Application(application)
                        if let name = application.name.text()
                            && query.definitions.iter().all(|own| own.name.text() != name)
                            && let Some(saved) = library.used_by(query, name)
                            && let Ok(used) = saved.query() =>
                    {
                        if saved.is_built_in()
                            && WITH_INPUT.contains(&name)
                            && let Some(first) = application.columns.first()
                        {
                            let cause = || {
                                first
                                    .place
                                    .error(format!("`{name}` takes a text or a parameter first"))
                            };
                            needs.inputs.insert((
                                name.to_owned(),
                                text_of(first, &texts).ok_or_else(cause)?,
                            ));
                        }
                        let passed = application.arguments.iter().filter_map(|(name, value)| {
                            Some((name.text().to_owned(), text_of(value, &texts)?))
                        });
                        pending.push((used, passed.collect()));
                    }
                    _ => {}
                }
            }
        }
        Ok(needs)
    }
}
