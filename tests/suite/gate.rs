//! Whole requests through the phase gate, from `start_session` to an edit and an outcome.

use std::fs;

use serde_json::{Value, json};

use crate::client::Client;
use crate::meaning::SITE;
use crate::support::{Fixture, has};

const ENGLISH: [&str; 4] =
    ["login with an empty password shows no error", "login", "empty password", "shows no error"];
const JAPANESE: [&str; 4] = [
    "ログイン機能でパスワードが空のときエラーが表示されない",
    "ログイン機能",
    "パスワードが空のとき",
    "エラーが表示されない",
];
const LEARNED: &str = "?[phrase, qualified] := *learned{phrase, qualified}";

fn mend() -> Value {
    json!({ "path": "auth/password.py", "old_text": "len(password)", "new_text": "0 < len(password)" })
}

fn understanding() -> Value {
    json!({
        "symbols_identified": ["LoginService.login", "validate_password", "login_view", "hash_password", "test_login"],
        "entry_points": ["login_view", "LoginService.login"],
        "files_analyzed": ["auth/login.py", "auth/password.py", "web/views.py", "tests/test_login.py"],
        "existing_patterns": ["checks return a flag", "views call services"],
    })
}

/// Why the hook denies Claude Code's edit of a file, if it does.
fn denial(project: &Fixture, path: &str) -> Option<String> {
    let event = json!({ "cwd": project.root(), "tool_name": "Edit", "tool_input": { "file_path": project.root().join(path) } });
    let verdict =
        serde_json::from_str::<Value>(&project.piped(&["hook"], &event.to_string())).ok()?;
    assert_eq!(verdict["hookSpecificOutput"]["permissionDecision"], "deny");
    Some(verdict["hookSpecificOutput"]["permissionDecisionReason"].to_string())
}

impl Client {
    /// Makes the call that a reply names.
    async fn follow(&self, reply: &Value) -> Value {
        let (tool, arguments) = reply["next_call"]
            .as_str()
            .unwrap_or_else(|| panic!("{reply}"))
            .split_once(' ')
            .unwrap();
        let text = self.text(tool, serde_json::from_str(arguments).unwrap()).await;
        serde_json::from_str(&text).unwrap_or(text.into())
    }

    /// Gives the session's id.
    async fn frame(&self, [request, feature, trigger, issue]: [&str; 4]) -> Value {
        let mut started =
            self.json("start_session", json!({ "intent": "MODIFY", "query": request })).await;
        let slot = |words| json!({ "value": words, "quote": words });
        let frame = json!({ "target_feature": slot(feature), "trigger_condition": slot(trigger), "observed_issue": slot(issue) });
        assert_eq!(self.json("set_query_frame", frame).await["success"], true);
        started["session_id"].take()
    }

    /// Five calls in all.
    async fn reach_ready(&self, request: [&str; 4]) -> Value {
        let session = self.frame(request).await;
        self.text("explore", json!({ "query": "LoginService.login validate_password login_view" }))
            .await;
        let validated =
            self.follow(&self.json("submit_understanding", understanding()).await).await;
        assert_eq!(validated["next_phase"], "READY", "{validated}");
        session
    }

    async fn conclude(&self, session: &Value, outcome: &str) {
        self.text("record_outcome", json!({ "session_id": session, "outcome": outcome, "analysis": { "root_cause": "no lower bound" } })).await;
    }
}

#[tokio::test]
async fn an_honest_request_leads_to_an_edit_and_teaches_its_symbols() {
    for request in [ENGLISH, JAPANESE] {
        let site = Fixture::new(SITE).with_model();
        let client = Client::of(&site).await;
        let session = client.reach_ready(request).await;
        assert_eq!(
            client.json("check_write_target", json!({ "file_path": "auth/password.py" })).await["allowed"],
            true
        );
        assert_eq!(denial(&site, "auth/password.py"), None);
        client.text("edit_replace", mend()).await;
        has(
            &client.error("edit_overwrite", json!({ "path": "mail/send.py", "content": "" })).await,
            &["next call"],
        );
        has(&denial(&site, "mail/send.py").unwrap(), &["mail/send.py"]);
        client.conclude(&session, "success").await;

        let pair = format!("{} LoginService.login", request[1]);
        assert!(site.ask(LEARNED).contains(&pair));
        let advice = client
            .json(
                "validate_symbol_relevance",
                json!({ "target_feature": "user login", "symbols_identified": [] }),
            )
            .await;
        has(&advice["cached_matches"].to_string(), &["LoginService.login"]);
        assert_eq!(client.json("get_outcome_stats", json!({})).await["by_outcome"]["success"], 1);
    }
}

#[tokio::test]
async fn nothing_is_written_or_run_on_evidence_that_does_not_hold() {
    let site = Fixture::new(SITE);
    let client = Client::of(&site).await;
    client.frame(ENGLISH).await;
    let invented = json!({ "target_feature": { "value": "billing", "quote": "billing" } });
    assert_eq!(client.json("set_query_frame", invented).await["success"], false);
    has(
        &client.json("submit_understanding", understanding()).await.to_string(),
        &["no call has returned auth/login.py", "analyze_file"],
    );
    client
        .text("explore", json!({ "query": "LoginService.login validate_password login_view" }))
        .await;
    let mut claims = understanding();
    claims["symbols_identified"][1] = "check_emptiness".into();
    has(&client.json("submit_understanding", claims).await.to_string(), &["check_emptiness"]);

    has(&client.error("edit_replace", mend()).await, &["next call"]);
    has(&client.error("exec_command", json!({ "command": "true" })).await, &["next call"]);
    assert!(denial(&site, "auth/password.py").is_some());
    has(&site.stdout(&["session", "end"]), &["ended: 1"]);
    assert_eq!(denial(&site, "auth/password.py"), None);
    client.text("edit_replace", mend()).await;
}

#[tokio::test]
async fn a_hypothesis_holds_the_gate_until_a_logged_call_confirms_it() {
    let site = Fixture::new(SITE);
    let client = Client::of(&site).await;
    client.frame(ENGLISH).await;
    client.text("find_definitions", json!({ "symbol": "validate_password" })).await;
    client.text("find_references", json!({ "symbol": "validate_password" })).await;
    let symbols = ["validate_password", "hash_password", "LoginService.login"];
    let little = json!({ "symbols_identified": symbols, "entry_points": [], "files_analyzed": ["auth/password.py", "auth/login.py"], "existing_patterns": [] });
    assert_eq!(client.json("submit_understanding", little).await["next_phase"], "SEMANTIC");
    client.text("devrag_search", json!({ "query": "empty password" })).await;
    let hypothesis = "validate_password accepts an empty password";
    let supposed = client
        .json(
            "submit_semantic",
            json!({ "hypotheses": [hypothesis], "devrag_reason": "context_fragmented" }),
        )
        .await;
    assert_eq!(supposed["next_phase"], "VERIFICATION", "{supposed}");
    let evidence =
        json!({ "tool": "search_text", "target": "validate_password", "result": "login calls it" });
    let proof = json!({ "verified": [{ "hypothesis": hypothesis, "status": "confirmed", "evidence": evidence }] });
    assert_eq!(client.json("submit_verification", proof.clone()).await["success"], false);
    assert!(denial(&site, "auth/password.py").is_some());
    client.text("search_text", json!({ "pattern": "validate_password" })).await;
    let verified = client.json("submit_verification", proof).await;
    assert_eq!(verified["next_phase"], "READY", "{verified}");
    client.text("edit_replace", mend()).await;
}

#[tokio::test]
async fn sessions_survive_a_restart_and_do_not_mix() {
    let site = Fixture::new(SITE);
    let first = Client::of(&site).await.reach_ready(ENGLISH).await;
    let client = Client::of(&site).await;
    let mut edit = mend();
    client.frame(JAPANESE).await;
    client.error("edit_replace", mend()).await;
    edit["session_id"] = first;
    client.text("edit_replace", edit).await;
}

#[tokio::test]
async fn the_config_can_require_a_session_and_let_one_expire() {
    let site = Fixture::new(SITE);
    site.write(".codalog/config.toml", "[gate]\nrequired = true\n");
    has(&denial(&site, "auth/password.py").unwrap(), &["start_session"]);
    Client::of(&site).await.frame(ENGLISH).await;
    assert_eq!(site.rows(&["session"]).len(), 1);
    site.write(".codalog/config.toml", "[gate]\nexpiry_minutes = 0\n");
    assert_eq!((site.rows(&["session"]).len(), denial(&site, "auth/password.py")), (0, None));
}

#[tokio::test]
async fn pairs_outlive_the_cache_and_a_torn_line_but_not_their_symbols() {
    let site = Fixture::new(SITE);
    let client = Client::of(&site).await;
    let strength = || {
        site.json(&["query", "?[min(similarity)] := *learned{similarity}"])[0]["min(similarity)"]
            .as_f64()
            .unwrap()
    };
    client.conclude(&client.reach_ready(ENGLISH).await, "success").await;
    let before = strength();
    let journal = ".codalog/state/outcomes.jsonl";
    site.write(journal, site.read(journal) + r#"{"v":1,"at":17"#);
    fs::remove_dir_all(site.cache()).unwrap();
    client.conclude(&client.reach_ready(ENGLISH).await, "failure").await;
    site.stdout(&["index", "--rebuild"]);
    assert_eq!(site.ask("?[outcome] := *outcome{outcome}"), ["failure", "success"]);
    assert_eq!(strength(), before / 2.0);
    fs::remove_file(site.root().join("auth/login.py")).unwrap();
    assert_eq!(
        site.ask(LEARNED),
        ["login hash_password", "login login_view", "login test_login", "login validate_password"]
    );
}

#[test]
fn the_pairs_of_code_intel_are_read_until_they_expire() {
    let site = Fixture::new(SITE);
    let pair = |symbol, at: &str| json!({ "nl_term": "送信", "symbol": symbol, "similarity": 0.8, "learned_at": at });
    let today = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S").to_string();
    let pairs = [pair("send_mail", &today), pair("parse_date", "2020-01-01T00:00:00")];
    site.write(
        ".code-intel/learned_pairs.json",
        json!({ "version": 1, "pairs": pairs }).to_string(),
    );
    assert_eq!(site.ask(LEARNED), ["送信 send_mail"]);
    assert_eq!(site.json(&["search", "送信"])[0]["qualified"], "send_mail");
}
