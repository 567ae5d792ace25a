//! Fills the tables from the relations.

use super::list::ThinList;
use super::{Code, Decorator, File, FileId, Import, Imported, NameId, Namesakes, Symbol, SymbolId};
use crate::cancel::Cancel;
use crate::error::Result;
use crate::extract::facts::{Kind, Timing};
use crate::lang::Language;
use crate::store::{Blocks, Cell, Snapshot, schema};

impl Code {
    #[tracing::instrument(name = "code", level = "debug", skip_all)]
    pub fn read(snapshot: &Snapshot, blocks: &Blocks, cancel: &Cancel) -> Result<Self> {
        let mut code = Self::default();
        code.read_files(blocks)?;
        code.read_symbols(snapshot, cancel)?;
        code.read_hierarchy(blocks)?;
        code.read_decorators(blocks)?;
        code.read_imports(blocks)?;
        code.read_exports(blocks)?;
        Ok(code)
    }

    fn read_files(&mut self, blocks: &Blocks) -> Result<()> {
        let mut listed = Vec::new();
        blocks.scan("file", ["path", "language", "is_test"], |[path, name, is_test]| {
            if let Some(language) = Language::named(name.text())
                && language.is_code()
            {
                listed.push((path.text().to_owned(), language, is_test.is_true()));
            }
        })?;
        listed.sort_unstable_by(|(a, ..), (b, ..)| a.cmp(b));
        for (path, language, is_test) in listed {
            let id = FileId(self.files.len() as u32);
            self.by_path.insert(path.clone(), id);
            self.by_family.entry(language.family).or_default().push(id);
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

    fn read_symbols(&mut self, snapshot: &Snapshot, cancel: &Cancel) -> Result<()> {
        let columns = [
            "id",
            "name",
            "qualified",
            "kind",
            "line",
            "start_line",
            "end_line",
            "exported",
            "is_restricted",
            "is_test",
            "parent",
        ];
        let count = snapshot.count(schema::relation("symbol")) as usize;
        self.symbols.reserve(count);
        self.by_id.reserve(count);
        let mut parents = Vec::with_capacity(count);
        for file in self.file_ids() {
            cancel.check()?;
            let path = self[file].path.clone();
            snapshot.scan("symbol", &[("file", path.as_str().into())], columns, |row| {
                let [
                    id,
                    name,
                    qualified,
                    kind,
                    line,
                    start_line,
                    end_line,
                    exported,
                    is_restricted,
                    is_test,
                    parent,
                ] = row;
                let symbol = Symbol {
                    id: id.number(),
                    name: name.text().into(),
                    name_id: self.intern(file, name.text()),
                    qualified: qualified.text().into(),
                    kind: Kind::parse(kind.text()),
                    file,
                    line: line.number() as u32,
                    start_line: start_line.number() as u32,
                    end_line: end_line.number() as u32,
                    exported: exported.is_true(),
                    is_restricted: is_restricted.is_true(),
                    is_test: is_test.is_true(),
                    parent: None,
                    children: ThinList::new(),
                    bases: ThinList::new(),
                    subtypes: ThinList::new(),
                    external_bases: ThinList::new(),
                    decorators: ThinList::new(),
                    only_wraps: false,
                };
                let added = self.add(symbol);
                match parent {
                    Cell::Int(parent) => parents.push((added, parent)),
                    _ => self[file].module = added,
                }
            })?;
        }
        for (child, parent) in parents {
            let parent = self.symbol(parent).unwrap_or(self.file_of(child).module);
            self[child].parent = Some(parent);
            self[parent].children.push(child);
        }
        Ok(())
    }

    fn add(&mut self, symbol: Symbol) -> SymbolId {
        let id = SymbolId(self.symbols.len() as u32);
        self.by_id.insert(symbol.id, id);
        self[symbol.file].symbols.push(id);
        self[symbol.name_id].symbols.push(id);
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

    fn read_hierarchy(&mut self, blocks: &Blocks) -> Result<()> {
        for (sub, base) in self.pairs(blocks, "extends", ["sub", "base"])? {
            self[sub].bases.push(base);
            self[base].subtypes.push(sub);
        }
        for (relation, column) in [("extends_external", "sub"), ("overrides_external", "method")] {
            blocks.scan(relation, [column, "base"], |[symbol, base]| {
                if let Some(symbol) = self.at(symbol) {
                    self[symbol].external_bases.push(base.text().to_owned());
                }
            })?;
        }
        Ok(())
    }

    fn read_decorators(&mut self, blocks: &Blocks) -> Result<()> {
        let columns = ["symbol", "name", "target", "site", "registers", "text", "line", "end_line"];
        blocks.scan("decorator", columns, |row| {
            let [symbol, name, target, site, registers, text, line, end_line] = row;
            let Some(symbol) = self.at(symbol) else { return };
            let decorator = Decorator {
                name: name.text().to_owned(),
                target: self.at(target),
                site: site.as_number(),
                registers: registers.is_true(),
                lines: line.number() as u32..=end_line.number() as u32,
            };
            if let Some(target) = decorator.target
                && self[target].is_function()
                && !decorator.registers
            {
                self.mark_wrapper(target, text.text().contains('('));
            }
            self[symbol].decorators.push(decorator);
        })
    }

    /// In `@retry(3)` it is a function within `retry` that receives the decorated one.
    fn mark_wrapper(&mut self, decorator: SymbolId, has_arguments: bool) {
        self[decorator].only_wraps = true;
        if has_arguments {
            let children = self[decorator].children.to_vec();
            for inner in children {
                self[inner].only_wraps = true;
            }
        }
    }

    fn read_imports(&mut self, blocks: &Blocks) -> Result<()> {
        let columns = ["source", "timing", "line", "module", "name", "target_file", "when"];
        blocks.scan("import", columns, |[source, timing, line, module, name, path, when]| {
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
                self[file].is_imported = true;
                self[file].is_imported_by_product |= is_by_product;
            }
            self[importer].imports.push(Import {
                source,
                timing: Timing::parse(timing.text()),
                line: line.number() as u32,
                module: module.text().to_owned(),
                name: name.as_text().map(str::to_owned),
                target,
            });
        })
    }

    fn read_exports(&mut self, blocks: &Blocks) -> Result<()> {
        blocks.scan("export", ["file", "name", "symbol"], |[path, name, symbol]| {
            if let Some((file, symbol)) = self.file(path.text()).zip(self.at(symbol)) {
                let name = self.intern(file, name.text());
                self[name].exports.push((file, symbol));
                self[file].exports.push(symbol);
            }
        })
    }
}
