//! Keeps the traffic of the latest revision, in memory and in a file beside the store.

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::model::Traffic;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::index::Head;
use crate::store::sidecar;

const FILE_NAME: &str = "traffic";

/// Which requests are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    /// None, if the project has no route.
    Routed,
    All,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    head: Option<Head>,
    scope: Scope,
    traffic: Arc<Traffic>,
}

#[derive(Debug, Default)]
pub struct KeptTraffic(Mutex<Option<Entry>>);

impl KeptTraffic {
    /// `folder` is the store's. One caller works the traffic out while the others wait.
    pub fn get(
        &self,
        head: Option<Head>,
        scope: Scope,
        folder: &Path,
        cancel: &Cancel,
        work_out: impl FnOnce() -> Result<Traffic>,
    ) -> Result<Arc<Traffic>> {
        let serves = |entry: &Entry| {
            entry.head == head
                && (entry.scope == Scope::All
                    || scope == Scope::Routed
                    || entry.traffic.has_routes())
        };
        let mut kept = cancel.lock(&self.0)?;
        let file = folder.join(FILE_NAME);
        let known = kept.take().filter(serves).or_else(|| sidecar::load(&file).filter(serves));
        let entry = match known {
            Some(entry) => entry,
            None => {
                let entry = Entry { head, scope, traffic: work_out()?.into() };
                if let Err(error) = sidecar::save(&file, &entry) {
                    tracing::debug!(%error, "the traffic is not saved");
                }
                entry
            }
        };
        Ok(kept.insert(entry).traffic.clone())
    }
}
