//! The review of a change: a line for each thing that it does, which unfolds to the details.

use super::page::{Section, counted, fitted};
use super::text::{code, place, prose, some};
use super::{changes, reach};
use crate::analysis::Links;
use crate::analysis::impact::review::{EntryKind, Review, Unseen};

/// It leaves room for the findings of checks in the same comment.
const MAX_BYTES: usize = 45_000;
/// How many of a name's doubtful lines are shown.
const MAX_DOUBTS: usize = 3;

pub fn review(review: &Review, limit: Option<usize>, links: &Links) -> String {
    let sections = [
        changes::files(review, links),
        changes::broken(review, links),
        changes::signatures(review, links),
        changes::users(review, links),
        reach::entry_points(review, EntryKind::Route, links),
        reach::entry_points(review, EntryKind::Page, links),
        reach::entry_points(review, EntryKind::Component, links),
        reach::entry_points(review, EntryKind::Job, links),
        reach::tests(review, links),
        reach::untested(review, links),
        unseen(&review.unseen, links),
    ];
    let sections = Vec::from_iter(sections.into_iter().filter(|it| !it.items.is_empty()));
    let title =
        if review.is_planned { "Impact of a planned change" } else { "Impact of this change" };
    format!("### {title}\n\n{}{}", fitted(&sections, MAX_BYTES, limit), absences(review))
}

/// What was looked for and not found, so that a missing list is not taken for an oversight.
fn absences(review: &Review) -> String {
    if review.files.is_empty() {
        let scope = if review.unseen.gaps.is_empty() { "" } else { " in what is read" };
        return format!("Nothing has changed{scope}.\n");
    }
    let mut sentences = Vec::new();
    if review.files.iter().any(|file| file.is_code) {
        let lacks = [
            (!review.is_planned && review.broken.is_empty(), "no broken use"),
            (!review.is_planned && review.signatures.is_empty(), "no changed public signature"),
            (review.reached.is_empty(), "no route, page or component that leads to it"),
        ];
        let lacks = Vec::from_iter(lacks.iter().filter(|(is_so, _)| *is_so).map(|(_, what)| *what));
        sentences.extend((!lacks.is_empty()).then(|| format!("Found {}.", lacks.join(", "))));
    }
    if !review.tests.has_suite {
        sentences.push("No tests were found in this project.".to_owned());
    } else if review.tests.listed.is_empty() {
        sentences.push("No test may run this change.".to_owned());
    }
    if sentences.is_empty() { String::new() } else { sentences.join(" ") + "\n" }
}

fn unseen(Unseen { gaps, doubtful, frameworks }: &Unseen, links: &Links) -> Section {
    let mut items = Vec::new();
    let mut parts = Vec::new();
    for name in frameworks {
        items.push(format!("- The routes of {} are not read.\n", prose(name)));
    }
    if !frameworks.is_empty() {
        parts.push(format!("the routes of {}", counted(frameworks.len(), "framework")));
    }

    let by_file = Vec::from_iter(gaps.chunk_by(|a, b| a.file == b.file));
    for gaps in &by_file {
        let first = &gaps[0];
        let place = place(links, &first.file, Some(first.start_line).filter(|&line| line > 1));
        let more =
            if gaps.len() > 1 { format!(", in {} places", gaps.len()) } else { String::new() };
        items.push(format!("- {place} is not understood: {}{more}.\n", first.reason.as_str()));
    }
    if !by_file.is_empty() {
        parts.push(format!("code in {}", counted(by_file.len(), "file")));
    }

    // The rarest name is the likeliest to mean the changed symbol.
    let mut names = Vec::from_iter(doubtful);
    names.sort_by_key(|(_, sites)| sites.len());
    for (name, sites) in names {
        let places = some(sites.iter().map(|site| place(links, &site.file, site.line)), MAX_DOUBTS);
        items.push(format!("- {} may be used at {places}.\n", code(name)));
    }
    if let lines @ 1.. = doubtful.values().map(Vec::len).sum() {
        parts.push(format!("{} that may use what is changed", counted(lines, "line")));
    }
    Section {
        summary: format!("<b>Could not be seen</b>: {}", parts.join("; ")),
        head: "The other lists may lack what these hide.\n\n".to_owned(),
        items,
        ..Section::default()
    }
}
