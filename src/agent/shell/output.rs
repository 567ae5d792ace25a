//! What a command has printed, cut and filtered for a reply.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::TIME_LIMIT;
use super::filters::Filter;
use super::process::{End, Finished, Streams, Tail};
use crate::agent::Reply;
use crate::render::size::{MaxChars, elided};

/// The characters of its end that each stream shows.
const MAX_CHARS: Streams<usize> = Streams { stdout: 30_000, stderr: 10_000, interleaved: 50_000 };
/// A stream with more lines than this shows only its last ones.
const MAX_LINES: usize = 2000;
const LAST_LINES: usize = 50;
/// A long command must leave room for its output.
const MAX_COMMAND_CHARS: usize = 2000;

pub struct Output {
    end: End,
    byte_counts: Streams<usize>,
    pub raw: Streams<String>,
    shown: Streams<String>,
    filtered: Option<Filtered>,
}

struct Filtered {
    name: String,
    effect: String,
}

impl Output {
    pub fn new(Finished { end, streams }: Finished) -> Self {
        let raw = streams.map(Tail::text);
        let shown = raw.map(|text| without_escapes(text));
        Self { end, byte_counts: streams.map(|stream| stream.total), raw, shown, filtered: None }
    }

    pub fn succeeded(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }

    /// `substitute` is shown if no line is left.
    pub fn filter(&mut self, filter: &Filter, substitute: Option<&str>) {
        let mut kept = self.shown.map(|text| filter.apply(text));
        let hidden = self.shown.interleaved.lines().count() - kept.interleaved.lines().count();
        let mut effect = format!("{hidden} lines hidden");
        if let Some(path) = filter.origin {
            effect += &format!(" by {path}");
        }
        match substitute {
            Some(substitute) if kept.interleaved.trim().is_empty() => {
                kept.interleaved = substitute.to_owned();
                effect += "; the text below is the filter's own";
            }
            _ if hidden == 0 => return,
            _ => {}
        }
        self.filtered = Some(Filtered { name: filter.name.clone(), effect });
        self.shown = kept;
    }

    /// Whether a reply leaves out some of what was printed.
    pub fn is_partial(&self) -> bool {
        self.is_cut() || self.filtered.is_some()
    }

    /// `links` lead to the whole of each stream.
    pub fn reply(&self, command: &str, links: Streams<Option<String>>, limit: MaxChars) -> Reply {
        // A program may read a resource whole, and an agent is sent to its first part.
        let is_long = self.byte_counts.interleaved > limit.room();
        let start = if is_long { "?from-char=0" } else { "" };
        let link = links.interleaved.as_ref().map(|link| format!("{link}{start}"));
        let text = self.text(&elided(command, MAX_COMMAND_CHARS), link.as_deref());
        let has_details = self.is_partial() || self.trouble().is_some();
        Reply {
            structured: has_details.then(|| self.details(&text, &links)),
            is_error: !matches!(self.end, End::Exited(it) | End::Lingering(it) if it.success()),
            links: [links.stdout, links.stderr, links.interleaved].into_iter().flatten().collect(),
            measures: self.measures(),
            ..Reply::text(text)
        }
    }

    fn stdout(&self) -> &str {
        tail(&self.shown.stdout, MAX_CHARS.stdout)
    }

    fn stderr(&self) -> &str {
        tail(&self.shown.stderr, MAX_CHARS.stderr)
    }

    fn is_cut(&self) -> bool {
        self.stdout().len() < self.shown.stdout.len()
            || self.stderr().len() < self.shown.stderr.len()
    }

    fn is_lingering(&self) -> bool {
        matches!(self.end, End::Lingering(_))
    }

    fn is_truncated(&self) -> bool {
        self.is_cut() || self.is_lingering()
    }

    fn exit_code(&self) -> Value {
        match self.end {
            End::Exited(status) => status.code().into(),
            End::Lingering(_) | End::TimedOut | End::Cancelled => Value::Null,
        }
    }

    /// Why there is no exit code.
    fn trouble(&self) -> Option<String> {
        Some(match self.end {
            End::Exited(status) if status.code().is_some() => return None,
            End::Exited(status) => format!("it was ended by {status}"),
            End::Lingering(status) => {
                format!("it ended with {status}, but a background process still holds its output")
            }
            End::TimedOut => format!("it was killed after {} s", TIME_LIMIT.as_secs()),
            End::Cancelled => "it was cancelled, and killed".to_owned(),
        })
    }

    fn text(&self, command: &str, link: Option<&str>) -> String {
        let mut text = format!(
            "Command: {command}\nExit code: {}\nOutput truncated: {}\n",
            self.exit_code(),
            self.is_truncated()
        );
        if let Some(Filtered { name, effect }) = &self.filtered {
            text += &format!("Output filtered: {name} ({effect})\n");
        }
        if let Some(trouble) = self.trouble() {
            text += &format!("Note: {trouble}\n");
        }
        if let Some(link) = link {
            text += &format!("The whole output is the resource {link}\n");
        }
        text + self.body().as_str()
    }

    fn body(&self) -> String {
        let stdout = self.stdout();
        let stderr = self.stderr();
        if !self.is_cut() {
            format!("Output:\n{}", tail(&self.shown.interleaved, MAX_CHARS.interleaved))
        } else if stdout.is_empty() || stderr.is_empty() {
            format!("Output:\n{stdout}{stderr}")
        } else {
            // One stream's flood must not push the other's end out.
            format!("Stdout:\n{}\nStderr:\n{stderr}", stdout.trim_end())
        }
    }

    fn details(&self, text: &str, links: &Streams<Option<String>>) -> Value {
        let mut details = json!({
            "exit_code": self.exit_code(),
            "timed_out": self.end == End::TimedOut,
            "output_truncated": self.is_truncated(),
            "output_collection_error": self.trouble().filter(|_| self.is_lingering()),
            "cancelled": self.end == End::Cancelled,
        });
        if let Some(link) = &links.stdout {
            details["stdout_path"] = link.as_str().into();
        }
        if let Some(link) = &links.stderr {
            details["stderr_path"] = link.as_str().into();
        }
        if let Some(Filtered { name, effect }) = &self.filtered {
            details["filter_applied"] = name.as_str().into();
            details["filter_effect"] = effect.as_str().into();
        }
        details["text"] = text.into();
        details
    }

    fn measures(&self) -> Vec<(&'static str, Value)> {
        let mut measures = vec![
            ("exit_code", self.exit_code()),
            ("timed_out", (self.end == End::TimedOut).into()),
            ("output_truncated", self.is_truncated().into()),
            ("stdout_bytes_raw", self.byte_counts.stdout.into()),
            ("stderr_bytes_raw", self.byte_counts.stderr.into()),
        ];
        if let Some(filtered) = &self.filtered {
            measures.push(("filter_applied", filtered.name.as_str().into()));
        }
        measures
    }
}

/// A terminal's parser would take all that follows an unfinished sequence for a part of it.
fn without_escapes(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])?")
            .expect("the pattern is valid")
    });
    ESCAPE.replace_all(text, "").into_owned()
}

fn tail(text: &str, max_chars: usize) -> &str {
    if let Some((at, dropped)) = text.char_indices().nth_back(max_chars) {
        return &text[at + dropped.len_utf8()..];
    }
    let line_starts: Vec<usize> =
        text.trim_end_matches('\n').rmatch_indices('\n').map(|(at, _)| at + 1).collect();
    if line_starts.len() < MAX_LINES { text } else { &text[line_starts[LAST_LINES - 1]..] }
}
