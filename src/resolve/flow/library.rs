//! What a call of a library does with values, as far as the table `[library]` tells.

use super::calls::Callee;
use super::code::{Argument, NodeId, NodeKind, Passing, Selector, Slot, Store};
use super::lowering::Lowering;
use crate::extract::facts::{CallStyle, ExprId, Form, List};
use crate::lang::{Effects, Family};

/// A call that leads to none of the project's functions.
struct LibraryCall<'a> {
    effects: Effects,
    /// The receiver of a method, or the first argument of a function.
    subject: ExprId,
    /// The arguments after that.
    rest: &'a [ExprId],
    arguments: List,
    is_method: bool,
}

impl<'a> Lowering<'_, 'a> {
    fn called_name(&self, callee: ExprId) -> &'a str {
        match self.facts[callee].form {
            Form::Name(name) | Form::Member { name, .. } => &self.facts.names[name],
            Form::Generic { base, .. } => self.called_name(base),
            _ => "",
        }
    }

    pub fn method_effects(&self, callee: ExprId) -> Effects {
        self.rules.library.methods.of(self.called_name(callee))
    }

    fn library_call(&mut self, call: ExprId) -> Option<LibraryCall<'a>> {
        let Form::Call { callee, arguments, style } = self.facts[call].form else { return None };
        let receiver = self.receiver(callee);
        let as_method = receiver.map_or(Effects::empty(), |_| self.method_effects(callee));
        let as_function = self.rules.library.functions.of(self.called_name(callee));
        if (as_method | as_function).is_empty() || style == CallStyle::Implicit {
            return None;
        }
        let invocations = self.resolver.invocations(self.here(call));
        if invocations.iter().any(|it| it.variable.is_some() || self.stated(call, it).is_some()) {
            return None;
        }
        let written = self.facts.list(arguments);
        match receiver {
            // A library's module, such as that of `Object.values`, holds nothing.
            Some(subject) if as_function.is_empty() || self.node(subject).is_some() => {
                let effects = as_method;
                Some(LibraryCall { effects, subject, rest: written, arguments, is_method: true })
            }
            _ => {
                let (&subject, rest) = written.split_first()?;
                let effects = as_function;
                Some(LibraryCall { effects, subject, rest, arguments, is_method: false })
            }
        }
    }

    pub fn library_result(&mut self, call: ExprId) -> Option<NodeId> {
        if let Some(wrapper) = self.kept_by_wraps(call) {
            return self.node(wrapper);
        }
        let library = self.library_call(call)?;
        let results = library.effects.iter().map(|effect| self.result_of(effect, &library));
        let results = Vec::from_iter(results);
        self.draft.either(results)
    }

    /// The `wrapper` of Python's `wraps(function)(wrapper)`.
    fn kept_by_wraps(&self, call: ExprId) -> Option<ExprId> {
        let Form::Call { callee, arguments, .. } = self.facts[call].form else { return None };
        let Form::Call { callee: maker, .. } = self.facts[callee].form else { return None };
        let is_wraps = self.rules.is_python() && self.called_name(maker) == "wraps";
        self.facts.list(arguments).first().copied().filter(|_| is_wraps)
    }

    fn result_of(&mut self, effect: Effects, call: &LibraryCall) -> Option<NodeId> {
        let LibraryCall { subject, rest, .. } = *call;
        match effect {
            Effects::KEEPS => self.node(subject),
            Effects::BINDS => {
                let function = self.node(subject)?;
                // The first argument of JavaScript's `bind` is `this`.
                let given = rest.iter().skip(usize::from(call.is_method));
                let shifts = given
                    .into_iter()
                    .any(|&it| !matches!(self.facts[it].form, Form::Keyword { .. }));
                Some(if shifts { self.draft.node(NodeKind::Partial(function)) } else { function })
            }
            Effects::KEEPS_LAST => self.node(*rest.last()?),
            Effects::TAKES => {
                let item = self.node(subject).map(|container| {
                    let slot = rest.first().map_or(Slot::Anywhere, |&key| self.slot(key));
                    self.draft.at(container, slot)
                });
                self.or_default(item, rest)
            }
            Effects::GETS_MEMBER => {
                let object = self.node(subject).zip(rest.first());
                let member = object.and_then(|(object, &key)| self.member_by_key(object, key));
                self.or_default(member, rest)
            }
            Effects::ITERATES => self.node(subject).map(|container| self.iterated(container)),
            Effects::LISTS
            | Effects::LISTS_KEYS
            | Effects::LISTS_VALUES
            | Effects::LISTS_ENTRIES => {
                let container = self.node(subject)?;
                let item = self.taken(container, effect);
                self.draft.list([item])
            }
            Effects::COLLECTS => self.unordered(call.arguments),
            Effects::MERGES => self.merged(call),
            Effects::MAPS => {
                let (function, arguments) = self.visitor(call, Effects::VISITS)?;
                let result = self.silent_call(function, arguments);
                self.draft.list([Some(result)])
            }
            Effects::PAIRS => {
                let pairs = self.node(subject)?;
                let pair = self.draft.at(pairs, Slot::Anywhere);
                let [key, item] = [0, 1].map(|it| Some(self.draft.at(pair, Slot::Position(it))));
                self.draft.container([(Slot::Key, key), (Slot::Anywhere, item)], true)
            }
            Effects::ZIPS | Effects::NUMBERS => {
                let lists = self.nodes(call.arguments).into_iter();
                let mut row = Vec::from_iter(lists.map(|list| list.map(|it| self.iterated(it))));
                if effect == Effects::NUMBERS {
                    row.insert(0, None);
                }
                let row = self.draft.tuple(row);
                self.draft.list([row])
            }
            _ => None,
        }
    }

    /// `rest` has a key, and may have a default after it.
    fn or_default(&mut self, found: Option<NodeId>, rest: &[ExprId]) -> Option<NodeId> {
        let default = rest.get(1).and_then(|&default| self.node(default));
        self.draft.either([found, default])
    }

    /// Keywords are entries, as in `dict(base, key=item)`.
    fn merged(&mut self, call: &LibraryCall) -> Option<NodeId> {
        let mut containers = vec![call.is_method.then(|| self.node(call.subject)).flatten()];
        for Argument { passing, value } in self.arguments(call.arguments) {
            containers.push(match passing {
                Passing::Keyword(name) => {
                    self.draft.container([(Slot::Named(name), Some(value))], true)
                }
                // There an object that can be iterated gives its items, and is none itself.
                _ if self.rules.is_python() => Some(self.draft.select(value, Selector::Whole)),
                _ => Some(value),
            });
        }
        self.draft.either(containers)
    }

    /// Writes what a call does apart from giving a result.
    pub fn add_library_effects(&mut self, call: ExprId) {
        let Some(library) = self.library_call(call) else { return };
        for effect in library.effects.iter() {
            match effect {
                Effects::ADDS => self.add_arguments(&library),
                Effects::PUTS => self.add_entry(&library),
                Effects::ADDS_ALL => self.add_items(&library),
                Effects::SETS_MEMBER => self.set_member(&library),
                Effects::VISITS | Effects::SORTS => {
                    if let Some((function, arguments)) = self.visitor(&library, effect) {
                        self.call_from_library(call, function, arguments);
                    }
                }
                Effects::CALLS => self.call_back(call, &library),
                Effects::INVOKES | Effects::BINDS => self.invoke(call, &library, effect),
                _ => {}
            }
        }
    }

    fn add_arguments(&mut self, call: &LibraryCall) {
        if let Some(added) = self.unordered(call.arguments) {
            self.assign(call.subject, added, 1);
        }
    }

    fn add_entry(&mut self, call: &LibraryCall) {
        if let [key, item] = *call.rest
            && let Some(item) = self.node(item)
        {
            let slot = self.slot(key);
            self.add_to(call.subject, slot, item, true, 0);
        }
    }

    fn add_items(&mut self, call: &LibraryCall) {
        if let Some(added) = self.merged(&LibraryCall { is_method: false, ..*call }) {
            self.assign(call.subject, added, 1);
        }
    }

    fn set_member(&mut self, call: &LibraryCall) {
        let [key, value] = *call.rest else { return };
        if let Some((object, value)) = self.node(call.subject).zip(self.node(value))
            && let Slot::Named(name) = self.slot(key)
        {
            self.draft.code.stores.push(Store { object, name, value });
        }
    }

    /// The function that is called with each item of a container, and that item.
    fn visitor(&mut self, call: &LibraryCall, effect: Effects) -> Option<(NodeId, Vec<Argument>)> {
        let is_keyword = |&&it: &&ExprId| matches!(self.facts[it].form, Form::Keyword { .. });
        let (function, container) = match effect {
            Effects::SORTS => (call.rest.iter().find(is_keyword), Some(&call.subject)),
            _ if call.is_method => (call.rest.first(), Some(&call.subject)),
            _ => (Some(&call.subject), call.rest.first()),
        };
        let function = self.node(*function?)?;
        let item = container.and_then(|&it| self.node(it)).map(|it| self.iterated(it));
        let item = item.map(|value| Argument { passing: Passing::Position(0), value });
        Some((function, Vec::from_iter(item)))
    }

    fn call_back(&mut self, site: ExprId, call: &LibraryCall) {
        let functions = if call.is_method { call.rest } else { &[call.subject] };
        for &function in functions {
            if let Some(function) = self.node(function) {
                // A promise or an option stands for what it holds.
                let held = call.is_method.then(|| self.node(call.subject)).flatten();
                let held = held.map(|value| Argument { passing: Passing::Position(0), value });
                self.call_from_library(site, function, Vec::from_iter(held));
            }
        }
    }

    fn invoke(&mut self, site: ExprId, call: &LibraryCall, effect: Effects) {
        // There the call is read as one of the receiver.
        if self.rules.functional_interfaces {
            return;
        }
        let Some(function) = self.node(call.subject) else { return };
        let mut arguments = self.arguments(call.arguments);
        // The first is the function itself, or JavaScript's `this`.
        if !call.is_method || self.resolver.family == Family::JavaScript {
            arguments.retain_mut(|argument| match &mut argument.passing {
                Passing::Position(0) => false,
                Passing::Position(position) => {
                    *position -= 1;
                    true
                }
                _ => true,
            });
        }
        match effect {
            Effects::BINDS => _ = self.silent_call(function, arguments),
            _ => self.call_from_library(site, function, arguments),
        }
    }

    fn call_from_library(&mut self, call: ExprId, function: NodeId, arguments: Vec<Argument>) {
        // A method reference is a call of its own.
        let is_stated = self.rules.functional_interfaces && self.draft.is_function(function);
        let site = if is_stated { None } else { self.site(call) };
        let result = self.draft.local();
        self.push_call(Callee { node: function, stated: None }, arguments, result, site);
    }
}
