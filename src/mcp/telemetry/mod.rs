//! What a server records of its calls: always to a local file, and on request to OpenTelemetry.

mod log;
mod otel;
mod selection;
mod totals;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Instant, SystemTime};

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use crate::error::warn;
use log::{Event, Log};
use totals::Totals;

/// What the metrics call the reading of a resource, in place of a tool's name.
pub const READ_RESOURCE: &str = "read_resource";

/// An answer with more characters is worth a look.
const LARGE_CHARS: usize = 30_000;
const CHARS_PER_TOKEN: usize = 4;
/// The counters of this many clients are remembered.
const MAX_CLIENTS: usize = 10_000;
/// Arguments whose values are private, each with the field that says that it was given.
const NOTED_ARGUMENTS: [(&str, &str); 3] =
    [("git_ref", "git_ref_used"), ("working_dir", "working_dir_used"), ("stdin", "stdin_provided")];

pub struct Telemetry {
    log: Log,
    otel: Option<otel::Exporter>,
    /// In milliseconds since 1970. Each session's id starts with it.
    started: i64,
    sessions: Mutex<Sessions>,
    totals: Mutex<Totals>,
}

#[derive(Default)]
struct Sessions {
    next_turns: FxHashMap<String, Turn>,
    count: u64,
}

/// The number of a client's session, and that of one call in it.
#[derive(Clone, Copy)]
struct Turn {
    session: u64,
    seq: u64,
}

impl Sessions {
    fn take_turn(&mut self, client: &str) -> Turn {
        if self.next_turns.len() > MAX_CLIENTS {
            self.next_turns.clear();
        }
        let next = self.next_turns.entry(client.to_owned()).or_insert_with(|| {
            self.count += 1;
            Turn { session: self.count - 1, seq: 0 }
        });
        let turn = *next;
        next.seq += 1;
        turn
    }
}

/// Who makes a call, and how.
#[derive(Debug, Default, Clone)]
pub struct Origin {
    /// Tells the clients of one server apart.
    pub client: String,
    pub client_name: Option<String>,
    pub client_version: Option<String>,
    pub agent_session: Option<String>,
    pub protocol: String,
    /// `pipe` or `tcp`.
    pub transport: &'static str,
    /// The W3C headers of the trace that the call is part of.
    pub trace: HashMap<String, String>,
}

/// A call that has been received and not yet answered.
pub struct Pending {
    tool: &'static str,
    origin: Origin,
    event: Event,
    /// The path, symbol or program that it is about. Only a span has these.
    subjects: Vec<(&'static str, String)>,
    start: Instant,
    start_time: SystemTime,
}

/// How a call has ended.
#[derive(Default)]
pub struct Outcome {
    pub output_chars: usize,
    /// The kind of failure, if it is one.
    pub error: Option<&'static str>,
    /// What the tool adds to the usual fields.
    pub measures: Vec<(&'static str, Value)>,
}

impl Telemetry {
    pub fn start() -> Self {
        Self {
            log: Log::open(),
            otel: otel::Exporter::from_environment(),
            started: Timestamp::now().as_millisecond(),
            sessions: Mutex::default(),
            totals: Mutex::default(),
        }
    }

    /// Notes how long the list of tools is.
    pub fn surface(&self, schema_chars: usize) {
        let mut event = self.event("schema_surface", "ok", 0);
        event.set("schema_chars", schema_chars);
        event.set("output_schema_chars", 0);
        self.log.write(event);
    }

    pub fn receive(
        &self,
        tool: &'static str,
        arguments: &Map<String, Value>,
        origin: Origin,
    ) -> Pending {
        let turn =
            self.sessions.lock().unwrap_or_else(PoisonError::into_inner).take_turn(&origin.client);
        let mut event = self.event(tool, "received", turn.session);
        event.set("seq", turn.seq);
        event.set("max_depth", arguments.get("max_depth").and_then(Value::as_u64));
        if let Some(path) = text(arguments, "path") {
            event.set("param_path_depth", Path::new(path).iter().count());
        }
        self.log.write(event.clone());
        for (argument, field) in NOTED_ARGUMENTS {
            if text(arguments, argument).is_some() {
                event.set(field, true);
            }
        }
        let subjects = subjects(arguments);
        Pending {
            tool,
            origin,
            event,
            subjects,
            start: Instant::now(),
            start_time: SystemTime::now(),
        }
    }

    pub fn close(&self, mut call: Pending, Outcome { output_chars, error, measures }: Outcome) {
        let milliseconds = call.start.elapsed().as_millis() as u64;
        let event = &mut call.event;
        event.set("result", if error.is_some() { "error" } else { "ok" });
        event.set("duration_ms", milliseconds);
        event.set("output_chars", output_chars);
        event.set("est_output_tokens", output_chars / CHARS_PER_TOKEN);
        if let Some(kind) = error {
            event.set("error_type", kind);
        }
        if output_chars > LARGE_CHARS {
            event.set("chars_threshold_breach", true);
        }
        for (field, value) in measures.into_iter().filter(|(_, value)| !value.is_null()) {
            event.set(field, value);
        }
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        totals.add(call.tool, milliseconds, output_chars);
        if let Some(otel) = &self.otel {
            otel.record(&call, error);
        }
        self.log.write(call.event);
    }

    /// Writes what is still queued, and the export file.
    pub fn stop(&self) {
        self.log.close();
        if let Some(otel) = &self.otel {
            otel.stop();
        }
        let totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(why) = totals.export(&self.session_id(0)) {
            warn(&why.to_string());
        }
    }

    /// The fields that every event has.
    fn event(&self, tool: &str, result: &str, session: u64) -> Event {
        let mut event = Event::default();
        event.set("tool", tool);
        event.set("result", result);
        event.set("duration_ms", 0);
        event.set("output_chars", 0);
        event.set("param_path_depth", 0);
        event.set("max_depth", Value::Null);
        event.set("session_id", self.session_id(session));
        event.set("seq", Value::Null);
        event
    }

    fn session_id(&self, session: u64) -> String {
        format!("{}-{session}", self.started)
    }
}

fn text<'a>(arguments: &'a Map<String, Value>, name: &str) -> Option<&'a str> {
    arguments.get(name)?.as_str().filter(|text| !text.is_empty())
}

fn subjects(arguments: &Map<String, Value>) -> Vec<(&'static str, String)> {
    let mut subjects = Vec::new();
    for name in ["path", "symbol"] {
        if let Some(value) = text(arguments, name) {
            subjects.push((name, value.to_owned()));
        }
    }
    // The rest of a command line may hold a secret, and so may an assignment before it.
    if let Some(line) = text(arguments, "command")
        && let Some(program) = line.split_whitespace().next()
        && !program.contains('=')
    {
        subjects.push(("command", program.to_owned()));
    }
    subjects
}
