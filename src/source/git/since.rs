//! What `--since` says of each repository: `main`, or `main,server=master`.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::source::path;

pub struct Since<'a> {
    /// For the repositories that are not named.
    others: &'a str,
    by_folder: BTreeMap<&'a str, &'a str>,
}

impl<'a> Since<'a> {
    /// `folders` are the tops of the repositories. For a lone one the whole text is a ref, which may
    /// hold any sign.
    pub fn parse(text: &'a str, folders: &[&'a str]) -> Result<Self> {
        let mut since = Self { others: text, by_folder: BTreeMap::new() };
        if folders == [""] || !text.contains('=') {
            return Ok(since);
        }
        since.others = "HEAD";
        for item in text.split(',') {
            let Some((written, git_ref)) = item.split_once('=') else {
                since.others = item;
                continue;
            };
            let wanted = path::follow("", written);
            let Some(folder) = folders.iter().find(|&&folder| folder == wanted) else {
                let known = Vec::from_iter(folders.iter().map(|folder| shown(folder))).join(", ");
                return Err(Error::Argument(format!(
                    "`{written}` is no repository of this project\nhelp: there are: {known}"
                )));
            };
            since.by_folder.insert(folder, git_ref);
        }
        Ok(since)
    }

    pub fn of(&self, folder: &str) -> &'a str {
        self.by_folder.get(folder).copied().unwrap_or(self.others)
    }

    /// To pass over these repositories would call them unchanged, which nobody knows.
    pub fn unknown_in(&self, lacking: &[&str]) -> Error {
        let causes = lacking.iter().map(|it| format!("`{}` in {}", self.of(it), shown(it)));
        let known = self.by_folder.iter().filter(|(folder, _)| !lacking.contains(folder));
        let mut items = vec![self.others.to_owned()];
        items.extend(known.map(|(folder, git_ref)| format!("{}={git_ref}", shown(folder))));
        items.extend(lacking.iter().map(|folder| format!("{}=HEAD", shown(folder))));
        Error::Argument(format!(
            "git knows no commit {}, so the changes there are not known\n\
             help: give a repository a ref of its own, as in `--since {}`, where HEAD counts only \
             what is not committed",
            Vec::from_iter(causes).join(", nor "),
            items.join(",")
        ))
    }
}

fn shown(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}
