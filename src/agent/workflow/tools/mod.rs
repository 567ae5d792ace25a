//! The workflow's tools, and the hold that a session has on all the others.

mod exploring;
mod outcomes;
mod verifying;

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{sessions, world};
use crate::agent::workflow::{Logged, Refusal, Session};
use crate::agent::{Arguments, Call, Group, Reply, Run, Tool, tool};
use crate::error::{Error, Result};
use crate::journal;
use crate::source::config::{self, Config};
use crate::source::{Place, Root, path};

const START: &str = r#"start_session {"intent":"MODIFY","query":"the user's words"}"#;
/// A logged call keeps this much of each text that it was given.
const MAX_LOGGED_CHARS: usize = 500;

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

impl Call<'_> {
    pub fn current_session(&self) -> Result<Option<Session>> {
        sessions(self.toolbox.project.root())?.current(self.session.as_deref())
    }

    /// Makes a move in the current session. `answer` gets the session after it, and what the move gave.
    fn advance<T>(
        &self,
        step: impl FnOnce(&mut Session) -> Result<T, Refusal>,
        answer: impl FnOnce(&Session, T) -> Result<Value>,
    ) -> Result<Reply> {
        let Some(Session { state, .. }) = self.current_session()? else { return Ok(no_session()) };
        let (session, outcome) = sessions(self.toolbox.project.root())?.change(&state.id, step)?;
        let mut reply = json!({
            "success": outcome.is_ok(),
            "next_phase": session.state.phase,
            "next_call": session.next_call(),
        });
        merge(
            &mut reply,
            match outcome {
                Ok(value) => answer(&session, value)?,
                Err(refusal) => refused(refusal),
            },
        );
        Ok(Reply::json(reply))
    }
}

fn merge(answer: &mut Value, more: Value) {
    if let (Value::Object(answer), Value::Object(more)) = (answer, more) {
        answer.extend(more);
    }
}

fn refused(Refusal { message, next_call, details }: Refusal) -> Value {
    let mut answer = json!({
        "message": message,
        "hint": format!("next call: {next_call}"),
        "next_call": next_call,
    });
    merge(&mut answer, details.into());
    answer
}

fn no_session() -> Reply {
    Reply::json(json!({
        "error": "no_active_session",
        "message": "no session is active",
        "next_call": START,
    }))
}

/// Runs a tool if the session's phase allows it, and logs what it showed.
pub fn run(tool: &Tool, call: &Call, mut arguments: Arguments) -> Result<Reply> {
    let session = match tool.group {
        Group::Workflow | Group::Shell => None,
        _ => call.current_session()?,
    };
    let Some(session @ Session { state, .. }) = &session else {
        return (tool.run)(call, arguments);
    };
    if state.phase.blocks(tool.name) {
        let mut answer = json!({
            "error": "phase_blocked",
            "current_phase": state.phase,
            "allowed_tools": state.phase.allowed_tools(),
        });
        merge(
            &mut answer,
            refused(Refusal::new(
                format!("{} is not for the phase {}", tool.name, state.phase),
                session.next_call(),
            )),
        );
        return Ok(Reply::json(answer));
    }
    let outcome = (tool.run)(call, arguments.clone());
    let shown = call.shown.take();
    let status = match &outcome {
        Ok(reply) if !reply.is_error => {
            if shown.hits > 0 {
                "found"
            } else {
                "no_match"
            }
        }
        _ => "error",
    };
    arguments
        .retain(|name, value| !value.is_array() && (tool.group != Group::Edit || name == "path"));
    for text in arguments.values_mut().filter(|value| value.is_string()) {
        *text = crate::source::clipped(text.as_str().unwrap_or_default(), MAX_LOGGED_CHARS).into();
    }
    let shown = if status == "error" { Default::default() } else { shown };
    let logged = Logged {
        tool: tool.name.to_owned(),
        params: arguments,
        phase: state.phase,
        status: status.to_owned(),
        shown,
    };
    sessions(call.toolbox.project.root())?.log(&state.id, logged)?;
    outcome
}

/// Whether a file may be written, or without one, whether a command may run. It reads no index.
fn verdict_on(
    root: &Root,
    session: Option<&str>,
    place: Option<&Place>,
    allows_new: bool,
) -> Result<Result<(), Refusal>> {
    let refuse = |why: String| Ok(Err(Refusal::new(why, START.to_owned())));
    let file = place.map(Place::shown);
    if file.as_ref().is_some_and(|file| path::is_within(&file.to_lowercase(), journal::FOLDER)) {
        return Ok(Err(Refusal::new(
            format!("only codalog writes to {}", journal::FOLDER),
            "get_session_status {}".to_owned(),
        )));
    }
    let Some(session) = sessions(root)?.current(session)? else {
        return if Config::of(root)?.gate.required {
            refuse(format!("{} requires a session for this", config::PATH))
        } else {
            Ok(Ok(()))
        };
    };
    let Some((place, file)) = place.zip(file) else { return Ok(session.may_run()) };
    if file.eq_ignore_ascii_case(config::PATH) || !(place.path.exists() || allows_new) {
        let why = if place.path.exists() {
            "sets the gate's rules, so no session changes it"
        } else {
            "does not exist, and `allow_new_files` is false"
        };
        return Ok(Err(Refusal::new(format!("{file} {why}"), session.next_call())));
    }
    let holds_files = |folder: &Path| {
        folder.read_dir().into_iter().flatten().flatten().any(|entry| {
            entry.path().is_file() && !entry.file_name().to_string_lossy().starts_with('.')
        })
    };
    let anchor = (!place.path.exists()).then(|| {
        let peopled = path::ancestors(&place.relative)
            .find(|folder| holds_files(&place.home.path().join(folder)));
        // Where no folder above it has a file, there is nothing beside it to explore.
        let any = session.state.files.first().map_or("", |file| path::folder(file));
        peopled.map_or(any.to_owned(), |folder| {
            if place.is_in_root { folder.to_owned() } else { place.spell(folder) }
        })
    });
    Ok(session.may_write(&file, anchor.as_deref()))
}

/// The verdict on something that will then be done. A file that a session creates is its own.
pub fn admit(
    root: &Root,
    session: Option<&str>,
    place: Option<&Place>,
) -> Result<Result<(), Refusal>> {
    let verdict = verdict_on(root, session, place, true)?;
    if let Some(new) = place.filter(|place| verdict.is_ok() && !place.path.exists())
        && let Some(Session { state, .. }) = sessions(root)?.current(session)?
    {
        sessions(root)?.change(&state.id, |session| session.state.created.insert(new.shown()))?;
    }
    Ok(verdict)
}

fn enforce(call: &Call, place: Option<&Place>) -> Result<()> {
    let verdict = admit(call.toolbox.project.root(), call.session.as_deref(), place)?;
    verdict.map_err(|Refusal { message, next_call, .. }| {
        Error::Argument(format!("{message}\nhelp: next call: {next_call}"))
    })
}

pub fn allow_writing(call: &Call, place: &Place) -> Result<()> {
    enforce(call, Some(place))
}

pub fn allow_running(call: &Call) -> Result<()> {
    enforce(call, None)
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
        let Some(session) = call.current_session()? else {
            return Ok(no_session());
        };
        let verdict = match call.bounds.place(&self.file_path) {
            Ok(place) => verdict_on(
                call.toolbox.project.root(),
                Some(&session.state.id),
                Some(&place),
                self.allow_new_files != Some(false),
            )?
            .map(|()| place),
            Err(why) => Err(Refusal::new(why.to_string(), session.next_call())),
        };
        Ok(Reply::json(match verdict {
            Ok(place) => {
                json!({
                    "allowed": true,
                    "error": null,
                    "unexplored_callers": world::unexplored_callers(call, &session, Some(&place.relative))?,
                })
            }
            Err(refusal) => {
                let mut answer = json!({ "allowed": false, "error": refusal.message });
                merge(&mut answer, refused(refusal));
                answer
            }
        }))
    }
}
