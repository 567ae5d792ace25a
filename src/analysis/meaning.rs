//! Search by meaning, with what earlier sessions have taught.

use rustc_hash::FxHashMap;

use super::{Analysis, rounded};
use crate::error::{Error, Result};
use crate::index::MODULE_NAME;
use crate::journal::learning::{self, Pair};
use crate::query::naming::{self, Named};
use crate::search::{self, Found, Model, Need, Prose, Query, Request, Sources, cosine, words};
use crate::source::path;

/// Two phrases that are more alike than this ask for the same thing.
const SAME_REQUEST: f32 = 0.7;
/// A learned pair with this similarity counts in full.
const SURE_SIMILARITY: f32 = 0.6;

/// Where a search looks. By default, at every symbol.
#[derive(Default)]
pub struct Scope<'a> {
    pub is_wanted: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
    pub prose: Prose,
    /// Whether an English request is given to the model too.
    pub always_by_meaning: bool,
}

impl Analysis {
    pub(crate) fn model(&self, need: Need) -> Result<Model> {
        Model::open(self.project.index.vectors()?, need, &|what, done, total| {
            self.report(what, done, total)
        })
    }

    /// The model, or else why there is none.
    pub(crate) fn model_or_note(&self, need: Need) -> Result<Result<Model, String>> {
        match self.model(need) {
            Err(error @ (Error::Model(_) | Error::Io { .. })) => Ok(Err(error.to_string())),
            model => model.map(Ok),
        }
    }

    pub(crate) fn search(
        &self,
        text: &str,
        limit: usize,
        scope: &Scope,
        need: Need,
    ) -> Result<Found> {
        self.search_for(Query::read(text)?, limit, scope, need)
    }

    /// Only a request in another language takes the model, so `need` says nothing of an English one.
    pub(super) fn search_for(
        &self,
        query: Query,
        limit: usize,
        scope: &Scope,
        need: Need,
    ) -> Result<Found> {
        let takes_model = scope.always_by_meaning || query.is_foreign();
        let (model, why_not) = match takes_model.then(|| self.model_or_note(need)).transpose()? {
            Some(Ok(model)) => (Some(model), None),
            Some(Err(why)) => (None, Some(why)),
            None => (None, None),
        };
        // A long text has the words of many phrases by chance.
        let phrase = if query.is_report { &query.title } else { &query.prose };
        let mut learned = FxHashMap::default();
        for (pair, named, likeness) in self.learned_like(phrase, model.as_ref())? {
            let sure: &mut f32 = learned.entry(named.id).or_default();
            *sure = sure.max(likeness * (pair.similarity as f32 / SURE_SIMILARITY).min(1.0));
        }
        let request = Request {
            query,
            limit,
            is_wanted: scope.is_wanted.unwrap_or(&|_| true),
            prose: &scope.prose,
            learned: &learned,
        };
        let listener = |what: &str, done, total| self.report(what, done, total);
        let sources = Sources {
            root: self.root(),
            snapshot: self.snapshot(),
            revision: self.revision(),
            store_folder: self.project.index.folder(),
            cancel: &self.cancel,
        };
        let hits = self.project.searcher.search(&sources, model.as_ref(), request, &listener)?;
        Ok(Found {
            hits,
            note: why_not.map(|why| format!("this ranking is lexical, by words alone: {why}")),
        })
    }

    /// The pairs whose symbols still exist.
    pub(crate) fn learned(&self) -> Result<Vec<(Pair, Named)>> {
        let is_same = |old: &str, new: &str| {
            old == new || (!old.contains(':') && naming::last_part(old) == naming::last_part(new))
        };
        let mut found = Vec::new();
        for pair in learning::pairs(self.root(), is_same)? {
            let is_it = |named: &Named| !pair.symbol.contains(':') || pair.symbol == named.label();
            let named = naming::find(self.snapshot(), &pair.symbol)?.into_iter().filter(is_it);
            found.extend(named.map(|named| (pair.clone(), named)));
        }
        Ok(found)
    }

    /// The pairs whose phrase is like `text`, each with how much. Without the model, by shared words.
    pub(crate) fn learned_like(
        &self,
        text: &str,
        model: Option<&Model>,
    ) -> Result<Vec<(Pair, Named, f32)>> {
        let pairs = self.learned()?;
        let mut cosines = vec![0.0; pairs.len()];
        if let Some(model) = model
            && !pairs.is_empty()
        {
            let phrases = pairs.iter().map(|(pair, _)| pair.phrase.as_str());
            let vectors = model.embed(&Vec::from_iter(phrases.chain([text])), &|_, _, _| {})?;
            let (of_phrases, of_text) = vectors.split_at(pairs.len());
            cosines = of_phrases.iter().map(|vector| cosine(vector, &of_text[0])).collect();
        }
        let terms = words::terms(text);
        let mut alike = Vec::new();
        for ((pair, named), cosine) in pairs.into_iter().zip(cosines) {
            let own = words::terms(&pair.phrase);
            let shared = own.intersection(&terms).count() as f32 / own.len().max(1) as f32;
            let likeness = shared.max(cosine);
            if likeness >= SAME_REQUEST {
                alike.push((pair, named, likeness));
            }
        }
        Ok(alike)
    }

    /// The cosine of a phrase with a symbol's name, or with its name and first line of
    /// documentation if that is higher.
    pub(crate) fn similarity(&self, model: &Model, phrase: &str, named: &Named) -> Result<f64> {
        let doc = self.snapshot().select("symbol", &[("id", named.id.into())], ["doc"])?.pop();
        let summary =
            doc.as_ref().and_then(|[doc]| doc.as_str()?.lines().next()).unwrap_or_default();
        let name =
            if named.qualified == MODULE_NAME { path::stem(&named.file) } else { &named.qualified };
        let texts = [phrase, &words::phrase(name), &search::describe(name, summary)];
        let vectors = model.embed(&texts, &|what, done, total| self.report(what, done, total))?;
        let to_name = cosine(&vectors[0], &vectors[1]);
        let to_description = cosine(&vectors[0], &vectors[2]);
        Ok(rounded(to_name.max(to_description).into()))
    }
}
