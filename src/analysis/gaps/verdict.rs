//! Whether a list of the callers of some symbols is complete, and if not, just what is open.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::GapMention;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::lang::{Family, Language};

/// How many places a reason names.
const MAX_PLACES: usize = 5;

/// A file, and a line in it.
pub type Place = (String, u32);

/// A call that has the name of a subject, and whose target is not known.
pub struct OpenCall {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub text: String,
}

/// What an answer lists.
pub enum Listed {
    /// With their places.
    Calls(BTreeSet<Place>),
    CallsAndUses,
}

/// All the subjects that have one name.
#[derive(Default)]
struct Subject {
    /// Its own, and for a constructor those of the classes that it makes.
    spellings: BTreeSet<String>,
    /// The functions, and the variables, which may hold one.
    values: Vec<i64>,
    methods: Vec<i64>,
    parents: FxHashSet<i64>,
    files: BTreeSet<String>,
}

impl Subject {
    /// Whether code in `file` could name it, by their languages.
    fn is_visible_from(&self, file: &str) -> bool {
        let family = |file: &str| Language::of(file).map(|language| language.family);
        let there = family(file);
        there.is_none()
            || self.files.iter().any(|own| family(own).is_none_or(|it| Some(it) == there))
    }
}

/// A row of `lookup` for a member.
struct Lookup {
    place: Place,
    holder: Option<i64>,
    pattern: String,
}

impl Lookup {
    /// A name that is wholly computed could be any, so it counts only for the class that it is
    /// known to look in.
    fn may_find(&self, name: &str, subject: &Subject) -> bool {
        let parts = Vec::from_iter(self.pattern.split('*'));
        if parts.iter().all(|part| part.is_empty()) {
            return self.holder.is_some_and(|holder| subject.parents.contains(&holder));
        }
        parts.len() > 1
            && name.starts_with(parts[0])
            && name.ends_with(parts[parts.len() - 1])
            && parts.iter().all(|part| name.contains(part))
            && subject.is_visible_from(&self.place.0)
    }
}

impl Analysis {
    /// In the order of names, files and lines.
    pub(crate) fn open_calls(&self, subjects: &[i64]) -> Result<Vec<OpenCall>> {
        let flowing = self.guesses_leading_to(subjects)?;
        let mut names = self.names_of(subjects)?;
        names.extend(self.classes_made_by(subjects)?);
        let mut calls = Vec::new();
        for name in names {
            let mut lines = BTreeMap::new();
            let columns = ["site", "certainty", "file", "line", "text"];
            self.snapshot().scan(
                "call_site",
                &[("name", name.as_str().into())],
                columns,
                |row| {
                    let [site, certainty, file, line, text] = row;
                    if matches!(certainty.text(), "guess" | "unresolved")
                        && !flowing.contains_key(&site.number())
                    {
                        let place = (file.text().to_owned(), line.number() as u32);
                        lines.insert(place, text.text().to_owned());
                    }
                },
            )?;
            let call = |((file, line), text)| OpenCall { name: name.clone(), file, line, text };
            calls.extend(lines.into_iter().map(call));
        }
        Ok(calls)
    }

    /// A line for each name that is uncertain, and one for all that are complete.
    pub(crate) fn verdict(
        &self,
        subjects: &[i64],
        listed: &Listed,
        open_calls: &[OpenCall],
        in_gaps: &[GapMention],
    ) -> Result<Vec<String>> {
        let by_name = self.subjects_by_name(subjects)?;
        if by_name.is_empty() {
            return Ok(Vec::new());
        }
        let lookups = self.member_lookups()?;
        let mut lines = Vec::new();
        let mut complete = Vec::new();
        for (name, subject) in &by_name {
            let calls = open_calls.iter().filter(|call| subject.spellings.contains(&call.name));
            let calls = BTreeSet::from_iter(calls.map(|it| (it.file.clone(), it.line)));
            let unread = in_gaps.iter().filter(|it| subject.spellings.contains(&it.name));
            let computed = lookups.iter().filter(|lookup| lookup.may_find(name, subject));
            let passed = match listed {
                Listed::Calls(places) => {
                    &(&self.places_that_read(&subject.values)? - places) - &calls
                }
                Listed::CallsAndUses => BTreeSet::new(),
            };
            let reasons = [
                reason("a call with an unknown target", calls),
                reason("code that is not understood", unread.map(|it| (it.file.clone(), it.line))),
                reason("a use that is not resolved", self.open_uses(name, subject)?),
                reason(
                    "a library's method that it may override",
                    self.library_calls(name, subject)?,
                ),
                reason("a computed name that fits", computed.map(|it| it.place.clone())),
                reason("passed on as a value", passed),
            ];
            let reasons = Vec::from_iter(reasons.into_iter().flatten());
            if reasons.is_empty() {
                complete.push(name.as_str());
            } else {
                lines.push(format!("uncertain for {name}, only in: {}", reasons.join("; ")));
            }
        }
        if let Some(paths) = self.hidden_sources()? {
            lines.push(format!("uncertain for any name in what cannot be searched: {paths}"));
        } else if !complete.is_empty() {
            lines.push(format!(
                "complete for {}: each call and use of the name is resolved, so grep would add none",
                complete.join(", ")
            ));
        }
        Ok(lines)
    }

    fn subjects_by_name(&self, ids: &[i64]) -> Result<BTreeMap<String, Subject>> {
        let mut by_name = BTreeMap::<String, Subject>::new();
        for &id in ids {
            let classes = self.classes_made_by(&[id])?;
            let columns = ["name", "kind", "file", "parent"];
            self.snapshot().scan("symbol", &[("id", id.into())], columns, |row| {
                let [name, kind, file, parent] = row;
                let subject = by_name.entry(name.text().to_owned()).or_default();
                subject.spellings.insert(name.text().to_owned());
                subject.spellings.extend(classes.iter().cloned());
                subject.files.insert(file.text().to_owned());
                subject.parents.extend(parent.as_number());
                if matches!(kind.text(), "function" | "method" | "variable" | "constant" | "field")
                {
                    subject.values.push(id);
                }
                if kind.text() == "method" {
                    subject.methods.push(id);
                }
            })?;
        }
        by_name.remove(MODULE_NAME);
        Ok(by_name)
    }

    fn member_lookups(&self) -> Result<Vec<Lookup>> {
        let mut lookups = Vec::new();
        let columns = ["file", "line", "holder", "pattern"];
        self.snapshot().scan("lookup", &[("kind", "member".into())], columns, |row| {
            let [file, line, holder, pattern] = row;
            lookups.push(Lookup {
                place: (file.text().to_owned(), line.number() as u32),
                holder: holder.as_number(),
                pattern: pattern.text().to_owned(),
            });
        })?;
        Ok(lookups)
    }

    /// Where the name is read or written, and it is not known what it means there.
    fn open_uses(&self, name: &str, subject: &Subject) -> Result<BTreeSet<Place>> {
        let mut places = BTreeSet::new();
        let known = [("name", name.into()), ("certainty", "unresolved".into())];
        self.snapshot().scan("reference", &known, ["file", "line"], |[file, line]| {
            if subject.is_visible_from(file.text()) {
                places.insert((file.text().to_owned(), line.number() as u32));
            }
        })?;
        Ok(places)
    }

    /// Where a library's method of this name is called on a value that may be the subject's own.
    fn library_calls(&self, name: &str, subject: &Subject) -> Result<BTreeSet<Place>> {
        let mut places = BTreeSet::new();
        if subject.methods.is_empty() {
            return Ok(places);
        }
        let known = [("name", name.into()), ("certainty", "external".into())];
        let columns = ["file", "line", "receiver", "external"];
        self.snapshot().scan(
            "call_site",
            &known,
            columns,
            |[file, line, receiver, external]| {
                // The receiver of `url.Parse` is the library itself, and `super` is no value either.
                let is_static = external.text().ends_with(&format!("{}.{name}", receiver.text()))
                    || matches!(receiver.text(), "" | "super" | "super()" | "base" | "parent");
                if !is_static && subject.is_visible_from(file.text()) {
                    places.insert((file.text().to_owned(), line.number() as u32));
                }
            },
        )?;
        if !places.is_empty() && !self.may_override_a_library(subject)? {
            places.clear();
        }
        Ok(places)
    }

    fn may_override_a_library(&self, subject: &Subject) -> Result<bool> {
        // A type of Go fits an interface without saying so.
        let is_go = |file: &String| Language::of(file).is_some_and(|it| it.family == Family::Go);
        if subject.files.iter().any(is_go) {
            return Ok(true);
        }
        let snapshot = self.snapshot();
        let mut seen = subject.parents.clone();
        let mut classes = Vec::from_iter(seen.iter().copied());
        while let Some(class) = classes.pop() {
            let known = [("sub", class.into())];
            snapshot.scan("extends", &known, ["base"], |[base]| {
                if seen.insert(base.number()) {
                    classes.push(base.number());
                }
            })?;
        }
        let mut may = false;
        for class in seen {
            snapshot.scan("extends_external", &[("sub", class.into())], [], |[]| may = true)?;
        }
        for &id in &subject.methods {
            snapshot.scan("overrides_external", &[("method", id.into())], [], |[]| may = true)?;
        }
        Ok(may)
    }

    /// Where values are named and not called, so that a library may call them later.
    fn places_that_read(&self, values: &[i64]) -> Result<BTreeSet<Place>> {
        let mut places = BTreeSet::new();
        for &id in values {
            let known = [("target", id.into()), ("kind", "read".into())];
            let columns = ["file", "line", "timing"];
            self.snapshot().scan("reference", &known, columns, |[file, line, timing]| {
                if timing.text() != "alias" {
                    places.insert((file.text().to_owned(), line.number() as u32));
                }
            })?;
        }
        Ok(places)
    }
}

/// The places, and `what` is open there. There is none without places.
fn reason(what: &str, places: impl IntoIterator<Item = Place>) -> Option<String> {
    let places = BTreeSet::from_iter(places);
    let first = places.iter().take(MAX_PLACES).map(|(file, line)| format!("{file}:{line}"));
    let mut text = Vec::from_iter(first).join(", ");
    if places.len() > MAX_PLACES {
        text += &format!(" and {} more", places.len() - MAX_PLACES);
    }
    (!places.is_empty()).then(|| format!("{text} ({what})"))
}

/// Where several symbols are asked about, silence on one would leave the reader to wonder.
pub fn without_callers(labels: &[String]) -> Option<String> {
    (!labels.is_empty()).then(|| format!("nothing resolved leads to: {}", labels.join(", ")))
}
