//! The server's entry and the hook's in settings that are JSON, which may have comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::NAME;
use super::change::{Addition, Edited, Past};
use super::server::{Server, is_as_init_writes, serves_only_graph};
use crate::cli::args::Client;
use crate::cli::hook::{EVENT, WRITING_TOOLS};

const ARGS: &str = "args";
/// Claude Code then loads all the server's tools at the start, and not after a search for them.
const ALWAYS_LOAD: &str = "alwaysLoad";
const HOOKS: &str = "hooks";

pub struct Entry<'a> {
    pub server: Server<'a>,
    /// The key of the object that has the servers.
    pub table: &'a str,
}

impl Addition for Entry<'_> {
    fn put(&self, text: &str) -> Edited {
        edit_object(text, self.table, None, |servers| {
            let Some(known) = servers.get(NAME) else {
                let arguments = self.server.arguments(None);
                let mut entry = json!({ "type": "stdio", "command": NAME, ARGS: arguments });
                if self.is_always_loaded(&arguments) {
                    entry[ALWAYS_LOAD] = true.into();
                }
                servers.append(NAME, input(&entry));
                return Some(());
            };
            self.update(&known.object_value()?)
        })
    }

    fn take(&self, text: &str, past: Option<&Past>) -> Edited {
        let before = past.map(|past| parse(&past.before)).transpose()?;
        let after = past.map(|past| parse(&past.after)).transpose()?;
        let entry_in = |document: &Option<CstRootNode>| {
            document.as_ref()?.object_value()?.object_value(self.table)?.object_value(NAME)
        };
        edit_object(text, self.table, before.as_ref(), |servers| {
            let Some(entry) = servers.object_value(NAME) else { return Some(()) };
            match entry_in(&before).zip(entry_in(&after)) {
                Some((before, after)) => restore(&entry, &before, &after),
                None if past.is_some() || is_ours(&entry) => remove_property(servers, NAME),
                None => {}
            }
            Some(())
        })
    }
}

impl Entry<'_> {
    /// With more groups, the server's own marks keep the graph tools loaded, and only those.
    fn is_always_loaded(&self, arguments: &[String]) -> bool {
        self.server.client == Client::Claude && serves_only_graph(arguments)
    }

    fn update(&self, entry: &CstObject) -> Option<()> {
        let Some(given) = entry.get(ARGS) else { return Some(()) };
        let old: Vec<String> = serde_json::from_value(given.to_serde_value()?).ok()?;
        let new = self.server.arguments(Some(&old));
        if new != old {
            given.set_value(input(&json!(new)));
        }
        match (self.is_always_loaded(&new), value_of(entry, ALWAYS_LOAD)) {
            (true, Value::Null) => _ = entry.append(ALWAYS_LOAD, CstInputValue::Bool(true)),
            (false, Value::Bool(true)) if self.is_always_loaded(&old) => {
                remove_property(entry, ALWAYS_LOAD);
            }
            _ => {}
        }
        Some(())
    }
}

fn is_ours(entry: &CstObject) -> bool {
    let arguments: Vec<String> = serde_json::from_value(value_of(entry, ARGS)).unwrap_or_default();
    value_of(entry, "type") == "stdio"
        && is_as_init_writes(value_of(entry, "command").as_str(), &arguments)
}

/// Gives back each value that is still as `init` has made it.
fn restore(entry: &CstObject, before: &CstObject, after: &CstObject) {
    for key in [ARGS, ALWAYS_LOAD] {
        let now = value_of(entry, key);
        if now != value_of(after, key) || now == value_of(before, key) {
            continue;
        }
        match (entry.get(key), written_value(before, key).map(verbatim)) {
            (Some(property), Some(former)) => property.set_value(former),
            (None, Some(former)) => _ = entry.append(key, former),
            (_, None) => remove_property(entry, key),
        }
    }
}

/// An empty list or object under `key` goes, or is written as it was in the `former` object.
fn restore_empty(object: &CstObject, key: &str, former: Option<&CstObject>) {
    let Some(written) = former.and_then(|former| written_value(former, key)) else {
        return remove_property(object, key);
    };
    if let Some(property) = object.get(key)
        && written_value(object, key).is_some_and(|now| squeezed(&now) == squeezed(&written))
    {
        property.set_value(verbatim(written));
    }
}

fn written_value(object: &CstObject, key: &str) -> Option<String> {
    Some(object.get(key)?.value()?.to_string())
}

/// The text of a number is written as it is, so that keeps the layout of any value.
fn verbatim(text: String) -> CstInputValue {
    CstInputValue::Number(text)
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The gate's hook, in Claude Code's settings.
pub struct Hook;

impl Hook {
    fn entry() -> Value {
        json!({
            "matcher": WRITING_TOOLS.join("|"),
            HOOKS: [{ "type": "command", "command": format!("{NAME} hook") }],
        })
    }

    fn is_ours(entry: Option<Value>) -> bool {
        entry.is_some_and(|entry| entry[HOOKS] == Self::entry()[HOOKS])
    }
}

impl Addition for Hook {
    fn put(&self, text: &str) -> Edited {
        edit_object(text, HOOKS, None, |events| {
            let hooks = events.array_value_or_create(EVENT)?;
            if !hooks.elements().iter().any(|known| Self::is_ours(known.to_serde_value())) {
                hooks.append(input(&Self::entry()));
            }
            Some(())
        })
    }

    fn take(&self, text: &str, past: Option<&Past>) -> Edited {
        let before = past.map(|past| parse(&past.before)).transpose()?;
        let former = before.as_ref().and_then(|it| it.object_value()?.object_value(HOOKS));
        edit_object(text, HOOKS, before.as_ref(), |events| {
            let Some(hooks) = events.array_value(EVENT) else { return Some(()) };
            let mut entries = hooks.elements().into_iter();
            if let Some(ours) = entries.find(|known| Self::is_ours(known.to_serde_value())) {
                ours.remove();
                if hooks.elements().is_empty() {
                    restore_empty(events, EVENT, former.as_ref());
                }
            }
            Some(())
        })
    }
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    let strict = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &strict).map_err(|why| why.to_string())
}

/// `edit` gets the object under `key`, and gives nothing if that is not as it expects. What it
/// leaves empty goes, unless the document had it `before`.
fn edit_object(
    text: &str,
    key: &str,
    before: Option<&CstRootNode>,
    edit: impl FnOnce(&CstObject) -> Option<()>,
) -> Edited {
    let document = parse(text)?;
    let top = document.object_value_or_create().ok_or("it is not a JSON object")?;
    let unexpected = || format!("`{key}` is not as that client defines it");
    let object = top.object_value_or_create(key).ok_or_else(unexpected)?;
    let untouched = document.to_string();
    edit(&object).ok_or_else(unexpected)?;
    if document.to_string() == untouched {
        return Ok(text.to_owned());
    }
    let former_top = before.and_then(CstRootNode::object_value);
    if object.properties().is_empty() {
        restore_empty(&top, key, former_top.as_ref());
    }
    let edited = document.to_string();
    let is_empty = squeezed(&edited) == "{}";
    Ok(if is_empty && former_top.is_none() { String::new() } else { edited })
}

fn value_of(object: &CstObject, key: &str) -> Value {
    object.get(key).and_then(|property| property.to_serde_value()).unwrap_or_default()
}

fn remove_property(object: &CstObject, key: &str) {
    if let Some(property) = object.get(key) {
        property.remove();
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        other => CstInputValue::String(other.as_str().unwrap_or_default().to_owned()),
    }
}
