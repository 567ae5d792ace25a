//! Chains of calls through helpers, the way that a value takes, and constant strings. Which sites get
//! which edges is in `tests/accuracy/cases/flow.txt`.

use crate::support::{Fixture, has, text};

const HELPERS: &str = "--- a.py
def wash(): pass
def dry(): pass
def run(step):
    step()
def retry(step):
    run(step)
def morning():
    retry(wash)
def evening():
    retry(dry)
def day():
    morning()
";

/// The names along the chain from one symbol to another.
fn chain(project: &Fixture, from: &str, to: &str) -> Vec<String> {
    let rows = project.json(&["call-path", from, to]);
    rows.iter()
        .map(|row| format!("{}:{}", row["qualified"].as_str().unwrap(), row["line"]))
        .collect()
}

/// Each name in one direction of a blast radius, with its depth.
fn radius(project: &Fixture, symbol: &str, direction: &str) -> Vec<String> {
    let rows = project.json(&["blast-radius", symbol, "depth=9"]).into_iter();
    let rows = rows.filter(|row| row["direction"] == direction);
    rows.map(|row| format!("{} {}", row["depth"], row["qualified"].as_str().unwrap())).collect()
}

fn flow(project: &Fixture) -> Vec<String> {
    project.ask(
        r#"?[edge] := *flow{caller, callee, line}, *symbol{id: caller, qualified: a},
            *symbol{id: callee, qualified: b}, edge = concat(a, ":", to_string(line), " ", b)"#,
    )
}

#[test]
fn a_helper_joins_no_caller_to_the_function_of_another() {
    let project = Fixture::new(HELPERS);
    assert_eq!(flow(&project), ["run:4 dry", "run:4 wash"]);
    assert_eq!(
        chain(&project, "day", "wash"),
        ["day:12", "morning:8", "retry:6", "run:4", "wash:1"]
    );
    assert_eq!(chain(&project, "retry", "dry"), ["retry:6", "run:4", "dry:2"]);
    assert!(chain(&project, "day", "dry").is_empty());
    assert_eq!(radius(&project, "wash", "caller"), ["1 run", "2 retry", "3 morning", "4 day"]);
    assert_eq!(radius(&project, "evening", "callee"), ["1 retry", "2 run", "3 dry"]);
    assert_eq!(radius(&project, "run", "callee"), ["1 wash", "1 dry"]);
    let reached = r#"?[name] := *symbol{id: start, name: "morning"}, steps+[start, node],
        stands_for[node, id], *symbol{id, name}"#;
    assert_eq!(project.ask(reached), ["retry", "run", "wash"]);
    let impact = project.stdout(&["impact", "wash", "--depth", "9"]);
    has(&impact, &["run [flow]", "retry", "day"]);
    assert!(!impact.contains("evening"), "{impact}");
}

#[test]
fn nor_does_a_wrapper_or_an_object_that_keeps_its_function() {
    let project = Fixture::new(
        "--- a.py
def logged(function):
    def wrapper(): function()
    return wrapper
@logged
def load(): pass
@logged
def save(): pass
def start(): load()
class Task:
    def __init__(self, work): self.work = work
    def run(self): self.work()
def wash(): pass
def dry(): pass
def morning(): Task(wash).run()
def evening(): Task(dry).run()
",
    );
    assert_eq!(radius(&project, "save", "caller"), ["1 logged.wrapper"]);
    assert_eq!(radius(&project, "start", "callee"), ["1 logged.wrapper", "1 load"]);
    assert_eq!(chain(&project, "morning", "wash"), ["morning:14", "Task.run:11", "wash:12"]);
    assert!(chain(&project, "morning", "dry").is_empty());
}

#[test]
fn a_closure_and_a_kept_object_are_reached_from_those_that_made_them() {
    let project = Fixture::new(
        "--- a.py
def wash(): pass
def dry(): pass
def outer(step):
    def inner(): step()
    inner()
def morning(): outer(wash)
def evening(): outer(dry)
class Task:
    def __init__(self, work): self.work = work
    def run(self): self.work()
class App:
    def __init__(self): self.task = Task(wash)
    def start(self): self.task.run()
def other(): return Task(dry)
",
    );
    assert_eq!(
        chain(&project, "morning", "wash"),
        ["morning:6", "outer:5", "outer.inner:4", "wash:1"]
    );
    assert_eq!(chain(&project, "App.start", "wash"), ["App.start:13", "Task.run:10", "wash:1"]);
    assert!(chain(&project, "morning", "dry").is_empty());
    assert!(chain(&project, "App.start", "dry").is_empty());
}

#[test]
fn a_call_that_flow_adds_to_is_neither_broken_nor_doubtful() {
    let decorator = "def logged(f):\n    def wrapper(): f()\n    return wrapper\n";
    let load = "from log import logged\n@logged\ndef load(): pass\n";
    let project = Fixture::repository(&format!(
        "--- log.py\n{decorator}--- a.py\n{load}--- use.py\nfrom a import load\ndef main(): load()\n\
         --- box.py\nclass Box:\n    def shut(self): pass\ndef close(it): it.shut()\nclose(Box())\n"
    ));
    project.write("a.py", "");
    project.write("b.py", load);
    project.edit("use.py", "from a", "from b");
    assert!(project.json(&["broken-uses"]).is_empty());
    assert!(project.json(&["possible-callers", "Box.shut"]).is_empty());
    let callers = project.output(&["callers", "Box.shut"]);
    has(&text(&callers.stderr), &["1 call of it"]);
    assert!(!text(&callers.stderr).contains("possible-callers"));
}

#[test]
fn many_sites_with_many_targets_are_cut_short_and_the_others_stay() {
    const COUNT: usize = 400;
    let project = Fixture::new(HELPERS);
    let lines = (0..COUNT).map(|n| format!("def f{n}(key): TABLE[key]()\nTABLE['{n}'] = f{n}\n"));
    project.write("table.py", format!("TABLE = {{}}\n{}", String::from_iter(lines)));
    let output = project.output(&["callers", "wash"]);
    has(&text(&output.stdout), &["a.py:4"]);
    has(&text(&output.stderr), &["value flow has reached its limit"]);
    let count: usize = project.ask("?[count(site)] := *flow{site}")[0].parse().unwrap();
    assert!(count < COUNT * COUNT, "{count}");
}

#[test]
fn a_table_that_all_share_leads_to_all_that_is_in_it() {
    let project = Fixture::new(
        "--- a.js
const commands = {};
function register(name, command) { commands[name] = command; }
function open() {}
function close() {}
register('open', open);
register('close', close);
function dispatch(name) { commands[name](); }
function main() { dispatch('x'); }
",
    );
    assert_eq!(radius(&project, "close", "caller"), ["1 dispatch", "2 main"]);
}

#[test]
fn the_way_of_a_value_is_printed() {
    let project = Fixture::new(HELPERS);
    let rows = project.json(&["flow-path", "dry"]).into_iter();
    let stops =
        rows.map(|row| format!("{} {} {}", row["kind"], row["what"], row["line"]).replace('"', ""));
    assert_eq!(
        Vec::from_iter(stops),
        ["function dry 2", "argument retry: step 10", "argument run: step 6", "call step() 4"]
    );
}

#[test]
fn edges_follow_edits_and_only_a_change_of_flow_is_solved_again() {
    let project = Fixture::new(HELPERS);
    let solves = || {
        let mut command = project.command(&["callers", "wash"]);
        let output = command.env("CODALOG_LOG", "codalog=debug").output().unwrap();
        String::from_utf8(output.stderr).unwrap().contains("solved")
    };
    assert!(solves());
    assert!(!solves());

    project.edit("a.py", "def run", "# A line more.\ndef run");
    assert!(!solves());
    assert_eq!(flow(&project), ["run:5 dry", "run:5 wash"]);

    project.write("b.py", "from a import run\ndef fold(): pass\nrun(fold)\n");
    assert!(solves());
    assert_eq!(flow(&project), ["run:5 dry", "run:5 fold", "run:5 wash"]);

    std::fs::remove_file(project.root().join("b.py")).unwrap();
    project.edit("a.py", "retry(dry)", "pass");
    assert_eq!(flow(&project), ["run:5 wash"]);
}

/// The callers of a symbol, and whether flow was solved for them.
fn callers(project: &Fixture, symbol: &str) -> (Vec<String>, bool) {
    let mut command = project.command(&["callers", symbol, "--format", "json"]);
    let output = command.env("CODALOG_LOG", "codalog=debug").output().unwrap();
    let rows: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
    let names = rows.iter().map(|row| row["caller"].as_str().unwrap().to_owned());
    (names.collect(), String::from_utf8(output.stderr).unwrap().contains(":solved"))
}

#[test]
fn a_member_is_solved_for_only_if_its_name_is_sought() {
    let project = Fixture::new(
        "--- a.py
class Dog:
    pass
def greet(pet): pet.speak()
greet(Dog())
",
    );
    assert!(callers(&project, "greet").1);

    project.edit("a.py", "    pass", "    def sit(self): pass");
    assert_eq!(callers(&project, "sit"), (vec![], false));
    assert!(flow(&project).is_empty());

    project.edit("a.py", "def sit", "def speak");
    assert_eq!(callers(&project, "speak"), (vec!["greet".to_owned()], true));
}

#[test]
fn the_callers_of_what_is_never_a_value_need_no_new_solution() {
    let project = Fixture::new(HELPERS);
    assert!(callers(&project, "morning").1);

    project.edit("a.py", "retry(dry)", "retry(wash)");
    assert_eq!(callers(&project, "morning"), (vec!["day".to_owned()], false));

    project.write("b.py", "from a import run, morning\nrun(morning)\n");
    assert_eq!(callers(&project, "morning"), (vec!["run".to_owned(), "day".to_owned()], true));
}

#[test]
fn a_damaged_solution_is_worked_out_again() {
    let project = Fixture::new(HELPERS);
    let before = flow(&project);
    let mut files =
        ignore::WalkBuilder::new(project.cache()).standard_filters(false).build().flatten();
    let saved = files.find(|entry| entry.file_name() == "flow").unwrap().into_path();
    let mut bytes = std::fs::read(&saved).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    std::fs::write(&saved, bytes).unwrap();
    assert_eq!(flow(&project), before);
}

/// The string that each call of `fetch` is given first. A `?` follows if a part is unknown.
fn urls(project: &Fixture) -> Vec<String> {
    let rows = project.json(&[
        "query",
        r#"?[file, line, url] := *call_site{site, name: "fetch", file, line},
            *argument{site, position: 0, value, is_whole, is_default},
            url = if(is_null(value), "none",
                concat(value, if(is_whole, "", "?"), if(is_default, " by default", "")))"#,
    ]);
    rows.iter().map(|row| row["url"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn strings_are_put_together_from_constants_in_any_file() {
    let project = Fixture::new(
        r#"--- settings.py
import os
API = os.environ.get("API", "/api")
USERS = API + "/users"
class Paths:
    login = "/login"
if os.name == "nt":
    HOME = "c:"
else:
    HOME = "/"
--- use.py
from settings import USERS, HOME, Paths
def main(user, other):
    fetch(USERS)
    fetch(f"{USERS}/{user.id}/posts")
    fetch("%s/%d" % (USERS, user))
    fetch("{}?next={to}".format(Paths.login, to=USERS))
    url = USERS
    url += other
    fetch(url)
    fetch(HOME)
    fetch("/a" if other else "/b")
"#,
    );
    let expected = [
        "/api/users by default",
        "/api/users/{id}/posts? by default",
        "/api/users/{user}? by default",
        "/login?next=/api/users by default",
        "none",
        "none",
        "none",
    ];
    assert_eq!(urls(&project), expected);
    let constants = "?[name, value] := *constant{symbol, value}, *symbol{id: symbol, name}";
    assert_eq!(project.json(&["query", constants]).len(), 3);

    project.edit("settings.py", "\"/api\"", "\"/v2\"");
    assert_eq!(urls(&project)[0], "/v2/users by default");
}

#[test]
fn a_string_is_certain_only_if_nothing_can_replace_it() {
    let project = Fixture::new(
        r#"--- a.py
ROOT = "/root"
def config(key, other): return key
class Page:
    path = "/page"
    def load(self, user):
        fetch(ROOT + "/a%20b/{}".format("c"))
        fetch(self.path)
        fetch(ROOT[1:])
        fetch(config("key", "other"))
        fetch(user.env("key", "other"))
        url = "/first"
        while url:
            fetch(url)
            url = user.next
"#,
    );
    let expected =
        ["/root/a%20b/c", "/page by default", "none", "none", "none", "/first by default"];
    assert_eq!(urls(&project), expected);
}

#[test]
fn each_language_joins_its_strings() {
    for (file, source) in [
        ("a.ts", "const B = '/api';\nfunction f(id: string) { fetch(`${B}/u/${id}`); }"),
        (
            "a.go",
            "package a\nconst B = \"/api\"\nfunc f(id string) { fetch(fmt.Sprintf(\"%s/u/%s\", B, id)) }",
        ),
        (
            "A.java",
            "class A { static final String B = \"/api\"; void f(String id) { fetch(B + \"/u/\" + id); } }",
        ),
        ("a.kt", "const val B = \"/api\"\nfun f(id: String) { fetch(\"${B}/u/$id\") }"),
        (
            "A.cs",
            "class A { const string B = \"/api\"; void F(string id) { fetch($\"{B}/u/{id}\"); } }",
        ),
        ("a.rb", "B = '/api'\ndef f(id)\n  fetch(\"#{B}/u/#{id}\")\nend"),
        ("a.php", "<?php\nconst B = '/api';\nfunction f($id) { fetch(B . \"/u/$id\"); }"),
        ("a.swift", "let B = \"/api\"\nfunc f(id: String) { fetch(\"\\(B)/u/\\(id)\") }"),
        (
            "src/lib.rs",
            "const B: &str = \"/api\";\nfn f(id: &str) { fetch(format!(\"{}/u/{id}\", B)); }",
        ),
    ] {
        let project = Fixture::new(&format!("--- {file}\n{source}\n"));
        assert_eq!(urls(&project), ["/api/u/{id}?"], "{file}");
    }
}
