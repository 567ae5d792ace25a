//! What a tool gives back.

use serde_json::json;

use super::Group;
use crate::error::Error;
use crate::render::size::MaxChars;
use crate::store::Value;

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    /// Some clients show the model this alone, so it repeats whatever the model must see.
    pub structured: Option<Value>,
    pub is_error: bool,
    /// What kind of failure kept the tool from running, if one did.
    pub failure: Option<&'static str>,
    /// The call has said how long its answer may be, which outranks the usual limit.
    pub has_own_limit: bool,
    /// The URIs of resources that hold more.
    pub links: Vec<String>,
    /// The blake3 hash of the file that was read.
    pub file_hash: Option<String>,
    /// What the metrics say of this call besides the usual. Never a path or any content.
    pub measures: Vec<(&'static str, Value)>,
}

impl Reply {
    pub fn text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn json(value: Value) -> Self {
        let is_error = value["error"].is_string() && value.get("allowed").is_none();
        Self { text: value.to_string(), is_error, ..Self::default() }
    }

    /// With a first line, which an error's details repeat.
    pub(super) fn under(mut self, heading: Option<String>) -> Self {
        let Some(heading) = heading else { return self };
        self.text = format!("{heading}\n{}", self.text);
        if let Some(message) = self.structured.as_mut().and_then(|it| it.get_mut("message")) {
            *message = self.text.as_str().into();
        }
        self
    }

    /// A text that is JSON stays so.
    pub(super) fn fit(&mut self, limit: MaxChars, group: Group, advice: &str) {
        if self.has_own_limit {
            return;
        }
        if let Some(structured) = &mut self.structured {
            limit.cut_json(structured, advice);
        }
        if limit.holds(&self.text) {
            return;
        }
        if matches!(group, Group::Search | Group::Workflow)
            && let Ok(mut answer @ Value::Object(_)) = serde_json::from_str(&self.text)
        {
            limit.cut_json(&mut answer, advice);
            self.text = answer.to_string();
        } else {
            self.text = limit.cut(std::mem::take(&mut self.text), advice);
        }
    }

    /// A text has the note first, because its last line may be a cursor.
    pub(super) fn tell_of_redactions(&mut self, note: &str, group: Group) {
        let field = "credentials_left_out";
        if group == Group::Search
            && let Ok(mut answer @ Value::Object(_)) = serde_json::from_str(&self.text)
        {
            answer[field] = note.into();
            self.text = answer.to_string();
        } else {
            self.text = format!("NOTE: {note}\n{}", self.text);
        }
        if let Some(structured) = &mut self.structured {
            structured[field] = note.into();
        }
    }

    /// The search and workflow tools answer in JSON, also when they fail.
    pub fn of_error(error: &Error, group: Group) -> Self {
        let message = error.to_string();
        let (category, action) = match error {
            Error::Argument(_) | Error::Query(_) => ("validation", "correct the arguments"),
            Error::Io { .. } => ("resource", "check the path and its permissions"),
            Error::Cancelled | Error::Store(_) => ("transient", "call again"),
            _ => ("internal", "report this as a bug"),
        };
        let mut details = json!({
            "errorCategory": category,
            "isRetryable": category == "transient",
            "suggestedAction": message.rsplit_once("\nhelp: ").map_or(action, |(_, help)| help),
            "message": message,
        });
        if let Error::Io { path, source, .. } = error {
            details["path"] = path.display().to_string().into();
            details["ioErrorKind"] = format!("{:?}", source.kind()).into();
            details["ioErrorSource"] = source.to_string().into();
        }
        let reply = match group {
            Group::Search | Group::Workflow => Self::json(json!({ "error": message })),
            _ => Self { structured: Some(details), ..Self::text(message) },
        };
        Self { is_error: true, failure: Some(category), ..reply }
    }
}
