//! The kinds of definition.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Module,
    /// Unlike a module, a namespace is shared with every other of the same name.
    Namespace,
    Class,
    Interface,
    Enum,
    Variant,
    Alias,
    /// A block of members for a type that is defined elsewhere.
    Extension,
    /// An object literal or an anonymous class.
    Object,
    Function,
    Method,
    Constructor,
    Macro,
    Lambda,
    Field,
    Variable,
    Constant,
    Parameter,
    TypeParameter,
    Import,
    Section,
    Key,
}

impl Kind {
    /// The value of the `kind` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Module | Self::Namespace => "module",
            Self::Class | Self::Extension | Self::Object => "class",
            Self::Interface => "interface",
            Self::Enum => "enum",
            Self::Variant => "variant",
            Self::Alias | Self::TypeParameter => "type",
            Self::Function | Self::Lambda => "function",
            Self::Method => "method",
            Self::Constructor => "constructor",
            Self::Macro => "macro",
            Self::Field => "field",
            Self::Variable | Self::Parameter | Self::Import => "variable",
            Self::Constant => "constant",
            Self::Section => "section",
            Self::Key => "key",
        }
    }

    /// The kind that a value of the `kind` column chiefly stands for.
    pub fn parse(text: &str) -> Self {
        use Kind::*;
        let kinds = [
            Function,
            Method,
            Class,
            Field,
            Variable,
            Constant,
            Module,
            Constructor,
            Interface,
            Enum,
            Variant,
            Alias,
            Macro,
            Section,
        ];
        kinds.into_iter().find(|kind| kind.as_str() == text).unwrap_or(Key)
    }

    pub fn is_callable(self) -> bool {
        use Kind::{Constructor, Function, Lambda, Macro, Method};
        matches!(self, Function | Method | Constructor | Macro | Lambda)
    }

    /// Whether its body holds members.
    pub fn is_class_like(self) -> bool {
        use Kind::{Class, Enum, Extension, Interface, Object, Variant};
        matches!(self, Class | Interface | Enum | Variant | Extension | Object)
    }

    pub fn is_module_like(self) -> bool {
        matches!(self, Self::Module | Self::Namespace)
    }

    pub fn is_variable(self) -> bool {
        use Kind::{Constant, Field, Parameter, Variable};
        matches!(self, Field | Variable | Constant | Parameter)
    }
}
