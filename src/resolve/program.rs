//! Every file's facts, with the tables that find a definition by its name.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Index;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::attach::Attachments;
use super::inputs::{self, Bucket};
use super::overloads::MAX_OVERLOADS;
use super::spaces::{SpaceId, Spaces};
use crate::error::Result;
use crate::extract::facts::{
    Def, DefId, Expr, ExprId, Flags, Import, ImportId, ImportKind, Kind, Scope, ScopeId,
    SymbolIndex,
};
use crate::extract::{Facts, Name};
use crate::lang::modules::{Erasure, Layout, Located, Style, platforms};
use crate::lang::{Family, Language, Linkage, Rules};

/// One file to resolve.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a str,
    pub language: &'static Language,
    pub facts: &'a Facts,
}

/// A file's position among the sources. The preludes come after them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// Something in a particular file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct In<T> {
    pub file: FileId,
    pub id: T,
}

impl<T> In<T> {
    /// Something else in the same file.
    pub fn with<U>(self, id: U) -> In<U> {
        self.file.at(id)
    }
}

impl FileId {
    pub fn at<T>(self, id: T) -> In<T> {
        In { file: self, id }
    }
}

pub type DefRef = In<DefId>;
pub type ExprRef = In<ExprId>;
pub type ScopeRef = In<ScopeId>;

/// A name's hash, by which files compare names without sharing a table of strings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    /// Constructors are listed under this key, whatever their language calls them.
    pub const CONSTRUCTOR: Self = Self(0);

    pub fn of(name: &str, rules: &Rules) -> Self {
        let mut hasher = DefaultHasher::new();
        match rules.ignore_case {
            true => hasher.write(name.to_lowercase().as_bytes()),
            false => hasher.write(name.as_bytes()),
        }
        Self(hasher.finish())
    }

    pub(super) fn bucket(self) -> Bucket {
        self.0 as Bucket
    }

    /// The file that is being resolved now depends on what has this name.
    pub(super) fn note(self) {
        inputs::note(self.bucket());
    }
}

/// A name to look for.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub key: Key,
}

impl<'a> Word<'a> {
    pub fn new(text: &'a str, rules: &Rules) -> Self {
        let key = Key::of(text, rules);
        Self { text, key }
    }
}

pub struct Unit<'a> {
    pub path: &'a str,
    pub family: Family,
    pub rules: &'static Rules,
    pub facts: &'a Facts,
    /// A hash of its path.
    pub id: u64,
    /// An update needs those of few files.
    tables: OnceLock<Tables>,
    pub wildcards: FxHashMap<ScopeId, Vec<ImportId>>,
    /// By import, the file or folder that its module names.
    pub located: Vec<Option<Located<'a>>>,
    /// For the imports of JavaScript, the files that declare its types.
    pub typings: FxHashMap<ImportId, FileId>,
    pub erasure: Erasure,
    /// The scopes whose names are shared with other files.
    pub spaces: FxHashMap<ScopeId, SpaceId>,
    /// The scope of another file that declares this one as its child module.
    pub parent: Option<ScopeRef>,
    /// One bit for each platform that it is built for.
    platforms: u16,
}

#[derive(Default)]
pub struct Tables {
    keys: Vec<Key>,
    /// The definitions of each name in each scope, in the order of the text.
    pub names: FxHashMap<(ScopeId, Key), SmallVec<[DefId; 2]>>,
    /// The methods that each scope declares.
    pub methods: FxHashMap<ScopeId, Vec<DefId>>,
}

impl Tables {
    fn new(facts: &Facts, rules: &Rules) -> Self {
        let mut tables = Self {
            keys: facts.names.iter().map(|name| Key::of(name, rules)).collect(),
            ..Self::default()
        };
        for (id, def) in (0..).map(DefId).zip(&facts.defs) {
            tables.declare(facts, rules, id, def);
        }
        tables
    }

    fn declare(&mut self, facts: &Facts, rules: &Rules, id: DefId, def: &Def) {
        if def.kind == Kind::Method && def.owner.is_none() {
            self.methods.entry(def.scope).or_default().push(id);
        }
        let is_detached = def.owner.is_some() && !def.flags.contains(Flags::EXTENSION);
        if def.name == Name::EMPTY || is_detached || def.flags.contains(Flags::SILENT) {
            return;
        }
        if def.kind == Kind::Constructor {
            self.names.entry((def.scope, Key::CONSTRUCTOR)).or_default().push(id);
            // Where it bears the name of its class, that name still means the class.
            if rules.implicit_receiver {
                return;
            }
        }
        for scope in facts.outward(def.scope) {
            let key = self.keys[def.name.0 as usize];
            let namesakes = self.names.entry((scope, key)).or_default();
            // Prototypes and bodies together may number more than the overloads that are compared.
            if !(rules.overloads && def.kind.is_callable()) || namesakes.len() < 4 * MAX_OVERLOADS {
                namesakes.push(id);
            }
            let holder = facts[scope].def.map(|holder| facts[holder].flags);
            if !holder.is_some_and(|flags| flags.contains(Flags::TRANSPARENT)) {
                break;
            }
        }
    }
}

impl<'a> Unit<'a> {
    fn new(source: Source<'a>, layout: &Layout<'a>) -> Result<Self> {
        let Source { path, language, facts } = source;
        let rules = language.rules()?;
        let mut unit = Self {
            path,
            family: language.family,
            rules,
            facts,
            id: inputs::digest(path),
            tables: OnceLock::new(),
            wildcards: FxHashMap::default(),
            located: Vec::new(),
            typings: FxHashMap::default(),
            erasure: match language.family {
                Family::JavaScript => layout.erasure(path),
                _ => Erasure::Types,
            },
            spaces: FxHashMap::default(),
            parent: None,
            platforms: match language.family {
                Family::Go => {
                    let lines = facts.defs.iter().filter(|def| def.kind == Kind::Key);
                    platforms(path, &lines.map(|def| &facts.names[def.name]).collect::<Vec<_>>())
                }
                _ => u16::MAX,
            },
        };
        // Files that share names are all looked at, and here that is done on every core.
        if rules.linkage != Linkage::File || rules.separate_macros {
            unit.tables();
        }
        for (id, import) in (0..).map(ImportId).zip(&facts.imports) {
            if import.kind == ImportKind::All {
                let is_unscoped = import.flags.contains(Flags::UNSCOPED);
                let scope = if is_unscoped { ScopeId::FILE } else { import.scope };
                unit.wildcards.entry(scope).or_default().push(id);
            }
            let located = unit.locate(id, layout);
            if let Some(Located::File(code)) = located
                && let module = &facts.names[import.module]
                && let Some(typings) = layout.typings(path, module, style(import), code)
            {
                unit.typings.insert(id, FileId(typings as u32));
            }
            unit.located.push(located);
        }
        Ok(unit)
    }

    /// Its entries for [`Program::namesakes`].
    fn callables(&self) -> Vec<((Family, Key, bool), DefId)> {
        let entry = |def: DefId| {
            let Def { name, kind, .. } = self.facts[def];
            let is_open = kind == Kind::Interface && self.rules.open_classes;
            let key = || Key::of(&self.facts.names[name], self.rules);
            (kind.is_callable() || kind == Kind::Class || is_open)
                .then(|| ((self.family, key(), kind == Kind::Method), def))
        };
        self.facts.symbols.iter().filter_map(|symbol| entry(symbol.def)).collect()
    }

    pub fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| Tables::new(self.facts, self.rules))
    }

    pub fn names_mut(&mut self) -> &mut FxHashMap<(ScopeId, Key), SmallVec<[DefId; 2]>> {
        self.tables();
        &mut self.tables.get_mut().expect("they have just been made").names
    }

    fn locate(&self, id: ImportId, layout: &Layout<'a>) -> Option<Located<'a>> {
        let (facts, import) = (self.facts, &self.facts[id]);
        let module = &facts.names[import.module];
        if import.kind == ImportKind::Child {
            let around = facts.outward(import.scope).filter_map(|scope| facts[scope].def);
            let around =
                around.filter(|&def| def != DefId::FILE && facts[def].kind == Kind::Module);
            let mut inline: Vec<&str> = around.map(|def| &facts.names[facts[def].name]).collect();
            inline.reverse();
            let attribute = Some(module).filter(|path| !path.is_empty());
            let file =
                layout.child_module(self.path, &inline, &facts.names[import.name?], attribute);
            return file.map(Located::File);
        }
        let names_file = import.kind == ImportKind::File
            || (Layout::imports_files(self.family) && !self.rules.nested_namespaces);
        layout.locate(self.family, self.path, Some(module).filter(|_| names_file)?, style(import))
    }

    pub fn word(&self, name: Name) -> Word<'a> {
        let (text, key) = (&self.facts.names[name], self.tables().keys[name.0 as usize]);
        Word { text, key }
    }

    pub fn named(&self, scope: ScopeId, key: Key) -> &[DefId] {
        self.tables().names.get(&(scope, key)).map_or(&[], |defs| defs)
    }
}

fn style(import: &Import) -> Style {
    if import.flags.contains(Flags::REQUIRED) {
        Style::Require
    } else if import.flags.contains(Flags::SYSTEM) {
        Style::System
    } else {
        Style::Plain
    }
}

pub struct Program<'a> {
    pub(super) units: Vec<Unit<'a>>,
    pub(super) layout: Layout<'a>,
    pub(super) spaces: Spaces<'a>,
    pub(super) attachments: Attachments,
    pub(super) preludes: FxHashMap<Family, Vec<FileId>>,
    /// The methods (`true`) or the other callable symbols of each name, in the order of the files.
    pub(super) namesakes: FxHashMap<(Family, Key, bool), SmallVec<[DefRef; 2]>>,
    /// The files with imports that hold for their whole project.
    pub(super) global_importers: Vec<FileId>,
    /// The classes that the project's config gives to variables.
    pub(super) declared_types: FxHashMap<In<SymbolIndex>, DefRef>,
    pub(super) source_count: usize,
}

impl<'a> Program<'a> {
    /// `sources` are sorted by path, and are the files that `layout` was made from.
    pub fn new(
        sources: &[Source<'a>],
        preludes: &[Source<'a>],
        layout: Layout<'a>,
    ) -> Result<Self> {
        let all = sources.par_iter().chain(preludes);
        let mut units = all.map(|&s| Unit::new(s, &layout)).collect::<Result<Vec<_>>>()?;
        adopt_child_modules(&mut units);
        let mut program = Self {
            spaces: Spaces::new(&mut units[..sources.len()]),
            units,
            layout,
            attachments: Attachments::default(),
            preludes: FxHashMap::default(),
            namesakes: FxHashMap::default(),
            global_importers: Vec::new(),
            declared_types: FxHashMap::default(),
            source_count: sources.len(),
        };
        for (file, unit) in (0..).map(FileId).zip(&program.units) {
            if program.is_prelude(file) {
                program.preludes.entry(unit.family).or_default().push(file);
                continue;
            }
            let is_global =
                unit.facts.imports.iter().any(|import| import.flags.contains(Flags::GLOBAL));
            program.global_importers.extend(is_global.then_some(file));
        }
        let callables =
            Vec::from_par_iter(program.units[..sources.len()].par_iter().map(Unit::callables));
        program.namesakes.reserve(callables.iter().map(Vec::len).sum::<usize>() / 2);
        for (file, callables) in (0..).map(FileId).zip(callables) {
            for (entry, def) in callables {
                program.namesakes.entry(entry).or_default().push(file.at(def));
            }
        }
        program.attach();
        Ok(program)
    }

    /// Both are named as `qualified` or `path:qualified`.
    pub fn declare_type(&mut self, variable: &str, class: &str) -> Result<(), String> {
        let only = |name: &str, fits: fn(Kind) -> bool, what: &str| {
            let (path, qualified) = name.rsplit_once(':').unwrap_or(("", name));
            let units = (0..)
                .map(FileId)
                .zip(&self.units[..self.source_count])
                .filter(|(_, unit)| unit.path.ends_with(path));
            let mut found = units.flat_map(|(file, Unit { facts, .. })| {
                let symbols = (0..).map(SymbolIndex).zip(&facts.symbols);
                let named = symbols.filter(|(_, symbol)| {
                    &facts.texts[symbol.qualified] == qualified && fits(facts[symbol.def].kind)
                });
                named.map(move |(index, symbol)| (file.at(index), file.at(symbol.def)))
            });
            found.next().filter(|_| found.next().is_none()).ok_or(format!(
                "`{name}` does not name exactly one {what}, so its line is not used"
            ))
        };
        let entry = (
            only(variable, Kind::is_variable, "variable or field")?.0,
            only(class, Kind::is_class_like, "class")?.1,
        );
        self.declared_types.extend([entry]);
        Ok(())
    }

    /// The methods, or else the other callable symbols, that have one name, in the order of the files.
    pub(super) fn namesakes(&self, family: Family, key: Key, is_method: bool) -> Option<&[DefRef]> {
        key.note();
        self.namesakes.get(&(family, key, is_method)).map(SmallVec::as_slice)
    }

    /// The files of a package or a namespace, with their paths. What asks depends on that list, and
    /// not on what the files hold.
    pub(super) fn files_of(&self, space: SpaceId) -> Vec<(FileId, &'a str)> {
        let space = &self.spaces[space];
        inputs::note(space.id as Bucket);
        space.files.iter().map(|&file| (file, self.units[file.0 as usize].path)).collect()
    }

    pub(super) fn is_prelude(&self, file: FileId) -> bool {
        file.0 as usize >= self.source_count
    }

    pub(super) fn word_of(&self, def: DefRef) -> Word<'a> {
        self[def.file].word(self[def].name)
    }

    pub(super) fn body(&self, def: DefRef) -> Option<&'a Scope> {
        let facts = self[def.file].facts;
        facts[def.id].body.map(|body| &facts[body])
    }

    /// The definition in whose body `def` is declared.
    pub(super) fn holder(&self, def: DefRef) -> Option<DefRef> {
        let holder = self[def.with(self[def].scope)].def;
        holder.filter(|&holder| holder != def.id).map(|holder| def.with(holder))
    }

    /// Of twins that are built for different platforms, the least is the one that `from` is built with.
    pub(super) fn platform_rank(&self, from: FileId, def: DefRef) -> (u32, bool) {
        let (here, there) = (self[from].platforms, self[def.file].platforms);
        ((here & there).trailing_zeros(), here != there)
    }

    /// How many type parameters it declares.
    pub(super) fn arity(&self, def: DefRef) -> usize {
        self.body(def).map_or(0, |body| body.type_parameters.len())
    }

    pub(super) fn is_in_interface(&self, def: DefRef) -> bool {
        self.holder(def).is_some_and(|holder| self[holder].kind == Kind::Interface)
    }

    pub(super) fn parameters(&self, def: DefRef) -> &'a [DefId] {
        self.body(def).map_or(&[], |body| &body.parameters)
    }
}

fn adopt_child_modules(units: &mut [Unit]) {
    for index in 0..units.len() {
        let facts = units[index].facts;
        for (position, import) in facts.imports.iter().enumerate() {
            if import.kind == ImportKind::Child
                && let Some(Located::File(child)) = units[index].located[position]
                && child != index
            {
                let declared_in = FileId(index as u32).at(import.scope);
                units[child].parent.get_or_insert(declared_in);
            }
        }
    }
}

impl<'a> Index<FileId> for Program<'a> {
    type Output = Unit<'a>;

    fn index(&self, file: FileId) -> &Unit<'a> {
        let unit = &self.units[file.0 as usize];
        inputs::note(unit.id as Bucket);
        unit
    }
}

macro_rules! index_facts {
    ($($id:ty => $item:ty),*) => {$(
        impl Index<In<$id>> for Program<'_> {
            type Output = $item;

            fn index(&self, at: In<$id>) -> &$item {
                &self[at.file].facts[at.id]
            }
        }
    )*};
}

index_facts!(DefId => Def, ExprId => Expr, ScopeId => Scope);
