//! The commands for agents: the server, its tools from a shell, and workflow sessions.

use serde_json::json;

use super::Exit;
use super::app::App;
use super::args::{Serving, SessionAction};
use super::progress::Progress;
use super::streams::{print, standard_input};
use crate::agent::{self, Arguments, Caller, Group, Offer, Reply, Toolbox};
use crate::analysis::table;
use crate::error::{Error, Result, tell};
use crate::mcp;
use crate::render::Format;
use crate::render::size::MaxChars;
use crate::settings::{BEARER_TOKEN, PORT};

impl App {
    pub fn serve(self, Serving { port, tools }: Serving) -> Result<()> {
        let port = match port {
            None => PORT.parse()?,
            given => given,
        };
        let groups = served_groups(tools, port.is_some() && BEARER_TOKEN.text().is_none())?;
        let max_chars = MaxChars::new(self.options.max_chars);
        let toolbox =
            Toolbox::new(self.project.watched(), Offer::of(&groups), self.bounds, max_chars);
        mcp::serve(toolbox, port.map(Into::into))
    }

    fn toolbox(&self) -> Toolbox {
        let max_chars = MaxChars::new(self.options.max_chars);
        Toolbox::new(self.project.clone(), Offer::default(), self.bounds.clone(), max_chars)
    }

    pub fn list_tools(&self) -> Result<()> {
        let mut rows = Vec::new();
        for tool in self.toolbox().tools() {
            let summary = tool.description.split_inclusive(". ").next().unwrap_or_default().trim();
            rows.push(vec![tool.group.as_str().into(), tool.name.into(), summary.into()]);
        }
        self.show(table(&["topic", "name", "doc"], rows))
    }

    pub fn describe_tool(&self, name: &str) -> Result<()> {
        let tool = self.toolbox().find(name)?;
        print(&format!("{}\n\n{:#}\n", tool.description, json!(tool.schema)))
    }

    pub fn call_tool(&self, name: &str, arguments: Option<String>) -> Result<Exit> {
        self.call(name, read_arguments(name, arguments)?)
    }

    /// This command is the tool under another spelling, so that a workflow session takes what it
    /// shows as evidence.
    pub fn explore(&self, query: &str, max_tokens: usize) -> Result<Exit> {
        let mut arguments = Arguments::new();
        arguments.insert("query".to_owned(), query.into());
        arguments.insert("max_tokens".to_owned(), max_tokens.into());
        // A shell is in the worktree that it asks about, so it needs no advice to name another.
        arguments.insert("worktree".to_owned(), ".".into());
        self.call("explore", arguments)
    }

    fn call(&self, name: &str, arguments: Arguments) -> Result<Exit> {
        let toolbox = self.toolbox();
        let tool = toolbox.find(name)?;
        let progress = Progress::new();
        let caller = Caller { progress: Some(progress.listener()), ..Caller::default() };
        if tool.group == Group::Shell {
            mcp::cancel_on_signal(caller.cancel.clone())?;
        }
        let reply = toolbox.call(tool, arguments, &caller);
        progress.clear();
        let text = without_links(&reply);
        match &reply.structured {
            Some(_) if reply.failure.is_some() => tell("error", &text),
            Some(details) if self.options.format == Format::Json => print(&format!("{details}\n"))?,
            _ => print(&format!("{}\n", text.trim_end_matches('\n')))?,
        }
        Ok(if reply.is_error { Exit::Failed } else { Exit::Success })
    }

    pub fn sessions(&self, action: Option<SessionAction>) -> Result<()> {
        match action {
            Some(SessionAction::End { id }) => self.end_sessions(id.as_deref()),
            None => self.list_sessions(),
        }
    }

    fn list_sessions(&self) -> Result<()> {
        let mut rows = Vec::new();
        for session in agent::sessions(self.project.root())?.live()? {
            let state = session?.state;
            rows.push(vec![
                state.id.into(),
                json!(state.intent),
                json!(state.phase),
                state.query.into(),
            ]);
        }
        self.show(table(&["id", "intent", "phase", "query"], rows))
    }

    /// The one with this id, or else all that are live.
    fn end_sessions(&self, id: Option<&str>) -> Result<()> {
        let sessions = agent::sessions(self.project.root())?;
        let ended = match id {
            Some(_) => Vec::from_iter(sessions.current(id)?),
            None => sessions.live()?.collect::<Result<_>>()?,
        };
        for session in &ended {
            sessions.change(&session.state.id, |session| session.state.is_ended = true)?;
        }
        let mut text = format!("sessions ended: {}", ended.len());
        if let Some(next) = sessions.current(None)? {
            text += &format!("; {} now governs the project", next.state.id);
        }
        print(&(text + "\n"))
    }
}

/// Those that are asked for, or else all. Over HTTP without a token, none may change files.
fn served_groups(asked: Vec<Group>, lacks_token: bool) -> Result<Vec<Group>> {
    let token = BEARER_TOKEN.name();
    if lacks_token && asked.iter().any(|group| group.changes_files()) {
        return Err(Error::Argument(format!(
            "over HTTP, `edit` and `shell` need a token\nhelp: set {token}"
        )));
    }
    if !asked.is_empty() {
        return Ok(asked);
    }
    let mut groups = Vec::from(Group::ALL);
    if lacks_token {
        groups.retain(|group| !group.changes_files());
        tell("note", &format!("the edit and shell tools are left out, as {token} is not set"));
    }
    Ok(groups)
}

fn read_arguments(tool: &str, given: Option<String>) -> Result<Arguments> {
    let text = match given {
        None => return Ok(Arguments::new()),
        Some(dash) if dash == "-" => standard_input()?,
        Some(text) => text,
    };
    serde_json::from_str(&text).map_err(|why| {
        Error::Argument(format!(
            "the arguments are not a JSON object: {why}\nhelp: codalog tool {tool} --help"
        ))
    })
}

/// The resources that a reply links to end with this process.
fn without_links(reply: &Reply) -> String {
    let lines = reply.text.split_inclusive('\n');
    lines.filter(|line| reply.links.iter().all(|link| !line.contains(link))).collect()
}
