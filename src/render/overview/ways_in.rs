//! Sums up the entry points: each by itself if there are few of a kind, and else in groups.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::names::{shortened, some_of};
use super::page::Item;
use crate::analysis::overview::WayIn;
use crate::index::MODULE_NAME;
use crate::source::path;

/// Up to this many of a kind each get a line.
const FEW: usize = 6;
const MAX_NAMED: usize = 6;
const MAX_PREFIXES: usize = 8;
const DETAIL_CHARS: usize = 60;
/// Each with its plural, in the order in which they are shown. A project's own kinds come last.
const KINDS: [(&str, &str); 10] = [
    ("main", "mains"),
    ("route", "routes"),
    ("page", "pages"),
    ("script", "scripts"),
    ("command", "commands"),
    ("job", "jobs"),
    ("consumer", "consumers"),
    ("public", "public interface"),
    ("hook", "hooks"),
    ("migration", "migrations"),
];

/// Each kind has its first line before any has a second.
pub fn items(ways: &[WayIn]) -> Vec<Item<'_>> {
    let mut by_kind: BTreeMap<(usize, &str), Vec<&WayIn>> = BTreeMap::new();
    for way in ways {
        let rank = KINDS.iter().position(|(kind, _)| *kind == way.kind).unwrap_or(KINDS.len());
        by_kind.entry((rank, &way.kind)).or_default().push(way);
    }
    let mut ranked = Vec::new();
    for ((rank, kind), mut ways) in by_kind {
        if kind == "migration" {
            // Each has a way up and a way down.
            ways.dedup_by_key(|way| way.file.clone());
        }
        let title = KINDS.get(rank).map_or(kind, |(_, plural)| plural);
        let group = format!("{title} ({})", ways.len());
        let items = of_kind(kind, &ways).into_iter();
        ranked.extend(items.map(|item| Item { group: group.clone(), ..item }).enumerate());
    }
    ranked.sort_by_key(|(position, _)| *position);
    ranked.into_iter().map(|(_, item)| item).collect()
}

fn of_kind<'a>(kind: &str, ways: &[&'a WayIn]) -> Vec<Item<'a>> {
    let mut ways = ways.to_vec();
    // The program's own main is nearer the top than those of its tools. Public names come ranked.
    if kind != "public" {
        ways.sort_by_key(|way| (is_tooling(&way.file), way.file.matches('/').count()));
    }
    match kind {
        "route" if ways.len() > FEW => by_place(&ways, prefixes),
        "public" => by_package(&ways),
        "main" | "script" => programs(&ways),
        "hook" if ways.len() > FEW => lines(vec![ways], names),
        _ if ways.len() <= FEW && kind != "migration" => ways.into_iter().map(single).collect(),
        "migration" => by_place(&ways, |_| String::new()),
        _ => by_place(&ways, names),
    }
}

/// Each of the product's own has a line, and the developers' tools share one if they are many.
fn programs<'a>(ways: &[&'a WayIn]) -> Vec<Item<'a>> {
    let (tools, own): (Vec<&WayIn>, Vec<&WayIn>) = ways.iter().partition(|it| is_tooling(&it.file));
    if tools.len() <= FEW / 2 {
        return ways.iter().copied().map(single).collect();
    }
    let summary = format!("{} tools: {}", tools.len(), names(&tools));
    own.into_iter().map(single).chain([summary.into()]).collect()
}

fn is_tooling(file: &str) -> bool {
    file.contains(".config.")
        || path::folder(file).split('/').any(|name| {
            name.starts_with('.') || ["scripts", "tools", "dev", "contrib"].contains(&name)
        })
}

fn single(way: &WayIn) -> Item<'_> {
    let mut text = format!("{}:{}", way.file, way.line);
    if way.qualified != MODULE_NAME {
        text += &format!(" {}", way.qualified);
    }
    if let Some(detail) =
        way.detail.as_ref().filter(|it| !["", &way.qualified, &way.file].contains(&it.as_str()))
    {
        text += &format!(" | {}", shortened(detail, DETAIL_CHARS));
    }
    Item { text, file: Some(&way.file), ..Item::default() }
}

/// A line for each of a few folders that hold them all.
fn by_place<'a>(ways: &[&WayIn], describe: fn(&[&WayIn]) -> String) -> Vec<Item<'a>> {
    lines(places(ways), describe)
}

/// The fullest group first.
fn lines<'a>(mut groups: Vec<Vec<&WayIn>>, describe: fn(&[&WayIn]) -> String) -> Vec<Item<'a>> {
    groups.sort_by_key(|group| Reverse(group.len()));
    let line = |group: &Vec<&WayIn>| {
        let place = common_place(group);
        let place = if place.is_empty() { "./" } else { &place };
        let count = if groups.len() > 1 { format!("{} ", group.len()) } else { String::new() };
        match describe(group).as_str() {
            "" => format!("{count}in {place}"),
            about => format!("{count}in {place}: {about}"),
        }
    };
    groups.iter().map(|group| line(group).into()).collect()
}

/// A line for each library.
fn by_package<'a>(ways: &[&WayIn]) -> Vec<Item<'a>> {
    let mut groups: BTreeMap<Option<&str>, Vec<&WayIn>> = BTreeMap::new();
    for way in ways {
        groups.entry(way.manifest.as_deref()).or_default().push(way);
    }
    lines(groups.into_values().collect(), names)
}

/// Divides them at the first folder in which they differ, and the fullest group again while that
/// leaves few.
fn places<'w>(ways: &[&'w WayIn]) -> Vec<Vec<&'w WayIn>> {
    let mut settled = Vec::new();
    let mut pending = vec![ways.to_vec()];
    while let Some(group) = pending.pop() {
        let start = common_place(&group).len();
        let mut inner: BTreeMap<&str, Vec<&WayIn>> = BTreeMap::new();
        for way in &group {
            let rest = way.file.get(start..).unwrap_or_default();
            inner
                .entry(rest.split_once('/').map_or("", |(folder, _)| folder))
                .or_default()
                .push(way);
        }
        let is_root = start == 0;
        let is_few = settled.len() + pending.len() + inner.len() <= FEW;
        if inner.len() > 1 && (is_root || is_few) {
            pending.extend(inner.into_values());
            pending.sort_by_key(Vec::len);
        } else {
            settled.push(group);
        }
    }
    settled
}

/// The file that has them all, or else the innermost such folder, with its `/`.
fn common_place(ways: &[&WayIn]) -> String {
    let first = ways.first().map_or("", |way| &way.file);
    if ways.iter().all(|way| way.file == first) {
        return first.to_owned();
    }
    let holds_all = |folder: &&str| ways.iter().all(|way| path::is_within(&way.file, folder));
    path::prefix(path::ancestors(first).find(holds_all).unwrap_or_default())
}

fn names(ways: &[&WayIn]) -> String {
    let mut seen = BTreeSet::new();
    let names = ways.iter().map(|way| match way.detail.as_deref() {
        Some(address) if way.kind == "page" && address.starts_with('/') => address,
        Some(name) if ["script", "command"].contains(&way.kind.as_str()) => name,
        _ if [MODULE_NAME, "default", "main"].contains(&way.qualified.as_str()) => {
            path::file_name(&way.file)
        }
        _ => &way.qualified,
    });
    some_of(&Vec::from_iter(names.filter(|name| seen.insert(*name))), MAX_NAMED)
}

/// The commonest starts of the routes' paths, each up to its first word that is a resource's name.
fn prefixes(ways: &[&WayIn]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for detail in ways.iter().filter_map(|way| way.detail.as_deref()) {
        let route = detail.split_once(' ').map_or(detail, |(_, route)| route);
        *counts.entry(resource(route)).or_default() += 1;
    }
    let mut ranked = Vec::from_iter(counts);
    ranked.sort_by_key(|(_, count)| Reverse(*count));
    some_of(&Vec::from_iter(ranked.into_iter().map(|(prefix, _)| prefix)), MAX_PREFIXES)
}

/// `/api/v1/books` of `/api/v1/books/{id}/pages`.
fn resource(route: &str) -> &str {
    let is_version = |word: &str| {
        word.strip_prefix('v').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut end = 0;
    for word in route.split('/').skip(1) {
        end += 1 + word.len();
        if !(word.starts_with('{') || is_version(word) || ["api", "rest"].contains(&word)) {
            break;
        }
    }
    route.get(..end).filter(|_| route.starts_with('/')).unwrap_or(route)
}
