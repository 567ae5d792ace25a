//! What a bare name means where it is written.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::extract::facts::{Def, DefId, Flags, Kind, ScopeId};
use crate::lang::{Linkage, Rules};
use crate::resolve::conditions::Context;
use crate::resolve::db::{DefRef, FileId, NamespaceId, Program, ScopeRef, Table, Word};
use crate::resolve::lang::{angular, components, cpp, csharp, fortran, rust};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{
    AT_END, Candidate, Candidates, Defs, Found, NameUse, Ty, UseSite, Viewer,
};

/// How many earlier bindings of a variable are searched for the one in force.
const MAX_REBINDINGS: usize = 64;
/// How many classes and namespaces around a method's owner are searched.
const MAX_NESTING: usize = 32;

impl Resolver<'_> {
    /// Searches the scopes from `start` outward, and then beyond the file.
    pub fn lookup(&mut self, start: ScopeRef, at: u32, word: Word, used_as: NameUse) -> Found {
        let used = self.program.context(start, at);
        self.lookup_in(used, start, at, word, used_as, 0)
    }

    /// `depth` counts the includes that the search has left, from a pasted file to its includer.
    pub fn lookup_in(
        &mut self,
        used: Context,
        start: ScopeRef,
        at: u32,
        word: Word,
        used_as: NameUse,
        depth: usize,
    ) -> Found {
        let unit = &self.program[start.file];
        if unit.rules.is_rust()
            && let Some(module) = rust::module_keyword(self.program, start, word)
        {
            return Found::Value(module);
        }
        let mut site = UseSite { at, is_deferred: false };
        let mut misused = None;
        for scope in unit.facts.outward(start.id) {
            let is_pasted = scope == ScopeId::FILE && !unit.facts.preprocessed.pasted_as.is_empty();
            let outer = is_pasted.then(|| self.in_includer(used, word, used_as, depth)).flatten();
            if let Some(found) =
                outer.or_else(|| self.in_scope(start.with(scope), site, word, used_as))
            {
                if unit.rules.is_preprocessed() {
                    return self.with_twins_sorted(used, found);
                }
                if !self.is_misused(found, used_as, unit.rules) {
                    return found;
                }
                misused = misused.or(Some(found));
            }
            let holder = unit.facts[scope].def.map(|def| unit.facts[def].kind);
            // A Rust module sees none of the names around it.
            if unit.rules.is_rust() && holder == Some(Kind::Module) {
                break;
            }
            site.is_deferred |= holder.is_some_and(Kind::is_callable);
        }
        self.beyond_file(start.file, word, used_as).some().or(misused).unwrap_or(Found::Nothing)
    }

    fn in_scope(
        &mut self,
        scope: ScopeRef,
        site: UseSite,
        word: Word,
        used_as: NameUse,
    ) -> Option<Found> {
        let unit = &self.program[scope.file];
        let Some(holder) = unit.facts[scope.id].def.map(|def| scope.with(def)) else {
            return self.in_block(scope, site, word, used_as);
        };
        let mut found = if self.program[holder].kind.is_class_like() {
            self.in_class(holder, scope, site, word, used_as)
        } else {
            self.in_block(scope, site, word, used_as)
        };
        if unit.rules.is_fortran() {
            found = found.or_else(|| fortran::in_separate_interface(self, holder, word, used_as));
        }
        if self.has_flag(holder, Flags::COMPONENT) {
            found = found.or_else(|| match self.program[holder].kind {
                Kind::Function => components::in_template(self, holder, word, used_as),
                Kind::Lambda => angular::in_template(self, scope, site.at, word, used_as),
                _ => None,
            });
        }
        found.or_else(|| self.in_owner(holder, word, used_as))
    }

    fn in_class(
        &mut self,
        class: DefRef,
        scope: ScopeRef,
        UseSite { at, is_deferred }: UseSite,
        word: Word,
        used_as: NameUse,
    ) -> Option<Found> {
        let program = self.program;
        let rules = program[scope.file].rules;
        let mut defs = self.visible(scope, UseSite { at, is_deferred: false }, word, used_as);
        defs.retain(|&mut def| {
            let Def { kind, flags, visible, .. } = program[def];
            let is_earlier = !flags.contains(Flags::MEMBER) && visible.start <= at;
            matches!(kind, Kind::TypeParameter | Kind::Parameter)
                || (rules.types_are_values && !is_deferred && is_earlier)
        });
        let own = self.resolve_defs(&defs, used_as).some();
        // The bases of a class are not among its members.
        if used_as == NameUse::Type
            && at < program[class].visible.start
            && (rules.virtual_methods || rules.is_c_or_cpp())
        {
            return own;
        }
        // In a body that runs later, a member comes before the class's parameter of that name.
        let yields =
            is_deferred && defs.first().is_some_and(|&def| program[def].kind == Kind::Parameter);
        let member = || {
            let receiver = rules.implicit_receiver.then(|| self.self_type(class))?;
            self.own_member(receiver, word, used_as, scope.file)
        };
        let found = own.filter(|_| !yields).or_else(member).or(own);
        let has_parts = rules.is_csharp() && program[class].flags.contains(Flags::PARTIAL);
        if found.is_none() && has_parts && used_as != NameUse::Type {
            return csharp::primary_parameter(self, class, word);
        }
        found
    }

    /// Whether a name's use shows that it does not mean what was found.
    fn is_misused(&mut self, found: Found, used_as: NameUse, rules: &Rules) -> bool {
        let Found::Defs(defs) = found else {
            // A getter that is only implied gives way to one that is written.
            return rules.names_by_use && matches!(found, Found::Value(Ty::Signature(_)));
        };
        let Def { kind, flags, .. } = self.program[self.types.first(defs).def];
        let is_property = flags.contains(Flags::PROPERTY);
        match used_as {
            _ if !rules.names_by_use => false,
            NameUse::Value => kind.is_callable() && !is_property,
            NameUse::Callable if kind.is_variable() || is_property => {
                let ty = self.value_of(found);
                rules.separate_functions || (ty.is_known() && self.signature_of(ty).is_none())
            }
            _ => false,
        }
    }

    /// A method that is written outside its class sees the members all the same.
    fn in_owner(&mut self, function: DefRef, word: Word, used_as: NameUse) -> Option<Found> {
        let Def { owner, kind, flags, .. } = self.program[function];
        if used_as != NameUse::Type
            && let Some(receiver) = self.lambda_receiver(function)
        {
            return self.own_member(receiver, word, used_as, function.file);
        }
        let is_apart = kind != Kind::Extension && !flags.contains(Flags::STATIC | Flags::EXTENSION);
        if !self.program[function.file].rules.implicit_receiver || !is_apart {
            return None;
        }
        let mut owner = self.type_of(function.with(owner?));
        for _ in 0..MAX_NESTING {
            if let Some(found) = self.own_member(owner, word, used_as, function.file) {
                return Some(found);
            }
            owner = self.around_owner(owner)?;
        }
        None
    }

    /// The class or namespace in which `owner` is declared.
    fn around_owner(&mut self, owner: Ty) -> Option<Ty> {
        if let Ty::Namespace(namespace) = owner {
            return namespace.parent().map(Ty::Namespace);
        }
        let program = self.program;
        let inner = owner.class_def()?;
        let outer = program.holder(inner)?;
        if let Some(apart) = program[inner].owner {
            return Some(self.type_of(inner.with(apart)));
        }
        match program[outer.file].namespaces.get(&program[inner].scope) {
            Some(&namespace) => Some(Ty::Namespace(namespace)),
            None => program[outer].kind.is_class_like().then(|| self.own_instance(outer)),
        }
    }

    fn own_member(
        &mut self,
        receiver: Ty,
        word: Word,
        used_as: NameUse,
        from: FileId,
    ) -> Option<Found> {
        if receiver.nominal().is_none() && !matches!(receiver, Ty::Namespace(_) | Ty::External(_)) {
            return None;
        }
        self.member(receiver, word, used_as, from).defined()
    }

    pub fn in_block(
        &mut self,
        scope: ScopeRef,
        site: UseSite,
        word: Word,
        used_as: NameUse,
    ) -> Option<Found> {
        let program = self.program;
        let unit = &program[scope.file];
        let mut namespace = unit.namespaces.get(&scope.id).copied();
        let mut defs = self.visible(scope, site, word, used_as);
        // An implicit parameter exists only where the lambda is given an argument.
        if let [only] = defs[..]
            && program[only].flags.contains(Flags::IMPLICIT)
            && let Some(lambda) = program.holder(only)
            && self.expected_signature(lambda).is_some_and(|parts| parts.len() == 1)
        {
            defs.clear();
        }
        // The namespace has this file's definitions too, along with their namesakes in other files.
        let is_shared = namespace.is_some();
        defs.retain(|&mut def| !is_shared || program[def].kind == Kind::Import);
        if unit.rules.is_fortran() {
            program.sort_twins(program.context(scope, site.at), &mut defs, |&def| def);
        }
        if let Some(found) = self.resolve_defs(&defs, used_as).some() {
            return Some(found);
        }
        if unit.rules.is_fortran()
            && let Some(found) = self.in_parts(scope, word, used_as, Viewer::Own)
        {
            return Some(found);
        }
        // The root namespace waits until the imports inside a package clause have had their turn.
        while let Some(current) = namespace {
            if let Some(found) = self.in_namespace(current, word, used_as, scope.file).some() {
                return Some(found);
            }
            let has_name = |parent: &NamespaceId| parent.parent().is_some();
            namespace = current.parent().filter(has_name).filter(|_| unit.rules.nested_namespaces);
        }
        match self.in_wildcards(scope, word, used_as, Viewer::Own) {
            None if unit.rules.is_c_or_cpp() => cpp::in_directives(self, scope, word, used_as),
            found => found,
        }
    }

    /// The definitions of a name in a scope, in the order of the text.
    fn bindings(&self, scope: ScopeRef, word: Word) -> Cow<'_, [DefId]> {
        let program = self.program;
        let unit = &program[scope.file];
        let mut bindings = Cow::from(program.named(scope, word.key));
        if unit.rules.linkage == Linkage::Folder && scope.id == ScopeId::FILE {
            for import in program.defs(Table::PackageImports(unit.key, word.key)) {
                bindings.to_mut().push(import.id);
            }
            // No table has a library's imports, whose names are taken from their paths.
            if program.is_installed(scope.file) {
                let is_named = |&id: &DefId| program.word_of(scope.with(id)).key == word.key;
                bindings.to_mut().extend(unit.package_imports().filter(is_named));
            }
        }
        bindings
    }

    /// The definitions of `word` in one scope that a use at `at` can mean, the likeliest first.
    pub fn visible(
        &self,
        scope: ScopeRef,
        UseSite { at, is_deferred }: UseSite,
        word: Word,
        used_as: NameUse,
    ) -> Defs {
        let unit = &self.program[scope.file];
        let all = &*self.bindings(scope, word);
        if all.is_empty() {
            return Defs::new();
        }
        let fits = |id: &&DefId| {
            let def = &unit.facts[**id];
            let is_hidden_here = def.flags.contains(Flags::OUTWARD) && at != AT_END;
            let is_not_callable = used_as == NameUse::Callable
                && unit.rules.separate_functions
                && def.kind.is_variable();
            self.suits(scope.with(**id), used_as) && !is_hidden_here && !is_not_callable
        };
        let is_current = |id: &&DefId| {
            let visible = unit.facts[**id].visible;
            visible.start <= at && at < visible.end
        };
        let is_hoisted = |id: &&DefId| {
            let def = &unit.facts[**id];
            let is_bounded = def.visible.end != u32::MAX;
            !is_bounded && (is_deferred || def.flags.contains(Flags::HOISTED))
        };
        // Patterns and assignments can rebind one name any number of times.
        let near = all.partition_point(|&id| unit.facts[id].visible.start <= at);
        let is_rebound_often = all.len() > MAX_REBINDINGS && unit.facts[all[0]].kind.is_variable();
        let all = if is_rebound_often {
            &all[near.saturating_sub(MAX_REBINDINGS)..near.max(1)]
        } else {
            all
        };
        let mut current: Defs =
            all.iter().filter(fits).filter(is_current).map(|&id| scope.with(id)).collect();
        let is_rebinding = |def: &DefRef| self.program[*def].kind.is_variable();
        if unit.rules.types_are_values || current.last().is_some_and(is_rebinding) {
            current.reverse();
        }
        let later = all.iter().filter(fits).filter(|id| !is_current(id) && is_hoisted(id));
        current.extend(later.map(|&id| scope.with(id)));
        current
    }

    /// Whether a definition is of a kind that the position can use.
    pub fn suits(&self, def: DefRef, used_as: NameUse) -> bool {
        let rules = self.program[def.file].rules;
        let Def { kind, flags, .. } = self.program[def];
        if kind == Kind::Import {
            return true;
        }
        // Fortran's `external f` says that `f` is no variable.
        let is_procedure = kind == Kind::Variable && flags.contains(Flags::EXTERNAL_PROCEDURE);
        if is_procedure || (rules.is_rust() && rust::keeps_apart(kind, used_as)) {
            return false;
        }
        match used_as {
            NameUse::Macro => kind == Kind::Macro,
            NameUse::Type if rules.types_are_values => {
                !flags.contains(Flags::NARROWING) && kind != Kind::Parameter
            }
            NameUse::Type => !kind.is_variable() && !kind.is_callable(),
            NameUse::Callable | NameUse::Value => true,
        }
    }

    /// Follows imports, and keeps what the first definition stands for, with its overloads.
    pub fn resolve_defs(&mut self, defs: &[DefRef], used_as: NameUse) -> Found {
        if used_as == NameUse::Callable
            && let Some(overloads) = self.imported_overloads(defs)
        {
            return overloads;
        }
        let mut external = Found::Nothing;
        for (position, &def) in defs.iter().enumerate() {
            if self.has_flag(def, Flags::TYPE_GUARD) && !self.guards_project_class(def) {
                continue;
            }
            if self.program[def].kind != Kind::Import {
                let candidates: Candidates =
                    defs[position..].iter().map(|&def| def.into()).collect();
                return self.best_suited(&candidates, used_as);
            }
            let found = self.follow(def, used_as);
            match found.defined() {
                Some(found) => return found,
                None => external = external.some().unwrap_or(found),
            }
        }
        external
    }

    /// Several imports of one name may each bring overloads of it.
    fn imported_overloads(&mut self, defs: &[DefRef]) -> Option<Found> {
        let is_import = |&def: &DefRef| self.program[def].kind == Kind::Import;
        if defs.len() < 2 || !self.rules.overloads || !defs.iter().all(is_import) {
            return None;
        }
        let mut overloads = Vec::new();
        for &def in defs {
            if let Found::Defs(found) = self.follow(def, NameUse::Callable) {
                overloads.extend_from_slice(&self.types.candidates(found));
            }
        }
        (!overloads.is_empty()).then(|| self.best_suited(&overloads, NameUse::Callable))
    }

    /// A call narrows its argument only if it tests for one of the project's types.
    fn guards_project_class(&mut self, guard: DefRef) -> bool {
        let ty = self.declared(guard);
        self.types.alternatives(ty).into_iter().any(|ty| self.is_project_class(ty))
    }

    /// Of namesakes of different kinds, keeps those of the kind that suits the position best.
    pub fn best_suited(&mut self, candidates: &[Candidate], used_as: NameUse) -> Found {
        if candidates.len() < 2 {
            return self.types.found(candidates);
        }
        let program = self.program;
        let rank = |candidate: &Candidate| unsuitability(program, candidate, used_as);
        let Some(best) = candidates.iter().min_by_key(|candidate| rank(candidate)) else {
            return Found::Nothing;
        };
        let is_alike = |other: &&Candidate| {
            let a = program[best.def].kind;
            let b = program[other.def].kind;
            // Whether a macro hides a function depends on the branches that they and the call are in.
            let is_twin = a == Kind::Macro && self.rules.is_c_or_cpp();
            (is_twin || rank(other) == rank(best))
                && a.is_callable() == b.is_callable()
                && a.is_variable() == b.is_variable()
        };
        let mut kept: SmallVec<[Candidate; 4]> =
            candidates.iter().filter(is_alike).copied().collect();
        if self.rules.is_preprocessed() {
            program.sort_twins(
                program.context(self.file.at(ScopeId::FILE), AT_END),
                &mut kept,
                |it| it.def,
            );
        }
        if self.rules.overloads && program[best.def].kind.is_class_like() {
            kept.sort_by_key(|candidate| program.arity(candidate.def) > 0);
        }
        self.types.found(&kept)
    }
}

/// Of namesakes, those with the least of this are meant.
fn unsuitability(program: &Program, candidate: &Candidate, used_as: NameUse) -> u8 {
    let Def { kind, flags, .. } = program[candidate.def];
    let rules = program[candidate.def.file].rules;
    let is_member = candidate.layer.is_known();
    match (used_as, kind) {
        (_, Kind::Import) => 9,
        _ if rules.types_are_values => u8::from(flags.contains(Flags::MEMBER)),
        (NameUse::Type, Kind::Alias | Kind::Module | Kind::Namespace) => 1,
        (NameUse::Type, _) | (NameUse::Callable, Kind::Macro) => 0,
        (_, Kind::Interface | Kind::Alias | Kind::Module | Kind::Namespace) => 4,
        (NameUse::Value, _) if flags.contains(Flags::PROPERTY) => 2,
        (NameUse::Callable, _) if flags.contains(Flags::PROPERTY) => 3,
        (NameUse::Callable, _) if is_member && kind.is_variable() => 3,
        (NameUse::Value, _) if is_member && kind.is_callable() => 3,
        // `stat()` hides `struct stat`.
        _ if rules.is_c_or_cpp() && kind.is_class_like() => 3,
        _ => 2,
    }
}
