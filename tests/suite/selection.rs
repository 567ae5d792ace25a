//! Which tests a change selects, why, and the commands that run them. The real runners are in
//! `tests/runners`.

use crate::support::{Fixture, has, sections, text};

const TWO_LANGUAGES: &str = "
--- pytest.ini
[pytest]
--- app.py
def rate(): return 1
RATES = {'usual': rate}
def price(kind): return RATES[kind]()
--- my tests/test_app.py
from app import price
def test_price(): price(input())
def test_idle(): pass
--- go.mod
module shop
--- tax/tax.go
package tax
func Rate() int { return 1 }
--- tax/tax_test.go
package tax
func TestRate(t *testing.T) { Rate() }
func TestIdle(t *testing.T) {}
";

fn with_both_changed() -> Fixture {
    let project = Fixture::repository(TWO_LANGUAGES);
    project.edit("app.py", "return 1", "return 2");
    project.edit("tax/tax.go", "return 1", "return 2");
    project
}

#[test]
fn each_edit_selects_the_tests_that_it_may_break_and_no_others() {
    for (title, case) in sections("===", include_str!("selection.txt")) {
        let (files, _) = case.split_once("\n>>> ").unwrap();
        let project = Fixture::repository(files);
        for (edit, expected) in sections(">>>", &case) {
            let (path, change) = edit.split_once(':').unwrap();
            match change.split_once(" => ").unwrap() {
                ("", new) => project.write(path, new),
                (old, new) => project.edit(path, old.trim_start(), &new.replace("\\n", "\n")),
            }
            let selected = project.stdout(&["impact", "-q"]);
            assert_eq!(selected.trim_end(), expected.trim_end(), "{title}: {edit}");
            project.git("add --all");
            project.git("reset --quiet --hard");
        }
    }
}

#[test]
fn the_ids_can_be_narrowed_to_one_runner() {
    let project = with_both_changed();
    let ids = |runner| project.stdout(&["impact", "-q", "--runner", runner]);
    assert_eq!(ids("pytest"), "my tests/test_app.py::test_price\n");
    assert_eq!(ids("go"), "./tax -run=^TestRate$\n");
    assert_eq!(ids("jest"), "");
    has(&project.error(&["impact", "-q", "--runner", "nose"]), &["nose", "pytest"]);
}

#[test]
fn a_dry_run_prints_a_command_for_each_runner() {
    let commands = with_both_changed().stdout(&["test", "--dry-run"]);
    has(&commands, &["-m pytest 'my tests/test_app.py::test_price'\n", "'-run=^(TestRate)$'\n"]);
    assert_eq!(commands.lines().count(), 2);
}

#[test]
fn a_selection_that_cannot_be_made_or_run_is_an_error() {
    has(&with_both_changed().error(&["test", "--since", "absent"]), &["git knows no commit"]);

    let ruby = Fixture::repository("--- a.rb\ndef f = 1\n--- spec/a_spec.rb\nrequire 'a'\nf\n");
    ruby.edit("a.rb", "1", "2");
    has(&ruby.error(&["test"]), &["spec/a_spec.rb"]);
}

#[test]
fn the_chain_that_selects_a_test_is_shown() {
    let project = with_both_changed();
    let chain = project.json(&["impact", "--why", "test_price"]);
    let names = Vec::from_iter(chain.iter().map(|link| link["qualified"].as_str().unwrap()));
    assert_eq!(names, ["test_price", "price", "RATES", "rate"]);
    has(&project.error(&["impact", "--why", "test_idle"]), &["is not selected"]);
    has(&project.error(&["impact", "--why", "test_absent"]), &["no test is named"]);
}

#[test]
fn every_file_that_git_calls_changed_is_listed() {
    let project = Fixture::repository(
        "--- a.py\ndef load(): open('a.sql')\n--- a.sql\n1\n--- a.png\n1\n--- NOTES.md\n1\n",
    );
    let before = project.output(&["impact"]);
    has(&text(&[before.stdout, before.stderr].concat()), &["nothing has changed"]);
    for file in ["a.sql", "a.png", "NOTES.md"] {
        project.write(file, [0, 255]);
    }
    let notes = ["a.py:load may read it", "cannot be traced", "no code names it"];
    has(&project.stdout(&["impact"]), &[&["a.sql", "a.png", "NOTES.md"], &notes[..]].concat());
}

#[test]
fn a_change_that_no_test_runs_is_still_compiled() {
    let project = Fixture::repository(TWO_LANGUAGES);
    project.edit("tax/tax.go", "func Rate", "var Broken int = \"s\"\nfunc Rate");
    assert_eq!(project.stdout(&["test", "--dry-run"]), "go test ./tax '-run=^$'\n");
}

#[test]
fn a_test_runs_with_the_config_that_takes_it() {
    let project = Fixture::repository(
        r#"
--- package.json
{ "scripts": { "test": "jest", "test:e2e": "jest --config e2e.json" },
  "jest": { "rootDir": "src", "testRegex": "\\.spec\\.ts$" } }
--- e2e.json
{ "testRegex": "e2e-spec.ts$" }
--- test/app.e2e-spec.ts
it("starts", () => {});
"#,
    );
    project.edit("test/app.e2e-spec.ts", "starts", "stops");
    let command = "jest --config=e2e.json --runTestsByPath test/app.e2e-spec.ts\n";
    assert_eq!(project.stdout(&["test", "--dry-run"]), command);
}

#[test]
fn a_function_may_run_what_it_hands_on_and_the_namesakes_in_classes_that_have_instances() {
    let project = Fixture::new(
        "
--- app.py
LIMIT = 3
UNREAD = 4
def by_size(item): return LIMIT

class Made:
    def shut(self): pass
    def spare(self): pass

class Idle:
    def shut(self): pass

def main(thing):
    Made()
    thing.shut()
    sorted([], key=by_size)
",
    );
    let live = project.ask("?[qualified] := may_run(from: 'main')[id], *symbol{id, qualified}");
    assert_eq!(live, ["<module>", "LIMIT", "Made", "Made.shut", "by_size", "main"]);
}

#[test]
fn a_script_is_taken_for_a_runner_only_if_it_starts_one() {
    let cases = [
        (r#""test": "node run.js", "clean": "rm -rf out/mocha""#, "npm test"),
        (r#""test": "mocha", "lint": "eslint --env jest test""#, "mocha test/a.test.js"),
        (r#""test": "cd . && mocha""#, "npm test"),
        (r#""test": "mocha -R ${STYLE:-dot}""#, "npm test"),
        (r#""test": "tsc; nyc -r text mocha -w test 2>&1""#, "mocha test/a.test.js"),
        (
            r#""test": "CI=1 vitest --update --pool forks""#,
            "CI=1 vitest run --pool=forks test/a.test.js",
        ),
        (
            r#""test": "npm run unit", "unit": "jest -w 2 --cache", "test:u": "jest -u""#,
            "jest -w 2 --cache --runTestsByPath test/a.test.js",
        ),
        (
            r#""test": "node --experimental-vm-modules node_modules/jest/bin/jest.js""#,
            "node --experimental-vm-modules node_modules/jest/bin/jest.js --runTestsByPath test/a.test.js",
        ),
    ];
    for (scripts, command) in cases {
        let project =
            Fixture::repository(&format!("--- package.json\n{{ \"scripts\": {{ {scripts} }} }}"));
        project.write("test/a.test.js", "it('runs', () => {});\n");
        assert_eq!(project.stdout(&["test", "--dry-run"]).trim_end(), command, "{scripts}");
    }
}

#[test]
fn pytest_can_be_asked_to_run_the_tests_of_unittest() {
    let project = Fixture::repository("--- a.py\n");
    project.write(
        "test_a.py",
        "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n",
    );
    has(&project.stdout(&["test", "--dry-run"]), &["-m unittest test_a\n"]);
    has(&project.stdout(&["test", "--dry-run", "--runner", "pytest"]), &["-m pytest test_a.py\n"]);
}
