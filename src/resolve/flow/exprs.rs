//! The node of an expression, and of a variable.

use super::code::{Binding, Constant, Extent, NodeId, NodeKind, Selector, Slot};
use super::lowering::Lowering;
use super::types::Typed;
use crate::extract::facts::{Def, DefId, ExprId, Flags, Form, Kind, List, Shape};
use crate::resolve::db::DefRef;
use crate::resolve::ty::{Candidate, Found, NameUse, Ty};

impl Lowering<'_, '_> {
    /// There is none if the expression can hold nothing that is followed.
    pub fn node(&mut self, expr: ExprId) -> Option<NodeId> {
        if let Some(known) = self.exprs[expr.0 as usize] {
            return known;
        }
        self.exprs[expr.0 as usize] = Some(None);
        let node = self.lower(expr);
        self.exprs[expr.0 as usize] = Some(node);
        node
    }

    pub fn nodes(&mut self, list: List) -> Vec<Option<NodeId>> {
        self.facts.list(list).iter().map(|&item| self.node(item)).collect()
    }

    fn lower(&mut self, expr: ExprId) -> Option<NodeId> {
        match (self.facts.values.shape(expr), self.facts[expr].form) {
            (Some(Shape::Text(_) | Shape::Format { .. } | Shape::Entry { .. }), _) => None,
            (Some(Shape::Joined(pieces)), _) => self.joined(pieces),
            (Some(Shape::Items(items)), _) => self.literal(expr, items),
            (Some(Shape::Slice { list, start }), _) => self.slice(list, start),
            (Some(Shape::Repeated(item)), _) => {
                let item = self.node(item);
                self.draft.list([item])
            }
            (Some(Shape::Same(value)), _) => self.unless_typed(expr, |this| this.node(value)),
            (_, Form::Name(_) | Form::Member { .. }) => self.named(expr, NameUse::Value),
            (_, Form::Call { .. }) => self.call_result(expr),
            (_, Form::Keyword { value, .. } | Form::Payload { value, .. }) => self.node(value),
            (_, Form::Generic { base, .. }) => self.node(base),
            (_, Form::This | Form::Cast(_) | Form::Import(_)) => {
                let ty = self.resolver.value(self.here(expr));
                self.values_of(ty)
            }
            (_, Form::Either(options)) => {
                let options = self.nodes(options);
                self.draft.either(options)
            }
            (_, Form::Tuple(items)) => self.tuple(items),
            (_, Form::Item { tuple, position }) => self.item(expr, |this| {
                let tuple = this.node(tuple)?;
                // Go's `value, ok := table[key]` takes nothing apart.
                let whole = (position == 0 && this.rules.is_go()).then_some(tuple);
                let item = this.draft.at(tuple, Slot::Position(position));
                this.draft.either([Some(item), whole])
            }),
            (_, Form::Via { .. } | Form::Indexed { .. }) => self.item(expr, |this| this.step(expr)),
            (_, Form::Def(def)) => self.definition(def),
            _ => None,
        }
    }

    /// The node that `follow` gives, as far as the expression's type leaves a need for it.
    pub fn unless_typed(
        &mut self,
        expr: ExprId,
        follow: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> Option<NodeId> {
        let ty = self.resolver.value(self.here(expr));
        match self.typed(ty) {
            Typed::Wholly(values) => values,
            Typed::Partly(values) => {
                let followed = follow(self);
                self.draft.either([followed, values])
            }
        }
    }

    /// The same for an item. The type of a literal's items is that of its first, so it rules none out.
    pub fn item(
        &mut self,
        expr: ExprId,
        follow: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> Option<NodeId> {
        let ty = self.resolver.value(self.here(expr));
        if !self.rules.optional_types || self.is_plain_data(ty) {
            return self.unless_typed(expr, follow);
        }
        let followed = follow(self);
        let is_object =
            self.resolver.types.alternatives(ty).iter().all(|it| matches!(it, Ty::Instance(..)));
        let by_type = if is_object || followed.is_none() { self.values_of(ty) } else { None };
        self.draft.either([followed, by_type])
    }

    /// Lists that are joined lose their positions.
    fn joined(&mut self, pieces: List) -> Option<NodeId> {
        let is_text = |&piece: &ExprId| {
            matches!(self.facts.values.shape(piece), Some(Shape::Text(_) | Shape::Format { .. }))
        };
        if !self.rules.optional_types || self.facts.list(pieces).iter().any(is_text) {
            return None;
        }
        let pieces = self.nodes(pieces).into_iter().flatten();
        let items = Vec::from_iter(pieces.map(|it| Some(self.draft.at(it, Slot::Anywhere))));
        self.draft.list(items)
    }

    /// What a loop takes from a container.
    pub fn iterated(&mut self, container: NodeId) -> NodeId {
        match self.rules.is_python() {
            true => self.draft.select(container, Selector::KeysOrItems),
            false => self.draft.at(container, Slot::Anywhere),
        }
    }

    pub fn definition(&mut self, def: DefId) -> Option<NodeId> {
        let constant = match self.facts[def].kind {
            kind if kind.is_variable() => return self.variable(def),
            kind if kind.is_callable() => Constant::Function(Binding::Unbound),
            _ if !self.rules.optional_types => return None,
            Kind::Object => Constant::Record,
            Kind::Module => Constant::Module,
            _ => Constant::Class(Extent::Exact),
        };
        self.constant(constant, self.own(def))
    }

    pub fn named(&mut self, expr: ExprId, used_as: NameUse) -> Option<NodeId> {
        let mut meanings = self.resolver.meanings(self.here(expr), used_as);
        // A method reference is not found where a value is looked for.
        if self.rules.functional_interfaces && meanings[..] == [Found::Nothing] {
            meanings = self.resolver.meanings(self.here(expr), NameUse::Callable);
        }
        let nodes = Vec::from_iter(meanings.into_iter().map(|found| self.meaning(expr, found)));
        self.draft.either(nodes)
    }

    fn meaning(&mut self, expr: ExprId, found: Found) -> Option<NodeId> {
        let bindings = match found {
            Found::Defs(defs) => self.resolver.types.candidates(defs),
            Found::Value(Ty::External(_)) | Found::Nothing => return self.looked_up(expr),
            Found::Value(ty) => return self.values_of(ty),
        };
        let first = bindings[0];
        let Def { kind, flags, .. } = self.program[first.def];
        match kind {
            _ if self.is_library(first.def) => None,
            _ if kind.is_variable() => self.variable_at(expr, &bindings),
            _ if flags.contains(Flags::PROPERTY) => self.property(expr, first),
            _ if kind.is_callable() => self.function(first),
            Kind::Class if self.rules.optional_types => {
                self.constant(Constant::Class(Extent::Exact), first.def)
            }
            _ => {
                let ty = self.resolver.value_of(found);
                self.values_of(ty)
            }
        }
    }

    /// A member of whatever flows to its object.
    pub fn looked_up(&mut self, expr: ExprId) -> Option<NodeId> {
        let Form::Member { object, name, .. } = self.facts[expr].form else { return None };
        if !self.rules.optional_types {
            return None;
        }
        let object = self.node(object)?;
        Some(self.draft.member(object, &self.facts.names[name]))
    }

    fn property(&mut self, expr: ExprId, getter: Candidate) -> Option<NodeId> {
        let follow = |this: &mut Self| {
            this.looked_up(expr).or_else(|| {
                let getter = this.function(getter)?;
                Some(this.silent_call(getter, Vec::new()))
            })
        };
        self.follow_declared(expr, getter.def, follow)
    }

    /// A type that is only inferred, from a default or a first assignment, may be one of several.
    pub fn follow_declared(
        &mut self,
        expr: ExprId,
        def: DefRef,
        follow: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> Option<NodeId> {
        if self.program[def].ty.is_some() || !self.rules.optional_types {
            return self.unless_typed(expr, follow);
        }
        follow(self)
    }

    /// The first of the `bindings` is the one in force.
    fn variable_at(&mut self, expr: ExprId, bindings: &[Candidate]) -> Option<NodeId> {
        let is_narrowing = |it: &Candidate| self.resolver.has_flag(it.def, Flags::NARROWING);
        if is_narrowing(&bindings[0]) {
            let wider = &bindings[bindings.iter().position(|it| !is_narrowing(it))?..];
            return self.unless_typed(expr, |this| this.variable_at(expr, wider));
        }
        let first = bindings[0];
        if let Some(local) = self.local(expr, bindings) {
            return self.variable(local);
        }
        let annotated = bindings.iter().find(|it| self.program[it.def].ty.is_some());
        let declared = self.resolver.declared(first.def);
        // A field of a generic class is shared by all its uses, whatever their types.
        let is_generic = self.resolver.type_parameter(declared).is_some();
        if (is_generic && !self.rules.optional_types) || self.is_plain_data(declared) {
            return None;
        }
        self.follow_declared(expr, annotated.unwrap_or(&first).def, |this| {
            let is_of_object = this.rules.optional_types && first.layer.is_known();
            let looked_up = if is_of_object { this.looked_up(expr) } else { None };
            looked_up.or_else(|| Some(this.shared(first.def)))
        })
    }

    /// The binding in force, unless other functions or files share the variable.
    pub fn local(&self, expr: ExprId, bindings: &[Candidate]) -> Option<DefId> {
        let first = bindings[0].def;
        if first.file != self.resolver.file {
            return None;
        }
        let is_rebound_here = bindings.len() > 1
            && self.facts[first.id].scope == self.facts[expr].scope
            && matches!(self.facts[expr].form, Form::Name(_));
        (is_rebound_here || !self.is_shared(first.id)).then_some(first.id)
    }

    pub fn is_shared(&self, def: DefId) -> bool {
        let Def { kind, symbol, scope, .. } = self.facts[def];
        let holder = self.facts[scope].def.map(|holder| self.facts[holder].kind);
        kind != Kind::Parameter && (symbol.is_some() || holder.is_some_and(Kind::is_class_like))
    }

    pub fn shared(&mut self, def: DefRef) -> NodeId {
        let entity = self.entity(def);
        self.draft.node(NodeKind::Shared(entity))
    }

    /// One binding of a variable or a parameter of this file.
    pub fn variable(&mut self, def: DefId) -> Option<NodeId> {
        if let Some(&known) = self.variables.get(&def) {
            return known;
        }
        self.variables.insert(def, None);
        let node = self.bind(def);
        self.variables.insert(def, node);
        node
    }

    fn bind(&mut self, def: DefId) -> Option<NodeId> {
        let Def { name, kind, flags, ty, value, .. } = self.facts[def];
        let mut by_type = None;
        if ty.is_some() || flags.contains(Flags::RECEIVER) || !self.rules.optional_types {
            let declared = self.resolver.declared(self.own(def));
            match self.typed(declared) {
                Typed::Partly(values) if !flags.contains(Flags::RECEIVER) => by_type = values,
                Typed::Partly(values) | Typed::Wholly(values) => return values,
            }
        }
        let is_open = kind == Kind::Parameter || self.changed.contains(&name);
        let own = is_open.then(|| self.draft.local());
        self.variables.insert(def, own);
        self.parameter_nodes.extend(own.filter(|_| kind == Kind::Parameter));
        let sources = [value.and_then(|value| self.node(value)), by_type];
        let Some(own) = own else { return self.draft.either(sources) };
        for source in sources.into_iter().flatten() {
            self.draft.copy(source, own);
        }
        Some(own)
    }
}
