//! Reads a request as it was pasted: its title, its words, and its stack traces.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::trace::{self, Traces};
use super::words::{self, Term};
use super::{language, spellings};
use crate::error::{Error, Result};
use crate::source::clipped;

pub const MAX_REQUEST_BYTES: usize = 64 << 20;
const MAX_LINE_CHARS: usize = 10_000;
/// Of a longer text, the words that count are those around its traces, at its start and at its end.
const MAX_PROSE_BYTES: usize = 48_000;
/// How many lines before and after a trace may hold its message.
const MESSAGE_LINES: usize = 2;
const MAX_TITLE_CHARS: usize = 200;
/// A request with more distinct words is a report, which is ranked by other weights.
const MAX_BRIEF_WORDS: usize = 24;
/// BM25's `k3`, which limits what the repeating of a word adds.
const REPETITION: f32 = 2.0;
const FILLER_WEIGHT: f32 = 0.1;

/// Words that any bug report has. They are rare in code, so they would pass for telling ones.
static FILLERS: LazyLock<FxHashSet<Term>> = LazyLock::new(|| {
    words::terms(
        "about actual after again also any because before behavior behaviour being believe both bug \
         but cannot could currently describe description did do doesn don either even example \
         expected fine fix following had happen here however instead issue just like look make may \
         maybe me might more much my need no not now only other our please possible probably \
         problem reproduce same see seem since some something steps still such sure than thank them \
         they think those though try us use very want way well were work you your",
    )
});
static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\x1b|\\u001[bB]|\\x1[bB]|\\033)\[[0-9;?]*[A-Za-z]").unwrap());

/// One word of a request, or a name of several words.
pub struct Keyword {
    pub text: String,
    pub is_compound: bool,
    /// The terms that can stand for it, each with how well it does. Its own come first.
    pub terms: Vec<(Term, f32)>,
    /// In the whole request.
    pub weight: f32,
    pub title_weight: f32,
}

impl Keyword {
    pub fn add_terms(&mut self, terms: impl IntoIterator<Item = Term>, fit: f32) {
        self.terms.extend(terms.into_iter().map(|term| (term, fit)));
    }
}

pub struct Query {
    pub title: String,
    /// The text without its frames.
    pub prose: String,
    pub traces: Traces,
    pub keywords: Vec<Keyword>,
    pub is_report: bool,
    /// It is a trace with little more than its message, or a log.
    pub is_led_by_trace: bool,
}

impl Query {
    pub fn read(text: &str) -> Result<Self> {
        if text.len() > MAX_REQUEST_BYTES {
            return Err(Error::Argument(format!(
                "the request has over {} MB\nhelp: give the part around the failure, as with `tail`",
                MAX_REQUEST_BYTES >> 20
            )));
        }
        let text = plain(text);
        let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
        let lines = Vec::from_iter(lines.map(|line| clipped(line, MAX_LINE_CHARS)));
        let (traces, is_frame) = trace::read(&lines);
        let is_log = text.len() > MAX_PROSE_BYTES;
        let prose =
            if is_log { excerpt(&lines, &is_frame) } else { without_frames(&lines, &is_frame) };
        let title = prose.lines().find(|line| words::telling(line).next().is_some());
        let title = clipped(title.unwrap_or_default(), MAX_TITLE_CHARS).to_owned();
        let mut keywords = keywords(&prose, &title);
        if keywords.is_empty() && traces.is_empty() {
            let text = clipped(text.trim(), MAX_TITLE_CHARS);
            return Err(Error::Argument(format!("`{text}` has no word to search for")));
        }
        let is_brief = keywords.iter().filter(|it| !it.is_compound).count() <= MAX_BRIEF_WORDS;
        if is_brief {
            spellings::add(&mut keywords, &prose);
        } else {
            play_down_fillers(&mut keywords);
        }
        let is_led_by_trace = !traces.is_empty() && (is_brief || is_log);
        let is_report = !is_brief || !traces.is_empty();
        Ok(Self { title, prose, traces, keywords, is_report, is_led_by_trace })
    }

    /// How many distinct words it has.
    pub fn word_count(&self) -> usize {
        self.keywords.iter().filter(|keyword| !keyword.is_compound).count()
    }

    /// Whether it is in another language than English.
    pub fn is_foreign(&self) -> bool {
        language::is_foreign(&self.prose)
    }
}

/// Without colours, and with the lines of a trace that a log has written as one JSON string.
fn plain(text: &str) -> Cow<'_, str> {
    let has_colours =
        ["\x1b[", "001b[", "001B[", "x1b[", "x1B[", "033["].map(|it| text.contains(it));
    let text: Cow<str> =
        if has_colours.contains(&true) { COLOUR_CODE.replace_all(text, "") } else { text.into() };
    // Mail and web pages keep an indent by these.
    let text = if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text };
    let is_escaped = |line: &str| {
        ["\\n\\tat ", "\\n    at ", "\\n   at ", "\\n  File \\\"", "\\n\\t/", "\\n#0 "]
            .iter()
            .any(|start| line.contains(start))
    };
    if !is_escaped(&text) {
        return text;
    }
    let lines =
        text.lines().map(|line| if is_escaped(line) { unescaped(line) } else { line.into() });
    Vec::from_iter(lines).join("\n").into()
}

fn unescaped(line: &str) -> String {
    let parts = line.split("\\\\").map(|part| {
        let part = part.replace("\\r", "").replace("\\n", "\n").replace("\\t", "\t");
        part.replace("\\\"", "\"").replace("\\/", "/")
    });
    Vec::from_iter(parts).join("\\")
}

fn without_frames(lines: &[&str], is_frame: &[bool]) -> String {
    let others = lines.iter().zip(is_frame).filter(|&(_, is_frame)| !is_frame);
    let others = others.map(|(&line, _)| line).filter(|line| !is_fence(line));
    Vec::from_iter(others).join("\n")
}

fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|language| !language.contains([' ', '`']))
}

/// The lines around the traces of a log. If it has none, its first and last lines.
fn excerpt(lines: &[&str], is_frame: &[bool]) -> String {
    let is_near_frame = |&number: &usize| {
        let near =
            number.saturating_sub(MESSAGE_LINES)..lines.len().min(number + MESSAGE_LINES + 1);
        !is_frame[number] && is_frame[near].contains(&true)
    };
    let mut chosen = Vec::from_iter((0..lines.len()).filter(is_near_frame).map(|at| lines[at]));
    if chosen.is_empty() {
        chosen = lines.to_vec();
    }
    let text = chosen.join("\n");
    if text.len() <= MAX_PROSE_BYTES {
        return text;
    }
    let start = &text[..text.floor_char_boundary(MAX_PROSE_BYTES / 2)];
    let end = &text[text.ceil_char_boundary(text.len() - MAX_PROSE_BYTES / 2)..];
    format!("{start}\n{end}")
}

/// The words and compound names of a text, each with its terms. A link's words are not the writer's.
fn tokens(text: &str) -> impl Iterator<Item = (String, bool, Vec<Term>)> {
    let pieces = text.split_whitespace().map(move |piece| {
        let link = piece.find("https://").or(piece.find("http://"));
        &piece[..link.filter(|_| piece.len() < text.trim().len()).unwrap_or(piece.len())]
    });
    pieces.flat_map(words::identifiers).flat_map(|identifier| {
        let whole =
            words::compound(identifier).map(|term| (identifier.to_owned(), true, vec![term]));
        whole.into_iter().chain(words::telling(identifier).map(|word| {
            let terms = words::terms_of(&word);
            (word, false, terms)
        }))
    })
}

fn keywords(prose: &str, title: &str) -> Vec<Keyword> {
    let mut keywords: Vec<Keyword> = Vec::new();
    let mut positions = FxHashMap::default();
    for (text, is_compound, terms) in tokens(prose) {
        let position = *positions.entry(terms).or_insert_with_key(|terms| {
            let terms = terms.iter().map(|&term| (term, 1.0)).collect();
            keywords.push(Keyword { text, is_compound, terms, weight: 0.0, title_weight: 0.0 });
            keywords.len() - 1
        });
        keywords[position].weight += 1.0;
    }
    for &position in tokens(title).filter_map(|(_, _, terms)| positions.get(&terms)) {
        keywords[position].title_weight += 1.0;
    }
    let saturated = |count: f32| count * (REPETITION + 1.0) / (count + REPETITION);
    for keyword in &mut keywords {
        keyword.weight = saturated(keyword.weight);
        keyword.title_weight = saturated(keyword.title_weight);
    }
    keywords
}

fn play_down_fillers(keywords: &mut [Keyword]) {
    for keyword in keywords {
        if keyword.terms.iter().any(|(term, _)| FILLERS.contains(term)) {
            keyword.weight *= FILLER_WEIGHT;
            keyword.title_weight *= FILLER_WEIGHT;
        }
    }
}
