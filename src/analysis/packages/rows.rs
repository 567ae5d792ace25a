//! The rows of the relations about packages.

use std::collections::BTreeSet;

use serde_json::json;

use super::dependency_uses::{self, Sign, Signs};
use super::imports::{Imports, LibraryImport};
use super::libraries::{Libraries, Library, is_judged};
use super::{Packages, file_uses};
use crate::error::Result;
use crate::lang::modules::packages::{Dependency, Entry, Package};
use crate::store::{Block, Value};

impl<'p> Packages<'p> {
    /// The rows of those among `named` that are about packages.
    pub fn blocks(&self, named: &BTreeSet<String>) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for relation in named {
            let rows = match relation.as_str() {
                "package" => self.all.iter().map(package_row).collect(),
                "package_file" => self.file_rows(),
                "dependency" => self.dependency_rows(),
                "package_entry" => self.entry_rows()?,
                "file_use" => self.file_use_rows()?,
                _ => continue,
            };
            blocks.push(Block::of_rows(relation, &rows));
        }
        if named.contains("library_import") || named.contains("dependency_use") {
            let libraries = Libraries::read(self);
            let imports = Imports::new(self, &libraries).all()?;
            blocks.push(Block::of_rows("library_import", &self.import_rows(&libraries, &imports)));
            if named.contains("dependency_use") {
                let signs = dependency_uses::signs(self, &libraries, &imports)?;
                blocks.push(Block::of_rows("dependency_use", &self.use_rows(&libraries, &signs)));
            }
        }
        Ok(blocks)
    }

    fn file_use_rows(&self) -> Result<Vec<Value>> {
        let uses = file_uses::find(self)?.into_iter();
        Ok(uses.map(|((file, way), by)| json!([file, way.as_str(), by])).collect())
    }

    fn import_rows(&self, libraries: &Libraries, imports: &[LibraryImport<'p>]) -> Vec<Value> {
        let mut rows = Vec::new();
        for LibraryImport { source, line, module, name, declared_in, .. } in imports {
            let Some((package, name)) = self.owner(source).zip(name.as_ref()) else { continue };
            let declared_in = declared_in.map(|package| &package.manifest);
            let is_installed = libraries.description(package, name).is_some();
            let manifest = &package.manifest;
            rows.push(json!([
                source.path,
                line,
                module,
                name,
                manifest,
                declared_in,
                is_installed
            ]));
        }
        distinct(rows)
    }

    fn use_rows(&self, libraries: &Libraries, signs: &Signs) -> Vec<Value> {
        let mut rows = Vec::new();
        for (&(position, sign), by) in signs {
            let Library { package, dependency, .. } = &libraries.all[position];
            rows.push(json!([package.manifest, dependency.name, sign.as_str(), by]));
        }
        for package in self.all.iter().filter(|package| !is_judged(package.ecosystem)) {
            let row =
                |it: &Dependency| json!([package.manifest, it.name, Sign::Unknown.as_str(), ""]);
            rows.extend(package.dependencies.iter().map(row));
        }
        distinct(rows)
    }

    fn file_rows(&self) -> Vec<Value> {
        let mut rows = Vec::new();
        for source in self.sources {
            let package = self.owner(source).or_else(|| self.around(&source.path).next());
            let manifest = package.map(|package| &package.manifest);
            rows.push(json!([source.path, manifest, self.kind_of(source).as_str()]));
        }
        rows
    }

    fn dependency_rows(&self) -> Vec<Value> {
        let mut rows = Vec::new();
        for package in self.all {
            for Dependency { name, scope, line, file, provider, alias, .. } in &package.dependencies
            {
                rows.push(json!([
                    package.manifest,
                    name,
                    scope.as_str(),
                    line,
                    file,
                    provider,
                    alias
                ]));
            }
        }
        distinct(rows)
    }

    fn entry_rows(&self) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for package in self.all {
            for entry in &package.entries {
                let Entry { kind, name, text, line, file, .. } = entry;
                let symbol = self.symbol_of(entry)?;
                rows.push(json!([package.manifest, kind.as_str(), name, text, line, file, symbol]));
            }
        }
        Ok(distinct(rows))
    }

    /// The definition that an entry names, which its file may only pass on, or else the module.
    fn symbol_of(&self, entry: &Entry) -> Result<Option<Value>> {
        let Some(file) = entry.file.as_deref() else { return Ok(None) };
        let qualified = entry.definition.as_deref().unwrap_or_default();
        let name = qualified.rsplit('.').next().unwrap_or_default();
        for (relation, key, wanted, column) in [
            ("symbol", "qualified", qualified, "id"),
            ("symbol", "name", name, "id"),
            ("export", "name", name, "symbol"),
            ("symbol", "name", "<module>", "id"),
        ] {
            let known = [("file", file.into()), (key, wanted.into())];
            if let Some([id]) = self.snapshot.select(relation, &known, [column])?.pop() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }
}

fn package_row(package: &Package) -> Value {
    let Package { manifest, folder, name, ecosystem, kind, reason, .. } = package;
    json!([manifest, folder, name, ecosystem.as_str(), kind.as_str(), reason])
}

/// A relation is a set, and one line of a manifest may say a thing twice.
fn distinct(mut rows: Vec<Value>) -> Vec<Value> {
    let mut seen = rustc_hash::FxHashSet::default();
    rows.retain(|row| seen.insert(row.to_string()));
    rows
}
