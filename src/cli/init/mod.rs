//! Registers the server with a client. Every change is worked out before any file is written.

mod change;
mod instructions;
mod json;
mod receipt;
mod server;
mod toml;
mod yaml;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::args::{Client, InstructionFile, Setup};
use super::saved::QUERY_TEMPLATE;
use super::streams::print;
use crate::agent::workflow::PROMPTS;
use crate::error::{Error, Result, tell};
use crate::settings::CONFIG_HOME;
use crate::source::{Root, real_path};
use change::{Addition, Change, Edited, Past};
use instructions::Instructions;
use server::Server;

const NAME: &str = env!("CARGO_PKG_NAME");
const EXAMPLE_CHECK: &str = ".codalog/queries/described-functions.dl";
const CODEX_TRUST: &str = "Codex reads .codex/config.toml only in a project that you trust: start it \
    here and agree, or set `trust_level = \"trusted\"` for this folder under [projects] in \
    ~/.codex/config.toml";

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
    /// `is_given` says whether the user has named the root.
    pub fn run(&self, root: &Root, is_given: bool) -> Result<()> {
        let clients = match self.client {
            Some(client) => vec![client],
            None => Client::used_in(root.path()),
        };
        let changes = self.changes(root, is_given, &clients)?;
        if !changes.iter().any(Change::is_needed) {
            tell("note", "there is nothing to change");
        }
        if self.dry_run {
            let needed = changes.iter().filter(|change| change.is_needed());
            return print(&String::from_iter(needed.map(|change| change.preview(root))));
        }
        for change in &changes {
            print(&change.apply(root)?)?;
        }
        let folders = BTreeSet::from_iter(changes.iter().flat_map(|it| it.spare_folders(root)));
        for folder in folders.iter().rev() {
            // One that has other files stays.
            fs::remove_dir(folder).ok();
        }
        if !self.remove && clients.contains(&Client::Codex) {
            tell("note", CODEX_TRUST);
        }
        Ok(())
    }

    fn changes(&self, root: &Root, is_given: bool, clients: &[Client]) -> Result<Vec<Change>> {
        if self.hook && !clients.contains(&Client::Claude) {
            let why = "the hook is for Claude Code\nhelp: add --client claude";
            return Err(Error::Argument(why.to_owned()));
        }
        let mut changes = Vec::new();
        for &client in clients {
            changes.push(self.server_entry(root, Server::new(self, client, root, is_given)?)?);
            if client == Client::Claude && (self.hook || self.remove) {
                changes.push(self.change(root.inside(".claude/settings.json")?, &json::Hook)?);
            }
            if self.commands || self.remove {
                changes.extend(self.command_files(root, client)?);
            }
        }
        if self.check || (self.remove && self.client.is_none()) {
            changes.push(self.whole_file(root, EXAMPLE_CHECK, QUERY_TEMPLATE)?);
        }
        changes.extend(self.instruction_changes(root, clients)?);
        Ok(changes)
    }

    fn change(&self, path: PathBuf, addition: &dyn Addition) -> Result<Change> {
        if self.remove { Change::removing(path, addition) } else { Change::adding(path, addition) }
    }

    fn server_entry(&self, root: &Root, server: Server) -> Result<Change> {
        let in_json =
            |path, table, server| self.change(root.inside(path)?, &json::Entry { server, table });
        let change = match server.client {
            Client::Claude => in_json(".mcp.json", "mcpServers", server),
            Client::Cursor => in_json(".cursor/mcp.json", "mcpServers", server),
            Client::Vscode => in_json(".vscode/mcp.json", "servers", server),
            Client::Codex => self.change(root.inside(".codex/config.toml")?, &toml::Entry(server)),
            Client::Goose => self.change(self.goose_config()?, &yaml::Entry(server)),
        }?;
        if self.remove && change.new_text().is_some_and(|text| text.contains(NAME)) {
            let path = change.shown_path(root);
            tell("note", &format!("{path} still names {NAME}, in what init has not added"));
        }
        Ok(change)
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
        Ok(real_path(&path).unwrap_or(path))
    }

    fn instruction_changes(&self, root: &Root, clients: &[Client]) -> Result<Vec<Change>> {
        let of_clients = Vec::from_iter(clients.iter().map(|&it| InstructionFile::of(it)));
        let mut present = Vec::from(InstructionFile::ALL);
        present.retain(|file| file.exists_in(root));
        let files = match self.instructions {
            None if !self.remove => Vec::new(),
            Some(Some(file)) => vec![file],
            _ if self.client.is_some() || present.is_empty() => of_clients,
            _ => present,
        };
        let paths = files.iter().map(|file| file.path_in(root));
        if self.remove {
            // Nothing has been added to a file that lies outside the project, or is not UTF-8.
            let paths = BTreeSet::from_iter(paths.flatten());
            return Ok(paths
                .into_iter()
                .flat_map(|path| self.change(path, &Instructions))
                .collect());
        }
        let paths = paths.collect::<Result<BTreeSet<_>>>()?;
        paths.into_iter().map(|path| self.change(path, &Instructions)).collect()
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

    fn whole_file(&self, root: &Root, path: &str, text: &str) -> Result<Change> {
        let change = self.change(root.inside(path)?, &WholeFile(text))?;
        if change.new_text().is_some_and(|new| !new.is_empty() && new != text) {
            tell("note", &format!("{path} has other content, and stays as it is"));
        }
        Ok(change)
    }
}

/// A file of our own is never overwritten or removed once someone has changed it.
struct WholeFile<'a>(&'a str);

impl Addition for WholeFile<'_> {
    fn put(&self, text: &str) -> Edited {
        Ok(if text.is_empty() { self.0 } else { text }.to_owned())
    }

    fn take(&self, text: &str, _: Option<&Past>) -> Edited {
        Ok(if text == self.0 { "" } else { text }.to_owned())
    }
}
