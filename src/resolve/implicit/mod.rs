//! The calls that are not written as calls. Only those that reach the project's code give a row.
//!
//! `methods` finds what an implicit site runs, `accessors` what a mention does, and `within` what a
//! written call runs besides the function that it names.

mod accessors;
mod methods;
mod within;

pub use within::Implied;

use crate::extract::facts::Site;
use crate::resolve::db::{ExprRef, Table};
use crate::resolve::output::{Certainty, Edges, ImplicitCall, Place};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Ty};

impl Resolver<'_> {
    pub fn add_implicit_callees(&mut self, position: usize, site: &Site, edges: &mut Edges) {
        let call = self.file.at(site.call);
        for method in self.implicit_targets(call) {
            self.add_implicit(call, Place::of(position, site), method, None, edges);
        }
    }

    /// Without a `written` name, the call goes by that of its target.
    fn add_implicit(
        &mut self,
        expr: ExprRef,
        place: Place,
        target: Candidate,
        written: Option<&str>,
        edges: &mut Edges,
    ) {
        let Some(symbol) = self.symbol(target.def) else { return };
        let mut same_place = edges.implicit_calls.iter().rev().take_while(|it| it.place == place);
        if same_place.any(|other| other.symbol == symbol) {
            return;
        }
        let is_by_type = written.is_none() || target.receiver.is_object();
        edges.implicit_calls.push(ImplicitCall {
            place,
            origin: self.origin_of(expr),
            symbol,
            name: written.unwrap_or(self.program.word_of(target.def).text).to_owned(),
            certainty: if is_by_type { Certainty::Inferred } else { Certainty::Exact },
            is_dynamic: self.program[target.def].kind.is_callable() && self.is_dynamic(target),
        });
    }

    /// Whether any function of the project has this name. If none has, no type need be worked out.
    pub fn is_defined_anywhere(&mut self, name: &str) -> bool {
        let name = self.word(name).key;
        let Self { program, family, .. } = *self;
        let has = |are_methods| program.has(Table::Namesakes { family, name, are_methods });
        *self.memo.defined.entry(name).or_insert_with(|| has(true) || has(false))
    }

    /// Whether `ty` is that of an instance of one of the project's classes.
    pub fn is_project_instance(&self, ty: Ty) -> bool {
        matches!(ty, Ty::Instance(..) | Ty::This(..)) && self.is_project_class(ty)
    }
}
