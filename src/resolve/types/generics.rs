//! Type parameters: what they stand for at one use, and types with them filled in.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::extract::facts::Kind;
use crate::lang::Family;
use crate::resolve::db::DefRef;
use crate::resolve::lang::rust;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Bindings, Candidate, Ty, TypeList};

/// Bounds that mention each other are followed this far.
const MAX_UNIFY_DEPTH: u32 = 8;

impl Resolver<'_> {
    pub fn type_parameter(&self, ty: Ty) -> Option<DefRef> {
        let def = ty.class_def()?;
        (self.program[def].kind == Kind::TypeParameter).then_some(def)
    }

    /// Those that a definition declares. A Python class has those that its bases mention.
    pub fn type_parameters(&mut self, def: DefRef) -> Rc<[DefRef]> {
        let program = self.program;
        let compute = |this: &mut Self| {
            // An object literal or an object type has those of the definition that it is in.
            if program[def].kind == Kind::Object {
                let facts = &*program[def.file].facts;
                let mut around = facts.outward(program[def].scope).map(|scope| &facts[scope]);
                let generic = around.find(|scope| !scope.type_parameters.is_empty())?;
                return Some(generic.type_parameters.iter().map(|&id| def.with(id)).collect());
            }
            let body = program.body(def)?;
            let mut found: Vec<DefRef> =
                body.type_parameters.iter().map(|&id| def.with(id)).collect();
            if found.is_empty() && program[def.file].rules.types_are_values {
                for base in this.bases(def) {
                    this.collect_parameters(base, &mut found);
                }
            }
            Some(found.into())
        };
        self.memoize(|memo| &mut memo.type_parameters, def, None, compute).unwrap_or_default()
    }

    pub fn collect_parameters(&self, ty: Ty, found: &mut Vec<DefRef>) {
        if let Some(parameter) = self.type_parameter(ty)
            && !found.contains(&parameter)
        {
            found.push(parameter);
        }
        for &part in self.types.items(ty.parts()).iter() {
            self.collect_parameters(part, found);
        }
    }

    /// An instance of `class` as its own methods see it.
    pub fn own_instance(&mut self, class: DefRef) -> Ty {
        let class = self.program.first_part(class);
        let parameters = self.type_parameters(class);
        let args: SmallVec<[Ty; 2]> =
            parameters.iter().map(|&def| Ty::Instance(def, TypeList::NONE)).collect();
        Ty::Instance(class, self.types.list(&args))
    }

    /// A parameter without an argument is unknown, and open to what a call's arguments say.
    pub fn bindings_of(&mut self, def: DefRef, args: TypeList) -> Bindings {
        let parameters = self.type_parameters(def);
        let args = self.types.items(args);
        let is_alias = self.program[def].kind == Kind::Alias;
        let bind = |(position, &parameter): (usize, &DefRef)| {
            let default = self.program[parameter].value.filter(|_| is_alias);
            let default = || default.map(|default| self.type_of(parameter.with(default)));
            (parameter, args.get(position).copied().or_else(default).unwrap_or(Ty::Unknown))
        };
        Bindings { types: parameters.iter().enumerate().map(bind).collect(), receiver: None }
    }

    /// The type arguments of a class, and the defaults of those that are left out.
    pub fn with_defaults(&mut self, class: DefRef, written: &[Ty]) -> SmallVec<[Ty; 4]> {
        let program = self.program;
        let mut arguments = SmallVec::<[Ty; 4]>::from(written);
        let body = program.body(class).filter(|_| program[class].kind.is_class_like());
        for &parameter in body.iter().flat_map(|b| &b.type_parameters).skip(written.len()) {
            let Some(default) = program[class.with(parameter)].value else { break };
            let default = self.type_of(class.with(default));
            let known = self.types.list(&arguments);
            let bindings = self.bindings_of(class, known);
            arguments.push(self.substitute(default, &bindings));
        }
        arguments
    }

    /// What the way a member was reached says about the type parameters around it.
    pub fn bindings_for(&mut self, member: Candidate) -> Bindings {
        let mut bindings = match member.layer.nominal() {
            Some((def, args)) => self.bindings_of(def, args),
            None => Bindings::default(),
        };
        // Each part of a class declares the type parameters anew.
        if !bindings.is_empty()
            && let Some(part) = self.program.holder(member.def)
            && member.layer.class_def() != Some(part)
            && member.layer.class_def() == Some(self.program.first_part(part))
        {
            bindings.types.extend(self.bindings_of(part, member.layer.parts()).types);
        }
        if member.layer.is_known() && !self.is_unbound(member) {
            bindings.receiver = match member.receiver {
                Ty::Super(class) => Some(self.self_type(class)),
                Ty::Class(..) => Some(member.receiver.instance()),
                receiver => receiver.known(),
            };
            // An extension of a type parameter gives back the receiver, not the parameter's bound.
            if let Some(owner) = self.program[member.def].owner
                && let written = self.type_of(member.def.with(owner))
                && let Some(parameter) = self.type_parameter(written)
            {
                bindings.bind(parameter, member.receiver.instance());
            }
            for def in [Some(member.def), self.program.holder(member.def)].into_iter().flatten() {
                self.bind_owner(def, member.layer, &mut bindings);
            }
            if self.rules.is_rust() {
                rust::bind_where_clauses(self.program, member.def, &mut bindings);
            }
        }
        bindings
    }

    /// In `impl<T> List<T>`, learns `T` from the list at hand.
    pub fn bind_owner(&mut self, def: DefRef, actual: Ty, bindings: &mut Bindings) {
        if let Some(owner) = self.program[def].owner {
            let written = self.type_of(def.with(owner));
            // The layers of `actual` may be what is being computed, so they are not consulted.
            match (written.nominal(), actual.nominal()) {
                (Some((a, written)), Some((b, actual))) if a == b => {
                    self.unify_all(written, actual, bindings, 0)
                }
                _ => self.unify(written, actual, bindings, 0),
            }
        }
    }

    pub fn substitute(&mut self, ty: Ty, bindings: &Bindings) -> Ty {
        if bindings.is_empty() && bindings.receiver.is_none() {
            return ty;
        }
        match (ty, ty.nominal().and_then(|(def, _)| bindings.get(def))) {
            (Ty::Class(..), Some(bound)) => return bound.class(),
            (_, Some(bound)) => return bound,
            (Ty::This(..), _) if let Some(receiver) = bindings.receiver => {
                // `Vec::new()` names no element type, but its result still has a place for one.
                let is_bare =
                    receiver.parts() == TypeList::NONE && receiver.class_def() == ty.class_def();
                if !is_bare || matches!(receiver, Ty::This(..)) {
                    return receiver;
                }
                return self.substitute(ty.instance(), bindings);
            }
            _ if ty.parts() == TypeList::NONE => return ty,
            _ => {}
        }
        let parts = self.types.items(ty.parts());
        let parts: SmallVec<[Ty; 4]> =
            parts.iter().map(|&part| self.substitute(part, bindings)).collect();
        let list = self.types.list(&parts);
        match ty {
            Ty::Class(def, _) => Ty::Class(def, list),
            Ty::Instance(def, _) => Ty::Instance(def, list),
            Ty::This(def, _) => Ty::This(def, list),
            Ty::Signature(_) => Ty::Signature(list),
            Ty::Tuple(_) => Ty::Tuple(list),
            _ => self.types.union(&parts),
        }
    }

    /// Learns the type parameters in `written` from a value of the type `actual`.
    pub fn unify(&mut self, written: Ty, actual: Ty, bindings: &mut Bindings, depth: u32) {
        if depth > MAX_UNIFY_DEPTH || !actual.is_known() {
            return;
        }
        let depth = depth + 1;
        if let Some(parameter) = self.type_parameter(written) {
            let is_class = matches!(written, Ty::Class(..));
            bindings.bind(parameter, if is_class { actual.instance() } else { actual });
            for bound in self.bases(parameter) {
                self.unify(bound, actual, bindings, depth + 2);
            }
            return;
        }
        if written.parts() == TypeList::NONE {
            return;
        }
        match (written, actual) {
            (Ty::Union(members), _) => {
                // `T | List<T>` given a list means the list's items.
                let mut members = self.types.items(members).to_vec();
                members.sort_by_key(|&member| self.type_parameter(member).is_some());
                // That holds for a list of unknown items too.
                let class = actual.class_def().filter(|_| actual.parts() != TypeList::NONE);
                if class.is_some() && members.iter().any(|member| member.class_def() == class) {
                    members.retain(|&member| self.type_parameter(member).is_none());
                }
                for member in members {
                    self.unify(member, actual, bindings, depth);
                }
            }
            (_, Ty::Union(_)) => self.unify(written, self.types.part(actual, 0), bindings, depth),
            (Ty::Tuple(a), Ty::Tuple(b)) | (Ty::Signature(a), Ty::Signature(b)) => {
                self.unify_all(a, b, bindings, depth)
            }
            (Ty::Signature(_), _) | (_, Ty::Callable(_)) => {
                self.unify_results(written, actual, bindings, depth)
            }
            // TypeScript writes the type of a class as an interface with `new (): T`.
            (Ty::Instance(..), Ty::Class(..)) if self.family == Family::JavaScript => {
                self.unify_results(written, actual, bindings, depth)
            }
            (_, Ty::Tuple(items)) => {
                let list = self.tuple_as_list(items);
                self.unify(written, list, bindings, depth);
            }
            _ => {
                if let Some((class, args)) = written.nominal()
                    && let Some((_, view)) = self.view_as(actual, class)
                {
                    self.unify_all(args, view.parts(), bindings, depth);
                }
            }
        }
    }

    fn unify_results(&mut self, written: Ty, actual: Ty, bindings: &mut Bindings, depth: u32) {
        if let Some(expected) = self.signature_of(written).and_then(|s| s.last().copied()) {
            let result = self.result_of_calling(actual);
            self.unify(expected, result, bindings, depth);
        }
    }

    fn unify_all(
        &mut self,
        written: TypeList,
        actual: TypeList,
        bindings: &mut Bindings,
        depth: u32,
    ) {
        let written = self.types.items(written);
        let actual = self.types.items(actual);
        for (at, &written) in written.iter().enumerate() {
            let actual = actual.get(at).copied().unwrap_or(Ty::Unknown);
            match self.type_parameter(written) {
                Some(parameter) if !actual.is_known() => bindings.bind(parameter, Ty::Unknown),
                _ => self.unify(written, actual, bindings, depth),
            }
        }
    }
}
