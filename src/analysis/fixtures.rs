//! Tests of saved queries. `NAME.test` holds tiny projects, and the rows that `NAME` must give.

use std::path::Path;

use super::{Analysis, Project, plain};
use crate::error::{Error, Result, suggest};
use crate::index::{Home, Index};
use crate::query::{Library, Query};
use crate::source::{Root, decode, path};
use crate::store::Value;

/// One `>>>` of a test file, and what was wrong with its answer.
#[derive(Debug)]
pub struct Trial {
    pub title: String,
    pub faults: Vec<String>,
}

/// A marked line, and the lines up to the next one.
struct Section<'a> {
    mark: &'a str,
    title: &'a str,
    line: usize,
    body: String,
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        match (content.split_at_checked(3), sections.last_mut()) {
            (Some((mark @ ">>>", title)), _) | (Some((mark @ ("===" | "---"), title)), _)
                if title.starts_with(' ') || (mark == ">>>" && title.is_empty()) =>
            {
                sections.push(Section { mark, title: title.trim(), line, body: String::new() });
            }
            (_, Some(section)) => section.body.extend([content, "\n"]),
            (_, None) => {}
        }
    }
    sections
}

impl Project {
    pub(crate) fn test(&self, library: &Library, file: &Path) -> Result<Vec<Trial>> {
        let text = decode(&std::fs::read(file).map_err(Error::io("read", file))?);
        let query = library.get(&file.file_stem().unwrap_or_default().to_string_lossy())?;
        let sections = sections(&text);
        let mut trials = Vec::new();
        for case in sections.chunk_by(|_, next| next.mark != "===") {
            let scratch =
                tempfile::tempdir().map_err(Error::io("write to", &std::env::temp_dir()))?;
            let moment = self.set_up(case, scratch.path(), library)?;
            if case.iter().all(|section| section.mark != ">>>") {
                return Err(Error::Argument(format!(
                    "{}:{}: this case has no `>>>` line, so it tests nothing",
                    file.display(),
                    case[0].line
                )));
            }
            for run in case.iter().filter(|section| section.mark == ">>>") {
                let title = format!("{}:{}: {}", file.display(), run.line, case[0].title);
                trials.push(Trial {
                    title,
                    faults: faults(&moment, query, run).unwrap_or_else(|why| vec![why.to_string()]),
                });
            }
        }
        match trials.is_empty() {
            true => Err(Error::Argument(format!("{} has no cases", file.display()))),
            false => Ok(trials),
        }
    }

    fn set_up(&self, case: &[Section], scratch: &Path, library: &Library) -> Result<Analysis> {
        let root = scratch.join("project");
        std::fs::create_dir(&root).map_err(Error::io("create", &root))?;
        for Section { title, body, .. } in case.iter().filter(|section| section.mark == "---") {
            let inside =
                path::join("", &title.replace('\\', "/")).filter(|path| !path.contains(':'));
            let path = root.join(inside.ok_or_else(|| {
                Error::Argument(format!("`{title}` is outside the test's project"))
            })?);
            let written = std::fs::create_dir_all(path.parent().unwrap_or(&root))
                .and_then(|()| std::fs::write(&path, body));
            written.map_err(Error::io("write", &path))?;
        }
        let project = Self {
            index: Index::new(Root::at(&root)?, Home::at(&scratch.join("cache")).into()),
            ..self.clone()
        };
        let moment = project.refresh(library.clone(), &|_, _| {})?;
        // As before a first commit, all of a test's project is new.
        moment.changes.set(project.index.all_as_added(&moment.fresh.snapshot)?).ok();
        Ok(moment)
    }
}

/// Only the columns that the header names are compared, and the order of the rows is not.
fn faults(moment: &Analysis, query: &Query, run: &Section) -> Result<Vec<String>> {
    let words: Vec<String> = run.title.split_whitespace().map(str::to_owned).collect();
    let table = moment.answer(query, &query.arguments(&words)?)?.table;
    let unreadable =
        |why: csv::Error| Error::Argument(format!("the expected rows are not CSV: {why}"));
    let mut reader = csv::Reader::from_reader(run.body.as_bytes());
    let position = |title: &str| {
        let missing = || {
            Error::Argument(format!(
                "the answer has no column `{title}`; {}",
                suggest(title, table.columns.iter().map(String::as_str))
            ))
        };
        table.columns.iter().position(|column| column == title.trim()).ok_or_else(missing)
    };
    let mut columns =
        reader.headers().map_err(unreadable)?.iter().map(position).collect::<Result<Vec<_>>>()?;
    if columns.is_empty() {
        columns.extend(0..table.columns.len());
    }
    let mut rows: Vec<Vec<&Value>> =
        table.rows.iter().map(|row| columns.iter().map(|&column| &row[column]).collect()).collect();
    let mut faults = Vec::new();
    for expected in reader.records() {
        let expected = expected.map_err(unreadable)?;
        match rows.iter().position(|row| is_as_expected(row, &expected)) {
            Some(found) => drop(rows.remove(found)),
            None => faults.push(format!("missing:    {}", Vec::from_iter(&expected).join(","))),
        }
    }
    for row in rows {
        faults
            .push(format!("unexpected: {}", Vec::from_iter(row.into_iter().map(plain)).join(",")));
    }
    Ok(faults)
}

/// Numbers are compared by value, so that `2.0` expects 2.
fn is_as_expected(row: &[&Value], expected: &csv::StringRecord) -> bool {
    row.iter().zip(expected).all(|(value, text)| {
        plain(value) == text || value.as_f64().is_some_and(|number| text.parse() == Ok(number))
    })
}
