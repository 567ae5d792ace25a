//! The files and definitions of a project's code, read from the relations into tables that link up.

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::lang::{Family, Language, Rules, Runtime};
use crate::source::path;
use crate::store::{Cell, Snapshot};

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
    pub exported: bool,
    pub is_test: bool,
    pub parent: Option<SymbolId>,
    pub children: Vec<SymbolId>,
    pub bases: Vec<SymbolId>,
    pub subtypes: Vec<SymbolId>,
    pub external_bases: Vec<String>,
    pub decorators: Vec<Decorator>,
    /// It receives a decorated function and only wraps it. The functions in it run when that does.
    pub only_wraps: bool,
}

impl Symbol {
    pub fn is_function(&self) -> bool {
        self.kind.is_callable() && self.kind != Kind::Macro
    }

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
}

impl Decorator {
    pub fn last_name(&self) -> &str {
        self.name.rsplit(['.', ':', '\\']).next().unwrap_or(&self.name)
    }
}

/// What goes by one name.
#[derive(Default)]
pub struct Namesakes {
    pub symbols: Vec<SymbolId>,
    /// Symbols that a file exports under this name.
    pub exports: Vec<(FileId, SymbolId)>,
}

#[derive(Default)]
pub struct Code {
    files: Vec<File>,
    symbols: Vec<Symbol>,
    namesakes: Vec<Namesakes>,
    by_path: FxHashMap<String, FileId>,
    by_id: FxHashMap<i64, SymbolId>,
    by_name: FxHashMap<Family, FxHashMap<Box<str>, NameId>>,
}

impl Code {
    pub fn read(snapshot: &Snapshot) -> Result<Self> {
        let mut code = Self::default();
        code.read_files(snapshot)?;
        code.read_symbols(snapshot)?;
        code.read_hierarchy(snapshot)?;
        code.read_decorators(snapshot)?;
        code.read_imports(snapshot)?;
        code.read_exports(snapshot)?;
        Ok(code)
    }

    fn read_files(&mut self, snapshot: &Snapshot) -> Result<()> {
        let mut listed = Vec::new();
        snapshot.scan("file", &[], ["path", "is_test"], |[path, is_test]| {
            listed.push((path.text().to_owned(), is_test.is_true()));
        })?;
        listed.sort_unstable();
        for (path, is_test) in listed {
            let Some(language) = Language::of(&path).filter(|language| language.is_code()) else {
                continue;
            };
            self.by_path.insert(path.clone(), FileId(self.files.len() as u32));
            self.files.push(File {
                path,
                language,
                rules: language.rules()?,
                is_test,
                module: SymbolId(0),
                symbols: Vec::new(),
                imports: Vec::new(),
                exports: Vec::new(),
                is_imported: false,
                is_imported_by_product: false,
            });
        }
        Ok(())
    }

    fn read_symbols(&mut self, snapshot: &Snapshot) -> Result<()> {
        let columns = [
            "id",
            "name",
            "qualified",
            "kind",
            "line",
            "start_line",
            "exported",
            "is_test",
            "parent",
        ];
        let mut parents = Vec::new();
        for file in self.file_ids() {
            let path = self[file].path.clone();
            snapshot.scan("symbol", &[("file", path.as_str().into())], columns, |row| {
                let [id, name, qualified, kind, line, start_line, exported, is_test, parent] = row;
                let symbol = Symbol {
                    id: id.number(),
                    name: name.text().into(),
                    name_id: self.intern(file, name.text()),
                    qualified: qualified.text().into(),
                    kind: Kind::parse(kind.text()),
                    file,
                    line: line.number() as u32,
                    start_line: start_line.number() as u32,
                    exported: exported.is_true(),
                    is_test: is_test.is_true(),
                    parent: None,
                    children: Vec::new(),
                    bases: Vec::new(),
                    subtypes: Vec::new(),
                    external_bases: Vec::new(),
                    decorators: Vec::new(),
                    only_wraps: false,
                };
                let added = self.add(symbol);
                match parent {
                    Cell::Int(parent) => parents.push((added, parent)),
                    _ => self.files[file.0 as usize].module = added,
                }
            })?;
        }
        for (child, parent) in parents {
            let parent = self.symbol(parent).unwrap_or(self.file_of(child).module);
            self.symbols[child.0 as usize].parent = Some(parent);
            self.symbols[parent.0 as usize].children.push(child);
        }
        Ok(())
    }

    fn add(&mut self, symbol: Symbol) -> SymbolId {
        let id = SymbolId(self.symbols.len() as u32);
        self.by_id.insert(symbol.id, id);
        self.files[symbol.file.0 as usize].symbols.push(id);
        self.namesakes[symbol.name_id.0 as usize].symbols.push(id);
        self.symbols.push(symbol);
        id
    }

    fn intern(&mut self, file: FileId, name: &str) -> NameId {
        if let Some(known) = self.name(&self[file], name) {
            return known;
        }
        let spelled = if self[file].rules.ignore_case { name.to_lowercase() } else { name.into() };
        let id = NameId(self.namesakes.len() as u32);
        self.namesakes.push(Namesakes::default());
        self.by_name.entry(self[file].family()).or_default().insert(spelled.into(), id);
        id
    }

    fn read_hierarchy(&mut self, snapshot: &Snapshot) -> Result<()> {
        for (sub, base) in self.pairs(snapshot, "extends", ["sub", "base"])? {
            self.symbols[sub.0 as usize].bases.push(base);
            self.symbols[base.0 as usize].subtypes.push(sub);
        }
        for (relation, column) in [("extends_external", "sub"), ("overrides_external", "method")] {
            snapshot.scan(relation, &[], [column, "base"], |[symbol, base]| {
                if let Some(symbol) = self.at(symbol) {
                    self.symbols[symbol.0 as usize].external_bases.push(base.text().to_owned());
                }
            })?;
        }
        Ok(())
    }

    fn read_decorators(&mut self, snapshot: &Snapshot) -> Result<()> {
        let columns = ["symbol", "name", "target", "site", "registers", "text"];
        snapshot.scan("decorator", &[], columns, |[symbol, name, target, site, registers, text]| {
            let Some(symbol) = self.at(symbol) else { return };
            let decorator = Decorator {
                name: name.text().to_owned(),
                target: self.at(target),
                site: (site != Cell::Null).then(|| site.number()),
                registers: registers.is_true(),
            };
            if let Some(target) = decorator
                .target
                .filter(|&target| self[target].is_function() && !decorator.registers)
            {
                // In `@retry(3)` it is a function within `retry` that receives the decorated one.
                let inner = if text.text().contains('(') {
                    self[target].children.clone()
                } else {
                    Vec::new()
                };
                for function in inner.into_iter().chain([target]) {
                    self.symbols[function.0 as usize].only_wraps = true;
                }
            }
            self.symbols[symbol.0 as usize].decorators.push(decorator);
        })
    }

    fn read_imports(&mut self, snapshot: &Snapshot) -> Result<()> {
        let columns = ["source", "timing", "line", "module", "name", "target_file", "when"];
        snapshot.scan("import", &[], columns, |[source, timing, line, module, name, path, when]| {
            let Some(source) = self.at(source).filter(|_| when.text() != "type_only") else {
                return;
            };
            let target = match self.file(path.text()) {
                Some(file) => Imported::Code(file),
                None if path == Cell::Null => Imported::Unknown,
                None => Imported::Data(path.text().to_owned()),
            };
            let importer = self[source].file;
            if let Imported::Code(file) = target {
                let is_by_product = !self[importer].is_test;
                self.files[file.0 as usize].is_imported = true;
                self.files[file.0 as usize].is_imported_by_product |= is_by_product;
            }
            self.files[importer.0 as usize].imports.push(Import {
                source,
                timing: Timing::parse(timing.text()),
                line: line.number() as u32,
                module: module.text().to_owned(),
                name: (name != Cell::Null).then(|| name.text().to_owned()),
                target,
            });
        })
    }

    fn read_exports(&mut self, snapshot: &Snapshot) -> Result<()> {
        snapshot.scan("export", &[], ["file", "name", "symbol"], |[path, name, symbol]| {
            if let Some((file, symbol)) = self.file(path.text()).zip(self.at(symbol)) {
                let name = self.intern(file, name.text());
                self.namesakes[name.0 as usize].exports.push((file, symbol));
                self.files[file.0 as usize].exports.push(symbol);
            }
        })
    }

    /// The rows of a relation between symbols.
    pub fn pairs(
        &self,
        snapshot: &Snapshot,
        relation: &str,
        columns: [&str; 2],
    ) -> Result<Vec<(SymbolId, SymbolId)>> {
        let mut pairs = Vec::new();
        snapshot.scan(relation, &[], columns, |[a, b]| pairs.extend(self.at(a).zip(self.at(b))))?;
        Ok(pairs)
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn symbol_ids(&self) -> impl ExactSizeIterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    pub fn files_in(&self, family: Family) -> impl Iterator<Item = FileId> {
        self.file_ids().filter(move |&file| self[file].family() == family)
    }

    /// The files in a folder, at any depth.
    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = FileId> + use<> {
        let prefix = path::prefix(folder);
        let start = self.files.partition_point(|file| file.path < prefix);
        let count = self.files[start..].partition_point(|file| file.path.starts_with(&prefix));
        (start as u32..(start + count) as u32).map(FileId)
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    pub fn is_python_package(&self, folder: &str) -> bool {
        self.file(&path::child(folder, "__init__.py")).is_some()
    }

    pub fn file_of(&self, symbol: SymbolId) -> &File {
        &self[self[symbol].file]
    }

    pub fn symbol(&self, id: i64) -> Option<SymbolId> {
        self.by_id.get(&id).copied()
    }

    /// The symbol that a cell names, unless it is null or no code.
    pub fn at(&self, cell: Cell) -> Option<SymbolId> {
        if let Cell::Int(id) = cell { self.symbol(id) } else { None }
    }

    /// The name as `file` would mean it, if anything has it.
    pub fn name(&self, file: &File, text: &str) -> Option<NameId> {
        match file.rules.ignore_case {
            true => self.name_in(file.family(), &text.to_lowercase()),
            false => self.name_in(file.family(), text),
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

    /// The type that a symbol is a member of.
    pub fn class_of(&self, member: SymbolId) -> Option<SymbolId> {
        self[member].parent.filter(|&parent| self[parent].is_type())
    }

    pub fn is_top_level(&self, symbol: SymbolId) -> bool {
        self[symbol].parent.is_some_and(|parent| self[parent].kind == Kind::Module)
    }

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
        let mut seen: rustc_hash::FxHashSet<SymbolId> = start.iter().copied().collect();
        let mut found = start.to_vec();
        let mut done = 0;
        while let Some(&near) = found.get(done) {
            found.extend(next(&self[near]).iter().filter(|&&far| seen.insert(far)));
            done += 1;
        }
        found
    }

    /// The bases outside the project that a type has, directly or not.
    pub fn external_lineage(&self, class: SymbolId) -> impl Iterator<Item = &str> {
        let lineage = self.lineage(&[class]).into_iter();
        lineage.flat_map(|ancestor| self[ancestor].external_bases.iter().map(String::as_str))
    }
}

impl Index<FileId> for Code {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }
}

impl Index<SymbolId> for Code {
    type Output = Symbol;

    fn index(&self, symbol: SymbolId) -> &Symbol {
        &self.symbols[symbol.0 as usize]
    }
}

impl Index<NameId> for Code {
    type Output = Namesakes;

    fn index(&self, name: NameId) -> &Namesakes {
        &self.namesakes[name.0 as usize]
    }
}
