//! Checks, their baseline, and the tests of saved queries.

use serde_json::{Value, json};

use crate::support::{Fixture, SHOP, text};

const LAYERS: &str = r#"## Views must not reach the database.
check error
?[file, line, message] :=
    *symbol{id: view, file, line, name}, starts_with(file, "shop/views"),
    calls+[view, target], *symbol{id: target, file: "shop/db.py"},
    message = concat(name, ": 100% wrong,\n::error::")
"#;

fn checked_shop() -> Fixture {
    let shop = Fixture::new(SHOP);
    shop.write(".codalog/queries/bounds.dl", LAYERS);
    shop
}

/// The exit code and standard output.
fn outcome(project: &Fixture, args: &[&str]) -> (i32, String) {
    let output = project.output(args);
    (output.status.code().unwrap(), text(&output.stdout))
}

#[test]
fn an_error_finding_fails_and_a_warning_does_not() {
    let shop = checked_shop();
    shop.write(
        ".codalog/queries/loud.dl",
        "## Too loud.\ncheck warning\n?[name] := *symbol{name}, name == 'Loud'",
    );
    let warning = ".codalog/queries/loud.dl:1: Too loud. name=Loud [warning: loud]\n";
    let error = "shop/views.py:5: checkout: 100% wrong,\\n::error:: [error: bounds]\n";
    assert_eq!(outcome(&shop, &["check"]), (1, format!("{error}{warning}")));
    assert_eq!(outcome(&shop, &["check", "loud"]), (0, warning.to_owned()));
    assert!(shop.error(&["check", "callers"]).contains("`callers` is no check"));
}

#[test]
fn findings_are_also_annotations_and_sarif() {
    let shop = checked_shop();
    let annotation =
        "::error file=shop/views.py,line=5,title=bounds::checkout: 100%25 wrong,%0A::error::\n";
    assert_eq!(outcome(&shop, &["check", "--format", "github"]), (1, annotation.to_owned()));
    let log: Value =
        serde_json::from_str(&outcome(&shop, &["check", "--format", "sarif"]).1).unwrap();
    let (run, place) = (
        &log["runs"][0],
        json!({ "artifactLocation": { "uri": "shop/views.py" }, "region": { "startLine": 5, "startColumn": 1, "endLine": 5, "endColumn": 21 } }),
    );
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);
    assert!(
        shop.error(&["callers", "send", "--format", "sarif"]).contains("is for `codalog check`")
    );
}

#[test]
fn a_check_that_cannot_run_fails_the_run_but_not_the_others() {
    for broken in [
        "check error\n?[x] :=",
        "check error\n?[x] := *symbl{x}",
        "param x: Int\ncheck error\n?[x] := x = $x",
    ] {
        let shop = checked_shop();
        shop.write(".codalog/queries/broken.dl", broken);
        let output = shop.output(&["check"]);
        assert_eq!(output.status.code(), Some(2));
        assert!(
            text(&output.stdout).contains("checkout") && text(&output.stderr).contains("broken.dl")
        );
    }
}

#[test]
fn a_baseline_excuses_old_findings_wherever_they_move_but_no_new_one() {
    let shop = checked_shop();
    assert_eq!(outcome(&shop, &["check", "--update-baseline"]), (0, String::new()));
    let path = shop.root().join(".codalog/baseline.json");
    let saved: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let accepted = json!({ "bounds": { "shop/views.py": { "checkout: 100% wrong,\n::error::": ["checkout"] } } });
    assert_eq!(saved, json!({ "version": 2, "accepted": accepted }));

    let view = "def checkout():\n    db.save(1)\n";
    shop.write("shop/views.py", format!("from shop import db\n{view}"));
    assert_eq!(outcome(&shop, &["check"]), (0, String::new()));
    assert_eq!(outcome(&shop, &["check", "--no-baseline"]).0, 1);
    shop.write("shop/views.py", format!("from shop import db\n{view}{view}"));
    assert_eq!(outcome(&shop, &["check"]).1.lines().count(), 1);

    for (content, expected) in
        [("<<<<<<< ours", "is not a baseline"), (r#"{"version": 3}"#, "is of version 3")]
    {
        std::fs::write(&path, content).unwrap();
        assert!(shop.error(&["check", "--update-baseline"]).contains(expected));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn a_new_query_runs_describes_itself_and_passes_its_own_test() {
    let shop = Fixture::new(SHOP);
    shop.stdout(&["queries", "new", "described"]);
    assert!(shop.stdout(&["queries"]).contains("described"));
    assert!(shop.stdout(&["queries", "show", "described"]).starts_with("## Functions should"));
    assert_eq!(
        shop.stdout(&["described", "--help"]),
        "Functions should have a description.\n\nUsage: codalog described [path=VALUE]\n\n\
         Parameters:\n  path: Path = \"\"  only files whose path starts with this\n\n\
         Columns: file, line, message\n\nExample:\n  codalog described --format json\n"
    );
    assert_eq!(shop.json(&["described", "path=shop/db"]).len(), 2);
    assert_eq!(outcome(&shop, &["queries", "test"]), (0, "1 passed, 0 failed\n".to_owned()));
    for (name, expected) in
        [("described", "already a query"), ("check", "already a command"), ("../x", "cannot name")]
    {
        assert!(shop.error(&["queries", "new", name]).contains(expected));
    }
}

#[test]
fn a_query_test_fails_both_ways_and_must_test_something() {
    let shop = checked_shop();
    let case = "=== direct\r\n--- shop/db.py\r\ndef save(): pass\r\n--- shop/views.py\r\nfrom shop.db import save\r\ndef show(): save()\r\n";
    shop.write(
        ".codalog/queries/bounds.test",
        format!("{case}>>>\r\nline,file\r\n7,shop/views.py\r\n"),
    );
    let (code, report) = outcome(&shop, &["queries", "test"]);
    let faults = "bounds.test:7: direct\n    missing:    7,shop/views.py\n    unexpected: 2,shop/views.py\n0 passed, 1 failed\n";
    assert!(code == 1 && report.ends_with(faults), "{report}");
    for (test, expected) in [
        (case, "tests nothing"),
        ("", "has no cases"),
        ("--- ../a.py\n>>>\n", "outside the test's project"),
    ] {
        shop.write(".codalog/queries/bounds.test", test);
        assert!(shop.error(&["queries", "test"]).contains(expected));
    }
}

#[test]
fn a_check_whose_path_matches_no_file_is_an_error() {
    let shop = Fixture::new(SHOP);
    for body in
        ["starts_with(file, 'web/')", "starts_with(file, $layer)", "*symbol{file: 'web/db.py'}"]
    {
        shop.write(
            ".codalog/queries/layer.dl",
            format!(
                "param layer: String = 'web/'\ncheck error\n?[file] := *file{{path: file}}, {body}"
            ),
        );
        crate::support::has(&shop.error(&["check"]), &["`web/", "matches no file"]);
    }
    assert!(shop.error(&["untested", "path=web"]).contains("`web` matches no file"));
    assert_eq!(shop.rows(&["untested", "path=./shop/v"]).len(), 1);
}

#[test]
fn an_accepted_breach_of_layers_may_take_another_way_but_hides_no_new_one() {
    let project = Fixture::new(
        "--- shop.py\nimport lib\n--- lib.py\nimport web\n--- via.py\nimport web\n--- web.py\n--- db.py\n",
    );
    project.write(".codalog/queries/apart.dl", "check error\n?[file, line, message] := layers(from: 'shop.py', to: 'web.py,db.py')[file, line, message]");
    project.stdout(&["check", "--update-baseline"]);
    project.write("lib.py", "import via\n");
    assert_eq!(project.stdout(&["check"]), "");
    project.write("lib.py", "import via, db\n");
    assert_eq!(
        text(&project.output(&["check"]).stdout),
        "shop.py:1: loads db.py | lib.py -> db.py [error: apart]\n"
    );
    assert!(project.error(&["dead-code", "verdict=unsued"]).contains("is one of: unused"));
}
