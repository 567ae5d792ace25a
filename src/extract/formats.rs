//! The holes of a format string: which value fills each, and how that is converted.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::captures::Holes;

#[derive(Debug, PartialEq, Eq)]
pub struct Hole {
    pub filler: Filler,
    /// The hole without its name, width and flags: `{}`, `{!r}`, `{:?}` or `%s`.
    pub conversion: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Filler {
    /// Among the values after the string.
    Position(usize),
    /// The bytes of the string that name it.
    Name(Range<usize>),
}

pub fn holes(string: &str, holes: Holes) -> Vec<Hole> {
    match holes {
        Holes::Braces => in_braces(string),
        Holes::Percent => after_percents(string),
    }
}

/// A width that is itself a value shifts those after it, so the search ends there.
fn in_braces(string: &str) -> Vec<Hole> {
    static HOLE: LazyLock<Regex> = LazyLock::new(|| {
        let hole = r"\{(?<name>[0-9A-Za-z_]*)(?<path>[^!:{}]*)(?<bang>![a-z])?(?<spec>:[^{}]*)?(?<end>[{}])";
        Regex::new(&format!(r"\{{\{{|\\[uN]\{{|{hole}")).expect("it is a valid regex")
    });
    let mut holes = Vec::new();
    let mut unnamed = 0..;
    for found in HOLE.captures_iter(string) {
        let Some(name) = found.name("name") else { continue };
        let spec = found.name("spec").map_or("", |spec| spec.as_str());
        if &found["end"] == "{" || spec.contains(".*") {
            break;
        }
        let position = if name.is_empty() { unnamed.next() } else { name.as_str().parse().ok() };
        let conversion = match (found.name("bang"), spec.chars().next_back()) {
            (Some(bang), _) => format!("{{{}}}", bang.as_str()),
            (None, Some(kind)) if kind == '?' || kind.is_alphabetic() => format!("{{:{kind}}}"),
            _ => "{}".to_owned(),
        };
        // `{0.name}` converts a member of the value.
        if found["path"].is_empty() {
            let filler = position.map_or(Filler::Name(name.range()), Filler::Position);
            holes.push(Hole { filler, conversion });
        }
    }
    holes
}

/// The search ends at a hole that does not take just the next value, such as `%(key)s` or `%*d`.
fn after_percents(string: &str) -> Vec<Hole> {
    static HOLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"%(?<flags>[-+ #0-9.]*)(?<verb>[^-+ #0-9.])").expect("it is a valid regex")
    });
    // Java's `%n` is a line break.
    let found = HOLE.captures_iter(string).filter(|found| !matches!(&found["verb"], "%" | "n"));
    let plain = found.take_while(|found| found["verb"].starts_with(char::is_alphabetic));
    let hole = |(position, found): (usize, regex::Captures)| {
        let alternate = if found["flags"].contains('#') { "#" } else { "" };
        let conversion = format!("%{alternate}{}", &found["verb"]);
        Hole { filler: Filler::Position(position), conversion }
    };
    plain.enumerate().map(hole).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(string: &str, style: Holes) -> Vec<String> {
        let show = |Hole { filler, conversion }| match filler {
            Filler::Position(position) => format!("{position} {conversion}"),
            Filler::Name(name) => format!("{} {conversion}", &string[name]),
        };
        holes(string, style).into_iter().map(show).collect()
    }

    #[test]
    fn braces_take_the_next_value_unless_they_name_one() {
        let found = shown(r"{{}} {:>4} {name:#?} {!r} {0:x} {.size} \u{1f} {}", Holes::Braces);
        assert_eq!(found, ["0 {}", "name {:?}", "1 {!r}", "0 {:x}", "3 {}"]);
        assert_eq!(shown("{} {:{}} {}", Holes::Braces), ["0 {}"]);
    }

    #[test]
    fn percents_take_the_values_in_turn() {
        assert_eq!(shown("%-5s 100%% %#v %*d %s", Holes::Percent), ["0 %s", "1 %#v"]);
        assert!(shown("%(name)s", Holes::Percent).is_empty());
    }
}
