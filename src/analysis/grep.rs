//! Finds lines by regex, with ripgrep's own searcher and its names for types of file.

use std::ops::Range;

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Lossy;
use grep_searcher::{BinaryDetection, SearcherBuilder};
use ignore::types::{Types, TypesBuilder};
use rayon::prelude::*;

use crate::cancel::Cancel;
use crate::error::{Error, Result, near_matches};
use crate::lang::Language;
use crate::source::{self, Redaction, Redactions, Root, Screen};

/// A longer line is shown as far as this.
pub const MAX_LINE_CHARS: usize = 500;
/// How many matches of one line are told.
const MAX_SPANS: usize = 20;
/// Files are searched this many at a time, so that only the first hits are ever held.
const BATCH: usize = 256;

/// The pattern that matches just this text.
pub fn literal(text: &str) -> String {
    regex::escape(text)
}

pub struct Hit {
    pub file: String,
    pub line: u64,
    /// Of a long line, the part around the first match.
    pub text: String,
    /// The byte at which that part starts, unless it is the whole line.
    pub offset: Option<usize>,
    /// The bytes of each match in `text`.
    pub spans: Vec<Range<usize>>,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub struct Grep {
    matcher: RegexMatcher,
    context: usize,
    screen: Screen,
}

#[derive(Default)]
pub struct Found {
    /// The first lines that match.
    pub hits: Vec<Hit>,
    /// How many do.
    pub total: usize,
    /// The credentials that were not searched, whether or not they would have matched.
    pub redactions: Redactions,
}

#[derive(Default)]
struct InFile {
    hits: Vec<Hit>,
    count: usize,
    redaction: Option<Redaction>,
}

impl Grep {
    pub fn new(pattern: &str, heeds_case: bool) -> Result<Self> {
        let matcher = RegexMatcherBuilder::new()
            .case_insensitive(!heeds_case)
            .multi_line(true)
            .line_terminator(Some(b'\n'))
            .build(pattern);
        let matcher = matcher.map_err(|why| {
            // This one's message shows the pattern as it was typed.
            let why =
                regex::Regex::new(pattern).err().map_or(why.to_string(), |why| why.to_string());
            Error::Argument(format!("the pattern is not a regex: {why}"))
        })?;
        Ok(Self { matcher, context: 0, screen: Screen::default() })
    }

    pub fn with_context(self, context: usize) -> Self {
        Self { context, ..self }
    }

    /// Without this, no credentials are searched.
    pub fn with_screen(self, screen: &Screen) -> Self {
        Self { screen: screen.clone(), ..self }
    }

    /// The first `limit` lines that match, and how many do.
    pub fn find(
        &self,
        root: &Root,
        files: &[String],
        limit: usize,
        cancel: &Cancel,
    ) -> Result<Found> {
        let mut found = Found::default();
        for batch in files.chunks(BATCH) {
            cancel.check()?;
            let room = limit - found.hits.len();
            let outcomes: Vec<InFile> = batch
                .par_iter()
                .map(|file| self.in_file(root, file, room).unwrap_or_default())
                .collect();
            for (file, outcome) in batch.iter().zip(outcomes) {
                found.hits.extend(outcome.hits);
                found.total += outcome.count;
                found.redactions.add(file, outcome.redaction);
            }
            found.hits.truncate(limit);
        }
        Ok(found)
    }

    /// The text is read as the index reads it, so that lines and their ends agree with the index's.
    fn in_file(&self, root: &Root, file: &str, room: usize) -> Option<InFile> {
        let bytes = source::read_bytes(&root.path().join(file)).ok()?;
        let redaction = self.screen.redaction(root, file, &bytes);
        // Most files have no match, and decoding could not give them one.
        let is_plain = redaction.is_none() && memchr::memchr3(b'\r', 0xfe, 0xef, &bytes).is_none();
        if is_plain && !self.matcher.is_match(&bytes).ok()? {
            return None;
        }
        let text = source::screened(&bytes, redaction);
        let lines = std::cell::LazyCell::new(|| Vec::from_iter(text.lines()));
        let around = |range: Range<usize>| {
            range.filter_map(|at| lines.get(at)).map(|line| shown(line).to_owned()).collect()
        };
        let mut found = InFile { redaction, ..InFile::default() };
        let sink = Lossy(|line, whole| {
            found.count += 1;
            if found.hits.len() < room {
                let at = line as usize;
                let before = around(at.saturating_sub(self.context + 1)..at - 1);
                let after = around(at..at + self.context);
                let hit = self.hit(file, line, whole.trim_end_matches('\n'))?;
                found.hits.push(Hit { before, after, ..hit });
            }
            Ok(true)
        });
        let mut searcher =
            SearcherBuilder::new().binary_detection(BinaryDetection::quit(0)).build();
        searcher.search_slice(&self.matcher, text.as_bytes(), sink).ok()?;
        Some(found)
    }

    /// A line that matches, without its context.
    fn hit(&self, file: &str, line: u64, whole: &str) -> std::io::Result<Hit> {
        let mut spans = Vec::new();
        self.matcher.find_iter(whole.as_bytes(), |span| {
            spans.push(span.start()..span.end());
            spans.len() < MAX_SPANS
        })?;
        let is_long = shown(whole).len() < whole.len();
        let lead = spans.first().map_or(0, |span| span.start.saturating_sub(MAX_LINE_CHARS / 4));
        let offset = is_long.then(|| whole.floor_char_boundary(lead));
        let start = offset.unwrap_or(0);
        let text = shown(&whole[start..]);
        spans.retain(|span| span.start - start <= text.len());
        for span in &mut spans {
            *span = span.start - start..text.len().min(span.end - start);
        }
        Ok(Hit {
            file: file.to_owned(),
            line,
            text: text.to_owned(),
            offset,
            spans,
            before: Vec::new(),
            after: Vec::new(),
        })
    }
}

fn shown(line: &str) -> &str {
    source::clipped(line, MAX_LINE_CHARS)
}

/// The files of one language, or all files.
#[derive(Default)]
pub struct FileTypes {
    types: Option<Types>,
    language: Option<&'static Language>,
}

impl FileTypes {
    /// By ripgrep's name for it or by ours, in any letter case.
    pub fn named(name: Option<&str>) -> Result<Self> {
        let Some(name) = name.map(str::to_lowercase).filter(|name| !name.is_empty()) else {
            return Ok(Self::default());
        };
        let refused = |why: ignore::Error| Error::Argument(why.to_string());
        let mut builder = TypesBuilder::new();
        let known = builder.add_defaults().definitions();
        let is_known = |name: &str| known.iter().any(|definition| definition.name() == name);
        let chosen = match Language::named(&name) {
            _ if is_known(&name) => &name,
            Some(language) => {
                for extension in language.extensions() {
                    builder.add("own", &format!("*.{extension}")).map_err(refused)?;
                }
                "own"
            }
            None => {
                let near = near_matches(
                    &name,
                    known.iter().map(|definition| definition.name()).chain(["py", "js", "rust"]),
                );
                return Err(Error::Argument(format!(
                    "`{name}` is no file type or language\nhelp: some are: py, js, rust, {}",
                    near.join(", ")
                )));
            }
        };
        let types = builder.select(chosen).build().map_err(refused)?;
        Ok(Self { types: Some(types), language: Language::named(&name) })
    }

    /// For a file whose language is known, though its name may not tell it.
    pub fn has_source(&self, file: &str, language: &Language) -> bool {
        let is_unnamed = Language::of(file).is_none();
        self.has(file) || (is_unnamed && self.language.is_some_and(|own| own.name == language.name))
    }

    pub fn has(&self, file: &str) -> bool {
        self.types.as_ref().is_none_or(|types| types.matched(file, false).is_whitelist())
    }
}
