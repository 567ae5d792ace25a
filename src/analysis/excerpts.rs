//! Lines of the project's files, each file read once. A file of credentials has none.

use rustc_hash::FxHashMap;

use crate::source::{self, Redaction, Root, Screen};

const MAX_LINE_CHARS: usize = 200;

pub struct Excerpts<'a> {
    root: &'a Root,
    screen: Screen,
    files: FxHashMap<String, Vec<String>>,
}

impl<'a> Excerpts<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, screen: Screen::default(), files: FxHashMap::default() }
    }

    pub fn with_screen(self, screen: &Screen) -> Self {
        Self { screen: screen.clone(), ..self }
    }

    /// From the line `first` to the line `last`, as far as the file has them.
    pub fn lines(&mut self, file: &str, first: u32, last: u32) -> &[String] {
        let lines = self.files.entry(file.to_owned()).or_insert_with(|| {
            let text = self.root.text_of(file).unwrap_or_default();
            if self.screen.redaction(self.root, file, text.as_bytes()) == Some(Redaction::File) {
                return Vec::new();
            }
            text.lines()
                .map(|line| source::clipped(line.trim_end(), MAX_LINE_CHARS).to_owned())
                .collect()
        });
        lines
            .get(first.saturating_sub(1) as usize..lines.len().min(last as usize))
            .unwrap_or_default()
    }

    /// The same lines as one, without their indentation.
    pub fn joined(&mut self, file: &str, first: u32, last: u32) -> String {
        Vec::from_iter(self.lines(file, first, last).iter().map(|line| line.trim()))
            .join(" ")
            .replace("( ", "(")
    }
}
