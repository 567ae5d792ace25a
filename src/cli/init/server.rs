//! The arguments with which a client starts the server.

use super::NAME;
use crate::agent::Group;
use crate::cli::args::{Client, Setup};
use crate::error::{Error, Result};
use crate::source::Root;

const SERVE: &str = "serve";
const ROOT_FLAG: &str = "-C";
const TOOLS_FLAG: &str = "--tools";

pub struct Server<'a> {
    setup: &'a Setup,
    pub client: Client,
    /// The value for `-C`, where the server would not find the root by itself.
    root: Option<String>,
}

impl<'a> Server<'a> {
    /// `is_given` says whether the user has named the root.
    pub fn new(setup: &'a Setup, client: Client, root: &Root, is_given: bool) -> Result<Self> {
        let whole_path = || {
            let why =
                || format!("settings cannot hold {}, which is not UTF-8", root.path().display());
            root.path().to_str().map(str::to_owned).ok_or_else(|| Error::Argument(why()))
        };
        let is_found = Root::around(root.path()).is_ok_and(|found| found.path() == root.path());
        let root = match client {
            // An editor may start its servers in any folder.
            Client::Cursor | Client::Vscode => Some("${workspaceFolder}".to_owned()),
            // So does Codex's app, and its settings have no name for the project's folder.
            Client::Codex => Some(whole_path()?),
            Client::Claude if !is_found => Some(whole_path()?),
            // Its settings are for all projects.
            Client::Goose if is_given => Some(whole_path()?),
            Client::Claude | Client::Goose => None,
        };
        Ok(Self { setup, client, root })
    }

    /// Of those that an entry has, only the groups of tools change, and a missing root is added.
    pub fn arguments(&self, old: Option<&[String]>) -> Vec<String> {
        let usual = || [SERVE, TOOLS_FLAG, Group::Graph.as_str()].map(str::to_owned).into();
        let mut words = old.map_or_else(usual, <[String]>::to_vec);
        self.add_root(&mut words);
        if !self.setup.tools.is_empty() && !words.iter().any(|word| word == TOOLS_FLAG) {
            words.extend([TOOLS_FLAG.to_owned(), String::new()]);
        }
        if (self.needs_workflow() || !self.setup.tools.is_empty())
            && let Some(groups) = value_of(TOOLS_FLAG, &mut words)
        {
            *groups = self.groups(groups);
        }
        words
    }

    fn add_root(&self, words: &mut Vec<String>) {
        let Some(root) = &self.root else { return };
        if !words.iter().any(|word| word.starts_with(ROOT_FLAG)) {
            if let Some(command) = words.iter().position(|word| word == SERVE) {
                words.splice(command..command, [ROOT_FLAG.to_owned(), root.clone()]);
            }
        } else if self.client == Client::Goose
            && let Some(other_project) = value_of(ROOT_FLAG, words)
        {
            other_project.clone_from(root);
        }
    }

    /// The value for `--tools`, in place of `old`.
    fn groups(&self, old: &str) -> String {
        let asked = &self.setup.tools;
        let is_wanted = |group: &Group| {
            let is_kept = asked.is_empty() && old.split(',').any(|name| name == group.as_str());
            let is_needed =
                self.needs_workflow() && matches!(group, Group::Search | Group::Workflow);
            is_kept || is_needed || asked.contains(group)
        };
        Vec::from_iter(Group::ALL.into_iter().filter(is_wanted).map(Group::as_str)).join(",")
    }

    fn needs_workflow(&self) -> bool {
        self.setup.hook || self.setup.commands
    }
}

fn value_of<'a>(flag: &str, words: &'a mut [String]) -> Option<&'a mut String> {
    let position = words.iter().position(|word| word == flag)?;
    words.get_mut(position + 1)
}

pub fn serves_only_graph(arguments: &[String]) -> bool {
    arguments.windows(2).any(|pair| pair == [TOOLS_FLAG, Group::Graph.as_str()])
}

/// Where the past is not known, an entry in another form than that of `init` is the user's own.
pub fn is_as_init_writes(command: Option<&str>, arguments: &[String]) -> bool {
    command == Some(NAME) && arguments.iter().any(|word| word == TOOLS_FLAG)
}
