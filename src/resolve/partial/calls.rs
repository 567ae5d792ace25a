//! The arguments and the results of calls.

use std::rc::Rc;

use super::evaluator::Evaluator;
use super::value::{Bound, Closure, Frame, Frames, Passing, Value, outward};
use crate::extract::facts::{Form, Kind, Shape};
use crate::resolve::db::{DefRef, ExprRef};

/// How many constructors may call each other.
const MAX_CONSTRUCTORS: usize = 8;

impl Evaluator<'_> {
    pub(super) fn arguments(&self, call: &Bound) -> Vec<Bound> {
        match self.program[call.expr].form {
            Form::Call { arguments, .. } => self.parts(call, arguments),
            _ => Vec::new(),
        }
    }

    pub(super) fn callee(&self, call: &Bound) -> Option<Bound> {
        let mut callee = call.expr;
        if let Form::Call { callee: inner, .. } = self.program[callee].form {
            callee.id = inner;
        }
        while let Form::Generic { base, .. } = self.program[callee].form {
            callee.id = base;
        }
        (callee != call.expr).then(|| call.with(callee.id))
    }

    /// What stands before the name of the function.
    pub(super) fn object(&self, call: &Bound) -> Option<Bound> {
        match self.program[self.callee(call)?.expr].form {
            Form::Member { object, .. } => Some(call.with(object)),
            _ => None,
        }
    }

    pub(super) fn argument(&mut self, call: &Bound, passing: Passing) -> Vec<Value> {
        self.step(|this| this.among_arguments(&this.arguments(call), passing))
    }

    pub(super) fn among_arguments(&mut self, arguments: &[Bound], passing: Passing) -> Vec<Value> {
        let mut position = 0;
        let mut from_spreads = Vec::new();
        for argument in arguments {
            let facts = self.facts(argument.expr.file);
            match (facts.values.shape(argument.expr.id), facts[argument.expr.id].form) {
                (Some(Shape::Spread { value, has_keys }), _) => {
                    let later = passing.position.and_then(|wanted| wanted.checked_sub(position));
                    let taken = self.each(&argument.with(value), |this, spread| {
                        match (has_keys, passing.keyword, later) {
                            (true, Some(keyword), _) => this.item(spread, keyword),
                            (false, _, Some(later)) => this.element(spread, later),
                            _ => Vec::new(),
                        }
                    });
                    from_spreads.extend(taken);
                }
                (_, Form::Spread) => from_spreads.extend(Value::unknown("")),
                (_, Form::Keyword { name, .. }) if passing.keyword == Some(&facts.names[name]) => {
                    return self.values(argument);
                }
                (_, Form::Keyword { .. }) => {}
                _ if passing.position == Some(position) && from_spreads.is_empty() => {
                    return self.values(argument);
                }
                _ => position += 1,
            }
        }
        from_spreads
    }

    pub(super) fn of_call(&mut self, call: &Bound) -> Vec<Value> {
        let Some(callee) = self.callee(call) else { return Value::unknown("") };
        let mut results = Vec::new();
        let functions = self.values(&callee);
        // A list or an object has the methods of its library's class too.
        let mut is_foreign = functions.is_empty();
        for function in functions {
            match function {
                Value::Function(closure) => results.extend(self.results(&closure, Some(call))),
                Value::Class(class) => results.push(Value::Instance(class, Some(call.clone()))),
                _ => is_foreign = true,
            }
        }
        if is_foreign {
            results.extend(self.of_library_call(call));
        }
        results
    }

    /// A property has no call.
    pub(super) fn results(&mut self, closure: &Closure, call: Option<&Bound>) -> Vec<Value> {
        let function = call.and_then(|call| self.overload(call.expr)).unwrap_or(closure.function);
        let facts = self.facts(function.file);
        let body = facts[function.id].body;
        let mut returns = body.map_or_else(Vec::new, |body| facts[body].returns.clone());
        let results = facts.values.results.iter().filter(|&&(scope, _)| Some(scope) == body);
        returns.extend(results.map(|&(_, value)| value));
        if returns.is_empty() {
            return Value::unknown(self.program.word_of(function).text);
        }
        let frames = Some(Rc::new(Frame {
            function,
            call: call.cloned(),
            receiver: closure.receiver.clone(),
            outer: closure.frames.clone(),
        }));
        let returned =
            returns.iter().map(|&id| Bound { expr: function.with(id), frames: frames.clone() });
        returned.flat_map(|value| self.values(&value)).collect()
    }

    /// The function that the types of the arguments pick, if the name has several.
    fn overload(&mut self, call: ExprRef) -> Option<DefRef> {
        let program = self.program;
        let chosen = self.stated_function(call).filter(|_| program[call.file].rules.overloads)?;
        let namesakes =
            program.named(chosen.with(program[chosen].scope), program.word_of(chosen).key);
        (namesakes.len() > 1).then_some(chosen)
    }

    fn stated_function(&mut self, call: ExprRef) -> Option<DefRef> {
        let invocations = self.resolver(call.file).invocations(call);
        let function = invocations.first()?.function?.def;
        (!self.program.is_library(function.file)).then_some(function)
    }

    /// A frame for the constructor of a class, and one for each that it calls through `super`.
    pub(super) fn constructor_frames(&mut self, class: DefRef, made: &Option<Bound>) -> Frames {
        let stated = made.as_ref().and_then(|call| self.stated_function(call.expr));
        let program = self.program;
        let resolver = self.resolver(class.file);
        let instance = resolver.own_instance(class);
        let own = resolver.constructors(instance).first().map(|it| it.def);
        let mut function = stated.or(own.filter(|it| !program.is_library(it.file)))?;
        let receiver = Some(Value::Instance(class, made.clone()));
        let mut call = made.clone();
        let mut frames = None;
        for _ in 0..MAX_CONSTRUCTORS {
            frames =
                Some(Rc::new(Frame { function, call, receiver: receiver.clone(), outer: frames }));
            let Some((expr, inherited)) = self.call_of_super(function) else { break };
            call = Some(Bound { expr, frames: frames.clone() });
            function = inherited;
        }
        frames
    }

    fn call_of_super(&mut self, constructor: DefRef) -> Option<(ExprRef, DefRef)> {
        let facts = self.facts(constructor.file);
        let body = facts[constructor.id].body?;
        let sites = facts.sites.iter().filter(|site| facts[site.call].scope == body);
        sites.map(|site| constructor.with(site.call)).find_map(|expr| {
            let call = Bound { expr, frames: None };
            let head = self.object(&call).or(self.callee(&call))?;
            let is_super = matches!(facts[head.expr.id].form, Form::Super);
            let inherited = is_super.then(|| self.stated_function(expr))??;
            (self.program[inherited].kind == Kind::Constructor).then_some((expr, inherited))
        })
    }

    /// What the constructor among `frames` is passed for its parameter of this name.
    pub(super) fn constructor_argument(&mut self, name: &str, frames: &Frames) -> Vec<Value> {
        let program = self.program;
        let found = outward(frames).find_map(|frame| {
            let mut all =
                program.parameters(frame.function).iter().map(|&id| frame.function.with(id));
            let parameter = all.find(|&parameter| program.word_of(parameter).text == name)?;
            Some((parameter, frame.call.as_ref()?.expr))
        });
        let Some((parameter, expr)) = found else { return Vec::new() };
        self.of_parameter(parameter, &Bound { expr, frames: frames.clone() })
    }
}
