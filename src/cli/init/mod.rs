//! Registers the server with a client. Every change is worked out before any file is written.

mod documents;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Value, json};

use super::args::{Client, Setup};
use super::saved::QUERY_TEMPLATE;
use super::session::print;
use crate::agent::Group;
use crate::agent::workflow::PROMPTS;
use crate::error::{Error, Result, tell};
use crate::source::{self, Root};

const NAME: &str = env!("CARGO_PKG_NAME");
const EXAMPLE_CHECK: &str = ".codalog/queries/described-functions.dl";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file's text before and after. It is empty where there is no file.
struct Change {
    path: PathBuf,
    old: String,
    new: String,
}

impl Change {
    /// `edit` sees neither a byte order mark nor CRLF, and both are kept.
    fn of(path: PathBuf, edit: impl FnOnce(&str) -> Result<String, String>) -> Result<Self> {
        let old = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(Error::io("read", &path))?,
        };
        let body = old.trim_start_matches(BYTE_ORDER_MARK);
        let (mark, ends) = (&old[..old.len() - body.len()], body.matches('\n').count());
        let end = if ends > 0 && body.matches("\r\n").count() == ends { "\r\n" } else { "\n" };
        let refusal = |why| {
            Error::Argument(format!(
                "{}: {why}\nhelp: mend that file; nothing has been changed",
                path.display()
            ))
        };
        let new = edit(&body.replace(end, "\n")).map_err(refusal)?;
        let new =
            if new.is_empty() { new } else { mark.to_owned() + new.replace('\n', end).as_str() };
        Ok(Self { path, old, new })
    }

    /// The lines from the first that differs to the last.
    fn difference(&self) -> String {
        let [old, new] = [&self.old, &self.new].map(|text| Vec::from_iter(text.lines()));
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[head..], &new[head..]);
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let marked = |sign, lines: &[&str]| {
            String::from_iter(
                lines[..lines.len() - tail].iter().map(|line| format!("{sign} {line}\n")),
            )
        };
        marked('-', old) + marked('+', new).as_str()
    }

    fn apply(&self, root: &Root) -> Result<()> {
        if !self.new.is_empty() {
            return source::write(&self.path, self.new.as_bytes());
        }
        fs::remove_file(&self.path).map_err(Error::io("remove", &self.path))?;
        // Only an empty folder can be removed this way.
        let mut folders = self
            .path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(root.path()) && *folder != root.path());
        folders.try_for_each(fs::remove_dir).ok();
        Ok(())
    }
}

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
    /// Of the arguments that an entry has, only the groups of tools change.
    fn arguments(&self, client: Client, old: Option<&[String]>) -> Vec<String> {
        // An editor may start its servers in any folder.
        let start = if matches!(client, Client::Cursor | Client::Vscode) {
            "-C ${workspaceFolder} "
        } else {
            ""
        };
        let usual =
            || format!("{start}serve --tools graph").split(' ').map(str::to_owned).collect();
        let mut words: Vec<String> = old.map_or_else(usual, <[String]>::to_vec);
        if !words.iter().any(|word| word == "--tools") && !self.tools.is_empty() {
            words.extend(["--tools", ""].map(str::to_owned));
        }
        if let Some(groups) = words
            .iter_mut()
            .skip_while(|word| *word != "--tools")
            .nth(1)
            .filter(|_| self.hook || self.commands || !self.tools.is_empty())
        {
            let is_wanted = |group: &&Group| {
                let is_kept =
                    self.tools.is_empty() && groups.split(',').any(|name| name == group.as_str());
                is_kept
                    || self.tools.contains(group)
                    || ((self.hook || self.commands)
                        && matches!(group, Group::Search | Group::Workflow))
            };
            *groups =
                Vec::from_iter(Group::ALL.iter().filter(is_wanted).map(|group| group.as_str()))
                    .join(",");
        }
        words
    }

    fn server(&self, root: &Root, client: Client) -> Result<Change> {
        let arguments: documents::Server = &|old| self.arguments(client, old);
        let server = Some(arguments).filter(|_| !self.remove);
        let in_json = |path, table| {
            Change::of(root.inside(path)?, |text| documents::json_server(text, table, server))
        };
        match client {
            Client::Claude => in_json(".mcp.json", "mcpServers"),
            Client::Cursor => in_json(".cursor/mcp.json", "mcpServers"),
            Client::Vscode => in_json(".vscode/mcp.json", "servers"),
            Client::Codex => Change::of(root.inside(".codex/config.toml")?, |text| {
                documents::toml_server(text, server)
            }),
            Client::Goose => {
                Change::of(self.goose_config()?, |text| documents::yaml_server(text, server))
            }
        }
    }

    fn goose_config(&self) -> Result<PathBuf> {
        let path = match cfg!(windows) {
            true => dirs::config_dir().map(|folder| folder.join("Block/goose/config/config.yaml")),
            false => crate::settings::CONFIG_HOME
                .path()
                .or_else(|| Some(dirs::home_dir()?.join(".config")))
                .map(|folder| folder.join("goose/config.yaml")),
        };
        let path = path.ok_or_else(|| Error::Argument("there is no home folder".to_owned()))?;
        match self.user || self.dry_run {
            // A file that links to a folder of dotfiles stays a link.
            true => Ok(path.canonicalize().unwrap_or(path)),
            false => Err(Error::Argument(format!(
                "goose's settings are outside the project, in {}\nhelp: add --user to change them",
                path.display()
            ))),
        }
    }

    /// A file of our own is never overwritten or removed once someone has changed it.
    fn whole_file(&self, root: &Root, path: &str, text: &str) -> Result<Change> {
        Change::of(root.inside(path)?, |old| match old.is_empty() || old == text {
            true => Ok(if self.remove { String::new() } else { text.to_owned() }),
            false => {
                tell("note", &format!("{path} has other content, and stays as it is"));
                Ok(old.to_owned())
            }
        })
    }

    fn changes(&self, root: &Root) -> Result<Vec<Change>> {
        let (clients, mut changes) = (
            self.client.map_or_else(|| Client::used_in(root.path()), |client| vec![client]),
            Vec::new(),
        );
        if self.hook && !clients.contains(&Client::Claude) {
            return Err(Error::Argument(
                "the hook is for Claude Code\nhelp: add --client claude".to_owned(),
            ));
        }
        for client in clients {
            changes.push(self.server(root, client)?);
            if client == Client::Claude && (self.hook || self.remove) {
                let hook: Value = json!({
                    "matcher": super::agent::WRITING_TOOLS.join("|"),
                    "hooks": [{ "type": "command", "command": format!("{NAME} hook") }],
                });
                changes.push(Change::of(root.inside(".claude/settings.json")?, |text| {
                    documents::json_hook(text, &hook, self.remove)
                })?);
            }
            if self.commands && client.command_file(NAME).is_none() {
                tell(
                    "note",
                    "this client has no command files in a project; the server offers `code` and \
                     `outcome` as prompts",
                );
            }
            for (name, description, text) in
                PROMPTS.into_iter().filter(|_| self.commands || self.remove)
            {
                let text = match client {
                    Client::Claude => format!("---\ndescription: {description}\n---\n{text}"),
                    _ => text
                        .replace("$ARGUMENTS", "the words that the user sends with this command"),
                };
                changes.extend(
                    client
                        .command_file(name)
                        .map(|path| self.whole_file(root, &path, &text))
                        .transpose()?,
                );
            }
        }
        if self.check || (self.remove && self.client.is_none()) {
            changes.push(self.whole_file(root, EXAMPLE_CHECK, QUERY_TEMPLATE)?);
        }
        changes.retain(|change| change.old != change.new);
        Ok(changes)
    }

    pub fn run(&self, root: &Root) -> Result<ExitCode> {
        let changes = self.changes(root)?;
        if changes.is_empty() {
            tell("note", "there is nothing to change");
        }
        for change in changes {
            let shown = change.path.strip_prefix(root.path()).unwrap_or(&change.path).display();
            let verb = match (change.old.is_empty(), change.new.is_empty()) {
                (true, _) => "create",
                (_, true) => "remove",
                _ => "change",
            };
            match self.dry_run {
                true => print(&format!("would {verb} {shown}\n{}", change.difference()))?,
                false => change.apply(root).and_then(|()| print(&format!("{verb}d {shown}\n")))?,
            };
        }
        Ok(ExitCode::SUCCESS)
    }
}
