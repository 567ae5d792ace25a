//! Which files Jest, Vitest and Mocha take for tests, by their settings.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use super::options::Options;
use super::scripts::Script;
use crate::reach::suite::Runner;
use crate::source::path;

const JEST_DEFAULTS: [&str; 2] = ["**/__tests__/**/*", "**/{*.,}{spec,test}.*"];
const VITEST_DEFAULT: &str = "**/*.{test,spec}.*";

/// A group of an extended glob, such as `+(spec|test)`.
static GROUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([?*+@]?)\(([^()]*)\)").expect("it is a valid regex"));

enum Pattern {
    Glob(GlobMatcher),
    /// It is tried on the path with a `/` before it.
    Regex(Regex),
}

fn glob(written: &str) -> Option<Pattern> {
    let plain =
        written.trim_start_matches("<rootDir>").trim_start_matches("./").trim_start_matches('/');
    let braced = GROUP.replace_all(plain, |group: &regex::Captures| {
        let nothing = if matches!(&group[1], "?" | "*") { "," } else { "" };
        format!("{{{}{nothing}}}", group[2].replace('|', ","))
    });
    let built = GlobBuilder::new(&braced).literal_separator(true).empty_alternates(true).build();
    Some(Pattern::Glob(built.ok()?.compile_matcher()))
}

fn regex(written: &str) -> Option<Pattern> {
    Regex::new(&written.replace("<rootDir>", "^")).ok().map(Pattern::Regex)
}

impl Pattern {
    fn fits(&self, file: &str) -> bool {
        match self {
            Self::Glob(glob) => glob.is_match(file),
            Self::Regex(regex) => regex.is_match(&format!("/{file}")),
        }
    }
}

#[derive(Default)]
pub struct Matcher {
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
    /// The folders to which the search is confined, if it is.
    roots: Vec<String>,
    /// Some settings could not be read, so whatever declares tests is taken for a test file.
    pub is_unsure: bool,
}

impl Matcher {
    pub fn new(runner: Runner, options: &Options, script: &Script) -> Self {
        let mut matcher = Self::default();
        match runner {
            Runner::Mocha => matcher.for_mocha(options, script),
            Runner::Vitest => matcher.for_vitest(options),
            _ => matcher.for_jest(options),
        }
        matcher
    }

    fn include<'p>(
        &mut self,
        written: impl IntoIterator<Item = &'p str>,
        parse: fn(&str) -> Option<Pattern>,
    ) {
        for text in written {
            match text.strip_prefix('!') {
                Some(negated) => self.excluded.extend(parse(negated)),
                None => match parse(text) {
                    Some(pattern) => self.included.push(pattern),
                    None => self.is_unsure = true,
                },
            }
        }
    }

    fn for_jest(&mut self, options: &Options) {
        self.include(options.strings("testMatch"), glob);
        self.include(options.strings("testRegex"), regex);
        // Each project has its own root and patterns.
        let has_projects =
            options.below(&["projects"]).next().is_some() || options.is_computed("projects");
        let keys = ["testMatch", "testRegex", "roots", "rootDir"];
        self.is_unsure |= has_projects || keys.iter().any(|key| options.is_computed(key));
        // The patterns start from there.
        self.is_unsure |= !options.strings("rootDir").is_empty();
        if self.included.is_empty() {
            self.include(JEST_DEFAULTS, glob);
        }
        if !has_projects {
            let ignored = ["testPathIgnorePatterns", "modulePathIgnorePatterns"]
                .map(|key| options.certain_strings(key));
            self.excluded.extend(ignored.concat().into_iter().filter_map(regex));
        }
        if !self.is_unsure {
            let roots = options.strings("roots").into_iter();
            self.roots.extend(
                roots.filter_map(|root| path::join("", root.trim_start_matches("<rootDir>"))),
            );
        }
    }

    fn for_vitest(&mut self, options: &Options) {
        self.include(options.strings("test.include"), glob);
        let has_projects =
            options.below(&["projects", "workspace", "root", "dir"]).next().is_some();
        self.is_unsure |= has_projects || options.is_computed("test.include");
        if self.included.is_empty() {
            self.include([VITEST_DEFAULT], glob);
        }
        if !has_projects {
            self.excluded
                .extend(options.certain_strings("test.exclude").into_iter().filter_map(glob));
        }
    }

    /// A spec is a file, a folder or a glob.
    fn for_mocha(&mut self, options: &Options, script: &Script) {
        let mut specs = options.strings("spec");
        specs.extend(script.operands.iter().map(String::as_str));
        if specs.is_empty() {
            specs.push("test");
        }
        let is_recursive = script.has("--recursive") || options.is_computed("recursive");
        for spec in specs.into_iter().map(|spec| spec.trim_end_matches('/')) {
            let inside = format!("{spec}/{}*", if is_recursive { "**/" } else { "" });
            self.include([spec, &format!("{spec}.*")], glob);
            if !spec.contains('*') {
                self.include([&*inside], glob);
            }
        }
        self.is_unsure |= options.is_computed("spec");
        let ignored = [
            options.certain_strings("ignore"),
            options.certain_strings("exclude"),
            script.values(&["--ignore", "--exclude"]),
        ];
        self.excluded.extend(ignored.concat().into_iter().filter_map(glob));
    }

    /// Both take a path from the runner's folder.
    pub fn includes(&self, file: &str) -> bool {
        self.included.iter().any(|pattern| pattern.fits(file))
    }

    pub fn excludes(&self, file: &str) -> bool {
        let is_outside =
            !self.roots.is_empty() && !self.roots.iter().any(|root| path::is_within(file, root));
        is_outside || self.excluded.iter().any(|pattern| pattern.fits(file))
    }
}
