//! Finds out what a listed file is, and reads it if that matters.

use std::path::Path;

use super::manifest::{Content, Entry};
use crate::extract::Notebook;
use crate::extract::preprocess::Syntax;
use crate::lang::{self, Detector, FileKind, Language};
use crate::source::{self, ContentHash, GapReason, Root, SkipReason};

/// What is parsed of a source file.
pub enum Code {
    Plain(String),
    Notebook(Notebook),
}

pub struct Examined {
    pub content: Content,
    pub code: Option<Code>,
}

impl Examined {
    fn without_code(content: Content) -> Self {
        Self { content, code: None }
    }

    fn gap(reason: GapReason, text: &str) -> Self {
        Self::without_code(Content::Gap { reason, lines: text.lines().count() as u32 })
    }

    fn source(language: &Language, hash: ContentHash, code: Code) -> Self {
        Self { content: Content::source(hash, language), code: Some(code) }
    }

    pub fn into_text(self) -> Option<String> {
        match self.code? {
            Code::Plain(text) => Some(text),
            Code::Notebook(_) => None,
        }
    }

    /// Whether it cannot be parsed before the preprocessor has given it a view.
    pub fn awaits_view(&self) -> bool {
        matches!(self.code, Some(Code::Plain(_)))
            && self.content.language().and_then(Syntax::of).is_some()
    }

    pub fn of_file(root: &Root, detector: &Detector, entry: &Entry) -> Self {
        let path = entry.real_path(root);
        if path.is_dir() {
            return Self::without_code(folder(&path, entry));
        }
        if root.holds_credentials(&entry.path) {
            return Self::without_code(Content::Inert);
        }
        let kind = detector.kind(&entry.path, || source::read_start(&path).ok());
        if matches!(kind, FileKind::Inert) {
            return Self::without_code(Content::Inert);
        }
        match source::read(&path) {
            Ok((text, _)) if source::keys::is_key_file(text.as_bytes()) => {
                Self::without_code(Content::Inert)
            }
            Ok((text, hash)) => Self::of_text(kind, text, hash),
            Err(reason) => Self::without_code(unread(kind, reason, &path)),
        }
    }

    pub fn of_text(kind: FileKind, text: String, hash: ContentHash) -> Self {
        match kind {
            FileKind::Source(language) if lang::is_minified(language, &text) => {
                Self::gap(GapReason::Skipped(SkipReason::Minified), &text)
            }
            FileKind::Source(language) => {
                Self::source(language.refined_by(&text), hash, Code::Plain(text))
            }
            FileKind::Notebook => match Notebook::parse(&text) {
                Some(notebook) if let Some(language) = notebook.language => {
                    Self::source(language, hash, Code::Notebook(notebook))
                }
                Some(_) => Self::gap(GapReason::UnreadLanguage, &text),
                None => Self::gap(GapReason::SyntaxError, &text),
            },
            FileKind::Manifest => Self::without_code(Content::Manifest(hash)),
            FileKind::Unread if let Some(language) = Language::shown_by(&text) => {
                Self::source(language, hash, Code::Plain(text))
            }
            FileKind::Unread if !text.trim().is_empty() => {
                Self::gap(GapReason::UnreadLanguage, &text)
            }
            FileKind::Unread | FileKind::Inert => Self::without_code(Content::Inert),
        }
    }
}

/// A folder is listed only if a link leads to it, or if it cannot be read.
fn folder(path: &Path, entry: &Entry) -> Content {
    let reason = match entry.target {
        Some(_) => return Content::Inert,
        None if path.is_symlink() => GapReason::LinkedFolder,
        None => GapReason::Skipped(SkipReason::Unreadable),
    };
    Content::Gap { reason, lines: 0 }
}

/// What a file is that has no text for us.
fn unread(kind: FileKind, reason: SkipReason, path: &Path) -> Content {
    let is_dangling = reason == SkipReason::Symlink && !path.exists();
    match kind {
        FileKind::Unread if is_dangling || reason == SkipReason::Binary => Content::Inert,
        // Text of that size is a dump, and searching it would slow every answer about a name.
        FileKind::Unread if reason == SkipReason::TooLarge => Content::SkippedData(reason),
        FileKind::Unread => Content::Gap { reason: GapReason::UnreadLanguage, lines: 0 },
        FileKind::Source(language) if !is_dangling => skipped(language, reason, 0),
        FileKind::Notebook if !is_dangling => {
            Content::Gap { reason: GapReason::Skipped(reason), lines: 0 }
        }
        _ => Content::SkippedData(reason),
    }
}

pub fn skipped(language: &Language, reason: SkipReason, lines: u32) -> Content {
    match language.is_code() {
        true => Content::Gap { reason: GapReason::Skipped(reason), lines },
        false => Content::SkippedData(reason),
    }
}
