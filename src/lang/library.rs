//! What the usual functions and methods of standard libraries do with the values that they are given.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

/// The table `[library]` of `rules.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    /// The methods that a `via` names.
    pub steps: EffectsByName,
    /// Their subject is the receiver.
    pub methods: EffectsByName,
    /// Their subject is the first argument.
    pub functions: EffectsByName,
}

impl Library {
    /// Takes in the table of an earlier folder.
    pub fn extend(&mut self, other: Self) {
        self.steps.extend(other.steps);
        self.methods.extend(other.methods);
        self.functions.extend(other.functions);
    }
}

bitflags::bitflags! {
    /// `queries/common/rules.toml` says what each means.
    #[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
    pub struct Effects: u32 {
        const KEEPS = 1 << 0;
        const KEEPS_LAST = 1 << 1;
        const TAKES = 1 << 2;
        const ITERATES = 1 << 3;
        const TAKES_KEY = 1 << 4;
        const TAKES_ENTRY = 1 << 5;
        const LISTS = 1 << 6;
        const LISTS_KEYS = 1 << 7;
        const LISTS_VALUES = 1 << 8;
        const LISTS_ENTRIES = 1 << 9;
        const COLLECTS = 1 << 10;
        const MERGES = 1 << 11;
        const ZIPS = 1 << 12;
        const NUMBERS = 1 << 13;
        const ADDS = 1 << 14;
        const ADDS_ALL = 1 << 15;
        const VISITS = 1 << 16;
        const CALLS = 1 << 17;
        const INVOKES = 1 << 18;
        const BINDS = 1 << 19;
        const GETS_MEMBER = 1 << 20;
        const SETS_MEMBER = 1 << 21;
        const DEFAULTS = 1 << 22;
        const FORMATS = 1 << 23;
        const PAIRS = 1 << 24;
        const SORTS = 1 << 25;
        const MAPS = 1 << 26;
        const PRINTS = 1 << 27;
        const PUTS = 1 << 28;
    }
}

/// It is written as a list of names for each effect.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Vec<String>>")]
pub struct EffectsByName(FxHashMap<String, Effects>);

impl EffectsByName {
    pub fn of(&self, name: &str) -> Effects {
        self.0.get(name).copied().unwrap_or_default()
    }

    fn extend(&mut self, other: Self) {
        for (name, effects) in other.0 {
            *self.0.entry(name).or_default() |= effects;
        }
    }
}

impl TryFrom<BTreeMap<String, Vec<String>>> for EffectsByName {
    type Error = String;

    fn try_from(lists: BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        let mut by_name = FxHashMap::<String, Effects>::default();
        for (key, names) in lists {
            let effect = Effects::from_name(&key.to_uppercase())
                .ok_or_else(|| format!("`{key}` is not an effect"))?;
            for name in names {
                *by_name.entry(name).or_default() |= effect;
            }
        }
        Ok(Self(by_name))
    }
}
