//! The rows of the relations about packages.

use serde_json::json;

use super::Packages;
use crate::error::Result;
use crate::lang::modules::packages::{Dependency, Entry, Package};
use crate::store::Value;

impl Packages<'_> {
    pub fn rows(&self, relation: &str) -> Result<Vec<Value>> {
        match relation {
            "package" => Ok(self.all.iter().map(package_row).collect()),
            "package_file" => Ok(self.file_rows()),
            "dependency" => Ok(self.dependency_rows()),
            _ => self.entry_rows(),
        }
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
