//! What a session allows, and the call that leads on when it does not.

use serde_json::{Map, Value, json};

use super::{Definition, Hypothesis, Phase, Session, State, World};
use crate::agent::Group;
use crate::source::path;

/// How many related symbols a suggested call names.
const SUGGESTED: usize = 5;

pub const START: &str = r#"start_session {"intent":"MODIFY","query":"the user's words"}"#;

#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    /// The call that leads on.
    pub next_call: String,
    details: Map<String, Value>,
}

impl Refusal {
    pub fn new(message: String, next_call: String) -> Self {
        Self { message, next_call, details: Map::new() }
    }

    /// With another field for the answer.
    pub(super) fn with(mut self, field: &str, value: Value) -> Self {
        self.details.insert(field.to_owned(), value);
        self
    }

    pub(super) fn into_answer(self) -> Value {
        let mut answer = Value::Object(self.details);
        answer["message"] = self.message.into();
        answer["hint"] = format!("next call: {}", self.next_call).into();
        answer["next_call"] = self.next_call.into();
        answer
    }
}

/// A call as it is suggested to an agent.
pub(super) fn call(tool: &str, arguments: Value) -> String {
    format!("{tool} {arguments}")
}

impl Session {
    pub(super) fn refusal(&self, message: impl Into<String>) -> Refusal {
        Refusal::new(message.into(), self.next_call())
    }

    /// The call that leads on from here. A `…` is for the agent to fill in.
    pub fn next_call(&self) -> String {
        let State { phase, query, frame, intent, symbols, files, .. } = &self.state;
        let (tool, arguments) = match phase {
            Phase::Ready if !intent.writes() => {
                ("start_session", json!({ "intent": "MODIFY", "query": query }))
            }
            Phase::Ready => (
                "check_write_target",
                json!({ "file_path": files.first().map_or("…", |file| file) }),
            ),
            Phase::Exploration if frame.is_none() => {
                ("set_query_frame", json!({ "target_feature": { "value": "…", "quote": "…" } }))
            }
            Phase::Exploration if self.calls.is_empty() => return self.exploration_of(query),
            Phase::Exploration => {
                let fields =
                    ["symbols_identified", "entry_points", "files_analyzed", "existing_patterns"];
                ("submit_understanding", fields.into_iter().map(|field| (field, ["…"])).collect())
            }
            Phase::Validation => {
                return self.validation_of(symbols.iter().map(Definition::label).collect());
            }
            Phase::Semantic if !self.has_searched() => {
                ("devrag_search", json!({ "query": self.state.subject() }))
            }
            Phase::Semantic => (
                "submit_semantic",
                json!({ "hypotheses": ["…"], "devrag_reason": "context_fragmented" }),
            ),
            Phase::Verification => {
                let evidence = json!({ "tool": "…", "target": "…", "result": "…" });
                let entry = |open: &Hypothesis| {
                    json!({
                        "hypothesis": open.text,
                        "status": "confirmed",
                        "evidence": evidence,
                    })
                };
                let verified: Value = self.state.open_hypotheses().map(entry).collect();
                ("submit_verification", json!({ "verified": verified }))
            }
        };
        call(tool, arguments)
    }

    pub fn validation_of(&self, symbols: Vec<String>) -> String {
        let arguments =
            json!({ "target_feature": self.state.feature(), "symbols_identified": symbols });
        call("validate_symbol_relevance", arguments)
    }

    /// The call that gives a short understanding what it lacks first.
    pub fn remedy(&self, world: &dyn World) -> String {
        if let Some(lookup) = self.next_lookup(world) {
            return lookup.call;
        }
        let Some(related) = world.related(self.state.subject()) else {
            return self.listing_of(".", None);
        };
        let unclaimed = related.iter().filter(|symbol| !self.state.has_symbol(symbol));
        let labels: Vec<String> = unclaimed.take(SUGGESTED).map(Definition::label).collect();
        let query = if labels.is_empty() { self.state.query.clone() } else { labels.join(" ") };
        self.exploration_of(&query)
    }

    // The search tools come with the workflow, so they stand in for those that are not offered.

    fn exploration_of(&self, query: &str) -> String {
        match self.offer.has(Group::Graph) {
            true => call("explore", json!({ "query": query })),
            false => call("query", json!({ "question": query })),
        }
    }

    fn listing_of(&self, folder: &str, depth: Option<u32>) -> String {
        match (self.offer.has(Group::Structure), depth) {
            (true, None) => call("analyze_directory", json!({ "path": folder })),
            (true, Some(depth)) => {
                call("analyze_directory", json!({ "path": folder, "max_depth": depth }))
            }
            (false, _) => call("search_files", json!({ "pattern": "*", "path": folder })),
        }
    }

    pub(super) fn reading_of(&self, file: &str) -> String {
        match self.offer.has(Group::Structure) {
            true => call("analyze_file", json!({ "path": file })),
            false => call("search_text", json!({ "pattern": ".", "path": file })),
        }
    }

    pub fn may_run(&self) -> Result<(), Refusal> {
        let State { phase, intent, .. } = self.state;
        if phase != Phase::Ready {
            Err(self.refusal(format!("commands wait for READY, and the session is in {phase}")))
        } else if !intent.writes() {
            Err(self.refusal("a command could write, which this session's intent does not"))
        } else {
            Ok(())
        }
    }

    /// For a file that exists.
    pub fn may_change(&self, file: &str) -> Result<(), Refusal> {
        self.may_write()?;
        if self.state.files.contains(file) || self.state.created.contains(file) {
            return Ok(());
        }
        let look = self.reading_of(file);
        Err(self.unexplored(format!("{file} has not been explored"), &look, file))
    }

    /// `folder` is the nearest above the new file that holds files.
    pub fn may_create(&self, file: &str, folder: &str) -> Result<(), Refusal> {
        self.may_write()?;
        let State { files, created, .. } = &self.state;
        if files.is_empty() || files.iter().chain(created).any(|it| path::folder(it) == folder) {
            return Ok(());
        }
        let list = self.listing_of(&format!("./{folder}"), Some(1));
        let look = format!("{list}, then {}", self.reading_of("ONE OF THEM"));
        Err(self.unexplored(format!("no file beside {file} has been explored"), &look, "THAT FILE"))
    }

    fn may_write(&self) -> Result<(), Refusal> {
        let State { phase, intent, .. } = self.state;
        if phase != Phase::Ready {
            Err(self.refusal(format!("writing waits for READY, and the session is in {phase}")))
        } else if !intent.writes() {
            Err(self.refusal(format!("a session with the intent {intent} does not write")))
        } else {
            Ok(())
        }
    }

    /// The way on is to `look` at a file, and then to claim it.
    fn unexplored(&self, why: String, look: &str, file: &str) -> Refusal {
        let claims =
            json!({ "symbols_identified": [], "entry_points": [], "files_analyzed": [file] });
        let next = format!("{look}, then {}", call("submit_understanding", claims));
        Refusal::new(why, next).with("explored_files", json!(self.state.files))
    }
}
