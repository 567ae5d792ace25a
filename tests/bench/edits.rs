//! The edits that the benchmark makes to the file of a function.

use std::fs;
use std::path::Path;

use serde::Deserialize;

/// A function that something calls.
#[derive(Deserialize)]
pub struct Function {
    pub label: String,
    file: String,
    start_line: usize,
    end_line: usize,
}

#[derive(Clone, Copy)]
pub enum Edit {
    /// A line more in the function's body, which moves all that follows it.
    Body,
    /// A function more, just before this one.
    Interface,
    /// The same with one that calls what it is passed, which outdates the solution of value flow.
    Flow,
}

impl Edit {
    pub const ALL: [Self; 3] = [Self::Body, Self::Interface, Self::Flow];

    pub fn title(self) -> &'static str {
        match self {
            Self::Body => "  after an edit to a body",
            Self::Interface => "  and to an interface",
            Self::Flow => "  and to how values move",
        }
    }

    /// Runs `measure` while the edit stands. `name` must be new, so that no cache knows the text.
    pub fn around<T>(
        self,
        root: &Path,
        function: &Function,
        name: &str,
        measure: impl FnOnce() -> T,
    ) -> T {
        let path = root.join(&function.file);
        let original = fs::read_to_string(&path).unwrap();
        let mut lines: Vec<String> = original.lines().map(str::to_owned).collect();
        let extension = path.extension().unwrap().to_str().unwrap();
        let (line, text) = match self {
            Self::Body => (function.end_line - 1, statement(extension, name)),
            Self::Interface => (function.start_line - 1, definition(extension, name)),
            Self::Flow => (function.start_line - 1, helper(extension, name)),
        };
        let indent = &lines[line][..lines[line].len() - lines[line].trim_start().len()];
        lines.insert(line, format!("{indent}{text}"));
        fs::write(&path, lines.join("\n") + "\n").unwrap();
        let result = measure();
        fs::write(&path, original).unwrap();
        result
    }
}

/// The last line of a Python function may go on from the line before, so there it is a comment.
fn statement(extension: &str, name: &str) -> String {
    match extension {
        "py" | "rb" | "sh" => format!("# {name}"),
        _ => format!("{name}();"),
    }
}

/// In other languages than these, the edit is like that of a body.
fn definition(extension: &str, name: &str) -> String {
    match extension {
        "py" => format!("def {name}(self): pass"),
        "java" | "cs" | "c" | "cc" | "cpp" | "h" => format!("static void {name}() {{}}"),
        "go" | "swift" => format!("func {name}() {{}}"),
        "kt" => format!("fun {name}() {{}}"),
        "rs" => format!("fn {name}() {{}}"),
        _ => statement(extension, name),
    }
}

/// In other languages than these, the edit is like that of an interface.
fn helper(extension: &str, name: &str) -> String {
    match extension {
        "py" => format!("def {name}(self, step): step()"),
        "java" => format!("static void {name}(Runnable step) {{ step.run(); }}"),
        "cs" => format!("static void {name}(System.Action step) {{ step(); }}"),
        "swift" => format!("func {name}(step: () -> Void) {{ step() }}"),
        _ => definition(extension, name),
    }
}
