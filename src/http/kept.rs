//! Keeps the traffic for as long as it is true, in memory and in a file beside the store.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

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

/// The rows that one query was given besides the store's, such as those of the manifests.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reading {
    pub relations: BTreeSet<String>,
    /// The texts that some of those relations take, each with the name of its rule.
    pub inputs: BTreeSet<(String, String)>,
    pub digest: u64,
}

/// What the traffic rests on besides the store.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Basis {
    pub readings: Vec<Reading>,
    /// Some of it is more than the text of files, as git's history is, and holds for one question.
    pub is_fleeting: bool,
}

/// The state of the project that a question is about.
pub struct Question<'q> {
    pub head: Option<Head>,
    pub scope: Scope,
    pub asked: Instant,
    /// A time after which no file of any type has changed, if one is known.
    pub quiet_since: Option<Instant>,
    /// Whether those rows are the same now.
    pub still_reads: &'q dyn Fn(&Reading) -> Result<bool>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    head: Option<Head>,
    scope: Scope,
    basis: Basis,
    traffic: Arc<Traffic>,
    /// When this process last began to read its basis.
    #[serde(skip)]
    checked: Option<Instant>,
}

impl Entry {
    fn answers(&mut self, question: &Question) -> Result<bool> {
        let is_whole = self.scope == Scope::All || self.traffic.has_routes();
        if self.head != question.head || (question.scope == Scope::All && !is_whole) {
            return Ok(false);
        }
        if self.basis.is_fleeting {
            return Ok(self.checked >= Some(question.asked));
        }
        if self.checked < Some(question.quiet_since.unwrap_or(question.asked)) {
            let now = Instant::now();
            for reading in &self.basis.readings {
                if !(question.still_reads)(reading)? {
                    return Ok(false);
                }
            }
            self.checked = Some(now);
        }
        Ok(true)
    }
}

#[derive(Debug, Default)]
pub struct KeptTraffic(Mutex<Option<Entry>>);

impl KeptTraffic {
    /// `folder` is the store's. One caller works the traffic out while the others wait.
    pub fn get(
        &self,
        question: &Question,
        folder: &Path,
        cancel: &Cancel,
        work_out: impl FnOnce() -> Result<(Traffic, Basis)>,
    ) -> Result<Arc<Traffic>> {
        let mut kept = cancel.lock(&self.0)?;
        if let Some(entry) = &mut *kept
            && entry.answers(question)?
        {
            return Ok(entry.traffic.clone());
        }
        let file = folder.join(FILE_NAME);
        if let Some(mut entry) = sidecar::load::<Entry>(&file)
            && entry.answers(question)?
        {
            return Ok(kept.insert(entry).traffic.clone());
        }
        let checked = Some(Instant::now());
        let (traffic, basis) = work_out()?;
        let Question { head, scope, .. } = *question;
        let entry = Entry { head, scope, basis, traffic: traffic.into(), checked };
        if let Err(error) = sidecar::save(&file, &entry) {
            tracing::debug!(%error, "the traffic is not saved");
        }
        Ok(kept.insert(entry).traffic.clone())
    }
}
