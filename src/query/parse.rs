//! Text to a [`Query`], by `grammar/query.pest`.

use std::sync::Arc;

use pest::Parser;
use pest::error::InputLocation;

use super::hints;
use super::place::{Place, Source};
use super::syntax::{
    Application, Atom, Body, Definition, ENTRY, Expr, HeadItem, Param, ParamType, Query, Setting,
    Severity, Shape, SortKey, title,
};
use crate::error::{Error, Result, suggest};
use crate::source::decode;
use crate::store::Value;

const MAX_QUERY_BYTES: usize = 1_000_000;
/// The engine's parser takes twice as long for each further level.
const MAX_NESTING: usize = 16;

const NO_ENTRY: &str = "the query has no rule named `?`";

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/query.pest"]
pub struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

impl Query {
    /// `origin` is what errors call the text.
    pub fn parse(origin: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(Error::Query(format!("{origin} is longer than {MAX_QUERY_BYTES} bytes")));
        }
        let source = Arc::new(Source { origin: origin.to_owned(), text: decode(text.as_bytes()) });
        if let Some(at) = hints::too_deep(&source.text, MAX_NESTING) {
            let cause = format!("brackets are nested more than {MAX_NESTING} deep");
            return Err(Place { source, range: at..at + 1 }.error(cause));
        }
        match Grammar::parse(Rule::query, &source.text) {
            Ok(pairs) => Reader(&source).query(pairs.flat_map(Pair::into_inner)),
            Err(_) => Err(explain(&source)),
        }
    }
}

impl Query {
    /// Whether more lines could make `text` a query, as they are typed at a prompt.
    pub(crate) fn is_unfinished(text: &str) -> bool {
        let error = Self::parse("", text).err().map(|error| error.to_string());
        text.trim_end().ends_with(',')
            || error.is_some_and(|error| {
                error.starts_with(hints::ENDS_EARLY) || error.starts_with(NO_ENTRY)
            })
    }
}

/// Parses again, this time keeping track of each token that was tried.
fn explain(source: &Arc<Source>) -> Error {
    pest::set_error_detail(true);
    let error = Grammar::parse(Rule::query, &source.text).err();
    let start = error.as_ref().map_or(0, |error| match error.location {
        InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
    });
    let attempts = error.and_then(|error| error.parse_attempts());
    let expected = attempts.iter().flat_map(|attempts| attempts.expected_tokens());
    let expected: Vec<String> = expected.map(|token| token.to_string()).collect();
    hints::syntax_error(source.clone(), attempts.map_or(start, |a| a.max_position), &expected)
}

pub fn children(pair: Pair) -> Vec<Pair> {
    let is_word =
        |rule| matches!(rule, Rule::param_word | Rule::check_word | Rule::or_word | Rule::in_word);
    pair.into_inner().filter(|child| !is_word(child.as_rule())).collect()
}

fn unquoted(literal: &str) -> Option<String> {
    let bare = literal.trim_matches('_');
    let inner = bare.get(1..bare.len() - 1)?;
    if bare.len() < literal.len() {
        return Some(inner.to_owned());
    }
    let mut chars = inner.chars();
    let mut text = String::new();
    while let Some(next) = chars.next() {
        text.push(match (next == '\\').then(|| chars.next()).flatten() {
            None => next,
            Some('b') => '\u{8}',
            Some('f') => '\u{c}',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('u') => {
                let digits: String = chars.by_ref().take(4).collect();
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
            }
            Some(itself) => itself,
        });
    }
    Some(text)
}

/// The value of a literal with or without a minus sign.
pub fn constant(parts: &[Pair]) -> Option<Value> {
    let (sign, literal) = match parts {
        [literal] => (1, literal),
        [minus, literal] if minus.as_rule() == Rule::minus => (-1, literal),
        _ => return None,
    };
    if literal.clone().into_inner().next().is_some() {
        return None;
    }
    let digits = literal.as_str().replace('_', "");
    let radix = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
    let (digits, radix) =
        radix.iter().find_map(|&(mark, radix)| Some((digits.strip_prefix(mark)?, radix)))?;
    match (literal.as_rule(), sign) {
        (Rule::int, _) => Some((sign * i64::from_str_radix(digits, radix).ok()?).into()),
        (Rule::float, _) => Some((sign as f64 * digits.parse::<f64>().ok()?).into()),
        (Rule::string, 1) => unquoted(literal.as_str()).map(Value::from),
        (Rule::boolean, 1) => Some((digits == "true").into()),
        (Rule::null, 1) => Some(Value::Null),
        _ => None,
    }
}

pub struct Reader<'a>(&'a Arc<Source>);

impl Reader<'_> {
    pub fn place(&self, pair: &Pair) -> Place {
        let start = pair.as_span().start();
        Place { source: self.0.clone(), range: start..start + pair.as_str().trim_end().len() }
    }

    fn query<'i>(&self, pairs: impl Iterator<Item = Pair<'i>>) -> Result<Query> {
        let whole = Place { source: self.0.clone(), range: 0..self.0.text.len() };
        let (docs, rest): (Vec<_>, Vec<_>) = pairs.partition(|pair| pair.as_rule() == Rule::doc);
        let docs: Vec<&str> = docs.iter().map(|doc| doc.as_str()[2..].trim()).collect();
        let (params, definitions, once, options) = Default::default();
        let mut query =
            Query { doc: docs.join("\n"), params, check: None, definitions, once, options, whole };
        for pair in rest.into_iter().flat_map(Pair::into_inner) {
            let rule = pair.as_rule();
            let place = self.place(&pair);
            let parts = children(pair);
            match rule {
                Rule::param => query.params.push(self.param(&parts, &query.params)?),
                Rule::check => query.check = Some(self.severity(&parts[0])?),
                Rule::definition => query.definitions.push(self.definition(&parts[0], &parts[1])),
                Rule::once => query.once.extend(parts.iter().map(|name| self.place(name))),
                Rule::order => query
                    .options
                    .push(Setting::Order(parts.iter().map(|key| self.sort_key(key)).collect())),
                Rule::bound => {
                    query.options.push(Setting::Bound(self.place(&parts[0]), self.expr(&parts[1])))
                }
                _ => query.options.push(Setting::Assertion(place)),
            }
        }
        if !query.definitions.iter().any(|definition| definition.name.text() == ENTRY) {
            let last = query.definitions.last().map_or(&query.whole, |definition| &definition.name);
            let help = "the rule named `?` gives the answer: ?[name] := *symbol{name}";
            return Err(last.error_with_help(NO_ENTRY, help));
        }
        Ok(query)
    }

    fn param(&self, parts: &[Pair], earlier: &[Param]) -> Result<Param> {
        let name = self.place(&parts[0]);
        let type_name = self.place(&parts[1]);
        if earlier.iter().any(|param| param.name == name.text()) {
            return Err(name.error(format!("the parameter `{}` is declared twice", name.text())));
        }
        let Some(ty) = ParamType::ALL.into_iter().find(|ty| ty.as_str() == type_name.text()) else {
            let help = suggest(type_name.text(), ParamType::ALL.map(ParamType::as_str));
            return Err(
                type_name.error_with_help(format!("no type is named `{}`", type_name.text()), help)
            );
        };
        let default = |pair: &Pair| {
            let value = constant(&children(pair.clone())).and_then(|value| ty.accept(&value));
            value.ok_or_else(|| {
                self.place(pair).error(format!("this default is not of the type {}", ty.as_str()))
            })
        };
        let end = parts.last().map_or(0, |last| self.place(last).range.end);
        let rest = self.0.text[end..].lines().next().unwrap_or_default();
        Ok(Param {
            doc: rest.trim().strip_prefix('#').unwrap_or_default().trim().to_owned(),
            name: name.text().to_owned(),
            ty,
            default: parts.get(2).map(default).transpose()?,
        })
    }

    fn severity(&self, word: &Pair) -> Result<Severity> {
        match word.as_str() {
            "error" => Ok(Severity::Error),
            "warning" => Ok(Severity::Warning),
            _ => Err(self.place(word).error("a check is `check error` or `check warning`")),
        }
    }

    fn sort_key(&self, pair: &Pair) -> SortKey {
        let parts = children(pair.clone());
        let is_descending = parts[0].as_rule() == Rule::minus;
        let names = &parts[usize::from(is_descending)..];
        let title = match names {
            [aggregate, variable] => title(Some(aggregate.as_str()), variable.as_str()),
            _ => title(None, names[0].as_str()),
        };
        SortKey { place: self.place(&names[0]), title, is_descending }
    }

    fn definition(&self, head: &Pair, body: &Pair) -> Definition {
        let head = children(head.clone());
        let item = |pair: &Pair| match &children(pair.clone())[..] {
            [name, variable, extras @ ..] => HeadItem {
                variable: self.place(variable),
                aggregate: Some((self.place(name), extras.iter().map(|e| self.expr(e)).collect())),
            },
            _ => HeadItem { variable: self.place(pair), aggregate: None },
        };
        let body = match body.as_rule() {
            Rule::expr => Body::Constant(self.expr(body)),
            Rule::algorithm => {
                let parts = children(body.clone());
                let is_setting = |pair: &&Pair| pair.as_rule() == Rule::setting;
                let (settings, inputs): (Vec<_>, Vec<_>) = parts[1..].iter().partition(is_setting);
                Body::Algorithm {
                    name: self.place(&parts[0]),
                    inputs: inputs.into_iter().map(|input| self.atom(input)).collect(),
                    settings: settings.into_iter().map(|setting| self.named(setting)).collect(),
                }
            }
            _ => Body::Atom(self.atom(body)),
        };
        Definition { name: self.place(&head[0]), head: head[1..].iter().map(item).collect(), body }
    }

    fn atom(&self, pair: &Pair) -> Atom {
        let parts = children(pair.clone());
        let atoms = || parts.iter().map(|part| self.atom(part)).collect();
        let first = self.place(&parts[0]);
        match pair.as_rule() {
            Rule::body | Rule::alternatives if parts.len() == 1 => self.atom(&parts[0]),
            Rule::body => Atom::All(atoms()),
            Rule::alternatives => Atom::Any(atoms()),
            // An even number of `not`s is none.
            Rule::negation if parts.len() % 2 == 1 => self.atom(&parts[parts.len() - 1]),
            Rule::negation => Atom::Not(Box::new(self.atom(&parts[parts.len() - 1]))),
            Rule::relation => Atom::Relation {
                name: first,
                columns: parts[1..].iter().map(|column| self.named(column)).collect(),
            },
            Rule::application => {
                let of_rule = |rule| parts.iter().filter(move |part| part.as_rule() == rule);
                let arguments = of_rule(Rule::arguments).cloned().flat_map(Pair::into_inner);
                Atom::Application(Application {
                    name: first,
                    arguments: arguments.map(|argument| self.named(&argument)).collect(),
                    is_closure: of_rule(Rule::closure).count() > 0,
                    columns: of_rule(Rule::expr).map(|column| self.expr(column)).collect(),
                })
            }
            Rule::unification => Atom::Unification(first, self.expr(&parts[1])),
            Rule::membership => Atom::Membership(first, self.expr(&parts[1])),
            _ => Atom::Condition(self.expr(pair)),
        }
    }

    /// `name: value`, or a bare name that is its own value.
    fn named(&self, pair: &Pair) -> (Place, Expr) {
        let parts = children(pair.clone());
        let name = self.place(&parts[0]);
        let value = match parts.get(1) {
            Some(value) if value.as_rule() == Rule::parameter => self.operation(&parts[1..]),
            Some(value) => self.expr(value),
            None => Expr { place: name.clone(), shape: Shape::Variable },
        };
        (name, value)
    }
}
