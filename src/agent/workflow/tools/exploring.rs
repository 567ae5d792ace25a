//! The tools that start a session, frame its request, and take what it has explored.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{advance, merge, no_session};
use crate::agent::workflow::machine::Relevance;
use crate::agent::workflow::requirements::INCONSISTENCY;
use crate::agent::workflow::world::{Project, unexplored_callers};
use crate::agent::workflow::{
    Frame, Intent, Mapped, Phase, Quoted, Session, Slot, State, Understanding,
};
use crate::agent::{Call, Group, Reply, Run};
use crate::error::{Error, Result};

/// Start the workflow for a request. From then on nothing is written, and no command runs, until the
/// server has checked that the code was explored. Each reply names the next call.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    intent: Intent,
    /// The user's words, verbatim
    query: String,
}

impl Run for Start {
    fn run(self, call: &Call) -> Result<Reply> {
        if self.query.trim().is_empty() {
            return Err(Error::Argument(
                "`query` is empty\nhelp: give the user's request, word for word".to_owned(),
            ));
        }
        let session = call.sessions()?.start(self.intent, self.query)?;
        let State { id, intent, phase, query, .. } = &session.state;
        let prompt = format!(
            "From the request below, extract a JSON object with target_feature (the feature \
             concerned), trigger_condition (when the problem shows), observed_issue (what is wrong \
             now) and desired_action (the change wanted). Each is {{\"value\": …, \"quote\": …}}, \
             with the quote copied letter for letter, or null. Guess nothing.\nRequest: {}",
            json!(query)
        );
        let mut answer = json!({
            "success": true,
            "session_id": id,
            "intent": intent,
            "current_phase": phase,
            "allowed_tools": phase.allowed_tools(),
            "message": "The session has started. Pass its `session_id` with each call if other \
                agents share this project.",
            "query_frame": {
                "status": "pending",
                "extraction_prompt": prompt,
                "next_step": "set_query_frame",
            },
        });
        if *phase == Phase::Exploration {
            let hint = if call.toolbox.offers(Group::Graph) {
                "explore gives definitions and callers in one call; so do find_definitions and \
                 find_references in two."
            } else {
                "find_definitions gives definitions, and find_references their uses."
            };
            answer["exploration_hint"] = hint.into();
            answer["next_call"] = session.next_call().into();
        }
        Ok(Reply::json(answer))
    }
}

/// Say what the request is about. Each slot's `quote` is copied from the request; leave out a slot
/// that it does not state.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetFrame {
    target_feature: Option<Quoted>,
    trigger_condition: Option<Quoted>,
    observed_issue: Option<Quoted>,
    desired_action: Option<Quoted>,
}

fn frame_of(State { query, frame, mapped, .. }: &State) -> Value {
    let Some(frame) = frame else { return Value::Null };
    let filled: Vec<Slot> = Slot::ALL.into_iter().filter(|&slot| frame.has(slot)).collect();
    let symbol = |Mapped { definition, source, confidence, evidence }: &Mapped| {
        json!({
            "name": definition.qualified,
            "file": definition.file,
            "source": source,
            "confidence": confidence,
            "evidence": evidence,
        })
    };
    let mut answer = json!({
        "raw_query": query,
        "validated_slots": filled,
        "slot_sources": filled.iter().map(|slot| (slot.to_string(), "FACT")).collect::<Value>(),
        "mapped_symbols": mapped.iter().map(symbol).collect::<Value>(),
    });
    for slot in Slot::ALL {
        answer[slot.to_string()] = frame.value(slot).into();
    }
    answer
}

impl Run for SetFrame {
    fn run(self, call: &Call) -> Result<Reply> {
        let frame = Frame([
            self.target_feature,
            self.trigger_condition,
            self.observed_issue,
            self.desired_action,
        ]);
        let missing = frame.missing();
        let step = |session: &mut Session| session.set_frame(frame);
        advance(call, step, |session, ()| {
            Ok(json!({
                "query_frame": frame_of(&session.state),
                "risk_level": session.risk(),
                "missing_slots": missing,
                "investigation_guidance": guidance(&missing),
                "quota": session.quota(&Project::of(call)?),
                "message": "The frame is set. Explore until you can meet `quota`, then call \
                    submit_understanding.",
            }))
        })
    }
}

fn guidance(missing: &[Slot]) -> Value {
    let hint = |slot: &Slot| {
        json!({
            "slot": slot,
            "hint": format!("the request does not state its {slot}"),
            "action": format!("use {}", slot.tools().join(" or ")),
        })
    };
    let tools: BTreeSet<_> = missing.iter().flat_map(|slot| slot.tools()).collect();
    json!({
        "missing_slots": missing,
        "hints": missing.iter().map(hint).collect::<Value>(),
        "recommended_tools": tools,
    })
}

/// The session's phase, frame, risk and submissions, and the call that leads on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {}

impl Run for Status {
    fn run(self, call: &Call) -> Result<Reply> {
        let Some(session @ Session { state, calls, .. }) = &call.current_session()? else {
            return Ok(no_session());
        };
        let mut exploration = json!(state.understanding);
        let tools = BTreeSet::from_iter(calls.iter().map(|logged| &logged.tool));
        merge(
            &mut exploration,
            json!({
                "tools_used": tools,
                "evaluated_confidence": state.confidence(),
                "missing_requirements": state.missing,
            }),
        );
        Ok(Reply::json(json!({
            "session_id": state.id,
            "intent": state.intent,
            "query": state.query,
            "current_phase": state.phase,
            "allowed_tools": state.phase.allowed_tools(),
            "tool_calls_count": calls.len(),
            "query_frame": frame_of(state),
            "risk_level": session.risk(),
            "explored_files": state.files,
            "exploration": exploration,
            "semantic": state.semantic,
            "verification": state.verification,
            "next_call": session.next_call(),
        })))
    }
}

/// Submit what you have explored. Symbols must exist, and files must have been returned by a tool.
/// In READY it adds files that may be written.
#[derive(Deserialize, JsonSchema)]
pub struct Submit {
    #[serde(flatten)]
    claims: Understanding,
}

impl Run for Submit {
    fn run(self, call: &Call) -> Result<Reply> {
        let project = Project::to_judge(call)?;
        let step = |session: &mut Session| session.understand(&project, self.claims);
        advance(call, step, |session, ()| {
            let mut answer = json!({
                "evaluated_confidence": session.state.confidence(),
                "risk_level": session.risk(),
                "message": "The understanding holds.",
            });
            match session.state.phase {
                Phase::Semantic => merge(&mut answer, shortfall(session, &project)),
                Phase::Validation => merge(&mut answer, outlook(session, &project)),
                Phase::Ready => {
                    answer["explored_files"] = json!(session.state.files);
                    answer["unexplored_callers"] = unexplored_callers(call, session, None)?.into();
                }
                Phase::Exploration | Phase::Verification => {}
            }
            Ok(answer)
        })
    }
}

fn shortfall(session: &Session, project: &Project) -> Value {
    let missing = &session.state.missing;
    let hint = format!(
        "Explore more and submit again, or else take the semantic route: {}",
        session.next_call()
    );
    let mut answer = json!({
        "message": "Some requirements are not met.",
        "missing_requirements": missing,
        "hint": hint,
        "next_call": session.remedy(project),
    });
    let faults: Vec<&str> =
        missing.iter().filter_map(|it| it.strip_prefix(INCONSISTENCY)).collect();
    if !faults.is_empty() {
        answer["consistency_errors"] = faults.into();
        answer["consistency_hint"] =
            "list each symbol and file once, and each entry point among the symbols".into();
    }
    answer
}

/// What validation will say, so that no call is spent on finding out.
fn outlook(session: &Session, project: &Project) -> Value {
    let labels = session.state.symbols.iter().map(|symbol| symbol.label());
    let (kept, unrelated): (Vec<String>, Vec<String>) = labels.partition(|label| {
        Relevance::of(session, project, session.state.subject(), label).is_approved()
    });
    let mut trial = session.clone();
    if trial.validate(project, &kept).is_ok() && trial.state.phase == Phase::Ready {
        return json!({ "unrelated_symbols": unrelated, "next_call": session.validation_of(kept) });
    }
    json!({
        "unrelated_symbols": unrelated,
        "message": "Validation will ask for more than this. Explore more, and submit again.",
        "missing_after_validation": trial.state.missing,
        "next_call": trial.remedy(project),
    })
}
