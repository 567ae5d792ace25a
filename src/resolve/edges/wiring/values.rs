//! What an expression is, seen through local variables, imports and `await`.

use super::Wirer;
use crate::extract::facts::{
    Def, DefId, ExprId, Flags, Form, ImportId, Kind, List, ScopeId, Shape, SymbolIndex,
};
use crate::lang::modules::Located;
use crate::lang::{Effects, Family};
use crate::resolve::db::{DefRef, FileId};
use crate::resolve::lang::javascript::DEFAULT_EXPORT;
use crate::resolve::ty::{Found, NameUse, Ty};
use crate::resolve::wiring::{Member, Parameter, ValueRef};

/// A longer chain of variables, each given the one before, is not followed.
const MAX_DEPTH: u32 = 500;

/// The steps of Python's `with`, which nearly always give the object itself.
const ENTERING: [&str; 2] = ["__enter__", "__aenter__"];

impl Wirer<'_, '_> {
    /// There is none for a string or a number, or for what is only a library's.
    pub(super) fn value(&mut self, expr: ExprId) -> Option<ValueRef> {
        if let Some(known) = self.exprs[expr.0 as usize] {
            return known;
        }
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.exprs[expr.0 as usize] = Some(None);
        self.depth += 1;
        let value = self.find_value(expr);
        self.depth -= 1;
        self.exprs[expr.0 as usize] = Some(value);
        value
    }

    fn find_value(&mut self, expr: ExprId) -> Option<ValueRef> {
        match (self.facts.values.shape(expr), self.facts[expr].form) {
            (Some(Shape::Text(_) | Shape::Format { .. } | Shape::Entry { .. }), _) => None,
            (_, Form::Def(def)) if self.facts[def].kind == Kind::Object => self.object(expr, def),
            (Some(Shape::Items(items)), _) | (_, Form::Tuple(items)) => self.list(expr, items),
            (Some(Shape::Joined(parts)), _) | (None, Form::Either(parts)) => {
                self.union(expr, parts)
            }
            (Some(Shape::Same(inner) | Shape::Slice { list: inner, .. }), _)
            | (_, Form::Keyword { value: inner, .. } | Form::Payload { value: inner, .. })
            | (_, Form::Generic { base: inner, .. } | Form::ClassOf(inner)) => self.value(inner),
            (_, Form::Name(_) | Form::Member { .. }) => self.named(expr),
            (_, Form::Call { .. }) => {
                Some(self.sites.get(&expr).copied().map_or(ValueRef::Expr(expr), ValueRef::Result))
            }
            // Go's `value, err := f()` takes nothing apart.
            (_, Form::Item { tuple, position: 0 }) if self.resolver.rules.is_go() => {
                self.value(tuple)
            }
            (_, Form::Item { tuple, .. } | Form::Indexed { object: tuple, .. }) => {
                self.member(expr, tuple, None)
            }
            (_, Form::Via { .. }) => self.step(expr),
            (_, Form::Def(def)) => self.definition(self.resolver.file.at(def)),
            (_, Form::Import(import)) => self.imported(import),
            _ => None,
        }
    }

    /// A choice or a sum. One with a string in it is a string.
    fn union(&mut self, whole: ExprId, parts: List) -> Option<ValueRef> {
        let parts = self.facts.list(parts);
        if parts.iter().any(|&part| matches!(self.facts.values.shape(part), Some(Shape::Text(_)))) {
            return None;
        }
        let known = self.wiring.holds.len();
        for &part in parts {
            self.add_holds(ValueRef::Expr(whole), part);
        }
        (self.wiring.holds.len() > known).then_some(ValueRef::Expr(whole))
    }

    /// What the syntax takes from an object: an element, or as with `await` the same value.
    fn step(&mut self, expr: ExprId) -> Option<ValueRef> {
        let Form::Via { object, method, .. } = self.facts[expr].form else { return None };
        let method = &self.facts.names[method];
        let effects = self.resolver.rules.library.steps.of(method);
        if !effects.intersects(Effects::TAKES | Effects::ITERATES) || ENTERING.contains(&method) {
            return self.value(object);
        }
        let key = match self.facts.values.shape(expr) {
            Some(Shape::Keyed(key)) => self.whole_string(key),
            _ => None,
        };
        self.member(expr, object, key)
    }

    fn member(&mut self, expr: ExprId, object: ExprId, name: Option<String>) -> Option<ValueRef> {
        let member = Member { value: ValueRef::Expr(expr), object: self.value(object)?, name };
        self.wiring.members.push(member);
        Some(ValueRef::Expr(expr))
    }

    fn named(&mut self, expr: ExprId) -> Option<ValueRef> {
        let found = self.meaning(expr);
        // The type of a table's rows is that of the first, so a field that is found by it may be another's.
        let is_of_literal = matches!(self.facts[expr].form, Form::Member { .. })
            && self.binding(found).is_some_and(|def| {
                let def = &self.resolver.program[def];
                def.kind == Kind::Field && def.symbol.is_none()
            });
        if !is_of_literal && let Some(value) = self.meant(found) {
            return Some(value);
        }
        match self.facts[expr].form {
            Form::Member { object, name, .. } => {
                self.member(expr, object, Some(self.facts.names[name].to_owned()))
            }
            _ => self.import_named(expr).and_then(|import| self.default_export(import)),
        }
    }

    fn meaning(&mut self, expr: ExprId) -> Found {
        let expr = self.resolver.file.at(expr);
        let meaning =
            |this: &mut Self, used_as| this.resolver.meanings(expr, used_as).first()?.some();
        // In some languages functions and classes are not found where a value is looked for.
        meaning(self, NameUse::Value)
            .or_else(|| meaning(self, NameUse::Callable))
            .or_else(|| meaning(self, NameUse::Type))
            .unwrap_or(Found::Nothing)
    }

    fn meant(&mut self, found: Found) -> Option<ValueRef> {
        match found {
            Found::Defs(_) => self.binding(found).and_then(|def| self.definition(def)),
            Found::Value(ty @ (Ty::Module(_) | Ty::Class(..) | Ty::Callable(_))) => {
                self.resolver.symbol_of_value(ty).map(ValueRef::Symbol)
            }
            _ => None,
        }
    }

    /// The binding in force. A narrowing only gives it another type.
    fn binding(&self, found: Found) -> Option<DefRef> {
        let Found::Defs(defs) = found else { return None };
        let bindings = self.resolver.types.candidates(defs);
        let mut bindings = bindings.iter().map(|candidate| candidate.def);
        bindings.find(|&def| !self.resolver.has_flag(def, Flags::NARROWING))
    }

    pub(super) fn local_named(&mut self, expr: ExprId) -> Option<DefId> {
        let def = match self.facts[expr].form {
            Form::Def(def) => self.resolver.file.at(def),
            Form::Name(_) => {
                let found = self.meaning(expr);
                self.binding(found)?
            }
            _ => return None,
        };
        (def.file == self.resolver.file && self.facts[def.id].symbol.is_none()).then_some(def.id)
    }

    pub(super) fn definition(&mut self, def: DefRef) -> Option<ValueRef> {
        let program = self.resolver.program;
        if let Some(symbol) = self.resolver.symbol(program.first_part(def)) {
            return Some(ValueRef::Symbol(symbol));
        }
        // What a struct of Go embeds is no symbol, and lends the struct its methods.
        if program[def].kind == Kind::Field && self.resolver.rules.is_go() {
            let holder = program[def.with(program[def].scope)].def?;
            return self.resolver.symbol(def.with(holder)).map(ValueRef::Symbol);
        }
        if def.file != self.resolver.file {
            return None;
        }
        if let Some(&known) = self.locals.get(&def.id) {
            return known;
        }
        self.locals.insert(def.id, None);
        let value = self.local(def.id);
        self.locals.insert(def.id, value);
        value
    }

    fn local(&mut self, id: DefId) -> Option<ValueRef> {
        let Def { kind, value, .. } = self.facts[id];
        let own = ValueRef::Def(id);
        match kind {
            Kind::Parameter => self.add_parameter(id)?,
            _ if kind.is_callable() => return Some(own),
            _ if self.reassigned.contains(&id) => {}
            _ => return self.value(value?),
        }
        self.locals.insert(id, Some(own));
        if let Some(value) = value {
            self.add_holds(own, value);
        }
        Some(own)
    }

    /// A receiver, such as `self`, has no node, unless it is that of an extension method.
    fn add_parameter(&mut self, id: DefId) -> Option<()> {
        let facts = self.facts;
        let scope = &facts[facts[id].scope];
        let receivers =
            usize::from(facts[*scope.parameters.first()?].flags.contains(Flags::RECEIVER));
        let position = scope.parameters.binary_search(&id).ok()?.checked_sub(receivers);
        if position.is_none() && !facts[scope.def?].flags.contains(Flags::EXTENSION) {
            return None;
        }
        let parameter = Parameter {
            function: self.own(scope.def?),
            position: position.map(|position| position as u32),
            name: facts[id].name,
            value: ValueRef::Def(id),
        };
        self.wiring.parameters.push(parameter);
        Some(())
    }

    fn imported(&mut self, import: ImportId) -> Option<ValueRef> {
        let found = self.resolver.import(self.resolver.file.at(import), NameUse::Value);
        self.meant(found).or_else(|| self.default_export(import))
    }

    /// The import that binds a name at the top of the file.
    fn import_named(&self, expr: ExprId) -> Option<ImportId> {
        let Form::Name(name) = self.facts[expr].form else { return None };
        let program = self.resolver.program;
        let file = self.resolver.file;
        let &def = program.named(file.at(ScopeId::FILE), program[file].word(name).key).first()?;
        match self.facts[self.facts[def].value?].form {
            Form::Import(import) => Some(import),
            _ => None,
        }
    }

    /// Names lead to no more than the type of `export default make()`.
    fn default_export(&self, import: ImportId) -> Option<ValueRef> {
        let program = self.resolver.program;
        let Located::File(file) = program[self.resolver.file].located[import.0 as usize]? else {
            return None;
        };
        let is_default =
            self.facts[import].name.is_none_or(|it| &self.facts.names[it] == DEFAULT_EXPORT);
        (is_default && self.resolver.family == Family::JavaScript)
            .then_some(ValueRef::Symbol(FileId(file as u32).at(SymbolIndex::FILE)))
    }
}
