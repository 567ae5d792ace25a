//! The relation `path_match`: the files that a list of paths and globs means.
//!
//! Each item must match a file, so that a slip or a rename cannot turn a check off.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Analysis;
use crate::cancel::Cancel;
use crate::error::{Error, Result, near_matches};
use crate::query::{Glob, Needs};
use crate::source::path;
use crate::store::{Block, BlockBuilder, schema};

pub const RELATION: &str = "path_match";

/// A path or a glob of a list.
struct Item<'a> {
    position: u32,
    /// As messages show it. Both sides of an arrow have the same.
    shown: &'a str,
    side: &'static str,
    pattern: &'a str,
}

struct Match<'a> {
    /// The file, or the folder around it, that the pattern matches.
    place: &'a str,
    file: &'a str,
    is_literal: bool,
}

impl Analysis {
    /// The rows for the lists that a query gives to the rules `paths` and `exceptions`.
    pub(super) fn path_matches(&self, needs: &Needs, cancel: &Cancel) -> Result<Block> {
        let mut files = self.snapshot().texts("file", &[], "path")?;
        files.sort_unstable();
        let relation = schema::relation(RELATION);
        let mut block = BlockBuilder::default();
        for (rule, list) in &needs.inputs {
            let items = match rule.as_str() {
                "paths" => paths(list),
                "exceptions" => exceptions(list),
                _ => continue,
            };
            let left_out = left_out(list, &files)?;
            for item in items {
                cancel.check()?;
                for Match { place, file, is_literal } in kept(&item, &files, &left_out)? {
                    let rank = 2 * place.len() as u32 + u32::from(is_literal);
                    let row = [
                        ("list", list.as_str().into()),
                        ("position", item.position.into()),
                        ("item", item.shown.into()),
                        ("side", item.side.into()),
                        ("place", place.into()),
                        ("file", file.into()),
                        ("rank", rank.into()),
                    ];
                    block.push(relation, &row);
                }
            }
        }
        Ok(block.finish(&format!("/{RELATION}")))
    }
}

/// What stands between the commas that are not in braces.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut is_in_braces = false;
    let separates = move |sign: char| {
        is_in_braces = sign == '{' || (is_in_braces && sign != '}');
        sign == ',' && !is_in_braces
    };
    list.split(separates).map(str::trim).filter(|written| !written.is_empty())
}

fn numbered(list: &str) -> impl Iterator<Item = (u32, &str)> {
    (0..).zip(split(list).filter(|written| !written.starts_with('!')))
}

fn paths(list: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for (position, pattern) in numbered(list) {
        let shown = pattern.trim_start_matches("./").trim_end_matches('/');
        items.push(Item { position, shown, side: "path", pattern });
    }
    items
}

fn exceptions(list: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for (position, shown) in numbered(list) {
        let item = |side, pattern| Item { position, shown, side, pattern };
        match shown.split_once("->") {
            Some((from, to)) => items.extend([item("from", from.trim()), item("to", to.trim())]),
            None => items.push(item("importer", shown)),
        }
    }
    items
}

/// The files of the items that start with `!`.
fn left_out<'a>(list: &str, files: &'a [String]) -> Result<FxHashSet<&'a str>> {
    let mut left_out = FxHashSet::default();
    for pattern in split(list).filter_map(|written| written.strip_prefix('!')) {
        left_out.extend(matches(pattern.trim(), files)?.iter().map(|found| found.file));
    }
    Ok(left_out)
}

fn kept<'a>(
    item: &Item,
    files: &'a [String],
    left_out: &FxHashSet<&str>,
) -> Result<Vec<Match<'a>>> {
    let mut kept = matches(item.pattern, files)?;
    kept.retain(|found| !left_out.contains(found.file));
    if kept.is_empty() {
        return Err(Error::Argument(format!(
            "each file of the path '{}' is left out by an item with `!`",
            item.pattern
        )));
    }
    Ok(kept)
}

/// There is at least one. A path that exists is no glob, whatever signs it has.
fn matches<'a>(written: &str, files: &'a [String]) -> Result<Vec<Match<'a>>> {
    let spelled = written.replace('\\', "/");
    let pattern = spelled.trim_start_matches("./");
    let found = match pattern.trim_end_matches('/') {
        _ if written.is_empty() => Vec::new(),
        "." | "**" => below("", files),
        "" if !pattern.starts_with('/') => below("", files),
        "" => Vec::new(),
        place => below(place, files),
    };
    if !found.is_empty() {
        return Ok(found);
    }
    if !Glob::has_wildcards(pattern) {
        return Err(unmatched(written, files));
    }
    let glob = Glob::new(pattern)?;
    for narrowing in Glob::narrowings(pattern) {
        let narrowed = Glob::new(&narrowing)?;
        if files.iter().all(|file| narrowed.place_of(file).is_none()) {
            return Err(unmatched(&narrowing, files));
        }
    }
    let matched = |file: &'a String| {
        glob.place_of(file).map(|place| Match { place, file, is_literal: false })
    };
    let found = Vec::from_iter(files.iter().filter_map(matched));
    if found.is_empty() { Err(unmatched(written, files)) } else { Ok(found) }
}

/// `files` are sorted.
fn below<'a>(place: &str, files: &'a [String]) -> Vec<Match<'a>> {
    let from_here = &files[files.partition_point(|file| file.as_str() < place)..];
    let alike = from_here.iter().take_while(|file| file.starts_with(place));
    let within = alike.filter(|file| path::is_within(file, place));
    within.map(|file| Match { place: &file[..place.len()], file, is_literal: true }).collect()
}

fn unmatched(pattern: &str, files: &[String]) -> Error {
    let mut places = BTreeSet::from_iter(files.iter().map(String::as_str));
    places.extend(files.iter().flat_map(|file| path::ancestors(file)));
    let help = match near_matches(pattern, places).first() {
        Some(near) => format!("did you mean {near}?"),
        None => "a path starts at the project's root, and has `/` between its parts".to_owned(),
    };
    Error::Argument(format!("no file matches the path '{pattern}'\nhelp: {help}"))
}
