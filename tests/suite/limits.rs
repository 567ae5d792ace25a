//! A query that runs away ends in a clear error.

use crate::support::{Fixture, SHOP, has, text};

pub const ENDLESS: &str = "n[x] := x = 0; n[x] := n[y], x = y + 1; ?[x] := n[x]";

#[test]
fn time_and_memory_are_limited() {
    let shop = Fixture::new(SHOP);
    let grouped = "?[a, b, collect(a)] := a in int_range(20000), b in int_range(20000)";
    for (query, flag, expected) in [
        (ENDLESS, "--timeout=1", "stopped after 1 s"),
        ("?[x] := x = int_range(1000000000)", "--memory=2048", "stopped at 2048 MB"),
        (grouped, "--memory=32", "stopped at 32 MB"),
    ] {
        let error = shop.error(&["query", query, flag]);
        assert!(error.contains(expected), "{query}: {error}");
    }
    shop.write(".codalog/queries/endless.dl", format!("check error\n{ENDLESS}"));
    for command in ["endless", "check"] {
        let output = shop.command(&[command]).env("CODALOG_TIMEOUT", "1").output().unwrap();
        assert!(
            output.status.code() == Some(2) && text(&output.stderr).contains("stopped after 1 s")
        );
    }
}

/// Each function of a ring reaches all the others, so that a blast radius of them all is endless work.
pub fn ring() -> Fixture {
    let project = Fixture::new("");
    let member =
        |n: usize| format!("class C{n}:\n    def run(self): C{}().run()\n", (n + 1) % 20_000);
    project.write("ring.py", String::from_iter((0..20_000).map(member)));
    project
}

#[test]
fn a_built_in_query_obeys_both_limits() {
    let project = ring();
    let ask =
        |time: &str, memory| project.error(&["blast-radius", "run", "depth=20000", time, memory]);
    times_out_in("--> blast-radius:", |seconds| {
        ask(&format!("--timeout={seconds}"), "--memory=1000000")
    });
    has(
        &ask("--timeout=1000", "--memory=16"),
        &["stopped at 16 MB of memory", "--> blast-radius:"],
    );
}

/// On a busy machine a query may not have come to its endless part yet, and then gets more seconds.
fn times_out_in(place: &str, error_after: impl Fn(u32) -> String) {
    let mut error = String::new();
    for seconds in [1, 4, 16] {
        error = error_after(seconds);
        has(&error, &[&format!("stopped after {seconds} s")]);
        if error.contains(place) {
            return;
        }
    }
    panic!("no {place:?} in:\n{error}");
}

#[test]
fn the_graph_of_what_may_run_counts_toward_the_memory_of_all_that_use_it() {
    let project = ring();
    let cases: [(&[&str], &str); 3] = [
        (&["query", "?[count(id)] := *tested{symbol: id}"], "the query"),
        (&["tests-to-run", "C7.run"], "the query"),
        (&["impact", "C7.run", "-q"], "the selection of tests"),
    ];
    for (command, what) in cases {
        let error = project.error(&[command, &["--memory=4"]].concat());
        has(&error, &[&format!("{what} was stopped at 4 MB"), "for the graph of what may run"]);
    }
}

#[test]
fn what_is_gathered_for_a_query_is_within_its_limits() {
    let project = Fixture::repository("--- a.py\ndef f(): pass\n");
    for file in 0..300 {
        project.write(&format!("{file}.lisp"), format!("(f {})\n", "x".repeat(150)).repeat(100));
    }
    project.write("b.py", format!("# {}\n", "y".repeat(100)).repeat(40_000));
    project.commit();
    project.write("b.py", "");
    for (body, what) in [
        ("text_match['x', file, _, _]", "the search for `text_match`"),
        ("*gap_mention{file}", "the search of the gaps"),
        ("*changed{file}", "the comparison with git"),
    ] {
        let error = project.error(&["query", &format!("?[file] := {body}"), "--memory=2"]);
        has(&error, &[&format!("{what} was stopped at 2 MB")]);
    }
}

#[test]
fn a_query_that_is_stopped_shows_the_clause_that_took_the_most() {
    let shop = Fixture::new(SHOP);
    let query = "cheap[id] := *symbol{id}
dear[a, b] := *symbol{id: a}, b = 0
dear[a, b] := *symbol{id: a}, x in int_range(9000), y in int_range(9000), b = x * 9000 + y
?[a] := cheap[a], dear[a, _] :once cheap, dear";
    let ask = |time: &str, memory| shop.error(&["query", query, time, memory]);
    times_out_in("query:3:", |seconds| ask(&format!("--timeout={seconds}"), "--memory=1000000"));
    has(&ask("--timeout=1000", "--memory=8"), &["`dear` took the most", "query:3:"]);
    times_out_in("`n` took the most", |seconds| {
        let query = format!("{ENDLESS} :timeout {seconds} / 1");
        let error = shop.error(&["query", &query, "--profile"]);
        has(&error, &["allow more with :timeout", "rows read"]);
        error
    });
}

#[test]
fn a_profile_has_the_rows_of_each_rule_and_leaves_the_answer_alone() {
    let shop = Fixture::new(SHOP);
    let query = "function[id] := *symbol{id, kind: 'function'}
edge[a, b] := calls[a, b]
?[count(id)] := function[id], not edge[_, id] :once function";
    let output = shop.output(&["query", query, "--profile"]);
    assert_eq!(text(&output.stdout), shop.stdout(&["query", query]));
    let profile = text(&output.stderr);
    let rows = |rule: &str| {
        let mut lines = profile.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        lines.find(|cells| cells[0] == rule).unwrap_or_else(|| panic!("{profile}"))[1..3].join(" ")
    };
    assert_eq!([rows("function"), rows("?")], ["query:1 7", "query:3 1"]);
    assert!(profile.contains("if any do: edge"), "{profile}");
}

#[test]
fn the_size_of_a_query_is_limited_before_it_is_parsed() {
    let shop = Fixture::new(SHOP);
    let path = shop.root().join("q.dl");
    let run = |query: String| {
        std::fs::write(&path, query).unwrap();
        let output = shop.output(&["query", "-f", path.to_str().unwrap(), "--timeout=5"]);
        assert!(matches!(output.status.code(), Some(0 | 2)));
        format!("{}{}", text(&output.stdout), text(&output.stderr))
    };
    assert!(
        run(format!("?[x] := x = 1 #{}", "x".repeat(1_000_000)))
            .contains("longer than 1000000 bytes")
    );
    assert!(
        run(format!("?[x] := x = {}1{}", "[".repeat(25), "]".repeat(25)))
            .contains("nested more than 16 deep")
    );
    assert_eq!(run(format!("?[x] := x = 1, {}x > 0", "not ".repeat(20_000))), "x\n1\n");
    // Whether the engine can take this or not, it must not take the program down.
    let sum = run(format!("?[x] := x = 1{}", " + 1".repeat(20_000)));
    assert!(sum == "x\n20001\n" || sum.starts_with("error: the"), "{sum}");
}

#[test]
fn a_row_limit_cuts_only_the_answer_and_says_so() {
    let query = "?[kind, count(id)] := *symbol{id, kind} :order -count(id)";
    let output = Fixture::new(SHOP).output(&["query", query, "--limit=1", "--format=csv"]);
    assert_eq!(text(&output.stdout), "kind,count(id)\nfunction,7\n");
    assert_eq!(text(&output.stderr), "note: 1 of 6 rows are shown\n");
}

/// A worker's own limit is far off here, so it can only have ended with its parent.
#[cfg(target_os = "linux")]
#[test]
fn a_worker_ends_with_its_parent() {
    let until = |is_done: &mut dyn FnMut() -> bool| {
        while !is_done() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    };
    let shop = Fixture::new(SHOP);
    let mut parent = shop.command(&["query", ENDLESS, "--timeout=100000"]).spawn().unwrap();
    let has_worker = || !shop.workers().is_empty();
    until(&mut || has_worker() || parent.try_wait().unwrap().is_some());
    assert!(has_worker());
    parent.kill().unwrap();
    parent.wait().unwrap();
    until(&mut || !has_worker());
}
