//! A server keeps the graph of what may run until something that it is made from changes.

use std::fs::{self, File};
use std::time::Duration;

use serde_json::json;

use crate::client::{Wire, request, said};
use crate::limits::ring;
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

fn datalog(wire: &mut Wire, query: &str) -> String {
    said(&wire.call("datalog", json!({ "query": query }))).to_owned()
}

const TESTED: &str = "?[qualified] := *tested{symbol: id}, *symbol{id, qualified}";

#[test]
fn a_warm_worker_sees_each_edit() {
    let project = Fixture::new(PAGES);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let mut is_tested = |name: &str| {
        let first = datalog(&mut wire, TESTED);
        let_stamps_settle();
        assert_eq!(datalog(&mut wire, TESTED), first);
        first.contains(name)
    };
    assert!(!is_tested("User.title"));
    #[cfg(target_os = "linux")]
    let workers = project.workers();
    project.edit("page.html", "name", "title");
    assert!(is_tested("User.title"));
    project.write("users.py", "class User:\n    def __init__(self): added()\ndef added(): pass\n");
    assert!(is_tested("added") && !is_tested("User.title"));
    #[cfg(target_os = "linux")]
    assert!(workers.len() == 1 && project.workers() == workers);
}

const DECLARED_BY_MANIFEST: &str = r#"--- pom.xml
<project><artifactId>shop</artifactId><dependencies>
<dependency><groupId>a</groupId><artifactId>other</artifactId></dependency>
</dependencies></project>
--- .codalog/queries/courier.dl
adds injects
injects[into, provider] :=
    *dependency{name: "a:courier"}, *symbol{id: into, name: "order"}, *symbol{id: provider, name: "deliver"}
--- shop.py
def order(): pass
def deliver(): pass
--- test_shop.py
from shop import order
def test_order(): order()
"#;

#[test]
fn the_graph_follows_a_manifest_that_only_the_rules_of_a_framework_read() {
    let project = Fixture::new(DECLARED_BY_MANIFEST);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let mut is_tested = || {
        let_stamps_settle();
        let impact = said(&wire.call("impact", json!({ "symbol": "deliver" }))).to_owned();
        [
            impact.contains("test_shop.py::test_order"),
            datalog(&mut wire, TESTED).contains("deliver"),
        ]
    };
    assert_eq!(is_tested(), [false, false]);
    project.edit("pom.xml", "other", "courier");
    assert_eq!(is_tested(), [true, true]);
    project.edit("pom.xml", "courier", "other");
    assert_eq!(is_tested(), [false, false]);
}

/// Each attempt has far less time than the graph takes.
#[test]
fn a_query_that_times_out_on_the_graph_succeeds_when_it_is_asked_again() {
    let project = ring();
    project.stdout(&["index"]);
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let query = "?[count(file)] := *test{file} :timeout 0.05";
    has(&datalog(&mut wire, query), &["stopped after 0.05 s"]);
    assert!((0..3000).any(|_| !datalog(&mut wire, query).contains("stopped after")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_lists_no_folder_while_nothing_changes() {
    let project = Fixture::new(PAGES);
    project.write("templates/mail.txt", "");
    let_stamps_settle();
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let mut events = inotify::Inotify::init().unwrap();
    events.watches().add(project.root().join("templates"), inotify::WatchMask::OPEN).unwrap();
    // The first query lists it, and so does the server itself now and then.
    let lists = |_| {
        has(&datalog(&mut wire, TESTED), &["test_page"]);
        events.read_events(&mut [0; 4096]).is_ok()
    };
    let listings = Vec::from_iter((0..10).map(lists));
    assert!(listings[0] && listings.contains(&false), "{listings:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_worker_ends() {
    let project = Fixture::new(PAGES);
    let mut server = project.command(&["serve"]);
    server.env("CODALOG_WORKER_IDLE", "1");
    let mut wire = Wire::greeted(server);
    for _ in 0..2 {
        has(&datalog(&mut wire, TESTED), &["test_page"]);
        crate::support::until(|| project.workers().is_empty());
    }
}
