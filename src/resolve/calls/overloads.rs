//! Chooses among functions of one name: by the number of arguments, then by their types.

use smallvec::SmallVec;

use super::fit::{Fit, GENERIC};
use crate::extract::facts::{DefId, Flags, Kind};
use crate::resolve::db::{DefRef, ExprRef, MAX_OVERLOADS};
use crate::resolve::invocation::Argument;
use crate::resolve::lang::{cpp, rust};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Ty};

/// How well a call suits an overload. The fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// Java tries a variadic parameter only after all overloads that need none.
    is_early_phase: bool,
    /// The sum over the arguments.
    fit: Fit,
    has_fixed_arity: bool,
    needs_no_default: bool,
}

impl Resolver<'_> {
    /// The overload that `call` means, and any others that it could mean just as well.
    pub fn choose(&mut self, call: ExprRef, candidates: &[Candidate]) -> (Candidate, Candidates) {
        if let [only] = candidates {
            return (*only, Candidates::new());
        }
        let mut best = self.best_overloads(call, candidates);
        if self.rules.is_cpp() {
            cpp::sort_by_manner(self, call, &mut best);
        }
        if self.rules.is_c_or_cpp() {
            cpp::sort_by_constness(self, call, &mut best);
        }
        let chosen = best[0];
        let rivals = self.rivals_of(chosen, &best[1..]);
        if self.rules.is_c_or_cpp() && rivals.is_empty() {
            return cpp::linked(self, call, chosen, candidates);
        }
        (chosen, rivals)
    }

    /// Those that suit the call best. There is always one, however badly it fits.
    fn best_overloads(&mut self, call: ExprRef, candidates: &[Candidate]) -> Candidates {
        let arguments = self.arguments(call);
        let mut pool: Candidates = candidates.iter().take(MAX_OVERLOADS).copied().collect();
        // Where there are overload signatures, the implementation's own is not one of them.
        if !self.rules.overloads && !self.rules.is_c_or_cpp() {
            prefer(&mut pool, |overload| self.has_flag(overload.def, Flags::DECLARATION));
        }
        prefer(&mut pool, |overload| self.takes(overload, &arguments));
        // A Python library counts on its first overload that fits being taken.
        if self.rules.is_python() && self.program.is_installed(pool[0].def.file) {
            pool.sort_by_key(|overload| overload.def.id);
            if let Some(&first) = pool.iter().find(|&&it| self.score(it, &arguments).is_some()) {
                return [first].into_iter().collect();
            }
        }
        let scores: SmallVec<[_; 8]> =
            pool.iter().map(|&overload| self.score(overload, &arguments)).collect();
        let best = scores.iter().max().copied().flatten();
        let scored = pool.into_iter().zip(scores);
        scored.filter(|(_, score)| *score == best).map(|(overload, _)| overload).collect()
    }

    /// Of overloads that fit as well as `chosen`, those that are really other functions.
    fn rivals_of(&mut self, chosen: Candidate, others: &[Candidate]) -> Candidates {
        let may_have_rivals = if self.rules.is_rust() {
            !rust::is_inherent(self.program, chosen.def)
        } else {
            self.rules.overloads
        };
        if !may_have_rivals {
            return Candidates::new();
        }
        let is_rival = |other: &Candidate| {
            self.body_of(other.def) != self.body_of(chosen.def)
                && !self.same_parameters(chosen, *other)
        };
        others.iter().copied().filter(is_rival).collect()
    }

    /// The one overload that best suits the arguments which `arguments_of` gives for it.
    pub fn overload_for<'g>(
        &mut self,
        overloads: &[Candidate],
        arguments_of: impl Fn(&Self, Candidate) -> Option<&'g [Argument]>,
    ) -> Option<Candidate> {
        let mut scored = Vec::new();
        for &overload in overloads.iter().take(MAX_OVERLOADS) {
            if let Some(arguments) = arguments_of(self, overload)
                && self.takes(overload, arguments)
            {
                scored.extend(self.score(overload, arguments).map(|score| (overload, score)));
            }
        }
        let best = scored.iter().map(|&(_, score)| score).max()?;
        let equals: Candidates =
            scored.iter().filter(|(_, score)| *score == best).map(|&(it, _)| it).collect();
        self.rivals_of(equals[0], &equals[1..]).is_empty().then_some(equals[0])
    }

    /// Whether the arguments can be passed to `function` at all.
    pub fn accepts(&mut self, function: Candidate, call: ExprRef) -> bool {
        let arguments = self.arguments(call);
        self.takes(function, &arguments) && self.score(function, &arguments).is_some()
    }

    /// There is none if an argument cannot be passed.
    fn score(&mut self, function: Candidate, arguments: &[Argument]) -> Option<Score> {
        let bindings = self.bindings_for(function);
        let own_parameters = self.type_parameters(function.def);
        let mut total = 0;
        let mut is_list_given = false;
        for (argument, parameter) in arguments.iter().zip(self.assign(function, arguments)) {
            let Some(parameter) = parameter else { continue };
            let written = self.parameter_type(parameter);
            let expected = self.substitute(written, &bindings).known().unwrap_or(written);
            let as_list = self.fit_as_list(parameter, argument.ty);
            let is_open =
                self.type_parameter(expected).is_some_and(|def| own_parameters.contains(&def));
            let fit = self
                .fit(expected, argument.ty)
                .map(|fit| if is_open { fit.min(GENERIC) } else { fit });
            is_list_given |= as_list > fit.max(Some(GENERIC));
            total += fit.max(as_list)?;
        }
        if self.extends_other_type(function) {
            return None;
        }
        let parameters = self.explicit_parameters(function);
        let is_variadic = |&id: &DefId| self.has_flag(function.def.with(id), Flags::VARIADIC);
        let has_fixed_arity = !parameters.iter().any(is_variadic);
        Some(Score {
            is_early_phase: self.rules.is_java() && (has_fixed_arity || is_list_given),
            fit: total,
            has_fixed_arity,
            needs_no_default: self.rules.overloads && parameters.len() <= arguments.len(),
        })
    }

    /// How well an argument suits a variadic parameter as the whole list of its values.
    fn fit_as_list(&mut self, parameter: DefRef, argument: Ty) -> Option<Fit> {
        if !self.has_flag(parameter, Flags::VARIADIC) {
            return None;
        }
        let list = self.declared(parameter);
        self.fit(list, argument)
    }

    /// `impl Trait for List<A>` is not for a `List<B>`.
    fn extends_other_type(&mut self, function: Candidate) -> bool {
        let program = self.program;
        let is_extension =
            self.has_flag(function.def, Flags::EXTENSION) && !self.is_unbound(function);
        let block = if is_extension { Some(function.def) } else { program.holder(function.def) };
        let Some(block) = block.filter(|&block| program[block].kind != Kind::Class) else {
            return false;
        };
        let Some(owner) = program[block].owner else { return false };
        let written = self.type_of(block.with(owner));
        !self.is_same_type(written, function.layer)
    }
}

/// Keeps the overloads that pass a test, unless none does.
fn prefer(pool: &mut Candidates, passes: impl Fn(Candidate) -> bool) {
    let passing: Candidates = pool.iter().copied().filter(|&overload| passes(overload)).collect();
    if !passing.is_empty() {
        *pool = passing;
    }
}
