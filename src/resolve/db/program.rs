//! The project as one job sees it. Every read of another file, of a table or of the layout goes
//! through here, and is noted here.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::Index;

use super::files::{FileKey, Files, Host};
use super::inputs::{Aspect, Input, Reads};
use super::locating::{Answer, Offer, Question};
use super::refs::{DefRef, FileId, In, Key, ScopeRef, Word};
use super::tables::{Entry, ScopeKey, Stage, Table, Tables};
use super::unit::Unit;
use crate::extract::facts::{Def, DefId, Expr, ExprId, Kind, Scope, ScopeId};
use crate::lang::Family;
use crate::lang::modules::{Erasure, Located, Style};

/// What all the jobs of an update share.
pub struct Shared<'a> {
    pub files: &'a Files,
    pub host: &'a dyn Host,
    pub tables: Tables<'a>,
}

pub struct Program<'a> {
    pub(super) shared: &'a Shared<'a>,
    stage: Stage,
    /// The job's own. A job runs again after any edit of it, so reads of it are not noted.
    file: FileId,
    pub(super) reads: RefCell<Reads>,
    /// The file that was last noted. Reads of one file come in runs.
    last_read: Cell<FileId>,
}

impl<'a> Program<'a> {
    pub fn new(shared: &'a Shared<'a>, stage: Stage, file: FileId) -> Self {
        Self { shared, stage, file, reads: RefCell::default(), last_read: Cell::new(file) }
    }

    pub fn into_reads(self) -> Reads {
        self.reads.into_inner()
    }

    pub(super) fn note(&self, input: Input) {
        self.reads.borrow_mut().inputs.insert(input);
    }

    /// `aspect` is made of the identity of the scope.
    fn read(&self, scope: ScopeRef, aspect: impl FnOnce(u64) -> Aspect) -> &'a Unit {
        let unit = self.unit(scope.file);
        if self.may_change(scope.file) {
            self.note(Input::aspect(unit.key, aspect(unit.names().scope_identity(scope.id))));
        }
        unit
    }

    fn may_change(&self, file: FileId) -> bool {
        file != self.file && !self.is_library(file)
    }

    /// Of another file's facts, only what a definition leads to may be read from this. The way to a
    /// definition is by [`Self::named`], [`Self::members`] or a table.
    pub fn unit(&self, file: FileId) -> &'a Unit {
        let unit = self.shared.files.unit(file, self.shared.host);
        if self.may_change(file) && self.last_read.replace(file) != file {
            self.note(Input::header(unit.key));
        }
        unit
    }

    /// It loads nothing.
    pub fn path(&self, file: FileId) -> &'static str {
        self.shared.files.source(file).path
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.shared.files.find(FileKey::of(path))
    }

    pub fn key(&self, file: FileId) -> FileKey {
        self.shared.files.source(file).key
    }

    /// Whether it is a prelude or an installed file.
    pub fn is_library(&self, file: FileId) -> bool {
        self.shared.files.is_library(file)
    }

    /// Whether two files lie in different repositories.
    pub fn are_apart(&self, a: FileId, b: FileId) -> bool {
        self.shared.files.checkouts.are_apart(self.path(a), self.path(b))
    }

    pub fn is_prelude(&self, file: FileId) -> bool {
        self.shared.files.is_prelude(file)
    }

    pub fn preludes(&self, family: Family) -> &'a [FileId] {
        self.shared.files.preludes(family)
    }

    /// The pairs of a variable and its class in the config, both as users name symbols.
    pub fn configured_types(&self) -> impl Iterator<Item = (&'a String, &'a String)> + use<'a> {
        self.shared.files.configured_types.iter()
    }
}

/// The names of one file.
impl<'a> Program<'a> {
    /// The definitions of a name in a scope, in the order of the text.
    pub fn named(&self, scope: ScopeRef, key: Key) -> &'a [DefId] {
        self.read(scope, |scope| Aspect::Name(scope, key)).names().named(scope.id, key)
    }

    /// The names that a module's importers can take from the module itself.
    pub fn offered_names(&self, module: ScopeRef) -> &'a [Key] {
        let unit = self.read(module, Aspect::Offers);
        unit.names().offers(&unit.facts, unit.rules).get(&module.id).map_or(&[], Vec::as_slice)
    }

    pub fn scope_key(&self, scope: ScopeRef) -> ScopeKey {
        let unit = self.unit(scope.file);
        ScopeKey(unit.key, unit.names().scope_identity(scope.id))
    }

    pub fn methods(&self, scope: ScopeRef) -> &'a [DefId] {
        let methods = &self.read(scope, Aspect::Members).names().methods;
        methods.get(&scope.id).map_or(&[], Vec::as_slice)
    }

    /// The definitions in the body of `holder`, in the order of the text.
    pub fn members(&self, holder: DefRef) -> impl Iterator<Item = DefRef> + use<'a> {
        let body = self[holder].body;
        let facts = &self.read(holder.with(body.unwrap_or(ScopeId::FILE)), Aspect::Members).facts;
        let later = (holder.id.0..).map(DefId).zip(&facts.defs[holder.id.0 as usize..]);
        later.filter(move |(_, def)| Some(def.scope) == body).map(move |(id, _)| holder.with(id))
    }

    /// The functions that are defined within `body` at any depth. Of these and of the function with
    /// that body, the flag `KEPT` may be read, and that of their parameters.
    pub fn nested_functions(&self, body: ScopeRef) -> Vec<&'a Def> {
        let facts = &self.read(body, Aspect::Wrapping).facts;
        let is_within = |def: &&Def| facts.outward(def.scope).any(|scope| scope == body.id);
        facts.defs.iter().filter(|def| def.kind.is_callable()).filter(is_within).collect()
    }
}

/// The tables. One that a later stage fills is empty.
impl<'a> Program<'a> {
    pub fn has(&self, table: Table) -> bool {
        if table.stage() >= self.stage {
            return false;
        }
        let key = table.key();
        self.note(Input::presence(key));
        self.shared.tables.has(key)
    }

    /// The files that have entries there, in order. It loads none of them.
    pub fn files(&self, table: Table) -> Cow<'a, [FileId]> {
        if table.stage() >= self.stage {
            return Cow::default();
        }
        let key = table.key();
        self.note(Input::entries(key));
        self.shared.tables.files(key)
    }

    /// Those of one of the table's [files](Self::files).
    pub fn entries(&self, table: Table, file: FileId) -> &'a [Entry] {
        self.shared.tables.entries(table.stage(), file, table.key())
    }

    /// What `file` has in a table of numbers that only it fills.
    pub fn numbers_in(&self, table: Table, file: FileId) -> impl Iterator<Item = usize> {
        self.note(Input::entries(table.key()));
        self.entries(table, file).iter().map(|entry| entry.identity as usize)
    }

    /// The definitions in one of the table's [files](Self::files).
    pub fn defs_in(&self, table: Table, file: FileId) -> impl DoubleEndedIterator<Item = DefRef> {
        self.entries(table, file).iter().map(move |entry| {
            let unit = self.unit(file);
            let def = &unit.facts[entry.def];
            let key = unit.names().key(def.name);
            self.read(file.at(def.scope), |scope| Aspect::Name(scope, key));
            file.at(entry.def)
        })
    }

    /// In the order of the files. A file is loaded when the iterator comes to it.
    pub fn defs(&self, table: Table) -> impl Iterator<Item = DefRef> {
        let files = self.files(table);
        (0..files.len()).flat_map(move |position| self.defs_in(table, files[position]))
    }
}

/// The layout.
impl Program<'_> {
    pub(super) fn ask(&self, question: Question) -> Answer {
        let Shared { files, host, .. } = *self.shared;
        let answer = question.answer(files, host);
        self.reads.borrow_mut().questions.insert(question, answer.digest(files));
        answer
    }

    /// Makes the job answer for where its file's imports lead, which other jobs read from the unit.
    pub fn depend_on_own_imports(&self) {
        let files = self.shared.files;
        let asked = self.unit(self.file).questions(files).into_iter();
        let digests = asked.map(|(question, answer)| (question, answer.digest(files)));
        self.reads.borrow_mut().questions.extend(digests);
    }

    pub fn locate(&self, from: FileId, module: &str) -> Option<Located<'static>> {
        let from = (!self.is_installed(from)).then(|| self.unit(from).key)?;
        self.ask(Question::Module { from, module: module.to_owned(), style: Style::Plain }).place()
    }

    pub fn submodule(&self, folder: &str, name: &str) -> Option<Located<'static>> {
        self.ask(Question::Submodule { folder: folder.to_owned(), name: name.to_owned() }).place()
    }

    pub fn extern_crate(&self, from: FileId, name: &str) -> Option<FileId> {
        let from = (!self.is_installed(from)).then(|| self.unit(from).key)?;
        self.ask(Question::Crate { from, name: name.to_owned() }).file()
    }

    pub fn offer(&self, file: FileId) -> Offer {
        match self.ask(Question::Offer { of: self.key(file) }) {
            Answer::Offer(offer) => offer,
            _ => Offer::default(),
        }
    }

    pub fn distance(&self, from: FileId, to: FileId) -> Option<usize> {
        match self.ask(Question::Distance { from: self.key(from), to: self.key(to) }) {
            Answer::Distance(distance) => Some(distance),
            _ => None,
        }
    }

    pub fn share_package(&self, a: FileId, b: FileId) -> bool {
        let [a, b] = [a, b].map(|file| self.ask(Question::Home { of: self.key(file) }).place());
        a == b
    }

    pub fn erasure(&self, file: FileId) -> Erasure {
        let unit = self.unit(file);
        let question =
            (unit.family == Family::JavaScript).then_some(Question::Erasure { of: unit.key });
        match question.map(|question| self.ask(question)) {
            Some(Answer::Erasure(erasure)) => erasure,
            _ => Erasure::Types,
        }
    }
}

/// What a definition leads to.
impl<'a> Program<'a> {
    pub fn word_of(&self, def: DefRef) -> Word<'a> {
        let unit = self.unit(def.file);
        unit.word(unit.facts[def.id].name)
    }

    pub fn body(&self, def: DefRef) -> Option<&'a Scope> {
        let facts = &self.unit(def.file).facts;
        facts[def.id].body.map(|body| &facts[body])
    }

    /// The definition in whose body `def` is declared.
    pub fn holder(&self, def: DefRef) -> Option<DefRef> {
        let holder = self[def.with(self[def].scope)].def;
        holder.filter(|&holder| holder != def.id).map(|holder| def.with(holder))
    }

    /// Of twins that are built for different platforms, the least is the one that `from` is built with.
    pub fn platform_rank(&self, from: FileId, def: DefRef) -> (u32, bool) {
        let here = self[from].platforms;
        let there = self[def.file].platforms;
        ((here & there).trailing_zeros(), here != there)
    }

    /// How many type parameters it declares.
    pub fn arity(&self, def: DefRef) -> usize {
        self.body(def).map_or(0, |body| body.type_parameters.len())
    }

    pub fn is_in_interface(&self, def: DefRef) -> bool {
        self.holder(def).is_some_and(|holder| self[holder].kind == Kind::Interface)
    }

    pub fn parameters(&self, def: DefRef) -> &'a [DefId] {
        self.body(def).map_or(&[], |body| &body.parameters)
    }
}

impl Index<FileId> for Program<'_> {
    type Output = Unit;

    fn index(&self, file: FileId) -> &Unit {
        self.unit(file)
    }
}

macro_rules! index_facts {
    ($($id:ty => $item:ty),*) => {$(
        impl Index<In<$id>> for Program<'_> {
            type Output = $item;

            fn index(&self, at: In<$id>) -> &$item {
                &self.unit(at.file).facts[at.id]
            }
        }
    )*};
}

index_facts!(DefId => Def, ExprId => Expr, ScopeId => Scope);
