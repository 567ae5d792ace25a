//! What each site may run, read from a solved graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::decorators::Closures;
use super::graph::Role;
use super::members::binding_on;
use super::model::{
    Access, CallId, Entity, ParameterId, SiteId, Step, Symbolic, SymbolicId, Value,
};
use super::solver::Solver;
use super::trail::Stop;
use crate::resolve::code::{Binding, MemberKind, NodeId};

/// Beyond this many pairs of an argument and what it leads to, they are not told apart.
const MAX_ARRIVALS: usize = 20_000;

/// Many sites that each reach many targets would give rows by the square. Django has 2 for each site.
const BASE_ROWS: usize = 100_000;
const ROWS_PER_SITE: usize = 20;
const MAX_WEIGHED: usize = 16;

/// A value that reaches a site.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub stop: Stop,
    /// The parameter that it hangs on, and what was passed for that.
    pub argument: Option<(ParameterId, Value)>,
}

/// A symbol that a site may run.
#[derive(Clone, Copy)]
pub struct Target {
    pub callee: Entity,
    pub is_dynamic: bool,
    pub arrival: Arrival,
}

impl Solver {
    /// Those that `call` lacks, by site, the sites with the fewest first.
    pub fn targets(&mut self) -> Vec<(SiteId, Vec<Target>)> {
        let calls = self.model.calls.ids().filter_map(|call| Some((call, self.model[call].site?)));
        let mut calls = Vec::from_iter(calls);
        calls.sort_by_cached_key(|&(call, _)| self.breadth(self.model[call].callee));
        let mut by_site = FxHashMap::<SiteId, Vec<Target>>::default();
        let mut room = self.max_rows();
        let closures = self.closures();
        for (call, site) in calls {
            let mut found = self.targets_of(call, site, &closures);
            let Some(rest) = room.checked_sub(found.len()) else {
                self.is_cut_short = true;
                break;
            };
            room = rest;
            if !found.is_empty() {
                by_site.entry(site).or_default().append(&mut found);
            }
        }
        for access in std::mem::take(&mut self.accesses) {
            let mut accessors = self.accessors(&access);
            if !accessors.is_empty() {
                by_site.entry(access.site).or_default().append(&mut accessors);
            }
        }
        let mut all = Vec::from_iter(by_site);
        all.sort_unstable_by_key(|(site, targets)| (targets.len(), *site));
        for (site, targets) in &mut all {
            self.drop_stated(*site, targets);
            targets.retain(|target| !self.is_of_another_test(*site, target));
        }
        all
    }

    /// How many targets, or relays, all sites together may have.
    pub fn max_rows(&self) -> usize {
        BASE_ROWS + ROWS_PER_SITE * self.model.sites.ids().count()
    }

    /// About how many values a node stands for.
    fn breadth(&self, node: NodeId) -> usize {
        let values = self.graph.values(node);
        let actual = values.clone().take(MAX_WEIGHED).filter_map(|value| match value {
            Value::Symbolic(symbolic) => self.model[symbolic].actual,
            _ => None,
        });
        values.len() + actual.map(|actual| self.graph.values(actual).len()).sum::<usize>()
    }

    fn targets_of(&mut self, call: CallId, site: SiteId, closures: &Closures) -> Vec<Target> {
        let mut found = Vec::new();
        let mut arrivals = self.arrivals(self.model[call].callee);
        self.drop_those_of_other_wrappers(self.model[site].caller, &mut arrivals, closures);
        for arrival in arrivals {
            // An operator on a class runs none of the methods of its instances.
            let is_unbound = matches!(arrival.stop.value, Value::Function(_, Binding::Unbound));
            let is_ruled_out = self.model[site].is_implicit && is_unbound;
            if !self.model[call].is_static && !is_ruled_out {
                found.extend(self.target(arrival));
            }
            found.extend(self.wrapper_targets(arrival.stop.value, closures));
        }
        if self.model[site].is_decorator {
            self.keep_makers(&mut found, closures);
        }
        found
    }

    fn drop_stated(&self, site: SiteId, targets: &mut Vec<Target>) {
        let stated = &self.model[site].stated;
        let overriders = stated.iter().flat_map(|&method| &self.model[method].overriders);
        let known: FxHashSet<Entity> = stated.iter().chain(overriders).copied().collect();
        targets.retain(|target| !known.contains(&target.callee));
    }

    pub fn arrivals(&self, node: NodeId) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        for value in self.graph.values(node) {
            let Value::Symbolic(symbolic) = value else {
                arrivals.push(Arrival { stop: Stop { node, value }, argument: None });
                continue;
            };
            let Symbolic { parameter, actual: Some(node), steps, derived } = self.model[symbolic]
            else {
                continue;
            };
            // To tell apart the methods of the items or the fields of an argument would cost too much.
            let is_far = steps > 1 && matches!(derived, Some((_, Step::Member(_))));
            match (!is_far).then(|| self.by_argument(symbolic)).flatten() {
                Some(pairs) => arrivals.extend(pairs.into_iter().map(|(passed, value)| Arrival {
                    stop: Stop { node, value },
                    argument: Some((parameter, passed)),
                })),
                None => arrivals.extend(
                    (self.graph.values(node))
                        .map(|value| Arrival { stop: Stop { node, value }, argument: None }),
                ),
            }
        }
        arrivals
    }

    /// Each value that is passed for a parameter, with what the symbolic value then is.
    fn by_argument(&self, symbolic: SymbolicId) -> Option<Vec<(Value, Value)>> {
        let Symbolic { parameter, derived, .. } = self.model[symbolic];
        let Some((base, step)) = derived else {
            return Some(
                self.graph.values(self.model[parameter].passed).map(|it| (it, it)).collect(),
            );
        };
        let mut pairs = Vec::new();
        for (passed, object) in self.by_argument(base)? {
            if let Some(&results) = self.steps.get(&(object, step)) {
                pairs.extend(self.graph.values(results).map(|value| (passed, value)));
            }
            if pairs.len() > MAX_ARRIVALS {
                return None;
            }
        }
        Some(pairs)
    }

    pub fn target(&mut self, arrival: Arrival) -> Option<Target> {
        let value = arrival.stop.value;
        let (entity, binding) = match value {
            Value::Function(function, binding) => (function, binding),
            Value::Class(class, _) => (class, Binding::Bound),
            Value::Instance(class, _) => {
                (self.classes.special(class, MemberKind::CallMethod)?, binding_on(value))
            }
            _ => return None,
        };
        let callee = self.shown(entity)?;
        Some(Target { callee, is_dynamic: binding == Binding::Dynamic, arrival })
    }

    /// The entity by whose symbol users know a function. A lambda's calls count as those of the
    /// function around it, so it is no callee.
    fn shown(&self, entity: Entity) -> Option<Entity> {
        if self.model[entity].symbol.is_some() {
            return Some(entity);
        }
        let function = &self.model[self.model[entity].function?];
        function.stands_for_owner.then_some(function.owner)
    }

    /// What one test has put into an object of the product's is not in the object of another test.
    fn is_of_another_test(&self, site: SiteId, target: &Target) -> bool {
        let files = [self.model[site].caller, target.callee].map(|it| self.model[it].test_file);
        let is_of_product = |stop: Stop| match self.graph.role(stop.node) {
            Role::Field { class: holder, .. } | Role::Shared(holder) => {
                self.model[holder].test_file.is_none()
            }
            _ => false,
        };
        matches!(files, [Some(own), Some(other)] if own != other)
            && self.trail(target.arrival.stop).any(is_of_product)
    }

    fn accessors(&mut self, access: &Access) -> Vec<Target> {
        let name = self.model[access.site].name;
        let mut targets = Vec::new();
        for arrival in self.arrivals(access.object) {
            let object = arrival.stop.value;
            let accessors = match object {
                _ if access.is_write => Vec::from_iter(self.setter(object, name)),
                Value::Instance(..) | Value::Record(_) => {
                    let members = self.declarations(object, name).into_iter();
                    members
                        .filter(|it| it.kind == MemberKind::Property)
                        .map(|it| it.entity)
                        .collect()
                }
                _ => continue,
            };
            let is_dynamic = binding_on(object) == Binding::Dynamic;
            let callees = accessors.into_iter().filter_map(|accessor| self.shown(accessor));
            targets.extend(callees.map(|callee| Target { callee, is_dynamic, arrival }));
        }
        targets
    }
}
