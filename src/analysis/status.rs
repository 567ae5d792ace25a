//! What the index holds, and what it can hold.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::gaps::{Gap, some_files, some_gaps};
use super::{Analysis, table};
use crate::error::Result;
use crate::index::RuleRow;
use crate::query::Library;
use crate::source::{GapReason, path};
use crate::store::{Table, Value, schema};

/// How many unread languages have a row of their own.
const MAX_EXTENSIONS: usize = 5;

/// The extensions that most files in an unread language have.
fn common_extensions(gaps: &[Gap]) -> Vec<&str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for gap in gaps.iter().filter(|gap| gap.reason == GapReason::UnreadLanguage) {
        *counts.entry(path::extension(&gap.file)).or_default() += 1;
    }
    counts.remove("");
    let mut extensions: Vec<&str> = counts.keys().copied().collect();
    extensions.sort_by_key(|extension| Reverse(counts[extension]));
    extensions.truncate(MAX_EXTENSIONS);
    extensions
}

/// A row for each reason, or each unread extension, with the first files that it holds for.
fn gap_rows(gaps: &[Gap]) -> Vec<Vec<Value>> {
    let common = common_extensions(gaps);
    let mut by_item: BTreeMap<String, Vec<&Gap>> = BTreeMap::new();
    for gap in gaps {
        let extension = path::extension(&gap.file);
        let item = match gap.reason {
            GapReason::UnreadLanguage if common.contains(&extension) => {
                format!("{} .{extension}", gap.reason.as_str())
            }
            reason => reason.as_str().to_owned(),
        };
        by_item.entry(item).or_default().push(gap);
    }
    by_item.into_iter().map(|(item, gaps)| row("gaps", &item, some_gaps(gaps))).collect()
}

fn row(topic: &str, item: &str, value: String) -> Vec<Value> {
    vec![topic.into(), item.into(), value.into()]
}

/// One row for each column of each relation.
pub fn schema() -> Table {
    let rows = schema::all().iter().flat_map(|relation| {
        let row = |column: &schema::Column| {
            [relation.name, column.name, column.type_name, &column.doc, relation.doc]
                .map(Value::from)
                .into()
        };
        relation.columns.iter().map(row)
    });
    table(&["relation", "column", "type", "doc", "relation_doc"], rows.collect())
}

impl Analysis {
    pub(crate) fn status(&self) -> Result<Table> {
        let project = &self.project;
        let facts = [
            ("root", project.root().path().display().to_string()),
            ("repo_hash", project.root().repo_hash()),
            ("folder", project.index.folder().display().to_string()),
            ("revision", self.revision().to_string()),
        ];
        let mut rows: Vec<Vec<Value>> = facts.map(|(item, value)| row("index", item, value)).into();
        let mut counts = self.table_of("status-counts", &[])?;
        counts.remove("section");
        rows.extend(counts.rows);
        let gaps = self.gaps()?;
        rows.extend(gap_rows(&gaps));
        rows.extend(self.oddity_rows(&gaps)?);
        Ok(table(&["topic", "item", "value"], rows))
    }

    /// The files that are not UTF-8, and those that are skipped without being gaps.
    fn oddity_rows(&self, gaps: &[Gap]) -> Result<Vec<Vec<Value>>> {
        let mut invalid = Vec::new();
        self.snapshot().scan(
            "file",
            &[("has_invalid_bytes", true.into())],
            ["path"],
            |[path]| {
                invalid.push(path.text().to_owned());
            },
        )?;
        let mut skipped: BTreeMap<String, Vec<String>> = BTreeMap::new();
        self.snapshot().scan("skipped", &[], ["path", "reason"], |[path, reason]| {
            if gaps.binary_search_by(|gap| gap.file.as_str().cmp(path.text())).is_err() {
                skipped.entry(reason.text().to_owned()).or_default().push(path.text().to_owned());
            }
        })?;
        let some = |files: &[String]| some_files(files.iter().map(String::as_str));
        let mut rows = Vec::new();
        if !invalid.is_empty() {
            rows.push(row("not UTF-8", "read with U+FFFD", some(&invalid)));
        }
        for (reason, files) in &skipped {
            rows.push(row("skipped", reason, some(files)));
        }
        Ok(rows)
    }

    /// One row: the size of the index, and how many files were parsed to bring it up to date.
    pub(crate) fn summary(&self) -> Table {
        let count = |name| self.snapshot().count(schema::relation(name)).into();
        let row = vec![
            count("file"),
            self.fresh.parsed.into(),
            self.fresh.resolved.into(),
            count("skipped"),
            count("symbol"),
            count("call"),
        ];
        table(&["files", "parsed", "resolved", "skipped", "symbols", "calls"], vec![row])
    }

    /// How many symbols the code has, and how many files the project.
    pub(crate) fn size(&self) -> (usize, usize) {
        let files = self.snapshot().count(schema::relation("file")) as usize;
        let mut symbols = 0;
        let counted = self.snapshot().scan("symbol", &[], ["kind"], |[kind]| {
            symbols += usize::from(!matches!(kind.text(), "module" | "section" | "key"))
        });
        (counted.map_or(usize::MAX, |()| symbols), files)
    }

    pub(crate) fn has_file(&self, path: &str) -> bool {
        self.snapshot()
            .select("file", &[("path", path.into())], [])
            .is_ok_and(|rows| !rows.is_empty())
    }

    /// How many files were parsed to bring the index up to date.
    pub(crate) fn parsed(&self) -> usize {
        self.fresh.parsed
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.snapshot().count(schema::relation("file")) == 0
    }
}

/// One row for each saved query that is listed, or for `all` of them.
pub fn queries(library: &Library, all: bool) -> Table {
    let row = |rule: RuleRow| {
        let doc = rule.doc.replace('\n', " ");
        let summary = doc.split_inclusive(". ").next().unwrap_or_default().trim().to_owned();
        [rule.name, rule.params, rule.origin, summary].map(Value::from).into()
    };
    let shown = library.rows().into_iter().filter(|rule| all || rule.is_listed);
    table(&["name", "params", "origin", "doc"], shown.map(row).collect())
}
