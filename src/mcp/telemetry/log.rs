//! Events as lines of JSON, in one file for each day. Writing them never holds up a call.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::error::{Error, Result, warn};
use crate::{settings, source};

/// Events that find this many waiting are dropped.
const QUEUE: usize = 4096;
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// The fields of one line, in the order in which they were first set.
#[derive(Default, Clone)]
pub struct Event(Map<String, Value>);

impl Event {
    pub fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.0.insert(field.to_owned(), value.into());
    }

    /// Null if it has no such field.
    pub fn get(&self, field: &str) -> &Value {
        self.0.get(field).unwrap_or(&Value::Null)
    }
}

/// It has no writer once it is closed, or if the user has no folder for data.
pub struct Log(Mutex<Option<Writer>>);

struct Writer {
    queue: SyncSender<Event>,
    thread: JoinHandle<()>,
}

impl Log {
    pub fn open() -> Self {
        let home = settings::DATA_HOME.path().or_else(dirs::data_dir);
        Self(Mutex::new(home.map(|home| Writer::start(home.join("codalog")))))
    }

    pub fn write(&self, event: Event) {
        let mut stamped = Event::default();
        stamped.set("ts", Timestamp::now().as_millisecond());
        stamped.0.extend(event.0);
        if let Some(writer) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            writer.queue.try_send(stamped).ok();
        }
    }

    pub fn close(&self) {
        if let Some(writer) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            drop(writer.queue);
            writer.thread.join().ok();
        }
    }
}

impl Writer {
    fn start(folder: PathBuf) -> Self {
        let (queue, events) = mpsc::sync_channel(QUEUE);
        let thread = thread::spawn(move || {
            remove_old(&folder);
            for event in events {
                if let Err(why) = append(&folder, event) {
                    return warn(&format!("no more metrics are recorded: {why}"));
                }
            }
        });
        Self { queue, thread }
    }
}

fn file_name(day: Timestamp) -> String {
    day.strftime("metrics-%Y-%m-%d.jsonl").to_string()
}

fn append(folder: &Path, event: Event) -> Result<()> {
    let path = folder.join(file_name(Timestamp::now()));
    source::lock(&path)?
        .write_all(format!("{}\n", Value::Object(event.0)).as_bytes())
        .map_err(Error::io("write", &path))
}

/// The names sort as their dates do.
fn remove_old(folder: &Path) {
    let oldest = file_name(Timestamp::now() - KEPT);
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("metrics-")
            && name.ends_with(".jsonl")
            && name.len() == oldest.len()
            && name < oldest
        {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}
