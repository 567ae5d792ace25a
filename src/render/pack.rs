//! Many files as one document of a bounded size.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Markup {
    #[default]
    Markdown,
    Xml,
    Plain,
}

impl Markup {
    /// A text cannot end its own part, or start another.
    fn part(self, element: &str, title: &str, text: &str) -> String {
        let title = title.escape_debug().to_string();
        let text = text.trim_end();
        match self {
            Self::Markdown => format!("## {title}\n\n{0}\n{text}\n{0}\n\n", fence(text, '`', 3)),
            Self::Plain => format!("{0}\n{title}\n{0}\n{text}\n\n", fence(text, '=', 16)),
            Self::Xml => {
                let title = xml_escaped(&title).replace('"', "&quot;");
                format!("<{element} path=\"{title}\">\n{}\n</{element}>\n", xml_escaped(text))
            }
        }
    }
}

/// A run of `mark` that is longer than any in the text.
fn fence(text: &str, mark: char, least: usize) -> String {
    let longest = text.split(|c| c != mark).map(str::len).max().unwrap_or(0);
    mark.to_string().repeat(least.max(longest + 1))
}

fn xml_escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub struct Pack {
    markup: Markup,
    max_bytes: usize,
    names: String,
    parts: String,
    packed: usize,
    left_out: usize,
}

impl Pack {
    pub fn new(markup: Markup, max_bytes: usize) -> Self {
        Self {
            markup,
            max_bytes,
            names: String::new(),
            parts: String::new(),
            packed: 0,
            left_out: 0,
        }
    }

    /// Whether its text fits. A quarter of the size is kept for the list of names.
    pub fn add(&mut self, name: &str, text: &str) -> bool {
        let reserved = self.max_bytes / 4;
        if self.names.len() < reserved {
            self.names += &format!("{name}\n");
        }
        let room = self.max_bytes.saturating_sub(self.names.len().max(reserved) + self.parts.len());
        if text.len() < room {
            let part = self.markup.part("file", name, text);
            if part.len() <= room {
                self.parts += &part;
                self.packed += 1;
                return true;
            }
        }
        self.left_out += 1;
        false
    }

    /// What did not fit, if anything.
    pub fn note(&self) -> Option<String> {
        (self.left_out > 0).then(|| {
            format!(
                "{} more did not fit in {} bytes; narrow `path` or `include`, or raise `max_bytes`",
                self.left_out, self.max_bytes
            )
        })
    }

    pub fn document(&self, folder: &str) -> String {
        let note = self.note().unwrap_or_default();
        let overview = format!("{} files of {folder}. {note}", self.packed);
        let overview = self.markup.part("overview", "Overview", &overview);
        let names = self.markup.part("directory_structure", "Directory tree", &self.names);
        let content = format!("{overview}{names}{}", self.parts);
        match self.markup {
            Markup::Xml => format!("<repository>\n{content}</repository>\n"),
            Markup::Markdown | Markup::Plain => content,
        }
    }
}
