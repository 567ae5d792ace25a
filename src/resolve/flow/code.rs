//! How values move within one file, with every name resolved and no position.
//!
//! A node stands for a set of values. The codes of all files are joined by their entities.

use serde::{Deserialize, Serialize};

use crate::extract::facts::Timing;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $id(pub u32);
    )*};
}

ids! {
    NodeId,
    /// A function, class, module or variable, of this file or of another.
    EntityId,
    NameId,
    SiteId,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Code {
    pub entities: Vec<Identity>,
    pub names: Vec<String>,
    pub nodes: Vec<NodeKind>,
    pub copies: Vec<Assignment>,
    pub stores: Vec<Store>,
    pub calls: Vec<Call>,
    pub accesses: Vec<Access>,
    pub sites: Vec<Site>,
    pub functions: Vec<Function>,
    /// A method among the entities, and its class, where instances are followed.
    pub methods: Vec<(EntityId, EntityId)>,
    /// The object literals that are no tables, so that a computed key does not mean any member.
    pub stateful_objects: Vec<EntityId>,
    /// A class and its direct base.
    pub bases: Vec<(EntityId, EntityId)>,
    /// A method and one that may run in its place.
    pub dispatches: Vec<(EntityId, EntityId)>,
}

impl Code {
    /// The nodes whose values go anywhere. The callee of a static call is only named.
    pub fn used_nodes(&self) -> Vec<NodeId> {
        let mut used = Vec::new();
        for node in &self.nodes {
            match *node {
                NodeKind::Local | NodeKind::Shared(_) | NodeKind::Constant(..) => {}
                NodeKind::Member { object, .. }
                | NodeKind::Members { object, .. }
                | NodeKind::Items { container: object, .. }
                | NodeKind::Partial(object) => used.push(object),
                NodeKind::Container { ref slots, .. } => {
                    used.extend(slots.iter().map(|&(_, item)| item));
                }
            }
        }
        for call in &self.calls {
            used.extend((!call.is_static).then_some(call.callee));
            used.extend(call.arguments.iter().map(|argument| argument.value));
        }
        used.extend(self.copies.iter().map(|copy| copy.from));
        used.extend(self.stores.iter().flat_map(|store| [store.object, store.value]));
        used.extend(self.accesses.iter().map(|access| access.object));
        used.extend(self.functions.iter().flat_map(|it| [it.result, it.wrappers]).flatten());
        used
    }
}

/// What an entity is known by in all files.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Identity {
    /// That of its symbol, or a negative number if it has none.
    pub id: i64,
    /// A digest of its file's path, if that is a test's.
    pub test_file: Option<u32>,
}

/// A node refers only to earlier ones.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NodeKind {
    /// It has what is copied to it.
    Local,
    /// A variable or a field that other functions can see.
    Shared(EntityId),
    Constant(Constant, EntityId),
    Member {
        object: NodeId,
        name: NameId,
    },
    /// The members whose names fit a pattern with `*`.
    Members {
        object: NodeId,
        pattern: NameId,
    },
    Items {
        container: NodeId,
        selector: Selector,
    },
    /// The functions of a node, once they have been given some of their arguments.
    Partial(NodeId),
    Container {
        slots: Vec<(Slot, NodeId)>,
        is_map: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constant {
    Function(Binding),
    Class(Extent),
    Instance(Extent),
    /// An object literal, whose members are also its items.
    Record,
    Module,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binding {
    /// If it has a receiver, the first argument is that.
    Unbound,
    /// The same, as its decorators get it.
    Undecorated,
    Bound,
    /// Some of its positions are taken, and it is not known how many.
    Partial,
    /// It is bound, and an override may run in its place.
    Dynamic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Extent {
    Exact,
    WithSubclasses,
}

/// Where a container holds something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Slot {
    /// It is a key, and no item.
    Key,
    Anywhere,
    Position(u32),
    Named(NameId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Selector {
    /// What may be in this slot.
    At(Slot),
    /// What is known to be there.
    Exactly(Slot),
    /// What is known to be at this position or a later one.
    From(u32),
    /// The keys of a map, or else the items, as in a loop of Python's.
    KeysOrItems,
    /// The container itself, where all its items are wanted in their slots.
    Whole,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Assignment {
    pub from: NodeId,
    pub to: NodeId,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Store {
    pub object: NodeId,
    pub name: NameId,
    pub value: NodeId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    pub callee: NodeId,
    /// Only those that may hold something.
    pub arguments: Vec<Argument>,
    pub result: Option<NodeId>,
    /// A call without one moves values, and gives no edge.
    pub site: Option<SiteId>,
    /// The callee is what a compiler would name.
    pub is_static: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Argument {
    pub passing: Passing,
    pub value: NodeId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    Position(u32),
    Keyword(NameId),
    /// A lambda after the brackets.
    Last,
    /// Its items are the arguments from this position on.
    Spread(u32),
    /// Its items are keyword arguments.
    Keywords,
}

/// A read or a write of a member, which is a call if that is a property.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Access {
    pub object: NodeId,
    pub is_write: bool,
    pub site: SiteId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Site {
    pub caller: EntityId,
    pub name: NameId,
    pub is_implicit: bool,
    /// What it gives is applied as a decorator.
    pub is_decorator: bool,
    /// The targets that `call` has for it.
    pub stated: Vec<EntityId>,
}

/// A function without one takes nothing and gives nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Function {
    pub entity: EntityId,
    /// The symbol that its code belongs to.
    pub owner: EntityId,
    /// It has no name, and a call of it is one of its owner.
    pub stands_for_owner: bool,
    /// The function within which it is defined.
    pub parent: Option<EntityId>,
    pub has_receiver: bool,
    pub flavor: Flavor,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    pub result: Option<NodeId>,
    /// What its decorators put in its place.
    pub wrappers: Option<NodeId>,
}

/// How a function gives its result.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flavor {
    pub is_async: bool,
    pub yields: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Parameter {
    pub name: NameId,
    pub kind: ParameterKind,
    pub node: Option<NodeId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterKind {
    Positional,
    KeywordOnly,
    Variadic,
    VariadicKeywords,
}

/// What a class, an object literal or a module declares. It is no part of a [`Code`], since most
/// members are never sought by their names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member<Entity = Identity> {
    pub holder: Entity,
    pub name: String,
    pub kind: MemberKind,
    pub entity: Entity,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MemberKind {
    Function,
    Method,
    /// It is bound when it is read from its class, too.
    ClassMethod,
    Constructor,
    /// It runs when an instance is called.
    CallMethod,
    Property,
    Setter,
    Class,
    Variable,
}

/// Where the sites of a [`Code`] stand. An edit that only moves lines changes nothing else.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Places {
    /// The id of the file's module, from which those of its sites are counted.
    pub module: i64,
    pub path: String,
    pub texts: Vec<String>,
    pub sites: Vec<Place>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Place {
    /// The position among the file's sites. It is negative if there is no other row for the site.
    pub number: i32,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub timing: Timing,
    pub is_implicit: bool,
    /// These are positions in [`Places::texts`].
    pub name: u32,
    pub receiver: u32,
    pub text: u32,
}
