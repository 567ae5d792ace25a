//! Works out the settings in a config that is a program, without running it.
//!
//! It knows literals, constants, functions that return one expression, and the functions of `path`
//! and `url`. Any other value is unknown.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::tokens::Token::{self, Group, Sign, Word};
use super::tokens::{items, tokens};
use crate::source::path;

/// Stands for the root of the index at the start of an absolute path. No text file has this sign.
pub const ROOT: &str = "\0";
/// These two end constants that refer to each other, in a circle or in ever more ways.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 64;
/// No path is longer.
const MAX_TEXT_BYTES: usize = 4096;

#[derive(Clone)]
pub enum Value {
    Text(String),
    Regex(String),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
    Unknown,
}

impl Value {
    fn new_text(text: String) -> Self {
        if text.len() > MAX_TEXT_BYTES { Self::Unknown } else { Self::Text(text) }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The text, or the texts of a list.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items.iter().filter_map(Self::text).collect(),
            _ => self.text().into_iter().collect(),
        }
    }

    pub fn get(&self, wanted: &str) -> &Self {
        let Self::Object(entries) = self else { return &Self::Unknown };
        entries.iter().rfind(|(key, _)| key == wanted).map_or(&Self::Unknown, |(_, value)| value)
    }

    fn size(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            Self::Object(entries) => 1 + entries.iter().map(|(_, v)| v.size()).sum::<usize>(),
            _ => 1,
        }
    }
}

/// A value that the config gives to a key.
pub struct Setting<'s> {
    /// The key around that one, or the empty text.
    pub parent: &'s str,
    pub value: Value,
}

type Tokens<'s> = &'s [Token<'s>];

/// The arguments of the function that is being read.
#[derive(Clone, Copy, Default)]
struct Frame<'f> {
    arguments: &'f [(&'f str, Value)],
    depth: usize,
}

pub struct Script<'s> {
    file: &'s str,
    /// The folder from which its tool is run.
    project: &'s str,
    tokens: Tokens<'s>,
    /// For each constant and function, the tokens from the start of its value.
    declared: FxHashMap<&'s str, Tokens<'s>>,
    steps: Cell<usize>,
}

impl<'s> Script<'s> {
    pub fn new(file: &'s str, project: &'s str, tokens: Tokens<'s>) -> Self {
        let mut declared = FxHashMap::default();
        declare(tokens, &mut declared);
        Self { file, project, tokens, declared, steps: Cell::new(0) }
    }

    /// All values of a key, in object literals and in assignments to a member of that name.
    pub fn settings(&self, key: &str) -> Vec<Setting<'s>> {
        let mut found = Vec::new();
        self.search(self.tokens, "", key, &mut found);
        found
    }

    fn search(&self, tokens: Tokens<'s>, parent: &'s str, key: &str, found: &mut Vec<Setting<'s>>) {
        for item in items(tokens) {
            let mut inner_parent = parent;
            if let [Word(name) | Token::Text(name), Sign(":"), value @ ..] = item {
                inner_parent = name;
                if *name == key {
                    found.push(Setting { parent, value: self.evaluate(value, Frame::default()) });
                }
            } else if matches!(item, [Word(name)] if *name == key) {
                found.push(Setting { parent, value: self.evaluate(item, Frame::default()) });
            }
            for token in item {
                if let Group(_, inner) = token {
                    self.search(inner, inner_parent, key, found);
                }
            }
        }
        for start in 0..tokens.len() {
            if let [Word(parent), Sign("."), Word(name), rest @ ..] = &tokens[start..]
                && *name == key
            {
                found.push(Setting { parent, value: self.assigned(rest) });
            }
        }
    }

    /// What a statement gives or adds to the member that stands before `rest`.
    fn assigned(&self, mut rest: Tokens) -> Value {
        let evaluate = |tokens: Tokens| self.evaluate(tokens, Frame::default());
        let mut entries = Vec::new();
        match rest {
            // The comma is that of `Object.assign(member, value)`.
            [Sign("=" | ","), value @ ..] => return evaluate(value),
            [Sign("."), Word("push" | "unshift"), Group('(', arguments), ..] => {
                return Value::List(self.list(arguments, Frame::default()));
            }
            [Sign("."), Word(key), Sign("="), value @ ..] => {
                entries.push(((*key).to_owned(), evaluate(value)));
            }
            [Group('[', key), Sign("="), value @ ..] => {
                entries.extend(evaluate(key).text().map(|key| (key.to_owned(), evaluate(value))));
            }
            _ => {}
        }
        // The way of webpack-chain.
        while let [Sign("."), Word("set"), Group('(', arguments), after @ ..] = rest {
            if let [Value::Text(key), value] = &self.list(arguments, Frame::default())[..] {
                entries.push((key.clone(), value.clone()));
            }
            rest = after;
        }
        Value::Object(entries)
    }

    fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.steps.get() <= MAX_STEPS
    }

    /// The value of the expression that `tokens` start with.
    fn evaluate(&self, tokens: Tokens, frame: Frame) -> Value {
        if frame.depth == MAX_DEPTH || !self.spend(1) {
            return Value::Unknown;
        }
        let frame = Frame { depth: frame.depth + 1, ..frame };
        let (mut value, mut rest) = self.operand(tokens, frame);
        while let [Sign("+"), after @ ..] = rest {
            let (next, after) = self.operand(after, frame);
            let Some((start, end)) = value.text().zip(next.text()) else { return Value::Unknown };
            value = Value::new_text(format!("{start}{end}"));
            rest = after;
        }
        // A word starts the next statement, or is TypeScript's `as`.
        match rest.first() {
            None | Some(Sign(";" | ",") | Word(_)) => value,
            _ => Value::Unknown,
        }
    }

    /// A value with the members that are taken of it, and the tokens after them.
    fn operand<'t>(&self, tokens: Tokens<'t>, frame: Frame) -> (Value, Tokens<'t>) {
        let (mut value, mut rest) = match tokens {
            [Token::Text(text), rest @ ..] => (Value::new_text((*text).to_owned()), rest),
            [Token::Template(text), rest @ ..] => (self.template(text, frame), rest),
            [Token::Regex(source), rest @ ..] => (Value::Regex((*source).to_owned()), rest),
            [Group('(', inner), rest @ ..] => (self.evaluate(inner, frame), rest),
            [Group('[', inner), rest @ ..] => (Value::List(self.list(inner, frame)), rest),
            [Group(_, inner), rest @ ..] => (self.object(inner, frame), rest),
            [Word("require"), Group('(', _), Sign("."), rest @ ..] => self.named(rest, frame),
            [Word("new"), rest @ ..] => self.named(rest, frame),
            _ => self.named(tokens, frame),
        };
        while let [Sign("."), Word(member), after @ ..] = rest {
            value = member_of(value, member);
            rest = after;
        }
        (value, rest)
    }

    /// A dotted name, or a call of one.
    fn named<'t>(&self, tokens: Tokens<'t>, frame: Frame) -> (Value, Tokens<'t>) {
        let [Word(first), rest @ ..] = tokens else { return (Value::Unknown, &[]) };
        let mut rest = rest;
        let mut names = vec![*first];
        while let [Sign("."), Word(name), after @ ..] = rest {
            names.push(*name);
            rest = after;
        }
        match rest {
            [Group('(', arguments), after @ ..] => {
                (self.call(&names, self.list(arguments, frame), frame), after)
            }
            _ => (self.constant(&names, frame), rest),
        }
    }

    fn constant(&self, names: &[&str], frame: Frame) -> Value {
        let argument = frame.arguments.iter().find(|(name, _)| *name == names[0]);
        let start = match (names, argument) {
            (_, Some((_, value))) if self.spend(value.size()) => value.clone(),
            (["__dirname"] | ["import", "meta", "dirname" | "dir"], _) => {
                return absolute(path::folder(self.file));
            }
            (["__filename"] | ["import", "meta", "url" | "filename"], _) => {
                return absolute(self.file);
            }
            _ => self.declared.get(names[0]).map_or(Value::Unknown, |value| {
                self.evaluate(value, Frame { arguments: &[], ..frame })
            }),
        };
        names[1..].iter().fold(start, |value, name| member_of(value, name))
    }

    fn call(&self, names: &[&str], arguments: Vec<Value>, frame: Frame) -> Value {
        if let [name] = names
            && let Some((parameters, result)) = self.declared.get(*name).and_then(|v| function(v))
        {
            let arguments = bind(parameters, arguments);
            return self.evaluate(result, Frame { arguments: &arguments, depth: frame.depth });
        }
        let texts: Option<Vec<&str>> = arguments.iter().map(Value::text).collect();
        let Some(texts) = texts else { return Value::Unknown };
        let text = match (names, &texts[..]) {
            (["require", "resolve"], [module]) if !super::is_relative(module) => module.to_string(),
            (["require", "resolve"], _) => resolved(path::folder(self.file), &texts),
            ([.., "resolve" | "cwd"], _) => resolved(self.project, &texts),
            ([.., "join"], _) => texts.join("/"),
            ([.., "dirname"], [file]) => format!("{file}/.."),
            ([.., "URL"], [relative, base]) if base.ends_with('/') => format!("{base}{relative}"),
            ([.., "URL"], [relative, base]) => format!("{base}/../{relative}"),
            (
                [.., "URL" | "fileURLToPath" | "normalize" | "normalizePath" | "realpathSync"],
                [p],
            ) => p.to_string(),
            _ => return Value::Unknown,
        };
        Value::new_text(text)
    }

    fn template(&self, mut rest: &str, frame: Frame) -> Value {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("${") {
            let Some((code, after)) = after.split_once('}') else { return Value::Unknown };
            let Value::Text(part) = self.evaluate(&tokens(code), frame) else {
                return Value::Unknown;
            };
            text.extend([before, &part]);
            rest = after;
        }
        Value::new_text(text + rest)
    }

    fn list(&self, tokens: Tokens, frame: Frame) -> Vec<Value> {
        let mut values = Vec::new();
        for item in items(tokens) {
            match item {
                [Sign("..."), spread @ ..] => match self.evaluate(spread, frame) {
                    Value::List(more) => values.extend(more),
                    _ => values.push(Value::Unknown),
                },
                _ => values.push(self.evaluate(item, frame)),
            }
        }
        values
    }

    fn object(&self, tokens: Tokens, frame: Frame) -> Value {
        let mut entries = Vec::new();
        for item in items(tokens) {
            match item {
                [Word(key)] => entries.push(((*key).to_owned(), self.evaluate(item, frame))),
                [Word(key) | Token::Text(key), Sign(":"), value @ ..] => {
                    entries.push(((*key).to_owned(), self.evaluate(value, frame)));
                }
                [Group('[', key), Sign(":"), value @ ..] => {
                    if let Value::Text(key) = self.evaluate(key, frame) {
                        entries.push((key, self.evaluate(value, frame)));
                    }
                }
                [Sign("..."), spread @ ..] => {
                    if let Value::Object(more) = self.evaluate(spread, frame) {
                        entries.extend(more);
                    }
                }
                _ => {}
            }
        }
        Value::Object(entries)
    }
}

fn absolute(place: &str) -> Value {
    Value::Text(format!("{ROOT}/{place}"))
}

/// As `path.resolve` in the folder `start`.
fn resolved(start: &str, parts: &[&str]) -> String {
    let mut whole = format!("{ROOT}/{start}");
    for part in parts {
        if part.starts_with(ROOT) || part.starts_with('/') {
            whole.clear();
        } else {
            whole.push('/');
        }
        whole.push_str(part);
    }
    whole
}

/// A URL is kept as its path.
fn member_of(value: Value, name: &str) -> Value {
    match value {
        Value::Text(_) if matches!(name, "pathname" | "href") => value,
        _ => value.get(name).clone(),
    }
}

/// Scopes are not told apart: of namesakes, the outermost and first holds.
fn declare<'s>(tokens: Tokens<'s>, declared: &mut FxHashMap<&'s str, Tokens<'s>>) {
    /// How many tokens a type annotation may have.
    const MAX_ANNOTATION: usize = 16;
    for start in 0..tokens.len() {
        match &tokens[start..] {
            [Word("const" | "let" | "var"), Word(name), rest @ ..]
                if matches!(rest.first(), Some(Sign("=" | ":")))
                    && let Some(sign) =
                        rest.iter().take(MAX_ANNOTATION).position(|token| *token == Sign("=")) =>
            {
                declared.entry(name).or_insert(&rest[sign + 1..]);
            }
            whole @ [Word("function"), Word(name), ..] => {
                declared.entry(name).or_insert(whole);
            }
            _ => {}
        }
    }
    for token in tokens {
        if let Group(_, inner) = token {
            declare(inner, declared);
        }
    }
}

/// The parameters of a function, and the expression that it returns at once.
fn function<'s>(tokens: Tokens<'s>) -> Option<(Tokens<'s>, Tokens<'s>)> {
    let (parameters, rest) = match tokens {
        [Word("function"), Word(_), Group('(', parameters), rest @ ..]
        | [Word("function"), Group('(', parameters), rest @ ..]
        | [Group('(', parameters), rest @ ..] => (&parameters[..], rest),
        [Word(_), Sign("=>"), ..] => tokens.split_at(1),
        _ => return None,
    };
    let rest = match rest {
        [Sign(":"), Word(_), after @ ..] => after,
        _ => rest,
    };
    match rest {
        [Sign("=>"), Group('{', body), ..] | [Group('{', body), ..] => match &body[..] {
            [Word("return"), result @ ..] => Some((parameters, result)),
            _ => None,
        },
        [Sign("=>"), result @ ..] => Some((parameters, result)),
        _ => None,
    }
}

fn bind<'s>(parameters: Tokens<'s>, arguments: Vec<Value>) -> Vec<(&'s str, Value)> {
    let mut arguments = arguments.into_iter();
    let mut bound = Vec::new();
    for parameter in items(parameters) {
        match parameter {
            [Sign("..."), Word(name), ..] => {
                bound.push((*name, Value::List(arguments.by_ref().collect())));
            }
            [Word(name), ..] => bound.push((*name, arguments.next().unwrap_or(Value::Unknown))),
            _ => break,
        }
    }
    bound
}
