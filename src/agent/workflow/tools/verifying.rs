//! The tools that judge symbols by meaning, and that take hypotheses and their proofs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{advance, merge};
use crate::agent::workflow::machine::{Finding, Relevance, Verified};
use crate::agent::workflow::world::{Project, unexplored_callers};
use crate::agent::workflow::{Grade, Hypothesis, Phase, Session, Status};
use crate::agent::{Call, Reply, Run};
use crate::error::Result;

const SUGGESTIONS: usize = 5;

/// Judge how close symbols are to the feature: above 0.6 they are approved, from 0.3 they are approved
/// but raise the risk, and below that they are rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Validate {
    target_feature: String,
    #[serde(alias = "symbols")]
    symbols_identified: Vec<String>,
}

impl Run for Validate {
    fn run(self, call: &Call) -> Result<Reply> {
        let project = Project::to_judge(call)?;
        let session = call.current_session()?.unwrap_or_default();
        if session.state.phase != Phase::Validation {
            return self.advice(&session, &project);
        }
        let step = |session: &mut Session| session.validate(&project, &self.symbols_identified);
        advance(call, step, |session, verdicts| {
            let mut answer = report(&project, session.state.subject(), &verdicts)?;
            answer["risk_level"] = json!(session.risk());
            answer["missing_requirements"] = json!(session.state.missing);
            if session.state.phase == Phase::Ready {
                answer["action_required"] = "None: the explored files may be written.".into();
                answer["unexplored_callers"] = unexplored_callers(call, session, None)?.into();
            } else {
                answer["action_required"] =
                    "Explore more, then call submit_understanding without the rejected symbols."
                        .into();
                answer["next_call"] = session.remedy(&project).into();
            }
            Ok(answer)
        })
    }
}

impl Validate {
    fn advice(&self, session: &Session, project: &Project) -> Result<Reply> {
        let feature = &self.target_feature;
        let symbols = self.symbols_identified.iter();
        let verdicts: Vec<_> =
            symbols.map(|it| Relevance::of(session, project, feature, it)).collect();
        let mut answer = report(project, feature, &verdicts)?;
        answer["action_required"] =
            "This is advice: only a session in VALIDATION is moved by it.".into();
        Ok(Reply::json(answer))
    }
}

fn report(project: &Project, feature: &str, verdicts: &[Relevance]) -> Result<Value> {
    let approved = verdicts.iter().filter(|verdict| verdict.is_approved());
    let rejected = verdicts.iter().filter(|verdict| !verdict.is_approved());
    let mut answer = json!({
        "target_feature": feature,
        "symbols_count": verdicts.len(),
        "approved": approved.map(approval).collect::<Value>(),
        "rejected": rejected.map(|verdict| rejection(verdict, feature)).collect::<Value>(),
        "risk_adjustment": verdicts.iter().any(Relevance::is_grey).then_some("HIGH"),
        "validation_prompt": "Keep only the symbols that relate to the feature. A claim without \
            evidence from the code is void.",
        "response_schema": {
            "relevant_symbols": ["string"],
            "reasoning": "string",
            "code_evidence": "string",
        },
    });
    merge(&mut answer, suggestions(project, verdicts));
    let learned = learned_pairs(project, feature)?;
    if !learned.is_empty() {
        answer["cached_matches"] = learned.into();
        answer["cache_note"] = "earlier sessions succeeded with these; prefer them".into();
    }
    Ok(answer)
}

fn approval(verdict: &Relevance) -> Value {
    let mut entry = json!({ "symbol": verdict.symbol, "similarity": verdict.similarity, "status": Status::Fact });
    if verdict.is_grey() {
        entry["warning"] = "it is only loosely related, which raises the risk".into();
    }
    entry
}

fn rejection(verdict: &Relevance, feature: &str) -> Value {
    let reason = match verdict.definition {
        Some(_) => format!("it is not related to `{feature}`"),
        None => "the project has no such symbol".to_owned(),
    };
    json!({
        "symbol": verdict.symbol,
        "similarity": verdict.similarity,
        "status": Status::Rejected,
        "guidance": {
            "reason": reason,
            "next_actions": [
                "search for other symbols with find_definitions",
                "check this one's uses with find_references",
                "find code that proves the link",
            ],
            "fallback": "the semantic route",
        },
    })
}

/// The closest symbols, or why the model could not rank them.
fn suggestions(project: &Project, verdicts: &[Relevance]) -> Value {
    if let Err(why) = project.model() {
        let status = format!("unavailable: {why}; each symbol that exists is approved");
        return json!({ "embedding_status": status });
    }
    let mut judged: Vec<(f64, &str)> =
        verdicts.iter().filter_map(|it| Some((it.similarity?, &*it.symbol))).collect();
    judged.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let ranked = (1..=SUGGESTIONS).zip(judged).map(|(rank, (similarity, symbol))| {
        json!({ "symbol": symbol, "similarity": similarity, "rank": rank })
    });
    json!({
        "embedding_suggestions": ranked.collect::<Value>(),
        "embedding_note": "cosines of the feature with each name and its first line of documentation",
    })
}

fn learned_pairs(project: &Project, feature: &str) -> Result<Vec<Value>> {
    let taught = project.analysis.learned_like(feature, project.model().as_ref().ok())?;
    let pairs = taught.iter().map(|(pair, named, _)| {
        json!({
            "nl_term": pair.phrase,
            "symbol": named.qualified,
            "file": named.file,
            "similarity": pair.similarity,
        })
    });
    Ok(pairs.collect())
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Graded {
    text: String,
    #[serde(default)]
    confidence: Grade,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a hypothesis is a string, or has `text` and a `confidence` of high, medium or low"
)]
enum Supposed {
    Bare(String),
    Graded(Graded),
}

/// After devrag_search, state the hypotheses that it suggests.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suppose {
    #[schemars(with = "Vec<Graded>")]
    hypotheses: Vec<Supposed>,
    /// no_definition_found, no_reference_found, no_similar_implementation, architecture_unknown or
    /// context_fragmented
    devrag_reason: String,
    #[serde(default)]
    search_queries: Vec<String>,
}

impl Run for Suppose {
    fn run(self, call: &Call) -> Result<Reply> {
        let graded = self.hypotheses.into_iter().map(|supposed| match supposed {
            Supposed::Bare(text) => Graded { text, confidence: Grade::default() },
            Supposed::Graded(graded) => graded,
        });
        let graded: Vec<Graded> = graded.collect();
        let project = Project::to_judge(call)?;
        let hypothesis = |Graded { text, confidence }: &Graded| Hypothesis {
            text: text.clone(),
            confidence: *confidence,
            status: Status::Hypothesis,
        };
        let step = |session: &mut Session| {
            session.hypothesize(
                &project,
                graded.iter().map(hypothesis).collect(),
                &self.devrag_reason,
            )?;
            session.state.semantic = Some(json!({
                "hypotheses": graded,
                "devrag_reason": self.devrag_reason,
                "search_queries": self.search_queries,
            }));
            Ok(())
        };
        advance(call, step, |_, ()| {
            Ok(json!({
                "message": "Test each with an exact tool, then cite that call.",
                "hypotheses_to_verify": graded,
            }))
        })
    }
}

/// Confirm or reject each hypothesis, citing a call of an exact tool that you made.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    verified: Vec<Verified>,
}

impl Run for Verify {
    fn run(self, call: &Call) -> Result<Reply> {
        let project = Project::to_judge(call)?;
        let rejected = self.verified.iter().filter(|entry| entry.status == Finding::Rejected);
        let rejected: Vec<&str> = rejected.map(|entry| entry.hypothesis.as_str()).collect();
        let step = |session: &mut Session| {
            session.verify(&project, &self.verified)?;
            session.state.verification =
                Some(json!({ "verified": self.verified, "all_confirmed": rejected.is_empty() }));
            Ok(())
        };
        advance(call, step, |session, ()| {
            let mut answer = match session.state.phase {
                Phase::Ready => json!({
                    "message": "The explored files may be written.",
                    "unexplored_callers": unexplored_callers(call, session, None)?,
                }),
                _ => json!({
                    "message": "Every hypothesis was rejected, so nothing is understood yet. \
                        Search again, or explore more.",
                }),
            };
            if !rejected.is_empty() {
                answer["warning"] = "do not build on these".into();
                answer["rejected"] = json!(rejected);
            }
            Ok(answer)
        })
    }
}
