//! The outcomes of sessions, and the pairs of a phrase and a symbol that they teach.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Appender, Confidence, Intent, Phase};
use crate::error::Result;
use crate::search::words;
use crate::source::Root;

pub const OUTCOMES: &str = "outcomes.jsonl";
const CODE_INTEL_PAIRS: &str = ".code-intel/learned_pairs.json";
const LIFE_SECONDS: i64 = 30 * 24 * 3600;
/// What a failure multiplies a pair's similarity by.
const WEAKENING: f64 = 0.5;
const FORGOTTEN_BELOW: f64 = 0.1;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Success,
    Failure,
    Partial,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub record_id: String,
    pub session_id: String,
    pub timestamp: String,
    pub outcome: Verdict,
    pub phase_at_outcome: Phase,
    pub intent: Intent,
    pub devrag_used: bool,
    pub confidence_was: Confidence,
    pub trigger_message: String,
    /// The agent's account, as it was sent.
    pub analysis: Value,
    /// What a success teaches, or a failure weakens.
    pub pairs: Vec<Pair>,
}

impl Outcome {
    pub fn record(&self, root: &Root) -> Result<()> {
        Appender::open(root, OUTCOMES)?.append(self)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pair {
    #[serde(alias = "nl_term")]
    pub phrase: String,
    /// As symbols are named.
    pub symbol: String,
    pub similarity: f64,
    pub learned_at: String,
}

impl Pair {
    /// A time without a zone, as code-intel writes it, is taken for UTC.
    fn is_live(&self) -> bool {
        let learned = self
            .learned_at
            .parse::<Timestamp>()
            .or_else(|_| format!("{}Z", self.learned_at).parse());
        learned
            .is_ok_and(|learned| Timestamp::now().as_second() - learned.as_second() < LIFE_SECONDS)
    }
}

pub fn outcomes(root: &Root) -> Result<Vec<Outcome>> {
    Ok(super::read(root, OUTCOMES)?.into_iter().map(|line| line.record).collect())
}

/// The pairs that have not expired. `is_same` says whether two names mean one symbol.
pub fn pairs(root: &Root, is_same: impl Fn(&str, &str) -> bool) -> Result<Vec<Pair>> {
    let mut pairs = code_intel_pairs(root).unwrap_or_default();
    let mut heard = BTreeSet::new();
    for Outcome { session_id, outcome, pairs: taught, .. } in outcomes(root)? {
        // To say the same of a session twice says no more.
        if !heard.insert((session_id, outcome)) {
            continue;
        }
        for new in taught.into_iter().filter(Pair::is_live) {
            let matches = |old: &Pair| {
                words::terms(&old.phrase) == words::terms(&new.phrase)
                    && is_same(&old.symbol, &new.symbol)
            };
            match outcome {
                Verdict::Success => {
                    pairs.retain(|old| !matches(old));
                    pairs.push(new);
                }
                Verdict::Failure => {
                    for old in pairs.iter_mut().filter(|old| matches(old)) {
                        old.similarity *= WEAKENING;
                    }
                }
                Verdict::Partial => {}
            }
        }
    }
    pairs.retain(|pair| pair.similarity >= FORGOTTEN_BELOW);
    Ok(pairs)
}

/// A corrupt file reads as empty, and a corrupt pair is passed over.
fn code_intel_pairs(root: &Root) -> Option<Vec<Pair>> {
    let file: Value = serde_json::from_str(&root.read(CODE_INTEL_PAIRS).ok()??).ok()?;
    let pairs = file["pairs"].as_array()?.iter().filter_map(|pair| Pair::deserialize(pair).ok());
    Some(pairs.filter(Pair::is_live).collect())
}
