//! What a repository says of itself: the first prose of its README.

use std::sync::LazyLock;

use regex::Regex;

use crate::source::{Root, clipped, path};

const NAMES: [&str; 6] =
    ["README.md", "readme.md", "Readme.md", "README.rst", "README.txt", "README"];
/// A title, a slogan or a row of links has fewer outside its links.
const MIN_WORDS: usize = 5;
const MAX_CHARS: usize = 260;
/// What comes later is about something else, such as how to install it.
const MAX_PARAGRAPHS: usize = 15;
/// A motto or a notice may come before the paragraph that says what it is.
const MAX_CANDIDATES: usize = 3;

static DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\S+ ){1,4}is (an?|the) ").expect("it is a valid regex"));

/// Comments, code, short headings, notices, images, and the definitions of links and directives.
static NO_PROSE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?sx) <!--.*?--> | ```.*?``` | <h[1-6].*?</h[1-6]>
        | (?m-s: ^\#.{0,60}$ | ^(?:\.\.\s|\||\[[^\]]+\]:|>\s*\[!.*(?:\n>.*)*).*$ | ^.*\n[=~*-]{3,}\s*$ )
        | !\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])";
    Regex::new(pattern).expect("it is a valid regex")
});
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])?|<a\b[^>]*>(.*?)</a>";
    Regex::new(pattern).expect("it is a valid regex")
});
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)<[^>]*>|[*`]|&\w+;|^[> #]+|\b_|_\b").expect("it is a valid regex")
});

pub fn about(root: &Root, folder: &str) -> Option<String> {
    let read = |name: &&str| root.read_any(&path::child(folder, name)).ok().flatten();
    first_prose(&NAMES.iter().find_map(read)?)
}

fn first_prose(readme: &str) -> Option<String> {
    let readme = readme.replace('\r', "");
    let text = NO_PROSE.replace_all(&readme, "\n");
    let paragraphs = text.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty());
    let prose = paragraphs.take(MAX_PARAGRAPHS).filter(|paragraph| is_prose(paragraph));
    let first: Vec<String> = prose.take(MAX_CANDIDATES).map(plain).collect();
    let chosen = first.iter().find(|paragraph| DEFINITION.is_match(paragraph)).or(first.first())?;
    Some(whole_sentences(chosen))
}

fn plain(paragraph: &str) -> String {
    let linked = LINK.replace_all(paragraph, "$1$2");
    Vec::from_iter(MARKUP.replace_all(&linked, "").split_whitespace()).join(" ")
}

fn is_prose(paragraph: &str) -> bool {
    let unlinked = LINK.replace_all(paragraph, "");
    let plain = MARKUP.replace_all(&unlinked, "");
    let words = plain.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    words.count() >= MIN_WORDS
}

fn whole_sentences(text: &str) -> String {
    let ends = text.match_indices(". ").map(|(at, _)| at + 1).chain([text.len()]);
    match ends.take_while(|&end| end <= MAX_CHARS).last() {
        Some(end) => text[..end].to_owned(),
        None => clipped(text, MAX_CHARS).to_string(),
    }
}
