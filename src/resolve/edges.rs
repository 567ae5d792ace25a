//! The edges of one file, each with how sure it is.

use rustc_hash::FxHashSet;

use super::calls::{Invocation, Target};
use super::db::{DefRef, ExprRef, FileId, In, Program, Table};
use super::details::{ResolvedArgument, ResolvedDecorator, Targets};
use super::dynamic::{Export, ResolvedLookup};
use super::loads::ResolvedImport;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want};
use crate::extract::facts::{
    CallStyle, Def, DefId, ExprId, Flags, Form, Kind, Mention, ScopeId, Site, SymbolIndex, Timing,
    Usage,
};
use crate::extract::{Name, Text};
use crate::lang::{Family, Linkage};
use crate::source::path;

/// How many definitions of a field's name are searched for a property.
const MAX_NAMESAKES: usize = 16;

pub type SymbolRef = In<SymbolIndex>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// Found by the rules of scope and import.
    Exact,
    /// Found through the type of a receiver.
    Inferred,
    /// Only the name fits.
    Guess,
    External,
    Unresolved,
}

impl Certainty {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Inferred => "inferred",
            Self::Guess => "guess",
            Self::External => "external",
            Self::Unresolved => "unresolved",
        }
    }

    pub fn is_stated(self) -> bool {
        matches!(self, Self::Exact | Self::Inferred)
    }
}

/// The definition that some code belongs to, and when that code runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub symbol: SymbolRef,
    pub timing: Timing,
}

/// One answer to what a site calls. A site has at least one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Callee {
    /// The position in the file's sites.
    pub site: usize,
    pub origin: Origin,
    pub symbol: Option<SymbolRef>,
    pub certainty: Certainty,
    pub is_dynamic: bool,
    /// The library's name for it.
    pub external: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Reference {
    pub origin: Origin,
    pub target: Option<SymbolRef>,
    pub line: u32,
    pub name: Name,
    pub receiver: Text,
    pub receiver_target: Option<SymbolRef>,
    pub certainty: Certainty,
    pub usage: Usage,
}

#[derive(Debug, Default)]
pub struct Edges {
    /// The symbols that stand, each with its parent. A prototype gives way to its definition.
    pub symbols: Vec<(SymbolIndex, Option<SymbolRef>)>,
    pub callees: Vec<Callee>,
    pub references: Vec<Reference>,
    pub imports: Vec<ResolvedImport>,
    /// A type and its direct base.
    pub extends: Vec<(SymbolRef, SymbolRef)>,
    /// A method and the nearest that it overrides.
    pub overrides: Vec<(SymbolRef, SymbolRef)>,
    /// A method and one that may run in its place.
    pub dispatches: Vec<(SymbolRef, SymbolRef)>,
    /// A class and one of its constructors.
    pub constructs: Vec<(SymbolRef, SymbolRef)>,
    /// A class and the name of a base that is not the project's.
    pub extends_external: Vec<(SymbolRef, String)>,
    /// A member and the name of the library's trait that its block implements.
    pub overrides_external: Vec<(SymbolRef, String)>,
    /// A definition that is written as a value, and the one that holds it.
    pub inline: Vec<(SymbolRef, SymbolRef)>,
    pub exports: Vec<Export>,
    pub lookups: Vec<ResolvedLookup>,
    /// By site, the variable, class or module that its receiver names.
    pub receivers: Vec<Option<SymbolRef>>,
    /// These three follow the lists of the file's facts.
    pub arguments: Vec<ResolvedArgument>,
    pub decorators: Vec<ResolvedDecorator>,
    pub literals: Vec<Origin>,
}

impl Program<'_> {
    pub fn edges(&self, file: FileId) -> Edges {
        let mut resolver = Resolver::new(self, file);
        let facts = &*self[file].facts;
        let mut edges = Edges::default();
        for (id, def) in facts.each_def() {
            match def.kind {
                Kind::Method => resolver.relate_method(file.at(id), &mut edges),
                kind if kind.is_class_like() => {
                    resolver.relate_class(file.at(id), &mut edges);
                    resolver.add_external_bases(file.at(id), &mut edges);
                }
                _ => {}
            }
        }
        for (index, symbol) in (0..).map(SymbolIndex).zip(&facts.symbols) {
            let def = file.at(symbol.def);
            if resolver.symbol(def) == Some(file.at(index)) {
                edges.symbols.push((index, resolver.parent(def)));
            }
        }
        for (position, site) in facts.sites.iter().enumerate() {
            resolver.add_callees(position, site, &mut edges);
        }
        let mut targets = Targets::default();
        let member_objects: FxHashSet<ExprId> = facts.member_objects().collect();
        for mention in &facts.mentions {
            let first = edges.references.len();
            match mention.usage {
                Usage::String => resolver.add_string(mention, &mut edges),
                _ => {
                    let is_object = member_objects.contains(&mention.expr);
                    resolver.add_references(mention, is_object, &mut edges);
                }
            }
            let target = edges.references.get(first).and_then(|reference| reference.target);
            targets.extend(target.map(|target| (facts[mention.expr].at, target)));
        }
        // A bare label of a `switch` is looked up in two ways, of which one fails.
        let patterns = edges
            .references
            .iter()
            .filter(|used| used.usage == Usage::Pattern && used.target.is_some());
        let found: FxHashSet<_> = patterns.map(|used| (used.line, used.name)).collect();
        edges.references.retain(|used| {
            used.usage != Usage::Pattern
                || used.target.is_some()
                || !found.contains(&(used.line, used.name))
        });
        resolver.add_details(&targets, &mut edges);
        resolver.add_dynamic(&member_objects, &mut edges);
        resolver.add_imports(&mut edges);
        edges
    }
}

impl Resolver<'_> {
    /// The symbol that users know a definition by.
    pub(super) fn symbol(&mut self, def: DefRef) -> Option<SymbolRef> {
        let (program, Def { kind, flags, scope, .. }) = (self.program, &self.program[def]);
        // Assigning to a property declares no field.
        let is_assigned = *kind == Kind::Field && flags.contains(Flags::MEMBER);
        let namesakes =
            is_assigned.then(|| program.named(def.with(*scope), program.word_of(def).key));
        let mut namesakes =
            namesakes.into_iter().flatten().take(MAX_NAMESAKES).map(|&id| def.with(id));
        let property = namesakes.find(|&other| program[other].flags.contains(Flags::PROPERTY));
        let body = self.body_of(property.unwrap_or(def));
        let symbol = self.program[body].symbol.filter(|_| !self.program.is_prelude(body.file));
        symbol.map(|symbol| body.with(symbol))
    }

    pub(super) fn origin(&mut self, scope: ScopeId, at: u32) -> Origin {
        let facts = &*self.program[self.file].facts;
        let owner = facts.owner(scope, at);
        let symbol = self.symbol(self.file.at(facts[owner].def)).unwrap_or(self.file.at(owner));
        Origin { symbol, timing: facts.timing(scope, at) }
    }

    pub(super) fn origin_of(&mut self, expr: ExprRef) -> Origin {
        let expr = self.program[expr];
        self.origin(expr.scope, expr.at)
    }

    pub(super) fn pair(&mut self, a: DefRef, b: DefRef) -> Option<(SymbolRef, SymbolRef)> {
        self.symbol(a).zip(self.symbol(b)).filter(|(a, b)| a != b)
    }

    fn parent(&mut self, def: DefRef) -> Option<SymbolRef> {
        let program = self.program;
        let blocks = [Some(def), program.holder(def)].into_iter().flatten();
        let mut owners =
            blocks.filter(|&block| block == def || program[block].kind == Kind::Extension);
        let owner = owners.find_map(|block| Some(block.with(program[block].owner?)));
        let owner = owner.filter(|_| !program[def].flags.contains(Flags::EXTENSION));
        let class = owner.and_then(|owner| self.type_of(owner).nominal());
        let around = def.with(program[def.file].facts.enclosing_symbol(program[def].scope));
        let parent = class.and_then(|(class, _)| self.symbol(class));
        parent.or(Some(around).filter(|_| def.id != DefId::FILE))
    }

    fn add_callees(&mut self, position: usize, site: &Site, edges: &mut Edges) {
        let call = self.file.at(site.call);
        let Form::Call { callee, style, .. } = self.program[call].form else { return };
        let first = edges.callees.len();
        let origin = self.origin_of(call);
        let mut add = |symbol, certainty, is_dynamic, external| {
            let callee = Callee { site: position, origin, symbol, certainty, is_dynamic, external };
            let is_same = |other: &Callee| other.symbol == callee.symbol;
            if !edges.callees[first..].iter().any(is_same) {
                edges.callees.push(callee);
            }
        };
        let invocations = self.invocations(call);
        let has_receiver = self.has_receiver(callee);
        for invocation in invocations.iter() {
            match (&invocation.target, self.called_constant(invocation)) {
                (Target::Def { chosen, rivals }, _)
                    if let Some(symbol) = self.symbol(chosen.def) =>
                {
                    let is_by_type = invocation.variable.is_some()
                        || (has_receiver && is_instance(chosen.receiver));
                    let certainty = match (rivals.is_empty(), is_by_type) {
                        (false, _) => Certainty::Guess,
                        // Which `#define` is in force is a matter of the build.
                        _ if self.rules.textual_imports
                            && self.program[chosen.def].kind == Kind::Macro =>
                        {
                            Certainty::Guess
                        }
                        (true, true) => Certainty::Inferred,
                        (true, false) => Certainty::Exact,
                    };
                    add(Some(symbol), certainty, self.is_dynamic(*chosen), None);
                    for rival in rivals {
                        add(self.symbol(rival.def), certainty, self.is_dynamic(*rival), None);
                    }
                }
                (_, Some(constant)) => add(Some(constant), Certainty::Exact, false, None),
                (Target::Def { chosen, .. }, _) if self.program.is_prelude(chosen.def.file) => {
                    add(None, Certainty::External, false, Some(self.library_path(*chosen)));
                }
                (Target::External(name), _) => {
                    add(None, Certainty::External, false, Some(self.types.text(*name).to_string()));
                }
                _ => {}
            }
        }
        let is_variable = invocations.iter().any(|invocation| invocation.variable.is_some());
        if is_variable {
            self.add_references(
                &Mention {
                    expr: callee,
                    usage: Usage::Read,
                    is_type: false,
                    line: site.line,
                    receiver: site.receiver,
                },
                false,
                edges,
            );
        }
        // Fortran's `a(i)` is no call.
        let is_element = invocations.iter().any(|i| matches!(i.target, Target::Element));
        if edges.callees.len() == first && !is_element {
            let is_named = is_variable
                || style == CallStyle::Macro
                || invocations.iter().any(|i| matches!(i.target, Target::Def { .. }));
            let symbol = self.nearest_namesake(site.name, has_receiver).filter(|_| !is_named);
            let certainty = symbol.map_or(Certainty::Unresolved, |_| Certainty::Guess);
            edges.callees.push(Callee {
                site: position,
                origin,
                symbol,
                certainty,
                is_dynamic: has_receiver,
                external: None,
            });
        }
    }

    fn has_receiver(&self, callee: ExprId) -> bool {
        match self.program[self.file.at(callee)].form {
            Form::Generic { base, .. } => self.has_receiver(base),
            form => matches!(form, Form::Member { .. }),
        }
    }

    /// A module's constant that holds a function from elsewhere, as `const f = memo(...)` does, is
    /// the only name that function has.
    fn called_constant(&mut self, invocation: &Invocation) -> Option<SymbolRef> {
        let def = invocation.variable?.def;
        let is_top_level = self.program[self.program.holder(def)?].kind.is_module_like();
        let is_alias = matches!(
            self.program[def.with(self.program[def].value?)].form,
            Form::Name(_) | Form::Member { .. }
        );
        self.symbol(def)
            .filter(|_| is_top_level && !is_alias && self.rules.linkage == Linkage::File)
    }

    fn library_path(&self, named: Candidate) -> String {
        let facts = &*self.program[named.def.file].facts;
        match (named.receiver, self.program[named.def].symbol) {
            (Ty::External(label), _) if !named.layer.is_known() => {
                self.types.text(label).to_string()
            }
            (_, Some(symbol)) => facts.texts[facts[symbol].qualified].to_owned(),
            _ => self.program.word_of(named.def).text.to_owned(),
        }
    }

    /// Of the methods or the functions with this name, the one whose file is closest.
    fn nearest_namesake(&mut self, name: Name, has_receiver: bool) -> Option<SymbolRef> {
        let (program, unit) = (self.program, &self.program[self.file]);
        let family = self.family;
        let table =
            |are_methods| Table::Namesakes { family, name: unit.word(name).key, are_methods };
        let may_be_other_kind = has_receiver || self.rules.implicit_receiver;
        let takes_other_kind = may_be_other_kind && !program.has(table(has_receiver));
        let table = table(has_receiver != takes_other_kind);
        // The files are sorted by path, so the closest is a neighbour of this one.
        let files = program.files(table);
        let (before, after) = files.split_at(files.partition_point(|&file| file < self.file));
        let last_before = before.last().and_then(|&file| program.defs_in(table, file).next_back());
        let after = after.iter().flat_map(|&file| program.defs_in(table, file));
        let neighbours = last_before.into_iter().chain(after).take(2);
        let nearest =
            neighbours.max_by_key(|def| path::closeness(unit.path, program.path(def.file)))?;
        self.symbol(nearest)
    }

    /// With `is_object`, the name stands before a dot, where a module is only a part of a path.
    fn add_references(
        &mut self,
        &Mention { expr, usage, is_type, line, receiver }: &Mention,
        is_object: bool,
        edges: &mut Edges,
    ) {
        let expr = self.file.at(expr);
        let (name, is_member) = match self.program[expr].form {
            Form::Name(name) => (name, false),
            Form::Member { name, .. } => (name, true),
            _ => return,
        };
        let want = if is_type { Want::Type } else { Want::Value };
        let first = edges.references.len();
        for found in self.meanings(expr, want) {
            let mut usage = usage;
            let (target, certainty) = match found {
                Found::Defs(defs) => {
                    let named = self.types.first(defs);
                    // Only the definition tells whether Go's `new(x)` is given a type or a value.
                    let kind = self.program[named.def].kind;
                    let is_named_type = kind.is_class_like() || kind == Kind::Alias;
                    if self.family == Family::Go
                        && usage == Usage::Read
                        && is_named_type
                        && !is_object
                    {
                        usage = Usage::Type;
                    }
                    let is_by_type = is_member && is_instance(named.receiver);
                    match self.symbol(self.program.first_part(named.def)) {
                        Some(symbol) if is_by_type => (Some(symbol), Certainty::Inferred),
                        Some(symbol) => (Some(symbol), Certainty::Exact),
                        None if self.program.is_prelude(named.def.file) => {
                            (None, Certainty::External)
                        }
                        None => continue,
                    }
                }
                Found::Value(Ty::External(_)) => (None, Certainty::External),
                Found::Value(ty)
                    if !is_object
                        && !is_type
                        && self.rules.runtime.duck_typed
                        && let Some(symbol) = self.symbol_of_value(ty) =>
                {
                    (Some(symbol), Certainty::Exact)
                }
                Found::Nothing if is_member => (None, Certainty::Unresolved),
                _ => continue,
            };
            if edges.references[first..].iter().all(|other| other.target != target) {
                edges.references.push(Reference {
                    origin: self.origin_of(expr),
                    receiver_target: self.named_receiver(expr.id),
                    target,
                    line,
                    name,
                    receiver,
                    certainty,
                    usage,
                });
            }
        }
    }
}

fn is_instance(receiver: Ty) -> bool {
    matches!(receiver, Ty::Instance(..) | Ty::This(..) | Ty::Super(_) | Ty::External(_))
}
