//! A server works on a bounded number of calls, and the others wait for their turn.

use std::collections::BTreeSet;
use std::fs::File;
use std::ops::Range;

use serde_json::{Value, json};

use crate::client::{Wire, request, said};
use crate::support::{Fixture, SHOP, has};

const COMMANDS: u32 = 16;
/// It holds next to no memory, and takes hours.
const SLOW: &str =
    "?[count(a)] := a in int_range(9000), b in int_range(9000), c in int_range(9000)";

fn questions() -> u32 {
    std::thread::available_parallelism().unwrap().get().max(4) as u32
}

/// While this is held the index is out of date and cannot be written, as during another's update.
fn hold_up_the_index(shop: &Fixture) -> File {
    shop.stdout(&["index"]);
    let mut entries =
        ignore::WalkBuilder::new(shop.cache()).standard_filters(false).build().flatten();
    let pointer = entries.find(|entry| entry.file_name() == "current").unwrap();
    let lock = File::open(pointer.path().with_file_name("lock")).unwrap();
    lock.lock().unwrap();
    shop.write("late.py", "def late(): pass\n");
    lock
}

impl Wire {
    fn begin(&mut self, id: u32, tool: &str, arguments: &Value) {
        let call =
            json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": id } });
        self.send(request(id, "tools/call", call));
    }

    fn cancel(&mut self, id: u32) {
        let params = json!({ "requestId": id });
        self.send(
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }),
        );
    }

    /// The next calls that are said to be in the queue. No call may be answered meanwhile.
    fn queued(&mut self, count: usize) -> BTreeSet<u32> {
        let mut queued = BTreeSet::new();
        while queued.len() < count {
            let message = self.receive();
            assert_eq!(message["method"], "notifications/progress", "{message}");
            if message["params"]["message"] == "waiting for other calls to end" {
                queued.insert(message["params"]["progressToken"].as_u64().unwrap() as u32);
            }
        }
        queued
    }

    /// What these calls say, in any order.
    fn answers(&mut self, ids: Range<u32>) -> Vec<String> {
        let is_wanted = |reply: &Value| ids.clone().any(|id| reply["id"] == id);
        let replies = std::iter::repeat_with(|| self.receive()).filter(is_wanted);
        replies.take(ids.len()).map(|reply| said(&reply["result"]).to_owned()).collect()
    }
}

/// A server whose places for questions are taken by this call. One more of them is in the queue.
fn crowded(shop: &Fixture, tool: &str, arguments: &Value) -> (Wire, Range<u32>) {
    let mut wire = Wire::greeted(shop.command(&["serve", "--timeout=100000"]));
    let asked = 10..10 + questions() + 1;
    for id in asked.clone() {
        wire.begin(id, tool, arguments);
    }
    assert_eq!(wire.queued(1), BTreeSet::from([asked.end - 1]));
    (wire, asked)
}

fn awaiting_the_index(shop: &Fixture) -> (Wire, Range<u32>) {
    crowded(shop, "impact", &json!({ "symbol": "save" }))
}

#[test]
fn questions_wait_their_turn_and_hold_up_no_ping_edit_or_command() {
    let shop = Fixture::new(SHOP);
    let held = hold_up_the_index(&shop);
    let (mut wire, asked) = awaiting_the_index(&shop);
    assert_eq!(wire.ask(request(2, "ping", json!({})))["result"], json!({}));
    has(said(&wire.call("exec_command", json!({ "command": "echo served" }))), &["served"]);
    wire.call("edit_overwrite", json!({ "path": "edited.txt", "content": "x" }));
    assert_eq!(shop.read("edited.txt"), "x");
    drop(held);
    for answer in wire.answers(asked) {
        has(&answer, &["checkout"]);
    }
    wire.close();
}

#[test]
fn a_call_that_is_cancelled_while_it_awaits_the_index_gives_up_its_place() {
    let shop = Fixture::new(SHOP);
    let _held = hold_up_the_index(&shop);
    let (mut wire, asked) = awaiting_the_index(&shop);
    asked.for_each(|id| wire.cancel(id));
    // This question needs no index.
    has(said(&wire.call("analyze_file", json!({ "path": "shop/db.py" }))), &["save"]);
}

#[test]
fn slow_queries_hold_up_no_completion_and_end_when_they_are_cancelled() {
    let shop = Fixture::new(SHOP);
    let (mut wire, asked) = crowded(&shop, "datalog", &json!({ "query": SLOW }));
    let completion = json!({
        "ref": { "type": "ref/prompt", "name": "code" },
        "argument": { "name": "path", "value": "shop/d" },
    });
    let reply = wire.ask(request(2, "completion/complete", completion));
    assert_eq!(reply["result"]["completion"]["values"], json!(["shop/db.py"]));
    asked.for_each(|id| wire.cancel(id));
    has(said(&wire.call("impact", json!({ "symbol": "save" }))), &["checkout"]);
    #[cfg(target_os = "linux")]
    crate::support::until(|| shop.workers().is_empty());
}

#[test]
fn the_queue_ends_with_its_client_even_while_the_index_is_awaited() {
    let shop = Fixture::new(SHOP);
    let _held = hold_up_the_index(&shop);
    let (wire, _) = awaiting_the_index(&shop);
    assert!(wire.hang_up().code().is_some(), "a signal has ended it");
}

#[cfg(unix)]
#[test]
fn commands_have_a_queue_of_their_own_in_which_they_can_be_cancelled() {
    let shop = Fixture::new(SHOP);
    let mut wire = Wire::greeted(shop.command(&["serve"]));
    let started = 10..10 + COMMANDS + 1;
    let waiting = json!({ "command": "until test -e go; do sleep 0.2; done; echo ended" });
    for id in started.clone() {
        wire.begin(id, "exec_command", &waiting);
    }
    wire.begin(started.end, "exec_command", &json!({ "command": "touch queued.txt" }));
    assert_eq!(wire.queued(2), BTreeSet::from([started.end - 1, started.end]));
    wire.cancel(started.end);
    has(said(&wire.call("impact", json!({ "symbol": "save" }))), &["checkout"]);
    shop.write("go", "");
    for answer in wire.answers(started) {
        has(&answer, &["Output:\nended"]);
    }
    wire.close();
    assert!(!shop.root().join("queued.txt").exists());
}
