//! A server keeps up with each of a project's repositories. `tests/scripts` has the other cases.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::client::{Wire, said};
use crate::support::{Fixture, has};

/// It asks until the stamps have settled and the watcher is trusted, and the answer must not change.
fn functions(wire: &mut Wire) -> String {
    let query = json!({ "query": "?[file, name] := *symbol{file, name, kind: 'function'}" });
    let first = said(&wire.call("datalog", query.clone())).to_owned();
    for _ in 0..2 {
        std::thread::sleep(Duration::from_millis(50));
        assert_eq!(said(&wire.call("datalog", query.clone())), first);
    }
    first
}

#[test]
fn a_server_follows_a_root_outside_and_the_agreement_to_it() {
    let project = Fixture::new(
        "--- .codalog/config.toml\n[index]\nroots = ['../server']\n--- a.py\ndef own(): pass\n",
    );
    project.write("../server/deep/b.py", "def first(): pass\n");
    project.write("../server/still/c.py", "def steady(): pass\n");
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let read = json!({ "path": "../server/deep/b.py" });
    assert!(!functions(&mut wire).contains("first"));

    project.stdout(&["roots", "allow"]);
    has(&functions(&mut wire), &["own", "../server/deep/b.py", "first"]);
    has(said(&wire.call("analyze_file", read.clone())), &["first"]);
    project.write("../server/deep/b.py", "def second(): pass\n");
    has(&functions(&mut wire), &["second"]);
    project.write("../server/deep/er/d.py", "def third(): pass\n");
    has(&functions(&mut wire), &["second", "third", "steady"]);
    project.write("../server/.gitignore", "er/\n");
    assert!(!functions(&mut wire).contains("third"));

    project.stdout(&["roots", "deny"]);
    assert!(!functions(&mut wire).contains("second"));
    has(said(&wire.call("analyze_file", read)), &["outside the project"]);
    wire.close();
}

#[test]
fn a_server_sees_a_folder_become_a_checkout_and_go() {
    let project = Fixture::new(
        "--- .gitignore\nmade.py\n--- a/made.py\ndef made(): pass\n--- a/b/kept.py\ndef kept(): pass\n",
    );
    let mut wire = Wire::greeted(project.command(&["serve"]));
    assert!(!functions(&mut wire).contains("made"));
    project.git("init --quiet a");
    has(&functions(&mut wire), &["made", "kept"]);
    project.write("a/new.py", "def new(): pass\n");
    has(&functions(&mut wire), &["made", "kept", "new"]);
    fs::remove_dir_all(project.root().join("a/.git")).unwrap();
    assert!(!functions(&mut wire).contains("made"));
    wire.close();
}
