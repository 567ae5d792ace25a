//! Variables and parameters: takes patterns apart, and gives each name the part of the value it gets.

use super::builder::{Builder, UNKNOWN};
use super::captures::{Hints, Part, Syntax};
use super::exprs::Position;
use super::facts::{Context, DefId, ExprId, Flags, Form, Initialiser, Kind, ScopeId, Span, Usage};
use super::marks::Mark;
use super::strings::{Name, Text};

/// What all the names of one declaration have in common.
#[derive(Clone, Copy)]
struct Declaration<'a> {
    mark: &'a Mark,
    kind: Kind,
    flags: Flags,
    scope: ScopeId,
    visible: Span,
}

/// What a pattern is matched against.
#[derive(Clone, Copy, Default)]
struct Source {
    ty: Option<ExprId>,
    value: Option<ExprId>,
}

impl Source {
    fn value(value: ExprId) -> Self {
        Self { ty: None, value: Some(value) }
    }
}

impl<'a> Builder<'a> {
    pub fn declare_variable(&mut self, mark: &'a Mark, kind: Kind, flags: Flags, scope: ScopeId) {
        let target = mark.part(Part::Pattern).or(mark.part(Part::Name));
        let written = [target, mark.part(Part::Value)].into_iter().flatten();
        let end = written.map(|span| span.end).max();
        let visible = match mark.part(Part::Within) {
            Some(within) => within,
            None if kind == Kind::Parameter => Span::EVERYWHERE,
            None => Span::from(end.unwrap_or(mark.span.start)),
        };
        let declaration = Declaration { mark, kind, flags, scope, visible };
        if kind == Kind::TypeParameter {
            self.part(mark, Part::Value, Position::Type);
        }
        let source = self.source_of(mark, scope);
        match (kind, mark.part(Part::Pattern)) {
            (Kind::Parameter, _) => self.declare_parameter(declaration, source),
            (Kind::TypeParameter, _) => self.declare_type_parameter(declaration, source),
            (_, Some(pattern)) => self.bind(declaration, pattern, source),
            (_, None) => {
                let name = self.name_of(mark).unwrap_or(Name::EMPTY);
                self.bind_name(declaration, name, mark.part(Part::Name), source);
            }
        }
    }

    fn source_of(&mut self, mark: &Mark, scope: ScopeId) -> Source {
        let written = self.type_of(mark, scope);
        // PHP's `array` says less than a docblock.
        let is_silent = |&ty: &ExprId| ty == UNKNOWN && self.rules.is_php();
        let ty = written.filter(|ty| !is_silent(ty));
        let ty = ty.or_else(|| self.documented_type(mark, scope)).or(written);
        let value = self.part(mark, Part::Value, Position::Value);
        if let Some((value, ty)) = value.zip(ty) {
            self.expect(value, Context::Declared(ty));
        }
        let value = value.map(|value| self.via(mark, value));
        Source { ty, value }
    }

    fn declare_parameter(&mut self, mut declaration: Declaration<'a>, source: Source) {
        let Declaration { mark, scope, .. } = declaration;
        if source.value.is_some() {
            declaration.flags |= Flags::OPTIONAL;
        }
        if self.is_implicit_receiver(scope) && !declaration.flags.contains(Flags::VARIADIC) {
            declaration.flags |= Flags::RECEIVER;
        }
        let pattern = mark.part(Part::Pattern).map(|span| self.declared_name(span).0);
        let plain = pattern.filter(|&span| matches!(self.mark_at(span), Some((_, Syntax::Name))));
        let name = match plain {
            Some(span) => self.take_name(span),
            None => self.name_of(mark).unwrap_or(Name::EMPTY),
        };
        let parameter = self.bind_name(declaration, name, None, source);
        self.facts[scope].parameters.push(parameter);
        self.add_parameter(parameter, mark);
        if let Some(pattern) = pattern.filter(|_| plain.is_none()) {
            let whole = self.push_expr(Form::Def(parameter), scope, pattern.start);
            declaration.kind = Kind::Variable;
            declaration.flags = Flags::HIDDEN;
            self.bind(declaration, pattern, Source::value(whole));
        }
    }

    /// Python's methods take their receiver as their first parameter.
    fn is_implicit_receiver(&self, scope: ScopeId) -> bool {
        let Some(function) = self.facts[scope].def.map(|def| &self.facts[def]) else {
            return false;
        };
        self.rules.is_python()
            && self.facts[scope].parameters.is_empty()
            && matches!(function.kind, Kind::Method | Kind::Constructor)
            && !function.flags.contains(Flags::STATIC)
    }

    /// A second declaration of a name, as in a `where` clause, adds to the bounds of the first.
    fn declare_type_parameter(&mut self, mut declaration: Declaration<'a>, source: Source) {
        let Declaration { mark, scope, .. } = declaration;
        let name = self.name_of(mark).unwrap_or(Name::EMPTY);
        let earlier = self.declared.get(&(scope, name)).copied();
        let earlier = earlier.filter(|&def| self.facts[def].kind == Kind::TypeParameter);
        let mut bounds: Vec<ExprId> = source.ty.into_iter().collect();
        bounds.extend(earlier.and_then(|def| self.facts[def].ty));
        bounds.extend(mark.parts(Part::Base).iter().map(|&b| self.expr(b, Position::Type)));
        let def = earlier.unwrap_or_else(|| {
            declaration.visible = Span::EVERYWHERE;
            let def = self.bind_name(declaration, name, None, Source { ty: None, ..source });
            self.facts[scope].type_parameters.push(def);
            def
        });
        if let Some(&first) = bounds.first() {
            let bounds = Form::Either(self.push_list(&bounds));
            self.facts[def].ty = Some(self.wrap(first, bounds));
        }
    }

    fn bind(&mut self, declaration: Declaration<'a>, pattern: Span, source: Source) {
        let Some((index, syntax)) = self.mark_at(pattern) else {
            return;
        };
        let mark = &self.marks[index];
        let inner = mark.part(Part::Pattern).or(mark.part(Part::Value));
        let is_inside = |span: &Span| *span != pattern && pattern.covers(*span);
        let mut items = mark.parts(Part::Argument);
        items.retain(|span| is_inside(span));
        match syntax {
            Syntax::Name if mark.hints.contains(Hints::CONSTANT) => {}
            Syntax::Name => self.bind_variable(declaration, pattern, source),
            Syntax::Member => {
                let target = self.expr(pattern, Position::Target);
                self.add_store(target, source.value.unwrap_or(UNKNOWN), false);
                self.declare_field(declaration.mark, index, source);
            }
            Syntax::Same | Syntax::Generic if mark.settings.via.is_some() => {
                let target = self.expr(pattern, Position::Value);
                self.add_store(target, source.value.unwrap_or(UNKNOWN), false);
            }
            Syntax::Same if mark.settings.via.is_none() => {
                if let Some(inner) = inner.filter(is_inside) {
                    self.bind(declaration, inner, source);
                }
            }
            Syntax::Spread => {
                if let Some(inner) = inner.filter(is_inside) {
                    let rest = source.value.and_then(|item| match self.facts[item].form {
                        Form::Item { tuple, position } => Some(self.rest_of(tuple, position)),
                        _ => None,
                    });
                    self.bind(declaration, inner, Source { ty: None, value: rest });
                }
            }
            Syntax::Field => self.bind_field(declaration, index, inner.filter(is_inside), source),
            Syntax::Fields | Syntax::Either => {
                let ty = self.part(mark, Part::Type, Position::Type);
                let source = Source { ty: ty.or(source.ty), ..source };
                for item in items {
                    self.bind(declaration, item, source);
                }
            }
            Syntax::Tuple | Syntax::Variant => {
                let value = self.whole(source);
                let variant = self.part(mark, Part::Type, Position::Value);
                items.retain(|item| Some(*item) != mark.part(Part::Type));
                for (position, item) in (0..).zip(items) {
                    let form = match variant {
                        Some(variant) => Form::Payload { variant, value, position },
                        None => Form::Item { tuple: value, position },
                    };
                    let part = self.wrap(value, form);
                    self.bind(declaration, item, Source::value(part));
                }
            }
            _ => {}
        }
    }

    fn bind_variable(&mut self, declaration: Declaration<'a>, written: Span, source: Source) {
        let name = self.name(self.text.slice(written));
        if self.outer.contains(&(declaration.scope, name)) {
            self.assign_to(written, source.value, declaration.scope);
        } else {
            self.bind_name(declaration, name, Some(written), source);
            self.consume(written);
        }
    }

    /// The pattern `key: inner` reads a member. Without `inner` it binds the key.
    fn bind_field(
        &mut self,
        declaration: Declaration<'a>,
        index: usize,
        inner: Option<Span>,
        source: Source,
    ) {
        let mark = &self.marks[index];
        let object = self.whole(source);
        let key = mark.part(Part::Name).unwrap_or(mark.span);
        let name = self.take_name(key);
        let form = Form::Member { object, name, is_path: false };
        let member = self.push_expr(form, self.progress[index].scope, key.start);
        self.push_mention(member, Usage::Read, Text::default());
        match inner.filter(|&inner| inner != key) {
            Some(inner) => self.bind(declaration, inner, Source::value(member)),
            None => {
                let def = self.bind_name(declaration, name, Some(key), Source::value(member));
                if let Some(default) = self.part(mark, Part::Argument, Position::Value) {
                    let variable = self.wrap(member, Form::Def(def));
                    self.add_store(variable, default, false);
                }
            }
        }
    }

    fn whole(&mut self, source: Source) -> ExprId {
        match source.ty.filter(|&ty| ty != UNKNOWN) {
            Some(ty) => self.wrap(ty, Form::Cast(ty)),
            None => source.value.unwrap_or(UNKNOWN),
        }
    }

    fn bind_name(
        &mut self,
        declaration: Declaration,
        name: Name,
        written: Option<Span>,
        source: Source,
    ) -> DefId {
        let Declaration { mark, kind, mut flags, scope, visible } = declaration;
        let holder = self.kind_of(scope);
        let is_shared = holder.is_some_and(|kind| kind.is_class_like() || kind.is_module_like());
        let kind = match kind {
            Kind::Variable if holder.is_some_and(Kind::is_class_like) => Kind::Field,
            _ => kind,
        };
        if is_shared && !flags.contains(Flags::NARROWING) {
            flags |= Flags::HOISTED;
        }
        let folded = self.folded(name);
        if self.rules.is_fortran()
            && let Some(&first) = self.declared.get(&(scope, folded))
            && self.facts[first].kind.is_variable()
        {
            match self.outranks(mark.span.start, first) {
                None => self.redeclare(first, flags, source.ty),
                Some(true) => self.replace_declaration(first, visible, source.ty, source.value),
                Some(false) => {}
            }
            return first;
        }
        let def = self.push_def(name, kind, flags, scope);
        self.facts[def].ty = source.ty;
        self.facts[def].value = source.value;
        self.facts[def].visible = visible;
        if !flags.contains(Flags::NARROWING) {
            self.confine(def);
        }
        // A class's parameter and its field may share a name.
        let first = if kind == Kind::Parameter && is_shared {
            def
        } else {
            *self.declared.entry((scope, folded)).or_insert(def)
        };
        let is_import = source.value.is_some_and(|value| self.is_imported(value));
        if is_import && source.ty.is_none() && kind != Kind::Field {
            self.make_import(def);
        } else if first != def && self.is_same_variable(first, def) {
            self.facts[def].symbol = self.facts[first].symbol;
            if let Some(written) =
                written.filter(|_| is_shared && !flags.contains(Flags::NARROWING))
            {
                self.expr(written, Position::Target);
            }
        } else if is_shared && !matches!(kind, Kind::Parameter | Kind::TypeParameter) {
            self.add_symbol(def, mark, written);
        }
        let value = mark.part(Part::Value);
        let is_plain = first == def && kind != Kind::Parameter && mark.settings.via.is_none();
        self.only_values.insert(first, value.filter(|_| is_plain));
        self.add_initialiser(def, mark);
        if let Some(value) = value {
            self.name_object(value, def);
        }
        def
    }

    /// A variable that holds `require("m")`, or a member of it, is only another name for that.
    fn make_import(&mut self, def: DefId) {
        self.facts[def].kind = Kind::Import;
        if let Some(value) = self.facts[def].value
            && matches!(self.facts[value].form, Form::Member { .. })
        {
            self.facts.aliases.push(self.facts[value].at);
        }
    }

    /// A variable that is declared again is one symbol. But a class and its instances can each have
    /// a field of one name.
    fn is_same_variable(&self, first: DefId, later: DefId) -> bool {
        let is_static = |def: DefId| self.facts[def].flags.contains(Flags::STATIC);
        let is_field = self.facts[later].kind == Kind::Field;
        self.facts[first].kind.is_variable() && (!is_field || is_static(first) == is_static(later))
    }

    fn add_initialiser(&mut self, def: DefId, mark: &Mark) {
        let Some(variable) = self.facts[def].symbol else { return };
        let scope = self.facts[def].scope;
        let value = mark.part(Part::Value).filter(|&value| mark.span.covers(value));
        let span = match self.kind_of(scope) {
            // `self.x = f()` is a statement of its method, and a loop one of its module.
            _ if self.facts[def].visible == Span::EVERYWHERE || mark.settings.via.is_some() => None,
            // The type of a field is a part of its class.
            Some(holder) if holder.is_class_like() => value,
            _ => Some(mark.span),
        };
        if let Some(span) = span.filter(|_| !self.facts[def].flags.contains(Flags::NARROWING)) {
            let around = self.facts.enclosing_symbol(scope);
            self.facts.initialisers.push(Initialiser { span, variable, around, outer: None });
        }
    }

    /// Of the variables that share an initialiser, as in `a, b = f()`, the first keeps it.
    pub fn nest_initialisers(&mut self) {
        let all = &mut self.facts.initialisers;
        all.sort_by_key(|known| (known.span.start, std::cmp::Reverse(known.span.end)));
        all.dedup_by_key(|known| known.span);
        let mut open: Vec<usize> = Vec::new();
        for position in 0..all.len() {
            while open.pop_if(|outer| !all[*outer].span.covers(all[position].span)).is_some() {}
            all[position].outer = open.last().map(|&outer| outer as u32);
            open.push(position);
        }
    }

    /// Whether `value` is `require("m")` or a member of it.
    fn is_imported(&self, value: ExprId) -> bool {
        match self.facts[value].form {
            Form::Import(_) => true,
            Form::Member { object, .. } => self.is_imported(object),
            _ => false,
        }
    }

    /// Declares the field that `self.name = value` assigns, in a language that needs no more.
    fn declare_field(&mut self, mark: &'a Mark, target: usize, source: Source) {
        let member = &self.marks[target];
        let scope = self.progress[target].scope;
        let Some(Form::Member { object, name, .. }) =
            self.progress[target].expr.map(|expr| self.facts[expr].form)
        else {
            return;
        };
        let is_receiver = match self.facts[object].form {
            Form::This => true,
            Form::Name(object) => self
                .visible_def(scope, object)
                .is_some_and(|def| self.facts[def].flags.contains(Flags::RECEIVER)),
            _ => false,
        };
        let class = self.nearest(scope, Kind::is_class_like);
        if let Some(scope) = class.filter(|_| is_receiver && self.rules.assignment_declares_fields)
        {
            let declaration = Declaration {
                mark,
                kind: Kind::Field,
                flags: Flags::MEMBER,
                scope,
                visible: Span::EVERYWHERE,
            };
            self.bind_name(declaration, name, member.part(Part::Name), source);
        }
    }

    /// Whether the text so far has declared a variable with the name at `span`. In Ruby, which asks
    /// this, only a block sees the variables around it.
    pub fn is_variable_at(&mut self, span: Span, scope: ScopeId) -> bool {
        let name = self.name(self.text.slice(span));
        for scope in self.facts.outward(scope) {
            if let Some(&def) = self.declared.get(&(scope, name)) {
                return self.facts[def].kind.is_variable();
            }
            if self.kind_of(scope).is_some_and(|kind| kind != Kind::Lambda) {
                break;
            }
        }
        false
    }

    pub fn visible_def(&self, scope: ScopeId, name: Name) -> Option<DefId> {
        let mut scopes = self.facts.outward(scope);
        scopes.find_map(|scope| self.declared.get(&(scope, name)).copied())
    }

    pub fn declare_outer(&mut self, mark: &Mark, scope: ScopeId) {
        let name = self.take_name(mark.span);
        self.outer.insert((scope, name));
    }

    pub fn assign(&mut self, mark: &'a Mark, scope: ScopeId) {
        let Some(target) = mark.part(Part::Pattern) else {
            return;
        };
        let value = self.part(mark, Part::Value, Position::Value);
        self.assign_to(target, value, scope);
        if let Some((index, Syntax::Member)) = self.mark_at(target).filter(|_| value.is_some()) {
            let ty = self.documented_type(mark, scope);
            self.declare_field(mark, index, Source { ty, value });
        }
    }

    /// A variable that was declared with neither a type nor a value takes the first it is given.
    fn assign_to(&mut self, target: Span, value: Option<ExprId>, scope: ScopeId) {
        let target = self.expr(target, Position::Target);
        if let Some(value) = value {
            self.add_store(target, value, false);
            let ty = self.wrap(target, Form::TypeOf(target));
            self.expect(value, Context::Declared(ty));
        }
        if let Form::Name(name) = self.facts[target].form
            && let Some(def) = self.visible_def(scope, name)
        {
            self.only_values.insert(def, None);
            if self.facts[def].kind != Kind::Parameter {
                self.facts[def].flags |= Flags::REASSIGNED;
            }
        }
        if let Form::Name(name) = self.facts[target].form
            && let name = self.folded(name)
            && let Some(def) = self.visible_def(scope, name)
            && let entry = &self.facts[def]
            && entry.kind == Kind::Variable
            && entry.value.is_none_or(|old| matches!(self.facts[old].form, Form::Null))
        {
            self.facts[def].value = value.or(entry.value);
        }
    }
}
