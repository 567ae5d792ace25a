//! Whatever a server offers, nothing that it says sends an agent to a tool that it lacks.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use crate::client::{Wire, greeting, request};
use crate::support::{Fixture, SHOP, has};

const GROUPS: [&str; 6] = ["graph", "structure", "search", "workflow", "edit", "shell"];

/// The server, its instructions and its tools.
fn serve(project: &Fixture, groups: &str) -> (Wire, String, Vec<Value>) {
    let mut wire = Wire::start(project.command(&["serve", "--tools", groups]));
    let greeted = wire.ask(greeting("2025-11-25"));
    wire.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    let listed = wire.ask(request(1, "tools/list", json!({})));
    let instructions = greeted["result"]["instructions"].as_str().unwrap().to_owned();
    (wire, instructions, listed["result"]["tools"].as_array().unwrap().clone())
}

fn names(tools: &[Value]) -> BTreeSet<String> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

/// Some names are plain words too, and count only where they are written as a tool's.
fn mention_of(tool: &str) -> Regex {
    let pattern = match tool {
        "query" => r"\bquery \{|use query\b".to_owned(),
        "explore" => r#"`explore`|\bexplore (\{|gives)|with explore|\\"explore\\""#.to_owned(),
        _ => format!(r"\b{tool}\b"),
    };
    Regex::new(&pattern).unwrap()
}

/// The calls whose answers give advice. They run in this order, so the later ones meet a session.
fn advising_calls() -> Vec<(&'static str, Value)> {
    let claims =
        |files| json!({ "symbols_identified": [], "entry_points": [], "files_analyzed": files });
    let slot = json!({ "value": "mail", "quote": "mail" });
    vec![
        ("get_symbols", json!({ "path": "built/a.py" })),
        ("analyze_directory", json!({ "path": "built" })),
        ("exec_command", json!({ "command": "cat > a <<E\nE" })),
        ("explore", json!({ "query": "Backend.deliver" })),
        ("impact", json!({ "symbol": "send", "session_id": "session_0" })),
        ("start_session", json!({ "intent": "MODIFY", "query": "mend the mail" })),
        ("set_query_frame", json!({ "target_feature": slot })),
        ("get_session_status", json!({})),
        ("devrag_search", json!({ "query": "mail" })),
        ("submit_understanding", claims(json!(["shop/db.py"]))),
        ("submit_understanding", claims(json!([]))),
        ("check_write_target", json!({ "file_path": "shop/new.py" })),
        ("edit_overwrite", json!({ "path": "a.py", "content": "" })),
        ("exec_command", json!({ "command": "true" })),
    ]
}

#[test]
fn only_offered_tools_are_named_under_every_choice_of_groups() {
    let shop = Fixture::new(SHOP);
    shop.write(".gitignore", "built/\n");
    shop.write("built/a.py", "def hidden(): pass\n");
    let all = names(&serve(&shop, &GROUPS.join(",")).2);
    let mentions = Vec::from_iter(all.iter().map(|tool| (tool, mention_of(tool))));
    for choice in 1..1 << GROUPS.len() {
        let groups = GROUPS.iter().enumerate().filter(|(bit, _)| choice & (1 << bit) != 0);
        let groups = Vec::from_iter(groups.map(|(_, group)| *group)).join(",");
        let (mut wire, instructions, tools) = serve(&shop, &groups);
        assert!(instructions.len() < 1200, "{instructions}");
        let offered = names(&tools);
        let prompt = json!({ "name": "code", "arguments": { "request": "mend it" } });
        let mut said =
            vec![json!([instructions, tools, wire.ask(request(1, "prompts/get", prompt))])];
        std::fs::remove_dir_all(shop.root().join(".codalog")).ok();
        for (tool, arguments) in advising_calls() {
            if offered.contains(tool) {
                said.push(wire.call(tool, arguments));
            } else if tool == "start_session" {
                shop.stdout(&["tool", tool, &arguments.to_string()]);
            }
        }
        for text in said.iter().map(Value::to_string) {
            for (tool, mention) in mentions.iter().filter(|(tool, _)| !offered.contains(*tool)) {
                assert!(!mention.is_match(&text), "--tools {groups} names {tool}: {text}");
            }
        }
    }
}

#[test]
fn the_calls_in_the_instructions_run_and_their_tools_are_always_loaded() {
    let project = Fixture::repository(
        "--- a.py\nclass Cart:\n    def total(self): pass\ndef send_mail(): pass\n\
         def save(): pass\ndef checkout(): save()\n",
    );
    let (mut wire, instructions, tools) = serve(&project, "graph,search");
    let calls = Regex::new(r"(\w+) (\{(?:[^{}]|\{[^{}]*\})*\})").unwrap();
    assert_eq!(calls.captures_iter(&instructions).count(), 5);
    for call in calls.captures_iter(&instructions) {
        let result = wire.call(&call[1], serde_json::from_str(&call[2]).unwrap());
        assert_eq!(result["isError"], false, "{}: {result}", &call[0]);
    }
    let mut loaded = tools;
    loaded.retain(|tool| tool["_meta"]["anthropic/alwaysLoad"] == true);
    assert_eq!(Vec::from_iter(names(&loaded)), ["datalog", "explore", "impact"]);

    let help = project.stdout(&["--help"]);
    let (opening, _) = help.split_once("Usage:").unwrap();
    has(opening, &["codalog callers", "codalog impact", "codalog explore"]);
    for line in opening.lines().filter(|line| line.starts_with("  codalog ")) {
        let command = line.trim_start().split("  ").next().unwrap();
        project.stdout(&Vec::from_iter(command.split(' ').skip(1)));
    }
}
