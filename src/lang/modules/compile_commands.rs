//! The compilation database, `compile_commands.json`: with which arguments each source is compiled.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Reader, Tree};
use crate::source::path;

pub const FILE_NAME: &str = "compile_commands.json";
/// Where it is looked for even if git ignores it.
const USUAL_PATHS: [&str; 2] = [FILE_NAME, "build/compile_commands.json"];
const FOLDER_OPTIONS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: String,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// What one source is compiled with.
#[derive(Default)]
pub struct Command<'a> {
    /// What follows each `-D`, unless a `-U` takes it back.
    pub defines: Vec<String>,
    /// What follows each `-include`, from the root if it is there.
    pub forced_includes: Vec<String>,
    /// What follows `-std=`.
    pub standard: Option<String>,
    pub(super) folders: Vec<&'a str>,
}

/// By source. Of several commands for one, the first counts.
pub type Commands<'a> = BTreeMap<&'a str, Command<'a>>;

pub fn read<'a>(tree: &Tree<'a>, reader: &mut Reader) -> Commands<'a> {
    let listed = tree.named(FILE_NAME).iter().copied().filter(|it| !USUAL_PATHS.contains(it));
    let mut commands = Commands::new();
    for database in USUAL_PATHS.into_iter().chain(listed) {
        let parsed = reader.parse(database, |text| serde_json::from_str::<Vec<Entry>>(text));
        let entries = parsed.unwrap_or_default();
        let home = path::folder(database);
        let root = written_root(tree, &entries);
        for entry in &entries {
            let place = |written: &str| within_root(entry, written, &root, home);
            if let Some(&file) = place(&entry.file).and_then(|file| tree.files.get(&*file)) {
                commands.entry(tree.paths[file]).or_insert_with(|| command(tree, entry, place));
            }
        }
    }
    commands
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// An absolute path without its first slash, if the entry gives one.
fn absolute(entry: &Entry, written: &str) -> Option<String> {
    let [directory, written] = [&*entry.directory, written].map(|it| it.replace('\\', "/"));
    match is_absolute(&written) {
        true => path::join("", &written),
        false => path::join(&directory, &written).filter(|_| is_absolute(&directory)),
    }
}

/// Where the project lay when the database was written: the folder that makes the most of its files
/// the project's. So it still holds in a checkout that has been moved, or built in a container.
fn written_root(tree: &Tree, entries: &[Entry]) -> String {
    let mut votes: FxHashMap<String, usize> = FxHashMap::default();
    for file in entries.iter().filter_map(|entry| absolute(entry, &entry.file)) {
        for folder in path::ancestors(&file) {
            if tree.files.contains_key(&file[path::prefix(folder).len()..]) {
                *votes.entry(path::prefix(folder)).or_default() += 1;
            }
        }
    }
    let best = votes.into_iter().map(|(root, count)| (count, std::cmp::Reverse(root))).max();
    best.map(|(_, root)| root.0).unwrap_or_default()
}

/// A relative `directory` starts at `home`, where the database lies.
fn within_root(entry: &Entry, written: &str, root: &str, home: &str) -> Option<String> {
    match absolute(entry, written) {
        Some(whole) => {
            Some(format!("{whole}/").strip_prefix(root)?.trim_end_matches('/').to_owned())
        }
        None => path::join(&path::join(home, &entry.directory)?, written),
    }
}

fn command<'a>(
    tree: &Tree<'a>,
    entry: &Entry,
    place: impl Fn(&str) -> Option<String>,
) -> Command<'a> {
    let split = || shlex::split(entry.command.as_deref()?);
    let arguments = entry.arguments.clone().or_else(split).unwrap_or_default();
    // CMake gives Clang a precompiled header as `-Xclang -include -Xclang FILE`.
    let mut arguments = arguments.iter().map(String::as_str).filter(|&it| it != "-Xclang");
    let mut command = Command::default();
    while let Some(argument) = arguments.next() {
        // A value follows its option directly, or as the next argument.
        let mut value = |option: &str| match argument.strip_prefix(option)? {
            "" => arguments.next(),
            joined => Some(joined),
        };
        if let Some(define) = value("-D") {
            command.defines.push(define.to_owned());
        } else if let Some(name) = value("-U") {
            command.defines.retain(|define| define.split(['=', '(']).next() != Some(name));
        } else if let Some(standard) = value("-std=") {
            command.standard = Some(standard.to_owned());
        } else if let Some(header) = value("-include").filter(|&rest| rest != "-pch") {
            let found = place(header).filter(|header| tree.files.contains_key(&**header));
            command.forced_includes.push(found.unwrap_or_else(|| header.to_owned()));
        } else if let Some(folder) = FOLDER_OPTIONS.into_iter().find_map(&mut value) {
            command.folders.extend(place(folder).and_then(|folder| tree.folder("", &folder)));
        }
    }
    command
}
