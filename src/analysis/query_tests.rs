//! Tests of saved queries. `NAME.test` holds tiny projects, and the rows that `NAME` must give.

use std::fs;
use std::path::Path;

use super::{Analysis, Project, plain};
use crate::error::{Error, Result, suggest};
use crate::query::{Library, Query};
use crate::source::{Root, decode, path};
use crate::store::{Scratch, Table, Value};

/// One `>>>` of a test file, and what was wrong with its answer.
#[derive(Debug)]
pub struct Trial {
    pub title: String,
    pub faults: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    /// `=== title`
    Case,
    /// `--- path`, above the file's text.
    File,
    /// `>>> arguments`, above the expected rows.
    Run,
}

/// A marked line, and the lines up to the next one.
struct Section<'a> {
    mark: Mark,
    title: &'a str,
    line: usize,
    body: String,
}

fn marked(line: &str) -> Option<(Mark, &str)> {
    match line.split_once(' ').unwrap_or((line, "")) {
        (">>>", title) => Some((Mark::Run, title)),
        _ if !line.contains(' ') => None,
        ("===", title) => Some((Mark::Case, title)),
        ("---", title) => Some((Mark::File, title)),
        _ => None,
    }
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        if let Some((mark, title)) = marked(content) {
            sections.push(Section { mark, title: title.trim(), line, body: String::new() });
        } else if let Some(section) = sections.last_mut() {
            section.body.extend([content, "\n"]);
        }
    }
    sections
}

impl Project {
    pub(crate) fn test(&self, library: &Library, file: &Path) -> Result<Vec<Trial>> {
        let text = decode(&fs::read(file).map_err(Error::io("read", file))?);
        let query = library.get(&file.file_stem().unwrap_or_default().to_string_lossy())?;
        let file = file.display();
        let mut trials = Vec::new();
        for case in sections(&text).chunk_by(|_, next| next.mark != Mark::Case) {
            let heading = &case[0];
            let scratch = Scratch::new()?;
            let analysis = self.set_up(case, scratch.path(), library)?;
            if case.iter().all(|section| section.mark != Mark::Run) {
                return Err(Error::Argument(format!(
                    "{file}:{}: this case has no `>>>` line, so it tests nothing",
                    heading.line
                )));
            }
            for run in case.iter().filter(|section| section.mark == Mark::Run) {
                trials.push(Trial {
                    title: format!("{file}:{}: {}", run.line, heading.title),
                    faults: faults(&analysis, query, run)
                        .unwrap_or_else(|why| vec![why.to_string()]),
                });
            }
        }
        if trials.is_empty() {
            return Err(Error::Argument(format!("{file} has no cases")));
        }
        Ok(trials)
    }

    fn set_up(&self, case: &[Section], scratch: &Path, library: &Library) -> Result<Analysis> {
        let root = scratch.join("project");
        fs::create_dir(&root).map_err(Error::io("create", &root))?;
        for file in case.iter().filter(|section| section.mark == Mark::File) {
            write_inside(&root, file.title, &file.body)?;
        }
        let project = self.scratch(Root::at(&root)?, &scratch.join("cache"));
        let analysis = project.refresh(library.clone(), &|_, _| {})?;
        // As before a first commit, all of a test's project is new.
        analysis.changes.set(project.index.all_as_added(analysis.snapshot())?).ok();
        Ok(analysis)
    }
}

fn write_inside(root: &Path, name: &str, text: &str) -> Result<()> {
    let inside = path::join("", &name.replace('\\', "/")).filter(|path| !path.contains(':'));
    let Some(inside) = inside else {
        return Err(Error::Argument(format!("`{name}` is outside the test's project")));
    };
    let path = root.join(inside);
    fs::create_dir_all(path.parent().unwrap_or(root))
        .and_then(|()| fs::write(&path, text))
        .map_err(Error::io("write", &path))
}

/// A file that only adds rows is tested through the query that the first of the `words` names.
fn asked<'a>(
    library: &'a Library,
    tested: &'a Query,
    words: &mut Vec<String>,
) -> Result<&'a Query> {
    if tested.has_answer() {
        return Ok(tested);
    }
    if words.is_empty() {
        return Err(Error::Argument("name the query to ask, as in `>>> routes`".to_owned()));
    }
    library.get(&words.remove(0))
}

/// Only the columns that the header names are compared, and the order of the rows is not.
fn faults(analysis: &Analysis, query: &Query, run: &Section) -> Result<Vec<String>> {
    let mut words: Vec<String> = run.title.split_whitespace().map(str::to_owned).collect();
    let query = asked(&analysis.library, query, &mut words)?;
    let table = analysis.answer(query, &query.arguments(&words)?)?.table;
    let unreadable =
        |why: csv::Error| Error::Argument(format!("the expected rows are not CSV: {why}"));
    let mut reader = csv::Reader::from_reader(run.body.as_bytes());
    let columns = compared_columns(&table, reader.headers().map_err(unreadable)?)?;
    let mut rows: Vec<Vec<&Value>> =
        table.rows.iter().map(|row| columns.iter().map(|&column| &row[column]).collect()).collect();
    let mut faults = Vec::new();
    for expected in reader.records() {
        let expected = expected.map_err(unreadable)?;
        if let Some(found) = rows.iter().position(|row| is_as_expected(row, &expected)) {
            rows.remove(found);
        } else {
            faults.push(format!("missing:    {}", Vec::from_iter(&expected).join(",")));
        }
    }
    for row in rows {
        let values = Vec::from_iter(row.into_iter().map(plain));
        faults.push(format!("unexpected: {}", values.join(",")));
    }
    Ok(faults)
}

/// Without a header, all of them.
fn compared_columns(table: &Table, header: &csv::StringRecord) -> Result<Vec<usize>> {
    if header.is_empty() {
        return Ok((0..table.columns.len()).collect());
    }
    let position = |title: &str| {
        table.columns.iter().position(|column| column == title.trim()).ok_or_else(|| {
            let help = suggest(title, table.columns.iter().map(String::as_str));
            Error::Argument(format!("the answer has no column `{title}`; {help}"))
        })
    };
    header.iter().map(position).collect()
}

/// Numbers are compared by value, so that `2.0` expects 2.
fn is_as_expected(row: &[&Value], expected: &csv::StringRecord) -> bool {
    row.iter().zip(expected).all(|(value, text)| {
        plain(value) == text || value.as_f64().is_some_and(|number| text.parse() == Ok(number))
    })
}
