//! Twins: the definitions of one name of which `#if` leaves one to each build.
//!
//! A use means the twin that is on, or if it stands in a branch itself, the one that is compiled with
//! it. The others stay guesses, so that nothing is unused only because it is off here.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::db::{DefRef, ExprRef, FileId, Program, ScopeRef};
use super::invocation::Alternatives;
use super::resolver::Resolver;
use super::ty::{AT_END, Candidate, Candidates, Found, NameUse};
use crate::extract::facts::{Activity, Condition, Flags, Form, Kind};

/// How many macros that only rename are followed.
const MAX_RENAMES: usize = 4;

/// Where a name is used.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub file: FileId,
    pub condition: &'a Condition,
}

impl<'a> Program<'a> {
    pub fn condition(&self, def: DefRef) -> &'a Condition {
        let facts = &self.unit(def.file).facts;
        facts.preprocessed.condition_of(&facts[def.id])
    }

    /// A use at no byte stands where the definition around it does.
    pub fn context(&self, scope: ScopeRef, at: u32) -> Context<'a> {
        let facts = &self.unit(scope.file).facts;
        let condition = match facts[scope.id].def.filter(|_| at == AT_END) {
            Some(holder) => self.condition(scope.with(holder)),
            None => facts.preprocessed.condition_at(at),
        };
        Context { file: scope.file, condition }
    }

    /// Puts first the twins that are likeliest to be compiled with a use.
    pub fn sort_twins<T>(&self, used: Context, twins: &mut [T], def: impl Fn(&T) -> DefRef) {
        let likelihood = |twin: &T| {
            let own = self.condition(def(twin));
            let is_own_variant =
                def(twin).file != used.file || own.variant() == used.condition.variant();
            let activity = if used.condition.implies(own) { Activity::On } else { own.activity };
            (!is_own_variant, Reverse(activity))
        };
        for in_file in twins.chunk_by_mut(|a, b| def(a).file == def(b).file) {
            in_file.sort_by_key(likelihood);
        }
        twins.sort_by_key(|twin| self.is_left_out(used, def(twin)));
    }

    /// Whether the build that compiles a use lacks a definition.
    fn is_left_out(&self, used: Context, def: DefRef) -> bool {
        let own = self.condition(def);
        own.excludes(used.condition)
            || (own.activity == Activity::Off && used.condition.activity != Activity::Off)
    }
}

impl Resolver<'_> {
    pub fn with_twins_sorted(&mut self, used: Context, found: Found) -> Found {
        let Found::Defs(defs) = found else { return found };
        let twins = self.types.candidates(defs);
        if twins.len() == 1 {
            return found;
        }
        let mut twins = Candidates::from(&*twins);
        self.program.sort_twins(used, &mut twins, |twin| twin.def);
        self.types.found(&twins)
    }

    /// Keeps of what a call may name that which is compiled with it, and notes the rest.
    pub fn compiled_with(&mut self, call: ExprRef, mut found: Found) -> Found {
        let program = self.program;
        let scope = call.with(program[call].scope);
        let used = program.context(scope, program[call].at);
        let mut others = Alternatives::default();
        for _ in 0..MAX_RENAMES {
            let Found::Defs(defs) = found else { break };
            let mut kept = Candidates::from(&*self.types.candidates(defs));
            if !program[kept[0].def].kind.is_callable() {
                break;
            }
            self.drop_left_out(used, &mut kept, &mut others);
            self.choose_macros_or_functions(&mut kept, &mut others);
            found = self.types.found(&kept);
            let Some(renamed) = self.renamed(call, &kept) else { break };
            others.twins.append(&mut kept);
            found = renamed;
        }
        if others.is_open || !others.twins.is_empty() {
            self.memo.alternatives.insert(call, others);
        }
        found
    }

    fn drop_left_out(&mut self, used: Context, kept: &mut Candidates, others: &mut Alternatives) {
        let program = self.program;
        let is_out = |twin: &Candidate| program.is_left_out(used, twin.def);
        let is_possible = |twin: &Candidate| !program.condition(twin.def).excludes(used.condition);
        let is_body = |twin: &Candidate| !program[twin.def].flags.contains(Flags::DECLARATION);
        if kept.iter().all(is_out) {
            others.is_open = true;
        } else if kept.iter().any(is_out) && kept.iter().any(|it| is_body(it) && !is_out(it)) {
            others.twins.extend(kept.iter().copied().filter(|it| is_out(it) && is_possible(it)));
            kept.retain(|twin| !is_out(twin));
            // A prototype would lead back to the body that has been left out.
            kept.retain(|twin| !program.is_left_out(used, self.body_of(twin.def)));
        }
        // Each variant of a file has its own definition of what is one symbol.
        let symbol = |twin: &Candidate| program[twin.def].symbol.map(|it| twin.def.with(it));
        if kept.iter().any(|twin| program.condition(twin.def).variant() > 0) {
            let mut seen = FxHashSet::default();
            kept.retain(|twin| symbol(twin).is_none_or(|symbol| seen.insert(symbol)));
        }
        // In C they are rivals, among which the linker's rules choose.
        if self.rules.is_fortran() {
            let first = program.condition(kept[0].def);
            let rivals = kept[1..].iter().filter(|it| program.condition(it.def).excludes(first));
            others.is_open |= rivals.clone().next().is_some();
            others.twins.extend(rivals.copied());
        }
    }

    /// A macro with parameters hides a function. One without only gives the function another name.
    fn choose_macros_or_functions(&self, kept: &mut Candidates, others: &mut Alternatives) {
        let program = self.program;
        let is_macro = |twin: &Candidate| program[twin.def].kind == Kind::Macro;
        if kept.iter().all(is_macro) || !kept.iter().any(is_macro) {
            return;
        }
        let hides = |twin: &Candidate| is_macro(twin) && !self.has_flag(twin.def, Flags::FORWARD);
        let is_hidden = kept.iter().any(hides);
        others.twins.extend(kept.iter().copied().filter(|twin| is_macro(twin) != is_hidden));
        kept.retain(|twin| is_macro(twin) == is_hidden);
    }

    /// What a call of `old` names after `#define old new`.
    fn renamed(&mut self, call: ExprRef, kept: &[Candidate]) -> Option<Found> {
        let program = self.program;
        let [Candidate { def, .. }] = *kept else { return None };
        let unit = &program[def.file];
        let used = program.context(call.with(program[call].scope), program[call].at).condition;
        let own = program.condition(def);
        if program[def].kind != Kind::Macro || !(own.activity == Activity::On || used.implies(own))
        {
            return None;
        }
        let Form::Either(names) = unit.facts[program[def].value?].form else { return None };
        let Form::Name(name) = unit.facts[*unit.facts.list(names).first()?].form else {
            return None;
        };
        let scope = call.with(program[call].scope);
        let found = self.lookup(scope, program[call].at, unit.word(name), NameUse::Callable);
        let named = self.types.likeliest(found)?.def;
        (program[named].kind.is_callable() && !program.is_prelude(named.file)).then_some(found)
    }
}
