//! An exploration as text that fits a budget. Each list gets its first lines before any gets more.

use std::collections::BTreeSet;

use crate::analysis::explore::{Exploration, Step, Subject};

pub const CHARS_PER_TOKEN: usize = 4;
/// A heading may get a count, and the text a closing line, after the lines have been chosen.
const COUNT_CHARS: usize = 16;
const CLOSING_CHARS: usize = 130;

struct List<'a> {
    heading: String,
    /// Each with the file that it shows.
    lines: Vec<(String, &'a str)>,
    /// How many lines it takes in each round.
    stride: usize,
    taken: usize,
}

fn list<'a>(
    heading: &str,
    stride: usize,
    lines: impl Iterator<Item = (String, &'a str)>,
) -> List<'a> {
    List { heading: heading.to_owned(), lines: lines.collect(), stride, taken: 0 }
}

fn lists(
    rank: usize,
    Subject { named, source, callers, callees, tests, possible_callers }: &Subject,
) -> [List<'_>; 4] {
    let place = |step: &Step| format!("  {}:{} {}", step.file, step.line, step.qualified);
    let indent = source.first().map_or(0, |line| line.len() - line.trim_start().len());
    let numbered = (named.start_line..).zip(source).filter(|(_, line)| !line.is_empty()).map(
        |(number, line)| {
            let kept = line
                .get(..indent)
                .filter(|margin| margin.trim().is_empty())
                .map_or(&**line, |_| &line[indent..]);
            (format!("{number} {kept}"), &*named.file)
        },
    );
    let doubt = (*possible_callers > 0).then(|| {
        format!(" ({possible_callers} unresolved calls have this name too; impact lists them)")
    });
    let mut lists = [
        list(
            &format!("\n## {}:{} {}", named.file, named.line, named.qualified),
            if rank == 0 { 12 } else { 6 },
            numbered,
        ),
        list(
            &format!("callers and uses{}", doubt.unwrap_or_default()),
            2,
            callers.iter().map(|step| (format!("{} | {}", place(step), step.text), &*step.file)),
        ),
        list("callees", 2, callees.iter().map(|step| (place(step), &*step.file))),
        list("tests", 1, tests.iter().map(|step| (place(step), &*step.file))),
    ];
    if callers.is_empty() {
        lists[1].lines.push(("  none outside tests".to_owned(), &named.file));
    }
    lists
}

/// The text, and the files that it shows.
pub fn text(exploration: &Exploration, max_tokens: usize) -> (String, BTreeSet<&str>) {
    let Exploration { subjects, others, paths, notes } = exploration;
    let chain = |path: &[Step]| {
        Vec::from_iter(
            path.iter().map(|step| format!("{} ({}:{})", step.qualified, step.file, step.line)),
        )
        .join(" -> ")
    };
    let mut all = vec![
        list("notes", notes.len(), notes.iter().map(|note| (format!("  {note}"), ""))),
        list("paths", 3, paths.iter().map(|path| (format!("  {}", chain(path)), &*path[0].file))),
    ];
    all.extend(subjects.iter().enumerate().flat_map(|(rank, subject)| lists(rank, subject)));
    all.push(list(
        "\nalso",
        3,
        others.iter().map(|named| {
            (format!("  {}:{} {}", named.file, named.line, named.qualified), &*named.file)
        }),
    ));

    let mut room = max_tokens.saturating_mul(CHARS_PER_TOKEN).saturating_sub(CLOSING_CHARS);
    // Every definition is named before any is described.
    let mut take = |list: &mut List, count: usize| {
        let before = list.taken;
        for (line, _) in list.lines.iter().skip(before).take(count) {
            let heading =
                if list.taken == 0 { list.heading.chars().count() + COUNT_CHARS } else { 0 };
            let Some(left) = room.checked_sub(heading + line.chars().count() + 1) else { break };
            (room, list.taken) = (left, list.taken + 1);
        }
        list.taken - before
    };
    all.iter_mut()
        .filter(|list| list.heading.starts_with("\n#"))
        .for_each(|list| _ = take(list, 1));
    let mut round = |lists: &mut [List]| {
        let mut is_orphan = false;
        let mut step = |list: &mut List| {
            is_orphan = if list.heading.starts_with('\n') {
                list.heading.starts_with("\n#") && list.taken == 0
            } else {
                is_orphan
            };
            if is_orphan { 0 } else { take(list, list.stride) }
        };
        lists.iter_mut().map(&mut step).sum::<usize>()
    };
    while round(&mut all) > 0 {}

    let (mut text, mut files) = (String::new(), BTreeSet::new());
    for List { heading, lines, taken, .. } in all.iter().filter(|list| list.taken > 0) {
        text += &if *taken < lines.len() {
            format!("{heading} [{taken} of {}]\n", lines.len())
        } else {
            format!("{heading}\n")
        };
        text.extend(lines[..*taken].iter().flat_map(|(line, _)| [line, "\n"]));
        files.extend(lines[..*taken].iter().map(|(_, file)| *file).filter(|file| !file.is_empty()));
    }
    let left: usize = all.iter().map(|list| list.lines.len() - list.taken).sum();
    text.extend((left > 0).then(|| {
        format!(
            "\nLeft out: {left} lines, of lists marked [shown of \
        all] or missing above. Raise max_tokens, or name one symbol.\n"
        )
    }));
    text.extend(subjects.is_empty().then_some(
        "Nothing in the project matches. Try the words that its code would use, in English.\n",
    ));
    (text.trim_start().to_owned(), files)
}
