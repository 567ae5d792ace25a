//! No answer for an agent passes 50,000 characters, and one that is cut says how to get the rest.

use regex::Regex;
use serde_json::{Value, json};

use crate::client::{Wire, request, said};
use crate::support::{Fixture, has, text};

const LIMIT: usize = 50_000;
const CALLERS: usize = 900;

/// One function with many callers, whose names are long, and a line of 120,000 characters.
fn crowded() -> Fixture {
    let project = Fixture::new("--- core.py\ndef hub(text): pass\n");
    let padding = "é".repeat(90);
    let caller = |n| format!("def caller_{n}_{padding}(): hub('\"\"{padding}')\n");
    let callers = String::from_iter((0..CALLERS).map(caller));
    project.write("many.py", format!("from core import hub\n{callers}"));
    project.write("long.py", format!("def long(): return '{}'\n", "\"ü ".repeat(40_000)));
    for n in 0..60 {
        project.write(&format!("notes/{n}.txt"), "\"\"\n".repeat(500));
    }
    project
}

#[track_caller]
fn fits(text: &str) {
    assert!(text.chars().count() <= LIMIT, "{}: {:.300}", text.chars().count(), text);
}

fn read(wire: &mut Wire, uri: &str) -> String {
    let reply = wire.ask(request(1, "resources/read", json!({ "uri": uri })));
    let text = reply["result"]["contents"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("{reply}")).to_owned()
}

/// All the parts of a resource, put together. `uri` has options.
fn read_in_parts(wire: &mut Wire, uri: &str) -> String {
    let notice = Regex::new(r"\n\[cut for size.*`(from-char=\d+)`.*\n\z").unwrap();
    let mut whole = String::new();
    let mut part = read(wire, uri);
    while let Some(found) = notice.captures(&part) {
        fits(&part);
        whole += &part[..found.get(0).unwrap().start()];
        part = read(wire, &format!("{uri}&{}", &found[1]));
    }
    fits(&part);
    whole + part.as_str()
}

#[test]
fn every_tool_keeps_to_the_limit_and_json_stays_json() {
    let project = crowded();
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let huge = "x".repeat(3 * LIMIT);
    let anchors = vec![json!({ "path": "core.py", "line": 1, "symbol": "y".repeat(900) }); 100];
    let rows = json!({ "name": "callers", "params": { "symbol": "hub" }, "max_rows": 9999 });
    for (tool, arguments, words) in [
        ("impact", json!({ "symbol": "hub", "max_sites": 9999 }), "--max-chars 0"),
        ("impact", json!({ "symbol": "hub", "max_sites": 9999 }), "all lines with hub"),
        ("impact", json!({ "symbol": huge }), "no symbol is named"),
        ("explore", json!({ "query": "long hub" }), "Left out"),
        ("datalog", rows, "of 900 rows fit"),
        ("datalog", json!({ "query": format!("?[x] := x = '{huge}'") }), "cut for size"),
        ("analyze_module", json!({ "path": "many.py" }), "cut for size"),
        ("analyze_file", json!({ "path": "many.py" }), "caller_0_"),
        ("verify_anchors", json!({ "workspace_root": ".", "anchors": anchors }), "cut for size"),
        ("search_text", json!({ "pattern": "hub", "max_results": 5000 }), "of 902 are listed"),
        ("search_text", json!({ "pattern": format!("({huge}") }), "cut for size"),
        ("find_definitions", json!({ "symbol": "caller", "max_results": 5000 }), "of 900"),
        ("find_references", json!({ "symbol": "hub", "max_results": 5000 }), "are listed"),
        ("get_symbols", json!({ "path": ".", "max_results": 5000 }), "are listed"),
        ("analyze_structure", json!({ "file_path": "many.py" }), "entries of `functions`"),
        ("get_function_at_line", json!({ "file_path": "long.py", "line_number": 1 }), "long"),
        ("repo_pack", json!({ "path": "notes" }), "raise `max_bytes`"),
        ("query", json!({ "question": "who calls hub?", "symbol": "hub" }), "results"),
        ("edit_replace", json!({ "path": huge, "old_text": "a", "new_text": "" }), "cut for size"),
        (
            "exec_command",
            json!({ "command": format!("cat long.py #{}", &huge[..60_000]) }),
            "?from-char=0",
        ),
        ("start_session", json!({ "intent": "QUESTION", "query": huge }), "session_id"),
    ] {
        let result = wire.call(tool, arguments);
        let answer = said(&result);
        fits(answer);
        fits(&result["structuredContent"].to_string());
        assert!(result.to_string().contains(words), "{tool}: no {words:?} in {answer:.600}");
        assert!(
            !answer.starts_with('{') || serde_json::from_str::<Value>(answer).is_ok(),
            "{tool}"
        );
    }
    let pack = wire.call("repo_pack", json!({ "path": "notes", "max_bytes": 1_000_000 }));
    assert!(said(&pack).len() > 2 * LIMIT && !said(&pack).contains("truncated"));
}

#[test]
fn resources_come_in_parts_and_prompts_and_errors_are_cut() {
    let project = crowded();
    let mut wire = Wire::greeted(project.command(&["serve"]));
    let callers = "codalog://query/callers?symbol=hub";
    let table = read_in_parts(&mut wire, &format!("{callers}&format=text"));
    assert!(table.starts_with(&project.stdout(&["callers", "hub", "--max-chars", "0"])));
    assert_eq!(read(&mut wire, &format!("{callers}&format=csv")).lines().count(), CALLERS + 1);
    let outline = read_in_parts(&mut wire, "codalog://graph/current/subgraph/hub?format=text");
    assert_eq!(outline.matches("\nfn caller_").count(), CALLERS);

    let ran = wire.call("exec_command", json!({ "command": "cat long.py" }));
    let link = said(&ran).split_whitespace().find(|word| word.contains("://")).unwrap();
    assert_eq!(read_in_parts(&mut wire, link), project.read("long.py"));

    let query = format!("?[n, text] := n in int_range(150), text = '{}'", "x".repeat(2000));
    project.write(".codalog/queries/wide.dl", query);
    let mut rows = 0;
    let mut cursor = Some(String::new());
    while let Some(next) = cursor {
        let page = read(&mut wire, &format!("codalog://query/wide?cursor={next}"));
        fits(&page);
        let page: Value = serde_json::from_str(&page).unwrap();
        rows += page["rows"].as_array().unwrap().len();
        cursor = page["next_cursor"].as_str().map(str::to_owned);
    }
    assert_eq!(rows, 150);

    let huge = "x".repeat(3 * LIMIT);
    for (method, params) in [
        ("resources/read", json!({ "uri": format!("codalog://{huge}") })),
        ("tools/call", json!({ "name": huge })),
        ("prompts/get", json!({ "name": "code", "arguments": { "request": huge } })),
        (&huge, json!({})),
    ] {
        let reply = wire.ask(request(1, method, params)).to_string();
        fits(&reply);
        has(&reply, &["cut for size"]);
    }
}

#[test]
fn the_command_line_cuts_text_and_never_what_programs_read() {
    let project = crowded();
    for command in ["callers", "impact"] {
        let output = project.output(&[command, "hub"]);
        let printed = text(&output.stdout) + text(&output.stderr).as_str();
        fits(&printed);
        has(
            &printed,
            &["many.py:2 ", "lines are left out here; `--max-chars 0`", "complete for hub"],
        );
        for whole in ["--max-chars=0", "--limit=9999", "--format=csv", "--format=jsonl"] {
            let printed = project.stdout(&[command, "hub", whole]);
            assert_eq!(printed.matches("many.py").count(), CALLERS, "{command} {whole}");
        }
    }
    let short = project.stdout(&["tool", "impact", r#"{"symbol": "hub"}"#, "--max-chars=5000"]);
    assert!(short.chars().count() <= 5000);
    fits(&project.error(&["callers", &"x".repeat(2 * LIMIT)]));
    has(&project.error(&["status", "--max-chars=10"]), &["from 4000"]);
}
