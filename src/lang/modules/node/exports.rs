//! The tables `exports` and `imports` of a `package.json`, with their conditions.

use serde_json::Value;

use super::patterns::{self, Tie};

/// Conditions that lead to other code for another platform, not to another form of the same code.
const PLATFORMS: [&str; 11] = [
    "browser",
    "bun",
    "deno",
    "edge-light",
    "electron",
    "node",
    "node-addons",
    "react-native",
    "react-server",
    "worker",
    "workerd",
];

/// Tells whether a condition holds for an import.
pub type Conditions<'c> = &'c dyn Fn(&str) -> bool;

/// Every string in `value`, however deep in lists and tables.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(table) => table.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// The targets for a path within a package, the likeliest first. There is no list if the package
/// withholds that path with `null`.
pub fn exported(exports: &Value, subpath: &str, conditions: Conditions) -> Option<Vec<String>> {
    let has_paths = exports.as_object().is_some_and(|all| all.keys().any(|k| k.starts_with('.')));
    if has_paths {
        return mapped(exports, format!("./{subpath}").trim_end_matches('/'), conditions);
    }
    if !subpath.is_empty() || exports.is_null() {
        return Some(Vec::new());
    }
    Some(targets(exports, conditions)?.into_iter().map(str::to_owned).collect())
}

/// The same for a key of either table.
pub fn mapped(table: &Value, key: &str, conditions: Conditions) -> Option<Vec<String>> {
    let entry = table.as_object().and_then(|table| patterns::entry(table, key, Tie::Longest));
    let Some(entry) = entry else { return Some(Vec::new()) };
    Some(targets(entry.value, conditions)?.into_iter().map(|target| entry.fill(target)).collect())
}

/// What Node would choose may not be built. Then a condition such as `source` may show its source.
fn targets<'v>(value: &'v Value, conditions: Conditions) -> Option<Vec<&'v str>> {
    let chosen = leaves(value, conditions);
    if chosen.first().is_some_and(|first| first.is_null()) {
        return None;
    }
    let is_likely =
        |name: &str| chosen.is_empty() || conditions(name) || !PLATFORMS.contains(&name);
    let others = leaves(value, &is_likely);
    Some(chosen.iter().copied().chain(others).filter_map(Value::as_str).collect())
}

/// What stands under the conditions that hold, in the order of the text.
fn leaves<'v>(value: &'v Value, conditions: Conditions) -> Vec<&'v Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| leaves(item, conditions)).collect(),
        Value::Object(table) => table
            .iter()
            .filter(|(condition, _)| *condition == "default" || conditions(condition))
            .flat_map(|(_, inner)| leaves(inner, conditions))
            .collect(),
        leaf => vec![leaf],
    }
}
