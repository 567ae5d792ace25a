//! The impact of a change as text.

use std::collections::BTreeSet;

use super::columns::printable;
use crate::analysis::Tests;
use crate::analysis::impact::{Entry, Impact, Topic};
use crate::reach::{Link, Test};
use crate::source::config;

/// How many entries each list has at most.
#[derive(Clone, Copy)]
pub struct Limits {
    pub sites: usize,
    pub asides: usize,
}

/// In the room of one entry, this many line numbers fit.
const NUMBERS_PER_ENTRY: usize = 10;

/// If more test files than this are selected, and they are most of them, a list helps nobody.
const HUB_FILES: usize = 20;

struct Page<'a> {
    text: String,
    files: BTreeSet<&'a str>,
}

impl<'a> Page<'a> {
    fn line(&mut self, line: &str) {
        self.text.extend([&*printable(line), "\n"]);
    }

    /// `heading` gives the line above an entry, which is shown when it differs from the one before.
    fn list(&mut self, entries: &[&'a Entry], limit: usize, heading: impl Fn(&Entry) -> String) {
        let mut last = String::new();
        for entry in entries.iter().take(limit) {
            let (Entry { topic, file, line, qualified, detail, text, .. }, current) =
                (entry, heading(entry));
            if std::mem::replace(&mut last, current.clone()) != current {
                self.line(&current);
            }
            let is_told = matches!(topic, Topic::Doubtful | Topic::Mentions)
                || matches!(&**detail, "" | "exact" | "inferred");
            let detail = if is_told { String::new() } else { format!(" [{detail}]") };
            let (line, text) = (
                line.map(|line| format!(":{line}")).unwrap_or_default(),
                if text.is_empty() { text.clone() } else { format!(" | {text}") },
            );
            self.line(&format!(
                " {}{detail}{text}",
                format!("{file}{line} {qualified}").trim_end()
            ));
            self.files.insert(file);
        }
        if entries.len() > limit {
            self.line(&format!(" … and {} more", entries.len() - limit));
        }
    }

    fn tests(&mut self, tests: &'a Tests, limit: usize) {
        let Tests { file_count, suite_size, .. } = *tests;
        if tests.listed.is_empty() {
            return self.line(if tests.has_suite {
                "no test may run it"
            } else {
                "no tests were found in this project"
            });
        }
        let (resolved, possible) =
            tests.listed.split_at(tests.listed.partition_point(|test| test.is_resolved));
        let command = |test: &Test, id: &str| {
            format!("{} {id}", test.runner.command_for_ids()).trim_start().to_owned()
        };
        if !resolved.is_empty() {
            self.line(&format!("tests: {}, the nearest first", resolved.len()));
            self.test_list(
                resolved.iter().map(|test| (test, command(test, &test.id))).collect(),
                limit,
            );
        }
        if file_count > HUB_FILES && 2 * file_count > suite_size {
            return self.line(&format!(
                "{file_count} of {suite_size} test files may run it; run everything"
            ));
        }
        let by_file = possible.chunk_by(|a, b| a.file == b.file).map(|tests| match tests {
            [only] => (only, command(only, &only.id)),
            _ => (&tests[0], format!("{} ({} tests)", tests[0].file, tests.len())),
        });
        let by_file: Vec<_> = by_file.collect();
        if !by_file.is_empty() {
            self.line(&format!(
                "files with tests that may run it by another way: {}",
                by_file.len()
            ));
            self.test_list(by_file, limit);
        }
    }

    fn test_list(&mut self, mut lines: Vec<(&'a Test, String)>, limit: usize) {
        // One command may run several of them.
        let mut seen = BTreeSet::new();
        lines.retain(|(_, line)| seen.insert(line.clone()));
        for (test, line) in lines.iter().take(limit) {
            self.line(&format!(" {line}"));
            self.files.insert(&test.file);
        }
        if lines.len() > limit {
            self.line(&format!(" … and {} more", lines.len() - limit));
        }
    }

    /// Direct calls, with one line for each file.
    fn numbers(&mut self, calls: &[&Entry]) {
        for calls in calls.chunk_by(|a, b| a.route == b.route) {
            self.line(&format!(
                "hop 1, the lines of {} more calls: {}",
                calls.len(),
                calls[0].route.concat()
            ));
            for calls in calls.chunk_by(|a, b| a.file == b.file) {
                let lines = calls.iter().filter_map(|call| Some(call.line?.to_string()));
                self.line(&format!(" {}:{}", calls[0].file, Vec::from_iter(lines).join(",")));
            }
        }
    }
}

/// The text, and the files that it shows.
pub fn text(impact: &Impact, Limits { sites, asides }: Limits) -> (String, BTreeSet<&str>) {
    let mut page = Page { text: String::new(), files: BTreeSet::new() };
    let about = |topic| Vec::from_iter(impact.about(topic));
    if impact.entries.is_empty() {
        page.line("nothing has changed");
        return (page.text, page.files);
    }
    page.list(&about(Topic::Changed), sites, |_| "changed".to_owned());
    page.list(&about(Topic::Broken), sites, |_| {
        "broken: these use what has been removed".to_owned()
    });
    let mut affected = about(Topic::Affected);
    // Where the list is cut, it is not the calls that go.
    let is_call = |entry: &Entry| matches!(&*entry.detail, "exact" | "inferred");
    affected.sort_by_key(|entry| {
        (entry.route.len(), entry.route.last(), &entry.route, !is_call(entry))
    });
    page.list(&affected, sites, |entry| {
        format!("hop {}: {}", entry.route.len(), entry.route.join(" -> "))
    });
    let cut = affected
        .iter()
        .copied()
        .skip(sites)
        .filter(|entry| entry.route.len() == 1 && is_call(entry));
    page.numbers(&Vec::from_iter(cut.take(sites.saturating_mul(NUMBERS_PER_ENTRY))));
    if affected.is_empty() {
        page.line("no resolved call or use leads here");
    }
    let doubtful = about(Topic::Doubtful);
    let receiver = |entry: &Entry| {
        let (count, receiver) =
            (doubtful.iter().filter(|other| other.detail == entry.detail).count(), &entry.detail);
        if entry.is_in_gap {
            format!("doubtful: {count} in code that is not understood ({receiver})")
        } else if receiver.is_empty() {
            format!("doubtful: {count} without a receiver")
        } else {
            format!("doubtful: {count} on {receiver}")
        }
    };
    let (mut in_gaps, calls): (Vec<_>, Vec<_>) = doubtful.iter().partition(|it| it.is_in_gap);
    in_gaps.sort_by_key(|entry: &&Entry| &entry.detail);
    page.list(&calls, sites, receiver);
    page.list(&in_gaps, sites, receiver);
    for (name, others) in impact.others.iter().take(asides) {
        let mut elsewhere = Vec::from_iter(&others.elsewhere);
        elsewhere.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        let mut parts: Vec<String> =
            elsewhere.iter().take(3).map(|(label, count)| format!("{count} to {label}")).collect();
        let rest: usize = elsewhere.iter().skip(3).map(|&(_, count)| count).sum();
        parts.extend(
            (rest > 0).then(|| format!("{rest} to {} more definitions", elsewhere.len() - 3)),
        );
        parts.extend(
            (others.in_libraries > 0).then(|| format!("{} to libraries", others.in_libraries)),
        );
        match parts.is_empty() {
            false => page.line(&format!("other calls of {name}: {}", parts.join(", "))),
            true if impact.others.len() == 1 && doubtful.is_empty() => {
                page.line(&format!("no other call is named {name}"))
            }
            true => {}
        }
        others.advice.iter().for_each(|advice| {
            page.line(&format!(
                "if this holds, put it under [types] in {} to resolve those calls: {advice}",
                config::PATH
            ))
        });
    }
    page.tests(&impact.tests, asides);
    page.list(&about(Topic::Mentions), asides, |_| {
        "mentions in strings, docs and templates".to_owned()
    });
    for tally in &impact.tallies {
        page.line(tally);
    }
    if let Some(paths) = &impact.hidden {
        page.line(&format!("not searched: {paths}"));
    }
    (page.text, page.files)
}

/// The way from a test to a change, a line for each symbol.
pub fn chain(links: &[Link]) -> String {
    let mut page = Page { text: String::new(), files: BTreeSet::new() };
    for Link { file, line, qualified, reason } in links {
        page.line(&format!("{} | {reason}", format!("{file}:{line} {qualified}").trim_end()));
    }
    page.text
}
