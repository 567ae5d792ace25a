//! What a reviewer wants to know of a change besides its impact.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::changed::ChangeKind;
use super::{Broken, Changed, Impact, Site};
use crate::analysis::gaps::Gap;
use crate::analysis::{Analysis, Tests};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::lang::Language;
use crate::query::{Argument, naming};
use crate::source::{GapReason, path};

pub struct Review<'a> {
    /// It is of symbols that the user has named, and not of the changes since a git ref.
    pub is_planned: bool,
    /// Code first, then tests, then the files that are no code.
    pub files: Vec<ChangedFile>,
    pub broken: Vec<Broken>,
    pub signatures: Vec<Signature>,
    /// The uses of changed symbols by code that is neither changed nor a test, once for each user.
    pub users: Vec<Use>,
    /// The nearest first.
    pub reached: Vec<Reached>,
    pub tests: Tests<'a>,
    pub untested: Vec<Untested>,
    pub unseen: Unseen,
}

/// Its lists have qualified names. A member of what is added or removed is not listed itself.
#[derive(Default)]
pub struct ChangedFile {
    pub path: String,
    pub is_code: bool,
    pub is_added: bool,
    pub is_removed: bool,
    pub has_top_level_edit: bool,
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub removed: Vec<String>,
    /// What it selects, if it is not followed as code.
    pub note: Option<String>,
}

#[derive(Deserialize)]
pub struct Signature {
    pub file: String,
    pub line: u32,
    pub qualified: String,
    pub before: String,
    pub after: String,
    /// Those in code that the change leaves alone come first.
    #[serde(skip)]
    pub uses: Vec<Use>,
    id: i64,
}

#[derive(Clone, Deserialize)]
pub struct Use {
    pub file: String,
    pub line: u32,
    /// The definition around it.
    pub qualified: String,
    /// The name of the changed symbol.
    #[serde(skip)]
    pub used: String,
    /// The change has edited that definition too.
    #[serde(skip)]
    pub is_changed: bool,
    is_test: bool,
    is_type: bool,
    target: i64,
    id: i64,
}

#[derive(Debug, Deserialize)]
pub struct Reached {
    pub kind: EntryKind,
    pub depth: u32,
    pub name: String,
    pub file: String,
    pub line: u32,
    /// The nearest changed symbol.
    pub through: String,
    /// If not, and it is no steps away, it has used what is removed.
    #[serde(skip)]
    pub is_changed: bool,
    id: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    Route,
    Page,
    Component,
    /// A job, a consumer or a command.
    #[serde(other)]
    Job,
}

#[derive(Deserialize)]
pub struct Untested {
    pub file: String,
    pub line: u32,
    pub qualified: String,
}

/// What the rest of a review may lack.
pub struct Unseen {
    /// Those in changed files, and the sources in which no name can be sought.
    pub gaps: Vec<Gap>,
    /// By name, the lines that may use a changed symbol and are not known to.
    pub doubtful: BTreeMap<String, Vec<Site>>,
    /// The web frameworks whose routes are not read.
    pub frameworks: Vec<String>,
}

impl Analysis {
    pub(crate) fn review<'a>(&self, impact: Impact<'a>) -> Result<Review<'a>> {
        let is_planned = impact.changed.iter().any(|it| it.kind == ChangeKind::Planned);
        let files = self.changed_files(&impact)?;
        let subjects = self.definitions_among(&impact.subjects, &files)?;
        let mut uses = self.uses_of(&subjects, &impact.subjects)?;
        let signatures = if is_planned { Vec::new() } else { self.signatures(&uses)? };
        let mut seen = FxHashSet::default();
        uses.retain(|it| !it.is_changed && !it.is_test && seen.insert((it.id, it.target)));
        let former_users = if is_planned { Vec::new() } else { self.former_users()? };
        let untested = if impact.tests.has_suite { &subjects[..] } else { &[] };
        Ok(Review {
            is_planned,
            signatures,
            users: uses,
            reached: self.reached(&subjects, &former_users)?,
            untested: self.rows_about("review-untested", untested)?,
            unseen: self.unseen(&impact, &files)?,
            files,
            broken: impact.broken,
            tests: impact.tests,
        })
    }

    fn rows_about<T: for<'de> Deserialize<'de>>(&self, query: &str, ids: &[i64]) -> Result<Vec<T>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.rows(query, &[("symbols", Argument::from(ids.to_vec()))])
    }

    fn changed_files(&self, impact: &Impact) -> Result<Vec<ChangedFile>> {
        let mut by_path: BTreeMap<&str, ChangedFile> = BTreeMap::new();
        for changed in &impact.changed {
            by_path.entry(&changed.site.file).or_default().add(changed);
        }
        let mut files = Vec::new();
        for (path, mut file) in by_path {
            drop_members(&mut file.added);
            drop_members(&mut file.removed);
            // With one overload more or less, the name is modified.
            let modified = FxHashSet::from_iter(&file.modified);
            file.added.retain(|name| !modified.contains(name));
            file.removed.retain(|name| !modified.contains(name));
            let is_code = self.language_of(path)?.is_some_and(Language::is_code);
            let note = impact.tests.notes.get(path).cloned();
            files.push(ChangedFile { path: path.to_owned(), is_code, note, ..file });
        }
        files.sort_by_key(|file| (!file.is_code, path::is_test(&file.path)));
        Ok(files)
    }

    /// Neither a file's top-level code, which its imports are part of, nor a key or a heading.
    fn definitions_among(&self, ids: &[i64], files: &[ChangedFile]) -> Result<Vec<i64>> {
        let code = FxHashSet::from_iter(files.iter().filter(|it| it.is_code).map(|it| &it.path));
        let mut definitions = Vec::new();
        for &id in ids {
            let named = naming::by_id(self.snapshot(), id)?;
            if named.is_some_and(|it| it.qualified != MODULE_NAME && code.contains(&it.file)) {
                definitions.push(id);
            }
        }
        Ok(definitions)
    }

    /// What used a symbol that is gone, and is still there itself.
    fn former_users(&self) -> Result<Vec<i64>> {
        let past = self.snapshot().clone().with(vec![self.changes(&self.supervisor())?.clone()]);
        let sources = past.select("former_use", &[], ["source"])?;
        let mut users = Vec::new();
        for id in BTreeSet::from_iter(sources.iter().filter_map(|[source]| source.as_i64())) {
            users.extend(naming::by_id(self.snapshot(), id)?.map(|user| user.id));
        }
        Ok(users)
    }

    fn reached(&self, changed: &[i64], former_users: &[i64]) -> Result<Vec<Reached>> {
        let starts = [changed, former_users].concat();
        let mut reached: Vec<Reached> = self.rows_about("entry-points-reaching", &starts)?;
        let changed = FxHashSet::from_iter(changed);
        for entry in &mut reached {
            entry.is_changed = changed.contains(&entry.id);
        }
        Ok(reached)
    }

    /// In the order of files and lines.
    fn uses_of(&self, subjects: &[i64], changed: &[i64]) -> Result<Vec<Use>> {
        let changed = FxHashSet::from_iter(changed);
        let mut uses: Vec<Use> = self.rows_about("review-uses", subjects)?;
        for found in &mut uses {
            let target = naming::by_id(self.snapshot(), found.target)?;
            found.used = target.map(|it| it.qualified).unwrap_or_default();
            found.is_changed = changed.contains(&found.id);
        }
        uses.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Ok(uses)
    }

    /// Those with the most uses that the change leaves alone come first.
    fn signatures(&self, uses: &[Use]) -> Result<Vec<Signature>> {
        let mut signatures: Vec<Signature> = self.rows("changed-signatures", &[])?;
        let mut by_target: FxHashMap<i64, Vec<&Use>> = FxHashMap::default();
        // To name a class as a type is not to call its constructor.
        for found in uses.iter().filter(|it| !it.is_type) {
            by_target.entry(found.target).or_default().push(found);
        }
        for signature in &mut signatures {
            signature.uses.extend(by_target.remove(&signature.id).into_iter().flatten().cloned());
            signature.uses.sort_by_key(|it| (it.is_changed, it.is_test));
        }
        signatures.sort_by_cached_key(|it| std::cmp::Reverse(it.unchanged_uses()));
        Ok(signatures)
    }

    fn unseen(&self, impact: &Impact, files: &[ChangedFile]) -> Result<Unseen> {
        let changed = FxHashSet::from_iter(files.iter().map(|file| &file.path));
        let mut gaps = self.gaps()?;
        gaps.retain(|gap| changed.contains(&gap.file) || is_hiding(gap.reason));

        // Nothing has used what is new, and a key's or a test's name means other things in code.
        let product = files.iter().filter(|file| file.is_code && !path::is_test(&file.path));
        let edited = product.flat_map(|file| file.modified.iter().chain(&file.removed));
        let names = FxHashSet::from_iter(edited.map(|qualified| naming::last_part(qualified)));
        let calls = impact.doubtful.iter().map(|it| (&it.name, &it.site));
        let mut doubtful: BTreeMap<String, Vec<Site>> = BTreeMap::new();
        for (name, site) in calls.chain(impact.in_gaps.iter().map(|it| (&it.name, &it.site))) {
            // The selection of tests has followed those in tests.
            if names.contains(name.as_str()) && !path::is_test(&site.file) {
                doubtful.entry(name.clone()).or_default().push(site.clone());
            }
        }
        let frameworks = self.frameworks_without_routes()?.into_iter().map(|it| it.name).collect();
        Ok(Unseen { gaps, doubtful, frameworks })
    }
}

/// A gap of this kind may hide a use of anything.
fn is_hiding(reason: GapReason) -> bool {
    reason.hides_source() || matches!(reason, GapReason::BrokenManifest | GapReason::GitFailed)
}

fn drop_members(names: &mut Vec<String>) {
    let all = FxHashSet::from_iter(names.clone());
    names.retain(|name| !name.match_indices('.').any(|(dot, _)| all.contains(&name[..dot])));
}

impl ChangedFile {
    fn add(&mut self, Changed { site, kind }: &Changed) {
        let is_whole = site.qualified.is_empty() || site.qualified == MODULE_NAME;
        let names = match (kind, is_whole) {
            (ChangeKind::File, _) => return,
            (ChangeKind::Added, true) => return self.is_added = true,
            (ChangeKind::Removed, true) => return self.is_removed = true,
            (_, true) => return self.has_top_level_edit = true,
            (ChangeKind::Added, false) => &mut self.added,
            (ChangeKind::Removed, false) => &mut self.removed,
            (ChangeKind::Modified | ChangeKind::Planned, false) => &mut self.modified,
        };
        // Overloads share a name.
        if names.last() != Some(&site.qualified) {
            names.push(site.qualified.clone());
        }
    }
}

impl Signature {
    pub fn unchanged_uses(&self) -> usize {
        self.uses.iter().filter(|it| !it.is_changed).count()
    }
}
