//! What an expression can stand for. Types are small copyable values; their parts are interned.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::db::{DefRef, Key, NamespaceId};
use crate::lang::Family;

/// A type with more parts loses them, or `x = (x, x)` repeated would double the work each time.
const MAX_TYPE_SIZE: u32 = 200;
/// A value that can be of more types than this says too little to follow.
const MAX_UNION_MEMBERS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ty {
    Unknown,
    Null,
    /// A file, or a module within one.
    Module(DefRef),
    /// A Python package without a file of its own.
    Folder(Label),
    Namespace(NamespaceId),
    /// A class as a value.
    Class(DefRef, TypeList),
    /// A value of a class, or of a type parameter.
    Instance(DefRef, TypeList),
    /// The receiver of a method of this class, which a caller knows more exactly.
    This(DefRef, TypeList),
    /// The receiver, seen from the bases of this class.
    Super(DefRef),
    /// The overloads of a function.
    Callable(Overloads),
    /// A function's type: its parameters, and last its result.
    Signature(TypeList),
    Tuple(TypeList),
    Union(TypeList),
    /// Anything from a library, by its dotted name.
    External(Label),
}

impl Ty {
    pub fn is_known(self) -> bool {
        !matches!(self, Self::Unknown | Self::Null)
    }

    pub fn known(self) -> Option<Self> {
        self.is_known().then_some(self)
    }

    /// The class and the type arguments of a class or an instance.
    pub fn nominal(self) -> Option<(DefRef, TypeList)> {
        match self {
            Self::Class(def, args) | Self::Instance(def, args) | Self::This(def, args) => {
                Some((def, args))
            }
            _ => None,
        }
    }

    /// Whether a member of it is found by a type, and not by the rules of scope.
    pub fn is_object(self) -> bool {
        matches!(self, Self::Instance(..) | Self::This(..) | Self::Super(_) | Self::External(_))
    }

    pub fn class_def(self) -> Option<DefRef> {
        self.nominal().map(|(def, _)| def)
    }

    pub fn instance(self) -> Self {
        self.nominal().map_or(self, |(def, args)| Self::Instance(def, args))
    }

    pub fn class(self) -> Self {
        self.nominal().map_or(self, |(def, args)| Self::Class(def, args))
    }

    /// The types that this one is made of.
    pub fn parts(self) -> TypeList {
        match self {
            Self::Signature(parts) | Self::Tuple(parts) | Self::Union(parts) => parts,
            _ => self.nominal().map_or(TypeList::NONE, |(_, args)| args),
        }
    }
}

/// A definition that a name may mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub def: DefRef,
    /// What it was looked up on, if it is a member.
    pub receiver: Ty,
    /// The receiver, seen as the type that has the member.
    pub layer: Ty,
}

impl From<DefRef> for Candidate {
    fn from(def: DefRef) -> Self {
        Self { def, receiver: Ty::Unknown, layer: Ty::Unknown }
    }
}

pub type Candidates = SmallVec<[Candidate; 2]>;

pub type Defs = SmallVec<[DefRef; 2]>;

pub type TyVec = SmallVec<[Ty; 4]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layer {
    /// The type itself or one of its ancestors.
    pub ty: Ty,
    /// A block that declares members of it. A library's type has none.
    pub block: Option<DefRef>,
}

/// How many assignments to a field or a variable are tried for one that tells its type.
pub const MAX_ASSIGNMENTS: usize = 8;
/// Ancestors beyond this many are not searched, which keeps a long chain of classes linear.
pub const MAX_LAYERS: usize = 256;

/// What members can be attached to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Def(DefRef),
    Namespace(NamespaceId),
    /// A library's type, by its last name.
    External(Family, Key),
    /// Every type, as for `impl<T> Trait for T`.
    Any(Family),
}

/// What type parameters stand for at one use.
#[derive(Debug, Clone, Default)]
pub struct Bindings {
    pub types: SmallVec<[(DefRef, Ty); 2]>,
    /// What `Self` stands for.
    pub receiver: Option<Ty>,
}

impl Bindings {
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    pub fn get(&self, parameter: DefRef) -> Option<Ty> {
        let found = self.types.iter().find(|(def, _)| *def == parameter);
        found.map(|&(_, ty)| ty)
    }

    /// The first thing that is learned about a parameter stands.
    pub fn bind(&mut self, parameter: DefRef, ty: Ty) {
        match self.types.iter_mut().find(|(def, _)| *def == parameter) {
            Some((_, old)) if !old.is_known() => *old = ty,
            Some(_) => {}
            None => self.types.push((parameter, ty)),
        }
    }
}

/// The byte of a use that sees all of a scope, as one in another file does.
pub const AT_END: u32 = u32::MAX - 1;

/// Where a name is used, as one of the scopes around it sees that.
#[derive(Clone, Copy)]
pub struct UseSite {
    pub at: u32,
    /// It is in a function's body, which runs later and so sees what is defined after it.
    pub is_deferred: bool,
}

impl UseSite {
    pub const OUTSIDE: Self = Self { at: AT_END, is_deferred: true };
}

/// Who looks into a scope.
#[derive(Clone, Copy)]
pub enum Viewer {
    /// The code within it.
    Own,
    Importer,
}

/// The outcome of looking a name up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Nothing,
    /// One definition, or several that the use must choose from. The likeliest is first.
    Defs(Overloads),
    /// Something that no definition stands for, such as a package or a library's name.
    Value(Ty),
}

impl Found {
    pub fn some(self) -> Option<Self> {
        (self != Self::Nothing).then_some(self)
    }

    /// Unless nothing is known of it, or only that a library may have it.
    pub fn defined(self) -> Option<Self> {
        self.some().filter(|found| !matches!(found, Self::Value(Ty::External(_))))
    }
}

/// What kind of thing a name's position asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NameUse {
    Value,
    Type,
    Callable,
    Macro,
}

/// An interned list of types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeList(u32);

impl TypeList {
    pub const NONE: Self = Self(0);
}

/// An interned list of candidates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Overloads(u32);

/// An interned name or path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(u32);

struct Interner<T: ?Sized> {
    items: Vec<Rc<T>>,
    ids: FxHashMap<Rc<T>, u32>,
}

impl<T: ?Sized + Hash + Eq> Interner<T>
where
    for<'t> Rc<T>: From<&'t T>,
{
    fn new() -> Self {
        Self { items: Vec::new(), ids: FxHashMap::default() }
    }

    fn intern(&mut self, item: &T) -> u32 {
        if let Some(&id) = self.ids.get(item) {
            return id;
        }
        let id = self.items.len() as u32;
        let item = Rc::<T>::from(item);
        self.items.push(item.clone());
        self.ids.insert(item, id);
        id
    }
}

pub struct Types {
    lists: Interner<[Ty]>,
    sizes: Vec<u32>,
    overloads: Interner<[Candidate]>,
    labels: Interner<str>,
}

impl Types {
    pub fn new() -> Self {
        let mut types = Self {
            lists: Interner::new(),
            sizes: Vec::new(),
            overloads: Interner::new(),
            labels: Interner::new(),
        };
        types.list(&[]);
        types
    }

    pub fn list(&mut self, items: &[Ty]) -> TypeList {
        let sizes = items.iter().map(|ty| 1 + self.sizes[ty.parts().0 as usize]);
        let size: u32 = sizes.sum();
        if size > MAX_TYPE_SIZE {
            return TypeList::NONE;
        }
        let id = self.lists.intern(items);
        if id as usize == self.sizes.len() {
            self.sizes.push(size);
        }
        TypeList(id)
    }

    pub fn items(&self, list: TypeList) -> Rc<[Ty]> {
        self.lists.items[list.0 as usize].clone()
    }

    /// A value of any of these types. What is unknown or null has no members, and is left out.
    pub fn union(&mut self, types: &[Ty]) -> Ty {
        let mut members = SmallVec::<[Ty; 4]>::new();
        for member in types.iter().flat_map(|&ty| self.alternatives(ty)) {
            if member.is_known() && !members.contains(&member) {
                if members.len() == MAX_UNION_MEMBERS {
                    return Ty::Unknown;
                }
                members.push(member);
            }
        }
        match members[..] {
            [] if !types.is_empty() && !types.contains(&Ty::Unknown) => Ty::Null,
            [] => Ty::Unknown,
            [only] => only,
            _ => Ty::Union(self.list(&members)),
        }
    }

    /// The part of `ty` at a position, such as an item of a tuple or a type argument.
    pub fn part(&self, ty: Ty, position: usize) -> Ty {
        self.items(ty.parts()).get(position).copied().unwrap_or(Ty::Unknown)
    }

    /// The members of a union, or else the type itself.
    pub fn alternatives(&self, ty: Ty) -> SmallVec<[Ty; 2]> {
        match ty {
            Ty::Union(members) if members != TypeList::NONE => self.items(members)[..].into(),
            Ty::Union(_) => [Ty::Unknown][..].into(),
            _ => [ty][..].into(),
        }
    }

    pub fn overloads(&mut self, candidates: &[Candidate]) -> Overloads {
        Overloads(self.overloads.intern(candidates))
    }

    pub fn found(&mut self, candidates: &[Candidate]) -> Found {
        match candidates {
            [] => Found::Nothing,
            _ => Found::Defs(self.overloads(candidates)),
        }
    }

    /// Never empty.
    pub fn candidates(&self, overloads: Overloads) -> Rc<[Candidate]> {
        self.overloads.items[overloads.0 as usize].clone()
    }

    pub fn first(&self, overloads: Overloads) -> Candidate {
        self.overloads.items[overloads.0 as usize][0]
    }

    /// The likeliest definition, if any was found.
    pub fn likeliest(&self, found: Found) -> Option<Candidate> {
        match found {
            Found::Defs(defs) => Some(self.first(defs)),
            _ => None,
        }
    }

    pub fn label(&mut self, text: &str) -> Label {
        Label(self.labels.intern(text))
    }

    pub fn external(&mut self, name: &str) -> Ty {
        Ty::External(self.label(name))
    }

    pub fn text(&self, label: Label) -> Rc<str> {
        self.labels.items[label.0 as usize].clone()
    }
}

/// The last part of a library's dotted or slashed name.
pub fn last_segment(name: &str) -> &str {
    name.rsplit(['.', ':', '/', '\\']).next().unwrap_or(name)
}
