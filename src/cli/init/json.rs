//! The server's entry and the hook's in settings that are JSON, which may have comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::{Edited, NAME, Server};
use crate::cli::hook::EVENT;

#[derive(PartialEq)]
enum Effect {
    Untouched,
    Edited,
}

/// Puts the server into the object `table`, or without one takes it out.
pub fn server(text: &str, table: &str, server: Option<Server>) -> Edited {
    edit_object(text, table, |servers| match server {
        Some(server) => put_server(servers, server),
        None => Some(remove_property(servers, NAME)),
    })
}

fn put_server(servers: &CstObject, server: Server) -> Option<Effect> {
    let Some(known) = servers.get(NAME) else {
        let entry = json!({ "type": "stdio", "command": NAME, "args": server(None) });
        servers.append(NAME, input(&entry));
        return Some(Effect::Edited);
    };
    let Some(given) = known.object_value()?.get("args") else { return Some(Effect::Untouched) };
    let old: Vec<String> = serde_json::from_value(given.to_serde_value()?).ok()?;
    let new = server(Some(&old));
    if new == old {
        return Some(Effect::Untouched);
    }
    given.set_value(input(&json!(new)));
    Some(Effect::Edited)
}

pub fn hook(text: &str, hook: &Value, removes: bool) -> Edited {
    edit_object(text, "hooks", |events| {
        let hooks = events.array_value_or_create(EVENT)?;
        let ours = hooks.elements().into_iter().find(|known| {
            known.to_serde_value().is_some_and(|known| known["hooks"] == hook["hooks"])
        });
        match ours {
            Some(ours) if removes => ours.remove(),
            None if !removes => _ = hooks.append(input(hook)),
            _ => return Some(Effect::Untouched),
        }
        if hooks.elements().is_empty() {
            remove_property(events, EVENT);
        }
        Some(Effect::Edited)
    })
}

/// `edit` gets the object under `key`, and gives nothing if that is not as it expects.
fn edit_object(text: &str, key: &str, edit: impl FnOnce(&CstObject) -> Option<Effect>) -> Edited {
    let strict = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    let document = CstRootNode::parse(text, &strict).map_err(|why| why.to_string())?;
    let top = document.object_value_or_create().ok_or("it is not a JSON object")?;
    let unexpected = || format!("`{key}` is not as that client defines it");
    let object = top.object_value_or_create(key).ok_or_else(unexpected)?;
    if edit(&object).ok_or_else(unexpected)? == Effect::Untouched {
        return Ok(text.to_owned());
    }
    if object.properties().is_empty() {
        remove_property(&top, key);
    }
    let edited = document.to_string();
    let is_empty = edited.split_whitespace().collect::<String>() == "{}";
    Ok(if is_empty { String::new() } else { edited })
}

fn remove_property(object: &CstObject, key: &str) -> Effect {
    let Some(property) = object.get(key) else { return Effect::Untouched };
    property.remove();
    Effect::Edited
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
        other => CstInputValue::String(other.as_str().unwrap_or_default().to_owned()),
    }
}
