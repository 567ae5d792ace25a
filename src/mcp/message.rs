//! Reads JSON as a client's message, or gives the error that JSON-RPC has for it.

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::revision::Revision;

pub const MAX_BYTES: usize = 16 << 20;

/// An error about a message that no handler has seen.
pub struct Rejection {
    pub id: Option<RequestId>,
    pub error: Box<ErrorData>,
}

impl Rejection {
    pub fn invalid(id: Option<RequestId>, why: &str) -> Self {
        let error = ErrorData::invalid_request(format!("Invalid request: {why}"), None);
        Self { id, error: error.into() }
    }

    /// Until a revision is agreed on, there is only JSON-RPC.
    pub fn to_json(&self, revision: Option<&Revision>) -> Value {
        if self.id.is_none() && revision.is_some_and(Revision::omits_unknown_ids) {
            return json!({ "jsonrpc": "2.0", "error": self.error });
        }
        json!({ "jsonrpc": "2.0", "id": self.id, "error": self.error })
    }
}

pub fn parse(bytes: &[u8]) -> Result<Value, Rejection> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).map_err(|why| Rejection {
        id: None,
        error: ErrorData::parse_error(format!("Parse error: {why}"), None).into(),
    })
}

/// Whether these messages may come as one batch.
pub fn check_batch(messages: &[Value], revision: Option<&Revision>) -> Result<(), Rejection> {
    let why = if !revision.is_some_and(Revision::has_batches) {
        "only the revision 2025-03-26 has batches"
    } else if messages.is_empty() {
        "the batch is empty"
    } else if messages.iter().any(|message| message["method"] == "initialize") {
        "`initialize` cannot be part of a batch"
    } else {
        return Ok(());
    };
    Err(Rejection::invalid(None, why))
}

/// A request or a notification. There is none for what must get no reply and cannot be used: a
/// notification with bad parameters, or a response, since this server makes no requests.
pub fn read(value: Value) -> Result<Option<ClientJsonRpcMessage>, Rejection> {
    let has = |field: &str| value.get(field).is_some();
    let is_response = has("result") || has("error");
    if is_response && !has("method") {
        return Ok(None);
    }
    let id = RequestId::deserialize(&value["id"]).ok();
    let why = if !value.is_object() {
        "a message is an object"
    } else if value["jsonrpc"] != "2.0" {
        "`jsonrpc` is \"2.0\""
    } else if !value["method"].is_string() {
        "`method` is a string"
    } else if is_response {
        "a request has no `result` or `error`"
    } else if has("id") && id.is_none() {
        "`id` is a string or an integer"
    } else if !matches!(value["params"], Value::Null | Value::Object(_) | Value::Array(_)) {
        "`params` is an object"
    } else {
        return match serde_json::from_value(value) {
            Ok(message) => Ok(Some(message)),
            Err(_) if id.is_none() => Ok(None),
            Err(_) => {
                let error = ErrorData::invalid_params("`params` does not fit the method", None);
                Err(Rejection { id, error: error.into() })
            }
        };
    };
    Err(Rejection::invalid(id, why))
}
