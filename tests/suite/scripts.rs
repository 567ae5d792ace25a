//! Runs the cases in `tests/scripts`. Each is a small git repository and a session in a shell.
//!
//! ```text
//! === what the case shows    starts a case
//! --- pkg/a.py               starts one of its files; all are committed, even ignored ones
//! $ codalog callers f        a command for `sh`, run at the top of the repository
//! > regex                    matches what it prints, on either stream
//! ! regex                    does not match that
//! ? 1 2                      its exit code is one of these; without this line, any will do
//! ```

#![cfg(unix)]

use std::path::Path;

use rayon::prelude::*;
use regex::RegexBuilder;

use crate::support::{Fixture, sections};

fn holds(expectation: &str, printed: &str, code: i32) -> bool {
    let matches =
        |pattern| RegexBuilder::new(pattern).multi_line(true).build().unwrap().is_match(printed);
    match expectation.split_at(2) {
        ("> ", pattern) => matches(pattern),
        ("! ", pattern) => !matches(pattern),
        ("? ", codes) => codes.split(' ').any(|wanted| wanted == code.to_string()),
        _ => panic!("`{expectation}` is no expectation"),
    }
}

/// The first expectation of a case that fails.
fn fault(case: &str) -> Option<String> {
    let case = format!("\n{case}");
    let (files, _) = case.split_once("\n$ ").unwrap();
    if !case[files.len()..].lines().any(|line| line.starts_with(['>', '?'])) {
        return Some("it expects nothing, so it cannot fail".to_owned());
    }
    let project = Fixture::new(&format!("{files}\n"));
    project.git("init --quiet --initial-branch=main");
    project.git("add --all --force");
    project.git("commit --quiet --allow-empty --message=start");
    for (command, expectations) in sections("$", &case[files.len()..]) {
        let output = project.shell(&format!("exec 2>&1; {command}"));
        let printed = String::from_utf8_lossy(&output.stdout);
        let code = output.status.code().unwrap();
        let mut expectations = expectations.lines().filter(|line| !line.is_empty());
        if let Some(unmet) = expectations.find(|line| !holds(line, &printed, code)) {
            return Some(format!("$ {command}\nwanted {unmet}\ngot exit code {code}:\n{printed}"));
        }
    }
    None
}

fn check(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/scripts/{name}.txt"));
    let text = std::fs::read_to_string(path).unwrap();
    let cases = sections("===", &text);
    assert!(!cases.is_empty());
    let report = |(title, case): &(&str, String)| Some(format!("=== {title}\n{}\n", fault(case)?));
    let report: String = cases.par_iter().filter_map(report).collect();
    assert!(report.is_empty(), "\n{report}");
}

macro_rules! scripts {
    ($folder:literal: $($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(concat!($folder, "/", stringify!($name)));
        }
    )*};
}

scripts!(".": architecture callers checks components files gaps git handlers http modules packages overview preprocessor queries repositories review safety search since traces);

/// The current forms of each language, above all those that its grammar lacks or misreads.
mod syntax {
    use super::check;

    scripts!("syntax": bash c cpp csharp go java javascript kotlin php python ruby rust swift typescript);
}
