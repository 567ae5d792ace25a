//! Passes the arguments of a call to a callee that has reached it, and gives its result back.

use smallvec::SmallVec;

use super::graph::{Listener, Role};
use super::members::binding_on;
use super::model::{
    Activation, ActivationId, Call, CallId, Container, ContainerId, Entity, Formal, Function,
    FunctionId, ParameterId, Step, SymbolicId, Value,
};
use super::solver::Solver;
use crate::resolve::code::{
    Argument, Binding, Flavor, MemberKind, NodeId, ParameterKind, Passing, Selector, Slot,
};

/// A larger container, or one that has passed through more functions, is the same for all callers.
const MAX_COPIED_SLOTS: usize = 8;
const MAX_COPIES: u8 = 2;
/// So are the further ones that one call gives back. A recursive function would multiply them.
const MAX_COPIES_PER_CALL: u8 = 8;

/// The arguments of one call, sorted to the parameters of one function.
#[derive(Default)]
struct Matched {
    taken: SmallVec<[(ParameterId, NodeId); 2]>,
    other_positions: Vec<(Slot, NodeId)>,
    other_keywords: Vec<(Slot, NodeId)>,
}

impl Solver {
    pub fn call(&mut self, call: CallId, callee: Value, wants_result: bool) {
        let Call { result, is_static, .. } = self.model[call];
        let result = result.filter(|_| wants_result);
        let moves_nothing = result.is_none() && self.model[call].arguments.is_empty();
        if let Value::Symbolic(symbolic) = callee {
            let derived = result.zip(result.and_then(|_| self.derive(symbolic, Step::Result)));
            if let Some((result, derived)) = derived {
                self.graph.start(result, Value::Symbolic(derived));
            }
            let wants_result = result.is_some() && derived.is_none();
            let actual = self.actual(symbolic);
            // A closure would hand what any of its callers gives it to what any of its makers was given.
            let maker = self.model[self.model[self.model[symbolic].parameter].function].owner;
            let is_closure =
                self.model[call].site.is_some_and(|site| self.model[site].caller != maker);
            let is_mixing = is_closure && self.model[symbolic].derived.is_none();
            let listener =
                if is_mixing { Listener::Resolve } else { Listener::Call { call, wants_result } };
            return self.graph.listen(actual, listener);
        }
        if moves_nothing || (!is_static && !self.invoked.insert((call, callee, wants_result))) {
            return;
        }
        match callee {
            Value::Function(entity, binding) => self.invoke(call, entity, binding, result),
            Value::Class(class, extent) => {
                if let Some(result) = result {
                    self.graph.start(result, Value::Instance(class, extent));
                }
                let constructor = self.classes.special(class, MemberKind::Constructor);
                self.invoke(call, constructor.unwrap_or(class), Binding::Bound, None);
            }
            Value::Instance(class, _) => {
                if let Some(method) = self.classes.special(class, MemberKind::CallMethod) {
                    self.invoke(call, method, binding_on(callee), result);
                }
            }
            _ => {}
        }
    }

    fn invoke(&mut self, call: CallId, entity: Entity, binding: Binding, result: Option<NodeId>) {
        let function = match binding {
            Binding::Dynamic if !self.model[entity].overriders.is_empty() => {
                self.dispatcher(entity)
            }
            _ => self.model[entity].function,
        };
        if let Some(function) = function {
            let first = match binding {
                Binding::Partial => None,
                Binding::Unbound | Binding::Undecorated => {
                    Some(self.model[function].has_receiver.into())
                }
                Binding::Bound | Binding::Dynamic => Some(0),
            };
            self.enter(call, function, first, result);
        }
    }

    /// `first` is the position of the argument for the first parameter, if that is known.
    fn enter(
        &mut self,
        call: CallId,
        function: FunctionId,
        first: Option<u32>,
        result: Option<NodeId>,
    ) {
        let arguments = self.matched(call, function, first);
        for &(parameter, argument) in &arguments {
            self.graph.copy_actual(argument, self.model[parameter].passed);
            self.model[parameter].arguments.push((call, argument));
        }
        if let Some((returned, result)) = self.model[function].result.zip(result) {
            let activation =
                self.model.activations.push(Activation { function, arguments, copies: 0 });
            self.graph.listen(returned, Listener::Return { activation, to: result });
        }
    }

    fn matched(
        &mut self,
        call: CallId,
        function: FunctionId,
        first: Option<u32>,
    ) -> SmallVec<[(ParameterId, NodeId); 2]> {
        let formals = std::mem::take(&mut self.model[function].parameters);
        let positional =
            formals.iter().take_while(|it| it.kind == ParameterKind::Positional).count();
        let skipped = first.unwrap_or(u32::MAX);
        let mut matched = Matched::default();
        for position in 0..self.model[call].arguments.len() {
            let Argument { passing, value } = self.model[call].arguments[position];
            let formal = match passing {
                Passing::Position(position) if position < skipped => None,
                Passing::Position(position) => {
                    let position = position - skipped;
                    let beyond = position.checked_sub(positional as u32);
                    matched.other_positions.extend(beyond.map(|it| (Slot::Position(it), value)));
                    formals[..positional].get(position as usize)
                }
                Passing::Keyword(name) => {
                    let named = formals.iter().find(|formal| formal.name == name);
                    matched
                        .other_keywords
                        .extend(named.is_none().then_some((Slot::Named(name), value)));
                    named
                }
                Passing::Last => formals.last(),
                // What a wrapper passes on to whichever function it was given would mix them all.
                Passing::Spread(_) | Passing::Keywords if !self.model[call].is_static => None,
                Passing::Spread(start) => {
                    let rest =
                        formals[..positional].iter().skip(start.saturating_sub(skipped) as usize);
                    self.spread(value, (0..).map(Slot::Position).zip(rest), &mut matched);
                    formals.iter().find(|formal| formal.kind == ParameterKind::Variadic)
                }
                Passing::Keywords => {
                    self.spread(
                        value,
                        formals.iter().map(|it| (Slot::Named(it.name), it)),
                        &mut matched,
                    );
                    formals.iter().find(|formal| formal.kind == ParameterKind::VariadicKeywords)
                }
            };
            matched.taken.extend(formal.and_then(|formal| formal.id).map(|id| (id, value)));
        }
        let taken = self.with_variadics(matched, &formals);
        self.model[function].parameters = formals;
        taken
    }

    fn spread<'f>(
        &mut self,
        container: NodeId,
        formals: impl Iterator<Item = (Slot, &'f Formal)>,
        matched: &mut Matched,
    ) {
        for (slot, id) in formals.filter_map(|(slot, formal)| Some((slot, formal.id?))) {
            matched.taken.push((id, self.applied(container, Step::Items(Selector::Exactly(slot)))));
        }
    }

    fn with_variadics(
        &mut self,
        Matched { mut taken, other_positions, other_keywords }: Matched,
        formals: &[Formal],
    ) -> SmallVec<[(ParameterId, NodeId); 2]> {
        let others = [
            (ParameterKind::Variadic, other_positions),
            (ParameterKind::VariadicKeywords, other_keywords),
        ];
        for (kind, slots) in others.into_iter().filter(|(_, slots)| !slots.is_empty()) {
            if let Some(id) = formals.iter().find(|formal| formal.kind == kind).and_then(|it| it.id)
            {
                taken.push((id, self.container(slots, kind == ParameterKind::VariadicKeywords)));
            }
        }
        taken
    }

    /// The function of an activation returns a symbolic value.
    pub fn give_back(&mut self, activation: ActivationId, symbolic: SymbolicId, result: NodeId) {
        let function = self.model[activation].function;
        let parameter = self.model[symbolic].parameter;
        if self.model[parameter].function != function {
            let actual = self.actual(symbolic);
            return self.graph.copy(actual, result);
        }
        for position in 0..self.model[activation].arguments.len() {
            let (taker, argument) = self.model[activation].arguments[position];
            if taker == parameter {
                let own = self.instantiate(symbolic, argument);
                self.graph.copy(own, result);
            }
        }
    }

    /// If a container that is returned holds what the function was passed, this gives the node of one
    /// that holds what this caller passed.
    pub fn callers_copy(
        &mut self,
        activation: ActivationId,
        container: ContainerId,
    ) -> Option<NodeId> {
        let function = self.model[activation].function;
        let Container { slots, copies, .. } = &self.model[container];
        let is_passed = |value| matches!(value, Value::Symbolic(it) if self.model[self.model[it].parameter].function == function);
        let is_small = slots.len() <= MAX_COPIED_SLOTS && *copies < MAX_COPIES;
        let has_room = self.model[activation].copies < MAX_COPIES_PER_CALL;
        if !is_small
            || !has_room
            || !slots.iter().any(|&(_, slot)| self.graph.values(slot).any(is_passed))
        {
            return None;
        }
        self.model[activation].copies += 1;
        let Container { mut slots, is_map, copies } = self.model[container].clone();
        for (_, slot) in &mut slots {
            let to = self.graph.node(Role::Local);
            self.graph.listen(std::mem::replace(slot, to), Listener::Return { activation, to });
        }
        let id = self.model.containers.next_id();
        let copy = self.container(slots, is_map);
        self.model[id].copies = copies + 1;
        Some(copy)
    }

    /// A function that calls a method and all its overriders. So the calls of a method cost no more
    /// for there being many of those.
    fn dispatcher(&mut self, method: Entity) -> Option<FunctionId> {
        if let Some(&known) = self.dispatchers.get(&method) {
            return known;
        }
        let entities = std::iter::once(&method).chain(&self.model[method].overriders);
        let targets = Vec::from_iter(entities.filter_map(|&entity| self.model[entity].function));
        let dispatcher = targets.first().map(|&first| self.new_dispatcher(method, first, &targets));
        self.dispatchers.insert(method, dispatcher);
        dispatcher
    }

    /// It has the parameters of `first`.
    fn new_dispatcher(
        &mut self,
        method: Entity,
        first: FunctionId,
        targets: &[FunctionId],
    ) -> FunctionId {
        let id = self.model.functions.next_id();
        let mut parameters = self.model[first].parameters.clone();
        let mut arguments = Vec::new();
        for (position, formal) in (0..).zip(&mut parameters) {
            let value = self.graph.node(Role::Local);
            formal.id = Some(self.parameter(id, formal.name, value));
            let passing = match formal.kind {
                ParameterKind::Positional => Passing::Position(position),
                ParameterKind::KeywordOnly => Passing::Keyword(formal.name),
                ParameterKind::Variadic => Passing::Spread(position),
                ParameterKind::VariadicKeywords => Passing::Keywords,
            };
            arguments.push(Argument { passing, value });
        }
        let result = Some(self.graph.node(Role::Local));
        self.model.functions.push(Function {
            entity: None,
            owner: method,
            stands_for_owner: false,
            parent: None,
            has_receiver: false,
            flavor: Flavor::default(),
            parameters,
            result,
            wrappers: None,
        });
        let callee = self.constant(Value::Function(method, Binding::Dynamic));
        let call =
            self.model.calls.push(Call { callee, arguments, result, site: None, is_static: true });
        for &target in targets {
            self.enter(call, target, Some(0), result);
        }
        id
    }
}
