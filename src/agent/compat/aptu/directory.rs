//! The tool that shows a directory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::counts;
use super::paging::Paging;
use crate::agent::{Call, Reply, Run};
use crate::error::Result;
use crate::source::{self, Place, git, path};

const FILES_PER_PAGE: usize = 50;
const MAX_FILES: usize = 50_000;
const NOT_SUGGESTED: [&str; 8] =
    ["node_modules", "vendor", ".git", "__pycache__", "target", "dist", "build", ".venv"];

const INDEXED: &str = "param prefix: String
    ?[path, language, lines] := *file{path, language, lines}, starts_with(path, $prefix)";
const SIZES: &str = "param prefix: String
    ?[file, kind, count(id)] := *file{path: file}, starts_with(file, $prefix), *symbol{file, kind, id}";

/// A directory's files with their lines, functions and classes. Start here in an unknown project.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalyzeDirectory {
    path: String,
    /// Default 3; 0 is unlimited
    max_depth: Option<usize>,
    /// Only files changed since this git ref
    git_ref: Option<String>,
    /// true: compact; false: a paged list
    summary: Option<bool>,
    cursor: Option<String>,
}

#[derive(Default, Clone)]
struct File {
    /// As answers spell it.
    path: String,
    /// From the directory.
    below: String,
    language: Option<String>,
    is_test: bool,
    sizes: [usize; 3],
}

impl File {
    fn brackets(&self) -> String {
        format!("[{}]", counts(&[(self.sizes[0], 'L'), (self.sizes[1], 'F'), (self.sizes[2], 'C')]))
    }
}

fn totals<'a>(files: impl IntoIterator<Item = &'a File>) -> [usize; 3] {
    files.into_iter().fold([0; 3], |sum, file| [0, 1, 2].map(|n| sum[n] + file.sizes[n]))
}

/// Whether a file is among those that differ from `git_ref`, if one is given.
pub fn changed_since(
    place: &Place,
    git_ref: Option<&str>,
) -> Result<impl Fn(&str) -> bool + use<>> {
    let changed = git_ref
        .filter(|git_ref| !git_ref.is_empty())
        .map(|git_ref| git::changed(&place.home, git_ref));
    let changed: Option<BTreeSet<String>> =
        changed.transpose()?.map(|files| files.into_iter().map(|file| file.path).collect());
    Ok(move |file: &str| changed.as_ref().is_none_or(|changed| changed.contains(file)))
}

impl Run for AnalyzeDirectory {
    fn run(self, call: &Call) -> Result<Reply> {
        let paging = Paging::new(self.summary, self.cursor.as_deref())?;
        let place = call.bounds.folder(&self.path)?;
        let depth = self.max_depth.unwrap_or(3);
        let is_changed = changed_since(&place, self.git_ref.as_deref())?;
        let mut paths = source::files(&place)?;
        paths.retain(|path| is_changed(path));
        let all = paths.len();
        let start = path::prefix(&place.relative).len();
        paths.retain(|path| depth == 0 || path[start..].split('/').count() <= depth);
        let within = paths.len();
        let mut notes = String::new();
        paths.truncate(MAX_FILES);
        let files = measure(call, &place, &paths)?;
        for (count, why) in [
            (all - within, format!("lie deeper than max_depth={depth}")),
            (within - paths.len(), format!("come after the first {MAX_FILES}")),
            (paths.len() - files.len(), "are binary, too large or unreadable".to_owned()),
        ] {
            notes.extend(
                (count > 0)
                    .then(|| format!("NOTE: {count} more files {why}, and are not counted.\n")),
            );
        }
        let full = || match paging.asks_for_pages() {
            true => list(&files, &paging, depth, &notes),
            false => head(&files, &notes) + tree(&files).as_str(),
        };
        paging.reply(full, || head(&files, &notes) + compact(&files, &place).as_str())
    }
}

fn measure(call: &Call, place: &Place, paths: &[String]) -> Result<Vec<File>> {
    let moment = call.now_at(place)?;
    let prefix = path::prefix(&place.relative);
    let mut known: FxHashMap<String, File> = FxHashMap::default();
    for (path, language, lines) in
        moment.select::<(String, String, usize)>(INDEXED, &[("prefix", prefix.as_str().into())])?
    {
        known.insert(
            path,
            File { language: Some(language), sizes: [lines, 0, 0], ..File::default() },
        );
    }
    for (path, kind, count) in
        moment.select::<(String, String, usize)>(SIZES, &[("prefix", prefix.as_str().into())])?
    {
        let file = known.entry(path).or_default();
        match &*kind {
            "function" | "method" | "constructor" | "section" | "key" => file.sizes[1] += count,
            "class" | "interface" | "enum" | "type" => file.sizes[2] += count,
            _ => {}
        }
    }
    let file = |path: &String| {
        let counted = || {
            source::read(&place.home.path().join(path)).ok().map(|(text, _)| text.lines().count())
        };
        let file = known
            .get(path)
            .cloned()
            .or_else(|| Some(File { sizes: [counted()?, 0, 0], ..File::default() }))?;
        Some(File {
            path: place.spell(path),
            below: path[prefix.len()..].to_owned(),
            is_test: path::is_test(path),
            ..file
        })
    };
    Ok(paths.par_iter().filter_map(file).collect())
}

fn head(files: &[File], notes: &str) -> String {
    let mut languages: BTreeMap<&str, usize> = BTreeMap::new();
    files
        .iter()
        .filter_map(|file| file.language.as_deref())
        .for_each(|name| *languages.entry(name).or_default() += 1);
    let mut shares: Vec<(&str, usize)> =
        languages.into_iter().map(|(name, count)| (name, 100 * count / files.len())).collect();
    shares.sort_by_key(|&(_, share)| Reverse(share));
    let main =
        shares.first().map(|(name, share)| format!(" ({name} {share}%)")).unwrap_or_default();
    let shares: Vec<String> =
        shares.iter().map(|(name, share)| format!("{name} ({share}%)")).collect();
    let count = files.len();
    let tests = files.iter().filter(|file| file.is_test).count();
    let [lines, functions, classes] = totals(files);
    let sizes = format!("{lines}L, {functions}F, {classes}C");
    format!(
        "{count} files, {sizes}{main}\nSUMMARY:\n\
         Shown: {count} files ({} prod, {tests} test), {sizes}\nLanguages: {}\n{notes}",
        count - tests,
        shares.join(", ")
    )
}

fn tree(files: &[File]) -> String {
    let mut text = String::new();
    for (title, is_test) in [("PATH", false), ("TEST FILES", true)] {
        let mut open: Vec<&str> = Vec::new();
        for (position, file) in files.iter().filter(|file| file.is_test == is_test).enumerate() {
            text.extend((position == 0).then(|| format!("\n{title} [LOC, FUNCTIONS, CLASSES]\n")));
            let mut folders: Vec<&str> = file.below.split('/').collect();
            let name = folders.pop().unwrap_or_default();
            let shared = open.iter().zip(&folders).take_while(|(a, b)| a == b).count();
            text.extend(
                folders
                    .iter()
                    .enumerate()
                    .skip(shared)
                    .map(|(level, folder)| format!("{}{folder}/\n", "  ".repeat(level))),
            );
            text += &format!("{}{name} {}\n", "  ".repeat(folders.len()), file.brackets());
            open = folders;
        }
    }
    text
}

fn list(files: &[File], paging: &Paging, depth: usize, notes: &str) -> String {
    let mut files: Vec<&File> = files.iter().collect();
    files.sort_by_key(|file| file.is_test);
    let range = paging.range(files.len(), FILES_PER_PAGE);
    let mut text = format!(
        "PAGINATED: showing {} of {} files (max_depth={depth})\n{notes}",
        range.len(),
        files.len()
    );
    text.extend(
        files[range.clone()].iter().map(|file| format!("{} {}\n", file.path, file.brackets())),
    );
    text.extend((range.end < files.len()).then(|| paging.next("default", range.end)));
    text
}

fn compact(files: &[File], place: &Place) -> String {
    let mut folders: BTreeMap<&str, Vec<&File>> = BTreeMap::new();
    let (nested, direct): (Vec<&File>, Vec<&File>) =
        files.iter().partition(|file| file.below.contains('/'));
    nested.into_iter().for_each(|file| {
        folders.entry(file.below.split('/').next().unwrap_or_default()).or_default().push(file)
    });
    let mut text = "\nSTRUCTURE (depth 1):\n".to_owned();
    for (name, files) in &mut folders {
        let [lines, functions, classes] = totals(files.iter().copied());
        let (column, unit) = if classes > 0 { (2, 'C') } else { (1, 'F') };
        files.sort_by_key(|file| Reverse(file.sizes[column]));
        let top = files.iter().take(3).filter(|file| file.sizes[column] > 0);
        let top: Vec<String> = top
            .map(|file| format!("{}({}{unit})", path::file_name(&file.below), file.sizes[column]))
            .collect();
        let inner: BTreeSet<&str> = files
            .iter()
            .filter_map(|file| Some(file.below[name.len() + 1..].split_once('/')?.0))
            .collect();
        let inner: Vec<String> = inner.iter().take(5).map(|folder| format!("{folder}/")).collect();
        text += &format!("  {name}/ [{} files, {lines}L, {functions}F, {classes}C]", files.len());
        text.extend((!top.is_empty()).then(|| format!(" top: {}", top.join(", "))));
        text.extend((!inner.is_empty()).then(|| format!("  sub: {}", inner.join(", "))));
        text += "\n";
    }
    text.extend(
        direct
            .iter()
            .take(FILES_PER_PAGE)
            .map(|file| format!("  {} {}\n", file.below, file.brackets())),
    );
    text.extend(
        (direct.len() > FILES_PER_PAGE)
            .then(|| format!("  ... ({} more files)\n", direct.len() - FILES_PER_PAGE)),
    );
    let candidates = folders.iter().filter(|(name, _)| !NOT_SUGGESTED.contains(name));
    text + &*match candidates.max_by_key(|(_, files)| totals(files.iter().copied())[0]) {
        Some((name, _)) => format!(
            "\nSUGGESTION: analyze the largest directory, {}\n",
            place.spell(&format!("{}{name}", path::prefix(&place.relative)))
        ),
        None => "\nSUGGESTION: set `summary` to false for a list of the files.\n".to_owned(),
    }
}
