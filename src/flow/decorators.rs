//! Which of a decorator's closures runs for which function.
//!
//! A decorator chooses by a test of what it is given, and the solver knows no conditions. These rules
//! follow the usual choices.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Entity, ParameterId, Value};
use super::solver::Solver;
use super::targets::{Arrival, Target};
use crate::resolve::code::{Binding, Flavor};

/// What is known of the functions that are defined within others.
#[derive(Default)]
pub struct Closures {
    /// For a function and a parameter, the flavors of its closures that call what is passed for that.
    flavors: FxHashMap<(Entity, ParameterId), Flavors>,
    called_by_parent: FxHashSet<Entity>,
}

impl Solver {
    pub fn closures(&self) -> Closures {
        let mut closures = Closures::default();
        for call in self.model.calls.ids() {
            let Some(site) = self.model[call].site else { continue };
            let caller = self.model[site].caller;
            let stated = self.model[site].stated.iter();
            closures.called_by_parent.extend(stated.filter(|&&it| self.parent(it) == Some(caller)));
            let Some(parent) = self.parent(caller) else { continue };
            for value in self.graph.values(self.model[call].callee) {
                if let Value::Symbolic(symbolic) = value
                    && self.model[symbolic].derived.is_none()
                {
                    let key = (parent, self.model[symbolic].parameter);
                    closures.flavors.entry(key).or_default().add(self.flavor(caller));
                }
            }
        }
        closures
    }

    /// Of what a closure may call, keeps that for which it is the wrapper.
    pub fn drop_those_of_other_wrappers(
        &self,
        closure: Entity,
        arrivals: &mut Vec<Arrival>,
        closures: &Closures,
    ) {
        let Some(parent) = self.parent(closure) else { return };
        let is_decorated = |it: &Arrival| {
            matches!(it.argument, Some((_, Value::Function(_, Binding::Undecorated))))
        };
        let wraps_functions = arrivals.iter().any(is_decorated);
        arrivals.retain(|arrival| match arrival.argument {
            // A decorator of both functions and classes treats the two apart.
            Some((_, passed @ Value::Class(..))) if passed == arrival.stop.value => {
                !wraps_functions
            }
            Some((parameter, Value::Function(wrapped, _))) => {
                let offered = closures.flavors.get(&(parent, parameter));
                offered.is_none_or(|all| all.is_chosen(self.flavor(closure), self.flavor(wrapped)))
            }
            _ => true,
        });
    }

    /// What runs in place of a decorated function.
    pub fn wrapper_targets(&mut self, function: Value, closures: &Closures) -> Vec<Target> {
        let (Value::Function(wrapped, _), Some(wrappers)) = (function, self.wrappers(function))
        else {
            return Vec::new();
        };
        let arrivals = self.arrivals(wrappers).into_iter();
        let is_other =
            |it: &Arrival| !matches!(it.stop.value, Value::Function(_, Binding::Undecorated));
        let mut targets =
            Vec::from_iter(arrivals.filter(is_other).filter_map(|it| self.target(it)));
        // One that may or may not take arguments gives either its wrapper or what makes that.
        let makers = FxHashSet::from_iter(targets.iter().filter_map(|it| self.parent(it.callee)));
        targets.retain(|it| {
            !makers.contains(&it.callee) && !closures.called_by_parent.contains(&it.callee)
        });
        let mut offered = FxHashMap::<Option<Entity>, Flavors>::default();
        for Target { callee, .. } in &targets {
            offered.entry(self.parent(*callee)).or_default().add(self.flavor(*callee));
        }
        targets.retain(|it| {
            offered[&self.parent(it.callee)].is_chosen(self.flavor(it.callee), self.flavor(wrapped))
        });
        targets
    }

    /// Where a decorator that may or may not take arguments is given some, its maker is applied.
    pub fn keep_makers(&self, targets: &mut Vec<Target>, closures: &Closures) {
        let is_maker = |target: &Target| closures.called_by_parent.contains(&target.callee);
        if targets.iter().any(is_maker) {
            return targets.retain(is_maker);
        }
        let all = FxHashSet::from_iter(targets.iter().map(|target| target.callee));
        targets.retain(|target| self.parent(target.callee).is_none_or(|it| !all.contains(&it)));
    }

    fn parent(&self, function: Entity) -> Option<Entity> {
        self.model[self.model[function].function?].parent
    }

    fn flavor(&self, function: Entity) -> Flavor {
        self.model[function].function.map(|it| self.model[it].flavor).unwrap_or_default()
    }
}

/// The different flavors of the wrappers among which a decorator chooses.
#[derive(Default)]
struct Flavors(Vec<Flavor>);

impl Flavors {
    fn add(&mut self, flavor: Flavor) {
        if !self.0.contains(&flavor) {
            self.0.push(flavor);
        }
    }

    /// A decorator takes the wrapper that is most like the function.
    fn is_chosen(&self, wrapper: Flavor, wrapped: Flavor) -> bool {
        let likeness = |it: &Flavor| (it.is_async == wrapped.is_async, it.yields == wrapped.yields);
        self.0.iter().all(|other| likeness(other) <= likeness(&wrapper))
    }
}
