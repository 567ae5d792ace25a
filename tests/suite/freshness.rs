//! Every answer reflects the disk, and an updated index equals a new one.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use fastrand::Rng;

use crate::support::{Fixture, SHOP, text};

const CALLS: &str = "?[from, to] := *call{caller, callee}, label[caller, from], label[callee, to]";

/// These relations are computed for each query.
const SUPPLIED: &str =
    "changed added_import former_use embedding learned outcome similarity matching_line";

fn parsed(project: &Fixture, args: &[&str]) -> u64 {
    project.json(args)[0]["parsed"].as_u64().unwrap()
}

#[test]
fn only_changed_files_are_parsed_again() {
    let shop = Fixture::new(SHOP);
    assert_eq!([parsed(&shop, &["index"]), parsed(&shop, &["index"])], [4, 0]);
    shop.write("shop/db.py", "def save(order): pass\n");
    fs::rename(shop.root().join("tests"), shop.root().join("checks")).unwrap();
    assert_eq!(parsed(&shop, &["index"]), 1);
    assert_eq!(parsed(&shop, &["index", "--rebuild"]), 4);
}

#[test]
fn an_edited_file_is_not_parsed_again_however_often_it_is_renamed() {
    let project = Fixture::new("--- a.py\ndef old(): pass\n");
    project.stdout(&["index"]);
    project.write("a.py", "def new(): pass\n");
    assert_eq!(parsed(&project, &["index"]), 1);
    for (from, to) in [("a.py", "b.py"), ("b.py", "c.py")] {
        fs::rename(project.root().join(from), project.root().join(to)).unwrap();
        assert_eq!(parsed(&project, &["index"]), 0, "{to}");
    }
}

#[test]
fn a_new_file_satisfies_an_import_in_one_that_has_not_changed() {
    let project = Fixture::new("--- main.py\nfrom lib import f\nf()\n");
    assert!(project.ask(CALLS).is_empty());
    project.write("lib.py", "def f(): pass\n");
    assert_eq!(project.ask(CALLS), ["main.py:<module> lib.py:f"]);
    project.write(".gitignore", "lib.py\n");
    assert!(project.ask(CALLS).is_empty());
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Fixture::new("--- a.py\ndef aa(): pass\n");
    let (path, query) = (project.root().join("a.py"), "?[name] := *symbol{name, kind: 'function'}");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    assert_eq!(project.ask(query), ["aa"]);
    project.write("a.py", "def bb(): pass\n");
    fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(project.ask(query), ["bb"]);
}

#[test]
fn a_deleted_cache_is_made_again() {
    let shop = Fixture::new(SHOP);
    let before = shop.ask(CALLS);
    fs::remove_dir_all(shop.cache()).unwrap();
    assert_eq!(shop.ask(CALLS), before);
}

#[test]
fn processes_that_start_together_all_answer() {
    let shop = Fixture::new(SHOP);
    let commands: [&[&str]; 3] =
        [&["callers", "send"], &["index", "--rebuild"], &["callers", "send"]];
    let spawn =
        |args| shop.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let children: Vec<_> =
        commands.repeat(3).into_iter().map(|args| (args[0], spawn(args))).collect();
    for (command, child) in children {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        assert_eq!(text(&output.stdout).contains("checkout"), command == "callers");
    }
}

/// One query for all the rows of all the relations.
fn dump(project: &Fixture) -> String {
    let mut relations: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for row in project.json(&["schema"]) {
        let [relation, column] =
            ["relation", "column"].map(|title| row[title].as_str().unwrap().to_owned());
        relations.entry(relation).or_default().push(column);
    }
    relations.retain(|name, _| !SUPPLIED.split(' ').any(|supplied| supplied == name));
    let rule = |(name, columns): (String, Vec<String>)| {
        let columns = columns.join(", ");
        format!(
            "?[row, count(one)] := *{name}{{{columns}}}, row = ['{name}', {columns}], one = 1\n"
        )
    };
    // These two go through the postings.
    let indexed = "?[row, count(one)] := *symbol{id}, *call{callee: id, line}, row = [id, line], one = 1\n\
                   ?[row, count(one)] := name in ['run', 'C1'], *symbol{name, id}, row = [name, id], one = 1";
    relations.into_iter().map(rule).chain([indexed.to_owned()]).collect()
}

/// Gives the rows.
fn compare_with_a_new_index(project: &Fixture, everything: &str) -> String {
    let (updated, cache) = (project.stdout(&["query", everything]), project.cache().join("new"));
    // The facts stay, since they depend on nothing but a file's content.
    let roots = cache
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .flat_map(|build| build.path().read_dir().unwrap().flatten());
    roots
        .filter(|root| root.file_name() != "facts")
        .for_each(|root| fs::remove_dir_all(root.path()).unwrap());
    let new = text(
        &project
            .command(&["query", everything])
            .env("CODALOG_CACHE_DIR", cache)
            .output()
            .unwrap()
            .stdout,
    );
    let [stale, missing] = [[&updated, &new], [&new, &updated]]
        .map(|[a, b]| Vec::from_iter(a.lines().filter(|row| !b.contains(row)).take(5)));
    assert!(updated == new, "stale: {stale:#?}\nmissing: {missing:#?}");
    updated
}

const LIBRARY: &str = "\
class Mail:
    def deliver(self): pass
class Post:
    def deliver(self): pass
def connect():
    return Mail()
def unused(): pass
";

/// Each edit of a library, with how many files are resolved after it. One of them is the library.
#[test]
fn an_update_resolves_only_what_a_change_can_affect() {
    let project = Fixture::new(
        "--- send.py\nfrom lib import connect\nconnect().deliver()\n\
         --- post.py\nfrom lib import Post\nPost().deliver()\n\
         --- later.py\nimport lib\nlib.added()\n",
    );
    for (old, new, resolved) in [
        ("class Mail", "# A comment moves all below it.\nclass Mail", 1),
        ("    return Mail()", "    print(Post())\n    return Mail()", 1),
        ("def unused()", "def unused(flag)", 1),
        ("def unused", "def other(): pass\ndef unused", 1),
        ("return Mail()", "return Post()", 2),
        ("class Post:", "class Post(Mail):", 2),
        ("def unused", "def added", 2),
    ] {
        project.write("lib.py", LIBRARY);
        project.stdout(&["index"]);
        project.write("lib.py", LIBRARY.replace(old, new));
        assert_eq!(project.json(&["index"])[0]["resolved"], resolved, "{new}");
    }
}

fn lose_the_cached_facts(project: &Fixture) {
    for build in project.cache().read_dir().unwrap() {
        fs::remove_dir_all(build.unwrap().path().join("facts")).ok();
    }
}

#[test]
fn an_update_does_without_the_cached_facts() {
    let shop = Fixture::new(SHOP);
    let everything = dump(&shop);
    shop.stdout(&["index"]);
    lose_the_cached_facts(&shop);
    shop.write(
        "tests/test_views.py",
        shop.read("tests/test_views.py") + "def test_more(): checkout(2)\n",
    );
    assert_eq!(shop.json(&["index"])[0]["resolved"], 1);
    assert!(compare_with_a_new_index(&shop, &everything).contains("test_more"));
}

#[test]
fn a_preprocessed_file_is_parsed_again_with_its_view() {
    let project = Fixture::repository(
        "--- api.h\n#define API extern\nAPI int send(void);\n\
         --- send.c\n#include \"api.h\"\nint send(void) { return 1; }\n\
         --- main.c\n#include \"api.h\"\nint main(void) { return send(); }\n",
    );
    project.edit("send.c", "int send(", "int post(");
    project.stdout(&["index"]);
    lose_the_cached_facts(&project);
    assert_eq!(project.ask("?[file, name] := *former_use{file, name}"), ["main.c send"]);
}

#[test]
fn the_interfaces_of_a_go_type_keep_their_positions_when_they_trade_places() {
    let project = Fixture::new(
        "--- file.go\npackage io\ntype File struct{}\nfunc (File) Read() {}\nfunc (File) Write() {}\n",
    );
    let reader = "type Reader interface { Read() }\n";
    let writer = "type Writer interface { Write() }\n";
    let bases = "?[position, name] := *extends{base, position}, *symbol{id: base, name}";
    project.write("io.go", ["package io\n", reader, writer].concat());
    assert_eq!(project.ask(bases), ["0 Reader", "1 Writer"]);
    project.write("io.go", ["package io\n", writer, reader].concat());
    assert_eq!(project.ask(bases), ["0 Reader", "1 Writer"]);
    compare_with_a_new_index(&project, &dump(&project));
}

#[test]
fn random_edits_leave_the_index_equal_to_a_new_one() {
    let (project, mut rng) = (Fixture::new(""), Rng::with_seed(1));
    let everything = dump(&project);
    let mut seen = Vec::new();
    for _ in 0..25 {
        let [a, b, c] = [(); 3].map(|()| rng.usize(..4));
        let path = |n: usize| project.root().join(format!("m{n}.py"));
        match rng.usize(..8) {
            0 => drop(fs::remove_file(path(a))),
            1 => drop(fs::rename(path(a), path(b))),
            2 => project.write(".gitignore", format!("m{}.py", a + b)),
            3 => project.write(&format!("m{a}/__init__.py"), format!("from m{b} import *\n")),
            _ => project.write(
                &format!("m{a}.py"),
                format!("from m{b} import C{b}\nclass C{a}(C{b}):\n    def run(self): return C{b}()\n{}C{a}().run().run()\n", "\n".repeat(c)),
            ),
        }
        seen.push(compare_with_a_new_index(&project, &everything));
    }
    assert!(seen.iter().any(|rows| rows.contains("overrides")));
}
