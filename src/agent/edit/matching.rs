//! Finds the text of edits in a file's bytes, and leaves every other byte as it is.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memmem;
use schemars::JsonSchema;
use serde::Deserialize;

use super::encoding::Content;
use crate::source;

/// How many occurrences an error lists.
const MAX_LISTED: usize = 100;
/// How much of a line is compared in the search for the closest one.
const MAX_COMPARED_CHARS: usize = 200;
const SPLIT_CHARACTER: &str = "unknown_encoding: the file is not UTF-8, and a match may start in the \
    middle of a character; start `old_text` further on";

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub old_text: String,
    pub new_text: String,
    pub replace_all: Option<bool>,
}

pub struct Edited {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// An edit matched only without trailing whitespace.
    pub is_loose: bool,
}

/// A text with `\n` line ends, and for each of its bytes the place in the original.
struct Plain {
    bytes: Vec<u8>,
    origins: Vec<Range<u32>>,
}

/// Why the edit at a position of its batch cannot be made.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub edit: usize,
    pub why: String,
}

/// Bytes that the edit at a position of its batch replaces.
struct Replacement {
    edit: usize,
    range: Range<usize>,
}

#[derive(Clone, Copy)]
enum Trailing {
    Kept,
    Ignored,
}

impl Plain {
    fn of(text: &[u8], whitespace: Trailing) -> Self {
        let mut plain = Self { bytes: Vec::new(), origins: Vec::new() };
        let mut at = 0;
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let body = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
            let kept = match whitespace {
                Trailing::Kept => body,
                Trailing::Ignored => body.trim_ascii_end(),
            };
            plain.bytes.extend(kept);
            plain.origins.extend((at..at + kept.len() as u32).map(|byte| byte..byte + 1));
            if body.len() < line.len() {
                plain.bytes.push(b'\n');
                plain.origins.push(at + body.len() as u32..at + line.len() as u32);
            }
            at += line.len() as u32;
        }
        plain
    }

    /// An edit of one place must not overlook a second that overlaps the first. `wanted` is not empty.
    fn find(&self, wanted: &[u8], overlaps: bool) -> Vec<Range<usize>> {
        let finder = memmem::Finder::new(wanted);
        let step = if overlaps { 1 } else { wanted.len() };
        let mut found = Vec::new();
        let mut from = 0;
        while let Some(offset) = finder.find(&self.bytes[from..]) {
            let start = from + offset;
            let first = &self.origins[start];
            let last = &self.origins[start + wanted.len() - 1];
            found.push(first.start as usize..last.end as usize);
            from = start + step;
        }
        found
    }
}

/// A file's text, in the forms in which edits are looked for.
struct Haystack<'a> {
    content: &'a Content,
    /// The text without its credentials, which is all that a fault may quote.
    quotable: &'a [u8],
    exact: Plain,
    /// Made for the first edit that has no exact match.
    loose: OnceCell<Plain>,
}

impl Haystack<'_> {
    /// The bytes that an edit replaces, or why it cannot be made.
    fn locate(&self, edit: &Edit) -> Result<Vec<Range<usize>>, String> {
        let old_text = &edit.old_text;
        if old_text.is_empty() {
            return Err("empty_old_text".to_owned());
        }
        let must_be_unique = edit.replace_all != Some(true);
        let wanted = Plain::of(old_text.as_bytes(), Trailing::Kept);
        let mut found = self.exact.find(&wanted.bytes, must_be_unique);
        if found.is_empty() && !old_text.trim().is_empty() {
            found = self.find_loosely(old_text, must_be_unique);
        }
        if found.is_empty() {
            Err(format!("old_text_not_found{}", closest(self.quotable, old_text)))
        } else if found.iter().any(|range| self.content.may_split_character(range.start)) {
            Err(SPLIT_CHARACTER.to_owned())
        } else if must_be_unique && found.len() > 1 {
            Err(ambiguity(&self.content.text, &found))
        } else {
            Ok(found)
        }
    }

    fn find_loosely(&self, old_text: &str, overlaps: bool) -> Vec<Range<usize>> {
        let text = &self.content.text;
        let loose = self.loose.get_or_init(|| Plain::of(text, Trailing::Ignored));
        let mut found =
            loose.find(&Plain::of(old_text.as_bytes(), Trailing::Ignored).bytes, overlaps);
        // Whitespace is only trailing if nothing follows it on its line.
        if old_text.ends_with([' ', '\t']) {
            found.retain(|range| {
                let mut rest = text[range.end..].iter().take_while(|&&byte| byte != b'\n');
                rest.all(u8::is_ascii_whitespace)
            });
        }
        found
    }
}

/// Whether the line at the byte `at`, or else the last that has an end, ends with CRLF.
pub fn has_crlf(text: &[u8], at: usize) -> bool {
    let end = memchr::memchr(b'\n', &text[at..])
        .map(|end| at + end)
        .or_else(|| memchr::memrchr(b'\n', text));
    end.is_some_and(|end| text[..end].ends_with(b"\r"))
}

/// All of the edits, or the faults of all that fail.
pub fn apply(content: &Content, quotable: &[u8], edits: &[Edit]) -> Result<Edited, Vec<Fault>> {
    let exact = Plain::of(&content.text, Trailing::Kept);
    let haystack = Haystack { content, quotable, exact, loose: OnceCell::new() };
    let mut replacements = Vec::new();
    let mut faults = Vec::new();
    for (edit, wanted) in edits.iter().enumerate() {
        match haystack.locate(wanted) {
            Ok(found) => {
                replacements.extend(found.into_iter().map(|range| Replacement { edit, range }))
            }
            Err(why) => faults.push(Fault { edit, why }),
        }
    }
    replacements.sort_by_key(|replacement| replacement.range.start);
    faults.extend(overlaps(&replacements));
    if !faults.is_empty() {
        faults.sort();
        faults.dedup();
        return Err(faults);
    }
    Ok(Edited {
        bytes: spliced(&content.text, &replacements, edits),
        count: replacements.len(),
        is_loose: haystack.loose.get().is_some(),
    })
}

fn overlaps(replacements: &[Replacement]) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut previous: Option<&Replacement> = None;
    for replacement in replacements {
        match previous {
            Some(earlier) if replacement.range.start < earlier.range.end => {
                let why = format!("overlapping_edits: it overlaps edit {}", earlier.edit);
                faults.push(Fault { edit: replacement.edit, why });
            }
            _ => previous = Some(replacement),
        }
    }
    faults
}

/// New lines end as the line does that they are put into.
fn spliced(text: &[u8], replacements: &[Replacement], edits: &[Edit]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut copied = 0;
    for Replacement { edit, range } in replacements {
        let mut new_text = edits[*edit].new_text.replace("\r\n", "\n");
        if new_text.contains('\n') && has_crlf(text, range.start) {
            new_text = new_text.replace('\n', "\r\n");
        }
        bytes.extend(&text[copied..range.start]);
        bytes.extend(new_text.as_bytes());
        copied = range.end;
    }
    bytes.extend(&text[copied..]);
    bytes
}

fn ambiguity(text: &[u8], found: &[Range<usize>]) -> String {
    let line = |range: &Range<usize>| {
        (1 + memchr::memchr_iter(b'\n', &text[..range.start]).count()).to_string()
    };
    let lines: Vec<String> = found.iter().take(MAX_LISTED).map(line).collect();
    format!(
        "ambiguous_match: it occurs {} times, at lines {}; add context, or set replace_all",
        found.len(),
        lines.join(", ")
    )
}

/// The line that is most like the longest one of `wanted`, with its neighbours.
fn closest(text: &[u8], wanted: &str) -> String {
    let short = |line: &str| line.trim().chars().take(MAX_COMPARED_CHARS).collect::<String>();
    let text = String::from_utf8_lossy(text);
    let wanted = wanted.lines().map(short).max_by_key(String::len).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let likeness = lines.iter().map(|line| strsim::sorensen_dice(&short(line), &wanted));
    let Some((best, _)) = likeness.enumerate().min_by(|(_, a), (_, b)| b.total_cmp(a)) else {
        return String::new();
    };
    let mut hint = format!("; the closest line is {}:", best + 1);
    for (at, line) in lines.iter().enumerate().take(best + 2).skip(best.saturating_sub(1)) {
        hint += &format!("\n{:>6}  {}", at + 1, source::clipped(line, MAX_COMPARED_CHARS));
    }
    hint
}
