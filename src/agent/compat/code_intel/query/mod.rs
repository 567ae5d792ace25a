//! The tool that plans other searches for a question, runs them, and merges what they find.

mod step;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::here;
use crate::agent::workflow::{Intent, Phase, Risk, Slot};
use crate::agent::{Call, Reply, Run};
use crate::analysis::{Analysis, Scope};
use crate::error::Result;
use crate::query::naming;
use crate::search::Need;
use crate::source::Place;
use step::{HITS_PER_STEP, Hit, Start, Tool};

/// Fewer hits than this are scattered if they lie in more files than that.
const FEW_HITS: usize = 10;
const MANY_FILES: usize = 5;

/// Plan and run the exact searches for a question, and merge their hits. Without `symbol`, they start
/// from the symbol that fits the question best.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    question: String,
    intent: Option<Intent>,
    #[serde(default = "here")]
    path: String,
    symbol: Option<String>,
    file_path: Option<String>,
    /// Default true
    show_plan: Option<bool>,
}

/// A definition or a passage that fits the question.
struct Lead {
    file: String,
    qualified: String,
}

#[derive(Serialize)]
struct Step {
    tool: Tool,
    purpose: String,
    /// Counts down to 1.
    priority: usize,
    params: Option<Value>,
}

/// Why the exact searches are not enough.
#[derive(Serialize)]
enum Shortfall {
    #[serde(rename = "no_results")]
    Empty,
    #[serde(rename = "too_few_results")]
    TooFew,
    #[serde(rename = "scattered_results")]
    Scattered,
}

impl Shortfall {
    fn of(hits: &[Hit], project_files: usize) -> Option<Self> {
        let enough = match project_files {
            0..=10 => 1,
            11..=50 => 2,
            51..=200 => 3,
            _ => 5,
        };
        let files: BTreeSet<&str> = hits.iter().map(|hit| &*hit.file_path).collect();
        if hits.is_empty() {
            Some(Self::Empty)
        } else if hits.len() < enough {
            Some(Self::TooFew)
        } else if hits.len() < FEW_HITS && files.len() > MANY_FILES {
            Some(Self::Scattered)
        } else {
            None
        }
    }
}

/// For each place that has been asked about, the revision of the index at the latest question.
#[derive(Default)]
pub struct Visits(Mutex<FxHashMap<PathBuf, String>>);

#[derive(Serialize)]
struct CacheStatus {
    /// This server has answered for the place before.
    cached: bool,
    /// The project has changed since.
    stale: bool,
    snapshot: String,
}

impl Visits {
    fn note(&self, place: &Place, revision: String) -> CacheStatus {
        let mut visits = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = visits.insert(place.path.clone(), revision.clone());
        let cached = before.is_some();
        CacheStatus { cached, stale: before.is_some_and(|old| old != revision), snapshot: revision }
    }
}

/// What the steps have found.
#[derive(Default)]
struct Findings {
    hits: Vec<Hit>,
    step_outputs: Vec<Value>,
    fallback_reason: Option<Shortfall>,
}

impl Findings {
    /// The hits in the files of the best leads come first.
    fn of_plan(call: &Call, plan: &[Step], start: &Start, ranking: &[String]) -> Self {
        let mut findings = Self::default();
        for Step { tool, priority, .. } in plan {
            let output = tool.run(call, start);
            findings.hits.extend(output.hits);
            findings.step_outputs.push(json!({
                "tool": tool,
                "phase": "query",
                "priority": priority,
                "raw_result": output.raw_result,
            }));
        }
        findings.hits.sort_by_key(|hit| {
            ranking.iter().position(|file| *file == hit.file_path).unwrap_or(ranking.len())
        });
        findings
    }

    fn fall_back(&mut self, call: &Call, start: &Start, reason: Shortfall) {
        let output = Tool::DevragSearch.run(call, start);
        self.hits.extend(output.hits);
        self.step_outputs.push(json!({
            "tool": Tool::DevragSearch,
            "phase": "fallback",
            "priority": 0,
            "raw_result": output.raw_result,
            "enhanced_query": start.question,
        }));
        self.fallback_reason = Some(reason);
    }

    /// Of two hits of one thing, the first stays, and so an exact one outranks one by meaning.
    fn into_answer(mut self) -> Value {
        let mut seen = BTreeSet::new();
        self.hits.retain(|hit| {
            seen.insert((hit.file_path.clone(), hit.symbol_name.clone(), hit.start_line))
        });
        let mut answer = json!({
            "total_results": self.hits.len(),
            "results": self.hits,
            "step_outputs": self.step_outputs,
        });
        if let Some(reason) = self.fallback_reason {
            answer["fallback_triggered"] = true.into();
            answer["fallback_reason"] = json!(reason);
        }
        answer
    }
}

impl Run for Ask {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let analysis = call.now_at(&place)?;
        let state = call.current_session()?.map(|session| session.state);
        let intent = self.intent.or(state.as_ref().map(|state| state.intent)).unwrap_or_default();
        let frame = state.as_ref().and_then(|state| state.frame.clone()).unwrap_or_default();
        let missing = frame.missing();

        let leads = self.leads(&analysis, &place)?;
        let start = self.start(&leads);
        let plan = self.plan(intent, &missing, &start);
        let ranking: Vec<String> = leads.into_iter().map(|lead| lead.file).collect();
        let mut findings = Findings::of_plan(call, &plan, &start, &ranking);
        let (_, project_files) = analysis.size();
        if state.as_ref().is_none_or(|state| state.phase == Phase::Ready)
            && let Some(reason) = Shortfall::of(&findings.hits, project_files)
        {
            findings.fall_back(call, &start, reason);
        }

        let cache = call.toolbox.visits.note(&place, analysis.revision().to_string());
        let log =
            DecisionLog::new(&self, state.map(|state| state.id), intent, missing, &plan, &cache);
        let mut answer = findings.into_answer();
        answer["question"] = self.question.as_str().into();
        answer["reasoning"] = log.reasoning().into();
        answer["cache_status"] = json!(cache);
        answer["needs_bootstrap"] = log.needs_bootstrap.into();
        if self.show_plan != Some(false) {
            answer["plan"] = json!(plan);
        }
        answer["decision_log"] = json!(log);
        // These are a classifier's fields, and nothing here classifies.
        answer["categories"] = json!([]);
        answer["intent_confidence"] = Value::Null;
        answer["force_devrag"] = false.into();
        Ok(Reply::json(answer))
    }
}

impl Ask {
    /// The definitions that the call names, or else those that fit its question, the best first.
    fn leads(&self, analysis: &Analysis, place: &Place) -> Result<Vec<Lead>> {
        let (named, _) = analysis.named_in(self.symbol.as_ref().unwrap_or(&self.question))?;
        let leads: Vec<Lead> = named
            .into_iter()
            .flatten()
            .filter(|named| place.holds(&named.file))
            .map(|named| Lead { file: place.spell(&named.file), qualified: named.qualified })
            .collect();
        if !leads.is_empty() || self.symbol.is_some() {
            return Ok(leads);
        }
        let scope = Scope { is_wanted: Some(&|file| place.holds(file)), ..Scope::default() };
        let hits = analysis.search(&self.question, HITS_PER_STEP, &scope, Need::IfPresent)?.hits;
        let leads = hits
            .into_iter()
            .map(|hit| Lead { file: place.spell(&hit.file), qualified: hit.qualified });
        Ok(leads.collect())
    }

    fn start(&self, leads: &[Lead]) -> Start {
        let best_named = leads.iter().find(|lead| !lead.qualified.starts_with('<'));
        let best_name = best_named.map(|lead| naming::last_part(&lead.qualified).to_owned());
        let question = format!("{} {}", self.question, self.symbol.as_deref().unwrap_or_default());
        Start {
            path: self.path.clone(),
            symbol: self.symbol.clone().or(best_name),
            file: self.file_path.clone().or_else(|| Some(leads.first()?.file.clone())),
            question: question.trim().to_owned(),
        }
    }

    /// Each tool once, for the first purpose that calls for it.
    fn plan(&self, intent: Intent, missing: &[Slot], start: &Start) -> Vec<Step> {
        let mut plan = Vec::new();
        let add = |plan: &mut Vec<Step>, tools: &[Tool], purpose: &str| {
            for &tool in tools {
                if plan.iter().all(|step| step.tool != tool) {
                    let params = tool.params(start);
                    plan.push(Step { tool, purpose: purpose.to_owned(), priority: 0, params });
                }
            }
        };
        for &slot in missing {
            add(&mut plan, tools_to_fill(slot), &format!("to fill {slot}"));
        }
        if self.symbol.is_some() || plan.is_empty() {
            add(&mut plan, &[Tool::FindDefinitions, Tool::FindReferences], "to find the symbol");
        }
        if intent == Intent::Investigate || self.file_path.is_some() {
            add(&mut plan, &[Tool::AnalyzeStructure], "to show the file");
        }
        for (later, step) in plan.iter_mut().rev().enumerate() {
            step.priority = later + 1;
        }
        plan
    }
}

fn tools_to_fill(slot: Slot) -> &'static [Tool] {
    match slot {
        Slot::TargetFeature => &[Tool::FindDefinitions, Tool::SearchText, Tool::GetSymbols],
        Slot::TriggerCondition => &[Tool::FindReferences, Tool::SearchText],
        Slot::ObservedIssue => &[Tool::SearchText, Tool::AnalyzeStructure],
        Slot::DesiredAction => &[],
    }
}

#[derive(Serialize)]
struct DecisionLog<'a> {
    session_id: Option<String>,
    query: &'a str,
    timestamp: String,
    intent: Intent,
    required_phases: &'static [Phase],
    missing_slots: Vec<Slot>,
    risk_level: Risk,
    tools_planned: Vec<Tool>,
    /// An overview is due, which `repo_pack` gives.
    needs_bootstrap: bool,
    bootstrap_reason: Option<String>,
}

impl<'a> DecisionLog<'a> {
    fn new(
        ask: &'a Ask,
        session_id: Option<String>,
        intent: Intent,
        missing_slots: Vec<Slot>,
        plan: &[Step],
        cache: &CacheStatus,
    ) -> Self {
        let bootstrap_reason = if intent.writes() {
            Some(format!("intent_{intent}").to_lowercase())
        } else {
            (!cache.cached).then(|| "first_query".to_owned())
        };
        Self {
            session_id,
            query: &ask.question,
            timestamp: jiff::Timestamp::now().to_string(),
            intent,
            required_phases: if intent == Intent::Question { &[] } else { &[Phase::Exploration] },
            risk_level: match missing_slots.len() {
                0 | 1 => Risk::Low,
                2 => Risk::Medium,
                _ => Risk::High,
            },
            missing_slots,
            tools_planned: plan.iter().map(|step| step.tool).collect(),
            needs_bootstrap: bootstrap_reason.is_some(),
            bootstrap_reason,
        }
    }

    fn reasoning(&self) -> String {
        format!(
            "intent {}; empty slots: {}; risk {}; tools: {}",
            self.intent,
            joined(&self.missing_slots),
            self.risk_level,
            joined(&self.tools_planned)
        )
    }
}

fn joined(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
