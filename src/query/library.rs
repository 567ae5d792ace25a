//! The saved queries: those in `datalog/`, and a project's own in `.codalog/queries/`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::Query;
use super::folder::{QueryFile, QueryFolder, stem_with};
use crate::error::{Error, Result, suggest};
use crate::index::RuleRow;
use crate::source::Root;

const BUILT_IN_ORIGIN: &str = "built-in";
const EXTENSION: &str = "dl";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/datalog");

/// The folder of the queries that only the program asks. They are no commands, resources or rules.
const INTERNAL_FOLDER: &str = "internal";

static BUILT_IN: LazyLock<Library> = LazyLock::new(|| {
    Library::compiled_in(FILES.dirs().filter(|folder| folder.path() != INTERNAL_FOLDER))
});
static INTERNAL: LazyLock<Library> =
    LazyLock::new(|| Library::compiled_in(FILES.get_dir(INTERNAL_FOLDER)));

/// A project's query as it was read, or why it cannot be used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedText {
    name: String,
    origin: String,
    text: Result<String, String>,
}

#[derive(Debug)]
pub struct Saved {
    /// The stem of its file.
    pub name: String,
    pub origin: String,
    /// A broken file keeps its name, so that using it shows the fault.
    query: Result<Query, String>,
}

impl Saved {
    pub fn is_built_in(&self) -> bool {
        self.origin == BUILT_IN_ORIGIN
    }

    pub fn query(&self) -> Result<&Query> {
        self.query.as_ref().map_err(|why| Error::Query(why.clone()))
    }
}

#[derive(Debug, Default, Clone)]
pub struct Library {
    /// By the name of the rule.
    queries: BTreeMap<String, Arc<Saved>>,
    problems: Vec<String>,
    /// Those of the problems that are about folders, in which any query may lie.
    unlisted: Vec<String>,
    texts: Arc<[SavedText]>,
}

fn rule_name(name: &str) -> String {
    name.replace('-', "_")
}

/// The text of the query that `files`, which are one or more, all claim to be.
fn read(root: &Root, files: &[QueryFile]) -> Result<String, String> {
    let [QueryFile { origin, .. }] = files else {
        let origins = Vec::from_iter(files.iter().map(|file| file.origin.as_str()));
        return Err(format!(
            "more than one query is named `{}`: {}\n\
             help: a query's name is its file's, wherever that lies; rename or remove one",
            files[0].name,
            origins.join(", ")
        ));
    };
    let text = root.read(origin).map_err(|why| why.to_string())?;
    text.ok_or_else(|| format!("{origin} has just been removed"))
}

impl Library {
    fn compiled_in(folders: impl IntoIterator<Item = &'static Dir<'static>>) -> Self {
        let mut library = Self::default();
        for file in folders.into_iter().flat_map(Dir::files) {
            if let Some(name) = stem_with(file.path(), EXTENSION) {
                let query = Query::parse(name, file.contents_utf8().unwrap_or_default());
                library.add(name, BUILT_IN_ORIGIN, query.map_err(|why| why.to_string()));
            }
        }
        library
    }

    /// The built-in queries, and the project's as they are on disk now.
    pub fn of(root: &Root) -> Result<Self> {
        let QueryFolder { mut files, problems } = QueryFolder::list(root, EXTENSION)?;
        files.sort_by_cached_key(|file| rule_name(&file.name));
        let mut texts = Vec::new();
        for namesakes in files.chunk_by(|a, b| rule_name(&a.name) == rule_name(&b.name)) {
            texts.push(SavedText {
                name: namesakes[0].name.clone(),
                origin: namesakes[0].origin.clone(),
                text: read(root, namesakes),
            });
        }
        let mut library = Self::with(texts);
        library.problems.extend_from_slice(&problems);
        library.unlisted = problems;
        Ok(library)
    }

    /// The built-in queries, and a project's as they were once read.
    pub(super) fn with(texts: Vec<SavedText>) -> Self {
        let mut library = BUILT_IN.clone();
        for SavedText { name, origin, text } in &texts {
            let parse = |text: String| Query::parse(origin, &text).map_err(|why| why.to_string());
            library.add(name, origin, text.clone().and_then(parse));
        }
        library.texts = texts.into();
        library
    }

    pub(super) fn texts(&self) -> &[SavedText] {
        &self.texts
    }

    fn add(&mut self, name: &str, origin: &str, query: Result<Query, String>) {
        self.problems.extend(query.as_ref().err().cloned());
        let saved = Saved { name: name.to_owned(), origin: origin.to_owned(), query };
        self.queries.insert(rule_name(name), Arc::new(saved));
    }

    /// Hyphens and underscores are the same in a name.
    pub fn find(&self, name: &str) -> Option<&Saved> {
        self.queries.get(&rule_name(name)).map(Arc::as_ref)
    }

    /// What a name means in `user`. A project's query outranks a built-in one, except in the built-in
    /// ones themselves and in the project's query of that very name.
    pub fn used_by(&self, user: &Query, name: &str) -> Option<&Saved> {
        let is_user =
            |saved: &Saved| saved.query.as_ref().is_ok_and(|own| own.origin() == user.origin());
        match self.find(name) {
            Some(saved) if self.is_built_in(user) || is_user(saved) => {
                BUILT_IN.find(name).or(Some(saved))
            }
            found => found,
        }
    }

    /// For the program's own questions, which no project's query changes. It finds those of
    /// `datalog/internal/` too.
    pub fn built_in(name: &str) -> Result<&'static Query> {
        BUILT_IN.find(name).map_or_else(|| INTERNAL.get(name), Saved::query)
    }

    pub fn get(&self, name: &str) -> Result<&Query> {
        let Some(saved) = self.find(name) else {
            let help = match self.unlisted.first() {
                Some(why) => format!("it may be among those that were not read: {why}"),
                None => suggest(name, self.iter().map(|saved| &*saved.name)),
            };
            return Err(Error::Argument(format!("no saved query is named `{name}`\nhelp: {help}")));
        };
        saved.query()
    }

    pub fn is_built_in(&self, query: &Query) -> bool {
        let is_it = |saved: &Saved| saved.query.as_ref().is_ok_and(|own| std::ptr::eq(own, query));
        BUILT_IN.iter().any(is_it) || INTERNAL.iter().any(is_it)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Saved> {
        self.queries.values().map(Arc::as_ref)
    }

    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        self.queries.keys().map(String::as_str)
    }

    /// Why some of the project's files cannot be used. The others work all the same.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn rows(&self) -> Vec<RuleRow> {
        let row = |saved: &Saved| {
            let query = saved.query.as_ref().ok()?;
            Some(RuleRow {
                name: saved.name.clone(),
                doc: query.doc.clone(),
                params: query.signature(),
                text: query.text().to_owned(),
                origin: saved.origin.clone(),
            })
        };
        self.iter().filter_map(row).collect()
    }
}
