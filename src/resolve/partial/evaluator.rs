//! The values of an expression.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::{Bound, MAX_ALTERNATIVES, Passing, Text, Value, concatenated};
use crate::extract::facts::{ExprId, Form, List, Shape, Store};
use crate::extract::{Facts, Name};
use crate::resolve::db::{DefRef, ExprRef, FileId, Program};
use crate::resolve::format::{Filler, Holes, Piece};
use crate::resolve::output::SymbolRef;
use crate::resolve::resolver::Resolver;

/// How many expressions one question may look at, and how deep. These also end cycles.
const MAX_STEPS: u32 = 10_000;
const MAX_DEPTH: u32 = 150;
const MAX_BYTES: usize = 2000;

/// Gives the nearest subclasses of a class that have a member of this name of their own.
pub type Overriders<'a> = &'a dyn Fn(SymbolRef, &str) -> Vec<SymbolRef>;

pub struct Evaluator<'a> {
    pub(super) overriders: Overriders<'a>,
    pub(super) program: &'a Program<'a>,
    /// A resolver sees all files by the rules of its own.
    resolvers: FxHashMap<FileId, Resolver<'a>>,
    /// The assignments of a file, by the last name of their targets.
    stores: FxHashMap<FileId, FxHashMap<Name, Rc<[Store]>>>,
    /// The functions whose parameters or receiver have been read without a call to give them.
    pub(super) open: Vec<DefRef>,
    /// The values of the assignments that are being read. One does not see itself.
    pub(super) assigning: Vec<ExprRef>,
    pub(super) steps: u32,
    /// The steps of all questions so far.
    pub work: u64,
    depth: u32,
}

impl Bound {
    /// Another expression in the same place.
    pub(super) fn with(&self, id: ExprId) -> Self {
        Self { expr: self.expr.with(id), frames: self.frames.clone() }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program<'a>, overriders: Overriders<'a>) -> Self {
        Self {
            overriders,
            program,
            resolvers: FxHashMap::default(),
            stores: FxHashMap::default(),
            open: Vec::new(),
            assigning: Vec::new(),
            steps: 0,
            work: 0,
            depth: 0,
        }
    }

    pub(super) fn resolver(&mut self, file: FileId) -> &mut Resolver<'a> {
        self.resolvers.entry(file).or_insert_with(|| Resolver::new(self.program, file))
    }

    pub(super) fn facts(&self, file: FileId) -> &'a Facts {
        &self.program.unit(file).facts
    }

    /// The assignments in its file to anything that has a definition's name, in their order.
    pub(super) fn stores_named_as(&mut self, def: DefRef) -> Rc<[Store]> {
        let facts = self.facts(def.file);
        let by_name = self.stores.entry(def.file).or_insert_with(|| stores_by_name(facts));
        by_name.get(&facts[def.id].name).cloned().unwrap_or_default()
    }

    pub(super) fn parts(&self, whole: &Bound, list: List) -> Vec<Bound> {
        self.facts(whole.expr.file).list(list).iter().map(|&part| whole.with(part)).collect()
    }

    /// The last name in an expression, or that of the function which it calls.
    pub(super) fn name_of(&self, expr: ExprRef) -> &'a str {
        let facts = self.facts(expr.file);
        match facts[expr.id].form {
            Form::Name(name) | Form::Member { name, .. } => {
                facts.names[name].trim_start_matches(['$', '@'])
            }
            Form::Keyword { value: inner, .. }
            | Form::Call { callee: inner, .. }
            | Form::Generic { base: inner, .. } => self.name_of(expr.with(inner)),
            _ => "",
        }
    }

    /// Runs one step of an evaluation, unless there have been too many.
    pub(super) fn step(&mut self, work: impl FnOnce(&mut Self) -> Vec<Value>) -> Vec<Value> {
        self.steps += 1;
        self.work += 1;
        if self.steps > MAX_STEPS || self.depth == MAX_DEPTH {
            return Value::unknown("");
        }
        self.depth += 1;
        let mut values = work(self);
        self.depth -= 1;
        let count = values.len();
        values.retain(|it| !matches!(it, Value::Text(text) if text.text.len() > MAX_BYTES));
        values.truncate(MAX_ALTERNATIVES);
        if values.len() < count {
            values.push(Value::Unknown(String::new()));
        }
        values
    }

    pub(super) fn values(&mut self, bound: &Bound) -> Vec<Value> {
        self.step(|this| this.by_shape(bound).unwrap_or_else(|| this.by_form(bound)))
    }

    fn by_shape(&mut self, bound: &Bound) -> Option<Vec<Value>> {
        let facts = self.facts(bound.expr.file);
        let texts = match facts.values.shape(bound.expr.id)? {
            Shape::Text(text) => vec![Text::new(&facts.texts[text])],
            Shape::Joined(pieces) => self.joined(&self.parts(bound, pieces), ""),
            Shape::Format { format, values } => {
                let mut values = match facts[values].form {
                    Form::Tuple(items) => self.parts(bound, items),
                    _ => vec![bound.with(values)],
                };
                // The brackets of Rust's `format!` hold the string too.
                values.retain(|value| value.expr.id != format);
                let is_rust = self.program[bound.expr.file].rules.is_rust();
                let holes = if is_rust { Holes::Braces } else { Holes::Percent };
                self.filled(&bound.with(format), holes, &values)
            }
            Shape::Same(value) => return Some(self.values(&bound.with(value))),
            Shape::Items(_) => return Some(vec![Value::Collection(bound.clone(), None)]),
            Shape::Keyed(key) => return self.by_key(bound, &bound.with(key)),
            _ => return Some(Value::unknown("")),
        };
        Some(texts.into_iter().map(Value::Text).collect())
    }

    fn by_form(&mut self, bound: &Bound) -> Vec<Value> {
        let facts = self.facts(bound.expr.file);
        match facts[bound.expr.id].form {
            Form::Null => Vec::new(),
            Form::Name(_) => self.of_name(bound),
            Form::Member { object, .. } => self.of_member(bound, &bound.with(object)),
            Form::This | Form::Super => self.receiver(bound),
            Form::Def(def) => self.of_definition(bound.expr.with(def), bound, None),
            Form::Call { .. } => self.of_call(bound),
            Form::Either(options) => self.among(&self.parts(bound, options)),
            Form::Tuple(_) => vec![Value::Collection(bound.clone(), None)],
            Form::Keyword { value: inner, .. } | Form::Generic { base: inner, .. } => {
                self.values(&bound.with(inner))
            }
            Form::Item { tuple: list, position } | Form::Indexed { object: list, position, .. } => {
                self.each(&bound.with(list), |this, list| this.element(list, position as usize))
            }
            Form::Via { object, method, .. } if &facts.names[method] == "__next__" => {
                self.each(&bound.with(object), Self::elements)
            }
            // It is awaited, entered or unwrapped.
            Form::Via { object, .. } => self.values(&bound.with(object)),
            _ => Value::unknown(""),
        }
    }

    pub(super) fn each(
        &mut self,
        bound: &Bound,
        mut step: impl FnMut(&mut Self, &Value) -> Vec<Value>,
    ) -> Vec<Value> {
        self.values(bound).iter().flat_map(|value| step(self, value)).collect()
    }

    /// In `options.method || "GET"`, the default counts for little once the option is known.
    fn among(&mut self, options: &[Bound]) -> Vec<Value> {
        let is_literal = |option: &Bound| {
            let shape = self.facts(option.expr.file).values.shape(option.expr.id);
            matches!(shape, Some(Shape::Text(_) | Shape::Joined(_)))
        };
        let has_default = matches!(options, [first, last] if !is_literal(first) && matches!(
            self.facts(last.expr.file).values.shape(last.expr.id), Some(Shape::Text(_))));
        let mut values: Vec<Value> = Vec::new();
        for option in options {
            let is_settled = has_default
                && !values.is_empty()
                && values.iter().all(|it| matches!(it, Value::Text(_)));
            let own = self.values(option).into_iter();
            values.extend(own.map(|it| if is_settled { it.into_doubtful() } else { it }));
        }
        values
    }

    pub(super) fn texts(&mut self, bound: &Bound) -> Vec<Text> {
        let values = self.values(bound);
        self.as_texts(values, self.name_of(bound.expr))
    }

    /// `name` stands for a value that has none of its own.
    pub(super) fn as_texts(&mut self, values: Vec<Value>, name: &str) -> Vec<Text> {
        let mut texts = Vec::new();
        for value in values {
            match value {
                Value::Text(text) => texts.push(text),
                Value::Unknown(own) if !own.is_empty() => texts.push(Text::unknown(&own)),
                Value::Result(call) => {
                    let made = self.step(|this| this.text_of_result(&call));
                    texts.extend(self.as_texts(made, name));
                }
                _ => texts.push(Text::unknown(name)),
            }
        }
        texts
    }

    pub(super) fn joined(&mut self, pieces: &[Bound], separator: &str) -> Vec<Text> {
        let mut wholes = vec![Text::default()];
        for (position, piece) in pieces.iter().enumerate() {
            if wholes.iter().all(|whole| whole.text.contains('?')) {
                break;
            }
            if position > 0 {
                wholes = concatenated(wholes, &[Text::new(separator)]);
            }
            let starts_segment = wholes.iter().all(|whole| whole.text.ends_with('/'));
            let mut tails = if starts_segment { self.segment(piece) } else { self.texts(piece) };
            // Two slashes after an unknown base would read as the start of a host.
            if position > 0 && separator == "/" {
                for tail in &mut tails {
                    tail.text = tail.text.trim_start_matches('/').to_owned();
                }
            }
            wholes = concatenated(wholes, &tails);
        }
        wholes
    }

    /// A variable or a field that starts empty has been given something by the time it is a segment.
    fn segment(&mut self, piece: &Bound) -> Vec<Text> {
        let mut texts = self.texts(piece);
        let is_named = matches!(self.program[piece.expr].form, Form::Name(_) | Form::Member { .. });
        if is_named && texts.iter().all(|it| it.text.is_empty()) {
            texts = vec![Text::unknown(self.name_of(piece.expr))];
        }
        texts
    }

    pub(super) fn filled(&mut self, format: &Bound, holes: Holes, values: &[Bound]) -> Vec<Text> {
        let mut all = Vec::new();
        for Text { text: format, is_doubtful } in self.texts(format) {
            let mut wholes = vec![Text { text: String::new(), is_doubtful }];
            for piece in holes.pieces(&format) {
                if wholes.iter().all(|whole| whole.text.contains('?')) {
                    break;
                }
                let tails = match piece {
                    Piece::Text(text) => vec![Text::new(text)],
                    Piece::Hole { key, filler } => self.filling(key, filler, values),
                };
                wholes = concatenated(wholes, &tails);
            }
            all.extend(wholes);
        }
        all
    }

    fn filling(&mut self, key: &str, filler: Filler, values: &[Bound]) -> Vec<Text> {
        let found = match filler {
            Filler::Position(position) => self.among_arguments(values, Passing::at(position)),
            Filler::Keyword => self.among_arguments(values, Passing::by(key)),
            Filler::Unknown => Vec::new(),
        };
        if found.is_empty() { vec![Text::unknown(key)] } else { self.as_texts(found, key) }
    }
}

fn stores_by_name(facts: &Facts) -> FxHashMap<Name, Rc<[Store]>> {
    let mut by_name = FxHashMap::<Name, Vec<Store>>::default();
    for &store in &facts.values.stores {
        let name = match facts[store.target].form {
            Form::Name(name) | Form::Member { name, .. } => name,
            Form::Def(def) => facts[def].name,
            _ => continue,
        };
        by_name.entry(name).or_default().push(store);
    }
    by_name.into_iter().map(|(name, stores)| (name, stores.into())).collect()
}
