//! The server's entry in Codex's settings.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, TomlError, value};

use super::NAME;
use super::change::{Addition, Edited, Past};
use super::server::{Server, is_as_init_writes};

const SERVERS: &str = "mcp_servers";
const ARGS: &str = "args";
/// Codex waits 10 s for a server to start, which a cold disk can pass.
const STARTUP_SECONDS: i64 = 30;
/// It waits 60 s for a call, and the first one waits for the whole index.
const CALL_SECONDS: i64 = 300;
/// It passes on few variables besides `HOME` and `PATH`. With these, the server shares its index and
/// its limits with the shell, and finds the same installed libraries.
const VARIABLES: [&str; 11] = [
    "CODALOG_CACHE_DIR",
    "CODALOG_MODEL_DIR",
    "CODALOG_TIMEOUT",
    "CODALOG_MEMORY",
    "CODALOG_MAX_CHARS",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "VIRTUAL_ENV",
    "GOPATH",
    "GOMODCACHE",
];

pub struct Entry<'a>(pub Server<'a>);

impl Addition for Entry<'_> {
    fn put(&self, text: &str) -> Edited {
        edit_servers(text, |servers| {
            if !servers.contains_key(NAME) {
                let mut entry = Table::from_iter([("command", NAME)]);
                entry.insert(ARGS, value(Array::from_iter(self.0.arguments(None))));
                servers.insert(NAME, entry.into());
            }
            let Some(entry) = servers.get_mut(NAME).and_then(Item::as_table_like_mut) else {
                return;
            };
            let Some(old) = entry.get(ARGS).and_then(words) else { return };
            let new = self.0.arguments(Some(&old));
            if new != old {
                set(entry, ARGS, value(Array::from_iter(new)));
            }
            for (key, setting) in settings() {
                entry.entry(key).or_insert(setting);
            }
        })
    }

    fn take(&self, text: &str, past: Option<&Past>) -> Edited {
        let before = past.map(|past| parse(&past.before)).transpose()?;
        let after = past.map(|past| parse(&past.after)).transpose()?;
        edit_servers(text, |servers| {
            let Some(entry) = servers.get_mut(NAME).and_then(Item::as_table_like_mut) else {
                return;
            };
            match entry_in(before.as_ref()).zip(entry_in(after.as_ref())) {
                Some((before, after)) => restore(entry, before, after),
                None if past.is_some() || is_ours(entry) => _ = servers.remove(NAME),
                None => {}
            }
        })
    }
}

/// What an entry gets unless it has its own.
fn settings() -> [(&'static str, Item); 3] {
    [
        ("startup_timeout_sec", value(STARTUP_SECONDS)),
        ("tool_timeout_sec", value(CALL_SECONDS)),
        ("env_vars", value(Array::from_iter(VARIABLES))),
    ]
}

fn entry_in(document: Option<&DocumentMut>) -> Option<&dyn TableLike> {
    document?.get(SERVERS)?.get(NAME)?.as_table_like()
}

fn is_ours(entry: &dyn TableLike) -> bool {
    let arguments = entry.get(ARGS).and_then(words).unwrap_or_default();
    is_as_init_writes(entry.get("command").and_then(Item::as_str), &arguments)
}

/// Gives back each value that is still as `init` has made it.
fn restore(entry: &mut dyn TableLike, before: &dyn TableLike, after: &dyn TableLike) {
    for key in settings().map(|(key, _)| key).into_iter().chain([ARGS]) {
        if entry.get(key).map(Item::to_string) != after.get(key).map(Item::to_string) {
            continue;
        }
        match before.get(key) {
            Some(former) => set(entry, key, former.clone()),
            None => _ = entry.remove(key),
        }
    }
}

/// Unlike `insert`, this keeps the comment and the spaces before the key.
fn set(entry: &mut dyn TableLike, key: &str, item: Item) {
    if let Some(known) = entry.get_mut(key) {
        *known = item;
    }
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|why: TomlError| why.to_string())
}

fn edit_servers(text: &str, edit: impl FnOnce(&mut dyn TableLike)) -> Edited {
    let mut document = parse(text)?;
    let untouched = document.to_string();
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(implicit.into()).as_table_like_mut();
    edit(servers.ok_or(format!("`{SERVERS}` is not a table"))?);
    let edited = document.to_string();
    Ok(if edited == untouched { text.to_owned() } else { edited })
}

fn words(item: &Item) -> Option<Vec<String>> {
    item.as_array()?.iter().map(|word| word.as_str().map(str::to_owned)).collect()
}
