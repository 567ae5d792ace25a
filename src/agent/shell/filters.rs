//! Takes the noise out of what a successful command prints.

use regex::{Regex, RegexSet};
use serde::Deserialize;

use super::syntax;
use crate::error::warn;
use crate::source::Root;

/// The later outranks the earlier.
const PROJECT_FILES: [&str; 2] = [".aptu/filters.toml", ".codalog/filters.toml"];
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct File {
    schema_version: u32,
    #[serde(default)]
    filters: Vec<Written>,
}

/// `strip_ansi` is accepted like any unknown key, since escapes are always removed.
#[derive(Deserialize)]
struct Written {
    match_command: String,
    description: Option<String>,
    #[serde(default)]
    strip_lines_matching: Vec<String>,
    #[serde(default)]
    keep_lines_matching: Vec<String>,
    max_lines: Option<usize>,
    on_empty: Option<String>,
}

pub struct Filter {
    command: Regex,
    pub name: String,
    /// The project's file that has it, unless it is built in.
    pub origin: Option<&'static str>,
    strip: RegexSet,
    keep: RegexSet,
    max_lines: Option<usize>,
    pub on_empty: Option<String>,
}

/// The filters that outrank others come last.
pub fn load(root: &Root) -> Vec<Filter> {
    let mut filters = parse(include_str!("filters.toml"), None);
    for path in PROJECT_FILES {
        match root.read(path) {
            Ok(text) => filters.extend(text.into_iter().flat_map(|text| parse(&text, Some(path)))),
            Err(why) => warn(&why.to_string()),
        }
    }
    filters
}

fn parse(text: &str, origin: Option<&'static str>) -> Vec<Filter> {
    let skip = |what: &str, why: &dyn std::fmt::Display| {
        warn(&format!("{}: {what} is not used: {why}", origin.unwrap_or_default()))
    };
    let file = toml::from_str::<File>(text).inspect_err(|why| skip("the file", why)).ok();
    let (known, other): (Vec<_>, Vec<_>) =
        file.into_iter().partition(|file| file.schema_version == VERSION);
    other.iter().for_each(|_| skip("the file", &format!("its schema_version is not {VERSION}")));
    let compile = |written: Written| {
        Ok::<_, regex::Error>(Filter {
            command: Regex::new(&written.match_command)?,
            name: written.description.unwrap_or(written.match_command),
            origin,
            strip: RegexSet::new(written.strip_lines_matching)?,
            keep: RegexSet::new(written.keep_lines_matching)?,
            max_lines: written.max_lines,
            on_empty: written.on_empty,
        })
    };
    let written = known.into_iter().flat_map(|file| file.filters);
    written
        .filter_map(|written| compile(written).inspect_err(|why| skip("a filter", why)).ok())
        .collect()
}

/// The filter for a script of one command, perhaps after a `cd`. Of several commands, none is filtered.
pub fn choose<'f>(filters: &'f [Filter], script: &str) -> Option<&'f Filter> {
    let commands = syntax::commands(script);
    let [only] = &commands[usize::from(commands.first()?.words.first() == Some(&"cd"))..] else {
        return None;
    };
    let is_count = |word: &&str| {
        word.starts_with("--max-count")
            || word
                .strip_prefix('-')
                .is_some_and(|n| n.starts_with(|c: char| c == 'n' || c.is_ascii_digit()))
    };
    // Whoever asks for a number of commits, or for a file at one, or for a dry run, wants it whole.
    let wants_all = match only.words[..] {
        ["git", "log", ..] => only.words.iter().any(is_count),
        ["git", "show", ..] => {
            only.words.iter().any(|word| word.contains(':') && !word.starts_with('-'))
        }
        ["git", ..] => only.words.contains(&"--dry-run") || only.words.contains(&"-n"),
        _ => false,
    };
    if only.writes_file {
        return None;
    }
    let command = only.words.join(" ");
    filters.iter().rfind(|filter| {
        filter.command.is_match(&command) && !(wants_all && filter.origin.is_none())
    })
}

impl Filter {
    /// The lines that stay, and how many do not.
    pub fn apply(&self, text: &str) -> (String, usize) {
        let stays = |line: &&str| {
            !self.strip.is_match(line) && (self.keep.is_empty() || self.keep.is_match(line))
        };
        let kept: Vec<&str> =
            text.lines().filter(stays).take(self.max_lines.unwrap_or(usize::MAX)).collect();
        (kept.iter().flat_map(|line| [line, "\n"]).collect(), text.lines().count() - kept.len())
    }
}
