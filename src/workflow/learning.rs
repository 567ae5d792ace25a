//! The outcomes of sessions, and the pairs of a phrase and a symbol that they teach.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::journal::{self, Appender};
use super::{Intent, Phase, Session, Status};
use crate::error::Result;
use crate::search::words;
use crate::source::Root;

pub const OUTCOMES: &str = "outcomes.jsonl";
const INHERITED: &str = ".code-intel/learned_pairs.json";
const LIFE_SECONDS: i64 = 30 * 24 * 3600;
/// A failure multiplies a pair's similarity by the first number, and below the second it is forgotten.
const WEAKENING: (f64, f64) = (0.5, 0.1);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub record_id: String,
    pub session_id: String,
    pub timestamp: String,
    /// `success`, `failure` or `partial`.
    pub outcome: String,
    pub phase_at_outcome: Phase,
    pub intent: Intent,
    pub devrag_used: bool,
    pub confidence_was: String,
    pub trigger_message: String,
    pub analysis: Value,
    /// What a success teaches, or a failure weakens.
    pub pairs: Vec<Pair>,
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

#[derive(Deserialize)]
struct Inherited {
    pairs: Vec<Value>,
}

impl Outcome {
    /// Only a session that has reached READY has checked its symbols.
    pub fn of(
        Session { state, .. }: &Session,
        outcome: &str,
        analysis: Value,
        trigger_message: String,
    ) -> Self {
        let (now, phrase) = (Timestamp::now(), state.subject());
        let timestamp = now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let facts = state.mapped.iter().filter(|mapped| mapped.source == Status::Fact);
        let facts = facts.filter(|_| state.phase == Phase::Ready || outcome == "failure");
        let pair = |mapped: &super::Mapped| Pair {
            phrase: phrase.to_owned(),
            symbol: mapped.definition.label(),
            similarity: mapped.confidence,
            learned_at: timestamp.clone(),
        };
        let confidence = state
            .understanding
            .as_ref()
            .map_or("", |_| if state.missing.is_empty() { "high" } else { "low" });
        Self {
            record_id: format!("outcome_{}_{}", state.id, now.as_millisecond()),
            session_id: state.id.clone(),
            outcome: outcome.to_owned(),
            phase_at_outcome: state.phase,
            intent: state.intent,
            devrag_used: state.semantic.is_some(),
            confidence_was: confidence.to_owned(),
            pairs: facts.map(pair).collect(),
            timestamp,
            trigger_message,
            analysis,
        }
    }

    pub fn record(&self, root: &Root) -> Result<()> {
        Appender::open(root, OUTCOMES)?.append(self)
    }
}

pub fn outcomes(root: &Root) -> Result<Vec<Outcome>> {
    Ok(journal::read(root, OUTCOMES)?.into_iter().map(|(_, outcome)| outcome).collect())
}

/// The pairs that have not expired. `is_same` says whether two names mean one symbol.
pub fn pairs(root: &Root, is_same: impl Fn(&str, &str) -> bool) -> Result<Vec<Pair>> {
    let inherited = root
        .read(INHERITED)
        .ok()
        .flatten()
        .and_then(|text| serde_json::from_str::<Inherited>(&text).ok());
    let inherited = inherited.into_iter().flat_map(|file| file.pairs);
    let mut pairs: Vec<Pair> = inherited
        .filter_map(|pair| serde_json::from_value(pair).ok())
        .filter(Pair::is_live)
        .collect();
    // To say the same of a session twice says no more.
    let mut heard = std::collections::BTreeSet::new();
    for outcome in outcomes(root)?
        .into_iter()
        .filter(|it| heard.insert((it.session_id.clone(), it.outcome.clone())))
    {
        for new in outcome.pairs.into_iter().filter(Pair::is_live) {
            let is_it = |old: &Pair| {
                words::terms(&old.phrase) == words::terms(&new.phrase)
                    && is_same(&old.symbol, &new.symbol)
            };
            match &*outcome.outcome {
                "success" => {
                    pairs.retain(|old| !is_it(old));
                    pairs.push(new);
                }
                "failure" => pairs
                    .iter_mut()
                    .filter(|old| is_it(old))
                    .for_each(|old| old.similarity *= WEAKENING.0),
                _ => {}
            }
        }
    }
    pairs.retain(|pair| pair.similarity >= WEAKENING.1);
    Ok(pairs)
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
