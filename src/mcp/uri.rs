//! Reads the URI of a graph resource.

use std::ops::RangeInclusive;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::cursor::Cursor;
use crate::analysis::graph::Request;
use crate::error::{Error, Result, suggest};

pub const PREFIX: &str = "codalog://graph/";
const ALSO_ACCEPTED: &str = "aptu-coder://graph/";
const VIEWS: [&str; 3] = ["blast-radius", "subgraph", "blast-radius-bidirectional"];

const DEPTHS: RangeInclusive<u32> = 1..=5;
const DEFAULT_DEPTH: u32 = 3;
const DEFAULT_MAX_NODES: u32 = 50;

pub struct GraphUri {
    pub repo_hash: String,
    /// Without a view, the URI names the graph itself.
    pub view: Option<(Request, Form)>,
}

pub enum Form {
    Json(Cursor),
    Text,
}

pub fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn decoded(text: &str) -> Result<String> {
    let decoded = percent_decode_str(text).decode_utf8();
    decoded
        .map(Into::into)
        .map_err(|_| Error::Argument(format!("`{text}` does not decode to UTF-8")))
}

/// What follows the `?` of a URI.
pub struct Options<'a>(pub &'a str);

impl Options<'_> {
    /// A client that fills in a template leaves an unused value empty.
    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.0
            .split('&')
            .filter_map(|pair| pair.split_once('='))
            .filter(|(_, value)| !value.is_empty())
    }

    pub fn get(&self, key: &str) -> Result<Option<String>> {
        self.pairs().rfind(|&(name, _)| name == key).map(|(_, value)| decoded(value)).transpose()
    }

    pub fn number(&self, key: &str, allowed: RangeInclusive<u32>, default: u32) -> Result<u32> {
        let Some(text) = self.get(key)? else { return Ok(default) };
        let least = allowed.start();
        let most = allowed.end();
        let number = text.parse().ok().filter(|number| allowed.contains(number));
        number.ok_or_else(|| {
            Error::Argument(format!(
                "`{key}` is a whole number from {least} to {most}, not `{text}`"
            ))
        })
    }

    fn form(&self) -> Result<Form> {
        let cursor = self.get("cursor")?.as_deref().map(Cursor::decode).transpose()?;
        match self.get("format")?.as_deref() {
            None | Some("json") => Ok(Form::Json(cursor.unwrap_or_default())),
            Some("text") => Ok(Form::Text),
            Some(other) => {
                Err(Error::Argument(format!("`format` is `json` or `text`, not `{other}`")))
            }
        }
    }
}

impl GraphUri {
    pub fn is_meant_by(uri: &str) -> bool {
        uri.starts_with(PREFIX) || uri.starts_with(ALSO_ACCEPTED)
    }

    pub fn parse(uri: &str) -> Result<Self> {
        let Some(rest) = uri.strip_prefix(PREFIX).or_else(|| uri.strip_prefix(ALSO_ACCEPTED))
        else {
            return Err(Error::Argument(format!(
                "`{uri}` starts with neither {PREFIX} nor {}",
                super::queries::PREFIX
            )));
        };
        let (path, options) = rest.split_once('?').unwrap_or((rest, ""));
        let (repo_hash, path) = path.split_once('/').unwrap_or((path, ""));
        let options = Options(options);
        let view =
            if path.is_empty() { None } else { Some((request(path, &options)?, options.form()?)) };
        Ok(Self { repo_hash: repo_hash.to_owned(), view })
    }
}

/// A symbol may hold a path, so everything after the view's name belongs to it.
fn request(path: &str, options: &Options) -> Result<Request> {
    let (view, symbol) = path.split_once('/').unwrap_or((path, ""));
    let symbol = decoded(symbol)?;
    let depth = options.number("depth", DEPTHS, DEFAULT_DEPTH)?;
    let max_nodes = options.number("max_nodes", 1..=u32::MAX, DEFAULT_MAX_NODES)?;
    match view {
        _ if !VIEWS.contains(&view) => Err(Error::Argument(format!(
            "the graph has no view `{view}`; {}",
            suggest(view, VIEWS)
        ))),
        _ if symbol.trim().is_empty() => {
            Err(Error::Argument(format!("name a symbol after `{view}/`")))
        }
        "blast-radius" => Ok(Request::BlastRadius { symbol, depth }),
        "subgraph" => Ok(Request::Subgraph { symbol }),
        _ => {
            let names = symbol.split(',').map(str::trim).filter(|name| !name.is_empty());
            Ok(Request::Bidirectional {
                symbols: names.map(str::to_owned).collect(),
                depth,
                max_nodes,
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_uris_are_read_or_refused() {
        let seeds = [
            "codalog://graph/current/blast-radius/a%2Fb.py%3Af?depth=2&format=text&cursor=eyJnIjoxfQ",
            "aptu-coder://graph/0123/blast-radius-bidirectional/a,b?max_nodes=5",
        ];
        crate::fuzz::run(&seeds, |uri| {
            assert_eq!(decoded(&encoded(uri)).unwrap(), uri);
            GraphUri::parse(uri).is_ok()
        });
    }

    #[test]
    fn fuzzed_cursors_are_read_or_refused() {
        use base64::Engine;
        crate::fuzz::run(&[r#"{"g":50,"r":"0123456789ab"}"#, "eyJnIjoxfQ"], |text| {
            let wrapped = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(text);
            Cursor::decode(text).is_ok() | Cursor::decode(&wrapped).is_ok()
        });
    }
}
