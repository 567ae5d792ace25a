//! Joins the codes of all files into one graph.

use rustc_hash::FxHashMap;

use super::classes::Member;
use super::graph::{Listener, Role};
use super::model::{Access, Call, Definition, Entity, Formal, Function, Site, SiteId, Step, Value};
use super::solver::Solver;
use crate::resolve::code::{
    self, Argument, Code, Constant, EntityId, Identity, NameId, NodeId, NodeKind, Passing,
    Selector, Slot,
};

/// The entity that has each id.
pub type Entities = FxHashMap<i64, Entity>;

/// What the numbers of one file's code stand for.
struct Linker<'s> {
    solver: &'s mut Solver,
    entities: Vec<Entity>,
    names: Vec<NameId>,
    nodes: Vec<NodeId>,
    sites: Vec<SiteId>,
}

impl Solver {
    pub fn link(&mut self, file: u32, code: Code, known: &mut Entities) {
        let entities = code.entities.iter().map(|&entity| self.entity(entity, known)).collect();
        let names = code.names.into_iter().map(|name| self.model.names.intern(name)).collect();
        let mut linker =
            Linker { solver: self, entities, names, nodes: Vec::new(), sites: Vec::new() };
        for node in code.nodes {
            linker.add_node(node);
        }
        for (position, site) in (0..).zip(code.sites) {
            linker.add_site(file, position, site);
        }
        for function in code.functions {
            linker.add_function(function);
        }
        for call in code.calls {
            linker.add_call(call);
        }
        for object in code.stateful_objects {
            let object = linker.entity(object);
            linker.solver.model[object].is_stateful = true;
        }
        linker.add_moves(&code.copies, &code.stores, &code.accesses);
        linker.add_hierarchy(&code.methods, &code.bases, &code.dispatches);
    }

    pub fn link_member(&mut self, member: code::Member, known: &mut Entities) {
        let holder = self.entity(member.holder, known);
        let name = self.model.names.intern(member.name);
        let entity = self.entity(member.entity, known);
        self.classes.add_member(holder, Member { name, kind: member.kind, entity });
    }

    fn entity(&mut self, Identity { id, test_file }: Identity, known: &mut Entities) -> Entity {
        let symbol = Some(id).filter(|&id| id >= 0);
        *known.entry(id).or_insert_with(|| {
            self.model.entities.push(Definition { symbol, test_file, ..Definition::default() })
        })
    }
}

impl Linker<'_> {
    fn entity(&self, id: EntityId) -> Entity {
        self.entities[id.0 as usize]
    }

    fn name(&self, id: NameId) -> NameId {
        self.names[id.0 as usize]
    }

    fn node(&self, id: NodeId) -> NodeId {
        self.nodes[id.0 as usize]
    }

    fn slot(&self, slot: Slot) -> Slot {
        match slot {
            Slot::Named(name) => Slot::Named(self.name(name)),
            other => other,
        }
    }

    fn add_node(&mut self, node: NodeKind) {
        let linked = match node {
            NodeKind::Local => self.solver.graph.node(Role::Local),
            NodeKind::Shared(entity) => self.solver.shared(self.entity(entity)),
            NodeKind::Constant(constant, entity) => self.constant(constant, self.entity(entity)),
            NodeKind::Member { object, name } => self.apply(object, Step::Member(self.name(name))),
            NodeKind::Members { object, pattern } => {
                self.apply(object, Step::Members(self.name(pattern)))
            }
            NodeKind::Items { container, selector: Selector::At(slot) } => {
                self.apply(container, Step::Items(Selector::At(self.slot(slot))))
            }
            NodeKind::Items { container, selector } => self.apply(container, Step::Items(selector)),
            NodeKind::Partial(function) => self.apply(function, Step::Partial),
            NodeKind::Container { slots, is_map } => {
                let slots =
                    slots.into_iter().map(|(slot, node)| (self.slot(slot), self.node(node)));
                self.solver.container(slots.collect(), is_map)
            }
        };
        self.nodes.push(linked);
    }

    fn apply(&mut self, object: NodeId, step: Step) -> NodeId {
        self.solver.applied(self.node(object), step)
    }

    fn constant(&mut self, constant: Constant, entity: Entity) -> NodeId {
        self.solver.constant(match constant {
            Constant::Function(binding) => Value::Function(entity, binding),
            Constant::Class(extent) => Value::Class(entity, extent),
            Constant::Instance(extent) => Value::Instance(entity, extent),
            Constant::Record => Value::Record(entity),
            Constant::Module => Value::Module(entity),
        })
    }

    fn add_site(&mut self, file: u32, position: u32, site: code::Site) {
        let linked = Site {
            file,
            position,
            caller: self.entity(site.caller),
            name: self.name(site.name),
            is_implicit: site.is_implicit,
            is_decorator: site.is_decorator,
            stated: site.stated.into_iter().map(|target| self.entity(target)).collect(),
        };
        self.sites.push(self.solver.model.sites.push(linked));
    }

    fn add_function(&mut self, function: code::Function) {
        let id = self.solver.model.functions.next_id();
        let entity = self.entity(function.entity);
        let mut parameters = Vec::new();
        for code::Parameter { name, kind, node } in function.parameters {
            let name = self.name(name);
            let inside = node.map(|node| self.node(node));
            let id = inside.map(|inside| self.solver.parameter(id, name, inside));
            parameters.push(Formal { name, kind, id });
        }
        let result = function.result.map(|returned| {
            let result = self.solver.graph.node(Role::Result(id));
            self.solver.graph.copy(self.node(returned), result);
            result
        });
        let wrappers = function.wrappers.map(|made| {
            let wrappers = self.solver.graph.node(Role::Local);
            self.solver.graph.copy_actual(self.node(made), wrappers);
            self.solver.graph.listen(wrappers, Listener::Resolve);
            wrappers
        });
        let linked = Function {
            entity: Some(entity),
            owner: self.entity(function.owner),
            stands_for_owner: function.stands_for_owner,
            parent: function.parent.map(|parent| self.entity(parent)),
            has_receiver: function.has_receiver,
            flavor: function.flavor,
            parameters,
            result,
            wrappers,
        };
        self.solver.model[entity].function = Some(self.solver.model.functions.push(linked));
    }

    fn add_call(&mut self, call: code::Call) {
        let argument = |Argument { passing, value }| Argument {
            passing: match passing {
                Passing::Keyword(name) => Passing::Keyword(self.name(name)),
                other => other,
            },
            value: self.node(value),
        };
        let callee = self.node(call.callee);
        let linked = Call {
            callee,
            arguments: call.arguments.into_iter().map(argument).collect(),
            result: call.result.map(|result| self.node(result)),
            site: call.site.map(|site| self.sites[site.0 as usize]),
            is_static: call.is_static,
        };
        let call = self.solver.model.calls.push(linked);
        self.solver.graph.listen(callee, Listener::Call { call, wants_result: true });
    }

    fn add_moves(
        &mut self,
        copies: &[code::Assignment],
        stores: &[code::Store],
        accesses: &[code::Access],
    ) {
        for copy in copies {
            let [from, to] = [copy.from, copy.to].map(|node| self.node(node));
            match self.solver.graph.role(to) {
                Role::Shared(_) => self.solver.graph.copy_actual(from, to),
                _ => self.solver.graph.copy(from, to),
            }
        }
        for store in stores {
            let listener =
                Listener::Store { name: self.name(store.name), value: self.node(store.value) };
            self.solver.graph.listen(self.node(store.object), listener);
        }
        for &code::Access { object, is_write, site } in accesses {
            let object = self.node(object);
            self.solver.graph.listen(object, Listener::Resolve);
            self.solver.accesses.push(Access {
                object,
                is_write,
                site: self.sites[site.0 as usize],
            });
        }
    }

    fn add_hierarchy(
        &mut self,
        methods: &[(EntityId, EntityId)],
        bases: &[(EntityId, EntityId)],
        dispatches: &[(EntityId, EntityId)],
    ) {
        for &(method, class) in methods {
            let [method, class] = [method, class].map(|entity| self.entity(entity));
            self.solver.model[method].class = Some(class);
        }
        for &(class, base) in bases {
            self.solver.classes.add_base(self.entity(class), self.entity(base));
        }
        for &(base, method) in dispatches {
            let [base, method] = [base, method].map(|entity| self.entity(entity));
            self.solver.model[base].overriders.push(method);
        }
    }
}
