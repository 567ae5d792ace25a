//! The names of components, which files, tags and scripts each spell in their own way.

use std::sync::LazyLock;

use regex::Regex;

use super::Language;
use crate::source::path;

/// What only a template of Angular has: its bindings, its blocks and its usual elements.
static ANGULAR_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    let binding = r#"\s(?:\([\w.-]+\)|\[\(?[\w.-]+\)?\]|\*ng[A-Z]\w+)=["']"#;
    let block = r"@(?:if|for|switch) ?\(.*\) ?\{";
    let element = r"<(?:app-|ng-content|ng-container|ng-template|router-outlet)";
    Regex::new(&format!("(?-u){binding}|(?u:{block})|{element}")).expect("it is a valid regex")
});
/// What a whole page has, or a template of AngularJS.
static OTHER_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<(?:html|script)[ >]| ng-[a-z-]+=").expect("it is a valid regex")
});

/// `recipe-card` as `RecipeCard`. Any sign that a name cannot have parts two words.
pub fn pascal_case(name: &str) -> String {
    let mut joined = String::with_capacity(name.len());
    for word in name.split(|sign: char| !sign.is_alphanumeric() && !"_$".contains(sign)) {
        let mut letters = word.chars();
        joined.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        joined.push_str(letters.as_str());
    }
    joined
}

/// `user-id` as `userId`.
pub fn camel_case(name: &str) -> String {
    let pascal = pascal_case(name);
    let mut letters = pascal.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// `RecipeCard` as `recipe-card`.
pub fn kebab_case(name: &str) -> String {
    let mut joined = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter.is_uppercase() && !joined.is_empty() {
            joined.push('-');
        }
        joined.extend(letter.to_lowercase());
    }
    joined
}

/// The name of a file without its extensions. An `index` goes by the name of its folder.
pub fn base_name(file: &str) -> &str {
    let stem = path::stem(file);
    let base = stem.split('.').find(|part| part.contains(char::is_alphanumeric)).unwrap_or(stem);
    let folder = path::file_name(path::folder(file));
    if base == "index" && !folder.is_empty() { folder } else { base }
}

impl Language {
    /// The language of a text whose file name gives it none. Each framework has its own extension
    /// for XAML, and all declare this namespace.
    pub fn shown_by(text: &str) -> Option<&'static Self> {
        let is_xaml = text.trim_start_matches('\u{feff}').trim_start().starts_with('<')
            && text.contains("xmlns:x=\"http://schemas.microsoft.com/winfx/");
        is_xaml.then(|| Self::by_id("xaml")).flatten()
    }

    /// The language of a text whose file name gives it this one. A template of Angular is named as
    /// any HTML is.
    pub fn refined_by(&'static self, text: &str) -> &'static Self {
        let is_angular =
            self.name == "html" && ANGULAR_SYNTAX.is_match(text) && !OTHER_SYNTAX.is_match(text);
        is_angular.then(|| Self::by_id("angular")).flatten().unwrap_or(self)
    }

    /// The name of the component that a file of this language is, if it is one.
    pub fn component_name(&self, file: &str) -> Option<String> {
        self.rules().ok().filter(|rules| rules.is_vue() || rules.is_svelte())?;
        let name = pascal_case(base_name(file));
        Some(if name.is_empty() { "Component".to_owned() } else { name })
    }
}
