//! The tools that start a session, frame its request, and take what it has explored.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{merge, no_session, sessions};
use crate::agent::workflow::world::{Project, unexplored_callers};
use crate::agent::workflow::{
    Frame, Intent, Mapped, Phase, Quoted, Relevance, SLOTS, Session, State, Understanding,
};
use crate::agent::{Call, Reply, Run};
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
        let session = sessions(call.toolbox.project.root())?.start(self.intent, self.query)?;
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
            answer["exploration_hint"] = "explore gives definitions and callers in one call; so \
                do find_definitions and find_references in two."
                .into();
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
    let filled = || SLOTS.iter().map(|(slot, _)| *slot).filter(|slot| frame.get(slot).is_some());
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
        "validated_slots": filled().collect::<Value>(),
        "slot_sources": filled().map(|slot| (slot, "FACT")).collect::<Value>(),
        "mapped_symbols": mapped.iter().map(symbol).collect::<Value>(),
    });
    merge(&mut answer, SLOTS.iter().map(|(slot, _)| (*slot, json!(frame.get(slot)))).collect());
    answer
}

fn quota_of(session: &Session, project: &Project) -> Value {
    ["symbols_identified", "entry_points", "files_analyzed", "existing_patterns"]
        .into_iter()
        .zip(session.quota(project))
        .collect()
}

impl Run for SetFrame {
    fn run(self, call: &Call) -> Result<Reply> {
        let frame = Frame([
            self.target_feature,
            self.trigger_condition,
            self.observed_issue,
            self.desired_action,
        ]);
        let (missing, tools): (Vec<&str>, Vec<&[&str]>) = frame.missing().unzip();
        let hint = |(slot, tools): (&&str, &&[&str])| {
            json!({
                "slot": slot,
                "hint": format!("the request does not state its {slot}"),
                "action": format!("use {}", tools.join(" or ")),
            })
        };
        let hints: Value = missing.iter().zip(&tools).map(hint).collect();
        call.advance(
            |session| session.set_frame(frame),
            |session, ()| {
                Ok(json!({
                    "query_frame": frame_of(&session.state),
                    "risk_level": session.risk(),
                    "missing_slots": missing,
                    "investigation_guidance": {
                        "missing_slots": missing,
                        "hints": hints,
                        "recommended_tools": BTreeSet::from_iter(tools.concat()),
                    },
                    "quota": quota_of(session, &Project::of(call)?),
                    "message": "The frame is set. Explore until you can meet `quota`, then call \
                        submit_understanding.",
                }))
            },
        )
    }
}

/// The session's phase, frame, risk and submissions, and the call that leads on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {}

fn confidence(state: &State) -> &'static str {
    if state.missing.is_empty() { "high" } else { "low" }
}

impl Run for Status {
    fn run(self, call: &Call) -> Result<Reply> {
        let Some(session @ Session { state, calls }) = &call.current_session()? else {
            return Ok(no_session());
        };
        let mut exploration = json!(state.understanding);
        let tools = BTreeSet::from_iter(calls.iter().map(|logged| &logged.tool));
        merge(
            &mut exploration,
            json!({
                "tools_used": tools,
                "evaluated_confidence": confidence(state),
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
        call.advance(|session| session.understand(&project, self.claims), |session, ()| {
            let state = &session.state;
            let mut answer = json!({
                "evaluated_confidence": confidence(state),
                "risk_level": session.risk(),
                "message": "The understanding holds.",
            });
            let faults = state.missing.iter().filter_map(|it| it.strip_prefix("consistency: "));
            let faults = Vec::from_iter(faults);
            merge(&mut answer, match state.phase {
                Phase::Semantic => json!({
                    "message": "Some requirements are not met.",
                    "missing_requirements": state.missing,
                    "hint": format!("Explore more and submit again, or else take the semantic \
                        route: {}", session.next_call()),
                    "next_call": session.remedy(&project),
                }),
                Phase::Validation => outlook(session, &project),
                Phase::Ready => json!({
                    "explored_files": state.files,
                    "unexplored_callers": unexplored_callers(call, session, None)?,
                }),
                _ => json!({}),
            });
            if state.phase == Phase::Semantic && !faults.is_empty() {
                merge(&mut answer, json!({
                    "consistency_errors": faults,
                    "consistency_hint": "list each symbol and file once, and each entry point \
                        among the symbols",
                }));
            }
            Ok(answer)
        })
    }
}

/// What validation will say, so that no call is spent on finding out.
fn outlook(session: &Session, project: &Project) -> Value {
    let judge = |label: String| Relevance::of(session, project, session.state.subject(), &label);
    let verdicts = session.state.symbols.iter().map(|symbol| judge(symbol.label()));
    let (kept, unrelated): (Vec<Relevance>, Vec<Relevance>) =
        verdicts.partition(Relevance::is_approved);
    let [kept, unrelated] = [kept, unrelated]
        .map(|verdicts| Vec::from_iter(verdicts.into_iter().map(|verdict| verdict.symbol)));
    let mut trial = session.clone();
    let passes = trial.validate(project, &kept).is_ok() && trial.state.phase == Phase::Ready;
    let mut answer =
        json!({ "unrelated_symbols": unrelated, "next_call": session.validation_of(kept) });
    merge(
        &mut answer,
        json!((!passes).then(|| json!({
            "message": "Validation will ask for more than this. Explore more, and submit again.",
            "missing_after_validation": trial.state.missing,
            "next_call": trial.remedy(project),
        }))),
    );
    answer
}
