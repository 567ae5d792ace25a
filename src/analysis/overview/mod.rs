//! What a newcomer needs to know of a project. Each list is the answer of a query in `datalog/overview/`.

mod question;
mod readme;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Analysis;
use super::selection::side_by_side;
use crate::error::Result;
use crate::query::Argument;
use crate::source::path;

/// More than any page has room for.
const MAX_RANKED: u32 = 40;

#[derive(Debug, Serialize)]
pub struct Overview {
    pub name: String,
    /// The prefix of the paths that it is about.
    pub path: String,
    pub repositories: Vec<Repository>,
    pub languages: Vec<Language>,
    pub frameworks: Vec<Framework>,
    pub libraries: Vec<Library>,
    pub packages: Vec<Package>,
    pub parts: Vec<Part>,
    pub dependencies: Vec<Dependency>,
    pub ways_in: Vec<WayIn>,
    pub central_types: Vec<CentralType>,
    pub tests: Vec<TestFolder>,
    /// The paths that hold code which cannot be read, such as a submodule that is not checked out.
    pub unread: Option<String>,
    /// The web frameworks that it imports and whose routes are not read.
    pub unread_routes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Repository {
    /// It is empty for the root.
    pub folder: String,
    /// The first sentences of its README.
    pub about: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Language {
    pub language: String,
    pub files: usize,
    pub lines: usize,
    pub is_read: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Framework {
    pub purpose: Purpose,
    pub framework: String,
    pub manifest: Option<String>,
}

/// In the order in which a newcomer asks about them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Web,
    Interface,
    Data,
    Jobs,
    Commands,
    Tests,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    pub files: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    pub kind: String,
    pub ecosystem: String,
    pub manifest: String,
    pub lines: usize,
    pub uses: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Part {
    pub part: String,
    pub role: Role,
    pub language: String,
    pub files: usize,
    pub lines: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Product,
    Examples,
    Vendored,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Dependency {
    pub from: String,
    pub to: String,
    pub how: How,
    pub files: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Code,
    Http,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WayIn {
    pub kind: String,
    pub detail: Option<String>,
    pub file: String,
    pub line: u32,
    pub qualified: String,
    pub manifest: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CentralType {
    pub name: String,
    pub qualified: String,
    pub kind: String,
    pub file: String,
    pub line: u32,
    pub files: usize,
    pub doc: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TestFolder {
    pub folder: String,
    pub is_beside: bool,
    pub language: String,
    pub files: usize,
    pub lines: usize,
}

/// An overview with the files within its parts, for a page on which they can be opened.
#[derive(Debug, Serialize)]
pub struct Map {
    #[serde(flatten)]
    pub overview: Overview,
    files: Vec<MapFile>,
    /// Between positions in `files`.
    links: Vec<(usize, usize, How)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct MapFile {
    file: String,
    part: String,
    language: String,
    lines: usize,
}

#[derive(Deserialize)]
struct ImportedFramework {
    name: String,
    is_read: bool,
    file: String,
}

#[derive(Deserialize)]
struct FileDependency {
    from: String,
    to: String,
    how: How,
}

impl Overview {
    pub fn product_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| part.role == Role::Product)
    }
}

impl Analysis {
    /// `within` is a prefix of paths, which may be empty.
    pub(crate) fn overview(&self, within: &str) -> Result<Overview> {
        let within = &self.as_prefix(within);
        self.keep_packages()?;
        // These two take the longest, and wait for little that the others need.
        let (ways_in, dependencies) = side_by_side(
            || self.listed("ways-in", within),
            || self.listed("part-dependencies", within),
        );
        let name = self.root().path().file_name().unwrap_or_default();
        Ok(Overview {
            name: name.to_string_lossy().into_owned(),
            path: within.to_owned(),
            repositories: self.repositories(within)?,
            languages: self.listed("languages", within)?,
            frameworks: self.listed("stack", within)?,
            libraries: self.ranked_in("libraries", within)?,
            packages: self.listed("packages", within)?,
            parts: self.listed("parts", within)?,
            dependencies: dependencies?,
            ways_in: ways_in?,
            central_types: self.ranked_in("central-types", within)?,
            tests: self.listed("test-folders", within)?,
            unread: self.hidden_sources()?,
            unread_routes: self.unread_routes(within)?,
        })
    }

    /// `Repository` is a question about the whole only if no symbol has that name.
    pub(crate) fn asks_for_overview(&self, query: &str) -> Result<bool> {
        Ok(question::is_about_the_whole(query) && self.named_in(query)?.1)
    }

    pub(crate) fn map(&self, within: &str) -> Result<Map> {
        let overview = self.overview(within)?;
        let mut files: Vec<MapFile> = self.listed("map-files", &overview.path)?;
        files.sort_by(|a, b| a.file.cmp(&b.file));
        let position = |file: &str| files.binary_search_by(|it| it.file.as_str().cmp(file)).ok();
        let link = |it: &FileDependency| Some((position(&it.from)?, position(&it.to)?, it.how));
        let dependencies: Vec<FileDependency> = self.listed("file-dependencies", &overview.path)?;
        let links = dependencies.iter().filter_map(link).collect();
        Ok(Map { overview, files, links })
    }

    fn unread_routes(&self, within: &str) -> Result<Vec<String>> {
        let mut imported: Vec<ImportedFramework> = self.rows("frameworks", &[])?;
        imported.retain(|it| !it.is_read && it.file.starts_with(within));
        Ok(imported.into_iter().map(|it| it.name).collect())
    }

    /// The folder `web` must not take in `website`.
    fn as_prefix(&self, within: &str) -> String {
        let place = path::follow("", within.trim_end_matches('*'));
        if self.root().file(&place).is_dir() { path::prefix(&place) } else { place }
    }

    fn listed<T: DeserializeOwned>(&self, query: &str, within: &str) -> Result<Vec<T>> {
        self.rows(query, &[("path", Argument::from(within))])
    }

    fn ranked_in<T: DeserializeOwned>(&self, query: &str, within: &str) -> Result<Vec<T>> {
        self.rows(query, &[("path", within.into()), ("limit", MAX_RANKED.into())])
    }

    /// The folder that is asked about, and the checkouts in it.
    fn repositories(&self, within: &str) -> Result<Vec<Repository>> {
        let mut folders = vec![within.trim_end_matches('/').to_owned()];
        let checkouts = self.checkouts()?;
        folders.extend(checkouts.iter().filter(|it| it.starts_with(within)).map(str::to_owned));
        let described =
            |folder: String| Repository { about: readme::about(self.root(), &folder), folder };
        Ok(folders.into_iter().map(described).collect())
    }
}
