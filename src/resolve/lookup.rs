//! What a bare name means where it is written.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::attach::Owner;
use super::db::{DefRef, FileId, ScopeRef, SpaceId, Table, Word};
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want};
use crate::extract::facts::{Def, DefId, Flags, Kind, ScopeId};
use crate::lang::modules::Located;
use crate::lang::{Linkage, Rules};
use crate::source::path;

pub type Defs = SmallVec<[DefRef; 2]>;

/// The position of a use that sees all of a scope, as one in another file does.
pub const AT_END: u32 = u32::MAX - 1;

impl Resolver<'_> {
    pub fn lookup(&mut self, start: ScopeRef, at: u32, word: Word, want: Want) -> Found {
        let unit = &self.program[start.file];
        if let Some(module) = self.module_keyword(start, word) {
            return Found::Value(module);
        }
        // A function's body runs later, so it sees what its surroundings define after it.
        let (mut is_deferred, mut misused) = (false, None);
        for id in unit.facts.outward(start.id) {
            let scope = start.with(id);
            let holder = unit.facts[id].def.map(|def| start.with(def));
            let kind = holder.map(|def| self.program[def].kind);
            let found = match holder.filter(|_| kind.is_some_and(Kind::is_class_like)) {
                Some(class) => self.in_class(class, scope, (at, is_deferred), word, want),
                None => self.in_block(scope, (at, is_deferred), word, want),
            };
            let found = found.or_else(|| self.in_interface(holder?, word, want));
            if let Some(found) = found.or_else(|| self.in_owner(holder?, word, want)) {
                if !self.is_misused(found, want, unit.rules) {
                    return found;
                }
                misused = misused.or(Some(found));
            }
            if kind == Some(Kind::Module) && unit.rules.module_tree {
                break;
            }
            is_deferred |= kind.is_some_and(Kind::is_callable);
        }
        self.beyond_file(start.file, word, want).some().or(misused).unwrap_or(Found::Nothing)
    }

    fn in_class(
        &mut self,
        class: DefRef,
        scope: ScopeRef,
        (at, is_deferred): (u32, bool),
        word: Word,
        want: Want,
    ) -> Option<Found> {
        let (program, rules) = (self.program, self.program[scope.file].rules);
        let mut defs = self.visible(scope, (at, false), word, want);
        defs.retain(|&mut def| {
            let Def { kind, flags, visible, .. } = program[def];
            let is_earlier = !flags.contains(Flags::MEMBER) && visible.start <= at;
            matches!(kind, Kind::TypeParameter | Kind::Parameter)
                || (rules.types_are_values && !is_deferred && is_earlier)
        });
        let own = self.settle(&defs, want).some();
        // The bases of a class are not among its members.
        if want == Want::Type
            && at < program[class].visible.start
            && (rules.virtual_methods || rules.textual_imports)
        {
            return own;
        }
        // In a body that runs later, a member comes before the class's parameter of that name.
        let yields =
            is_deferred && defs.first().is_some_and(|&def| program[def].kind == Kind::Parameter);
        let member = || {
            let receiver = rules.implicit_receiver.then(|| self.self_type(class))?;
            self.own_member(receiver, word, want, scope.file)
        };
        own.filter(|_| !yields).or_else(member).or(own)
    }

    /// Whether a name's use shows that it does not mean what was found.
    fn is_misused(&mut self, found: Found, want: Want, rules: &Rules) -> bool {
        let Found::Defs(defs) = found else {
            // A getter that is only implied gives way to one that is written.
            return rules.names_by_use && matches!(found, Found::Value(Ty::Signature(_)));
        };
        let kind = self.program[self.types.first(defs).def].kind;
        match want {
            _ if !rules.names_by_use => false,
            Want::Value => kind.is_callable(),
            Want::Callable if kind.is_variable() => {
                let ty = self.value_of(found);
                rules.separate_functions || (ty.is_known() && self.signature_of(ty).is_none())
            }
            _ => false,
        }
    }

    /// A method that is written outside its class sees the members all the same.
    fn in_owner(&mut self, function: DefRef, word: Word, want: Want) -> Option<Found> {
        let Def { owner, kind, flags, .. } = self.program[function];
        if want != Want::Type
            && let Some(receiver) = self.lambda_receiver(function)
        {
            return self.own_member(receiver, word, want, function.file);
        }
        let is_apart = kind != Kind::Extension && !flags.contains(Flags::STATIC | Flags::EXTENSION);
        if !self.program[function.file].rules.implicit_receiver || !is_apart {
            return None;
        }
        let mut owner = self.type_of(function.with(owner?));
        for _ in 0..MAX_NESTING {
            if let Some(found) = self.own_member(owner, word, want, function.file) {
                return Some(found);
            }
            if let Ty::Space(space) = owner {
                owner = Ty::Space(space.parent()?);
                continue;
            }
            let inner = owner.nominal()?.0;
            let outer = self.program.holder(inner)?;
            owner = match self.program[outer.file].spaces.get(&self.program[inner].scope) {
                _ if let Some(apart) = self.program[inner].owner => self.type_of(inner.with(apart)),
                Some(&space) => Ty::Space(space),
                None if self.program[outer].kind.is_class_like() => self.own_instance(outer),
                None => return None,
            };
        }
        None
    }

    fn own_member(&mut self, receiver: Ty, word: Word, want: Want, from: FileId) -> Option<Found> {
        let is_searchable =
            receiver.nominal().is_some() || matches!(receiver, Ty::Space(_) | Ty::External(_));
        is_searchable.then(|| self.member(receiver, word, want, from))?.defined()
    }

    fn in_block(
        &mut self,
        scope: ScopeRef,
        at: (u32, bool),
        word: Word,
        want: Want,
    ) -> Option<Found> {
        let (program, unit) = (self.program, &self.program[scope.file]);
        let mut space = unit.spaces.get(&scope.id).copied();
        let mut defs = self.visible(scope, at, word, want);
        // An implicit parameter exists only where the lambda is given an argument.
        if let [only] = defs[..]
            && program[only].flags.contains(Flags::OPTIONAL | Flags::HIDDEN)
            && let Some(lambda) = program.holder(only)
            && self.expected_signature(lambda).is_some_and(|parts| parts.len() == 1)
        {
            defs.clear();
        }
        // The space has this file's definitions too, along with their namesakes in other files.
        let is_shared = space.is_some();
        defs.retain(|&mut def| !is_shared || program[def].kind == Kind::Import);
        if let Some(found) = self.settle(&defs, want).some() {
            return Some(found);
        }
        // The root space waits until the imports inside a package clause have had their turn.
        while let Some(current) = space {
            if let Some(found) = self.in_space(current, word, want, scope.file).some() {
                return Some(found);
            }
            let has_name = |parent: &SpaceId| parent.parent().is_some();
            space = current.parent().filter(has_name).filter(|_| unit.rules.nested_namespaces);
        }
        self.in_wildcards(scope, word, want, false)
            .or_else(|| self.in_directives(scope, word, want))
    }

    /// Looks in what the headers of a C++ file import wholesale into one of its namespaces.
    fn in_directives(&mut self, scope: ScopeRef, word: Word, want: Want) -> Option<Found> {
        let program = self.program;
        let unit = &program[scope.file];
        let space = *unit.spaces.get(&scope.id).filter(|_| unit.rules.textual_imports)?;
        let table = Table::Directives(space);
        let headers = program.files(table);
        let included = (!headers.is_empty()).then(|| self.includes(scope.file))?;
        let pasted = headers.iter().filter(|header| included.contains(header));
        pasted.flat_map(|&header| program.defs_in(table, header)).find_map(|block| {
            let scope = block.with(program[block].body.unwrap_or(ScopeId::FILE));
            self.in_wildcards(scope, word, want, false)
        })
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
        }
        bindings
    }

    /// The definitions of `word` in one scope that a use at `at` can mean, the likeliest first.
    pub fn visible(
        &self,
        scope: ScopeRef,
        (at, is_deferred): (u32, bool),
        word: Word,
        want: Want,
    ) -> Defs {
        let unit = &self.program[scope.file];
        let all = &*self.bindings(scope, word);
        if all.is_empty() {
            return Defs::new();
        }
        let fits = |id: &&DefId| {
            let def = &unit.facts[**id];
            let is_hidden_here = def.flags.contains(Flags::OUTWARD) && at != AT_END;
            let is_not_callable =
                want == Want::Callable && unit.rules.separate_functions && def.kind.is_variable();
            self.suits(scope.with(**id), want) && !is_hidden_here && !is_not_callable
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
        let all = match all.len() > MAX_REBINDINGS && unit.facts[all[0]].kind.is_variable() {
            true => &all[near.saturating_sub(MAX_REBINDINGS)..near.max(1)],
            false => all,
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
    pub fn suits(&self, def: DefRef, want: Want) -> bool {
        let (rules, Def { kind, flags, .. }) = (self.program[def.file].rules, &self.program[def]);
        let is_type_only = matches!(kind, Kind::Interface | Kind::Alias | Kind::TypeParameter);
        match want {
            _ if *kind == Kind::Import => true,
            // `external f` says that `f` is no variable.
            _ if rules.calls_index && *kind == Kind::Variable && flags.contains(Flags::EXTERN) => {
                false
            }
            Want::Macro => *kind == Kind::Macro,
            _ if *kind == Kind::Macro && rules.separate_macros => false,
            Want::Type if rules.types_are_values => {
                !flags.contains(Flags::NARROWING) && *kind != Kind::Parameter
            }
            Want::Type => !kind.is_variable() && !kind.is_callable(),
            Want::Callable | Want::Value if kind.is_module_like() => !rules.module_tree,
            Want::Callable | Want::Value => {
                !(is_type_only && rules.module_tree && want == Want::Callable)
            }
        }
    }

    /// Follows imports, and keeps what the first definition stands for, with its overloads.
    pub fn settle(&mut self, defs: &[DefRef], want: Want) -> Found {
        let program = self.program;
        let mut external = Found::Nothing;
        if defs.len() > 1
            && want == Want::Callable
            && self.rules.overloads
            && defs.iter().all(|&def| program[def].kind == Kind::Import)
        {
            let mut overloads = Vec::new();
            for &def in defs {
                if let Found::Defs(found) = self.follow(def, want) {
                    overloads.extend_from_slice(&self.types.candidates(found));
                }
            }
            if !overloads.is_empty() {
                return self.narrow(&overloads, want);
            }
        }
        for (position, &def) in defs.iter().enumerate() {
            // A call narrows its argument only if it tests for one of the project's types.
            if program[def].flags.contains(Flags::NARROWING | Flags::OPTIONAL) {
                let ty = self.declared(def);
                let is_own =
                    |ty: &Ty| ty.nominal().is_some_and(|(d, _)| !program.is_prelude(d.file));
                if !self.types.alternatives(ty).iter().any(is_own) {
                    continue;
                }
            }
            if program[def].kind != Kind::Import {
                let candidates: SmallVec<[Candidate; 2]> =
                    defs[position..].iter().map(|&d| d.into()).collect();
                return self.narrow(&candidates, want);
            }
            let found = self.follow(def, want);
            match found.defined() {
                Some(found) => return found,
                None => external = external.some().unwrap_or(found),
            }
        }
        external
    }

    /// Of namesakes of different kinds, keeps those of the kind that suits the position best.
    pub fn narrow(&mut self, candidates: &[Candidate], want: Want) -> Found {
        if candidates.len() < 2 {
            return self.types.found(candidates);
        }
        let program = self.program;
        let rank = |candidate: &Candidate| {
            let Def { kind, flags, .. } = program[candidate.def];
            let shares_names = program[candidate.def.file].rules.types_are_values;
            match (want, kind) {
                (_, Kind::Import) => 9,
                _ if shares_names => u8::from(flags.contains(Flags::MEMBER)),
                (Want::Type, Kind::Alias | Kind::Module | Kind::Namespace) => 1,
                (Want::Type, _) => 0,
                (Want::Callable, Kind::Macro) => 0,
                (_, Kind::Interface | Kind::Alias | Kind::Module | Kind::Namespace) => 4,
                (Want::Value, _) if flags.contains(Flags::PROPERTY) => 2,
                (Want::Callable, _) if flags.contains(Flags::PROPERTY) => 3,
                (Want::Callable, _) if kind.is_variable() && candidate.layer.is_known() => 3,
                (Want::Value, _) if kind.is_callable() && candidate.layer.is_known() => 3,
                // `stat()` hides `struct stat`.
                _ if kind.is_class_like() && program[candidate.def.file].rules.textual_imports => 3,
                _ => 2,
            }
        };
        let Some(best) = candidates.iter().min_by_key(|candidate| rank(candidate)) else {
            return Found::Nothing;
        };
        let is_alike = |other: &&Candidate| {
            let (a, b) = (program[best.def].kind, program[other.def].kind);
            rank(other) == rank(best)
                && a.is_callable() == b.is_callable()
                && a.is_variable() == b.is_variable()
        };
        let mut kept: SmallVec<[Candidate; 4]> =
            candidates.iter().filter(is_alike).copied().collect();
        if self.rules.overloads && program[best.def].kind.is_class_like() {
            kept.sort_by_key(|candidate| program.arity(candidate.def) > 0);
        }
        self.types.found(&kept)
    }

    /// The members of a space that `from` can see, the nearest first, or else a space within it.
    pub fn in_space(&mut self, space: SpaceId, word: Word, want: Want, from: FileId) -> Found {
        let program = self.program;
        let members = program.defs(Table::SpaceMembers(space, word.key));
        let members = members.chain(program.attached(Owner::Space(space), word.key));
        let mut defs: Defs = members.filter(|&def| self.suits(def, want)).collect();
        if !defs.is_empty() {
            let included = self.includes(from);
            let is_near = |file| file == from || included.contains(&file);
            defs.retain(|&mut def| is_near(def.file) || !self.is_file_private(def));
            // A project's stand-in for a function of the C library counts only where it is declared.
            let rules = program[from].rules;
            if rules.textual_imports
                && rules.builtins.contains(word.text)
                && !defs.iter().any(|def| is_near(def.file))
            {
                defs.clear();
            }
            let here = program[from].path;
            defs.sort_by_cached_key(|def| {
                let there = program[def.file].path;
                let is_stray_test = path::is_test(there) && !path::is_test(here);
                (
                    def.file != from,
                    !is_near(def.file),
                    is_stray_test,
                    program.platform_rank(from, *def),
                    Reverse(path::closeness(here, there)),
                )
            });
            // A twin for another platform is no candidate, even if it is of a likelier kind.
            let best = defs.first().map(|&def| program.platform_rank(from, def));
            defs.retain(|&mut def| Some(program.platform_rank(from, def)) == best);
        }
        self.settle(&defs, want).some().unwrap_or_else(|| match want {
            Want::Type | Want::Value => self.inner_space(space, word),
            _ => Found::Nothing,
        })
    }

    /// A namespace within another. Java knows the functions of Kotlin's `a.kt` as those of `AKt`.
    fn inner_space(&self, space: SpaceId, word: Word) -> Found {
        let program = self.program;
        if program.has(Table::Namespace(space.child_key(word))) {
            return Found::Value(Ty::Space(space.child(word)));
        }
        let suffix = self.rules.file_class_suffix.as_ref();
        let is_file_class = suffix.and_then(|it| word.text.strip_suffix(it)).is_some_and(|stem| {
            let files = program.files(Table::SpaceFiles(space));
            files.iter().any(|&file| path::stem(program.path(file)).eq_ignore_ascii_case(stem))
        });
        if is_file_class { Found::Value(Ty::Space(space)) } else { Found::Nothing }
    }

    fn is_file_private(&self, def: DefRef) -> bool {
        let holder = self.program.holder(def).map(|holder| self.program[holder].flags);
        let lent = holder.filter(|flags| flags.contains(Flags::TRANSPARENT));
        (self.program[def].flags | lent.unwrap_or_default()).contains(Flags::PRIVATE)
    }

    /// The files whose text `file` pastes in, directly or not.
    pub fn includes(&mut self, file: FileId) -> Rc<FxHashSet<FileId>> {
        let program = self.program;
        let closure = || {
            let mut seen = FxHashSet::default();
            let mut pending = Vec::from_iter(program[file].rules.textual_imports.then_some(file));
            while let Some(next) = pending.pop() {
                for located in &program[next].located {
                    if let Some(Located::File(index)) = located
                        && seen.insert(FileId(*index as u32))
                    {
                        pending.push(FileId(*index as u32));
                    }
                }
            }
            Rc::new(seen)
        };
        self.memo.includes.entry(file).or_insert_with(closure).clone()
    }

    fn beyond_file(&mut self, file: FileId, word: Word, want: Want) -> Found {
        let (program, unit) = (self.program, &self.program[file]);
        if unit.rules.module_tree
            && want == Want::Type
            && let Some(root) = program.extern_crate(file, word.text)
        {
            return Found::Value(Ty::Module(root.at(DefId::FILE)));
        }
        let root = (want == Want::Macro).then(|| SpaceId::root(unit.family));
        let global = root.and_then(|root| self.in_space(root, word, want, file).some());
        let global = global.or_else(|| self.in_global_imports(file, word, want));
        global.unwrap_or_else(|| self.in_prelude(word, want))
    }

    /// Each project of a solution has its own global imports, so only the nearest count.
    fn in_global_imports(&mut self, file: FileId, word: Word, want: Want) -> Option<Found> {
        let (program, unit) = (self.program, &self.program[file]);
        let importers = program.files(Table::GlobalImports(unit.family));
        let importers = importers.iter();
        let closeness = |other: &FileId| path::closeness(unit.path, program.path(*other));
        let best = importers.clone().map(closeness).max();
        let mut nearest =
            importers.filter(|&other| *other != file && Some(closeness(other)) == best);
        nearest.find_map(|other| self.in_block(other.at(ScopeId::FILE), (AT_END, true), word, want))
    }

    pub fn in_prelude(&mut self, word: Word, want: Want) -> Found {
        let mut defs = Defs::new();
        for prelude in self.program.preludes(self.family) {
            defs.extend(self.visible(prelude.at(ScopeId::FILE), (AT_END, true), word, want));
        }
        self.settle(&defs, want)
    }
}

/// How many earlier bindings of a variable are searched for the one in force.
const MAX_REBINDINGS: usize = 64;
/// How many classes and namespaces around a method's owner are searched.
const MAX_NESTING: usize = 32;
