//! The commands that run, list, start and test saved queries.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use clap::CommandFactory;

use super::Exit;
use super::app::App;
use super::args::{Cli, Inspection, QueryAction};
use super::streams::print;
use crate::analysis::status;
use crate::error::{Error, Result, near_matches, tell};
use crate::query::{Library, PROJECT_FOLDER, ParamType, Query, QueryFolder};

pub const QUERY_TEMPLATE: &str = include_str!("../../datalog/internal/template/described.dl");
const TEST_TEMPLATE: &str = include_str!("../../datalog/internal/template/described.test");

impl App {
    pub fn run_saved(&self, name: &str, values: &[String], inspection: Inspection) -> Result<Exit> {
        self.ask(find(&self.project.library()?, name)?, values, inspection)
    }

    pub fn describe_saved(&self, name: &str) -> Result<()> {
        print(&help(name, find(&self.project.library()?, name)?))
    }

    pub fn queries(&self, action: Option<QueryAction>) -> Result<Exit> {
        match action.unwrap_or(QueryAction::List { all: false }) {
            QueryAction::List { all } => self.show(status::queries(&self.library()?, all))?,
            QueryAction::Show { name } => print(self.project.library()?.get(&name)?.text())?,
            QueryAction::New { name } => self.new_query(&name)?,
            QueryAction::Test { files } => return self.test_queries(files),
        }
        Ok(Exit::Success)
    }

    fn new_query(&self, name: &str) -> Result<()> {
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

    fn test_queries(&self, mut files: Vec<PathBuf>) -> Result<Exit> {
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
                if trial.faults.is_empty() {
                    passed += 1;
                } else {
                    failed += 1;
                    print(&format!("{}\n    {}\n", trial.title, trial.faults.join("\n    ")))?;
                }
            }
        }
        print(&format!("{passed} passed, {failed} failed\n"))?;
        Ok(if failed > 0 { Exit::FoundProblems } else { Exit::Success })
    }
}

/// A saved query is typed where a command is, so an unknown name may be a misspelt command.
fn find<'a>(library: &'a Library, name: &str) -> Result<&'a Query> {
    if library.find(name).is_none() {
        let cli = Cli::command();
        let commands = cli.get_subcommands().filter(|command| !command.is_hide_set());
        if let Some(near) = near_matches(name, commands.map(clap::Command::get_name)).first() {
            return Err(Error::Argument(format!(
                "no command or saved query is named `{name}`\nhelp: did you mean {near}?"
            )));
        }
    }
    library.get(name)
}

fn help(name: &str, query: &Query) -> String {
    let mut usage = format!("codalog {name}");
    let mut example = usage.clone();
    for param in &query.params {
        if param.default.is_some() {
            usage += &format!(" [{}=VALUE]", param.name);
        } else {
            let more = if query.sole_symbol().is_some() { "..." } else { "" };
            usage += &format!(" {}{more}", param.name.to_uppercase());
            example += &format!(" {}", example_value(param.ty));
        }
    }
    let mut text = format!("{}\n\nUsage: {usage}\n", query.doc).trim_start().to_owned();
    if let Some(width) = query.params.iter().map(|param| param.to_string().len()).max() {
        text += "\nParameters:\n";
        for param in &query.params {
            text += format!("  {:width$}  {}", param.to_string(), param.doc).trim_end();
            text.push('\n');
        }
    }
    if !query.has_answer() {
        return format!("{}\n\nIt adds rows to shared rules, and is not run itself.\n", query.doc);
    }
    text += &format!("\nColumns: {}\n", query.titles().join(", "));
    if !query.doc.contains("Example:") {
        text += &format!("\nExample:\n  {example} --format json\n");
    }
    text
}

fn example_value(ty: ParamType) -> &'static str {
    match ty {
        ParamType::Symbol => "Cart.total",
        ParamType::Int | ParamType::Float => "3",
        ParamType::Bool => "true",
        ParamType::String | ParamType::Path => "src",
    }
}
