//! What the preprocessor says of a file: under which conditions its code holds, and where it is pasted.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::{Def, ImportId, ScopeId};

/// Whether some code is compiled, from the least to the most certain.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Activity {
    Off,
    /// It is off, unless the build defines what the project leaves open.
    Unlikely,
    Likely,
    #[default]
    On,
}

impl Activity {
    pub fn of(is_taken: bool, is_sure: bool) -> Self {
        match (is_taken, is_sure) {
            (false, true) => Self::Off,
            (false, false) => Self::Unlikely,
            (true, false) => Self::Likely,
            (true, true) => Self::On,
        }
    }

    /// Whether the likeliest build compiles it.
    pub fn is_taken(self) -> bool {
        self >= Self::Likely
    }

    pub fn is_sure(self) -> bool {
        matches!(self, Self::Off | Self::On)
    }
}

impl Not for Activity {
    type Output = Self;

    fn not(self) -> Self {
        Self::of(!self.is_taken(), self.is_sure())
    }
}

/// That the text of a condition has a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Test {
    /// A digest of the text.
    #[serde(with = "postcard::fixint::le")]
    pub subject: u64,
    pub value: u32,
}

impl Test {
    const VARIANT: u64 = 0;

    /// That the code is in this variant of its file. The first variant has no such test.
    pub fn of_variant(number: u32) -> Self {
        Self { subject: Self::VARIANT, value: number }
    }
}

/// What holds where some code is compiled.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Condition {
    pub activity: Activity,
    pub tests: Vec<Test>,
}

static ALWAYS: Condition = Condition { activity: Activity::On, tests: Vec::new() };

impl Condition {
    /// The variant of its file that the code is in.
    pub fn variant(&self) -> u32 {
        let first = self.tests.first().filter(|test| test.subject == Test::VARIANT);
        first.map_or(0, |test| test.value)
    }

    fn of_directives(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| test.subject != Test::VARIANT)
    }

    /// Whether no build compiles code under both.
    pub fn excludes(&self, other: &Self) -> bool {
        let differs = |a: &Test, b: &Test| a.subject == b.subject && a.value != b.value;
        // A macro may be defined between two tests of it, and then one build takes both.
        !(self.activity.is_taken() && other.activity.is_taken())
            && self.of_directives().any(|own| other.tests.iter().any(|other| differs(own, other)))
    }

    /// Whether each `#if` that leads to `other` is passed in the same way to come here.
    pub fn implies(&self, other: &Self) -> bool {
        other.of_directives().all(|test| self.tests.contains(test))
    }

    pub fn has_tests(&self) -> bool {
        self.of_directives().next().is_some()
    }
}

/// It is empty for a language without a preprocessor.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Preprocessed {
    /// Each holds from its byte on.
    pub conditions: Vec<(u32, Condition)>,
    /// For each variant of the text that another file pastes in, its outermost scope.
    pub pasted_as: Vec<Option<ScopeId>>,
    /// The includes in each scope that paste a file in, each with the variant of that file.
    pub pastes: BTreeMap<ScopeId, Vec<(ImportId, u32)>>,
    /// What the `public` and `private` statements of Fortran say, if a module lies in several files.
    /// The empty name stands for the default.
    pub is_private: BTreeMap<(ScopeId, String), bool>,
    /// A compilation database lists other sources, and not this one.
    pub is_unbuilt: bool,
}

impl Preprocessed {
    pub fn condition_at(&self, at: u32) -> &Condition {
        let started = self.conditions.partition_point(|&(start, _)| start <= at);
        self.conditions[..started].last().map_or(&ALWAYS, |(_, condition)| condition)
    }

    /// A definition is visible from the end of its name, and a parameter from the start of the file.
    pub fn condition_of(&self, def: &Def) -> &Condition {
        def.visible.start.checked_sub(1).map_or(&ALWAYS, |at| self.condition_at(at))
    }
}
