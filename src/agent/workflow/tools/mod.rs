//! The tools that move a session through its phases. Each answers with one JSON object.

mod exploring;
mod outcomes;
mod verifying;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::gate::verdict_on_file;
use super::guidance::START;
use super::world::unexplored_callers;
use super::{Refusal, Session};
use crate::agent::{Call, Group, Reply, Run, Tool, tool};
use crate::error::Result;

pub fn tools() -> Vec<Tool> {
    vec![
        tool::<exploring::Start>("start_session", Group::Workflow),
        tool::<exploring::SetFrame>("set_query_frame", Group::Workflow),
        tool::<exploring::Status>("get_session_status", Group::Workflow),
        tool::<exploring::Submit>("submit_understanding", Group::Workflow),
        tool::<verifying::Validate>("validate_symbol_relevance", Group::Workflow),
        tool::<verifying::Suppose>("submit_semantic", Group::Workflow),
        tool::<verifying::Verify>("submit_verification", Group::Workflow),
        tool::<CheckWrite>("check_write_target", Group::Workflow),
        tool::<outcomes::Record>("record_outcome", Group::Workflow),
        tool::<outcomes::Stats>("get_outcome_stats", Group::Workflow),
    ]
}

/// Makes a move in the current session. `answer` gets the session after it, and what the move gave.
fn advance<T>(
    call: &Call,
    step: impl FnOnce(&mut Session) -> Result<T, Refusal>,
    answer: impl FnOnce(&Session, T) -> Result<Value>,
) -> Result<Reply> {
    let Some(Session { state, .. }) = call.current_session()? else { return Ok(no_session()) };
    let (session, outcome) = call.sessions()?.change(&state.id, step)?;
    let mut reply = json!({
        "success": outcome.is_ok(),
        "next_phase": session.state.phase,
        "next_call": session.next_call(),
    });
    let details = match outcome {
        Ok(value) => answer(&session, value)?,
        Err(refusal) => refusal.into_answer(),
    };
    merge(&mut reply, details);
    Ok(Reply::json(reply))
}

/// Adds the fields of one object to another.
fn merge(answer: &mut Value, more: Value) {
    if let (Value::Object(answer), Value::Object(more)) = (answer, more) {
        answer.extend(more);
    }
}

fn no_session() -> Reply {
    Reply::json(json!({
        "error": "no_active_session",
        "message": "no session is active",
        "next_call": START,
    }))
}

/// Whether the session may write a file, and which of its callers have not been looked at.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckWrite {
    file_path: String,
    /// Default true
    allow_new_files: Option<bool>,
}

impl Run for CheckWrite {
    fn run(self, call: &Call) -> Result<Reply> {
        let Some(session) = call.current_session()? else { return Ok(no_session()) };
        let place = match call.bounds.place(&self.file_path) {
            Ok(place) => place,
            Err(why) => return Ok(denial(session.refusal(why.to_string()))),
        };
        let allows_new = self.allow_new_files.unwrap_or(true);
        if let Err(refusal) = verdict_on_file(&session, &place, allows_new) {
            return Ok(denial(refusal));
        }
        Ok(Reply::json(json!({
            "allowed": true,
            "error": null,
            "unexplored_callers": unexplored_callers(call, &session, Some(&place.relative))?,
        })))
    }
}

fn denial(refusal: Refusal) -> Reply {
    let mut answer = json!({ "allowed": false, "error": refusal.message });
    merge(&mut answer, refusal.into_answer());
    Reply::json(answer)
}
