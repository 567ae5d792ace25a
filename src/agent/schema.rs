//! A tool's parameters: the schema that clients see, and the reading of what they send.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Arguments;
use crate::error::{Error, Result, suggest};
use crate::store::Value;

/// Every tool takes this parameter.
pub const SESSION: &str = "session_id";

/// The description and the schema, without the references, unions and formats that clients reject.
pub fn of<T: JsonSchema>() -> (String, Arguments) {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    flatten(&mut schema);
    let session = &mut schema["properties"][SESSION];
    *session = json!({ "type": "string" });
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    let description = schema.shift_remove("description");
    (description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(), schema)
}

fn flatten(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|key, value| {
        let is_blank = value.is_null() || *value == json!([]) || *value == "";
        !is_blank
            && !matches!(key.as_str(), "$schema" | "title" | "format" | "additionalProperties")
    });
    if let Some(Value::Array(types)) = fields.get("type") {
        fields["type"] = types[0].clone();
    }
    if let Some(Value::Array(choices)) = fields.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    // A doc comment breaks its lines for the reader of the source, unless it indents them.
    if let Some(Value::String(text)) = fields.get_mut("description") {
        *text = text.replace("\n ", "\r").replace('\n', " ").replace('\r', "\n");
    }
    if let Some(items) = fields.get_mut("items") {
        flatten(items);
    }
    if let Some(Value::Object(properties)) = fields.get_mut("properties") {
        for property in properties.values_mut() {
            flatten(property);
        }
    }
}

pub fn read<T: DeserializeOwned + JsonSchema>(arguments: Arguments) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let (_, schema) = of::<T>();
        Error::Argument(explained(&error.path().to_string(), &error.inner().to_string(), &schema))
    })
}

/// What is wrong with the argument at `path`, and how to mend it.
fn explained(path: &str, why: &str, schema: &Arguments) -> String {
    if path == "." {
        let required = schema.get("required").unwrap_or_default();
        format!("{why}\nhelp: the required parameters are {required}")
    } else if why.starts_with("unknown field") && !path.contains('.') {
        let names = schema["properties"].as_object().into_iter().flat_map(|known| known.keys());
        let help = suggest(path, names.map(String::as_str));
        format!("there is no parameter `{path}`\nhelp: {help}")
    } else {
        format!("`{path}`: {why}")
    }
}
