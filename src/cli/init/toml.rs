//! The server's entry in Codex's settings.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, TomlError, value};

use super::{Edited, NAME, Server};

const SERVERS: &str = "mcp_servers";

/// Puts the server in, or without one takes it out.
pub fn server(text: &str, server: Option<Server>) -> Edited {
    let mut document: DocumentMut = text.parse().map_err(|why: TomlError| why.to_string())?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(implicit.into()).as_table_like_mut();
    let servers = servers.ok_or(format!("`{SERVERS}` is not a table"))?;
    let is_edited = match server {
        Some(server) => put_server(servers, server),
        None => servers.remove(NAME).is_some(),
    };
    Ok(if is_edited { document.to_string() } else { text.to_owned() })
}

/// Whether anything has changed.
fn put_server(servers: &mut dyn TableLike, server: Server) -> bool {
    let Some(known) = servers.get_mut(NAME) else {
        let mut entry = Table::from_iter([("command", NAME)]);
        entry.insert("args", value(Array::from_iter(server(None))));
        servers.insert(NAME, entry.into());
        return true;
    };
    if let Some(given) = known.as_table_like_mut().and_then(|entry| entry.get_mut("args"))
        && let Some(old) = words(given)
        && let new = server(Some(&old))
        && new != old
    {
        *given = value(Array::from_iter(new));
        return true;
    }
    false
}

fn words(item: &Item) -> Option<Vec<String>> {
    item.as_array()?.iter().map(|word| word.as_str().map(str::to_owned)).collect()
}
