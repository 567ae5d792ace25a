//! The command line: its commands, formats and exit codes.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Fixture, SHOP, program, text};

#[test]
fn callers_are_listed_for_each_definition_with_their_lines() {
    assert_eq!(
        Fixture::new(SHOP).stdout(&["callers", "connect"]),
        "shop/db.py:connect\n  \
           shop/db.py:6     save    exact  connect()\n\
         \n\
         shop/mail.py:connect\n  \
           shop/mail.py:19  send    exact  connect().deliver(text)\n"
    );
}

#[test]
fn every_way_to_name_a_symbol_finds_it() {
    let shop = Fixture::new(SHOP);
    let id = &shop.ask(r#"?[id] := *symbol{id, qualified: "Loud.deliver"}"#)[0];
    let names = [
        "Loud.deliver",
        "Loud::deliver",
        "mail.py:Loud.deliver",
        "./shop/mail.py:14",
        "shop/mail.py:15",
        id,
    ];
    for name in names {
        let expected =
            "shop/mail.py:Loud.deliver shop/mail.py 19 send dispatch connect().deliver(text)";
        assert_eq!(shop.rows(&["callers", name]), [expected], "{name}");
    }
}

#[test]
fn each_printed_label_means_its_symbol_alone() {
    let project = Fixture::new(SHOP);
    project.write("twins.py", "def f(): pass\ndef f(): pass\nclass A:\n    def f(self): pass\n");
    let labels = project.json(&["run", "label"]);
    assert!(labels.len() > 20);
    for row in labels {
        let query = "param symbol: Symbol\n?[id] := id = $symbol";
        assert_eq!(
            project.json(&["query", query, row["label"].as_str().unwrap()]),
            [json!({ "id": row["id"] })]
        );
    }
}

#[test]
fn calling_a_class_calls_its_constructor() {
    let rows = Fixture::new(SHOP).rows(&["callees", "mail.py:connect"]);
    let callees: Vec<_> = rows.iter().map(|row| row.split(' ').nth(3).unwrap()).collect();
    assert_eq!(callees, ["shop/mail.py:Backend", "shop/mail.py:Backend.__init__"]);
}

#[test]
fn a_guess_is_no_edge_but_is_counted() {
    let shop = Fixture::new(SHOP);
    let output = shop.output(&["callers", "Backend.deliver"]);
    assert!(!text(&output.stdout).contains("retry"));
    assert!(text(&output.stderr).contains("1 in `codalog possible-callers Backend.deliver`"));
    assert_eq!(
        shop.rows(&["possible-callers", "Backend.deliver"]),
        ["shop/views.py 11 deliver courier courier.deliver('again')"]
    );
    assert!(!text(&shop.output(&["callers", "send"]).stderr).contains("possible-callers"));
}

#[test]
fn a_blast_radius_goes_up_and_down_but_never_sideways() {
    let rows = Fixture::new(SHOP).json(&["blast-radius", "save", "depth=2"]);
    let node = |row: &serde_json::Value| {
        format!("{} {} {}", row["depth"], row["direction"], row["qualified"])
    };
    let nodes: Vec<String> = rows.iter().map(|row| node(row).replace('"', "")).collect();
    assert_eq!(
        nodes,
        ["0 self save", "1 callee connect", "1 caller checkout", "2 caller test_checkout"]
    );
}

#[test]
fn unknown_names_get_near_matches() {
    let shop = Fixture::new(SHOP);
    for (args, expected) in [
        (&["callers", "chekout"][..], "no symbol is named `chekout`\nhelp: did you mean checkout"),
        (&["callers", "views.py:save"], "did you mean shop/db.py:save?"),
        (&["calers", "send"], "did you mean callers"),
        (&["statsu"], "did you mean status?"),
        (&["callers"], "the parameter `symbol: Symbol` needs a value"),
        (&["blast-radius", "send", "dept=2"], "did you mean depth?"),
        (&["blast-radius", "send", "depth=two"], r#"`depth: Int = 3` cannot be "two""#),
        (&["blast-radius", "send", "2"], "`2` needs a name"),
        (&["query", "-f", "absent.dl"], "cannot read absent.dl"),
    ] {
        let error = shop.error(args);
        assert!(error.contains(expected), "{args:?}: {error}");
    }
}

#[test]
fn each_format_keeps_text_as_text() {
    let project = Fixture::new("--- a.py\n");
    let query = r#"?[text, n, none] <- [["=1+1", -2, null], ["a,\"b\"\n\u001b", 3, null]]"#;
    for (format, expected) in [
        ("table", "text           n   none\n=1+1           -2\na,\"b\"\\n\\u{1b}  3\n"),
        ("csv", "text,n,none\n'=1+1,-2,\n\"a,\"\"b\"\"\n\u{1b}\",3,\n"),
        ("tsv", "text\tn\tnone\n'=1+1\t-2\t\n\"a,\"\"b\"\"\n\u{1b}\"\t3\t\n"),
        (
            "jsonl",
            "{\"text\":\"=1+1\",\"n\":-2,\"none\":null}\n{\"text\":\"a,\\\"b\\\"\\n\\u001b\",\"n\":3,\"none\":null}\n",
        ),
    ] {
        assert_eq!(project.stdout(&["query", query, "--format", format]), expected);
    }
    assert_eq!(
        project.json(&["query", query])[0],
        json!({ "text": "=1+1", "n": -2, "none": null })
    );
    assert_eq!(project.stdout(&["--format", "json", "query", "?[x] := *skipped{path: x}"]), "[]\n");
}

#[test]
fn a_check_with_findings_exits_with_one() {
    let shop = Fixture::new(SHOP);
    let code = |severity: &str, name: &str| {
        let query =
            format!("check {severity}\n?[file, line] := *symbol{{name: '{name}', file, line}}");
        shop.output(&["query", &query]).status.code()
    };
    assert_eq!(
        [code("error", "send"), code("error", "absent"), code("warning", "send")],
        [Some(1), Some(0), Some(0)]
    );
}

#[test]
fn a_query_comes_from_a_file_or_from_standard_input() {
    let shop = Fixture::new(SHOP);
    let query = "\u{feff}## Saved on Windows.\r\nparam name: String\r\n?[line] :=\r\n  *symbol{name: $name, line}\r\n";
    shop.write("q.dl", query);
    let path = shop.root().join("q.dl");
    assert_eq!(shop.rows(&["query", "-f", path.to_str().unwrap(), "name=send"]), ["18"]);

    let mut command = shop.command(&["query", "-", "name=send"]);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(query.as_bytes()).unwrap();
    assert_eq!(text(&child.wait_with_output().unwrap().stdout), "line\n18\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let shop = Fixture::new(SHOP);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = shop.command(&["run", "call-sites"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr).as_str()), (Some(0), ""));
}

#[test]
fn the_root_is_found_from_a_folder_within_it() {
    let shop = Fixture::new(SHOP);
    shop.write(".git", "gitdir: elsewhere");
    let mut command = Command::new(program());
    command.current_dir(shop.root().join("shop")).env("CODALOG_CACHE_DIR", shop.cache());
    let output = command.args(["callers", "checkout"]).output().unwrap();
    assert!(text(&output.stdout).contains("tests/test_views.py:5"));

    let output = Command::new(program()).args(["-C", "absent", "status"]).output().unwrap();
    assert!(text(&output.stderr).starts_with("error: cannot open absent"));
}

#[test]
fn the_schema_lists_columns_that_can_be_queried() {
    let shop = Fixture::new(SHOP);
    assert!(shop.stdout(&["schema"]).contains("call_site {"));
    let columns = shop.json(&["schema"]);
    let of_symbol = columns.iter().filter(|row| row["relation"] == "symbol");
    let names: Vec<_> = of_symbol
        .map(|row| row["column"].as_str().unwrap())
        .filter(|&name| name != "id" && name != "parent")
        .collect();
    let query = format!("?[{0}] := *symbol{{{0}}}, name == 'Loud'", names.join(", "));
    assert_eq!(
        shop.ask(&query),
        ["Loud Loud class shop/mail.py 13 13 15 class Loud(Backend)  true false false"]
    );
}

#[test]
fn status_counts_files_and_calls_and_lists_what_was_skipped() {
    let shop = Fixture::new(SHOP);
    shop.write("blob.py", b"\0\x01");
    let rows = shop.rows(&["status"]);
    for expected in ["files python 4", "calls guess 1", "gaps binary blob.py"] {
        assert!(rows.iter().any(|row| row == expected), "{expected}: {rows:?}");
    }
    assert!(text(&Fixture::new("").output(&["status"]).stderr).contains("has no source files"));
}

#[test]
fn the_prompt_takes_queries_over_several_lines_and_goes_on_after_an_error() {
    let shop = Fixture::new(SHOP);
    let typed = "big[n] := *symbol{name: n, kind: 'class'}\n?[n] := big[n],\n  n != 'Loud'\n?[x] := *fle{x}\n\
                 callers checkout\n.explain ?[n] := *file{path: n}\n.quit\ncallers send\n";
    let mut command = shop.command(&["repl"]);
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_ref().unwrap().write_all(typed.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let (said, told) = (text(&output.stdout), text(&output.stderr));
    assert!(
        said.contains("n\nBackend\n")
            && said.contains("test_checkout")
            && said.contains("# v0_1 is file{path}"),
        "{said}"
    );
    assert!(
        !said.contains("thanks") && told.contains("did you mean file?") && told.contains(" ms\n"),
        "{told}"
    );
    assert!(
        std::fs::read_to_string(shop.cache().join("history")).unwrap().contains("callers checkout")
    );
}

#[test]
fn a_fortran_name_is_found_in_any_letter_case() {
    let project = Fixture::new(
        "--- a.f90\nsubroutine Solve()\nend subroutine\nsubroutine main()\n  call SOLVE()\nend subroutine\n",
    );
    for name in ["solve", "a.f90:SOLVE"] {
        assert_eq!(project.json(&["callers", name])[0]["caller"], "main");
    }
}
