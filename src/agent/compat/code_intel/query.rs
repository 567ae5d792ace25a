//! The tool that plans other searches for a question, runs them, and merges what they find.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::here;
use crate::agent::workflow::{Intent, Phase, State};
use crate::agent::{Call, Reply, Run, TOOLS};
use crate::analysis::{Scope, grep};
use crate::error::Result;
use crate::query::naming;
use crate::search::Need;
use crate::source::Place;

/// The tools for each slot of the frame that is empty.
const PLANS: [(&str, &[&str]); 3] = [
    ("target_feature", &["find_definitions", "search_text", "get_symbols"]),
    ("trigger_condition", &["find_references", "search_text"]),
    ("observed_issue", &["search_text", "analyze_structure"]),
];
const HITS_PER_STEP: usize = 20;
/// Up to this many files, a project needs this many hits.
const ENOUGH: [(usize, usize); 4] = [(10, 1), (50, 2), (200, 3), (usize::MAX, 5)];

/// For each place that has been packed, the revision of the index then.
pub type Packed = Mutex<FxHashMap<std::path::PathBuf, String>>;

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

/// A step's failure is its result.
fn step(call: &Call, name: &str, params: &Value) -> Value {
    let tool = TOOLS.iter().find(|tool| tool.name == name).zip(params.as_object());
    match tool.map(|(tool, params)| (tool.run)(call, params.clone())) {
        Some(Ok(reply)) => serde_json::from_str(&reply.text).unwrap_or_default(),
        Some(Err(error)) => json!({ "error": error.to_string() }),
        None => json!({ "error": format!("{name} needs a `symbol` or a `file_path`") }),
    }
}

fn hits(tool: &str, raw: &Value) -> Vec<Value> {
    let lists =
        ["definitions", "references", "matches", "symbols", "functions", "classes", "results"];
    let hit = |entry: &Value| {
        let first = |fields: &[&str]| {
            fields.iter().find_map(|field| entry.get(field)).cloned().unwrap_or_default()
        };
        let line = first(&["line", "line_number", "start_line"]);
        json!({
            "file_path": entry.get("file").unwrap_or(&raw["file_path"]),
            "symbol_name": first(&["name", "symbol"]),
            "start_line": line,
            "end_line": entry.get("end_line").unwrap_or(&line),
            "content_snippet": first(&["signature", "content", "line_content", "name"]),
            "source_tool": tool,
            "confidence": if tool == "devrag_search" { 0.8 } else { 1.0 },
        })
    };
    lists
        .iter()
        .filter_map(|list| raw[list].as_array())
        .flatten()
        .take(HITS_PER_STEP)
        .map(hit)
        .collect()
}

impl Ask {
    /// The symbol and the file to start from, and the files that fit the question, the best first.
    fn bearings(
        &self,
        call: &Call,
        place: &Place,
    ) -> Result<(Option<String>, Option<String>, Vec<String>)> {
        let moment = call.now_at(place)?;
        let named = moment.named_in(self.symbol.as_ref().unwrap_or(&self.question))?.0.concat();
        let mut found: Vec<(String, String)> =
            named.into_iter().map(|named| (named.file, named.qualified)).collect();
        found.retain(|(file, _)| place.holds(file));
        if found.is_empty() && self.symbol.is_none() {
            let scope = Scope { is_wanted: Some(&|file| place.holds(file)), ..Scope::default() };
            found.extend(
                moment
                    .search(&self.question, HITS_PER_STEP, &scope, Need::IfPresent)?
                    .hits
                    .into_iter()
                    .map(|hit| (hit.file, hit.qualified)),
            );
        }
        let best = found.iter().find(|(_, qualified)| !qualified.starts_with('<'));
        let symbol = self
            .symbol
            .clone()
            .or(best.map(|(_, qualified)| naming::last_part(qualified).to_owned()));
        let files: Vec<String> = found.iter().map(|(file, _)| place.spell(file)).collect();
        Ok((symbol, self.file_path.clone().or(files.first().cloned()), files))
    }

    fn plan(&self, intent: Intent, missing: &[&str]) -> Vec<(&'static str, String)> {
        let for_slots = PLANS.iter().filter(|(slot, _)| missing.contains(slot));
        let mut plan: Vec<_> = for_slots
            .flat_map(|(slot, tools)| {
                tools.iter().map(move |&tool| (tool, format!("to fill {slot}")))
            })
            .collect();
        let wants_symbol = self.symbol.is_some() || plan.is_empty();
        plan.extend(
            ["find_definitions", "find_references"]
                .map(|tool| (tool, "to find the symbol".to_owned()))
                .into_iter()
                .filter(|_| wants_symbol),
        );
        plan.extend(
            (intent == Intent::Investigate || self.file_path.is_some())
                .then(|| ("analyze_structure", "to show the file".to_owned())),
        );
        let mut seen = BTreeSet::new();
        plan.retain(|(tool, _)| seen.insert(*tool));
        plan
    }

    /// Packs the place unless that has been done since it last changed. The pack is not returned.
    fn bootstrap(
        &self,
        call: &Call,
        place: &Place,
        intent: Intent,
        answer: &mut Value,
    ) -> Result<Option<(String, Value)>> {
        let revision = call.now_at(place)?.revision().to_string();
        let before = call
            .toolbox
            .packed
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(place.path.clone(), revision.clone());
        let is_cached = before.as_ref() == Some(&revision);
        answer["cache_status"] = json!({
            "cached": before.is_some(),
            "stale": before.is_some() && !is_cached,
            "snapshot": revision,
        });
        let reason = intent
            .writes()
            .then(|| format!("intent_{intent:?}").to_lowercase())
            .or(before.is_none().then(|| "first_query".to_owned()));
        answer["needs_bootstrap"] = reason.is_some().into();
        if is_cached && reason.is_some() {
            answer["bootstrap_cached"] = true.into();
        }
        let pack = || {
            let mut raw = step(
                &Call::new(call.toolbox, call.caller, None),
                "repo_pack",
                &json!({ "path": self.path }),
            );
            raw.as_object_mut().map(|fields| fields.shift_remove("content"));
            json!({ "tool": "repo_pack", "phase": "bootstrap", "priority": 0, "raw_result": raw })
        };
        Ok(reason.map(|reason| (reason, if is_cached { Value::Null } else { pack() })))
    }
}

impl Run for Ask {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let state = call.current_session()?.map(|session| session.state);
        let intent = self.intent.or(state.as_ref().map(|state| state.intent)).unwrap_or_default();
        let frame = state.as_ref().and_then(|state| state.frame.clone()).unwrap_or_default();
        let missing = Vec::from_iter(frame.missing().map(|(slot, _)| slot));
        let (symbol, file, ranking) = self.bearings(call, &place)?;
        let plan = self.plan(intent, &missing);
        let risk = ["LOW", "LOW", "MEDIUM", "HIGH", "HIGH"][missing.len()];
        let tools: Vec<&str> = plan.iter().map(|(tool, _)| *tool).collect();
        let reasoning = format!(
            "intent {}; empty slots: {}; risk {risk}; tools: {}",
            crate::analysis::plain(&json!(intent)),
            missing.join(", "),
            tools.join(", ")
        );
        let mut answer = json!({ "question": self.question, "reasoning": reasoning });
        let (reason, packed) = self.bootstrap(call, &place, intent, &mut answer)?.unzip();

        let mut outputs = Vec::from_iter(packed.filter(|packed| !packed.is_null()));
        let mut steps = Vec::new();
        let mut results = Vec::new();
        for ((tool, purpose), priority) in plan.iter().zip((1..=plan.len()).rev()) {
            let params = json!(match *tool {
                "search_text" => symbol.as_ref().map(|name| json!({
                    "pattern": grep::literal(name),
                    "path": self.path,
                    "max_results": HITS_PER_STEP,
                })),
                "get_symbols" => file.as_ref().map(|file| json!({
                    "path": file,
                    "max_results": HITS_PER_STEP,
                })),
                "analyze_structure" => file.as_ref().map(|file| json!({ "file_path": file })),
                _ => symbol.as_ref().map(|name| json!({
                    "symbol": name,
                    "path": self.path,
                    "max_results": HITS_PER_STEP,
                })),
            });
            let raw = step(call, tool, &params);
            results.extend(hits(tool, &raw));
            steps.push(
                json!({ "tool": tool, "purpose": purpose, "priority": priority, "params": params }),
            );
            outputs.push(
                json!({ "tool": tool, "phase": "query", "priority": priority, "raw_result": raw }),
            );
        }
        results.sort_by_key(|hit| {
            ranking.iter().position(|file| hit["file_path"] == *file).unwrap_or(ranking.len())
        });
        let size = call.now_at(&place)?.size().1;
        let spread = BTreeSet::from_iter(results.iter().map(|hit| hit["file_path"].as_str())).len();
        let shortfall = match results.len() {
            0 => Some("no_results"),
            count
                if ENOUGH
                    .iter()
                    .find(|(files, _)| size <= *files)
                    .is_some_and(|(_, enough)| count < *enough) =>
            {
                Some("too_few_results")
            }
            count => (count < 10 && spread > 5).then_some("scattered_results"),
        };
        if let Some(why) =
            shortfall.filter(|_| state.as_ref().is_none_or(|state| state.phase == Phase::Ready))
        {
            let query = format!("{} {}", self.question, self.symbol.as_deref().unwrap_or_default())
                .trim()
                .to_owned();
            let raw = step(call, "devrag_search", &json!({ "query": query, "path": self.path }));
            results.extend(hits("devrag_search", &raw));
            outputs.push(json!({
                "tool": "devrag_search",
                "phase": "fallback",
                "priority": 0,
                "raw_result": raw,
                "enhanced_query": query,
            }));
            (answer["fallback_triggered"], answer["fallback_reason"]) = (true.into(), why.into());
        }
        let mut seen = BTreeSet::new();
        results.retain(|hit| {
            seen.insert(
                json!([hit["file_path"], hit["symbol_name"], hit["start_line"]]).to_string(),
            )
        });

        (answer["total_results"], answer["results"], answer["step_outputs"]) =
            (results.len().into(), results.into(), outputs.into());
        if self.show_plan != Some(false) {
            answer["plan"] = steps.into();
        }
        answer["decision_log"] = json!({
            "session_id": state.map(|State { id, .. }| id),
            "query": self.question,
            "timestamp": jiff::Timestamp::now().to_string(),
            "intent": intent,
            "required_phases": if intent == Intent::Question { &[][..] } else { &[Phase::Exploration] },
            "missing_slots": missing,
            "risk_level": risk,
            "tools_planned": tools,
            "needs_bootstrap": reason.is_some(),
            "bootstrap_reason": reason,
        });
        (answer["categories"], answer["intent_confidence"], answer["force_devrag"]) =
            (json!([]), "high".into(), false.into());
        Ok(Reply::json(answer))
    }
}
