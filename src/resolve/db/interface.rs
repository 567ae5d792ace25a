//! A file's interface: all that the jobs of other files can learn of it, without any position.
//!
//! It has each definition with what decides its type, so the expressions that a function returns
//! belong to it, and the other statements of its body do not. Nothing of it is stored. It is worked
//! out for the two versions of an edited file, to find which of its aspects differ.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::files::FileKey;
use super::inputs::{Aspect, Input};
use super::names::{MAX_NAMESAKES, NameTable};
use super::refs::digest;
use super::unit::{Unit, build_constraints};
use crate::extract::facts::{
    Context, DefId, Expr, ExprId, Flags, Form, ImportId, ImportKind, Kind, List, Preprocessed,
    ScopeId, Shape,
};
use crate::extract::{Facts, Name};
use crate::lang::{Family, Rules};

/// How many bindings of a name, on either side of a use, are compared with its position.
const NEAR_BINDINGS: usize = MAX_NAMESAKES;
/// The digest of whatever is met again while its own is being computed. This is how cycles end.
const IN_PROGRESS: u64 = 0;

/// The inputs that differ between a file and the facts that it had before.
pub fn changed_inputs(unit: &Unit, former: &Facts) -> Vec<Input> {
    let old = aspects(former, &NameTable::new(former, unit.rules), unit.family, unit.rules);
    let new = aspects(&unit.facts, unit.names(), unit.family, unit.rules);
    differences(unit.key, &old, &new)
}

type Aspects = FxHashMap<Aspect, u64>;

fn differences(file: FileKey, old: &Aspects, new: &Aspects) -> Vec<Input> {
    let differs = |aspect: &&Aspect| old.get(aspect) != new.get(aspect);
    let changed = old.keys().chain(new.keys()).filter(differs);
    changed.map(|&aspect| Input::aspect(file, aspect)).collect()
}

fn aspects(facts: &Facts, names: &NameTable, family: Family, rules: &Rules) -> Aspects {
    let mut digests = Digests::new(facts, names);
    let mut aspects = Aspects::default();
    let mut add = |aspect: Aspect, value: u64| {
        let sum = aspects.entry(aspect).or_default();
        *sum = digest((*sum, value));
    };
    add(Aspect::Header, digests.header(family, rules));

    let whole: Vec<u64> = facts.each_def().map(|(id, _)| digests.definition(id)).collect();
    for ((id, def), &value) in facts.each_def().zip(&whole) {
        let scope = names.scope_identity(def.scope);
        add(Aspect::Name(scope, names.key(def.name)), value);
        add(Aspect::Members(scope), value);
        if def.kind.is_callable() {
            let wrapping = digests.wrapping(id);
            for around in facts.outward(def.body.unwrap_or(def.scope)) {
                add(Aspect::Wrapping(names.scope_identity(around)), wrapping);
            }
        }
    }
    // A constructor, and a member of a transparent block, are found under a second name.
    for (&(scope, key), defs) in &names.defs {
        let values: Vec<u64> = defs.iter().map(|def| whole[def.0 as usize]).collect();
        add(Aspect::Name(names.scope_identity(scope), key), digest(values));
    }
    for (&module, offered) in names.offers(facts, rules) {
        add(Aspect::Offers(names.scope_identity(module)), digest(offered));
    }
    aspects
}

/// Digests of the parts of some facts, each worked out once.
struct Digests<'a> {
    facts: &'a Facts,
    names: &'a NameTable,
    exprs: Vec<Option<u64>>,
    signatures: Vec<Option<u64>>,
    scopes: Vec<Option<u64>>,
}

impl<'a> Digests<'a> {
    fn new(facts: &'a Facts, names: &'a NameTable) -> Self {
        Self {
            facts,
            names,
            exprs: vec![None; facts.exprs.len()],
            signatures: vec![None; facts.defs.len()],
            scopes: vec![None; facts.scopes.len()],
        }
    }

    fn header(&mut self, family: Family, rules: &Rules) -> u64 {
        let facts = self.facts;
        let mut hasher = DefaultHasher::new();
        self.signature(DefId::FILE).hash(&mut hasher);
        for (id, _) in facts.each_def().filter(|(_, def)| def.kind == Kind::Namespace) {
            self.definition(id).hash(&mut hasher);
        }
        for (id, import) in (0..).map(ImportId).zip(&facts.imports) {
            // Fortran's renames belong to the wholesale import before them.
            let binds_one_name =
                import.kind == ImportKind::Named && !import.flags.contains(Flags::RENAME);
            if !binds_one_name || rules.is_c_or_cpp() {
                (self.import(id), self.surroundings(import.scope)).hash(&mut hasher);
            }
        }
        facts.listing.hash(&mut hasher);
        for &name in &facts.listed {
            facts.names[name].hash(&mut hasher);
        }
        if family == Family::Go {
            build_constraints(facts).hash(&mut hasher);
        }
        (self.pasting(), facts.preprocessed.is_unbuilt).hash(&mut hasher);
        hasher.finish()
    }

    /// What the file pastes in, and how it is pasted into others.
    fn pasting(&self) -> u64 {
        let Preprocessed { pasted_as, pastes, is_private, .. } = &self.facts.preprocessed;
        let identity = |scope: ScopeId| self.names.scope_identity(scope);
        let mut hasher = DefaultHasher::new();
        for scope in pasted_as {
            scope.map(identity).hash(&mut hasher);
        }
        for &(id, variant) in pastes.values().flatten() {
            (self.import(id), variant).hash(&mut hasher);
        }
        for ((scope, name), is_private) in is_private {
            (identity(*scope), name, is_private).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// A definition, and all that can be reached from it without looking a name up.
    fn definition(&mut self, id: DefId) -> u64 {
        let facts = self.facts;
        let def = &facts[id];
        let mut hasher = DefaultHasher::new();
        (self.signature(id), self.surroundings(def.scope)).hash(&mut hasher);
        def.body.map(|body| self.surroundings(body)).hash(&mut hasher);
        // The value of `self.x = y` stands in a method, though the field is declared in its class.
        for expr in [def.ty, def.value, def.owner].into_iter().flatten() {
            (self.surroundings(facts[expr].scope), self.destination(expr)).hash(&mut hasher);
        }
        def.value.filter(|_| def.kind != Kind::Parameter).map(|it| self.text(it)).hash(&mut hasher);
        hasher.finish()
    }

    /// What decides the string that an expression gives, beyond what decides its type.
    fn text(&mut self, id: ExprId) -> u64 {
        let facts = self.facts;
        let parts = match (facts.values.shape(id), facts[id].form) {
            (Some(Shape::Text(text)), _) => return digest(&facts.texts[text]),
            (Some(Shape::Format { format, values }), _) => vec![format, values],
            (Some(Shape::Joined(list)), _) | (_, Form::Either(list) | Form::Tuple(list)) => {
                facts.list(list).to_vec()
            }
            (Some(Shape::Same(inner)), _)
            | (_, Form::Keyword { value: inner, .. } | Form::Member { object: inner, .. }) => {
                vec![inner]
            }
            (_, Form::Call { callee, arguments, .. }) => {
                [&[callee], facts.list(arguments)].concat()
            }
            _ => return 0,
        };
        parts.into_iter().fold(1, |sum, part| digest((sum, self.expr(part), self.text(part))))
    }

    /// A definition with its parameters, bases and results, but not what is around it.
    fn signature(&mut self, id: DefId) -> u64 {
        if let Some(known) = self.signatures[id.0 as usize] {
            return known;
        }
        self.signatures[id.0 as usize] = Some(IN_PROGRESS);
        let facts = self.facts;
        let def = &facts[id];
        let mut hasher = DefaultHasher::new();
        // `KEPT` says what a body does with the name, which only `Aspect::Wrapping` tells other files.
        (&facts.names[def.name], def.kind, def.flags - Flags::KEPT).hash(&mut hasher);
        (self.names.identity(facts, id), def.visible.end == u32::MAX).hash(&mut hasher);
        def.symbol.map(|symbol| facts[symbol].exported).hash(&mut hasher);
        facts.preprocessed.condition_of(def).hash(&mut hasher);
        let is_other = |&expr: &ExprId| !matches!(facts[expr].form, Form::Def(def) if def == id);
        for expr in [def.ty, def.value.filter(is_other), def.owner] {
            expr.map(|expr| self.expr(expr)).hash(&mut hasher);
        }
        def.body.map(|body| self.scope(body)).hash(&mut hasher);
        let value = hasher.finish();
        self.signatures[id.0 as usize] = Some(value);
        value
    }

    /// What a scope holds besides its names.
    fn scope(&mut self, id: ScopeId) -> u64 {
        let scope = &self.facts[id];
        let mut hasher = DefaultHasher::new();
        self.names.scope_identity(id).hash(&mut hasher);
        for defs in [&scope.parameters, &scope.type_parameters] {
            defs.len().hash(&mut hasher);
            for &def in defs {
                self.signature(def).hash(&mut hasher);
            }
        }
        (self.exprs(&scope.bases), self.exprs(&scope.returns)).hash(&mut hasher);
        hasher.finish()
    }

    /// A scope and those around it, each with its definition.
    fn surroundings(&mut self, id: ScopeId) -> u64 {
        if let Some(known) = self.scopes[id.0 as usize] {
            return known;
        }
        let scope = &self.facts[id];
        let value = digest((
            self.scope(id),
            scope.def.map(|def| self.signature(def)),
            scope.context.map(|context| self.context(context)),
            scope.parent.map(|parent| self.surroundings(parent)),
        ));
        self.scopes[id.0 as usize] = Some(value);
        value
    }

    /// Where an expression's value goes, if that can decide its type.
    fn destination(&mut self, expr: ExprId) -> Option<u64> {
        self.own_context(expr).map(|context| self.context(context))
    }

    fn own_context(&self, expr: ExprId) -> Option<Context> {
        match self.facts[expr].form {
            Form::Expected(context) => context,
            _ => self.facts.targets.get(&expr).copied(),
        }
    }

    fn context(&mut self, context: Context) -> u64 {
        match context {
            Context::Declared(ty) => self.expr(ty),
            Context::Argument { call, position } => {
                digest((self.expr(call), position, self.destination(call)))
            }
        }
    }

    fn wrapping(&self, function: DefId) -> u64 {
        let facts = self.facts;
        let def = &facts[function];
        let parameters = def.body.iter().flat_map(|&body| &facts[body].parameters);
        let flags: Vec<Flags> = parameters.map(|&parameter| facts[parameter].flags).collect();
        digest((self.names.scope_identity(def.scope), def.flags, flags))
    }

    fn import(&self, id: ImportId) -> u64 {
        let facts = self.facts;
        let import = &facts[id];
        let names = [Some(import.module), import.name, import.bound_prefix];
        let texts = names.map(|name| name.map(|name| &facts.names[name]));
        let place =
            (self.names.scope_identity(import.scope), facts.preprocessed.condition_at(import.at));
        digest((import.kind, import.flags, texts, place))
    }

    fn exprs(&mut self, exprs: &[ExprId]) -> u64 {
        exprs.iter().fold(0, |sum, &expr| digest((sum, self.expr(expr))))
    }

    fn list(&mut self, list: List) -> u64 {
        self.exprs(self.facts.list(list))
    }

    fn expr(&mut self, id: ExprId) -> u64 {
        if let Some(known) = self.exprs[id.0 as usize] {
            return known;
        }
        self.exprs[id.0 as usize] = Some(IN_PROGRESS);
        let expr = self.facts[id];
        // The call of which it is an argument is around it, and would lead back here.
        let context = self.own_context(id).map(|context| match context {
            Context::Declared(ty) => self.expr(ty),
            Context::Argument { position, .. } => position.into(),
        });
        let scope =
            (self.names.scope_identity(expr.scope), self.facts.preprocessed.condition_at(expr.at));
        let value = digest((std::mem::discriminant(&expr.form), self.parts(expr), scope, context));
        self.exprs[id.0 as usize] = Some(value);
        value
    }

    fn parts(&mut self, expr: Expr) -> u64 {
        let names = &self.facts.names;
        match expr.form {
            Form::Unknown | Form::Null | Form::Root | Form::Expected(_) => 0,
            Form::Spread | Form::This | Form::Super => 0,
            Form::Name(name) => digest((&names[name], self.visibility(expr, name))),
            Form::Builtin(name) => digest(&names[name]),
            Form::Member { object, name, is_path } => {
                digest((self.expr(object), &names[name], is_path))
            }
            Form::Call { callee, arguments, style } => {
                digest((self.expr(callee), self.list(arguments), style))
            }
            Form::Keyword { name, value } => digest((&names[name], self.expr(value))),
            Form::Cast(inner)
            | Form::ClassOf(inner)
            | Form::Documented(inner)
            | Form::TypeOf(inner) => self.expr(inner),
            Form::Literal { class, items } => digest((&names[class], self.list(items))),
            Form::Either(items) | Form::Tuple(items) => self.list(items),
            Form::Item { tuple, position } => digest((self.expr(tuple), position)),
            Form::Indexed { object: first, position, any: second }
            | Form::Payload { variant: first, position, value: second } => {
                digest((self.expr(first), position, self.expr(second)))
            }
            Form::Via { object, method, optional } => {
                digest((self.expr(object), &names[method], optional))
            }
            Form::Generic { base, arguments } => digest((self.expr(base), self.list(arguments))),
            Form::Signature { parameters, result } => {
                digest((self.list(parameters), result.map(|result| self.expr(result))))
            }
            Form::Def(def) => self.signature(def),
            Form::Import(import) => self.import(import),
        }
    }

    /// All that a name's position decides: which bindings of it are in force there, and which of the
    /// definitions around it have begun.
    fn visibility(&self, expr: Expr, name: Name) -> u64 {
        let facts = self.facts;
        let has_begun = |def: DefId| facts[def].visible.start <= expr.at;
        let mut hasher = DefaultHasher::new();
        for scope in facts.outward(expr.scope) {
            let bindings = self.names.named(scope, self.names.key(name));
            let middle = bindings.partition_point(|&def| has_begun(def));
            (facts[scope].def.map(has_begun), middle).hash(&mut hasher);
            let near = bindings[middle.saturating_sub(NEAR_BINDINGS)..].iter();
            for &def in near.take(2 * NEAR_BINDINGS) {
                (has_begun(def), expr.at < facts[def].visible.end).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
