//! Finds the text of edits in a file's bytes, and leaves every other byte as it is.

use std::ops::Range;

use memchr::memmem;
use schemars::JsonSchema;
use serde::Deserialize;

use super::encoding::Content;

/// How many occurrences an error lists.
const MAX_LISTED: usize = 100;
/// How much of a line is compared in the search for the closest one.
const MAX_COMPARED_CHARS: usize = 200;
const SPLIT_CHARACTER: &str = "unknown_encoding: the file is not UTF-8, and a match may start in the \
    middle of a character; start `old_text` further on";

#[derive(Deserialize, JsonSchema)]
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

impl Plain {
    fn of(text: &[u8], trims: bool) -> Self {
        let mut plain = Self { bytes: Vec::new(), origins: Vec::new() };
        let mut at = 0;
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let body = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
            let kept = if trims { body.trim_ascii_end() } else { body };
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

    /// An edit of one place must not overlook a second that overlaps the first.
    fn find(&self, wanted: &[u8], overlaps: bool) -> Vec<Range<usize>> {
        let finder = memmem::Finder::new(wanted);
        let step = if overlaps { 1 } else { wanted.len() };
        let next = |from: usize| Some(from + finder.find(self.bytes.get(from..)?)?);
        let starts = std::iter::successors(next(0).filter(|_| !wanted.is_empty()), |&start| {
            next(start + step)
        });
        starts
            .map(|start| {
                self.origins[start].start as usize
                    ..self.origins[start + wanted.len() - 1].end as usize
            })
            .collect()
    }
}

/// Whether the line at the byte `at`, or else the last that has an end, ends with CRLF.
pub fn has_crlf(text: &[u8], at: usize) -> bool {
    let end = memchr::memchr(b'\n', &text[at..])
        .map(|end| at + end)
        .or_else(|| memchr::memrchr(b'\n', text));
    end.is_some_and(|end| text[..end].ends_with(b"\r"))
}

/// All of the edits, or for each that fails its position and the reason. A reason quotes only
/// `quotable`, which is the text without its credentials.
pub fn apply(
    content: &Content,
    quotable: &[u8],
    edits: &[Edit],
) -> Result<Edited, Vec<(usize, String)>> {
    let text = &content.text[..];
    let exact = Plain::of(text, false);
    let loose = std::cell::LazyCell::new(|| Plain::of(text, true));
    let mut places = Vec::new();
    let mut faults = Vec::new();
    let mut is_loose = false;
    for (index, Edit { old_text, replace_all, .. }) in edits.iter().enumerate() {
        let replace_all = *replace_all == Some(true);
        let mut found = exact.find(&Plain::of(old_text.as_bytes(), false).bytes, !replace_all);
        if found.is_empty() && !old_text.trim().is_empty() {
            found = loose.find(&Plain::of(old_text.as_bytes(), true).bytes, !replace_all);
            // Whitespace is only trailing if nothing follows it on its line.
            let ends_line = |at: usize| {
                text[at..].iter().take_while(|&&byte| byte != b'\n').all(u8::is_ascii_whitespace)
            };
            found.retain(|range| !old_text.ends_with([' ', '\t']) || ends_line(range.end));
            is_loose = true;
        }
        match found.len() {
            _ if old_text.is_empty() => faults.push((index, "empty_old_text".to_owned())),
            0 => faults.push((index, format!("old_text_not_found{}", closest(quotable, old_text)))),
            _ if found.iter().any(|range| content.may_split_character(range.start)) => {
                faults.push((index, SPLIT_CHARACTER.to_owned()));
            }
            2.. if !replace_all => faults.push((index, ambiguity(text, &found))),
            _ => places.extend(found.into_iter().map(|range| (range, index))),
        }
    }
    places.sort_by_key(|(range, _)| range.start);
    let mut bytes = Vec::new();
    let mut last = (0, 0);
    for (range, index) in &places {
        let Some(between) = text.get(last.0..range.start) else {
            faults.push((*index, format!("overlapping_edits: it overlaps edit {}", last.1)));
            continue;
        };
        let new_text = edits[*index].new_text.replace("\r\n", "\n");
        let is_crlf = new_text.contains('\n') && has_crlf(text, range.start);
        bytes.extend(between);
        bytes.extend(if is_crlf { new_text.replace('\n', "\r\n") } else { new_text }.as_bytes());
        last = (range.end, *index);
    }
    bytes.extend(&text[last.0..]);
    faults.sort();
    faults.dedup();
    if faults.is_empty() {
        Ok(Edited { bytes, count: places.len(), is_loose })
    } else {
        Err(faults)
    }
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
    let wanted = wanted.lines().map(short).max_by_key(String::len);
    let (lines, wanted): (Vec<&str>, _) = (text.lines().collect(), wanted.unwrap_or_default());
    let likeness =
        lines.iter().map(|line| strsim::sorensen_dice(&short(line), &wanted)).enumerate();
    let Some((best, _)) = likeness.min_by(|a, b| b.1.total_cmp(&a.1)) else { return String::new() };
    let around = (best.saturating_sub(1)..lines.len().min(best + 2)).map(|at| {
        format!("\n{:>6}  {}", at + 1, crate::source::clipped(lines[at], MAX_COMPARED_CHARS))
    });
    format!("; the closest line is {}:{}", best + 1, around.collect::<String>())
}
