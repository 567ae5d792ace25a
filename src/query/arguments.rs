//! Gives a query's parameters their values. The values reach the engine as values, never as text.

use serde::{Deserialize, Serialize};

use super::syntax::{Param, ParamType, Query};
use super::{Glob, naming};
use crate::error::{Error, Result, suggest};
use crate::store::{Snapshot, Value};

/// What a caller passes for a parameter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Argument {
    /// As typed in a shell or a URI. The parameter's type says how it is read.
    Text(String),
    Value(Value),
    /// The ids for a `Symbol`.
    Symbols(Vec<i64>),
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<u32> for Argument {
    fn from(number: u32) -> Self {
        Self::Value(number.into())
    }
}

impl From<Vec<i64>> for Argument {
    fn from(mut ids: Vec<i64>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        Self::Symbols(ids)
    }
}

/// The value of each of the query's parameters, in their order. None of them is `Text`.
pub fn bind(
    snapshot: &Snapshot,
    query: &Query,
    given: &[(String, Argument)],
) -> Result<Vec<Argument>> {
    for (position, (name, _)) in given.iter().enumerate() {
        if !query.params.iter().any(|param| param.name == *name) {
            let help = suggest(name, query.params.iter().map(|param| &*param.name));
            return Err(Error::Argument(format!(
                "the query has no parameter `{name}`\nhelp: {help}"
            )));
        }
        if given[..position].iter().any(|(earlier, _)| earlier == name) {
            return Err(Error::Argument(format!("the parameter `{name}` is given twice")));
        }
    }
    let mut values = Vec::new();
    for param in &query.params {
        let argument = match (given.iter().find(|(name, _)| *name == param.name), &param.default) {
            (Some((_, argument)), _) => argument.clone(),
            (None, Some(default)) => Argument::Value(default.clone()),
            (None, None) => {
                return Err(Error::Argument(format!("the parameter `{param}` needs a value")));
            }
        };
        values.push(convert(snapshot, param, argument)?);
    }
    Ok(values)
}

fn convert(snapshot: &Snapshot, param: &Param, argument: Argument) -> Result<Argument> {
    let value = match (argument, param.ty) {
        (Argument::Symbols(ids), ParamType::Symbol) => return Ok(Argument::Symbols(ids)),
        (Argument::Symbols(ids), _) => ids.into(),
        (Argument::Value(value), _) => value,
        (Argument::Text(text), ParamType::String | ParamType::Symbol | ParamType::Path) => {
            text.into()
        }
        (Argument::Text(text), _) => text.parse().unwrap_or(text.into()),
    };
    let mismatch = || Error::Argument(format!("the parameter `{param}` cannot be {value}"));
    match param.ty.accept(&value).ok_or_else(mismatch)? {
        Value::String(names) if param.ty == ParamType::Symbol => {
            let ids =
                Vec::from_iter(naming::require(snapshot, &names)?.iter().map(|named| named.id));
            Ok(ids.into())
        }
        Value::String(path) if param.ty == ParamType::Path => path_prefix(snapshot, param, &path),
        value => Ok(Argument::Value(value)),
    }
}

/// `path` as the index spells it. Some file's path must start with it, or match it as a glob.
fn path_prefix(snapshot: &Snapshot, param: &Param, path: &str) -> Result<Argument> {
    let spelled = path.replace('\\', "/");
    let prefix = if spelled == "." { "" } else { spelled.trim_start_matches("./") };
    if !naming::is_prefix(snapshot, prefix)? && !is_matching_glob(snapshot, prefix)? {
        return Err(Error::Argument(format!(
            "`{path}` matches no file in the index\nhelp: `{}` is a path from the project's root",
            param.name
        )));
    }
    Ok(Argument::Value(prefix.into()))
}

fn is_matching_glob(snapshot: &Snapshot, text: &str) -> Result<bool> {
    if !Glob::has_wildcards(text) {
        return Ok(false);
    }
    let glob = Glob::new(text)?;
    Ok(snapshot.texts("file", &[], "path")?.iter().any(|file| glob.place_of(file).is_some()))
}

/// For a `Path` with wildcards, the regex of the paths that match it. Those that start with its very
/// signs count too, since a folder may have them in its name.
pub fn path_regex(path: &str) -> Option<String> {
    let glob = Glob::has_wildcards(path).then(|| Glob::new(path).ok())??;
    Some(format!("{}|^{}", glob.regex(), regex::escape(path)))
}

impl Query {
    /// A word is `NAME=VALUE`, or else the value of the next parameter that must have one. If that
    /// is only one, and a `Symbol`, further words are further names.
    pub(crate) fn arguments(&self, words: &[String]) -> Result<Vec<(String, Argument)>> {
        let mut positional = self.params.iter().filter(|param| {
            param.default.is_none() && !words.iter().any(|word| assigns(word, param))
        });
        let mut arguments: Vec<(String, Argument)> = Vec::new();
        let mut more_names = Vec::new();
        for word in words {
            let is_named = self.params.iter().any(|param| assigns(word, param));
            let (name, value) = if !is_named && let Some(param) = positional.next() {
                (param.name.as_str(), word.as_str())
            } else if self.sole_symbol().is_some() && may_be_name(word) {
                more_names.push(word);
                continue;
            } else {
                word.split_once('=').ok_or_else(|| self.stray_word(word))?
            };
            arguments.push((name.to_owned(), value.into()));
        }
        for (name, argument) in &mut arguments {
            if let Argument::Text(names) = argument
                && self.sole_symbol().is_some_and(|param| param.name == *name)
            {
                names.extend(more_names.iter().flat_map(|word| [",", word.as_str()]));
            }
        }
        Ok(arguments)
    }

    /// The parameter that must have a value, if there is just one and it is a `Symbol`.
    pub(crate) fn sole_symbol(&self) -> Option<&Param> {
        let mut required = self.params.iter().filter(|param| param.default.is_none());
        required.next().filter(|param| param.ty == ParamType::Symbol && required.next().is_none())
    }

    fn stray_word(&self, word: &str) -> Error {
        Error::Argument(match &*self.signature() {
            "" => format!("`{word}` is one word too many: the query has no parameters"),
            params => format!(
                "`{word}` needs a name, as in NAME=VALUE\nhelp: the parameters are {params}"
            ),
        })
    }
}

/// A number or a truth value is likelier to be meant for another parameter.
fn may_be_name(word: &str) -> bool {
    let is_assignment = word.split_once('=').is_some_and(|(_, it)| it.contains(|c| c != '='));
    !is_assignment && word.parse::<Value>().is_err()
}

fn assigns(word: &str, param: &Param) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name == param.name)
}
