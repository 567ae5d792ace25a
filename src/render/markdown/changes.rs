//! The sections of a review on what has changed, and on what uses that.

use std::collections::BTreeSet;

use super::page::{Section, counted};
use super::text::{code, difference, examples, header, name_at, place, prose, row, some};
use crate::analysis::Links;
use crate::analysis::impact::Broken;
use crate::analysis::impact::review::{ChangedFile, Review, Signature, Use};
use crate::index::MODULE_NAME;

/// How many names a cell has, and how many uses a signature.
const MAX_LISTED: usize = 8;

pub fn files(review: &Review, links: &Links) -> Section {
    let item = |file: &ChangedFile| {
        let path = if file.is_removed { code(&file.path) } else { place(links, &file.path, None) };
        row(&[path, edits(file)])
    };
    let code = || review.files.iter().filter(|file| file.is_code);
    let counts: [(usize, &str); 3] = [
        (code().map(|file| file.modified.len()).sum(), "modified"),
        (code().map(|file| file.added.len()).sum(), "added"),
        (code().map(|file| file.removed.len()).sum(), "removed"),
    ];
    let mut parts = Vec::new();
    for (count, how) in counts.into_iter().filter(|&(count, _)| count > 0) {
        let count = if parts.is_empty() { counted(count, "definition") } else { count.to_string() };
        parts.push(format!("{count} {how}"));
    }
    let mut summary = format!("<b>{} changed</b>", counted(review.files.len(), "file"));
    if !parts.is_empty() {
        summary += &format!(": {}", parts.join(", "));
    }
    Section {
        summary,
        head: header(&["File", "Change"]),
        items: review.files.iter().map(item).collect(),
        lister: Some("codalog impact"),
        ..Section::default()
    }
}

/// A member of the same class as the name before it is written `.member`.
fn names(names: &[String]) -> String {
    let holder = |at: usize| names[at].rsplit_once('.').map(|(holder, _)| holder);
    let name = |at: usize| match holder(at) {
        Some(own) if at > 0 && holder(at - 1) == Some(own) => code(&names[at][own.len()..]),
        _ => code(&names[at]),
    };
    some((0..names.len()).map(name), MAX_LISTED)
}

fn edits(file: &ChangedFile) -> String {
    let mut lines = Vec::new();
    if file.is_added || file.is_removed {
        let (how, had) = match file.is_added {
            true => ("New file", &file.added),
            false => ("Removed file", &file.removed),
        };
        let has_names = file.is_code && !had.is_empty();
        lines.push(if has_names { format!("{how}, with {}", names(had)) } else { how.to_owned() });
    } else if file.is_code {
        let lists =
            [("Modified", &file.modified), ("Added", &file.added), ("Removed", &file.removed)];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        lines.extend(lists.map(|(how, list)| format!("{how} {}", names(list))));
        lines.extend(file.has_top_level_edit.then(|| "Imports or top-level code".to_owned()));
    }
    lines.extend(file.note.as_deref().map(|note| format!("<i>{}</i>", prose(note))));
    lines.join("<br>")
}

pub fn broken(review: &Review, links: &Links) -> Section {
    let item = |Broken { site, removed }: &Broken| {
        row(&[
            format!("{}<br>{}", place(links, &site.file, site.line), code(&site.text)),
            code(removed),
        ])
    };
    Section {
        summary: format!(
            "<b>{}</b> of what is removed",
            counted(review.broken.len(), "broken use")
        ),
        is_urgent: true,
        head: header(&["Use", "Removed"]),
        items: review.broken.iter().map(item).collect(),
        lister: Some("codalog broken-uses"),
    }
}

pub fn signatures(review: &Review, links: &Links) -> Section {
    let signatures = &review.signatures;
    let names = examples(signatures.iter().map(|it| it.qualified.as_str()));
    Section {
        summary: format!(
            "<b>{} changed</b>: {names}",
            counted(signatures.len(), "public signature")
        ),
        is_urgent: signatures.iter().any(|it| it.unchanged_uses() > 0),
        items: signatures.iter().map(|it| signature(it, links)).collect(),
        lister: Some("codalog changed-signatures"),
        ..Section::default()
    }
}

fn signature(signature: &Signature, links: &Links) -> String {
    let Signature { file, line, qualified, before, after, uses, .. } = signature;
    let mut text = format!("**{}** in {}\n\n", code(qualified), place(links, file, Some(*line)));
    text += &difference(before, after);
    text += "\n";
    let (unchanged, changed) = uses.split_at(signature.unchanged_uses());
    let groups = [(unchanged, "**in unchanged code**"), (changed, "in changed code")];
    for (uses, whose) in groups.into_iter().filter(|(uses, _)| !uses.is_empty()) {
        let places = some(uses.iter().map(|it| place(links, &it.file, Some(it.line))), MAX_LISTED);
        text += &format!("- {} {whose}: {places}\n", counted(uses.len(), "use"));
    }
    if uses.is_empty() {
        text += "- No call of it is known.\n";
    }
    text + "\n"
}

pub fn users(review: &Review, links: &Links) -> Section {
    let users = &review.users;
    let item = |it: &Use| {
        let user = match it.qualified.as_str() {
            MODULE_NAME => place(links, &it.file, Some(it.line)),
            name => name_at(links, name, &it.file, it.line),
        };
        row(&[user, code(&it.used)])
    };
    let files = BTreeSet::from_iter(users.iter().map(|it| &it.file));
    Section {
        summary: format!(
            "<b>{}</b> by unchanged code, in {}",
            counted(users.len(), "direct use"),
            counted(files.len(), "file")
        ),
        is_urgent: review.is_planned,
        head: header(&["Unchanged code", "Uses"]),
        items: users.iter().map(item).collect(),
        lister: Some("codalog impact"),
    }
}
