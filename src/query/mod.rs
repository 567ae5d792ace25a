//! Queries: parse, link with the saved queries, plan, and run on a snapshot.

mod arguments;
mod emit;
mod expression;
mod factor;
mod folder;
mod hints;
mod inheritance;
mod library;
mod link;
mod lint;
mod lower;
mod memory;
pub mod naming;
mod needs;
mod order;
mod parse;
mod place;
mod plan;
mod program;
mod syntax;
mod term;
pub mod worker;

pub use arguments::Argument;
pub use emit::Follows;
pub use folder::{PROJECT_FOLDER, QueryFolder};
pub use library::Library;
pub use memory::Allocator;
pub use needs::Needs;
pub use syntax::{ParamType, Query, Severity};
pub use worker::Worker;

use serde::{Deserialize, Serialize};

use crate::error::{Result, suggest};
use crate::index::on_workers;
use crate::store::{Snapshot, Table};
use emit::Emitter;
use link::Linker;
use lower::Variables;
use syntax::{ENTRY, HeadItem, Setting, SortKey};

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer {
    pub table: Table,
    /// The value of each of the query's own parameters.
    pub arguments: Vec<(String, Argument)>,
    /// The symbols that parameters name, also those of the saved queries that it uses.
    pub subjects: Vec<i64>,
    pub follows: Follows,
    /// The names and paths that the query spells out, and that match nothing in the index. Each
    /// text shows its place, with the query's file, as an error does.
    pub warnings: Vec<String>,
}

impl Query {
    /// The titles of the answer's columns.
    pub(crate) fn titles(&self) -> Vec<String> {
        link::first_definition(self, ENTRY).head.iter().map(HeadItem::title).collect()
    }

    pub(crate) fn run(
        &self,
        snapshot: &Snapshot,
        library: &Library,
        arguments: &[(String, Argument)],
    ) -> Result<Answer> {
        on_workers(|| {
            self.compile(snapshot, library, arguments, |emitter, mut answer| {
                let Table { columns, rows } =
                    snapshot.run(&emitter.script).map_err(|error| emitter.explain(error))?;
                // A constant's or an algorithm's head may be left empty.
                if answer.table.columns.is_empty() {
                    answer.table.columns = columns;
                }
                answer.table.rows = rows;
                Ok(answer)
            })
        })
    }

    /// The script that the engine would run, after a comment that says what each view is.
    pub(crate) fn explain(
        &self,
        snapshot: &Snapshot,
        library: &Library,
        arguments: &[(String, Argument)],
    ) -> Result<String> {
        on_workers(|| {
            self.compile(snapshot, library, arguments, |emitter, _| {
                let views = emitter.script.views.iter().enumerate().map(|(number, view)| {
                    let columns: Vec<_> =
                        view.columns.iter().map(|&c| view.relation.columns[c].name).collect();
                    format!("# v{number} is {}{{{}}}\n", view.relation.name, columns.join(", "))
                });
                Ok(views.collect::<String>() + emitter.script.text.as_str())
            })
        })
    }

    /// Hands `finish` the script, and the answer without its rows.
    fn compile<T>(
        &self,
        snapshot: &Snapshot,
        library: &Library,
        arguments: &[(String, Argument)],
        finish: impl FnOnce(&Emitter, Answer) -> Result<T>,
    ) -> Result<T> {
        let mut linker = Linker::new(snapshot, library);
        let entry = linker.link(self, arguments)?;
        let warnings = lint::lint(&linker)?;
        let mut bounds = Vec::new();
        for option in &self.options {
            if let Setting::Bound(word, value) = option {
                bounds.push((word, linker.term(&mut Variables::of(0), value)?));
            }
        }
        let arguments = linker.instances.iter().flat_map(|instance| &instance.arguments);
        let subjects = arguments.flat_map(|argument| match argument {
            Argument::Symbols(ids) => ids.as_slice(),
            _ => &[],
        });
        let subjects = subjects.copied().collect();
        let names = self.params.iter().map(|param| param.name.clone());
        let arguments = names.zip(linker.instances[0].arguments.clone()).collect();
        let (program, answer) = plan::plan(snapshot, linker.program, entry)?;

        let titles = self.titles();
        let mut emitter = Emitter::new(&program, answer);
        for (word, value) in bounds {
            emitter.written(word);
            emitter.push(" ");
            emitter.term(&value);
            emitter.push(";\n");
        }
        for option in &self.options {
            match option {
                Setting::Order(keys) => {
                    let keys = keys.iter().map(|key| sort_key(&emitter, &titles, key));
                    emitter.push(&format!(
                        ":order {};\n",
                        keys.collect::<Result<Vec<_>>>()?.join(", ")
                    ));
                }
                Setting::Assertion(assertion) => emitter.written(assertion),
                Setting::Bound(..) => {}
            }
        }
        // The engine's early stop counts a row each time that it is found, unless it must sort.
        let has = |wanted: fn(&Setting) -> bool| self.options.iter().any(wanted);
        if has(|option| matches!(option, Setting::Bound(..)))
            && !has(|option| matches!(option, Setting::Order(_)))
            && !titles.is_empty()
        {
            let keys = Vec::from_iter((0..titles.len()).map(|column| emitter.title(column)));
            emitter.push(&format!(":order {};\n", keys.join(", ")));
        }
        let table = Table { columns: titles, rows: Vec::new() };
        let follows = emitter.follows;
        finish(&emitter, Answer { table, arguments, subjects, follows, warnings })
    }
}

fn sort_key(emitter: &Emitter, titles: &[String], key: &SortKey) -> Result<String> {
    let Some(column) = titles.iter().position(|title| *title == key.title) else {
        let help = suggest(&key.title, titles.iter().map(String::as_str));
        return Err(key
            .place
            .error_with_help(format!("the answer has no column `{}`", key.title), help));
    };
    Ok(format!("{}{}", if key.is_descending { "-" } else { "" }, emitter.title(column)))
}
