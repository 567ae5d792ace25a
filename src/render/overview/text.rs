//! The sections of an overview's page.

use std::collections::BTreeMap;

use super::names::{ShortNames, counted, rounded, shortened, some_of, split};
use super::page::{Item, Section, fit};
use super::ways_in;
use crate::analysis::overview::{How, Overview, Package, Part, Purpose, Role};
use crate::render::Listing;
use crate::render::explore::Budget;

const MAX_USED_PARTS: usize = 4;
const MAX_LIBRARIES: usize = 8;
const MAX_LANGUAGES: usize = 6;
const MAX_FRAMEWORKS: usize = 14;
const MAX_TYPES: usize = 12;
const DOC_CHARS: usize = 70;

pub fn text(overview: &Overview, budget: Budget) -> Listing<'_> {
    let parts_heading =
        "parts, with lines and files → the parts that each uses most; * is the rest of a folder";
    let sections = vec![
        Section::new("", 8, summary(overview).into_iter().map(Item::from)),
        Section::new("repositories", 3, repositories(overview)),
        Section::new("packages", 2, packages(overview)),
        Section::new(parts_heading, 5, parts(overview)).with_sorted_groups(),
        Section::new("ways in", 3, ways_in::items(&overview.ways_in)),
        Section::new("central types, with how many files use each", 2, central_types(overview)),
        Section::new("tests", 2, tests(overview)),
    ];
    fit(sections, budget)
}

fn summary(overview: &Overview) -> Vec<String> {
    let files = overview.product_parts().map(|part| part.files).sum();
    let lines = overview.product_parts().map(|part| part.lines).sum();
    let title = if overview.path.is_empty() { &overview.name } else { &overview.path };
    let mut summary = vec![format!(
        "{title}: {} of code in {}, besides test files",
        counted(lines, "line"),
        counted(files, "file")
    )];
    let about = overview.repositories.first().and_then(|own| own.about.as_ref());
    summary.extend(about.map(|about| format!("its README: {about}")));
    let labelled = |label: &str, items: Vec<String>, most: usize| {
        (!items.is_empty()).then(|| format!("{label}: {}", some_of(&items, most)))
    };
    summary.extend(labelled("languages", languages(overview, lines), MAX_LANGUAGES));
    let frameworks = frameworks(overview, |purpose, _| purpose != Purpose::Tests);
    summary.extend(labelled("frameworks", frameworks, MAX_FRAMEWORKS));
    let libraries = overview.libraries.iter().take(MAX_LIBRARIES).map(|it| it.name.clone());
    summary.extend(labelled("most imported", libraries.collect(), MAX_LIBRARIES));
    summary.extend(labelled("not read, so missing below", unread(overview, lines), MAX_LANGUAGES));
    summary
}

fn languages(overview: &Overview, total: usize) -> Vec<String> {
    let read = overview.languages.iter().filter(|it| it.is_read);
    let shares = read.map(|it| (&it.language, (100 * it.lines + total / 2) / total.max(1)));
    shares.filter(|(_, share)| *share > 0).map(|(name, share)| format!("{name} {share}%")).collect()
}

fn unread(overview: &Overview, total: usize) -> Vec<String> {
    let languages =
        overview.languages.iter().filter(|it| !it.is_read && is_notable(it.lines, total));
    let languages = languages.map(|it| counted(it.files, &format!("{} file", it.language)));
    let routes =
        overview.unread_routes.iter().map(|framework| format!("the routes of {framework}"));
    overview.unread.iter().cloned().chain(routes).chain(languages).collect()
}

fn is_notable(lines: usize, total: usize) -> bool {
    50 * lines >= total
}

/// By purpose, and within one those of the larger packages first.
fn frameworks(
    overview: &Overview,
    is_wanted: impl Fn(Purpose, Option<&str>) -> bool,
) -> Vec<String> {
    let rank = |manifest: Option<&str>| {
        let position = overview.packages.iter().position(|it| Some(&*it.manifest) == manifest);
        position.unwrap_or(usize::MAX)
    };
    let mut wanted = Vec::from_iter(overview.frameworks.iter());
    wanted.retain(|it| is_wanted(it.purpose, it.manifest.as_deref()));
    wanted.sort_by_cached_key(|it| (it.purpose, rank(it.manifest.as_deref())));
    let mut names = Vec::new();
    for it in wanted {
        if !names.contains(&it.framework) {
            names.push(it.framework.clone());
        }
    }
    names
}

fn repositories(overview: &Overview) -> impl Iterator<Item = Item<'_>> {
    overview.repositories.iter().skip(1).map(|it| match &it.about {
        Some(about) => format!("{}/: {about}", it.folder).into(),
        None => format!("{}/", it.folder).into(),
    })
}

fn packages(overview: &Overview) -> impl Iterator<Item = Item<'_>> {
    overview.packages.iter().map(|package| {
        let Package { name, kind, manifest, lines, uses, .. } = package;
        let is_own =
            |purpose, of: Option<&str>| purpose <= Purpose::Interface && of == Some(manifest);
        let own = frameworks(overview, is_own);
        // A package that only serves an application is no program by itself.
        let is_used = overview.packages.iter().any(|other| other.uses.contains(name));
        let kind =
            if kind == "application" && is_used && own.is_empty() { "internal" } else { kind };
        let mut text = format!("{manifest}: {name}, {kind}, {}", counted(*lines, "line"));
        if overview.packages.len() > 1 && !own.is_empty() {
            text += &format!(" ({})", own.join(", "));
        }
        if !uses.is_empty() {
            text += &format!(" → {}", some_of(uses, MAX_USED_PARTS));
        }
        Item { text, file: Some(manifest), ..Item::default() }
    })
}

fn parts(overview: &Overview) -> Vec<Item<'_>> {
    let names = ShortNames::new(overview);
    let mut used: BTreeMap<(&str, bool), Vec<&str>> = BTreeMap::new();
    for it in &overview.dependencies {
        used.entry((&it.from, it.how == How::Http))
            .or_default()
            .push(names.seen_from(&it.from, &it.to));
    }
    let total: usize = overview.product_parts().map(|part| part.lines).sum();
    let prevailing = overview.languages.first().filter(|it| 10 * it.lines >= 9 * total);
    let item = |part: &Part| {
        let (holder, name) = split(&part.part);
        let mut text = format!("{name} {}, {}", rounded(part.lines), part.files);
        match part.role {
            Role::Product if prevailing.is_some_and(|it| it.language == part.language) => {}
            Role::Product => text += &format!(" {}", part.language),
            Role::Examples => text += " (examples or docs)",
            Role::Vendored => text += " (vendored or built)",
        }
        for (is_http, arrow) in [(false, " →"), (true, "; by HTTP →")] {
            if let Some(others) = used.get(&(&part.part, is_http)) {
                text += &format!("{arrow} {}", some_of(others, MAX_USED_PARTS));
            }
        }
        let group = if holder.is_empty() { "./" } else { holder }.to_owned();
        Item { text, group, file: None }
    };
    let mut ranked = Vec::from_iter(&overview.parts);
    ranked.retain(|part| match part.role {
        // What is left of a folder may be a script or two.
        Role::Product => !part.part.ends_with('*') || is_notable(5 * part.lines, total),
        _ => is_notable(part.lines, total),
    });
    // A small client of a server explains more than its size says.
    let calls_server = |part: &Part| used.contains_key(&(&part.part, true));
    ranked.sort_by_key(|part| {
        let weight = if calls_server(part) { 4 * part.lines } else { part.lines };
        (part.role != Role::Product, std::cmp::Reverse(weight))
    });
    ranked.into_iter().map(item).collect()
}

fn central_types(overview: &Overview) -> impl Iterator<Item = Item<'_>> {
    overview.central_types.iter().take(MAX_TYPES).map(|it| {
        let mut text = format!("{} {} {}:{}", it.name, it.files, it.file, it.line);
        if !it.doc.is_empty() {
            text += &format!(" | {}", shortened(&it.doc, DOC_CHARS));
        }
        Item { text, file: Some(&it.file), ..Item::default() }
    })
}

fn tests(overview: &Overview) -> Vec<Item<'_>> {
    if overview.tests.is_empty() {
        return vec!["no file is named as tests are".to_owned().into()];
    }
    let mut items = Vec::new();
    for it in &overview.tests {
        let place = match (it.is_beside, it.folder.as_str()) {
            (false, folder) => folder.to_owned(),
            (true, "") => "beside the code".to_owned(),
            (true, folder) => format!("beside the code in {folder}"),
        };
        let sizes = format!("{}, {}", counted(it.files, "file"), counted(it.lines, "line"));
        items.push(format!("{place}: {sizes} of {}", it.language).into());
    }
    let tools = frameworks(overview, |purpose, _| purpose == Purpose::Tests);
    if !tools.is_empty() {
        items.insert(0, format!("with {}", tools.join(", ")).into());
    }
    items
}
