//! The names of components, which files, tags and scripts each spell in their own way.

use super::Language;
use crate::source::path;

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
    /// The name of the component that a file of this language is, if it is one.
    pub fn component_name(&self, file: &str) -> Option<String> {
        self.rules().ok().filter(|rules| rules.is_vue() || rules.is_svelte())?;
        let name = pascal_case(base_name(file));
        Some(if name.is_empty() { "Component".to_owned() } else { name })
    }
}
