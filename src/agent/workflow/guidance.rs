//! What a session allows, and the call that leads on when it does not.

use serde_json::{Value, json};

use super::evidence::call;
use super::{Definition, Hypothesis, Phase, Refusal, Session, State, World};
use crate::source::path;

/// How many related symbols a suggested call names.
const SUGGESTED: usize = 5;

impl Session {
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
            Phase::Exploration if self.calls.is_empty() => ("explore", json!({ "query": query })),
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
        let State { symbols, query, .. } = &self.state;
        if let Some((_, lookup)) =
            self.lookups_lacking(world, symbols).into_iter().next().filter(|_| !symbols.is_empty())
        {
            return lookup;
        }
        let related = world.related(self.state.subject()).unwrap_or_default().into_iter();
        let new =
            related.filter(|symbol| symbols.iter().all(|known| !known.is(symbol))).take(SUGGESTED);
        let labels = Vec::from_iter(new.map(|symbol| symbol.label())).join(" ");
        match labels.is_empty() {
            true if world.related(self.state.subject()).is_none() => {
                call("analyze_directory", json!({ "path": "." }))
            }
            true => call("explore", json!({ "query": query })),
            false => call("explore", json!({ "query": labels })),
        }
    }

    pub fn may_run(&self) -> Result<(), Refusal> {
        match self.state.phase {
            Phase::Ready if !self.state.intent.writes() => {
                Err(self.refusal("a command could write, which this session's intent does not"))
            }
            Phase::Ready => Ok(()),
            phase => {
                Err(self
                    .refusal(format!("commands wait for READY, and the session is in {}", phase)))
            }
        }
    }

    /// `anchor` is set for a file that does not exist: the nearest folder above it that holds files.
    pub fn may_write(&self, file: &str, anchor: Option<&str>) -> Result<(), Refusal> {
        let State { phase, intent, files, .. } = &self.state;
        let is_explored = match anchor {
            Some(folder) => {
                files.is_empty()
                    || files
                        .iter()
                        .chain(&self.state.created)
                        .any(|known| path::folder(known) == folder)
            }
            None => files.contains(file) || self.state.created.contains(file),
        };
        let (why, look) = match anchor {
            _ if *phase != Phase::Ready => {
                return Err(self
                    .refusal(format!("writing waits for READY, and the session is in {}", phase)));
            }
            _ if !intent.writes() => {
                return Err(
                    self.refusal(format!("a session with the intent {} does not write", intent))
                );
            }
            _ if is_explored => return Ok(()),
            Some(folder) => (
                format!("no file beside {file} has been explored"),
                call("analyze_directory", json!({ "path": format!("./{folder}"), "max_depth": 1 }))
                    + ", then analyze_file on one of them",
            ),
            None => (
                format!("{file} has not been explored"),
                call("analyze_file", json!({ "path": file })),
            ),
        };
        let add = call(
            "submit_understanding",
            json!({
                "symbols_identified": [],
                "entry_points": [],
                "files_analyzed": [if anchor.is_some() { "THAT FILE" } else { file }],
            }),
        );
        Err(Refusal::new(why, format!("{look}, then {add}")).with("explored_files", json!(files)))
    }
}
