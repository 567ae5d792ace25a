//! The moves between phases. Each either changes the session or is refused and changes nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::evidence::definition;
use super::{
    CallStatus, Definition, Evidence, Frame, Hypothesis, Intent, Mapped, Phase, Refusal, Risk,
    Session, Slot, State, Status, Understanding, World,
};
use crate::source;

pub const REJECTED_BELOW: f64 = 0.3;
const SURE_ABOVE: f64 = 0.6;

/// Each reason for a semantic search, with the requirements whose lack justifies it. Empty stands
/// for any.
pub const REASONS: [(&str, &[&str]); 5] = [
    ("no_definition_found", &["symbols_identified", "entry_points"]),
    ("no_reference_found", &["entry_points"]),
    ("no_similar_implementation", &["existing_patterns"]),
    ("architecture_unknown", &[""]),
    ("context_fragmented", &[""]),
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Confirmed,
    Rejected,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Verified {
    pub hypothesis: String,
    pub status: Finding,
    pub evidence: Evidence,
}

/// How close one symbol is to the feature.
#[derive(Debug)]
pub struct Relevance {
    pub symbol: String,
    pub definition: Option<Definition>,
    pub similarity: Option<f64>,
}

impl Relevance {
    pub fn of(session: &Session, world: &dyn World, feature: &str, symbol: &str) -> Self {
        let definition = definition(world, symbol, &session.state.files).ok();
        let similarity =
            definition.as_ref().and_then(|definition| world.similarity(feature, definition));
        Self { symbol: symbol.to_owned(), definition, similarity }
    }

    pub fn is_approved(&self) -> bool {
        self.definition.is_some() && self.similarity.is_none_or(|value| value >= REJECTED_BELOW)
    }

    pub fn is_grey(&self) -> bool {
        self.is_approved() && self.similarity.is_some_and(|value| value <= SURE_ABOVE)
    }
}

impl Session {
    pub fn start(id: String, intent: Intent, query: String) -> Self {
        let phase = if intent == Intent::Question { Phase::Ready } else { Phase::Exploration };
        Self { state: State { id, intent, query, phase, ..State::default() }, ..Self::default() }
    }

    fn require(&self, phases: &[Phase], tool: &str) -> Result<(), Refusal> {
        let phase = self.state.phase;
        if !phases.contains(&phase) {
            return Err(self.refusal(format!("{tool} is not for the phase {phase}")));
        }
        Ok(())
    }

    pub(super) fn has_searched(&self) -> bool {
        self.calls.iter().any(|it| it.tool == "devrag_search" && it.status != CallStatus::Error)
    }

    /// A second frame can raise the risk, but not lower it.
    pub fn set_frame(&mut self, frame: Frame) -> Result<(), Refusal> {
        self.require(&[Phase::Exploration, Phase::Semantic], "set_query_frame")?;
        let mut faults = Vec::new();
        for slot in Slot::ALL {
            if let Some(fault) = frame.quoted(slot).and_then(|it| it.fault(&self.state.query)) {
                faults.push(json!({ "slot": slot, "error": fault }));
            }
        }
        if !faults.is_empty() {
            let refusal = Refusal::new(
                "a slot is not quoted from the request".to_owned(),
                "set_query_frame, with each quote copied from the request".to_owned(),
            );
            return Err(refusal
                .with("error", "validation_failed".into())
                .with("validation_errors", faults.into()));
        }
        if self.state.feature().is_some() && !frame.has(Slot::TargetFeature) {
            return Err(
                self.refusal("the frame has a `target_feature`, which cannot be taken away")
            );
        }
        self.state.risk = self.state.risk.max(frame.risk(self.state.intent));
        self.state.frame = Some(frame);
        Ok(())
    }

    /// In VERIFICATION and READY it only takes in more symbols and files.
    pub fn understand(&mut self, world: &dyn World, claims: Understanding) -> Result<(), Refusal> {
        let checked = self.check(world, &claims)?;
        if matches!(self.state.phase, Phase::Verification | Phase::Ready) {
            self.state.files.extend(checked.files);
            for symbol in checked.symbols {
                self.state.claim(symbol);
            }
            return Ok(());
        }
        let missing = self.unmet_requirements(world, &checked);
        // Where the feature is yet to be written, there is nothing to validate against.
        let is_new = world.related(self.state.subject()).is_some_and(|related| related.is_empty());
        let state = &mut self.state;
        state.phase = if !missing.is_empty() {
            Phase::Semantic
        } else if state.feature().is_some() && !checked.symbols.is_empty() && !is_new {
            Phase::Validation
        } else {
            Phase::Ready
        };
        state.understanding = Some(claims);
        state.missing = missing;
        state.symbols = checked.symbols;
        state.files = checked.files;
        Ok(())
    }

    /// Judges `symbols` against the frame's own feature. Only those that it approves count for the
    /// quota.
    pub fn validate(
        &mut self,
        world: &dyn World,
        symbols: &[String],
    ) -> Result<Vec<Relevance>, Refusal> {
        self.require(&[Phase::Validation], "validate_symbol_relevance")?;
        let feature = self.state.subject();
        let verdicts: Vec<Relevance> =
            symbols.iter().map(|symbol| Relevance::of(self, world, feature, symbol)).collect();
        let mut definitions = verdicts.iter().filter_map(|verdict| verdict.definition.as_ref());
        if let Some(stranger) = definitions.find(|symbol| !self.state.has_symbol(symbol)) {
            return Err(self.refusal(format!(
                "{} is not in the understanding; to add it, call submit_understanding again",
                stranger.label()
            )));
        }
        self.keep_approved(&verdicts);

        // If a claim no longer holds, the project has changed, and none of them counts.
        let claims = self.state.understanding.clone().unwrap_or_default();
        let mut checked = self.check(world, &claims).unwrap_or_default();
        checked.symbols = self.state.symbols.clone();
        self.state.missing = self.unmet_requirements(world, &checked);
        let passes = self.state.missing.is_empty() && verdicts.iter().all(Relevance::is_approved);
        self.state.phase = if passes { Phase::Ready } else { Phase::Exploration };
        Ok(verdicts)
    }

    fn keep_approved(&mut self, verdicts: &[Relevance]) {
        let state = &mut self.state;
        state.symbols.clear();
        for verdict in verdicts {
            let Some(definition) = verdict.definition.clone() else { continue };
            if verdict.is_approved() {
                state.claim(definition.clone());
            }
            if verdict.is_grey() {
                state.risk = Risk::High;
            }
            state.map(Mapped {
                definition,
                source: if verdict.is_approved() { Status::Fact } else { Status::Rejected },
                confidence: verdict.similarity,
                evidence: format!("validated against `{}`", state.subject()),
            });
        }
    }

    pub fn hypothesize(
        &mut self,
        world: &dyn World,
        hypotheses: Vec<Hypothesis>,
        reason: &str,
    ) -> Result<(), Refusal> {
        self.require(&[Phase::Semantic], "submit_semantic")?;
        let Some((_, justifying)) = REASONS.iter().find(|(known, _)| *known == reason) else {
            return Err(self
                .refusal(format!("`{reason}` is not a reason"))
                .with("error", "invalid_devrag_reason".into())
                .with("valid_reasons", json!(REASONS.map(|(reason, _)| reason))));
        };
        let lacks = |start: &&str| self.state.missing.iter().any(|it| it.starts_with(start));
        let refusal = if let Some(lookup) = self.next_lookup(world) {
            Refusal::new(format!("{} comes before any semantic search", lookup.tool), lookup.call)
        } else if !justifying.iter().any(lacks) {
            self.refusal(format!("`{reason}` does not fit what is missing"))
        } else if !self.has_searched() {
            self.refusal("hypotheses come from a semantic search, and none has run")
        } else if hypotheses.is_empty() || hypotheses.iter().any(|it| it.text.trim().is_empty()) {
            self.refusal("state at least one hypothesis")
        } else {
            self.open(world, hypotheses);
            return Ok(());
        };
        Err(refusal.with("missing_requirements", json!(self.state.missing)))
    }

    /// Each symbol that a semantic search suggested and a hypothesis names stands or falls with it.
    fn open(&mut self, world: &dyn World, hypotheses: Vec<Hypothesis>) {
        let suggested = self.calls.iter().flat_map(|logged| &logged.shown.suggested);
        for definition in suggested.filter_map(|label| world.definitions(label).pop()) {
            let names_it =
                |it: &&Hypothesis| source::words(&it.text, &definition.name).next().is_some();
            if let Some(hypothesis) = hypotheses.iter().find(names_it) {
                let evidence = hypothesis.text.clone();
                self.state.map(Mapped {
                    definition,
                    source: Status::Hypothesis,
                    confidence: None,
                    evidence,
                });
            }
        }
        self.state.hypotheses.retain(|old| hypotheses.iter().all(|new| new.text != old.text));
        for new in hypotheses {
            self.state.hypotheses.push(Hypothesis { status: Status::Hypothesis, ..new });
        }
        self.state.phase = Phase::Verification;
    }

    pub fn verify(&mut self, world: &dyn World, verdicts: &[Verified]) -> Result<(), Refusal> {
        self.require(&[Phase::Verification], "submit_verification")?;
        let mut next = self.clone();
        for verdict in verdicts {
            let text = &verdict.hypothesis;
            if !self.state.open_hypotheses().any(|open| open.text.trim() == text.trim()) {
                return Err(self.refusal(format!("`{text}` is not one of the open hypotheses")));
            }
            next.settle(world, verdict)?;
        }
        if next.state.open_hypotheses().next().is_some() {
            return Err(self.refusal("every hypothesis must be confirmed or rejected"));
        }
        for mapped in next.state.mapped.clone() {
            if mapped.source == Status::Fact {
                next.state.claim(mapped.definition);
            }
        }
        let is_confirmed = |open: &Hypothesis| {
            next.state.hypotheses.iter().any(|it| it.text == open.text && it.status == Status::Fact)
        };
        if self.state.open_hypotheses().any(is_confirmed) {
            next.require_enough_explored(world)?;
            next.state.phase = Phase::Ready;
        } else {
            next.state.phase = Phase::Semantic;
        }
        *self = next;
        Ok(())
    }

    /// Confirms or rejects one hypothesis, with the symbols that rest on it.
    fn settle(&mut self, world: &dyn World, verdict: &Verified) -> Result<(), Refusal> {
        let is_confirmed = verdict.status == Finding::Confirmed;
        let files = self.cited_files(world, &verdict.evidence, is_confirmed)?;
        let status = if is_confirmed { Status::Fact } else { Status::Rejected };
        let text = verdict.hypothesis.trim();
        let state = &mut self.state;
        for hypothesis in state.hypotheses.iter_mut().filter(|it| it.text.trim() == text) {
            hypothesis.status = status;
        }
        for mapped in &mut state.mapped {
            if mapped.source == Status::Hypothesis && mapped.evidence.trim() == text {
                mapped.source = status;
            }
        }
        if !is_confirmed {
            return Ok(());
        }
        state.files.extend(files);
        if let Ok(definition) = definition(world, &verdict.evidence.target, &state.files) {
            let confidence = world.similarity(state.subject(), &definition);
            let evidence = verdict.hypothesis.clone();
            state.map(Mapped { definition, source: Status::Fact, confidence, evidence });
        }
        Ok(())
    }

    fn require_enough_explored(&self, world: &dyn World) -> Result<(), Refusal> {
        let missing = self.unmet_after_verification(world);
        if missing.is_empty() && self.lookups_lacking(world, &self.state.symbols).is_empty() {
            return Ok(());
        }
        let why = "too little has been explored; after this call, add to it with \
            submit_understanding, and verify again";
        let refusal = Refusal::new(why.to_owned(), self.remedy(world));
        Err(refusal.with("missing_requirements", json!(missing)))
    }
}
