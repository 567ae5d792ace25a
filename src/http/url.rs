//! A URL of which some parts may be unknown. Each of those stands as its name in braces.

use std::sync::LazyLock;

use regex::Regex;

macro_rules! regexes {
    ($($(#[$doc:meta])* $name:ident = $pattern:literal;)*) => {$(
        $(#[$doc])*
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("it is a valid regex"));
    )*};
}

regexes! {
    HOLE = r"\$?\{[^{}]*\}";
    BEFORE_QUERY = r"^(?:\{[^{}]*\}|[^?#])*";
    /// The scheme and the host. An unknown part right after a host or a port is the path.
    ORIGIN = r"^(?:\{[^{}]*\}:?|[\w+]+:)?//((?:\{[^{}]*\})?(?:[.:@-]\{[^{}]*\}|[^/{])*)";
    /// Where two pieces have been joined by one more.
    DOUBLE_SLASH = r"([^:/])//+";
    LEADING_HOLES = r"^(?:\{[^{}]*\}(?::\d+|:\{[^{}]*\})?)+";
    /// A name without a dot is this machine's or a container's, as are the reserved ones.
    OWN_HOST = r"(?i)^(?:[^.]*|localhost\b.*|127\.[\d.]+|0\.0\.0\.0|.*\}|.*\.(?:local|localhost|internal|test|svc))(?::[^.]*)?$";
    /// An unknown end that may hold slashes: it follows other text, or its name says so.
    OPEN_END = r"(?i)(?:(?:^|[^/])\{[^{}]*\}|\{[^{}]*(?:path|url|uri|endpoint|route|resource|suffix)[^{}]*\})$";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    /// The path starts at the server's root.
    Root,
    /// The client may have been given a base URL.
    Settable,
    /// The URL starts with an unknown part.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Url {
    /// Without the query string.
    pub text: String,
    /// In lower case, with a `*` for each unknown part.
    pub segments: Vec<String>,
    pub base: Base,
    /// Its host is not the project's own.
    pub is_foreign: bool,
    /// Further segments may follow.
    pub has_open_end: bool,
}

/// The segments of a path in lower case, with a `*` for each part in braces.
pub fn segments(path: &str) -> Vec<String> {
    let path = HOLE.replace_all(path, "*").to_lowercase();
    path.split('/').filter(|it| !matches!(*it, "" | ".")).map(str::to_owned).collect()
}

impl Url {
    /// `base` holds unless the text says more.
    pub fn parse(text: &str, mut base: Base) -> Self {
        let text = BEFORE_QUERY.find(text.trim()).map_or("", |found| found.as_str());
        let text = if text.is_empty() { "{}" } else { text };
        let mut path = text;
        let mut is_foreign = false;
        if let Some(origin) = ORIGIN.captures(text).filter(|it| !it[1].is_empty()) {
            path = &text[origin.get_match().end()..];
            is_foreign = !OWN_HOST.is_match(&origin[1]);
            base = if origin[1].ends_with('}') { Base::Settable } else { Base::Root };
            // With no path, only the host could show that the URL is the project's.
            if path.is_empty() && origin[1].starts_with('{') && origin[1].ends_with('}') {
                base = Base::Unknown;
            }
        } else if !text.starts_with('/') {
            base = Base::Settable;
        }
        if let Some(holes) = LEADING_HOLES.find(path) {
            path = &path[holes.end()..];
            base = Base::Unknown;
        }
        let has_open_end = OPEN_END.is_match(path);
        let text = DOUBLE_SLASH.replace_all(text, "$1/").into_owned();
        Self { text, segments: segments(path), base, is_foreign, has_open_end }
    }

    /// Nothing in it tells one route from another.
    pub fn is_unknown(&self) -> bool {
        let has_text = self.segments.iter().any(|it| it.contains(char::is_alphanumeric));
        !has_text && (self.base == Base::Unknown || !self.segments.is_empty())
    }

    /// An unknown part of it may be more than a parameter of a route.
    pub fn is_open(&self) -> bool {
        self.base == Base::Unknown || self.has_open_end || self.is_unknown()
    }

    pub fn has_slash(&self) -> bool {
        HOLE.replace_all(&self.text, "").contains('/')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_split_into_host_base_and_path() {
        for (text, path, base, is_foreign) in [
            ("/a/{id}?b=/c", "a/*", Base::Root, false),
            ("http://localhost:{port}/A", "a", Base::Settable, false),
            ("http://orders:80/a", "a", Base::Root, false),
            ("https://{team}.chat.com/a", "a", Base::Root, true),
            ("https://chat.com{path}", "", Base::Unknown, true),
            ("{origin}{prefix}/a#b", "a", Base::Unknown, false),
        ] {
            let url = Url::parse(text, Base::Root);
            assert_eq!(
                (&*url.segments.join("/"), url.base, url.is_foreign),
                (path, base, is_foreign)
            );
        }
    }
}
