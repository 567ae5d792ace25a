//! How much a session must have understood, and what an understanding still lacks.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::json;

use super::evidence::{Checked, EXACT_TOOLS};
use super::guidance::call;
use super::machine::REJECTED_BELOW;
use super::{Definition, Logged, Risk, Session, Slot, World};

/// What a requirement starts with if the claims contradict each other.
pub const INCONSISTENCY: &str = "consistency: ";
/// The exact tools that show where something is, but not what it does.
const LISTING_TOOLS: [&str; 3] = ["find_definitions", "get_symbols", "analyze_module"];

/// The sizes of an understanding's lists.
#[derive(Clone, Copy, Serialize)]
pub struct Counts {
    #[serde(rename = "symbols_identified")]
    symbols: usize,
    entry_points: usize,
    #[serde(rename = "files_analyzed")]
    files: usize,
    #[serde(rename = "existing_patterns")]
    patterns: usize,
}

impl Counts {
    const TO_READ: Self = Self { symbols: 1, entry_points: 0, files: 1, patterns: 0 };
    const TO_WRITE: Self = Self { symbols: 3, entry_points: 1, files: 2, patterns: 1 };
    const AT_HIGH_RISK: Self = Self { symbols: 5, entry_points: 2, files: 4, patterns: 2 };

    fn short_of(self, quota: Self) -> Vec<String> {
        let lists = [
            ("symbols_identified", self.symbols, quota.symbols),
            ("entry_points", self.entry_points, quota.entry_points),
            ("files_analyzed", self.files, quota.files),
            ("existing_patterns", self.patterns, quota.patterns),
        ];
        let short = lists.into_iter().filter(|(_, have, need)| have < need);
        short.map(|(list, have, need)| format!("{list}: {have}/{need}")).collect()
    }
}

/// A required call that has yet to find one of the symbols.
pub(super) struct Lookup {
    pub tool: &'static str,
    pub call: String,
}

impl Session {
    /// A session that has not been framed is as risky as one whose frame is empty.
    pub fn risk(&self) -> Risk {
        let frame = self.state.frame.clone().unwrap_or_default();
        self.state.risk.max(frame.risk(self.state.intent))
    }

    /// No more is asked for than the project has, or than it has on the subject, so that nobody
    /// needs to pad a list.
    pub fn quota(&self, world: &dyn World) -> Counts {
        let full = match self.risk() {
            _ if !self.state.intent.writes() => Counts::TO_READ,
            Risk::High => Counts::AT_HIGH_RISK,
            Risk::Medium | Risk::Low => Counts::TO_WRITE,
        };
        let mut symbols = world.symbol_count();
        let mut files = world.file_count();
        if let Some(related) = world.related(self.state.subject()) {
            let related_files: BTreeSet<_> = related.iter().map(|symbol| &symbol.file).collect();
            symbols = symbols.min(related.len().max(1));
            files = files.min(related_files.len().max(1));
        }
        Counts {
            symbols: full.symbols.min(symbols),
            entry_points: full.entry_points.min(symbols),
            files: full.files.min(files),
            patterns: full.patterns.min(files),
        }
    }

    /// What an understanding lacks, in the words that answers and the journal have.
    pub(super) fn unmet_requirements(&self, world: &dyn World, checked: &Checked) -> Vec<String> {
        let counts = Counts {
            symbols: checked.symbols.len(),
            entry_points: checked.entry_points,
            files: checked.files.len(),
            patterns: checked.patterns,
        };
        let mut missing = counts.short_of(self.quota(world));
        let lookups = self.lookups_lacking(world, &checked.symbols);
        if !lookups.is_empty() {
            let tools: Vec<&str> = lookups.iter().map(|lookup| lookup.tool).collect();
            missing.push(format!("required_tools: missing {}", tools.join(", ")));
        }
        for &slot in self.slots_needing_evidence(world) {
            let is_filled = self.state.frame.as_ref().is_some_and(|frame| frame.has(slot));
            if is_filled && !self.calls.iter().any(|it| is_evidence(it, slot, &checked.files)) {
                missing.push(format!("slot_evidence: {slot} not evidenced"));
            }
        }
        missing.extend(checked.inconsistencies.iter().map(|it| format!("{INCONSISTENCY}{it}")));
        missing.extend(self.irrelevance(world, &checked.symbols, &checked.files));
        missing
    }

    /// A confirmed hypothesis makes up for entry points and patterns, but not for symbols or files.
    pub(super) fn unmet_after_verification(&self, world: &dyn World) -> Vec<String> {
        let symbols = &self.state.symbols;
        let files = &self.state.files;
        let quota = self.quota(world);
        let mut missing =
            Counts { symbols: symbols.len(), files: files.len(), ..quota }.short_of(quota);
        missing.extend(self.irrelevance(world, symbols, files));
        missing
    }

    /// Nothing can find uses where there are none, so none are asked for then.
    pub(super) fn lookups_lacking(&self, world: &dyn World, symbols: &[Definition]) -> Vec<Lookup> {
        let shows_one =
            |names: &BTreeSet<String>| symbols.iter().any(|it| names.contains(&it.name));
        let used = symbols.iter().find(|symbol| symbol.is_used);
        let example = used.or(symbols.first()).map_or("…", |symbol| &symbol.name);
        let lookup = |tool| Lookup { tool, call: call(tool, json!({ "symbol": example })) };
        let has_symbols = world.symbol_count() > 0;
        let may_have_uses = used.is_some() || (symbols.is_empty() && has_symbols);

        let mut lacking = Vec::new();
        if has_symbols && !self.calls.iter().any(|logged| shows_one(&logged.shown.defined)) {
            lacking.push(lookup("find_definitions"));
        }
        if may_have_uses && !self.calls.iter().any(|logged| shows_one(&logged.shown.used)) {
            lacking.push(lookup("find_references"));
        }
        lacking
    }

    /// The first that is lacking for the session's own symbols, if it has any.
    pub(super) fn next_lookup(&self, world: &dyn World) -> Option<Lookup> {
        if self.state.symbols.is_empty() {
            return None;
        }
        self.lookups_lacking(world, &self.state.symbols).into_iter().next()
    }

    fn slots_needing_evidence(&self, world: &dyn World) -> &'static [Slot] {
        match self.risk() {
            _ if !self.state.intent.writes() || world.file_count() == 0 => &[],
            Risk::Low => &[],
            Risk::Medium => &[Slot::TargetFeature],
            Risk::High => &[Slot::TargetFeature, Slot::ObservedIssue],
        }
    }

    /// Unless the project has nothing on the subject, an explored file must hold a symbol about it.
    fn irrelevance(
        &self,
        world: &dyn World,
        symbols: &[Definition],
        files: &BTreeSet<String>,
    ) -> Option<String> {
        let subject = self.state.subject();
        let is_due = self.state.intent.writes() || self.state.feature().is_some();
        let relates = |symbol: &Definition| {
            files.contains(&symbol.file)
                && world.similarity(subject, symbol).is_none_or(|value| value >= REJECTED_BELOW)
        };
        if !is_due || symbols.iter().any(relates) || world.related(subject)?.is_empty() {
            return None;
        }
        Some(format!(
            "nl_symbol_mapping: no listed symbol in the listed files relates to `{subject}`"
        ))
    }
}

/// An issue is only seen in what code does, while a feature is also seen in its names.
fn is_evidence(logged: &Logged, slot: Slot, files: &BTreeSet<String>) -> bool {
    let tool = logged.tool.as_str();
    EXACT_TOOLS.contains(&tool)
        && !(slot == Slot::ObservedIssue && LISTING_TOOLS.contains(&tool))
        && !logged.shown.files.is_disjoint(files)
}
