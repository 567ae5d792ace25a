//! Moves values along the graph until nothing grows: an inclusion-based points-to analysis.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Classes;
use super::graph::{Event, Graph, Listener, Role};
use super::model::{
    Access, CallId, Container, Entity, FunctionId, Model, Parameter, ParameterId, Step, Symbolic,
    SymbolicId, Value,
};
use crate::cancel::Cancel;
use crate::error::Result;
use crate::resolve::code::{NameId, NodeId, Slot};

/// A value that is more steps away from a parameter is the same for all callers.
const MAX_SYMBOLIC_STEPS: u8 = 2;

/// Solving stops after this many values have been handed to listeners, and so many more for each
/// node that the codes have. Django takes about 12 for each.
const BASE_EVENTS: usize = 3_000_000;
const EVENTS_PER_NODE: usize = 50;

#[derive(Default)]
pub struct Solver {
    /// A limit on the work has been reached, so edges are missing.
    pub is_cut_short: bool,
    pub model: Model,
    pub graph: Graph,
    pub classes: Classes,
    pub accesses: Vec<Access>,
    pub steps: FxHashMap<(Value, Step), NodeId>,
    /// What is written to a field of a class's instances.
    pub fields: FxHashMap<(Entity, NameId), NodeId>,
    /// Those of the fields that something is written to.
    pub written: FxHashSet<(Entity, NameId)>,
    /// What a name holds in the subclasses of a class.
    pub fields_below: FxHashMap<(Entity, NameId), NodeId>,
    /// What is written to any field of an object literal.
    pub record_fields: FxHashMap<Entity, NodeId>,
    pub dispatchers: FxHashMap<Entity, Option<FunctionId>>,
    /// Several symbolic values may lead a call to the same callee.
    pub invoked: FxHashSet<(CallId, Value, bool)>,
    applied: FxHashMap<(NodeId, Step), NodeId>,
    derived: FxHashMap<(SymbolicId, Step), SymbolicId>,
    constants: FxHashMap<Value, NodeId>,
}

impl Solver {
    /// All files must have been linked.
    pub fn run(&mut self, cancel: &Cancel) -> Result<()> {
        self.raise_class_variables();
        let limit = BASE_EVENTS + EVENTS_PER_NODE * self.graph.len();
        let mut count = 0;
        while let Some(Event { node, positions, listener }) = self.graph.next_event() {
            if count > limit {
                self.is_cut_short = true;
                break;
            }
            for position in positions {
                cancel.check_at(count)?;
                count += 1;
                self.handle(node, self.graph.value(node, position), listener);
            }
        }
        tracing::debug!(nodes = self.graph.len(), events = count, "solved");
        Ok(())
    }

    fn handle(&mut self, node: NodeId, value: Value, listener: Listener) {
        match (listener, value) {
            (Listener::Copy(to), _) => self.graph.add(to, value, node),
            (Listener::Apply { step, into }, Value::Symbolic(symbolic)) => {
                self.apply_to_symbolic(symbolic, step, into);
            }
            (Listener::Apply { step, into }, _) => {
                if let Some(result) = self.step_of(value, step) {
                    self.graph.copy(result, into);
                }
            }
            (Listener::Call { call, wants_result }, _) => self.call(call, value, wants_result),
            (Listener::Return { activation, to }, Value::Symbolic(symbolic)) => {
                self.give_back(activation, symbolic, to);
            }
            (Listener::Return { activation, to }, Value::Container(container))
                if let Some(copy) = self.callers_copy(activation, container) =>
            {
                self.graph.copy(copy, to);
            }
            (_, Value::Symbolic(symbolic)) => {
                let actual = self.actual(symbolic);
                self.graph.listen(actual, listener);
            }
            (Listener::CopyActual(to) | Listener::Return { to, .. }, _) => {
                self.graph.add(to, value, node)
            }
            (Listener::Store { name, value: stored }, _) => self.store(value, name, stored),
            (Listener::Fill { container, at }, _) => {
                self.graph.start(at, Value::Container(container))
            }
            (Listener::Resolve, _) => {}
        }
    }

    pub fn constant(&mut self, value: Value) -> NodeId {
        *self.constants.entry(value).or_insert_with(|| {
            let node = self.graph.node(Role::Local);
            self.graph.start(node, value);
            node
        })
    }

    pub fn shared(&mut self, variable: Entity) -> NodeId {
        *self.model[variable].node.get_or_insert_with(|| self.graph.node(Role::Shared(variable)))
    }

    pub fn container(&mut self, mut slots: Vec<(Slot, NodeId)>, is_map: bool) -> NodeId {
        slots.sort_unstable();
        slots.dedup();
        let at = self.graph.node(Role::Local);
        let container = self.model.containers.next_id();
        for &(_, slot) in &slots {
            self.graph.listen(slot, Listener::Fill { container, at });
        }
        self.model.containers.push(Container { slots, is_map, copies: 0 });
        at
    }

    /// `inside` is the node by which the function's body knows it.
    pub fn parameter(&mut self, function: FunctionId, name: NameId, inside: NodeId) -> ParameterId {
        let passed = self.graph.node(Role::Passed(self.model.parameters.next_id()));
        let parameter = Parameter { function, name, passed, arguments: Vec::new() };
        let parameter = self.model.parameters.push(parameter);
        let symbolic = Symbolic { parameter, derived: None, steps: 0, actual: Some(passed) };
        self.graph.start(inside, Value::Symbolic(self.model.symbolics.push(symbolic)));
        parameter
    }

    /// The node of what a step gives for the values of `object`.
    pub fn applied(&mut self, object: NodeId, step: Step) -> NodeId {
        *self.applied.entry((object, step)).or_insert_with(|| {
            let into = self.graph.node(Role::Applied { object, step });
            self.graph.listen(object, Listener::Apply { step, into });
            into
        })
    }

    fn apply_to_symbolic(&mut self, symbolic: SymbolicId, step: Step, into: NodeId) {
        if let Some(derived) = self.derive(symbolic, step) {
            return self.graph.start(into, Value::Symbolic(derived));
        }
        let actual = self.actual(symbolic);
        let results = self.applied(actual, step);
        self.graph.copy(results, into);
    }

    /// There is none if that would be too many steps.
    pub fn derive(&mut self, base: SymbolicId, step: Step) -> Option<SymbolicId> {
        let Symbolic { parameter, steps, .. } = self.model[base];
        let derived =
            Symbolic { parameter, derived: Some((base, step)), steps: steps + 1, actual: None };
        let new = || self.model.symbolics.push(derived);
        (steps < MAX_SYMBOLIC_STEPS).then(|| *self.derived.entry((base, step)).or_insert_with(new))
    }

    /// The node with the values that a symbolic one stands for, over all calls.
    pub fn actual(&mut self, symbolic: SymbolicId) -> NodeId {
        let Symbolic { parameter, actual, .. } = self.model[symbolic];
        actual.unwrap_or_else(|| {
            let actual = self.instantiate(symbolic, self.model[parameter].passed);
            *self.model[symbolic].actual.insert(actual)
        })
    }

    /// What a symbolic value is if its parameter has the values of `argument`.
    pub fn instantiate(&mut self, symbolic: SymbolicId, argument: NodeId) -> NodeId {
        let Some((base, step)) = self.model[symbolic].derived else { return argument };
        let object = self.instantiate(base, argument);
        self.applied(object, step)
    }
}
