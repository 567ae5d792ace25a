//! Keeps each session in a file of the journal, so that any process can go on with it.

use std::fs::DirEntry;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Intent, Logged, Session, State};
use crate::agent::{Group, Offer};
use crate::error::{Error, Result};
use crate::journal::{self, Appender, FOLDER};
use crate::source::Root;
use crate::source::config::Config;

const MAX_ID_BYTES: usize = 100;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Call(Box<Logged>),
    /// Takes the place of the one before.
    State(Box<State>),
}

/// The sessions of one root.
pub struct Sessions<'a> {
    root: &'a Root,
    expiry: Duration,
    offer: Offer,
}

pub fn sessions(root: &Root) -> Result<Sessions<'_>> {
    let expiry = Duration::from_secs(60) * Config::of(root)?.gate.expiry_minutes;
    Ok(Sessions { root, expiry, offer: Offer::default() })
}

struct Stored {
    session: Session,
    is_live: bool,
}

fn file_of(id: &str) -> String {
    format!("sessions/{id}.jsonl")
}

/// An id becomes part of a path, so nothing else is looked up.
fn is_id(text: &str) -> bool {
    text.starts_with("session_")
        && text.len() < MAX_ID_BYTES
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Sessions<'_> {
    /// For an agent that has only these tools.
    pub fn offering(self, offer: Offer) -> Self {
        Self { offer, ..self }
    }

    pub fn start(&self, intent: Intent, query: String) -> Result<Session> {
        let _turn = Appender::open(self.root, "sessions/lock")?;
        let session =
            Session { offer: self.offer, ..Session::start(self.unused_id(), intent, query) };
        Appender::open(self.root, &file_of(&session.state.id))?
            .append(Event::State(session.state.clone().into()))?;
        Ok(session)
    }

    /// Sessions that start within one second are numbered.
    fn unused_id(&self) -> String {
        let stem = Timestamp::now().strftime("session_%Y%m%d_%H%M%S").to_string();
        let mut id = stem.clone();
        let mut ordinal = 1;
        while self.root.path().join(FOLDER).join(file_of(&id)).exists() {
            ordinal += 1;
            id = format!("{stem}_{ordinal:03}");
        }
        id
    }

    /// A session, live or not.
    pub fn find(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.load(id)?.map(|stored| stored.session))
    }

    fn load(&self, id: &str) -> Result<Option<Stored>> {
        if !is_id(id) {
            return Ok(None);
        }
        let mut session = Session { offer: self.offer, ..Session::default() };
        let mut touched = 0;
        for line in journal::read(self.root, &file_of(id))? {
            match line.record {
                Event::Call(logged) => session.calls.push(*logged),
                Event::State(state) => session.state = *state,
            }
            touched = line.at;
        }
        let idle_seconds = Timestamp::now().as_second() - touched;
        let is_live = !session.state.is_ended && idle_seconds < self.expiry.as_secs() as i64;
        Ok((session.state.id == id).then_some(Stored { session, is_live }))
    }

    /// The newest first. Only files that were written lately are opened.
    pub fn live(&self) -> Result<impl Iterator<Item = Result<Session>>> {
        let folder = self.root.inside(&format!("{FOLDER}/sessions"))?;
        let mut ids = Vec::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if let Some(id) = entry.file_name().to_string_lossy().strip_suffix(".jsonl")
                && !self.has_expired(&entry)
            {
                ids.push(id.to_owned());
            }
        }
        ids.sort();
        Ok(ids.into_iter().rev().filter_map(|id| match self.load(&id) {
            Ok(Some(Stored { session, is_live: true })) => Some(Ok(session)),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        }))
    }

    fn has_expired(&self, entry: &DirEntry) -> bool {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > self.expiry))
    }

    /// The session that a call belongs to: the one that it names, or else the newest live one.
    pub fn current(&self, id: Option<&str>) -> Result<Option<Session>> {
        let Some(id) = id else { return self.live()?.next().transpose() };
        let why = match self.load(id)? {
            Some(Stored { session, is_live: true }) => return Ok(Some(session)),
            Some(_) => format!("the session {id} has ended or expired"),
            None => format!("there is no session {id}"),
        };
        let can_start = self.offer.has(Group::Workflow);
        let help = if can_start { "call start_session" } else { "leave out `session_id`" };
        Err(Error::Argument(format!("{why}\nhelp: {help}")))
    }

    pub fn log(&self, id: &str, logged: Logged) -> Result<()> {
        Appender::open(self.root, &file_of(id))?.append(Event::Call(logged.into()))
    }

    /// Changes a session's state while no one else can.
    pub fn change<T>(
        &self,
        id: &str,
        change: impl FnOnce(&mut Session) -> T,
    ) -> Result<(Session, T)> {
        let mut appender = Appender::open(self.root, &file_of(id))?;
        let mut session = self.find(id)?.unwrap_or_default();
        let before = session.state.clone();
        let outcome = change(&mut session);
        if session.state != before {
            appender.append(Event::State(session.state.clone().into()))?;
        }
        Ok((session, outcome))
    }
}
