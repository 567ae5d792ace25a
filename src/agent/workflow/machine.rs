//! The moves between phases. Each either changes the session or is refused and changes nothing.

use serde_json::{Map, Value, json};

use super::{
    Definition, Evidence, Frame, Hypothesis, Intent, Mapped, Phase, Risk, SLOTS, Session, State,
    Status, Understanding, World,
};
use crate::source;

pub const REJECTED_BELOW: f64 = 0.3;
pub const SURE_ABOVE: f64 = 0.6;
/// The confidence in a symbol that no model has judged. It is too low to outvote one later.
const UNMEASURED: f64 = 0.25;

/// Each reason for a semantic search, with the shortfalls that justify it. Empty stands for any.
pub const REASONS: [(&str, &[&str]); 5] = [
    ("no_definition_found", &["symbols_identified", "entry_points"]),
    ("no_reference_found", &["entry_points"]),
    ("no_similar_implementation", &["existing_patterns"]),
    ("architecture_unknown", &[""]),
    ("context_fragmented", &[""]),
];

#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    /// The call that leads on.
    pub next_call: String,
    pub details: Map<String, Value>,
}

impl Refusal {
    pub fn new(message: String, next_call: String) -> Self {
        Self { message, next_call, details: Map::new() }
    }

    pub fn with(mut self, field: &str, value: Value) -> Self {
        self.details.insert(field.to_owned(), value);
        self
    }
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
        let definition = session.definition(world, symbol, &session.state.files).ok();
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
        Self { state: State { id, intent, query, phase, ..State::default() }, calls: Vec::new() }
    }

    pub(super) fn refusal(&self, message: impl Into<String>) -> Refusal {
        Refusal::new(message.into(), self.next_call())
    }

    fn require(&self, phases: &[Phase], tool: &str) -> Result<(), Refusal> {
        match phases.contains(&self.state.phase) {
            true => Ok(()),
            false => Err(self.refusal(format!("{tool} is not for the phase {}", self.state.phase))),
        }
    }

    pub(super) fn has_searched(&self) -> bool {
        self.calls.iter().any(|logged| logged.tool == "devrag_search" && logged.status != "error")
    }

    /// A second frame can raise the risk, but not lower it.
    pub fn set_frame(&mut self, frame: Frame) -> Result<(), Refusal> {
        self.require(&[Phase::Exploration, Phase::Semantic], "set_query_frame")?;
        let fault = |(quoted, (slot, _)): (&Option<super::Quoted>, (&str, _))| {
            Some(json!({ "slot": slot, "error": quoted.as_ref()?.fault(&self.state.query)? }))
        };
        let faults: Vec<Value> = frame.0.iter().zip(SLOTS).filter_map(fault).collect();
        if !faults.is_empty() {
            let refusal = Refusal::new(
                "a slot is not quoted from the request".to_owned(),
                "set_query_frame, with each quote copied from the request".to_owned(),
            );
            return Err(refusal
                .with("error", "validation_failed".into())
                .with("validation_errors", faults.into()));
        }
        if self.state.feature().is_some() && frame.get("target_feature").is_none() {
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
            checked.symbols.into_iter().for_each(|symbol| self.claim(symbol));
            return Ok(());
        }
        let missing = self.requirements(world, &claims, &checked);
        // Where the feature is yet to be written, there is nothing to validate against.
        let is_new = world.related(self.state.subject()).is_some_and(|related| related.is_empty());
        let state = &mut self.state;
        state.phase = match missing.is_empty() {
            false => Phase::Semantic,
            true if state.feature().is_some() && !checked.symbols.is_empty() && !is_new => {
                Phase::Validation
            }
            true => Phase::Ready,
        };
        (state.understanding, state.missing, state.symbols, state.files) =
            (Some(claims), missing, checked.symbols, checked.files);
        Ok(())
    }

    fn claim(&mut self, symbol: Definition) {
        if !self.state.symbols.iter().any(|other| other.is(&symbol)) {
            self.state.symbols.push(symbol);
        }
    }

    /// Judges `symbols` against the frame's own feature. Only those that it approves count for the
    /// quota.
    pub fn validate(
        &mut self,
        world: &dyn World,
        symbols: &[String],
    ) -> Result<Vec<Relevance>, Refusal> {
        self.require(&[Phase::Validation], "validate_symbol_relevance")?;
        let feature = self.state.subject().to_owned();
        let verdicts: Vec<Relevance> =
            symbols.iter().map(|symbol| Relevance::of(self, world, &feature, symbol)).collect();
        let is_new = |new: &&Definition| !self.state.symbols.iter().any(|old| old.is(new));
        if let Some(stranger) =
            verdicts.iter().filter_map(|verdict| verdict.definition.as_ref()).find(is_new)
        {
            let why = format!(
                "{} is not in the understanding; to add it, call submit_understanding again",
                stranger.label()
            );
            return Err(self.refusal(why));
        }
        let mut approved: Vec<Definition> = Vec::new();
        for (verdict, definition) in
            verdicts.iter().filter_map(|verdict| Some((verdict, verdict.definition.clone()?)))
        {
            let (source, confidence) = (
                if verdict.is_approved() { Status::Fact } else { Status::Rejected },
                verdict.similarity.unwrap_or(UNMEASURED),
            );
            approved
                .extend(Some(definition.clone()).filter(|new| {
                    verdict.is_approved() && !approved.iter().any(|old| old.is(new))
                }));
            self.state.map(Mapped {
                definition,
                source,
                confidence,
                evidence: format!("validated against `{feature}`"),
            });
        }
        if verdicts.iter().any(Relevance::is_grey) {
            self.state.risk = Risk::High;
        }
        let mut claims = self.state.understanding.clone().unwrap_or_default();
        let mut checked = self.check(world, &claims).or_else(|_| {
            claims = Understanding::default();
            self.check(world, &claims)
        })?;
        checked.symbols = approved;
        self.state.missing = self.requirements(world, &claims, &checked);
        let passes = self.state.missing.is_empty() && verdicts.iter().all(Relevance::is_approved);
        self.state.phase = if passes { Phase::Ready } else { Phase::Exploration };
        self.state.symbols = checked.symbols;
        Ok(verdicts)
    }

    pub fn hypothesize(
        &mut self,
        world: &dyn World,
        hypotheses: Vec<Hypothesis>,
        reason: &str,
    ) -> Result<(), Refusal> {
        self.require(&[Phase::Semantic], "submit_semantic")?;
        let Some((_, shortfalls)) = REASONS.iter().find(|(known, _)| *known == reason) else {
            let refusal = self
                .refusal(format!("`{reason}` is not a reason"))
                .with("error", "invalid_devrag_reason".into());
            return Err(refusal.with("valid_reasons", json!(REASONS.map(|(reason, _)| reason))));
        };
        let lacking = self
            .lookups_lacking(world, &self.state.symbols)
            .into_iter()
            .next()
            .filter(|_| !self.state.symbols.is_empty());
        let fits = self
            .state
            .missing
            .iter()
            .any(|missing| shortfalls.iter().any(|start| missing.starts_with(start)));
        let refusal = match lacking {
            Some((tool, lookup)) => {
                Some(Refusal::new(format!("{tool} comes before any semantic search"), lookup))
            }
            None if !fits => Some(self.refusal(format!("`{reason}` does not fit what is missing"))),
            None if !self.has_searched() => {
                Some(self.refusal("hypotheses come from a semantic search, and none has run"))
            }
            None if hypotheses.is_empty()
                || hypotheses.iter().any(|new| new.text.trim().is_empty()) =>
            {
                Some(self.refusal("state at least one hypothesis"))
            }
            None => None,
        };
        refusal.map_or(Ok(()), |refusal| {
            Err(refusal.with("missing_requirements", json!(self.state.missing)))
        })?;
        let suggested: Vec<String> =
            self.calls.iter().flat_map(|logged| logged.shown.suggested.clone()).collect();
        for definition in suggested.iter().filter_map(|label| world.definitions(label).pop()) {
            if let Some(about) = hypotheses
                .iter()
                .find(|new| source::words(&new.text, &definition.name).next().is_some())
            {
                self.state.map(Mapped {
                    definition,
                    source: Status::Hypothesis,
                    confidence: UNMEASURED,
                    evidence: about.text.clone(),
                });
            }
        }
        self.state.hypotheses.retain(|old| hypotheses.iter().all(|new| new.text != old.text));
        self.state.hypotheses.extend(
            hypotheses.into_iter().map(|new| Hypothesis { status: Status::Hypothesis, ..new }),
        );
        self.state.phase = Phase::Verification;
        Ok(())
    }

    /// Each verdict is a hypothesis, whether it is confirmed, and the evidence.
    pub fn verify(
        &mut self,
        world: &dyn World,
        verdicts: &[(String, bool, Evidence)],
    ) -> Result<(), Refusal> {
        self.require(&[Phase::Verification], "submit_verification")?;
        let mut next = self.clone();
        for (text, is_confirmed, evidence) in verdicts {
            let is_it = |open: &Hypothesis| open.text.trim() == text.trim();
            if !self.state.open_hypotheses().any(is_it) {
                return Err(self.refusal(format!("`{text}` is not one of the open hypotheses")));
            }
            let ((_, files), status) = (
                self.cited(world, evidence, *is_confirmed)?,
                if *is_confirmed { Status::Fact } else { Status::Rejected },
            );
            next.state
                .hypotheses
                .iter_mut()
                .filter(|open| is_it(open))
                .for_each(|open| open.status = status);
            let about = |mapped: &&mut Mapped| {
                mapped.source == Status::Hypothesis && mapped.evidence.trim() == text.trim()
            };
            next.state.mapped.iter_mut().filter(about).for_each(|mapped| mapped.source = status);
            if *is_confirmed {
                next.state.files.extend(files);
                if let Ok(definition) = next.definition(world, &evidence.target, &next.state.files)
                {
                    let confidence =
                        world.similarity(self.state.subject(), &definition).unwrap_or(UNMEASURED);
                    next.state.map(Mapped {
                        definition,
                        source: Status::Fact,
                        confidence,
                        evidence: text.clone(),
                    });
                }
            }
        }
        if next.state.open_hypotheses().next().is_some() {
            return Err(self.refusal("every hypothesis must be confirmed or rejected"));
        }
        let facts = next
            .state
            .mapped
            .iter()
            .filter(|mapped| mapped.source == Status::Fact)
            .map(|mapped| mapped.definition.clone());
        Vec::from_iter(facts).into_iter().for_each(|symbol| next.claim(symbol));
        let has_fact = |old: &Hypothesis| {
            next.state
                .hypotheses
                .iter()
                .any(|new| new.text == old.text && new.status == Status::Fact)
        };
        next.state.phase =
            if self.state.open_hypotheses().any(has_fact) { Phase::Ready } else { Phase::Semantic };
        if next.state.phase == Phase::Ready {
            // A confirmed hypothesis makes up for entry points and patterns, but not for symbols or
            // files.
            let mut short = next.shortfall(
                world,
                [next.state.symbols.len(), usize::MAX, next.state.files.len(), usize::MAX],
            );
            short.extend(next.irrelevance(world, &next.state.symbols, &next.state.files));
            if !short.is_empty() || !next.lookups_lacking(world, &next.state.symbols).is_empty() {
                let why = "too little has been explored; after this call, add to it with \
                    submit_understanding, and verify again";
                return Err(Refusal::new(why.to_owned(), next.remedy(world))
                    .with("missing_requirements", json!(short)));
            }
        }
        *self = next;
        Ok(())
    }
}
