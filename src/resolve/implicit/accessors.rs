//! What a name runs that is not called: the accessors of a property, or what a reference stands for.

use crate::extract::facts::{Access, AccessMode, Flags, Form, Kind, Mention, Timing};
use crate::lang::Family;
use crate::resolve::db::{DefRef, ExprRef};
use crate::resolve::invocation::Argument;
use crate::resolve::lang::{cpp_implicit, jvm, python};
use crate::resolve::output::{Edges, Place};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Found, Ty};

const ACCESSORS: Flags = Flags::GETTER.union(Flags::SETTER).union(Flags::DELETER);

/// The flags of the accessors that a use runs.
fn accessors_for(mode: AccessMode) -> &'static [Flags] {
    match mode {
        AccessMode::Get | AccessMode::Call => &[Flags::GETTER],
        AccessMode::Set => &[Flags::SETTER],
        AccessMode::Update => &[Flags::GETTER, Flags::SETTER],
        AccessMode::Delete => &[Flags::DELETER],
    }
}

impl<'a> Resolver<'a> {
    /// Adds what a mention runs if it means `found`.
    pub fn add_accessors(&mut self, mention: &Mention, found: Found, edges: &mut Edges) {
        let Some(Access { mode, column, text }) = mention.access else { return };
        let Mention { line, receiver, .. } = *mention;
        let place = Place { site: None, line, column, end_line: line, receiver, text };
        let expr = self.file.at(mention.expr);
        for &accessor in accessors_for(mode) {
            self.add_accessor(expr, place, found, accessor, edges);
        }
        let is_method = |it: Candidate| {
            self.program[it.def].kind.is_callable() && !self.has_flag(it.def, Flags::PROPERTY)
        };
        // C# has no other use for the name of a method than to make a delegate of it.
        let is_method_group =
            self.rules.is_csharp() && self.types.likeliest(found).is_some_and(is_method);
        if mode == AccessMode::Call || is_method_group {
            self.add_referenced(expr, place, found, edges);
        }
    }

    /// Gives whether `found` is a property with such an accessor.
    pub(super) fn add_accessor(
        &mut self,
        expr: ExprRef,
        place: Place,
        found: Found,
        accessor: Flags,
        edges: &mut Edges,
    ) -> bool {
        if let Some(own) = self.own_accessor(found, accessor) {
            let written = self.written_name(expr);
            self.add_implicit(expr, place, own, written, edges);
            return true;
        }
        for method in self.accessors_elsewhere(expr, found, accessor) {
            self.add_implicit(expr, place, method, None, edges);
        }
        false
    }

    fn own_accessor(&self, found: Found, accessor: Flags) -> Option<Candidate> {
        let Found::Defs(defs) = found else { return None };
        let first = self.types.first(defs);
        if !self.has_flag(first.def, Flags::PROPERTY) {
            return None;
        }
        // Python's `Box.size` is the property itself.
        let is_of_class = self.has_flag(first.def, Flags::CLASS_METHOD);
        if self.rules.is_python() && !first.receiver.is_object() && !is_of_class {
            return None;
        }
        let candidates = self.types.candidates(defs);
        candidates.iter().copied().find(|it| self.served_by(it.def).contains(accessor))
    }

    /// A property that does not say which accessor it is holds them all.
    fn served_by(&self, function: DefRef) -> Flags {
        let flags = self.program[function].flags;
        match flags & ACCESSORS {
            _ if !flags.contains(Flags::PROPERTY) => Flags::empty(),
            own if own.is_empty() => ACCESSORS,
            own => own,
        }
    }

    /// A getter overrides no setter. It holds for any two methods that are not both properties.
    pub fn share_an_access(&self, a: DefRef, b: DefRef) -> bool {
        let a = self.served_by(a);
        let b = self.served_by(b);
        a.is_empty() || b.is_empty() || a.intersects(b)
    }

    /// The methods that run for a member which is no property: those of what it delegates to, or of
    /// a class that lacks it.
    fn accessors_elsewhere(&mut self, expr: ExprRef, found: Found, accessor: Flags) -> Candidates {
        if self.family == Family::Jvm {
            return jvm::accessor_behind(self, expr, found, accessor).into_iter().collect();
        }
        let mut methods = Candidates::new();
        if self.rules.is_python() {
            methods.extend(python::attribute_hook(self, expr, found, accessor));
        }
        let implicit = &self.rules.implicit;
        let catch_all = match accessor {
            Flags::GETTER => &implicit.missing_getter,
            Flags::SETTER => &implicit.missing_setter,
            _ => &None,
        };
        if let Some(catch_all) = catch_all {
            methods.extend(self.catch_all(expr, found, catch_all));
        }
        methods
    }

    /// The method `name` of the object of `member`, if its class lacks that member or only
    /// documents it.
    pub(super) fn catch_all(
        &mut self,
        member: ExprRef,
        found: Found,
        name: &str,
    ) -> Option<Candidate> {
        let is_documented =
            |it: Candidate| self.has_flag(it.def, Flags::HIDDEN | Flags::DECLARATION);
        let is_documented = self.types.likeliest(found).is_some_and(is_documented);
        if !is_documented && found.defined().is_some() {
            return None;
        }
        let receiver = self.object_with(member, name)?;
        let word = self.word(self.written_name(member)?);
        // Every Python object has a `__class__` and a `__dict__`.
        if word.text.starts_with("__") || (!is_documented && self.has_library_members(receiver)) {
            return None;
        }
        self.special_method(None, receiver, name)
    }

    /// The project's instance before the dot of `member`, unless no class has the method `name`.
    pub fn object_with(&mut self, member: ExprRef, name: &str) -> Option<Ty> {
        let Form::Member { object, is_path: false, .. } = self.program[member].form else {
            return None;
        };
        let ty = self.is_defined_anywhere(name).then(|| self.value(member.with(object)))?;
        self.is_project_instance(ty).then_some(ty)
    }

    /// Adds the call of the class or function that `found` is.
    fn add_referenced(&mut self, expr: ExprRef, place: Place, found: Found, edges: &mut Edges) {
        let target = match self.value_of(found) {
            ty if self.rules.is_cpp() && !cpp_implicit::has_constructor(self, expr, ty) => None,
            Ty::Class(class, _) => Some(class.into()),
            Ty::Callable(defs) => self.referenced_overload(expr, &self.types.candidates(defs)),
            _ => None,
        };
        let Some(target) = target else { return };
        let known = edges.implicit_calls.len();
        let is_variable = self.variable_among(found).is_some();
        let written = self.written_name(expr).filter(|_| !is_variable);
        self.add_implicit(expr, place, target, written, edges);
        // A reference to a function is short for a lambda that calls it.
        if self.program[target.def].kind != Kind::Class
            && let Some(added) = edges.implicit_calls.get_mut(known)
            && added.origin.timing == Timing::Direct
        {
            added.origin.timing = Timing::Lambda;
        }
    }

    /// Of several overloads, the one that fits the type which the reference is given.
    fn referenced_overload(&mut self, expr: ExprRef, overloads: &[Candidate]) -> Option<Candidate> {
        let first = overloads[0];
        let is_override = |other: &Candidate| self.same_parameters(first, *other);
        if overloads[1..].iter().all(is_override) {
            return Some(first);
        }
        let context = *self.program[expr.file].facts.targets.get(&expr.id)?;
        let expected = self.expected_type(expr.file, context)?;
        let signature = self.signature_of(expected)?;
        let given: Vec<Argument> =
            signature[..signature.len() - 1].iter().copied().map(Argument::plain).collect();
        self.overload_for(overloads, |this, overload| {
            // In `Text::trim` the first value is the receiver.
            let is_unbound = matches!(overload.receiver, Ty::Class(..))
                && !this.has_flag(overload.def, Flags::STATIC)
                && !this.rules.is_csharp();
            given.get(usize::from(is_unbound)..)
        })
    }

    pub(super) fn written_name(&self, expr: ExprRef) -> Option<&'a str> {
        match self.program[expr].form {
            Form::Name(name) | Form::Member { name, .. } => {
                Some(self.program.unit(expr.file).word(name).text)
            }
            _ => None,
        }
    }
}
