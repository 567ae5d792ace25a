//! What a static type says of the values that flow: that there are none, or all that there is to know.

use super::code::{Binding, Constant, Extent, NodeId};
use super::lowering::Lowering;
use crate::extract::facts::{Flags, Kind};
use crate::resolve::ty::{Candidate, Ty, last_segment};

/// How far a type that is written down stands in for following the value.
pub enum Typed {
    /// Nothing can flow here, or nothing but this.
    Wholly(Option<NodeId>),
    /// What flows here comes on top of this.
    Partly(Option<NodeId>),
}

impl Lowering<'_, '_> {
    pub fn typed(&mut self, ty: Ty) -> Typed {
        if !self.rules.optional_types {
            return match self.may_hold_function(ty) {
                true => Typed::Partly(None),
                false => Typed::Wholly(None),
            };
        }
        let values = self.values_of(ty);
        let mut alternatives = self.resolver.types.alternatives(ty).into_iter();
        match alternatives.all(|ty| self.is_plain_data(ty) || self.is_nominal(ty)) {
            true => Typed::Wholly(values),
            false => Typed::Partly(values),
        }
    }

    /// The values that a type names.
    pub fn values_of(&mut self, ty: Ty) -> Option<NodeId> {
        let alternatives = self.resolver.types.alternatives(ty).into_iter();
        let values = Vec::from_iter(alternatives.map(|ty| self.value_of(ty)));
        self.draft.either(values)
    }

    fn value_of(&mut self, ty: Ty) -> Option<NodeId> {
        let (constant, def) = match ty {
            Ty::Callable(overloads) => return self.function(self.resolver.types.first(overloads)),
            _ if !self.rules.optional_types || self.resolver.type_parameter(ty).is_some() => {
                return None;
            }
            Ty::Module(def) => (Constant::Module, def),
            Ty::Class(def, _) => (Constant::Class(Extent::WithSubclasses), def),
            Ty::Instance(def, _) | Ty::This(def, _) => match self.program[def].kind {
                Kind::Object => (Constant::Record, def),
                _ => (Constant::Instance(Extent::WithSubclasses), def),
            },
            _ => return None,
        };
        self.constant(constant, def)
    }

    /// A function as a value, with the receiver that it was found on.
    pub fn function(&mut self, function: Candidate) -> Option<NodeId> {
        let takes_all = self.resolver.explicit_parameters(function).len()
            == self.program.parameters(function.def).len();
        let binding = if self.resolver.is_dynamic(function) {
            Binding::Dynamic
        } else if takes_all {
            Binding::Unbound
        } else {
            Binding::Bound
        };
        self.constant(Constant::Function(binding), function.def)
    }

    /// Whether only a class of the project and its subclasses fit `ty`.
    fn is_nominal(&mut self, ty: Ty) -> bool {
        let (Ty::Instance(class, _) | Ty::This(class, _)) = ty else { return false };
        if self.is_library(class) || !matches!(self.program[class].kind, Kind::Class | Kind::Enum) {
            return false;
        }
        let layers = self.resolver.layers(ty);
        let mut libraries = layers.iter().filter_map(|layer| self.resolver.library_name(layer.ty));
        !self.rules.is_python() || libraries.all(|name| last_segment(&name) != "Protocol")
    }

    /// A number, a string, or a collection of those.
    pub fn is_plain_data(&mut self, ty: Ty) -> bool {
        match ty {
            Ty::External(label) => self.is_primitive(&self.resolver.types.text(label)),
            Ty::Instance(class, arguments) if self.is_library(class) => {
                let arguments = self.resolver.types.items(arguments);
                match arguments.is_empty() {
                    true => self.is_primitive(self.program.word_of(class).text),
                    false => arguments.iter().all(|&argument| self.is_plain_data(argument)),
                }
            }
            _ => false,
        }
    }

    fn is_primitive(&self, name: &str) -> bool {
        self.rules.primitives.contains(name) || self.rules.numbers.contains(name)
    }

    /// Where every value has a type, only functions are left to follow.
    pub fn may_hold_function(&mut self, ty: Ty) -> bool {
        if let Some(&known) = self.may_hold_function.get(&ty) {
            return known;
        }
        // A type may be among its own items.
        self.may_hold_function.insert(ty, false);
        let parts = self.resolver.types.items(ty.parts());
        let holds = match ty {
            Ty::Unknown | Ty::Callable(_) | Ty::Signature(_) => true,
            Ty::External(_) => !self.is_plain_data(ty),
            Ty::Tuple(_) | Ty::Union(_) => parts.iter().any(|&part| self.may_hold_function(part)),
            Ty::Instance(..) => {
                self.resolver.type_parameter(ty).is_some()
                    || self.is_function_type(ty)
                    || parts.iter().any(|&part| self.may_hold_function(part))
                    || self.container_named_by(ty).is_some_and(|it| self.may_hold_function(it))
            }
            _ => false,
        };
        self.may_hold_function.insert(ty, holds);
        holds
    }

    /// The `[]Handler` of Go's `type Chain []Handler`.
    pub fn container_named_by(&mut self, ty: Ty) -> Option<Ty> {
        ty.class_def().filter(|&class| self.rules.is_go() && self.fields(class).is_empty())?;
        let layers = self.resolver.layers(ty);
        layers.iter().map(|layer| layer.ty).find(|&base| {
            base != ty
                && base.class_def().is_some_and(|class| self.is_library(class))
                && !self.resolver.types.items(base.parts()).is_empty()
        })
    }

    fn is_function_type(&mut self, ty: Ty) -> bool {
        let Some(class) = ty.class_def() else { return false };
        if self.program[class].kind != Kind::Interface || self.is_library(class) {
            return self.resolver.signature_of(ty).is_some();
        }
        let members = self.program.members(class);
        let abstract_methods = members.filter(|&it| self.resolver.has_flag(it, Flags::ABSTRACT));
        self.rules.functional_interfaces && abstract_methods.take(2).count() < 2
    }
}
