//! The tools that read, through a real client.

use serde_json::{Value, json};

use crate::client::{Client, said};
use crate::support::{Fixture, SHOP, has};

fn column(list: &Value, field: &str) -> Vec<String> {
    let plain = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|entry| plain(&entry[field])).collect()
}

/// The first page and all that its cursors lead to.
async fn pages(client: &Client, tool: &str, mut arguments: Value) -> Vec<String> {
    let mut pages = vec![client.text(tool, arguments.clone()).await];
    while let Some((_, cursor)) = pages[pages.len() - 1].split_once("NEXT_CURSOR: ") {
        arguments["cursor"] = cursor.trim().into();
        pages.push(client.text(tool, arguments.clone()).await);
    }
    pages
}

#[tokio::test]
async fn the_list_of_tools_is_flat_short_and_can_be_narrowed() {
    let shop = Fixture::new(SHOP);
    let tools = json!(Client::of(&shop).await.0.list_all_tools().await.unwrap());
    assert!(tools.to_string().len() < 30_000);
    let reference =
        include_str!("../../docs/tools.md").to_owned() + include_str!("../../docs/workflow.md");
    for tool in tools.as_array().unwrap() {
        assert!(
            reference.contains(&format!("`{}`", tool["name"].as_str().unwrap())),
            "{}",
            tool["name"]
        );
        let schema = tool["inputSchema"].to_string();
        for word in ["\"$", "\"oneOf\"", "\"anyOf\"", "\"allOf\"", "\"null\"", "uint"] {
            assert!(!schema.contains(word), "{word} in {schema}");
        }
    }
    let client = Client::start(shop.command(&["serve", "--tools", "graph"])).await;
    assert_eq!(
        column(&json!(client.0.list_all_tools().await.unwrap()), "name"),
        ["explore", "impact", "datalog"]
    );
}

#[tokio::test]
async fn explore_gives_source_callers_paths_and_tests_within_its_budget() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    let whole = client.text("explore", json!({ "query": "checkout connect" })).await;
    has(
        &whole,
        &[
            "## shop/views.py:5 checkout\n5 def checkout(order):\n6     db.save(order)",
            "checkout (shop/views.py:6) -> save (shop/db.py:6) -> connect (shop/db.py:1)",
            "## shop/mail.py:1 connect",
            "tests/test_views.py:5 test_checkout",
        ],
    );
    let short =
        client.text("explore", json!({ "query": "checkout connect", "max_tokens": 100 })).await;
    assert!(short.len() <= 400 && short.contains("Left out"), "{short}");
    has(&client.text("explore", json!({ "query": "chekout" })).await, &["did you mean checkout"]);
}

#[tokio::test]
async fn impact_accounts_for_every_call_of_a_name() {
    let shop = Fixture::new(SHOP);
    shop.write("docs/mail.md", "Call `deliver` to send.\n");
    let client = Client::of(&shop).await;
    has(
        &client.text("impact", json!({ "symbol": "Backend.deliver" })).await,
        &[
            "hop 1: shop/mail.py:Backend.deliver\n shop/mail.py:19 send | connect().deliver(text)",
            "hop 2: send -> shop/mail.py:Backend.deliver\n shop/views.py:7 checkout",
            "doubtful: 1 on courier\n shop/views.py:11 retry | courier.deliver('again')",
            "pytest tests/test_views.py::test_checkout",
            "docs/mail.md:1",
        ],
    );
    has(
        &client.text("impact", json!({ "symbol": "db.py:connect" })).await,
        &["other calls of connect: 1 to shop/mail.py:connect"],
    );
}

#[tokio::test]
async fn direct_calls_past_the_limit_follow_as_line_numbers() {
    let project =
        Fixture::new("--- a.py\ndef f(): pass\nf()\nf()\nf()\n--- b.py\nfrom a import f\nf()\n");
    let client = Client::of(&project).await;
    has(
        &client.text("impact", json!({ "symbol": "f", "max_sites": 1 })).await,
        &[
            " a.py:2 <module> | f()\n … and 3 more\nhop 1, the lines of 3 more calls: a.py:f\n a.py:3,4\n b.py:2\n",
        ],
    );
}

#[tokio::test]
async fn the_mentions_that_a_server_lists_follow_files_that_are_not_indexed() {
    let project = Fixture::new("--- a.py\ndef größe_of(): pass\n--- docs/a.txt\nnothing here\n");
    let client = Client::of(&project).await;
    let expect = async |wanted: &[&str]| {
        // The later rounds are answered on the watcher's word.
        for _ in 0..4 {
            let answer = client.text("impact", json!({ "symbol": "größe_of" })).await;
            let places = answer.split_whitespace().filter(|word| word.contains(".txt:"));
            assert_eq!(Vec::from_iter(places), wanted, "{answer}");
            tokio::time::sleep(std::time::Duration::from_millis(15)).await;
        }
    };
    expect(&[]).await;
    project.write("docs/a.txt", "(größe_of)\n");
    expect(&["docs/a.txt:1"]).await;
    let wide = "\u{feff}\ngröße_of\n".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("docs/new/wide.txt", Vec::from_iter(wide));
    expect(&["docs/a.txt:1", "docs/new/wide.txt:2"]).await;
    project.write("docs/a.txt", "(größe_off\n");
    expect(&["docs/new/wide.txt:2"]).await;
    project.write(".ignore", "new\n");
    expect(&[]).await;
}

#[tokio::test]
async fn the_examples_in_the_description_of_datalog_run() {
    let project = Fixture::new(
        "--- a.py\nclass Cart:\n    def save(self): pass\n--- test_a.py\nfrom a import Cart\ndef test_it(): Cart().save()\n",
    );
    let client = Client::of(&project).await;
    let description = client.0.list_all_tools().await.unwrap().remove(2).description.unwrap();
    let examples = description
        .lines()
        .filter_map(|line| line.split_once(": ").map(|(_, rest)| rest))
        .filter(|rest| rest.contains(":="));
    let examples = Vec::from_iter(examples.map(|query| query.split(". More").next().unwrap()));
    assert_eq!(examples.len(), 4);
    for query in examples {
        assert!(
            !client.text("datalog", json!({ "query": query })).await.starts_with("0 rows"),
            "{query}"
        );
    }
    has(
        &client.text("datalog", json!({ "name": "callers", "params": { "symbol": "save" } })).await,
        &["test_a.py:2"],
    );
    has(&client.read("codalog://schema").await.unwrap().1, &["call_site {"]);
    has(&client.read("codalog://overview").await.unwrap().1, &["languages: python"]);
    has(&client.read("codalog://overview?format=mermaid").await.unwrap().1, &["flowchart"]);
    has(&client.read("codalog://cookbook").await.unwrap().1, &["calls+["]);
}

#[tokio::test]
async fn bad_arguments_are_told_the_cause_and_the_mend() {
    let shop = Fixture::new(SHOP);
    shop.write(".gitignore", "built/\n");
    shop.write("built/a.py", "def hidden(): pass\n");
    let client = Client::of(&shop).await;
    for (tool, arguments, expected) in [
        ("explore", json!({}), "missing field `query`"),
        ("impact", json!({ "symbl": "send" }), "did you mean symbol?"),
        ("impact", json!({ "depth": "two" }), "`depth`: invalid type"),
        ("impact", json!({ "symbol": "sned" }), "did you mean send"),
        ("analyze_file", json!({ "path": "shop" }), "is a directory"),
        ("analyze_directory", json!({ "path": ".", "cursor": "?" }), "is not a cursor"),
        ("search_text", json!({ "pattern": "(" }), "not a regex"),
        ("get_symbols", json!({ "path": "built/a.py" }), "is ignored, hidden or skipped"),
        ("analyze_directory", json!({ "path": "built" }), "is ignored, hidden or skipped"),
    ] {
        has(&client.error(tool, arguments).await, &[expected]);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn every_path_is_confined_to_the_root_unless_a_folder_is_allowed() {
    let shop = Fixture::new(SHOP);
    shop.write("../outside/a.py", "def secret(): pass\n");
    std::os::unix::fs::symlink("../outside", shop.root().join("link")).unwrap();
    let client = Client::of(&shop).await;
    let outside = shop.root().with_file_name("outside");
    for folder in ["../outside", "link", outside.to_str().unwrap()] {
        let file = format!("{folder}/a.py");
        for (tool, arguments) in [
            ("analyze_directory", json!({ "path": folder })),
            ("analyze_file", json!({ "path": file })),
            ("analyze_module", json!({ "path": file })),
            ("analyze_symbol", json!({ "path": folder, "symbol": "secret" })),
            (
                "verify_anchors",
                json!({ "workspace_root": ".", "anchors": [{ "path": file, "line": 1 }] }),
            ),
            ("search_text", json!({ "path": folder, "pattern": "s" })),
            ("search_files", json!({ "path": folder, "pattern": "*" })),
            ("find_definitions", json!({ "path": folder, "symbol": "secret" })),
            ("find_references", json!({ "path": folder, "symbol": "secret" })),
            ("get_symbols", json!({ "path": file })),
            ("analyze_structure", json!({ "file_path": file })),
            ("get_function_at_line", json!({ "file_path": file, "line_number": 1 })),
            ("repo_pack", json!({ "path": folder })),
            ("edit_overwrite", json!({ "path": format!("{folder}/new/b.py"), "content": "" })),
            ("edit_replace", json!({ "path": file, "old_text": "secret", "new_text": "" })),
            ("exec_command", json!({ "command": "true", "working_dir": folder })),
        ] {
            has(&client.error(tool, arguments).await, &["outside the project"]);
        }
    }
    let client =
        Client::start(shop.command(&["serve", "--allow", outside.to_str().unwrap()])).await;
    has(&client.text("get_symbols", json!({ "path": "link/a.py" })).await, &["secret"]);
}

#[tokio::test]
async fn the_structure_tools_outline_a_folder_a_file_and_a_symbol() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    has(
        &client.text("analyze_directory", json!({ "path": "." })).await,
        &["4 files", "mail.py [19L, 5F, 2C]"],
    );
    has(
        &client.text("analyze_file", json!({ "path": "shop/mail.py" })).await,
        &["Loud:13-15 (Backend)", "send(text) :18-19", "HASH: "],
    );
    has(
        &client.text("analyze_module", json!({ "path": "shop/views.py" })).await,
        &["checkout:5, retry:10", "shop.mail:send"],
    );
    let symbol = async |mut arguments: Value| {
        arguments["path"] = ".".into();
        client.text("analyze_symbol", arguments).await
    };
    has(
        &symbol(json!({ "symbol": "SAV", "match_mode": "prefix" })).await,
        &["save <- checkout  shop/views.py:6", "save -> connect  shop/db.py:6"],
    );
    has(
        &symbol(json!({ "symbol": "shop.mail", "mode": "import_lookup" })).await,
        &["MATCHES: 1\n  shop/views.py:2"],
    );
    has(
        &symbol(json!({ "symbol": "sent", "mode": "def_use" })).await,
        &["2 total: 1 writes, 1 reads"],
    );

    shop.write("t.rs", "trait T {}\nstruct S;\nimpl T for S {}\nimpl T for u8 {}\nimpl std::fmt::Display for S {}\n");
    has(
        &symbol(json!({ "symbol": "T", "impl_only": true })).await,
        &["<- S  t.rs:3", "<- u8  t.rs:4"],
    );
    has(&symbol(json!({ "symbol": "Display", "impl_only": true })).await, &["<- S  t.rs:5"]);

    let anchor = |path, line, symbol| json!({ "path": path, "line": line, "symbol": symbol });
    let anchors = [
        anchor("shop/db.py", 4, "save"),
        anchor("shop/db.py", 99, "save"),
        anchor("shop/db.py/x", 1, ""),
    ];
    let checked =
        client.call("verify_anchors", json!({ "workspace_root": ".", "anchors": anchors })).await;
    assert_eq!(said(&checked), "Verified 1 of 3 anchors");
    let results = &checked["structuredContent"]["results"];
    assert_eq!(
        [column(results, "exists"), column(results, "window_line")],
        [["true", "true", "false"], ["5", "null", "null"]]
    );
}

#[tokio::test]
async fn a_relative_wildcard_import_shows_the_names_that_it_brings_in() {
    let project = Fixture::new(
        "--- p/__init__.py\n--- p/main.py\nfrom .listed import *\nfrom .plain import *\nfrom .absent import *\n\
         --- p/listed.py\n__all__ = ['f']\ndef f(): pass\ndef g(): pass\n\
         --- p/plain.py\ndef u(): pass\ndef _v(): pass\nclass K:\n    def m(self): pass\n",
    );
    has(
        &Client::of(&project).await.text("analyze_module", json!({ "path": "p/main.py" })).await,
        &[".listed:f; .plain:u, K; .absent:*"],
    );
}

#[tokio::test]
async fn each_step_of_a_query_answers_as_its_own_tool_does() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    let answer = client.json("query", json!({ "question": "who sends?", "symbol": "send" })).await;
    let plan = answer["plan"].as_array().unwrap();
    assert_eq!(plan.len(), 5);
    for (step, output) in plan.iter().zip(answer["step_outputs"].as_array().unwrap()) {
        let alone = client.json(step["tool"].as_str().unwrap(), step["params"].clone()).await;
        assert_eq!(output["raw_result"], alone);
    }
    assert_eq!(answer["results"][0]["file_path"], "shop/mail.py");
    assert_eq!(answer["intent_confidence"], Value::Null);
}

#[tokio::test]
async fn cursors_lead_to_every_entry_once() {
    let project = Fixture::new("--- core.py\ndef hub(): pass\n");
    project.write(
        "many.py",
        String::from_iter(
            (0..120).map(|n| format!("class Kind{n}_: pass\ndef make{n}_(): pass\n")),
        ),
    );
    for n in 0..60 {
        project.write(&format!("users/user{n}_.py"), "from core import hub\ndef use(): hub()\n");
    }
    let client = Client::of(&project).await;
    for (tool, arguments, stem, count) in [
        ("analyze_file", json!({ "path": "many.py" }), "make", 120),
        ("analyze_file", json!({ "path": "many.py" }), "Kind", 120),
        ("analyze_directory", json!({ "path": "users", "summary": false }), "user", 60),
        ("analyze_symbol", json!({ "path": ".", "symbol": "hub" }), "user", 60),
    ] {
        let pages = pages(&client, tool, arguments).await;
        assert!(pages.len() > 1, "{tool}");
        for n in 0..count {
            assert_eq!(pages.concat().matches(&format!("{stem}{n}_")).count(), 1, "{tool} {n}");
        }
    }
}

#[tokio::test]
async fn the_search_tools_find_text_files_and_symbols() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    let lines = client.json("search_text", json!({ "pattern": "DEF CONNECT", "case_sensitive": false, "context_lines": 1, "file_type": "py" })).await;
    assert_eq!(
        column(&lines["matches"], "context_after"),
        [r#"["    return None"]"#, r#"["    return Backend()"]"#]
    );
    assert_eq!(
        client.json("search_files", json!({ "pattern": "*views.py" })).await["files"],
        json!(["shop/views.py", "tests/test_views.py"])
    );
    assert_eq!(
        column(
            &client.json("find_definitions", json!({ "symbol": "deliver" })).await["definitions"],
            "scope"
        ),
        ["Backend", "Loud"]
    );
    assert_eq!(
        column(
            &client.json("find_references", json!({ "symbol": "send" })).await["references"],
            "line"
        ),
        ["2", "7"]
    );
    assert_eq!(
        column(
            &client.json("get_symbols", json!({ "path": "shop", "kind": "class" })).await["symbols"],
            "name"
        ),
        ["Backend", "Loud"]
    );
    has(
        &client.text("analyze_structure", json!({ "file_path": "shop/mail.py" })).await,
        &["\"Backend\"", "\"deliver\""],
    );
    has(
        &client
            .text("get_function_at_line", json!({ "file_path": "shop/views.py", "line_number": 7 }))
            .await,
        &["\"checkout\""],
    );
    has(&client.text("repo_pack", json!({ "path": "shop" })).await, &["db.py", "def save(order):"]);
}

#[tokio::test]
async fn a_list_of_lines_is_bounded_and_shows_each_match() {
    let project = Fixture::new("");
    project.write("many.txt", format!("{}\n", "x".repeat(400)).repeat(500));
    project.write("long.txt", format!("{}needle{}", "é".repeat(9000), "b".repeat(9000)));
    let client = Client::of(&project).await;
    let many = client
        .json("search_text", json!({ "pattern": "x", "context_lines": 9, "max_results": 500 }))
        .await;
    assert!(
        many.to_string().len() <= 50_000
            && many["truncated"] == true
            && many["total_matches"] == 500
    );
    let long = &client.json("search_text", json!({ "pattern": "needle" })).await["matches"][0];
    assert!(
        long["line_content"].as_str().unwrap().contains("éneedleb")
            && long["line_truncated"] == true
    );
    assert_eq!(long["submatches"], json!([{ "match": "needle", "start": 18_000, "end": 18_006 }]));
}

#[test]
fn a_shell_calls_the_same_tools() {
    let shop = Fixture::new(SHOP);
    has(
        &shop.stdout(&["tool", "analyze_module", r#"{"path": "shop/db.py"}"#]),
        &["connect:1, save:5"],
    );
    has(&shop.stdout(&["explore", "save"]), &["## shop/db.py:5 save"]);
    has(&shop.error(&["tool", "analyse_file"]), &["did you mean analyze_file"]);
    has(&shop.error(&["tool", "explore", "{query}"]), &["not a JSON object"]);
}
