//! The questions that jobs put to the layout of the project. They are stored with their answers,
//! so that after a change of paths or manifests they can be asked again without loading any facts.

use serde::{Deserialize, Serialize};

use super::files::{FileKey, Files, Host};
use super::refs::{FileId, digest};
use crate::lang::modules::{Erasure, Located, Style};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    /// What the text of an import names.
    Module { from: FileKey, module: String, style: Style },
    /// The `.d.ts` file of the JavaScript file `code`, which that import names.
    Typings { from: FileKey, module: String, style: Style, code: FileKey },
    /// The file of Rust's `mod name;`, inside the inline modules `inline`.
    ChildModule { from: FileKey, inline: Vec<String>, name: String, attribute: Option<String> },
    /// The root of a crate, by the name that a file knows it by.
    Crate { from: FileKey, name: String },
    /// A module of the Python package in a folder.
    Submodule { folder: String, name: String },
    /// Which of a TypeScript file's imports its compiler leaves out.
    Erasure { of: FileKey },
    /// The folder from which the installed libraries of a file are looked for.
    Home { of: FileKey },
    /// What a file offers to those that do not import it.
    Offer { of: FileKey },
    /// How near that is to another file, if it sees it.
    Distance { from: FileKey, to: FileKey },
}

#[derive(Debug, Clone, Copy)]
pub enum Answer {
    Place(Located<'static>),
    Erasure(Erasure),
    Offer(Offer),
    Distance(usize),
    Nothing,
}

/// What Nuxt takes from a file by itself.
#[derive(Debug, Default, Clone, Copy, Hash)]
pub struct Offer {
    /// The digest of its name, if it is a component.
    pub tag: Option<u64>,
    pub has_exports: bool,
}

impl Question {
    pub fn answer(&self, files: &Files, host: &dyn Host) -> Answer {
        self.try_answer(files, host).unwrap_or(Answer::Nothing)
    }

    fn try_answer(&self, files: &Files, host: &dyn Host) -> Option<Answer> {
        let layout = files.layout(host);
        let source = |key: &FileKey| files.find(*key).map(|file| files.source(file));
        let place = match self {
            Self::Module { from, module, style } => {
                let from = source(from)?;
                layout.locate(from.language.family, from.path, module, *style)?
            }
            Self::Typings { from, module, style, code } => {
                let code = files.find(*code)?.index();
                Located::File(layout.typings(source(from)?.path, module, *style, code)?)
            }
            Self::ChildModule { from, inline, name, attribute } => {
                let inline: Vec<&str> = inline.iter().map(String::as_str).collect();
                let from = source(from)?.path;
                Located::File(layout.child_module(from, &inline, name, attribute.as_deref())?)
            }
            Self::Crate { from, name } => {
                Located::File(layout.extern_crate(source(from)?.path, name)?)
            }
            Self::Submodule { folder, name } => layout.submodule(folder, name)?,
            Self::Home { of } => {
                let file = source(of)?;
                Located::Folder(layout.home(file.language.family, file.path))
            }
            Self::Offer { of } => {
                let offer = layout.offer(source(of)?.path);
                let tag = offer.tag.map(digest);
                return Some(Answer::Offer(Offer { tag, has_exports: offer.has_exports }));
            }
            Self::Distance { from, to } => {
                return layout.distance(source(from)?.path, source(to)?.path).map(Answer::Distance);
            }
            Self::Erasure { of } => return Some(Answer::Erasure(layout.erasure(source(of)?.path))),
        };
        Some(Answer::Place(place))
    }
}

impl Answer {
    pub fn place(self) -> Option<Located<'static>> {
        match self {
            Self::Place(place) => Some(place),
            _ => None,
        }
    }

    pub fn file(self) -> Option<FileId> {
        match self {
            Self::Place(Located::File(file)) => Some(FileId(file as u32)),
            _ => None,
        }
    }

    /// Stands for the answer in what is stored.
    pub fn digest(self, files: &Files) -> u64 {
        match self {
            Self::Place(Located::File(file)) => files.source(FileId(file as u32)).key.0,
            Self::Place(Located::Folder(folder)) => digest(("folder", folder)),
            Self::Erasure(erasure) => digest(erasure),
            Self::Offer(offer) => digest(offer),
            Self::Distance(distance) => digest(distance),
            Self::Place(Located::Missing) => 1,
            Self::Nothing => 0,
        }
    }
}
