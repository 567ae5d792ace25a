//! The strings in a runner's config, each under its keys. A config that is a program is not run.

use std::sync::LazyLock;

use regex::Regex;

/// Comments, strings, words and signs.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let strings = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`"#;
    Regex::new(&format!(r"(?s)//[^\n]*|/\*.*?\*/|{strings}|[\w$-]+|\S"))
        .expect("it is a valid regex")
});

/// A value in a config.
#[derive(Clone)]
struct Entry {
    /// The outermost first.
    keys: Vec<String>,
    /// There is none if a program computes it.
    text: Option<String>,
    /// It is the `?` or `&&` of a condition.
    is_condition: bool,
}

#[derive(Default)]
pub struct Options(Vec<Entry>);

fn unquoted(token: &str) -> Option<String> {
    let quote = token.chars().next().filter(|first| "\"'`".contains(*first))?;
    Some(token.strip_prefix(quote)?.strip_suffix(quote)?.replace("\\\\", "\\"))
}

impl Options {
    /// Reads JSON, or the object literals in JavaScript.
    pub fn from_script(text: &str) -> Self {
        let tokens = TOKEN.find_iter(text).map(|token| token.as_str());
        let mut tokens =
            tokens.filter(|token| !token.starts_with("//") && !token.starts_with("/*")).peekable();
        // For each open bracket, the key whose value is being read.
        let mut open: Vec<Option<String>> = Vec::new();
        let mut entries = Vec::new();
        while let Some(token) = tokens.next() {
            let string = unquoted(token);
            match token {
                "{" | "[" | "(" => open.push(None),
                "}" | "]" | ")" => _ = open.pop(),
                "," => {
                    if let Some(key) = open.last_mut() {
                        *key = None;
                    }
                }
                _ if tokens.next_if_eq(&":").is_some() => {
                    if let Some(key @ None) = open.last_mut() {
                        *key = Some(string.unwrap_or_else(|| token.to_owned()));
                    }
                }
                _ => entries.push(Entry {
                    keys: open.iter().flatten().cloned().collect(),
                    text: string,
                    is_condition: matches!(token, "?" | "&"),
                }),
            }
        }
        Self(entries)
    }

    /// Mocha's YAML has values and lists of them, at the top.
    pub fn from_yaml(text: &str) -> Result<Self, yaml_rust2::ScanError> {
        let documents = yaml_rust2::YamlLoader::load_from_str(text)?;
        let mut options = Self::default();
        for (key, value) in documents.iter().filter_map(|top| top.as_hash()).flatten() {
            let items = value.as_vec().map_or(std::slice::from_ref(value), Vec::as_slice);
            for item in items {
                options.0.push(Entry {
                    keys: Vec::from_iter(key.as_str().map(str::to_owned)),
                    text: item.as_str().map(str::to_owned),
                    is_condition: false,
                });
            }
        }
        Ok(options)
    }

    /// What stands under one key at the top, as a runner's part of `package.json` does.
    pub fn within(&self, key: &str) -> Option<Self> {
        let inner = self.0.iter().filter(|entry| entry.keys.first().is_some_and(|top| top == key));
        let inner = inner.map(|entry| Entry { keys: entry.keys[1..].to_vec(), ..entry.clone() });
        Some(Self(inner.collect())).filter(|options| !options.0.is_empty())
    }

    /// The entries whose keys end with `ending`, which has dots between them.
    fn under(&self, ending: &str) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |entry| {
            let mut keys = entry.keys.iter().rev();
            ending.rsplit('.').all(|wanted| keys.next().is_some_and(|key| key == wanted))
        })
    }

    pub fn strings(&self, ending: &str) -> Vec<&str> {
        self.under(ending).filter_map(|entry| entry.text.as_deref()).collect()
    }

    /// The strings of a setting, or none if a condition decides which of them hold.
    pub fn certain_strings(&self, ending: &str) -> Vec<&str> {
        let is_conditional = self.under(ending).any(|entry| entry.is_condition);
        if is_conditional { Vec::new() } else { self.strings(ending) }
    }

    pub fn is_computed(&self, ending: &str) -> bool {
        self.under(ending).any(|entry| entry.text.is_none())
    }

    /// The strings anywhere below one of these keys.
    pub fn below(&self, keys: &[&str]) -> impl Iterator<Item = &str> {
        let entries =
            self.0.iter().filter(|entry| entry.keys.iter().any(|key| keys.contains(&&**key)));
        entries.filter_map(|entry| entry.text.as_deref())
    }
}
