//! The values that flow, and the tables of the whole project that they point into.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::resolve::code::{
    Argument, Binding, Extent, Flavor, NameId, NodeId, ParameterKind, Selector, Slot,
};

macro_rules! tables {
    ($($id:ident => $field:ident: $item:ty,)*) => {
        #[derive(Default)]
        pub struct Model {
            $(pub $field: Table<$id, $item>,)*
            pub names: Names,
        }
        $(
            #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub struct $id(u32);

            impl Id for $id {
                fn new(position: usize) -> Self {
                    Self(position as u32)
                }
            }

            impl Index<$id> for Model {
                type Output = $item;

                fn index(&self, id: $id) -> &$item {
                    &self.$field.items[id.0 as usize]
                }
            }

            impl IndexMut<$id> for Model {
                fn index_mut(&mut self, id: $id) -> &mut $item {
                    &mut self.$field.items[id.0 as usize]
                }
            }
        )*
    };
}

tables! {
    Entity => entities: Definition,
    FunctionId => functions: Function,
    ParameterId => parameters: Parameter,
    CallId => calls: Call,
    SiteId => sites: Site,
    ContainerId => containers: Container,
    SymbolicId => symbolics: Symbolic,
    ActivationId => activations: Activation,
}

pub trait Id {
    fn new(position: usize) -> Self;
}

pub struct Table<I, T> {
    items: Vec<T>,
    id: std::marker::PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), id: std::marker::PhantomData }
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn next_id(&self) -> I {
        I::new(self.items.len())
    }

    pub fn push(&mut self, item: T) -> I {
        let id = self.next_id();
        self.items.push(item);
        id
    }

    pub fn ids(&self) -> impl Iterator<Item = I> + use<I, T> {
        (0..self.items.len()).map(I::new)
    }
}

#[derive(Default)]
pub struct Names {
    texts: Vec<String>,
    ids: FxHashMap<String, NameId>,
}

impl Names {
    pub fn intern(&mut self, text: String) -> NameId {
        *self.ids.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            NameId(self.texts.len() as u32 - 1)
        })
    }

    pub fn text(&self, name: NameId) -> &str {
        &self.texts[name.0 as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    Function(Entity, Binding),
    Class(Entity, Extent),
    Instance(Entity, Extent),
    Record(Entity),
    Module(Entity),
    Container(ContainerId),
    Symbolic(SymbolicId),
}

/// A way from one value to others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Member(NameId),
    /// The members whose names fit a pattern.
    Members(NameId),
    Items(Selector),
    /// It is given some of its arguments.
    Partial,
    /// What a call of it gives.
    Result,
}

/// What is known of a function, class, module or variable.
#[derive(Default)]
pub struct Definition {
    pub symbol: Option<i64>,
    pub test_file: Option<u32>,
    /// It is an object literal that is no table.
    pub is_stateful: bool,
    pub function: Option<FunctionId>,
    /// The class of a method, where instances are followed.
    pub class: Option<Entity>,
    /// The node of a variable.
    pub node: Option<NodeId>,
    /// The methods that may run in place of this one.
    pub overriders: Vec<Entity>,
}

pub struct Function {
    /// There is none if it only passes a call on to a method and its overriders.
    pub entity: Option<Entity>,
    pub owner: Entity,
    pub stands_for_owner: bool,
    pub parent: Option<Entity>,
    pub has_receiver: bool,
    pub flavor: Flavor,
    pub parameters: Vec<Formal>,
    pub result: Option<NodeId>,
    pub wrappers: Option<NodeId>,
}

/// A parameter as a call sees it.
#[derive(Clone, Copy)]
pub struct Formal {
    pub name: NameId,
    pub kind: ParameterKind,
    /// There is none if nothing that is followed can be passed for it.
    pub id: Option<ParameterId>,
}

pub struct Parameter {
    pub function: FunctionId,
    pub name: NameId,
    /// All that is passed for it.
    pub passed: NodeId,
    /// Each call that passes something, with that.
    pub arguments: Vec<(CallId, NodeId)>,
}

pub struct Call {
    pub callee: NodeId,
    pub arguments: Vec<Argument>,
    pub result: Option<NodeId>,
    pub site: Option<SiteId>,
    pub is_static: bool,
}

pub struct Site {
    /// The position among the files, and among that file's sites.
    pub file: u32,
    pub position: u32,
    pub caller: Entity,
    pub name: NameId,
    pub is_implicit: bool,
    pub is_decorator: bool,
    pub stated: SmallVec<[Entity; 1]>,
}

#[derive(Clone)]
pub struct Container {
    /// Sorted.
    pub slots: Vec<(Slot, NodeId)>,
    pub is_map: bool,
    /// How often it has been made anew for a caller.
    pub copies: u8,
}

impl Container {
    /// The nodes of the slots that a selector picks.
    pub fn selected(&self, selector: Selector) -> impl Iterator<Item = NodeId> {
        let from =
            |first: Slot| &self.slots[self.slots.partition_point(|&(slot, _)| slot < first)..];
        let exactly = |wanted: Slot| {
            let rest = from(wanted);
            &rest[..rest.partition_point(|&(slot, _)| slot == wanted)]
        };
        let chosen = match selector {
            Selector::Whole => [&self.slots[..], &[]],
            Selector::KeysOrItems if self.is_map => [exactly(Slot::Key), &[]],
            Selector::KeysOrItems | Selector::At(Slot::Anywhere) => [from(Slot::Anywhere), &[]],
            Selector::At(slot @ Slot::Key) | Selector::Exactly(slot) => [exactly(slot), &[]],
            Selector::From(position) => [from(Slot::Position(position)), &[]],
            Selector::At(slot) => [exactly(slot), exactly(Slot::Anywhere)],
        };
        chosen.into_iter().flatten().map(|&(_, node)| node)
    }
}

/// Whatever is passed for a parameter, or what some steps lead to from that.
///
/// A function that returns one gives each caller back what that caller passed. And a call of one is
/// known to hang on the caller, so a helper joins no caller to another's function.
#[derive(Clone, Copy)]
pub struct Symbolic {
    pub parameter: ParameterId,
    pub derived: Option<(SymbolicId, Step)>,
    pub steps: u8,
    /// The node with all the values that it stands for, once that has been needed.
    pub actual: Option<NodeId>,
}

/// One call of one function, whose result is wanted.
pub struct Activation {
    pub function: FunctionId,
    pub arguments: SmallVec<[(ParameterId, NodeId); 2]>,
    /// How many containers have been made anew for it.
    pub copies: u8,
}

/// A read or a write of a member, which is a call if that is a property.
pub struct Access {
    pub object: NodeId,
    pub is_write: bool,
    pub site: SiteId,
}
