//! The project as the phase machine sees it. Whatever cannot be read counts as absent.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;

use super::{Definition, Session, World};
use crate::agent::Call;
use crate::analysis::{Analysis, Scope};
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
    pub analysis: Rc<Analysis>,
    model: OnceCell<Result<Model, String>>,
    size: OnceCell<Size>,
    related: RefCell<BTreeMap<String, Option<Vec<Definition>>>>,
}

#[derive(Clone, Copy)]
struct Size {
    symbols: usize,
    files: usize,
}

impl<'a> Project<'a> {
    pub fn of(call: &'a Call) -> Result<Self> {
        Ok(Self {
            call,
            analysis: call.now()?,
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

    fn size(&self) -> Size {
        *self.size.get_or_init(|| {
            let (symbols, files) = self.analysis.size();
            Size { symbols, files }
        })
    }

    /// The labels of the symbols to judge: all of a small project, or else what a search finds.
    fn candidates(&self, feature: &str) -> Result<Vec<String>> {
        let mut labels = Vec::new();
        let mut add = |file: &str, qualified: &str, kind: &str| {
            if !matches!(kind, "module" | "section" | "key") {
                labels.push(format!("{file}:{qualified}"));
            }
        };
        if self.model().is_ok() && self.symbol_count() <= CANDIDATES {
            let columns = ["file", "qualified", "kind"];
            self.analysis.snapshot().scan("symbol", &[], columns, |[file, qualified, kind]| {
                add(file.text(), qualified.text(), kind.text());
            })?;
        } else {
            // That the project has nothing on a subject must hold of other words for it too.
            let scope = Scope { always_by_meaning: true, ..Scope::default() };
            for hit in self.analysis.search(feature, CANDIDATES, &scope, Need::IfPresent)?.hits {
                add(&hit.file, &hit.qualified, &hit.kind);
            }
        }
        Ok(labels)
    }

    fn find_related(&self, feature: &str) -> Option<Vec<Definition>> {
        let labels = self.candidates(feature).ok()?;
        let mut found: Vec<Definition> =
            labels.iter().filter_map(|label| self.definitions(label).pop()).collect();
        found.retain(|symbol| {
            self.similarity(feature, symbol).is_none_or(|value| value >= ON_THE_SUBJECT)
        });
        // Words alone cannot tell that a project has nothing on a subject.
        (self.model().is_ok() || !found.is_empty()).then_some(found)
    }

    /// The model, or why there is none.
    pub fn model(&self) -> &Result<Model, String> {
        self.model.get_or_init(|| self.analysis.model(Need::Fetch).map_err(|why| why.to_string()))
    }

    fn named(&self, name: &str) -> Vec<Named> {
        let mut found = naming::find(self.analysis.snapshot(), name).unwrap_or_default();
        found.retain(|named| named.qualified != MODULE_NAME);
        found
    }
}

impl World for Project<'_> {
    fn definitions(&self, name: &str) -> Vec<Definition> {
        let has = |relation, column, id: i64| {
            self.analysis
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

    fn symbol_count(&self) -> usize {
        self.size().symbols
    }

    fn file_count(&self) -> usize {
        self.size().files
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
        let taught =
            self.analysis.learned_like(feature, Some(model)).unwrap_or_default().into_iter();
        let taught =
            taught.filter(|(_, other, _)| other.id == named.id).map(|(pair, ..)| pair.similarity);
        Some(taught.fold(self.analysis.similarity(model, feature, &named).ok()?, f64::max))
    }
}

/// A row of the saved query `callers`.
#[derive(Deserialize)]
struct CallSite {
    file: String,
    line: u32,
    caller: String,
    definition: String,
}

/// The calls of the session's symbols, or of those among them in one file, from files that it has
/// not explored.
pub fn unexplored_callers(
    call: &Call,
    session: &Session,
    file: Option<&str>,
) -> Result<Vec<String>> {
    let project = Project::of(call)?;
    let state = &session.state;
    let symbols = state.symbols.iter().filter(|symbol| file.is_none_or(|file| symbol.file == file));
    let ids: Vec<i64> =
        symbols.flat_map(|symbol| project.named(&symbol.label())).map(|named| named.id).collect();
    let mut sites: Vec<CallSite> = project.analysis.rows("callers", &[("symbol", ids.into())])?;
    sites.retain(|site| !state.files.contains(&site.file));
    let mut lines = Vec::new();
    for CallSite { file, line, caller, definition } in sites.iter().take(MAX_CALLERS) {
        lines.push(format!("{file}:{line} {caller} calls {definition}"));
    }
    if sites.len() > MAX_CALLERS {
        lines.push(format!("and {} more, which find_references lists", sites.len() - MAX_CALLERS));
    }
    Ok(lines)
}
