//! The lines on which a manifest says things, which the values of its parser do not keep.

use jsonc_parser::ast;
use rustc_hash::FxHashMap;
use toml::de::{DeTable, DeValue};

use crate::lang::modules::manifests::JSON_WITH_COMMENTS;

pub struct Lines {
    /// The offset of each line feed.
    ends: Vec<usize>,
    /// The offset of each key, by the keys that lead to it. A string in a list is its own key.
    keys: FxHashMap<Vec<String>, usize>,
}

impl Lines {
    pub fn of_text(text: &str) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Self { ends, keys: FxHashMap::default() }
    }

    pub fn of_json(text: &str) -> Self {
        let mut lines = Self::of_text(text);
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &JSON_WITH_COMMENTS);
        if let Some(value) = parsed.ok().and_then(|parsed| parsed.value) {
            lines.add_json(&[], &value);
        }
        lines
    }

    pub fn of_toml(text: &str) -> Self {
        let mut lines = Self::of_text(text);
        if let Ok(table) = DeTable::parse(text) {
            lines.add_toml(&[], &DeValue::Table(table.into_inner()));
        }
        lines
    }

    pub fn at(&self, offset: usize) -> u32 {
        1 + self.ends.partition_point(|&end| end < offset) as u32
    }

    /// The line of the last of `keys` that is written.
    pub fn of(&self, keys: &[&str]) -> u32 {
        let keys = Vec::from_iter(keys.iter().map(|&key| key.to_owned()));
        let offset = (1..=keys.len()).rev().find_map(|depth| self.keys.get(&keys[..depth]));
        offset.map_or(1, |&offset| self.at(offset))
    }

    /// Gives the keys that lead to what lies below this one.
    fn add(&mut self, above: &[String], key: &str, offset: usize) -> Vec<String> {
        let keys = [above, &[key.to_owned()]].concat();
        self.keys.entry(keys.clone()).or_insert(offset);
        keys
    }

    fn add_json(&mut self, above: &[String], value: &ast::Value) {
        match value {
            ast::Value::Object(object) => {
                for property in &object.properties {
                    let keys = self.add(above, property.name.as_str(), property.range.start);
                    self.add_json(&keys, &property.value);
                }
            }
            ast::Value::Array(list) => {
                for item in &list.elements {
                    if let ast::Value::StringLit(text) = item {
                        self.add(above, &text.value, text.range.start);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_toml(&mut self, above: &[String], value: &DeValue) {
        match value {
            DeValue::Table(table) => {
                for (key, value) in table.iter() {
                    let keys = self.add(above, key.get_ref(), key.span().start);
                    self.add_toml(&keys, value.get_ref());
                }
            }
            DeValue::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    let key = item.get_ref().as_str().map_or(position.to_string(), str::to_owned);
                    self.add(above, &key, item.span().start);
                }
            }
            _ => {}
        }
    }
}
