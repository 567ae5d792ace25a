//! The impact of a change as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde_json::json;

use super::Listing;
use super::columns::printable;
use crate::analysis::Tests;
use crate::analysis::impact::review::{EntryKind, Reached};
use crate::analysis::impact::{Affected, DoubtfulCall, Impact, InGap, Namesakes, Site, WaysIn};
use crate::reach::{Link, Test};
use crate::source::config;

/// How many entries each list has at most.
#[derive(Clone, Copy)]
pub struct Limits {
    pub sites: usize,
    /// Tests, mentions, and the names whose other calls are counted.
    pub asides: usize,
}

/// In the room of one entry, this many line numbers fit.
const NUMBERS_PER_ENTRY: usize = 10;
/// If more test files than this are selected, and they are most of them, a list helps nobody.
const HUB_FILES: usize = 20;
/// Where several names have doubtful lines, those of a name that has more than a few are listed
/// only while the whole list stays short. Such a name is likely a common word.
const FEW_DOUBTS: usize = 3;
const SHORT_LIST: usize = 40;
/// How many other definitions of a name are named.
const MAX_NAMESAKES: usize = 3;
/// The ways in are often the very question, so their list is longer than an aside.
const WAYS_PER_ASIDE: usize = 3;

pub fn text<'a>(impact: &'a Impact, Limits { sites, asides }: Limits) -> Listing<'a> {
    let mut listing = Listing::default();
    if impact.changed.is_empty() && impact.broken.is_empty() {
        match &impact.hidden {
            Some(paths) => {
                listing.line(&format!("nothing has changed in what is read; not read: {paths}"))
            }
            None => listing.line("nothing has changed"),
        }
        return listing;
    }
    let changed = impact.changed.iter().map(|it| Entry::new("changed", &it.site, it.kind.as_str()));
    listing.list(changed, sites);
    let heading = "broken: these use what has been removed";
    listing.list(impact.broken.iter().map(|it| Entry::new(heading, &it.site, &it.removed)), sites);
    listing.affected(&impact.affected, sites);
    let doubts = doubts_by_name(impact);
    if doubts.len() > 1 {
        listing.doubts_of_names(&doubts, sites);
    } else {
        listing.doubtful(&impact.doubtful, sites);
        listing.in_gaps(&impact.in_gaps, sites);
    }
    listing.namesakes(impact, asides);
    listing.tests(&impact.tests, asides);
    let heading = "mentions in strings, docs and templates";
    listing.list(impact.mentions.iter().map(|it| Entry::new(heading, &it.site, "")), asides);
    listing.ways_in(&impact.ways_in, asides.saturating_mul(WAYS_PER_ASIDE).min(sites));
    for line in &impact.verdict {
        listing.line(line);
    }
    for tally in &impact.tallies {
        listing.line(&tally.to_string());
    }
    if let Some(paths) = &impact.hidden {
        listing.line(&format!("not searched: {paths}"));
    }
    listing
}

/// The way from a test to a change, a line for each symbol.
pub fn chain(links: &[Link]) -> String {
    let mut listing = Listing::default();
    for Link { file, line, qualified, reason } in links {
        listing.line(&format!("{} | {reason}", format!("{file}:{line} {qualified}").trim_end()));
    }
    listing.text
}

/// One line of a list.
struct Entry<'a> {
    /// It is shown above the first of the entries that share it.
    heading: String,
    file: &'a str,
    text: String,
}

impl<'a> Entry<'a> {
    /// `path:line qualified [tag] | text`, with the parts that there are.
    fn new(heading: &str, site: &'a Site, tag: &str) -> Self {
        let line = site.line.map(|line| format!(":{line}")).unwrap_or_default();
        let mut text = format!("{}{line} {}", site.file, site.qualified).trim_end().to_owned();
        if !tag.is_empty() {
            text += &format!(" [{tag}]");
        }
        if !site.text.is_empty() {
            text += &format!(" | {}", site.text);
        }
        Self { heading: heading.to_owned(), file: &site.file, text }
    }
}

/// The doubtful lines that have one name, each with its tag.
struct Doubts<'a> {
    name: &'a str,
    lines: Vec<(&'a Site, &'static str)>,
}

/// The rarest name first, as it is the likeliest to mean the changed symbol.
fn doubts_by_name<'a>(impact: &'a Impact) -> Vec<Doubts<'a>> {
    let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for DoubtfulCall { site, name, .. } in &impact.doubtful {
        by_name.entry(name).or_default().push((site, ""));
    }
    for InGap { site, name, reason } in &impact.in_gaps {
        by_name.entry(name).or_default().push((site, reason.as_str()));
    }
    let mut doubts =
        Vec::from_iter(by_name.into_iter().map(|(name, lines)| Doubts { name, lines }));
    doubts.sort_by_key(|it| it.lines.len());
    doubts
}

impl<'a> Listing<'a> {
    fn line(&mut self, line: &str) {
        self.text.extend([&*printable(line), "\n"]);
    }

    fn list(&mut self, entries: impl ExactSizeIterator<Item = Entry<'a>>, limit: usize) {
        let left_out = entries.len().saturating_sub(limit);
        let mut heading = String::new();
        for entry in entries.take(limit) {
            if entry.heading != heading {
                self.line(&entry.heading);
                heading = entry.heading;
            }
            self.line(&format!(" {}", entry.text));
            self.files.insert(entry.file);
        }
        if left_out > 0 {
            self.line(&format!(" … and {left_out} more"));
        }
    }

    fn affected(&mut self, affected: &'a [Affected], limit: usize) {
        if affected.is_empty() {
            return self.line("no resolved call or use leads here");
        }
        let mut sorted = Vec::from_iter(affected);
        // Where the list is cut, it is not the calls that go.
        sorted.sort_by_key(|it| (it.route.len(), it.route.last(), &it.route, !it.is_plain_call()));
        let entries = sorted.iter().map(|it| {
            let heading = format!("hop {}: {}", it.route.len(), it.route.join(" -> "));
            Entry::new(&heading, &it.site, if it.is_plain_call() { "" } else { &it.how })
        });
        self.list(entries, limit);
        let cut = sorted.into_iter().skip(limit).filter(|it| it.is_direct() && it.is_plain_call());
        self.line_numbers(&Vec::from_iter(cut.take(limit.saturating_mul(NUMBERS_PER_ENTRY))));
    }

    /// Direct calls, with one line for each file.
    fn line_numbers(&mut self, calls: &[&Affected]) {
        for calls in calls.chunk_by(|a, b| a.route == b.route) {
            let callee = &calls[0].route[0];
            self.line(&format!("hop 1, the lines of {} more calls: {callee}", calls.len()));
            for calls in calls.chunk_by(|a, b| a.site.file == b.site.file) {
                let lines = calls.iter().filter_map(|call| Some(call.site.line?.to_string()));
                self.line(&format!(" {}:{}", calls[0].site.file, Vec::from_iter(lines).join(",")));
            }
        }
    }

    fn doubts_of_names(&mut self, doubts: &[Doubts<'a>], limit: usize) {
        let mut entries = Vec::new();
        let mut common = Vec::new();
        for Doubts { name, lines } in doubts {
            if lines.len() > FEW_DOUBTS && entries.len() + lines.len() > SHORT_LIST {
                common.push(format!("{} with {name}", lines.len()));
                continue;
            }
            let heading = format!("doubtful: {} with {name}", lines.len());
            entries.extend(lines.iter().map(|(site, tag)| Entry::new(&heading, site, tag)));
        }
        self.list(entries.into_iter(), limit);
        if common.len() > limit {
            let rest = common.split_off(limit);
            common.push(format!("and those with {} more names", rest.len()));
        }
        if !common.is_empty() {
            self.line("doubtful, and listed by the impact of that name or in `--format csv`");
            self.line(&format!(" {}", common.join(", ")));
        }
    }

    fn doubtful(&mut self, calls: &'a [DoubtfulCall], limit: usize) {
        let counts = counts(calls.iter().map(|call| call.receiver.as_str()));
        let entries = calls.iter().map(|DoubtfulCall { site, receiver, .. }| {
            let count = counts[receiver.as_str()];
            let heading = match receiver.as_str() {
                "" => format!("doubtful: {count} without a receiver"),
                receiver => format!("doubtful: {count} on {receiver}"),
            };
            Entry::new(&heading, site, "")
        });
        self.list(entries, limit);
    }

    fn in_gaps(&mut self, mentions: &'a [InGap], limit: usize) {
        let counts = counts(mentions.iter().map(|mention| mention.reason.as_str()));
        let mut sorted = Vec::from_iter(mentions);
        sorted.sort_by_key(|mention| mention.reason.as_str());
        let entries = sorted.into_iter().map(|InGap { site, reason, .. }| {
            let reason = reason.as_str();
            let heading =
                format!("doubtful: {} in code that is not understood ({reason})", counts[reason]);
            Entry::new(&heading, site, "")
        });
        self.list(entries, limit);
    }

    fn namesakes(&mut self, impact: &Impact, limit: usize) {
        let is_certain = impact.doubtful.is_empty() && impact.in_gaps.is_empty();
        for (name, namesakes) in impact.namesakes.iter().take(limit) {
            let targets = targets(namesakes);
            if !targets.is_empty() {
                self.line(&format!("other calls of {name}: {}", targets.join(", ")));
            } else if is_certain && impact.namesakes.len() == 1 {
                self.line(&format!("no other call is named {name}"));
            }
            if let Some(advice) = &namesakes.advice {
                self.line(&format!(
                    "if this holds, put it under [types] in {} to resolve those calls: {} = {}",
                    config::PATH,
                    json!(advice.variable),
                    json!(advice.class)
                ));
            }
        }
    }

    fn ways_in(&mut self, ways_in: &'a WaysIn, limit: usize) {
        let reached = match ways_in {
            WaysIn::NotWanted => return,
            WaysIn::NotSought => {
                return self
                    .line("ways in: not sought; the query `entry-points-reaching` lists them");
            }
            WaysIn::Found(reached) if reached.is_empty() => {
                return self.line("ways in, at any depth: no route, page, job or command is known");
            }
            WaysIn::Found(reached) => reached,
        };
        let routes = reached.iter().filter(|it| it.kind == EntryKind::Route).count();
        let mut heading =
            format!("ways in, at any depth: {}, of which routes: {routes}", reached.len());
        if reached.len() > limit {
            heading += "; the query `entry-points-reaching` lists all";
        }
        let entries = reached.iter().map(|Reached { kind, depth, name, file, line, .. }| {
            let tag = match kind {
                EntryKind::Route => "",
                EntryKind::Page => "page, ",
                EntryKind::Component => "component, ",
                EntryKind::Job => "job or command, ",
            };
            let text = format!("{name} [{tag}hop {depth}] {file}:{line}");
            Entry { heading: heading.clone(), file, text }
        });
        self.list(entries, limit);
    }

    fn tests(&mut self, tests: &'a Tests, limit: usize) {
        let Tests { ref listed, file_count, suite_size, has_suite, .. } = *tests;
        if listed.is_empty() {
            let why = if has_suite {
                "no test may run it"
            } else {
                "no tests were found in this project"
            };
            return self.line(why);
        }
        let (resolved, possible) = listed.split_at(listed.partition_point(|test| test.is_resolved));
        if !resolved.is_empty() {
            self.line(&format!("tests: {}, the nearest first", resolved.len()));
            self.test_list(resolved.chunks(1), limit);
        }
        if file_count > HUB_FILES && 2 * file_count > suite_size {
            self.line(&format!(
                "{file_count} of {suite_size} test files may run it; run everything"
            ));
        } else if !possible.is_empty() {
            let by_file = possible.chunk_by(|a, b| a.file == b.file);
            let count = by_file.clone().count();
            self.line(&format!("files with tests that may run it by another way: {count}"));
            self.test_list(by_file, limit);
        }
    }

    /// A line for each group: the command for a single test, or else the file of several.
    fn test_list(&mut self, groups: impl Iterator<Item = &'a [Test<'a>]>, limit: usize) {
        // One command may run several tests.
        let mut seen = FxHashSet::default();
        let groups = Vec::from_iter(groups.filter(|tests| match tests {
            [only] => seen.insert((only.runner.command_for_ids(), only.id)),
            _ => true,
        }));
        let entries = groups.into_iter().map(|tests| {
            let file = tests[0].file;
            let text = match tests {
                [only] => {
                    format!("{} {}", only.runner.command_for_ids(), only.id).trim_start().into()
                }
                _ => format!("{file} ({} tests)", tests.len()),
            };
            Entry { heading: String::new(), file, text }
        });
        self.list(entries, limit);
    }
}

fn counts<'a>(keys: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    counts
}

/// Where the other calls of a name lead, each with how many do.
fn targets(namesakes: &Namesakes) -> Vec<String> {
    let mut elsewhere = Vec::from_iter(&namesakes.elsewhere);
    elsewhere.sort_by_key(|&(_, &count)| Reverse(count));
    let (named, rest) = elsewhere.split_at(elsewhere.len().min(MAX_NAMESAKES));
    let mut targets =
        Vec::from_iter(named.iter().map(|(label, count)| format!("{count} to {label}")));
    if !rest.is_empty() {
        let calls: usize = rest.iter().map(|&(_, count)| count).sum();
        targets.push(format!("{calls} to {} more definitions", rest.len()));
    }
    if namesakes.in_libraries > 0 {
        targets.push(format!("{} to libraries", namesakes.in_libraries));
    }
    targets
}
