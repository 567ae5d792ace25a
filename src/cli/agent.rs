//! The commands that serve agents: the server, its tools from a shell, the hook, and sessions.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::FAILED;
use super::args::{Serving, SessionAction};
use super::session::{Bar, Session, print};
use crate::agent::workflow::Refusal;
use crate::agent::{self, Arguments, Caller, Group, Toolbox};
use crate::analysis::table;
use crate::error::{Error, Result, tell, warn};
use crate::source::{Bounds, Root, decode};
use crate::{mcp, settings};

/// Claude Code's own.
pub const WRITING_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];

pub fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(Error::io("read", "standard input".as_ref()))?;
    Ok(decode(&bytes))
}

impl Session {
    fn toolbox(&self, groups: Vec<Group>) -> Toolbox {
        Toolbox::new(self.project.clone(), groups, self.bounds.clone())
    }

    pub fn serve(self, Serving { port, tools }: Serving) -> Result<ExitCode> {
        let port = port.map_or_else(|| settings::PORT.parse(), |port| Ok(Some(port)))?;
        let lacks_token = port.is_some() && settings::BEARER_TOKEN.text().is_none();
        let mut groups = if tools.is_empty() { Group::ALL.into() } else { tools.clone() };
        if lacks_token && tools.iter().any(|group| group.changes_files()) {
            return Err(Error::Argument(format!(
                "over HTTP, `edit` and `shell` need a token\nhelp: set {}",
                settings::BEARER_TOKEN.name()
            )));
        } else if lacks_token && tools.is_empty() {
            groups.retain(|group| !group.changes_files());
            tell(
                "note",
                &format!(
                    "the edit and shell tools are left out, as {} is not set",
                    settings::BEARER_TOKEN.name()
                ),
            );
        }
        let session = Self { project: self.project.watched(), ..self };
        mcp::serve(session.toolbox(groups), port.map(Into::into)).map(|()| ExitCode::SUCCESS)
    }

    /// Without a name it lists the tools, and with `helps` it describes one.
    pub fn tool(
        &self,
        name: Option<&str>,
        arguments: Option<String>,
        helps: bool,
    ) -> Result<ExitCode> {
        let toolbox = self.toolbox(Group::ALL.into());
        let Some(name) = name else {
            let row = |tool: &agent::Tool| {
                [
                    tool.group.as_str(),
                    tool.name,
                    tool.description.split_inclusive(". ").next().unwrap_or_default().trim(),
                ]
                .map(Into::into)
                .into()
            };
            return self.show(table(&["topic", "name", "doc"], toolbox.tools().map(row).collect()));
        };
        if helps {
            let tool = toolbox.find(name)?;
            return print(&format!("{}\n\n{:#}\n", tool.description, json!(tool.schema)));
        }
        let text = if arguments.as_deref() == Some("-") {
            standard_input()?
        } else {
            arguments.unwrap_or("{}".to_owned())
        };
        let unreadable = |why| {
            Error::Argument(format!(
                "the arguments are not a JSON object: {why}\nhelp: codalog tool {name} --help"
            ))
        };
        self.call(name, serde_json::from_str(&text).map_err(unreadable)?)
    }

    pub fn call(&self, name: &str, arguments: Arguments) -> Result<ExitCode> {
        let toolbox = self.toolbox(Group::ALL.into());
        let bar = Bar::new();
        let tool = toolbox.find(name)?;
        let shown = bar.clone();
        let caller = Caller {
            progress: Some(Arc::new(move |what: &str, done, total| {
                shown.report(what, done, total)
            })),
            ..Caller::default()
        };
        if tool.group == Group::Shell {
            mcp::cancel_on_signal(caller.cancel.clone())?;
        }
        let mut reply = toolbox.call(tool, arguments, &caller);
        // The resources end with this process.
        reply.text = reply
            .text
            .split_inclusive('\n')
            .filter(|line| reply.links.iter().all(|link| !line.contains(link)))
            .collect();
        bar.clear();
        match (reply.failure, &reply.structured) {
            (Some(_), Some(_)) => tell("error", &reply.text),
            (_, Some(details)) if self.options.format == crate::render::Format::Json => {
                print(&format!("{details}\n"))?;
            }
            _ => _ = print(&format!("{}\n", reply.text.trim_end_matches('\n')))?,
        }
        Ok(if reply.is_error { FAILED.into() } else { ExitCode::SUCCESS })
    }

    pub fn sessions(&self, action: Option<SessionAction>) -> Result<ExitCode> {
        let sessions = agent::sessions(self.project.root())?;
        let mut live = sessions.live()?.collect::<Result<Vec<_>>>()?;
        if let Some(SessionAction::End { id }) = action {
            live = id.map_or(Ok(live), |id| sessions.current(Some(&id)).map(Vec::from_iter))?;
            live.iter().try_for_each(|session| {
                sessions
                    .change(&session.state.id, |session| session.state.is_ended = true)
                    .map(drop)
            })?;
            let next = sessions
                .current(None)?
                .map(|session| format!("; {} now governs the project", session.state.id));
            return print(&format!("sessions ended: {}{}\n", live.len(), next.unwrap_or_default()));
        }
        let row = |crate::agent::workflow::Session { state, .. }| {
            vec![state.id.into(), json!(state.intent), json!(state.phase), state.query.into()]
        };
        self.show(table(&["id", "intent", "phase", "query"], live.into_iter().map(row).collect()))
    }
}

/// What Claude Code sends before it uses a tool.
#[derive(Deserialize)]
struct ToolUse {
    cwd: Option<PathBuf>,
    tool_name: String,
    tool_input: serde_json::Value,
}

/// Exit code 2 would deny every edit, so a failure of the hook itself is only a warning.
pub fn hook(root: Option<PathBuf>) -> ExitCode {
    let denial =
        objection(root).map(|refusal| {
            refusal.map(|Refusal { message, next_call, .. }| json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": format!("codalog: {message}. Next call: {next_call}"),
        }}))
        });
    match denial {
        Ok(denial) => denial.into_iter().for_each(|denial| drop(print(&format!("{denial}\n")))),
        Err(why) => warn(&why.to_string()),
    }
    ExitCode::SUCCESS
}

fn objection(root: Option<PathBuf>) -> Result<Option<Refusal>> {
    let unreadable = |why| Error::Argument(format!("the input is not a PreToolUse event: {why}"));
    let ToolUse { cwd, tool_name, tool_input } =
        serde_json::from_str(&standard_input()?).map_err(unreadable)?;
    let path = ["file_path", "notebook_path"].iter().find_map(|field| tool_input[field].as_str());
    let path = path.filter(|_| WRITING_TOOLS.contains(&&*tool_name));
    let Some(path) =
        path.and_then(|path| std::path::absolute(cwd.unwrap_or_default().join(path)).ok())
    else {
        return Ok(None);
    };
    // The gate that judges a file is that of its own project, wherever the agent stands.
    let real = path.ancestors().find_map(|known| known.canonicalize().ok()).unwrap_or_default();
    let gated =
        real.ancestors().filter(|folder| folder.join(".codalog").is_dir()).map(PathBuf::from);
    for root in root.map_or_else(|| gated.collect(), |root| vec![root]) {
        let root = Root::at(&root)?;
        let Ok(place) = Bounds::new(root.clone(), Vec::new()).place(&path) else { continue };
        match agent::admit(&root, None, Some(&place)) {
            Ok(Ok(())) => {}
            Ok(Err(refusal)) => return Ok(Some(refusal)),
            // As with the edit tools, a gate that cannot be read stays shut.
            Err(why) => {
                return Ok(Some(Refusal::new(
                    why.to_string(),
                    "ask the user to mend that file".to_owned(),
                )));
            }
        }
    }
    Ok(None)
}
