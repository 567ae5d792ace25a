//! What a change touches: the changed symbols, the uses that it breaks, each call that leads to
//! it, the tests to run, and what only looks like a use.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::json;

use super::excerpts::Excerpts;
use super::gaps::GapMention;
use super::grep::Grep;
use super::selection::side_by_side;
use super::tally::{Role, Tally};
use super::{Analysis, Report, Tests, table};
use crate::error::Result;
use crate::index::MODULE_NAME;
use crate::query::naming::{self, Named};
use crate::reach::FileChange;
use crate::source::{self, path};

/// A longer call is shown as far as this.
const MAX_CALL_LINES: u32 = 12;
const MAX_MENTIONS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Changed,
    Broken,
    Affected,
    Doubtful,
    Mentions,
}

/// One place in the code.
#[derive(Debug, Clone)]
pub struct Entry {
    pub topic: Topic,
    pub file: String,
    /// A removed symbol has none.
    pub line: Option<u32>,
    /// The symbol itself if it is changed, else the one around the place.
    pub qualified: String,
    /// The kind of change or of use, the removed symbol, or the receiver of a doubtful call.
    pub detail: String,
    pub text: String,
    /// From what is used here to what is changed, which is named by its path. Its length is the hop.
    pub route: Vec<String>,
    /// It is doubtful because it lies in a gap, whose reason is the `detail`.
    pub is_in_gap: bool,
}

/// The calls of one name that do not lead to the changed symbols.
#[derive(Debug, Default)]
pub struct Others {
    /// By the definition that they do lead to.
    pub elsewhere: BTreeMap<String, usize>,
    pub in_libraries: usize,
    /// For a variable that doubtful calls are made on, a line of config that would resolve them.
    pub advice: Option<String>,
}

#[derive(Debug, Default)]
pub struct Impact {
    pub entries: Vec<Entry>,
    pub others: BTreeMap<String, Others>,
    pub tests: Tests,
    /// For each name that was asked about, the line that accounts for it.
    pub tallies: Vec<String>,
    /// Without such a line, the sources that could not be searched.
    pub hidden: Option<String>,
    subjects: Vec<i64>,
}

#[derive(Deserialize)]
struct Change {
    file: String,
    line: Option<u32>,
    qualified: String,
    #[serde(alias = "removed")]
    change: String,
    id: i64,
}

#[derive(Deserialize)]
struct Site {
    file: String,
    line: u32,
    qualified: String,
    how: String,
    route: Vec<i64>,
    id: i64,
}

impl Entry {
    fn new(
        topic: Topic,
        file: String,
        line: Option<u32>,
        qualified: String,
        detail: String,
    ) -> Self {
        Self {
            topic,
            file,
            line,
            qualified,
            detail,
            text: String::new(),
            route: Vec::new(),
            is_in_gap: false,
        }
    }

    fn in_gap(mention: &GapMention) -> Self {
        let GapMention { file, line, reason, text, .. } = mention.clone();
        let reason = reason.as_str().to_owned();
        let entry = Self::new(Topic::Doubtful, file, Some(line), String::new(), reason);
        Self { text, is_in_gap: true, ..entry }
    }
}

impl Analysis {
    /// Of a change to `symbol`, or without one, of the changes since the moment's git ref.
    pub(crate) fn impact(&self, symbol: Option<&str>, depth: u32) -> Result<Impact> {
        let change = self.change(symbol)?;
        let (tests, impact) = side_by_side(|| self.tests(&change), || self.uses(symbol, depth));
        let mut impact = Impact { tests: tests?, ..impact? };
        self.add_files(&mut impact, &change.files);
        // A picture cannot show what has been removed.
        impact
            .subjects
            .retain(|&id| naming::by_id(self.snapshot(), id).is_ok_and(|named| named.is_some()));
        Ok(impact)
    }

    /// The changed symbols and what uses them.
    fn uses(&self, symbol: Option<&str>, depth: u32) -> Result<Impact> {
        let (mut impact, mut excerpts) = (Impact::default(), Excerpts::new(self.root()));
        let named = symbol.map(|name| self.edited_symbols(name)).transpose()?;
        for Named { file, line, qualified, id, .. } in named.iter().flatten() {
            impact.subjects.push(*id);
            impact.entries.push(Entry::new(
                Topic::Changed,
                file.clone(),
                Some(*line as u32),
                qualified.clone(),
                String::new(),
            ));
        }
        for (topic, query) in [(Topic::Changed, "changes"), (Topic::Broken, "broken-uses")]
            .into_iter()
            .filter(|_| named.is_none())
        {
            for Change { file, line, qualified, change, id } in self.rows(query, &[])? {
                impact.subjects.extend((topic == Topic::Changed).then_some(id));
                impact.entries.push(Entry::new(topic, file, line, qualified, change));
            }
        }
        for entry in &mut impact.entries {
            let Some(line) = entry.line else { continue };
            // A header or a call goes on until its brackets close.
            let mut texts =
                (line..line + MAX_CALL_LINES).map(|last| excerpts.joined(&entry.file, line, last));
            let whole = texts.find(|text| text.matches('(').count() <= text.matches(')').count());
            entry.text = whole.unwrap_or_else(|| excerpts.joined(&entry.file, line, line));
        }
        self.add_sites(&mut impact, depth, named.is_some(), &mut excerpts)?;
        let names = impact.changed_names(|entry| entry.line.is_some());
        let affected = impact.entries.iter().filter(|entry| entry.route.len() == 1);
        let affected = affected.map(|entry| (entry.file.clone(), entry.line)).collect();
        let subjects = impact.subjects.iter().copied().collect();
        for name in &names {
            self.account_for(&mut impact, name, &subjects, &affected)?;
        }
        // What has been removed may still be used from a gap.
        let classes = self.classes_made_by(impact.subjects.iter().copied())?;
        let mentions = self.mentions_of(&(&impact.changed_names(|_| true) | &classes))?;
        impact.entries.extend(mentions.iter().map(Entry::in_gap));
        for name in names.iter().filter(|_| named.is_some()) {
            let mut tally = self.tally(name, &impact.subjects, &mentions)?;
            self.add_mentions(&mut impact, name, &mut tally)?;
            impact.tallies.push(tally.to_string());
        }
        if impact.tallies.is_empty() {
            impact.hidden = self.hidden_sources()?;
        }
        Ok(impact)
    }

    /// Lists each changed file that no symbol speaks for, or that leads to tests in its own way.
    fn add_files(&self, impact: &mut Impact, files: &BTreeMap<String, FileChange>) {
        let mut notes: BTreeMap<String, String> = impact.tests.notes.iter().cloned().collect();
        let mut listed = FxHashSet::default();
        for entry in impact.entries.iter_mut().filter(|entry| entry.topic == Topic::Changed) {
            listed.insert(entry.file.clone());
            if entry.qualified == MODULE_NAME
                && let Some(note) = notes.remove(&entry.file)
            {
                entry.text = note;
            }
        }
        let unlisted =
            files.keys().filter(|&file| notes.contains_key(file) || !listed.contains(file));
        let entry = |file: &String| {
            let detail = if files[file].is_removed { "removed" } else { "file" }.to_owned();
            let text = notes.get(file).cloned().unwrap_or_default();
            Entry { text, ..Entry::new(Topic::Changed, file.clone(), None, String::new(), detail) }
        };
        let entries: Vec<Entry> = unlisted.map(entry).collect();
        let end = impact.entries.partition_point(|entry| entry.topic == Topic::Changed);
        impact.entries.splice(end..end, entries);
    }

    fn add_sites(
        &self,
        impact: &mut Impact,
        depth: u32,
        keeps_apart: bool,
        excerpts: &mut Excerpts,
    ) -> Result<()> {
        let mut sites: Vec<Site> = self.rows(
            "affected-sites",
            &[("symbols", impact.subjects.clone().into()), ("depth", depth.into())],
        )?;
        // Each definition of a name has its own answer, but all the changes of a diff have one.
        let mut seen = FxHashSet::default();
        sites.retain(|site| {
            seen.insert((
                site.route.last().copied().filter(|_| keeps_apart),
                site.file.clone(),
                site.line,
            ))
        });
        for Site { file, line, qualified, how, route, id } in sites {
            let mut last = line;
            if route.len() == 1 {
                self.snapshot().scan(
                    "call_site",
                    &[("caller", id.into()), ("line", line.into())],
                    ["callee", "end_line"],
                    |[callee, end]| {
                        last = last.max(if callee == route[0].into() {
                            end.number() as u32
                        } else {
                            0
                        });
                    },
                )?;
            }
            let mut text = excerpts.joined(&file, line, last.min(line + MAX_CALL_LINES - 1));
            text.extend((last >= line + MAX_CALL_LINES).then_some(" …"));
            let step =
                |(position, &id): (usize, &i64)| {
                    let named = naming::by_id(self.snapshot(), id)?;
                    Ok(named
                        .map(|named| {
                            if position + 1 == route.len() {
                                named.label()
                            } else {
                                named.qualified
                            }
                        })
                        .unwrap_or_default())
                };
            let route = route.iter().enumerate().map(step).collect::<Result<_>>()?;
            impact.entries.push(Entry {
                text,
                route,
                ..Entry::new(Topic::Affected, file, Some(line), qualified, how)
            });
        }
        Ok(())
    }

    /// Every call of the name is affected, doubtful, or known to lead elsewhere.
    fn account_for(
        &self,
        impact: &mut Impact,
        name: &str,
        subjects: &FxHashSet<i64>,
        affected: &FxHashSet<(String, Option<u32>)>,
    ) -> Result<()> {
        let (mut others, mut doubtful, mut seen) =
            (Others::default(), Vec::new(), FxHashSet::default());
        let columns = ["site", "file", "line", "certainty", "callee", "caller", "receiver", "text"];
        for [site, file, line, certainty, callee, caller, receiver, text] in
            self.snapshot().select("call_site", &[("name", name.into())], columns)?
        {
            let [file, certainty, receiver, text] =
                [file, certainty, receiver, text].map(|value| super::plain(&value).into_owned());
            let (line, named) =
                (line.as_u64().map(|line| line as u32), |id: &serde_json::Value| {
                    naming::by_id(self.snapshot(), id.as_i64().unwrap_or(-1))
                });
            let is_here = callee.as_i64().is_some_and(|callee| subjects.contains(&callee));
            match &*certainty {
                "exact" | "inferred" if is_here || affected.contains(&(file.clone(), line)) => {}
                _ if !seen.insert(site.as_i64()) => {}
                "exact" | "inferred" => {
                    *others
                        .elsewhere
                        .entry(named(&callee)?.map(|named| named.label()).unwrap_or_default())
                        .or_default() += 1
                }
                "external" => others.in_libraries += 1,
                _ => {
                    let around = named(&caller)?.map(|named| named.qualified).unwrap_or_default();
                    doubtful.push(Entry {
                        text,
                        ..Entry::new(Topic::Doubtful, file, line, around, receiver)
                    });
                }
            }
        }
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        doubtful.iter().for_each(|entry| *counts.entry(entry.detail.clone()).or_default() += 1);
        doubtful.sort_by_cached_key(|entry| {
            (
                std::cmp::Reverse(counts[&entry.detail]),
                entry.detail.clone(),
                entry.file.clone(),
                entry.line,
            )
        });
        others.advice = self.advice(impact, name, &doubtful)?;
        // The receivers that are used outside tests and near the change are the likeliest.
        let home = impact.entries.first().map_or("", |entry| &entry.file);
        let distance = |entry: &Entry| {
            (path::is_test(&entry.file), std::cmp::Reverse(path::closeness(home, &entry.file)))
        };
        let mut groups = Vec::from_iter(doubtful.chunk_by(|a, b| a.detail == b.detail));
        groups.sort_by_cached_key(|group| group.iter().map(distance).min());
        let ranked = Vec::from_iter(groups.into_iter().flat_map(|group| {
            let mut group = group.to_vec();
            group.sort_by_cached_key(distance);
            group
        }));
        impact.entries.extend(ranked);
        impact.others.insert(name.to_owned(), others);
        Ok(())
    }

    /// If the commonest receiver is a variable of the project's, its class may be the changed method's.
    fn advice(&self, impact: &Impact, name: &str, doubtful: &[Entry]) -> Result<Option<String>> {
        if doubtful.is_empty() {
            return Ok(None);
        }
        let mut methods = impact.entries.iter().filter(|entry| entry.topic == Topic::Changed);
        let class = methods.find_map(|entry| {
            Some(format!(
                "{}:{}",
                entry.file,
                entry.qualified.strip_suffix(name)?.strip_suffix('.')?
            ))
        });
        for Entry { file, line, detail, .. } in
            doubtful.iter().take_while(|entry| entry.detail == doubtful[0].detail)
        {
            let known = [
                ("file", file.as_str().into()),
                ("line", (*line).into()),
                ("name", naming::last_part(detail).into()),
            ];
            let target = self
                .snapshot()
                .select("reference", &known, ["target"])?
                .pop()
                .and_then(|[target]| target.as_i64());
            if let Some((variable, class)) =
                naming::by_id(self.snapshot(), target.unwrap_or(-1))?.zip(class.as_ref())
            {
                return Ok(Some(format!("{} = {}", json!(variable.label()), json!(class))));
            }
        }
        Ok(None)
    }

    /// In files that are not code, and in the strings of those that are.
    fn add_mentions(&self, impact: &mut Impact, name: &str, tally: &mut Tally) -> Result<()> {
        let pattern = format!(r"\b{{start-half}}{}\b{{end-half}}", regex::escape(name));
        let mut files = self.files(Some(name))?;
        for file in files.extract_if(.., |file| source::is_credential(file)) {
            let text = self.root().text_of(&file).unwrap_or_default();
            if source::words(&text, name).next().is_some() {
                tally.pass_over(file);
            }
        }
        let (hits, total) =
            Grep::new(&pattern, true)?.search(self.root(), &files, MAX_MENTIONS, &self.cancel)?;
        tally.set_searched(total);
        let listed: FxHashSet<(String, Option<u32>)> =
            impact.entries.iter().map(|entry| (entry.file.clone(), entry.line)).collect();
        for hit in hits {
            let is_quoted = |span: &std::ops::Range<usize>| {
                ['"', '\'', '`'].iter().any(|&quote| {
                    hit.text
                        .get(..span.start)
                        .is_some_and(|before| before.matches(quote).count() % 2 == 1)
                })
            };
            let is_mention = self
                .language_of(&hit.file)?
                .is_none_or(|language| !language.is_code())
                || (hit.spans.iter().any(is_quoted) && !self.is_import(&hit.file, &hit.text)?);
            tally.add(
                &hit.file,
                hit.line as u32,
                if is_mention { Role::Mention } else { Role::Rest },
            );
            let entry = Entry::new(
                Topic::Mentions,
                hit.file.clone(),
                Some(hit.line as u32),
                String::new(),
                name.to_owned(),
            );
            if is_mention && !listed.contains(&(entry.file.clone(), entry.line)) {
                impact.entries.push(Entry {
                    text: source::clipped(hit.text.trim(), 200).to_owned(),
                    ..entry
                });
            }
        }
        Ok(())
    }

    /// Whether a line of a file quotes the module of one of its imports.
    fn is_import(&self, file: &str, line: &str) -> Result<bool> {
        let quoted: Vec<&str> = line.split(['"', '\'']).skip(1).step_by(2).collect();
        let mut is_import = false;
        self.snapshot().scan("import", &[("file", file.into())], ["module"], |[module]| {
            is_import |= module.text().contains('/') && quoted.contains(&module.text());
        })?;
        Ok(is_import)
    }
}

impl Impact {
    fn changed_names(&self, counts: fn(&Entry) -> bool) -> BTreeSet<String> {
        let symbols = self.about(Topic::Changed).filter(|it| it.qualified != MODULE_NAME);
        let counted = symbols.filter(|entry| counts(entry));
        counted.map(|entry| naming::last_part(&entry.qualified).to_owned()).collect()
    }

    pub fn about(&self, topic: Topic) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(move |entry| entry.topic == topic)
    }

    pub fn report(&self) -> Report {
        let row = |Entry { topic, file, line, qualified, detail, text, route, .. }: &Entry| {
            let depth = route.len() + usize::from(*topic == Topic::Broken);
            json!([
                format!("{topic:?}").to_lowercase(),
                file,
                line,
                qualified,
                detail,
                depth,
                text,
                route.join(" -> ")
            ])
        };
        let tests = self.tests.listed.iter().map(|test| {
            json!([
                "tests",
                test.file,
                test.line,
                test.qualified,
                test.runner.command_for_ids(),
                test.depth,
                test.id,
                if test.is_resolved { "" } else { "possible" }
            ])
        });
        let rows =
            self.entries.iter().map(row).chain(tests).filter_map(|row| row.as_array().cloned());
        let columns = ["topic", "file", "line", "qualified", "detail", "depth", "text", "route"];
        Report::new(table(&columns, rows.collect()), self.subjects.clone())
    }
}
