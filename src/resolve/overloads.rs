//! Chooses among functions of one name: by the number of arguments, then by their types.

use smallvec::SmallVec;

use super::db::{DefRef, ExprRef, Key, MAX_OVERLOADS};
use super::fit::{Fit, GENERIC};
use super::members::Candidates;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want};
use crate::extract::facts::{Def, DefId, Flags, Form};

#[derive(Clone, Copy)]
pub struct Argument {
    pub ty: Ty,
    keyword: Option<Key>,
    pub is_spread: bool,
    /// A lambda after the brackets, which goes to the last parameter.
    is_trailing: bool,
}

impl Argument {
    pub fn plain(ty: Ty) -> Self {
        Self { ty, keyword: None, is_spread: false, is_trailing: false }
    }
}

pub type Arguments = SmallVec<[Argument; 4]>;

impl<'a> Resolver<'a> {
    pub fn arguments(&mut self, call: ExprRef) -> Arguments {
        let unit = &self.program[call.file];
        let Form::Call { arguments, .. } = self.program[call].form else {
            return Arguments::new();
        };
        let argument = |&id| Argument {
            ty: match unit.facts.expectant(id) {
                Some(_) => Ty::Unknown,
                None => match (self.value(call.with(id)), unit.facts[id].form) {
                    // A library's value that is known by its own name alone can be of any type.
                    (Ty::External(label), Form::Name(name))
                        if self.rules.overloads
                            && *self.types.text(label) == *unit.word(name).text =>
                    {
                        Ty::Unknown
                    }
                    (ty, _) => ty,
                },
            },
            is_trailing: matches!(unit.facts[id].form, Form::Def(def) if unit.facts[def].flags.contains(Flags::KEYWORD)),
            keyword: match unit.facts[id].form {
                Form::Keyword { name, .. } => Some(unit.word(name).key),
                _ => None,
            },
            is_spread: matches!(unit.facts[id].form, Form::Spread),
        };
        unit.facts.list(arguments).iter().map(argument).collect()
    }

    /// The parameters that arguments are written for: all but a receiver that is already given.
    pub fn explicit_parameters(&self, function: Candidate) -> &'a [DefId] {
        let (program, def) = (self.program, function.def);
        let all = program.parameters(def);
        let Some(&first) = all.first() else { return all };
        let on_instance =
            matches!(function.receiver, Ty::Instance(..) | Ty::This(..) | Ty::Super(_))
                || (matches!(function.receiver, Ty::External(_)) && function.layer.is_known());
        let on_instance = on_instance && !self.is_unbound(function);
        let is_given = match program[def.with(first)].flags.contains(Flags::RECEIVER) {
            true => {
                on_instance
                    || program[def].flags.contains(Flags::CLASS_METHOD)
                    || program.word_of(def.with(first)).text == "this"
            }
            false => on_instance && self.rules.calls_index,
        };
        &all[usize::from(is_given)..]
    }

    /// The parameter that takes each argument.
    pub fn assign(
        &self,
        function: Candidate,
        arguments: &[Argument],
    ) -> SmallVec<[Option<DefRef>; 4]> {
        let program = self.program;
        let parameters = self.explicit_parameters(function).iter().map(|&id| function.def.with(id));
        let has = |def: &DefRef, flag| program[*def].flags.contains(flag);
        let variadic = parameters.clone().position(|def| has(&def, Flags::VARIADIC));
        let take = |(position, argument): (usize, &Argument)| match argument.keyword {
            Some(key) => {
                let named = parameters.clone().find(|&def| program.word_of(def).key == key);
                named.or_else(|| parameters.clone().find(|def| has(def, Flags::KEYWORD)))
            }
            None if self.rules.labels && !argument.is_trailing => {
                let is_bare = |def: &DefRef| matches!(program.word_of(*def).text, "_" | "");
                let earlier = arguments[..position].iter().filter(|other| other.keyword.is_none());
                let bare = parameters.clone().filter(is_bare).nth(earlier.count());
                bare.or_else(|| parameters.clone().nth(variadic?))
            }
            // With several trailing closures, the first goes to the last parameter that is left.
            None if argument.is_trailing && self.rules.labels => {
                parameters.clone().nth_back(arguments.len() - 1 - position)
            }
            None if argument.is_trailing => parameters.clone().next_back(),
            None => parameters.clone().nth(variadic.map_or(position, |last| position.min(last))),
        };
        arguments.iter().enumerate().map(take).collect()
    }

    /// The written type of one argument for `parameter`.
    pub fn parameter_type(&mut self, parameter: DefRef) -> Ty {
        let Def { ty, flags, .. } = self.program[parameter];
        let ty = ty.map_or(Ty::Unknown, |ty| self.type_of(parameter.with(ty)));
        match flags.contains(Flags::VARIADIC) {
            true => self.types.items(ty.parts()).first().copied().unwrap_or(Ty::Unknown),
            false => ty,
        }
    }

    /// The overload that `call` means, and any others that it could mean just as well.
    pub fn choose(&mut self, call: ExprRef, candidates: &[Candidate]) -> (Candidate, Candidates) {
        if let [only] = candidates {
            return (*only, Candidates::new());
        }
        let arguments = self.arguments(call);
        let mut pool: Candidates = candidates.iter().take(MAX_OVERLOADS).copied().collect();
        let keep = |pool: &mut Candidates, fitting: Candidates| {
            if !fitting.is_empty() {
                *pool = fitting;
            }
        };
        // Where there are overload signatures, the implementation's own is not one of them.
        let is_signature = |c: &&Candidate| self.program[c.def].flags.contains(Flags::DECLARATION);
        let signatures = pool
            .iter()
            .filter(is_signature)
            .filter(|_| !self.rules.overloads && !self.rules.textual_imports)
            .copied()
            .collect();
        keep(&mut pool, signatures);
        let by_count = pool.iter().filter(|&&c| self.takes(c, &arguments)).copied().collect();
        keep(&mut pool, by_count);
        let scores: SmallVec<[_; 8]> = pool.iter().map(|&c| self.score(c, &arguments)).collect();
        let best = scores.iter().max().copied().flatten();
        let by_type =
            pool.iter().zip(scores).filter(|(_, score)| *score == best).map(|(c, _)| *c).collect();
        keep(&mut pool, by_type);
        if self.rules.textual_imports && self.rules.overloads {
            pool.sort_by_cached_key(|&candidate| self.manner_distance(call, candidate));
        }
        let program = self.program;
        let is_const = |c: &Candidate| program[c.def].flags.contains(Flags::READ_ONLY);
        if pool.iter().any(is_const)
            && let Form::Call { callee, .. } = program[call].form
        {
            let wanted = self.has_const_object(call.with(callee));
            pool.sort_by_key(|candidate| is_const(candidate) != wanted);
        }

        let chosen = pool[0];
        let mut rivals = Candidates::new();
        let differs_by_type = self.rules.overloads || self.rules.module_tree;
        for &other in pool[1..].iter().filter(|_| differs_by_type) {
            let is_inherent = |c: Candidate| {
                self.program
                    .holder(c.def)
                    .and_then(|h| self.program.body(h))
                    .is_some_and(|b| b.bases.is_empty())
            };
            let is_hidden = self.rules.module_tree && is_inherent(chosen);
            if !is_hidden
                && self.body_of(other.def) != self.body_of(chosen.def)
                && !self.same_parameters(chosen, other)
            {
                rivals.push(other);
            }
        }
        if self.rules.textual_imports && rivals.is_empty() {
            return self.linked(call.file, chosen, candidates);
        }
        (chosen, rivals)
    }

    /// Whether `member` belongs to a `const` variable, or to the receiver of a `const` method.
    pub fn has_const_object(&mut self, member: ExprRef) -> bool {
        let program = self.program;
        let is_const = |def: DefRef| program[def].flags.contains(Flags::READ_ONLY);
        match program[member].form {
            Form::Generic { base: inner, .. }
            | Form::Via { object: inner, .. }
            | Form::Member { object: inner, is_path: false, .. } => {
                self.has_const_object(member.with(inner))
            }
            Form::Name(_)
                if let Found::Defs(defs) = self.meanings(member, Want::Value)[0]
                    && let named = self.types.first(defs)
                    && program[named.def].kind.is_variable()
                    && (program[named.def].flags.intersects(Flags::READ_ONLY | Flags::POINTER)
                        || !named.layer.is_known()) =>
            {
                is_const(named.def)
            }
            Form::Call { .. } => false,
            _ => {
                let facts = &*program[member.file].facts;
                let mut around =
                    facts.outward(program[member].scope).filter_map(|scope| facts[scope].def);
                around.any(|def| is_const(member.with(def)))
            }
        }
    }

    /// Whether the arguments can be passed to `function` at all.
    pub fn accepts(&mut self, function: Candidate, call: ExprRef) -> bool {
        let arguments = self.arguments(call);
        self.takes(function, &arguments) && self.score(function, &arguments).is_some()
    }

    pub fn takes(&self, function: Candidate, arguments: &[Argument]) -> bool {
        let assigned = self.assign(function, arguments);
        let is_satisfied = |&id: &DefId| {
            let parameter = function.def.with(id);
            let may_lack = Flags::OPTIONAL | Flags::VARIADIC | Flags::KEYWORD;
            self.program[parameter].flags.intersects(may_lack)
                || assigned.contains(&Some(parameter))
        };
        arguments.iter().any(|argument| argument.is_spread)
            || (assigned.iter().all(Option::is_some)
                && self.explicit_parameters(function).iter().all(is_satisfied))
    }

    /// The sum of the fits, and then how little the call leans on variadic parameters and defaults.
    fn score(&mut self, function: Candidate, arguments: &[Argument]) -> Option<(Fit, bool, bool)> {
        let bindings = self.bindings_for(function);
        let own = self.type_parameters(function.def);
        let (mut total, mut is_list_given) = (0, false);
        for (argument, parameter) in arguments.iter().zip(self.assign(function, arguments)) {
            let Some(parameter) = parameter else { continue };
            let written = self.parameter_type(parameter);
            let expected = self.substitute(written, &bindings).known().unwrap_or(written);
            let whole = self.program[parameter]
                .flags
                .contains(Flags::VARIADIC)
                .then(|| self.declared(parameter));
            let as_list = whole.and_then(|whole| self.fit(whole, argument.ty));
            let is_open = self.type_parameter(expected).is_some_and(|def| own.contains(&def));
            let fit = self
                .fit(expected, argument.ty)
                .map(|fit| if is_open { fit.min(GENERIC) } else { fit });
            is_list_given |= as_list > fit.max(Some(GENERIC));
            total += fit.max(as_list)?;
        }
        // `impl Trait for List<A>` is not for a `List<B>`.
        let is_extension = self.program[function.def].flags.contains(Flags::EXTENSION);
        let extension = Some(function.def).filter(|_| is_extension && !self.is_unbound(function));
        if let Some(block) = extension.or(self.program.holder(function.def))
            && self.program[block].kind != crate::extract::facts::Kind::Class
            && let Some(owner) = self.program[block].owner
            && let written = self.type_of(block.with(owner))
            && !self.is_same_type(written, function.layer)
        {
            return None;
        }
        let parameters = self.explicit_parameters(function).iter();
        let is_fixed = !parameters
            .clone()
            .any(|&id| self.program[function.def.with(id)].flags.contains(Flags::VARIADIC));
        if self.rules.overload_phases && (is_fixed || is_list_given) {
            total += Fit::MAX / 2;
        }
        let needs_no_default = self.explicit_parameters(function).len() <= arguments.len();
        Some((total, is_fixed, needs_no_default && self.rules.overloads))
    }
}
