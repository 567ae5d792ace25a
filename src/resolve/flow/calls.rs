//! Calls of the project's functions, and of whatever flows to a callee.

use smallvec::SmallVec;

use super::code::{
    Access, Argument, Call, Constant, Extent, NodeId, Passing, Place, Site, SiteId, Store,
};
use super::lowering::Lowering;
use crate::extract::facts::{
    self, AccessMode, CallStyle, ExprId, Flags, Form, Kind, List, Mention, Shape,
};
use crate::lang::Effects;
use crate::resolve::db::{DefRef, Table};
use crate::resolve::invocation::{Invocation, Target};
use crate::resolve::output::SymbolRef;
use crate::resolve::ty::{Found, NameUse};

/// One of the things that a call may run.
#[derive(Clone, Copy)]
pub struct Callee {
    pub node: NodeId,
    /// The definition, if a compiler would name it.
    pub stated: Option<DefRef>,
}

impl Lowering<'_, '_> {
    /// Writes a call whose result may not be used, if anything flows through it.
    pub fn add_project_call(&mut self, call: ExprId) {
        self.project_call(call, false);
    }

    pub fn call_result(&mut self, call: ExprId) -> Option<NodeId> {
        let invocations = self.resolver.invocations(self.here(call));
        let follow = |this: &mut Self| {
            let of_project = this.project_call(call, true);
            let of_library = this.library_result(call);
            this.draft.either([of_project, of_library])
        };
        match invocations.first().and_then(|first| Some((first, self.stated(call, first)?))) {
            Some((invocation, class)) if self.program[class].kind.is_class_like() => {
                let is_receiver = invocation.variable.is_some();
                let extent = if is_receiver { Extent::WithSubclasses } else { Extent::Exact };
                match self.rules.optional_types {
                    true => self.constant(Constant::Instance(extent), class),
                    false => self.converted(call),
                }
            }
            Some((_, function)) => self.follow_declared(call, function, follow),
            None => self.item(call, follow),
        }
    }

    /// In Go, `Handler(f)` is `f`.
    fn converted(&mut self, call: ExprId) -> Option<NodeId> {
        let Form::Call { arguments, .. } = self.facts[call].form else { return None };
        let &[value] = self.facts.list(arguments) else { return None };
        self.rules.is_go().then(|| self.node(value))?
    }

    /// The project's function or class that a call names.
    pub fn stated(&self, call: ExprId, invocation: &Invocation) -> Option<DefRef> {
        // The type of `table[key]` is that of only one of the items.
        if self.sites.get(&call).is_some_and(|&(number, _)| number < 0) {
            return None;
        }
        let Target::Def { chosen, rivals } = &invocation.target else { return None };
        let is_direct =
            invocation.variable.is_none_or(|it| self.resolver.has_flag(it.def, Flags::RECEIVER));
        let is_macro = self.program[chosen.def].kind == Kind::Macro;
        (is_direct && rivals.is_empty() && !is_macro && !self.is_library(chosen.def))
            .then_some(chosen.def)
    }

    fn project_call(&mut self, call: ExprId, wants_result: bool) -> Option<NodeId> {
        let result = match self.results.get(&call) {
            Some(&result) => result,
            None => self.write_call(call, wants_result)?,
        };
        if wants_result {
            self.used_results.insert(result);
        }
        Some(result)
    }

    fn write_call(&mut self, call: ExprId, wants_result: bool) -> Option<NodeId> {
        let Form::Call { arguments, .. } = self.facts[call].form else { return None };
        let callees = self.callees(call);
        if callees.is_empty() {
            return None;
        }
        let arguments = self.arguments(arguments);
        let owner = self.facts.owner(self.facts[call].scope, self.facts[call].at);
        if arguments.iter().any(|argument| self.draft.is_function(argument.value)) {
            self.passers.insert(owner);
        }
        // A closure may call what the function around it was passed.
        let may_call_values = |def: DefRef| {
            let holder = self.program.holder(def);
            self.resolver.has_flag(def, Flags::DECORATED)
                || holder.is_some_and(|holder| self.program[holder].kind.is_callable())
        };
        let needs_site = !arguments.is_empty()
            || self.passers.contains(&owner)
            || callees.iter().any(|callee| callee.stated.is_none_or(may_call_values));
        if !needs_site && !wants_result {
            return None;
        }
        let site = if needs_site { self.site(call) } else { None };
        let result = self.draft.local();
        self.results.insert(call, result);
        for callee in callees {
            self.push_call(callee, arguments.clone(), result, site);
        }
        Some(result)
    }

    pub fn push_call(
        &mut self,
        callee: Callee,
        arguments: Vec<Argument>,
        result: NodeId,
        site: Option<SiteId>,
    ) {
        self.draft.code.calls.push(Call {
            callee: callee.node,
            arguments,
            result: Some(result),
            site,
            is_static: callee.stated.is_some(),
        });
    }

    /// Gives the result of a call that is no edge.
    pub fn silent_call(&mut self, callee: NodeId, arguments: Vec<Argument>) -> NodeId {
        let result = self.draft.local();
        self.used_results.insert(result);
        self.push_call(Callee { node: callee, stated: None }, arguments, result, None);
        result
    }

    pub fn callees(&mut self, call: ExprId) -> SmallVec<[Callee; 2]> {
        let mut callees = SmallVec::new();
        let Form::Call { callee, style, .. } = self.facts[call].form else { return callees };
        if style == CallStyle::Macro
            || (style == CallStyle::Implicit && !self.may_be_defined(callee))
        {
            return callees;
        }
        let invocations = self.resolver.invocations(self.here(call));
        for invocation in invocations.iter() {
            if let Some((def, function)) = self.stated(call, invocation).zip(invocation.function) {
                let node = self.function(function);
                callees.extend(node.map(|node| Callee { node, stated: Some(def) }));
            }
        }
        let flowing = self.flowing_callee(call, callee, &invocations);
        callees.extend(flowing.map(|node| Callee { node, stated: None }));
        callees
    }

    /// What may be called besides what a compiler would name.
    fn flowing_callee(
        &mut self,
        call: ExprId,
        callee: ExprId,
        invocations: &[Invocation],
    ) -> Option<NodeId> {
        let first = invocations.first();
        let is_stated = first.is_some_and(|first| self.stated(call, first).is_some());
        let is_variable = !is_stated && first.is_some_and(|first| first.variable.is_some());
        let is_open = first.is_none_or(|first| matches!(first.target, Target::Unknown));
        match self.facts[callee].form {
            _ if first.is_some_and(|first| matches!(first.target, Target::Element)) => None,
            Form::Name(_) | Form::Member { .. } if is_variable => {
                self.named(callee, NameUse::Callable)
            }
            Form::Member { object, .. } if self.rules.functional_interfaces => {
                let invokes = match first.and_then(|first| first.function) {
                    Some(method) => {
                        self.resolver.has_flag(method.def, Flags::ABSTRACT)
                            && self.program.is_in_interface(method.def)
                    }
                    None => self.method_effects(callee).contains(Effects::INVOKES),
                };
                invokes.then(|| self.node(object))?
            }
            // A type that is only inferred may be one of several. A library's is taken at its word,
            // but for Python's abstract collections.
            Form::Member { object, name, .. } if !is_open => {
                let is_collection =
                    self.rules.is_python() && first.is_some_and(|it| it.function.is_some());
                let may_exist = self.rules.optional_types
                    && (is_stated || is_collection)
                    && self.has_method_named(&self.facts.names[name]);
                let object = may_exist.then(|| self.node(object))??;
                (!self.draft.is_constant(object)).then(|| self.looked_up(callee))?
            }
            Form::Name(_) | Form::Member { .. } => is_open.then(|| self.node(callee))?,
            _ if is_stated => None,
            // Go's grammar reads the `table[key]` that is called as a function with type arguments.
            Form::Generic { base, arguments } if self.rules.is_go() => {
                let table = self.node(base)?;
                let slot = self.slot(*self.facts.list(arguments).first()?);
                Some(self.draft.at(table, slot))
            }
            _ => self.node(callee),
        }
    }

    /// Whether a class of the project has the method that an operator or a loop would call.
    fn may_be_defined(&self, method: ExprId) -> bool {
        let Form::Member { name, .. } = self.facts[method].form else { return false };
        self.rules.optional_types && self.has_method_named(&self.facts.names[name])
    }

    pub fn has_method_named(&self, name: &str) -> bool {
        let name = self.resolver.word(name).key;
        self.program.has(Table::Namesakes { family: self.resolver.family, name, are_methods: true })
    }

    pub fn arguments(&mut self, written: List) -> Vec<Argument> {
        let mut arguments = Vec::new();
        // There is none after a spread.
        let mut position = Some(0);
        for &argument in self.facts.list(written) {
            let (passing, value) =
                match (self.facts.values.shape(argument), self.facts[argument].form) {
                    (Some(Shape::Spread { value, has_keys: true }), _) => {
                        (Some(Passing::Keywords), value)
                    }
                    (Some(Shape::Spread { value, .. }), _) => {
                        (position.take().map(Passing::Spread), value)
                    }
                    (_, Form::Keyword { name, value }) if self.node(value).is_some() => {
                        (Some(Passing::Keyword(self.draft.name(&self.facts.names[name]))), value)
                    }
                    (_, Form::Def(def))
                        if self.facts[def].flags.contains(Flags::TRAILING_LAMBDA) =>
                    {
                        (Some(Passing::Last), argument)
                    }
                    _ => {
                        let own = position;
                        position = position.map(|position| position + 1);
                        (own.map(Passing::Position), argument)
                    }
                };
            let passed = passing.zip(self.node(value));
            arguments.extend(passed.map(|(passing, value)| Argument { passing, value }));
        }
        arguments
    }

    /// A class without a constructor, such as a data class, takes its fields as arguments.
    pub fn add_field_arguments(&mut self, call: ExprId) {
        let Form::Call { arguments, .. } = self.facts[call].form else { return };
        let invocations = self.resolver.invocations(self.here(call));
        let Some(class) = invocations.first().and_then(|first| self.stated(call, first)) else {
            return;
        };
        let constructor = invocations[0].function.map(|function| function.def);
        let has_none = constructor.is_none_or(|it| it == class || self.is_library(it));
        if !self.rules.is_python() || self.program[class].kind != Kind::Class || !has_none {
            return;
        }
        for Argument { passing, value } in self.arguments(arguments) {
            let name = match passing {
                Passing::Keyword(name) => Some(name),
                Passing::Position(position) => (self.fields(class).get(position as usize))
                    .map(|&field| self.draft.name(self.program.word_of(field).text)),
                _ => None,
            };
            let object = self.constant(Constant::Instance(Extent::Exact), class);
            let store = object.zip(name).map(|(object, name)| Store { object, name, value });
            self.draft.code.stores.extend(store);
        }
    }

    /// A use of a member that is not resolved may turn out to be of a property.
    pub fn add_access(&mut self, position: usize, mention: &Mention) {
        let Form::Member { object, name, .. } = self.facts[mention.expr].form else { return };
        let Some(access) = mention.access else { return };
        let writes: &[bool] = match access.mode {
            AccessMode::Get => &[false],
            AccessMode::Set => &[true],
            AccessMode::Update => &[false, true],
            AccessMode::Delete | AccessMode::Call => return,
        };
        if !self.has_method_named(&self.facts.names[name]) {
            return;
        }
        let meanings = self.resolver.meanings(self.here(mention.expr), NameUse::Value);
        if meanings.iter().any(|found| matches!(found, Found::Defs(_))) {
            return;
        }
        let Some(object) = self.node(object) else { return };
        let site = facts::Site {
            call: mention.expr,
            name,
            line: mention.line,
            column: access.column,
            end_line: mention.line,
            receiver: mention.receiver,
            text: access.text,
        };
        let number = -1 - (self.facts.values.nameless_calls.len() + position) as i32;
        let site = self.push_site(&site, number, true);
        self.draft.code.accesses.extend(writes.iter().map(|&is_write| Access {
            object,
            is_write,
            site,
        }));
    }

    pub fn site(&mut self, call: ExprId) -> Option<SiteId> {
        let &(number, known) = self.sites.get(&call)?;
        if known.is_some() {
            return known;
        }
        let written = match usize::try_from(number) {
            Ok(position) => &self.facts.sites[position],
            Err(_) => &self.facts.values.nameless_calls[(-1 - number) as usize],
        };
        let site = Some(self.push_site(written, number, self.facts.is_implicit(written)));
        self.sites.insert(call, (number, site));
        site
    }

    fn push_site(&mut self, written: &facts::Site, number: i32, is_implicit: bool) -> SiteId {
        let facts = self.facts;
        let origin = self.resolver.origin_of(self.here(written.call));
        let site = Site {
            caller: self.symbol(origin.symbol),
            name: self.draft.name(&facts.names[written.name]),
            is_implicit,
            is_decorator: false,
            stated: self.stated_at(number).into_iter().map(|it| self.symbol(it)).collect(),
        };
        let place = Place {
            number,
            line: written.line,
            column: written.column,
            end_line: written.end_line,
            timing: origin.timing,
            is_implicit,
            name: self.draft.text(&facts.names[written.name]),
            receiver: self.draft.text(&facts.texts[written.receiver]),
            text: self.draft.text(&facts.texts[written.text]),
        };
        self.draft.code.sites.push(site);
        self.draft.places.sites.push(place);
        SiteId(self.draft.code.sites.len() as u32 - 1)
    }

    fn stated_at(&self, number: i32) -> Vec<SymbolRef> {
        let Ok(position) = usize::try_from(number) else { return Vec::new() };
        let callees = &self.edges.callees;
        let from_here = callees[callees.partition_point(|it| it.site < position)..].iter();
        let own = from_here.take_while(|it| it.site == position);
        let written = own.filter(|it| it.certainty.is_stated()).filter_map(|it| it.symbol);
        written.chain(self.implicit_callees.get(&position).into_iter().flatten().copied()).collect()
    }
}
