//! A folder's files as a tree, a list or a summary.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::analysis::inventory::{Inventory, ListedFile, MAX_FILES, Size};
use crate::source::{Place, path};

/// What a summary lists of the folder's own files, and of each subfolder's files and folders.
const SUMMARY_FILES: usize = 50;
const TOP_FILES: usize = 3;
const INNER_FOLDERS: usize = 5;
const NOT_SUGGESTED: [&str; 8] =
    ["node_modules", "vendor", ".git", "__pycache__", "target", "dist", "build", ".venv"];

pub fn tree(inventory: &Inventory) -> String {
    let (tests, others): (Vec<_>, Vec<_>) = inventory.files.iter().partition(|file| file.is_test);
    let mut text = head(inventory);
    for (title, files) in [("PATH", others), ("TEST FILES", tests)] {
        if !files.is_empty() {
            text += &format!("\n{title} [LOC, FUNCTIONS, CLASSES]\n{}", indented(&files));
        }
    }
    text
}

/// One page of a flat list, which has the tests last.
pub fn list(inventory: &Inventory, page: Range<usize>) -> String {
    let mut files: Vec<&ListedFile> = inventory.files.iter().collect();
    files.sort_by_key(|file| file.is_test);
    let mut text = format!(
        "PAGINATED: showing {} of {} files (max_depth={})\n{}",
        page.len(),
        files.len(),
        inventory.max_depth,
        omissions(inventory)
    );
    for file in &files[page] {
        text += &format!("{} {}\n", file.path, brackets(file.size));
    }
    text
}

pub fn summary(inventory: &Inventory, folder: &Place) -> String {
    let mut subfolders = BTreeMap::<&str, Vec<&ListedFile>>::new();
    let mut own = Vec::new();
    for file in &inventory.files {
        match file.below.split_once('/') {
            Some((subfolder, _)) => subfolders.entry(subfolder).or_default().push(file),
            None => own.push(file),
        }
    }
    let mut text = format!("{}\nSTRUCTURE (depth 1):\n", head(inventory));
    for (name, files) in &subfolders {
        text += &subfolder_line(name, files);
    }
    for file in own.iter().take(SUMMARY_FILES) {
        text += &format!("  {} {}\n", file.below, brackets(file.size));
    }
    if own.len() > SUMMARY_FILES {
        text += &format!("  ... ({} more files)\n", own.len() - SUMMARY_FILES);
    }
    let largest = subfolders
        .iter()
        .filter(|(name, _)| !NOT_SUGGESTED.contains(name))
        .max_by_key(|(_, files)| Size::of_all(files.iter().copied()).lines);
    let suggestion = match largest {
        Some((name, _)) => {
            let largest = folder.spell(&path::child(&folder.relative, name));
            format!("analyze the largest directory, {largest}")
        }
        None => "set `summary` to false for a list of the files.".to_owned(),
    };
    format!("{text}\nSUGGESTION: {suggestion}\n")
}

fn head(inventory: &Inventory) -> String {
    let files = &inventory.files;
    let count = files.len();
    let tests = files.iter().filter(|file| file.is_test).count();
    let size = totals(Size::of_all(files));
    let shares = language_shares(files);
    let main = shares.first().map_or(String::new(), |(name, share)| format!(" ({name} {share}%)"));
    let shares: Vec<_> = shares.iter().map(|(name, share)| format!("{name} ({share}%)")).collect();
    format!(
        "{count} files, {size}{main}\nSUMMARY:\n\
         Shown: {count} files ({} prod, {tests} test), {size}\nLanguages: {}\n{}",
        count - tests,
        shares.join(", "),
        omissions(inventory)
    )
}

/// Each language with its percentage of the files, the largest first.
fn language_shares(files: &[ListedFile]) -> Vec<(&str, usize)> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for language in files.iter().filter_map(|file| file.language.as_deref()) {
        *counts.entry(language).or_default() += 1;
    }
    let mut shares: Vec<_> =
        counts.into_iter().map(|(name, count)| (name, 100 * count / files.len())).collect();
    shares.sort_by_key(|&(_, share)| Reverse(share));
    shares
}

fn omissions(inventory: &Inventory) -> String {
    let mut text = String::new();
    for (count, why) in [
        (inventory.too_deep, format!("lie deeper than max_depth={}", inventory.max_depth)),
        (inventory.past_limit, format!("come after the first {MAX_FILES}")),
        (inventory.unreadable, "are binary, too large or unreadable".to_owned()),
    ] {
        if count > 0 {
            text += &format!("NOTE: {count} more files {why}, and are not counted.\n");
        }
    }
    text
}

fn indented(files: &[&ListedFile]) -> String {
    let mut text = String::new();
    let mut open: Vec<&str> = Vec::new();
    for file in files {
        let mut folders: Vec<&str> = file.below.split('/').collect();
        let name = folders.pop().unwrap_or_default();
        let shared = open.iter().zip(&folders).take_while(|(a, b)| a == b).count();
        for (level, folder) in folders.iter().enumerate().skip(shared) {
            text += &format!("{}{folder}/\n", "  ".repeat(level));
        }
        text += &format!("{}{name} {}\n", "  ".repeat(folders.len()), brackets(file.size));
        open = folders;
    }
    text
}

fn subfolder_line(name: &str, files: &[&ListedFile]) -> String {
    let size = Size::of_all(files.iter().copied());
    let mut line = format!("  {name}/ [{} files, {}]", files.len(), totals(size));
    let top = if size.classes > 0 {
        top_files(files, |size| size.classes, 'C')
    } else {
        top_files(files, |size| size.functions, 'F')
    };
    if !top.is_empty() {
        line += &format!(" top: {}", top.join(", "));
    }
    let inner: BTreeSet<&str> =
        files.iter().filter_map(|file| path::folder(&file.below).split('/').nth(1)).collect();
    let inner: Vec<_> = inner.iter().take(INNER_FOLDERS).map(|name| format!("{name}/")).collect();
    if !inner.is_empty() {
        line += &format!("  sub: {}", inner.join(", "));
    }
    line + "\n"
}

fn top_files(files: &[&ListedFile], count: fn(Size) -> usize, unit: char) -> Vec<String> {
    let mut files: Vec<_> = files.iter().filter(|file| count(file.size) > 0).collect();
    files.sort_by_key(|file| Reverse(count(file.size)));
    let top = files.iter().take(TOP_FILES);
    top.map(|file| format!("{}({}{unit})", path::file_name(&file.below), count(file.size)))
        .collect()
}

fn totals(Size { lines, functions, classes }: Size) -> String {
    format!("{lines}L, {functions}F, {classes}C")
}

/// `[120L, 4F]`, without what there is none of.
fn brackets(Size { lines, functions, classes }: Size) -> String {
    let mut text = format!("[{lines}L");
    if functions > 0 {
        text += &format!(", {functions}F");
    }
    if classes > 0 {
        text += &format!(", {classes}C");
    }
    text + "]"
}
