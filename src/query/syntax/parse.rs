//! Text to a [`Query`], by `grammar/query.pest`.

use std::sync::Arc;

use pest::Parser;
use pest::error::InputLocation;

use super::hints;
use super::span::{Source, Span};
use super::{
    Application, Atom, Body, Definition, Expr, HeadItem, Param, ParamType, Query, Setting,
    Severity, Shape, Sharing, SortKey, When, title,
};
use crate::error::{Error, Result, suggest};
use crate::source::decode;
use crate::store::Value;

const MAX_QUERY_BYTES: usize = 1_000_000;
/// The engine's parser takes twice as long for each further level.
const MAX_NESTING: usize = 16;

/// Why a text is no query.
struct Failure {
    error: Error,
    /// More lines could make it one.
    is_unfinished: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_unfinished: false }
    }
}

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/query.pest"]
pub struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

impl Query {
    /// `origin` is what errors call the text.
    pub fn parse(origin: &str, text: &str) -> Result<Self> {
        read(origin, text).map_err(|failure| failure.error)
    }

    /// A query without its rules, which are not read.
    pub(in crate::query) fn parse_header(origin: &str, text: &str) -> Result<Self> {
        let source = Arc::new(Source { origin: origin.to_owned(), text: text.to_owned() });
        let pairs =
            Grammar::parse(Rule::header, &source.text).map_err(|_| explain(&source).error)?;
        Reader(&source).query(pairs.flat_map(Pair::into_inner))
    }

    /// Whether more lines could make `text` a query, as they are typed at a prompt.
    pub(crate) fn is_unfinished(text: &str) -> bool {
        text.trim_end().ends_with(',') || read("", text).is_err_and(|failure| failure.is_unfinished)
    }
}

fn read(origin: &str, text: &str) -> Result<Query, Failure> {
    if text.len() > MAX_QUERY_BYTES {
        return Err(Error::Query(format!("{origin} is longer than {MAX_QUERY_BYTES} bytes")).into());
    }
    let source = Arc::new(Source { origin: origin.to_owned(), text: decode(text.as_bytes()) });
    if let Some(at) = hints::too_deep(&source.text, MAX_NESTING) {
        let cause = format!("brackets are nested more than {MAX_NESTING} deep");
        return Err(source.span(at..at + 1).error(cause).into());
    }
    let pairs = Grammar::parse(Rule::query, &source.text).map_err(|_| explain(&source))?;
    let query = Reader(&source).query(pairs.flat_map(Pair::into_inner))?;
    if !query.has_answer() && (query.sharing.adds.is_empty() || query.sharing.shared.is_some()) {
        let last = query.definitions.last().map_or(&query.whole, |definition| &definition.name);
        let help = "the rule named `?` gives the answer: ?[name] := *symbol{name}";
        let error = last.error_with_help("the query has no rule named `?`", help);
        return Err(Failure { error, is_unfinished: true });
    }
    query.check_sharing()?;
    Ok(query)
}

/// Parses again, this time keeping track of each token that was tried.
fn explain(source: &Arc<Source>) -> Failure {
    pest::set_error_detail(true);
    let error = Grammar::parse(Rule::query, &source.text).err();
    let start = error.as_ref().map_or(0, |error| match error.location {
        InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
    });
    let attempts = error.and_then(|error| error.parse_attempts());
    let expected = attempts.iter().flat_map(|attempts| attempts.expected_tokens());
    let expected: Vec<String> = expected.map(|token| token.to_string()).collect();
    let at =
        source.text.floor_char_boundary(attempts.map_or(start, |attempts| attempts.max_position));
    Failure {
        error: hints::syntax_error(source, at, &expected),
        is_unfinished: source.text[at..].trim().is_empty(),
    }
}

pub fn children(pair: Pair) -> Vec<Pair> {
    use Rule::{adds_word, check_word, in_word, or_word, param_word, when_word};
    let is_word =
        |rule| matches!(rule, param_word | check_word | adds_word | when_word | or_word | in_word);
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
        let escaped = if next == '\\' { chars.next() } else { None };
        text.push(match escaped {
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
    pub fn span(&self, pair: &Pair) -> Span {
        let start = pair.as_span().start();
        self.0.span(start..start + pair.as_str().trim_end().len())
    }

    fn query<'i>(&self, pairs: impl Iterator<Item = Pair<'i>>) -> Result<Query> {
        let (docs, rest): (Vec<_>, Vec<_>) = pairs.partition(|pair| pair.as_rule() == Rule::doc);
        let docs: Vec<&str> = docs.iter().map(|doc| doc.as_str()[2..].trim()).collect();
        let mut query = Query {
            doc: docs.join("\n"),
            params: Vec::new(),
            check: None,
            is_unlisted: false,
            sharing: Sharing::default(),
            definitions: Vec::new(),
            once: Vec::new(),
            is_lazy: false,
            options: Vec::new(),
            whole: self.0.span(0..self.0.text.len()),
        };
        for pair in rest.into_iter().flat_map(Pair::into_inner) {
            let rule = pair.as_rule();
            let span = self.span(&pair);
            let parts = children(pair);
            match rule {
                Rule::param => query.params.push(self.param(&parts, &query.params)?),
                Rule::check => query.check = Some(self.severity(&parts[0])?),
                Rule::unlisted => query.is_unlisted = true,
                Rule::shared => query.sharing.shared = Some(span),
                Rule::adds => query.sharing.adds.extend(parts.iter().map(|name| self.span(name))),
                Rule::when => query.sharing.whens.push(self.when(&parts[0])?),
                Rule::definition => query.definitions.push(self.definition(&parts[0], &parts[1])),
                Rule::once => query.once.extend(parts.iter().map(|name| self.span(name))),
                Rule::lazy => query.is_lazy = true,
                Rule::order => {
                    let keys = parts.iter().map(|key| self.sort_key(key));
                    query.options.push(Setting::Order(keys.collect()));
                }
                Rule::bound => {
                    query.options.push(Setting::Bound(self.span(&parts[0]), self.expr(&parts[1])))
                }
                _ => query.options.push(Setting::Assertion(span)),
            }
        }
        Ok(query)
    }

    fn param(&self, parts: &[Pair], earlier: &[Param]) -> Result<Param> {
        let name = self.span(&parts[0]);
        let type_name = self.span(&parts[1]);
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
                self.span(pair).error(format!("this default is not of the type {}", ty.as_str()))
            })
        };
        let end = parts.last().map_or(0, |last| self.span(last).range.end);
        let rest = self.0.text[end..].lines().next().unwrap_or_default();
        Ok(Param {
            doc: rest.trim().strip_prefix('#').unwrap_or_default().trim().to_owned(),
            name: name.text().to_owned(),
            ty,
            default: parts.get(2).map(default).transpose()?,
        })
    }

    fn when(&self, relation: &Pair) -> Result<When> {
        let parts = children(relation.clone());
        let columns = Vec::from_iter(parts[1..].iter().map(|column| self.named(column)));
        When::new(&self.span(&parts[0]), &columns)
    }

    fn severity(&self, word: &Pair) -> Result<Severity> {
        match word.as_str() {
            "error" => Ok(Severity::Error),
            "warning" => Ok(Severity::Warning),
            _ => Err(self.span(word).error("a check is `check error` or `check warning`")),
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
        SortKey { span: self.span(&names[0]), title, is_descending }
    }

    fn definition(&self, head: &Pair, body: &Pair) -> Definition {
        let head = children(head.clone());
        Definition {
            name: self.span(&head[0]),
            head: head[1..].iter().map(|item| self.head_item(item)).collect(),
            body: match body.as_rule() {
                Rule::expr => Body::Constant(self.expr(body)),
                Rule::algorithm => self.algorithm(body),
                _ => Body::Atom(self.atom(body)),
            },
        }
    }

    fn head_item(&self, pair: &Pair) -> HeadItem {
        let [name, variable, extras @ ..] = &children(pair.clone())[..] else {
            return HeadItem { variable: self.span(pair), aggregate: None };
        };
        let extras = extras.iter().map(|extra| self.expr(extra)).collect();
        HeadItem { variable: self.span(variable), aggregate: Some((self.span(name), extras)) }
    }

    fn algorithm(&self, pair: &Pair) -> Body {
        let parts = children(pair.clone());
        let (settings, inputs): (Vec<_>, Vec<_>) =
            parts[1..].iter().partition(|part| part.as_rule() == Rule::setting);
        Body::Algorithm {
            name: self.span(&parts[0]),
            inputs: inputs.into_iter().map(|input| self.atom(input)).collect(),
            settings: settings.into_iter().map(|setting| self.named(setting)).collect(),
        }
    }

    fn atom(&self, pair: &Pair) -> Atom {
        let parts = children(pair.clone());
        let atoms = || parts.iter().map(|part| self.atom(part)).collect();
        let first = self.span(&parts[0]);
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
    fn named(&self, pair: &Pair) -> (Span, Expr) {
        let parts = children(pair.clone());
        let name = self.span(&parts[0]);
        let value = match parts.get(1) {
            Some(value) if value.as_rule() == Rule::parameter => self.operation(&parts[1..]),
            Some(value) => self.expr(value),
            None => Expr { span: name.clone(), shape: Shape::Variable },
        };
        (name, value)
    }
}
