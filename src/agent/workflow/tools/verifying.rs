//! The tools that judge symbols by meaning, and that take hypotheses and their proofs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::merge;
use crate::agent::workflow::world::{Project, unexplored_callers};
use crate::agent::workflow::{Evidence, Hypothesis, Phase, Relevance, Session, Status};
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
            let judge =
                |symbol: &String| Relevance::of(&session, &project, &self.target_feature, symbol);
            let mut answer = report(
                &project,
                &self.target_feature,
                &Vec::from_iter(self.symbols_identified.iter().map(judge)),
            )?;
            answer["action_required"] =
                "This is advice: only a session in VALIDATION is moved by it.".into();
            return Ok(Reply::json(answer));
        }
        call.advance(|session| session.validate(&project, &self.symbols_identified), |session, verdicts| {
            let mut answer = report(&project, session.state.subject(), &verdicts)?;
            merge(&mut answer, json!({
                "risk_level": session.risk(),
                "missing_requirements": session.state.missing,
            }));
            merge(&mut answer, match session.state.phase {
                Phase::Ready => json!({
                    "action_required": "None: the explored files may be written.",
                    "unexplored_callers": unexplored_callers(call, session, None)?,
                }),
                _ => json!({
                    "action_required": "Explore more, then call submit_understanding without the \
                        rejected symbols.",
                    "next_call": session.remedy(&project),
                }),
            });
            Ok(answer)
        })
    }
}

fn report(project: &Project, feature: &str, verdicts: &[Relevance]) -> Result<Value> {
    let (approved, rejected): (Vec<&Relevance>, Vec<&Relevance>) =
        verdicts.iter().partition(|verdict| verdict.is_approved());
    let approval = |verdict: &&Relevance| {
        let mut entry =
            json!({ "symbol": verdict.symbol, "similarity": verdict.similarity, "status": "FACT" });
        merge(
            &mut entry,
            json!(verdict.is_grey().then(
                || json!({ "warning": "it is only loosely related, which raises the risk" })
            )),
        );
        entry
    };
    let rejection = |Relevance { symbol, similarity, definition }: &&Relevance| {
        let reason = if definition.is_some() {
            format!("it is not related to `{feature}`")
        } else {
            "the project has no such symbol".to_owned()
        };
        let next = [
            "search for other symbols with explore",
            "check this one's uses with find_references",
            "find code that proves the link",
        ];
        json!({
            "symbol": symbol,
            "similarity": similarity,
            "status": "REJECTED",
            "guidance": {
                "reason": reason,
                "next_actions": next,
                "fallback": "the semantic route",
            },
        })
    };
    let mut answer = json!({
        "target_feature": feature,
        "symbols_count": verdicts.len(),
        "approved": approved.iter().map(approval).collect::<Value>(),
        "rejected": rejected.iter().map(rejection).collect::<Value>(),
        "risk_adjustment": verdicts.iter().any(Relevance::is_grey).then_some("HIGH"),
        "validation_prompt": "Keep only the symbols that relate to the feature. A claim without \
            evidence from the code is void.",
        "response_schema": {
            "relevant_symbols": ["string"],
            "reasoning": "string",
            "code_evidence": "string",
        },
    });
    let mut ranked: Vec<(f64, &str)> = verdicts
        .iter()
        .filter_map(|verdict| Some((verdict.similarity?, &*verdict.symbol)))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranked = (1..=SUGGESTIONS).zip(ranked).map(|(rank, (similarity, symbol))| {
        json!({
            "symbol": symbol,
            "similarity": similarity,
            "rank": rank,
        })
    });
    merge(
        &mut answer,
        match project.model() {
            Ok(_) => {
                json!({
                    "embedding_suggestions": ranked.collect::<Value>(),
                    "embedding_note": "cosines of the feature with each name and its first line \
                        of documentation",
                })
            }
            Err(why) => {
                json!({
                    "embedding_status": format!("unavailable: {why}; each symbol that exists is \
                        approved"),
                })
            }
        },
    );
    let taught = project.moment.learned_like(feature, project.model().as_ref().ok())?;
    let pairs = taught.iter().map(|(pair, named, _)| {
        json!({
            "nl_term": pair.phrase,
            "symbol": named.qualified,
            "file": named.file,
            "similarity": pair.similarity,
        })
    });
    let learned = json!({
        "cached_matches": pairs.collect::<Value>(),
        "cache_note": "earlier sessions succeeded with these; prefer them",
    });
    merge(&mut answer, json!((!taught.is_empty()).then_some(learned)));
    Ok(answer)
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Confidence {
    High,
    #[default]
    Medium,
    Low,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Graded {
    text: String,
    #[serde(default)]
    confidence: Confidence,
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
            Supposed::Bare(text) => Graded { text, confidence: Confidence::default() },
            Supposed::Graded(graded) => graded,
        });
        let (graded, project): (Vec<Graded>, _) = (graded.collect(), Project::to_judge(call)?);
        let hypothesis = |Graded { text, confidence }: &Graded| Hypothesis {
            text: text.clone(),
            confidence: crate::analysis::plain(&json!(confidence)).into(),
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
        call.advance(step, |_, ()| {
            Ok(json!({
                "message": "Test each with an exact tool, then cite that call.",
                "hypotheses_to_verify": graded,
            }))
        })
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Finding {
    Confirmed,
    Rejected,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Verified {
    hypothesis: String,
    status: Finding,
    evidence: Evidence,
}

/// Confirm or reject each hypothesis, citing a call of an exact tool that you made.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    verified: Vec<Verified>,
}

impl Run for Verify {
    fn run(self, call: &Call) -> Result<Reply> {
        let verdict = |entry: &Verified| {
            (entry.hypothesis.clone(), entry.status == Finding::Confirmed, entry.evidence.clone())
        };
        let project = Project::to_judge(call)?;
        let verdicts = Vec::from_iter(self.verified.iter().map(verdict));
        let rejected: Vec<&String> = verdicts
            .iter()
            .filter(|(_, is_confirmed, _)| !is_confirmed)
            .map(|(text, ..)| text)
            .collect();
        let step = |session: &mut Session| {
            session.verify(&project, &verdicts)?;
            session.state.verification =
                Some(json!({ "verified": self.verified, "all_confirmed": rejected.is_empty() }));
            Ok(())
        };
        call.advance(step, |session, ()| {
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
            merge(
                &mut answer,
                json!((!rejected.is_empty()).then(|| json!({
                    "warning": "do not build on these",
                    "rejected": rejected,
                }))),
            );
            Ok(answer)
        })
    }
}
