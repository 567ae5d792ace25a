//! One file's classes, imports and functions, at three lengths.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::analysis::outline::{ClassInfo, FunctionInfo, ImportInfo, SemanticAnalysis};

/// How many of anything a short list has.
const SHORT: usize = 10;
const LINE_WIDTH: usize = 100;
const MAX_PARAMETER_BYTES: usize = 80;
/// A function that its file calls more often than this shows the count.
const OFTEN: usize = 3;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Functions,
    Classes,
    Imports,
    References,
    Calls,
    All,
}

impl Field {
    pub const USUAL: [Self; 3] = [Self::Functions, Self::Classes, Self::Imports];

    pub fn is_among(self, fields: &[Self]) -> bool {
        fields.contains(&self) || fields.contains(&Self::All)
    }
}

pub struct Outline<'a> {
    pub path: &'a str,
    pub lines: usize,
    pub content: &'a SemanticAnalysis,
}

impl Outline<'_> {
    /// How many positions the pages of these fields run over.
    pub fn paged_length(&self, fields: &[Field]) -> usize {
        let mut length = 0;
        if Field::Functions.is_among(fields) {
            length = self.free_functions().len();
        }
        if Field::Classes.is_among(fields) {
            length = length.max(self.content.classes.len());
        }
        length
    }

    /// The functions and classes within `page`, and all of the other fields.
    pub fn page(&self, fields: &[Field], page: Range<usize>) -> String {
        let SemanticAnalysis { classes, imports, references, calls, .. } = self.content;
        let functions = self.free_functions();
        let within = |total: usize| page.start.min(total)..page.end.min(total);
        let listed = within(functions.len());
        let mut text = format!(
            "FILE: {} ({}L, {}/{}F, {}C, {}I)\n",
            self.path,
            self.lines,
            ordinals(&listed),
            functions.len(),
            classes.len(),
            imports.len()
        );
        let mut section = |field: Field, title: &str, body: String| {
            if field.is_among(fields) && !body.is_empty() {
                text += &format!("{title}:\n{body}");
            }
        };
        let references = references.iter().map(|it| format!("{}:{}", it.symbol, it.line));
        let calls = calls.iter().map(|it| format!("{} -> {}:{}", it.caller, it.callee, it.line));
        section(Field::Classes, "C", classes[within(classes.len())].iter().map(class).collect());
        section(Field::Imports, "I", import_counts(imports));
        section(Field::Functions, "F", self.signatures(&functions[listed]));
        section(Field::References, "REFERENCES", wrapped(references));
        section(Field::Calls, "CALLS", wrapped(calls));
        text
    }

    pub fn summary(&self) -> String {
        let SemanticAnalysis { functions, classes, imports, .. } = self.content;
        let mut text = format!(
            "FILE: {} ({}L, {}F, {}C, {}I)\nTOP FUNCTIONS BY SIZE:\n",
            self.path,
            self.lines,
            functions.len(),
            classes.len(),
            imports.len()
        );
        let size = |function: &FunctionInfo| function.end_line + 1 - function.line;
        let mut largest: Vec<&FunctionInfo> = functions.iter().collect();
        largest.sort_by_key(|function| Reverse(size(function)));
        for function in largest.into_iter().take(SHORT) {
            let FunctionInfo { name, line, end_line, .. } = function;
            let parameters = parameters(function);
            text += &format!("  {line}:{end_line}: {name} {parameters} [{}L]\n", size(function));
        }
        let names: Vec<&str> = classes.iter().map(|class| &*class.name).collect();
        let names = match names.len() {
            0 => "(none)".to_owned(),
            1..=SHORT => names.join(", "),
            total => format!("{total} classes: {}, ...", names[..SHORT / 2].join(", ")),
        };
        format!(
            "{text}CLASSES:\n  {names}\nIMPORTS: {}\n\
             SUGGESTION: for all of it, set `summary` to false; `fields` picks the parts.\n",
            imports.len()
        )
    }

    /// Only the name and line of each function and method, and the imports.
    pub fn index(&self) -> String {
        let SemanticAnalysis { functions, imports, .. } = self.content;
        let mut text = format!(
            "FILE: {} ({}L, {}F, {}I)\n",
            self.path,
            self.lines,
            functions.len(),
            imports.len()
        );
        if !functions.is_empty() {
            let entries: Vec<_> =
                functions.iter().map(|it| format!("{}:{}", it.name, it.line)).collect();
            text += &format!("F:\n  {}\n", entries.join(", "));
        }
        if !imports.is_empty() {
            let entries: Vec<_> = imports.iter().map(import).collect();
            text += &format!("I:\n  {}\n", entries.join("; "));
        }
        text
    }

    fn free_functions(&self) -> Vec<&FunctionInfo> {
        self.content.functions.iter().filter(|function| !function.is_method).collect()
    }

    fn signatures(&self, functions: &[&FunctionInfo]) -> String {
        let mut times_called = BTreeMap::<&str, usize>::new();
        for call in &self.content.calls {
            *times_called.entry(&call.callee).or_default() += 1;
        }
        wrapped(functions.iter().map(|function| {
            let FunctionInfo { name, line, end_line, .. } = function;
            let entry = format!("{name}{} :{line}-{end_line}", signature(function));
            match times_called.get(name.as_str()) {
                Some(&times) if times > OFTEN => format!("{entry} •{times}"),
                _ => entry,
            }
        }))
    }
}

/// `1-50`, for the positions of a page.
pub fn ordinals(page: &Range<usize>) -> String {
    format!("{}-{}", page.end.min(page.start + 1), page.end)
}

fn parameters(function: &FunctionInfo) -> String {
    let all = function.parameters.join(", ");
    if all.len() <= MAX_PARAMETER_BYTES {
        return format!("({all})");
    }
    format!("({}...)", &all[..all.floor_char_boundary(MAX_PARAMETER_BYTES - "...".len())])
}

fn signature(function: &FunctionInfo) -> String {
    match &function.return_type {
        Some(result) => format!("{} -> {result}", parameters(function)),
        None => parameters(function),
    }
}

fn class(class: &ClassInfo) -> String {
    let mut text = format!("  {}:{}-{}", class.name, class.line, class.end_line);
    if !class.inherits.is_empty() {
        text += &format!(" ({})", class.inherits.join(", "));
    }
    text += "\n";
    for method in class.methods.iter().take(SHORT) {
        text += &format!("    {}:{} {}\n", method.name, method.line, signature(method));
    }
    if class.methods.len() > SHORT {
        text += &format!("    ... ({} more)\n", class.methods.len() - SHORT);
    }
    text
}

fn import(ImportInfo { module, items, .. }: &ImportInfo) -> String {
    if items.is_empty() { module.clone() } else { format!("{module}:{}", items.join(", ")) }
}

fn import_counts(imports: &[ImportInfo]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    for import in imports {
        *counts.entry(&import.module).or_default() += import.items.len().max(1);
    }
    let entries: Vec<_> =
        counts.iter().map(|(module, count)| format!("{module}({count})")).collect();
    match entries.len() {
        0 => String::new(),
        1..=SHORT => format!("  {}\n", entries.join("; ")),
        _ => format!("  {}\n", entries.join("\n  ")),
    }
}

fn wrapped(entries: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for entry in entries {
        match lines.last_mut() {
            Some(line) if line.len() + ", ".len() + entry.len() <= LINE_WIDTH => {
                *line += &format!(", {entry}");
            }
            _ => lines.push(format!("  {entry}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
