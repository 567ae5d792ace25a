//! Takes the noise out of what a successful command prints.

use regex::{Regex, RegexSet};
use serde::Deserialize;

use crate::error::warn;
use crate::extract::shell::Command;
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
            Ok(Some(text)) => filters.extend(parse(&text, Some(path))),
            Ok(None) => {}
            Err(why) => warn(&why.to_string()),
        }
    }
    filters
}

fn parse(text: &str, origin: Option<&'static str>) -> Vec<Filter> {
    let skip = |what: &str, why: &dyn std::fmt::Display| {
        warn(&format!("{}: {what} is not used: {why}", origin.unwrap_or_default()))
    };
    let written = match toml::from_str::<File>(text) {
        Ok(File { schema_version: VERSION, filters }) => filters,
        Ok(_) => {
            skip("the file", &format!("its schema_version is not {VERSION}"));
            Vec::new()
        }
        Err(why) => {
            skip("the file", &why);
            Vec::new()
        }
    };
    let mut filters = Vec::new();
    for written in written {
        match Filter::new(written, origin) {
            Ok(filter) => filters.push(filter),
            Err(why) => skip("a filter", &why),
        }
    }
    filters
}

/// The filter for a script of one command, perhaps after a `cd`. Of several commands, none is filtered.
pub fn choose<'f>(filters: &'f [Filter], commands: &[Command]) -> Option<&'f Filter> {
    let command = match commands {
        [only] => only,
        [first, only] if first.words.first() == Some(&"cd") => only,
        _ => return None,
    };
    if command.writes_file {
        return None;
    }
    let line = command.words.join(" ");
    let is_spared = wants_whole_output(&command.words);
    filters
        .iter()
        .rfind(|filter| filter.command.is_match(&line) && !(is_spared && filter.is_built_in()))
}

/// Whoever asks git for a number of commits, or for a file at one, or for a dry run, wants it whole.
fn wants_whole_output(words: &[&str]) -> bool {
    match words {
        ["git", "log", rest @ ..] => rest.iter().any(|word| is_count(word)),
        ["git", "show", rest @ ..] => {
            rest.iter().any(|it| it.contains(':') && !it.starts_with('-'))
        }
        ["git", rest @ ..] => rest.contains(&"--dry-run") || rest.contains(&"-n"),
        _ => false,
    }
}

fn is_count(word: &str) -> bool {
    let flag = word.strip_prefix('-').unwrap_or_default();
    flag.starts_with("-max-count") || flag.starts_with(|c: char| c == 'n' || c.is_ascii_digit())
}

impl Filter {
    fn new(written: Written, origin: Option<&'static str>) -> Result<Self, regex::Error> {
        Ok(Self {
            command: Regex::new(&written.match_command)?,
            name: written.description.unwrap_or(written.match_command),
            origin,
            strip: RegexSet::new(written.strip_lines_matching)?,
            keep: RegexSet::new(written.keep_lines_matching)?,
            max_lines: written.max_lines,
            on_empty: written.on_empty,
        })
    }

    pub fn is_built_in(&self) -> bool {
        self.origin.is_none()
    }

    /// The lines that stay.
    pub fn apply(&self, text: &str) -> String {
        text.lines()
            .filter(|line| !self.strip.is_match(line))
            .filter(|line| self.keep.is_empty() || self.keep.is_match(line))
            .take(self.max_lines.unwrap_or(usize::MAX))
            .flat_map(|line| [line, "\n"])
            .collect()
    }
}
