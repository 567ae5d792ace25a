//! The impact of a change, on real git repositories.

use std::fs;

use crate::support::{Fixture, SHOP, has, text};

const CHANGED: &str = "?[file, qualified, change] := *changed{file, qualified, change}";

#[test]
fn an_edit_gives_its_symbol_what_depends_on_it_and_the_tests() {
    let shop = Fixture::repository(SHOP);
    assert!(shop.rows(&["impact"]).is_empty());
    shop.edit("shop/db.py", "def connect():\n    return None", "\n\ndef connect():\n    return 1");
    let rest = [
        "affected shop/db.py 8 save exact 1 connect() shop/db.py:connect",
        "affected shop/views.py 6 checkout exact 2 db.save(order) save -> shop/db.py:connect",
        "tests tests/test_views.py 4 test_checkout pytest 3 tests/test_views.py::test_checkout ",
    ];
    assert_eq!(
        shop.rows(&["impact"]),
        [&["changed shop/db.py 3 connect modified 0 def connect(): "], &rest[..]].concat()
    );
    assert_eq!(shop.stdout(&["impact", "-q"]), "tests/test_views.py::test_checkout\n");
    assert_eq!(shop.rows(&["impact", "db.py:connect"])[1..], rest);
}

#[test]
fn staged_unstaged_and_untracked_changes_count_whatever_git_is_set_to() {
    let shop = Fixture::repository(SHOP);
    for setting in [
        "color.ui always",
        "core.quotePath true",
        "core.pager false",
        "diff.external false",
        "diff.renames copies",
        "diff.noprefix true",
    ] {
        shop.git(&format!("config {setting}"));
    }
    shop.edit("shop/mail.py", "self.sent = []", "self.sent = [1]");
    shop.git("add --all");
    shop.edit("shop/views.py", "'again'", "'once more'");
    shop.edit("shop/db.py", "\n", "\r\n");
    shop.write("新 \"しい\".py", "def f(): pass\n");
    let expected = [
        "shop/mail.py Backend.__init__ modified",
        "shop/mail.py Backend.sent modified",
        "shop/views.py retry modified",
        "新 \"しい\".py <module> added",
        "新 \"しい\".py f added",
    ];
    assert_eq!(shop.ask(CHANGED), expected);
}

#[test]
fn a_rename_shows_the_callers_that_it_leaves_broken() {
    let project = Fixture::repository(
        "--- lib.py\nLIMIT = 1\ndef load(): pass\n--- gone.py\ndef drop(): pass\n\
         --- old.py\nimport lib\nfrom lib import load as read\nfrom gone import drop\ndef run(other):\n    read()\n    other.load()\n    drop()\n    return lib.LIMIT\n\
         --- mended.py\nfrom lib import load\ndef start(): load()\n",
    );
    project.write("lib.py", "def fetch(): pass\n");
    project.edit("mended.py", "load", "fetch");
    fs::remove_file(project.root().join("gone.py")).unwrap();
    let broken = "?[file, line, removed] := broken_uses[file, line, _, removed, _]";
    let expected = [
        "old.py 2 lib.py:load",
        "old.py 3 gone.py",
        "old.py 5 lib.py:load",
        "old.py 7 gone.py:drop",
        "old.py 8 lib.py:LIMIT",
    ];
    assert_eq!(project.ask(broken), expected);
    has(
        &project.stdout(&["impact"]),
        &[" lib.py load [removed]", " old.py:5 run [lib.py:load] | read()"],
    );
    has(&project.stdout(&["impact", "--format=mermaid"]), &["run"]);
}

#[test]
fn a_change_of_top_level_code_reaches_the_tests_that_import_it() {
    let shop = Fixture::repository(SHOP);
    shop.write("shop/db.py", shop.read("shop/db.py") + "import os\n");
    assert_eq!(shop.stdout(&["impact", "-q"]), "tests/test_views.py\n");
}

#[test]
fn a_long_call_is_shown_whole_and_a_read_leads_on_to_its_callers() {
    let project = Fixture::new(
        "--- a.py\nLIMIT = 1\ndef cap(a, b): return LIMIT\ndef run():\n    cap(\n        1,\n        2)\n",
    );
    has(&project.stdout(&["impact", "cap"]), &["a.py:4 run | cap(1, 2)"]);
    has(
        &project.stdout(&["impact", "LIMIT"]),
        &["a.py:2 cap [read]", "hop 2: cap -> a.py:LIMIT\n a.py:4 run"],
    );
}

#[test]
fn the_suggested_line_of_config_resolves_calls_on_a_proxy() {
    let project = Fixture::new(
        "--- db.py\nclass Wrapper:\n    def cursor(self): pass\nclass Proxy:\n    def __getattr__(self, name): pass\nconnection = Proxy()\n\
         --- app.py\nfrom db import connection\ndef run(): connection.cursor()\n",
    );
    let doubtful = project.stdout(&["impact", "Wrapper.cursor"]);
    has(&doubtful, &["doubtful: 1 on connection"]);
    let line = doubtful.split_once("those calls: ").unwrap().1.lines().next().unwrap();
    project.write(".codalog/config.toml", format!("[types]\n{line}\n"));
    has(&project.stdout(&["callers", "Wrapper.cursor"]), &["app.py:2"]);
}

#[test]
fn tests_are_named_for_their_runners_and_a_fixture_that_none_asks_for_is_no_test() {
    let project = Fixture::new(
        "--- app.py\ndef helper(): pass\ndef handler(): helper()\ndef run(): map(handler, [])\n\
         --- test_run.py\nfrom app import run\ndef test_run(): run()\n\
         --- test_data.py\nimport app, pytest\n@pytest.fixture\ndef test_data(): app.helper()\n\
         --- deep/tests/conftest.py\nimport app\ndef client(): app.helper()\n\
         --- a.js\nexport function helper() {}\n--- [id]/a.test.js\nimport { helper } from '../a.js'\nhelper()\n\
         --- go.mod\nmodule m\n--- p/a.go\npackage p\nfunc helper() {}\n--- p/a_test.go\npackage p\nfunc TestIt() { helper() }\n\
         --- lib.rs\nfn helper() {}\nmod tests {\n    #[test]\n    fn works() { super::helper() }\n}\n",
    );
    let ids = ".id./a.test.js\ntests::works\n./p -run=^TestIt$\ntest_run.py::test_run\n";
    assert_eq!(project.stdout(&["impact", "helper", "-q"]), ids);
}

#[test]
fn a_hub_says_to_run_everything() {
    let project = Fixture::new("--- core.py\ndef hub(): pass\n");
    (0..30).for_each(|n| {
        project.write(&format!("test_{n}.py"), "from core import hub\ndef test_it(): hub()\n")
    });
    has(&project.stdout(&["impact", "hub"]), &["run everything"]);
    assert_eq!(project.stdout(&["impact", "hub", "-q"]), ".\n");
}

/// Files are followed a few hundred at a time.
#[test]
fn among_many_test_files_a_class_counts_only_for_those_that_make_it() {
    let project = Fixture::new(
        "--- core.py\ndef start(job): job.run()\nclass Rare:\n    def run(self): pass\n\
         class Unmade:\n    def run(self): pass\n",
    );
    for number in 0..600 {
        let job = if number % 250 == 7 { "Rare()" } else { "None" };
        let test = format!("from core import start, Rare\ndef test_it(): start({job})\n");
        project.write(&format!("test_{number:03}.py"), test);
    }
    assert_eq!(
        project.stdout(&["impact", "Rare.run", "-q"]),
        "test_007.py::test_it\ntest_257.py::test_it\ntest_507.py::test_it\n"
    );
    assert_eq!(project.ask("?[name] := untested[_, _, name, _, _]"), ["Unmade.run"]);
}

#[test]
fn tests_are_found_where_each_call_may_run_any_of_many_overrides() {
    let project = Fixture::new(
        "--- a.test.ts\nimport { C0, C1 } from './core'\nnew C1().run(new C0())\n\
         --- b.test.ts\nimport { C1 } from './core'\nnew C1().run(new C1())\n",
    );
    let class =
        |n| format!("export class C{n} extends Base {{ run(next: Base) {{ next.run(next) }} }}\n");
    let classes = String::from_iter((0..800).map(class));
    project.write("core.ts", format!("class Base {{ run(next: Base) {{}} }}\n{classes}"));
    assert_eq!(project.stdout(&["impact", "C0.run", "-q"]), "a.test.ts\n");
}

#[test]
fn a_branch_is_compared_with_where_it_left_the_ref() {
    let shop = Fixture::repository(SHOP);
    shop.git("branch topic");
    shop.edit("shop/db.py", "None", "1");
    shop.commit();
    shop.git("checkout --quiet topic");
    shop.edit("shop/views.py", "'again'", "'later'");
    shop.commit();
    assert_eq!(shop.rows(&["query", CHANGED, "--since", "main"]), ["shop/views.py retry modified"]);

    let check = "check error\n?[file, line, message] := changes[file, line, message, _, _]";
    shop.write(".codalog/queries/touched.dl", check);
    assert_eq!(shop.stdout(&["check"]), "");
    assert_eq!(
        text(&shop.output(&["check", "--since", "main"]).stdout),
        "shop/views.py:10: retry [error: touched]\n"
    );
}

#[test]
fn a_root_below_the_top_of_its_repository_sees_its_own_changes() {
    let shop = Fixture::repository(SHOP);
    shop.edit("shop/db.py", "None", "1");
    shop.edit("tests/test_views.py", "(1)", "(2)");
    let below = shop.root().join("shop");
    assert_eq!(
        shop.rows(&["query", CHANGED, "-C", below.to_str().unwrap()]),
        ["db.py connect modified"]
    );
}

#[test]
fn without_a_past_there_is_a_reason_or_everything_is_new() {
    let project = Fixture::new("--- a.py\ndef f(): pass\n");
    assert!(project.error(&["impact"]).contains("changes are known from git"));
    project.git("init --quiet");
    assert_eq!(project.ask(CHANGED), ["a.py <module> added", "a.py f added"]);
    for since in ["--since=absent", "--since=--all"] {
        assert!(project.error(&["impact", since]).contains("git knows no commit"));
    }
}
