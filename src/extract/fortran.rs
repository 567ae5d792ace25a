//! Fortran's statements that add to what others declare, as `dimension a(3)` and `private :: a` do.

use super::builder::Builder;
use super::facts::{Def, DefId, ExprId, Flags, Form, Kind, ScopeId, Span};
use super::strings::Name;

/// What a `public` or `private` statement speaks of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Named(Name),
    /// The names that say nothing themselves, except for bindings.
    Default,
    /// The bindings of a type that say nothing themselves.
    Bindings,
}

impl Builder<'_> {
    /// The one spelling of a name that can have several.
    pub fn folded(&mut self, name: Name) -> Name {
        if self.rules.ignores_case() {
            self.name(&self.facts.names[name].to_lowercase())
        } else {
            name
        }
    }

    /// Adds a type and flags to a variable that its scope has declared already.
    pub fn redeclare(&mut self, def: DefId, flags: Flags, ty: Option<ExprId>) {
        let earlier = self.facts[def].ty;
        let array = match (earlier, ty) {
            (Some(a), Some(b)) => self.filled_array(a, b).or_else(|| self.filled_array(b, a)),
            _ => None,
        };
        self.facts[def].ty = array.or(earlier).or(ty);
        self.facts[def].flags |= flags;
    }

    /// Of the declarations of a variable in rival branches, the likeliest counts.
    pub fn replace_declaration(
        &mut self,
        def: DefId,
        visible: Span,
        ty: Option<ExprId>,
        value: Option<ExprId>,
    ) {
        let def = &mut self.facts[def];
        def.ty = ty.or(def.ty);
        def.value = value.or(def.value);
        if def.kind != Kind::Parameter {
            def.visible = visible;
        }
    }

    /// One statement gives the rank, as a class that wraps a type, and another that type.
    fn filled_array(&mut self, array: ExprId, element: ExprId) -> Option<ExprId> {
        let Form::Generic { base, arguments } = self.facts[array].form else { return None };
        if arguments.len > 0 {
            return None;
        }
        let arguments = self.push_list(&[element]);
        Some(self.wrap(base, Form::Generic { base, arguments }))
    }

    pub fn set_access(&mut self, scope: ScopeId, subject: Subject, flags: Flags) {
        self.is_private.insert((scope, subject), flags.contains(Flags::PRIVATE));
    }

    pub fn apply_access(&mut self) {
        if !self.is_private.values().any(|&is_private| is_private) {
            return;
        }
        for def in (1..self.facts.defs.len() as u32).map(DefId) {
            if self.is_made_private(def) {
                self.facts[def].flags |= Flags::PRIVATE;
                if let Some(symbol) = self.facts[def].symbol {
                    self.facts[symbol].exported = false;
                }
            }
        }
        for import in &mut self.facts.imports {
            if self.is_private.get(&(import.scope, Subject::Default)) == Some(&true) {
                import.flags |= Flags::PRIVATE;
            }
        }
    }

    fn is_made_private(&mut self, def: DefId) -> bool {
        let Def { name, kind, flags, scope, .. } = self.facts[def];
        let own =
            if name == Name::EMPTY { Subject::Default } else { Subject::Named(self.folded(name)) };
        if let Some(&is_private) = self.is_private.get(&(scope, own)) {
            return is_private;
        }
        let default = if kind == Kind::Method { Subject::Bindings } else { Subject::Default };
        !flags.contains(Flags::EXPORTED) && self.is_private.get(&(scope, default)) == Some(&true)
    }
}
