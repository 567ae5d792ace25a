//! What a request asks for, in four slots that must be quoted from it.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Intent;
use crate::search::words;
use crate::source;

const PARTICLES: &str = "がをにではのとも";
/// Where the blocks of Chinese, Japanese and Korean start in Unicode.
const FIRST_CJK: char = '\u{2e80}';
/// A shorter description of an issue is vague.
const MIN_ISSUE_CHARS: usize = 10;
/// A quote of this many letters may be part of a longer word.
const MIN_STEM_CHARS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    TargetFeature,
    TriggerCondition,
    ObservedIssue,
    DesiredAction,
}

impl Slot {
    pub const ALL: [Self; 4] =
        [Self::TargetFeature, Self::TriggerCondition, Self::ObservedIssue, Self::DesiredAction];

    /// Those that help to fill it.
    pub fn tools(self) -> &'static [&'static str] {
        match self {
            Self::TargetFeature => &["query", "get_symbols", "analyze_structure"],
            Self::TriggerCondition => &["search_text", "find_definitions"],
            Self::ObservedIssue => &["search_text", "query"],
            Self::DesiredAction => &["find_references", "analyze_structure"],
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Risk {
    #[default]
    Low,
    Medium,
    High,
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quoted {
    pub value: String,
    pub quote: String,
}

impl Quoted {
    /// Why it is not taken from `request`, if it is not.
    pub fn fault(&self, request: &str) -> Option<&'static str> {
        if self.value.trim().is_empty() || self.quote.trim().is_empty() {
            Some("`value` and `quote` must not be empty")
        } else if !request.contains(&self.quote) {
            Some("`quote` is not in the request, letter for letter")
        } else if self.is_fragment_of(request) {
            Some("`quote` must be whole words")
        } else if !self.agrees() {
            Some("`value` does not say what `quote` says; use the request's own words")
        } else {
            None
        }
    }

    fn is_fragment_of(&self, request: &str) -> bool {
        let is_letter = self.quote.trim().len() == 1;
        let is_word = source::words(request, &self.quote).next().is_some();
        self.quote.is_ascii() && (is_letter || (!is_word && self.quote.len() < MIN_STEM_CHARS))
    }

    fn agrees(&self) -> bool {
        let Self { value, quote } = self;
        value.trim().to_lowercase() == quote.trim().to_lowercase()
            || !words::terms(value).is_disjoint(&words::terms(quote))
            || share_half(&cjk_characters(value), &cjk_characters(quote))
    }
}

/// Single letters are shared by any two English texts, so only these are compared one by one.
fn cjk_characters(text: &str) -> BTreeSet<char> {
    text.chars()
        .filter(|&c| c > FIRST_CJK && c.is_alphanumeric() && !PARTICLES.contains(c))
        .collect()
}

fn share_half(a: &BTreeSet<char>, b: &BTreeSet<char>) -> bool {
    let fewest = a.len().min(b.len());
    fewest >= 2 && 2 * a.intersection(b).count() >= fewest
}

/// In the order of [`Slot::ALL`], which is how the journal stores it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame(pub [Option<Quoted>; 4]);

impl Frame {
    pub fn quoted(&self, slot: Slot) -> Option<&Quoted> {
        self.0[slot as usize].as_ref()
    }

    pub fn value(&self, slot: Slot) -> Option<&str> {
        Some(&self.quoted(slot)?.value)
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.quoted(slot).is_some()
    }

    pub fn missing(&self) -> Vec<Slot> {
        Slot::ALL.into_iter().filter(|&slot| !self.has(slot)).collect()
    }

    pub fn risk(&self, intent: Intent) -> Risk {
        match (self.value(Slot::ObservedIssue), intent) {
            (None, _) if self.has(Slot::DesiredAction) => Risk::High,
            (_, Intent::Modify) if !self.has(Slot::TargetFeature) => Risk::High,
            (_, Intent::Implement) if self.missing() == Slot::ALL => Risk::High,
            (Some(issue), _) if issue.chars().count() < MIN_ISSUE_CHARS => Risk::Medium,
            _ => Risk::Low,
        }
    }
}
