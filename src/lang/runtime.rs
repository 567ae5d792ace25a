//! The `[runtime]` table of a language's `rules.toml`: what runs without a written call.

use serde::Deserialize;

/// Every switch is off by default, and every list empty.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runtime {
    /// Any object with the right members fits a type, and an annotation makes no instance.
    pub duck_typed: bool,
    /// A program can find a member by a name that it holds as a string.
    pub reflects: bool,
    /// An import runs the top-level code of its file.
    pub imports_run: bool,
    /// The statements in a class run when its file is loaded.
    pub class_bodies_run: bool,
    /// A top-level function can be called as if it were a member.
    pub extension_functions: bool,
    /// Its frameworks find classes by their bases, with no import or annotation that leads to them.
    pub scans_classes: bool,

    /// Methods that the language or its standard library calls on an instance.
    pub implicit_methods: Patterns,
    /// Top-level functions that run, or may run, once their file is loaded.
    pub implicit_functions: Patterns,
    /// Methods of the collections among `inert_bases`, which the library's other methods call.
    pub collection_methods: Patterns,
    /// Library classes that call only those two kinds of method on their subclasses.
    pub inert_bases: Patterns,
    /// Library classes that keep a list of their subclasses, or of the instances of a metaclass.
    pub registering_bases: Patterns,
    /// Decorators that hand their definition to nobody, by the last name of their path.
    pub inert_decorators: Patterns,
    /// Decorators of libraries that keep their definition, and do not only give it back wrapped.
    pub registering_decorators: Patterns,
    /// Library functions that call nothing but `implicit_methods` on their arguments.
    pub inert_calls: Patterns,
    /// Library functions that start a process.
    pub spawning_calls: Patterns,
    /// Imports, bases and names of libraries by which code starts the application or sends it a request.
    pub booting_names: Patterns,
    /// Imports by which a file offers its code to another language.
    pub binding_imports: Patterns,
}

/// Names, in which `*` stands for any text.
#[derive(Debug, Default, Deserialize)]
pub struct Patterns(Vec<String>);

impl Patterns {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| fits(pattern, name))
    }
}

/// Whether `name` is `pattern` with some text in place of each `*`.
pub fn fits(pattern: &str, name: &str) -> bool {
    // Most names fail at one of their ends.
    let differs = |wanted: Option<u8>, found| wanted != Some(b'*') && wanted != found;
    if differs(pattern.bytes().next(), name.bytes().next())
        || differs(pattern.bytes().next_back(), name.bytes().next_back())
    {
        return false;
    }
    let Some((prefix, pattern)) = pattern.split_once('*') else { return pattern == name };
    let (middle, suffix) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inner = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
    inner.is_some_and(|inner| {
        middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    })
}

/// Whether a name fits one of some patterns, which have spaces between them.
pub fn is_listed(patterns: &str, name: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| fits(pattern, name))
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text_and_pieces_do_not_overlap() {
        for (pattern, name) in [("__*__", "__eq__"), ("a*b*c", "abc"), ("*", ""), ("é*", "été")]
        {
            assert!(fits(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [("__*__", "___"), ("a*b*c", "acb"), ("get", "getter")] {
            assert!(!fits(pattern, name), "{pattern} {name}");
        }
    }
}
