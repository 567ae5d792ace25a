//! The strings that a `setup.py` spells out for the keywords of `setup`.

use std::sync::LazyLock;

use regex::Regex;

/// A comment, a string, a bracket, or a name with the `=` after it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"#.*|(?s:""".*?"""|'''.*?''')|"[^"\n]*"|'[^'\n]*'|[\[\](){},:\n]|\w+(?: *=)?"#)
        .expect("it is a valid regex")
});

pub struct SetupScript<'t> {
    tokens: Vec<regex::Match<'t>>,
}

pub struct Spelled<'t> {
    pub text: &'t str,
    pub offset: usize,
    /// The key of a dictionary under which it stands.
    pub key: &'t str,
}

impl<'t> SetupScript<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { tokens: TOKEN.find_iter(text).filter(|it| !it.as_str().starts_with('#')).collect() }
    }

    /// The strings in the value of a keyword, or of the variable that is passed for it.
    pub fn strings_of(&self, keyword: &str) -> Vec<Spelled<'t>> {
        let mut value = self.values_of(keyword).last().unwrap_or_default();
        if let [variable] = value
            && let Some(assigned) = self.values_of(variable.as_str()).next()
        {
            value = assigned;
        }
        // What a call is given is the name of a file, and no requirement.
        let is_name = |token: &regex::Match| token.as_str().starts_with(char::is_alphabetic);
        if value.windows(2).any(|pair| is_name(&pair[0]) && pair[1].as_str() == "(") {
            return Vec::new();
        }
        let mut strings = Vec::new();
        let mut key = "";
        for (position, token) in value.iter().enumerate() {
            let text = token.as_str().trim_matches(['"', '\'']);
            if value.get(position + 1).is_some_and(|next| next.as_str() == ":") {
                key = text;
            } else if text.len() < token.len() {
                strings.push(Spelled { text, offset: token.start(), key });
            }
        }
        strings
    }

    /// The tokens after each `name =`, up to the end of that argument or statement.
    fn values_of(&self, name: &str) -> impl Iterator<Item = &[regex::Match<'t>]> {
        let assigns =
            move |token: &str| token.strip_suffix('=').is_some_and(|it| it.trim() == name);
        let starts = (0..self.tokens.len()).filter(move |&at| assigns(self.tokens[at].as_str()));
        starts.map(|start| {
            let rest = &self.tokens[start + 1..];
            let mut depth = 0;
            let ends_value = |token: &regex::Match| {
                match token.as_str() {
                    "[" | "(" | "{" => depth += 1,
                    "]" | ")" | "}" => depth -= 1,
                    other => return depth == 0 && matches!(other, "," | "\n"),
                }
                depth < 0
            };
            &rest[..rest.iter().position(ends_value).unwrap_or(rest.len())]
        })
    }
}
