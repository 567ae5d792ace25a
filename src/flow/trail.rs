//! The way that a value took to a node, read backward from a solved graph.

use super::graph::Role;
use super::model::{CallId, ParameterId, Value};
use super::solver::Solver;
use crate::resolve::code::NodeId;

/// A longer way is cut off at its start.
const MAX_STOPS: usize = 200;

/// A value at a node.
#[derive(Debug, Clone, Copy)]
pub struct Stop {
    pub node: NodeId,
    pub value: Value,
}

impl Solver {
    /// From `end` back to where the value starts. Where that is a method, the way of its object
    /// follows.
    pub fn trail(&self, end: Stop) -> impl Iterator<Item = Stop> {
        let mut object = None;
        let back = move |&Stop { node, value }: &Stop| {
            let role = self.graph.role(node);
            if let Role::Applied { object: own, .. } = role {
                object = Some(own);
            }
            match (self.graph.source(node, value)?, role) {
                (source, _) if source != node => Some(Stop { node: source, value }),
                (_, Role::StepOf(value)) => Some(Stop { node: object.take()?, value }),
                _ => None,
            }
        };
        std::iter::successors(Some(end), back).take(MAX_STOPS)
    }

    /// A call that passes the values of `source` for a parameter.
    pub fn passer(&self, parameter: ParameterId, source: NodeId) -> Option<CallId> {
        let stands_for_source = |value: Value| matches!(value, Value::Symbolic(symbolic) if self.model[symbolic].actual == Some(source));
        let passes = |&&(_, argument): &&(CallId, NodeId)| {
            argument == source || self.graph.values(argument).any(stands_for_source)
        };
        self.model[parameter].arguments.iter().find(passes).map(|&(call, _)| call)
    }

    /// The parameter by which a function first came in, if it was then kept in a field of an object.
    pub fn kept_from(&self, end: Stop) -> Option<ParameterId> {
        let stops = self.trail(end).take_while(|stop| stop.value == end.value);
        let roles = stops.map(|stop| self.graph.role(stop.node));
        let own = roles.take_while(|role| !matches!(role, Role::Shared(_)));
        let before_field = own.skip_while(|role| !matches!(role, Role::Field { .. }));
        let parameters = before_field.filter_map(|role| match role {
            Role::Passed(parameter) => Some(parameter),
            _ => None,
        });
        parameters.last()
    }
}
