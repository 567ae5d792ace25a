//! The saved queries: those in `datalog/`, and a project's own in `.codalog/queries/`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};

use super::Query;
use crate::error::{Error, Result, suggest};
use crate::index::RuleRow;
use crate::source::{self, Root};

pub const PROJECT_FOLDER: &str = ".codalog/queries";
const BUILT_IN_ORIGIN: &str = "built-in";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/datalog");

static BUILT_IN: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::default();
    for file in FILES.files() {
        if let Some(name) = query_name(file.path()).filter(|&name| name != "schema") {
            let query = Query::parse(name, file.contents_utf8().unwrap_or_default());
            library.add(name, BUILT_IN_ORIGIN, query);
        }
    }
    library
});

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
    root: PathBuf,
}

fn query_name(path: &Path) -> Option<&str> {
    let is_query = path.extension()?.eq_ignore_ascii_case("dl");
    path.file_stem()?.to_str().filter(|stem| is_query && !stem.starts_with('.'))
}

fn rule_name(name: &str) -> String {
    name.replace('-', "_")
}

impl Library {
    /// The built-in queries, and the project's as they are on disk now.
    pub fn of(root: &Root) -> Result<Self> {
        let (mut library, folder) = (
            Self { root: root.path().to_owned(), ..BUILT_IN.clone() },
            root.path().join(PROJECT_FOLDER),
        );
        let entries = match root.inside(PROJECT_FOLDER)?.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(library),
            entries => entries.map_err(Error::io("list", &folder))?,
        };
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        for path in &paths {
            let Some(name) = query_name(path) else { continue };
            let origin =
                format!("{PROJECT_FOLDER}/{}", path.file_name().unwrap_or_default().display());
            let text = source::read(path)
                .map_err(|why| Error::Query(format!("{origin}: {}", why.as_str())));
            library.add(name, &origin, text.and_then(|(text, _)| Query::parse(&origin, &text)));
        }
        Ok(library)
    }

    fn add(&mut self, name: &str, origin: &str, query: Result<Query>) {
        if let Some(taken) = self.find(name).filter(|taken| !taken.is_built_in()) {
            let problem =
                format!("{origin} is not used: `{name}` is already a query ({})", taken.origin);
            return self.problems.push(problem);
        }
        let query = query.map_err(|why| why.to_string());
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

    /// For the program's own questions, which no project's query changes.
    pub fn built_in(name: &str) -> Result<&'static Query> {
        BUILT_IN.get(name)
    }

    pub fn get(&self, name: &str) -> Result<&Query> {
        let Some(saved) = self.find(name) else {
            let help = suggest(name, self.iter().map(|saved| &*saved.name));
            return Err(Error::Argument(format!("no saved query is named `{name}`\nhelp: {help}")));
        };
        saved.query()
    }

    /// The root of the project whose queries these are.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_built_in(&self, query: &Query) -> bool {
        BUILT_IN.iter().any(|saved| saved.query.as_ref().is_ok_and(|own| std::ptr::eq(own, query)))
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
