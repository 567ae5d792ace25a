//! Definitions that have a body: functions, classes, modules and the like.

use super::builder::Builder;
use super::captures::{Hints, Part, Syntax};
use super::exprs::Position;
use super::facts::{Context, DefId, ExprId, Flags, Form, Kind, ScopeId, Span};
use super::marks::Mark;
use super::strings::Name;
use super::text;

impl Builder<'_> {
    pub fn define(&mut self, index: usize, kind: Kind) {
        let mark = &self.marks[index];
        let written_in = self.progress[index].scope;
        let mut flags = mark.flags | self.decorator_flags(mark);
        // C++ writes type parameters before the definition that they are `@within`.
        let within = mark.part(Part::Within).filter(|_| kind == Kind::TypeParameter);
        let scope = within
            .and_then(|span| self.body_at(span))
            .unwrap_or_else(|| self.home(written_in, flags));

        let is_top_level = self.kind_of(scope).is_some_and(Kind::is_module_like);
        if mark.hints.contains(Hints::INTERNAL) && is_top_level {
            flags |= Flags::PRIVATE;
        }
        let Some(def) = self.progress[index].def else {
            return self.declare_variable(mark, kind, flags, scope);
        };
        let (written, qualifier) =
            mark.part(Part::Name).map(|span| self.declared_name(span)).unzip();
        let owner = self.part(mark, Part::Owner, Position::Type).or(qualifier.flatten());
        let name = match (kind, written) {
            (Kind::Section | Kind::Key, Some(span)) => {
                self.name(&text::title(self.text.slice(span)))
            }
            (_, Some(span)) if mark.settings.name.is_none() => self.take_defined_name(span),
            _ => self.name_of(mark).unwrap_or(Name::EMPTY),
        };
        let in_class = self.kind_of(scope).is_some_and(Kind::is_class_like);
        let is_method = in_class || (owner.is_some() && !flags.contains(Flags::EXTENSION));
        // `class A(A)` extends the earlier `A`.
        let header = [Part::Name, Part::Base].map(|part| mark.parts(part).last().copied());
        let header_end = header.into_iter().flatten().map(|span| span.end).max();

        let entry = &mut self.facts[def];
        entry.name = name;
        entry.scope = scope;
        entry.owner = owner;
        entry.flags = flags | Flags::HOISTED;
        entry.visible = Span::from(header_end.unwrap_or(mark.span.start));
        entry.kind = match kind {
            Kind::Function if is_method => Kind::Method,
            Kind::Constructor if !is_method => Kind::Function,
            _ => kind,
        };
        self.declared.entry((scope, name)).or_insert(def);
        self.add_symbol(def, mark, written);
        self.describe(def, mark);
        if kind == Kind::Variant {
            self.facts[def].value = self.part(mark, Part::Value, Position::Value);
        }
        if flags.contains(Flags::FORWARD) {
            let targets = self.list(mark, Part::Value, Position::Value);
            let value = self.push_expr(Form::Either(targets), written_in, mark.span.start);
            self.facts[def].value = Some(value);
        }
    }

    /// A name such as `TEST(Queue, Fills)` is the same however it is broken into lines.
    fn take_defined_name(&mut self, span: Span) -> Name {
        // C++ finds `operator ==` under the name `operator==`.
        if self.rules.is_cpp()
            && let Some(sign) = self.text.slice(span).strip_prefix("operator ")
            && !sign.contains(char::is_alphabetic)
        {
            self.consume(span);
            return self.name(&format!("operator{}", sign.replace(char::is_whitespace, "")));
        }
        if !self.text.slice(span).contains('\n') {
            return self.take_name(span);
        }
        self.consume(span);
        let comments = self.leaders_ending_by(span.start)..self.leaders_ending_by(span.end);
        let mut words = Vec::new();
        let mut start = span.start;
        for comment in &self.leaders[comments] {
            words
                .extend(self.text.between(start, comment.span.start.max(start)).split_whitespace());
            start = comment.span.end;
        }
        words.extend(self.text.between(start, span.end).split_whitespace());
        self.name(&words.join(" ").replace("( ", "(").replace(" )", ")"))
    }

    /// The name inside a declarator such as `*p[3]` or `A::f<T>`, and the type that qualifies it.
    pub fn declared_name(&mut self, mut span: Span) -> (Span, Option<ExprId>) {
        let mut owner = None;
        while let Some((index, syntax)) = self.mark_at(span) {
            let mark = &self.marks[index];
            let inner = match syntax {
                Syntax::Same | Syntax::Path => mark.part(Part::Value),
                Syntax::Generic => mark.part(Part::Object),
                _ => None,
            };
            let Some(inner) = inner.filter(|&inner| inner != span && span.covers(inner)) else {
                break;
            };
            if syntax == Syntax::Path {
                owner = self.qualify(mark, inner);
            }
            span = inner;
        }
        (span, owner)
    }

    /// Reads the result type and the bases, which named and anonymous definitions have alike.
    pub fn describe(&mut self, def: DefId, mark: &Mark) {
        if let Some(ty) = self.type_of(mark, self.facts[def].scope) {
            match (mark.part(Part::Value), self.facts[def].body) {
                // The type of `const f: Handler = x => ...` is that of `f`, not of its result.
                (Some(_), Some(body))
                    if self.facts[def].kind.is_callable()
                        && !self.facts[def].flags.contains(Flags::PROPERTY) =>
                {
                    self.facts[body].context = Some(Context::Declared(ty));
                }
                _ => self.facts[def].ty = Some(ty),
            }
        }
        for base in mark.parts(Part::Base) {
            let base = self.expr(base, Position::Type);
            if let Some(body) = self.facts[def].body {
                self.facts[body].bases.push(base);
            }
        }
    }

    /// The scope that receives a name which is written in `scope`.
    pub fn home(&self, scope: ScopeId, flags: Flags) -> ScopeId {
        if flags.contains(Flags::OUTWARD) {
            ScopeId::FILE
        } else if flags.contains(Flags::UNSCOPED) {
            // The body of a constructor function is a block within its class.
            let is_top = |&block: &ScopeId| {
                let around = self.facts[block].parent.and_then(|parent| self.kind_of(parent));
                self.kind_of(block).is_some() || around.is_some_and(Kind::is_class_like)
            };
            self.facts.outward(scope).find(is_top).unwrap_or(scope)
        } else if flags.contains(Flags::MEMBER) {
            self.nearest(scope, Kind::is_class_like).unwrap_or(scope)
        } else {
            scope
        }
    }

    pub fn add_return(&mut self, mark: &Mark, scope: ScopeId) {
        let span = mark.part(Part::Value).unwrap_or(mark.span);
        let Some(function) = self.nearest(scope, Kind::is_callable) else {
            return;
        };
        let value = self.expr(span, Position::Value);
        let value = self.via(mark, value);
        self.facts[function].returns.push(value);
        if let Some(result) = self.facts[function].def.and_then(|def| self.facts[def].ty) {
            self.expect(value, Context::Declared(result));
        }
    }

    /// Tells a lambda or an object literal what its surroundings expect it to be.
    pub fn expect(&mut self, value: ExprId, context: Context) {
        if let Some(start) = self.facts.expectant(value) {
            self.facts[start].form = Form::Expected(Some(context));
        }
        match self.facts[value].form {
            Form::Keyword { value, .. } => self.expect(value, context),
            // Java learns the type arguments of a call from the place that its result goes to.
            Form::Call { arguments, .. } if self.rules.is_java() => {
                let is_lambda = |&id: &ExprId| matches!(self.facts[id].form, Form::Def(_));
                if self.facts.list(arguments).first().is_none_or(is_lambda) {
                    self.facts.targets.insert(value, context);
                }
            }
            // That place also tells which overload a reference to a method means.
            Form::Name(_) | Form::Member { .. } if self.may_refer_to_overloads(value) => {
                self.facts.targets.insert(value, context);
            }
            Form::Either(branches) => {
                for branch in self.facts.list(branches).to_vec() {
                    self.expect(branch, context);
                }
            }
            Form::Def(def) => {
                let Some(body) = self.facts[def].body else { return };
                self.facts[body].context.get_or_insert(context);
                // An object literal implements the type that is written for it.
                if let (Kind::Object, Context::Declared(ty)) = (self.facts[def].kind, context)
                    && !matches!(self.facts[ty].form, Form::TypeOf(_))
                {
                    self.facts[body].bases.push(ty);
                }
            }
            _ => {}
        }
    }

    /// Only a method reference has `::` before its name. C# writes one as a name with a capital.
    fn may_refer_to_overloads(&self, name: ExprId) -> bool {
        let at = self.facts[name].at;
        let text = self.text.whole();
        if self.rules.is_csharp() {
            text[at as usize..].starts_with(char::is_uppercase)
        } else {
            (self.rules.is_java() || self.rules.is_kotlin()) && text[..at as usize].ends_with("::")
        }
    }

    /// Lends the qualified name of a variable to the members of the object that it holds.
    pub fn name_object(&mut self, value: Span, holder: DefId) {
        let inner = match self.mark_at(value) {
            Some((index, Syntax::Same)) => self.marks[index].part(Part::Value),
            _ => None,
        };
        if let Some((index, Syntax::Object)) = self.mark_at(inner.unwrap_or(value))
            && let Some(body) = self.progress[index].def.and_then(|def| self.facts[def].body)
            && let holder_def = &self.facts[holder]
            && (holder_def.symbol.is_some() || self.kind_of(holder_def.scope) == Some(Kind::Object))
        {
            let qualified = self.qualified(holder);
            self.prefixes.insert(body, qualified);
        }
    }
}
