//! What a change to a file that is not code can affect: the code that may read it.
//!
//! Where no reader is known, `governing` decides.

use super::Reach;
use super::code::{File, Imported, SymbolId};
use super::graph::Node;
use super::paths::{ends_with, known_tail};
use crate::error::Result;
use crate::lang::{Family, Language, fits, is_listed};
use crate::source::path::{self, without_extension};
use crate::store::{Blocks, Cell};

/// Files that are for people, or for tools that run no test.
const PROSE: &str = "*.md *.markdown *.rst *.adoc README* LICENSE* LICENCE* COPYING* NOTICE* AUTHORS* \
    CHANGELOG* CHANGES* HISTORY* CONTRIBUTORS* CODEOWNERS CITATION.cff .gitignore .editorconfig .mailmap";
const PROSE_FOLDERS: &str = "docs doc .codalog .vscode .idea ISSUE_TEMPLATE";
/// What lies in these is input, even if it looks like prose or code.
pub const FIXTURE_FOLDERS: &str =
    "fixtures fixture __fixtures__ testdata test_data test-data resources templates";
const TEST_DATA_FOLDERS: &str = "*fixture* test*";

pub fn is_in(folders: &str, file: &str) -> bool {
    path::folder(file).split('/').any(|folder| is_listed(folders, folder))
}

/// How a changed file leads to tests.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Trace {
    /// It is for people, and no code names it.
    Prose,
    /// The code that may read it.
    Read(Vec<SymbolId>),
    /// A runner reads it as a test, by its position in the suite.
    Test(usize),
    /// Its top-level code only imports more of what is loaded anyway, and this test file loads it.
    Loaded(usize),
    /// All code in a folder, or all of one family, depends on it.
    Governs { folder: String, family: Option<Family> },
    /// It has not changed, but is code that is not read and may run what has.
    Unread { folder: String, family: Family },
}

/// A string in the code that could be a path.
struct Mention {
    source: SymbolId,
    /// With `/` between its parts, and none at the end.
    text: String,
}

/// The strings that name a file, or a template that includes it.
struct Mentions<'t> {
    found: Vec<&'t Mention>,
    /// Unset if nothing names one of those files. A library then finds it by convention.
    is_complete: bool,
}

/// Finds the readers of files, after one pass over the strings of the code.
pub struct Tracer<'r> {
    reach: &'r Reach,
    /// By the last part of the path.
    mentions: rustc_hash::FxHashMap<String, Vec<Mention>>,
    /// Those whose last part is a glob or is computed, each with that part as a pattern.
    globs: Vec<(String, Mention)>,
}

impl<'r> Tracer<'r> {
    pub fn new(reach: &'r Reach, blocks: &Blocks) -> Result<Self> {
        let code = &reach.code;
        let mut tracer = Self { reach, mentions: Default::default(), globs: Vec::new() };
        let is_string = |kind: Cell| kind.text() == "string";
        blocks.scan_where("literal", "kind", is_string, ["source", "text"], |[source, text]| {
            if let Some(source) = code.at(source) {
                tracer.add_string(source, text.text());
            }
        })?;
        for import in code.file_ids().flat_map(|file| &code[file].imports) {
            match &import.target {
                Imported::Data(file) => tracer.add(import.source, file),
                Imported::Unknown => {
                    tracer.add(import.source, import.module.split('?').next().unwrap_or(""))
                }
                Imported::Code(_) => {}
            }
        }
        Ok(tracer)
    }

    fn add_string(&mut self, source: SymbolId, text: &str) {
        self.add(source, text);
        if !text.contains(' ') {
            return;
        }
        // A command line, an embed directive or an inline template may hold a path.
        let is_embed = text.starts_with("//go:embed");
        for part in text.split([' ', '\n', '"', '\'']) {
            if is_embed || part.contains(['.', '/']) {
                self.add(source, part.trim_start_matches("all:"));
            }
        }
    }

    fn add(&mut self, source: SymbolId, text: &str) {
        const MAX_PATH_BYTES: usize = 300;
        if text.len() > MAX_PATH_BYTES {
            return;
        }
        let text = text.replace("\\\\", "/").trim_end_matches('/').to_owned();
        let last = path::file_name(&text).to_owned();
        match last.rfind(['*', '}', '%']) {
            Some(hole) => {
                // The folder of a glob is named whether or not its ending fits.
                self.add(source, path::folder(&text));
                let ending = last[hole + 1..].trim_start_matches(|c: char| c.is_alphabetic());
                if ending.contains('.') {
                    self.globs.push((format!("*{ending}"), Mention { source, text }));
                }
            }
            // An extension that is joined to a name.
            None if text.starts_with('.') && !text.contains('/') && !text.ends_with('.') => {
                self.globs.push((format!("*{text}"), Mention { source, text: text.clone() }));
                self.mentions.entry(last).or_default().push(Mention { source, text });
            }
            None => self.mentions.entry(last).or_default().push(Mention { source, text }),
        }
    }

    pub fn trace(&self, file: &str) -> Trace {
        let reach = self.reach;
        if let Some(governed) = reach.governed_by_settings(file) {
            return governed;
        }
        if let Some(test) = reach.test_of_input(file) {
            return Trace::Test(test);
        }
        let Mentions { found: named, is_complete } = self.mentions_through_templates(file);
        let globbing =
            self.globs.iter().filter(|(pattern, _)| fits(pattern, path::file_name(file)));
        let globbing: Vec<&Mention> = globbing.map(|(_, mention)| mention).collect();
        let of_folders = self.mentions_of_folders(file);
        if self.is_prose(file) {
            // A test that runs the examples in the docs finds them by a glob or by their folder.
            let wide =
                globbing.into_iter().filter(|glob| glob.text.contains('*')).chain(of_folders);
            let tests = wide.filter(|mention| reach.code[mention.source].is_test);
            let readers = sources(named.into_iter().chain(tests));
            return if readers.is_empty() { Trace::Prose } else { Trace::Read(readers) };
        }
        if !self.has_known_reader(file, if is_complete { &named } else { &[] }, &globbing) {
            return reach.governed_by_unknown(file);
        }
        let of_stem = self.mentions_of(without_extension(file));
        Trace::Read(sources(named.into_iter().chain(globbing).chain(of_folders).chain(of_stem)))
    }

    fn is_prose(&self, file: &str) -> bool {
        let is_input = path::is_test(file) || is_in(FIXTURE_FOLDERS, file);
        let name = path::file_name(file);
        let is_for_prose = |folder: &str| {
            is_listed(PROSE_FOLDERS, path::file_name(folder))
                && (!folder.contains('/') || self.is_data_folder(folder, |code| code.is_imported))
        };
        name.starts_with("README")
            || (!is_input && (is_listed(PROSE, name) || path::ancestors(file).any(is_for_prose)))
    }

    /// The tests that name a folder around a source file, and may take it for data.
    pub fn trace_as_data(&self, file: &str) -> Option<Trace> {
        let is_test = |mention: &&Mention| self.reach.code[mention.source].is_test;
        let readers = sources(self.mentions_of_folders(file).filter(is_test));
        (!readers.is_empty()).then_some(Trace::Read(readers))
    }

    /// Whether some string accounts for a file. Otherwise a library may find it by convention.
    fn has_known_reader(&self, file: &str, named: &[&Mention], globbing: &[&Mention]) -> bool {
        let code = &self.reach.code;
        // That a test looks at one of the product's files does not tell how the product finds it.
        let is_test_data = path::is_test(file) || is_in(TEST_DATA_FOLDERS, file);
        // Nor does a script such as `mvnw`, which may be what starts the tests.
        let is_in_script =
            |mention: &Mention| Language::of(&code.file_of(mention.source).path).is_none();
        let counts = |mention: &Mention| {
            (is_test_data || !code[mention.source].is_test) && !is_in_script(mention)
        };
        let is_near = |mention: &Mention, folder: &str| {
            let mentioning_file = &code.file_of(mention.source).path;
            counts(mention)
                && path::file_name(mentioning_file) != "setup.py"
                && (path::is_within(mentioning_file, folder)
                    || known_tail(&mention.text).contains('/'))
        };
        let folders = path::ancestors(file).take_while(|dir| self.is_data_folder(dir, |_| true));
        if named.iter().any(|mention| counts(mention)) {
            return true;
        }
        if let Some(top) = folders.last() {
            return self.mentions_of(top).any(|mention| is_near(mention, path::folder(top)));
        }
        globbing.iter().any(|glob| glob.text.contains('*') && is_near(glob, path::folder(file)))
    }

    /// The strings that name a folder around a file, up to one that holds a part of the program.
    fn mentions_of_folders<'s>(&'s self, file: &'s str) -> impl Iterator<Item = &'s Mention> {
        let is_part = |file: &File| file.is_imported || !file.runtime().imports_run;
        let folders =
            path::ancestors(file).take_while(move |dir| self.is_data_folder(dir, is_part));
        folders.flat_map(|folder| self.mentions_of(folder))
    }

    /// The strings that spell the end of a path.
    fn mentions_of<'s>(&'s self, whole: &str) -> impl Iterator<Item = &'s Mention> {
        let namesakes = self.mentions.get(path::file_name(whole)).into_iter().flatten();
        namesakes.filter(move |mention| ends_with(whole, known_tail(&mention.text)))
    }

    /// Whatever names a template also reads the files that this extends or includes.
    fn mentions_through_templates(&self, file: &str) -> Mentions<'_> {
        let mut is_complete = true;
        let mut files = vec![file];
        let mut found = Vec::new();
        let mut done = 0;
        while let Some(&included) = files.get(done) {
            let before = found.len();
            found.extend(self.mentions_of(included));
            if is_in("templates views", included) {
                found.extend(self.mentions_of(without_extension(included)));
            }
            let including = self.templates_including(included);
            is_complete &= !including.is_empty() || found.len() > before;
            for outer in including {
                if !files.contains(&outer) {
                    files.push(outer);
                }
            }
            done += 1;
        }
        Mentions { found, is_complete }
    }

    fn templates_including(&self, file: &str) -> Vec<&str> {
        // Some engines leave the ending out, as in `fragments/layout`.
        let bare = without_extension(file);
        let including = self.reach.outside.templates.iter().filter(|outer| {
            outer.text.contains(path::file_name(file))
                || (bare.contains('/') && outer.text.contains(last_two_parts(bare)))
        });
        including.map(|outer| &*outer.path).collect()
    }

    fn is_data_folder(&self, folder: &str, is_code: fn(&File) -> bool) -> bool {
        let code = &self.reach.code;
        !folder.is_empty()
            && (is_in(FIXTURE_FOLDERS, &format!("{folder}/"))
                || !code.files_under(folder).any(|file| is_code(&code[file])))
    }
}

fn last_two_parts(file: &str) -> &str {
    file.rmatch_indices('/').nth(1).map_or(file, |(slash, _)| &file[slash + 1..])
}

fn sources<'m>(mentions: impl Iterator<Item = &'m Mention>) -> Vec<SymbolId> {
    let mut sources: Vec<SymbolId> = mentions.map(|mention| mention.source).collect();
    sources.sort_unstable();
    sources.dedup();
    sources
}

impl Reach {
    /// The test file that is this file, as a doctest is, or whose snapshots it holds.
    fn test_of_input(&self, file: &str) -> Option<usize> {
        let tests = &self.suite.files;
        match file.split_once("__snapshots__/") {
            Some((folder, rest)) => tests.iter().position(|test| {
                let after = rest.strip_prefix(path::stem(&test.path));
                after.is_some_and(|after| after.starts_with(['.', '/']))
                    && path::prefix(path::folder(&test.path)) == folder
            }),
            None => tests.binary_search_by(|test| test.path.as_str().cmp(file)).ok(),
        }
    }

    /// Whether a source file may be the input of a test, and not a part of one.
    pub(super) fn is_sample(&self, file: &str) -> bool {
        let Some(id) = self.code.file(file) else { return false };
        let source = &self.code[id];
        let is_test_script = source.is_test
            && matches!(
                source.family(),
                Family::Python | Family::JavaScript | Family::Bash | Family::Ruby
            )
            && !matches!(path::stem(file), "conftest" | "__init__");
        (is_test_script || is_in(FIXTURE_FOLDERS, file))
            && !source.is_imported
            && !self.suite.loads(id)
    }

    pub(super) fn targets_of(&self, trace: &Trace) -> Vec<Node> {
        let code = &self.code;
        match trace {
            Trace::Prose => Vec::new(),
            Trace::Read(readers) => readers.iter().map(|&reader| Node::named(reader)).collect(),
            Trace::Test(file) | Trace::Loaded(file) => vec![self.setup_node(*file)],
            Trace::Unread { folder, family } => {
                self.targets_of(&Trace::Governs { folder: folder.clone(), family: Some(*family) })
            }
            Trace::Governs { folder, family } => {
                let is_governed = |other: Family| family.is_none_or(|family| family == other);
                let files =
                    code.files_under(folder).filter(|&file| is_governed(code[file].family()));
                let tests = self.suite.files.iter().enumerate().filter(|(_, test)| {
                    path::is_within(&test.path, folder) && is_governed(test.family)
                });
                let tests = tests.map(|(position, _)| self.setup_node(position));
                files.map(|file| Node::named(code[file].module)).chain(tests).collect()
            }
        }
    }
}
