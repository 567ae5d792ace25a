//! An exploration as text that fits a budget. Each list gets its first lines before any gets more.

use super::Listing;
use crate::analysis::explore::{Exploration, Step, Subject};
use crate::analysis::frames::Frame;
use crate::error::{Error, Result};

/// More stack traces than these would leave the definitions no room.
const MAX_TRACES: usize = 3;

pub const DEFAULT_TOKENS: usize = 2000;
const MIN_TOKENS: usize = 100;
const CHARS_PER_TOKEN: usize = 4;
/// A heading may get a count, and the text a closing line, after the lines have been chosen.
const COUNT_CHARS: usize = 16;
const CLOSING_CHARS: usize = 130;

/// How many more characters the text may have.
#[derive(Clone, Copy)]
pub struct Budget(usize);

impl Budget {
    pub fn of_tokens(tokens: usize) -> Result<Self> {
        if tokens < MIN_TOKENS {
            return Err(Error::Argument(format!("`max_tokens` is {MIN_TOKENS} at least")));
        }
        Ok(Self(tokens.saturating_mul(CHARS_PER_TOKEN) - CLOSING_CHARS))
    }

    /// Whether there was room for them.
    pub(super) fn spend(&mut self, chars: usize) -> bool {
        let Some(left) = self.0.checked_sub(chars) else { return false };
        self.0 = left;
        true
    }
}

struct Line<'a> {
    text: String,
    /// The file that it shows.
    file: Option<&'a str>,
}

struct List<'a> {
    heading: String,
    lines: Vec<Line<'a>>,
    /// How many lines it takes in each round.
    stride: usize,
    taken: usize,
}

impl<'a> List<'a> {
    fn new(heading: &str, stride: usize, lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        Self { heading: heading.to_owned(), lines: lines.into_iter().collect(), stride, taken: 0 }
    }

    /// Takes up to `count` more lines, and says whether it got any.
    fn take(&mut self, count: usize, budget: &mut Budget) -> bool {
        let before = self.taken;
        for line in self.lines.iter().skip(before).take(count) {
            let mut chars = line.text.chars().count() + 1;
            if self.taken == 0 {
                chars += self.heading.chars().count() + COUNT_CHARS;
            }
            if !budget.spend(chars) {
                break;
            }
            self.taken += 1;
        }
        self.taken > before
    }

    fn write_to(&self, listing: &mut Listing<'a>) {
        if self.taken == 0 {
            return;
        }
        listing.text += &self.heading;
        if self.taken < self.lines.len() {
            listing.text += &format!(" [{} of {}]", self.taken, self.lines.len());
        }
        listing.text.push('\n');
        for line in &self.lines[..self.taken] {
            listing.text.extend([&line.text, "\n"]);
            listing.files.extend(line.file);
        }
    }
}

pub fn text(exploration: &Exploration, mut budget: Budget) -> Listing<'_> {
    let Exploration { subjects, others, paths, traces, notes } = exploration;
    let mut definitions: Vec<Vec<List>> =
        subjects.iter().enumerate().map(|(rank, subject)| lists(rank, subject)).collect();
    // Every definition is named before any is described, and one without room for that is left out.
    let mut left_out = 0;
    definitions.retain_mut(|lists| {
        let is_named = lists[0].take(1, &mut budget);
        if !is_named {
            left_out += lists.iter().map(|list| list.lines.len()).sum::<usize>();
        }
        is_named
    });

    let note_lines = notes.iter().map(|note| Line { text: format!("  {note}"), file: None });
    let other_lines = others.iter().map(|named| place(&named.file, named.line, &named.qualified));
    let mut all = vec![
        List::new("notes", notes.len(), note_lines),
        List::new("paths", 3, paths.iter().map(|path| chain(path))),
    ];
    let (shown_traces, further_traces) = traces.split_at(traces.len().min(MAX_TRACES));
    left_out += further_traces.iter().map(Vec::len).sum::<usize>();
    for trace in shown_traces {
        all.push(List::new(
            "\nframes in this project, innermost first",
            8,
            trace.iter().map(frame),
        ));
    }
    all.extend(definitions.into_iter().flatten());
    all.push(List::new("\nalso", 3, other_lines));
    while take_a_round(&mut all, &mut budget) {}

    let mut listing = Listing::default();
    for list in &all {
        list.write_to(&mut listing);
        left_out += list.lines.len() - list.taken;
    }
    if left_out > 0 {
        listing.text += &format!(
            "\nLeft out: {left_out} lines, of lists marked [shown of all] or missing above. \
             Raise max_tokens, or name one symbol.\n"
        );
    }
    if subjects.is_empty() {
        listing.text +=
            "Nothing in the project matches. Try the words that its code would use, in English.\n";
    }
    listing.text = listing.text.trim_start().to_owned();
    listing
}

/// Whether any list has grown.
fn take_a_round(lists: &mut [List], budget: &mut Budget) -> bool {
    let mut has_grown = false;
    for list in lists {
        has_grown |= list.take(list.stride, budget);
    }
    has_grown
}

/// The source of a definition, and then what surrounds it.
fn lists(rank: usize, subject: &Subject) -> Vec<List<'_>> {
    let Subject { named, routes, callers, callees, tests, possible_callers, .. } = subject;
    let heading = format!("\n## {}:{} {}", named.file, named.line, named.qualified);
    let mut callers_heading = "callers and uses".to_owned();
    if *possible_callers > 0 {
        callers_heading += &format!(
            " ({possible_callers} unresolved calls have this name too; impact lists them)"
        );
    }
    let served =
        |routes| Line { text: format!("  the server, for {routes}"), file: Some(&named.file) };
    let mut caller_lines = Vec::from_iter(routes.as_ref().map(served));
    caller_lines.extend(callers.iter().map(step_with_text));
    if caller_lines.is_empty() {
        caller_lines.push(Line { text: "  none outside tests".into(), file: Some(&named.file) });
    }
    vec![
        List::new(&heading, if rank == 0 { 12 } else { 6 }, numbered_source(subject)),
        List::new(&callers_heading, 2, caller_lines),
        List::new("callees", 2, callees.iter().map(step)),
        List::new("tests", 1, tests.iter().map(step)),
    ]
}

/// Without empty lines, and without the margin of the first.
fn numbered_source(Subject { named, source, .. }: &Subject) -> Vec<Line<'_>> {
    let margin = source.first().map_or(0, |line| line.len() - line.trim_start().len());
    let mut lines = Vec::new();
    for (number, line) in (named.start_line..).zip(source).filter(|(_, line)| !line.is_empty()) {
        let kept = match line.split_at_checked(margin) {
            Some((start, rest)) if start.trim().is_empty() => rest,
            _ => line,
        };
        lines.push(Line { text: format!("{number} {kept}"), file: Some(&named.file) });
    }
    lines
}

fn place<'a>(file: &'a str, line: i64, qualified: &str) -> Line<'a> {
    Line { text: format!("  {file}:{line} {qualified}"), file: Some(file) }
}

fn step(step: &Step) -> Line<'_> {
    place(&step.file, step.line.into(), &step.qualified)
}

fn step_with_text(caller: &Step) -> Line<'_> {
    let line = step(caller);
    Line { text: format!("{} | {}", line.text, caller.text), ..line }
}

fn frame(frame: &Frame) -> Line<'_> {
    let line = place(&frame.file, frame.line.into(), &frame.qualified);
    let moved = frame.written_line.map(|line| format!(" (line {line} in the trace)"));
    Line { text: format!("{}{} | {}", line.text, moved.unwrap_or_default(), frame.text), ..line }
}

fn chain(path: &[Step]) -> Line<'_> {
    let steps = path.iter().map(|step| format!("{} ({}:{})", step.qualified, step.file, step.line));
    Line { text: format!("  {}", Vec::from_iter(steps).join(" -> ")), file: Some(&path[0].file) }
}
