//! What is known of widely used libraries, from `known.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::lang::fits;
use crate::lang::modules::packages::Ecosystem;

static KNOWN: LazyLock<FxHashMap<String, Known>> =
    LazyLock::new(|| toml::from_str(include_str!("known.toml")).expect("it is valid TOML"));
static NOTHING: LazyLock<Known> = LazyLock::new(Known::default);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Known {
    pub standard: Words,
    pub tools: Words,
    pub plain: Words,
    pub modules: BTreeMap<String, Words>,
    pub words: BTreeMap<String, Words>,
    pub needs: BTreeMap<String, Words>,
}

#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Words(Vec<String>);

impl Known {
    pub fn of(ecosystem: Ecosystem) -> &'static Self {
        KNOWN.get(ecosystem.as_str()).unwrap_or(&NOTHING)
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(str::to_owned).collect())
    }
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.iter().any(|pattern| fits(pattern, name))
    }
}
