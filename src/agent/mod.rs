//! The tools that agents call, each defined once for the server and for `codalog tool`.
//!
//! A tool is a type: its fields are the parameters, and its doc comment is the description.

mod call;
pub mod compat;
mod complete;
mod edit;
pub mod graph;
mod instructions;
mod reply;
mod schema;
mod shell;
pub mod workflow;
mod worktrees;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, json};

pub use call::{Call, Caller};
pub use complete::complete;
pub use instructions::instructions;
pub use reply::Reply;
pub use shell::OVERFLOW_PREFIXES;
pub use workflow::{admit, sessions};

use crate::analysis::Project;
use crate::error::{Error, Result, suggest};
use crate::render::size::MaxChars;
use crate::source::Bounds;
use crate::store::Value;
use compat::{aptu, code_intel};
use worktrees::{Choice, OtherWorktrees};

/// The parameters whose values the metrics record.
const MEASURED_PARAMETERS: [&str; 3] = ["mode", "match_mode", "impl_only"];

pub type Arguments = Map<String, Value>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Graph,
    Structure,
    Search,
    Workflow,
    Edit,
    Shell,
}

impl Group {
    pub const ALL: [Self; 6] =
        [Self::Graph, Self::Structure, Self::Search, Self::Workflow, Self::Edit, Self::Shell];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Structure => "structure",
            Self::Search => "search",
            Self::Workflow => "workflow",
            Self::Edit => "edit",
            Self::Shell => "shell",
        }
    }

    pub fn changes_files(self) -> bool {
        matches!(self, Self::Edit | Self::Shell)
    }
}

/// The groups that a server offers. No answer may send an agent to a tool of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Offer([bool; Group::ALL.len()]);

impl Default for Offer {
    fn default() -> Self {
        Self::of(&Group::ALL)
    }
}

impl Offer {
    /// No session gets through the workflow without the search tools, so they come with it.
    pub fn of(groups: &[Group]) -> Self {
        let is_needed = |group| group == Group::Search && groups.contains(&Group::Workflow);
        Self(Group::ALL.map(|group| groups.contains(&group) || is_needed(group)))
    }

    pub fn has(self, group: Group) -> bool {
        self.0[group as usize]
    }

    pub fn has_tool(self, name: &str) -> bool {
        TOOLS.iter().any(|tool| tool.name == name && self.has(tool.group))
    }
}

trait Run: DeserializeOwned + JsonSchema {
    fn run(self, call: &Call) -> Result<Reply>;
}

pub struct Tool {
    pub name: &'static str,
    pub group: Group,
    pub description: String,
    pub schema: Arguments,
    run: fn(&Call, Arguments) -> Result<Reply>,
    check: fn(Arguments) -> Result<()>,
}

impl Tool {
    /// Whether the arguments fit the schema.
    pub fn check(&self, mut arguments: Arguments) -> Result<()> {
        take_text(&mut arguments, schema::SESSION)?;
        if self.group == Group::Graph {
            take_text(&mut arguments, worktrees::PARAMETER)?;
        }
        (self.check)(arguments)
    }

    /// How to get what has been cut from an answer.
    fn advice_on_size(&self) -> String {
        match self.group {
            Group::Graph | Group::Structure | Group::Search => format!(
                "ask for less, or get it all in a shell: `codalog tool {} JSON --max-chars 0`",
                self.name
            ),
            // To repeat one of these would do its work again.
            _ => "the user can raise the limit with `--max-chars`".to_owned(),
        }
    }
}

/// Takes out an argument that is not the tool's own.
fn take_text(arguments: &mut Arguments, name: &str) -> Result<Option<String>> {
    // Clients send null for what they leave out.
    arguments.retain(|_, value| !value.is_null());
    match arguments.shift_remove(name) {
        None => Ok(None),
        Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
        Some(_) => Err(Error::Argument(format!("`{name}` is a string"))),
    }
}

fn tool<T: Run>(name: &'static str, group: Group) -> Tool {
    let (description, mut schema) = schema::of::<T>();
    if group == Group::Graph {
        schema["properties"][worktrees::PARAMETER] =
            json!({ "type": "string", "description": worktrees::DESCRIPTION });
    }
    Tool {
        name,
        group,
        description,
        schema,
        run: |call, arguments| schema::read::<T>(arguments)?.run(call),
        check: |arguments| schema::read::<T>(arguments).map(drop),
    }
}

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let groups =
        [graph::tools, aptu::tools, code_intel::tools, workflow::tools, edit::tools, shell::tools];
    groups.into_iter().flat_map(|tools| tools()).collect()
});

/// The tools of one project, and what they remember between calls.
pub struct Toolbox {
    pub project: Project,
    pub bounds: Bounds,
    pub offer: Offer,
    pub max_chars: MaxChars,
    worktrees: OtherWorktrees,
    misses: edit::Misses,
    visits: code_intel::Visits,
    pub shell: shell::Shell,
}

impl Toolbox {
    pub fn new(project: Project, offer: Offer, bounds: Bounds, max_chars: MaxChars) -> Self {
        Self {
            project,
            bounds,
            offer,
            max_chars,
            worktrees: OtherWorktrees::default(),
            misses: edit::Misses::default(),
            visits: code_intel::Visits::default(),
            shell: shell::Shell::default(),
        }
    }

    pub fn offers(&self, group: Group) -> bool {
        self.offer.has(group)
    }

    pub fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        TOOLS.iter().filter(|tool| self.offers(tool.group))
    }

    pub fn find(&self, name: &str) -> Result<&'static Tool> {
        self.tools().find(|tool| tool.name == name).ok_or_else(|| {
            let help = match TOOLS.iter().find(|tool| tool.name == name) {
                Some(tool) => format!("its group, `{}`, is not being served", tool.group.as_str()),
                None => suggest(name, self.tools().map(|tool| tool.name)),
            };
            Error::Argument(format!("there is no tool `{name}`\nhelp: {help}"))
        })
    }

    /// Every failure, a panic too, is a reply that says so. Every reply is held to its size here.
    pub fn call(&self, tool: &Tool, mut arguments: Arguments, caller: &Caller) -> Reply {
        let mut reply = match self.choose_worktree(tool, &mut arguments) {
            Ok(Choice { project, heading }) => {
                let run = AssertUnwindSafe(|| self.run(tool, project, arguments, caller));
                let outcome = catch_unwind(run).unwrap_or_else(|panic| {
                    Err(Error::Server(format!("{} hit a bug: {}", tool.name, message_of(&*panic))))
                });
                let reply = outcome.unwrap_or_else(|error| Reply::of_error(&error, tool.group));
                reply.under(heading)
            }
            Err(error) => Reply::of_error(&error, tool.group),
        };
        reply.fit(self.max_chars, tool.group, &tool.advice_on_size());
        reply
    }

    fn choose_worktree(&self, tool: &Tool, arguments: &mut Arguments) -> Result<Choice> {
        if tool.group != Group::Graph {
            return Ok(Choice { project: self.project.clone(), heading: None });
        }
        let folder = take_text(arguments, worktrees::PARAMETER)?;
        self.worktrees.choose(&self.project, folder.as_deref())
    }

    fn run(
        &self,
        tool: &Tool,
        project: Project,
        mut arguments: Arguments,
        caller: &Caller,
    ) -> Result<Reply> {
        let session = take_text(&mut arguments, schema::SESSION)?;
        let call = Call::new(self, caller, session).about(project);
        let options = MEASURED_PARAMETERS
            .map(|name| (name, arguments.get(name).cloned().unwrap_or_default()));
        let mut reply = workflow::run(tool, &call, arguments)?;
        reply.measures.extend(options);
        reply.measures.extend(call.cache_measures());
        if let Some(note) = call.redactions.take().note() {
            reply.tell_of_redactions(&note, tool.group);
        }
        Ok(reply)
    }
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Root;

    #[test]
    fn a_panic_fails_its_own_call_alone() {
        let folder = tempfile::tempdir().unwrap();
        let project =
            Project::with_cache(Root::at(folder.path()).unwrap(), &folder.path().join(".cache"));
        let bounds = Bounds::new(project.root().clone(), Vec::new());
        let toolbox = Toolbox::new(project, Offer::default(), bounds, MaxChars::default());
        let faulty = Tool {
            name: "faulty",
            group: Group::Graph,
            description: String::new(),
            schema: Map::new(),
            run: |_, _| panic!("out of range"),
            check: |_| Ok(()),
        };
        let reply = toolbox.call(&faulty, Map::new(), &Caller::default());
        assert!(reply.is_error && reply.text.contains("out of range"));
        let arguments = Map::from_iter([("pattern".to_owned(), "*".into())]);
        assert!(
            !toolbox
                .call(toolbox.find("search_files").unwrap(), arguments, &Caller::default())
                .is_error
        );
    }
}
