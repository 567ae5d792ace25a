//! The command that writes the relations as Parquet.

use std::collections::BTreeMap;

use super::Exit;
use super::app::App;
use super::args::{ExportArgs, Options};
use crate::analysis::export::{Exported, ExportedTable};
use crate::analysis::table;
use crate::error::{Error, Result, tell};
use crate::lang;
use crate::source::{Repositories, Root, git, repositories};
use crate::store::Value;

impl App {
    /// A repository that fails does not keep the others from being written.
    pub fn export(&self, arguments: &ExportArgs) -> Result<Exit> {
        let tables = ExportedTable::chosen(&arguments.tables)?;
        let mut exit = Exit::Success;
        let mut rows = Vec::new();
        for (name, root) in self.exported_roots(arguments.repository.as_deref())? {
            match self.export_root(&root, &name, &tables, arguments) {
                Ok(row) => rows.push(row),
                Err(why) => {
                    tell("error", &format!("{name} is not exported: {why}"));
                    exit = Exit::Failed;
                }
            }
        }
        if !rows.is_empty() {
            self.show(table(&["repository", "revision", "tables", "rows"], rows))?;
        }
        Ok(exit)
    }

    /// By their names. In a folder of checkouts each is exported as it would be from within, unless
    /// the whole is given a name.
    fn exported_roots(&self, name: Option<&str>) -> Result<BTreeMap<String, Root>> {
        let root = self.project.root();
        let alone = |name: String| Ok(BTreeMap::from([(name, root.clone())]));
        match name.map(str::trim) {
            Some("") => return Err(Error::Argument("`--repository` needs a name".to_owned())),
            Some(name) => return alone(name.to_owned()),
            None if git::is_versioned(root) => return alone(git::name(root)),
            None => {}
        }
        let Repositories { checkouts, unversioned } = repositories(root)?;
        if checkouts.is_empty() {
            return alone(git::name(root));
        }
        if let Some(file) = unversioned.iter().filter(|file| lang::is_code(file)).min() {
            let help = "help: `--repository NAME` exports the whole folder as one project";
            tell("warning", &format!("code in no checkout, such as {file}, is left out\n{help}"));
        }
        let mut roots = BTreeMap::new();
        for folder in checkouts.iter() {
            let checkout = Root::at(&root.file(folder))?;
            let name = git::name(&checkout);
            if let Some(twin) = roots.insert(name.clone(), checkout) {
                return Err(Error::Argument(format!(
                    "{} and {folder} are both {name}, so one would replace the other's rows\n\
                     help: export each with `-C FOLDER --repository NAME`",
                    twin.path().display()
                )));
            }
        }
        Ok(roots)
    }

    fn export_root(
        &self,
        root: &Root,
        name: &str,
        tables: &[ExportedTable],
        arguments: &ExportArgs,
    ) -> Result<Vec<Value>> {
        let options = Options { root: Some(root.path().to_owned()), ..self.options.clone() };
        let analysis = Self::open(&options)?.now()?;
        let Exported { origin, rows, notes } = analysis.export(&arguments.folder, name, tables)?;
        for note in notes {
            tell("note", &note);
        }
        Ok(vec![origin.repository.into(), origin.revision.into(), tables.len().into(), rows.into()])
    }
}
