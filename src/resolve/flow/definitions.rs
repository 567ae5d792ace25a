//! What a file defines: its functions with their decorators, its variables, and its classes' members.

use super::calls::Callee;
use super::code::{
    Argument, Binding, Constant, Extent, Flavor, Function, Member, MemberKind, NodeId, Parameter,
    ParameterKind, Passing, Store,
};
use super::lowering::Lowering;
use super::types::Typed;
use crate::extract::facts::{
    Context, Decorator, Def, DefId, ExprId, Flags, Form, Kind, ScopeId, Span,
};
use crate::resolve::output::{EntityRef, ResolvedDecorator};

impl Lowering<'_, '_> {
    /// Applies the decorators of each definition, the nearest first.
    pub fn add_decorators(&mut self) {
        let all = self.facts.decorators.iter().zip(&self.edges.decorators).rev();
        for (written, resolved) in all {
            let def = self.facts[written.symbol].def;
            if !self.facts[def].flags.contains(Flags::DECORATED) {
                continue;
            }
            let constant = match self.facts[def].kind.is_callable() {
                true => Constant::Function(Binding::Undecorated),
                false => Constant::Class(Extent::Exact),
            };
            let value = self.wrappers.get(&def).copied();
            let value = value.or_else(|| self.constant(constant, self.own(def)));
            if let Some(result) = value.and_then(|value| self.decorate(value, written, resolved)) {
                self.wrappers.insert(def, result);
            }
        }
    }

    /// There is no result if the decorator is a library's.
    fn decorate(
        &mut self,
        value: NodeId,
        written: &Decorator,
        resolved: &ResolvedDecorator,
    ) -> Option<NodeId> {
        let call = self.facts.sites.get(resolved.site?)?.call;
        let mut decorators = self.callees(call);
        if written.has_arguments && !decorators.is_empty() {
            let made = self.node(call)?;
            decorators = [Callee { node: made, stated: None }][..].into();
        }
        decorators.first()?;
        let site = self.site(call);
        if let Some(site) = site {
            self.draft.code.sites[site.0 as usize].is_decorator = true;
        }
        let result = self.draft.local();
        self.used_results.insert(result);
        for decorator in decorators {
            let arguments = vec![Argument { passing: Passing::Position(0), value }];
            self.push_call(decorator, arguments, result, site);
            let class = decorator.stated.filter(|&def| self.program[def].kind == Kind::Class);
            if let Some(made) =
                class.and_then(|it| self.constant(Constant::Instance(Extent::Exact), it))
            {
                self.draft.copy(made, result);
            }
        }
        Some(result)
    }

    pub fn add_definition(&mut self, id: DefId) {
        let def = &self.facts[id];
        let has_parameters = def.body.is_some_and(|body| !self.facts[body].parameters.is_empty());
        if (def.kind.is_callable() || has_parameters) && def.kind != Kind::Macro {
            self.add_function(id);
        }
        if def.kind.is_class_like() && self.rules.optional_types {
            self.add_bases(id);
        }
        if def.kind.is_variable() {
            self.add_variable(id);
        } else if self.rules.optional_types {
            self.add_member(id);
        }
    }

    fn add_variable(&mut self, id: DefId) {
        let Def { ty, value, visible, flags, .. } = self.facts[id];
        if let Some(value) = value.filter(|_| ty.is_some() && !self.rules.optional_types) {
            let ty = self.resolver.declared(self.own(id));
            self.fill(ty, value);
        }
        // The field that `self.x = y` declares has a store of its own.
        let is_assigned = visible == Span::EVERYWHERE;
        if !self.is_shared(id) || is_assigned || value.is_none() || flags.contains(Flags::NARROWING)
        {
            return;
        }
        if let Some(value) = self.variable(id) {
            let shared = self.shared(self.own(id));
            self.draft.copy(value, shared);
        }
        // One that holds nothing still hides what a base class has under its name.
        if self.rules.optional_types {
            self.add_member(id);
        }
    }

    /// Lists the object literals that have state or behaviour of their own, and so are no tables.
    pub fn add_stateful_objects(&mut self) {
        let facts = self.facts;
        let is_data =
            |value: ExprId| matches!(facts[value].form, Form::Null | Form::Literal { .. });
        let with_data = facts
            .defs
            .iter()
            .filter(|def| def.value.is_some_and(is_data) || def.flags.contains(Flags::PROPERTY));
        let mut bodies = Vec::from_iter(with_data.map(|def| def.scope));
        for receiver in facts.exprs.iter().filter(|expr| matches!(expr.form, Form::This)) {
            let is_holder = |&scope: &ScopeId| {
                facts[scope].def.is_some_and(|it| facts[it].kind.is_class_like())
            };
            bodies.extend(facts.outward(receiver.scope).find(is_holder));
        }
        bodies.sort_unstable();
        bodies.dedup();
        for object in bodies.into_iter().filter_map(|body| facts[body].def) {
            if facts[object].kind == Kind::Object {
                let entity = self.entity(self.own(object));
                self.draft.code.stateful_objects.push(entity);
            }
        }
    }

    fn add_bases(&mut self, class: DefId) {
        let class = self.own(class);
        for base in self.resolver.bases(class).into_iter().filter_map(|base| base.class_def()) {
            if !self.is_library(base) {
                let pair = (self.entity(class), self.entity(base));
                self.draft.code.bases.push(pair);
            }
        }
    }

    fn add_member(&mut self, id: DefId) {
        let def = &self.facts[id];
        let name = &self.facts.names[def.name];
        let kind = match def.kind {
            _ if def.flags.intersects(Flags::DECLARATION | Flags::DELETER) => {
                return;
            }
            _ if def.flags.contains(Flags::SETTER) => MemberKind::Setter,
            _ if def.flags.contains(Flags::PROPERTY) => MemberKind::Property,
            _ if def.flags.contains(Flags::CLASS_METHOD) => MemberKind::ClassMethod,
            Kind::Method if self.rules.call_method.as_deref() == Some(name) => {
                MemberKind::CallMethod
            }
            Kind::Function => MemberKind::Function,
            Kind::Method => MemberKind::Method,
            Kind::Constructor => MemberKind::Constructor,
            Kind::Class => MemberKind::Class,
            kind if kind.is_variable() => MemberKind::Variable,
            _ => return,
        };
        if let Some(holder) = self.holder(id).filter(|_| !name.is_empty()) {
            let entity = self.entity_ref(self.own(id));
            self.draft.members.push(Member { holder, name: name.to_owned(), kind, entity });
        }
    }

    /// The class, object or module that has a definition as a member.
    fn holder(&mut self, id: DefId) -> Option<EntityRef> {
        let def = self.own(id);
        let block = match self.facts[id].owner {
            Some(_) => def,
            None => self.program.holder(def)?,
        };
        let holder = match self.program[block].kind {
            Kind::Module if block != def => block,
            kind if kind.is_class_like() || block == def => {
                self.resolver.self_type(block).class_def()?
            }
            _ => return None,
        };
        (!self.is_library(holder)).then(|| self.entity_ref(holder))
    }

    fn add_function(&mut self, id: DefId) {
        let facts = self.facts;
        let Some(body) = facts[id].body.filter(|_| !facts[id].flags.contains(Flags::DECLARATION))
        else {
            return;
        };
        let all = &facts[body].parameters[..];
        let has_receiver = all.first().is_some_and(|&it| facts[it].flags.contains(Flags::RECEIVER));
        let explicit = &all[usize::from(has_receiver)..];
        let nodes = Vec::from_iter(explicit.iter().map(|&it| self.parameter_node(it)));
        let flavor = Flavor {
            is_async: facts[id].flags.contains(Flags::ASYNC),
            yields: self.yields.contains_key(&body),
        };
        let result = facts[id].kind.is_callable().then(|| self.result(id, body)).flatten();
        let wrappers = self.wrappers.get(&id).copied();
        let start = self.starts.get(&id).copied().unwrap_or(facts[id].visible.start);
        let owner = self.resolver.origin(body, start);
        let stands_for_owner = facts[id].symbol.is_none()
            && facts[facts[facts.owner(body, start)].def].kind.is_variable()
            && !matches!(facts[body].context, Some(Context::Argument { .. }));
        let is_idle = nodes.iter().all(Option::is_none) && result.is_none() && wrappers.is_none();
        let parent =
            self.program.holder(self.own(id)).filter(|&it| self.program[it].kind.is_callable());
        let may_be_wrapper = parent.is_some() && facts[id].symbol.is_some();
        if is_idle && !stands_for_owner && flavor == Flavor::default() && !may_be_wrapper {
            return;
        }
        let function = Function {
            entity: self.entity(self.own(id)),
            owner: self.symbol(owner.symbol),
            stands_for_owner,
            parent: parent.map(|parent| self.entity(parent)),
            has_receiver,
            flavor,
            parameters: self.parameters(explicit, nodes),
            result,
            wrappers,
        };
        self.draft.code.functions.push(function);
    }

    fn parameters(&mut self, defs: &[DefId], nodes: Vec<Option<NodeId>>) -> Vec<Parameter> {
        let mut is_after_variadic = false;
        let parameter = |(&def, node): (&DefId, Option<NodeId>)| {
            let flags = self.facts[def].flags;
            let kind = match flags {
                _ if flags.contains(Flags::VARIADIC_KEYWORDS) => ParameterKind::VariadicKeywords,
                _ if flags.contains(Flags::VARIADIC) => ParameterKind::Variadic,
                _ if is_after_variadic || flags.contains(Flags::KEYWORD_ONLY) => {
                    ParameterKind::KeywordOnly
                }
                _ => ParameterKind::Positional,
            };
            is_after_variadic |= kind == ParameterKind::Variadic;
            let name = self.facts.names[self.facts[def].name].trim_start_matches('$');
            Parameter { name: self.draft.name(name), kind, node }
        };
        defs.iter().zip(nodes).map(parameter).collect()
    }

    /// There is none if its type tells all that the arguments could.
    fn parameter_node(&mut self, parameter: DefId) -> Option<NodeId> {
        let node = self.variable(parameter)?;
        if let Some(field) = self.field_of(parameter) {
            self.give_field(field, node);
        }
        self.parameter_nodes.contains(&node).then_some(node)
    }

    /// The field that a constructor's parameter also declares. It is defined right after it.
    fn field_of(&self, parameter: DefId) -> Option<DefId> {
        let name = |def: &Def| self.facts.names[def.name].trim_start_matches('$');
        let next = (parameter.0 + 1..).map(DefId).zip(&self.facts.defs[parameter.0 as usize + 1..]);
        let mut namesakes = next.take_while(|(_, def)| name(def) == name(&self.facts[parameter]));
        let is_own = |def: &Def| def.kind == Kind::Field && def.visible != Span::EVERYWHERE;
        namesakes.find(|(_, def)| is_own(def)).map(|(id, _)| id)
    }

    fn give_field(&mut self, field: DefId, value: NodeId) {
        if !self.rules.optional_types {
            let shared = self.shared(self.own(field));
            return self.draft.copy(value, shared);
        }
        let class = self.program.holder(self.own(field));
        let object = class.and_then(|it| self.constant(Constant::Instance(Extent::Exact), it));
        let name = self.draft.name(&self.facts.names[self.facts[field].name]);
        self.draft.code.stores.extend(object.map(|object| Store { object, name, value }));
    }

    fn result(&mut self, function: DefId, body: ScopeId) -> Option<NodeId> {
        let mut by_type = None;
        if self.facts[function].ty.is_some() {
            let declared = self.resolver.declared(self.own(function));
            match self.typed(declared) {
                Typed::Wholly(values) => return values,
                Typed::Partly(values) => by_type = values,
            }
        }
        let yielded: Vec<ExprId> = self.yields.remove(&body).unwrap_or_default();
        let items = Vec::from_iter(yielded.into_iter().map(|item| self.node(item)));
        let mut results = vec![by_type, self.draft.list(items)];
        let mut returned = self.returned.remove(&body).unwrap_or_default();
        returned.extend(&self.facts[body].returns);
        results.extend(returned.into_iter().map(|value| self.node(value)));
        self.draft.either(results)
    }
}
