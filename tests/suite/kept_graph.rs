//! A server keeps the graph of what may run until something that it is made from changes.

use std::fs::{self, File};
use std::time::Duration;

use serde_json::json;

use crate::client::{Wire, request, said};
use crate::support::{Fixture, has};

const PAGES: &str = "--- .gitignore\npytest.ini\n--- page.html\n<p>{{ user.name }}</p>\n--- logo.png\n1\n\
    --- users.py\nclass User:\n    def title(self): pass\n\
    --- test_page.py\nfrom users import User\ndef test_page(): User()\n\
    --- check_page.py\nfrom users import User\ndef test_other(): User()\n";

/// A stamp vouches for a file only once the clock of its file system has moved on.
fn let_stamps_settle() {
    std::thread::sleep(Duration::from_millis(100));
}

fn impact(wire: &mut Wire) -> String {
    said(&wire.call("impact", json!({ "symbol": "User.title" }))).to_owned()
}

#[test]
fn many_calls_share_one_graph_which_outlasts_changes_that_do_not_concern_it() {
    let project = Fixture::new(PAGES);
    let_stamps_settle();
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut server = project.command(&["serve"]);
    server.env("CODALOG_LOG", "codalog=debug").stderr(File::create(log.path()).unwrap());
    let builds =
        || fs::read_to_string(log.path()).unwrap().matches("codalog::reach: close").count();
    let mut wire = Wire::greeted(server);
    let call = json!({ "name": "impact", "arguments": { "symbol": "User.title" } });
    for id in 10..30 {
        wire.send(request(id, "tools/call", call.clone()));
    }
    for _ in 10..30 {
        has(said(&wire.receive()["result"]), &["no test may run it"]);
    }
    project.write("logo.png", "2");
    has(&impact(&mut wire), &["no test may run it"]);
    assert_eq!(builds(), 1);
    project.edit("page.html", "name", "title");
    has(&impact(&mut wire), &["test_page.py::test_page"]);
    assert_eq!(builds(), 2);
}

#[test]
fn files_outside_the_index_are_never_stale_in_it() {
    let project = Fixture::new(PAGES);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let mut expect = |expected: &str| {
        has(&impact(&mut wire), &[expected]);
        // The next change must be seen in a graph that would else be kept.
        let_stamps_settle();
        has(&impact(&mut wire), &[expected]);
    };
    let remove = |file: &str| fs::remove_file(project.root().join(file)).unwrap();
    expect("no test may run it");
    project.write("templates/mail.txt", "{{ user.title }}");
    expect("test_page.py::test_page");
    project.write("pytest.ini", "[pytest]\npython_files = check_*.py\n");
    expect("check_page.py::test_other");
    project.edit("pytest.ini", "check_", "test_");
    expect("test_page.py::test_page");
    project.edit("templates/mail.txt", "title", "other");
    expect("no test may run it");
    project.edit("templates/mail.txt", "other", "title");
    expect("test_page.py::test_page");
    remove("templates/mail.txt");
    expect("no test may run it");
}
