//! Events as lines of JSON, in one file for each day. Writing them never holds up a call.

use std::io::Write;
use std::path::Path;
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

type Event = Map<String, Value>;

pub struct Log(Mutex<Option<(SyncSender<Event>, JoinHandle<()>)>>);

fn file_name(day: Timestamp) -> String {
    day.strftime("metrics-%Y-%m-%d.jsonl").to_string()
}

impl Log {
    pub fn open() -> Self {
        let folder =
            settings::DATA_HOME.path().or_else(dirs::data_dir).map(|home| home.join("codalog"));
        Self(Mutex::new(folder.map(|folder| {
            let (sender, events) = mpsc::sync_channel(QUEUE);
            let writer = thread::spawn(move || {
                remove_old(&folder);
                let written = events.iter().try_for_each(|event| append(&folder, event));
                written.unwrap_or_else(|why| warn(&format!("no more metrics are recorded: {why}")));
            });
            (sender, writer)
        })))
    }

    pub fn write(&self, event: Event) {
        let stamped = [("ts".to_owned(), Timestamp::now().as_millisecond().into())]
            .into_iter()
            .chain(event)
            .collect();
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map(|(sender, _)| sender.try_send(stamped));
    }

    pub fn close(&self) {
        if let Some((sender, writer)) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
        {
            drop(sender);
            writer.join().ok();
        }
    }
}

fn append(folder: &Path, event: Event) -> Result<()> {
    let path = folder.join(file_name(Timestamp::now()));
    source::lock(&path)?
        .write_all(format!("{}\n", Value::Object(event)).as_bytes())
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
