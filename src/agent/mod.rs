//! The tools that agents call, each defined once for the server and for `codalog tool`.
//!
//! A tool is a type: its fields are the parameters, and its doc comment is the description.

mod call;
pub mod compat;
mod complete;
mod edit;
pub mod graph;
mod reply;
mod schema;
mod shell;
pub mod workflow;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Map;

pub use call::{Call, Caller};
pub use complete::complete;
pub use reply::Reply;
pub use shell::OVERFLOW_PREFIXES;
pub use workflow::{admit, sessions};

use crate::analysis::Project;
use crate::error::{Error, Result, suggest};
use crate::source::Bounds;
use crate::store::Value;
use compat::{aptu, code_intel};

/// Clients cut longer results.
const MAX_CHARS: usize = 80_000;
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
        take_session(&mut arguments)?;
        (self.check)(arguments)
    }
}

/// Leaves the tool's own arguments, and gives the session that they name.
fn take_session(arguments: &mut Arguments) -> Result<Option<String>> {
    // Clients send null for what they leave out.
    arguments.retain(|_, value| !value.is_null());
    match arguments.shift_remove(schema::SESSION) {
        None => Ok(None),
        Some(Value::String(id)) => Ok(Some(id).filter(|id| !id.is_empty())),
        Some(_) => Err(Error::Argument(format!("`{}` is a string", schema::SESSION))),
    }
}

fn tool<T: Run>(name: &'static str, group: Group) -> Tool {
    let (description, schema) = schema::of::<T>();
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
    groups: Vec<Group>,
    misses: edit::Misses,
    visits: code_intel::Visits,
    pub shell: shell::Shell,
}

impl Toolbox {
    pub fn new(project: Project, groups: Vec<Group>, bounds: Bounds) -> Self {
        Self {
            project,
            bounds,
            groups,
            misses: edit::Misses::default(),
            visits: code_intel::Visits::default(),
            shell: shell::Shell::default(),
        }
    }

    pub fn offers(&self, group: Group) -> bool {
        self.groups.contains(&group)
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

    /// Every failure, a panic too, is a reply that says so.
    pub fn call(&self, tool: &Tool, arguments: Arguments, caller: &Caller) -> Reply {
        let error = match catch_unwind(AssertUnwindSafe(|| self.run(tool, arguments, caller))) {
            Ok(Ok(reply)) => return reply,
            Ok(Err(error)) => error,
            Err(panic) => {
                Error::Server(format!("{} hit a bug: {}", tool.name, message_of(&*panic)))
            }
        };
        Reply::of_error(&error, tool.group)
    }

    fn run(&self, tool: &Tool, mut arguments: Arguments, caller: &Caller) -> Result<Reply> {
        let call = Call::new(self, caller, take_session(&mut arguments)?);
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
        let toolbox = Toolbox::new(project, Group::ALL.into(), bounds);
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
