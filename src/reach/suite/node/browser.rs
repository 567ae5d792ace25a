//! The tests of Playwright and Cypress. They drive a running application, so they may run any of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{CONFIG_EXTENSIONS, imports_any, test_file};
use crate::lang::Family;
use crate::reach::code::{File, FileId, Imported};
use crate::reach::suite::{Launcher, ProjectView, Runner, Setup, TestFile, split_command};
use crate::source::path;

/// The runner of a test or a helper that is meant for a browser.
pub fn runner_of(project: &ProjectView, file: &File) -> Option<Runner> {
    let is_playwright = |file: &File| imports_any(file, &["@playwright/test", "playwright/test"]);
    // A project's own fixtures stand between its tests and the package.
    let through_fixtures = file.imports.iter().any(|import| match import.target {
        Imported::Code(helper) => is_playwright(&project.code[helper]),
        _ => false,
    });
    if is_playwright(file) || through_fixtures {
        return Some(Runner::Playwright);
    }
    let is_cypress = path::ancestors(&file.path).any(|folder| path::file_name(folder) == "cypress")
        || path::stem(&file.path).ends_with(".cy");
    is_cypress.then_some(Runner::Cypress)
}

/// What the tests of one folder and one command have in common.
struct Shared {
    launcher: Arc<Launcher>,
    setup: Setup,
}

pub fn test_files(project: &ProjectView, tests: &[(FileId, Runner)]) -> Vec<TestFile> {
    let mut started: BTreeMap<(&str, &str), Shared> = BTreeMap::new();
    let mut files = Vec::new();
    for &(id, runner) in tests {
        let file = &project.code[id];
        let has_config = |folder: &&str| {
            let name = |extension| format!("{}.config.{extension}", runner.as_str());
            CONFIG_EXTENSIONS.iter().any(|extension| project.has(folder, &name(extension)))
        };
        let folder = path::ancestors(&file.path).find(has_config).unwrap_or("");
        let command = match runner {
            Runner::Playwright => "playwright test",
            _ if file.path.contains("cypress/") => "cypress run",
            _ => "cypress run --component",
        };
        let Shared { launcher, setup } = started.entry((folder, command)).or_insert_with(|| {
            let launcher = Launcher {
                folder: folder.to_owned(),
                command: split_command(command),
                ..Launcher::default()
            };
            Shared { launcher: Arc::new(launcher), setup: application(project, folder) }
        });
        files.push(test_file(file, id, runner, launcher, std::slice::from_ref(setup)));
    }
    files
}

/// The modules that nothing imports, in the nearest folder that has some of the product.
fn application(project: &ProjectView, folder: &str) -> Setup {
    let code = project.code;
    let is_entry = |&id: &FileId| {
        let file = &code[id];
        let is_test = file.is_test || runner_of(project, file).is_some();
        file.family() == Family::JavaScript
            && !file.is_imported_by_product
            && (!is_test || file.path.contains("cypress/support/"))
    };
    let has_product = |folder: &&str| {
        code.files_under(folder)
            .any(|id| code[id].is_imported_by_product && runner_of(project, &code[id]).is_none())
    };
    let inside = format!("{folder}/");
    let home = path::ancestors(&inside).find(has_product).unwrap_or("");
    let entries = code.files_under(home).filter(is_entry);
    Setup::Shared(entries.map(|file| Setup::Run(code[file].module)).collect())
}
