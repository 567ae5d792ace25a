//! Why something that may hold code is not understood.

use serde::{Deserialize, Serialize};

use super::SkipReason;

/// The `reason` of a row of `gap`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum GapReason {
    /// A source file, or a folder, that is left out whole.
    Skipped(SkipReason),
    /// Source files that a sparse checkout leaves out.
    NotCheckedOut,
    UnreadLanguage,
    SyntaxError,
    /// The part of a macro's body, or of its arguments, that is no code by itself.
    Macro,
    InlineScript,
    Template,
    BrokenManifest,
    /// A config extends one that is not there, as before a build has generated it.
    MissingBase,
    /// A link to a folder outside the root.
    LinkedFolder,
    /// A root outside the project, which the config lists and the user has not agreed to.
    NotAllowed,
    /// One that is not checked out.
    Submodule,
    /// git could not say which files it tracks.
    GitFailed,
}

impl GapReason {
    const OWN: [Self; 12] = [
        Self::NotCheckedOut,
        Self::UnreadLanguage,
        Self::SyntaxError,
        Self::Macro,
        Self::InlineScript,
        Self::Template,
        Self::BrokenManifest,
        Self::MissingBase,
        Self::LinkedFolder,
        Self::NotAllowed,
        Self::Submodule,
        Self::GitFailed,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skipped(reason) => reason.as_str(),
            Self::NotCheckedOut => "not checked out",
            Self::UnreadLanguage => "unread language",
            Self::SyntaxError => "syntax error",
            Self::Macro => "macro",
            Self::InlineScript => "inline script",
            Self::Template => "template",
            Self::BrokenManifest => "broken manifest",
            Self::MissingBase => "missing base config",
            Self::LinkedFolder => "linked folder",
            Self::NotAllowed => "root not allowed",
            Self::Submodule => "submodule",
            Self::GitFailed => "git failed",
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::OWN.into_iter().chain(SkipReason::ALL.map(Self::Skipped))
    }

    pub fn parse(text: &str) -> Option<Self> {
        Self::all().find(|reason| reason.as_str() == text)
    }

    /// Source code is there, and no name can be looked for in it.
    pub fn hides_source(self) -> bool {
        self.may_be_folder()
            || matches!(self, Self::Skipped(SkipReason::Unreadable | SkipReason::Symlink))
    }

    pub fn may_be_folder(self) -> bool {
        matches!(
            self,
            Self::NotCheckedOut | Self::Submodule | Self::LinkedFolder | Self::NotAllowed
        )
    }

    /// Whether there is code on disk in which to look for a name.
    pub fn has_text(self) -> bool {
        match self {
            Self::Skipped(reason) => {
                !matches!(reason, SkipReason::Unreadable | SkipReason::Symlink)
            }
            Self::UnreadLanguage
            | Self::SyntaxError
            | Self::Macro
            | Self::InlineScript
            | Self::Template => true,
            _ => false,
        }
    }
}

/// A gap that is not a range of some file's text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Omission {
    /// A file or a folder.
    pub path: String,
    pub reason: GapReason,
    pub detail: String,
}

impl Omission {
    pub fn new(path: &str, reason: GapReason) -> Self {
        Self { path: path.to_owned(), reason, detail: String::new() }
    }
}
