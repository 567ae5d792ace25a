//! What a command has printed, cut and filtered for a reply.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::filters::Filter;
use super::process::{End, Streams};
use super::{STREAMS, TIME_LIMIT};
use crate::agent::Reply;

/// A stream with more lines than the first number shows only as many as the second.
const LINE_CAP: (usize, usize) = (2000, 50);

pub struct Output {
    end: End,
    sizes: [usize; 2],
    raw: [String; 3],
    shown: [String; 3],
    /// The filter's name, and what it did.
    filtered: Option<(String, String)>,
}

impl Output {
    pub fn new(end: End, streams: Streams) -> Self {
        let sizes = [streams[0].total, streams[1].total];
        let raw = streams.map(|mut stream| stream.text());
        let shown = raw.each_ref().map(|text| without_escapes(text));
        Self { end, sizes, raw, shown, filtered: None }
    }

    pub fn filter(&mut self, filter: &Filter, substitute: Option<&str>) {
        let [(out, _), (err, _), (mut both, hidden)] =
            self.shown.each_ref().map(|text| filter.apply(text));
        let substitute = substitute.filter(|_| both.trim().is_empty());
        if hidden > 0 || substitute.is_some() {
            both = substitute.map_or(both, str::to_owned);
            let origin = filter.origin.map(|path| format!(" by {path}")).unwrap_or_default();
            let stand_in =
                if substitute.is_some() { "; the text below is the filter's own" } else { "" };
            self.filtered =
                Some((filter.name.clone(), format!("{hidden} lines hidden{origin}{stand_in}")));
            self.shown = [out, err, both];
        }
    }

    pub fn reply(self, command: &str, keep: impl FnOnce([String; 3]) -> Vec<String>) -> Reply {
        let [out, err, both] = [0, 1, 2].map(|number| tail(&self.shown[number], STREAMS[number].1));
        let is_cut = out.len() < self.shown[0].len() || err.len() < self.shown[1].len();
        // One stream's flood must not push the other's end out.
        let body = match (out.is_empty() || err.is_empty(), is_cut) {
            (_, false) => format!("Output:\n{both}"),
            (true, true) => format!("Output:\n{out}{err}"),
            (false, true) => format!("Stdout:\n{}\nStderr:\n{err}", out.trim_end()),
        };
        let (status, trouble) = match self.end {
            End::Exited(status) => {
                (Some(status), status.code().is_none().then(|| format!("it was ended by {status}")))
            }
            End::Lingering(status) => (
                None,
                Some(format!(
                    "it ended with {status}, but a background process still holds its output"
                )),
            ),
            End::TimedOut => {
                (None, Some(format!("it was killed after {} s", TIME_LIMIT.as_secs())))
            }
            End::Cancelled => (None, Some("it was cancelled, and killed".to_owned())),
        };
        let code = json!(status.and_then(|status| status.code()));
        let is_lingering = matches!(self.end, End::Lingering(_));
        let links = if is_cut || self.filtered.is_some() { keep(self.raw) } else { Vec::new() };
        let mut text = format!(
            "Command: {command}\nExit code: {code}\nOutput truncated: {}\n",
            is_cut || is_lingering
        );
        text.extend(
            self.filtered
                .iter()
                .map(|(name, effect)| format!("Output filtered: {name} ({effect})\n")),
        );
        text.extend(trouble.iter().map(|trouble| format!("Note: {trouble}\n")));
        text.extend(links.last().map(|link| format!("The whole output is the resource {link}\n")));
        text += &body;

        let mut measures = vec![
            ("exit_code", code),
            ("timed_out", (self.end == End::TimedOut).into()),
            ("output_truncated", (is_cut || is_lingering).into()),
        ];
        let mut details: serde_json::Value = measures.iter().cloned().collect();
        details["output_collection_error"] = trouble.clone().filter(|_| is_lingering).into();
        details["cancelled"] = (self.end == End::Cancelled).into();
        for (field, stream) in [("stdout_path", "stdout"), ("stderr_path", "stderr")] {
            links
                .iter()
                .filter(|link| link.ends_with(stream))
                .for_each(|link| details[field] = link.as_str().into());
        }
        if let Some((name, effect)) = &self.filtered {
            (details["filter_applied"], details["filter_effect"]) =
                (name.as_str().into(), effect.as_str().into());
            measures.push(("filter_applied", name.as_str().into()));
        }
        details["text"] = text.as_str().into();
        measures.extend([
            ("stdout_bytes_raw", self.sizes[0].into()),
            ("stderr_bytes_raw", self.sizes[1].into()),
        ]);
        Reply {
            structured: (is_cut || self.filtered.is_some() || trouble.is_some()).then_some(details),
            is_error: !matches!(self.end, End::Exited(status) | End::Lingering(status) if status.success()),
            links,
            measures,
            ..Reply::text(text)
        }
    }
}

/// A terminal's parser would take all that follows an unfinished sequence for a part of it.
fn without_escapes(text: &str) -> String {
    static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])?").ok()
    });
    ESCAPE.as_ref().map_or(text.into(), |escape| escape.replace_all(text, "")).into_owned()
}

fn tail(text: &str, max_chars: usize) -> &str {
    let breaks = || text.trim_end_matches('\n').rmatch_indices('\n').map(|(at, _)| at + 1);
    let by_size =
        text.char_indices().nth_back(max_chars).map(|(at, character)| at + character.len_utf8());
    let by_lines = || breaks().nth(LINE_CAP.0 - 1).and(breaks().nth(LINE_CAP.1 - 1));
    &text[by_size.or_else(by_lines).unwrap_or(0)..]
}
