//! The built-in queries pass their tests in `tests/queries`, and the tutorial's examples hold.

use std::path::Path;

use crate::support::{Fixture, text};

/// They need a past or the model, or give only ids. Other modules here test them.
const TESTED_ELSEWHERE: [&str; 8] = [
    "broken-uses",
    "changed-signatures",
    "changes",
    "client-hidden",
    "client-redirects",
    "leads-to",
    "may-run",
    "similar",
];

/// The unlisted rules that have no test are tested through the queries that they serve.
#[test]
fn every_built_in_query_passes_its_test() {
    let project = Fixture::new("--- a.py\n");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/queries");
    let test_of = |name: &str| folder.join(format!("{name}.test"));
    let rules = project.ask("?[name] := *rule{name, doc, origin: 'built-in'}, doc != ''");
    let topics = std::fs::read_dir(folder.join("../../datalog")).unwrap().flatten();
    let topics = topics.filter(|topic| topic.path().is_dir() && topic.file_name() != "internal");
    let files = topics.flat_map(|topic| topic.path().read_dir().unwrap());
    assert_eq!(rules.len(), files.count(), "all parse, and have a description");

    let mut untested = project.ask(
        "?[name] := *rule{name, text, is_listed}, is_listed || str_includes(text, '\\nadds ')",
    );
    untested.retain(|name| !test_of(name).exists());
    assert_eq!(untested, TESTED_ELSEWHERE);

    let tests = rules.iter().map(|name| test_of(name)).filter(|test| test.exists());
    let output = project.command(&["queries", "test"]).args(tests).output().unwrap();
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
}

#[test]
fn an_unlisted_query_is_found_by_its_name_alone() {
    let project = Fixture::new("--- a.py\n");
    project.write(".codalog/queries/one.dl", "unlisted\n?[n] := n = 1");
    project
        .write(".codalog/queries/two.dl", "unlisted[n] := one[m], n = m + 1\n?[n] := unlisted[n]");
    let lists = |command: &[&str], name: &str| {
        project.stdout(command).lines().any(|line| line.split(' ').next() == Some(name))
    };
    for name in ["one", "flask", "items-of"] {
        assert!(!lists(&["queries"], name), "{name}");
        assert!(lists(&["queries", "list", "--all"], name), "{name}");
    }
    assert!(lists(&["queries"], "two"));
    assert_eq!(project.rows(&["one"]), ["1"]);
    assert_eq!(project.rows(&["two"]), ["2"]);
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let page = include_str!("../../docs/queries.md");
    let blocks: Vec<(&str, &str)> =
        page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    let project = Fixture::new("");
    for (info, content) in &blocks {
        if let Some((_, path)) = info.split_once(' ') {
            project.write(path, format!("{content}\n"));
        }
    }
    let mut compared = 0;
    for (position, (_, query)) in
        blocks.iter().enumerate().filter(|(_, (info, _))| *info == "datalog")
    {
        let printed = project.piped(&["query", "-"], query);
        if let Some(("text", shown)) = blocks.get(position + 1) {
            assert_eq!(printed, format!("{shown}\n"), "{query}");
            compared += 1;
        }
    }
    assert!(compared >= 10);
    assert!(project.stdout(&["queries", "test"]).ends_with("0 failed\n"));
}

#[test]
fn the_finer_relations_hold_in_every_language() {
    let project = Fixture::new("");
    for entry in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/relations").read_dir().unwrap().flatten()
    {
        project.write(
            &format!(".codalog/queries/{}", entry.file_name().display()),
            std::fs::read(entry.path()).unwrap(),
        );
    }
    let output = project.output(&["queries", "test"]);
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
}
