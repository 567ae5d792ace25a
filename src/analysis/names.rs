//! Several names in one question. One that means nothing must not cost the others their answers.

use super::Analysis;
use super::handlers::RoutesIn;
use crate::error::{Error, Result};
use crate::query::{Argument, ParamType, Query, naming};
use crate::store::Value;

#[derive(Default)]
pub struct Names {
    /// With commas between them.
    pub known: String,
    /// The error for each of the others.
    pub unknown: Vec<String>,
}

impl Analysis {
    /// `text` has commas or spaces between its names. It is an error if there are several, and none
    /// is known. A route stands for its handlers.
    pub(crate) fn sort_out(&self, text: &str) -> Result<Names> {
        let RoutesIn { handlers, mut unknown, rest } = self.routes_in(text)?;
        if handlers.is_empty() && unknown.is_empty() {
            return self.sort_out_names(text);
        }
        let mut names = Vec::from_iter(handlers.iter().flatten().map(|it| it.id.to_string()));
        names.extend(rest.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned));
        if names.is_empty() {
            return Err(Error::Argument(unknown.join("\n")));
        }
        let names = self.sort_out_names(&names.join(","))?;
        unknown.extend(names.unknown);
        Ok(Names { known: names.known, unknown })
    }

    fn sort_out_names(&self, text: &str) -> Result<Names> {
        let is_known =
            |name: &str| Ok::<_, Error>(!naming::find(self.snapshot(), name)?.is_empty());
        if !text.contains([',', ' ']) || is_known(text)? {
            return Ok(Names { known: text.to_owned(), unknown: Vec::new() });
        }
        let mut known = Vec::new();
        let mut unknown = Vec::new();
        for name in text.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            // A path or a heading may have spaces of its own.
            if is_known(name)? {
                known.push(name);
                continue;
            }
            let count = known.len();
            let mut others = Vec::new();
            for word in name.split_whitespace() {
                if word != name && is_known(word)? { known.push(word) } else { others.push(word) }
            }
            unknown.extend(if known.len() > count { others } else { vec![name] });
        }
        let why = |name| Ok(naming::unknown(self.snapshot(), name)?.to_string());
        let unknown = unknown.into_iter().map(why).collect::<Result<Vec<_>>>()?;
        if known.is_empty() && !unknown.is_empty() {
            return Err(Error::Argument(unknown.join("\n")));
        }
        Ok(Names { known: known.join(","), unknown })
    }

    /// Takes the unknown names out of the values for `Symbol` parameters, and gives their errors.
    /// Such a value may also be a list of names.
    pub(crate) fn take_unknown_names(
        &self,
        query: &Query,
        arguments: &mut [(String, Argument)],
    ) -> Result<Vec<String>> {
        let mut errors = Vec::new();
        for (name, argument) in arguments {
            if query.params.iter().any(|it| it.name == *name && it.ty == ParamType::Symbol)
                && let Some(text) = names_in(argument)
            {
                let Names { known, unknown } = self.sort_out(&text)?;
                *argument = Argument::Text(known);
                errors.extend(unknown);
            }
        }
        Ok(errors)
    }
}

fn names_in(argument: &Argument) -> Option<String> {
    match argument {
        Argument::Text(text) => Some(text.clone()),
        Argument::Value(Value::Array(names)) => {
            Some(names.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => None,
    }
}
