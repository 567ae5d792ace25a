//! Registers the server with a client. Every change is worked out before any file is written.

mod change;
mod json;
mod toml;
mod yaml;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::{Client, Setup};
use super::hook::WRITING_TOOLS;
use super::saved::QUERY_TEMPLATE;
use super::streams::print;
use crate::agent::Group;
use crate::agent::workflow::PROMPTS;
use crate::error::{Error, Result, tell};
use crate::settings::CONFIG_HOME;
use crate::source::Root;
use change::Change;

const NAME: &str = env!("CARGO_PKG_NAME");
const EXAMPLE_CHECK: &str = ".codalog/queries/described-functions.dl";
const TOOLS_FLAG: &str = "--tools";

/// A document with all else kept as it is written, or why it cannot be edited. One that is left with
/// nothing is empty.
type Edited = Result<String, String>;

/// Gives the server's arguments, from those of an entry that is already there. All else in it stays.
type Server<'a> = &'a dyn Fn(Option<&[String]>) -> Vec<String>;

impl Client {
    /// Those whose folders the project has.
    fn used_in(root: &Path) -> Vec<Self> {
        let signs = [
            (Self::Claude, ".claude"),
            (Self::Claude, ".mcp.json"),
            (Self::Cursor, ".cursor"),
            (Self::Vscode, ".vscode"),
            (Self::Codex, ".codex"),
        ];
        let mut used = Vec::from_iter(
            signs.iter().filter(|(_, sign)| root.join(sign).exists()).map(|&(client, _)| client),
        );
        used.dedup();
        if used.is_empty() { vec![Self::Claude] } else { used }
    }

    fn usual_arguments(self) -> Vec<String> {
        let mut words = Vec::new();
        // An editor may start its servers in any folder.
        if matches!(self, Self::Cursor | Self::Vscode) {
            words.extend(["-C", "${workspaceFolder}"]);
        }
        words.extend(["serve", TOOLS_FLAG, Group::Graph.as_str()]);
        words.into_iter().map(str::to_owned).collect()
    }

    /// The other clients offer the server's own prompts.
    fn command_file(self, name: &str) -> Option<String> {
        match self {
            Self::Claude => Some(format!(".claude/commands/{name}.md")),
            Self::Cursor => Some(format!(".cursor/commands/{name}.md")),
            Self::Vscode => Some(format!(".github/prompts/{name}.prompt.md")),
            Self::Codex | Self::Goose => None,
        }
    }
}

impl Setup {
    pub fn run(&self, root: &Root) -> Result<()> {
        let changes = self.changes(root)?;
        if changes.is_empty() {
            tell("note", "there is nothing to change");
        }
        for change in changes {
            print(&if self.dry_run { change.preview(root) } else { change.apply(root)? })?;
        }
        Ok(())
    }

    fn changes(&self, root: &Root) -> Result<Vec<Change>> {
        let clients = match self.client {
            Some(client) => vec![client],
            None => Client::used_in(root.path()),
        };
        if self.hook && !clients.contains(&Client::Claude) {
            let why = "the hook is for Claude Code\nhelp: add --client claude";
            return Err(Error::Argument(why.to_owned()));
        }
        let mut changes = Vec::new();
        for client in clients {
            changes.push(self.server_entry(root, client)?);
            if client == Client::Claude && (self.hook || self.remove) {
                changes.push(self.hook_entry(root)?);
            }
            if self.commands || self.remove {
                changes.extend(self.command_files(root, client)?);
            }
        }
        if self.check || (self.remove && self.client.is_none()) {
            changes.push(self.whole_file(root, EXAMPLE_CHECK, QUERY_TEMPLATE)?);
        }
        changes.retain(Change::is_needed);
        Ok(changes)
    }

    fn server_entry(&self, root: &Root, client: Client) -> Result<Change> {
        let arguments: Server = &|old| self.arguments(client, old);
        let server = if self.remove { None } else { Some(arguments) };
        let in_json =
            |path, table| Change::of(root.inside(path)?, |text| json::server(text, table, server));
        match client {
            Client::Claude => in_json(".mcp.json", "mcpServers"),
            Client::Cursor => in_json(".cursor/mcp.json", "mcpServers"),
            Client::Vscode => in_json(".vscode/mcp.json", "servers"),
            Client::Codex => {
                Change::of(root.inside(".codex/config.toml")?, |text| toml::server(text, server))
            }
            Client::Goose => Change::of(self.goose_config()?, |text| yaml::server(text, server)),
        }
    }

    /// Of the arguments that an entry has, only the groups of tools change.
    fn arguments(&self, client: Client, old: Option<&[String]>) -> Vec<String> {
        let mut words = old.map_or_else(|| client.usual_arguments(), <[String]>::to_vec);
        if !self.tools.is_empty() && !words.iter().any(|word| word == TOOLS_FLAG) {
            words.extend([TOOLS_FLAG.to_owned(), String::new()]);
        }
        if (self.needs_workflow() || !self.tools.is_empty())
            && let Some(flag) = words.iter().position(|word| word == TOOLS_FLAG)
            && let Some(groups) = words.get_mut(flag + 1)
        {
            *groups = self.groups(groups);
        }
        words
    }

    /// The value for `--tools`, in place of `old`.
    fn groups(&self, old: &str) -> String {
        let is_wanted = |group: &Group| {
            let is_kept =
                self.tools.is_empty() && old.split(',').any(|name| name == group.as_str());
            let is_needed =
                self.needs_workflow() && matches!(group, Group::Search | Group::Workflow);
            is_kept || is_needed || self.tools.contains(group)
        };
        Vec::from_iter(Group::ALL.into_iter().filter(is_wanted).map(Group::as_str)).join(",")
    }

    fn needs_workflow(&self) -> bool {
        self.hook || self.commands
    }

    fn goose_config(&self) -> Result<PathBuf> {
        let path = if cfg!(windows) {
            dirs::config_dir().map(|folder| folder.join("Block/goose/config/config.yaml"))
        } else {
            let folder = CONFIG_HOME.path().or_else(|| Some(dirs::home_dir()?.join(".config")));
            folder.map(|folder| folder.join("goose/config.yaml"))
        };
        let path = path.ok_or_else(|| Error::Argument("there is no home folder".to_owned()))?;
        if !self.user && !self.dry_run {
            return Err(Error::Argument(format!(
                "goose's settings are outside the project, in {}\nhelp: add --user to change them",
                path.display()
            )));
        }
        // A file that links to a folder of dotfiles stays a link.
        Ok(crate::source::real_path(&path).unwrap_or(path))
    }

    fn hook_entry(&self, root: &Root) -> Result<Change> {
        let hook = json!({
            "matcher": WRITING_TOOLS.join("|"),
            "hooks": [{ "type": "command", "command": format!("{NAME} hook") }],
        });
        Change::of(root.inside(".claude/settings.json")?, |text| {
            json::hook(text, &hook, self.remove)
        })
    }

    fn command_files(&self, root: &Root, client: Client) -> Result<Vec<Change>> {
        if self.commands && client.command_file(NAME).is_none() {
            let note = "this client has no command files in a project; the server offers `code` \
                and `outcome` as prompts";
            tell("note", note);
        }
        let mut changes = Vec::new();
        for (name, description, text) in PROMPTS {
            let Some(path) = client.command_file(name) else { continue };
            let text = match client {
                Client::Claude => format!("---\ndescription: {description}\n---\n{text}"),
                _ => text.replace("$ARGUMENTS", "the words that the user sends with this command"),
            };
            changes.push(self.whole_file(root, &path, &text)?);
        }
        Ok(changes)
    }

    /// A file of our own is never overwritten or removed once someone has changed it.
    fn whole_file(&self, root: &Root, path: &str, text: &str) -> Result<Change> {
        Change::of(root.inside(path)?, |old| {
            if !old.is_empty() && old != text {
                tell("note", &format!("{path} has other content, and stays as it is"));
                return Ok(old.to_owned());
            }
            Ok(if self.remove { String::new() } else { text.to_owned() })
        })
    }
}
