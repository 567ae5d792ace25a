//! The project's types in what a file declares, by which a container chooses what to inject.

use super::Wirer;
use crate::extract::Name;
use crate::extract::facts::{Def, DefId, ExprId, Flags, Form, Kind};
use crate::resolve::output::Targets;
use crate::resolve::wiring::{Typed, ValueRef};

/// What a type is written for.
#[derive(Clone, Copy)]
struct Subject {
    node: ValueRef,
    position: Option<u32>,
}

impl Wirer<'_, '_> {
    pub(super) fn add_types(&mut self, targets: &Targets) {
        let facts = self.facts;
        for (id, def) in facts.each_def() {
            if let Some(ty) = def.ty
                && let Some(subject) = self.subject(id, def)
            {
                self.add_type(subject, ty, None, targets);
            }
        }
        for (number, site) in facts.sites.iter().take(self.sites.len()).enumerate() {
            if let Form::Call { callee, .. } = facts[site.call].form
                && let Form::Generic { arguments, .. } = facts[callee].form
            {
                for (position, &ty) in (0..).zip(facts.list(arguments)) {
                    let subject =
                        Subject { node: ValueRef::Result(number), position: Some(position) };
                    self.add_type(subject, ty, None, targets);
                }
            }
        }
    }

    /// Local variables and receivers are left out.
    fn subject(&mut self, id: DefId, def: &Def) -> Option<Subject> {
        if def.kind != Kind::Parameter {
            return def.symbol.map(|_| Subject { node: self.own(id), position: None });
        }
        let facts = self.facts;
        let scope = &facts[def.scope];
        let has_receiver = facts[*scope.parameters.first()?].flags.contains(Flags::RECEIVER);
        let index = scope.parameters.binary_search(&id).ok()?;
        let position = index.checked_sub(usize::from(has_receiver))? as u32;
        // A primary constructor is no symbol, so its class stands for it.
        let function = scope.def?;
        let is_primary =
            facts[function].kind == Kind::Constructor && facts[function].symbol.is_none();
        let holder = if is_primary { facts[facts[function].scope].def? } else { function };
        Some(Subject { node: self.own(holder), position: Some(position) })
    }

    fn add_type(&mut self, subject: Subject, ty: ExprId, within: Option<Name>, targets: &Targets) {
        let facts = self.facts;
        match facts[ty].form {
            Form::Name(_) | Form::Member { .. } => {
                if let Some(&ty) = targets.get(&facts[ty].at) {
                    let Subject { node, position } = subject;
                    self.wiring.types.push(Typed { node, position, ty, within });
                }
            }
            Form::Generic { base, arguments } => {
                self.add_type(subject, base, within, targets);
                let (Form::Name(name) | Form::Builtin(name) | Form::Member { name, .. }) =
                    facts[base].form
                else {
                    return;
                };
                for &argument in facts.list(arguments) {
                    self.add_type(subject, argument, Some(name), targets);
                }
            }
            Form::Either(options) => {
                for &option in facts.list(options) {
                    self.add_type(subject, option, within, targets);
                }
            }
            _ => {}
        }
    }
}
