//! Holds an answer to the size that an agent's client takes.
//!
//! Lists and pages that know their own shape stop short of the limit by themselves. Whatever is
//! still too long is cut here, and says so.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::source::clipped;

/// Claude Code puts a longer result in a file, and shows the model only its start.
pub const DEFAULT_MAX_CHARS: usize = 50_000;
/// A lower limit would leave no room beside the words that tell of a cut.
pub const LEAST_MAX_CHARS: usize = 4000;
/// The room for those words, and for the fields around a list.
const MARGIN: usize = 1000;
/// A line is long if it takes more than one in this many parts of the limit.
const LONG_LINE_SHARE: usize = 50;
/// The end of a text has its counts and its cursor, so it keeps one in this many parts.
const END_SHARE: usize = 5;
/// A smaller value of JSON is dropped whole.
const SMALL_VALUE: usize = 200;
const ELLIPSIS: &str = " […] ";

/// How many characters an answer may have.
#[derive(Debug, Clone, Copy)]
pub struct MaxChars(usize);

impl Default for MaxChars {
    fn default() -> Self {
        Self(DEFAULT_MAX_CHARS)
    }
}

impl MaxChars {
    pub const UNLIMITED: Self = Self(usize::MAX);

    /// Zero is no limit.
    pub fn new(chars: usize) -> Self {
        if chars == 0 { Self::UNLIMITED } else { Self(chars.max(LEAST_MAX_CHARS)) }
    }

    /// What the main list or text of an answer may take.
    pub fn room(self) -> usize {
        self.0 - MARGIN
    }

    pub fn holds(self, text: &str) -> bool {
        text.len() <= self.0 || text.chars().count() <= self.0
    }

    /// The limit for the notes beside an answer.
    pub fn for_notes(self) -> Self {
        Self(self.0 / 3)
    }

    /// The limit for an answer that comes with these notes.
    pub fn beside(self, notes: &[String]) -> Self {
        let taken: usize = notes.iter().map(|note| note.chars().count() + "note: \n".len()).sum();
        Self(self.0.saturating_sub(taken).max(2 * MARGIN))
    }

    /// Keeps the start and the end. Between them a line says what is gone, and then gives `advice`.
    pub fn cut(self, text: String, advice: &str) -> String {
        if self.holds(&text) {
            return text;
        }
        let (lines, shortened) = self.with_short_lines(&text);
        let room = self.room();
        let (end, end_chars) = lines_within(lines.iter().rev(), room / END_SHARE);
        let before_end = &lines[..lines.len() - end];
        let (start, _) = lines_within(before_end.iter(), room - end_chars);

        let mut losses = Vec::new();
        if start < before_end.len() {
            let count = before_end.len() - start;
            losses.push(format!("{count} of {} lines are left out here", lines.len()));
        }
        if shortened > 0 {
            losses.push(format!("{shortened} long lines are shortened"));
        }
        let notice = format!("[cut for size: {}; {advice}]\n", losses.join(", and "));
        let place = if start < before_end.len() { start } else { 0 };
        let rest = if start < before_end.len() { before_end.len() } else { 0 };
        [lines[..place].concat(), notice, lines[rest..].concat()].concat()
    }

    /// The lines of a text, and how many of them have been shortened. The long ones share the room.
    fn with_short_lines(self, text: &str) -> (Vec<String>, usize) {
        let long = self.0 / LONG_LINE_SHARE;
        let long_lines = text.lines().filter(|line| line.chars().nth(long).is_some()).count();
        let allowed = (self.room() / 4 * 3 / long_lines.max(1)).max(long);
        let mut shortened = 0;
        let mut lines = Vec::new();
        for line in text.split_inclusive('\n') {
            let is_too_long = line.chars().nth(allowed).is_some();
            shortened += usize::from(is_too_long);
            lines.push(if is_too_long { elided(line, allowed) } else { line.to_owned() });
        }
        (lines, shortened)
    }

    /// Shortens the largest lists and texts of an object, so that it stays JSON and keeps its
    /// fields. It then has `truncated`, and a `note` that says what is gone and gives `advice`.
    pub fn cut_json(self, answer: &mut Value, advice: &str) {
        if size_of(answer) <= self.0 {
            return;
        }
        let mut losses = Losses::default();
        while let Some(excess) = size_of(answer).checked_sub(self.room()).filter(|&it| it > 0) {
            shrink(answer, "the answer", excess, &mut losses);
        }
        let Value::Object(fields) = answer else { return };
        let mut note = format!("cut for size: {}; {advice}", losses.summary());
        if let Some(Value::String(own)) = fields.get("note") {
            note = format!("{own}; then {note}");
        }
        fields.insert("truncated".to_owned(), true.into());
        fields.insert("note".to_owned(), note.into());
    }

    /// What follows the first `offset` characters, as far as it fits, and the offset of the rest.
    pub fn part(self, text: &str, offset: usize) -> (&str, Option<usize>) {
        let rest = &text[clipped(text, offset).len()..];
        if self.holds(rest) {
            return (rest, None);
        }
        let most = clipped(rest, self.room());
        let line_end = most.rfind('\n').filter(|&at| at > most.len() / 2);
        let part = line_end.map_or(most, |at| &most[..=at]);
        (part, Some(offset + part.chars().count()))
    }
}

/// How many of the first lines fit, and their characters.
fn lines_within<'a>(lines: impl Iterator<Item = &'a String>, room: usize) -> (usize, usize) {
    let mut count = 0;
    let mut chars = 0;
    for line in lines {
        let with_it = chars + line.chars().count();
        if with_it > room {
            break;
        }
        count += 1;
        chars = with_it;
    }
    (count, chars)
}

/// The start and the end of a text, in at most `chars` characters.
pub fn elided(text: &str, chars: usize) -> String {
    let total = text.chars().count();
    if total <= chars {
        return text.to_owned();
    }
    let kept = chars.saturating_sub(ELLIPSIS.chars().count());
    let end = kept / END_SHARE;
    [clipped(text, kept - end), ELLIPSIS, &text[clipped(text, total - end).len()..]].concat()
}

fn size_of(value: &Value) -> usize {
    value.to_string().chars().count()
}

/// How much has gone from each field, by its name and the unit.
#[derive(Default)]
struct Losses(BTreeMap<(String, &'static str), usize>);

impl Losses {
    const MAX_NAMED: usize = 6;
    const MAX_NAME_CHARS: usize = 40;

    fn add(&mut self, field: &str, unit: &'static str, count: usize) {
        let name = clipped(field, Self::MAX_NAME_CHARS).to_owned();
        *self.0.entry((name, unit)).or_default() += count;
    }

    fn summary(&self) -> String {
        let loss = |((field, unit), count): (&(String, &str), &usize)| {
            format!("{count} {unit} of `{field}`")
        };
        let named = Vec::from_iter(self.0.iter().take(Self::MAX_NAMED).map(loss));
        let more = if self.0.len() > Self::MAX_NAMED { " and more" } else { "" };
        format!("{}{more} are left out", named.join(", "))
    }
}

/// Takes something from the largest part of `value`: `excess` characters, but no more than about
/// half of that part, so that the others get their turn.
fn shrink(value: &mut Value, field: &str, excess: usize, losses: &mut Losses) {
    let size = size_of(value);
    let wanted = excess.min(size / 2).max(1);
    match value {
        Value::String(text) => {
            let before = text.chars().count();
            *text = elided(text, before - wanted.min(before / 2));
            losses.add(field, "characters", before - text.chars().count());
        }
        Value::Array(items) => match items.iter_mut().map(sized).max_by_key(|(size, _)| *size) {
            Some((largest, item)) if largest >= SMALL_VALUE && 2 * largest > size => {
                shrink(item, field, excess, losses);
            }
            _ => losses.add(field, "entries", drop_last(wanted, || items.pop())),
        },
        Value::Object(fields) => {
            let parts = fields.iter_mut().map(|(name, part)| (name, sized(part)));
            match parts.max_by_key(|(_, (size, _))| *size) {
                Some((name, (largest, part))) if largest >= SMALL_VALUE => {
                    shrink(part, name, excess, losses);
                }
                _ => {
                    let pop = || fields.shift_remove(&fields.keys().next_back()?.clone());
                    losses.add(field, "entries", drop_last(wanted, pop));
                }
            }
        }
        _ => {}
    }
}

fn sized(value: &mut Value) -> (usize, &mut Value) {
    (size_of(value), value)
}

/// Takes entries until they make up `chars`, and counts them.
fn drop_last(chars: usize, mut pop: impl FnMut() -> Option<Value>) -> usize {
    let mut count = 0;
    let mut freed = 0;
    while freed < chars
        && let Some(entry) = pop()
    {
        count += 1;
        freed += size_of(&entry) + 1;
    }
    count
}
