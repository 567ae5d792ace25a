//! The flags of a definition or an import.

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// What a query says of a definition or an import with `(#set! flag)`. Each flag has one meaning,
    /// which `docs/adding-a-language.md` gives.
    #[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u64 {
        // Any definition
        const EXPORTED = 1 << 0;
        const PRIVATE = 1 << 1;
        const TEST = 1 << 2;
        const HIDDEN = 1 << 3;
        const UNLISTED = 1 << 4;
        const ALIASED = 1 << 5;

        // Functions and classes
        const STATIC = 1 << 6;
        const CLASS_METHOD = 1 << 7;
        const PROPERTY = 1 << 8;
        const VIRTUAL = 1 << 9;
        const ABSTRACT = 1 << 10;
        const ASYNC = 1 << 11;
        const OWN_THIS = 1 << 12;
        const EXTENSION = 1 << 13;
        const DECLARATION = 1 << 14;
        const EXTERN = 1 << 15;
        const PARTIAL = 1 << 16;
        const SINGLETON = 1 << 17;
        const TRAILING_LAMBDA = 1 << 18;
        const HAS_METACLASS = 1 << 53;
        const DELEGATING = 1 << 63;

        // Parameters and variables
        const RECEIVER = 1 << 19;
        const OPTIONAL = 1 << 20;
        const VARIADIC = 1 << 21;
        const VARIADIC_KEYWORDS = 1 << 22;
        const KEYWORD_ONLY = 1 << 23;
        const IMPLICIT = 1 << 24;
        const NARROWING = 1 << 25;
        const TYPE_GUARD = 1 << 26;

        // Where a name is visible
        const HOISTED = 1 << 27;
        const GLOBAL = 1 << 28;
        const UNSCOPED = 1 << 29;
        const MEMBER = 1 << 30;
        const OUTWARD = 1 << 31;
        const TRANSPARENT = 1 << 32;

        // Imports
        const TYPE_ONLY = 1 << 33;
        const DEFERRED = 1 << 34;
        const ERASABLE = 1 << 35;
        const INLINE = 1 << 36;
        const REQUIRED = 1 << 37;
        const SYSTEM = 1 << 38;
        const PACKAGE_NAME = 1 << 39;

        // C++
        const READ_ONLY = 1 << 40;
        const POINTER = 1 << 41;
        const MOVED = 1 << 42;
        const CONSTRAINED = 1 << 51;

        // Fortran
        const FORWARD = 1 << 43;
        const GENERIC_BINDING = 1 << 44;
        const ELEMENTAL = 1 << 45;
        const SEPARATE = 1 << 46;
        const EXTERNAL_PROCEDURE = 1 << 47;
        const SEES_PRIVATE = 1 << 48;
        const RENAME = 1 << 49;

        /// No query sets this: a decorator may put another function in its place.
        const DECORATED = 1 << 56;
        /// No query sets this: it is a variable that is given another value.
        const REASSIGNED = 1 << 52;

        // Vue, Svelte and Angular
        const COMPONENT = 1 << 54;
        const REGISTERED = 1 << 55;

        // C#
        const POSITIONAL = 1 << 50;

        // Implicit calls, and the members that a compiler generates
        const INDIRECT = 1 << 57;
        const GETTER = 1 << 58;
        const SETTER = 1 << 59;
        const DELETER = 1 << 60;
        const LOMBOK = 1 << 61;

        /// No query sets this: it is a value that is stored or passed on.
        const KEPT = 1 << 62;
    }
}

#[cfg(test)]
mod tests {
    use bitflags::Flags as _;

    use super::Flags;

    #[test]
    fn no_two_flags_share_a_bit() {
        assert_eq!(Flags::all().bits().count_ones() as usize, Flags::FLAGS.len());
    }
}
