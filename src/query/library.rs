//! The saved queries: those in `datalog/`, and a project's own in `.codalog/queries/`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::Query;
use super::folder::{QueryFile, QueryFolder, stem_with};
use super::syntax::Span;
use crate::error::{Error, Result, suggest};
use crate::index::RuleRow;
use crate::source::Root;
use crate::source::config::{Config, ConfiguredCheck};
use crate::store::Snapshot;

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
    /// A broken file keeps its name, so that using it shows the fault. Of a built-in file this is
    /// only the header, since a command uses few of them.
    header: Result<Query, String>,
    whole: OnceLock<Result<Query, String>>,
}

impl Saved {
    fn header(&self) -> Option<&Query> {
        self.header.as_ref().ok()
    }

    /// The whole query, if it has been parsed.
    fn parsed(&self) -> Option<&Query> {
        if self.is_built_in() { self.whole.get()?.as_ref().ok() } else { self.header() }
    }

    fn adds(&self) -> &[Span] {
        self.header().map_or(&[], |header| &header.sharing.adds)
    }

    pub fn is_check(&self) -> bool {
        self.header().is_some_and(|header| header.check.is_some())
    }

    pub fn is_built_in(&self) -> bool {
        self.origin == BUILT_IN_ORIGIN
    }

    pub fn query(&self) -> Result<&Query> {
        let query = match &self.header {
            Ok(header) if self.is_built_in() => self.whole.get_or_init(|| {
                Query::parse(&self.name, header.text()).map_err(|why| why.to_string())
            }),
            whole_or_broken => whole_or_broken,
        };
        query.as_ref().map_err(|why| Error::Query(why.clone()))
    }
}

#[derive(Debug, Default, Clone)]
pub struct Library {
    /// By the name of the rule.
    queries: BTreeMap<String, Arc<Saved>>,
    /// The files that add rows to shared rules, by the same names.
    additions: BTreeMap<String, Arc<Saved>>,
    /// Why a project's file that is meant to add rows cannot. No shared rule is complete then.
    broken_addition: Option<String>,
    problems: Vec<String>,
    /// Those of the problems that are about folders, in which any query may lie.
    unlisted: Vec<String>,
    texts: Arc<[SavedText]>,
    configured_checks: BTreeMap<String, ConfiguredCheck>,
    /// Why the config cannot be read. Listing and showing queries work all the same.
    broken_config: Option<String>,
}

fn rule_name(name: &str) -> String {
    name.replace('-', "_")
}

/// It is asked of a text that cannot be parsed.
fn has_adds_line(text: &str) -> bool {
    text.lines().any(|line| line.split_whitespace().next() == Some("adds"))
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

/// Of a file that cannot be read, only the folder can tell.
fn may_add(root: &Root, file: &QueryFile) -> bool {
    match root.read(&file.origin) {
        Ok(text) => text.is_some_and(|text| has_adds_line(&text)),
        Err(_) => file.origin.contains("/frameworks/"),
    }
}

impl Library {
    fn compiled_in(folders: impl IntoIterator<Item = &'static Dir<'static>>) -> Self {
        let mut library = Self::default();
        for file in folders.into_iter().flat_map(Dir::files) {
            if let Some(name) = stem_with(file.path(), EXTENSION) {
                let query = Query::parse_header(name, file.contents_utf8().unwrap_or_default());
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
        let mut unread_addition = None;
        for namesakes in files.chunk_by(|a, b| rule_name(&a.name) == rule_name(&b.name)) {
            let text = read(root, namesakes);
            if let Err(why) = &text
                && namesakes.iter().any(|file| may_add(root, file))
            {
                unread_addition.get_or_insert(why.clone());
            }
            texts.push(SavedText {
                name: namesakes[0].name.clone(),
                origin: namesakes[0].origin.clone(),
                text,
            });
        }
        let mut library = Self::with(texts);
        library.broken_addition = library.broken_addition.or(unread_addition);
        library.problems.extend_from_slice(&problems);
        library.unlisted = problems;
        match Config::of(root) {
            Ok(config) => library.configured_checks = config.checks,
            Err(why) => library.broken_config = Some(why.to_string()),
        }
        Ok(library)
    }

    /// The built-in queries, and a project's as they were once read.
    pub(super) fn with(texts: Vec<SavedText>) -> Self {
        let mut library = BUILT_IN.clone();
        for SavedText { name, origin, text } in &texts {
            let parse = |text: String| Query::parse(origin, &text).map_err(|why| why.to_string());
            let query = text.clone().and_then(parse);
            if text.as_deref().is_ok_and(has_adds_line) {
                library.broken_addition = library.broken_addition.or(query.as_ref().err().cloned());
            }
            library.add(name, origin, query);
        }
        if let Err(why) = library.check_additions() {
            library.problems.push(why.to_string());
            library.broken_addition.get_or_insert(why.to_string());
        }
        library.texts = texts.into();
        library
    }

    pub(super) fn texts(&self) -> &[SavedText] {
        &self.texts
    }

    fn add(&mut self, name: &str, origin: &str, header: Result<Query, String>) {
        self.problems.extend(header.as_ref().err().cloned());
        let saved = Arc::new(Saved {
            name: name.to_owned(),
            origin: origin.to_owned(),
            header,
            whole: OnceLock::new(),
        });
        if !saved.adds().is_empty() {
            self.additions.insert(rule_name(name), saved.clone());
        }
        self.queries.insert(rule_name(name), saved);
    }

    /// Each name after a project's `adds` must be a shared rule.
    fn check_additions(&self) -> Result<()> {
        let is_shared =
            |saved: &&Saved| saved.header().is_some_and(|it| it.sharing.shared.is_some());
        let shared = self.iter().chain(BUILT_IN.iter()).filter(is_shared);
        let shared = BTreeSet::from_iter(shared.map(|saved| rule_name(&saved.name)));
        let own = self.additions.values().filter(|saved| !saved.is_built_in());
        match own.flat_map(|saved| saved.adds()).find(|name| !shared.contains(name.text())) {
            Some(name) => Err(name.error_with_help(
                format!("no shared rule is named `{}`", name.text()),
                suggest(name.text(), shared.iter().map(String::as_str)),
            )),
            None => Ok(()),
        }
    }

    /// Whether a file adds rows when a project imports `package`.
    pub(crate) fn has_addition_for(&self, package: &str) -> bool {
        let mut headers = self.additions.values().filter_map(|saved| saved.header());
        headers.any(|header| header.sharing.awaits(package))
    }

    /// Whether any file adds rows to a built-in shared rule in this project.
    pub(crate) fn has_additions(&self, rule: &str, snapshot: &Snapshot) -> Result<bool> {
        Ok(!self.additions_to(Self::built_in(rule)?, snapshot)?.is_empty())
    }

    /// The files that add rows to `query` in this project, each with the name of its rule that has them.
    pub(super) fn additions_to(
        &self,
        query: &Query,
        snapshot: &Snapshot,
    ) -> Result<Vec<(&Saved, &str)>> {
        if query.sharing.shared.is_none() {
            return Ok(Vec::new());
        }
        if let Some(why) = &self.broken_addition {
            return Err(Error::Query(why.clone()));
        }
        let stem = Path::new(query.origin()).file_stem().unwrap_or_default();
        let shared = rule_name(&stem.to_string_lossy());
        let mut additions = Vec::new();
        for saved in self.additions.values() {
            if let Some(rule) = saved.adds().iter().find(|rule| rule.text() == shared)
                && let Some(header) = saved.header()
                && header.sharing.applies(snapshot)?
            {
                additions.push((&**saved, rule.text()));
            }
        }
        Ok(additions)
    }

    /// Hyphens and underscores are the same in a name.
    pub fn find(&self, name: &str) -> Option<&Saved> {
        self.queries.get(&rule_name(name)).map(Arc::as_ref)
    }

    /// What a name means in `user`. A project's query outranks a built-in one, except in the built-in
    /// ones themselves and in the project's query of that very name.
    pub fn used_by(&self, user: &Query, name: &str) -> Option<&Saved> {
        let is_user =
            |saved: &Saved| saved.header().is_some_and(|own| own.origin() == user.origin());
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
        let is_it = |saved: &Saved| saved.parsed().is_some_and(|own| std::ptr::eq(own, query));
        BUILT_IN.iter().any(is_it) || INTERNAL.iter().any(is_it)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Saved> {
        self.queries.values().map(Arc::as_ref)
    }

    /// The config's, by their names.
    pub(crate) fn configured_checks(&self) -> Result<&BTreeMap<String, ConfiguredCheck>> {
        match &self.broken_config {
            Some(why) => Err(Error::Argument(why.clone())),
            None => Ok(&self.configured_checks),
        }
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
            let query = saved.header()?;
            Some(RuleRow {
                name: saved.name.clone(),
                doc: query.doc.clone(),
                params: query.signature(),
                text: query.text().to_owned(),
                origin: saved.origin.clone(),
                is_listed: query.is_listed(),
            })
        };
        self.iter().filter_map(row).collect()
    }
}
