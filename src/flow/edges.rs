//! The edges of a solved graph, and the relays by which chains of calls pass through helpers.
//!
//! If `a` calls `run(f)` and `b` calls `run(g)`, then `run` calls both, but `a` does not lead to `g`.
//! So a chain does not pass through `run` itself. It goes from `a` to a stand-in for "`run` with
//! `f`", and from there to `f`.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::model::{CallId, Entity, ParameterId, SiteId, Value};
use super::solver::Solver;
use super::targets::Target;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::ID_BITS;
use crate::resolve::code::MemberKind;
use crate::resolve::digest;

/// A dynamic call leads to at most this many overriders.
const MAX_OVERRIDERS: usize = 256;
/// How many of the calls that pass one value for one parameter are linked to its stand-in.
const MAX_PASSERS: usize = 4096;

/// What the sites of one file add to the relations, without their places.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FileEdges {
    pub edges: Vec<Edge>,
    pub relays: Vec<Relay>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub site: u32,
    pub caller: i64,
    pub callee: i64,
    pub kind: EdgeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum EdgeKind {
    Dynamic,
    Static,
    /// It is to the constructor or an overrider of what the site calls.
    Implied,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Relay {
    pub site: u32,
    pub caller: i64,
    pub from: i64,
    pub to: i64,
}

/// A value that is passed for a parameter.
type Passed = (ParameterId, Value);

/// A call that passes a value, and the parameter of its own by which it got that, if any.
type Passer = (CallId, Option<ParameterId>);

/// On what it hangs that a site runs a target.
#[derive(Clone, Copy)]
enum Condition {
    None,
    /// The caller was passed this.
    Argument(Passed),
    /// The closure or the object that the caller belongs to was made with this.
    Kept(Passed),
}

struct Writer<'s> {
    solver: &'s mut Solver,
    files: Vec<FileEdges>,
    passers: FxHashMap<ParameterId, FxHashMap<Value, Rc<[Passer]>>>,
    /// The stand-ins that have been made, and those of them that nothing leads to yet.
    stand_ins: FxHashSet<i64>,
    unlinked: VecDeque<(Passed, i64)>,
    /// For a symbol or a class, and a callee, the sites at which its code calls that.
    calls: FxHashMap<(Entity, Entity), Vec<SiteId>>,
    /// The sites whose targets depend on who calls.
    conditional: FxHashSet<SiteId>,
    /// How many more relays may be written.
    room: usize,
}

impl Solver {
    pub fn edges(&mut self, file_count: usize, cancel: &Cancel) -> Result<Vec<FileEdges>> {
        let targets = self.targets();
        let mut writer = Writer {
            calls: self.calls_between(&targets),
            room: self.max_rows(),
            solver: self,
            files: std::iter::repeat_with(FileEdges::default).take(file_count).collect(),
            passers: FxHashMap::default(),
            stand_ins: FxHashSet::default(),
            unlinked: VecDeque::new(),
            conditional: FxHashSet::default(),
        };
        for (site, targets) in &targets {
            cancel.check()?;
            writer.add_site(*site, targets);
        }
        while let Some((passed, stand_in)) = writer.unlinked.pop_front().filter(|_| writer.room > 0)
        {
            writer.link_passers(passed, stand_in);
        }
        writer.solver.is_cut_short |= writer.room == 0;
        for file in &mut writer.files {
            file.edges.sort_unstable();
            file.edges.dedup_by_key(|edge| (edge.site, edge.callee));
            file.relays.sort_unstable();
            file.relays.dedup();
        }
        Ok(writer.files)
    }

    fn calls_between(
        &self,
        targets: &[(SiteId, Vec<Target>)],
    ) -> FxHashMap<(Entity, Entity), Vec<SiteId>> {
        let model = &self.model;
        let stated =
            model.sites.ids().flat_map(|it| model[it].stated.iter().map(move |&to| (it, to)));
        let flowing =
            targets.iter().flat_map(|(site, all)| all.iter().map(|it| (*site, it.callee)));
        let mut calls = FxHashMap::<_, Vec<SiteId>>::default();
        for (site, callee) in stated.chain(flowing) {
            let caller = model[site].caller;
            for holder in [Some(caller), model[caller].class].into_iter().flatten() {
                calls.entry((holder, callee)).or_default().push(site);
            }
        }
        calls
    }
}

impl Writer<'_> {
    fn id(&self, entity: Entity) -> i64 {
        self.solver.model[entity].symbol.expect("callers and targets are symbols")
    }

    fn add_site(&mut self, site: SiteId, targets: &[Target]) {
        let caller = self.solver.model[site].caller;
        let conditions = self.conditions(caller, targets);
        if conditions.iter().any(|condition| !matches!(condition, Condition::None)) {
            self.conditional.insert(site);
        }
        let mut written = FxHashSet::default();
        for (target, condition) in targets.iter().zip(conditions) {
            let from = match condition {
                Condition::None => self.id(caller),
                Condition::Argument(passed) => self.stand_in(passed),
                Condition::Kept(passed) => self.keeper(caller, passed),
            };
            if !written.insert((from, target.callee, target.is_dynamic)) {
                continue;
            }
            let kind = if target.is_dynamic { EdgeKind::Dynamic } else { EdgeKind::Static };
            self.add_edge(site, from, target.callee, kind);
            for callee in self.implied(target) {
                self.add_edge(site, from, callee, EdgeKind::Implied);
            }
        }
    }

    fn implied(&mut self, target: &Target) -> Vec<Entity> {
        let solver = &mut *self.solver;
        let mut implied = match target.arrival.stop.value {
            Value::Class(class, _) => {
                Vec::from_iter(solver.classes.special(class, MemberKind::Constructor))
            }
            _ if target.is_dynamic => solver.model[target.callee]
                .overriders
                .iter()
                .take(MAX_OVERRIDERS)
                .copied()
                .collect(),
            _ => Vec::new(),
        };
        implied.retain(|&entity| solver.model[entity].symbol.is_some());
        implied
    }

    fn add_edge(&mut self, site: SiteId, from: i64, callee: Entity, kind: EdgeKind) {
        if self.room == 0 {
            return;
        }
        let callee = self.id(callee);
        self.add_relay(site, from, callee);
        let site = &self.solver.model[site];
        let edge = Edge { site: site.position, caller: self.id(site.caller), callee, kind };
        self.files[site.file as usize].edges.push(edge);
    }

    fn add_relay(&mut self, site: SiteId, from: i64, to: i64) {
        self.room = self.room.saturating_sub(1);
        let site = &self.solver.model[site];
        let relay = Relay { site: site.position, caller: self.id(site.caller), from, to };
        self.files[site.file as usize].relays.push(relay);
    }

    /// A site that has only one target, or only one source of them, joins nothing that is apart.
    fn conditions(&mut self, caller: Entity, targets: &[Target]) -> Vec<Condition> {
        let has_several = targets.iter().any(|target| target.callee != targets[0].callee);
        let mut conditions = Vec::from_iter(targets.iter().map(|it| self.condition(caller, it)));
        let mut passing_calls = FxHashSet::default();
        for condition in &conditions {
            if let Condition::Kept(passed) = *condition {
                passing_calls.extend(self.passers(passed).iter().map(|&(call, _)| call).take(2));
            }
        }
        for condition in &mut conditions {
            let is_needed = match *condition {
                Condition::Argument((_, passed)) => {
                    has_several || !matches!(passed, Value::Instance(..))
                }
                _ => has_several && passing_calls.len() > 1,
            };
            if !is_needed {
                *condition = Condition::None;
            }
        }
        conditions
    }

    fn condition(&self, caller: Entity, target: &Target) -> Condition {
        let stop = target.arrival.stop;
        match target.arrival.argument {
            Some(passed) if self.holder(passed.0) == Some(caller) => Condition::Argument(passed),
            Some(passed) if self.holder(passed.0).is_some() => Condition::Kept(passed),
            _ if matches!(stop.value, Value::Function(..)) => self
                .solver
                .kept_from(stop)
                .map_or(Condition::None, |it| Condition::Kept((it, stop.value))),
            _ => Condition::None,
        }
    }

    /// The function that has a parameter, if that has a name.
    fn holder(&self, parameter: ParameterId) -> Option<Entity> {
        let model = &self.solver.model;
        model[model[parameter].function].entity.filter(|&entity| model[entity].symbol.is_some())
    }

    /// The stand-in for a function when it is passed a value.
    fn stand_in(&mut self, passed: Passed) -> i64 {
        let id = new_id(passed);
        if self.stand_ins.insert(id) {
            self.unlinked.push_back((passed, id));
        }
        id
    }

    fn link_passers(&mut self, passed: Passed, stand_in: i64) {
        for &(call, own) in self.passers(passed).iter().take(MAX_PASSERS) {
            let Some(site) = self.solver.model[call].site else {
                // A dispatcher has no place in a chain.
                let dispatched = own.filter(|&it| self.is_of_dispatcher(it));
                self.unlinked.extend(dispatched.map(|parameter| ((parameter, passed.1), stand_in)));
                continue;
            };
            let caller = self.solver.model[site].caller;
            let from = match own.filter(|&parameter| self.holder(parameter) == Some(caller)) {
                Some(parameter) => self.stand_in((parameter, passed.1)),
                // The site does not lead to this function for every caller.
                None if self.conditional.contains(&site) => continue,
                None => self.id(caller),
            };
            self.add_relay(site, from, stand_in);
        }
    }

    fn is_of_dispatcher(&self, parameter: ParameterId) -> bool {
        let model = &self.solver.model;
        model[model[parameter].function].entity.is_none()
    }

    /// The stand-in for a closure or a method whose maker was passed a value. It is known to be
    /// reached from the maker itself, and from what passes the value.
    fn keeper(&mut self, keeper: Entity, passed: Passed) -> i64 {
        let id = new_id((keeper, passed));
        if !self.stand_ins.insert(id) {
            return id;
        }
        for site in self.sites_of(self.holder(passed.0), keeper) {
            let from = self.stand_in(passed);
            self.add_relay(site, from, id);
        }
        for &(call, _) in self.passers(passed).iter().take(MAX_PASSERS) {
            let model = &self.solver.model;
            let passer = model[call].site.map(|site| model[site].caller);
            // What one method of a class makes, another may use, unless it makes its own.
            let own = self.sites_of(passer, keeper);
            let class = passer.and_then(|passer| model[passer].class).filter(|_| own.is_empty());
            for site in own.into_iter().chain(self.sites_of(class, keeper)) {
                self.add_relay(site, self.id(self.solver.model[site].caller), id);
            }
        }
        id
    }

    fn sites_of(&self, holder: Option<Entity>, callee: Entity) -> Vec<SiteId> {
        let sites = holder.and_then(|holder| self.calls.get(&(holder, callee)));
        sites.into_iter().flatten().copied().take(MAX_PASSERS).collect()
    }

    fn passers(&mut self, (parameter, value): Passed) -> Rc<[Passer]> {
        let by_value =
            self.passers.entry(parameter).or_insert_with(|| self.solver.passers(parameter));
        by_value.get(&value).cloned().unwrap_or_default()
    }
}

impl Solver {
    /// For each value of a parameter, the calls that pass it.
    fn passers(&self, parameter: ParameterId) -> FxHashMap<Value, Rc<[Passer]>> {
        let mut by_value = FxHashMap::<Value, Vec<Passer>>::default();
        for &(call, argument) in &self.model[parameter].arguments {
            for value in self.graph.values(argument) {
                let Value::Symbolic(symbolic) = value else {
                    by_value.entry(value).or_default().push((call, None));
                    continue;
                };
                let symbolic = self.model[symbolic];
                let own = symbolic.derived.is_none().then_some(symbolic.parameter);
                for value in
                    symbolic.actual.into_iter().flat_map(|actual| self.graph.values(actual))
                {
                    by_value.entry(value).or_default().push((call, own));
                }
            }
        }
        by_value.into_iter().map(|(value, passers)| (value, passers.into())).collect()
    }
}

fn new_id(identity: impl std::hash::Hash) -> i64 {
    (digest(identity) >> (u64::BITS - ID_BITS)) as i64
}
