//! The code cells of a Jupyter notebook as one text, and the lines of the file that it comes from.

use jsonc_parser::ast::{Object, StringLit, Value};

use super::facts::Facts;
use super::gaps::GapLines;
use super::text::Lines;
use super::{Failure, extract};
use crate::lang::{Family, Language};
use crate::source::GapReason;

/// The magics of IPython that run the Python after them.
const WRAPPING_MAGICS: [&str; 6] = ["time", "timeit", "prun", "capture", "debug", "memit"];
/// Those that name no code of the project's. Any other is a gap.
const SETTING_MAGICS: &str =
    "aimport autoreload cd conda config env load_ext matplotlib pip precision pwd reload_ext";

pub struct Notebook {
    /// That of its kernel, if it is one that is read.
    pub language: Option<&'static Language>,
    code: String,
    /// For each line of the code, its line in the file.
    lines: Vec<u32>,
    /// The lines of the code that stand for what a shell or another language runs.
    unread: Vec<u32>,
    file_lines: u32,
}

/// What a line that is not Python does.
enum Magic<'a> {
    Runs(&'a str),
    /// It starts a shell, a script or another language.
    Unread,
    Setting,
}

impl Notebook {
    /// There is none if the text is not a notebook of format 4.
    pub fn parse(text: &str) -> Option<Self> {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        let root = parsed.ok()?.value?;
        let root = root.as_object()?;
        let file = Lines::new(text);
        let mut notebook = Self {
            language: kernel_language(root),
            code: String::new(),
            lines: Vec::new(),
            unread: Vec::new(),
            file_lines: file.count(),
        };
        for cell in root.get_array("cells")?.elements.iter().filter_map(Value::as_object) {
            if cell.get_string("cell_type").is_some_and(|kind| kind.value == "code") {
                notebook.add_cell(&source_lines(cell, &file));
            }
        }
        Some(notebook)
    }

    fn add_cell(&mut self, lines: &[(String, u32)]) {
        let has_magics = self.language.is_some_and(|language| language.family == Family::Python);
        let is_foreign = has_magics
            && lines.first().is_some_and(|(first, _)| {
                first.starts_with("%%") && matches!(magic(first), Some(Magic::Unread))
            });
        for (text, line) in lines {
            let statement = text.trim_start();
            let indent = &text[..text.len() - statement.len()];
            self.lines.push(*line);
            let code = match magic(statement).filter(|_| has_magics) {
                _ if is_foreign => None,
                None => Some(statement),
                Some(Magic::Runs(code)) => Some(code),
                Some(Magic::Setting) => Some("pass"),
                Some(Magic::Unread) => None,
            };
            if code.is_none() {
                self.unread.push(self.lines.len() as u32);
            }
            self.code.extend([if is_foreign { "" } else { indent }, code.unwrap_or("pass"), "\n"]);
        }
    }

    pub fn facts(&self, language: &'static Language) -> Result<Facts, Failure> {
        let mut facts = extract(language, &self.code)?;
        let unread = |&line| GapLines {
            start_line: line,
            end_line: line,
            reason: GapReason::UnreadLanguage,
        };
        facts.gaps.extend(self.unread.iter().map(unread));
        facts.renumber(|line| {
            let known = self.lines.get(line as usize - 1).or(self.lines.last());
            known.copied().unwrap_or(1)
        });
        GapLines::merge(&mut facts.gaps);
        facts.lines = self.file_lines;
        let whole = &mut facts.symbols[0];
        whole.line = 1;
        whole.start_line = 1;
        whole.end_line = self.file_lines.max(1);
        Ok(facts)
    }
}

/// A notebook that names no language is taken for Python.
fn kernel_language(root: &Object) -> Option<&'static Language> {
    let field = |table: &str, key: &str| {
        Some(&*root.get_object("metadata")?.get_object(table)?.get_string(key)?.value)
    };
    let name = field("kernelspec", "language").or(field("language_info", "name"));
    Language::named(name.unwrap_or("python").trim_end_matches(char::is_numeric))
}

/// A cell's source is one string, or a list of strings that are joined as they are.
fn source_lines(cell: &Object, file: &Lines) -> Vec<(String, u32)> {
    let strings: Vec<&StringLit> = match cell.get("source").map(|source| &source.value) {
        Some(Value::Array(list)) => list.elements.iter().filter_map(Value::as_string_lit).collect(),
        Some(Value::StringLit(only)) => vec![only],
        _ => Vec::new(),
    };
    let mut lines: Vec<(String, u32)> = Vec::new();
    let mut is_open = false;
    for string in strings {
        for piece in string.value.split_inclusive('\n') {
            let text = piece.trim_end_matches(['\r', '\n']);
            match lines.last_mut().filter(|_| is_open) {
                Some((open, _)) => open.push_str(text),
                None => lines.push((text.to_owned(), file.line_of(string.range.start as u32))),
            }
            is_open = !piece.ends_with('\n');
        }
    }
    lines
}

fn magic(statement: &str) -> Option<Magic<'_>> {
    // As in `files = !ls`, the result of a magic may be assigned.
    let statement = match statement.split_once(" = ") {
        Some((name, value)) if !name.contains(['"', '\'', '(', '%', '!']) => value,
        _ => statement,
    };
    let is_help =
        statement.starts_with('?') || (statement.ends_with('?') && !statement.contains([' ', '#']));
    if is_help {
        return Some(Magic::Setting);
    }
    if statement.starts_with('!') && !statement.starts_with("!=") {
        return Some(Magic::Unread);
    }
    let command = statement.strip_prefix('%')?.trim_start_matches('%');
    let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
    let is_cell = statement.starts_with("%%");
    match name {
        // An operator may start a line within brackets.
        _ if !name.starts_with(char::is_alphabetic) => None,
        _ if WRAPPING_MAGICS.contains(&name) && is_cell => Some(Magic::Setting),
        _ if WRAPPING_MAGICS.contains(&name) && !rest.starts_with('-') => Some(Magic::Runs(rest)),
        _ if !is_cell && SETTING_MAGICS.split(' ').any(|it| it == name) => Some(Magic::Setting),
        _ => Some(Magic::Unread),
    }
}
