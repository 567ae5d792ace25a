//! The tools that find the definitions of names, and their uses.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::uses::{self, Use};
use super::{here, limit, listing};
use crate::agent::{Call, Reply, Run};
use crate::analysis::grep::FileTypes;
use crate::error::{Error, Result};
use crate::index::MODULE_NAME;
use crate::lang::Language;
use crate::query::naming;
use crate::source::{Place, path};
use crate::store::Value;

/// Each of ctags' kinds that is none of ours, with those that it stands for.
const OTHER_KINDS: [(&str, &[&str]); 7] = [
    ("member", &["method", "constructor", "field"]),
    ("struct", &["class"]),
    ("trait", &["interface"]),
    ("func", &["function", "method"]),
    ("enumerator", &["variant"]),
    ("typedef", &["type"]),
    ("namespace", &["module"]),
];
const KINDS: &str = "module class interface enum variant type function method constructor field \
    variable constant macro section key";

/// How many of the lines in gaps an answer lists.
const MAX_DOUBTFUL: usize = 50;

struct Symbol {
    name: String,
    qualified: String,
    kind: String,
    file: String,
    line: u64,
    signature: String,
    language: &'static Language,
}

/// The symbols at a place that `fits` picks by id and name, in the order of files and lines.
fn symbols(
    call: &Call,
    place: &Place,
    language: Option<&str>,
    fits: impl Fn(i64, &str) -> bool,
) -> Result<Vec<Symbol>> {
    let moment = call.now_at(place)?;
    let types = FileTypes::named(language)?;
    let languages = uses::indexed_languages(&moment, place)?;
    let mut found = Vec::new();
    let columns = ["id", "name", "qualified", "kind", "file", "line", "signature"];
    moment.snapshot().scan(
        "symbol",
        &[],
        columns,
        |[id, name, qualified, kind, file, line, signature]| {
            if name.text() != MODULE_NAME
                && fits(id.number(), name.text())
                && let Some(&language) = languages.get(file.text())
                && types.has_source(file.text(), language)
            {
                let [name, qualified, kind, file, signature] =
                    [name, qualified, kind, file, signature].map(|cell| cell.text().to_owned());
                found.push(Symbol {
                    name,
                    qualified,
                    kind,
                    file,
                    line: line.number() as u64,
                    signature,
                    language,
                });
            }
        },
    )?;
    found.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Ok(found)
}

impl Symbol {
    fn entry(&self, call: &Call, place: &Place) -> Value {
        call.shows(&place.spell(&self.file));
        json!({
            "name": self.name,
            "file": place.spell(&self.file),
            "line": self.line,
            "kind": self.kind,
            "scope": self.qualified.strip_suffix(&self.name).unwrap_or_default().trim_end_matches('.'),
            "language": self.language.title(),
        })
    }
}

fn require(symbol: &str) -> Result<&str> {
    Some(symbol.trim())
        .filter(|symbol| !symbol.is_empty())
        .ok_or_else(|| Error::Argument("`symbol` is empty".to_owned()))
}

/// Where a name is defined, with its kind, scope and signature. Exact matches come first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindDefinitions {
    symbol: String,
    #[serde(default = "here")]
    path: String,
    language: Option<String>,
    /// false: any name that contains it, in any case
    #[serde(default)]
    exact_match: bool,
    max_results: Option<usize>,
}

impl Run for FindDefinitions {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let typed = require(&self.symbol)?;
        let named: rustc_hash::FxHashSet<i64> =
            naming::find(call.now_at(&place)?.snapshot(), typed)?
                .iter()
                .map(|named| named.id)
                .collect();
        let part = typed.to_lowercase();
        let fits = |id, name: &str| {
            named.contains(&id) || (!self.exact_match && name.to_lowercase().contains(&part))
        };
        let mut found = symbols(call, &place, self.language.as_deref(), fits)?;
        found.sort_by_key(|symbol| (!typed.ends_with(&symbol.name), path::is_test(&symbol.file)));
        let entries = found.iter().take(limit(self.max_results)).map(|symbol| {
            call.shows_definition(&symbol.name);
            let mut entry = symbol.entry(call, &place);
            entry["signature"] = symbol.signature.as_str().into();
            entry
        });
        let answer = json!({ "symbol": self.symbol, "path": place.path.to_string_lossy() });
        Ok(Reply::json(listing(answer, ["definitions", "total"], entries.collect(), found.len())))
    }
}

/// Every symbol in a file or directory: functions, classes, members, variables and constants.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSymbols {
    path: String,
    /// Such as function, method, class, variable
    kind: Option<String>,
    language: Option<String>,
    max_results: Option<usize>,
}

impl Run for GetSymbols {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let mut found = symbols(call, &place, self.language.as_deref(), |_, _| true)?;
        if let Some(kind) = self.kind.map(|kind| kind.to_lowercase()) {
            let meant = OTHER_KINDS
                .iter()
                .find(|(other, _)| *other == kind)
                .map_or(&[][..], |(_, meant)| meant);
            if meant.is_empty() && KINDS.split(' ').all(|known| known != kind) {
                return Err(Error::Argument(format!(
                    "`{kind}` is no kind\nhelp: the kinds are {KINDS}"
                )));
            }
            found.retain(|symbol| {
                symbol.kind == kind
                    || meant.contains(&&*symbol.kind)
                    || (kind == "variable" && symbol.kind == "constant")
            });
        }
        let entries =
            found.iter().take(limit(self.max_results)).map(|symbol| symbol.entry(call, &place));
        let answer = json!({ "path": place.path.to_string_lossy() });
        Ok(Reply::json(listing(answer, ["symbols", "total"], entries.collect(), found.len())))
    }
}

/// Every line where code uses a name, whichever definition it means; not comments or strings.
/// For the callers of one definition, use impact.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindReferences {
    symbol: String,
    #[serde(default = "here")]
    path: String,
    language: Option<String>,
    max_results: Option<usize>,
}

impl Run for FindReferences {
    fn run(self, call: &Call) -> Result<Reply> {
        let place = call.bounds.existing(&self.path)?;
        let name = naming::last_part(require(&self.symbol)?);
        let mut found = uses::find(call, &place, name, self.language.as_deref())?;
        let defined = symbols(call, &place, None, |_, own| own == name)?;
        let defined: rustc_hash::FxHashSet<_> =
            defined.iter().map(|symbol| (&symbol.file, symbol.line)).collect();
        found.retain(|Use { file, at, .. }| !defined.contains(&(file, at.line.into())));
        found.dedup_by(|a, b| (&a.file, a.at.line) == (&b.file, b.at.line));
        let entries = found.iter().take(limit(self.max_results)).map(|Use { file, at, text }| {
            call.shows(&place.spell(file));
            call.shows_uses(name);
            json!({ "file": place.spell(file), "line": at.line, "content": text })
        });
        let mut answer = json!({ "symbol": self.symbol, "path": place.path.to_string_lossy() });
        let doubtful = self.in_gaps(call, &place, name)?;
        if !doubtful.is_empty() {
            answer["total_doubtful"] = doubtful.len().into();
            answer["doubtful"] = doubtful.into_iter().take(MAX_DOUBTFUL).collect();
        }
        Ok(Reply::json(listing(answer, ["references", "total"], entries.collect(), found.len())))
    }
}

impl FindReferences {
    /// The lines that have the name, in code that is not understood.
    fn in_gaps(&self, call: &Call, place: &Place, name: &str) -> Result<Vec<Value>> {
        let types = FileTypes::named(self.language.as_deref())?;
        let mut entries = Vec::new();
        for mention in call.now_at(place)?.mentions_of_name(name)? {
            if place.holds(&mention.file) && types.has(&mention.file) {
                entries.push(json!({
                    "file": place.spell(&mention.file),
                    "line": mention.line,
                    "content": mention.text,
                    "reason": mention.reason.as_str(),
                }));
            }
        }
        Ok(entries)
    }
}
