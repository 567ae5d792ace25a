//! What an expression of a config is known to be.

/// No path is longer.
const MAX_TEXT_BYTES: usize = 4096;

#[derive(Clone, Default)]
pub enum Value {
    /// A string, or a file's URL as its path.
    Text(String),
    Regex(String),
    Truth(bool),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
    #[default]
    Unknown,
}

impl Value {
    pub(super) fn new_text(text: String) -> Self {
        if text.len() > MAX_TEXT_BYTES { Self::Unknown } else { Self::Text(text) }
    }

    /// One object with the entries of all.
    pub(super) fn merged(objects: Vec<Self>) -> Self {
        Self::Object(objects.into_iter().flat_map(Self::into_entries).collect())
    }

    pub(super) fn into_entries(self) -> Vec<(String, Self)> {
        if let Self::Object(entries) = self { entries } else { Vec::new() }
    }

    pub(super) fn known(self) -> Option<Self> {
        (!matches!(self, Self::Unknown)).then_some(self)
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The text, or the texts of a list.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items.iter().filter_map(Self::text).collect(),
            _ => self.text().into_iter().collect(),
        }
    }

    pub fn get(&self, wanted: &str) -> &Self {
        match self {
            Self::Text(_) if matches!(wanted, "pathname" | "href") => self,
            Self::Object(entries) => {
                let entry = entries.iter().rfind(|(key, _)| key == wanted);
                entry.map_or(&Self::Unknown, |(_, value)| value)
            }
            _ => &Self::Unknown,
        }
    }

    pub(super) fn size(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            Self::Object(entries) => 1 + entries.iter().map(|(_, v)| v.size()).sum::<usize>(),
            _ => 1,
        }
    }
}
