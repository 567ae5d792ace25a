//! The tools that record how sessions turned out, and count that.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::agent::workflow::{Phase, State, Status, sessions};
use crate::agent::{Call, Reply, Run};
use crate::error::{Error, Result};
use crate::journal::learning::{self, OUTCOMES, Outcome, Pair, Verdict};
use crate::journal::{Confidence, FOLDER};

const COUNTED: usize = 1000;
/// What a pair weighs in a search if no model has judged it. It is too little to outvote one later.
const UNJUDGED_WEIGHT: f64 = 0.25;

#[derive(Serialize, Deserialize, JsonSchema)]
struct FailureReport {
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
    analysis: FailureReport,
    #[serde(default)]
    trigger_message: String,
}

impl Run for Record {
    fn run(self, call: &Call) -> Result<Reply> {
        let root = call.toolbox.project.root();
        let session = match &call.session {
            Some(id) => sessions(root)?.find(id)?,
            None => call.current_session()?,
        };
        let Some(session) = session else {
            let why = "there is no such session\nhelp: get_session_status gives the `session_id`";
            return Err(Error::Argument(why.to_owned()));
        };
        let outcome = self.into_outcome(&session.state);
        outcome.record(root)?;
        let mut answer = json!({
            "success": true,
            "log_file": format!("{FOLDER}/{OUTCOMES}"),
            "record_id": outcome.record_id,
        });
        if outcome.outcome == Verdict::Success && !outcome.pairs.is_empty() {
            answer["cached_pairs"] = outcome.pairs.len().into();
            answer["cache_note"] = "similar requests find these symbols for 30 days".into();
        }
        Ok(Reply::json(answer))
    }
}

impl Record {
    fn into_outcome(self, state: &State) -> Outcome {
        let now = Timestamp::now();
        let timestamp = now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        // Only a session that has reached READY has checked its symbols.
        let teaches = state.phase == Phase::Ready || self.outcome == Verdict::Failure;
        let pairs = if teaches { pairs(state, &timestamp) } else { Vec::new() };
        let is_judged = state.understanding.is_some();
        Outcome {
            record_id: format!("outcome_{}_{}", state.id, now.as_millisecond()),
            session_id: state.id.clone(),
            timestamp,
            outcome: self.outcome,
            phase_at_outcome: state.phase,
            intent: state.intent,
            devrag_used: state.semantic.is_some(),
            confidence_was: if is_judged { state.confidence() } else { Confidence::Unknown },
            trigger_message: self.trigger_message,
            analysis: json!(self.analysis),
            pairs,
        }
    }
}

fn pairs(state: &State, timestamp: &str) -> Vec<Pair> {
    let facts = state.mapped.iter().filter(|mapped| mapped.source == Status::Fact);
    facts
        .map(|mapped| Pair {
            phrase: state.subject().to_owned(),
            symbol: mapped.definition.label(),
            similarity: mapped.confidence.unwrap_or(UNJUDGED_WEIGHT),
            learned_at: timestamp.to_owned(),
        })
        .collect()
}

/// Counts of the last 1000 outcomes, by intent, phase, semantic search and confidence.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stats {}

#[derive(Default, Serialize)]
struct Tally {
    success: usize,
    failure: usize,
    partial: usize,
}

impl Tally {
    fn add(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Success => self.success += 1,
            Verdict::Failure => self.failure += 1,
            Verdict::Partial => self.partial += 1,
        }
    }
}

impl Run for Stats {
    fn run(self, call: &Call) -> Result<Reply> {
        let outcomes = learning::outcomes(call.toolbox.project.root())?;
        let latest = &outcomes[outcomes.len().saturating_sub(COUNTED)..];
        let mut by_outcome = Tally::default();
        let mut by_intent = BTreeMap::<String, Tally>::new();
        let mut by_phase = BTreeMap::<String, Tally>::new();
        for record in latest {
            by_outcome.add(record.outcome);
            by_intent.entry(record.intent.to_string()).or_default().add(record.outcome);
            by_phase.entry(record.phase_at_outcome.to_string()).or_default().add(record.outcome);
        }
        let correlation = |is_counted: fn(&Outcome) -> bool| {
            let mut tally = Tally::default();
            for record in latest.iter().filter(|record| is_counted(record)) {
                tally.add(record.outcome);
            }
            json!({ "success": tally.success, "failure": tally.failure })
        };
        Ok(Reply::json(json!({
            "total": latest.len(),
            "by_outcome": by_outcome,
            "by_intent": by_intent,
            "by_phase": by_phase,
            "devrag_correlation": {
                "with_devrag": correlation(|record| record.devrag_used),
                "without_devrag": correlation(|record| !record.devrag_used),
            },
            "confidence_correlation": {
                "high": correlation(|record| record.confidence_was == Confidence::High),
                "low": correlation(|record| record.confidence_was == Confidence::Low),
            },
        })))
    }
}
