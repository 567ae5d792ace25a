//! The questions that can be asked of a call, as it runs within a chain of others.

use std::rc::Rc;

use super::evaluator::Evaluator;
use super::value::{Bound, Frame, Passing, Text, Value};
use crate::extract::facts::{Context, ExprId, Form, Kind};
use crate::resolve::db::{DefRef, ExprRef, FileId};
use crate::resolve::output::SymbolRef;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call(ExprRef);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function(DefRef);

/// A call, and the calls of the functions around it that are known.
pub struct Run(Bound);

/// A place in a call.
#[derive(Debug)]
pub struct Place {
    pub start: Start,
    /// The keys that lead into what stands there.
    pub keys: Vec<String>,
}

#[derive(Debug)]
pub enum Start {
    Position(usize),
    Keyword(String),
    Receiver,
}

impl Place {
    /// Such as `0`, `url`, `1.method` or `receiver.baseURL`.
    pub fn parse(text: &str) -> Self {
        let mut words = text.split('.');
        let start = match words.next().unwrap_or_default() {
            "receiver" => Start::Receiver,
            word => word.parse().map_or_else(|_| Start::Keyword(word.to_owned()), Start::Position),
        };
        Self { start, keys: words.map(str::to_owned).collect() }
    }
}

/// Whether a call runs a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    Yes,
    No,
    Maybe,
}

impl<'a> Evaluator<'a> {
    /// By its position among a file's sites.
    pub fn call(&self, file: FileId, site: usize) -> Option<Call> {
        Some(Call(file.at(self.facts(file).sites.get(site)?.call)))
    }

    /// `callers` has a function around `call` with a call of it, then one around that call, and so on.
    pub fn run(&mut self, call: Call, callers: &[(Function, Call)]) -> Run {
        let mut frames = None;
        for &(Function(function), Call(expr)) in callers.iter().rev() {
            self.steps = 0;
            let call = Bound { expr, frames };
            let closure = self.callees(&call).into_iter().find_map(|callee| match callee {
                Value::Function(closure) if closure.function == function => Some(closure),
                _ => None,
            });
            let receiver = closure.as_ref().and_then(|closure| closure.receiver.clone());
            let outer = closure.map_or_else(|| call.frames.clone(), |it| it.frames.clone());
            frames = Some(Rc::new(Frame { function, call: Some(call), receiver, outer }));
        }
        Run(Bound { expr: call.0, frames })
    }

    fn callees(&mut self, call: &Bound) -> Vec<Value> {
        self.callee(call).map_or_else(Vec::new, |callee| self.values(&callee))
    }

    /// There is no string if the call passes nothing there.
    pub fn texts_at(&mut self, Run(call): &Run, place: &Place) -> Vec<Text> {
        self.steps = 0;
        let mut values = match &place.start {
            Start::Position(position) => self.argument(call, Passing::at(*position)),
            Start::Keyword(keyword) => self.argument(call, Passing::by(keyword)),
            Start::Receiver => match self.object(call).or(self.callee(call)) {
                Some(object) => self.values(&object),
                None => Vec::new(),
            },
        };
        for key in &place.keys {
            values.retain(|value| !matches!(value, Value::Text(_)));
            values = values.iter().flat_map(|value| self.item(value, key)).collect();
        }
        values.retain(|value| !matches!(value, Value::Collection(..) | Value::Function(_)));
        let mut texts = self.as_texts(values, "");
        texts.sort_unstable();
        texts.dedup_by(|later, earlier| later.text == earlier.text);
        texts
    }

    /// Whether the call that makes a call's receiver is seen to have a keyword, whatever its value.
    pub fn is_receiver_made_with(&mut self, Run(call): &Run, keyword: &str) -> bool {
        self.steps = 0;
        let Some(object) = self.object(call) else { return false };
        self.values(&object).iter().any(|receiver| match receiver {
            Value::Result(made) => !self.argument(made, Passing::by(keyword)).is_empty(),
            _ => false,
        })
    }

    pub fn passes_function(&mut self, Call(expr): Call) -> bool {
        self.steps = 0;
        let arguments = self.arguments(&Bound { expr, frames: None });
        let mut values = arguments.iter().skip(1).flat_map(|argument| self.values(argument));
        values.any(|value| matches!(value, Value::Function(_)))
    }

    /// The functions around a call whose callers could tell more about the strings that have been
    /// asked for since this was last called, the innermost first.
    pub fn take_open(&mut self, Call(expr): Call) -> Vec<Function> {
        let open = std::mem::take(&mut self.open);
        self.around(expr).into_iter().filter(|def| open.contains(def)).map(Function).collect()
    }

    pub fn runs(&mut self, Call(expr): Call, Function(function): Function) -> Runs {
        self.steps = 0;
        let callees = self.callees(&Bound { expr, frames: None });
        self.open.clear();
        if callees.iter().any(|it| matches!(it, Value::Function(own) if own.function == function)) {
            Runs::Yes
        } else if callees.iter().all(|it| matches!(it, Value::Function(_) | Value::Class(_))) {
            Runs::No
        } else {
            Runs::Maybe
        }
    }

    pub fn symbol(&mut self, Function(function): Function) -> Option<SymbolRef> {
        self.resolver(function.file).symbol(function)
    }

    /// A function without a name goes by that of the variable or the field which holds it.
    pub fn name(&self, Function(function): Function) -> Option<&'a str> {
        let facts = self.facts(function.file);
        let def = &facts[function.id];
        if def.kind != Kind::Lambda {
            return Some(&facts.names[def.name]);
        }
        let context = facts[def.body?].context;
        let is_it = |value: ExprId| match (facts[value].form, context) {
            (Form::Def(own), _) => own == function.id,
            (_, Some(Context::Argument { call, position: 0 })) => call == value,
            _ => false,
        };
        let holder =
            facts.defs.iter().find(|it| it.kind.is_variable() && it.value.is_some_and(is_it))?;
        Some(&facts.names[holder.name])
    }
}
