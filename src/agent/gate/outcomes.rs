//! The tools that record how sessions turned out, and count that.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::sessions;
use crate::agent::{Call, Reply, Run};
use crate::analysis::plain;
use crate::error::{Error, Result};
use crate::workflow::Phase;
use crate::workflow::journal::FOLDER;
use crate::workflow::learning::{self, OUTCOMES, Outcome};

const COUNTED: usize = 1000;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Success,
    Failure,
    Partial,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Analysis {
    root_cause: String,
    failure_point: Option<Phase>,
    #[serde(default)]
    related_symbols: Vec<String>,
    #[serde(default)]
    related_files: Vec<String>,
    user_feedback_summary: Option<String>,
}

/// Record how a session turned out. A success teaches which symbols its feature means; a failure
/// weakens that.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Record {
    outcome: Verdict,
    analysis: Analysis,
    #[serde(default)]
    trigger_message: String,
}

impl Run for Record {
    fn run(self, call: &Call) -> Result<Reply> {
        let root = call.toolbox.project.root();
        let session = match &call.session {
            Some(id) => sessions(root)?.find(id)?.map(|(session, _)| session),
            None => call.current_session()?,
        };
        let session = session.ok_or_else(|| {
            Error::Argument(
                "there is no such session\nhelp: get_session_status gives the `session_id`"
                    .to_owned(),
            )
        })?;
        let outcome = Outcome::of(
            &session,
            &plain(&json!(self.outcome)),
            json!(self.analysis),
            self.trigger_message,
        );
        outcome.record(root)?;
        let mut answer = json!({
            "success": true,
            "log_file": format!("{FOLDER}/{OUTCOMES}"),
            "record_id": outcome.record_id,
        });
        if matches!(self.outcome, Verdict::Success) && !outcome.pairs.is_empty() {
            (answer["cached_pairs"], answer["cache_note"]) = (
                outcome.pairs.len().into(),
                "similar requests find these symbols for 30 days".into(),
            );
        }
        Ok(Reply::json(answer))
    }
}

/// Counts of the last 1000 outcomes, by intent, phase, semantic search and confidence.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stats {}

impl Run for Stats {
    fn run(self, call: &Call) -> Result<Reply> {
        let outcomes = learning::outcomes(call.toolbox.project.root())?;
        let three = json!({ "success": 0, "failure": 0, "partial": 0 });
        let two = json!({ "success": 0, "failure": 0 });
        let mut stats = json!({
            "total": outcomes.len().min(COUNTED),
            "by_outcome": three,
            "by_intent": {},
            "by_phase": {},
            "devrag_correlation": { "with_devrag": two, "without_devrag": two },
            "confidence_correlation": { "high": two, "low": two },
        });
        for it in outcomes.iter().rev().take(COUNTED) {
            let [intent, phase] = [json!(it.intent), json!(it.phase_at_outcome)]
                .map(|value| plain(&value).into_owned());
            for (table, key) in [("by_intent", &intent), ("by_phase", &phase)] {
                stats[table].as_object_mut().map(|rows| rows.entry(key).or_insert(three.clone()));
            }
            let semantic = if it.devrag_used { "with_devrag" } else { "without_devrag" };
            let rows = [
                "by_outcome".to_owned(),
                format!("by_intent/{intent}"),
                format!("by_phase/{phase}"),
                format!("devrag_correlation/{semantic}"),
                format!("confidence_correlation/{}", it.confidence_was),
            ];
            for row in rows {
                stats.pointer_mut(&format!("/{row}/{}", it.outcome)).into_iter().for_each(
                    |count: &mut Value| *count = (count.as_u64().unwrap_or(0) + 1).into(),
                );
            }
        }
        Ok(Reply::json(stats))
    }
}
