//! `codalog roots`: the repositories of a project, and the user's agreement to those outside it.

use super::app::App;
use super::args::RootsAction;
use crate::analysis::table;
use crate::error::{Result, tell};
use crate::source::{self, RootState, config};

impl App {
    pub fn roots(&self, action: Option<RootsAction>) -> Result<()> {
        let root = self.project.root();
        match action {
            Some(RootsAction::Allow) => root.allow_listed()?,
            Some(RootsAction::Deny) => root.deny_listed()?,
            None => {}
        }
        let row = |folder: &str, state: &str| {
            let path = root.file(folder).display().to_string();
            vec![folder.into(), state.into(), path.into()]
        };
        let mut rows = vec![row(".", "read")];
        rows.extend(source::repositories(root)?.checkouts.iter().map(|folder| row(folder, "read")));
        let omissions = root.listed()?.into_iter().filter_map(|listed| listed.omission());
        rows.extend(omissions.map(|it| row(&it.path, it.reason.as_str())));
        self.show(table(&["folder", "state", "path"], rows))
    }

    /// Each answer would lack them, and only the user can mend that.
    pub fn warn_of_unread_roots(&self) -> Result<()> {
        for listed in self.project.root().listed()? {
            let why = match listed.state {
                RootState::Read(_) => continue,
                RootState::Missing => "which is not there".to_owned(),
                RootState::NotAllowed(own) => format!(
                    "which is outside the project and is not read\n\
                     help: `codalog roots allow` lets codalog and its tools read and edit {}",
                    own.path().display()
                ),
            };
            tell("warning", &format!("{} lists the root {}, {why}", config::PATH, listed.folder));
        }
        Ok(())
    }
}
