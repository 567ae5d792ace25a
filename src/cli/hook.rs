//! Claude Code's `PreToolUse` hook: the gate's verdict on an edit. It never opens the index.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::streams::{print, standard_input};
use crate::agent::workflow::Refusal;
use crate::agent::{self, Group, Offer};
use crate::error::{Error, Result, warn};
use crate::source::{Bounds, Root, real_path};

pub const EVENT: &str = "PreToolUse";
/// Claude Code's own.
pub const WRITING_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];

/// What Claude Code sends before it uses a tool.
#[derive(Deserialize)]
struct ToolUse {
    cwd: Option<PathBuf>,
    tool_name: String,
    tool_input: Value,
}

impl ToolUse {
    fn written_file(self) -> Option<PathBuf> {
        if !WRITING_TOOLS.contains(&self.tool_name.as_str()) {
            return None;
        }
        let input = &self.tool_input;
        let path = input["file_path"].as_str().or(input["notebook_path"].as_str())?;
        std::path::absolute(self.cwd.unwrap_or_default().join(path)).ok()
    }
}

/// Exit code 2 would deny every edit, so a failure of the hook itself is only a warning.
pub fn run(root: Option<&Path>) {
    if let Err(why) = judge(root) {
        warn(&why.to_string());
    }
}

fn judge(root: Option<&Path>) -> Result<()> {
    let event: ToolUse = serde_json::from_str(&standard_input()?)
        .map_err(|why| Error::Argument(format!("the input is not a {EVENT} event: {why}")))?;
    let Some(file) = event.written_file() else { return Ok(()) };
    let roots = match root {
        Some(root) => vec![root.to_owned()],
        None => projects_around(&file),
    };
    for root in roots {
        if let Some(refusal) = refusal(&Root::at(&root)?, &file) {
            return print(&format!("{}\n", denial(&refusal)));
        }
    }
    Ok(())
}

/// The gate that judges a file is that of its own project, wherever the agent stands.
fn projects_around(file: &Path) -> Vec<PathBuf> {
    let real = file.ancestors().find_map(|known| real_path(known).ok()).unwrap_or_default();
    real.ancestors().filter(|folder| folder.join(".codalog").is_dir()).map(PathBuf::from).collect()
}

fn refusal(root: &Root, file: &Path) -> Option<Refusal> {
    let place = Bounds::new(root.clone(), Vec::new()).place(file).ok()?;
    // These are the tools that `init --hook` makes sure of.
    let offer = Offer::of(&[Group::Search, Group::Workflow]);
    match agent::admit(root, offer, None, Some(&place)) {
        Ok(verdict) => verdict.err(),
        // As with the edit tools, a gate that cannot be read stays shut.
        Err(why) => {
            Some(Refusal::new(why.to_string(), "ask the user to mend that file".to_owned()))
        }
    }
}

fn denial(Refusal { message, next_call, .. }: &Refusal) -> Value {
    json!({ "hookSpecificOutput": {
        "hookEventName": EVENT,
        "permissionDecision": "deny",
        "permissionDecisionReason": format!("codalog: {message}. Next call: {next_call}"),
    }})
}
