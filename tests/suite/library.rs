//! The built-in queries pass their tests in `tests/queries`, and the tutorial's examples hold.

use std::path::Path;

use crate::support::{Fixture, text};

/// They need a past or the model, or give only ids. Other modules here test them.
const TESTED_ELSEWHERE: [&str; 6] =
    ["broken-uses", "changes", "may-run", "similar", "stands-for", "steps"];

/// Their rows hold nodes. The tests of the frameworks' files go through them.
const BENEATH_FRAMEWORKS: &str = "called-on chains injects items-of made member-of mounts moves origins \
    default-export django-view exported-as files-of library-base marked \
    client-calls made-by declared-requests hidden-requests verb-sites client-hidden client-redirects leads-to steps-across \
    passed route-on router-prefix served site-named traced \
    ancestor annotated aspnet-conventions derives listed listed-at singular wanted \
    go-call go-registered go-registers go-serves go-tables go-targets \
    laravel-call laravel-groups laravel-resources rails-call rails-option rails-scopes";

#[test]
fn every_built_in_query_passes_its_test() {
    let project = Fixture::new("--- a.py\n");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/queries");
    let rules = project.ask("?[name] := *rule{name, doc, origin: 'built-in'}, doc != ''");
    let topics = std::fs::read_dir(folder.join("../../datalog")).unwrap().flatten();
    let listed = topics.filter(|topic| topic.path().is_dir() && topic.file_name() != "internal");
    let files = listed.flat_map(|topic| topic.path().read_dir().unwrap());
    assert_eq!(rules.len(), files.count(), "all parse, and have a description");
    let tests = rules.iter().filter(|name| !TESTED_ELSEWHERE.contains(&name.as_str()));
    let tests = tests.filter(|&name| BENEATH_FRAMEWORKS.split(' ').all(|other| other != name));
    let output = project
        .command(&["queries", "test"])
        .args(tests.map(|name| folder.join(format!("{name}.test"))))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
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
