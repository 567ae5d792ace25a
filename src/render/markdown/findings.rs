//! The findings of checks as a table, errors first.

use super::page::{Section, counted, fitted};
use super::text::{code, header, place, prose, row};
use crate::analysis::Links;
use crate::analysis::checks::{Check, Checked, Finding};
use crate::query::Severity;

/// It leaves room for a review in the same comment.
const MAX_BYTES: usize = 19_000;

pub fn findings(checked: &Checked, limit: Option<usize>, links: &Links) -> String {
    let sections = [
        notices(&checked.failures, true),
        list(checked, Severity::Error, links),
        list(checked, Severity::Warning, links),
        notices(&checked.warnings, false),
    ];
    let sections = Vec::from_iter(sections.into_iter().filter(|it| !it.items.is_empty()));
    format!("### Checks\n\n{}\n\n{}", verdict(checked), fitted(&sections, MAX_BYTES, limit))
}

fn verdict(checked: &Checked) -> String {
    let noun = if checked.is_of_change { "new finding" } else { "finding" };
    let checks = counted(checked.checks.len(), "check");
    let mut text = match checked.findings().count() {
        0 if !checked.failures.is_empty() => "**Not all could be checked.**".to_owned(),
        0 if checked.checks.is_empty() => "This project has no checks.".to_owned(),
        0 => format!("No {noun} in {checks}."),
        count => format!("**{}** in {checks}.", counted(count, noun)),
    };
    if let old @ 1.. = checked.old_count() {
        text += &format!(" Not shown: {} from before this change.", counted(old, "finding"));
    }
    text
}

fn list(checked: &Checked, severity: Severity, links: &Links) -> Section {
    let item = |(check, Finding { file, line, message, .. }): (&Check, &Finding)| {
        let message = match message.split_once(" | ") {
            Some((gist, detail)) => format!("{}<br>{}", prose(gist), prose(detail)),
            None => prose(message),
        };
        row(&[place(links, file, Some(*line)), message, code(&check.name)])
    };
    let own = checked.findings().filter(|(check, _)| check.severity == severity);
    let items = Vec::from_iter(own.map(item));
    Section {
        summary: format!("<b>{}</b>", counted(items.len(), severity.as_str())),
        is_urgent: true,
        head: header(&["Where", "Finding", "Check"]),
        items,
        lister: Some("codalog check"),
    }
}

/// Of each message the first line, which names the cause.
fn notices(messages: &[String], are_failures: bool) -> Section {
    let item = |message: &String| row(&[code(message.lines().next().unwrap_or_default())]);
    let summary = match are_failures {
        true => format!(
            "<b>{}</b> kept checks from running in full",
            counted(messages.len(), "failure")
        ),
        false => format!("{} on what was checked", counted(messages.len(), "note")),
    };
    Section {
        summary,
        is_urgent: are_failures,
        head: header(&["Cause"]),
        items: messages.iter().map(item).collect(),
        lister: Some("codalog check"),
    }
}
