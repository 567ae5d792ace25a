//! What a session holds. The journal stores these types, so their fields are only ever added to.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Definition, Frame, Risk, Slot, Understanding};
use crate::agent::Offer;
use crate::journal::{Confidence, Intent, Phase};
use crate::search::words;

/// The tools that phases hold back, with the phases before READY that allow each. Others always run.
const GATED: [(&str, &[Phase]); 14] = {
    use Phase::{Exploration, Semantic, Validation, Verification};
    [
        ("search_text", &[Exploration, Validation, Semantic, Verification]),
        ("search_files", &[Exploration, Validation]),
        ("find_definitions", &[Exploration, Validation, Semantic, Verification]),
        ("find_references", &[Exploration, Validation, Semantic, Verification]),
        ("get_symbols", &[Exploration, Validation]),
        ("analyze_structure", &[Exploration, Validation, Verification]),
        ("get_function_at_line", &[Exploration, Validation]),
        ("repo_pack", &[Exploration, Validation]),
        ("query", &[Exploration, Validation, Verification]),
        ("devrag_search", &[Semantic]),
        ("submit_understanding", &[Exploration, Validation, Semantic, Verification]),
        ("validate_symbol_relevance", &[Validation]),
        ("submit_semantic", &[Semantic]),
        ("submit_verification", &[Verification]),
    ]
};

impl Phase {
    pub fn allowed_tools(self) -> Vec<&'static str> {
        if self == Self::Ready {
            return vec!["*"];
        }
        GATED.iter().filter(|(_, phases)| phases.contains(&self)).map(|(tool, _)| *tool).collect()
    }

    pub fn blocks(self, tool: &str) -> bool {
        self != Self::Ready
            && GATED.iter().any(|(gated, phases)| *gated == tool && !phases.contains(&self))
    }
}

/// What one answer held.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    pub hits: usize,
    pub files: BTreeSet<String>,
    /// The names whose definitions it gave.
    pub defined: BTreeSet<String>,
    /// The names whose uses it gave.
    pub used: BTreeSet<String>,
    /// The symbols that it gave by meaning alone, as `path:qualified`.
    pub suggested: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    pub tool: String,
    pub params: Map<String, Value>,
    pub phase: Phase,
    pub status: CallStatus,
    pub shown: Shown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Found,
    NoMatch,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Fact,
    Hypothesis,
    Rejected,
}

/// A symbol that has been found for the request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mapped {
    pub definition: Definition,
    pub source: Status,
    /// Its similarity to the subject. None if no model has judged it.
    pub confidence: Option<f64>,
    pub evidence: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hypothesis {
    pub text: String,
    pub confidence: Grade,
    pub status: Status,
}

/// How sure an agent says that it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    High,
    #[default]
    Medium,
    Low,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub id: String,
    pub intent: Intent,
    pub query: String,
    pub phase: Phase,
    pub risk: Risk,
    pub frame: Option<Frame>,
    pub understanding: Option<Understanding>,
    /// What the latest understanding lacked. Its confidence is high if that is nothing.
    pub missing: Vec<String>,
    /// The symbols and files that have been claimed and checked.
    pub symbols: Vec<Definition>,
    pub files: BTreeSet<String>,
    /// The files that it has been allowed to create.
    pub created: BTreeSet<String>,
    pub mapped: Vec<Mapped>,
    pub hypotheses: Vec<Hypothesis>,
    /// The accepted submissions, as they were sent.
    pub semantic: Option<Value>,
    pub verification: Option<Value>,
    pub is_ended: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Session {
    pub state: State,
    pub calls: Vec<Logged>,
    /// The tools that it may suggest. It is not stored.
    pub offer: Offer,
}

impl State {
    pub fn feature(&self) -> Option<&str> {
        self.frame.as_ref()?.value(Slot::TargetFeature)
    }

    /// What symbols are judged against. It is the user's own words, so that the agent cannot choose it.
    pub fn subject(&self) -> &str {
        match self.frame.as_ref().and_then(|frame| frame.quoted(Slot::TargetFeature)) {
            Some(feature) if words::terms(&feature.value).is_subset(&words::terms(&self.query)) => {
                &feature.value
            }
            Some(feature) => &feature.quote,
            None => &self.query,
        }
    }

    pub fn confidence(&self) -> Confidence {
        if self.missing.is_empty() { Confidence::High } else { Confidence::Low }
    }

    pub fn open_hypotheses(&self) -> impl Iterator<Item = &Hypothesis> {
        self.hypotheses.iter().filter(|hypothesis| hypothesis.status == Status::Hypothesis)
    }

    pub(super) fn has_symbol(&self, symbol: &Definition) -> bool {
        self.symbols.iter().any(|other| other.is(symbol))
    }

    pub(super) fn claim(&mut self, symbol: Definition) {
        if !self.has_symbol(&symbol) {
            self.symbols.push(symbol);
        }
    }

    /// A repeated symbol gives way only to a fact, or to more confidence.
    pub(super) fn map(&mut self, new: Mapped) {
        match self.mapped.iter_mut().find(|old| old.definition.is(&new.definition)) {
            Some(old)
                if new.source == Status::Fact
                    || (old.source != Status::Fact && new.confidence > old.confidence) =>
            {
                *old = new
            }
            Some(_) => {}
            None => self.mapped.push(new),
        }
    }
}
