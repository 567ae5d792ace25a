//! The calls that a language makes where none is written: of operators, loops and accessors.
//!
//! Whether one runs any of the project's code hangs on types, so each is kept for `resolve` to judge.

use smallvec::SmallVec;

use super::builder::{Builder, UNKNOWN};
use super::captures::{Holes, Part, Role};
use super::exprs::Position;
use super::facts::{Access, AccessMode, CallStyle, ExprId, Form, List, ScopeId, Site, Span, Usage};
use super::formats::{self, Filler};
use super::marks::Mark;
use super::strings::Name;
use super::text;

/// What the implicit calls at one place have in common.
#[derive(Clone, Copy)]
struct Operands {
    object: ExprId,
    /// The text that stands for the object.
    written: Span,
    arguments: List,
    scope: ScopeId,
    at: u32,
}

impl Builder<'_> {
    /// A read or a write runs an accessor if its name turns out to be a property.
    pub fn usual_access(&mut self, expr: ExprId, usage: Usage, line: u32) -> Option<Access> {
        let is_member = matches!(self.facts[expr].form, Form::Member { .. });
        let may_be_member = is_member || self.rules.implicit_receiver || self.has_template;
        if !self.rules.implicit.accessors || !may_be_member {
            return None;
        }
        match usage {
            Usage::Read => Some(self.access(AccessMode::Get, expr, line)),
            Usage::Write => Some(self.access(AccessMode::Set, expr, line)),
            _ => None,
        }
    }

    pub fn access(&mut self, mode: AccessMode, expr: ExprId, line: u32) -> Access {
        let column = self.facts[expr].at + 1 - self.text.start_of(line);
        Access { mode, column, text: self.line_text(line) }
    }

    /// Runs last, so that its expressions come after all those that are written.
    pub fn add_implicit_calls(&mut self) {
        let written = self.facts.exprs.len();
        for (index, mark) in self.marks.iter().enumerate() {
            let scope = self.progress[index].scope;
            match mark.role {
                Role::Implicit => self.add_implicit(mark, scope),
                Role::Format(holes) => self.add_conversions(mark, holes, scope),
                _ => {}
            }
        }
        if self.component.is_some() {
            self.call_component_hooks();
        }
        self.facts.implicit_exprs = (self.facts.exprs.len() - written) as u32;
    }

    fn add_implicit(&mut self, mark: &Mark, scope: ScopeId) {
        let methods = mark.settings.calls.iter().filter(|method| !method.is_empty());
        let methods: SmallVec<[Name; 2]> =
            methods.filter_map(|method| self.method_name(method, mark, scope)).collect();
        let Some(&first) = methods.first() else { return };
        let Some(operands) = self.operands(mark, scope) else { return };
        for method in methods {
            self.push_implicit(operands, method);
        }
        if mark.settings.then.is_empty() {
            return;
        }
        let result =
            Form::Via { object: operands.object, method: self.own_name(first), optional: true };
        let object = self.push_expr(result, scope, operands.at);
        let arguments = self.push_list(&[]);
        for method in &mark.settings.then {
            let method = self.name(method);
            self.push_implicit(Operands { object, arguments, ..operands }, method);
        }
    }

    /// A method's name without that of its trait.
    fn own_name(&mut self, method: Name) -> Name {
        let own = self.facts.names[method].split_once("::").map(|(_, own)| own.to_owned());
        own.map_or(method, |own| self.name(&own))
    }

    /// In `template`, `{name}` and `{}` stand for the mark's text. With the latter, the result is a
    /// key of the language's operators.
    fn method_name(&mut self, template: &str, mark: &Mark, scope: ScopeId) -> Option<Name> {
        let written = self.text.slice(mark.span);
        let Some(after) = template.strip_prefix("{}") else {
            return Some(match template.split_once("{name}") {
                Some((before, after)) => self.name(&[before, written, after].concat()),
                None => self.name(template),
            });
        };
        let key = if self.rules.ignores_case() {
            written.to_ascii_lowercase()
        } else {
            written.to_owned()
        };
        let method = self.rules.implicit.operators.get(&(key + after))?;
        // The file may have a function of its own by the name of a builtin.
        if after == "()" {
            let builtin = self.name(written);
            if self.visible_def(scope, builtin).is_some() {
                return None;
            }
        }
        Some(self.name(method))
    }

    /// A `@type` stands for a value of that type, after the others. There are no operands if none of
    /// them can be the project's.
    fn operands(&mut self, mark: &Mark, scope: ScopeId) -> Option<Operands> {
        let written = mark.part(Part::Object).or(mark.part(Part::Type))?;
        let spans = mark.part(Part::Object).into_iter().chain(mark.parts(Part::Argument));
        let mut values: SmallVec<[ExprId; 4]> =
            spans.map(|span| self.expr(span, Position::Value)).collect();
        if let Some(ty) = self.part(mark, Part::Type, Position::Type) {
            if ty == UNKNOWN {
                return None;
            }
            values.push(self.wrap(ty, Form::Cast(ty)));
        }
        // The method of `2 * v` may be that of `v`, and that of `a + b` one of neither.
        let is_named = |&value: &ExprId| {
            !matches!(self.facts[value].form, Form::Unknown | Form::Null | Form::Literal { .. })
        };
        if !values.iter().take(2).any(is_named) {
            return None;
        }
        let arguments = self.push_list(&values[1..]);
        Some(Operands { object: values[0], written, arguments, scope, at: mark.span.start })
    }

    /// Adds the method by which each hole of a format string makes text of its value.
    fn add_conversions(&mut self, mark: &Mark, holes: Holes, scope: ScopeId) {
        let Some(string) = mark.part(Part::Value) else { return };
        let mut values = mark.parts(Part::Argument);
        values.retain(|value| value.start >= string.end);
        for hole in formats::holes(self.text.slice(string), holes) {
            let Some(method) = self.rules.implicit.operators.get(&hole.conversion) else {
                continue;
            };
            let (object, written) = match hole.filler {
                Filler::Position(position) => match values.get(position) {
                    Some(&value) => (self.expr(value, Position::Value), value),
                    None => continue,
                },
                Filler::Name(name) => {
                    let start = string.start + name.start as u32;
                    let written = Span { start, end: start + name.len() as u32 };
                    (self.captured(written, &values, scope), written)
                }
            };
            if !matches!(self.facts[object].form, Form::Unknown | Form::Literal { .. }) {
                let method = self.name(method);
                let arguments = self.push_list(&[]);
                let at = written.start;
                self.push_implicit(Operands { object, written, arguments, scope, at }, method);
            }
        }
    }

    /// What a name in a hole means: the argument with that keyword, or in Rust else the variable.
    fn captured(&mut self, hole: Span, values: &[Span], scope: ScopeId) -> ExprId {
        let name = self.text.slice(hole);
        let has_keyword = |value: &&Span| {
            let rest = self.text.slice(**value).strip_prefix(name).map(str::trim_start);
            rest.is_some_and(|rest| rest.starts_with('=') && !rest.starts_with("=="))
        };
        match values.iter().find(has_keyword) {
            Some(&value) => self.expr(value, Position::Value),
            None if self.rules.is_rust() => {
                let form = if name == "self" { Form::This } else { Form::Name(self.name(name)) };
                self.push_expr(form, scope, hole.start)
            }
            None => UNKNOWN,
        }
    }

    /// A call without arguments, of a method of an object that is not written there.
    pub fn push_call_of_member(&mut self, object: ExprId, name: Name, scope: ScopeId, at: u32) {
        let arguments = self.push_list(&[]);
        let written = Span { start: at, end: at };
        self.push_implicit(Operands { object, written, arguments, scope, at }, name);
    }

    fn push_implicit(&mut self, operands: Operands, name: Name) {
        let Operands { object, written, arguments, scope, at } = operands;
        let callee = self.push_expr(Form::Member { object, name, is_path: false }, scope, at);
        let call = Form::Call { callee, arguments, style: CallStyle::Implicit };
        let line = self.text.line_of(at);
        let site = Site {
            call: self.push_expr(call, scope, at),
            name,
            line,
            column: at + 1 - self.text.start_of(line),
            end_line: line,
            receiver: self.shown(&text::receiver(self.text.slice(written))),
            text: self.line_text(line),
        };
        self.facts.sites.push(site);
    }
}
