//! The code keeps the shape that `docs/architecture.md` describes, and the documented commands run.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Fixture, text};

/// Each module imports only from those before it.
const LAYERS: &str = "error settings web source lang extract resolve store index reach query search journal analysis render agent mcp cli";
const HOMES: [(&str, &str); 4] =
    [("cozo", "store"), ("heed", "store"), ("rmcp", "mcp"), ("clap", "cli")];

fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = ignore::Walk::new(&folder).flatten().map(ignore::DirEntry::into_path);
    let paths = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    paths
        .map(|path| {
            (path.strip_prefix(&folder).unwrap().to_owned(), fs::read_to_string(&path).unwrap())
        })
        .collect()
}

#[test]
fn imports_run_one_way_and_each_library_has_one_home() {
    let layer = |name: &str| LAYERS.split(' ').position(|layer| layer == name);
    let (path, mut seen) = (Regex::new(r"\bcrate::(\w+|\{[\w, ]+\})").unwrap(), 0);
    for (file, source) in files("src", "rs") {
        let module = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main", "build", "fuzz"].contains(&module) {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("{module} has no layer"));
        for used in path
            .captures_iter(&source)
            .flat_map(|found| found.get(1).unwrap().as_str().split(['{', '}', ',', ' ']))
        {
            assert!(layer(used) <= Some(own), "{} uses {used}", file.display());
            seen += 1;
        }
        for (library, home) in HOMES {
            assert!(
                module == home || !source.contains(&format!("{library}::")),
                "{} names {library}",
                file.display()
            );
        }
    }
    assert!(seen > 100);
}

/// Each page's `sh` blocks run in turn on the project in `manual.txt`. Exit code 1 means findings.
#[cfg(unix)]
#[test]
fn the_documented_commands_run() {
    let mut count = 0;
    let pages = files("docs", "md").into_iter().filter(|(path, _)| path != Path::new("queries.md"));
    for (path, page) in
        pages.chain([("README.md".into(), include_str!("../../README.md").to_owned())])
    {
        let project = Fixture::repository(include_str!("manual.txt"));
        let blocks =
            page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        for (info, content) in blocks {
            if let Some((_, file)) = info.split_once(' ') {
                project.write(file, format!("{content}\n"));
            }
            for command in content
                .replace("\\\n", "")
                .lines()
                .filter(|line| info == "sh" && line.starts_with("codalog "))
            {
                let output = project.shell(command);
                assert!(
                    matches!(output.status.code(), Some(0 | 1)),
                    "{}: {command}\n{}",
                    path.display(),
                    text(&output.stderr)
                );
                count += 1;
            }
        }
    }
    assert!(count > 20);
}
