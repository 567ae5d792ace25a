//! The hold that a session has on other tools: which may run, and which files may be written.

use std::path::Path;

use serde_json::{Value, json};

use super::guidance::START;
use super::sessions::Sessions;
use super::{CallStatus, Logged, Refusal, Session, Shown, sessions};
use crate::agent::{Arguments, Call, Group, Offer, Reply, Tool};
use crate::error::{Error, Result};
use crate::journal;
use crate::source::config::{self, Config};
use crate::source::{self, Place, Root, path};

/// A logged call keeps this much of each text that it was given.
const MAX_LOGGED_CHARS: usize = 500;

const NO_WORKFLOW: &str = "none, as the group `workflow` is not being served; the user can serve \
    it, or end a session with `codalog session end`";

pub type Verdict = Result<(), Refusal>;

impl Call<'_> {
    pub(super) fn sessions(&self) -> Result<Sessions<'_>> {
        Ok(sessions(self.toolbox.project.root())?.offering(self.toolbox.offer))
    }

    pub fn current_session(&self) -> Result<Option<Session>> {
        self.sessions()?.current(self.session.as_deref())
    }

    /// A session may have been started from a shell, or through another server.
    fn within_reach(&self, mut refusal: Refusal) -> Refusal {
        if !self.toolbox.offers(Group::Workflow) {
            NO_WORKFLOW.clone_into(&mut refusal.next_call);
        }
        refusal
    }
}

/// Runs a tool if the session's phase allows it, and logs what it showed.
pub fn run(tool: &Tool, call: &Call, arguments: Arguments) -> Result<Reply> {
    let session = match tool.group {
        Group::Workflow | Group::Shell => None,
        _ => call.current_session()?,
    };
    let Some(session) = session else { return (tool.run)(call, arguments) };
    let phase = session.state.phase;
    if phase.blocks(tool.name) {
        let mut allowed = phase.allowed_tools();
        allowed.retain(|name| call.toolbox.offer.has_tool(name));
        let refusal = session
            .refusal(format!("{} is not for the phase {phase}", tool.name))
            .with("error", "phase_blocked".into())
            .with("current_phase", json!(phase))
            .with("allowed_tools", json!(allowed));
        return Ok(Reply::json(call.within_reach(refusal).into_answer()));
    }
    let outcome = (tool.run)(call, arguments.clone());
    let succeeded = outcome.as_ref().is_ok_and(|reply| !reply.is_error);
    let shown = if succeeded { call.shown.take() } else { Shown::default() };
    let status = match shown.hits {
        _ if !succeeded => CallStatus::Error,
        0 => CallStatus::NoMatch,
        _ => CallStatus::Found,
    };
    let params = loggable(tool, arguments);
    let logged = Logged { tool: tool.name.to_owned(), params, phase, status, shown };
    call.sessions()?.log(&session.state.id, logged)?;
    outcome
}

/// Without lists, and without what an edit writes.
fn loggable(tool: &Tool, mut arguments: Arguments) -> Arguments {
    arguments
        .retain(|name, value| !value.is_array() && (tool.group != Group::Edit || name == "path"));
    for value in arguments.values_mut() {
        if let Value::String(text) = value {
            *text = source::clipped(text, MAX_LOGGED_CHARS).to_owned();
        }
    }
    arguments
}

pub fn allow_writing(call: &Call, place: &Place) -> Result<()> {
    enforce(call, Some(place))
}

pub fn allow_running(call: &Call) -> Result<()> {
    enforce(call, None)
}

fn enforce(call: &Call, place: Option<&Place>) -> Result<()> {
    let root = call.toolbox.project.root();
    admit(root, call.toolbox.offer, call.session.as_deref(), place)?.map_err(|refusal| {
        let Refusal { message, next_call, .. } = call.within_reach(refusal);
        Error::Argument(format!("{message}\nhelp: next call: {next_call}"))
    })
}

/// The verdict on a file that will then be written, or without one, on a command that will then
/// run. It reads no index. A file that a session creates is its own.
pub fn admit(
    root: &Root,
    offer: Offer,
    session: Option<&str>,
    place: Option<&Place>,
) -> Result<Verdict> {
    if let Some(refusal) = place.and_then(journal_refusal) {
        return Ok(Err(refusal));
    }
    let sessions = sessions(root)?.offering(offer);
    let Some(session) = sessions.current(session)? else { return without_session(root) };
    let Some(place) = place else { return Ok(session.may_run()) };
    let verdict = verdict_on_file(&session, place, true);
    if verdict.is_ok() && !place.path.exists() {
        sessions
            .change(&session.state.id, |session| session.state.created.insert(place.shown()))?;
    }
    Ok(verdict)
}

fn without_session(root: &Root) -> Result<Verdict> {
    if !Config::of(root)?.gate.required {
        return Ok(Ok(()));
    }
    let why = format!("{} requires a session for this", config::PATH);
    Ok(Err(Refusal::new(why, START.to_owned())))
}

fn journal_refusal(place: &Place) -> Option<Refusal> {
    path::is_within(&place.shown().to_lowercase(), journal::FOLDER).then(|| {
        let why = format!("only codalog writes to {}", journal::FOLDER);
        Refusal::new(why, "get_session_status {}".to_owned())
    })
}

pub(super) fn verdict_on_file(session: &Session, place: &Place, allows_new: bool) -> Verdict {
    let file = place.shown();
    if let Some(refusal) = journal_refusal(place) {
        Err(refusal)
    } else if file.eq_ignore_ascii_case(config::PATH) {
        Err(session.refusal(format!("{file} sets the gate's rules, so no session changes it")))
    } else if place.path.exists() {
        session.may_change(&file)
    } else if allows_new {
        session.may_create(&file, &folder_to_explore(session, place))
    } else {
        Err(session.refusal(format!("{file} does not exist, and `allow_new_files` is false")))
    }
}

/// The nearest folder above a new file that holds files.
fn folder_to_explore(session: &Session, new: &Place) -> String {
    match path::ancestors(&new.relative).find(|it| holds_files(&new.home.path().join(it))) {
        Some(folder) if new.is_in_root => folder.to_owned(),
        Some(folder) => new.spell(folder),
        // There is nothing beside it to explore, so any explored folder will do.
        None => session.state.files.first().map_or("", |file| path::folder(file)).to_owned(),
    }
}

fn holds_files(folder: &Path) -> bool {
    let Ok(entries) = folder.read_dir() else { return false };
    entries.flatten().any(|entry| {
        entry.path().is_file() && !entry.file_name().to_string_lossy().starts_with('.')
    })
}
