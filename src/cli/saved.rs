//! The commands that run, list, start and test saved queries.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use super::FOUND_PROBLEMS;
use super::args::{Cli, QueryAction};
use super::session::{Session, print};
use crate::analysis::status;
use crate::error::{Error, Result, near_matches, tell};
use crate::query::{PROJECT_FOLDER, Query, QueryFolder};

pub const QUERY_TEMPLATE: &str = r#"## Functions should have a description.
# `codalog schema` shows the relations. Without the `check` line, this is a plain query.
param path: Path = ""  # only files whose path starts with this
check warning

?[file, line, message] :=
    *symbol{kind: "function", is_test: false, doc: "", name, file, line},
    starts_with(file, $path),
    message = concat(name, " has no description")
"#;

const TEST_TEMPLATE: &str = r#"=== only the function without a description is found
--- shop.py
def total():
    """Adds up."""

def tax():
    pass
>>> path=shop
file,line
shop.py,4
"#;

impl Session {
    pub fn run_saved(
        &self,
        name: &str,
        values: &[String],
        explains: bool,
        helps: bool,
    ) -> Result<ExitCode> {
        let library = self.project.library()?;
        let cli = Cli::command();
        let commands = cli.get_subcommands().filter(|command| !command.is_hide_set());
        if library.find(name).is_none()
            && let Some(near) = near_matches(name, commands.map(clap::Command::get_name)).first()
        {
            return Err(Error::Argument(format!(
                "no command or saved query is named `{name}`\nhelp: did you mean {near}?"
            )));
        }
        let query = library.get(name)?;
        if helps {
            print(&help(name, query))
        } else {
            self.ask(self.library()?, query, values, explains)
        }
    }

    pub fn queries(&self, action: Option<QueryAction>) -> Result<ExitCode> {
        match action.unwrap_or(QueryAction::List) {
            QueryAction::List => self.show(status::queries(&self.library()?)),
            QueryAction::Show { name } => print(self.project.library()?.get(&name)?.text()),
            QueryAction::New { name } => self.start(&name),
            QueryAction::Test { files } => self.test(files),
        }
    }

    fn start(&self, name: &str) -> Result<ExitCode> {
        let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        if !name.starts_with(char::is_alphabetic) || !name.chars().all(is_allowed) {
            return Err(Error::Argument(format!(
                "`{name}` cannot name a query: use letters, digits and hyphens"
            )));
        }
        if Cli::command().find_subcommand(name).is_some() {
            return Err(Error::Argument(format!("`{name}` is already a command")));
        }
        let library = self.project.library()?;
        let taken = library.find(name);
        if let Some(taken) = taken.filter(|taken| !taken.is_built_in()) {
            return Err(Error::Argument(format!("`{name}` is already a query ({})", taken.origin)));
        }
        let folder = self.project.root().inside(PROJECT_FOLDER)?;
        fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        for (extension, template) in [("test", TEST_TEMPLATE), ("dl", QUERY_TEMPLATE)] {
            let path = folder.join(format!("{name}.{extension}"));
            let written =
                File::create_new(&path).and_then(|mut file| file.write_all(template.as_bytes()));
            written.map_err(Error::io("create", &path))?;
        }
        if taken.is_some() {
            tell("note", &format!("in this project it takes the place of the built-in `{name}`"));
        }
        print(&format!("{PROJECT_FOLDER}/{name}.dl\n{PROJECT_FOLDER}/{name}.test\n"))
    }

    fn test(&self, mut files: Vec<PathBuf>) -> Result<ExitCode> {
        if files.is_empty() {
            let root = self.project.root();
            let folder = QueryFolder::list(root, "test")?;
            if !folder.problems.is_empty() {
                return Err(Error::Query(folder.problems.join("\n")));
            }
            files.extend(folder.files.iter().map(|file| root.path().join(&file.origin)));
        }
        if files.is_empty() {
            return Err(Error::Argument(format!("{PROJECT_FOLDER} has no NAME.test file")));
        }
        let library = self.library()?;
        let mut passed = 0;
        let mut failed = 0;
        for file in files {
            for trial in self.project.test(&library, &file)? {
                *if trial.faults.is_empty() { &mut passed } else { &mut failed } += 1;
                if !trial.faults.is_empty() {
                    print(&format!("{}\n    {}\n", trial.title, trial.faults.join("\n    ")))?;
                }
            }
        }
        let code = print(&format!("{passed} passed, {failed} failed\n"))?;
        Ok(if failed > 0 { FOUND_PROBLEMS.into() } else { code })
    }
}

fn help(name: &str, query: &Query) -> String {
    let usage = query.params.iter().map(|param| match param.default {
        Some(_) => format!(" [{}=VALUE]", param.name),
        None => format!(" {}", param.name.to_uppercase()),
    });
    let width = query.params.iter().map(|param| param.to_string().len()).max().unwrap_or(0);
    let params = query.params.iter().map(|param| {
        format!("  {:width$}  {}", param.to_string(), param.doc).trim_end().to_owned() + "\n"
    });
    let (usage, params): (String, String) = (usage.collect(), params.collect());
    let heading = if params.is_empty() { "" } else { "\nParameters:\n" };
    let text = format!(
        "{}\n\nUsage: codalog {name}{usage}\n{heading}{params}\nColumns: {}\n",
        query.doc,
        query.titles().join(", ")
    );
    let required = query.params.iter().filter(|param| param.default.is_none());
    let values = String::from_iter(required.map(|param| match param.ty.as_str() {
        "Symbol" => " Cart.total",
        "Int" | "Float" => " 3",
        "Bool" => " true",
        _ => " src",
    }));
    let example = if query.doc.contains("Example:") {
        String::new()
    } else {
        format!("\nExample:\n  codalog {name}{values} --format json\n")
    };
    text.trim_start().to_owned() + example.as_str()
}
