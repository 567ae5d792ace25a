//! The tools that find the definitions of names, and their uses.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Truncation, here, limit, reply, resolved};
use crate::agent::{Call, Reply, Run};
use crate::analysis::Analysis;
use crate::analysis::definitions::{NameMatch, Symbol};
use crate::analysis::grep::FileTypes;
use crate::error::{Error, Result};
use crate::query::naming;
use crate::source::Place;

const KINDS: &str = "module class interface enum variant type function method constructor field \
    variable constant macro section key";

/// How many of the lines in gaps an answer lists.
const MAX_DOUBTFUL: usize = 50;

/// The kinds of the index that one of its own kinds, or one of ctags', stands for.
fn kinds_meant(kind: &str) -> Result<Vec<&str>> {
    Ok(match kind {
        "member" => vec!["method", "constructor", "field"],
        "struct" => vec!["class"],
        "trait" => vec!["interface"],
        "func" => vec!["function", "method"],
        "enumerator" => vec!["variant"],
        "typedef" => vec!["type"],
        "namespace" => vec!["module"],
        "variable" => vec!["variable", "constant"],
        _ if KINDS.split(' ').any(|known| known == kind) => vec![kind],
        _ => {
            let why = format!("`{kind}` is no kind\nhelp: the kinds are {KINDS}");
            return Err(Error::Argument(why));
        }
    })
}

fn non_empty(symbol: &str) -> Result<&str> {
    match symbol.trim() {
        "" => Err(Error::Argument("`symbol` is empty".to_owned())),
        symbol => Ok(symbol),
    }
}

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    pub file: String,
    pub line: u32,
    kind: String,
    scope: String,
    language: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl Entry {
    fn new(symbol: Symbol, place: &Place) -> Self {
        Self {
            name: symbol.name,
            file: place.spell(&symbol.file),
            line: symbol.line,
            kind: symbol.kind,
            scope: symbol.scope,
            language: symbol.language.title().to_string(),
            signature: Some(symbol.signature),
        }
    }
}

/// Where a name is defined, with its kind, scope and signature. Exact matches come first.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindDefinitions {
    pub symbol: String,
    #[serde(default = "here")]
    pub path: String,
    pub language: Option<String>,
    /// false: any name that contains it, in any case
    #[serde(default)]
    pub exact_match: bool,
    pub max_results: Option<usize>,
}

#[derive(Serialize)]
pub struct Definitions {
    symbol: String,
    path: String,
    #[serde(flatten)]
    truncation: Option<Truncation>,
    total: usize,
    pub definitions: Vec<Entry>,
}

impl FindDefinitions {
    pub fn answer(self, call: &Call) -> Result<Definitions> {
        let place = call.bounds.existing(&self.path)?;
        let typed = non_empty(&self.symbol)?;
        let types = FileTypes::named(self.language.as_deref())?;
        let matching = if self.exact_match { NameMatch::Exact } else { NameMatch::Substring };
        let found = call.now_at(&place)?.definitions_at(&place, &types, typed, matching)?;
        let total = found.len();
        let listed = found.into_iter().take(limit(self.max_results));
        let mut definitions: Vec<_> = listed.map(|symbol| Entry::new(symbol, &place)).collect();
        let truncation = Truncation::fit(call, &mut definitions, total);
        for entry in &definitions {
            call.shows(&entry.file);
            call.shows_definition(&entry.name);
        }
        let path = resolved(&place);
        Ok(Definitions { symbol: self.symbol, path, truncation, total, definitions })
    }
}

impl Run for FindDefinitions {
    fn run(self, call: &Call) -> Result<Reply> {
        self.answer(call).map(reply)
    }
}

/// Every symbol in a file or directory: functions, classes, members, variables and constants.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSymbols {
    pub path: String,
    /// Such as function, method, class, variable
    pub kind: Option<String>,
    pub language: Option<String>,
    pub max_results: Option<usize>,
}

#[derive(Serialize)]
pub struct Symbols {
    path: String,
    #[serde(flatten)]
    truncation: Option<Truncation>,
    total: usize,
    pub symbols: Vec<Entry>,
}

impl GetSymbols {
    pub fn answer(self, call: &Call) -> Result<Symbols> {
        let place = call.bounds.existing(&self.path)?;
        let types = FileTypes::named(self.language.as_deref())?;
        let mut found = call.now_at(&place)?.symbols_at(&place, &types, |_, _| true)?;
        if let Some(kind) = self.kind.map(|kind| kind.to_lowercase()) {
            let kinds = kinds_meant(&kind)?;
            found.retain(|symbol| kinds.contains(&symbol.kind.as_str()));
        }
        let total = found.len();
        let listed = found.into_iter().take(limit(self.max_results));
        let mut symbols: Vec<_> =
            listed.map(|symbol| Entry { signature: None, ..Entry::new(symbol, &place) }).collect();
        let truncation = Truncation::fit(call, &mut symbols, total);
        for entry in &symbols {
            call.shows(&entry.file);
        }
        Ok(Symbols { path: resolved(&place), truncation, total, symbols })
    }
}

impl Run for GetSymbols {
    fn run(self, call: &Call) -> Result<Reply> {
        self.answer(call).map(reply)
    }
}

/// Every line where code uses a name, whichever definition it means; not comments or strings.
/// It does not tell definitions of one name apart.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindReferences {
    pub symbol: String,
    #[serde(default = "here")]
    pub path: String,
    pub language: Option<String>,
    pub max_results: Option<usize>,
}

#[derive(Serialize)]
pub struct References {
    symbol: String,
    path: String,
    #[serde(flatten)]
    in_gaps: Option<InGaps>,
    #[serde(flatten)]
    truncation: Option<Truncation>,
    total: usize,
    pub references: Vec<Reference>,
}

#[derive(Serialize)]
pub struct Reference {
    pub file: String,
    pub line: u32,
    pub content: String,
}

/// The lines that have the name, in code that is not understood.
#[derive(Serialize)]
struct InGaps {
    total_doubtful: usize,
    doubtful: Vec<Doubtful>,
}

#[derive(Serialize)]
struct Doubtful {
    #[serde(flatten)]
    reference: Reference,
    reason: &'static str,
}

impl InGaps {
    fn of(
        analysis: &Analysis,
        place: &Place,
        types: &FileTypes,
        name: &str,
    ) -> Result<Option<Self>> {
        let mut mentions = analysis.mentions_of_name(name)?;
        mentions.retain(|mention| place.holds(&mention.file) && types.has(&mention.file));
        let total_doubtful = mentions.len();
        let doubtful = mentions.into_iter().take(MAX_DOUBTFUL).map(|mention| Doubtful {
            reason: mention.reason.as_str(),
            reference: Reference {
                file: place.spell(&mention.file),
                line: mention.line,
                content: mention.text,
            },
        });
        Ok((total_doubtful > 0).then(|| Self { total_doubtful, doubtful: doubtful.collect() }))
    }
}

impl FindReferences {
    pub fn answer(self, call: &Call) -> Result<References> {
        let place = call.bounds.existing(&self.path)?;
        let name = naming::last_part(non_empty(&self.symbol)?);
        let types = FileTypes::named(self.language.as_deref())?;
        let analysis = call.now_at(&place)?;
        let uses = analysis.references(&place, &types, &call.bounds.screen, name)?;
        call.omits(&place, &uses.redactions);
        let total = uses.sites.len();
        let listed = uses.sites.into_iter().take(limit(self.max_results)).map(|site| Reference {
            file: place.spell(&site.file),
            line: site.at.line,
            content: site.text,
        });
        let mut references: Vec<_> = listed.collect();
        let truncation = Truncation::fit(call, &mut references, total);
        for reference in &references {
            call.shows(&reference.file);
            call.shows_uses(name);
        }
        let in_gaps = InGaps::of(&analysis, &place, &types, name)?;
        let path = resolved(&place);
        Ok(References { symbol: self.symbol, path, in_gaps, truncation, total, references })
    }
}

impl Run for FindReferences {
    fn run(self, call: &Call) -> Result<Reply> {
        self.answer(call).map(reply)
    }
}
