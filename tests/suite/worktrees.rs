//! The graph tools answer for the git worktree that they are given.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Wire, said};
use crate::support::{Fixture, has};

const PROJECT: &str = "--- api/core.py\ndef save(): pass\n--- api/main.py\nfrom core import save\n";

fn calls_from(project: &Fixture, top: &str, caller: &str) {
    let code = format!("from core import save\ndef {caller}(): save()\n");
    project.write(&format!("{top}/api/main.py"), code);
}

fn impact(wire: &mut Wire, worktree: impl Into<Value>) -> String {
    said(&wire.call("impact", json!({ "symbol": "save", "worktree": worktree.into() }))).to_owned()
}

fn real(project: &Fixture, folder: &str) -> String {
    project.root().join(folder).canonicalize().unwrap().display().to_string()
}

#[test]
fn each_worktree_has_its_own_answers_as_they_come_and_go() {
    let project = Fixture::repository(PROJECT);
    calls_from(&project, ".", "in_main");
    let mut wire = Wire::greeted(project.command(&["serve"]));
    assert!(impact(&mut wire, Value::Null).starts_with("changed\n"));

    let nested = ".claude/worktrees/x";
    project.git(&format!("worktree add --quiet --detach {nested}"));
    project.git("worktree add --quiet --detach ../beside");
    calls_from(&project, nested, "in_nested");
    calls_from(&project, "../beside", "in_beside");
    let own = impact(&mut wire, Value::Null);
    has(&own, &[&format!("worktree: {} (if you work in another of the 3", real(&project, "."))]);
    for (folder, caller) in [(".", "in_main"), (nested, "in_nested"), ("../beside", "in_beside")] {
        let answer = impact(&mut wire, real(&project, folder));
        assert!(answer.starts_with(&format!("worktree: {}\n", real(&project, folder))), "{answer}");
        assert!(answer.contains(caller) && answer.matches(" in_").count() == 2, "{answer}");
        assert_eq!(impact(&mut wire, folder), answer);
    }
    let names = "?[name] := *symbol{name, kind: 'function'}";
    for (tool, mut arguments) in [
        ("explore", json!({ "query": "save" })),
        ("datalog", json!({ "query": names })),
        ("impact", json!({})),
    ] {
        arguments["worktree"] = nested.into();
        let answer = said(&wire.call(tool, arguments)).to_owned();
        assert!(answer.contains("in_nested") && !answer.contains("in_main"), "{answer}");
    }
    let missing = wire.call("impact", json!({ "symbol": "in_nested" }));
    has(missing["structuredContent"]["message"].as_str().unwrap(), &["`worktree`", "no symbol"]);

    calls_from(&project, nested, "edited");
    has(&impact(&mut wire, nested), &["edited"]);
    project.git(&format!("worktree remove --force {nested}"));
    project.git(&format!("worktree add --quiet --detach {nested}"));
    has(&impact(&mut wire, nested), &["no resolved call"]);
    project.git(&format!("worktree remove --force {nested}"));
    has(&impact(&mut wire, nested), &["is no git worktree", &real(&project, "../beside")]);
}

#[test]
fn any_other_folder_is_refused() {
    let project = Fixture::repository(PROJECT);
    project.git("clone --quiet . ../clone");
    project.git("worktree add --quiet --detach ../deleted");
    std::fs::remove_file(project.root().join("../deleted/.git")).unwrap();
    project.write(".git/worktrees/stale/gitdir", real(&project, "../clone/.git"));
    let mut wire = Wire::greeted(project.command(&["serve"]));
    for folder in ["../clone", "../deleted", "api", "..", "absent", "api/core.py"] {
        has(&impact(&mut wire, folder), &["is no git worktree", "it has no other"]);
    }
}

#[test]
fn a_root_below_the_top_is_the_same_folder_in_each_of_many_worktrees() {
    let project = Fixture::repository(PROJECT);
    let tops = ["../w1", "../w2", "../w3", "../w4", "../w5", "."];
    for (number, top) in tops.iter().enumerate() {
        if *top != "." {
            project.git(&format!("worktree add --quiet --detach {top}"));
        }
        calls_from(&project, top, &format!("caller{number}"));
    }
    let mut wire = Wire::greeted(project.command(&["serve", "-C", &real(&project, "../w1/api")]));
    // More are asked about than a server keeps, so the second round opens them again.
    for below in ["", "api"] {
        for (number, top) in tops.iter().enumerate() {
            let folder = Path::new(&real(&project, top)).join(below);
            let answer = impact(&mut wire, folder.to_str().unwrap());
            has(&answer, &[&format!("\n main.py:2 caller{number} ")]);
        }
    }
}
