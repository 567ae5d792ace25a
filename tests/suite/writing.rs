//! The tools that edit files and run commands.

use std::fs;

use serde_json::json;

use crate::client::{Client, Wire, said};
use crate::support::{Fixture, SHOP, has};

#[tokio::test]
async fn an_edit_keeps_every_byte_that_it_does_not_touch() {
    let project = Fixture::new("");
    let client = Client::of(&project).await;
    let cases: [(&[u8], _, _, &[u8]); 4] = [
        (b"a\r\nb\r\nc", "a\nb", "x\ny\nz", b"x\r\ny\r\nz\r\nc"),
        (b"\xef\xbb\xbfa\n", "a", "b", b"\xef\xbb\xbfb\n"),
        (b"# caf\xe9\na = 1\n", "a = 1", "a = 2", b"# caf\xe9\na = 2\n"),
        (b"a  \nb\n", "a\nb", "c", b"c\n"),
    ];
    for (before, old, new, after) in cases {
        project.write("a.py", before);
        client
            .text("edit_replace", json!({ "path": "a.py", "old_text": old, "new_text": new }))
            .await;
        assert_eq!(fs::read(project.root().join("a.py")).unwrap(), after);
    }
}

#[tokio::test]
async fn an_edit_that_does_not_fit_writes_nothing_and_says_why() {
    let original = "returned = 1\nsame\nsame\n";
    let project = Fixture::new("");
    project.write("a.py", original);
    project.write("wide.py", b"a\0b\0");
    let client = Client::of(&project).await;
    let edit = |old| json!({ "old_text": old, "new_text": "x" });
    for (mut arguments, expected) in [
        (edit("same"), "at lines 2, 3"),
        (edit("return "), "old_text_not_found"),
        (edit("  \n"), "old_text_not_found"),
        (json!({ "edits": [edit("returned"), edit("absent")] }), "edit 1: old_text_not_found"),
        (json!({ "edits": [edit("returned"), edit("turned = 1")] }), "EDIT_STALE_CONTEXT"),
        (json!({ "edits": [edit("returned")], "expected_content_hash": "00" }), "has changed"),
    ] {
        arguments["path"] = "a.py".into();
        has(&client.error("edit_replace", arguments).await, &[expected]);
    }
    assert_eq!(project.read("a.py"), original);
    has(
        &client.error("edit_replace", json!({ "path": "wide.py", "edits": [edit("a")] })).await,
        &["UTF-16"],
    );
    has(
        &client.error("edit_overwrite", json!({ "path": "new/", "content": "" })).await,
        &["is a directory"],
    );
    client
        .text(
            "edit_replace",
            json!({ "path": "a.py", "edits": [edit("same")], "replace_all": true }),
        )
        .await;
    assert_eq!(project.read("a.py"), "returned = 1\nx\nx\n");
}

#[tokio::test]
async fn a_read_gives_the_hash_and_the_next_answer_holds_the_edit() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    let hash =
        client.call("analyze_module", json!({ "path": "shop/db.py" })).await["_meta"]["file_hash"]
            .take();
    let edit = json!({ "path": "shop/db.py", "old_text": "return None", "new_text": "save(0)", "expected_content_hash": hash.as_str().unwrap() });
    client.text("edit_replace", edit).await;
    client
        .text(
            "edit_overwrite",
            json!({ "path": "jobs/new.py", "content": "from shop.db import save\nsave(1)\n" }),
        )
        .await;
    has(
        &client.text("impact", json!({ "symbol": "save" })).await,
        &["shop/db.py:2 connect", "jobs/new.py:2"],
    );
}

#[test]
fn edits_of_one_file_from_many_servers_all_land() {
    let project = Fixture::new("--- list.txt\nend\n");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut wire = Wire::greeted(project.command(&["serve"]));
                let edit = json!({ "path": "list.txt", "old_text": "end", "new_text": "x\nend" });
                for _ in 0..10 {
                    wire.call("edit_replace", edit.clone());
                }
            });
        }
    });
    assert_eq!(project.read("list.txt"), "x\n".repeat(40) + "end\n");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::client::request;
    use crate::support::{LINGERING, is_running, until};

    #[tokio::test]
    async fn an_edit_keeps_permissions_and_line_ends() {
        let project = Fixture::new("");
        project.write("run.sh", "a\r\n");
        let path = project.root().join("run.sh");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
        Client::of(&project)
            .await
            .text("edit_overwrite", json!({ "path": "run.sh", "content": "b\n" }))
            .await;
        assert_eq!(
            (project.read("run.sh"), path.metadata().unwrap().permissions().mode() & 0o777),
            ("b\r\n".to_owned(), 0o750)
        );
    }

    #[tokio::test]
    async fn long_output_keeps_its_end_and_links_to_the_rest() {
        let project = Fixture::new("");
        let client = Client::of(&project).await;
        let result = client
            .call("exec_command", json!({ "command": "seq 50000; echo trouble >&2; exit 3" }))
            .await;
        has(said(&result), &["Exit code: 3", "Output truncated: true", "49999\n50000", "trouble"]);
        assert!(result["isError"] == true && said(&result).len() < 50_000);
        let whole = client
            .read(result["structuredContent"]["stdout_path"].as_str().unwrap())
            .await
            .unwrap()
            .1;
        assert_eq!(whole.lines().count(), 50_000);
        has(
            &client.text("exec_command", json!({ "command": "tr a b", "stdin": "aa" })).await,
            &["Output:\nbb"],
        );
        has(
            &client
                .text(
                    "exec_command",
                    json!({ "command": r"printf '\033[31mred\033]0;'; echo; echo more" }),
                )
                .await,
            &["Output:\nred0;\nmore"],
        );
        has(
            &client.error("exec_command", json!({ "command": "cat > a <<EOF\nx\nEOF" })).await,
            &["use edit_overwrite"],
        );
    }

    #[tokio::test]
    async fn a_filter_says_what_it_hid_and_only_what_is_true() {
        let shop = Fixture::repository(SHOP);
        shop.write(".codalog/filters.toml", "schema_version = 1\n[[filters]]\nmatch_command = '^seq'\nstrip_lines_matching = ['[1-8]']\n");
        let client = Client::of(&shop).await;
        let run =
            async |command: &str| client.text("exec_command", json!({ "command": command })).await;
        has(&run("seq 9").await, &["8 lines hidden by .codalog/filters.toml", "Output:\n9\n"]);
        has(&run("git diff").await, &["`git status` shows changes"]);
        for command in [
            "git diff > ../patch",
            "git add --dry-run shop",
            "git diff-tree HEAD",
            "seq 9 | cat",
            "for n in 9; do seq $n; done",
        ] {
            assert!(!run(command).await.contains("filtered"), "{command}");
        }
    }

    #[test]
    fn cancelling_or_losing_the_client_kills_all_that_a_command_has_started() {
        for is_cancelled in [true, false] {
            let project = Fixture::new("");
            let mut wire = Wire::greeted(project.command(&["serve"]));
            wire.send(request(7, "tools/call", json!({ "name": "exec_command", "arguments": { "command": LINGERING }, "_meta": { "progressToken": 1 } })));
            assert_eq!(wire.receive()["method"], "notifications/progress");
            until(|| is_running(&project));
            if is_cancelled {
                wire.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 7 } }));
            } else {
                wire.hang_up();
            }
            until(|| !is_running(&project));
        }
    }
}
