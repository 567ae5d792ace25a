//! A project's file adds rows to the shared rules, as the built-in frameworks do.

use crate::support::{Fixture, text};

const PROJECT: &str = "--- app.py
import tiny
from flask import Flask
app = Flask(__name__)
@app.get('/a')
def a(): pass
@tiny.page('/b')
def b(): pass
";

const TINY: &str = r#"adds route_on
when *import{package: "tiny"}
route_on[router, method, path, handler, label, file, line] :=
    *decorator{name: "tiny.page", symbol: handler, site, file, line}, passed(position: 0)[site, _, path],
    router = file, method = "GET", label = null
"#;

fn with(name: &str, query: &str) -> Fixture {
    let project = Fixture::new(PROJECT);
    project.write(&format!(".codalog/queries/{name}.dl"), query);
    project
}

fn paths(project: &Fixture) -> Vec<String> {
    project.ask("?[path] := endpoints[_, path, _, _, _]")
}

#[test]
fn a_projects_framework_reaches_the_built_in_queries() {
    let project = with("tiny", TINY);
    assert!(project.stdout(&["routes"]).contains("/b"));
    assert!(project.stdout(&["entry-points"]).contains("GET /b"));
    assert_eq!(paths(&project), ["/a", "/b"]);
}

#[test]
fn entry_points_and_requests_show_names_and_places() {
    let project = Fixture::new(
        "--- a.go\npackage main\nfunc main() {}\n--- b.js\nfunction load() { fetch('/pets'); }\n",
    );
    let words =
        |query: &str| Vec::from_iter(project.stdout(&[query]).split_whitespace().skip(4)).join(" ");
    assert_eq!(words("entry-points"), "main a.go main a.go:2");
    assert_eq!(words("requests"), "load GET /pets b.js:1");
}

#[test]
fn a_built_in_that_takes_a_projects_rows_still_uses_the_built_ins() {
    let project = with("tiny", TINY);
    project.write(".codalog/queries/served.dl", "?[x] := x = 1");
    assert_eq!(project.rows(&["routes"]).len(), 2);
}

#[test]
fn a_file_counts_only_when_its_condition_holds() {
    assert_eq!(paths(&with("tiny", &TINY.replace("\"tiny\"", "\"other\""))), ["/a"]);
}

#[test]
fn only_a_file_that_adds_replaces_a_built_in_framework() {
    assert_eq!(paths(&with("flask", TINY)), ["/b"]);
    assert_eq!(paths(&with("flask", "?[x] := x = 1")), ["/a"]);
}

#[test]
fn a_project_can_share_a_rule_of_its_own() {
    let project = with("owners", "shared\n?[name] <- []");
    assert_eq!(project.ask("?[count(name)] := owners[name]"), ["0"]);
    assert_eq!(project.ask("?[x] := x = 1, not owners[x]"), ["1"]);
    project.write(".codalog/queries/ours.dl", "adds owners\nowners[name] <- [['Ann']]");
    assert_eq!(project.rows(&["owners"]), ["Ann"]);
}

#[test]
fn the_words_of_the_header_can_still_name_rules() {
    let query = "shared[x] := x = 1\nadds[x] := shared[x]\nwhen[x] := adds[x]\n?[x] := when[x]";
    assert_eq!(Fixture::new(PROJECT).ask(query), ["1"]);
}

#[test]
fn a_mistake_fails_the_answer_and_names_its_cause() {
    for (from, to, expected) in [
        ("route_on", "route_no", "no shared rule is named `route_no`"),
        ("route_on", "calls", "no shared rule is named `calls`"),
        ("adds route_on", "adds mounts", "has no rule `mounts` to add"),
        ("[router, method", "[method", "has 7 columns, not 6"),
        ("package: \"tiny\"", "module: \"tiny\"", "needs a column that is indexed"),
        ("package: \"tiny\"", "package", "compares columns of text with strings"),
        ("*import", "*imports", "no relation is named `imports`"),
        ("label = null", "label = (", "tiny.dl"),
    ] {
        let output = with("tiny", &TINY.replace(from, to)).output(&["routes"]);
        assert!(!output.status.success(), "{to}");
        assert!(text(&output.stderr).contains(expected), "{to}: {}", text(&output.stderr));
    }
    assert!(with("tiny", TINY).error(&["tiny"]).contains("only adds rows"));
}

#[test]
fn a_framework_may_name_what_the_project_does_not_call() {
    let unused = "route_on[site, m, p, h, l, file, line] :=
        *call_site{site, name: 'subscribe', file, line}, m = 'GET', p = '/c', h = null, l = null";
    let output = with("tiny", &format!("{TINY}{unused}")).output(&["routes"]);
    assert!(text(&output.stdout).contains("/b"));
    assert!(!text(&output.stderr).contains("subscribe"), "{}", text(&output.stderr));
}

#[test]
fn routes_names_a_framework_that_no_file_reads() {
    let project = Fixture::new("--- app.py\nimport bottle\n--- tests/test_a.py\nimport sanic\n");
    let notes = text(&project.output(&["routes"]).stderr);
    assert!(notes.contains("Bottle are not read, and app.py:1"), "{notes}");
    assert!(!notes.contains("Sanic"));
    project.write(".codalog/queries/bottle.dl", TINY.replace("\"tiny\"", "\"bottle\""));
    assert!(!text(&project.output(&["routes"]).stderr).contains("not read"));
}

#[test]
fn the_manuals_framework_gives_the_routes_that_it_shows() {
    let page = include_str!("../../docs/frameworks.md");
    let project = Fixture::new("");
    let mut shown = None;
    for (info, content) in
        page.split("\n```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'))
    {
        if let Some((_, file)) = info.split_once(' ') {
            project.write(file, format!("{content}\n"));
        }
        shown = shown.or(content.strip_prefix("$ codalog routes\n"));
    }
    assert_eq!(Some(project.stdout(&["routes"]).trim_end()), shown);
}
