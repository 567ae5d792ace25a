//! The text of a string that is put together from constants.

use super::db::{DefRef, ExprRef};
use super::format::{Filler, Holes, Piece};
use super::output::ConstantString;
use super::resolver::Resolver;
use super::ty::{Found, NameUse, Ty};
use crate::extract::facts::{Def, Flags, Form, Kind, List, Shape};
use crate::lang::Effects;

/// How many expressions one string may be made of. This also ends cycles.
const MAX_STEPS: u32 = 200;
const MAX_BYTES: usize = 2000;

impl ConstantString {
    fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
        if let Some(pattern) = &mut self.pattern {
            pattern.push_str(text);
        }
    }

    fn push_unknown(&mut self, name: &str) {
        self.pattern.get_or_insert_with(|| self.text.clone()).push('*');
        self.text.extend(["{", name, "}"]);
    }

    fn into_default(self) -> Self {
        Self { is_default: true, ..self }
    }

    fn push(&mut self, other: &Self) {
        self.is_default |= other.is_default;
        let Some(pattern) = &other.pattern else { return self.push_text(&other.text) };
        self.pattern.get_or_insert_with(|| self.text.clone()).push_str(pattern);
        self.text.push_str(&other.text);
    }
}

impl Resolver<'_> {
    /// There is none unless some part of it is a string that is written out.
    pub fn constant(&mut self, expr: ExprRef) -> Option<ConstantString> {
        Evaluation { resolver: self, steps: 0 }.of(expr)
    }

    /// What a variable or a field starts with, if it is given nothing else by its name.
    pub fn constant_of(&mut self, def: DefRef) -> Option<ConstantString> {
        Evaluation { resolver: self, steps: 0 }.of_variable(def)
    }
}

struct Evaluation<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    steps: u32,
}

impl<'a> Evaluation<'_, 'a> {
    fn of(&mut self, expr: ExprRef) -> Option<ConstantString> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return None;
        }
        let facts = &*self.resolver.program[expr.file].facts;
        let constant = match (facts.values.shape(expr.id), facts[expr.id].form) {
            (Some(Shape::Text(text)), _) => Some(ConstantString {
                text: facts.texts[text].to_owned(),
                ..ConstantString::default()
            }),
            (Some(Shape::Joined(pieces)), _) => self.joined(&self.items(expr, pieces)),
            (Some(Shape::Format { format, values }), _) => {
                let mut values = match facts[values].form {
                    Form::Tuple(items) => self.items(expr, items),
                    _ => vec![expr.with(values)],
                };
                // The brackets of Rust's `format!` hold the string too.
                values.retain(|value| value.id != format);
                let holes = if self.resolver.program[expr.file].rules.is_rust() {
                    Holes::Braces
                } else {
                    Holes::Percent
                };
                self.filled(expr.with(format), holes, &values)
            }
            (Some(Shape::Slice { .. }), _) => None,
            (Some(Shape::Same(value)), _) | (_, Form::Keyword { value, .. }) => {
                self.of(expr.with(value))
            }
            (_, Form::Name(_) | Form::Member { .. }) => self.of_name(expr),
            (_, Form::Either(options)) => self.default_among(&self.items(expr, options)),
            (_, Form::Call { callee, arguments, .. }) => {
                self.of_call(expr, expr.with(callee), &self.items(expr, arguments))
            }
            _ => None,
        };
        constant.filter(|constant| constant.text.len() <= MAX_BYTES)
    }

    fn items(&self, owner: ExprRef, list: List) -> Vec<ExprRef> {
        let items = self.resolver.program[owner.file].facts.list(list);
        items.iter().map(|&item| owner.with(item)).collect()
    }

    fn joined(&mut self, pieces: &[ExprRef]) -> Option<ConstantString> {
        let mut whole = ConstantString::default();
        let mut has_text = false;
        for &piece in pieces {
            has_text |= self.append(piece, &mut whole);
        }
        has_text.then_some(whole)
    }

    /// Says whether anything is known of the piece.
    fn append(&mut self, piece: ExprRef, whole: &mut ConstantString) -> bool {
        let known = self.of(piece);
        match &known {
            Some(known) => whole.push(known),
            None => whole.push_unknown(self.name_of(piece)),
        }
        known.is_some()
    }

    fn name_of(&self, expr: ExprRef) -> &'a str {
        let facts = &*self.resolver.program[expr.file].facts;
        match facts[expr.id].form {
            Form::Name(name) | Form::Member { name, .. } => {
                facts.names[name].trim_start_matches('$')
            }
            Form::Keyword { value, .. } => self.name_of(expr.with(value)),
            _ => "",
        }
    }

    fn of_name(&mut self, expr: ExprRef) -> Option<ConstantString> {
        let [Found::Defs(defs)] = self.resolver.meanings(expr, NameUse::Value)[..] else {
            return None;
        };
        let program = self.resolver.program;
        let bindings = self.resolver.types.candidates(defs);
        let first = bindings[0].def;
        // Only within one body does the order of the text tell which binding is in force.
        let is_in_force = first.file == expr.file
            && program[first].scope == program[expr].scope
            && matches!(program[expr].form, Form::Name(_));
        if bindings.len() > 1 && !is_in_force {
            return None;
        }
        // A loop may come back after a later binding, and a subclass may have its own.
        let namesakes = program.named(first.with(program[first].scope), program.word_of(first).key);
        let is_of_instance = bindings[0].receiver.is_object()
            && program[first].kind != Kind::Constant
            && !program[first].flags.contains(Flags::STATIC);
        let value = self.of_variable(first)?;
        Some(if namesakes.len() > 1 || is_of_instance { value.into_default() } else { value })
    }

    fn of_variable(&mut self, def: DefRef) -> Option<ConstantString> {
        let program = self.resolver.program;
        let Def { kind, flags, value, .. } = program[def];
        let has_value = kind.is_variable() || kind == Kind::Variant;
        if !has_value || kind == Kind::Parameter || flags.contains(Flags::REASSIGNED) {
            return None;
        }
        let value = self.of(def.with(value?))?;
        let rules = program[def.file].rules;
        // Other code may write a field, and in some languages change a string in place.
        let may_change = match kind {
            Kind::Field => !flags.contains(Flags::STATIC),
            Kind::Variable => rules.is_c_or_cpp() || rules.is_rust() || rules.is_ruby(),
            _ => false,
        };
        Some(if may_change { value.into_default() } else { value })
    }

    /// In `process.env.URL ?? "/api"` the string is the default of a setting. Other choices are
    /// unknown, unless all are the same.
    fn default_among(&mut self, options: &[ExprRef]) -> Option<ConstantString> {
        let (&last, others) = options.split_last()?;
        let default = self.of(last)?;
        let mut is_default = false;
        for &other in others {
            let is_setting = self.is_setting(other);
            is_default |= is_setting;
            if !is_setting && self.of(other).as_ref() != Some(&default) {
                return None;
            }
        }
        Some(if is_default { default.into_default() } else { default })
    }

    /// Whether an expression reads the environment, as `process.env.X` and `getenv("X")` do.
    fn is_setting(&mut self, expr: ExprRef) -> bool {
        let unit = &self.resolver.program[expr.file];
        let effects = unit.rules.library.functions.of(self.name_of(expr));
        match unit.facts[expr.id].form {
            Form::Name(_) | Form::Member { .. } if effects.contains(Effects::DEFAULTS) => {
                self.is_of_library(expr)
            }
            Form::Member { object: inner, .. }
            | Form::Call { callee: inner, .. }
            | Form::Via { object: inner, .. }
            | Form::Generic { base: inner, .. } => self.is_setting(expr.with(inner)),
            _ => false,
        }
    }

    /// Whether a name, or the path to a member, starts at nothing of the project's.
    fn is_of_library(&mut self, expr: ExprRef) -> bool {
        match self.resolver.program[expr].form {
            Form::Member { object, .. } => self.is_of_library(expr.with(object)),
            Form::Name(_) => {
                let meanings = self.resolver.meanings(expr, NameUse::Callable);
                meanings.into_iter().all(|found| match found {
                    Found::Defs(defs) => {
                        let def = self.resolver.types.first(defs).def;
                        self.resolver.program.is_prelude(def.file)
                            || matches!(self.resolver.value_of(found), Ty::External(_))
                    }
                    Found::Value(ty) => matches!(ty, Ty::External(_)),
                    Found::Nothing => true,
                })
            }
            // As is `import.meta`.
            form => matches!(form, Form::Unknown),
        }
    }

    fn of_call(
        &mut self,
        call: ExprRef,
        callee: ExprRef,
        arguments: &[ExprRef],
    ) -> Option<ConstantString> {
        let unit = &self.resolver.program[call.file];
        let library = &unit.rules.library;
        let name = self.name_of(callee);
        if let Form::Member { object, .. } = unit.facts[callee.id].form {
            let effects = library.methods.of(name);
            if effects.contains(Effects::DEFAULTS) && self.is_setting(call.with(object)) {
                return self.of(*arguments.get(1)?).map(ConstantString::into_default);
            }
            if let Some(holes) = Holes::of(effects)
                && let Some(filled) = self.filled(call.with(object), holes, arguments)
            {
                return Some(filled);
            }
        }
        let effects = library.functions.of(name);
        let is_known = effects.intersects(Effects::DEFAULTS | Effects::FORMATS | Effects::PRINTS);
        if !is_known || !self.is_of_library(callee) {
            return None;
        }
        let (&first, rest) = arguments.split_first()?;
        match Holes::of(effects) {
            Some(holes) => self.filled(first, holes, rest),
            None => self.of(*rest.first()?).map(ConstantString::into_default),
        }
    }

    fn filled(
        &mut self,
        format: ExprRef,
        holes: Holes,
        values: &[ExprRef],
    ) -> Option<ConstantString> {
        let ConstantString { text: format, is_default, .. } =
            self.of(format).filter(ConstantString::is_whole)?;
        let mut whole = ConstantString { is_default, ..ConstantString::default() };
        for piece in holes.pieces(&format) {
            match piece {
                Piece::Text(text) => whole.push_text(text),
                Piece::Hole { key, filler } => {
                    let value = match filler {
                        Filler::Position(position) => values.get(position),
                        Filler::Keyword => values.iter().find(|&&it| self.has_keyword(it, key)),
                        Filler::Unknown => None,
                    };
                    match value {
                        Some(&value) => _ = self.append(value, &mut whole),
                        None => whole.push_unknown(key),
                    }
                }
            }
        }
        Some(whole)
    }

    fn has_keyword(&self, argument: ExprRef, keyword: &str) -> bool {
        let facts = &*self.resolver.program[argument.file].facts;
        matches!(facts[argument.id].form, Form::Keyword { name, .. } if &facts.names[name] == keyword)
    }
}
