//! What a request asks for, in four slots that must be quoted from it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Intent;
use crate::search::words;

/// Each with the tools that help to fill it.
pub const SLOTS: [(&str, &[&str]); 4] = [
    ("target_feature", &["query", "get_symbols", "analyze_structure"]),
    ("trigger_condition", &["search_text", "find_definitions"]),
    ("observed_issue", &["search_text", "query"]),
    ("desired_action", &["find_references", "analyze_structure"]),
];
const PARTICLES: &str = "がをにではのとも";
/// A shorter description of an issue is vague.
const MIN_ISSUE_CHARS: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quoted {
    pub value: String,
    pub quote: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Risk {
    #[default]
    Low,
    Medium,
    High,
}

/// In the order of [`SLOTS`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame(pub [Option<Quoted>; 4]);

impl Quoted {
    /// Why it is not taken from `request`, if it is not.
    pub fn fault(&self, request: &str) -> Option<&'static str> {
        match () {
            () if self.value.trim().is_empty() || self.quote.trim().is_empty() => {
                Some("`value` and `quote` must not be empty")
            }
            () if !request.contains(&self.quote) => {
                Some("`quote` is not in the request, letter for letter")
            }
            () if self.quote.is_ascii()
                && (self.quote.trim().len() < 2
                    || crate::source::words(request, &self.quote).next().is_none()
                        && self.quote.len() < 4) =>
            {
                Some("`quote` must be whole words")
            }
            () if !agree(&self.value, &self.quote) => {
                Some("`value` does not say what `quote` says; use the request's own words")
            }
            () => None,
        }
    }
}

/// Single letters are shared by any two English texts, so only those of other scripts are compared.
fn agree(value: &str, quote: &str) -> bool {
    let signs = |text: &str| -> BTreeSet<char> {
        text.chars()
            .filter(|&c| c > '\u{2e80}' && c.is_alphanumeric() && !PARTICLES.contains(c))
            .collect()
    };
    let (a, b) = (signs(value), signs(quote));
    let fewest = a.len().min(b.len());
    value.trim().to_lowercase() == quote.trim().to_lowercase()
        || !words::terms(value).is_disjoint(&words::terms(quote))
        || (fewest >= 2 && 2 * a.intersection(&b).count() >= fewest)
}

impl Frame {
    pub fn get(&self, slot: &str) -> Option<&str> {
        let position = SLOTS.iter().position(|(name, _)| *name == slot)?;
        self.0[position].as_ref().map(|quoted| &*quoted.value)
    }

    pub fn missing(&self) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        SLOTS.into_iter().filter(|(slot, _)| self.get(slot).is_none())
    }

    pub fn risk(&self, intent: Intent) -> Risk {
        match (self.get("observed_issue"), intent) {
            (None, _) if self.get("desired_action").is_some() => Risk::High,
            (_, Intent::Modify) if self.get("target_feature").is_none() => Risk::High,
            (_, Intent::Implement) if self.missing().count() == SLOTS.len() => Risk::High,
            (Some(issue), _) if issue.chars().count() < MIN_ISSUE_CHARS => Risk::Medium,
            _ => Risk::Low,
        }
    }
}
