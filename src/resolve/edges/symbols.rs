//! From definitions to the symbols that users know them by.

use crate::extract::facts::{Def, DefId, Flags, Kind, ScopeId, SymbolIndex};
use crate::lang::Family;
use crate::resolve::db::{DefRef, ExprRef};
use crate::resolve::lang::{angular, csharp};
use crate::resolve::output::{Edges, Origin, SymbolRef};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::Ty;

/// How many definitions of a field's name are searched for a property.
const MAX_NAMESAKES: usize = 16;

impl Resolver<'_> {
    /// Lists the file's symbols that stand, each with its parent.
    pub fn add_symbols(&mut self, edges: &mut Edges) {
        let file = self.file;
        for (index, symbol) in (0..).map(SymbolIndex).zip(&self.program[file].facts.symbols) {
            let def = file.at(symbol.def);
            if self.symbol(def) == Some(file.at(index)) {
                edges.symbols.push((index, self.parent(def)));
            }
        }
    }

    /// The symbol that users know a definition by.
    pub fn symbol(&mut self, def: DefRef) -> Option<SymbolRef> {
        let declared = self.declaring_property(def).unwrap_or(def);
        let body = self.body_of(declared);
        let symbol = self.program[body].symbol.filter(|_| !self.program.is_library(body.file));
        symbol.map(|symbol| body.with(symbol))
    }

    /// The property that a field turns out to be. Assigning to a property declares no field.
    fn declaring_property(&mut self, field: DefRef) -> Option<DefRef> {
        let program = self.program;
        let Def { kind, flags, scope, .. } = program[field];
        if kind == Kind::Field && flags.contains(Flags::POSITIONAL) {
            return csharp::inherited_property(self, field);
        }
        if kind != Kind::Field || !flags.contains(Flags::MEMBER) {
            return None;
        }
        let namesakes = program.named(field.with(scope), program.word_of(field).key);
        let mut namesakes = namesakes.iter().take(MAX_NAMESAKES).map(|&id| field.with(id));
        namesakes.find(|&other| self.has_flag(other, Flags::PROPERTY))
    }

    pub fn origin(&mut self, scope: ScopeId, at: u32) -> Origin {
        let facts = &*self.program[self.file].facts;
        let owner = facts.owner(scope, at);
        let symbol = self.symbol(self.file.at(facts[owner].def)).unwrap_or(self.file.at(owner));
        let is_pasted = owner == SymbolIndex::FILE && !facts.preprocessed.pasted_as.is_empty();
        let symbol = is_pasted.then(|| self.including_function(at)).flatten().unwrap_or(symbol);
        if self.family == Family::JavaScript
            && let Some(class) = angular::owner(self.program, self.file.at(scope), at)
            && let Some(symbol) = self.symbol(class)
        {
            return Origin { symbol, timing: facts.timing(scope, at) };
        }
        Origin { symbol, timing: facts.timing(scope, at) }
    }

    pub fn origin_of(&mut self, expr: ExprRef) -> Origin {
        let expr = self.program[expr];
        self.origin(expr.scope, expr.at)
    }

    pub fn pair(&mut self, a: DefRef, b: DefRef) -> Option<(SymbolRef, SymbolRef)> {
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

    /// The project's class or module that has the members of `ty`.
    pub fn class_or_module(&mut self, ty: Ty) -> Option<SymbolRef> {
        match ty {
            Ty::Module(def) | Ty::Super(def) => self.symbol(def),
            _ => self.symbol(self.program.first_part(ty.class_def()?)),
        }
    }

    /// What an import gives where no definition is named. An object literal has no symbol, so the
    /// file that exports it stands for it.
    pub fn symbol_of_value(&mut self, ty: Ty) -> Option<SymbolRef> {
        match ty {
            Ty::Module(def) | Ty::Class(def, _) => self.symbol(def),
            Ty::Callable(defs) => self.symbol(self.types.first(defs).def),
            Ty::Instance(def, _) if self.program[def].kind == Kind::Object => {
                self.symbol(def.with(DefId::FILE))
            }
            _ => None,
        }
    }
}
