//! Expressions and types, and the calls and mentions among them.

use smallvec::SmallVec;

use super::builder::{Builder, UNKNOWN};
use super::captures::{Hints, Part, Role, Syntax};
use super::facts::{
    CallStyle, Context, DefId, ExprId, Flags, Form, ImportKind, List, LookedUpAs, ScopeId, Site,
    Span, Usage,
};
use super::marks::Mark;
use super::strings::{Name, Text};
use super::text;
use crate::lang::component::{camel_case, pascal_case};

/// Where an expression stands, which decides what kind of use its name is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Value,
    Type,
    Target,
    Callee,
}

impl Position {
    /// The position of the parts of an expression in this one.
    fn inside(self) -> Self {
        match self {
            Self::Type => Self::Type,
            _ => Self::Value,
        }
    }
}

impl Builder<'_> {
    /// Reads an expression that no other has read as its part.
    pub fn read(&mut self, index: usize, syntax: Syntax) {
        let mark = &self.marks[index];
        let position = match syntax {
            // Nothing can ask for the type of these; their parts are read in their turn.
            Syntax::Literal | Syntax::Null | Syntax::This | Syntax::Either | Syntax::Tuple => {
                return;
            }
            Syntax::Same if mark.settings.via.is_none() => return,
            Syntax::Generic if mark.settings.via.is_some() => Position::Value,
            Syntax::Generic | Syntax::Signature | Syntax::ClassOf => Position::Type,
            _ if mark.flags.contains(Flags::TYPE_ONLY) => Position::Type,
            _ => Position::Value,
        };
        self.expr_of(index, syntax, position);
    }

    pub fn expr(&mut self, span: Span, position: Position) -> ExprId {
        match self.search_mark(span) {
            Ok((index, syntax)) => self.expr_of(index, syntax, position),
            Err(_) if position == Position::Type => UNKNOWN,
            Err(next) => self.with_shape(UNKNOWN, span, next),
        }
    }

    pub fn part(&mut self, mark: &Mark, part: Part, position: Position) -> Option<ExprId> {
        mark.part(part).map(|span| self.expr(span, position))
    }

    pub fn list(&mut self, mark: &Mark, part: Part, position: Position) -> List {
        let spans = mark.parts(part).into_iter();
        let items: SmallVec<[_; 4]> = spans.map(|span| self.expr(span, position)).collect();
        self.push_list(&items)
    }

    /// The `@type` of a mark, inside the prelude's class if its pattern sets one.
    pub fn type_of(&mut self, mark: &Mark, scope: ScopeId) -> Option<ExprId> {
        let written = self.part(mark, Part::Type, Position::Type);
        let Some(class) = &mark.settings.class else {
            return written;
        };
        let class = Form::Builtin(self.name(class));
        let base = self.push_expr(class, scope, mark.span.start);
        let arguments = self.push_list(written.as_slice());
        Some(self.wrap(base, Form::Generic { base, arguments }))
    }

    /// Applies the steps that a mark's pattern sets.
    pub fn via(&mut self, mark: &Mark, value: ExprId) -> ExprId {
        let steps = mark.settings.via.iter().flat_map(|steps| &steps.0);
        steps.fold(value, |object, step| {
            let method = self.name(&step.method);
            self.wrap(object, Form::Via { object, method, optional: step.optional })
        })
    }

    fn expr_of(&mut self, index: usize, syntax: Syntax, position: Position) -> ExprId {
        if let Some(known) = self.progress[index].expr {
            return known;
        }
        // Ends the recursion of a mark that a query has made a part of itself.
        self.progress[index].expr = Some(UNKNOWN);
        let mark = &self.marks[index];
        let scope = self.progress[index].scope;
        let id = match syntax {
            Syntax::Path if let Some(rest) = mark.part(Part::Value) => {
                self.qualify(mark, rest);
                self.expr(rest, position)
            }
            Syntax::Name
                if mark.hints.contains(Hints::MAY_CALL)
                    && position == Position::Value
                    && !self.is_variable_at(mark.span, scope) =>
            {
                self.call(index, Syntax::Call)
            }
            Syntax::Name | Syntax::Member | Syntax::Path => {
                let name = mark.part(Part::Name).unwrap_or(mark.span);
                self.named(mark, name, syntax == Syntax::Path, scope, position)
            }
            Syntax::Call | Syntax::New => self.call(index, syntax),
            Syntax::Same if let Some(cast) = self.documented_cast(mark.span, scope) => cast,
            Syntax::Same => {
                let position = match mark.settings.via {
                    Some(_) => position.inside(),
                    None => position,
                };
                self.part(mark, Part::Value, position).unwrap_or(UNKNOWN)
            }
            _ => match self.form(index, syntax, position) {
                Some(form) => self.push_expr(form, scope, mark.span.start),
                None => UNKNOWN,
            },
        };
        let id = match position {
            Position::Type => id,
            _ if syntax == Syntax::Member => id,
            _ => {
                let any = self.via(mark, id);
                let value = self.indexed(mark, any).unwrap_or(any);
                self.with_shape(value, mark.span, index)
            }
        };
        self.progress[index].expr = Some(id);
        id
    }

    /// Brackets that hold one whole number can pick an item of a tuple.
    fn indexed(&mut self, mark: &Mark, any: ExprId) -> Option<ExprId> {
        let Form::Via { object, .. } = self.facts[any].form else { return None };
        let [index] = mark.parts(Part::Argument)[..] else { return None };
        let is_index = matches!(mark.role, Role::Expr(Syntax::Same | Syntax::Generic));
        let position = self.text.slice(index).parse().ok().filter(|_| is_index)?;
        Some(self.wrap(any, Form::Indexed { object, position, any }))
    }

    fn form(&mut self, index: usize, syntax: Syntax, position: Position) -> Option<Form> {
        let mark = &self.marks[index];
        let scope = self.progress[index].scope;
        // Where indexing looks like type arguments, only a type has types in its brackets.
        let inner = match mark.settings.via {
            Some(_) => position.inside(),
            None => Position::Type,
        };
        let is_called_item = position == Position::Callee && mark.settings.via.is_some();
        Some(match syntax {
            Syntax::Null => Form::Null,
            Syntax::Root => Form::Root,
            Syntax::Expected => Form::Expected(None),
            Syntax::This if mark.hints.contains(Hints::THIS_FILE) => Form::Def(DefId::FILE),
            Syntax::This if let Some(label) = mark.part(Part::Name) => {
                Form::Cast(self.receiver_labelled(label, scope)?)
            }
            Syntax::This => Form::This,
            Syntax::Super => Form::Super,
            Syntax::Spread => Form::Spread,
            Syntax::Keyword => Form::Keyword {
                name: self.name_of(mark)?,
                value: self.part(mark, Part::Value, Position::Value)?,
            },
            Syntax::Cast => Form::Cast(self.type_of(mark, scope)?),
            Syntax::ClassOf => Form::ClassOf(self.type_of(mark, scope)?),
            Syntax::TypeOf => Form::TypeOf(self.part(mark, Part::Value, Position::Value)?),
            Syntax::Literal => Form::Literal {
                class: self.name(mark.settings.class.as_ref()?),
                items: self.list(mark, Part::Argument, Position::Value),
            },
            Syntax::Either => Form::Either(self.list(mark, Part::Argument, position.inside())),
            Syntax::Tuple => Form::Tuple(self.list(mark, Part::Argument, position)),
            Syntax::Generic => Form::Generic {
                base: match &mark.settings.class {
                    Some(class) => {
                        let class = Form::Builtin(self.name(class));
                        self.push_expr(class, scope, mark.span.start)
                    }
                    // `table[key] = x` and `table[key]()` only read the table.
                    None if position == Position::Target || is_called_item => {
                        self.part(mark, Part::Object, inner)?
                    }
                    None => self.part(mark, Part::Object, position)?,
                },
                arguments: self.list(mark, Part::Argument, inner),
            },
            Syntax::Signature => Form::Signature {
                parameters: self.list(mark, Part::Argument, Position::Type),
                result: self.part(mark, Part::Type, Position::Type),
            },
            Syntax::Lambda | Syntax::Object | Syntax::Class => {
                let def = self.progress[index].def?;
                self.describe(def, mark);
                Form::Def(def)
            }
            Syntax::Import => Form::Import(self.push_import(mark, ImportKind::Named, scope)),
            _ => return None,
        })
    }

    /// The type that the function with this name around `scope` extends.
    fn receiver_labelled(&mut self, label: Span, scope: ScopeId) -> Option<ExprId> {
        let name = self.name(self.text.slice(label));
        let mut around = self.facts.outward(scope).filter_map(|scope| self.facts[scope].def);
        self.facts[around.find(|&def| self.facts[def].name == name)?].owner
    }

    /// Makes the `@object` of a path that of the first name in `rest`.
    pub fn qualify(&mut self, path: &Mark, rest: Span) -> Option<ExprId> {
        let span = path.part(Part::Object)?;
        let object = self.expr(span, Position::Type);
        self.qualifiers.insert(rest.start, (object, span));
        Some(object)
    }

    /// The name at `span`, as a member of the mark's `@object` if it has one.
    fn named(
        &mut self,
        mark: &Mark,
        span: Span,
        is_path: bool,
        scope: ScopeId,
        position: Position,
    ) -> ExprId {
        let object_position = if is_path { Position::Type } else { position.inside() };
        let mut object = self.part(mark, Part::Object, object_position);
        // `p->f` is `f` of what `p` points to.
        if mark.role == Role::Expr(Syntax::Member) {
            object = object.map(|object| self.via(mark, object));
        }
        let qualifier = self.qualifiers.get(&span.start).map(|&(object, _)| object);
        let object = object.or(qualifier);
        let is_path = is_path || qualifier.is_some();
        let scope = if mark.hints.contains(Hints::FROM_ROOT) { ScopeId::FILE } else { scope };
        if span != mark.span {
            self.consume(span);
        }
        let written = self.text.slice(span);
        let name = match &mark.settings.name {
            Some(set) => self.name(&set.replace("{}", written)),
            None if mark.hints.contains(Hints::TAG) && self.rules.is_vue() => {
                self.name(&pascal_case(written))
            }
            None if mark.hints.contains(Hints::KEBAB) && written.contains('-') => {
                self.name(&camel_case(written))
            }
            None => self.name(written),
        };
        // `@x` in Ruby, say, is a member of a receiver that is not written.
        let implied = mark.hints.contains(Hints::ON_THIS).then_some(Form::This);
        let object = object.or_else(|| Some(self.push_expr(implied?, scope, span.start)));
        let form = match object {
            Some(object) => Form::Member { object, name, is_path },
            None => Form::Name(name),
        };
        let expr = self.push_expr(form, scope, span.start);
        let usage = match position {
            Position::Callee => return expr,
            _ if mark.hints.contains(Hints::SILENT) => return expr,
            Position::Type => Usage::Type,
            Position::Value => Usage::Read,
            Position::Target => Usage::Write,
        };
        let receiver = self.receiver_of(mark);
        if mark.hints.contains(Hints::CALLABLE) {
            self.push_mention_as(expr, usage, LookedUpAs::Callable, receiver);
        } else {
            self.push_mention(expr, usage, receiver);
        }
        expr
    }

    fn receiver_of(&mut self, mark: &Mark) -> Text {
        let qualifier = self.qualifiers.get(&mark.span.start).map(|&(_, span)| span);
        let object = mark.part(Part::Object).or(qualifier).map_or("", |span| self.text.slice(span));
        self.shown(&text::receiver(object))
    }

    fn call(&mut self, index: usize, syntax: Syntax) -> ExprId {
        let mark = &self.marks[index];
        let scope = self.progress[index].scope;
        let mut callee = match mark.part(Part::Name) {
            Some(name) => self.named(mark, name, false, scope, Position::Callee),
            None => self.part(mark, Part::Callee, Position::Callee).unwrap_or(UNKNOWN),
        };
        if mark.part(Part::TypeArgument).is_some() {
            let arguments = self.list(mark, Part::TypeArgument, Position::Type);
            callee = self.wrap(callee, Form::Generic { base: callee, arguments });
        }
        let arguments = self.list(mark, Part::Argument, Position::Value);
        let style = match syntax {
            Syntax::New => CallStyle::New,
            _ if mark.hints.contains(Hints::MACRO) => CallStyle::Macro,
            _ if mark.hints.contains(Hints::TAG) => CallStyle::Tag,
            _ => CallStyle::Plain,
        };
        let call = self.push_expr(Form::Call { callee, arguments, style }, scope, mark.span.start);
        for position in 0..arguments.len {
            let argument = self.facts.list(arguments)[position as usize];
            self.expect(argument, Context::Argument { call, position });
        }
        if !mark.hints.contains(Hints::SILENT) {
            if let Some((name, at)) = self.name_called(callee) {
                let site = self.site(mark, call, name, at);
                self.facts.sites.push(site);
                self.add_arguments(mark, arguments);
            } else if let Some((name, at)) = self.name_before(callee) {
                let site = self.site(mark, call, name, at);
                self.facts.values.nameless_calls.push(site);
            }
        }
        // A macro's result is what the pattern says, as no declaration does.
        match mark.settings.class.as_ref().map(|class| self.name(class)) {
            Some(class) => {
                let items = self.push_list(&[]);
                self.wrap(call, Form::Literal { class, items })
            }
            None => call,
        }
    }

    fn site(&mut self, mark: &Mark, call: ExprId, name: Name, at: u32) -> Site {
        let line = self.text.line_of(at);
        Site {
            call,
            name,
            line,
            column: self.text.column_of(at),
            end_line: self.text.end_line_of(mark.span).max(line),
            receiver: self.receiver_of(self.naming_mark(mark)),
            text: self.line_text(line),
        }
    }

    /// The `table` of `table[key]`, the `make` of `make()`, or the `a` of `(a or b)`.
    fn name_before(&mut self, value: ExprId) -> Option<(Name, u32)> {
        match self.facts[value].form {
            Form::Via { object: inner, .. }
            | Form::Indexed { object: inner, .. }
            | Form::Generic { base: inner, .. }
            | Form::Call { callee: inner, .. }
            | Form::Cast(inner) => self.name_before(inner),
            Form::Either(items) => self.name_before(*self.facts.list(items).first()?),
            _ => self.name_called(value),
        }
    }

    /// The name that a call is known by, and where it stands.
    fn name_called(&mut self, callee: ExprId) -> Option<(Name, u32)> {
        let at = self.facts[callee].at;
        match self.facts[callee].form {
            Form::Name(name) | Form::Member { name, .. } => Some((name, at)),
            Form::Generic { base, .. } => self.name_called(base),
            Form::Expected(_) => Some((self.name("new"), at)),
            Form::This => Some((self.name("this"), at)),
            Form::Super => Some((self.name("super"), at)),
            _ => None,
        }
    }

    /// The mark within a call whose `@object` is the receiver.
    fn naming_mark<'m>(&self, mark: &'m Mark) -> &'m Mark
    where
        Self: 'm,
    {
        let mut callee = mark.part(Part::Callee);
        let mut outer = mark.span;
        while let Some(span) = callee.filter(|span| *span != outer && outer.covers(*span))
            && let Some((index, syntax)) = self.mark_at(span)
        {
            let inner = &self.marks[index];
            callee = match syntax {
                Syntax::Generic => inner.part(Part::Object),
                Syntax::Same => inner.part(Part::Value),
                _ => return inner,
            };
            outer = span;
        }
        mark
    }
}
