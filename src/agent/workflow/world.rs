//! The project as the phase machine sees it. Whatever cannot be read counts as absent.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::agent::Call;
use crate::agent::workflow::{Definition, Session, World};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::query::naming::{self, Named};
use crate::search::{Model, Need};

const MAX_CALLERS: usize = 20;
/// How many symbols are judged to tell what the project has on a subject.
const CANDIDATES: usize = 30;
/// Halfway from rejected to approved. A short phrase is loosely related to almost any name.
const ON_THE_SUBJECT: f64 = 0.45;

pub struct Project<'a> {
    call: &'a Call<'a>,
    pub moment: Rc<Analysis>,
    model: OnceCell<Result<Model, String>>,
    size: OnceCell<(usize, usize)>,
    related: RefCell<BTreeMap<String, Option<Vec<Definition>>>>,
}

impl<'a> Project<'a> {
    pub fn of(call: &'a Call) -> Result<Self> {
        Ok(Self {
            call,
            moment: call.now()?,
            model: OnceCell::new(),
            size: OnceCell::new(),
            related: RefCell::default(),
        })
    }

    /// With the model fetched, which must not be done while a session is locked.
    pub fn to_judge(call: &'a Call) -> Result<Self> {
        let project = Self::of(call)?;
        if call.current_session()?.is_some() {
            project.model();
        }
        Ok(project)
    }

    /// A small project is judged whole, and a larger one by what a search finds.
    fn find_related(&self, feature: &str) -> Option<Vec<Definition>> {
        let has_model = self.model().is_ok();
        let is_code = |kind: &str| !matches!(kind, "module" | "section" | "key");
        let mut labels = Vec::new();
        if has_model && self.size().0 <= CANDIDATES {
            let label = |[file, qualified, kind]: [crate::store::Cell; 3]| {
                labels.extend(
                    is_code(kind.text()).then(|| format!("{}:{}", file.text(), qualified.text())),
                )
            };
            self.moment
                .snapshot()
                .scan("symbol", &[], ["file", "qualified", "kind"], label)
                .ok()?;
        } else {
            let hits = self
                .moment
                .search(feature, CANDIDATES, &Default::default(), Need::IfPresent)
                .ok()?
                .hits;
            labels.extend(
                hits.iter()
                    .filter(|hit| is_code(&hit.kind))
                    .map(|hit| format!("{}:{}", hit.file, hit.qualified)),
            );
        }
        let mut found: Vec<Definition> =
            labels.iter().filter_map(|label| self.definitions(label).pop()).collect();
        found.retain(|symbol| {
            self.similarity(feature, symbol).is_none_or(|value| value >= ON_THE_SUBJECT)
        });
        // Words alone cannot tell that a project has nothing on a subject.
        Some(found).filter(|found| has_model || !found.is_empty())
    }

    /// The model, or why there is none.
    pub fn model(&self) -> &Result<Model, String> {
        self.model.get_or_init(|| self.moment.model(Need::Fetch).map_err(|why| why.to_string()))
    }

    fn named(&self, name: &str) -> Vec<Named> {
        let mut found = naming::find(self.moment.snapshot(), name).unwrap_or_default();
        found.retain(|named| named.qualified != MODULE_NAME);
        found
    }
}

impl World for Project<'_> {
    fn definitions(&self, name: &str) -> Vec<Definition> {
        let has = |relation, column, id: i64| {
            self.moment
                .snapshot()
                .select(relation, &[(column, id.into())], [])
                .is_ok_and(|rows| !rows.is_empty())
        };
        let definition = |Named { file, qualified, id, .. }: Named| Definition {
            name: naming::last_part(&qualified).to_owned(),
            is_used: has("call", "callee", id) || has("reference", "target", id),
            qualified,
            file,
        };
        self.named(name).into_iter().map(definition).collect()
    }

    fn file(&self, path: &str) -> Option<String> {
        self.call.bounds.file(path).ok().map(|place| place.shown())
    }

    fn size(&self) -> (usize, usize) {
        *self.size.get_or_init(|| self.moment.size())
    }

    fn related(&self, feature: &str) -> Option<Vec<Definition>> {
        self.related
            .borrow_mut()
            .entry(feature.to_owned())
            .or_insert_with(|| self.find_related(feature))
            .clone()
    }

    fn similarity(&self, feature: &str, symbol: &Definition) -> Option<f64> {
        let model = self.model().as_ref().ok()?;
        let named = self.named(&symbol.label()).pop()?;
        let taught = self.moment.learned_like(feature, Some(model)).unwrap_or_default().into_iter();
        let taught =
            taught.filter(|(_, other, _)| other.id == named.id).map(|(pair, ..)| pair.similarity);
        Some(taught.fold(self.moment.similarity(model, feature, &named).ok()?, f64::max))
    }
}

/// The calls of the session's symbols, or of those among them in one file, from files that it has
/// not explored.
pub fn unexplored_callers(call: &Call, session: &Session, file: Option<&str>) -> Result<Value> {
    let project = Project::of(call)?;
    let state = &session.state;
    let symbols = state.symbols.iter().filter(|symbol| file.is_none_or(|file| symbol.file == file));
    let ids: Vec<i64> =
        symbols.flat_map(|symbol| project.named(&symbol.label())).map(|named| named.id).collect();
    let mut rows: Vec<Value> = project.moment.rows("callers", &[("symbol", ids.into())])?;
    rows.retain(|row| row["file"].as_str().is_some_and(|file| !state.files.contains(file)));
    let line = |row: &Value| {
        let [file, line, caller, callee] = ["file", "line", "caller", "definition"]
            .map(|field| crate::analysis::plain(&row[field]).into_owned());
        format!("{file}:{line} {caller} calls {callee}")
    };
    let more = (rows.len() > MAX_CALLERS)
        .then(|| format!("and {} more, which impact lists", rows.len() - MAX_CALLERS));
    Ok(json!(Vec::from_iter(rows.iter().take(MAX_CALLERS).map(line).chain(more))))
}
