//! Fills the tables from the relations.

use super::{Code, Decorator, File, FileId, Import, Imported, NameId, Namesakes, Symbol, SymbolId};
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::lang::Language;
use crate::store::{Cell, Snapshot};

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
        snapshot.scan(
            "file",
            &[],
            ["path", "language", "is_test"],
            |[path, language, is_test]| {
                listed.push((
                    path.text().to_owned(),
                    Language::named(language.text()),
                    is_test.is_true(),
                ));
            },
        )?;
        listed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (path, language, is_test) in listed {
            let Some(language) = language.filter(|language| language.is_code()) else {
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
        let spelled =
            if self[file].rules.ignores_case() { name.to_lowercase() } else { name.into() };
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
}
