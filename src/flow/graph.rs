//! Sets of values that only grow, and the listeners that are told of each new value once.
//!
//! Nothing is moved to a node until something listens to it, so what leads to no call costs little.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::model::{
    ActivationId, CallId, ContainerId, Entity, FunctionId, ParameterId, Step, Value,
};
use crate::resolve::code::{NameId, NodeId};

/// A node takes no further values. This keeps the work in proportion to the project.
const MAX_VALUES: usize = 4096;
/// Nor does a parameter or a result take further instances and containers once it has this many
/// values. Such a function serves all kinds of objects, and would mix them up.
const MAX_OBJECTS: usize = 64;
/// Up to this many values are searched one by one.
const FEW: usize = 8;

/// What is done with each value of a node.
#[derive(Debug, Clone, Copy)]
pub enum Listener {
    Copy(NodeId),
    /// The same, with what a symbolic value stands for in its place.
    CopyActual(NodeId),
    /// What a symbolic value stands for will be asked.
    Resolve,
    Apply {
        step: Step,
        into: NodeId,
    },
    Call {
        call: CallId,
        wants_result: bool,
    },
    Store {
        name: NameId,
        value: NodeId,
    },
    Return {
        activation: ActivationId,
        to: NodeId,
    },
    /// The node is a slot of a container, which exists once it holds something.
    Fill {
        container: ContainerId,
        at: NodeId,
    },
}

/// What a node is, for telling the way that a value took.
#[derive(Debug, Clone, Copy)]
pub enum Role {
    Local,
    Shared(Entity),
    Field {
        class: Entity,
        name: NameId,
    },
    /// All that the calls of a function pass for a parameter.
    Passed(ParameterId),
    Result(FunctionId),
    /// What a step gives for each value of `object`.
    Applied {
        object: NodeId,
        step: Step,
    },
    /// What a step gives for one value.
    StepOf(Value),
}

struct Node {
    role: Role,
    /// Each with the node that it first came from, or with this one if it starts here.
    values: SmallVec<[(Value, NodeId); 1]>,
    /// The same, once there are more than a few.
    sources: Option<Box<FxHashMap<Value, NodeId>>>,
    /// How many of the values the listeners have been told of.
    told: u32,
    is_wanted: bool,
    /// Until it is wanted these are the listeners that would fill it, each with the node that it is
    /// for. From then on they are its own.
    listeners: SmallVec<[(NodeId, Listener); 1]>,
}

/// Some values that have reached a listener of a node.
pub struct Event {
    pub node: NodeId,
    pub positions: Range<u32>,
    pub listener: Listener,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    /// Listeners that are yet to be given to their nodes.
    unattached: Vec<(NodeId, Listener)>,
    /// The nodes with values that their listeners have not been told of.
    grown: VecDeque<NodeId>,
    /// Events that are due, the next one last.
    events: Vec<Event>,
}

impl Listener {
    /// The node that it fills, if that is all that it does.
    fn target(self) -> Option<NodeId> {
        match self {
            Self::Copy(to) | Self::CopyActual(to) => Some(to),
            Self::Apply { into: to, .. } | Self::Fill { at: to, .. } | Self::Return { to, .. } => {
                Some(to)
            }
            Self::Resolve | Self::Call { .. } | Self::Store { .. } => None,
        }
    }
}

impl Node {
    fn source(&self, value: Value) -> Option<NodeId> {
        match &self.sources {
            Some(sources) => sources.get(&value).copied(),
            None => self.values.iter().find(|&&(own, _)| own == value).map(|&(_, source)| source),
        }
    }
}

impl Graph {
    pub fn node(&mut self, role: Role) -> NodeId {
        self.nodes.push(Node {
            role,
            values: SmallVec::new(),
            sources: None,
            told: 0,
            is_wanted: false,
            listeners: SmallVec::new(),
        });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn role(&self, node: NodeId) -> Role {
        self.nodes[node.0 as usize].role
    }

    pub fn value(&self, node: NodeId, position: u32) -> Value {
        self.nodes[node.0 as usize].values[position as usize].0
    }

    pub fn values(&self, node: NodeId) -> impl ExactSizeIterator<Item = Value> + Clone {
        self.nodes[node.0 as usize].values.iter().map(|&(value, _)| value)
    }

    /// The node from which a value first came. There is none if `node` lacks it.
    pub fn source(&self, node: NodeId, value: Value) -> Option<NodeId> {
        self.nodes[node.0 as usize].source(value)
    }

    pub fn start(&mut self, node: NodeId, value: Value) {
        self.add(node, value, node);
    }

    pub fn add(&mut self, id: NodeId, value: Value, source: NodeId) {
        let node = &mut self.nodes[id.0 as usize];
        let count = node.values.len();
        let is_limited = matches!(value, Value::Instance(..) | Value::Container(_))
            && matches!(node.role, Role::Passed(_) | Role::Result(_));
        let limit = if is_limited { MAX_OBJECTS } else { MAX_VALUES };
        if count >= limit || node.source(value).is_some() {
            return;
        }
        if !node.is_wanted {
            node.told += 1;
        } else if node.told as usize == count {
            self.grown.push_back(id);
        }
        node.values.push((value, source));
        match &mut node.sources {
            Some(sources) => _ = sources.insert(value, source),
            None if count == FEW => {
                node.sources = Some(Box::new(node.values.iter().copied().collect()))
            }
            None => {}
        }
    }

    pub fn listen(&mut self, node: NodeId, listener: Listener) {
        match listener.target().map(|target| &mut self.nodes[target.0 as usize]) {
            Some(target) if !target.is_wanted => target.listeners.push((node, listener)),
            _ => self.unattached.push((node, listener)),
        }
    }

    fn attach(&mut self, id: NodeId, listener: Listener) {
        let node = &mut self.nodes[id.0 as usize];
        if !std::mem::replace(&mut node.is_wanted, true) {
            self.unattached.extend(node.listeners.drain(..));
        }
        node.listeners.push((id, listener));
        if node.told > 0 {
            self.events.push(Event { node: id, positions: 0..node.told, listener });
        }
    }

    pub fn copy(&mut self, from: NodeId, to: NodeId) {
        self.listen(from, Listener::Copy(to));
    }

    pub fn copy_actual(&mut self, from: NodeId, to: NodeId) {
        self.listen(from, Listener::CopyActual(to));
    }

    /// There is none once nothing grows any more.
    pub fn next_event(&mut self) -> Option<Event> {
        loop {
            if let Some(event) = self.events.pop() {
                return Some(event);
            }
            if let Some((node, listener)) = self.unattached.pop() {
                self.attach(node, listener);
                continue;
            }
            let id = self.grown.pop_front()?;
            let node = &mut self.nodes[id.0 as usize];
            let positions = node.told..node.values.len() as u32;
            node.told = positions.end;
            let event = |&(_, listener): &(NodeId, Listener)| Event {
                node: id,
                positions: positions.clone(),
                listener,
            };
            self.events.extend(node.listeners.iter().rev().map(event));
        }
    }
}
