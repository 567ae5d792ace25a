//! The errors that users see. Each says what happened and, where there is something, what to do.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },

    /// A query that cannot be parsed, planned or run. The text shows the place.
    #[error("{0}")]
    Query(String),

    /// A value that a command, a query or a resource does not accept.
    #[error("{0}")]
    Argument(String),

    #[error("{0}")]
    Language(String),

    #[error("the index cannot be used: {0}\nhelp: `codalog index --rebuild` makes a new one")]
    Store(String),

    #[error("{0}")]
    Server(String),

    #[error("the embedding model is not available: {0}")]
    Model(String),

    #[error("the call was cancelled")]
    Cancelled,
}

/// Says something to the user that is no part of any answer.
pub(crate) fn tell(label: &str, message: &str) {
    let colour = match label {
        "error" => 31,
        "warning" => 33,
        _ => 36,
    };
    let label = match anstream::AutoStream::choice(&io::stderr()) {
        anstream::ColorChoice::Never => label.to_owned(),
        _ => format!("\x1b[1;{colour}m{label}\x1b[0m"),
    };
    // A message may quote a repository's text, which must not steer the terminal.
    let steers = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    let message = message.replace(steers, "\u{fffd}");
    // With standard error closed there is nobody left to tell.
    io::Write::write_all(&mut io::stderr(), format!("{label}: {message}\n").as_bytes()).ok();
}

pub(crate) fn warn(message: &str) {
    tell("warning", message);
}

impl Error {
    /// For `map_err`: names the action and the path that an I/O error is about.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |source| Self::Io { action, path, source }
    }
}

/// How many near matches an error offers.
const MAX_SUGGESTIONS: usize = 5;

/// The candidates that are spelled most like `word`, the closest first.
pub(crate) fn near_matches<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(1, 4);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_comparable = candidate.len().abs_diff(word.len()) <= 4 * allowed;
        let edits = is_comparable.then(|| strsim::osa_distance(&word, &candidate));
        let is_part = word.len() > 2 && candidate.contains(&word);
        edits.filter(|&edits| edits <= allowed).or(is_part.then(|| allowed + candidate.len()))
    };
    let scored = candidates.into_iter().filter_map(|c| Some((distance(c)?, c)));
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable();
    scored.dedup();
    scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, candidate)| candidate).collect()
}

/// A hint for a name that is none of `candidates`: the near matches, or else all of them.
pub(crate) fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let all: Vec<&str> = candidates.into_iter().collect();
    match &near_matches(word, all.iter().copied())[..] {
        [] if all.is_empty() => "there are none".to_owned(),
        [] => format!("there are: {}", all.join(", ")),
        near => format!("did you mean {}?", near.join(", ")),
    }
}
