//! The files and definitions of a project's code, read from the relations into tables that link up.

mod list;
mod read;

use std::ops::{Index, IndexMut, Range, RangeInclusive};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::lang::{Exports, Family, Language, Rules, Runtime};
use crate::source::path;
use crate::store::{Blocks, Cell};
use list::ThinList;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A position in [`Code`], as opposed to the `id` that the relations have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub u32);

/// A name that something in one family of languages has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NameId(u32);

pub struct File {
    pub path: String,
    pub language: &'static Language,
    pub rules: &'static Rules,
    pub is_test: bool,
    pub module: SymbolId,
    pub symbols: Vec<SymbolId>,
    pub imports: Vec<Import>,
    pub exports: Vec<SymbolId>,
    pub is_imported: bool,
    pub is_imported_by_product: bool,
}

impl File {
    #[inline]
    pub fn family(&self) -> Family {
        self.language.family
    }

    /// Whether it is compiled to machine code, in which nothing is loaded by its name.
    pub fn is_native(&self) -> bool {
        matches!(self.family(), Family::C | Family::Fortran | Family::Rust | Family::Go)
    }

    /// Whether it imports Django as a library, which Django's own files do not.
    pub fn imports_django(&self) -> bool {
        self.imports.iter().any(|import| {
            import.target == Imported::Unknown && import.module.starts_with("django.")
        })
    }

    #[inline]
    pub fn runtime(&self) -> &'static Runtime {
        &self.rules.runtime
    }
}

pub struct Import {
    pub source: SymbolId,
    pub timing: Timing,
    pub line: u32,
    pub module: String,
    /// What it takes from the module: one name, or `*`.
    pub name: Option<String>,
    pub target: Imported,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Imported {
    Code(FileId),
    Data(String),
    /// A library, or a file that the index could not place.
    Unknown,
}

pub struct Symbol {
    pub id: i64,
    pub name: Box<str>,
    pub name_id: NameId,
    pub qualified: Box<str>,
    pub kind: Kind,
    pub file: FileId,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub exported: bool,
    is_restricted: bool,
    pub is_test: bool,
    pub parent: Option<SymbolId>,
    pub children: ThinList<SymbolId>,
    pub bases: ThinList<SymbolId>,
    pub subtypes: ThinList<SymbolId>,
    pub external_bases: ThinList<String>,
    pub decorators: ThinList<Decorator>,
    /// It receives a decorated function and only wraps it. The functions in it run when that does.
    pub only_wraps: bool,
}

impl Symbol {
    #[inline]
    pub fn is_function(&self) -> bool {
        self.kind.is_callable() && self.kind != Kind::Macro
    }

    #[inline]
    pub fn is_type(&self) -> bool {
        self.kind.is_class_like() || self.kind == Kind::Alias
    }

    /// Whether a decorator may hand it to other code.
    pub fn is_registered(&self) -> bool {
        self.decorators.iter().any(|decorator| decorator.registers)
    }

    pub fn decorator(&self, fits: impl Fn(&str) -> bool) -> Option<&Decorator> {
        self.decorators.iter().find(|decorator| fits(decorator.last_name()))
    }
}

pub struct Decorator {
    pub name: String,
    pub target: Option<SymbolId>,
    pub site: Option<i64>,
    pub registers: bool,
    pub lines: RangeInclusive<u32>,
}

impl Decorator {
    pub fn last_name(&self) -> &str {
        self.name.rsplit(['.', ':', '\\']).next().unwrap_or(&self.name)
    }
}

/// What goes by one name.
#[derive(Default)]
pub struct Namesakes {
    /// In the order of their files.
    pub symbols: SmallVec<[SymbolId; 4]>,
    /// Symbols that a file exports under this name.
    pub exports: Vec<(FileId, SymbolId)>,
}

#[derive(Default)]
pub struct Code {
    files: Vec<File>,
    symbols: Vec<Symbol>,
    namesakes: Vec<Namesakes>,
    by_family: FxHashMap<Family, Vec<FileId>>,
    by_path: FxHashMap<String, FileId>,
    by_id: FxHashMap<i64, SymbolId>,
    by_name: FxHashMap<Family, FxHashMap<Box<str>, NameId>>,
}

impl Code {
    /// The rows of a relation between symbols.
    pub fn pairs(
        &self,
        blocks: &Blocks,
        relation: &str,
        columns: [&str; 2],
    ) -> Result<Vec<(SymbolId, SymbolId)>> {
        let mut pairs = Vec::new();
        blocks.scan(relation, columns, |[a, b]| {
            if let Some(a) = self.at(a)
                && let Some(b) = self.at(b)
            {
                pairs.push((a, b));
            }
        })?;
        Ok(pairs)
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn symbol_ids(&self) -> impl ExactSizeIterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    pub fn files_in(&self, family: Family) -> impl Iterator<Item = FileId> {
        self.by_family.get(&family).into_iter().flatten().copied()
    }

    /// The files in a folder, at any depth.
    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = FileId> + use<> {
        let Range { start, end } = self.range_under(folder);
        (start.0..end.0).map(FileId)
    }

    pub fn range_under(&self, folder: &str) -> Range<FileId> {
        let prefix = path::prefix(folder);
        let start = self.files.partition_point(|file| file.path < prefix);
        let count = self.files[start..].partition_point(|file| file.path.starts_with(&prefix));
        FileId(start as u32)..FileId((start + count) as u32)
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    pub fn is_python_package(&self, folder: &str) -> bool {
        self.file(&path::child(folder, "__init__.py")).is_some()
    }

    #[inline]
    pub fn file_of(&self, symbol: SymbolId) -> &File {
        &self[self[symbol].file]
    }

    #[inline]
    pub fn symbol(&self, id: i64) -> Option<SymbolId> {
        self.by_id.get(&id).copied()
    }

    /// The symbol that a cell names, unless it is null or no code.
    #[inline]
    pub fn at(&self, cell: Cell) -> Option<SymbolId> {
        self.symbol(cell.as_number()?)
    }

    /// The name as `file` would mean it, if anything has it.
    pub fn name(&self, file: &File, text: &str) -> Option<NameId> {
        if file.rules.ignores_case() {
            self.name_in(file.family(), &text.to_lowercase())
        } else {
            self.name_in(file.family(), text)
        }
    }

    pub fn name_in(&self, family: Family, text: &str) -> Option<NameId> {
        self.by_name.get(&family)?.get(text).copied()
    }

    /// The symbols of any language that have this name.
    pub fn symbols_named(&self, text: &str) -> impl Iterator<Item = SymbolId> {
        let names = self.by_name.values().filter_map(move |names| names.get(text));
        names.flat_map(|&name| self[name].symbols.iter().copied())
    }

    /// The symbols of one file that have this name.
    pub fn named_in(&self, file: FileId, name: NameId) -> &[SymbolId] {
        let namesakes = &self[name].symbols;
        let rest = &namesakes[namesakes.partition_point(|&symbol| self[symbol].file < file)..];
        &rest[..rest.partition_point(|&symbol| self[symbol].file == file)]
    }

    /// The definitions at the top of a file that have this name.
    pub fn top_level_named(&self, file: FileId, name: &str) -> impl Iterator<Item = SymbolId> {
        let symbols =
            self.name(&self[file], name).map_or(&[][..], |name| self.named_in(file, name));
        let module = self[file].module;
        symbols.iter().copied().filter(move |&symbol| self[symbol].parent == Some(module))
    }

    /// The type that a symbol is a member of.
    #[inline]
    pub fn class_of(&self, member: SymbolId) -> Option<SymbolId> {
        self[member].parent.filter(|&parent| self[parent].is_type())
    }

    /// Whether it is a constant in a Rust trait or `impl`, whose type need not be the project's.
    pub fn is_associated_constant(&self, symbol: SymbolId) -> bool {
        let definition = &self[symbol];
        definition.kind == Kind::Constant
            && self.file_of(symbol).rules.is_rust()
            && definition.name != definition.qualified
    }

    /// The members of a class that code outside the project may use, once it has an instance.
    pub fn public_members(&self, class: SymbolId) -> impl Iterator<Item = SymbolId> {
        // There a member is exported only if its class is, so that tells nothing of the others'.
        let is_unknown =
            self.file_of(class).rules.exports == Exports::MarkedOrMember && !self[class].exported;
        let is_public = move |it: &Symbol| it.exported || (is_unknown && !it.is_restricted);
        self[class].children.iter().copied().filter(move |&it| is_public(&self[it]))
    }

    #[inline]
    pub fn is_top_level(&self, symbol: SymbolId) -> bool {
        self[symbol].parent.is_some_and(|parent| self[parent].kind == Kind::Module)
    }

    #[inline]
    pub fn is_file(&self, symbol: SymbolId) -> bool {
        self[symbol].parent.is_none()
    }

    /// A symbol and the definitions around it. Types that own each other do not go round for ever.
    pub fn outward(&self, symbol: SymbolId) -> impl Iterator<Item = SymbolId> {
        const MAX_NESTING: usize = 500;
        std::iter::successors(Some(symbol), |&inner| self[inner].parent).take(MAX_NESTING)
    }

    /// Some types and their ancestors, the nearest first.
    pub fn lineage(&self, types: &[SymbolId]) -> Vec<SymbolId> {
        self.closure(types, |symbol| &symbol.bases)
    }

    /// Some types and their descendants, the nearest first.
    pub fn descent(&self, types: &[SymbolId]) -> Vec<SymbolId> {
        self.closure(types, |symbol| &symbol.subtypes)
    }

    fn closure(&self, start: &[SymbolId], next: fn(&Symbol) -> &[SymbolId]) -> Vec<SymbolId> {
        // A short list is searched faster than a set is made.
        const FEW: usize = 16;
        let mut found = start.to_vec();
        let mut seen = FxHashSet::default();
        let mut done = 0;
        while let Some(&near) = found.get(done) {
            for &far in next(&self[near]) {
                if found.len() > FEW && seen.is_empty() {
                    seen.extend(&found);
                }
                let is_new = if seen.is_empty() { !found.contains(&far) } else { seen.insert(far) };
                if is_new {
                    found.push(far);
                }
            }
            done += 1;
        }
        found
    }

    /// Whether a type has a base in a library that may call any of its members.
    pub fn has_calling_base(&self, class: SymbolId) -> bool {
        let inert = &self.file_of(class).runtime().inert_bases;
        self.external_lineage(class).any(|base| !inert.has(base))
    }

    /// The bases outside the project that a type has, directly or not.
    pub fn external_lineage(&self, class: SymbolId) -> impl Iterator<Item = &str> {
        let lineage = self.lineage(&[class]).into_iter();
        lineage.flat_map(|ancestor| self[ancestor].external_bases.iter().map(String::as_str))
    }
}

impl Index<FileId> for Code {
    type Output = File;

    #[inline]
    fn index(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }
}

impl IndexMut<FileId> for Code {
    #[inline]
    fn index_mut(&mut self, file: FileId) -> &mut File {
        &mut self.files[file.0 as usize]
    }
}

impl Index<SymbolId> for Code {
    type Output = Symbol;

    #[inline]
    fn index(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol.0 as usize]
    }
}

impl IndexMut<SymbolId> for Code {
    #[inline]
    fn index_mut(&mut self, symbol: SymbolId) -> &mut Symbol {
        &mut self.symbols[symbol.0 as usize]
    }
}

impl Index<NameId> for Code {
    type Output = Namesakes;

    #[inline]
    fn index(&self, name: NameId) -> &Namesakes {
        &self.namesakes[name.0 as usize]
    }
}

impl IndexMut<NameId> for Code {
    #[inline]
    fn index_mut(&mut self, name: NameId) -> &mut Namesakes {
        &mut self.namesakes[name.0 as usize]
    }
}
