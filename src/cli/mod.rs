//! The command line. Results go to standard output, and everything else to standard error.

mod app;
mod args;
mod checks;
mod export;
mod hook;
mod init;
mod manual;
mod progress;
mod query;
mod questions;
mod repl;
mod roots;
mod saved;
mod serving;
mod streams;
mod testing;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use crate::error::{Error, Result, tell};
use crate::query::worker;
use crate::render::size::MaxChars;
use crate::settings;
use app::App;
use args::{Cli, Command, Serving};

/// How a command ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    /// A check has a finding, or a test fails.
    FoundProblems = 1,
    /// It could not do all that it was asked to.
    Failed = 2,
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    if let Err(error) = crate::logging::start() {
        tell("warning", &error.to_string());
    }
    let cli = Cli::read();
    let limit = MaxChars::new(cli.options.max_chars);
    let exit = run(cli).unwrap_or_else(|error| {
        tell("error", &limit.cut(error.to_string(), "`--max-chars 0` prints all"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn run(Cli { options, serving, command }: Cli) -> Result<Exit> {
    // Only a command that opens the project needs a cache.
    let app = || App::open(&options);
    let command = match command {
        Some(command) => command,
        None if is_typed_bare(&serving) => return manual::help(None).map(|()| Exit::Success),
        None => Command::Serve(Serving::default()),
    };
    match command {
        Command::Query(arguments) => return app()?.query(&arguments),
        Command::Run { name: Some(name), help: true, .. } => app()?.describe_saved(&name)?,
        Command::Run { name: Some(name), values, inspection, .. } => {
            return app()?.run_saved(&name, &values, inspection);
        }
        Command::Run { name: None, .. } | Command::Saved(_) => manual::help(Some("run"))?,
        Command::Explore { words, max_tokens } => {
            return app()?.explore(&streams::request(&words)?, max_tokens);
        }
        Command::Overview { folder, max_tokens } => {
            app()?.overview(folder.as_deref(), max_tokens)?
        }
        Command::Search { words, signals } => app()?.search(&streams::request(&words)?, signals)?,
        Command::Impact(arguments) => return app()?.impact(&arguments),
        Command::Test(arguments) => return app()?.test_changes(&arguments),
        Command::View { symbol, depth, output } => app()?.view(symbol.as_deref(), depth, output)?,
        Command::Check(arguments) => return app()?.check(&arguments),
        Command::Export(arguments) => return app()?.export(&arguments),
        Command::Queries { action } => return app()?.queries(action),
        Command::Repl => app()?.repl()?,
        Command::Schema => app()?.schema()?,
        Command::Status => app()?.status()?,
        Command::Roots { action } => app()?.roots(action)?,
        Command::Index { rebuild } => app()?.index(rebuild)?,
        Command::Init(setup) => setup.run(&options.root()?, options.root.is_some())?,
        Command::Completions { shell } => manual::completions(shell)?,
        Command::Man { folder } => manual::man_pages(folder.as_deref())?,
        Command::Serve(own) => app()?.serve(own.with(serving))?,
        Command::Tool { name: None, help: true, .. } => manual::help(Some("tool"))?,
        Command::Tool { name: None, .. } => app()?.list_tools()?,
        Command::Tool { name: Some(name), help: true, .. } => app()?.describe_tool(&name)?,
        Command::Tool { name: Some(name), arguments, .. } => {
            return app()?.call_tool(&name, arguments);
        }
        Command::Model { action } => questions::model(action)?,
        Command::Session { action } => app()?.sessions(action)?,
        Command::Hook => hook::run(options.root.as_deref()),
        Command::Worker { store } => {
            worker::work(&options.root()?, &store).map_err(Error::io("query", &store))?;
        }
    }
    Ok(Exit::Success)
}

/// Without a command the program serves, unless a person seems to have started it.
fn is_typed_bare(serving: &Serving) -> bool {
    io::stdin().is_terminal() && serving.port.is_none() && settings::PORT.text().is_none()
}
