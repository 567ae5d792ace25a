//! The holes of a format string.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::Effects;

/// The holes, and the signs that only stand for themselves. A group is a key.
static PERCENT_HOLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%%|%(?:\((\w+)\)|(\d+)\$|\[(\d+)\])?[-+#0-9.]*[a-zA-Z]")
        .expect("it is a valid regex")
});
static BRACE_HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|\}\}|\{(\w*)[^{}]*\}").expect("it is a valid regex"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holes {
    /// `%s`, with positions from 1.
    Percent,
    /// `{}`, with positions from 0.
    Braces,
}

pub enum Piece<'f> {
    Text(&'f str),
    /// `key` is what the hole says of its value, and may be empty.
    Hole {
        key: &'f str,
        filler: Filler,
    },
}

/// Which of the values goes into a hole.
#[derive(Clone, Copy)]
pub enum Filler {
    /// From 0.
    Position(usize),
    /// The one that has the hole's key as its keyword.
    Keyword,
    /// A part of one, as in Python's `{0.name}`.
    Unknown,
}

impl Holes {
    pub fn of(effects: Effects) -> Option<Self> {
        let percent = effects.contains(Effects::PRINTS).then_some(Self::Percent);
        percent.or(effects.contains(Effects::FORMATS).then_some(Self::Braces))
    }

    pub fn pieces(self, format: &str) -> Vec<Piece<'_>> {
        let pattern = if self == Self::Percent { &PERCENT_HOLE } else { &BRACE_HOLE };
        let mut pieces = Vec::new();
        let mut in_order = 0..;
        let mut end = 0;
        for hole in pattern.captures_iter(format) {
            let sign = hole.get_match();
            pieces.push(Piece::Text(&format[end..sign.start()]));
            end = sign.end();
            let key = hole.iter().skip(1).flatten().next().map_or("", |key| key.as_str());
            let position: Option<usize> = key.parse().ok();
            let filler = match (sign.as_str(), position) {
                (doubled @ ("%%" | "{{" | "}}"), _) => {
                    pieces.push(Piece::Text(&doubled[1..]));
                    continue;
                }
                (written, _) if self == Self::Braces && written.contains(['.', '[']) => {
                    Filler::Unknown
                }
                (_, Some(position)) => {
                    Filler::Position(position.wrapping_sub(usize::from(self == Self::Percent)))
                }
                _ if key.is_empty() => in_order.next().map_or(Filler::Unknown, Filler::Position),
                _ => Filler::Keyword,
            };
            pieces.push(Piece::Hole { key, filler });
        }
        pieces.push(Piece::Text(&format[end..]));
        pieces
    }
}
