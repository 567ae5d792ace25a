//! What a server records of its calls: always to a local file, and on request to OpenTelemetry.

mod log;
mod otel;
mod selection;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Instant, SystemTime};

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use crate::error::warn;
use crate::{settings, source};

/// An answer with more characters is worth a look.
const LARGE_CHARS: usize = 30_000;
/// The counters of this many clients are remembered.
const MAX_CLIENTS: usize = 10_000;

pub struct Telemetry {
    log: log::Log,
    otel: Option<otel::Exporter>,
    started: i64,
    sessions: Mutex<Sessions>,
    /// For each tool, its calls, their milliseconds and their characters.
    totals: Mutex<BTreeMap<String, [u64; 3]>>,
}

#[derive(Default)]
struct Sessions {
    /// For each client, the number of its session and of its next call.
    clients: FxHashMap<String, (u64, u64)>,
    count: u64,
}

/// Who makes a call, and how.
#[derive(Debug, Default, Clone)]
pub struct Origin {
    /// Tells the clients of one server apart.
    pub client: String,
    pub client_info: Option<(String, String)>,
    pub agent_session: Option<String>,
    pub protocol: String,
    /// `pipe` or `tcp`.
    pub transport: &'static str,
    /// The W3C headers of the trace that the call is part of.
    pub trace: std::collections::HashMap<String, String>,
}

/// A call that has been received and not yet answered.
pub struct Pending {
    origin: Origin,
    event: Map<String, Value>,
    /// The path, symbol or program that it is about. Only a span has these.
    subjects: Vec<(&'static str, String)>,
    start: (Instant, SystemTime),
}

impl Telemetry {
    pub fn start() -> Self {
        let (sessions, totals) = Default::default();
        Self {
            log: log::Log::open(),
            otel: otel::Exporter::from_environment(),
            started: Timestamp::now().as_millisecond(),
            sessions,
            totals,
        }
    }

    pub fn receive(&self, tool: &str, arguments: &Map<String, Value>, origin: Origin) -> Pending {
        let (session, seq) = {
            let Sessions { clients, count } =
                &mut *self.sessions.lock().unwrap_or_else(PoisonError::into_inner);
            if clients.len() > MAX_CLIENTS {
                clients.clear();
            }
            let (session, next) = clients
                .entry(origin.client.clone())
                .or_insert_with(|| (std::mem::replace(count, *count + 1), 0));
            (*session, std::mem::replace(next, *next + 1))
        };
        let text = |name: &str| {
            arguments.get(name).and_then(Value::as_str).filter(|text| !text.is_empty())
        };
        let mut event = Map::from_iter([
            ("tool".to_owned(), tool.into()),
            ("result".to_owned(), "received".into()),
            ("duration_ms".to_owned(), 0.into()),
            ("output_chars".to_owned(), 0.into()),
            (
                "param_path_depth".to_owned(),
                text("path").map_or(0, |path| std::path::Path::new(path).iter().count()).into(),
            ),
            ("max_depth".to_owned(), arguments.get("max_depth").and_then(Value::as_u64).into()),
            ("session_id".to_owned(), format!("{}-{session}", self.started).into()),
            ("seq".to_owned(), seq.into()),
        ]);
        self.log.write(event.clone());
        let used = [
            ("git_ref", "git_ref_used"),
            ("working_dir", "working_dir_used"),
            ("stdin", "stdin_provided"),
        ];
        event.extend(
            used.iter()
                .filter(|(name, _)| text(name).is_some())
                .map(|(_, field)| ((*field).to_owned(), true.into())),
        );
        let mut subjects = Vec::from_iter(
            ["path", "symbol"].into_iter().filter_map(|name| Some((name, text(name)?.to_owned()))),
        );
        // The rest of a command line may hold a secret, and so may an assignment before it.
        subjects.extend(
            text("command")
                .and_then(|line| line.split_whitespace().next().filter(|word| !word.contains('=')))
                .map(|program| ("command", program.to_owned())),
        );
        Pending { origin, event, subjects, start: (Instant::now(), SystemTime::now()) }
    }

    /// `error` is the kind of failure, if it is one.
    pub fn close(
        &self,
        mut call: Pending,
        output_chars: usize,
        error: Option<&str>,
        measures: Vec<(&str, Value)>,
    ) {
        let milliseconds = call.start.0.elapsed().as_millis() as u64;
        let usual = [
            ("result", if error.is_some() { "error" } else { "ok" }.into()),
            ("duration_ms", milliseconds.into()),
            ("output_chars", output_chars.into()),
            ("est_output_tokens", (output_chars / 4).into()),
            ("error_type", error.into()),
            ("chars_threshold_breach", (output_chars > LARGE_CHARS).then_some(true).into()),
        ];
        let fields =
            usual.into_iter().chain(measures).filter(|(_, value): &(&str, Value)| !value.is_null());
        call.event.extend(fields.map(|(name, value)| (name.to_owned(), value)));
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let total =
            totals.entry(call.event["tool"].as_str().unwrap_or_default().to_owned()).or_default();
        *total = [total[0] + 1, total[1] + milliseconds, total[2] + output_chars as u64];
        self.otel.iter().for_each(|otel| otel.record(&call));
        self.log.write(call.event);
    }

    /// Notes how long the list of tools is.
    pub fn surface(&self, schema_chars: usize) {
        let event = json!({
            "tool": "schema_surface",
            "result": "ok",
            "duration_ms": 0,
            "output_chars": 0,
            "param_path_depth": 0,
            "max_depth": null,
            "session_id": format!("{}-0", self.started),
            "seq": null,
            "schema_chars": schema_chars,
            "output_schema_chars": 0,
        });
        self.log.write(event.as_object().cloned().unwrap_or_default());
    }

    /// Writes what is still queued, and the export file.
    pub fn stop(&self) {
        self.log.close();
        self.otel.iter().for_each(otel::Exporter::stop);
        let Some(path) = settings::METRICS_EXPORT_FILE.path() else { return };
        if !path.is_absolute() {
            return warn(&format!(
                "{} is not an absolute path, so nothing is exported",
                settings::METRICS_EXPORT_FILE.name()
            ));
        }
        let totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let row = |(tool, [calls, time, chars]): (&String, &[u64; 3])| {
            json!({
                "tool": tool,
                "call_count": calls,
                "total_duration_ms": time,
                "total_output_chars": chars,
            })
        };
        let summary = json!({
            "session_id": format!("{}-0", self.started),
            "tool_calls": totals.iter().map(row).collect::<Value>(),
            "total_duration_ms": totals.values().map(|total| total[1]).sum::<u64>(),
            "total_output_chars": totals.values().map(|total| total[2]).sum::<u64>(),
        });
        source::write(&path, format!("{summary:#}\n").as_bytes())
            .unwrap_or_else(|why| warn(&why.to_string()));
    }
}
