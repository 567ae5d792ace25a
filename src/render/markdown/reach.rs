//! The sections of a review on what may run a change: the ways into the application, and the tests.

use std::collections::{BTreeMap, BTreeSet};

use super::page::{Section, counted};
use super::text::{code, examples, header, name_at, place, row};
use crate::analysis::Links;
use crate::analysis::impact::review::{EntryKind, Reached, Review, Untested};
use crate::index::MODULE_NAME;
use crate::reach::Test;

pub fn entry_points(review: &Review, kind: EntryKind, links: &Links) -> Section {
    let (noun, title) = match kind {
        EntryKind::Route => ("route", "Route"),
        EntryKind::Page => ("page", "Page"),
        EntryKind::Component => ("component", "Component"),
        EntryKind::Job => ("other entry point", "Job or command"),
    };
    let reached = Vec::from_iter(review.reached.iter().filter(|it| it.kind == kind));
    let item = |it: &&Reached| {
        let how = match it.depth {
            0 if it.is_changed => "is changed".to_owned(),
            0 => "uses what is removed".to_owned(),
            depth => format!("{} to {}", counted(depth as usize, "step"), code(&it.through)),
        };
        row(&[name_at(links, &it.name, &it.file, it.line), how])
    };
    let names = examples(reached.iter().map(|it| it.name.as_str()));
    Section {
        summary: format!("<b>{} reached</b>: {names}", counted(reached.len(), noun)),
        head: header(&[title, "Distance"]),
        items: reached.iter().map(item).collect(),
        ..Section::default()
    }
}

/// A row for each file, the nearest first.
pub fn tests(review: &Review, links: &Links) -> Section {
    let tests = &review.tests;
    let mut by_file: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
    for test in &tests.listed {
        by_file.entry(test.file).or_default().push(test);
    }
    let mut files = Vec::from_iter(by_file.into_values());
    files.sort_by_key(|tests| tests[0].depth.filter(|_| tests[0].is_resolved).unwrap_or(u32::MAX));
    let resolved = files.iter().filter(|tests| tests[0].is_resolved).count();
    let changed = BTreeSet::from_iter(review.files.iter().map(|file| file.path.as_str()));
    let mut summary = format!(
        "<b>{} of {}</b> may run it",
        tests.file_count,
        counted(tests.suite_size, "test file")
    );
    if resolved > 0 {
        summary += &format!(", {resolved} by resolved calls");
    }
    Section {
        summary,
        head: format!("`codalog test` runs them.\n\n{}", header(&["File", "Tests", "Distance"])),
        items: files
            .iter()
            .map(|tests| test_file(tests, changed.contains(tests[0].file), links))
            .collect(),
        lister: Some("codalog impact -q"),
        ..Section::default()
    }
}

/// `tests` are those of one file, the nearest first.
fn test_file(tests: &[&Test], is_changed: bool, links: &Links) -> String {
    let nearest = tests[0];
    let is_whole = tests.iter().any(|test| test.qualified == MODULE_NAME);
    let count = if is_whole { "all".to_owned() } else { tests.len().to_string() };
    let distance = match nearest.depth.filter(|_| nearest.is_resolved) {
        _ if is_changed => "is changed".to_owned(),
        Some(0) => "in its setup".to_owned(),
        Some(depth) => counted(depth as usize, "step"),
        None => "possible".to_owned(),
    };
    row(&[place(links, nearest.file, None), count, distance])
}

pub fn untested(review: &Review, links: &Links) -> Section {
    let untested = &review.untested;
    let item = |it: &Untested| {
        format!("- {} in {}\n", code(&it.qualified), place(links, &it.file, Some(it.line)))
    };
    let names = examples(untested.iter().map(|it| it.qualified.as_str()));
    let count = counted(untested.len(), "changed function");
    Section {
        summary: format!("<b>No test may run {count}</b>: {names}"),
        items: untested.iter().map(item).collect(),
        lister: Some("codalog untested"),
        ..Section::default()
    }
}
