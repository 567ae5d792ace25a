//! The findings that a project has accepted, so that a new check fails only on new code.
//!
//! They are kept by check, file, message and anchor, without lines, which change as code moves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Checked, Finding, gist};
use crate::error::{Error, Result};
use crate::source::{self, Root};

pub const PATH: &str = ".codalog/baseline.json";
const VERSION: u32 = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    /// By check.
    accepted: BTreeMap<String, Entries>,
}

/// By file, then by message.
type Entries = BTreeMap<String, BTreeMap<String, Accepted>>;

fn entry<'a>(entries: &'a mut Entries, finding: &Finding) -> Option<&'a mut Accepted> {
    entries.get_mut(&finding.file)?.get_mut(gist(&finding.message))
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Accepted {
    /// That of each finding.
    Anchors(Vec<String>),
    /// All that version 1 says: how many there are.
    Count(usize),
}

impl Accepted {
    fn is_used_up(&self) -> bool {
        match self {
            Self::Anchors(anchors) => anchors.is_empty(),
            Self::Count(count) => *count == 0,
        }
    }

    /// Uses up the entry for one finding, if there is one.
    fn take(&mut self, anchor: &str) -> bool {
        match self {
            Self::Anchors(anchors) => {
                let position = anchors.iter().position(|known| known == anchor);
                position.map(|position| anchors.remove(position)).is_some()
            }
            Self::Count(0) => false,
            Self::Count(count) => {
                *count -= 1;
                true
            }
        }
    }
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// What a baseline has done to the findings.
#[derive(Debug, Default)]
pub struct Excused {
    pub count: usize,
    /// How many of those were accepted by a bare count, which could stand for another finding.
    pub counted: usize,
    pub stale: Vec<Stale>,
}

/// Entries that no finding needs any more.
#[derive(Debug)]
pub struct Stale {
    pub check: String,
    pub file: String,
    pub message: String,
}

impl Baseline {
    pub fn load(root: &Root) -> Result<Self> {
        let Some(text) = root.read(PATH)? else {
            return Ok(Self { version: VERSION, accepted: BTreeMap::new() });
        };
        let unusable =
            |why: serde_json::Error| Error::Argument(format!("{PATH} is not a baseline: {why}"));
        match serde_json::from_str::<Versioned>(&text).map_err(unusable)?.version {
            1..=VERSION => serde_json::from_str(&text).map_err(unusable),
            other => Err(Error::Argument(format!(
                "{PATH} is of version {other}, and this codalog reads versions 1 to {VERSION}"
            ))),
        }
    }

    /// Takes the accepted findings out of `checked`.
    pub fn excuse(mut self, checked: &mut Checked) -> Excused {
        let mut excused = Excused::default();
        for check in &mut checked.checks {
            let Some(files) = self.accepted.get_mut(&check.name) else { continue };
            // An entry that an old finding needs is not stale, and accepts no new twin of it.
            for finding in &check.old {
                if let Some(accepted) = entry(files, finding) {
                    accepted.take(&finding.anchor.to_string());
                }
            }
            check.findings.retain(|finding| {
                let Some(accepted) = entry(files, finding) else { return true };
                let is_accepted = accepted.take(&finding.anchor.to_string());
                if is_accepted {
                    excused.count += 1;
                    excused.counted += usize::from(matches!(accepted, Accepted::Count(_)));
                }
                !is_accepted
            });
        }
        excused.stale = self.left_over(checked);
        excused
    }

    fn left_over(self, checked: &Checked) -> Vec<Stale> {
        let mut stale = Vec::new();
        for (check, mut files) in self.accepted {
            files.retain(|file, _| checked.speaks_for(&check, file));
            for (file, mut messages) in files {
                messages.retain(|_, accepted| !accepted.is_used_up());
                for message in messages.into_keys() {
                    stale.push(Stale { check: check.clone(), file: file.clone(), message });
                }
            }
        }
        stale
    }

    /// Accepts just the present findings of the checks that ran, and keeps what others had.
    pub fn accept(mut self, checked: &Checked, root: &Root) -> Result<()> {
        self.version = VERSION;
        for (check, files) in &mut self.accepted {
            files.retain(|file, _| !checked.speaks_for(check, file));
        }
        self.accepted.retain(|_, files| !files.is_empty());
        for (check, finding) in checked.findings() {
            let files = self.accepted.entry(check.name.clone()).or_default();
            let messages = files.entry(finding.file.clone()).or_default();
            let entry = messages.entry(gist(&finding.message).to_owned());
            if let Accepted::Anchors(anchors) = entry.or_insert(Accepted::Anchors(Vec::new())) {
                let anchor = finding.anchor.to_string();
                anchors.insert(anchors.partition_point(|known| *known <= anchor), anchor);
            }
        }
        source::write(&root.inside(PATH)?, format!("{:#}\n", serde_json::json!(self)).as_bytes())
    }
}
