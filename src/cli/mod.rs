//! The command line. Results go to standard output, and everything else to standard error.

mod agent;
mod args;
mod checks;
mod init;
mod questions;
mod repl;
mod saved;
mod session;
mod testing;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::analysis::{Project, status};
use crate::error::{Error, Result, tell};
use crate::query::{Query, worker};
use crate::render::Format;
use crate::source::{Root, decode};
use crate::store::schema;
use args::{Cli, Command, Serving};
use session::{Session, print};

const FOUND_PROBLEMS: u8 = 1;
const FAILED: u8 = 2;

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let Cli { options, serving, command } = Cli::read();
    // These need no index, and so no cache.
    let outcome = match command {
        Some(Command::Hook) => return agent::hook(options.root),
        Some(Command::Worker { store }) => Root::at(&options.root.unwrap_or(".".into()))
            .and_then(|root| worker::work(&root, &store).map_err(Error::io("query", &store)))
            .map(|()| ExitCode::SUCCESS),
        Some(Command::Model { action }) => questions::model(action.is_some()),
        Some(Command::Init(setup)) => options.root().and_then(|root| setup.run(&root)),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Cli::command(),
                env!("CARGO_PKG_NAME"),
                &mut script,
            );
            print(&decode(&script))
        }
        Some(Command::Man { folder }) => manual(folder.as_deref()),
        command => Session::open(options).and_then(|session| run(session, command, serving)),
    };
    outcome.unwrap_or_else(|error| {
        tell("error", &error.to_string());
        FAILED.into()
    })
}

fn run(session: Session, command: Option<Command>, serving: Serving) -> Result<ExitCode> {
    match command {
        None if io::stdin().is_terminal()
            && serving.port.is_none()
            && crate::settings::PORT.text().is_none() =>
        {
            print(&Cli::command().render_help().to_string())
        }
        None => session.serve(serving),
        Some(
            Command::Hook
            | Command::Worker { .. }
            | Command::Model { .. }
            | Command::Init(_)
            | Command::Completions { .. }
            | Command::Man { .. },
        ) => {
            unreachable!("`main` runs these")
        }
        Some(Command::Serve(own)) => session.serve(Serving {
            port: own.port.or(serving.port),
            tools: [own.tools, serving.tools].concat(),
        }),
        Some(Command::Tool { name: None, help: true, .. }) => help("tool"),
        Some(Command::Tool { name, arguments, help }) => {
            session.tool(name.as_deref(), arguments, help)
        }
        Some(Command::Session { action }) => session.sessions(action),
        Some(Command::Explore { words, max_tokens }) => {
            session.explore(&words.join(" "), max_tokens)
        }
        Some(Command::Search { words }) => session.search(&words.join(" ")),
        Some(Command::Schema) if session.options.format == Format::Table => print(schema::SOURCE),
        Some(Command::Schema) => session.show(status::schema()),
        Some(Command::Status) => session.show(session.now()?.status()?),
        Some(Command::Index { rebuild }) => {
            let how = if rebuild { Project::rebuild } else { Project::refresh };
            session.show(session.update(session.library()?, how)?.summary())
        }
        Some(Command::Query { file, explain, words }) => {
            let (query, values) = read_query(file.as_deref(), &words)?;
            session.ask(session.library()?, &query, values, explain)
        }
        Some(Command::Run { name: Some(name), values, explain, help }) => {
            session.run_saved(&name, &values, explain, help)
        }
        Some(Command::Run { .. } | Command::Saved(_)) => help("run"),
        Some(Command::Impact(arguments)) => session.impact(&arguments),
        Some(Command::Test { dry_run, runner, arguments }) => {
            session.test_changes(runner, dry_run, &arguments)
        }
        Some(Command::View { symbol, depth, output }) => session.view(&symbol, depth, output),
        Some(Command::Check { names, update_baseline, no_baseline }) => {
            session.check(&names, update_baseline, no_baseline)
        }
        Some(Command::Queries { action }) => session.queries(action),
        Some(Command::Repl) => session.repl().map(|()| ExitCode::SUCCESS),
    }
}

fn manual(folder: Option<&Path>) -> Result<ExitCode> {
    let mut page = Vec::new();
    let written = match folder {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder)),
        None => clap_mangen::Man::new(Cli::command()).render(&mut page),
    };
    written.map_err(Error::io("write to", folder.unwrap_or("standard output".as_ref())))?;
    print(&decode(&page))
}

fn help(command: &str) -> Result<ExitCode> {
    let mut cli = Cli::command();
    cli.build();
    print(
        &cli.find_subcommand_mut(command)
            .map(|command| command.render_help().to_string())
            .unwrap_or_default(),
    )
}

/// The query, and the words that are left for its parameters.
fn read_query<'a>(file: Option<&Path>, words: &'a [String]) -> Result<(Query, &'a [String])> {
    let from_input = || Query::parse("input", &agent::standard_input()?);
    Ok(match (file, words) {
        (Some(path), _) if path == "-" => (from_input()?, words),
        (Some(path), _) => {
            let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
            (Query::parse(&path.to_string_lossy(), &decode(&bytes))?, words)
        }
        (None, [text, values @ ..]) if text != "-" => (Query::parse("query", text)?, values),
        (None, _) => (from_input()?, words.get(1..).unwrap_or_default()),
    })
}
